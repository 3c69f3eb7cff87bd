//! What strings and lists share. A string is a sequence of characters, never of bytes.

use alloc::format;

use super::{Builtin, Fault, make_room};
use crate::value::{List, Value};

/// The least that an item adds to the size of a list.
pub const ITEM_BYTES: usize = 4;

pub fn apply(function: Builtin, subject: &Value, positions: &[Value]) -> Result<Value, Fault> {
    use Value::Int;

    let length = match subject {
        Value::Str(text) => text.chars().count(),
        Value::List(items) => items.len(),
        _ => return Err(function.misapplied()),
    };
    let clamp = |position: i64| position.clamp(0, length as i64) as usize;
    Ok(match (function, positions) {
        (Builtin::Length, []) => Int(length as i64),
        (Builtin::Take, [Int(count)]) => slice(subject, 0, clamp(*count)),
        (Builtin::Drop, [Int(count)]) => slice(subject, clamp(*count), length),
        (Builtin::Slice, [Int(start), Int(end)]) => {
            slice(subject, clamp(from_front(*start, length)), clamp(from_front(*end, length)))
        }
        (Builtin::At, [key @ Int(index)]) => {
            let Some(at) = index_in(*index, length) else {
                let message = format!("there is no position {index} in a length of {length}");
                return Err(Fault { kind: "out_of_range", message });
            };
            get(subject, key).cloned().unwrap_or_else(|| slice(subject, at, at + 1))
        }
        _ => return Err(function.misapplied()),
    })
}

pub fn get<'a>(value: &'a Value, key: &Value) -> Option<&'a Value> {
    match (value, key) {
        (Value::Record(fields), Value::Str(name)) => fields.get(name),
        (Value::List(items), Value::Int(index)) => items.get(index_in(*index, items.len())?),
        _ => None,
    }
}

pub fn concat(front: &List, back: &List) -> Result<Value, Fault> {
    make_room((front.len() + back.len()).saturating_mul(ITEM_BYTES))?;
    let mut items = front.clone();
    back.iter().for_each(|item| items.push(item.clone()));
    Ok(Value::List(items))
}

fn from_front(position: i64, length: usize) -> i64 {
    if position < 0 { position + length as i64 } else { position }
}

fn index_in(position: i64, length: usize) -> Option<usize> {
    usize::try_from(from_front(position, length)).ok().filter(|index| *index < length)
}

fn slice(subject: &Value, start: usize, end: usize) -> Value {
    fn offset(text: &str, characters: usize) -> usize {
        text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset)
    }
    match subject {
        Value::List(items) => (start..end).filter_map(|index| items.get(index).cloned()).collect(),
        other => {
            let text = other.as_str().unwrap_or_default();
            let rest = &text[offset(text, start)..];
            rest[..offset(rest, end.saturating_sub(start))].into()
        }
    }
}
