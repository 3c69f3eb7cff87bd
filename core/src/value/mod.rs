//! The values that programs compute. Cloning one never copies its content.

mod compare;
mod env;
mod json;
mod list;
mod record;

use alloc::sync::Arc;

pub use env::{Closure, Env, Symbol, TermId};
pub(crate) use json::{long_integers, long_text};
pub use list::List;
pub use record::Record;

/// An immutable string that is cheap to clone.
pub type Text = ecow::EcoString;

/// A string as a [`Text`]. `Text::from` copies a byte at a time, which shows on a prompt or a reply.
pub fn text(string: &str) -> Text {
    let mut text = Text::with_capacity(string.len());
    text.push_str(string);
    text
}

/// How deep lists and records may nest. It lets every walk over a value recurse.
pub const MAX_DEPTH: u32 = 100;
/// How large a value may be, in bytes, with shared parts counted each time that they occur.
pub const MAX_BYTES: u32 = 64 << 20;
/// What is said of a value that is past either limit.
pub(crate) const TOO_LARGE: &str = "a value is larger than 64 MiB or more than 100 levels deep";

/// A value. Tuples are lists, and labels are strings.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// `()`, which is `null` in JSON.
    #[default]
    Unit,
    /// `true` or `false`.
    Bool(bool),
    /// An integer. It may stand where the type says `Float`.
    Int(i64),
    /// A finite number.
    Float(f64),
    /// Text.
    Str(Text),
    /// A list or a tuple.
    List(List),
    /// Named fields, in the order that they were written.
    Record(Record),
    /// The name of a secret, whose value only the host knows.
    Secret(Text),
    /// A function. It is never part of data.
    Closure(Arc<Closure>),
}

impl Value {
    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::Str(text) = self { Some(text) } else { None }
    }

    /// The number, if this is an `Int` or a `Float`.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Value::Int(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The items, if this is a list or a tuple.
    pub fn as_list(&self) -> Option<&List> {
        if let Value::List(list) = self { Some(list) } else { None }
    }

    /// The field of that name, if this is a record that has it.
    pub fn field(&self, name: &str) -> Option<&Value> {
        if let Value::Record(record) = self { record.get(name) } else { None }
    }

    /// A record of the given fields.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
        Value::Record(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// Whether the value is within [`MAX_DEPTH`] and [`MAX_BYTES`]. It takes constant time.
    pub fn fits(&self) -> bool {
        let size = self.size();
        size.depth <= MAX_DEPTH && size.bytes <= MAX_BYTES
    }

    /// About how many bytes it takes as JSON. It takes constant time.
    pub fn bytes(&self) -> u32 {
        self.size().bytes
    }

    /// How many levels of lists and records it has.
    pub(crate) fn depth(&self) -> u32 {
        self.size().depth
    }

    /// Where the content of a long string, a list or a record lies. Copies have one address.
    pub(crate) fn address(&self) -> usize {
        match self {
            Value::Str(text) => text.as_ptr().addr(),
            Value::List(list) => list.address(),
            Value::Record(record) => record.address(),
            _ => 0,
        }
    }

    fn size(&self) -> Size {
        match self {
            Value::Str(text) => Size { depth: 0, bytes: Size::of_text(text) },
            Value::List(list) => list.size(),
            Value::Record(record) => record.size(),
            _ => Size::SCALAR,
        }
    }
}

/// Containers carry their size, so that a value that doubles by sharing is stopped before anything walks it.
#[derive(Clone, Copy, Debug)]
struct Size {
    depth: u32,
    bytes: u32,
}

impl Size {
    const SCALAR: Size = Size { depth: 0, bytes: 4 };
    const EMPTY: Size = Size { depth: 1, bytes: 16 };

    fn of_text(text: &str) -> u32 {
        u32::try_from(text.len() + 4).unwrap_or(u32::MAX)
    }

    fn hold(&mut self, item: &Value) {
        let item = item.size();
        self.depth = self.depth.max(item.depth + 1);
        self.bytes = self.bytes.saturating_add(item.bytes);
    }
}

/// Equality as in JSON: `1 == 1.0`, and the order of fields is ignored.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Unit, Value::Unit) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Int(a), Value::Float(b)) | (Value::Float(b), Value::Int(a)) => {
                *a as f64 == *b && i128::from(*a) == *b as i128
            }
            (Value::Str(a), Value::Str(b)) | (Value::Secret(a), Value::Secret(b)) => a == b,
            (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().eq(b.iter()),
            (Value::Record(a), Value::Record(b)) => {
                a.len() == b.len() && a.iter().all(|(name, value)| b.get(name) == Some(value))
            }
            (Value::Closure(a), Value::Closure(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl From<&str> for Value {
    fn from(string: &str) -> Self {
        Value::Str(text(string))
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Value::Str(text)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Value::Bool(truth)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Value::Int(number)
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Value::List(items.into_iter().collect())
    }
}
