//! The parts of the machine's state that each branch has for itself.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use ecow::EcoVec;

use super::account::Spend;
use super::agent::Conversation;
use super::fork::Forked;
use super::{Error, Position, Reply, Ticket};
use crate::library::Builtin;
use crate::model::Message;
use crate::program::{ActionId, MemoryId};
use crate::value::{Closure, Env, List, TermId, Text, Value};

pub(super) type ThreadId = usize;

/// One line of control.
#[derive(Clone, Debug, Default)]
pub(super) struct Thread {
    pub control: Control,
    pub env: Env,
    pub frames: Vec<Frame>,
    /// The parts that its `Args` frames have evaluated.
    pub operands: Vec<Value>,
    pub context: Context,
    /// The position of its next request or fork.
    pub next: Position,
    /// The thread that forked it, and its place among the branches.
    pub parent: Option<(u32, u32)>,
    pub fork: Option<Box<Forked>>,
    pub request: Option<Request>,
    /// The agent call in progress. An arm sets it aside, so one is enough.
    pub conversation: Option<Conversation>,
    /// The number of irreversible calls that it and its ended branches have committed.
    pub irreversible: u32,
    /// Whether it was cancelled, and lives on only to record an irreversible call.
    pub doomed: bool,
}

impl Thread {
    #[inline]
    pub fn can_move(&self) -> bool {
        match self.control {
            Control::Waiting | Control::Held | Control::Ended => false,
            Control::Joining => self.fork.as_ref().is_some_and(|fork| fork.can_start),
            _ => true,
        }
    }

    /// The term that made its request.
    pub fn requester(&self) -> TermId {
        self.request.as_ref().map_or(TermId(0), |request| request.term)
    }

    /// Its request, which stays where it is from the gate to its end.
    #[inline]
    pub fn pending(&self) -> Result<&Request, Error> {
        self.request.as_ref().ok_or_else(no_request)
    }

    #[inline]
    pub fn pending_mut(&mut self) -> Result<&mut Request, Error> {
        self.request.as_mut().ok_or_else(no_request)
    }

    pub fn take_pending(&mut self) -> Result<Request, Error> {
        self.request.take().ok_or_else(no_request)
    }

    #[inline]
    pub fn take_position(&mut self) -> Position {
        let position = self.next.clone();
        self.next.index += 1;
        position
    }
}

fn no_request() -> Error {
    Error::stuck("a request")
}

/// C. `Eval`, `Apply` and `Iterate` read their term in the thread's environment.
#[derive(Clone, Debug, Default)]
pub(super) enum Control {
    Eval(TermId),
    /// An operand and its argument.
    Apply(TermId, Value),
    /// A loop, its value and its index.
    Iterate(TermId, Value, u64),
    Return(Value),
    Unwind(Box<Exit>),
    /// The thread's request is ready for the gate.
    Request,
    /// Its request waits for room in a budget.
    Held,
    /// Its request is with the host.
    Waiting,
    /// Its reply, and the time of it.
    Replied((Reply, u64)),
    /// It waits for its branches.
    Joining,
    #[default]
    Ended,
}

/// Why frames are being discarded.
#[derive(Clone, Debug)]
pub(super) enum Exit {
    Error(Error),
    /// An arm failed. Nothing inside its handler may catch that.
    Escape(usize, Error),
    /// An arm gave its handler's result.
    Finish(usize, Value),
    Cancel,
}

/// What the enclosing frames have put in force, kept at hand so that no action walks the frames.
#[derive(Clone, Debug, Default)]
pub(super) struct Context {
    pub handler: Option<u32>,
    pub scope: u32,
    pub histories: Histories,
}

/// The histories that agents see, outermost first.
#[derive(Clone, Debug, Default)]
pub(super) struct Histories(EcoVec<(MemoryId, EcoVec<Message>)>);

impl Histories {
    /// Puts a region's messages last, in place of any older reading of it.
    pub fn recall(&mut self, region: MemoryId, messages: EcoVec<Message>) {
        self.0.retain(|(held, _)| *held != region);
        self.0.push((region, messages));
    }

    pub fn messages(&self) -> EcoVec<Message> {
        match self.0.as_slice() {
            [(_, only)] => only.clone(),
            all => all.iter().flat_map(|(_, messages)| messages).cloned().collect(),
        }
    }
}

/// A handler that is in force.
#[derive(Clone, Debug)]
pub(super) struct Installed {
    pub term: TermId,
    pub env: Env,
    /// The context around the `handle`, in which its arms run.
    pub outer: Context,
}

