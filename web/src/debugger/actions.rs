//! The run's dealings with the world: the Actions pane, and its trace.

use redexa_core::model::{ModelRequest, Role};
use redexa_core::run::{Event, EventKind};
use yew::prelude::*;

use super::breakpoints::Breakpoint;
use super::control::{Command, Control, Fold, Panel, Tab};
use super::editor::open_picked;
use super::format::{count, plural, pretty};
use super::parts::{Send, badge, button, fact, note, on_toggle, pane_with, press, text};
use super::pointing::place;
use super::session::Session;
use super::settings::Mode;
use super::trace::{Action, KEPT_ACTIONS, is_rejection};
use super::{Debugger, charts};

/// The most requests that are listed at once.
const SHOWN: usize = 30;

impl Debugger {
    pub(super) fn actions(&self, send: &Send) -> Html {
        let control = &self.control;
        let tabs = [("Trace", Tab::Trace), ("Waterfall", Tab::Waterfall), ("Cost", Tab::Cost)];
        let tabs = html! {
            for (name, tab) in tabs {
                <button class="quiet tab" aria-pressed={(control.tab == tab).to_string()} onclick={press(send, Command::Tab(tab))}>
                    {name}
                </button>
            }
        };
        let bound = self.checked.analysis.as_ref().map(|analysis| &analysis.cost);
        let body = match (self.session(), control.tab) {
            (session, Tab::Cost) => bound.map(|bound| charts::cost(session, bound)),
            (Some(session), _) => requests(control, session, self.settings.mode, send),
            (None, _) => None,
        };
        let body = body.unwrap_or_else(|| {
            note("Model calls, tools, memory and approvals appear here as they are requested.")
        });
        let onchange = |event: web_sys::Event| open_picked(&event.target_unchecked_into());
        let footer = html! {
            <footer>
                {(!control.originals.is_empty()).then(|| button("quiet", "Undo fork", press(send, Command::Unfork)))}
                <label class="file">
                    {"Open journal"}<input type="file" {onchange} />
                </label>
                {self.session().map(|_| button("quiet", "Save journal", press(send, Command::SaveJournal)))}
            </footer>
        };
        pane_with("Actions", "actions", tabs, body, footer)
    }
}

/// The last requests up to the step on show, if there are any.
fn requests(control: &Control, session: &Session, mode: Mode, send: &Send) -> Option<Html> {
    let made = session.actions_by(session.cursor());
    let first = made.len().checked_sub(1)?.saturating_sub(SHOWN - 1);
    let earlier = first.checked_sub(1).map(|last| {
        let label = format!("Go back to the {}", plural(first as u64, "earlier request"));
        button("quiet earlier", &label, press(send, Command::Seek(made[last].step())))
    });
    let list = if control.tab == Tab::Waterfall {
        let is_flipped = control.open.contains(&Fold::OtherAxis);
        let is_real = mode == Mode::Endpoint || control.wiring.over_http() > 0;
        let flip = press(send, Command::Open(Fold::OtherAxis, !is_flipped));
        charts::waterfall(session, &made[first..], is_real != is_flipped, flip)
    } else {
        html! { <ol>{for (first..made.len()).map(|index| row(control, session, index, send))}</ol> }
    };
    let is_full = made.len() == KEPT_ACTIONS;
    let full =
        is_full.then(|| note(&format!("Only the first {} are kept.", count(made.len() as u64))));
    Some(html! { <>{earlier}{list}{full}</> })
}

