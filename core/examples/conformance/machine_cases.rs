//! Runs recorded from lambdagent's CEK machine. Each term is translated to source and stepped, and
//! its result, oracle calls, rules, labels and store are compared with the record.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use redexa_core::diagnostic::render;
use redexa_core::machine::Step;
use redexa_core::run::{
    self, CallKind, Failure, Poll, Reply, Rule, Run, Schedule, Settings, Start,
};
use redexa_core::source::Sources;
use serde_json::{Value, json};

use crate::{Fallible, Tally, read};

/// Cases in which Redexa differs on purpose: the reason, and the fields that it gives instead.
/// The first `keep` of the recorded steps stand, and `steps` follow them.
fn differences() -> Value {
    let falls_to_default = |reason| {
        json!({
            "reason": reason, "result": "O", "calls": [["c", "x"], ["other", "x"]],
            "keep": 3, "steps": [["C-Lam", "llm(other)"]],
        })
    };
    let guard_fails = |reason| json!({ "reason": reason, "error": "guard_failed" });
    let projects = |keep, rule| json!({ "reason": "a projection has its own rule", "keep": keep, "steps": [[rule, "tau"]] });
    json!({
        "compose-single-stage": {
            "reason": "one stage is no composition", "keep": 0, "steps": [["C-Lam", "llm(a)"]],
        },
        "if-term-yes-with-full-stop-is-false": {
            "reason": "`Yes.` means yes", "result": "T", "calls": [["c", "x"], ["t", "x"]],
            "keep": 3, "steps": [["C-Lam", "llm(t)"]],
        },
        "loop-step-index": {
            "reason": "the index counts", "result": "2", "calls": [["b", "go"], ["b", "1"]],
            "keep": 6, "steps": [["C-LoopBase", "tau"]],
        },
        "pair-then-fst": projects(7, "C-Fst"),
        "snd-of-pair-input": projects(0, "C-Snd"),
        "fst-of-string-is-error": { "reason": "it is a type error", "error": "compile" },
        "route-label-inside-sentence": falls_to_default("a label must be the whole reply"),
        "route-empty-reply": falls_to_default("an empty reply names no label"),
        "route-reply-is-fragment-of-label": falls_to_default("part of a label names none"),
        "guard-exhausted": guard_fails("null is not a value of the guard's type"),
        "guard-fallback-last": guard_fails("a value that failed the test is never a result"),
        "guard-raising-predicate-counts-as-false": {
            "reason": "a test's error is not a `false`", "error": "failed", "calls": [["a", "x"]],
            "keep": 2,
        },
    })
}

pub fn run(data: &Path, tally: &mut Tally) -> Fallible {
    let file: Value = serde_json::from_str(&read(&data.join("cases/machine-cases.json"))?)?;
    let differences = differences();
    for case in items(&file["cases"]) {
        let name = text(&case["name"]);
        let difference = &differences[name];
        if let Some(reason) = difference["reason"].as_str() {
            println!("  differs on purpose, {name}: {reason}");
        }
        let expected = expected(case, difference);
        tally.record(
            name,
            observe(case).map_err(|error| error.to_string()).and_then(|seen| {
                if !difference.is_null() && expected == self::expected(case, &Value::Null) {
                    return Err("it is listed as a difference, but is none".into());
                }
                if seen == expected {
                    Ok(())
                } else {
                    Err(format!("expected {expected}\n    but saw {seen}"))
                }
            }),
        );
    }
    Ok(())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A recorded value as Redexa has it: a pair is a list.
fn data(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(data).collect(),
        _ => value.get("pair").map_or_else(|| value.clone(), data),
    }
}

/// The record, in Redexa's terms, with a deliberate difference applied.
fn expected(case: &Value, difference: &Value) -> Value {
    let steps = items(&case["rules"]).iter().zip(items(&case["labels"])).map(|(rule, label)| {
        // Memory is labelled by its own read and write here, and not by `C-MemRet`.
        let label = if text(label).starts_with("mem(") { "tau" } else { text(label) };
        json!([text(rule).replace("C-LoopUnfold", "C-Loop"), label])
    });
    let kept = difference["keep"].as_u64().map_or(usize::MAX, |kept| kept as usize);
    let steps: Vec<_> =
        steps.take(kept).chain(items(&difference["steps"]).iter().cloned()).collect();
    let stored = case["store"].as_object().into_iter().flatten();
    let ending = if difference.get("result").or(difference.get("error")).is_some() {
        difference
    } else {
        case
    };
    json!({
        "result": ending.get("result").map(data),
        "error": ending["error"].as_str().map(|kind| kind.replace("oracle_error", "tool_failed")),
        "calls": data(difference.get("calls").unwrap_or(&case["calls"])),
        "steps": steps,
        "remembered": stored.filter(|(key, _)| key.starts_with("Memory(")).map(|(_, last)| last).collect::<Vec<_>>(),
    })
}

