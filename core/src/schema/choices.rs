//! Finding a value among many, for `enum` and `uniqueItems`.

use alloc::vec::Vec;
use core::ops::Deref;

use xxhash_rust::xxh64::xxh64;

use crate::order;
use crate::value::Value;

/// Values in the order that they were written.
pub(crate) struct Choices {
    values: Vec<Value>,
    /// Each value's fingerprint and position, sorted.
    index: Vec<(u64, usize)>,
}

impl Deref for Choices {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl Choices {
    pub fn new(values: Vec<Value>) -> Self {
        let mut index: Vec<_> = values.iter().map(fingerprint).zip(0..).collect();
        order::sort(&mut index);
        Choices { values, index }
    }

    /// The position of the first that equals a value.
    pub fn position(&self, value: &Value) -> Option<usize> {
        let wanted = fingerprint(value);
        let from = self.index.partition_point(|entry| entry.0 < wanted);
        let alike = self.index[from..].iter().take_while(|entry| entry.0 == wanted);
        alike.map(|entry| entry.1).find(|at| self.values[*at] == *value)
    }
}

/// A hash on which equal values agree, whatever the order of their fields.
fn fingerprint(value: &Value) -> u64 {
    let mix = |seed, word: u64| xxh64(&word.to_le_bytes(), seed);
    match value {
        Value::Unit | Value::Closure(_) => 0,
        Value::Bool(truth) => mix(1, u64::from(*truth)),
        Value::Int(number) => mix(2, *number as u64),
        Value::Float(number) => mix(2, value.as_i64().map_or(number.to_bits(), |it| it as u64)),
        Value::Str(text) | Value::Secret(text) => xxh64(text.as_bytes(), 3),
        Value::List(items) => items.iter().map(fingerprint).fold(4, mix),
        Value::Record(fields) => {
            let fields = fields.iter().map(|(name, it)| xxh64(name.as_bytes(), fingerprint(it)));
            fields.fold(5, u64::wrapping_add)
        }
    }
}
