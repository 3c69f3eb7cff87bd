//! What must hold of any program, wherever it came from. The fuzz targets share these checks.

use std::sync::Arc;

use redexa_core::diagnostic::render;
use redexa_core::handler::Mock;
use redexa_core::journal::Journal;
use redexa_core::program::Program;
use redexa_core::run::{Call, Poll, Reply, Run, Settings, Start, Status, plan};
use redexa_core::source::Sources;
use redexa_core::types::Type;
use redexa_core::value::Value;
use redexa_core::view::{Graph, Monitors, declarations};
use redexa_core::{CheckOptions, check};

/// A run is cut short after so many steps or calls, so that a loop does not pass for a hang.
pub const MAX_STEPS: u32 = 3000;
const MAX_CALLS: usize = 40;

/// Checks the sources and shows the findings. What checks is drawn, and run under the mock.
pub fn exercise(sources: Sources, seed: u64) -> Option<Arc<Program>> {
    let options = CheckOptions { derivations: seed.is_multiple_of(8), ..CheckOptions::default() };
    let checked = check(sources, &options);
    checked.report();
    render(&checked.sources, &checked.diagnostics, false);
    let program = checked.program?;

    let graph = Graph::of(&program);
    graph.layout();
    graph.to_mermaid();
    Monitors::of(&program).to_dot();
    declarations(&program);

    let mock = Mock::new(seed);
    let input = match program.input.as_deref().unwrap_or_default() {
        [] => Value::Unit,
        [only] => only.sample(seed),
        several => Type::tuple(several.iter().cloned()).sample(seed),
    };
    play(&program, input, |call| mock.reply(&program, call));
    Some(program)
}

/// Runs a program. It must not get stuck, and its journal must replay to the same outcome.
pub fn play(program: &Arc<Program>, input: Value, mut answer: impl FnMut(&Call) -> Reply) {
    let settings = Settings { step_limit: MAX_STEPS.into(), ..Settings::default() };
    let start = Start { input, id: "run".into(), ..Start::default() };
    let started = plan(program.clone(), settings).and_then(|plan| Run::start(plan, start));
    let Ok(mut run) = started else { return };
    let mut calls = 0;
    loop {
        match run.poll(u32::MAX) {
            Poll::Call(_) if calls == MAX_CALLS => return,
            Poll::Call(ticket) => {
                calls += 1;
                let reply = answer(&run.call(ticket).expect("a ticket has a call"));
                run.reply(ticket, reply, calls as u64);
            }
            Poll::Wait => panic!("the run waits, but every call was answered"),
            Poll::Stopped => break,
            _ => {}
        }
    }
    let outcome = run.outcome();
    assert!(outcome.error.as_ref().is_none_or(|error| error.kind != "stuck"), "{outcome:?}");

    let journal = Journal::parse(&run.journal()).expect("a run's journal can be read");
    let mut replay = Run::replay(program.clone(), journal).expect("a run can start again");
    while replay.poll(u32::MAX) != Poll::Stopped {}
    if outcome.status != Status::Paused {
        assert_eq!(replay.outcome(), outcome, "the replay differs");
    }
}