/// A frame of K.
#[derive(Clone, Debug)]
pub(super) enum Frame {
    Comp {
        term: TermId,
        env: Env,
        next: u32,
    },
    /// `IfK` and `RouteK`.
    Choose {
        term: TermId,
        env: Env,
        input: Value,
    },
    Until {
        term: TermId,
        env: Env,
        value: Value,
        index: u64,
    },
    Loop {
        term: TermId,
        env: Env,
        index: u64,
    },
    Guard(Attempt),
    Test(Attempt, Box<Value>),
    /// `MemK`, while the history is read.
    Recall {
        term: TermId,
        env: Env,
        input: Value,
    },
    /// `MemK`, while the body runs.
    Memory {
        term: TermId,
        input: Value,
        outer: Histories,
    },
    /// `MemK`, while the history is written.
    Remember {
        term: TermId,
        result: Value,
    },
    Args {
        term: TermId,
        env: Env,
        done: u32,
    },
    /// `LetK` and `CaseK`.
    Bind {
        term: TermId,
        env: Env,
    },
    /// The first use of a top-level definition that needs evaluating.
    Define {
        term: TermId,
        /// The thread's count of irreversible calls when the evaluation began.
        irreversible: u32,
    },
    /// `main` is being evaluated, to be applied to the input.
    Main(TermId, Value),
    Each(Box<Each>),
    /// An agent's system prompt is being filled in or, once that is known, its user message.
    Prompt {
        term: TermId,
        input: Value,
        system: Option<Box<Option<Text>>>,
    },
    Handle {
        term: TermId,
        handler: usize,
    },
    Arm(Box<Arm>),
    Scope {
        term: TermId,
        scope: usize,
    },
    /// A call that a model chose waits for a person.
    Approval {
        term: TermId,
        action: ActionId,
    },
    /// The result of a call that a model chose goes back to the model.
    ToolCall(TermId),
}

impl Frame {
    /// The term that pushed it.
    pub fn term(&self) -> TermId {
        use Frame::*;
        match self {
            Comp { term, .. }
            | Choose { term, .. }
            | Until { term, .. }
            | Loop { term, .. }
            | Guard(Attempt { term, .. })
            | Test(Attempt { term, .. }, _)
            | Recall { term, .. }
            | Memory { term, .. }
            | Remember { term, .. }
            | Args { term, .. }
            | Bind { term, .. }
            | Define { term, .. }
            | Main(term, _)
            | Prompt { term, .. }
            | Handle { term, .. }
            | Scope { term, .. }
            | Approval { term, .. }
            | ToolCall(term) => *term,
            Each(each) => each.term,
            Arm(arm) => arm.term,
        }
    }
}

/// One attempt of a guard.
#[derive(Clone, Debug)]
pub(super) struct Attempt {
    pub term: TermId,
    pub env: Env,
    pub input: Value,
    pub retries: u32,
    /// The thread's count of irreversible calls when the attempt began.
    pub irreversible: u32,
}

/// `map`, `filter` or `fold`, part of the way through its list.
#[derive(Clone, Debug)]
pub(super) struct Each {
    pub term: TermId,
    pub builtin: Builtin,
    pub items: List,
    pub function: Arc<Closure>,
    pub index: usize,
    pub result: Value,
}

/// An arm that is running, above the frames of the request that it answers.
#[derive(Clone, Debug)]
pub(super) struct Arm {
    pub term: TermId,
    /// Its handler and the request. A `fail` arm has neither: its handler is already gone.
    pub answers: Option<(usize, Request)>,
    pub context: Context,
    pub conversation: Option<Conversation>,
}

/// An action on its way through the gate, or with the host.
#[derive(Clone, Debug)]
pub(super) struct Request {
    pub ticket: Ticket,
    pub id: Position,
    pub term: TermId,
    pub action: ActionId,
    pub argument: Value,
    /// What `approve` was given and will give, once `argument` is what the approver is shown.
    pub whole: Option<Box<Value>>,
    pub progress: Progress,
    /// Whether the monitors have counted it. A call that is sent again is not counted again.
    pub counted: bool,
    /// Whether it is an approval that only the host's grant asks for. The program's own specs and
    /// arms don't see it, since the checker could not.
    pub for_host: bool,
    /// Whether it has its place among the held requests.
    pub queued: bool,
    /// What was wrong with the reply that left it in doubt.
    pub doubt: Option<Box<Error>>,
    pub retries: u32,
    pub delay_ms: u64,
    /// When its time runs out, on the run's clock.
    pub deadline: Option<u64>,
    pub reserved: Spend,
    /// The number of inputs fed when it was committed. It can't have been sent before the next.
    pub committed_after: u64,
}

/// How far a committed call has come. The run keeps this; the machine's steps never depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Committed,
    /// Its intent is in the journal.
    Intended,
    Sent,
    /// Its reply waits its turn.
    Answered,
    /// It is an approval that nobody is being asked.
    Deferred,
    InDoubt,
}
