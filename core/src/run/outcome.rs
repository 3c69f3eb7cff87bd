//! How a run ended, or why it paused.

use alloc::vec::Vec;

use serde::Serialize;

use crate::machine::{BoundHit, Cost, Error, Position};
use crate::value::{Text, Value};

/// The state in which a run stopped.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// How it stopped.
    pub status: Status,
    /// The result, when it is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// The error, when it has failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// What it waits for, when it is paused.
    pub waiting: Vec<Waiting>,
    /// What it has spent.
    pub cost: Cost,
    /// The loops that ended at their bound rather than by their test.
    pub bounds: Vec<BoundHit>,
    /// The `followed_by` clauses that were unmet when their scope was left abruptly.
    pub unmet: Vec<Text>,
    /// The memory regions, to be passed to a later run.
    pub store: Value,
}

/// How a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It has a value.
    Done,
    /// It has an error.
    Failed,
    /// It can be resumed.
    Paused,
}

/// A request that a paused run waits on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waiting {
    /// The id to answer it by.
    pub id: Position,
    /// Why it waits.
    pub reason: Reason,
    /// The action: for an approval, the one that the approval is for, where that is known.
    pub action: Text,
    /// The action's argument, or the value to approve.
    pub value: Value,
    /// What left a call in doubt, unless it is that the journal ends there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Text>,
}

/// Why a run paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// A person must decide.
    Approval,
    /// The next call does not fit the host's budget.
    Budget,
    /// The run was cancelled, or its journal ends here. Resuming sends the call.
    Cancelled,
    /// An irreversible call may or may not have taken effect.
    InDoubt,
}
