//! Numbers and values as the page writes them.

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

/// A string as it is, and any other value as JSON, on several lines if it is long.
pub fn pretty(value: &Value) -> String {
    let mut text = match value {
        Value::Unit => "()".into(),
        Value::Str(text) => text.to_string(),
        _ if value.to_json().len() < 48 => value.to_json().to_string(),
        _ => serde_json::to_string_pretty(value).unwrap_or_default(),
    };
    if text.len() > LONGEST {
        let rest = text.split_off(text.floor_char_boundary(LONGEST));
        text += &format!("… and {} more", plural(rest.len() as u64, "byte"));
    }
    text
}
