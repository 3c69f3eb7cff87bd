//! One run in the debugger: its timeline, and what was seen at each step.

use std::rc::Rc;
use std::sync::Arc;

use redexa_core::CheckOptions;
use redexa_core::journal::{Entry, Journal};
use redexa_core::program::{Program, ScopeId};
use redexa_core::run::{
    self, Cost, Error, Event, EventKind, Outcome, Poll, Position, Repeat, Reply, Rule, Run, Start,
    Timeline, Transition,
};
use redexa_core::source::Span;
use redexa_core::value::{TermId, Text};
use redexa_core::view::{Graph, Kind, Trail, Typing};
use redexa_web_core::input;

use super::graph::Taken;
use super::settings::Settings;
use super::trace::{Action, Trace};
use crate::lab::ChurchView;

/// The most denials whose messages are kept, for the monitors to count.
const KEPT_DENIALS: usize = 999;

/// What a run does at the end of the journal that it follows.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Stop,
    GoLive,
}

/// A clause, by its flow and its index there.
type Clause = (ScopeId, usize);

pub struct Session {
    pub timeline: Timeline,
    /// Set for as long as the replies come from a journal.
    pub journal: Option<Ending>,
    /// The action whose reply was edited, in a fork.
    pub edited: Option<Position>,
    /// Whether it has come to that reply.
    has_diverged: bool,
    pub church: ChurchView,
    pub typing: Rc<Typing>,
    pub actions: Trace,
    /// How the run ended, once it has.
    pub outcome: Option<Outcome>,
    /// The rule of each step taken, and the term that it was taken at.
    pub steps: Vec<(Rule, TermId)>,
    /// The cost after each step that paid for a call.
    pub costs: Vec<(usize, Cost)>,
    /// The message of each denial, with its step.
    pub denials: Vec<(usize, Text)>,
    /// Each monitor's level, from each step that changed it.
    levels: Vec<(Clause, Vec<(usize, u64)>)>,
    /// For each node, the first step that refused a request there, and the first that allowed one.
    verdicts: Vec<[usize; 2]>,
    program: Arc<Program>,
    graph: Rc<Graph>,
    trail: Trail,
}

impl Session {
    pub fn start(
        program: Arc<Program>,
        graph: Rc<Graph>,
        input: &str,
        settings: &Settings,
    ) -> Result<Session, Error> {
        let input = input::read(&program, input)?;
        // A proved clause needs no monitor, but one is run so that its state can be shown.
        let (model, check_proved) = (settings.model().map(Into::into), true);
        let settings = run::Settings { model, check_proved, ..run::Settings::default() };
        let start = Start { input, id: run_id(), now: now(), ..Start::default() };
        let run = Run::start(run::plan(program.clone(), settings)?, start)?;
        Ok(Session::of(run, program, graph))
    }

    /// A session that takes its replies from a journal, and makes no call.
    pub fn replay(
        program: Arc<Program>,
        graph: Rc<Graph>,
        mut journal: Journal,
    ) -> Result<Session, Error> {
        journal.settings.check_proved = true;
        let run = Run::replay(program.clone(), journal)?;
        Ok(Session { journal: Some(Ending::Stop), ..Session::of(run, program, graph) })
    }

    /// A new run in which an action gets another reply, and the irreversible calls that it may repeat.
    pub fn fork(&self, action: usize, reply: Reply) -> Result<(Session, Vec<Repeat>), Error> {
        let (id, program) = (self.actions[action].id(), self.program.clone());
        let (run, repeats) = Run::branch(program, self.recorded()?, id, Some(reply), run_id())?;
        Ok((Session { edited: Some(id.clone()), ..self.following(&run)? }, repeats))
    }

    /// This run again, to go on where its journal ends. It is a new run, since the journal may be
    /// a stranger's, and so may have chosen the idempotency keys.
    pub fn continued(&self) -> Result<Session, Error> {
        let mut session = self.following(self.timeline.run())?;
        session.timeline.run_mut().set_id(run_id());
        Ok(session)
    }

    /// A run is replayed from its start, so that the slider covers all of it.
    fn following(&self, run: &Run) -> Result<Session, Error> {
        let journal = Journal::parse(&run.journal())?;
        let session = Session::replay(self.program.clone(), self.graph.clone(), journal)?;
        Ok(Session { journal: Some(Ending::GoLive), ..session })
    }

    fn recorded(&self) -> Result<Journal, Error> {
        Journal::parse(&self.timeline.run().journal())
    }

    /// The reply that an action got.
    pub fn reply(&self, action: usize) -> Option<Reply> {
        let wanted = self.actions.get(action)?.id();
        self.recorded().ok()?.entries.into_iter().rev().find_map(|entry| match entry {
            Entry::Reply { id, reply, .. } if id == *wanted => Some(reply),
            _ => None,
        })
    }

