//! The one path of every action: request, then handled, denied or commit.

use alloc::format;
use alloc::vec::Vec;

use super::account::{Account, Spend, millis};
use super::thread::{Control, Frame, Progress, Request, ThreadId};
use super::unwind::arm_for;
use super::{Error, Event, EventKind, Machine, Moved, Plan, Rule, Stepped, Ticket};
use crate::policy::{self, Clause, Gate, Monitor};
use crate::program::{Action, ActionId, ActionKind, ScopeId, Tool};
use crate::syntax::ast::ToolClass;
use crate::value::{TermId, Value};

/// A ticket holds its thread in this many low bits, and a serial number above them.
pub(super) const THREAD_BITS: u32 = 22;

/// A flow's spec and limits, or the host's, while they are in force.
#[derive(Clone, Debug)]
pub(super) struct OpenScope {
    /// `None` for the host's.
    pub id: Option<ScopeId>,
    pub outer: Option<u32>,
    pub monitor: Monitor,
    pub account: Account,
}

impl OpenScope {
    pub fn host(plan: &Plan) -> Self {
        let monitor = Monitor::new(&plan.grant, plan.settings.check_proved);
        OpenScope {
            id: None,
            outer: None,
            monitor,
            account: Account::new(&plan.settings.budget, 0),
        }
    }

    pub fn clauses<'a>(&self, plan: &'a Plan) -> &'a [Clause] {
        self.id.map_or(&plan.grant, |id| &plan.program[id].clauses)
    }

    fn watches(&self, request: &Request) -> bool {
        !self.monitor.is_idle() && (self.id.is_none() || !request.for_host)
    }

    fn owner(&self, plan: &Plan) -> alloc::string::String {
        self.id.map_or("the host's grant".into(), |id| format!("flow `{}`", plan.program[id].name))
    }
}

/// What the budgets say of a call.
enum Room {
    Enough(Spend),
    NotYet,
    Never(Error),
}

impl Machine {
    pub(super) fn enter_scope(&mut self, plan: &Plan, id: ThreadId, term: TermId, scope: ScopeId) {
        let (thread, declared) = (&mut self.threads[id], &plan.program[scope]);
        let scope = self.scopes.insert(OpenScope {
            id: Some(scope),
            outer: Some(thread.context.scope),
            monitor: Monitor::new(&declared.clauses, plan.settings.check_proved),
            account: Account::new(&declared.limits, self.cost.millis),
        });
        thread.frames.push(Frame::Scope { term, scope });
        thread.context.scope = scope as u32;
    }

    /// Leaves a scope. It fails if an obligation is unmet.
    pub(super) fn leave_scope(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        scope: usize,
    ) -> Result<(), Error> {
        let met = self.unmet_in(plan, scope);
        self.threads[id].context.scope = self.scopes.remove(scope).outer.unwrap_or(0);
        met
    }

    pub(super) fn unmet_in(&mut self, plan: &Plan, scope: usize) -> Result<(), Error> {
        let scope = &self.scopes[scope];
        let unmet: Vec<_> = scope
            .monitor
            .unmet()
            .into_iter()
            .map(|clause| scope.clauses(plan)[clause].text.clone())
            .collect();
        if unmet.is_empty() {
            return Ok(());
        }
        let message = format!("{} ended with `{}` unmet", scope.owner(plan), unmet.join("` and `"));
        for clause in unmet {
            if !self.unmet.contains(&clause) {
                self.unmet.push(clause);
            }
        }
        Err(Error::new("unmet", message))
    }

    /// The scopes around a thread, innermost first.
    pub(super) fn scopes_of(&self, id: ThreadId) -> impl Iterator<Item = (usize, &OpenScope)> {
        let at = |scope: u32| (scope as usize, &self.scopes[scope as usize]);
        core::iter::successors(Some(at(self.threads[id].context.scope)), move |(_, inner)| {
            inner.outer.map(at)
        })
    }

    pub(super) fn each_scope(&mut self, id: ThreadId, mut visit: impl FnMut(&mut OpenScope)) {
        let mut scope = Some(self.threads[id].context.scope);
        while let Some(open) = scope.map(|scope| &mut self.scopes[scope as usize]) {
            visit(open);
            scope = open.outer;
        }
    }

    /// Requests an action.
    pub(super) fn perform(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        term: TermId,
        action: ActionId,
        argument: Value,
    ) -> Stepped {
        self.prepare(id, term, action, argument);
        self.request(plan, id)
    }

