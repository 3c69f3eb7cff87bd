//! The dialogs in which the user answers a call, or gives an old one a new reply.

use redexa_core::program::{Action, ActionKind};
use redexa_core::run::{CallKind, Failure, Reply};
use redexa_web_core::reply;
use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::actions::{facts, prompt};
use super::control::Command;
use super::driver::{Driver, Signal};
use super::format::pretty;
use super::parts::{Send, button, fact, note, text};
use super::replies::Route;
use crate::dialog::Dialog;
use crate::prose::prose;

/// The oldest call that waits for the user, while the run can't go on without it.
pub fn question(driver: &Driver, send: &Send) -> Option<Html> {
    let (id, ticket) = (driver.id, *driver.questions.first().filter(|_| driver.is_waiting())?);
    let call = driver.session.timeline.run().call(ticket)?;
    let argument = || fact("argument", text("pre", "", &pretty(call.argument)));
    let (title, about) = match call.kind {
        CallKind::Model(request) => (format!("Answer as {}", call.name), listed(prompt(request))),
        CallKind::Tool(_) => (format!("Answer as {}", call.name), listed(argument())),
        CallKind::Approval(action) => (
            action.map_or("Approve this value?".into(), |it| format!("Approve this call of {it}?")),
            html! { <pre tabindex="0">{pretty(call.argument)}</pre> },
        ),
    };
    let form = Form {
        title,
        about: html! { <>{about}{note("The run waits for you. Press Escape to look around first.")}</> },
        verb: "Reply",
        text: String::new(),
        on_reply: send.reform(move |reply| Command::Signal(id, Signal::Reply(ticket, reply))),
        on_close: send.reform(|()| Command::RunOrPause),
    };
    Some(form.show(&driver.session.program()[call.action], &call.id.to_string()))
}

/// The dialog that edits the reply to the action with this index.
pub fn fork(driver: &Driver, index: usize, send: &Send) -> Option<Html> {
    let session = &driver.session;
    let (asked, recorded) = (session.actions.get(index)?, session.reply(index)?);
    let action = session.program().actions.iter().find(|it| it.name == *asked.name())?;
    let mut repeated = Vec::new();
    if driver.wiring.over_http() > 0 {
        let repeats = session.fork(index, recorded.clone()).map(|fork| fork.1).unwrap_or_default();
        for name in repeats.into_iter().map(|repeat| repeat.action) {
            let is_real = matches!(driver.wiring.route(&name), Route::Http(_));
            repeated.extend(Some(name.to_string()).filter(|it| is_real && !repeated.contains(it)));
        }
    }
    let request = asked.events.iter().find(|it| it.1.request.is_some()).unwrap_or(&asked.events[0]);
    let about = html! {
        <>
            {listed(facts(&request.1))}
            {note("A new run keeps the replies before this one, and makes the calls after it again.")}
            if !repeated.is_empty() {
                <p role="alert">{prose(&format!("It may repeat `{}`, which can’t be undone.", repeated.join("`, `")))}</p>
            }
        </>
    };
    let form = Form {
        title: format!("Fork at {}", asked.name()),
        about,
        verb: "Fork and run",
        text: reply::write(&recorded),
        on_reply: send.reform(move |reply| Command::Fork(index, reply)),
        on_close: send.reform(|()| Command::Show(None)),
    };
    Some(form.show(action, "fork"))
}

fn listed(facts: Html) -> Html {
    html! { <div class="asked" role="group" aria-label="Request" tabindex="0"><dl class="facts">{facts}</dl></div> }
}

#[derive(PartialEq)]
struct Form {
    title: String,
    about: Html,
    /// The name of the button that sends the reply.
    verb: &'static str,
    /// What the reply's field starts with.
    text: String,
    on_reply: Callback<Reply>,
    on_close: Callback<()>,
}

impl Form {
    fn show(self, action: &Action, key: &str) -> Html {
        let reply = |reply: Reply| self.on_reply.reform(move |_| reply.clone());
        let body = match &action.kind {
            ActionKind::Approve => html! {
                <footer>
                    {button("", "Reject", reply(Reply::Approved(false)))}
                    {button("primary", "Approve", reply(Reply::Approved(true)))}
                </footer>
            },
            _ => self.field(action, reply(Failure::new("you made it fail").into())),
        };
        html! { <Dialog {key} title={self.title} on_close={self.on_close}>{self.about}{body}</Dialog> }
    }

    /// The text stays in its field until it is sent, and the field itself reports a misfit.
    fn field(&self, action: &Action, on_fail: Callback<MouseEvent>) -> Html {
        let (answered, on_reply) = (action.clone(), self.on_reply.clone());
        let onsubmit = move |event: SubmitEvent| {
            event.prevent_default();
            let form = event.target_unchecked_into::<web_sys::Element>();
            let Ok(Some(field)) = form.query_selector("textarea") else { return };
            let field: HtmlTextAreaElement = field.unchecked_into();
            match reply::read(&answered, &field.value()) {
                Ok(reply) => on_reply.emit(reply),
                Err(problem) => {
                    field.set_custom_validity(&problem);
                    field.report_validity();
                }
            }
        };
        let oninput = |event: InputEvent| {
            event.target_unchecked_into::<HtmlTextAreaElement>().set_custom_validity("");
        };
        html! {
            <form {onsubmit}>
                <label>
                    {"Your reply"}
                    <textarea rows="4" autofocus=true spellcheck="false" defaultvalue={self.text.clone()} {oninput} />
                </label>
                {note(&reply::hint(action))}
                <footer>
                    {button("quiet apart", "Make it fail", on_fail)}
                    {button("", "Cancel", self.on_close.reform(drop))}
                    <button class="primary">{self.verb}</button>
                </footer>
            </form>
        }
    }
}
