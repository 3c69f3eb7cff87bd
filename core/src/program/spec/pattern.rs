//! Patterns over requests.

use alloc::vec::Vec;

use super::glob::Glob;
use crate::program::{Action, ActionKind, MemoryId, TagId};
use crate::value::{Text, Value};

/// An action, a memory or a tag, with constraints on the argument.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// As it is written.
    pub text: Text,
    pub(crate) subject: Subject,
    pub(crate) constraints: Vec<Constraint>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    /// By name, since an agent has a copy for each `Route` that it classifies for.
    Action(Text),
    Memory(MemoryId),
    Tag(TagId),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constraint {
    /// The fields that lead to the part of the argument.
    pub path: Vec<Text>,
    /// The part must pass one of these.
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Glob(Glob),
    Equal(Value),
}

/// Whether a request matches. A doubt always counts against the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    No,
    Maybe,
    Yes,
}

impl Pattern {
    /// Whether a request of this action can match.
    pub(crate) fn names(&self, action: &Action) -> bool {
        match &self.subject {
            Subject::Action(name) => *name == action.name,
            Subject::Tag(tag) => action.tags.contains(tag),
            Subject::Memory(memory) => {
                matches!(action.kind, ActionKind::Read(id) | ActionKind::Write(id) if id == *memory)
            }
        }
    }

    /// The action that it names, unless it is about a tag or a memory.
    pub(crate) fn action(&self) -> Option<&Text> {
        if let Subject::Action(name) = &self.subject { Some(name) } else { None }
    }

    /// Whether the action alone decides a match.
    pub(crate) fn is_plain(&self) -> bool {
        self.constraints.is_empty()
    }

    /// The least and the most that a request can match, where `part` gives the parts of its
    /// argument that are known.
    pub(crate) fn range(
        &self,
        action: &Action,
        part: impl Fn(&[Text]) -> Option<Value>,
    ) -> (Truth, Truth) {
        if !self.names(action) {
            return (Truth::No, Truth::No);
        }
        self.constraints.iter().fold((Truth::Yes, Truth::Yes), |(least, most), constraint| {
            let truth = part(&constraint.path).map(|value| constraint.test(&value));
            (least.min(truth.unwrap_or(Truth::No)), most.min(truth.unwrap_or(Truth::Yes)))
        })
    }

    pub(crate) fn test(&self, action: &Action, argument: &Value) -> Truth {
        self.range(action, |path| Some(select(argument, path))).0
    }
}

/// The part of a value that the fields lead to, or `()` if it is absent.
fn select(value: &Value, path: &[Text]) -> Value {
    path.iter().try_fold(value, |value, name| value.field(name)).cloned().unwrap_or_default()
}

impl Constraint {
    fn test(&self, value: &Value) -> Truth {
        // A list matches for certain if all its items do, so one bad recipient among good ones is
        // neither allowed nor missed by a denial.
        if let Value::List(items) = value {
            let truths = items.iter().map(|item| self.test(item));
            return truths
                .reduce(|a, b| if a == b { a } else { Truth::Maybe })
                .unwrap_or(Truth::No);
        }
        let truths = self.tests.iter().map(|test| match (test, value) {
            (Test::Glob(glob), Value::Str(text)) => glob.test(text),
            (Test::Equal(wanted), value) if wanted == value => Truth::Yes,
            _ => Truth::No,
        });
        truths.max().unwrap_or(Truth::No)
    }
}
