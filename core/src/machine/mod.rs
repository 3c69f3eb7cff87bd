//! The CEK machine: ⟨control, environment, continuation, store, cost⟩.
//!
//! It follows Felleisen and Friedman's machine, with the rules of the Lambda-Agent calculus. Each
//! parallel branch has its own C, E and K. Frames live on the heap, so no program's depth touches
//! the native stack. The machine is deterministic: the same replies in the same order give the
//! same transitions.

mod account;
mod agent;
mod answer;
mod apply;
mod call;
mod census;
mod charge;
mod error;
mod eval;
mod exchange;
mod fork;
mod gate;
mod plan;
mod premises;
mod probe;
mod reply;
mod ret;
mod rule;
mod settings;
mod store;
mod thread;
mod unwind;
mod view;
#[cfg(feature = "lambda")]
pub(crate) mod witness;

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

pub use account::Cost;
pub use error::Error;
pub use exchange::{Call, CallKind, Event, EventKind, Failure, Position, Reply, Ticket};
pub use plan::Plan;
pub use probe::Return;
pub use rule::{Rule, Transition};
use serde::Serialize;
pub use settings::{Schedule, Settings};
use slab::Slab;
pub(crate) use thread::Progress;
pub(crate) use view::Slot;
pub(crate) use view::legible;
pub use view::{Branch, FrameView, State, Step, excerpt};

use self::gate::OpenScope;
use self::store::Store;
use self::thread::{Control, Exit, Frame, Installed, Thread, ThreadId};
use crate::cost::Limits;
use crate::program::{ActionId, GlobalId, Program};
use crate::source::Span;
use crate::value::{TermId, Text, Value};

/// The state of one run.
#[derive(Clone, Debug)]
pub struct Machine {
    plan: Arc<Plan>,
    /// The first is the run itself; the others are branches.
    threads: Slab<Thread>,
    /// Threads that may be able to move. The last goes first, which gives left-to-right order.
    ready: Vec<ThreadId>,
    /// Requests that wait for room in a budget, oldest first.
    held: VecDeque<Ticket>,
    /// Whether the oldest held request is worth another try.
    recheck: bool,
    handlers: Slab<Installed>,
    /// The first is the host's: its grant and its budget.
    scopes: Slab<OpenScope>,
    /// The top-level values that have been evaluated, or that failed.
    globals: BTreeMap<GlobalId, Result<Value, Box<Error>>>,
    store: Store,
    cost: Cost,
    /// The wall clock and the run's own clock, when the run last started or resumed.
    epoch: (u64, u64),
    steps: u64,
    /// How many bytes of data may be made before the next census.
    allowance: u32,
    /// The number of requests made, which keeps tickets apart.
    serial: u64,
    /// The number of inputs fed.
    fed: u64,
    /// In a snapshot, how many of the original's `inputs` it has had.
    logged: usize,
    in_flight: u32,
    /// Boxed, like `fatal`, since most runs never have one and many may be suspended at once.
    last: Option<Box<Transition>>,
    bounds: Vec<BoundHit>,
    unmet: Vec<Text>,
    /// The error that the run is being wound up for, which nothing can catch.
    fatal: Option<Box<Error>>,
    result: Option<Result<Value, Error>>,
    /// Whether calls are held until the run is resumed.
    pub(crate) halted: bool,
    /// Committed calls, for the host to send.
    pub(crate) outbox: VecDeque<Ticket>,
    /// Sent calls, for the host to abort.
    pub(crate) aborts: Vec<Ticket>,
    /// The number of sent calls that the machine has given up on since the host last looked.
    pub(crate) abandoned: u32,
    pub(crate) events: Option<Vec<Event>>,
    /// Each input with the step that it came after, for a timeline.
    pub(crate) inputs: Option<Vec<(u64, Input)>>,
}

/// An outside fact.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    Reply { ticket: Ticket, reply: Reply, at: u64 },
    Resume { time: u64, budget: Option<Limits> },
}

/// A loop that ended at its bound.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BoundHit {
    /// The loop's name if it has one, or else `Loop`.
    pub name: Text,
    /// Its bound.
    pub bound: u64,
    /// Where it is written.
    pub span: Span,
}

/// What a rule says of the step that it took.
#[derive(Clone, Copy)]
struct Moved {
    rule: Rule,
    term: TermId,
    label: Option<ActionId>,
}

impl Rule {
    fn at(self, term: TermId) -> Moved {
        Moved { rule: self, term, label: None }
    }
}

/// A step, or the error that it raises.
type Stepped = Result<Moved, Error>;

