//! Functions that build strings. Each measures its result first.

use super::sequence::ITEM_BYTES;
use super::{Fault, make_room};
use crate::value::{List, Text, Value};

pub fn concat(front: &str, back: &str) -> Result<Value, Fault> {
    make_room(front.len() + back.len())?;
    let mut text = Text::with_capacity(front.len() + back.len());
    text.push_str(front);
    text.push_str(back);
    Ok(text.into())
}

pub fn lower(text: &str) -> Result<Value, Fault> {
    make_room(text.chars().flat_map(char::to_lowercase).map(char::len_utf8).sum())?;
    Ok(text.to_lowercase().as_str().into())
}

pub fn upper(text: &str) -> Result<Value, Fault> {
    make_room(text.chars().flat_map(char::to_uppercase).map(char::len_utf8).sum())?;
    Ok(text.to_uppercase().as_str().into())
}

pub fn replace(text: &str, old: &str, new: &str) -> Result<Value, Fault> {
    let count = text.matches(old).count();
    make_room((text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len())))?;
    Ok(text.replace(old, new).as_str().into())
}

pub fn split(text: &str, separator: &str) -> Result<Value, Fault> {
    let parts = text.split(separator).filter(|part| !(separator.is_empty() && part.is_empty()));
    make_room(parts.clone().map(|part| part.len() + ITEM_BYTES).sum())?;
    Ok(parts.map(Value::from).collect())
}

pub fn join(items: &List, separator: &str) -> Result<Value, Fault> {
    let separators = items.len().saturating_sub(1).saturating_mul(separator.len());
    let sizes = items.iter().map(|item| item.as_str().map_or_else(|| json_bytes(item), str::len));
    let bytes = sizes.fold(separators, usize::saturating_add);
    make_room(bytes)?;
    let mut text = Text::with_capacity(bytes);
    for (index, item) in items.iter().enumerate() {
        text.push_str(if index == 0 { "" } else { separator });
        text.push_str(&item.to_text());
    }
    Ok(text.into())
}

pub fn to_json(value: &Value) -> Result<Value, Fault> {
    make_room(json_bytes(value))?;
    Ok(value.to_json().as_str().into())
}

/// The length of a value's JSON, or a little less.
fn json_bytes(value: &Value) -> usize {
    let quoted = |text: &str| {
        let escaped = text.bytes().map(|byte| match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 8 | 12 => 2,
            0..32 => 6,
            _ => 1,
        });
        escaped.sum::<usize>() + 2
    };
    match value {
        Value::Str(text) => quoted(text),
        Value::List(items) => items.iter().map(|item| json_bytes(item) + 1).sum(),
        Value::Record(fields) => {
            fields.iter().map(|(name, value)| quoted(name) + json_bytes(value) + 2).sum()
        }
        scalar => scalar.to_json().len(),
    }
}