/// Writes a case's term as a program.
struct Translation<'a> {
    case: &'a Value,
    definitions: BTreeMap<String, String>,
}

impl Translation<'_> {
    fn program(case: &Value) -> String {
        let mut translation = Translation { case, definitions: BTreeMap::new() };
        let term = translation.term(&case["term"], "Str");
        let input = if case["input"].is_string() { "Str" } else { "(Str, Str)" };
        let definitions: String = translation.definitions.into_values().collect();
        format!("{definitions}flow main(input: {input}) = ({term})(input)")
    }

    fn define(&mut self, name: &str, definition: String) -> String {
        self.definitions.insert(name.into(), definition + "\n");
        name.into()
    }

    /// `output` is the type that the place needs from an agent.
    fn term(&mut self, term: &Value, output: &str) -> String {
        // The prefix keeps an oracle apart from a library function of the same name.
        let name = format!("o_{}", text(&term["name"]));
        let mut part = |field: &str| self.term(&term[field], "Str");
        match text(&term["op"]) {
            "lam" => self.define(&name, format!("agent {name}: Str -> {output} {{ repairs: 0 }}")),
            "tool" => {
                let output = match self.case["replies"][text(&term["name"])][0] {
                    Value::Number(_) => "Int",
                    Value::Bool(_) => "Bool",
                    _ => "Str",
                };
                self.define(&name, format!("tool {name}: Any -> {output} readonly"))
            }
            "compose" => {
                let stages = items(&term["stages"]);
                let stages = stages.iter().enumerate().map(|(at, stage)| {
                    self.term(stage, if at + 1 == stages.len() { output } else { "Str" })
                });
                format!("({})", stages.collect::<Vec<_>>().join(" >> "))
            }
            "if" => {
                let branches = [part("then"), part("else")].join(", ");
                format!("If({}, {branches})", self.check(&term["cond"]))
            }
            "loop" => {
                format!(
                    "Loop({}, \\x, i. {}, {})",
                    part("body"),
                    predicate(&term["until"]),
                    term["max_steps"]
                )
            }
            "pair" => format!("Pair({}, {})", part("first"), part("second")),
            "fst" => "Fst".into(),
            "snd" => "Snd".into(),
            "route" => {
                let classifier = part("classifier");
                let default = term["default"].is_object().then(|| format!(", {}", part("default")));
                let routes = items(&term["routes"]).iter();
                let routes = routes.map(|route| {
                    format!("{}: {},", route["label"], self.term(&route["term"], "Str"))
                });
                format!(
                    "Route({classifier}, {{ {} }}{})",
                    routes.collect::<String>(),
                    default.unwrap_or_default()
                )
            }
            "guard" => {
                let body = part("body");
                format!("Guard({body}, {}, {})", self.check(&term["check"]), term["retry"])
            }
            "memory" => {
                let body = part("body");
                let region = format!("history_{}", self.definitions.len());
                format!("Memory({body}, {})", self.define(&region, format!("memory {region}")))
            }
            unknown => format!("unknown_{unknown}"),
        }
    }

    fn check(&mut self, check: &Value) -> String {
        match check.get("term") {
            Some(term) => self.term(term, "Bool"),
            None => format!("\\x. {}", predicate(&check["pred"])),
        }
    }
}

fn predicate(test: &Value) -> String {
    let Some((form, operand)) = test.as_object().and_then(|test| test.iter().next()) else {
        return "unknown".into();
    };
    let joined = |operator| items(operand).iter().map(predicate).collect::<Vec<_>>().join(operator);
    match form.as_str() {
        "const" => operand.to_string(),
        "contains" => format!("contains(x, {operand})"),
        "min_length" => format!("length(x) >= {operand}"),
        "max_length" => format!("length(x) <= {operand}"),
        "step_at_least" => format!("i >= {operand}"),
        "raise" => format!("fail({operand})"),
        "not" => format!("!({})", predicate(operand)),
        "all" => format!("({})", joined(" && ")),
        "any" => format!("({})", joined(" || ")),
        unknown => format!("unknown_{unknown}"),
    }
}

