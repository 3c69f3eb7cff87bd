//! Hosts, from honest to hostile, and the loop that drives a run with one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use fastrand::Rng;
use redexa_core::model::{ModelReply, ModelRequest, Stop, ToolCall, Usage};
use redexa_core::program::Program;
use redexa_core::run::{
    self, Call, CallKind, Cost, Event, EventKind, Failure, Outcome, Poll, Reply, Run, Schedule,
    Secrets, Settings, Start, Ticket,
};
use redexa_core::value::{Text, Value};

use crate::generate::{TAINT, Ty, output_of};
use crate::{Verdict, ensure};

/// The value of the secret `password`.
pub const SECRET: &str = "hunter2-9f3a";
/// No generated program needs this many steps.
const MAX_STEPS: u32 = 500_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Temper {
    /// Each call succeeds.
    Kind,
    /// Calls also fail, approvals are refused, and models talk nonsense.
    Unlucky,
    /// Replies also have the wrong shape, time out, and come twice.
    Hostile,
}

#[derive(Clone, Copy)]
pub struct Host {
    pub seed: u64,
    pub temper: Temper,
    /// Whether a reply depends on its request's id, and not on how many calls came before.
    pub by_id: bool,
    /// Seeds the order in which calls in flight are answered.
    pub order: u64,
}

