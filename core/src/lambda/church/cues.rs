//! What a λ-term learns from watching the machine: the oracles' answers, and when to move on.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::encode::Encoding;
use crate::machine::Machine;
use crate::machine::witness::Holding;
use crate::program::{ActionId, Term, Turn};
use crate::run::{Rule, Transition};
use crate::value::{Text, Value};

enum Cue {
    /// The machine applied a construct.
    Landmark,
    /// An action ended. A history's argument is left out, since the term does not carry one.
    Answer { action: Text, argument: Option<Value>, result: Result<Value, Text> },
    /// A guard caught an error of this kind.
    Caught(Text),
}

/// The machine's cues, in the left-to-right order in which the term needs them.
#[derive(Default)]
pub struct Cues {
    ready: VecDeque<Cue>,
    /// Cues of branches that ran ahead of one to their left, by their place and the machine's step.
    early: BTreeMap<(Vec<u32>, u64), Vec<Cue>>,
    /// What the machine held before its last step.
    before: Holding,
    /// The argument of the action that each branch is in.
    arguments: HashMap<u32, Value>,
    /// The errors that the term has caught and the machine has yet to.
    catches: usize,
    /// Whether the machine has ended, and with what kind of error.
    end: Option<Option<Text>>,
    /// Whether the term needs a cue, and none has come since it asked.
    awaited: bool,
}

impl Cues {
    /// Starts to watch a machine that has taken no step.
    pub fn new(machine: &Machine) -> Cues {
        Cues { before: machine.upcoming(), ..Cues::default() }
    }

    /// Takes in the machine's last step.
    pub fn watch(&mut self, machine: &Machine, encoding: &Encoding) {
        let before = core::mem::replace(&mut self.before, machine.upcoming());
        let Some(step) = machine.last() else { return };
        let is_applied = matches!(before, Holding::Input(_)) || step.rule == Rule::Let;
        let mut cues = Vec::new();
        if is_applied && encoding.landmarks.contains(&step.term) {
            cues.push(Cue::Landmark);
        }
        match (before, &machine.program()[step.term]) {
            (Holding::Error(kind), Term::Guard { .. }) => cues.push(Cue::Caught(kind)),
            (Holding::Input(argument), Term::Perform(_) | Term::Turn(_, Turn::Open)) => {
                self.arguments.insert(step.branch, argument);
            }
            _ => {}
        }
        cues.extend(self.answered(machine, step));
        if !cues.is_empty() {
            self.early.insert((machine.place(step.branch), machine.steps()), cues);
        }

        self.end = machine.result().map(|end| end.as_ref().err().map(|error| error.kind.clone()));
        self.awaited &= self.end.is_none();
        let frontier = machine.place(machine.leftmost());
        while let Some(first) = self.early.first_entry().filter(|first| first.key().0 <= frontier) {
            self.ready.extend(first.remove());
            self.awaited = false;
        }
        self.skip_to_catch();
    }

    /// The answer that a step brought, if it ended an action of the term's.
    fn answered(&mut self, machine: &Machine, step: &Transition) -> Option<Cue> {
        let result = match machine.holding(step.branch) {
            Holding::Value(value) => Ok(value),
            Holding::Error(kind) => Err(kind),
            _ => return None,
        };
        let (action, argument): (ActionId, _) = match (&machine.program()[step.term], &result) {
            (Term::Memory(..), _) => (step.label?, None),
            (Term::Perform(action) | Term::Turn(action, Turn::Close), _)
            | (Term::Turn(action, Turn::Open | Turn::Ask), Err(_)) => {
                (*action, Some(self.arguments.remove(&step.branch)?))
            }
            _ => return None,
        };
        Some(Cue::Answer { action: machine.program()[action].name.clone(), argument, result })
    }

    /// Whether the term is waiting for the machine.
    pub fn is_awaited(&self) -> bool {
        self.awaited
    }

    /// Whether the machine has come as far as the term's next construct.
    pub fn pass_landmark(&mut self) -> bool {
        self.awaited = self.ready.is_empty() && self.end.is_none();
        self.ready.pop_front_if(|cue| matches!(cue, Cue::Landmark));
        !self.awaited
    }

    /// The result or the kind of error that the run gave for this very call, once it has.
    ///
    /// A call that a failure elsewhere cancelled gets that failure.
    pub fn answer(&mut self, name: &str, given: Option<&Value>) -> Option<Result<Value, Text>> {
        // Only a prompt's template or a cancelled branch leaves cues that the term has no use for.
        while let Some(cue) = self.ready.front() {
            if let Cue::Caught(kind) = cue {
                return Some(Err(kind.clone()));
            }
            if let Some(Cue::Answer { action, argument, result }) = self.ready.pop_front()
                && action == name
                && argument.is_none_or(|argument| given == Some(&super::data::shown(&argument)))
            {
                return Some(result);
            }
        }
        let failure = self.end.clone().flatten();
        self.awaited = failure.is_none();
        failure.map(Err)
    }

    /// Notes that the term caught an error. What the machine does until it also has is abandoned.
    pub fn catch(&mut self) {
        self.catches += 1;
        self.skip_to_catch();
    }

    fn skip_to_catch(&mut self) {
        while self.catches > 0
            && let Some(cue) = self.ready.pop_front()
        {
            self.catches -= usize::from(matches!(cue, Cue::Caught(_)));
        }
    }
}