/// What Redexa does with a case.
fn observe(case: &Value) -> Fallible<Value> {
    let sources = Sources::from(Translation::program(case).as_str());
    let program = match redexa_core::compile(sources.clone()) {
        Ok(program) => program,
        Err(problems)
            if problems.iter().all(|problem| {
                sources.text(problem.span).contains("Fst") || sources.text(problem.span) == "input"
            }) && case["error"] == "not_a_pair" =>
        {
            return Ok(
                json!({ "result": null, "error": "compile", "calls": [], "steps": [], "remembered": [] }),
            );
        }
        Err(problems) => return Err(render(&sources, &problems, false).into()),
    };
    let mut settings = Settings { schedule: Schedule::Sequential, ..Settings::default() };
    let start = |settings: &Settings| -> Fallible<Run> {
        let input = serde_json::from_value(data(&case["input"]))?;
        Ok(Run::start(
            run::plan(program.clone(), settings.clone())?,
            Start { input, ..Start::default() },
        )?)
    };
    // The recorded limit counts only the calculus's steps, so a first run converts it to all steps.
    if let Some(limit) = case["step_limit"].as_u64() {
        let ends = trace(case, start(&settings)?)?.1;
        settings.step_limit = *ends.get(limit as usize - 1).ok_or("the limit is never reached")?;
    }
    Ok(trace(case, start(&settings)?)?.0)
}

/// Steps a run to its end. It also gives how many steps of any kind each listed step ends.
fn trace(case: &Value, mut run: Run) -> Fallible<(Value, Vec<u64>)> {
    let (mut steps, mut calls, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    let mut used = HashMap::new();
    let mut in_predicate = false;
    loop {
        let ticket = match run.step() {
            Err(Poll::Stopped) => break,
            Err(Poll::Call(ticket)) => ticket,
            Err(Poll::Wait) => return Err("the run waits, with no call in flight".into()),
            Err(_) => continue,
            Ok(transition) => {
                let Step { rule, label, .. } = transition.describe(run.machine().program());
                // A predicate is one step of the record, which has no `C-IfRet` after it.
                let listed = rule.is_in_calculus()
                    && !matches!(rule, Rule::Generic | Rule::Halt)
                    && !(rule == Rule::IfRet && in_predicate);
                if listed {
                    let silent = label == "τ" || label.starts_with("mem(");
                    steps.push(json!([
                        rule,
                        if silent { "tau".into() } else { label.replace("(o_", "(") }
                    ]));
                    ends.push(run.machine().steps());
                }
                in_predicate = rule == Rule::Beta || in_predicate && !listed;
                continue;
            }
        };
        let call = run.call(ticket).ok_or("a ticket has no call")?;
        let name = call.name.trim_start_matches("o_").to_owned();
        let turn = used.entry(name.clone()).and_modify(|turn| *turn += 1).or_insert(0);
        let scripted = &case["replies"][&name][*turn];
        calls.push(json!([name, call.argument]));
        let reply = match (call.kind, scripted["raise"].as_str()) {
            _ if scripted.is_null() => Failure::new("out of replies").into(),
            (_, Some(message)) => {
                // The record lists no step for a call that fails.
                steps.pop();
                Failure::new(message).into()
            }
            (CallKind::Model(_), _) => Reply::Text(text(scripted).into()),
            _ => Reply::Value(serde_json::from_value(data(scripted))?),
        };
        run.reply(ticket, reply, 0);
    }
    let outcome = run.outcome();
    let error = outcome.error.map(|error| error.kind);
    // The record keeps the last result of each `Memory`, which here is the end of its history.
    let store = json!(outcome.store);
    let histories = store.as_object().into_iter().flat_map(|regions| regions.values());
    let remembered: Vec<_> =
        histories.filter_map(|history| items(history).last()?.get("content")).collect();
    let seen = json!({
        "result": outcome.value, "error": error, "calls": calls, "steps": steps,
        "remembered": remembered,
    });
    Ok((seen, ends))
}
