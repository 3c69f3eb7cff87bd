//! Forking: a new run that shares the start of an old one.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashSet;
use serde::Serialize;

use super::{CallKind, Error, Position, Reply, Run};
use crate::journal::{Entry, Journal};
use crate::program::Program;
use crate::syntax::ast::ToolClass;
use crate::value::{Text, Value};

/// An irreversible call that the old run made and that a fork of it may make again.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Repeat {
    /// Its id in the old run.
    pub id: Position,
    /// The tool.
    pub action: Text,
    /// Its argument.
    pub value: Value,
}

impl Run {
    /// A new run with the id `run` that follows a journal up to the request `at`, which gets
    /// `reply` instead, or is made again. Approvals that were not yet used are asked again. Nothing
    /// is called until the run is polled, so the host can first warn of the repeats.
    pub fn fork(
        program: Arc<Program>,
        journal: Journal,
        at: &Position,
        reply: Option<Reply>,
        run: Text,
        now: u64,
    ) -> Result<(Run, Vec<Repeat>), Error> {
        let (mut fork, repeats) = Run::branch(program, journal, at, reply, run)?;
        while !fork.machine.run(&mut { u32::MAX }) {}
        fork.go_live(now, None)?;
        Ok((fork, repeats))
    }

    /// What [`Run::fork`] starts from: a replay that stands at the last entry that the two runs
    /// share. A host that steps through its journal never waits for the work after that.
    pub fn branch(
        program: Arc<Program>,
        mut journal: Journal,
        at: &Position,
        reply: Option<Reply>,
        run: Text,
    ) -> Result<(Run, Vec<Repeat>), Error> {
        let unknown =
            || Error::new("invalid_answer", format!("the journal has no reply to request `{at}`"));
        let answers =
            |entry: &Entry, to: &Position| matches!(entry, Entry::Reply { id, .. } if id == to);
        let cut =
            journal.entries.iter().rposition(|entry| answers(entry, at)).ok_or_else(unknown)?;
        let Survey { unspent, mut repeats } =
            Survey::of(program.clone(), journal.clone(), cut, reply.is_some())?;

        journal.header.run = run;
        journal.entries.truncate(cut + 1);
        match (journal.entries.last_mut(), reply) {
            (Some(Entry::Reply { reply: recorded, .. }), Some(reply)) => *recorded = reply,
            _ => journal.entries.retain(|entry| !answers(entry, at)),
        }
        let mut answered = HashSet::new();
        for entry in &journal.entries {
            if let Entry::Reply { id, .. } = entry {
                answered.insert(id.clone());
            }
        }
        journal.entries.retain(|entry| match entry {
            Entry::Intent { id, .. } => answered.contains(id),
            Entry::Reply { id, .. } => !unspent.iter().any(|(approval, _)| approval == id),
            Entry::Resume { .. } => true,
        });

        // What followed a dropped approval no longer fits the run, and is dropped with it.
        let mut fork = Run::replay(program, journal)?;
        let mut kept = HashSet::new();
        while let Some(entry) = fork.next_quiet_entry() {
            let id = if let Entry::Reply { id, .. } = &entry { Some(id.clone()) } else { None };
            if fork.apply(entry).is_ok() {
                kept.extend(id);
            }
        }
        repeats.retain(|repeat| !kept.contains(&repeat.id));
        Ok((fork, repeats))
    }

    /// Turns a replay that has come to the end of its journal into a live run, which sends the calls
    /// that the journal left open. Unlike [`Run::resume`], this lets a host step through the replay.
    pub fn take_over(&mut self, now: u64) -> Result<(), Error> {
        self.go_live(now, None)
    }

    /// Runs the machine until no branch can move, and takes the next entry, if one is left.
    fn next_quiet_entry(&mut self) -> Option<Entry> {
        self.replay.as_ref()?.entries.as_slice().first()?;
        while !self.machine.run(&mut { u32::MAX }) {}
        self.next_entry()
    }
}

/// What a fork must know of the old run.
struct Survey {
    /// Approvals granted before the cut that no call had used by then.
    unspent: Vec<(Position, Value)>,
    /// Every irreversible call.
    repeats: Vec<Repeat>,
}

impl Survey {
    /// The call at the cut counts as made only if the fork gives it a reply.
    fn of(
        program: Arc<Program>,
        journal: Journal,
        cut: usize,
        replied: bool,
    ) -> Result<Survey, Error> {
        let mut survey = Survey { unspent: Vec::new(), repeats: Vec::new() };
        let mut run = Run::replay(program, journal)?;
        for index in 0.. {
            let Some(entry) = run.next_quiet_entry() else { break };
            if let Entry::Intent { id, .. } | Entry::Reply { id, .. } = &entry
                && let Some((_, call)) = run.open(id)
            {
                let (id, value) = (id.clone(), call.argument.clone());
                match (&entry, call.kind) {
                    (Entry::Intent { .. }, CallKind::Tool(ToolClass::Irreversible)) => {
                        survey.repeats.push(Repeat { id, action: call.name.clone(), value });
                    }
                    (Entry::Reply { .. }, CallKind::Tool(_))
                        if index < cut + usize::from(replied) =>
                    {
                        survey.spend(&id, &value)
                    }
                    (Entry::Reply { reply: Reply::Approved(true), .. }, _) if index < cut => {
                        survey.unspent.push((id, value));
                    }
                    _ => {}
                }
            }
            run.apply(entry)
                .map_err(|problem| Error::new("diverged", format!("the journal {problem}")))?;
        }
        Ok(survey)
    }

    /// A call uses the approval of its argument, or else the one just before it.
    fn spend(&mut self, call: &Position, argument: &Value) {
        let precedes = |id: &Position| id.branch == call.branch && id.index + 1 == call.index;
        let exact = self.unspent.iter().position(|(_, value)| value == argument);
        if let Some(used) = exact.or_else(|| self.unspent.iter().position(|(id, _)| precedes(id))) {
            self.unspent.remove(used);
        }
    }
}
