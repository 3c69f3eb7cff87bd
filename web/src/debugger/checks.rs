//! What the checker knows before the run: problems, type, effects, cost and verdicts.

use redexa_core::behaviour::{Analysis, Bound, Effects, Stage};
use redexa_core::diagnostic::{Diagnostic, Severity, locate};
use redexa_core::program::{ActionKind, Agent, Program};
use redexa_core::source::{Sources, Span};
use redexa_core::types::Type;
use yew::prelude::*;

use super::Debugger;
use super::control::Fold;
use super::format::{count, dollars, plural};
use super::monitor::Monitor;
use super::parts::{Send, badge, fact, note, pane, text, unbroken};
use crate::prose::prose;

/// The most problems, actions, agents and clauses that are listed. The editor underlines every problem.
const LISTED: usize = 50;
/// The most actions that are named beside the effects.
const NAMED: usize = 8;

impl Debugger {
    pub(super) fn checks(&self, on_pick: Callback<Span>, send: &Send) -> Html {
        let (checked, problems) = (&self.checked, &self.checked.diagnostics);
        let verdict = match problems.iter().filter(|it| it.severity == Severity::Error).count() {
            0 => badge("good", "checked"),
            errors => badge("bad", &plural(errors as u64, "error")),
        };
        let facts = checked.ty.as_ref().zip(checked.analysis.as_ref()).map(|(ty, analysis)| {
            let control = &self.control;
            let fold = |fold, summary, more: &dyn Fn() -> Html| control.fold(fold, summary, more, send);
            let Analysis { effects, cost, policies, .. } = analysis;
            let ty = html! { <code>{unbroken(&ty.to_string())}</code> };
            let bound = match cost.breakdown[..] {
                [] => total(cost).into(),
                _ => fold(Fold::Cost, total(cost).into(), &|| shares(cost, checked.program.as_deref())),
            };
            let clauses = policies.iter().take(LISTED).enumerate().map(|(index, policy)| {
                let monitor = Monitor::of(policy, self.session());
                fold(Fold::Monitor(index), monitor.summary(), &|| monitor.details())
            });
            html! {
                <dl class="facts">
                    {fact("Type", fold(Fold::Derivation, ty, &|| control.proofs.view(&checked.sources)))}
                    {fact("Effects", fold(Fold::Effects, tags(effects), &|| behaviour(effects)))}
                    {fact("At most", bound)}
                    {(!policies.is_empty()).then(|| fact("Policy", clauses.collect()))}
                </dl>
            }
        });
        let body = html! { <><div>{list(problems, &checked.sources, &on_pick)}</div>{facts}</> };
        pane("Before the run", "checks", html! { <span>{verdict}</span> }, body)
    }
}

fn list(problems: &[Diagnostic], sources: &Sources, on_pick: &Callback<Span>) -> Html {
    let problems = &problems[..problems.len().min(LISTED)];
    let items = problems.iter().zip(locate(sources, problems)).map(|(it, located)| {
        let (span, place) = (it.span, located.place);
        let severity = match it.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
        };
        let file = sources.files.get(span.file as usize).filter(|_| sources.files.len() > 1);
        let file = file.map(|file| format!(" of {}", file.name)).unwrap_or_default();
        let hint = it.hint.iter().map(|hint| format!("hint: {hint}"));
        let related = located.related.iter().map(|it| format!("line {}: {}", it.place.line, it.message));
        html! {
            <li>
                <button class={classes!("problem", severity)} onclick={on_pick.reform(move |_| span)}>
                    <small>{format!("{severity} {} at line {}, column {}{file}", it.code, place.line, place.column)}</small>
                    <span>{prose(&it.message)}</span>
                    for remark in hint.chain(related) {
                        <span class="note">{prose(&remark)}</span>
                    }
                </button>
            </li>
        }
    });
    html! { if !problems.is_empty() { <ul class="problems" aria-label="Problems">{for items}</ul> } }
}

/// An action's name, which lights its uses.
fn name(action: &str) -> Html {
    html! { <code class="name" data-action={action.to_string()}>{action}</code> }
}