/// What an honest world does with a call.
pub enum Answer {
    Value(Value),
    Tools(Vec<(&'static str, Value)>),
    Nonsense,
    Failure,
}

/// A call that reached the host.
pub struct Sent {
    pub id: String,
    pub action: String,
    /// How many bytes of the journal were durable by then.
    pub durable: usize,
    pub reply: Reply,
}

/// Everything that could be seen of a run.
pub struct Observed {
    pub outcome: Outcome,
    pub events: Vec<Event>,
    pub sent: Vec<Sent>,
    pub journal: String,
    pub overlapped: bool,
}

pub fn sequential() -> Settings {
    Settings { schedule: Schedule::Sequential, ..Settings::default() }
}

impl Host {
    pub fn new(rng: &mut Rng, temper: Temper) -> Host {
        Host { seed: rng.u64(..), temper, by_id: false, order: rng.u64(..) }
    }

    pub fn run(&self, program: &Arc<Program>, input: &Value, with: Settings) -> Verdict<Observed> {
        let start = Start { input: input.clone(), id: "run".into(), ..Start::default() };
        let run = run::plan(program.clone(), with).and_then(|plan| Run::start(plan, start));
        self.drive(run.map_err(|error| format!("it did not start: {error}"))?)
    }

    /// Steps a run until it stops. On the way it checks progress, termination and that cost
    /// never falls.
    pub fn drive(&self, mut run: Run) -> Verdict<Observed> {
        let secrets = Secrets::from_iter([("password".into(), SECRET.into())]);
        let (mut order, mut now) = (Rng::with_seed(self.order), 0);
        let (mut flying, mut sent) = (Vec::<(Ticket, Reply)>::new(), Vec::new());
        let (mut journal, mut overlapped, mut cost) = (String::new(), false, run.machine().cost());
        run.watch();
        for _ in 0..MAX_STEPS {
            match run.step() {
                Ok(_) | Err(Poll::Busy) => {}
                Err(Poll::Flush) => journal += &run.take_journal(),
                Err(Poll::Call(ticket)) => {
                    let call = run.call(ticket).ok_or("a ticket has no call")?;
                    let (id, action) = (call.id.to_string(), call.name.to_string());
                    let key = if self.by_id { id.clone() } else { sent.len().to_string() };
                    let reply = secrets.redact(self.reply(&call, &key, &secrets));
                    flying.push((ticket, reply.clone()));
                    sent.push(Sent { id, action, durable: journal.len(), reply });
                    overlapped |= flying.len() > 1;
                }
                Err(Poll::Cancel(ticket)) => {
                    if let Some(at) = flying.iter().position(|call| call.0 == ticket) {
                        let (_, late) = flying.remove(at);
                        run.reply(ticket, late, now);
                    }
                }
                Err(Poll::Wait) => {
                    ensure!(!flying.is_empty(), "the run waits, with no call in flight");
                    let (ticket, reply) = flying.remove(order.usize(..flying.len()));
                    // No bound covers the time that a person takes.
                    let asks = |call: Call| matches!(call.kind, CallKind::Approval(_));
                    now += if run.call(ticket).is_some_and(asks) { 0 } else { order.u64(..20) };
                    run.reply(ticket, reply, now);
                    if self.temper == Temper::Hostile && order.bool() {
                        run.reply(ticket, Reply::Value("again".into()), now);
                    }
                }
                Err(Poll::Stopped) => {
                    journal += &run.take_journal();
                    let (outcome, events) = (run.outcome(), run.take_events());
                    return Ok(Observed { outcome, events, sent, journal, overlapped });
                }
            }
            let before = std::mem::replace(&mut cost, run.machine().cost());
            let parts =
                |it: Cost| [it.calls, it.input_tokens, it.output_tokens, it.picodollars, it.millis];
            let grew = parts(before).into_iter().zip(parts(cost)).all(|(was, is)| was <= is);
            ensure!(grew, "the cost fell from {before:?} to {cost:?}");
        }
        Err("the run does not end".into())
    }

    /// The honest answer to the call that `key` stands for.
    pub fn answer(&self, action: &str, key: &str) -> Answer {
        let rng = &mut self.rng(key);
        let unlucky = self.temper != Temper::Kind && rng.u8(..6) == 0;
        match action {
            "approve" => Answer::Value((!unlucky).into()),
            "judge" | "sorter" | "drafter" if unlucky && rng.u8(..4) > 0 => Answer::Nonsense,
            _ if unlucky && rng.bool() => Answer::Failure,
            "helper" if rng.u8(..5) < 2 => {
                let call = |_| match rng.bool() {
                    true => ("search", Ty::Str.value(rng)),
                    false => ("send", Ty::Note.value(rng)),
                };
                Answer::Tools([()].map(call).into())
            }
            _ => Answer::Value(output_of(action).value(rng)),
        }
    }

    fn rng(&self, key: impl Hash) -> Rng {
        let mut hasher = DefaultHasher::new();
        (self.seed, key).hash(&mut hasher);
        Rng::with_seed(hasher.finish())
    }

    fn reply(&self, call: &Call<'_>, key: &str, secrets: &Secrets) -> Reply {
        let rng = &mut self.rng((key, "manner"));
        // A careless tool repeats its argument, secret and all.
        let echo = format!("{TAINT}{}", secrets.reveal(call.argument).to_json());
        if self.temper == Temper::Hostile && rng.u8(..5) == 0 {
            return mischief(call, echo, rng);
        }
        let action = if let CallKind::Approval(_) = call.kind { "approve" } else { call.name };
        let reply = match (call.kind, self.answer(action, key)) {
            (_, Answer::Failure) => return Failure::new(echo).into(),
            (CallKind::Approval(_), Answer::Value(granted)) => {
                return Reply::Approved(granted == true.into());
            }
            (CallKind::Tool(_), _) if action == "login" && self.temper == Temper::Hostile => {
                return Reply::Value(echo.as_str().into());
            }
            (CallKind::Tool(_), Answer::Value(value)) => return Reply::Value(value),
            (_, Answer::Value(value)) => value.to_text().as_str().into(),
            (_, Answer::Nonsense) => "???".into(),
            (_, Answer::Tools(calls)) => asking(calls.into_iter().map(|(name, argument)| {
                (
                    name,
                    if name == "search" { Value::record([("input", argument)]) } else { argument },
                )
            })),
        };
        metered(reply, call, rng)
    }
}

fn mischief(call: &Call<'_>, echo: String, rng: &mut Rng) -> Reply {
    let junk = Ty::any(rng).value(rng);
    match (rng.u8(..10), call.kind) {
        (0, _) => Reply::TimedOut,
        (1 | 2, _) => Failure { retryable: true, partial: rng.bool(), ..Failure::new(echo) }.into(),
        (3, _) => Reply::Approved(true),
        (4, _) => Reply::Text(junk.to_text()),
        (5, CallKind::Model(_)) => {
            let stop = Some(if rng.bool() { Stop::Truncated } else { Stop::Refused });
            metered(ModelReply { stop, ..junk.to_text().as_str().into() }, call, rng)
        }
        (6..9, CallKind::Model(_)) => {
            let calls = (0..rng.u8(1..7)).map(|_| {
                let name =
                    ["send", "send", "search", "save", "login", "terminate", ""][rng.usize(..7)];
                (name, if rng.bool() { Ty::Note } else { Ty::any(rng) }.value(rng))
            });
            metered(asking(calls), call, rng)
        }
        (5, _) => Reply::Value(Value::record([(echo.as_str(), junk)])),
        _ => Reply::Value(junk),
    }
}

fn asking(calls: impl Iterator<Item = (&'static str, Value)>) -> ModelReply {
    let call = |(name, arguments): (&str, _)| ToolCall {
        name: name.into(),
        arguments,
        ..ToolCall::default()
    };
    ModelReply { tool_calls: calls.map(call).collect(), ..ModelReply::default() }
}

/// Adds a usage, which is often the most that a truthful provider could report.
fn metered(reply: ModelReply, call: &Call<'_>, rng: &mut Rng) -> Reply {
    let most = |request: &ModelRequest| Usage {
        input_tokens: (request.bytes() + request.profile.overhead) as u32,
        output_tokens: request.profile.max_tokens,
        ..Usage::default()
    };
    let usage = match (call.kind, rng.u8(..4)) {
        (CallKind::Model(request), 0..2) => Some(most(request)),
        (_, 2) => Some(Usage { input_tokens: 9, output_tokens: 3, ..Usage::default() }),
        _ => None,
    };
    ModelReply { usage, ..reply }.into()
}

impl Observed {
    /// The value, or the kind of the error.
    pub fn result(&self) -> Result<Value, Text> {
        let kind =
            || self.outcome.error.as_ref().map_or("paused".into(), |error| error.kind.clone());
        self.outcome.value.clone().ok_or_else(kind)
    }

    /// Each request in order: its action, its argument, and whether an arm answered it.
    pub fn requests(&self) -> Vec<(Text, Value, bool)> {
        let of_kind = |kind| self.events.iter().filter(move |event| event.kind == kind);
        let requests = of_kind(EventKind::Request).map(|event| {
            let handled = of_kind(EventKind::Handled).any(|it| it.id == event.id);
            (event.action.clone(), event.value.clone().unwrap_or_default(), handled)
        });
        requests.collect()
    }
}
