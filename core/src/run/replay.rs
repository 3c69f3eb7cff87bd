//! Running a journal again: replay, and resume.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::{self, Vec};

use hashbrown::HashMap;

use super::{CallKind, Error, Failure, Outcome, Poll, Position, Reply, Run, Start, Ticket};
use crate::cost::Limits;
use crate::journal::{Entry, Journal, Recorder};
use crate::machine::{Input, Progress};
use crate::program::Program;
use crate::syntax::ast::ToolClass;
use crate::value::{Text, Value};

/// What the host adds when it resumes a run.
#[derive(Clone, Debug, Default)]
pub struct Resumption {
    /// Answers to waiting requests, by id.
    pub answers: Vec<(Text, Answer)>,
    /// New limits for the whole run, spent or not. A limit left out stays as it was.
    pub budget: Option<Limits>,
    /// The time.
    pub now: u64,
}

/// The answer to a waiting request.
#[derive(Clone, Debug)]
pub enum Answer {
    /// A person's decision on an approval.
    Approved(bool),
    /// A call in doubt took effect, with this result.
    Result(Value),
    /// A call in doubt did not take effect. The program sees it fail with this message.
    Failed(String),
}

/// The part of a journal that is still to be fed to the machine.
#[derive(Clone, Debug)]
pub(super) struct Replay {
    pub entries: vec::IntoIter<Entry>,
    /// The line of the entry that was taken last.
    line: usize,
    open: HashMap<Position, Ticket>,
}

impl Run {
    /// A run that takes its replies from a journal and makes no call. `program` is compiled from
    /// [`Journal::sources`], or is an edit of it. A request that differs from the recorded one
    /// fails the run with `diverged`.
    pub fn replay(program: Arc<Program>, journal: Journal) -> Result<Run, Error> {
        let Journal { header, settings, entries, .. } = journal;
        let (id, now) = (header.run, header.time);
        let start = Start { input: header.input, store: header.store, id, now, unrecorded: false };
        let mut run = Run::start(super::plan(program, settings)?, start)?;
        run.replay =
            Some(Replay { entries: entries.into_iter(), line: 1, open: HashMap::new() }.into());
        Ok(run)
    }

    /// Replays a journal with an edited program, and fails with `diverged` at the first
    /// difference from the recorded run: in a request, or in how it stopped.
    pub fn compare(
        recorded: Arc<Program>,
        edited: Arc<Program>,
        journal: Journal,
    ) -> Result<Outcome, Error> {
        fn ending(outcome: &Outcome) -> String {
            let waits = |waiting: &super::Waiting| {
                format!("`{}` at {} with {}", waiting.action, waiting.id, waiting.value.to_json())
            };
            match (&outcome.value, &outcome.error) {
                (Some(value), _) => format!("gives {}", value.to_json()),
                (_, Some(error)) => format!("fails with `{}`", error.kind),
                _ => format!(
                    "asks for {}",
                    outcome.waiting.iter().map(waits).collect::<Vec<_>>().join(", ")
                ),
            }
        }
        let [before, after] = [recorded, edited].map(|program| {
            let mut run = Run::replay(program, journal.clone())?;
            run.catch_up().map(|()| run.outcome())
        });
        let (was, after) = (ending(&before?), after?);
        match ending(&after) {
            now if now == was => Ok(after),
            now => Err(Error::new(
                "diverged",
                format!("the program {now}, but the recorded run {was}"),
            )),
        }
    }

    /// Replays a journal and goes on from its end. A bad answer is an error that changes nothing.
    /// [`Run::take_journal`] gives the lines to append after [`Journal::intact`] bytes.
    pub fn resume(program: Arc<Program>, journal: Journal, with: Resumption) -> Result<Run, Error> {
        let recorder = Recorder::continuing(&journal);
        let mut run = Run::replay(program, journal)?;
        run.recorder = None;
        run.catch_up()?;
        run.recorder = Some(recorder);
        let answers = with.answers.into_iter().map(|(id, answer)| run.accept(&id, answer));
        let answers = answers.collect::<Result<Vec<_>, _>>()?;
        run.go_live(with.now, with.budget)?;
        for (ticket, reply) in answers {
            run.machine.set_progress(ticket, Progress::Answered);
            run.inbox.push_back((ticket, reply, run.machine.cost().millis));
        }
        Ok(run)
    }

    /// Feeds the machine all that is left of the journal.
    pub(super) fn catch_up(&mut self) -> Result<(), Error> {
        while self.poll(u32::MAX) != Poll::Stopped {}
        match self.machine.result() {
            // An error with a place was raised by the program, whatever its kind.
            Some(Err(error)) if error.kind == "diverged" && error.span.is_none() => {
                Err(error.clone())
            }
            _ => Ok(()),
        }
    }

