//! What a model's tokens cost.

use serde::{Deserialize, Serialize};

use super::Picodollars;

/// Lines of `name input output window`, in picodollars a token. `scripts/prices.mjs` writes it.
const TABLE: &str = include_str!("prices.txt");

/// The providers whose name may stand before a model's, as in `openai/gpt-4o`.
const PROVIDERS: [&str; 9] =
    ["anthropic", "deepseek", "gemini", "google", "mistral", "mistralai", "openai", "x-ai", "xai"];

/// A model's price for one token. In JSON it is in dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// For a token in.
    #[serde(with = "per_million")]
    pub input: Picodollars,
    /// For a token out.
    #[serde(with = "per_million")]
    pub output: Picodollars,
    /// The most tokens that the model takes in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<u32>,
}

/// The list price of a model, at its dearest rate. A dated snapshot that the table lacks has the
/// price of its model.
pub fn price(model: &str) -> Option<Price> {
    let model = match model.split_once(['/', ':']) {
        Some((provider, model)) if PROVIDERS.contains(&provider) => model,
        _ => model,
    };
    listed(model).or_else(|| listed(undated(model)?))
}

/// A binary search over the sorted lines, whose comments sort first.
fn listed(model: &str) -> Option<Price> {
    let mut lines = TABLE;
    while !lines.is_empty() {
        let half = &lines.as_bytes()[..lines.len() / 2];
        let start = half.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let (line, after) = lines[start..].split_once('\n')?;
        let mut words = line.split_ascii_whitespace();
        match model.cmp(words.next()?) {
            core::cmp::Ordering::Less => lines = &lines[..start],
            core::cmp::Ordering::Greater => lines = after,
            core::cmp::Ordering::Equal => {
                let (input, output) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
                let window = words.next().and_then(|window| window.parse().ok());
                return Some(Price { input, output, window });
            }
        }
    }
    None
}

fn undated(model: &str) -> Option<&str> {
    let dated = |shape: &str| {
        let (name, date) = model.split_at_checked(model.len().checked_sub(shape.len())?)?;
        let digits_as_zeros = date.bytes().map(|c| if c.is_ascii_digit() { b'0' } else { c });
        digits_as_zeros.eq(shape.bytes()).then_some(name)
    };
    dated("-0000-00-00").or_else(|| dated("-00000000")).or_else(|| dated("-latest"))
}

mod per_million {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Picodollars;

    pub fn serialize<S: Serializer>(price: &Picodollars, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(*price as f64 / 1e6)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Picodollars, D::Error> {
        let dollars = f64::deserialize(from).ok().filter(|it| (0.0..=1e6).contains(it));
        let wrong = "a price is a number from 0 to 1000000, in dollars per million tokens";
        let dollars = dollars.ok_or_else(|| D::Error::custom(wrong))?;
        Ok((dollars * 1e6 + 0.5) as Picodollars)
    }
}
