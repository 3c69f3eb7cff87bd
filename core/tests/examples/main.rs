//! The example programs give what their manifest says, the manual agrees with the code, and the
//! code keeps to its phases.

mod manual;
mod phases;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use redexa_core::diagnostic::render;
use redexa_core::handler::Mock;
use redexa_core::model::ModelReply;
use redexa_core::run::{self, CallKind, Poll, Reply, Run, Settings, Start};
use redexa_core::value::Value;
use redexa_core::{CheckOptions, check};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Example {
    file: String,
    input: Value,
    replies: BTreeMap<String, Vec<Value>>,
    expect: serde_json::Value,
}

fn reply(scripted: &Value) -> Reply {
    match scripted.field("toolCalls") {
        Some(_) => serde_json::from_str::<ModelReply>(&scripted.to_json()).unwrap().into(),
        None => Reply::Value(scripted.clone()),
    }
}

/// What an example does, in the shape of its `expect`. `calls` lists the tools and approvals.
fn observe(example: &Example) -> serde_json::Value {
    let text = fs::read_to_string(format!("../static/examples/{}", example.file)).unwrap();
    assert_eq!(redexa_core::syntax::format(&text).unwrap(), text, "it must be formatted");
    let checked = check(text.as_str().into(), &CheckOptions::default());
    let findings = render(&checked.sources, &checked.diagnostics, false);
    let Some(program) = checked.program else {
        assert_eq!(checked.diagnostics.len(), 1, "{findings}");
        println!("{findings}");
        return json!({ "status": "rejected", "code": checked.diagnostics[0].code });
    };
    assert!(!findings.contains("warning["), "{findings}");
    let scripts = example.replies.iter();
    let mock = scripts
        .fold(Mock::new(0), |mock, (name, replies)| mock.script(name, replies.iter().map(reply)));
    let plan = run::plan(program.clone(), Settings::default()).unwrap();
    let mut run =
        Run::start(plan, Start { input: example.input.clone(), ..Start::default() }).unwrap();
    let mut calls = Vec::new();
    loop {
        match run.poll(10_000) {
            Poll::Call(ticket) => {
                let call = run.call(ticket).unwrap();
                calls.extend((!matches!(call.kind, CallKind::Model(_))).then(|| call.name.clone()));
                run.reply(ticket, mock.reply(&program, &call), 0);
            }
            Poll::Flush => {}
            _ => break,
        }
    }
    let outcome = run.outcome();
    assert_eq!(outcome.error, None, "{}", example.file);
    json!({ "status": outcome.status, "value": outcome.value, "calls": calls })
}

#[test]
fn each_example_does_what_the_manifest_says() {
    let manifest = fs::read_to_string("../static/examples/index.json").unwrap();
    let examples: Vec<Example> = serde_json::from_str(&manifest).unwrap();
    let others = fs::read_dir("../static/examples").unwrap().count() - examples.len();
    assert_eq!(others, 1, "the manifest must list every program");
    for example in &examples {
        assert_eq!(observe(example), example.expect, "{}", example.file);
    }
}

/// The text of a file, or of each file in and under a folder.
fn texts(path: impl AsRef<Path>) -> String {
    match fs::read_dir(&path) {
        Ok(entries) => entries.map(|entry| texts(entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap_or_default(),
    }
}
