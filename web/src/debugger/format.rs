//! Numbers and values as the page writes them.

use redexa_core::machine::excerpt;
use redexa_core::run::Cost;
use redexa_core::value::Value;

/// The most bytes of one value that the page shows.
const LONGEST: usize = 20_000;

/// With commas between the thousands.
pub fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

pub fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Rounded up, so that a bound stays one.
pub fn dollars(amount: f64) -> String {
    let digits = if amount >= 0.1 || amount == 0.0 { 2 } else { 4 };
    let scale = 10f64.powi(digits);
    format!("${:.*}", digits as usize, (amount * scale - 1e-9).ceil().abs() / scale)
}

/// A cost in words.
pub fn spent(cost: &Cost) -> String {
    let about = if cost.estimated > 0 { "about " } else { "" };
    let price = cost.usd().filter(|usd| *usd > 0.0).map(|usd| format!(" · {}", dollars(usd)));
    let (calls, tokens) = (plural(cost.calls, "call"), count(cost.tokens()));
    format!("{calls} · {about}{tokens} tokens{}", price.unwrap_or_default())
}

/// The first so many characters of a text.
pub fn clip(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// A string as it is, and any other value as JSON, on several lines if it is long.
pub fn pretty(value: &Value) -> String {
    let mut text = match value {
        Value::Unit => "()".into(),
        Value::Str(text) => text.to_string(),
        // It would be written out at each step, and then nearly all be thrown away.
        _ if value.bytes() as usize > 10 * LONGEST => excerpt(value),
        _ if value.to_json().len() < 48 => value.to_json().to_string(),
        _ => serde_json::to_string_pretty(value).unwrap_or_default(),
    };
    if text.len() > LONGEST {
        let rest = text.split_off(text.floor_char_boundary(LONGEST));
        text += &format!("… and {} more", plural(rest.len() as u64, "byte"));
    }
    text
}
