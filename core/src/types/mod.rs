//! Types, and their relation to values and to JSON Schema.

mod conform;

use alloc::sync::Arc;

pub use conform::Mismatch;

use crate::value::Text;

/// A type. Cloning one is cheap.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// No value: the type of `fail(…)`.
    Never,
    /// Any data.
    Any,
    /// `()`
    Unit,
    /// `true` or `false`.
    Bool,
    /// Integers.
    Int,
    /// Numbers.
    Float,
    /// Text.
    Str,
    /// A handle to a value that only the host knows.
    Secret,
    /// One string.
    Label(Text),
    /// `[T]`
    List(Arc<Type>),
    /// `(A, B)`
    Tuple(Arc<[Type]>),
    /// `{ a: T, b?: T }`
    Record(Arc<[Field]>),
    /// `A | B`
    Union(Arc<[Type]>),
}

/// A field of a record type.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name.
    pub name: Text,
    /// Whether it may be absent.
    pub optional: bool,
    /// Its type.
    pub ty: Type,
}
