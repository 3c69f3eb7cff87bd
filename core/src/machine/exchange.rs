//! What passes between the machine and the world: requests out, replies in, and events.

use alloc::string::String;
use core::fmt;

use ecow::EcoVec;
use serde::{Deserialize, Serialize};

use crate::model::{ModelReply, ModelRequest, Usage};
use crate::program::ActionId;
use crate::syntax::ast::ToolClass;
use crate::value::{Text, Value, long_text};

/// Pairs a reply with its call, within one process. It is below 2^53, so JavaScript can hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub u64);

/// A request's id: its place in the run, whatever the schedule. `2.1.0` is the first request of
/// the second branch of the fork that stands third in the run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// For each enclosing fork, its index and then the branch's.
    pub branch: EcoVec<u32>,
    /// The index among the branch's requests and forks.
    pub index: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.branch.iter().try_for_each(|part| write!(f, "{part}."))?;
        write!(f, "{}", self.index)
    }
}

impl core::str::FromStr for Position {
    type Err = core::num::ParseIntError;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        let mut branch = id.split('.').map(str::parse).collect::<Result<EcoVec<u32>, _>>()?;
        Ok(Position { index: branch.pop().unwrap_or(0), branch })
    }
}

impl Serialize for Position {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Text::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// A committed action that the host must carry out.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// Its id. With the run's id it makes the idempotency key.
    pub id: &'a Position,
    /// The action.
    pub action: ActionId,
    /// The action's name.
    pub name: &'a Text,
    /// The tool's argument, the agent's input, or the value to approve.
    pub argument: &'a Value,
    /// What to do.
    pub kind: CallKind<'a>,
    /// After this many milliseconds, the delay included, abort it and reply [`Reply::TimedOut`].
    pub timeout_ms: Option<u64>,
    /// Wait this many milliseconds before sending it: it is a retry.
    pub delay_ms: u64,
}

/// The three things that a host does.
#[derive(Clone, Copy, Debug)]
pub enum CallKind<'a> {
    /// Calls a model, and replies [`Reply::Text`] or [`Reply::Model`].
    Model(&'a ModelRequest),
    /// Calls a tool, and replies [`Reply::Value`].
    Tool(ToolClass),
    /// Asks a person, and replies [`Reply::Approved`]. It names the action that waits, if one does.
    Approval(Option<&'a Text>),
}

/// What became of a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    /// A model's answer, with nothing else known.
    Text(#[serde(deserialize_with = "long_text")] Text),
    /// A model's reply.
    Model(alloc::boxed::Box<ModelReply>),
    /// A tool's result.
    Value(Value),
    /// A person's decision.
    Approved(bool),
    /// It failed.
    Failed(alloc::boxed::Box<Failure>),
    /// Its time ran out.
    TimedOut,
    /// The run was cancelled while it was in flight.
    Interrupted,
}

impl From<ModelReply> for Reply {
    fn from(reply: ModelReply) -> Self {
        match reply {
            ModelReply {
                text,
                tool_calls,
                usage: None,
                stop: None,
                reasoning: None,
                echo: None,
            } if tool_calls.is_empty() => Reply::Text(text),
            reply => Reply::Model(reply.into()),
        }
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        Reply::Failed(failure.into())
    }
}

/// How a call failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failure {
    /// The error's kind. If empty, it is `model_failed`, `tool_failed` or `approval_failed`. A tool
    /// that may have acted, but whose result can't be had, fails with `invalid_result`.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub kind: Text,
    /// The cause, in words. It must hold no key.
    pub message: String,
    /// Whether the same call may well succeed later. The run decides whether to send it again.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub retryable: bool,
    /// How long the server asked to be left alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u64>,
    /// Whether the model had begun to answer, so that the call is charged by estimate.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub partial: bool,
    /// What the provider counted before it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

impl Failure {
    /// A failure that is not worth a retry.
    pub fn new(message: impl Into<String>) -> Self {
        Failure { message: message.into(), ..Failure::default() }
    }
}

/// Something that happened to an action.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    /// What happened.
    #[serde(rename = "type")]
    pub kind: EventKind,
    /// The action's name.
    pub action: Text,
    /// The request's id.
    pub id: Position,
    /// The argument of a `request`, the value of a `result`, or the error of a `denied` or `failed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// What a model is sent, on its `commit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<ModelRequest>,
    /// What a model call used, at its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// Milliseconds since the run began, leaving pauses out.
    pub at: u64,
}

/// A `Request` is followed by one of `Handled`, `Denied` and `Commit`, and a `Commit` by one of the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// The program asked for the action.
    Request,
    /// A handler's arm answered for it.
    Handled,
    /// A clause or a limit refused it.
    Denied,
    /// It was carried out.
    Commit,
    /// It gave a result.
    Result,
    /// It failed, or was rejected.
    Failed,
    /// Its result was no longer wanted.
    Cancelled,
}
