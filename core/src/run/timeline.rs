//! Time travel: a run that can be looked at as it was after any of its steps.

use alloc::string::String;
use alloc::vec::Vec;

use super::{EventKind, Poll, Run, Transition};
use crate::machine::{Machine, excerpt};

/// The steps between snapshots, which is the most that a seek replays while they all fit.
const STRIDE: u64 = 4096;
/// About how many bytes the snapshots may take. Past that, they are thinned out.
const ROOM: u64 = 256 << 20;

/// The machine after some step, and what it costs to keep.
#[derive(Clone, Debug)]
struct Snapshot {
    machine: Machine,
    /// The bytes of its frames, branches and regions, which it never shares.
    copied: u64,
    /// The bytes of data in its reach.
    held: u64,
    /// The bytes of data made since the snapshot before. It shares any others with that one.
    made: u64,
}

impl Snapshot {
    fn bytes(&self) -> u64 {
        self.copied + self.held.min(self.made)
    }
}

/// A run with a cursor. Behind the newest step it replays from a snapshot, and makes no call.
#[derive(Clone, Debug)]
pub struct Timeline {
    run: Run,
    origin: u64,
    /// In order, from the origin to the last multiple of `STRIDE`.
    snapshots: Vec<Snapshot>,
    /// The bytes of data made since the last snapshot.
    made: u64,
    /// The machine at the cursor, when that is behind the run.
    past: Option<Machine>,
}

impl Timeline {
    /// A timeline that starts at the run's present state.
    pub fn new(mut run: Run) -> Self {
        run.machine.inputs = Some(Vec::new());
        Timeline {
            origin: run.machine.steps(),
            snapshots: [Snapshot { machine: run.machine.snapshot(), copied: 0, held: 0, made: 0 }]
                .into(),
            run,
            made: 0,
            past: None,
        }
    }

    /// The run at its newest step, for its calls, events, outcome and journal.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The run, to reply to, cancel or take from. Only the timeline may step or poll it.
    pub fn run_mut(&mut self) -> &mut Run {
        &mut self.run
    }

    /// The machine at the cursor.
    pub fn machine(&self) -> &Machine {
        self.past.as_ref().unwrap_or(&self.run.machine)
    }

    /// The number of steps before the cursor.
    pub fn cursor(&self) -> u64 {
        self.machine().steps() - self.origin
    }

    /// The number of steps that the run has taken.
    pub fn newest(&self) -> u64 {
        self.run.machine.steps() - self.origin
    }

    /// What the letters of its rule stood for, in the step that led to the cursor.
    pub fn premises(&self) -> Vec<(&'static str, String)> {
        let Some(step) = self.cursor().checked_sub(1) else { return Vec::new() };
        let mut before = self.machine_at(step);
        let mut premises = self.machine().premises(&before);
        // No branch holds the argument of a call that a model chose, but the request's event does.
        if self.machine().last().is_some_and(|last| last.label.is_some()) {
            before.events = Some(Vec::new());
            self.repeat_step(&mut before);
            let request =
                before.events.into_iter().flatten().find(|it| it.kind == EventKind::Request);
            let letter = premises.iter_mut().find(|(letter, _)| *letter == "v");
            if let Some(((_, meaning), value)) = letter.zip(request.and_then(|it| it.value)) {
                *meaning = excerpt(&value);
            }
        }
        premises
    }

    /// A copy of the machine as it was after a step that the run has taken.
    pub(crate) fn machine_at(&self, step: u64) -> Machine {
        let mut machine = self.snapshot_by(step).clone();
        while machine.steps() - self.origin < step && self.repeat_step(&mut machine).is_some() {}
        machine
    }

    /// Takes the step that the run took next, in such a copy.
    pub(crate) fn repeat_step(&self, machine: &mut Machine) -> Option<Transition> {
        machine.step_again(self.run.machine.inputs.as_deref().unwrap_or(&[]))
    }

    /// Moves the cursor one step on, as [`Run::step`] does.
    pub fn step(&mut self) -> Result<Transition, Poll> {
        if let Some(past) = &mut self.past {
            let transition = past.step_again(self.run.machine.inputs.as_deref().unwrap_or(&[]));
            if transition.is_none() || past.steps() == self.run.machine.steps() {
                self.past = None;
            }
            if let Some(transition) = transition {
                return Ok(transition);
            }
        }
        let allowance = self.run.machine.allowance();
        let transition = self.run.step()?;
        self.made += u64::from(allowance.saturating_sub(self.run.machine.allowance()));
        if self.newest().is_multiple_of(STRIDE) {
            self.take_snapshot();
        }
        Ok(transition)
    }

    /// Moves the cursor one step back, if it is not at the start.
    pub fn back(&mut self) {
        self.seek(self.cursor().saturating_sub(1));
    }

    /// Moves the cursor to a step that the run has taken, or else to the newest.
    pub fn seek(&mut self, step: u64) {
        if step >= self.newest() {
            self.past = None;
            return;
        }
        let snapshot = self.snapshot_by(step);
        if step < self.cursor() || snapshot.steps() > self.machine().steps() {
            self.past = Some(snapshot.clone());
        }
        while self.cursor() < step && self.step().is_ok() {}
    }

    /// About how many bytes its snapshots take.
    pub fn bytes(&self) -> u64 {
        self.snapshots.iter().map(Snapshot::bytes).sum()
    }

    /// The last snapshot that is not after a step.
    fn snapshot_by(&self, step: u64) -> &Machine {
        let after = self.snapshots.partition_point(|it| it.machine.steps() - self.origin <= step);
        &self.snapshots[after - 1].machine
    }

    fn take_snapshot(&mut self) {
        let mut machine = self.run.machine.snapshot();
        let made = core::mem::take(&mut self.made);
        let (copied, held) = machine.footprint();
        self.snapshots.push(Snapshot { machine, copied, held, made });
        while self.bytes() > ROOM {
            // The one that leaves the shortest gap goes, so the rest stay evenly spread.
            let steps = |at: usize| self.snapshots[at].machine.steps();
            let inner = 1..self.snapshots.len() - 1;
            let Some(at) = inner.min_by_key(|at| steps(at + 1) - steps(at - 1)) else { break };
            let made = self.snapshots.remove(at).made;
            self.snapshots[at].made += made;
        }
    }
}