    fn of(mut run: Run, program: Arc<Program>, graph: Rc<Graph>) -> Session {
        run.watch();
        let options = CheckOptions { mentions: true, ..CheckOptions::default() };
        let mentions = redexa_core::check(program.sources.clone(), &options).mentions;
        Session {
            timeline: Timeline::new(run),
            journal: None,
            edited: None,
            has_diverged: false,
            church: ChurchView::default(),
            typing: Typing::of(&program, &mentions).into(),
            actions: Trace::default(),
            outcome: None,
            steps: Vec::new(),
            costs: Vec::new(),
            denials: Vec::new(),
            levels: Vec::new(),
            verdicts: vec![[usize::MAX; 2]; graph.parts.len()],
            trail: Trail::new(&graph),
            program,
            graph,
        }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The number of steps before the one on show.
    pub fn cursor(&self) -> usize {
        self.timeline.cursor() as usize
    }

    /// Whether the step on show is the latest.
    pub fn is_live(&self) -> bool {
        self.cursor() == self.steps.len()
    }

    /// Whether the step on show is the last that there will be.
    pub fn is_over(&self) -> bool {
        self.is_live() && self.outcome.is_some()
    }

    /// Whether it is going over the start that it shares with another run.
    pub fn is_catching_up(&self) -> bool {
        self.journal == Some(Ending::GoLive) && !self.has_diverged
    }

    /// Leaves the journal behind, if this is a run that goes on from one, and says whether it did.
    pub fn take_over(&mut self) -> bool {
        let ending = self.journal.take_if(|ending| *ending == Ending::GoLive);
        ending.is_some() && self.timeline.run_mut().take_over(now()).is_ok()
    }

    /// Moves one step on, or says what the run needs first.
    pub fn step(&mut self) -> Result<Transition, Poll> {
        let is_new = self.is_live();
        let step = self.timeline.step();
        if let (true, Ok(transition)) = (is_new, &step) {
            self.note(transition);
        }
        let run = self.timeline.run();
        let stops = step == Err(Poll::Stopped) && self.journal != Some(Ending::GoLive);
        if self.outcome.is_none() && (stops || run.machine().result().is_some()) {
            self.outcome = Some(run.outcome());
        }
        step
    }

    /// Keeps what the views need of a new step.
    fn note(&mut self, transition: &Transition) {
        self.steps.push((transition.rule, transition.site));
        self.trail.follow(&self.graph, transition);
        let (step, events) = (self.steps.len(), self.timeline.run_mut().take_events());
        let machine = self.timeline.machine();
        if transition.cost.calls > 0 {
            self.costs.push((step, machine.cost()));
        }
        let moves_monitors = matches!(transition.rule, Rule::Scope | Rule::Resume);
        if moves_monitors || !events.is_empty() {
            for (clause, level) in machine.monitors() {
                let known = self.levels.iter().position(|(known, _)| *known == clause);
                let index = known.unwrap_or(self.levels.len());
                self.levels.extend(known.is_none().then(|| (clause, Vec::new())));
                let history = &mut self.levels[index].1;
                if history.last().is_none_or(|last| last.0 < step && last.1 != level) {
                    history.push((step, level));
                }
            }
        }
        for event in events {
            self.record(step, self.program.span(transition.site), event);
        }
    }

    fn record(&mut self, step: usize, span: Span, event: Event) {
        let node = self.trail.node(step).unwrap_or(0);
        // An agent asks for approval at the node of the tool that it wants to call.
        let is_for_tool = event.action == "approve" && self.graph.parts[node].kind == Kind::Tool;
        let [refused, allowed] = &mut self.verdicts[node];
        match event.kind {
            EventKind::Denied => {
                *refused = step.min(*refused);
                let message = event.value.as_ref().and_then(|error| error.field("message"));
                let message = message.filter(|_| self.denials.len() < KEPT_DENIALS);
                self.denials.extend(message.map(|message| (step, message.to_text())));
            }
            EventKind::Failed if is_for_tool => *refused = step.min(*refused),
            EventKind::Commit | EventKind::Handled if !is_for_tool => *allowed = step.min(*allowed),
            _ => {}
        }
        let has_ended = !matches!(event.kind, EventKind::Request | EventKind::Commit);
        self.has_diverged |= has_ended && self.edited.as_ref() == Some(&event.id);
        self.actions.record(step, span, event);
    }

    /// The nodes whose every request had been refused, by the step on show.
    pub fn denied(&self) -> Vec<usize> {
        let is_denied = |node: &usize| {
            let [refused, allowed] = self.verdicts[*node];
            (refused..allowed).contains(&self.cursor())
        };
        (0..self.verdicts.len()).filter(is_denied).collect()
    }

    /// The requests made up to and with a step.
    pub fn actions_by(&self, step: usize) -> &[Action] {
        &self.actions[..self.actions.partition_point(|action| action.step() <= step)]
    }

    /// The level of a clause's monitor at the step on show, once its flow has begun.
    pub fn level(&self, clause: Clause) -> Option<u64> {
        let (_, history) = self.levels.iter().find(|(known, _)| *known == clause)?;
        Some(until(history, self.cursor()).last()?.1)
    }

    /// The node of the step on show.
    pub fn node(&self) -> Option<usize> {
        self.trail.node(self.cursor())
    }

    /// The source of the step on show, or of the error that ended the run.
    pub fn span(&self) -> Option<Span> {
        let error =
            self.outcome.as_ref().filter(|_| self.is_over()).and_then(|it| it.error.as_ref());
        let step = || Some(self.program.span(self.timeline.machine().last()?.site));
        error.and_then(|error| error.span).or_else(step)
    }

    /// How each edge had been taken by the step on show.
    pub fn taken(&self) -> Vec<Option<Taken>> {
        let cursor = self.cursor();
        let taken = |edge| {
            let steps = self.trail.crossings(edge, cursor);
            let last = *steps.last()?;
            let rule = self.steps.get(last.checked_sub(1)?)?.0;
            Some(Taken { rule, times: steps.len(), just_now: last == cursor })
        };
        (0..self.graph.edges.len()).map(taken).collect()
    }
}

/// The entries of a history up to and with a step.
pub fn until<T>(history: &[(usize, T)], step: usize) -> &[(usize, T)] {
    &history[..history.partition_point(|(at, _)| *at <= step)]
}

/// Milliseconds since 1970.
pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

/// A tool's server may see the runs of many pages, so the time alone would not do.
fn run_id() -> Text {
    format!("playground-{}-{:x}", now(), (js_sys::Math::random() * 1e15) as u64).into()
}