    /// Gives a thread a new request, for its next step to take to the gate.
    pub(super) fn prepare(
        &mut self,
        id: ThreadId,
        term: TermId,
        action: ActionId,
        argument: Value,
    ) {
        let thread = &mut self.threads[id];
        self.serial = (self.serial + 1) % (1 << (53 - THREAD_BITS));
        thread.control = Control::Request;
        thread.request = Some(Request {
            ticket: Ticket(self.serial << THREAD_BITS | id as u64),
            id: thread.take_position(),
            term,
            action,
            argument,
            progress: Progress::Committed,
            counted: false,
            for_host: false,
            queued: false,
            doubt: None,
            retries: 0,
            delay_ms: 0,
            deadline: None,
            reserved: [0; 3],
            committed_after: 0,
        });
    }

    /// Takes the thread's request through the monitors, the handlers and the budgets.
    pub(super) fn request(&mut self, plan: &Plan, id: ThreadId) -> Stepped {
        let mut request =
            self.threads[id].request.take().ok_or_else(|| Error::stuck("a request"))?;
        let (term, action) = (request.term, request.action);
        let rule = match plan.program[action].kind {
            ActionKind::Model(_) => Rule::Lam,
            ActionKind::Tool(_) => Rule::Tool,
            _ => Rule::Perform,
        };
        let moved = Moved { rule, term, label: Some(action) };
        let arm = self
            .handlers_of(id)
            .find_map(|(at, handler)| Some((at, arm_for(plan, handler, Some(action))?)));
        let arm = arm.filter(|_| !request.for_host);

        let room = match self.refusal(plan, id, &request, arm.is_some()) {
            Some((Gate::NeedsApproval(_), scope, _))
                if self.threads[id].may_ask_approval(plan, term) =>
            {
                return self.ask_approval(plan, id, request, scope == 0);
            }
            Some((_, _, denial)) => Room::Never(denial),
            None if arm.is_some() => Room::Enough([0; 3]),
            None => self.room(plan, id, &request),
        };
        let verdict = match room {
            Room::Enough(need) => Ok(need),
            Room::Never(error) => Err(error),
            Room::NotYet => {
                self.hold(id, request);
                return Ok(Rule::Wait.at(term));
            }
        };
        self.emit(&request, EventKind::Request, |event| {
            event.value = Some(request.argument.clone())
        });
        let need = match verdict {
            Ok(need) => need,
            Err(error) => {
                self.emit(&request, EventKind::Denied, |event| {
                    event.value = Some(error.to_value())
                });
                self.raise(id, term, error);
                return Ok(moved);
            }
        };
        if !core::mem::replace(&mut request.counted, true) {
            self.advance_monitors(plan, id, &request, arm.is_some(), Monitor::advance);
        }
        let done = match arm {
            Some((handler, arm)) => {
                self.emit(&request, EventKind::Handled, |_| {});
                let argument = request.argument.clone();
                self.start_arm(
                    id,
                    self.handlers[handler].clone(),
                    arm,
                    &argument,
                    Some((handler, request)),
                )
            }
            None => self.commit(plan, id, request, need),
        };
        done.unwrap_or_else(|error| self.raise(id, term, error));
        Ok(moved)
    }

    /// The innermost scope that refuses a request. An outright denial comes before a missing approval,
    /// so that nobody is asked in vain.
    fn refusal(
        &self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        handled: bool,
    ) -> Option<(Gate, usize, Error)> {
        let mut refusal = None;
        for (at, scope) in
            self.scopes_of(id).filter(|(_, scope)| !request.counted && scope.watches(request))
        {
            let gate = scope.monitor.gate(scope.clauses(plan), &watched(plan, request, handled));
            let (Gate::Deny(clause) | Gate::NeedsApproval(clause)) = gate else { continue };
            let (name, clause) =
                (&plan.program[request.action].name, &scope.clauses(plan)[clause].text);
            let is_final = matches!(gate, Gate::Deny(_));
            let error = Error::new(
                "denied",
                format!("`{name}` is denied by `{clause}` of {}", scope.owner(plan)),
            );
            if is_final {
                return Some((gate, at, error));
            }
            refusal.get_or_insert((gate, at, error));
        }
        refusal
    }

