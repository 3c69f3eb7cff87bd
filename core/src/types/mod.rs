//! Types, and their relation to values and to JSON Schema.

mod build;
mod conform;
mod display;
mod json_schema;
mod members;
mod sample;
mod subtype;

use alloc::sync::Arc;
use alloc::vec::Vec;

use ecow::EcoVec;

pub use build::Node;
pub use members::Members;
pub use subtype::{Conflict, Subtyping};

pub use crate::schema::Mismatch;
use crate::schema::Schema;
use crate::value::Text;

/// How deep a type may nest. It lets every walk over a type recurse.
pub const MAX_DEPTH: u32 = 160;

/// A type. Cloning one is cheap, and its parts are shared, so it may be far larger as a tree than
/// in memory: see [`Type::size`].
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
    List(Node<Type>),
    /// `(A, B)`
    Tuple(Node<Vec<Type>>),
    /// `{ a: T, b?: T }`
    Record(Node<RecordType>),
    /// `A | B`. It has at least two members, and none is a union.
    Union(Node<Members>),
    /// `Json(S)`, where the schema says more than a structural type can.
    Json(Node<Constrained>),
    /// Another type, with a note that does not change which values it has.
    Noted(Node<Noted>),
    /// A flow's type parameter, as its body sees it.
    Parameter(Node<Parameter>),
    /// `A -> B`. It is never part of another type, except a function's.
    Function(Node<Function>),
    /// The type of something whose error is already reported. It fits anywhere.
    Broken,
}

/// The fields of a record type.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordType {
    /// The fields, in the order that they were written.
    pub fields: Vec<Field>,
    /// Whether a value may have other fields too. Written types are open, and literals are not.
    pub open: bool,
    /// The positions of the fields, in the order of their names.
    by_name: Vec<u32>,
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

/// A structural type, and a schema that its values must also satisfy at run time.
#[derive(Clone, Debug)]
pub struct Constrained {
    /// What the checker knows of the values. It admits each value that the schema does.
    pub shape: Type,
    /// The whole schema.
    pub schema: Arc<Schema>,
}

impl PartialEq for Constrained {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.schema, &other.schema)
    }
}

/// A type with a note.
#[derive(Clone, Debug, PartialEq)]
pub struct Noted {
    /// The type itself.
    pub ty: Type,
    /// What else is known of it.
    pub note: Note,
}

/// What a [`Type::Noted`] adds.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// The name that a `type` definition gives it.
    Alias(Text),
    /// `Trusted<T>`
    Trusted,
    /// Trust that was inferred for a part of a value. It is not shown.
    Clean,
    /// `{x: T | p}`: the value has passed a `Guard` with this test.
    Refined(Text),
}

/// A type parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Tells it from the other parameters of the program.
    pub id: u32,
    /// Its name.
    pub name: Text,
    /// Its type spec, or `Any`.
    pub bound: Type,
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Its type parameters, each a [`Type::Parameter`].
    pub generics: Vec<Type>,
    /// Its parameters. The behaviour of one that is a function is a variable.
    pub params: EcoVec<Type>,
    /// Its result.
    pub output: Type,
    /// What a call does.
    pub behaviour: BehaviourId,
    /// The effects that a written type allows: the row's number in the program, and its text.
    pub row: Option<(u32, Text)>,
    /// Whether its result may be built from its arguments, and so is no more trusted than they are.
    pub passes: bool,
}

/// A node of a program's behaviour graph. The default is the pure behaviour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BehaviourId(pub u32);
