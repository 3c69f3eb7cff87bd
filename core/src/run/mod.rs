//! A run: the machine, its journal, and every decision about calls. A host is a bare loop around it.
//!
//! ```text
//! loop { match run.poll(fuel) {
//!     Poll::Call(ticket)   => start run.call(ticket); when it ends, run.reply(ticket, reply, now)
//!     Poll::Cancel(ticket) => abort that call
//!     Poll::Flush          => append run.take_journal() to the store, durably
//!     Poll::Wait           => wait until a call ends
//!     Poll::Busy           => let other work run
//!     Poll::Stopped        => append run.take_journal(), and return run.outcome()
//! } }
//! ```
//!
//! Times are milliseconds since 1970.

mod fork;
mod outcome;
mod replay;
mod secrets;
mod timeline;

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

pub use fork::Repeat;
pub use outcome::{Outcome, Reason, Status, Waiting};
pub use replay::{Answer, Resumption};
pub use secrets::Secrets;
pub use timeline::Timeline;

use crate::diagnostic::{Diagnostic, Severity};
use crate::journal::{Entry, Header, LINE_BYTES, MAX_REPLY_BYTES, Recorder};
pub use crate::machine::{
    Call, CallKind, Cost, Error, Event, EventKind, Failure, Plan, Position, Reply, Rule, Schedule,
    Settings, Ticket, Transition,
};
use crate::machine::{Input, Machine, Progress};
use crate::policy::{self, Clause};
use crate::program::Program;
use crate::syntax::ast::TypeExpr;
use crate::syntax::parse_spec;
use crate::value::{TOO_LARGE, Text, Value};

/// Joins a program to the host's settings. Any number of runs can share the plan.
pub fn plan(program: Arc<Program>, settings: Settings) -> Result<Arc<Plan>, Error> {
    let grant = match &settings.grant {
        Some(grant) => grant_clauses(&program, grant).map_err(|problems| {
            let problems: Vec<_> = problems.into_iter().map(|problem| problem.message).collect();
            Error::new("invalid_grant", alloc::format!("in the grant: {}", problems.join("; ")))
        })?,
        None => Vec::new(),
    };
    Plan::new(program, settings, grant).map(Arc::new)
}

/// The clauses of a host's grant. It can name a program's actions and tags, but not its specs:
/// the program must not choose what it is granted.
fn grant_clauses(program: &Program, grant: &str) -> Result<Vec<Clause>, Vec<Diagnostic>> {
    let spec = parse_spec(grant, program.sources.files.len() as u32)?;
    let (mut problems, mut names) = (Vec::new(), Vec::new());
    let mut named = |name: &TypeExpr| {
        names.push(Diagnostic::error(
            "E200",
            name.span,
            "a grant is written out in clauses, such as `deny(Email)`",
        ));
        Vec::new()
    };
    let clauses = policy::clauses(program, &spec, &mut named, &mut problems);
    problems.extend(names.into_iter().chain(policy::cycles(program, &clauses)));
    problems.extend(clauses.iter().filter_map(|clause| policy::impostor(program, clause)));
    problems.retain(|problem| problem.severity == Severity::Error);
    if problems.is_empty() { Ok(clauses) } else { Err(problems) }
}

/// How a run begins.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// The argument of `main`. Several arguments are a list.
    pub input: Value,
    /// The store of an earlier run, or `()`.
    pub store: Value,
    /// An id that no other run has. It can also be given later, with [`Run::set_id`].
    pub id: Text,
    /// The time.
    pub now: u64,
    /// Keeps no journal, for a host that keeps the replies and can run them again.
    pub unrecorded: bool,
}

/// What the host must do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poll {
    /// Start this call, and poll again.
    Call(Ticket),
    /// Abort this call, and poll again. A late reply to it is ignored.
    Cancel(Ticket),
    /// Make the journal durable before polling again. If that fails, stop.
    Flush,
    /// Nothing moves until a call in flight ends.
    Wait,
    /// The fuel ran out.
    Busy,
    /// The run is over or paused.
    Stopped,
}

/// One run of a program.
#[derive(Clone, Debug)]
pub struct Run {
    machine: Machine,
    header: Header,
    recorder: Option<Recorder>,
    /// Replies are fed one at a time, and only when no branch can move. Their order is then all
    /// that a replay needs.
    inbox: VecDeque<(Ticket, Reply, u64)>,
    replay: Option<alloc::boxed::Box<replay::Replay>>,
    /// The number of calls that the host has been given and has not answered.
    outstanding: u32,
    /// About how many bytes of replies it has taken in.
    received: u32,
    must_flush: bool,
    cancelled: bool,
}

