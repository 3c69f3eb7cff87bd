//! The machine's state on show: the continuation, and the other registers.

use redexa_core::machine::{Branch, FrameView, State};
use yew::prelude::*;

use super::format::{clip, plural, pretty, spent};
use super::parts::{fact, note, pane, text};
use super::pointing::place;
use super::session::Session;

/// The most frames of a branch, branches of a fork, and variables that are drawn.
const FRAMES: usize = 40;
const BRANCHES: usize = 8;
const NAMES: usize = 40;

/// K: a stack of frames, or a tree of them while branches run.
pub fn continuation(run: Option<(&Session, &State)>) -> Html {
    let body = match run
        .and_then(|(session, state)| Some((session, state, state.branches.first()?)))
    {
        Some((session, state, root)) => stack(session, state, root),
        None => note(
            "What is left to do piles up here as frames, each with a hole for the value that it waits for.",
        ),
    };
    pane("Continuation", "continuation", text("span", "", "K, innermost first"), body)
}

fn stack(session: &Session, state: &State, branch: &Branch) -> Html {
    let children = state.branches.iter().filter_map(|child| {
        child.parent.filter(|(parent, _)| *parent == branch.id).map(|(_, place)| (place + 1, child))
    });
    let children: Vec<_> = children.collect();
    let is_forked =
        |it: &Branch| it.frames.first().is_some_and(|frame| frame.name.starts_with("Pair"));
    let hidden = branch.hidden + branch.frames.len().saturating_sub(FRAMES);
    html! {
        <>
            if !children.is_empty() {
                <div class="branches drawn" role="group" aria-label="Branches" tabindex="0">
                    for (place, child) in children.iter().take(BRANCHES) {
                        <div class="branch" role="group" aria-label={format!("Branch {place}")}>
                            {note(&format!("Branch {place}"))}
                            {(!is_forked(child)).then(|| text("code", "", &clip(&child.control, 48)))}
                            {stack(session, state, child)}
                        </div>
                    }
                    {(children.len() > BRANCHES).then(|| note("and more"))}
                </div>
            }
            <ol>{for branch.frames.iter().take(FRAMES).map(|it| frame(session, it))}</ol>
            {(hidden > 0).then(|| note(&format!("and {} further out", plural(hidden as u64, "frame"))))}
        </>
    }
}

fn frame(session: &Session, frame: &FrameView) -> Html {
    let mut pieces = frame.context.split('□');
    let types = match session.typing.frame(session.program(), frame).map(|ty| Some(clip(&ty?, 60)))
    {
        [Some(hole), _] if frame.name == "HaltK" => hole,
        [Some(hole), Some(result)] => format!("{hole} → {result}"),
        [Some(hole), None] => format!("□: {hole}"),
        _ => String::new(),
    };
    html! {
        <li class="frame" data-span={(frame.name != "HaltK").then(|| place(frame.span))}>
            {text("strong", "", frame.name)}
            {frame.note.as_deref().map(|left| text("span", "left", left))}
            <code>
                {pieces.next()}
                for piece in pieces {
                    {text("span", "hole", "□")}{piece}
                }
            </code>
            <small title="The type of the hole, and of the frame once the hole is filled">{types}</small>
        </li>
    }
}

/// C, E, σ and c, of the branch that last moved.
pub fn registers(session: &Session, state: &State) -> Html {
    let branch = session.timeline.machine().last().map(|step| step.branch);
    let moved = state.branches.iter().find(|it| Some(it.id) == branch).or(state.branches.first());
    let (control, env) = moved.map_or(("", &[][..]), |it| (&it.control, &it.env));
    let empty = || text("span", "note", "empty");
    let names = html! {
        <ul>
            for (name, value) in env.iter().take(NAMES) {
                <li><code>{text("b", "", name)}{" = "}{value}</code></li>
            }
        </ul>
    };
    let store = Some(pretty(&state.store)).filter(|text| !["{}", "()"].contains(&&**text));
    let body = html! {
        <dl class="facts">
            {fact("C control", text("code", "", control))}
            {fact("E names", if env.is_empty() { empty() } else { names })}
            {fact("σ store", store.map_or_else(empty, |store| text("pre", "", &store)))}
            {fact("c cost", spent(&state.cost).into())}
        </dl>
    };
    pane("State", "registers", Html::default(), body)
}
