//! Exact comparison of numbers, and short forms of values for messages.

use alloc::format;
use alloc::string::String;
use core::cmp::Ordering;

use super::Value;

/// How many characters of a string a message quotes.
const QUOTED: usize = 40;

impl Value {
    /// The integer that this number equals, if there is one: `2.0` gives 2.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Value::Int(number) => Some(number),
            Value::Float(number) => Some(number as i64).filter(|whole| Value::Int(*whole) == *self),
            _ => None,
        }
    }

    /// The order of two numbers, or of two strings by code point.
    pub fn order(&self, other: &Value) -> Option<Ordering> {
        // Large integers that differ can round to one float, so a tie is settled on integers.
        let whole = |value: &Value, rounded: f64| match *value {
            Value::Int(number) => i128::from(number),
            _ => rounded as i128,
        };
        if let (Value::Str(a), Value::Str(b)) = (self, other) {
            return Some(a.cmp(b));
        }
        let (a, b) = (self.as_f64()?, other.as_f64()?);
        Some(a.partial_cmp(&b)?.then_with(|| whole(self, a).cmp(&whole(other, b))))
    }

    /// A few words for the value, on one line, to quote in a message.
    pub fn brief(&self) -> String {
        match self {
            // A cut could split a secret, which could then not be redacted.
            Value::Str(text) if text.chars().nth(QUOTED).is_some() => {
                format!("a string of {} characters", text.chars().count())
            }
            Value::List(items) if items.len() == 1 => "a list of 1 item".into(),
            Value::List(items) => format!("a list of {} items", items.len()),
            Value::Record(_) => "a record".into(),
            other => other.to_json(),
        }
    }
}
