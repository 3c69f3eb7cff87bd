//! What the checker knows before the run: problems, type, effects, cost and verdicts.

use redexa_core::Checked;
use redexa_core::behaviour::{Analysis, Bound, Verdict};
use redexa_core::diagnostic::{Diagnostic, Severity, locate};
use redexa_core::source::{Sources, Span};
use yew::prelude::*;

use super::format::{count, dollars, plural};
use super::{fact, pane};
use crate::prose::prose;

/// The most problems that are listed. The editor underlines them all.
const LISTED: usize = 50;

pub fn checks(checked: &Checked, on_pick: Callback<Span>) -> Html {
    let problems = &checked.diagnostics;
    let errors = problems.iter().filter(|it| it.severity == Severity::Error).count();
    let verdict = match errors {
        0 => html! { <span><span class="badge good">{"checked"}</span></span> },
        _ => html! { <span><span class="badge bad">{plural(errors as u64, "error")}</span></span> },
    };
    let body = html! {
        <>
            {list(problems, &checked.sources, &on_pick)}
            if let (Some(ty), Some(analysis)) = (&checked.ty, &checked.analysis) {
                {facts(&ty.to_string(), analysis)}
            }
        </>
    };
    pane("Before the run", "checks", verdict, body)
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
        html! {
            <li>
                <button class={classes!("problem", severity)} onclick={on_pick.reform(move |_| span)}>
                    <small>{format!("{severity} {} at line {}, column {}", it.code, place.line, place.column)}</small>
                    <span>{prose(&it.message)}</span>
                    if let Some(hint) = &it.hint {
                        <span class="note">{"hint: "}{prose(hint)}</span>
                    }
                    for related in located.related {
                        <span class="note">{format!("line {}: ", related.place.line)}{prose(&related.message)}</span>
                    }
                </button>
            </li>
        }
    });
    html! { if !problems.is_empty() { <ul class="problems" aria-label="Problems">{for items}</ul> } }
}

fn facts(ty: &str, Analysis { effects, cost, policies, .. }: &Analysis) -> Html {
    let tags = html! {
        <>
            for tag in &effects.tags {
                <span class="badge accent">{tag.as_str()}</span>
            }
            if effects.tags.is_empty() {
                <span class="badge good">{"pure"}</span>
            }
            <code class="note">{effects.escaping.join(", ")}</code>
        </>
    };
    let verdicts = policies.iter().map(|policy| {
        let (word, tint, title) = match policy.verdict {
            Verdict::Proved => ("proved", "good", "It holds on every run."),
            Verdict::Residual => ("residual", "warn", "It is checked before each action."),
            Verdict::Violated => ("violated", "bad", "A path in the program breaks it."),
        };
        html! { <li><span class={classes!("badge", tint)} {title}>{word}</span><code>{policy.clause.as_str()}</code></li> }
    });
    html! {
        <dl class="facts">
            {fact("Type", html! { <code>{ty}</code> })}
            {fact("Effects", tags)}
            {fact("At most", bound(cost))}
            if !policies.is_empty() {
                {fact("Policy", html! { <ul>{for verdicts}</ul> })}
            }
        </dl>
    }
}

fn bound(cost: &Bound) -> Html {
    let words = |calls: Option<u64>, tokens: Option<u64>, usd: Option<f64>| {
        let calls = calls.map_or("unbounded calls".into(), |calls| plural(calls, "call"));
        let tokens =
            tokens.map_or("tokens unknown".into(), |tokens| format!("{} tokens", count(tokens)));
        format!("{calls} · {tokens} · {}", usd.map_or("price unknown".into(), dollars))
    };
    let total = match (cost.tokens, cost.calls, cost.output_tokens) {
        (None, Some(calls), Some(output)) => {
            format!(
                "{} · {} tokens out · input and price unknown",
                plural(calls, "call"),
                count(output)
            )
        }
        _ => words(cost.calls, cost.tokens, cost.usd),
    };
    if cost.breakdown.is_empty() {
        return html! { {total} };
    }
    html! {
        <details>
            <summary>{total}</summary>
            <ul>
                for stage in &cost.breakdown {
                    <li><code>{stage.agent.as_str()}</code>{" "}<span class="note">{words(stage.calls, stage.tokens, stage.usd)}</span></li>
                }
            </ul>
        </details>
    }
}
