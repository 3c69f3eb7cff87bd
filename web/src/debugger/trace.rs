//! The requests of a run, kept within a bound on their number and on their size.

use std::ops::Deref;

use redexa_core::run::{Event, EventKind, Position};
use redexa_core::source::Span;
use redexa_core::value::{Text, Value};

/// The most requests whose events are kept for the trace.
pub const KEPT_ACTIONS: usize = 100_000;
/// The most bytes of prompts, arguments and results that are kept. A chat sends all of its past
/// at each turn, so a count alone is no bound.
const KEPT_BYTES: u64 = 64 << 20;
/// An event with no more bytes than this is always kept whole.
const LIGHT: u64 = 512;

/// One request, and what became of it.
pub struct Action {
    /// Its events, each with the step that it belongs to. The first is its `request`.
    pub events: Vec<(usize, Event)>,
    /// Where the program made it.
    pub span: Span,
    /// The reply so far, while it streams in.
    pub streamed: String,
    /// Whether it has lost a long text, to make room for later requests.
    pub is_abridged: bool,
}

impl Action {
    pub fn name(&self) -> &Text {
        &self.events[0].1.action
    }

    pub fn id(&self) -> &Position {
        &self.events[0].1.id
    }

    /// The step that made it.
    pub fn step(&self) -> usize {
        self.events[0].0
    }

    /// Its events up to and with a step.
    pub fn events_by(&self, step: usize) -> &[(usize, Event)] {
        &self.events[..self.events.iter().take_while(|(at, _)| *at <= step).count()]
    }

    /// Whether the host had answered it by a step. The store answers within the request's own.
    pub fn has_reply(&self, step: usize) -> bool {
        self.events_by(step).last().is_some_and(|(at, event)| {
            *at > self.step() && matches!(event.kind, EventKind::Result | EventKind::Failed)
        })
    }
}

#[derive(Default)]
pub struct Trace {
    actions: Vec<Action>,
    /// The indices of the actions that have not ended.
    open: Vec<usize>,
    /// The weight of the events that are kept.
    bytes: u64,
    /// How many of the oldest actions have given up their long texts.
    abridged: usize,
}

impl Deref for Trace {
    type Target = [Action];

    fn deref(&self) -> &[Action] {
        &self.actions
    }
}

impl Trace {
    pub fn record(&mut self, step: usize, span: Span, event: Event) {
        if event.kind == EventKind::Request && self.actions.len() < KEPT_ACTIONS {
            self.open.push(self.actions.len());
            let (events, streamed) = Default::default();
            self.actions.push(Action { events, span, streamed, is_abridged: false });
        }
        let is_it = |index: &usize| {
            self.actions[*index].events.first().is_none_or(|first| first.1.id == event.id)
        };
        let Some(place) = self.open.iter().rposition(is_it) else { return };
        let index = self.open[place];
        let action = &mut self.actions[index];
        if !matches!(event.kind, EventKind::Request | EventKind::Commit) {
            self.open.remove(place);
            action.streamed = String::new();
        }
        self.bytes += weight(&event);
        action.events.push((step, event));
        if index < self.abridged {
            self.abridge(index);
        }
        while self.bytes > KEPT_BYTES && self.abridged + 1 < self.actions.len() {
            self.abridge(self.abridged);
            self.abridged += 1;
        }
    }

    /// The action with this id, while it has not ended.
    pub fn open_action(&mut self, id: &Position) -> Option<&mut Action> {
        let index = *self.open.iter().find(|index| self.actions[**index].id() == id)?;
        self.actions.get_mut(index)
    }

    fn abridge(&mut self, index: usize) {
        let action = &mut self.actions[index];
        for (_, event) in action.events.iter_mut().filter(|(_, event)| weight(event) > 0) {
            self.bytes -= weight(event);
            (event.value, event.request, action.is_abridged) = (None, None, true);
        }
    }
}

/// Whether an event is a person's refusal to approve.
pub fn is_rejection(event: &Event) -> bool {
    let kind = event.value.as_ref().and_then(|error| error.field("kind")?.as_str());
    event.kind == EventKind::Failed && kind == Some("rejected")
}

/// The bytes of an event's texts, or 0 if it is light.
fn weight(event: &Event) -> u64 {
    let value = event.value.as_ref().map_or(0, Value::bytes);
    let bytes = u64::from(value) + event.request.as_ref().map_or(0, |request| request.bytes());
    if bytes > LIGHT { bytes } else { 0 }
}
