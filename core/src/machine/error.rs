//! The errors that end a run or stop it from starting.

use alloc::string::String;
use core::fmt;

use serde::Serialize;

use crate::source::Span;
use crate::value::{Text, Value};

/// Why something failed. A `fail` arm receives it as `{ kind, message }`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Error {
    /// A stable name, such as `guard_failed` or `denied`.
    pub kind: Text,
    /// The cause, in words.
    pub message: String,
    /// The term that raised it.
    #[serde(skip)]
    pub span: Option<Span>,
}

impl Error {
    /// An error of that kind.
    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Error { kind: kind.into(), message: message.into(), span: None }
    }

    /// The checker rules this out; only a hand-built program can meet it.
    #[cold]
    pub(super) fn stuck(expected: &str) -> Self {
        Error::new("stuck", alloc::format!("the machine expected {expected}"))
    }

    pub(super) fn to_value(&self) -> Value {
        Value::record([
            ("kind", self.kind.clone().into()),
            ("message", self.message.as_str().into()),
        ])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.message)
    }
}

impl core::error::Error for Error {}
