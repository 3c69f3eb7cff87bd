//! The one path of every action: request, then handled, denied or commit.

use alloc::format;
use alloc::vec::Vec;

use slab::Slab;

use super::account::{Account, Spend, millis};
use super::thread::{Control, Frame, Progress, Request, Thread, ThreadId};
use super::unwind::arm_for;
use super::{Error, Event, EventKind, Machine, Moved, Plan, Rule, Stepped, Ticket};
use crate::policy::{self, Clause, Gate, Monitor};
use crate::program::{Action, ActionId, ActionKind, Arm, ScopeId, Tool};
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
    /// Whether it or a scope around it has a clause to check.
    is_policed: bool,
}

impl OpenScope {
    pub fn host(plan: &Plan) -> Self {
        let monitor = Monitor::of_grant(&plan.grant);
        let (is_policed, account) = (!monitor.is_idle(), Account::new(&plan.settings.budget, 0));
        OpenScope { id: None, outer: None, monitor, account, is_policed }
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

impl Machine {
    pub(super) fn enter_scope(&mut self, plan: &Plan, id: ThreadId, term: TermId, scope: ScopeId) {
        let (thread, declared) = (&mut self.threads[id], &plan.program[scope]);
        let monitor = Monitor::new(&declared.clauses, plan.settings.check_proved);
        let scope = self.scopes.insert(OpenScope {
            id: Some(scope),
            outer: Some(thread.context.scope),
            is_policed: !monitor.is_idle() || self.scopes[thread.context.scope as usize].is_policed,
            monitor,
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
        // The argument may be copied, as a prompt or without its undeclared fields.
        self.draw(argument.bytes() as usize);
        let thread = &mut self.threads[id];
        self.serial = (self.serial + 1) % (1 << (53 - THREAD_BITS));
        thread.control = Control::Request;
        thread.request = Some(Request {
            ticket: Ticket(self.serial << THREAD_BITS | id as u64),
            id: thread.take_position(),
            term,
            action,
            argument,
            whole: None,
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
        let thread = &self.threads[id];
        let request = thread.pending()?;
        let (term, action) = (request.term, request.action);
        let rule = match plan.program[action].kind {
            ActionKind::Model(_) => Rule::Lam,
            ActionKind::Tool(_) => Rule::Tool,
            _ => Rule::Perform,
        };
        let moved = Moved { rule, term, label: Some(action) };
        let arm = thread.context.handler.filter(|_| !request.for_host).and_then(|_| {
            let mut handlers = self.handlers_of(id);
            handlers.find_map(|(at, handler)| Some((at, arm_for(plan, handler, Some(action))?)))
        });
        let is_gated = !request.counted && self.is_policed(thread);
        let refusal = is_gated.then(|| self.refusal(plan, id, request, arm.is_some())).flatten();

        let room = match refusal {
            Some((Gate::NeedsApproval(_), scope, _)) if thread.may_ask_approval(plan, term) => {
                return self.ask_approval(plan, id, scope == 0);
            }
            Some((_, _, denial)) => Err(denial),
            None if arm.is_some() => Ok(Some([0; 3])),
            None => self.room(plan, id, action),
        };
        let Some(verdict) = room.transpose() else {
            self.hold(id)?;
            return Ok(Rule::Wait.at(term));
        };
        self.emit(id, EventKind::Request, |event, request| {
            event.value = Some(request.argument.clone())
        });
        let need = match verdict {
            Ok(need) => need,
            Err(error) => {
                self.emit(id, EventKind::Denied, |event, _| event.value = Some(error.to_value()));
                self.raise(id, term, error);
                return Ok(moved);
            }
        };
        if is_gated {
            self.advance_monitors(plan, id, arm.is_some(), Monitor::advance)?;
        }
        let done = match arm {
            Some((handler, arm)) => self.hand_to_arm(id, handler, arm),
            None => self.commit(plan, id, need),
        };
        done.unwrap_or_else(|error| self.raise(id, term, error));
        Ok(moved)
    }

    #[inline]
    pub(super) fn is_policed(&self, thread: &Thread) -> bool {
        self.scopes[thread.context.scope as usize].is_policed
    }

    fn hand_to_arm(&mut self, id: ThreadId, handler: usize, arm: &Arm) -> Result<(), Error> {
        self.emit(id, EventKind::Handled, |_, _| {});
        let request = self.threads[id].take_pending()?;
        let (installed, argument) = (self.handlers[handler].clone(), request.argument.clone());
        self.start_arm(id, installed, arm, &argument, Some((handler, request)))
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
        let argument = plan.program[request.action].as_sent(&request.argument);
        let (seen, mut refusal) = (watched(plan, request, &argument, handled), None);
        for (at, scope) in self.scopes_of(id).filter(|(_, scope)| scope.watches(request)) {
            let gate = scope.monitor.gate(scope.clauses(plan), &seen);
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

    /// Moves each monitor around a thread by its request.
    pub(super) fn advance_monitors(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        handled: bool,
        step: fn(&mut Monitor, &[Clause], &policy::Request<'_>),
    ) -> Result<(), Error> {
        let thread = &self.threads[id];
        let request = thread.pending()?;
        let purpose = self.purpose(plan, thread);
        let argument = plan.program[request.action].as_sent(&request.argument);
        let seen = policy::Request { purpose, ..watched(plan, request, &argument, handled) };
        each_scope(&mut self.scopes, thread, |scope| {
            if scope.watches(request) {
                let clauses = scope.clauses(plan);
                step(&mut scope.monitor, clauses, &seen);
            }
        });
        Ok(())
    }

    /// If a thread's request is an approval, the action that it is for.
    #[inline]
    fn purpose(&self, plan: &Plan, thread: &Thread) -> Option<ActionId> {
        let is_approval = Some(thread.request.as_ref()?.action) == plan.approve;
        is_approval.then(|| self.awaiting_approval(thread)).flatten()
    }

    /// What a call must reserve, if it fits every enclosing budget now. It fails if it never will.
    #[inline]
    fn room(&self, plan: &Plan, id: ThreadId, action: ActionId) -> Result<Option<Spend>, Error> {
        let need = match &plan.program[action].kind {
            ActionKind::Model(_) => Some(self.threads[id].worst_case(plan, action)?),
            ActionKind::Tool(_) => None,
            _ => return Ok(Some([0; 3])),
        };
        let mut must_wait = self.halted || self.in_flight >= plan.settings.concurrency;
        for (_, scope) in self.scopes_of(id).filter(|(_, scope)| scope.account.is_limited) {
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
            let name = &plan.program[action].name;
            let message = format!("{} can't call `{name}`: {why}", scope.owner(plan));
            return Err(Error::new("limit", message));
        }
        Ok((!must_wait).then(|| need.unwrap_or_default()))
    }

    pub(super) fn hold(&mut self, id: ThreadId) -> Result<(), Error> {
        let thread = &mut self.threads[id];
        thread.control = Control::Held;
        let request = thread.pending_mut()?;
        if core::mem::replace(&mut request.queued, true) {
            self.recheck = false;
        } else {
            self.held.push_back(request.ticket);
        }
        Ok(())
    }

    /// Carries out an action on the store, or leaves it for the host.
    #[inline]
    fn commit(&mut self, plan: &Plan, id: ThreadId, need: Spend) -> Result<(), Error> {
        if self.events.is_some() {
            let conversation = self.threads[id].conversation.as_ref().filter(|_| need[0] > 0);
            let sent = conversation.map(|conversation| conversation.request.clone());
            self.emit(id, EventKind::Commit, |event, _| event.request = sent);
        }
        let purpose = self.purpose(plan, &self.threads[id]);
        let (time, thread) = (self.time(), &mut self.threads[id]);
        let request = thread.pending_mut()?;
        let action = &plan.program[request.action];
        let timeout = match &action.kind {
            ActionKind::Model(agent) => agent.timeout.or(plan.settings.timeout),
            ActionKind::Tool(Tool { class, .. }) => {
                match declared_part(action, &request.argument) {
                    Ok(argument) => request.argument = argument,
                    Err(error) => return self.conclude(plan, id, Err(error), None),
                }
                thread.irreversible += u32::from(*class == ToolClass::Irreversible);
                plan.settings.timeout
            }
            ActionKind::Approve => {
                // An approver must not be shown a field that the action will never get.
                if let (Some(purpose), None) = (purpose, &request.whole) {
                    let shown = plan.program[purpose].as_sent(&request.argument);
                    request.whole = Some(core::mem::replace(&mut request.argument, shown).into());
                }
                None
            }
            ActionKind::Trust => {
                let value = request.argument.field("value").cloned().unwrap_or_default();
                return self.conclude(plan, id, Ok(value), None);
            }
            ActionKind::Read(region) | ActionKind::Write(region) => {
                let writes = matches!(action.kind, ActionKind::Write(_));
                let result = declared_part(action, &request.argument).and_then(|argument| {
                    self.store.access(&plan.program, *region, writes, &argument, time)
                });
                return self.conclude(plan, id, result, None);
            }
        };
        let mut deadline = timeout.map(|seconds| self.cost.millis.saturating_add(millis(seconds)));
        if !matches!(action.kind, ActionKind::Approve) {
            each_scope(&mut self.scopes, thread, |scope| {
                scope.account.reserve(need);
                if let Some(end) = scope.id.and(scope.account.deadline) {
                    deadline = Some(deadline.map_or(end, |sooner| sooner.min(end)));
                }
            });
            self.in_flight += 1;
        }
        thread.control = Control::Waiting;
        let request = thread.pending_mut()?;
        (request.reserved, request.deadline, request.counted) = (need, deadline, true);
        (request.progress, request.committed_after) = (Progress::Committed, self.fed);
        self.outbox.push_back(request.ticket);
        Ok(())
    }

    /// Reports an event of a thread's request, if anyone is watching.
    #[inline]
    pub(super) fn emit(
        &mut self,
        id: ThreadId,
        kind: EventKind,
        detail: impl FnOnce(&mut Event, &Request),
    ) {
        let Some(events) = &mut self.events else { return };
        let Some(request) = &self.threads[id].request else { return };
        let (action, id) = (self.plan.program[request.action].name.clone(), request.id.clone());
        let (value, usage, at) = (None, None, self.cost.millis);
        let mut event = Event { kind, action, id, value, request: None, usage, at };
        detail(&mut event, request);
        events.push(event);
    }
}

/// Visits the scopes around a thread, innermost first.
#[inline]
pub(super) fn each_scope(
    scopes: &mut Slab<OpenScope>,
    thread: &Thread,
    mut visit: impl FnMut(&mut OpenScope),
) {
    let mut scope = Some(thread.context.scope);
    while let Some(open) = scope.map(|scope| &mut scopes[scope as usize]) {
        visit(open);
        scope = open.outer;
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

fn watched<'a>(
    plan: &'a Plan,
    request: &'a Request,
    argument: &'a Value,
    handled: bool,
) -> policy::Request<'a> {
    let Request { action, id, .. } = request;
    policy::Request {
        program: &plan.program,
        action: *action,
        argument,
        handled,
        branch: &id.branch,
        purpose: None,
    }
}
