//! What JavaScript is told of a run's calls. A plain one crosses as numbers and one value.

use redexa_core::model::{Message, ModelRequest};
use redexa_core::program::{ActionKind, Prompt};
use redexa_core::run::{Call, CallKind, Position, Ticket};
use redexa_core::syntax::ast::ToolClass;
use redexa_core::types::Type;
use redexa_core::value::Value;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::boundary::write;
use super::run::{Poll, RunHandle};

/// How far past the last match a message is looked for. A history loses an exchange at a time.
const LOOK_AHEAD: usize = 4;

/// A call, as `Described` in `js/run/engine.ts`.
#[derive(Serialize)]
struct Described<'a> {
    kind: &'static str,
    id: &'a Position,
    name: &'a str,
    messages: Vec<Said<'a>>,
    value: Value,
    discards: bool,
    repeatable: bool,
    readonly: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<u64>,
    delay: u64,
}

/// A message, or its place in the last request. A conversation is mostly the one before it.
#[derive(Serialize)]
#[serde(untagged)]
enum Said<'a> {
    Before(usize),
    Now(&'a Message),
}

fn said<'a>(messages: &'a [Message], before: &[Message]) -> Vec<Said<'a>> {
    let mut next = 0;
    let place = |message| {
        let near = before[next..].iter().take(LOOK_AHEAD).position(|known| known == message);
        near.map_or(Said::Now(message), |skipped| {
            next += skipped + 1;
            Said::Before(next - 1)
        })
    };
    messages.iter().map(place).collect()
}

impl RunHandle {
    /// Turns to a call, and offers its value if it is plain.
    pub(super) fn offer_call(&mut self, ticket: Ticket) -> Option<Poll> {
        self.ticket = ticket;
        let call = self.run().call(ticket)?;
        let (action, plain) = (call.action, self.plain(&call));
        self.action = action;
        let (poll, value) = plain?;
        self.crossing.offer(value);
        Some(poll)
    }

    /// The one value that sets this call apart from its action's others, if nothing else does.
    fn plain(&self, call: &Call<'_>) -> Option<(Poll, Value)> {
        match call.kind {
            _ if call.timeout_ms.is_some() || call.delay_ms > 0 => None,
            CallKind::Tool(_) => Some((Poll::Tool, self.secrets.reveal(call.argument))),
            CallKind::Model(ModelRequest { user, history, turns, .. }) => {
                let is_plain = history.is_empty() && turns.is_empty() && self.is_fixed(call);
                is_plain.then(|| (Poll::Model, user.clone().into()))
            }
            CallKind::Approval(_) => None,
        }
    }

    /// Whether the call's system prompt is the same for any input.
    fn is_fixed(&self, call: &Call<'_>) -> bool {
        let ActionKind::Model(agent) = &self.program()[call.action].kind else { return false };
        !matches!(agent.system, Some(Prompt::Template(_)))
    }
}

#[wasm_bindgen]
impl RunHandle {
    /// The ticket of the call that the last poll was about.
    pub fn ticket(&self) -> f64 {
        self.ticket.0 as f64
    }

    /// That call's action.
    pub fn action(&self) -> u32 {
        self.action.0
    }

    /// That call's id as a number, which crosses for less. It is negative for a call in a branch.
    #[wasm_bindgen(js_name = callNumber)]
    pub fn call_number(&self) -> f64 {
        let id = self.run().call(self.ticket).map(|call| call.id);
        id.filter(|id| id.branch.is_empty()).map_or(-1.0, |id| id.index.into())
    }

    /// That call's id.
    #[wasm_bindgen(js_name = callId)]
    pub fn call_id(&self) -> String {
        self.run().call(self.ticket).map(|call| call.id.to_string()).unwrap_or_default()
    }

    /// What that call has in common with its agent's others: the profile and a fixed system prompt.
    pub fn template(&self) -> Option<String> {
        let call = self.run().call(self.ticket)?;
        let CallKind::Model(request) = call.kind else { return None };
        let system = request.system.as_ref().filter(|_| self.is_fixed(&call));
        Some(write(&(&*request.profile, system)))
    }

    /// That call, less its template.
    pub fn call(&mut self) -> String {
        let Some(call) = self.run().call(self.ticket) else { return String::new() };
        let mut messages = Vec::new();
        let (kind, name, value) = match call.kind {
            CallKind::Model(request) => {
                messages.extend(request.messages());
                ("model", call.name, Value::Unit)
            }
            CallKind::Tool(_) => ("tool", call.name, self.secrets.reveal(call.argument)),
            CallKind::Approval(action) => {
                ("approval", action.unwrap_or(call.name), call.argument.clone())
            }
        };
        let json = write(&Described {
            kind,
            id: call.id,
            name,
            messages: said(&messages, &self.described),
            value,
            discards: matches!(self.program()[call.action].output.bare(), Type::Unit),
            repeatable: !matches!(call.kind, CallKind::Tool(ToolClass::Irreversible)),
            readonly: matches!(call.kind, CallKind::Tool(ToolClass::Readonly)),
            timeout: call.timeout_ms,
            delay: call.delay_ms,
        });
        if !messages.is_empty() {
            self.described = messages;
        }
        json
    }

    /// A made-up `Reply` to a call.
    #[cfg(feature = "full")]
    #[wasm_bindgen(js_name = mockReply)]
    pub fn mock_reply(&self, ticket: f64) -> String {
        let mock = redexa_core::handler::Mock::new(0);
        write(&self.run().call(Ticket(ticket as u64)).map(|call| mock.reply(self.program(), &call)))
    }
}
