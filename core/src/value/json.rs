//! Values as JSON.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{List, MAX_BYTES, Size, TOO_LARGE, Text, Value};

impl Value {
    /// Reads JSON text. An integer past 64 bits is a `Float`, or an error if that would round it.
    pub fn from_json(json: &str) -> Result<Value, serde_json::Error> {
        let value = serde_json::from_str(json)?;
        long_integers(json).try_for_each(|digits| wide_integer(digits).map(drop))?;
        Ok(value)
    }

    /// Writes compact JSON.
    pub fn to_json(&self) -> String {
        // Serialising fails only on keys that are not strings, and records have none.
        serde_json::to_string(self).unwrap_or_default()
    }

    /// A string as it is, and anything else as JSON: what a template or a model is given.
    pub fn to_text(&self) -> Text {
        match self {
            Value::Str(text) => text.clone(),
            other => super::text(&other.to_json()),
        }
    }
}

/// The integers in well-formed JSON that do not fit an `Int`. The parser reads them as floats.
pub(crate) fn long_integers(json: &str) -> impl Iterator<Item = &str> {
    const DIGITS: usize = 19;
    let bytes = json.as_bytes();
    // Each has ten digits in a row from a multiple of ten, which most texts are soon seen to lack.
    let has_any =
        bytes.chunks_exact(DIGITS.div_ceil(2)).any(|it| it.iter().all(u8::is_ascii_digit));
    let (mut quoted, mut escaped) = (false, false);
    let ends_number = move |c: char| {
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        quoted || !matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E')
    };
    let numbers = if has_any { json } else { "" }.split(ends_number);
    numbers
        .filter(|it| it.len() >= DIGITS && !it.contains(['.', 'e', 'E']))
        .filter(|digits| digits.parse::<i64>().is_err())
}

/// The float that is written with these digits, as JavaScript writes `1e20`.
fn wide_integer<E: de::Error>(digits: &str) -> Result<Value, E> {
    let float = Value::Float(serde_json::from_str(digits).map_err(E::custom)?);
    let shortest: String =
        float.to_json().chars().take_while(|c| *c != 'e').filter(|c| *c != '.').collect();
    if shortest.trim_end_matches('0') == digits.trim_end_matches('0') {
        return Ok(float);
    }
    Err(E::custom(format_args!("{digits} is too large for a 64-bit `Int`")))
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Unit => serializer.serialize_unit(),
            Value::Bool(truth) => serializer.serialize_bool(*truth),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::Str(text) => serializer.serialize_str(text),
            Value::List(list) => serializer.collect_seq(list.iter()),
            Value::Record(record) => serializer.collect_map(record.iter()),
            Value::Secret(name) => serializer.collect_str(&format_args!("[secret {name}]")),
            Value::Closure(_) => serializer.serialize_str("[function]"),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ValueVisitor(&Cell::new(MAX_BYTES)).deserialize(deserializer)
    }
}

/// Reads a string that may be long; see [`text`](super::text).
pub(crate) fn long_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Str(text) => Ok(text),
        other => Err(de::Error::custom(format_args!("expected a string, not {}", other.brief()))),
    }
}

/// It counts the least size of each part against the limit, since JSON that is all brackets takes
/// thirty times its length in memory.
#[derive(Clone, Copy)]
struct ValueVisitor<'a>(&'a Cell<u32>);

impl ValueVisitor<'_> {
    fn spend<E: de::Error>(self, bytes: u32) -> Result<(), E> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or_else(|| E::custom(TOO_LARGE))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for ValueVisitor<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        let value = deserializer.deserialize_any(self)?;
        let is_scalar = !matches!(value, Value::List(_) | Value::Record(_));
        self.spend(if is_scalar { Size::SCALAR } else { Size::EMPTY }.bytes).map(|()| value)
    }
}

impl<'de> Visitor<'de> for ValueVisitor<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Unit)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        i64::try_from(number).map(Value::Int).or_else(|_| wide_integer(&number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = List::default();
        while let Some(item) = items.next_element_seed(self)? {
            list.push(item);
        }
        Ok(Value::List(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = entries.next_entry_seed(PhantomData::<Text>, self)? {
            fields.push(field);
        }
        Ok(Value::Record(fields.into_iter().collect()))
    }
}
