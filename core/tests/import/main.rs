//! Configs go in; findings, calls and results come out.
//!
//! A case in `cases/` starts with `=== name`. Its sections start with `--- ` and a file's name, `input`,
//! `replies` (a JSON object from names to lists) or `expected`. `UPDATE_FIXTURES=1` rewrites what is expected.
#![cfg(feature = "import")]

mod files;
mod play;

use std::fmt::Write;
use std::{env, fs};

use redexa_core::diagnostic::locate;
use redexa_core::handler::Mock;
use redexa_core::model::{ModelReply, ToolCall};
use redexa_core::run::{Failure, Reply};
use redexa_core::source::{File, Sources};
use redexa_core::value::Value;
use redexa_core::{CheckOptions, check};

fn sources(files: &[(&str, &str)]) -> Sources {
    let files =
        files.iter().map(|(name, text)| File { name: (*name).into(), text: (*text).into() });
    Sources { files: files.collect(), entry: None }
}

/// `{ "call": name, "with": arguments }` is a model's call of a tool, and `{ "fail": why }` a failure.
fn mock(replies: &Value) -> Mock {
    let reply = |reply: &Value| match (reply.field("call"), reply.field("fail")) {
        (Some(tool), _) => {
            let call = ToolCall {
                name: tool.to_text(),
                arguments: reply.field("with").unwrap().clone(),
                ..ToolCall::default()
            };
            ModelReply { tool_calls: [call].into(), ..ModelReply::default() }.into()
        }
        (_, Some(why)) => Reply::Failed(Failure::new(why.to_text().to_string()).into()),
        _ => Reply::Value(reply.clone()),
    };
    let Value::Record(scripts) = replies else { return Mock::new(0) };
    scripts.iter().fold(Mock::new(0), |mock, (name, script)| {
        mock.script(name, script.as_list().unwrap().iter().map(reply))
    })
}

fn findings(sources: &Sources) -> String {
    let checked = check(sources.clone(), &CheckOptions::default());
    let mut text = format!("format: {}\n", checked.format);
    for found in locate(sources, &checked.diagnostics).iter().filter(|found| found.code != "L000") {
        let place = &found.place;
        writeln!(
            text,
            "{}:{}:{} {:?} {} {}",
            place.file, place.line, place.column, found.severity, found.code, found.message
        )
        .unwrap();
    }
    text
}

/// The findings and, if there is an input, the run. The printed program must run alike.
fn observe(sources: &Sources, input: Option<Value>, replies: &Value) -> String {
    let mut text = findings(sources);
    if let (Ok(program), Some(input)) = (redexa_core::compile(sources.clone()), input) {
        let run = play::transcript(&program, &input, &mock(replies));
        text += run.as_ref().unwrap_or_else(|error| error);
        match play::reprinted(sources) {
            Ok(printed) => assert_eq!(play::transcript(&printed, &input, &mock(replies)), run),
            Err(errors) => text += &format!("as source: {errors}"),
        }
    }
    text
}

fn suite(name: &str) {
    let path = format!("{}/tests/import/cases/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let (written, mut blessed) = (fs::read_to_string(&path).unwrap(), String::new());
    for case in written.split("=== ").skip(1) {
        let (given, expected) = case.split_once("--- expected\n").unwrap_or((case, ""));
        let sections: Vec<_> =
            given.split("--- ").skip(1).map(|section| section.split_once('\n').unwrap()).collect();
        let json = |wanted| {
            sections
                .iter()
                .find(|(name, _)| *name == wanted)
                .map(|(_, text)| Value::from_json(text).unwrap())
        };
        let files: Vec<_> =
            sections.iter().copied().filter(|(name, _)| name.contains('.')).collect();
        let replies = json("replies").unwrap_or_default();
        let actual = observe(&sources(&files), json("input"), &replies);
        if env::var_os("UPDATE_FIXTURES").is_none() {
            assert_eq!(actual.trim_end(), expected.trim_end(), "{}", case.lines().next().unwrap());
            let saved: Vec<_> = files
                .iter()
                .map(|(_, text)| format!("\u{feff}{}", text.replace('\n', "\r\n")))
                .collect();
            let files: Vec<_> =
                files.iter().zip(&saved).map(|((name, _), text)| (*name, text.as_str())).collect();
            assert_eq!(
                observe(&sources(&files), json("input"), &replies),
                actual,
                "with a BOM and CRLF"
            );
        }
        write!(blessed, "=== {given}--- expected\n{actual}\n").unwrap();
    }
    if env::var_os("UPDATE_FIXTURES").is_some() {
        fs::write(path, blessed.trim_end().to_owned() + "\n").unwrap();
    }
}

macro_rules! suites {
    ($($name:ident)*) => { $(#[test] fn $name() { suite(stringify!($name)); })* };
}

suites!(adk autogen crewai dify lambdagent langchain lints yaml);