fn tags(Effects { tags, escaping, .. }: &Effects) -> Html {
    let pure = tags.is_empty().then(|| badge("good", "pure"));
    let names = escaping.iter().take(NAMED).map(|action| name(action));
    let rest = escaping.len().checked_sub(NAMED + 1).map(|rest| format!("and {} more", rest + 1));
    let tags = tags.iter().take(LISTED).map(|tag| badge("accent", tag)).chain(pure);
    tags.chain(names).chain(rest.map(|rest| text("span", "note", &rest))).collect()
}

fn behaviour(Effects { escaping, requested, notation, deterministic, .. }: &Effects) -> Html {
    let handled = requested.iter().filter(|action| !escaping.contains(action)).take(LISTED);
    let handled: Vec<_> = handled.map(|action| format!("`{action}`")).collect();
    let remarks = [
        Some(format!("Its behaviour is `{notation}`.")),
        (!handled.is_empty()).then(|| format!("Handlers answer {}.", handled.join(", "))),
        deterministic.then(|| "The input and the store decide the result.".into()),
    ];
    remarks.iter().flatten().map(|remark| note(remark)).collect()
}

fn total(cost: &Bound) -> String {
    let calls = cost.calls.map_or("unbounded calls".into(), |calls| plural(calls, "call"));
    match (cost.tokens, cost.output_tokens, cost.usd) {
        _ if cost.breakdown.is_empty() => calls,
        (Some(tokens), _, usd) => {
            let price = usd.map_or("price unknown".into(), dollars);
            format!("{calls} · {} tokens · {price}", count(tokens))
        }
        (None, Some(out), _) => {
            format!("{calls} · {} tokens out · input and price unknown", count(out))
        }
        (None, None, _) => calls,
    }
}

fn shares(cost: &Bound, program: Option<&Program>) -> Html {
    let known = |figure: Option<String>| {
        figure.map_or_else(|| text("td", "note", "unknown"), |it| text("td", "", &it))
    };
    let row = |head: Html, calls: Option<String>, tokens: Option<u64>, usd: Option<f64>| {
        let cells = [calls, tokens.map(count), usd.map(dollars)].map(known);
        html! { <tr><th scope="row">{head}</th>{for cells}</tr> }
    };
    let stages = cost.breakdown.iter().take(LISTED).map(|stage| {
        let head = html! { <>{name(&stage.agent)}{text("small", "", &why(stage, program))}</> };
        row(head, stage.calls.map(count), stage.tokens, stage.usd)
    });
    let none = || Some(String::new());
    let remarks = [
        Some("These are the agents on the costliest path, with every loop and retry used up.".into()),
        cost.input_tokens.is_none().then(|| {
            "To bound an agent’s input, give it `max_input_bytes` or a `model` with a known window.".into()
        }),
        cost.seconds.map(|seconds| format!("It waits at most {} s.", count(seconds.ceil() as u64))),
    ];
    html! {
        <>
            <table class="shares">
                <thead><tr>{for ["Agent", "Calls", "Tokens", "Price"].map(|it| text("th", "", it))}</tr></thead>
                <tbody>{for stages}</tbody>
                <tfoot>
                    {row("All input".into(), none(), cost.input_tokens, cost.input_usd)}
                    {row("All output".into(), none(), cost.output_tokens, cost.output_usd)}
                </tfoot>
            </table>
            {for remarks.iter().flatten().map(|remark: &String| note(remark))}
        </>
    }
}

/// What one use of an agent may cost, which explains calls that the source does not show.
fn why(stage: &Stage, program: Option<&Program>) -> String {
    let action = program.and_then(|it| it.actions.iter().find(|it| it.name == stage.agent));
    let Some((ActionKind::Model(agent), output)) = action.map(|it| (&it.kind, &it.output)) else {
        return String::new();
    };
    let turns = match agent.max_steps {
        _ if agent.tools.is_empty() => "1 call".into(),
        Agent::UNBOUNDED => "any number of turns".into(),
        turns => plural(turns.into(), "turn"),
    };
    let repairs = match agent.repairs {
        // Any text is a `Str`, so such a reply never needs one.
        repairs if repairs == 0 || *output.bare() == Type::Str => String::new(),
        repairs => format!(" and {} if a reply lacks its type", plural(repairs.into(), "repair")),
    };
    let model = stage.model.as_ref().map(|model| format!(", on {model}")).unwrap_or_default();
    let tokens = count(agent.max_tokens.into());
    format!("Each use is {turns}{repairs}, with up to {tokens} tokens out a call{model}.")
}
