//! A fixture file is a prelude, then cases. A case is `=== name`, a program, and `-- key: value`
//! lines to expect. A program that is accepted is also run, with its proved clauses checked.

use std::sync::Arc;

use redexa_core::behaviour::{Analysis, Policy, Verdict};
use redexa_core::diagnostic::{Severity, render};
use redexa_core::handler::Mock;
use redexa_core::program::Program;
use redexa_core::run::{self, Poll, Run, Settings, Start};
use redexa_core::{CheckOptions, Checked, check};
use serde_json::{Value, json};

#[test]
fn verdicts() {
    run_file(include_str!("verdicts.txt"));
}

#[test]
fn bounds() {
    run_file(include_str!("bounds.txt"));
}

#[test]
fn errors() {
    run_file(include_str!("errors.txt"));
}

fn run_file(text: &str) {
    let mut cases = text.split("\n=== ");
    let prelude = cases.next().unwrap();
    let mut faults = Vec::new();
    for case in cases {
        let (name, case) = case.split_once('\n').unwrap();
        let mut parts = case.split("\n-- ");
        let source = format!("{prelude}{}\n", parts.next().unwrap());
        let expected: Vec<_> = parts.map(|part| part.split_once(':').unwrap()).collect();
        let has = |wanted| expected.iter().any(|(key, _)| *key == wanted);
        let checked =
            check((*source).into(), &CheckOptions { strict: has("strict"), ..Default::default() });
        let report = render(&checked.sources, &checked.diagnostics, false);
        let mut fault = |text| faults.push(format!("=== {name}\n{text}\n"));
        let Some(analysis) = &checked.analysis else {
            let found = |key| if key == "codes" { codes(&checked) } else { report.trim().into() };
            if expected.iter().any(|(key, value)| found(*key) != value.trim()) {
                fault(format!("-- report:\n{report}"));
            }
            continue;
        };
        for (key, value) in expected.iter().filter(|(key, _)| *key != "strict") {
            let found = match *key {
                "report" => report.trim().into(),
                "codes" => codes(&checked),
                key => observe(analysis, key),
            };
            if found != value.trim() {
                fault(format!("-- {key}:\n{found}"));
            }
        }
        let is_violated =
            analysis.policies.iter().any(|policy| policy.verdict == Verdict::Violated);
        if !has("report") && !has("codes") && is_violated == checked.program.is_some() {
            fault(format!("a program must be refused just when it violates a clause\n{report}"));
        }
        if let Some(Err(error)) =
            checked.program.as_ref().map(|program| keeps_its_word(program, analysis))
        {
            fault(error);
        }
    }
    assert!(faults.is_empty(), "these were found instead:\n{}", faults.concat());
}

fn codes(checked: &Checked) -> String {
    let findings = checked.diagnostics.iter().filter(|finding| finding.severity > Severity::Info);
    findings.map(|finding| finding.code).collect::<Vec<_>>().join(" ")
}

fn observe(analysis: &Analysis, key: &str) -> String {
    let verdict = |policy: &Policy| match policy.verdict {
        Verdict::Violated => format!("violated by {}", policy.path.join(" ")),
        other => show(&json!(other)),
    };
    let stages = analysis.cost.breakdown.iter();
    match key {
        "policies" => analysis.policies.iter().map(verdict).collect::<Vec<_>>().join("; "),
        "breakdown" => {
            stages.map(|s| format!("{} {}", s.agent, json!(s.calls))).collect::<Vec<_>>().join(", ")
        }
        _ => show(json!(analysis.cost).get(key).or(json!(analysis.effects).get(key)).unwrap()),
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(show).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

/// Runs a program against the mock: it stays within its bound, and no proved clause objects.
fn keeps_its_word(program: &Arc<Program>, analysis: &Analysis) -> Result<(), String> {
    let plan =
        run::plan(program.clone(), Settings { check_proved: true, ..Settings::default() }).unwrap();
    let mut run = Run::start(plan, Start { input: "hello".into(), ..Start::default() }).unwrap();
    let mock = Mock::new(1);
    loop {
        match run.poll(u32::MAX) {
            Poll::Call(ticket) => {
                run.reply(ticket, mock.reply(program, &run.call(ticket).unwrap()), 0)
            }
            Poll::Flush => drop(run.take_journal()),
            Poll::Stopped | Poll::Wait => break,
            Poll::Cancel(_) | Poll::Busy => {}
        }
    }
    let outcome = json!(run.outcome());
    if outcome["status"] == "paused" || outcome["error"]["kind"] == "stuck" {
        return Err(format!("the run stopped at {outcome}"));
    }
    let message = outcome["error"]["message"].as_str().unwrap_or_default();
    let mut proved = analysis.policies.iter().filter(|policy| policy.verdict == Verdict::Proved);
    let bound = json!(analysis.cost);
    let exceeds =
        |part| bound[part].as_f64().is_some_and(|most| outcome["cost"][part].as_f64() > Some(most));
    if proved.any(|policy| message.contains(&*policy.clause))
        || ["calls", "tokens", "usd"].into_iter().any(exceeds)
    {
        return Err(format!("the run ended with {outcome}"));
    }
    Ok(())
}