impl Machine {
    pub(crate) fn new(
        plan: Arc<Plan>,
        input: Value,
        store: &Value,
        now: u64,
    ) -> Result<Self, Error> {
        // Many runs may be suspended at once, and most wait under a frame or two.
        let mut root = Thread { frames: Vec::with_capacity(2), ..Thread::default() };
        let main = plan.program.main;
        root.control = match plan.argument(input)? {
            Some(argument) if plan.is_operand(main) => Control::Apply(main, argument),
            argument => {
                root.frames.extend(argument.map(|argument| Frame::Main(main, argument)));
                Control::Eval(main)
            }
        };
        let (mut threads, mut scopes) = (Slab::with_capacity(1), Slab::with_capacity(1));
        threads.insert(root);
        scopes.insert(OpenScope::host(&plan));
        Ok(Machine {
            store: Store::open(&plan.program, store, now)?,
            plan,
            threads,
            ready: [0].into(),
            held: VecDeque::new(),
            recheck: false,
            handlers: Slab::new(),
            scopes,
            globals: BTreeMap::new(),
            cost: Cost::default(),
            epoch: (now, 0),
            steps: 0,
            allowance: census::MAX_HELD,
            serial: 0,
            fed: 0,
            logged: 0,
            in_flight: 0,
            last: None,
            bounds: Vec::new(),
            unmet: Vec::new(),
            fatal: None,
            result: None,
            halted: false,
            outbox: VecDeque::new(),
            aborts: Vec::new(),
            abandoned: 0,
            events: None,
            inputs: None,
        })
    }

    /// The program and the settings.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.plan.program
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The last step, if the machine is being stepped one at a time.
    pub fn last(&self) -> Option<&Transition> {
        self.last.as_deref()
    }

    /// The cost so far.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The memory regions.
    pub fn store(&self) -> Value {
        self.store.to_value(self.program())
    }

    /// The value or the error, once the run has ended.
    pub fn result(&self) -> Option<&Result<Value, Error>> {
        self.result.as_ref()
    }

    /// The value, if the run is done and has no bound, unmet clause or memory to report with it.
    pub fn plain_result(&self) -> Option<&Value> {
        let is_plain = self.bounds.is_empty() && self.unmet.is_empty() && self.store.is_empty();
        self.result.as_ref()?.as_ref().ok().filter(|_| is_plain)
    }

    pub(crate) fn bounds(&self) -> &[BoundHit] {
        &self.bounds
    }

    pub(crate) fn unmet(&self) -> &[Text] {
        &self.unmet
    }

    /// Takes one step, if any branch can move.
    pub(crate) fn step(&mut self) -> Option<Transition> {
        let (plan, before) = (self.plan.clone(), self.cost);
        let branch = self.next_thread()?;
        let site = match self.threads[branch].control {
            Control::Apply(site, _) => Some(site),
            _ => None,
        };
        let Moved { rule, term, label } = self.transition(&plan, branch);
        let (site, cost) = (site.unwrap_or(term), self.cost.since(&before));
        let step = Transition { rule, term, site, label, branch: branch as u32, cost };
        **self.last.get_or_insert_with(|| step.into()) = step;
        Some(step)
    }

    /// Steps until no branch can move. It is false if the fuel ran out first.
    pub(crate) fn run(&mut self, fuel: &mut u32) -> bool {
        if self.ready.is_empty() && !self.recheck {
            return true;
        }
        let plan = self.plan.clone();
        while let Some(thread) = self.next_thread() {
            if *fuel == 0 {
                return false;
            }
            *fuel -= 1;
            self.transition(&plan, thread);
        }
        true
    }

    /// The step function.
    #[inline]
    fn transition(&mut self, plan: &Plan, id: ThreadId) -> Moved {
        self.steps += 1;
        if (self.steps > plan.settings.step_limit || self.allowance == 0)
            && self.fatal.is_none()
            && let Some(moved) = self.keep_limits(plan, id)
        {
            return moved;
        }
        self.dispatch(plan, id)
    }

    /// Starts to wind the run up if it has taken too many steps, or holds too much.
    #[cold]
    fn keep_limits(&mut self, plan: &Plan, id: ThreadId) -> Option<Moved> {
        let most = plan.settings.step_limit;
        let error = match self.steps > most {
            true => Error::new("step_limit", format!("the run reached its limit of {most} steps")),
            false => self.take_census()?,
        };
        self.fatal = Some(error.into());
        // The reply in hand is already in the journal, so it is paid for first.
        if matches!(self.threads[id].control, Control::Replied(_)) {
            self.dispatch(plan, id);
        }
        self.cancel(0);
        Some(Rule::Raise.at(plan.program.main))
    }

