//! What a reply does to the request that waits for it.

use alloc::format;

use xxhash_rust::xxh64::xxh64;

use super::charge::Reach;
use super::thread::{Control, Exit, Progress, Request, ThreadId};
use super::{Error, EventKind, Failure, Machine, Plan, Reply, Rule, Stepped, excerpt};
use crate::model::{ModelReply, Usage};
use crate::policy::Monitor;
use crate::program::{ActionId, ActionKind};
use crate::syntax::ast::ToolClass;
use crate::types::Type;
use crate::value::{MAX_BYTES, Text, Value};

/// The longest wait that a server may ask for before a retry.
const MAX_RETRY_AFTER_MS: u64 = 60_000;

impl Reply {
    /// Whether it is within the limits on values.
    pub(crate) fn fits(&self) -> bool {
        let is_short = |text: &Text| text.len() < MAX_BYTES as usize;
        match self {
            Reply::Text(text) => is_short(text),
            Reply::Value(value) => value.fits(),
            Reply::Model(reply) => {
                let calls = reply
                    .tool_calls
                    .iter()
                    .flat_map(|call| call.echo.iter().chain([&call.arguments]));
                is_short(&reply.text) && calls.chain(&reply.echo).all(Value::fits)
            }
            _ => true,
        }
    }

    /// About how many bytes of text and data it holds.
    pub(crate) fn bytes(&self) -> u64 {
        let data = |value: &Value| u64::from(value.bytes());
        match self {
            Reply::Text(text) => text.len() as u64,
            Reply::Value(value) => data(value),
            Reply::Model(reply) => {
                let texts =
                    reply.reasoning.iter().chain([&reply.text]).map(|text| text.len() as u64);
                let calls = reply.tool_calls.iter().map(|call| {
                    let echo = call.echo.as_ref().map_or(0, data);
                    (call.id.len() + call.name.len()) as u64 + data(&call.arguments) + echo
                });
                texts.chain(calls).chain(reply.echo.iter().map(data)).sum()
            }
            Reply::Failed(failure) => failure.message.len() as u64,
            _ => 0,
        }
    }

    /// Stands for a reply that came, but can't be taken in.
    pub(crate) fn unusable(why: &str) -> Reply {
        Failure { kind: "invalid_result".into(), partial: true, ..Failure::new(why) }.into()
    }
}

impl Machine {
    /// A tool's result, validated.
    pub(crate) fn tool_result(&self, action: ActionId, value: Value) -> Result<Value, Error> {
        let action = &self.program()[action];
        if let Type::Unit = action.output.bare() {
            return Ok(Value::Unit);
        }
        action.output.conform(value).map_err(|mismatch| {
            Error::new(
                "invalid_result",
                format!("the result of `{}` does not have its type: {mismatch}", action.name),
            )
        })
    }

    /// Takes in the reply to a thread's call.
    pub(super) fn settle(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        (reply, at): (Reply, u64),
    ) -> Stepped {
        let request = self.threads[id].pending()?;
        let (term, action) = (request.term, &plan.program[request.action]);
        self.cost.millis = self.cost.millis.max(at);
        let settled = match (&action.kind, reply) {
            (ActionKind::Model(_), Reply::Text(text)) => {
                self.hear(plan, id, &mut ModelReply { text, ..ModelReply::default() })
            }
            (ActionKind::Model(_), Reply::Model(mut reply)) => self.hear(plan, id, &mut reply),
            (ActionKind::Approve, Reply::Approved(granted)) => {
                self.conclude(plan, id, decision(request, granted), None)
            }
            (_, reply) => self.settle_other(plan, id, reply),
        };
        settled.unwrap_or_else(|error| self.raise(id, term, error));
        let thread = &mut self.threads[id];
        if thread.doomed && thread.request.is_none() {
            thread.control = Control::Unwind(Exit::Cancel.into());
        }
        Ok(Rule::Reply.at(term))
    }

    /// Takes in a tool's result or any failure: the call ends, is sent again, or is left in doubt.
    fn settle_other(&mut self, plan: &Plan, id: ThreadId, reply: Reply) -> Result<(), Error> {
        let request = self.threads[id].pending()?;
        let (action, deadline) = (request.action, request.deadline);
        let is_irreversible = plan.tool_class(action) == Some(ToolClass::Irreversible);
        self.halted |= matches!(reply, Reply::Interrupted);
        match (&plan.program[action].kind, reply) {
            (_, Reply::Failed(failure))
                if !is_irreversible
                    && let Some(delay) = self.retry_delay(plan, request, &failure) =>
            {
                self.outbox.push_back(request.ticket);
                let request = self.keep_waiting(id, Progress::Committed)?;
                (request.retries, request.delay_ms) = (request.retries + 1, delay);
            }
            (ActionKind::Model(_) | ActionKind::Tool(_), Reply::Interrupted)
                if !is_irreversible =>
            {
                self.give_up(plan, id, true);
                let request = self.threads[id].pending_mut()?;
                (request.queued, request.retries, request.delay_ms) = (false, 0, 0);
                self.hold(id)?;
            }
            (_, reply) => match self.failure_or_result(plan, id, action, deadline, reply) {
                (reach, Err(error)) if is_irreversible && reach != Reach::Refused => {
                    self.keep_waiting(id, Progress::InDoubt)?.doubt = Some(error.into());
                }
                (reach, result) => {
                    let usage = self.release(plan, id, reach);
                    self.conclude(plan, id, result, usage)?;
                }
            },
        }
        Ok(())
    }

