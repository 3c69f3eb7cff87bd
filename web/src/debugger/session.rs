//! One run in the debugger: its timeline, and what was seen at each step.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use redexa_core::journal::Journal;
use redexa_core::program::Program;
use redexa_core::run::{
    self, Error, Event, Outcome, Poll, Position, Rule, Run, Start, Timeline, Transition,
};
use redexa_core::source::Span;
use redexa_core::value::Value;
use redexa_core::view::Trail;

use super::graph::{Drawing, Taken};
use super::settings::Settings;
use crate::lab::ChurchView;

/// The most requests whose events are kept for the trace.
const KEPT_ACTIONS: usize = 10_000;

/// The events of one request, each with the step that it belongs to.
pub struct Action {
    pub events: Vec<(usize, Event)>,
    /// The reply so far, while it streams in.
    pub streamed: String,
}

pub struct Session {
    pub timeline: Timeline,
    pub is_replay: bool,
    pub church: ChurchView,
    pub actions: Vec<Action>,
    /// How the run ended, once it has.
    pub outcome: Option<Outcome>,
    /// The rule of each step taken.
    pub rules: Vec<Rule>,
    by_id: HashMap<Position, usize>,
    drawing: Rc<Drawing>,
    trail: Trail,
}

impl Session {
    pub fn start(
        program: Arc<Program>,
        drawing: Rc<Drawing>,
        input: &str,
        settings: &Settings,
    ) -> Result<Session, Error> {
        let input = read_input(&program, input)?;
        let model = settings.model().map(Into::into);
        let plan = run::plan(program, run::Settings { model, ..run::Settings::default() })?;
        let id = format!("playground-{}", now()).into();
        let run = Run::start(plan, Start { input, id, now: now(), ..Start::default() })?;
        Ok(Session::of(run, drawing))
    }

    /// A session that takes its replies from a journal, and makes no call.
    pub fn replay(
        program: Arc<Program>,
        drawing: Rc<Drawing>,
        journal: Journal,
    ) -> Result<Session, Error> {
        Ok(Session { is_replay: true, ..Session::of(Run::replay(program, journal)?, drawing) })
    }

    fn of(mut run: Run, drawing: Rc<Drawing>) -> Session {
        run.watch();
        Session {
            is_replay: false,
            timeline: Timeline::new(run),
            church: ChurchView::default(),
            actions: Vec::new(),
            outcome: None,
            rules: Vec::new(),
            by_id: HashMap::new(),
            trail: Trail::new(&drawing.graph),
            drawing,
        }
    }

    /// The number of steps before the one on show.
    pub fn cursor(&self) -> usize {
        self.timeline.cursor() as usize
    }

    /// Whether the step on show is the latest.
    pub fn is_live(&self) -> bool {
        self.cursor() == self.rules.len()
    }

    /// Whether the step on show is the last that there will be.
    pub fn is_over(&self) -> bool {
        self.is_live() && self.outcome.is_some()
    }

    /// Moves one step on, or says what the run needs first.
    pub fn step(&mut self) -> Result<Transition, Poll> {
        let is_new = self.is_live();
        let step = self.timeline.step();
        if let (true, Ok(transition)) = (is_new, &step) {
            self.rules.push(transition.rule);
            self.trail.follow(&self.drawing.graph, transition);
        }
        for event in self.timeline.run_mut().take_events() {
            self.record(event);
        }
        let run = self.timeline.run();
        if self.outcome.is_none()
            && (run.machine().result().is_some() || step == Err(Poll::Stopped))
        {
            self.outcome = Some(run.outcome());
        }
        step
    }

    fn record(&mut self, event: Event) {
        if self.actions.len() < KEPT_ACTIONS && !self.by_id.contains_key(&event.id) {
            self.by_id.insert(event.id.clone(), self.actions.len());
            self.actions.push(Action { events: Vec::new(), streamed: String::new() });
        }
        let step = self.rules.len();
        if let Some(action) = self.action(&event.id) {
            action.streamed.clear();
            action.events.push((step, event));
        }
    }

    pub fn action(&mut self, id: &Position) -> Option<&mut Action> {
        self.actions.get_mut(*self.by_id.get(id)?)
    }

    /// The node of the step on show.
    pub fn node(&self) -> Option<usize> {
        self.trail.node(self.cursor())
    }

    /// The source of the step on show, or of the error that ended the run.
    pub fn span(&self) -> Option<Span> {
        let machine = self.timeline.machine();
        let error =
            self.outcome.as_ref().filter(|_| self.is_over()).and_then(|it| it.error.as_ref());
        error.and_then(|error| error.span).or(Some(machine.program().span(machine.last()?.site)))
    }

    /// How each edge had been taken by the step on show.
    pub fn taken(&self) -> Vec<Option<Taken>> {
        let taken = |edge| {
            let steps = self.trail.crossings(edge, self.cursor());
            let last = *steps.last()?;
            let rule = self.rules.get(last.checked_sub(1)?)?.name();
            Some(Taken { rule, times: steps.len(), just_now: last == self.cursor() })
        };
        (0..self.drawing.graph.edges.len()).map(taken).collect()
    }
}

/// Milliseconds since 1970.
pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

/// The input box's text as it stands, if `main` takes a string, and otherwise as JSON.
fn read_input(program: &Program, text: &str) -> Result<Value, Error> {
    match program.input.as_deref() {
        None | Some([]) => Ok(Value::Unit),
        Some([only]) if only.admits(&text.into()) => Ok(text.into()),
        Some(types) => serde_json::from_str(text).map_err(|problem| {
            let types: Vec<_> = types.iter().map(ToString::to_string).collect();
            let message = format!("the input must be JSON for `{}`: {problem}", types.join(", "));
            Error::new("invalid_input", message)
        }),
    }
}