    /// Leaves the journal behind, so that the calls that it left open are sent.
    pub(super) fn go_live(&mut self, time: u64, budget: Option<Limits>) -> Result<(), Error> {
        self.replay = None;
        if self.machine.result().is_some() {
            return Ok(());
        }
        budget.iter().try_for_each(|budget| self.machine.plan().accept_limits(budget))?;
        self.machine.outbox = self.machine.tickets().into();
        self.resumed(time, budget);
        Ok(())
    }

    fn resumed(&mut self, time: u64, budget: Option<Limits>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.push(Entry::Resume { time, budget });
        }
        self.machine.feed(Input::Resume { time, budget });
    }

    /// The reply that an answer stands for.
    fn accept(&self, id: &str, answer: Answer) -> Result<(Ticket, Reply), Error> {
        let refuse =
            |problem: &str| Error::new("invalid_answer", format!("request `{id}` {problem}"));
        let open = self.replay.as_ref().zip(id.parse::<Position>().ok());
        let ticket = open.and_then(|(replay, id)| replay.open.get(&id).copied());
        let Some((ticket, call)) = ticket.and_then(|ticket| Some((ticket, self.call(ticket)?)))
        else {
            let ids: Vec<_> = self.waiting().iter().map(|waiting| waiting.id.to_string()).collect();
            return Err(refuse(&format!(
                "is not waiting for an answer; the run waits on [{}]",
                ids.join(", ")
            )));
        };
        let in_doubt = self.machine.progress(ticket) == Some(Progress::InDoubt);
        let reply = match (call.kind, answer) {
            (CallKind::Approval(_), Answer::Approved(granted)) => Reply::Approved(granted),
            (CallKind::Approval(_), _) => {
                return Err(refuse("is an approval: answer true or false"));
            }
            (_, _) if !in_doubt => return Err(refuse("needs no answer: resuming sends it")),
            (_, Answer::Failed(message)) => Failure::new(message).into(),
            (_, Answer::Result(value)) => Reply::Value(
                self.machine
                    .tool_result(call.action, value)
                    .map_err(|error| refuse(&error.message))?,
            ),
            (_, Answer::Approved(_)) => {
                return Err(refuse("is in doubt: give its result or its error"));
            }
        };
        Ok((ticket, reply))
    }

    /// Feeds the machine the next entry. It gives `Stopped` when there is none.
    pub(super) fn replay_entry(&mut self) -> Option<Poll> {
        let Some(entry) = self.next_entry() else { return Some(Poll::Stopped) };
        if let Err(problem) = self.apply(entry)
            && let Some(replay) = &mut self.replay
        {
            replay.entries = Vec::new().into_iter();
            let message = format!("line {} of the journal {problem}", replay.line);
            self.machine.abort(Error::new("diverged", message));
        }
        None
    }

    pub(super) fn next_entry(&mut self) -> Option<Entry> {
        let replay = self.replay.as_mut()?;
        while let Some(ticket) = self.machine.outbox.pop_front() {
            replay.open.extend(self.machine.call(ticket).map(|call| (call.id.clone(), ticket)));
        }
        replay.line += 1;
        replay.entries.next()
    }

    /// The open call with this id.
    pub(super) fn open(&self, id: &Position) -> Option<(Ticket, super::Call<'_>)> {
        let ticket = *self.replay.as_ref()?.open.get(id)?;
        Some((ticket, self.call(ticket)?))
    }

    /// Takes in one entry, or says how it fails to fit the run.
    pub(super) fn apply(&mut self, entry: Entry) -> Result<(), String> {
        let (id, hash) = match &entry {
            Entry::Resume { time, budget } => {
                self.resumed(*time, *budget);
                return Ok(());
            }
            Entry::Intent { id, hash } | Entry::Reply { id, hash, .. } => (id, *hash),
        };
        let Some((ticket, call)) = self.open(id) else {
            return Err(format!("records request {id}, which the program does not make"));
        };
        if self.machine.hash(&call) != hash {
            let (name, argument) = (call.name, crate::machine::excerpt(call.argument));
            let or_else = match call.kind {
                CallKind::Model(_) => ", or has another prompt, model or tools",
                _ => "",
            };
            return Err(format!(
                "differs at request {id}: it is not `{name}` of {argument}{or_else}"
            ));
        }
        if let Entry::Reply { reply, at, .. } = entry {
            self.receive(ticket, reply, at);
            self.must_flush = false;
            return Ok(());
        }
        self.record(ticket, |id, hash| Entry::Intent { id, hash });
        // Until a reply follows, nobody knows whether the call was sent.
        let repeatable = self.machine.tool_class(ticket) != Some(ToolClass::Irreversible);
        self.machine
            .set_progress(ticket, if repeatable { Progress::Intended } else { Progress::InDoubt });
        Ok(())
    }
}
