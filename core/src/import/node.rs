//! A config's data. Scalars stay text until a reader asks for a type, so `yes` can be a label.

use alloc::sync::Arc;
use core::ops::Index;

use crate::source::Span;
use crate::value::{Text, Value};

/// A YAML or JSON value and its place.
#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    /// A `plain` scalar was written without quotes.
    Scalar {
        text: Text,
        plain: bool,
    },
    List(Arc<[Node]>),
    Map(Arc<[(Node, Node)]>),
}

/// What a key that is not there holds.
pub static ABSENT: Node = Node { content: Content::Null, span: Span { file: 0, start: 0, end: 0 } };

impl Index<&str> for Node {
    type Output = Node;

    fn index(&self, key: &str) -> &Node {
        self.entries()
            .iter()
            .find(|(name, _)| name.text() == key)
            .map_or(&ABSENT, |(_, value)| value)
    }
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content, Content::List(_))
    }

    /// Whether it is anything but null, false, zero or empty.
    pub fn is_set(&self) -> bool {
        match &self.content {
            Content::Null => false,
            Content::Scalar { text, .. } => {
                !text.is_empty() && self.truth() != Some(false) && self.number() != Some(0.0)
            }
            Content::List(items) => !items.is_empty(),
            Content::Map(entries) => !entries.is_empty(),
        }
    }

    /// Whether the key is written, even with no value.
    pub fn has(&self, key: &str) -> bool {
        self.entries().iter().any(|(name, _)| name.text() == key)
    }

    /// This node, or `other` if this one is null.
    pub fn or<'a>(&'a self, other: &'a Node) -> &'a Node {
        if self.is_null() { other } else { self }
    }

    /// A scalar as it is written; empty for anything else.
    pub fn text(&self) -> &str {
        if let Content::Scalar { text, .. } = &self.content { text } else { "" }
    }

    /// The text, or `default` if there is none.
    pub fn text_or<'a>(&'a self, default: &'a str) -> &'a str {
        if self.text().is_empty() { default } else { self.text() }
    }

    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    /// The items of a list, or else the node itself, unless it is null.
    pub fn one_or_many(&self) -> &[Node] {
        if self.is_list() || self.is_null() { self.items() } else { core::slice::from_ref(self) }
    }

    pub fn entries(&self) -> &[(Node, Node)] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    /// A boolean, by the rules of YAML 1.1.
    pub fn truth(&self) -> Option<bool> {
        let is = |words: [&str; 3]| words.iter().any(|word| self.text().eq_ignore_ascii_case(word));
        is(["true", "yes", "on"]).then_some(true).or(is(["false", "no", "off"]).then_some(false))
    }

    /// A finite number, quoted or not.
    pub fn number(&self) -> Option<f64> {
        self.text().trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// A whole number, quoted or not.
    pub fn integer(&self) -> Option<i64> {
        self.number().filter(|number| *number as i64 as f64 == *number).map(|number| number as i64)
    }

    /// The node as data, with plain scalars read as JSON reads them.
    pub fn value(&self) -> Value {
        match &self.content {
            Content::Null => Value::Unit,
            Content::Scalar { text, plain: true } => {
                let number = text.parse().ok().map(Value::Int).or(self.number().map(Value::Float));
                let truth = text.to_lowercase().parse().ok().map(Value::Bool);
                number.or(truth).unwrap_or_else(|| text.clone().into())
            }
            Content::Scalar { text, .. } => text.clone().into(),
            Content::List(items) => items.iter().map(Node::value).collect(),
            Content::Map(entries) => {
                Value::record(entries.iter().map(|(key, value)| (key.text(), value.value())))
            }
        }
    }

    /// Visits this node and every value inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.items().iter().for_each(|item| item.walk(visit));
        self.entries().iter().for_each(|(_, value)| value.walk(visit));
    }
}
