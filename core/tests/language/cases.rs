//! Runs the programs in `tests/language`. A case shows its findings; an accepted one then shows its
//! type and its run under the mock, and its result must have that type.
//!
//! Comments in a case steer it:
//!
//! - `// input: JSON` is the input. Without it, one is sampled from the type.
//! - `// replies name: [JSON, …]` scripts an agent, a tool or `approve`.
//! - `// show derivations` and `// show mentions` ask for those.

use std::sync::Arc;

use redexa_core::diagnostic::locate;
use redexa_core::handler::Mock;
use redexa_core::machine::{CallKind, EventKind, Reply, Settings};
use redexa_core::program::Program;
use redexa_core::run::{Poll, Run, Start, plan};
use redexa_core::types::Type;
use redexa_core::value::Value;
use redexa_core::{CheckOptions, Checked, check};

use crate::fixture::check_fixtures;

macro_rules! suites {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check_fixtures(concat!("../../tests/language/", stringify!($name), ".txt"), outcome);
        }
    )*};
}

suites!(
    constructs,
    definitions,
    derivations,
    effects,
    expressions,
    flows,
    handlers,
    patterns,
    trust
);

fn directives<'s>(source: &'s str, start: &'s str) -> impl Iterator<Item = &'s str> {
    source.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(start))
}

fn outcome(source: &str) -> String {
    let shows = |what| directives(source, "show ").any(|shown| shown == what);
    let (derivations, mentions) = (shows("derivations"), shows("mentions"));
    let options = CheckOptions { derivations, mentions, ..CheckOptions::default() };
    let mut checked = check(source.into(), &options);
    checked.diagnostics.retain(|diagnostic| !diagnostic.code.starts_with(['L', 'S']));
    let mut lines = findings(&checked);
    lines.extend(checked.derivations.iter().map(|tree| tree.to_string().trim_end().to_owned()));
    lines.extend(checked.mentions.iter().map(|mention| {
        let defined = mention.definition.map(|span| format!(", defined at byte {}", span.start));
        let text = checked.sources.text(mention.span);
        format!("`{text}`: {}{}", mention.ty, defined.unwrap_or_default())
    }));
    if let Checked { program: Some(program), ty: Some(ty), analysis: Some(analysis), .. } = checked
    {
        lines.push(format!("type {ty} ! {}", analysis.effects.notation));
        lines.extend(analysis.policies.iter().map(|it| format!("{:?}: {}", it.verdict, it.clause)));
        run(&program, source, &mut lines);
    }
    lines.join("\n") + "\n"
}

fn findings(checked: &Checked) -> Vec<String> {
    let mut lines = Vec::new();
    for (found, located) in
        checked.diagnostics.iter().zip(locate(&checked.sources, &checked.diagnostics))
    {
        let marked = checked.sources.text(found.span).lines().next().unwrap_or_default();
        lines.push(format!(
            "{} at {} ‹{marked}›: {}",
            found.code, located.place.line, found.message
        ));
        for ((span, note), related) in found.related.iter().zip(&located.related) {
            lines.push(format!(
                "  at {} ‹{}›: {note}",
                related.place.line,
                checked.sources.text(*span)
            ));
        }
        lines.extend(found.hint.iter().map(|hint| format!("  hint: {hint}")));
    }
    lines
}

fn run(program: &Arc<Program>, source: &str, lines: &mut Vec<String>) {
    let script = |mock: Mock, directive: &str| {
        let (name, replies) = directive.split_once(": ").unwrap();
        let reply = |value: &Value| match value {
            Value::Bool(granted) if name == "approve" => Reply::Approved(*granted),
            _ => Reply::Value(value.clone()),
        };
        mock.script(name, Value::from_json(replies).unwrap().as_list().unwrap().iter().map(reply))
    };
    let mock = directives(source, "replies ").fold(Mock::new(1), script);
    let given = directives(source, "input: ").next().map(|json| Value::from_json(json).unwrap());
    let input = given.unwrap_or_else(|| match program.input.as_deref() {
        None | Some([]) => Value::Unit,
        Some([only]) => only.sample(1),
        Some(several) => Type::tuple(several.iter().cloned()).sample(1),
    });
    let plan = plan(program.clone(), Settings::default()).unwrap();
    let mut run = Run::start(plan, Start { input, ..Start::default() }).unwrap();
    run.watch();
    loop {
        let poll = run.poll(u32::MAX);
        let unsent = |kind| matches!(kind, EventKind::Handled | EventKind::Denied);
        let events = run.take_events().into_iter().filter(|event| unsent(event.kind));
        lines.extend(
            events.map(|event| format!("{:?} {}", event.kind, event.action).to_lowercase()),
        );
        match poll {
            Poll::Call(ticket) => {
                let call = run.call(ticket).unwrap();
                lines.push(format!("call {}({})", call.name, call.argument.to_json()));
                if let CallKind::Model(request) = call.kind {
                    let request = serde_json::to_value(request).unwrap();
                    let first = &request["messages"][0];
                    lines.extend(
                        (first["role"] == "system")
                            .then(|| format!("  system {}", first["content"])),
                    );
                }
                let reply = mock.reply(program, &call);
                run.reply(ticket, reply, 0);
            }
            Poll::Stopped => break,
            _ => assert_ne!(poll, Poll::Wait),
        }
    }
    let outcome = run.outcome();
    lines.extend(outcome.error.map(|error| format!("error {}: {}", error.kind, error.message)));
    lines.extend(outcome.value.map(|value| {
        assert!(program.output.admits(&value), "{source} gave {}", value.to_json());
        format!("value {}", value.to_json())
    }));
}