    #[inline]
    fn dispatch(&mut self, plan: &Plan, id: ThreadId) -> Moved {
        let thread = &mut self.threads[id];
        let (at, stepped) = match core::mem::take(&mut thread.control) {
            Control::Eval(term) => (term, self.eval(plan, id, term)),
            Control::Apply(term, argument) => (term, self.apply(plan, id, term, argument)),
            Control::Iterate(term, value, index) => {
                (term, self.iterate(plan, id, term, value, index))
            }
            Control::Return(value) => match thread.frames.pop() {
                Some(frame) => (frame.term(), self.ret(plan, id, frame, value)),
                None => (plan.program.main, self.end(plan, id, value)),
            },
            Control::Unwind(exit) => (plan.program.main, self.unwind(plan, id, *exit)),
            Control::Request | Control::Held => (thread.requester(), self.request(plan, id)),
            Control::Replied(reply) => (thread.requester(), self.settle(plan, id, reply)),
            Control::Joining => {
                (plan.program.main, self.start_branch(plan, id).map(|term| Rule::Fork.at(term)))
            }
            Control::Waiting | Control::Ended => {
                (plan.program.main, Err(Error::stuck("a branch that can move")))
            }
        };
        stepped.unwrap_or_else(|error| {
            self.raise(id, at, error);
            Rule::Raise.at(at)
        })
    }

    fn raise(&mut self, id: ThreadId, at: TermId, mut error: Error) {
        error.span.get_or_insert(self.plan.program.span(at));
        let thread = &mut self.threads[id];
        thread.request = None;
        thread.control = Control::Unwind(Exit::Error(error).into());
    }

    #[inline(always)]
    fn next_thread(&mut self) -> Option<ThreadId> {
        while let Some(&id) = self.ready.last() {
            if self.threads.get(id).is_some_and(Thread::can_move) {
                return Some(id);
            }
            self.ready.pop();
        }
        if self.recheck { self.next_held() } else { None }
    }

    /// The oldest held request's thread, which gets another try.
    fn next_held(&mut self) -> Option<ThreadId> {
        while let Some(&ticket) = self.held.front().filter(|_| !self.halted) {
            match self.holder(ticket) {
                Some((id, thread)) if matches!(thread.control, Control::Held) => {
                    self.ready.push(id);
                    return Some(id);
                }
                _ => self.held.pop_front(),
            };
        }
        self.recheck = false;
        None
    }

    pub(crate) fn feed(&mut self, input: Input) {
        self.fed += 1;
        if let Some(inputs) = &mut self.inputs {
            inputs.push((self.steps, input.clone()));
        }
        match input {
            Input::Reply { ticket, reply, at } => {
                let Some((id, _)) = self.holder(ticket) else { return };
                self.threads[id].control = Control::Replied((reply, at));
                self.ready.push(id);
            }
            Input::Resume { time, budget } => {
                self.epoch = (time, self.cost.millis);
                budget.iter().for_each(|budget| self.scopes[0].account.set(budget, 0));
                (self.halted, self.recheck) = (false, true);
            }
        }
    }

    /// Whether a reply has been fed and not yet stepped.
    pub(crate) fn has_reply(&self) -> bool {
        let next = self.ready.last().and_then(|id| self.threads.get(*id));
        next.is_some_and(|thread| matches!(thread.control, Control::Replied(_)))
    }

    /// Ends the run at once.
    pub(crate) fn abort(&mut self, error: Error) {
        self.ready.clear();
        self.held.clear();
        self.result = Some(Err(error));
    }

    /// The run's own clock, which leaves pauses out, at a time on the wall clock.
    pub(crate) fn elapsed_at(&self, now: u64) -> u64 {
        self.epoch.1.saturating_add(now.saturating_sub(self.epoch.0))
    }

    /// The wall clock, as of the last reply.
    fn time(&self) -> u64 {
        self.epoch.0.saturating_add(self.cost.millis - self.epoch.1)
    }

    /// A copy that reports to nobody.
    pub(crate) fn snapshot(&mut self) -> Machine {
        let logs = (self.events.take(), self.inputs.take());
        let copy = Machine { logged: logs.1.as_ref().map_or(0, Vec::len), ..self.clone() };
        (self.events, self.inputs) = logs;
        copy
    }

    /// Takes the step that the original of this snapshot took next.
    pub(crate) fn step_again(&mut self, inputs: &[(u64, Input)]) -> Option<Transition> {
        while let Some((_, input)) = inputs.get(self.logged).filter(|(step, _)| *step == self.steps)
        {
            self.feed(input.clone());
            self.logged += 1;
        }
        self.step()
    }
}