impl Run {
    /// Starts a run. It fails if the input or the store does not have its type.
    pub fn start(plan: Arc<Plan>, start: Start) -> Result<Run, Error> {
        let Start { input, store, id, now, unrecorded } = start;
        Ok(Run {
            machine: Machine::new(plan, input.clone(), &store, now)?,
            header: Header { run: id, time: now, input, store },
            recorder: (!unrecorded).then(Recorder::default),
            inbox: VecDeque::with_capacity(1),
            replay: None,
            outstanding: 0,
            received: 0,
            must_flush: false,
            cancelled: false,
        })
    }

    /// Steps until the host has something to do, or for at most `fuel` steps.
    pub fn poll(&mut self, fuel: u32) -> Poll {
        let mut fuel = fuel;
        loop {
            if !self.is_cut_short() && !self.machine.run(&mut fuel) {
                return Poll::Busy;
            }
            if let Some(poll) = self.attend() {
                return poll;
            }
        }
    }

    /// Takes one step, or says why the machine can't, as [`Run::poll`] would.
    pub fn step(&mut self) -> Result<Transition, Poll> {
        loop {
            if !self.is_cut_short()
                && let Some(transition) = self.machine.step()
            {
                return Ok(transition);
            }
            if let Some(poll) = self.attend() {
                return Err(poll);
            }
        }
    }

