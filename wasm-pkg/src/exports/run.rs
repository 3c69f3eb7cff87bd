//! A run, for the loop in `js/run/driver.ts`. A plain model call crosses as numbers and one string.

use redexa_core::model::{Message, ModelRequest, Role};
use redexa_core::program::{ActionKind, Program, Prompt};
use redexa_core::run::{self, Call, CallKind, Failure, Reply, Run, Secrets, Ticket, Timeline};
use redexa_core::syntax::ast::ToolClass;
use redexa_core::types::Type;
use redexa_core::value::{Text, Value};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::boundary::{parse, read, refuse, refuse_error, write};
use super::inbox;

/// The steps between chances for the event loop, which is some tens of milliseconds.
const FUEL: u32 = 500_000;

/// What the driver must do next.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Poll {
    /// Call a model with the agent's template and `userText`.
    Plain,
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
    /// A model's answer as text.
    Text,
    /// A model's answer that is the text which crossed last.
    SameText,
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
    secrets: Secrets,
    /// The ticket of the last poll.
    ticket: Ticket,
    /// The text that crossed last. A reply is so often the next prompt that JavaScript keeps it.
    last: Option<Text>,
    is_watched: bool,
}

/// A call, as `Call` in `js/run/engine.ts`.
#[derive(Serialize)]
struct Described<'a> {
    kind: &'static str,
    id: &'a run::Position,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<&'a ModelRequest>,
    value: Value,
    discards: bool,
    repeatable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<u64>,
    delay: u64,
}

impl RunHandle {
    pub(super) fn new(run: Run, origin: Option<Origin>) -> Self {
        RunHandle {
            engine: Engine::Run(run),
            origin: origin.map(Box::new),
            secrets: Secrets::default(),
            ticket: Ticket(0),
            last: None,
            is_watched: false,
        }
    }