    /// What a reply that is no model's answer comes to.
    fn failure_or_result(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        called: ActionId,
        deadline: Option<u64>,
        reply: Reply,
    ) -> (Reach, Result<Value, Error>) {
        let action = &plan.program[called];
        let name = &action.name;
        let (reach, error) = match reply {
            Reply::Value(value) if matches!(action.kind, ActionKind::Tool(_)) => {
                return (Reach::Reached(None), self.tool_result(called, value));
            }
            Reply::Failed(failure) => {
                let kind = match (&*failure.kind, &action.kind) {
                    ("", ActionKind::Model(_)) => "model_failed",
                    ("", ActionKind::Tool(_)) => "tool_failed",
                    ("", _) => "approval_failed",
                    (kind, _) => kind,
                };
                let had_effect =
                    failure.partial || failure.usage.is_some() || kind == "invalid_result";
                (
                    if had_effect { Reach::Reached(failure.usage) } else { Reach::Refused },
                    Error::new(kind, format!("`{name}` failed: {}", failure.message)),
                )
            }
            Reply::TimedOut => {
                // A timer may fire a little early by the host's clock.
                self.cost.millis = self.cost.millis.max(deadline.unwrap_or(0));
                let mut limits = self
                    .scopes_of(id)
                    .filter(|(scope, _)| *scope != 0)
                    .map(|(_, scope)| scope.account.deadline);
                let error = match deadline.is_some() && limits.any(|limit| limit == deadline) {
                    true => Error::new(
                        "limit",
                        format!("a flow's limit of seconds ran out while it waited for `{name}`"),
                    ),
                    false => {
                        Error::new("timeout", format!("`{name}` did not answer within its timeout"))
                    }
                };
                (Reach::Reached(None), error)
            }
            Reply::Interrupted => (
                Reach::Reached(None),
                Error::new("cancelled", format!("`{name}` was aborted while it was in flight")),
            ),
            _ => (
                Reach::Reached(None),
                Error::new(
                    "invalid_result",
                    format!("the host's reply to `{name}` is of the wrong kind"),
                ),
            ),
        };
        (reach, Err(error))
    }

    /// How long to wait before a failed call is sent again, if it should be. The back-off is half a
    /// second, doubling up to eight, less up to a quarter so that runs don't retry in step.
    fn retry_delay(&self, plan: &Plan, request: &Request, failure: &Failure) -> Option<u64> {
        let was_free = !failure.partial && failure.usage.is_none();
        if !failure.retryable || !was_free || request.retries >= plan.settings.retries {
            return None;
        }
        let back_off = 500 << request.retries.min(4);
        let jitter = xxh64(&self.time().to_le_bytes(), request.ticket.0) % (back_off / 4);
        let delay = failure.retry_after_ms.unwrap_or(back_off - jitter);
        let is_in_time = request
            .deadline
            .is_none_or(|deadline| self.cost.millis.saturating_add(delay) < deadline);
        (delay <= MAX_RETRY_AFTER_MS && is_in_time).then_some(delay)
    }

    fn keep_waiting(&mut self, id: ThreadId, progress: Progress) -> Result<&mut Request, Error> {
        let thread = &mut self.threads[id];
        thread.control = Control::Waiting;
        let request = thread.pending_mut()?;
        request.progress = progress;
        Ok(request)
    }

    /// Ends a commit with its result or its failure.
    #[inline]
    pub(super) fn conclude(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        result: Result<Value, Error>,
        usage: Option<Usage>,
    ) -> Result<(), Error> {
        let kind = if result.is_ok() { EventKind::Result } else { EventKind::Failed };
        self.emit(id, kind, |event, _| {
            event.value = Some(result.as_ref().map_or_else(Error::to_value, Value::clone));
            event.usage = usage;
        });
        self.succeed(plan, id, result?, false)
    }

    /// Gives a handled request the value that its arm resumed with.
    pub(super) fn resume(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: Request,
        value: Value,
    ) -> Result<(), Error> {
        let result = match plan.program[request.action].kind {
            ActionKind::Approve => decision(&request, value == Value::Bool(true))?,
            ActionKind::Trust => request.argument.field("value").cloned().unwrap_or_default(),
            ActionKind::Model(_) => self.threads[id].answer(value),
            _ => value,
        };
        self.threads[id].request = Some(request);
        self.succeed(plan, id, result, true)
    }

    /// Ends a thread's request with its result.
    fn succeed(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        result: Value,
        handled: bool,
    ) -> Result<(), Error> {
        if self.is_policed(&self.threads[id]) {
            self.advance_monitors(plan, id, handled, Monitor::succeed)?;
        }
        let thread = &mut self.threads[id];
        thread.request = None;
        thread.control = Control::Return(result);
        Ok(())
    }
}

fn decision(request: &Request, granted: bool) -> Result<Value, Error> {
    if granted {
        return Ok(request.whole.as_deref().unwrap_or(&request.argument).clone());
    }
    let message = format!("the approval of {} was refused", excerpt(&request.argument));
    Err(Error::new("rejected", message))
}
