//! The machine's state on show: the continuation, the other registers, and the step.

use redexa_core::machine::{Branch, FrameView, State};
use redexa_core::run::{Cost, Rule};
use redexa_core::source::Span;
use yew::prelude::*;

use super::format::{count, dollars, plural, pretty};
use super::{fact, pane};
use crate::prose::prose;

/// How many transitions the strip shows before the current one, and after it.
const NEIGHBOURS: usize = 12;

/// K: a stack of frames, or a tree of them while branches run.
pub fn continuation(state: Option<&State>, on_point: &Callback<Option<Span>>) -> Html {
    let body = match state.and_then(|state| Some((state, state.branches.first()?))) {
        Some((state, root)) => stack(state, root, on_point),
        None => html! {
            <p class="note">{"What is left to do piles up here as frames, each with a hole for the value that it waits for."}</p>
        },
    };
    pane("Continuation", "continuation", html! { <span>{"K, innermost first"}</span> }, body)
}

fn stack(state: &State, branch: &Branch, on_point: &Callback<Option<Span>>) -> Html {
    let children = state.branches.iter().filter_map(|child| {
        child.parent.filter(|(parent, _)| *parent == branch.id).map(|(_, place)| (place, child))
    });
    let children: Vec<_> = children.collect();
    html! {
        <>
            if !children.is_empty() {
                <div class="branches">
                    for (place, child) in children {
                        <div class="branch" role="group" aria-label={format!("Branch {}", place + 1)}>
                            <p><span class="note">{format!("Branch {}", place + 1)}</span><br /><code>{&child.control}</code></p>
                            {stack(state, child, on_point)}
                        </div>
                    }
                </div>
            }
            <ol>{for branch.frames.iter().map(|it| frame(it, on_point))}</ol>
            if branch.hidden > 0 {
                <p class="note">{format!("and {} further out", plural(branch.hidden as u64, "frame"))}</p>
            }
        </>
    }
}

fn frame(frame: &FrameView, on_point: &Callback<Option<Span>>) -> Html {
    let span = frame.span;
    let mut pieces = frame.context.split('□');
    html! {
        <li class="frame" onmouseenter={on_point.reform(move |_| Some(span))} onmouseleave={on_point.reform(|_| None)}>
            <strong>{frame.name}</strong>
            <span class="note">{frame.note.as_deref()}</span>
            <code>
                {pieces.next()}
                for piece in pieces {
                    <span class="hole">{"□"}</span>{piece}
                }
            </code>
        </li>
    }
}

/// C, E, σ and c, of the branch that last moved.
pub fn registers(state: Option<&State>, branch: Option<u32>) -> Html {
    let moved = state.and_then(|state| {
        state.branches.iter().find(|it| Some(it.id) == branch).or(state.branches.first())
    });
    let empty = || html! { <span class="note">{"empty"}</span> };
    let env = moved.filter(|it| !it.env.is_empty()).map_or_else(empty, |moved| {
        html! {
            <ul>
                for (name, value) in &moved.env {
                    <li><code><b>{name}</b>{" = "}{value}</code></li>
                }
            </ul>
        }
    });
    let store =
        state.map(|state| pretty(&state.store)).filter(|text| !["{}", "()"].contains(&&**text));
    let control = moved.map_or(
        html! { <span class="note">{"not started"}</span> },
        |it| html! { <code>{&it.control}</code> },
    );
    let body = html! {
        <dl class="facts">
            {fact("C control", control)}
            {fact("c cost", html! { {spent(&state.map(|state| state.cost).unwrap_or_default())} })}
            {fact("E names", env)}
            {fact("σ store", store.map_or_else(empty, |store| html! { <pre>{store}</pre> }))}
        </dl>
    };
    pane("State", "registers", Html::default(), body)
}

/// A cost in words.
pub fn spent(cost: &Cost) -> String {
    let about = if cost.estimated > 0 { "about " } else { "" };
    let tokens = count(cost.input_tokens + cost.output_tokens);
    let mut text = format!("{} · {about}{tokens} tokens", plural(cost.calls, "call"));
    if cost.unpriced == 0 && cost.picodollars > 0 {
        text += &format!(" · {}", dollars(cost.picodollars as f64 / 1e12));
    }
    text
}

/// The rule of the step on show, with what it does.
pub fn step(state: Option<&State>) -> Html {
    html! {
        <div class="step" role="group" aria-label="Current step" tabindex="0">
            if let Some(step) = state.and_then(|state| state.last.as_ref()) {
                <p>
                    <span class="badge accent">{step.rule.name()}</span>
                    if step.label != "τ" {
                        <span class="badge warn">{&step.label}</span>
                    }
                    {prose(step.rule.meaning())}
                </p>
                <code class="note">{step.rule.form()}</code>
            } else {
                <p>{"Press "}<b>{"Step"}</b>{" for one transition, or "}<b>{"Run"}</b>{" to go to the end."}</p>
                <p class="note">{"Click a line's number to stop there."}</p>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct StripProps {
    /// Some steps, each with its number.
    steps: Vec<(usize, Rule)>,
    cursor: usize,
    on_seek: Callback<usize>,
}

/// The transitions around the cursor, as a chain of arrows.
pub fn transitions(rules: &[Rule], cursor: usize, on_seek: Callback<usize>) -> Html {
    let numbered = (1..).zip(rules.iter().copied()).skip(cursor.saturating_sub(NEIGHBOURS));
    let steps: Vec<_> = numbered.take(2 * NEIGHBOURS).collect();
    html! { if !steps.is_empty() { <Strip {steps} {cursor} {on_seek} /> } }
}

#[component]
fn Strip(StripProps { steps, cursor, on_seek }: &StripProps) -> Html {
    let strip = use_node_ref();
    use_effect_with((strip.clone(), *cursor), |(strip, _)| super::reveal(strip, "[aria-current]"));
    html! {
        <ol class="transitions" aria-label="Transitions" ref={strip}>
            for &(step, rule) in steps {
                <li key={step} class={classes!((step > *cursor).then_some("ahead"))}>
                    <button
                        aria-current={(step == *cursor).then_some("step")}
                        tabindex={if step == (*cursor).max(1) { "0" } else { "-1" }}
                        onclick={on_seek.reform(move |_| step)}
                    >
                        {rule.name()}
                    </button>
                </li>
            }
        </ol>
    }
}
