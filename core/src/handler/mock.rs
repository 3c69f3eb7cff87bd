//! A stand-in for models and tools that is the same on every run.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};

use xxhash_rust::xxh64::xxh64;

use super::{Handler, ToolRequest};
use crate::machine::excerpt;
use crate::model::{ModelReply, ModelRequest, ToolCall};
use crate::program::Program;
use crate::run::{Call, CallKind, Failure, Reply};
use crate::types::Type;
use crate::value::{Text, Value};

/// Answers from a script or, without one, from the output type, the request and a seed.
#[derive(Debug, Default)]
pub struct Mock {
    seed: u64,
    scripts: BTreeMap<Text, (Vec<Reply>, AtomicUsize)>,
}

impl Mock {
    /// A mock with no scripts.
    pub fn new(seed: u64) -> Self {
        Mock { seed, scripts: BTreeMap::new() }
    }

    /// Gives an agent, a tool or `approve` these replies in turn. The last one repeats.
    #[must_use]
    pub fn script(mut self, name: &str, replies: impl IntoIterator<Item = Reply>) -> Self {
        self.scripts.insert(name.into(), (replies.into_iter().collect(), AtomicUsize::new(0)));
        self
    }

    /// Passes over the next reply in a script, for a call that was answered elsewhere.
    pub fn skip(&self, name: &str) {
        self.scripted(name);
    }

    /// The reply to a call. An approval with no script is granted.
    pub fn reply(&self, program: &Program, call: &Call<'_>) -> Reply {
        match call.kind {
            CallKind::Model(request) => self.answer(request),
            CallKind::Tool(_) => {
                self.result(call.name, call.argument, &program[call.action].output)
            }
            CallKind::Approval(_) => self.scripted(call.name).unwrap_or(Reply::Approved(true)),
        }
    }

    /// The reply to a model call. With no script, an agent with tools calls one, and then answers.
    pub fn answer(&self, request: &ModelRequest) -> Reply {
        let profile = &request.profile;
        match self.scripted(&profile.agent) {
            Some(Reply::Value(value)) => return Reply::Text(value.to_text()),
            Some(reply) => return reply,
            None => {}
        }
        let seed = self.seed_for(&profile.agent, &request.user) ^ request.turns.len() as u64;
        let pick = |count: usize| (seed >> 8) as usize % count.max(1);
        if let Some(tool) = profile
            .tools
            .get(pick(profile.tools.len()))
            .filter(|_| request.turns.is_empty() && profile.max_steps > 1)
        {
            let call = ToolCall {
                name: tool.name.clone(),
                arguments: tool.arguments.sample(seed),
                ..ToolCall::default()
            };
            return ModelReply { tool_calls: [call].into(), ..ModelReply::default() }.into();
        }
        Reply::Text(match (profile.labels.get(pick(profile.labels.len())), &profile.schema) {
            (Some(label), _) => label.clone(),
            (None, Some(_)) => profile.output.sample(seed).to_json().into(),
            (None, None) => format!(
                "Mock reply of {} to {}",
                profile.agent,
                excerpt(&request.user.clone().into())
            )
            .into(),
        })
    }

    fn result(&self, tool: &str, argument: &Value, output: &Type) -> Reply {
        match self.scripted(tool) {
            Some(Reply::Text(text)) => Reply::Value(text.into()),
            Some(reply) => reply,
            None => Reply::Value(output.sample(self.seed_for(tool, &argument.to_json()))),
        }
    }

    fn scripted(&self, name: &str) -> Option<Reply> {
        let (replies, next) = self.scripts.get(name)?;
        replies.get(next.fetch_add(1, Ordering::Relaxed)).or(replies.last()).cloned()
    }

    fn seed_for(&self, name: &str, input: &str) -> u64 {
        xxh64(input.as_bytes(), xxh64(name.as_bytes(), self.seed))
    }
}

fn failure(reply: Reply) -> Failure {
    match reply {
        Reply::Failed(failure) => *failure,
        other => Failure::new(format!("the mock's script has {other:?} here")),
    }
}

impl Handler for Mock {
    async fn model(&self, request: &ModelRequest) -> Result<ModelReply, Failure> {
        match self.answer(request) {
            Reply::Text(text) => Ok(ModelReply { text, ..ModelReply::default() }),
            Reply::Model(reply) => Ok(*reply),
            other => Err(failure(other)),
        }
    }

    async fn tool(&self, request: ToolRequest<'_>) -> Result<Value, Failure> {
        match self.result(request.name, &request.argument, request.output) {
            Reply::Value(value) => Ok(value),
            other => Err(failure(other)),
        }
    }

    /// Only a script approves, so that no real tool beside the mock runs unasked.
    async fn approve(&self, _request: super::ApprovalRequest<'_>) -> Option<bool> {
        self.scripted("approve").map(|reply| reply == Reply::Approved(true))
    }
}
