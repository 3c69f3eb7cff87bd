//! A reply while it arrives.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::{schema, tools};
use crate::model::{ModelReply, Profile, Stop, ToolCall, Usage};
use crate::value::Value;

/// A piece of a streamed reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delta<'a> {
    /// More of the answer.
    Text(&'a str),
    /// More of the model's reasoning.
    Reasoning(&'a str),
}

/// What both formats' readers fill in.
#[derive(Default)]
pub struct Draft {
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<Call>,
    /// The position in `calls` of the call that each of the server's indices now stands for.
    pub open_calls: BTreeMap<u32, usize>,
    pub usage: Usage,
    pub stop: Option<Stop>,
    /// Whether the server has said why the reply ended.
    pub ended: bool,
}

/// A tool call while it arrives.
#[derive(Default)]
pub struct Call {
    pub id: String,
    pub name: String,
    pub arguments: String,
    pub echo: Option<Value>,
}

impl Draft {
    /// Adds a piece, and passes it on.
    pub fn add(&mut self, delta: Delta, on_delta: &mut dyn FnMut(Delta)) {
        let (whole, piece) = match delta {
            Delta::Text(piece) => (&mut self.text, piece),
            Delta::Reasoning(piece) => (&mut self.reasoning, piece),
        };
        if !piece.is_empty() {
            whole.push_str(piece);
            on_delta(delta);
        }
    }

    /// The finished reply.
    pub fn into_reply(self, profile: &Profile, echo: Option<Value>) -> ModelReply {
        let inline = split_reasoning(&self.text).filter(|_| self.reasoning.is_empty());
        let (reasoning, text) = inline.unwrap_or((&self.reasoning, &self.text));
        let wrapped = profile.schema.as_ref().is_some_and(schema::is_wrapped);
        let answer = if wrapped && self.calls.is_empty() { schema::unwrap(text) } else { None };
        let calls = self.calls.iter().map(|call| ToolCall {
            id: call.id.as_str().into(),
            name: tools::inner_name(profile, &call.name),
            arguments: if call.arguments.trim().is_empty() { "{}" } else { &call.arguments }.into(),
            echo: call.echo.clone(),
        });
        ModelReply {
            text: answer.unwrap_or_else(|| text.into()),
            tool_calls: calls.collect(),
            // No call reads nothing, so a count of 0 means that the server does not count.
            usage: Some(self.usage).filter(|usage| usage.input_tokens > 0),
            stop: self.stop,
            reasoning: (!reasoning.is_empty()).then(|| reasoning.into()),
            // Providers want reasoning back only while the model is using tools.
            echo: echo.filter(|_| !self.calls.is_empty()),
        }
    }
}

/// The reasoning and the answer, from a server that leaves `<think>…</think>` in the text.
fn split_reasoning(text: &str) -> Option<(&str, &str)> {
    let (reasoning, answer) = match text.trim_start().strip_prefix("<think>") {
        Some(rest) => rest.split_once("</think>")?,
        // Some chat templates write the opening tag themselves.
        None if !text.contains("<think>") => text.split_once("\n</think>\n")?,
        None => return None,
    };
    Some((reasoning.trim(), answer.trim_start()))
}