    pub(super) fn advance_monitors(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        handled: bool,
        step: fn(&mut Monitor, &[Clause], &policy::Request<'_>),
    ) {
        let is_approval = Some(request.action) == plan.approve;
        let purpose = is_approval.then(|| self.awaiting_approval(&self.threads[id])).flatten();
        self.each_scope(id, |scope| {
            if scope.watches(request) {
                let seen = policy::Request { purpose, ..watched(plan, request, handled) };
                let clauses = scope.clauses(plan);
                step(&mut scope.monitor, clauses, &seen);
            }
        });
    }

    /// Whether a call fits every enclosing budget, and what it must reserve.
    fn room(&self, plan: &Plan, id: ThreadId, request: &Request) -> Room {
        let need = match &plan.program[request.action].kind {
            ActionKind::Model(_) => match self.threads[id].worst_case(plan, request.action) {
                Ok(need) => Some(need),
                Err(error) => return Room::Never(error),
            },
            ActionKind::Tool(_) => None,
            _ => return Room::Enough([0; 3]),
        };
        let mut must_wait = self.halted || self.in_flight >= plan.settings.concurrency;
        for (_, scope) in self.scopes_of(id) {
            let is_late =
                scope.account.deadline.is_some_and(|deadline| self.cost.millis >= deadline);
            let lacking = need.and_then(|need| Some((scope.account.lacks(need)?, need)));
            let why = match (is_late, lacking) {
                (false, None) => continue,
                // The host's budget pauses the run, and calls in flight may yet leave room.
                _ if scope.id.is_none() || !is_late && scope.account.has_reservations() => {
                    must_wait = true;
                    continue;
                }
                (false, Some((part, need))) => scope.account.shortfall(part, need),
                (true, _) => "its limit of seconds has run out".into(),
            };
            let name = &plan.program[request.action].name;
            return Room::Never(Error::new(
                "limit",
                format!("{} can't call `{name}`: {why}", scope.owner(plan)),
            ));
        }
        if must_wait { Room::NotYet } else { Room::Enough(need.unwrap_or_default()) }
    }

    pub(super) fn hold(&mut self, id: ThreadId, mut request: Request) {
        if core::mem::replace(&mut request.queued, true) {
            self.recheck = false;
        } else {
            self.held.push_back(request.ticket);
        }
        let thread = &mut self.threads[id];
        (thread.control, thread.request) = (Control::Held, Some(request));
    }

    /// Carries out an action on the store, or leaves it for the host.
    fn commit(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        mut request: Request,
        need: Spend,
    ) -> Result<(), Error> {
        let action = &plan.program[request.action];
        let conversation =
            self.threads[id].conversation.as_ref().filter(|_| need[0] > 0 && self.events.is_some());
        let sent = conversation.map(|conversation| conversation.request.clone());
        self.emit(&request, EventKind::Commit, |event| event.request = sent);
        let timeout = match &action.kind {
            ActionKind::Model(agent) => agent.timeout.or(plan.settings.timeout),
            ActionKind::Tool(Tool { class, .. }) => {
                match declared_part(action, &request.argument) {
                    Ok(argument) => request.argument = argument,
                    Err(error) => return self.conclude(plan, id, &request, Err(error), None),
                }
                self.threads[id].irreversible += u32::from(*class == ToolClass::Irreversible);
                plan.settings.timeout
            }
            ActionKind::Approve => None,
            ActionKind::Trust => {
                let value = request.argument.field("value").cloned().unwrap_or_default();
                return self.conclude(plan, id, &request, Ok(value), None);
            }
            ActionKind::Read(region) | ActionKind::Write(region) => {
                let (time, writes) = (self.time(), matches!(action.kind, ActionKind::Write(_)));
                let result = declared_part(action, &request.argument).and_then(|argument| {
                    self.store.access(&plan.program, *region, writes, &argument, time)
                });
                return self.conclude(plan, id, &request, result, None);
            }
        };
        if !matches!(action.kind, ActionKind::Approve) {
            let mut deadline =
                timeout.map(|seconds| self.cost.millis.saturating_add(millis(seconds)));
            self.each_scope(id, |scope| {
                scope.account.reserve(need);
                deadline = deadline.into_iter().chain(scope.id.and(scope.account.deadline)).min();
            });
            (request.reserved, request.deadline) = (need, deadline);
            self.in_flight += 1;
        }
        (request.progress, request.committed_after) = (Progress::Committed, self.fed);
        self.outbox.push_back(request.ticket);
        let thread = &mut self.threads[id];
        (thread.control, thread.request) = (Control::Waiting, Some(request));
        Ok(())
    }

    /// Reports an event, if anyone is watching.
    #[inline]
    pub(super) fn emit(
        &mut self,
        request: &Request,
        kind: EventKind,
        detail: impl FnOnce(&mut Event),
    ) {
        let Some(events) = &mut self.events else { return };
        let (action, id) = (self.plan.program[request.action].name.clone(), request.id.clone());
        let mut event = Event {
            kind,
            action,
            id,
            value: None,
            request: None,
            usage: None,
            at: self.cost.millis,
        };
        detail(&mut event);
        events.push(event);
    }
}

/// What may leave the machine of an action's argument: the fields that its type names, and no others.
pub(super) fn declared_part(action: &Action, argument: &Value) -> Result<Value, Error> {
    action.input.conform(argument.clone()).map_err(|mismatch| {
        let name = &action.name;
        let message = format!("the argument of `{name}` does not have its type: {mismatch}");
        Error::new("invalid_argument", message)
    })
}

fn watched<'a>(plan: &'a Plan, request: &'a Request, handled: bool) -> policy::Request<'a> {
    let Request { action, argument, id, .. } = request;
    policy::Request {
        program: &plan.program,
        action: *action,
        argument,
        handled,
        branch: &id.branch,
        purpose: None,
    }
}