fn row(control: &Control, session: &Session, index: usize, send: &Send) -> Html {
    let (action, cursor) = (&session.actions[index], session.cursor());
    let (name, is_open) = (action.name(), control.open.contains(&Fold::Action(index)));
    let is_edited = session.edited.as_ref() == Some(action.id()) && action.has_reply(cursor);
    let events = action.events_by(cursor).iter().map(|(_, event)| event);
    // An approval's `commit` is only that the question was put, so it would mislead beside a no.
    let is_rejected = events.clone().any(is_rejection);
    let badges = events.filter(|it| !is_rejected || it.kind != EventKind::Commit).map(describe);
    let badges = badges.chain(is_edited.then_some(("edited", "accent")));
    html! {
        <li class="action" key={index} data-span={place(action.span)} data-action={name.to_string()}>
            <details open={is_open} ontoggle={on_toggle(send, Fold::Action(index))}>
                <summary>{text("code", "", name)}{for badges.map(|(word, tint)| badge(tint, word))}</summary>
                {is_open.then(|| details(control, action, index, cursor, send))}
            </details>
            {(!action.streamed.is_empty()).then(|| text("pre", "streaming", &pretty(&action.streamed.as_str().into())))}
        </li>
    }
}

/// An event's name and its tint.
pub fn describe(event: &Event) -> (&'static str, &'static str) {
    match event.kind {
        EventKind::Request => ("request", ""),
        EventKind::Handled => ("handled", "accent"),
        EventKind::Denied => ("denied", "bad"),
        EventKind::Commit => ("commit", "warn"),
        EventKind::Result => ("result", "good"),
        EventKind::Failed if is_rejection(event) => ("rejected", "bad"),
        EventKind::Failed => ("failed", "bad"),
        EventKind::Cancelled => ("cancelled", ""),
    }
}

fn details(control: &Control, action: &Action, index: usize, cursor: usize, send: &Send) -> Html {
    let events = action.events_by(cursor);
    // A model's prompt already holds its argument.
    let has_prompt = events.iter().any(|(_, event)| event.request.is_some());
    let stop = Breakpoint::Action(action.name().clone());
    let title = format!("Stop at each request of {}", action.name());
    html! {
        <>
            <dl class="facts">{for events[usize::from(has_prompt)..].iter().map(|it| facts(&it.1))}</dl>
            {action.is_abridged.then(|| note("Its long texts were dropped, to make room for later requests."))}
            <p class="buttons">
                {action.has_reply(cursor).then(|| button("", "Edit the reply and fork", press(send, Command::Show(Some(Panel::Fork(index))))))}
                {button("quiet", "Go to its step", press(send, Command::Seek(action.step())))}
                {control.breakpoints.switch(stop, "Stop here", &title, send)}
            </p>
        </>
    }
}

/// What an event tells of its action.
pub fn facts(event: &Event) -> Html {
    let name = if event.kind == EventKind::Request { "argument" } else { describe(event).0 };
    let value = event.value.as_ref().map(|value| {
        let is_error = matches!(event.kind, EventKind::Denied | EventKind::Failed);
        fact(
            name,
            text("pre", "", &pretty(value.field("message").filter(|_| is_error).unwrap_or(value))),
        )
    });
    let usage = event.usage.map(|usage| {
        fact("tokens", format!("{} in, {} out", usage.input_tokens, usage.output_tokens).into())
    });
    event.request.as_ref().map(prompt).into_iter().chain(value).chain(usage).collect()
}

/// All that a model is sent.
pub fn prompt(request: &ModelRequest) -> Html {
    let messages = request.messages().map(|message| {
        let role = match message.role {
            Role::System => "system",
            Role::User => "user",
            Role::Assistant => "assistant",
            Role::Tool => "tool",
        };
        let calls =
            message.tool_calls.iter().map(|it| format!("{}({})", it.name, it.arguments.to_text()));
        let content = Some(pretty(&message.content.into())).filter(|text| !text.is_empty());
        (role, content.into_iter().chain(calls).collect::<Vec<_>>().join("\n"))
    });
    let profile = &request.profile;
    let tools = profile.tools.iter().map(|tool| {
        let description = tool.description.as_deref().unwrap_or_default();
        ("may call", format!("{}({}) {description}", tool.name, tool.arguments))
    });
    let schema = profile.schema.iter().map(|schema| ("schema", schema.to_json()));
    let model = profile.model.iter().map(|model| ("model", model.to_string()));
    let rows = model.chain(messages).chain(tools).chain(schema);
    rows.map(|(name, content)| fact(name, text("pre", "", &content))).collect()
}
