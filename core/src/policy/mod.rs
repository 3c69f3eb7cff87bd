//! Trace specs: patterns over actions, clauses, and the monitors that keep them.

use crate::source::Span;
use crate::value::Text;

/// One clause of a trace spec.
#[derive(Clone, Debug)]
pub struct Clause {
    /// As it is written.
    pub text: Text,
    /// Where it is written.
    pub span: Span,
}
