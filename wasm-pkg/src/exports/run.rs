//! A run, for the loop in `js/run/driver.ts`.

use redexa_core::model::Message;
use redexa_core::program::{ActionId, Program};
use redexa_core::run::{self, CallKind, Failure, Reply, Run, Secrets, Ticket, Timeline};
use redexa_core::value::{Text, Value};
use wasm_bindgen::prelude::*;

use super::boundary::{parse, read, read_secrets, refuse_error, write};
use super::crossing::{Crossing, Form};
use super::inbox;

/// The steps between chances for the event loop, which is some tens of milliseconds.
const FUEL: u32 = 500_000;

/// What the driver must do next.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Poll {
    /// Call a model with the agent's `template` and the offered message.
    Model,
    /// Call a tool as it was called before, with the offered argument.
    Tool,
    /// Make the call that `call` describes.
    Call,
    /// Abort the call with this `ticket`.
    Cancel,
    /// Make the journal durable.
    Flush,
    /// Wait for a reply.
    Wait,
    /// Let other work run.
    Busy,
    /// A stepper has taken its step.
    Stepped,
    /// The run is over or paused.
    Stopped,
}

/// What the driver tells a run.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Input {
    /// A model's answer, as text.
    Answer,
    /// A tool's result that is text.
    Text,
    /// A tool's result that is `true`.
    True,
    /// A tool's result that is `false`.
    False,
    /// A `Reply` as JSON.
    Reply,
    /// An approval goes unanswered.
    Defer,
    /// The run is cancelled.
    Cancel,
}

#[allow(
    clippy::large_enum_variant,
    reason = "nearly all are runs, and a box would cost each an allocation"
)]
enum Engine {
    Run(Run),
    Timeline(Box<Timeline>),
}

/// What a run has when it comes from a journal.
#[derive(Default)]
pub struct Origin {
    /// The memory regions that the run began with.
    pub store: Value,
    /// Whether the journal's text ends in something other than a whole line.
    pub is_torn: bool,
    /// The irreversible calls that a fork may make again.
    pub repeats: Vec<run::Repeat>,
    /// How an edited program's replay differs from the recorded run.
    pub divergence: Option<run::Error>,
}

/// One run.
#[wasm_bindgen]
pub struct RunHandle {
    engine: Engine,
    origin: Option<Box<Origin>>,
    pub(super) secrets: Secrets,
    /// The call that the last poll was about.
    pub(super) ticket: Ticket,
    pub(super) action: ActionId,
    pub(super) crossing: Crossing,
    /// The messages of the last request that was described, which JavaScript still has.
    pub(super) described: Vec<Message>,
}

impl RunHandle {
    pub(super) fn new(run: Run, origin: Option<Origin>) -> Self {
        RunHandle {
            engine: Engine::Run(run),
            origin: origin.map(Box::new),
            secrets: Secrets::default(),
            ticket: Ticket(0),
            action: ActionId(0),
            crossing: Crossing::default(),
            described: Vec::new(),
        }
    }

    pub(super) fn run(&self) -> &Run {
        match &self.engine {
            Engine::Run(run) => run,
            Engine::Timeline(timeline) => timeline.run(),
        }
    }

    fn run_mut(&mut self) -> &mut Run {
        match &mut self.engine {
            Engine::Run(run) => run,
            Engine::Timeline(timeline) => timeline.run_mut(),
        }
    }

    pub(super) fn program(&self) -> &Program {
        self.run().machine().program()
    }

    fn timeline(&self) -> Option<&Timeline> {
        if let Engine::Timeline(timeline) = &self.engine { Some(timeline) } else { None }
    }

    fn unreadable(&self, ticket: Ticket, problem: String) -> Reply {
        let call = self.run().call(ticket);
        let is_tool = call.is_some_and(|call| matches!(call.kind, CallKind::Tool(_)));
        let kind = if is_tool { "invalid_result".into() } else { Text::new() };
        Failure { kind, ..Failure::new(format!("its reply can't be read: {problem}")) }.into()
    }
}

#[wasm_bindgen]
impl RunHandle {
    /// Steps until there is something to do. A stepper takes one step.
    pub fn poll(&mut self) -> Poll {
        let poll = match &mut self.engine {
            Engine::Run(run) => run.poll(FUEL),
            Engine::Timeline(timeline) => match timeline.step() {
                Ok(_) => return Poll::Stepped,
                Err(poll) => poll,
            },
        };
        match poll {
            run::Poll::Call(ticket) => self.offer_call(ticket).unwrap_or(Poll::Call),
            run::Poll::Cancel(ticket) => {
                self.ticket = ticket;
                Poll::Cancel
            }
            run::Poll::Flush => Poll::Flush,
            run::Poll::Wait => Poll::Wait,
            run::Poll::Busy => Poll::Busy,
            run::Poll::Stopped => Poll::Stopped,
        }
    }

    /// How the value on offer crosses: a plain call's, or a plain outcome's.
    pub fn form(&mut self) -> Form {
        self.crossing.form()
    }

    /// The value on offer, in its form.
    pub fn take(&mut self) -> JsValue {
        self.crossing.take()
    }

