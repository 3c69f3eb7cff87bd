//! Time travel: a run that can be looked at as it was after any of its steps.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Poll, Run, Transition};
use crate::machine::Machine;

/// The steps between snapshots, which is the most that a seek replays.
const STRIDE: u64 = 4096;

/// A run with a cursor. Behind the newest step it replays from a snapshot, and makes no call.
#[derive(Clone, Debug)]
pub struct Timeline {
    run: Run,
    origin: u64,
    /// The machine after 0, `STRIDE`, 2 × `STRIDE`… steps from the origin.
    snapshots: Vec<Machine>,
    /// The machine at the cursor, when that is behind the run.
    past: Option<Machine>,
}

impl Timeline {
    /// A timeline that starts at the run's present state.
    pub fn new(mut run: Run) -> Self {
        run.machine.inputs = Some(Vec::new());
        Timeline {
            origin: run.machine.steps(),
            snapshots: [run.machine.snapshot()].into(),
            run,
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
        self.machine().premises(&self.machine_at(step))
    }

    /// A copy of the machine as it was after a step that the run has taken.
    pub(crate) fn machine_at(&self, step: u64) -> Machine {
        let mut machine = self.snapshots[(step / STRIDE) as usize].clone();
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
        let transition = self.run.step()?;
        if self.newest().is_multiple_of(STRIDE) {
            self.snapshots.push(self.run.machine.snapshot());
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
        if step < self.cursor() || step - self.cursor() > STRIDE {
            self.past = self.snapshots.get((step / STRIDE) as usize).cloned();
        }
        while self.cursor() < step && self.step().is_ok() {}
    }
}
