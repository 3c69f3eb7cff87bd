//! Runs that come from a journal.

use std::sync::Arc;

use redexa_core::cost::Limits;
use redexa_core::journal::Journal;
use redexa_core::program::{ActionKind, Program};
use redexa_core::run::{Answer, Poll, Position, Reply, Resumption, Run, Secrets, Settings};
use redexa_core::value::{Text, Value};
use wasm_bindgen::prelude::*;

use super::boundary::{compile, read, read_secrets, refuse, refuse_error};
use super::program::read_settings;
use super::run::{Origin, RunHandle};

/// Replays a journal, and goes on from its end. `answers` maps ids to answers.
#[wasm_bindgen(js_name = resumeJournal)]
pub fn resume(
    text: &str,
    settings: Option<String>,
    answers: &str,
    secrets: &str,
    now: f64,
) -> Result<RunHandle, String> {
    let (journal, program) = open(text)?;
    let Settings { budget, .. } = host_settings(&journal, settings)?;
    let with = Resumption {
        answers: read_answers(answers, &read_secrets(secrets, &program)?)?,
        budget: (budget != Limits::default()).then_some(budget),
        now: now as u64,
    };
    let origin = Origin {
        store: journal.header.store.clone(),
        is_torn: journal.intact < text.len() || !text.ends_with('\n'),
        ..Origin::default()
    };
    Ok(RunHandle::new(Run::resume(program, journal, with).map_err(refuse_error)?, Some(origin)))
}

/// A run that takes its replies from a journal.
#[wasm_bindgen(js_name = replayJournal)]
pub fn replay(text: &str) -> Result<RunHandle, String> {
    let (journal, program) = open(text)?;
    Ok(RunHandle::new(Run::replay(program, journal).map_err(refuse_error)?, None))
}

/// The same, with an edited program.
pub(super) fn replay_edited(text: &str, edited: Arc<Program>) -> Result<RunHandle, String> {
    let (journal, recorded) = open(text)?;
    let divergence = Run::compare(recorded, edited.clone(), journal.clone()).err();
    let run = Run::replay(edited, journal).map_err(refuse_error)?;
    Ok(RunHandle::new(run, Some(Origin { divergence, ..Origin::default() })))
}

/// A new run that follows a journal up to the request `at`.
#[wasm_bindgen(js_name = forkJournal)]
pub fn fork(
    text: &str,
    settings: Option<String>,
    at: &str,
    reply: Option<String>,
    id: &str,
    now: f64,
) -> Result<RunHandle, String> {
    let (journal, program) = open(text)?;
    let Settings { budget, .. } = host_settings(&journal, settings)?;
    if budget != Limits::default() && budget != journal.settings.budget {
        return Err(refuse("usage", "a fork keeps the run's `budget`; change it when you resume"));
    }
    let at = at.parse().map_err(|_| refuse("usage", format_args!("`{at}` is no request's id")))?;
    let reply = reply.map(|json| read_reply(&program, &journal, &at, &json)).transpose()?;
    let (run, repeats) =
        Run::fork(program, journal, &at, reply, id.into(), now as u64).map_err(refuse_error)?;
    Ok(RunHandle::new(run, Some(Origin { repeats, ..Origin::default() })))
}

fn open(text: &str) -> Result<(Journal, Arc<Program>), String> {
    let journal = Journal::parse(text).map_err(|error| refuse("journal", error.message))?;
    let program = compile(journal.sources.clone())?;
    Ok((journal, program))
}

/// A host may pass the options that it started the run with, but must not think that new ones hold.
fn host_settings(journal: &Journal, json: Option<String>) -> Result<Settings, String> {
    let (settings, recorded) = (read_settings(json.as_deref())?, &journal.settings);
    let given: Value = read("option", json.as_deref().unwrap_or("{}"))?;
    // A budget in dollars holds only at the price of the model that the run began with.
    let has_money = settings.budget.usd.or(recorded.budget.usd).is_some();
    // The journal also holds the table's prices for the program's other models.
    let is_new_price = |(model, price)| recorded.prices.get(model) != Some(price);
    let changes = [
        ("grant", settings.grant != recorded.grant),
        ("prices", settings.prices.iter().any(is_new_price)),
        ("schedule", settings.schedule != recorded.schedule),
        ("concurrency", settings.concurrency != recorded.concurrency),
        ("timeout", settings.timeout != recorded.timeout),
        ("retries", settings.retries != recorded.retries),
        ("stepLimit", settings.step_limit != recorded.step_limit),
        ("model", settings.model != recorded.model && has_money),
    ];
    match changes.iter().find(|(name, differs)| *differs && given.field(name).is_some()) {
        Some((name, _)) => {
            let message =
                format!("a run keeps the `{name}` that it began with, which is not this one");
            Err(refuse("usage", message))
        }
        None => Ok(settings),
    }
}

fn read_answers(json: &str, secrets: &Secrets) -> Result<Vec<(Text, Answer)>, String> {
    let Value::Record(answers) = read("answers", json)? else {
        return Err(refuse("usage", "`answers` maps each request's id to its answer"));
    };
    let answer = |(id, given): (&Text, &Value)| {
        let answer = match (given, given.field("result"), given.field("error")) {
            (Value::Bool(granted), ..) => Answer::Approved(*granted),
            (_, Some(result), None) => Answer::Result(secrets.redact_value(result)),
            (_, None, Some(Value::Str(message))) => Answer::Failed(secrets.redact_text(message)),
            _ => {
                let forms = "true, false, `{ result }` or `{ error: \"why\" }`";
                return Err(refuse("usage", format_args!("the answer to `{id}` must be {forms}")));
            }
        };
        Ok((id.clone(), answer))
    };
    answers.iter().map(answer).collect()
}

/// Reads a fork's reply in the way that the request at `at` calls for.
fn read_reply(
    program: &Arc<Program>,
    journal: &Journal,
    at: &Position,
    json: &str,
) -> Result<Reply, String> {
    let mut run = Run::replay(program.clone(), journal.clone()).map_err(refuse_error)?;
    run.watch();
    while run.poll(u32::MAX) != Poll::Stopped {}
    let name =
        run.take_events().into_iter().find(|event| event.id == *at).map(|event| event.action);
    let action = program.actions.iter().find(|action| Some(&action.name) == name.as_ref());
    Ok(match action.map(|action| &action.kind) {
        Some(ActionKind::Model(_)) => match read::<Value>("reply", json)? {
            whole if whole.field("text").or(whole.field("toolCalls")).is_some() => {
                Reply::Model(read("reply", json)?)
            }
            answer => Reply::Text(answer.to_text()),
        },
        Some(ActionKind::Approve) => Reply::Approved(read("reply", json)?),
        _ => Reply::Value(read("reply", json)?),
    })
}