    /// Takes an input from the driver. Its text is the first `length` bytes of the inbox or, with
    /// a negative length, the text that crossed last.
    pub fn feed(&mut self, input: Input, ticket: f64, length: i32, now: f64) {
        let (ticket, now) = (Ticket(ticket as u64), now as u64);
        let reply = match input {
            Input::Answer => Ok(Reply::Text(self.crossing.receive(length))),
            Input::Text => Ok(Reply::Value(self.crossing.receive(length).into())),
            Input::True | Input::False => Ok(Reply::Value(matches!(input, Input::True).into())),
            Input::Reply => inbox::read(length, parse),
            Input::Defer => return self.run_mut().defer(ticket),
            Input::Cancel => return self.run_mut().cancel(now),
        };
        let reply = reply.unwrap_or_else(|problem| self.unreadable(ticket, problem));
        let reply = self.secrets.redact(reply);
        self.run_mut().reply(ticket, reply, now);
    }

    /// What the program may ask of its host.
    pub fn needs(&self) -> String {
        super::program::needs(self.program())
    }

    /// Refuses if the run may need a tool that is not among these.
    #[wasm_bindgen(js_name = expectTools)]
    pub fn expect_tools(&self, names: &str) -> Result<(), String> {
        let names: Vec<Text> = read("tools", names)?;
        let plan = self.run().machine().plan();
        plan.missing_tools(|name| names.iter().any(|known| known == name)).map_err(refuse_error)
    }

    /// Takes the values of the program's secrets.
    #[wasm_bindgen(js_name = setSecrets)]
    pub fn set_secrets(&mut self, json: &str) -> Result<(), String> {
        self.secrets = read_secrets(json, self.program())?;
        self.secrets.cover(self.program()).map_err(refuse_error)
    }

    /// Keeps events from now on.
    pub fn watch(&mut self) {
        self.run_mut().watch();
    }

    /// The events since they were last taken, if there are any.
    pub fn events(&mut self) -> Option<String> {
        let events = self.run_mut().take_events();
        (!events.is_empty()).then(|| write(&events))
    }

    /// The run's id.
    pub fn id(&self) -> String {
        self.run().id().into()
    }

    /// Offers the run's value, if its outcome has nothing else to say but the cost.
    #[wasm_bindgen(js_name = offerResult)]
    pub fn offer_result(&mut self) -> bool {
        let diverged = self.origin.as_ref().is_some_and(|origin| origin.divergence.is_some());
        let value = self.run().machine().plain_result().filter(|_| !diverged).cloned();
        value.map(|value| self.crossing.offer(value)).is_some()
    }

    /// One figure of the cost, in the order of `Cost`'s fields. An unknown one is NaN.
    pub fn spent(&self, index: u32) -> f64 {
        let cost = self.run().machine().cost();
        match index {
            0 => cost.calls as f64,
            1 => cost.tokens() as f64,
            2 => cost.input_tokens as f64,
            3 => cost.output_tokens as f64,
            4 => cost.usd().unwrap_or(f64::NAN),
            5 => cost.seconds(),
            6 => cost.estimated.into(),
            _ => cost.overspent.into(),
        }
    }

    /// How the run stopped.
    pub fn outcome(&self) -> String {
        let mut outcome = self.run().outcome();
        if let Some(error) = self.origin.as_ref().and_then(|origin| origin.divergence.clone()) {
            let (status, waiting) = (run::Status::Failed, Vec::new());
            outcome = run::Outcome { status, value: None, error: Some(error), waiting, ..outcome };
        }
        write(&outcome)
    }

    /// The whole journal.
    pub fn journal(&self) -> String {
        self.run().journal()
    }

    /// The journal's lines that have not been taken yet.
    #[wasm_bindgen(js_name = takeJournal)]
    pub fn take_journal(&mut self) -> String {
        self.run_mut().take_journal()
    }

    /// See [`Origin::store`].
    #[wasm_bindgen(js_name = initialStore)]
    pub fn initial_store(&self) -> String {
        write(&self.origin.as_ref().map(|origin| &origin.store))
    }

    /// See [`Origin::is_torn`].
    #[wasm_bindgen(js_name = isTorn)]
    pub fn is_torn(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.is_torn)
    }

    /// See [`Origin::repeats`].
    pub fn repeats(&self) -> String {
        write(&self.origin.as_ref().map(|origin| &origin.repeats))
    }

    /// The same run, which each poll moves by one step.
    pub fn stepwise(mut self) -> RunHandle {
        if let Engine::Run(run) = self.engine {
            self.engine = Engine::Timeline(Box::new(Timeline::new(run)));
        }
        self
    }

    /// The number of steps before a stepper's cursor.
    pub fn cursor(&self) -> f64 {
        self.timeline().map_or(0, Timeline::cursor) as f64
    }

    /// Moves a stepper's cursor.
    pub fn seek(&mut self, steps: f64) {
        if let Engine::Timeline(timeline) = &mut self.engine {
            timeline.seek(steps as u64);
        }
    }

    /// The step before a stepper's cursor.
    #[wasm_bindgen(js_name = lastStep)]
    pub fn last_step(&self) -> String {
        let last = self.timeline().and_then(|timeline| timeline.machine().last());
        write(&last.map(|last| last.describe(self.program())))
    }

    /// The machine at a stepper's cursor.
    pub fn state(&self) -> String {
        write(&self.timeline().map(|timeline| timeline.machine().state()))
    }
}