    fn run(&self) -> &Run {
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

    fn program(&self) -> &Program {
        self.run().machine().program()
    }

    fn timeline(&self) -> Option<&Timeline> {
        if let Engine::Timeline(timeline) = &self.engine { Some(timeline) } else { None }
    }

    fn request(&self) -> Option<&ModelRequest> {
        let call = self.run().call(self.ticket)?;
        if let CallKind::Model(request) = call.kind { Some(request) } else { None }
    }

    /// Whether only its user's message sets this call apart from its agent's others. Nothing in
    /// the template is nested either, so the host may change the copy that it is given.
    fn is_plain(&self, call: &Call<'_>) -> bool {
        let (CallKind::Model(request), ActionKind::Model(agent)) =
            (call.kind, &self.program()[call.action].kind)
        else {
            return false;
        };
        let profile = &request.profile;
        !self.is_watched
            && (call.timeout_ms, call.delay_ms) == (None, 0)
            && !matches!(agent.system, Some(Prompt::Template(_)))
            && (request.history.is_empty() && request.turns.is_empty())
            && (profile.schema.is_none() && profile.labels.is_empty() && profile.tools.is_empty())
    }

    fn read_reply(&self, ticket: Ticket, json: &str) -> Reply {
        let reply = parse(json).unwrap_or_else(|problem| {
            let call = self.run().call(ticket);
            let is_tool = call.is_some_and(|call| matches!(call.kind, CallKind::Tool(_)));
            let kind = if is_tool { "invalid_result".into() } else { Text::new() };
            Failure { kind, ..Failure::new(format!("its reply can't be read: {problem}")) }.into()
        });
        self.secrets.redact(reply)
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
            run::Poll::Call(ticket) => {
                self.ticket = ticket;
                let is_plain = self.run().call(ticket).is_some_and(|call| self.is_plain(&call));
                if is_plain { Poll::Plain } else { Poll::Call }
            }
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

    /// The ticket of the call that the last poll was about.
    pub fn ticket(&self) -> f64 {
        self.ticket.0 as f64
    }

    /// That call's action.
    pub fn action(&self) -> u32 {
        self.run().call(self.ticket).map_or(0, |call| call.action.0)
    }

    /// That call's request, less the user's message.
    pub fn template(&self) -> String {
        let Some(request) = self.request() else { return String::new() };
        let system = request.system.iter().map(|text| Message::new(Role::System, text.clone()));
        let (profile, messages) = (&*request.profile, system.collect());
        #[derive(Serialize)]
        struct Template<'a> {
            #[serde(flatten)]
            profile: &'a redexa_core::model::Profile,
            messages: Vec<Message>,
        }
        write(&Template { profile, messages })
    }

    /// That call's user message, unless it is the text that crossed last.
    #[wasm_bindgen(js_name = userText)]
    pub fn user_text(&mut self) -> JsValue {
        let Some(ModelRequest { user, .. }) = self.request() else { return JsValue::UNDEFINED };
        let is_same = |last: &Text| std::ptr::eq(last.as_str(), user.as_str()) || last == user;
        if self.last.as_ref().is_some_and(is_same) {
            return JsValue::UNDEFINED;
        }
        let text = JsValue::from_str(user);
        self.last = Some(user.clone());
        text
    }

    /// That call, whole.
    pub fn call(&self) -> String {
        let Some(call) = self.run().call(self.ticket) else { return String::new() };
        let (kind, name, value) = match call.kind {
            CallKind::Model(_) => ("model", call.name, Value::Unit),
            CallKind::Tool(_) => ("tool", call.name, self.secrets.reveal(call.argument)),
            CallKind::Approval(action) => {
                ("approval", action.unwrap_or(call.name), call.argument.clone())
            }
        };
        write(&Described {
            kind,
            id: call.id,
            name,
            request: self.request(),
            value,
            discards: matches!(self.program()[call.action].output.bare(), Type::Unit),
            repeatable: !matches!(call.kind, CallKind::Tool(ToolClass::Irreversible)),
            timeout: call.timeout_ms,
            delay: call.delay_ms,
        })
    }

    /// A made-up `Reply` to a call.
    #[wasm_bindgen(js_name = mockReply)]
    pub fn mock_reply(&self, ticket: f64) -> String {
        let mock = redexa_core::handler::Mock::new(0);
        write(&self.run().call(Ticket(ticket as u64)).map(|call| mock.reply(self.program(), &call)))
    }

    /// Takes an input from the driver. Its text is the first `length` bytes of the inbox.
    pub fn feed(&mut self, input: Input, ticket: f64, length: usize, now: f64) {
        let (ticket, now) = (Ticket(ticket as u64), now as u64);
        let reply = match input {
            Input::Text => {
                let text = inbox::read(length, |text| Text::from(text));
                Reply::Text(self.last.insert(text).clone())
            }
            Input::SameText => Reply::Text(self.last.clone().unwrap_or_default()),
            Input::Reply => inbox::read(length, |json| self.read_reply(ticket, json)),
            Input::Defer => return self.run_mut().defer(ticket),
            Input::Cancel => return self.run_mut().cancel(now),
        };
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
        // The reader's own message would quote the value.
        let not_text = || refuse("usage", "each secret's value must be a string");
        let Ok(Value::Record(values)) = parse(json) else { return Err(not_text()) };
        let named = values.iter().map(|(name, value)| Some((name.clone(), value.as_str()?.into())));
        self.secrets = named.collect::<Option<_>>().ok_or_else(not_text)?;
        self.secrets.cover(self.program()).map_err(refuse_error)
    }

    /// Keeps events from now on.
    pub fn watch(&mut self) {
        self.is_watched = true;
        self.run_mut().watch();
    }

    /// The events since they were last taken.
    pub fn events(&mut self) -> String {
        write(&self.run_mut().take_events())
    }

    /// The run's id.
    pub fn id(&self) -> String {
        self.run().id().into()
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