    /// The call behind a ticket, while its reply is still wanted.
    pub fn call(&self, ticket: Ticket) -> Option<Call<'_>> {
        self.machine.call(ticket)
    }

    /// Gives the run a call's reply. It may come at any time and in any order.
    pub fn reply(&mut self, ticket: Ticket, reply: Reply, now: u64) {
        if self.take_back(ticket, Progress::Answered) {
            self.inbox.push_back((ticket, reply, self.machine.elapsed_at(now)));
        }
    }

    /// Leaves an approval unanswered, so that the run pauses once nothing else can move.
    pub fn defer(&mut self, ticket: Ticket) {
        self.take_back(ticket, Progress::Deferred);
    }

    /// Starts no more calls, aborts those in flight, and pauses. Poll on until [`Poll::Stopped`].
    pub fn cancel(&mut self, now: u64) {
        self.cancelled = true;
        for ticket in self.machine.tickets() {
            let is_approval =
                matches!(self.call(ticket), Some(Call { kind: CallKind::Approval(_), .. }));
            if self.take_back(ticket, Progress::Deferred) {
                self.machine.aborts.push(ticket);
                if !is_approval {
                    self.machine.set_progress(ticket, Progress::Answered);
                    self.inbox.push_back((
                        ticket,
                        Reply::Interrupted,
                        self.machine.elapsed_at(now),
                    ));
                }
            }
        }
    }

    /// The state of the run. It is final once polling gives [`Poll::Stopped`].
    pub fn outcome(&self) -> Outcome {
        let (status, value, error) = match self.machine.result() {
            Some(Ok(value)) => (Status::Done, Some(value.clone()), None),
            Some(Err(error)) => (Status::Failed, None, Some(error.clone())),
            None => (Status::Paused, None, None),
        };
        Outcome {
            status,
            value,
            error,
            waiting: if status == Status::Paused { self.waiting() } else { Vec::new() },
            cost: self.machine.cost(),
            bounds: self.machine.bounds().to_vec(),
            unmet: self.machine.unmet().to_vec(),
            store: self.machine.store(),
        }
    }

    /// The machine, to look at.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Keeps events from now on, for [`Run::take_events`].
    pub fn watch(&mut self) {
        self.machine.events.get_or_insert_default();
    }

    /// The events since they were last taken.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.machine.events.as_mut().map(core::mem::take).unwrap_or_default()
    }

    /// The run's id.
    pub fn id(&self) -> &str {
        &self.header.run
    }

    /// Gives the run its id, before its journal is first taken or a tool is first called.
    pub fn set_id(&mut self, id: Text) {
        self.header.run = id;
    }

    /// The key that is the same each time that this call of this run is sent.
    pub fn idempotency_key(&self, call: &Call<'_>) -> String {
        alloc::format!("{}/{}", self.header.run, call.id)
    }

    /// The whole journal, as JSON Lines.
    pub fn journal(&self) -> String {
        let render = |recorder: &Recorder| recorder.whole(&self.header, self.machine.plan());
        self.recorder.as_ref().map(render).unwrap_or_default()
    }

    /// The lines of the journal that have not been taken yet, to append to a store.
    pub fn take_journal(&mut self) -> String {
        let render = |recorder: &mut Recorder| recorder.take(&self.header, self.machine.plan());
        self.recorder.as_mut().map(render).unwrap_or_default()
    }

    /// A cancelled run still takes in the replies that it was given, and then stops where it is.
    #[inline]
    fn is_cut_short(&self) -> bool {
        self.cancelled && self.inbox.is_empty() && !self.machine.has_reply()
    }

    /// What to do when no branch can move. `None` means that one can again.
    #[inline]
    fn attend(&mut self) -> Option<Poll> {
        self.outstanding -= core::mem::take(&mut self.machine.abandoned);
        if let Some(ticket) = self.machine.aborts.pop() {
            return Some(Poll::Cancel(ticket));
        }
        if self.replay.is_some() {
            return self.replay_entry();
        }
        if core::mem::take(&mut self.must_flush) {
            return Some(Poll::Flush);
        }
        if !self.cancelled
            && let Some(poll) = self.send()
        {
            return Some(poll);
        }
        if let Some((ticket, reply, at)) = self.inbox.pop_front() {
            self.receive(ticket, reply, at);
            return None;
        }
        Some(if self.outstanding > 0 { Poll::Wait } else { Poll::Stopped })
    }

    /// Hands the next committed call to the host, once its intent is durable.
    fn send(&mut self) -> Option<Poll> {
        while let Some(ticket) = self.machine.outbox.pop_front() {
            match self.machine.progress_mut(ticket) {
                Some((true, progress @ Progress::Committed)) => {
                    *progress = Progress::Intended;
                    self.machine.outbox.push_front(ticket);
                    self.record(ticket, |id, hash| Entry::Intent { id, hash });
                    return Some(Poll::Flush);
                }
                Some((_, progress @ (Progress::Committed | Progress::Intended))) => {
                    *progress = Progress::Sent;
                    self.outstanding += 1;
                    return Some(Poll::Call(ticket));
                }
                _ => {}
            }
        }
        None
    }

    /// Records a reply and feeds it to the machine.
    fn receive(&mut self, ticket: Ticket, reply: Reply, at: u64) {
        // A value too deep or too large for the machine could not be read back from the journal.
        let mut reply = if reply.fits() { reply } else { Reply::unusable(TOO_LARGE) };
        // A run that is not recorded counts too, since its host may make a journal of it later.
        match u32::try_from(u64::from(self.received) + reply.bytes() + LINE_BYTES) {
            Ok(received @ ..=MAX_REPLY_BYTES) => self.received = received,
            _ => reply = Reply::unusable("the journal has no room for over 256 MiB of replies"),
        }
        self.must_flush |=
            self.machine.progress_mut(ticket).is_some_and(|(changes_world, _)| changes_world);
        self.record(ticket, |id, hash| Entry::Reply { id, hash, at, reply: reply.clone() });
        self.machine.feed(Input::Reply { ticket, reply, at });
    }

    fn record(&mut self, ticket: Ticket, entry: impl FnOnce(Position, u64) -> Entry) {
        if let Some(recorder) = &mut self.recorder
            && let Some(call) = self.machine.call(ticket)
        {
            recorder.push(entry(call.id.clone(), self.machine.hash(&call)));
        }
    }

    /// Notes that the host no longer has a call. It is false if the host did not have it.
    fn take_back(&mut self, ticket: Ticket, progress: Progress) -> bool {
        let Some((_, sent @ Progress::Sent)) = self.machine.progress_mut(ticket) else {
            return false;
        };
        *sent = progress;
        self.outstanding -= 1;
        true
    }

    fn waiting(&self) -> Vec<Waiting> {
        let committed = self.machine.tickets().into_iter().filter_map(|ticket| {
            let call = self.call(ticket)?;
            let (reason, action) = match (call.kind, self.machine.progress(ticket)?) {
                (CallKind::Approval(action), _) => (Reason::Approval, action.unwrap_or(call.name)),
                (_, Progress::InDoubt) => (Reason::InDoubt, call.name),
                _ => (Reason::Cancelled, call.name),
            };
            let (id, action, value) = (call.id.clone(), action.clone(), call.argument.clone());
            Some(Waiting { id, reason, action, value, cause: self.machine.doubt(ticket) })
        });
        let reason =
            if self.cancelled || self.machine.halted { Reason::Cancelled } else { Reason::Budget };
        let held = self.machine.held().map(|(id, action, value)| Waiting {
            id: id.clone(),
            reason,
            action: action.clone(),
            value: value.clone(),
            cause: None,
        });
        let mut waiting: Vec<_> = committed.chain(held).collect();
        crate::order::sort_by(&mut waiting, |a, b| {
            (&a.id.branch, a.id.index).cmp(&(&b.id.branch, b.id.index))
        });
        waiting
    }
}
