//! Handlers, which carry out a run's calls, and the async loop that drives a run with one.

mod drive;
mod mock;
mod trace;

pub use drive::{drive, perform};
pub use mock::Mock;
pub use trace::{Exchange, Trace};

use crate::model::{ModelReply, ModelRequest};
use crate::run::{Cost, Failure, Position};
use crate::types::Type;
use crate::value::Value;

/// A call of a tool.
#[derive(Clone, Debug)]
pub struct ToolRequest<'a> {
    /// The tool.
    pub name: &'a str,
    /// Its argument, with secrets revealed.
    pub argument: Value,
    /// The type that its result must have.
    pub output: &'a Type,
    /// The same each time that this call is sent.
    pub idempotency_key: &'a str,
}

/// A question for a person.
#[derive(Clone, Debug)]
pub struct ApprovalRequest<'a> {
    /// The id to answer it by, if the run pauses.
    pub id: &'a Position,
    /// The action that waits for it, where that is known.
    pub action: Option<&'a str>,
    /// The value to approve.
    pub value: &'a Value,
}

/// The world, as a run meets it. Calls overlap, so a handler is shared, and a call is cancelled by
/// dropping its future. Replies are validated: no handler can break a type.
#[allow(
    async_fn_in_trait,
    reason = "a browser's futures are not `Send`, so the trait can't ask for it"
)]
pub trait Handler {
    /// Calls a model.
    async fn model(&self, request: &ModelRequest) -> Result<ModelReply, Failure>;

    /// Calls a tool.
    async fn tool(&self, request: ToolRequest<'_>) -> Result<Value, Failure> {
        Err(Failure::new(alloc::format!("the host has no tool named `{}`", request.name)))
    }

    /// Whether [`Handler::tool`] can call this tool. A run that may need a missing one does not start.
    fn has_tool(&self, _name: &str) -> bool {
        true
    }

    /// Asks a person. With `None`, the run pauses.
    async fn approve(&self, _request: ApprovalRequest<'_>) -> Option<bool> {
        None
    }

    /// Keeps the memory regions when the run stops.
    async fn state(&self, _store: &Value) {}

    /// Learns what the run has spent, each time that it waits and when it stops.
    fn cost(&self, _spent: &Cost) {}

    /// Whether it keeps the journal, through [`Handler::append`].
    fn keeps_journal(&self) -> bool {
        false
    }

    /// Appends lines to the journal, durably. A failure stops the run before its next action.
    async fn append(&self, _lines: &str) -> Result<(), Failure> {
        Ok(())
    }

    /// Milliseconds since 1970. Without a clock, `ttl` and `seconds` never run out.
    fn now(&self) -> u64 {
        0
    }

    /// Waits, for a timeout or before a retry. Without a timer it gives `false` at once: then calls
    /// have no timeout, and are not retried.
    async fn sleep(&self, _millis: u64) -> bool {
        false
    }
}
