//! The run's dealings with the world: its trace, its questions for the user, and its result.

use js_sys::futures::JsFuture;
use redexa_core::model::{ModelRequest, Role};
use redexa_core::program::{ActionId, ActionKind};
use redexa_core::run::{Call, CallKind, Error, Event, EventKind, Reply};
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::dialog::Dialog;
use super::driver::Driver;
use super::format::{plural, pretty};
use super::machine::spent;
use super::session::{Action, Session};
use super::settings::Mode;
use super::{fact, pane};
use crate::prose::prose;

/// The most requests that the trace shows at once.
const SHOWN: usize = 50;

/// The requests up to the step on show, each with what had become of it.
pub fn trace(
    session: Option<&Session>,
    on_save: Callback<MouseEvent>,
    on_open: Callback<String>,
) -> Html {
    let (actions, cursor) = session.map_or((&[][..], 0), |it| (&it.actions, it.cursor()));
    let made = actions.partition_point(|action| action.events[0].0 <= cursor);
    let first = made.saturating_sub(SHOWN);
    let body = html! {
        <>
            if made == 0 {
                <p class="note">{"Model calls, tools, memory and approvals appear here as they are requested."}</p>
            } else if first > 0 {
                <p class="note">{format!("After {}:", plural(first as u64, "earlier request"))}</p>
            }
            <ol>{for (first..made).map(|index| row(index, &actions[index], cursor))}</ol>
        </>
    };
    let onchange = move |event: web_sys::Event| {
        let (input, on_open) = (event.target_unchecked_into::<HtmlInputElement>(), on_open.clone());
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // Choosing the same file again must count as a change.
        input.set_value("");
        yew::platform::spawn_local(async move {
            let text = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
            on_open.emit(text.unwrap_or_default());
        });
    };
    let save = html! {
        <>
            <label class="file">{"Open journal"}<input type="file" {onchange} /></label>
            <button class="quiet" title="Download it, to replay or resume it elsewhere" hidden={session.is_none()} onclick={on_save}>{"Save journal"}</button>
        </>
    };
    pane("Actions", "actions", save, body)
}

fn row(index: usize, action: &Action, cursor: usize) -> Html {
    let events = || action.events.iter().filter(|(step, _)| *step <= cursor).map(|it| &it.1);
    let streams = !action.streamed.is_empty();
    html! {
        <li class="action" key={index}>
            <details>
                <summary>
                    <code>{action.events[0].1.action.as_str()}</code>
                    for event in events() {
                        <span class={classes!("badge", describe(event.kind).1)}>{describe(event.kind).0}</span>
                    }
                </summary>
                <dl class="facts">{for events().map(details)}</dl>
            </details>
            if streams {
                <pre class="note">{&action.streamed}</pre>
            }
        </li>
    }
}

/// An event's name and its tint.
fn describe(kind: EventKind) -> (&'static str, &'static str) {
    match kind {
        EventKind::Request => ("request", ""),
        EventKind::Handled => ("handled", "accent"),
        EventKind::Denied => ("denied", "bad"),
        EventKind::Commit => ("commit", "warn"),
        EventKind::Result => ("result", "good"),
        EventKind::Failed => ("failed", "bad"),
        EventKind::Cancelled => ("cancelled", ""),
    }
}

fn details(event: &Event) -> Html {
    let name = if event.kind == EventKind::Request { "argument" } else { describe(event.kind).0 };
    html! {
        <>
            {event.request.as_ref().map(messages)}
            if let Some(value) = &event.value {
                {fact(name, html! { <pre>{pretty(value)}</pre> })}
            }
            if let Some(usage) = event.usage {
                {fact("tokens", html! { {format!("{} in, {} out", usage.input_tokens, usage.output_tokens)} })}
            }
        </>
    }
}

/// The exact prompt.
fn messages(request: &ModelRequest) -> Html {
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
        let lines: Vec<_> = content.into_iter().chain(calls).collect();
        fact(role, html! { <pre>{lines.join("\n")}</pre> })
    });
    messages.collect()
}

/// The dialog for a call that the user answers.
pub fn question(call: Call, on_reply: Callback<Reply>, on_close: Callback<()>) -> Html {
    let key = call.id.to_string();
    if let CallKind::Model(request) = call.kind {
        let reply = NodeRef::default();
        let onsubmit = on_reply.reform({
            let reply = reply.clone();
            move |event: SubmitEvent| {
                event.prevent_default();
                let text = reply.cast::<HtmlTextAreaElement>().map(|it| it.value());
                Reply::Text(text.unwrap_or_default().into())
            }
        });
        return html! {
            <Dialog {key} title={format!("Answer as {}", call.name)} {on_close}>
                <dl class="facts">
                    {messages(request)}
                    if request.profile.schema.is_some() {
                        {fact("type", html! { <pre>{request.profile.output.to_string()}</pre> })}
                    }
                </dl>
                <form {onsubmit}>
                    <label>{"Your reply"}<textarea ref={reply} rows="3" autofocus=true /></label>
                    <footer><button class="primary">{"Reply"}</button></footer>
                </form>
            </Dialog>
        };
    }
    let title = match call.kind {
        CallKind::Approval(Some(action)) => format!("Approve this call of {action}?"),
        _ => "Approve this value?".into(),
    };
    html! {
        <Dialog {key} {title} {on_close}>
            <pre tabindex="0">{pretty(call.argument)}</pre>
            <p class="note">{"The run waits for you. Press Escape to look around first."}</p>
            <footer>
                <button onclick={on_reply.reform(|_| Reply::Approved(false))}>{"Reject"}</button>
                <button class="primary" onclick={on_reply.reform(|_| Reply::Approved(true))}>{"Approve"}</button>
            </footer>
        </Dialog>
    }
}

/// Why a run failed, or could not start.
pub fn failure(error: &Error) -> Html {
    let body = html! {
        <>
            <span class="badge bad">{error.kind.as_str()}</span>
            <p role="alert">{prose(&error.message)}</p>
        </>
    };
    pane("Result", "result failed", Html::default(), body)
}

/// How the run ended, if the step on show is its last.
pub fn result(driver: &Driver) -> Html {
    let session = &driver.session;
    let Some(outcome) = session.outcome.as_ref().filter(|_| session.is_over()) else {
        return Html::default();
    };
    if let Some(error) = &outcome.error {
        return failure(error);
    }
    let Some(value) = &outcome.value else {
        let waits: Vec<_> = outcome.waiting.iter().map(|it| it.action.as_str()).collect();
        let body =
            html! { <p>{prose(&format!("The run paused at `{}`.", waits.join("`, `")))}</p> };
        return pane("Result", "result waiting", Html::default(), body);
    };
    let program = session.timeline.machine().program();
    let is_tool = |action: &ActionId| matches!(program[*action].kind, ActionKind::Tool(_));
    let source = if session.is_replay {
        Some(("replay", " The replies came from the journal."))
    } else if driver.mode == Mode::Mock && outcome.cost.calls > 0 {
        Some(("mock", " No real model was called."))
    } else {
        program.escaping.iter().any(is_tool).then_some(("mock", " No real tool was called."))
    };
    let body = html! {
        <>
            <pre role="status">{pretty(value)}</pre>
            if let Some((badge, note)) = source {
                <p><span class="badge warn">{badge}</span><span class="note">{note}</span></p>
            }
            if !outcome.bounds.is_empty() {
                <p class="note">{"A loop stopped at its bound before its test held."}</p>
            }
        </>
    };
    pane("Result", "result", html! { <span>{spent(&outcome.cost)}</span> }, body)
}
