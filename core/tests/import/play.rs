//! Runs a program under the mock, and writes down what it asks for.

use std::fmt::Write;
use std::sync::Arc;

use redexa_core::handler::Mock;
use redexa_core::import::read;
use redexa_core::program::Program;
use redexa_core::run::{CallKind, Poll, Run, Settings, Start, plan};
use redexa_core::source::Sources;
use redexa_core::value::Value;
use redexa_core::{compile, diagnostic, syntax};

/// A run that makes more calls than this is taken to be endless.
const MAX_CALLS: usize = 600;

/// One line for each call, and a last one for the outcome.
pub fn transcript(program: &Arc<Program>, input: &Value, mock: &Mock) -> Result<String, String> {
    let plan = plan(program.clone(), Settings::default()).map_err(|error| error.to_string())?;
    let start = Start { input: input.clone(), unrecorded: true, ..Start::default() };
    let mut run = Run::start(plan, start).map_err(|error| error.to_string())?;
    let (mut log, mut calls) = (String::new(), 0);
    while calls < MAX_CALLS {
        let ticket = match run.poll(100_000) {
            Poll::Call(ticket) => ticket,
            Poll::Stopped => {
                let outcome = run.outcome();
                return Ok(match (outcome.value, outcome.error) {
                    (_, Some(error)) => format!("{log}failed: {}\n", error.kind),
                    (Some(value), _) => format!("{log}done: {}\n", value.to_json()),
                    _ => format!("{log}paused\n"),
                });
            }
            _ => continue,
        };
        let call = run.call(ticket).ok_or("a ticket has no call")?;
        let _ = match call.kind {
            CallKind::Model(request) => match request.turns.last() {
                Some(result) => writeln!(log, "{} after {:?}", call.name, result.content),
                None => writeln!(
                    log,
                    "{} {:?} {:?}",
                    call.name,
                    request.system.as_deref().unwrap_or(""),
                    request.user
                ),
            },
            _ => writeln!(log, "{}({})", call.name, call.argument.to_json()),
        };
        let reply = mock.reply(program, &call);
        run.reply(ticket, reply, 0);
        calls += 1;
    }
    Ok(log + "endless\n")
}

/// The program that a config gives when it is printed as source and compiled again.
pub fn reprinted(sources: &Sources) -> Result<Arc<Program>, String> {
    let source = syntax::print(&read(sources).ok_or("not read as a config")?.module);
    let sources = Sources::from(source.as_str());
    compile(sources.clone()).map_err(|errors| diagnostic::render(&sources, &errors, false))
}
