//! JSON Schema, draft 2020-12, with the older spellings that tools still publish.
//!
//! A schema is compiled once. A keyword that would not be enforced is refused by name, so a
//! schema that compiles is honoured in full.

mod choices;
mod compile;
mod example;
mod mismatch;
mod pointer;
mod validate;

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;

use hashbrown::HashMap;

pub(crate) use example::Sampler;
pub use mismatch::Mismatch;
pub(crate) use pointer::step as pointer_step;

use self::choices::Choices;
use crate::regex::Regex;
use crate::value::{Text, Value};

/// A compiled schema. Cloning one is cheap.
#[derive(Clone)]
pub struct Schema {
    source: Value,
    /// The rules of each subschema. The root is first.
    nodes: Arc<[Vec<Rule>]>,
    /// For the pointer of each subschema that has a `$ref`, the pointer of its target.
    references: Arc<HashMap<String, String>>,
}

/// Why a schema is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError {
    /// The keyword at fault; empty if the whole is not a schema.
    pub keyword: Text,
    /// The JSON Pointer of the subschema that holds it.
    pub pointer: String,
    /// What is wrong with it.
    pub problem: String,
}

pub(crate) type NodeId = usize;

/// One demand on a value. A rule about one kind of value passes every other kind.
pub(crate) enum Rule {
    Never,
    Kinds(Vec<Kind>),
    Among(Choices),
    /// The number lies on this side of the limit, or on it unless `strict`.
    Bound {
        side: Ordering,
        strict: bool,
        limit: Value,
    },
    MultipleOf(Value),
    /// A string's characters, an array's items or an object's fields number so many.
    Size {
        of: Kind,
        min: usize,
        max: usize,
    },
    Pattern(Text, Regex),
    /// A note on what a string holds. As the draft says, it is not checked.
    Format(Text),
    Items {
        prefix: Vec<NodeId>,
        rest: Option<NodeId>,
    },
    Contains {
        item: NodeId,
        min: usize,
        max: usize,
    },
    Unique,
    Fields(Fields),
    Names(NodeId),
    /// The fields are present; with `given`, only if that field is.
    Required {
        given: Option<Text>,
        names: Vec<Text>,
    },
    Dependent {
        given: Text,
        then: NodeId,
    },
    Ref(NodeId),
    AllOf(Vec<NodeId>),
    AnyOf(Vec<NodeId>),
    OneOf(Vec<NodeId>),
    Not(NodeId),
    If {
        test: NodeId,
        then: Option<NodeId>,
        otherwise: Option<NodeId>,
    },
}

/// `properties`, `patternProperties` and `additionalProperties`, which depend on each other.
pub(crate) struct Fields {
    pub named: Vec<(Text, NodeId)>,
    index: HashMap<Text, NodeId>,
    patterns: Vec<(Regex, NodeId)>,
    others: Option<NodeId>,
}

/// A value of the `type` keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl Schema {
    /// The schema as it was written.
    pub fn source(&self) -> &Value {
        &self.source
    }

    /// The rules of a subschema. The root is 0.
    pub(crate) fn rules(&self, node: NodeId) -> &[Rule] {
        &self.nodes[node]
    }
}

impl Kind {
    const NAMED: [(Kind, &str, &str); 7] = [
        (Kind::Null, "null", "null"),
        (Kind::Boolean, "boolean", "a boolean"),
        (Kind::Integer, "integer", "an integer"),
        (Kind::Number, "number", "a number"),
        (Kind::String, "string", "a string"),
        (Kind::Array, "array", "a list"),
        (Kind::Object, "object", "a record"),
    ];

    fn named(name: &str) -> Option<Kind> {
        Kind::NAMED.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The kind in a message's words.
    pub(crate) fn phrase(self) -> &'static str {
        Kind::NAMED[self as usize].2
    }

    /// The least and the greatest size that some rules allow a value of this kind.
    pub(crate) fn sizes<'a>(self, rules: impl IntoIterator<Item = &'a Rule>) -> (usize, usize) {
        rules.into_iter().fold((0, usize::MAX), |(least, most), rule| match rule {
            Rule::Size { of, min, max } if *of == self => (least.max(*min), most.min(*max)),
            _ => (least, most),
        })
    }

    fn includes(self, value: &Value) -> bool {
        match (self, value) {
            (Kind::Integer, Value::Float(number)) => number % 1.0 == 0.0,
            (Kind::Null, Value::Unit)
            | (Kind::Boolean, Value::Bool(_))
            | (Kind::Integer | Kind::Number, Value::Int(_))
            | (Kind::Number, Value::Float(_))
            | (Kind::String, Value::Str(_))
            | (Kind::Array, Value::List(_))
            | (Kind::Object, Value::Record(_)) => true,
            _ => false,
        }
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Schema) -> bool {
        Arc::ptr_eq(&self.nodes, &other.nodes) || self.source == other.source
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source.to_json())
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.keyword.as_str() {
            "" => f.write_str("the schema")?,
            keyword => write!(f, "the schema keyword `{keyword}`")?,
        }
        if !self.pointer.is_empty() {
            write!(f, " at `#{}`", self.pointer)?;
        }
        write!(f, " {}", self.problem)
    }
}

impl core::error::Error for SchemaError {}
