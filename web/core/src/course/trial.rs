//! One run of the learner's program on the mock, and what it must do.

use std::collections::VecDeque;
use std::sync::Arc;

use redexa_core::handler::Mock;
use redexa_core::journal::Journal;
use redexa_core::program::Program;
use redexa_core::run::{CallKind, Error, EventKind, Poll, Run, Settings, Start, plan};
use redexa_core::value::Value;
use serde::Deserialize;

use super::{Finding, Lesson, listed, quoted, require};
use crate::script;

/// A run that takes more steps than this has gone wrong.
const STEP_LIMIT: u64 = 5000;

/// Each field that is given is checked.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trial {
    /// The input and the mock's script. Each is the lesson's own if it is left out.
    input: Option<Value>,
    replies: Option<Value>,
    /// Takes the replies from the journal of the lesson's starting program instead.
    replay: bool,
    /// The result.
    gives: Option<Value>,
    /// The kind of error. Without it, the run must not fail.
    fails: Option<String>,
    /// The calls that reach the host, in order: each as `name`, or as `name: argument`.
    calls: Option<Vec<String>>,
    /// The actions that a handler answers, in order.
    handled: Option<Vec<String>>,
    /// Texts that the last model call is sent, outside its system prompt.
    sees: Vec<String>,
    /// The fewest calls that are in flight together at some time.
    overlap: usize,
    /// The lowest `max_tokens` that a model call may have.
    least_tokens: u32,
    /// The most frames that the continuation may have.
    most_frames: Option<usize>,
}

/// What was seen of a run.
#[derive(Default)]
struct Record {
    /// The name and argument of each call.
    calls: Vec<(String, String)>,
    prompt: String,
    /// The `max_tokens` of the last model call.
    room: u32,
    overlap: usize,
    frames: usize,
}

impl Trial {
    pub fn check(&self, lesson: &Lesson, program: &Arc<Program>) -> Finding {
        let input = self.input.as_ref().unwrap_or(&lesson.input);
        let on = format!("On {}", quoted(&input.to_json()));
        let (mut run, record) = self
            .run(lesson, input, program)
            .map_err(|error| format!("{on} it can’t start: {}.", error.message))?;
        let outcome = run.outcome();
        match (&outcome.error, &self.fails) {
            (Some(error), Some(kind)) if error.kind == **kind => {}
            (Some(Error { kind, message, .. }), _) => {
                return Err(format!("{on} it fails with `{kind}`: {message}."));
            }
            (None, kind) => require(kind.is_none(), || format!("{on} it does not fail."))?,
        }
        if let Some(expected) = &self.calls {
            let names: Vec<_> = record.calls.iter().map(|(name, _)| name.as_str()).collect();
            let parts = expected.iter().map(|call| call.splitn(2, ": "));
            let wanted: Vec<_> = parts.clone().filter_map(|mut parts| parts.next()).collect();
            require(names == wanted, || {
                format!("{on} it calls {}, but should call {}.", listed(&names), listed(&wanted))
            })?;
            for (mut parts, (name, argument)) in parts.zip(&record.calls) {
                let wanted = parts.nth(1).unwrap_or(argument);
                require(wanted == argument, || {
                    // As JSON, so that spaces and line breaks show.
                    let [given, wanted] = [argument.as_str(), wanted]
                        .map(|text| quoted(&Value::from(text).to_json()));
                    format!("`{name}` is given {given}, not {wanted}.")
                })?;
            }
        }
        require(self.gives.is_none() || self.gives == outcome.value, || {
            let [value, wanted] = [&outcome.value, &self.gives]
                .map(|value| value.as_ref().map_or("nothing".into(), |it| quoted(&it.to_json())));
            format!("{on} it gives {value}, not {wanted}.")
        })?;
        let events = run.take_events().into_iter().filter(|it| it.kind == EventKind::Handled);
        let handled: Vec<_> = events.map(|event| event.action.to_string()).collect();
        require(self.handled.as_ref().is_none_or(|expected| *expected == handled), || {
            format!("{on}, a handler answers {}.", listed(&handled))
        })?;
        self.check_record(&record)
    }

    fn check_record(&self, Record { prompt, room, overlap, frames, .. }: &Record) -> Finding {
        for text in &self.sees {
            require(prompt.contains(text), || {
                format!("The last model call is not sent `{text}`.")
            })?;
        }
        require(*room >= self.least_tokens, || format!("Its `max_tokens` is {room}."))?;
        require(*overlap >= self.overlap, || "Its calls wait for one another.".into())?;
        require(self.most_frames.is_none_or(|most| *frames <= most), || {
            format!("The continuation grows to {frames} frames.")
        })
    }

    fn run(
        &self,
        lesson: &Lesson,
        input: &Value,
        program: &Arc<Program>,
    ) -> Result<(Run, Record), Error> {
        let replies = self.replies.as_ref().unwrap_or(&lesson.replies);
        let mock =
            script::mock(&script::text(replies), 0).map_err(|it| Error::new("script", it))?;
        let start = |program| {
            let settings = Settings { step_limit: STEP_LIMIT, ..Settings::default() };
            let start = Start { input: input.clone(), id: "lesson".into(), ..Start::default() };
            Run::start(plan(program, settings)?, start)
        };
        let mut run = if self.replay {
            let original = redexa_core::compile(lesson.start.into());
            let mut recorded = start(original.map_err(|_| Error::new("lesson", "no recording"))?)?;
            observe(&mut recorded, &mock);
            Run::replay(program.clone(), Journal::parse(&recorded.journal())?)?
        } else {
            start(program.clone())?
        };
        let record = observe(&mut run, &mock);
        Ok((run, record))
    }
}

/// Steps a run to its end. A call is answered only when nothing else can move, as over a network.
fn observe(run: &mut Run, mock: &Mock) -> Record {
    let (mut record, mut in_flight) = (Record::default(), VecDeque::new());
    run.watch();
    loop {
        match run.step() {
            Ok(_) => {
                let branches = run.machine().state().branches.into_iter();
                record.frames = record.frames.max(branches.map(|it| it.frames.len()).sum());
            }
            Err(Poll::Call(ticket)) => {
                let Some(call) = run.call(ticket) else { continue };
                record.calls.push((call.name.to_string(), call.argument.to_text().to_string()));
                if let CallKind::Model(request) = call.kind {
                    record.room = request.profile.max_tokens;
                    let messages = request.messages().skip(usize::from(request.system.is_some()));
                    record.prompt = messages.map(|it| format!("{}\n", it.content)).collect();
                }
                in_flight.push_back((ticket, mock.reply(run.machine().program(), &call)));
                record.overlap = record.overlap.max(in_flight.len());
            }
            Err(Poll::Wait) => match in_flight.pop_front() {
                Some((ticket, reply)) => run.reply(ticket, reply, 0),
                None => return record,
            },
            Err(Poll::Stopped) => return record,
            Err(_) => {}
        }
    }
}
