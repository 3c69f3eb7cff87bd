//! Findings as data: a code, a place, a fact and a remedy.

mod locate;
mod nearest;
mod render;

use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;

pub use locate::{Located, Locator, Place, Related, locate};
pub use nearest::nearest;
pub(crate) use render::{is_unprintable, one_line, printable_json};
pub use render::{printable, render};

use crate::source::Span;

/// How much a finding matters. Only errors stop a program from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Info,
    /// Probably a mistake.
    Warning,
    /// The program can't run.
    Error,
}

/// One finding. Its texts are lowercase fragments, with the user's words in backticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// A stable code, such as `E012`.
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// Other places that explain it, in reading order.
    pub related: Vec<(Span, String)>,
}

/// Whether any of the findings stops the program from running.
pub(crate) fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

impl Diagnostic {
    /// A finding with no hint yet.
    pub fn new(
        severity: Severity,
        code: &'static str,
        span: Span,
        message: impl Into<String>,
    ) -> Self {
        Diagnostic {
            code,
            severity,
            span,
            message: message.into(),
            hint: None,
            related: Vec::new(),
        }
    }

    /// A finding that stops the program from running.
    pub fn error(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, message)
    }

    /// A finding that is probably a mistake.
    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, span, message)
    }

    /// Adds the remedy.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Adds another place that explains the finding.
    pub fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push((span, message.into()));
        self
    }
}
