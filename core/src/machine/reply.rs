//! Calls that are with the host: what the host is told of them, and what their replies do.

use alloc::format;
use alloc::vec::Vec;

use xxhash_rust::xxh64::xxh64;

use super::apply::resolve;
use super::eval::too_large;
use super::gate::THREAD_BITS;
use super::thread::{Control, Exit, Frame, Progress, Request, Thread, ThreadId};
use super::{
    Call, CallKind, Error, EventKind, Failure, Machine, Plan, Position, Reply, Rule, Stepped,
    Ticket, excerpt,
};
use crate::model::{ModelReply, Role, Usage};
use crate::policy::Monitor;
use crate::program::{ActionId, ActionKind, Term};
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
    /// The thread whose request has this ticket.
    pub(super) fn holder(&self, ticket: Ticket) -> Option<(ThreadId, &Thread)> {
        let id = (ticket.0 % (1 << THREAD_BITS)) as usize;
        let thread = self.threads.get(id)?;
        (thread.request.as_ref()?.ticket == ticket).then_some((id, thread))
    }

    fn committed(&self, ticket: Ticket) -> Option<(&Thread, &Request)> {
        let (_, thread) =
            self.holder(ticket).filter(|(_, thread)| matches!(thread.control, Control::Waiting))?;
        Some((thread, thread.request.as_ref()?))
    }

    /// The tickets of the committed calls, oldest first.
    pub(crate) fn tickets(&self) -> Vec<Ticket> {
        let requests = self.threads.iter().filter_map(|(_, thread)| thread.request.as_ref());
        let mut tickets: Vec<_> = requests
            .map(|request| request.ticket)
            .filter(|ticket| self.committed(*ticket).is_some())
            .collect();
        tickets.sort_unstable_by_key(|ticket| ticket.0);
        tickets
    }

    /// The id, action and argument of each request that is held back.
    pub(crate) fn held(&self) -> impl Iterator<Item = (&Position, &Text, &Value)> {
        let held =
            self.threads.iter().filter(|(_, thread)| matches!(thread.control, Control::Held));
        held.filter_map(|(_, thread)| thread.request.as_ref())
            .map(|request| (&request.id, &self.program()[request.action].name, &request.argument))
    }

    pub(crate) fn call(&self, ticket: Ticket) -> Option<Call<'_>> {
        let (thread, request) = self.committed(ticket)?;
        let action = &self.program()[request.action];
        let kind = match &action.kind {
            ActionKind::Model(_) => CallKind::Model(&thread.conversation.as_ref()?.request),
            ActionKind::Tool(tool) => CallKind::Tool(tool.class),
            _ => CallKind::Approval(
                self.awaiting_approval(thread).map(|action| &self.program()[action].name),
            ),
        };
        Some(Call {
            id: &request.id,
            action: request.action,
            name: &action.name,
            argument: &request.argument,
            kind,
            timeout_ms: request.deadline.map(|deadline| deadline.saturating_sub(self.cost.millis)),
            delay_ms: request.delay_ms,
        })
    }

    /// The action that an approved value goes straight to.
    fn awaiting_approval(&self, thread: &Thread) -> Option<ActionId> {
        let program = self.program();
        let frame = thread.frames.last()?;
        let (operand, env) = match (frame, &program[frame.term()]) {
            (Frame::Approval { action, .. }, _) => return Some(*action),
            (Frame::Args { env, .. }, Term::Call(function, _)) => (*function, env),
            (Frame::Comp { env, next, .. }, Term::Compose(stages)) => (stages[*next as usize], env),
            _ => return None,
        };
        match program[resolve(&self.plan, operand, &mut env.clone())] {
            Term::Perform(action) => Some(action),
            _ => None,
        }
    }

    pub(crate) fn progress(&self, ticket: Ticket) -> Option<Progress> {
        self.committed(ticket).map(|(_, request)| request.progress)
    }

    pub(crate) fn set_progress(&mut self, ticket: Ticket, progress: Progress) {
        if let Some((id, _)) = self.holder(ticket) {
            self.threads[id].request.iter_mut().for_each(|request| request.progress = progress);
        }
    }

    pub(crate) fn tool_class(&self, ticket: Ticket) -> Option<ToolClass> {
        self.plan.tool_class(self.committed(ticket)?.1.action)
    }

    /// The hash by which a journal knows a call. It leaves out the machine's own wording of repairs
    /// and errors, so that rewording them strands no journal.
    pub(crate) fn hash(&self, call: &Call<'_>) -> u64 {
        let mix = |hash, text: &Text| xxh64(text.as_bytes(), hash);
        let named = mix(0, call.name);
        let CallKind::Model(request) = call.kind else {
            return xxh64(call.argument.to_json().as_bytes(), named);
        };
        let results = request.turns.iter().filter(|turn| turn.role == Role::Tool && !turn.is_error);
        let messages = request.history.iter().chain(results).map(|message| &message.content);
        let tools = request.profile.tools.iter().map(|tool| &tool.name);
        let settings = request.profile.model.iter().chain(tools).chain(&request.system);
        settings.chain([&request.user]).chain(messages).fold(named, mix)
    }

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
                let (spent, result) = self.failure_or_result(plan, id, &request, reply);
                match result {
                    Err(_) if is_irreversible && spent.is_some() => {
                        self.keep_waiting(id, request, Progress::InDoubt)
                    }
                    result => {
                        let usage = self.release(plan, id, &request, spent);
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

    /// What a reply that is no model's answer comes to. The first part is `None` if the call surely
    /// had no effect; otherwise it holds the usage, where that is known.
    fn failure_or_result(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        reply: Reply,
    ) -> (Option<Option<Usage>>, Result<Value, Error>) {
        let action = &plan.program[request.action];
        let name = &action.name;
        let (spent, error) = match reply {
            Reply::Value(value) if matches!(action.kind, ActionKind::Tool(_)) => {
                return (Some(None), self.tool_result(request.action, value));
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
                    had_effect.then_some(failure.usage),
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
                (Some(None), error)
            }
            _ => (
                Some(None),
                Error::new(
                    "invalid_result",
                    format!("the host's reply to `{name}` is of the wrong kind"),
                ),
            ),
        };
        (spent, Err(error))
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

    /// Gives up on a thread's call. It is false for an irreversible one, which must be awaited.
    pub(super) fn abandon(&mut self, id: ThreadId) -> bool {
        let plan = self.plan.clone();
        let is_free = |request: &mut Request| {
            plan.tool_class(request.action) != Some(ToolClass::Irreversible)
        };
        let Some(request) = self.threads[id].request.take_if(is_free) else { return false };
        if request.progress == Progress::Sent {
            self.abandoned += 1;
            self.aborts.push(request.ticket);
        }
        self.give_up(&plan, id, &request, request.committed_after < self.fed);
        true
    }

    fn give_up(&mut self, plan: &Plan, id: ThreadId, request: &Request, was_sent: bool) {
        let usage = self.release(plan, id, request, was_sent.then_some(None));
        self.emit(request, EventKind::Cancelled, |event| event.usage = usage);
    }

    /// Ends a call's reservation, and charges a model call: nothing but the call itself if `spent`
    /// is `None`, and an estimate of its input if its usage is unknown.
    fn release(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        spent: Option<Option<Usage>>,
    ) -> Option<Usage> {
        match plan.program[request.action].kind {
            ActionKind::Model(_) => {
                let usage = spent
                    .map(|usage| self.usage_or_estimate(plan, id, request, usage, 0))
                    .unwrap_or_default();
                self.charge(plan, id, request, usage);
                return Some(usage);
            }
            ActionKind::Tool(_) => (self.in_flight, self.recheck) = (self.in_flight - 1, true),
            _ => {}
        }
        None
    }

    /// The usage that was reported or, if it is missing or all zero, four bytes to a token.
    pub(super) fn usage_or_estimate(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        reported: Option<Usage>,
        output_bytes: u64,
    ) -> Usage {
        reported.filter(|usage| usage.input_tokens > 0 || usage.output_tokens > 0).unwrap_or_else(
            || {
                self.cost.estimated += 1;
                let most_output =
                    plan.agent(request.action).map_or(0, |agent| agent.profile.max_tokens.into());
                let input_bytes =
                    self.threads[id].conversation.as_ref().map_or(0, |talk| talk.request.bytes());
                Usage {
                    input_tokens: input_bytes.div_ceil(4).min(request.reserved[1] - most_output)
                        as u32,
                    output_tokens: output_bytes.div_ceil(4).min(most_output) as u32,
                    ..Usage::default()
                }
            },
        )
    }

    pub(super) fn charge(&mut self, plan: &Plan, id: ThreadId, request: &Request, usage: Usage) {
        let (input, output) = (u64::from(usage.input_tokens), u64::from(usage.output_tokens));
        let money = plan.agent(request.action).and_then(|agent| agent.money(input, output));
        let used = [1, input + output, money.unwrap_or(0)];
        self.each_scope(id, |scope| scope.account.settle(request.reserved, used));
        let cost = &mut self.cost;
        cost.calls += 1;
        cost.input_tokens += input;
        cost.output_tokens += output;
        cost.picodollars = cost.picodollars.saturating_add(used[2]);
        cost.unpriced += u32::from(money.is_none() && used[1] > 0);
        cost.overspent += u32::from(used[1] > request.reserved[1] || used[2] > request.reserved[2]);
        (self.in_flight, self.recheck) = (self.in_flight - 1, !self.held.is_empty());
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
