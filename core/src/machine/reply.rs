//! What a reply does to the request that waits for it.

use alloc::format;

use xxhash_rust::xxh64::xxh64;

use super::charge::Reach;
use super::eval::too_large;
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

    pub(crate) fn too_large() -> Reply {
        Failure {
            kind: "invalid_result".into(),
            partial: true,
            ..Failure::new(too_large().message)
        }
        .into()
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
        let mut request =
            self.threads[id].request.take().ok_or_else(|| Error::stuck("a request"))?;
        let (term, action) = (request.term, &plan.program[request.action]);
        self.cost.millis = self.cost.millis.max(at);
        let is_irreversible = plan.tool_class(request.action) == Some(ToolClass::Irreversible);
        self.halted |= matches!(reply, Reply::Interrupted);
        let settled = match (&action.kind, reply) {
            (ActionKind::Model(_), Reply::Text(text)) => {
                self.hear(plan, id, request, ModelReply { text, ..ModelReply::default() })
            }
            (ActionKind::Model(_), Reply::Model(reply)) => self.hear(plan, id, request, *reply),
            (ActionKind::Approve, Reply::Approved(granted)) => {
                let decision = self.decision(&request, granted);
                self.conclude(plan, id, &request, decision, None)
            }
            (_, Reply::Failed(failure))
                if !is_irreversible
                    && let Some(delay) = self.retry_delay(plan, &request, &failure) =>
            {
                (request.retries, request.delay_ms) = (request.retries + 1, delay);
                self.outbox.push_back(request.ticket);
                self.keep_waiting(id, request, Progress::Committed)
            }
            (ActionKind::Model(_) | ActionKind::Tool(_), Reply::Interrupted)
                if !is_irreversible =>
            {
                self.give_up(plan, id, &request, true);
                (request.queued, request.retries, request.delay_ms) = (false, 0, 0);
                self.hold(id, request);
                Ok(())
            }
            (_, reply) => {
                let (reach, result) = self.failure_or_result(plan, id, &request, reply);
                match result {
                    Err(error) if is_irreversible && reach != Reach::Refused => {
                        request.doubt = Some(error.into());
                        self.keep_waiting(id, request, Progress::InDoubt)
                    }
                    result => {
                        let usage = self.release(plan, id, &request, reach);
                        self.conclude(plan, id, &request, result, usage)
                    }
                }
            }
        };
        settled.unwrap_or_else(|error| self.raise(id, term, error));
        let thread = &mut self.threads[id];
        if thread.doomed && thread.request.is_none() {
            thread.control = Control::Unwind(Exit::Cancel.into());
        }
        Ok(Rule::Reply.at(term))
    }

    /// What a reply that is no model's answer comes to.
    fn failure_or_result(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        reply: Reply,
    ) -> (Reach, Result<Value, Error>) {
        let action = &plan.program[request.action];
        let name = &action.name;
        let (reach, error) = match reply {
            Reply::Value(value) if matches!(action.kind, ActionKind::Tool(_)) => {
                return (Reach::Reached(None), self.tool_result(request.action, value));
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
                self.cost.millis = self.cost.millis.max(request.deadline.unwrap_or(0));
                let mut limits = self
                    .scopes_of(id)
                    .filter(|(scope, _)| *scope != 0)
                    .map(|(_, scope)| scope.account.deadline);
                let error = match request.deadline.is_some()
                    && limits.any(|deadline| deadline == request.deadline)
                {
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

    fn keep_waiting(
        &mut self,
        id: ThreadId,
        request: Request,
        progress: Progress,
    ) -> Result<(), Error> {
        let thread = &mut self.threads[id];
        (thread.control, thread.request) =
            (Control::Waiting, Some(Request { progress, ..request }));
        Ok(())
    }

    /// Ends a commit with its result or its failure.
    pub(super) fn conclude(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        result: Result<Value, Error>,
        usage: Option<Usage>,
    ) -> Result<(), Error> {
        let kind = if result.is_ok() { EventKind::Result } else { EventKind::Failed };
        self.emit(request, kind, |event| {
            event.value = Some(result.as_ref().map_or_else(Error::to_value, Value::clone));
            event.usage = usage;
        });
        self.threads[id].control = Control::Return(result?);
        self.advance_monitors(plan, id, request, false, Monitor::succeed);
        Ok(())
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
            ActionKind::Approve => self.decision(&request, value == Value::Bool(true))?,
            ActionKind::Trust => request.argument.field("value").cloned().unwrap_or_default(),
            ActionKind::Model(_) => self.threads[id].answer(value),
            _ => value,
        };
        self.threads[id].control = Control::Return(result);
        self.advance_monitors(plan, id, &request, true, Monitor::succeed);
        Ok(())
    }

    fn decision(&self, request: &Request, granted: bool) -> Result<Value, Error> {
        match granted {
            true => Ok(request.argument.clone()),
            false => Err(Error::new(
                "rejected",
                format!("the approval of {} was refused", excerpt(&request.argument)),
            )),
        }
    }
}
