//! The Church view, for `redexa show` and `<redexa-demo>`.

use std::collections::BTreeMap;

use redexa_core::handler::Mock;
use redexa_core::lambda::{Church, Notation, church_source};
use redexa_core::program::{ActionKind, Program};
use redexa_core::run::{self, Poll, Reply, Run, Settings, Start, Timeline};
use redexa_core::value::{Text, Value};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::boundary::{compiled, read, refuse, refuse_error, reject};

/// The most steps of a demo, and the most nodes shown of each of its terms.
const DEMO_STEPS: usize = 1000;
const DEMO_NODES: usize = 160;

/// A program as a `.lam` file.
#[wasm_bindgen(js_name = programAsLambda)]
pub fn as_lambda(sources: &str) -> Result<String, String> {
    let program = compiled(sources)?;
    church_source(&program).map_err(|problem| reject(&program.sources, &[problem]))
}

/// What a demo's run is given.
#[derive(Deserialize)]
struct Script {
    input: Value,
    replies: BTreeMap<Text, Vec<Value>>,
}

/// Runs a program on the mock, and gives `{ steps: [{ state, spans }], outcome }`.
#[wasm_bindgen(js_name = programDemo)]
pub fn demo(sources: &str, script: &str) -> Result<String, String> {
    let program = compiled(sources)?;
    let Script { input, replies } = read("`replies`", script)?;
    let mock = scripted(&program, replies)?;
    let start = Start { input, unrecorded: true, ..Start::default() };
    let run =
        run::plan(program.clone(), Settings::default()).and_then(|plan| Run::start(plan, start));
    let mut timeline = Timeline::new(run.map_err(refuse_error)?);
    // A program with handlers has no λ-term, and is shown without one.
    let mut church = Church::new(&timeline).ok();

    let mut snapshot = |timeline: &Timeline| {
        let state = timeline.machine().state();
        let spans = church.as_mut().map(|church| {
            let index = church.follow(timeline);
            let spans =
                church.term(index).layout(Notation::Named, DEMO_NODES).spans(church.redex(index));
            spans.into_iter().map(|(text, part)| (text, part.name())).collect::<Vec<_>>()
        });
        json!({ "meaning": state.last.as_ref().map(|step| step.rule.meaning()), "state": state, "spans": spans })
    };
    let mut steps = vec![snapshot(&timeline)];
    while steps.len() <= DEMO_STEPS {
        match timeline.step() {
            Ok(_) => steps.push(snapshot(&timeline)),
            Err(Poll::Call(ticket)) => {
                let reply = timeline.run().call(ticket).map(|call| mock.reply(&program, &call));
                reply.into_iter().for_each(|reply| timeline.run_mut().reply(ticket, reply, 0));
            }
            Err(Poll::Wait | Poll::Stopped) => break,
            Err(_) => {}
        }
    }
    Ok(json!({ "steps": steps, "outcome": timeline.run().outcome() }).to_string())
}

fn scripted(program: &Program, replies: BTreeMap<Text, Vec<Value>>) -> Result<Mock, String> {
    replies.into_iter().try_fold(Mock::new(0), |mock, (name, values)| {
        let action = program.actions.iter().find(|action| action.name == name);
        let action =
            action.ok_or_else(|| refuse("usage", format!("there is no agent or tool `{name}`")))?;
        let reply = |value: Value| match action.kind {
            ActionKind::Model(_) => Reply::Text(value.to_text()),
            ActionKind::Approve => Reply::Approved(value == true.into()),
            _ => Reply::Value(value),
        };
        Ok(mock.script(&name, values.into_iter().map(reply)))
    })
}
