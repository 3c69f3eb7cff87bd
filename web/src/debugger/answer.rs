//! The dialogs in which the user answers a call, or gives an old one a new reply.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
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

/// A new dialog takes no answer for this many milliseconds. It opens just where the last one was,
/// so the second half of a double click would answer it unseen.
const UNSEEN: u32 = 500;

/// The oldest call that waits for the user, while the run can't go on without it.
pub fn question(driver: &Driver, send: &Send) -> Option<Html> {
    let (ticket, typed) = driver.questions.first().filter(|_| driver.is_waiting())?.clone();
    let id = driver.id;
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
        about: html! { <>{about}{note("The run waits for you. After “Not now”, Step or Run asks again.")}</> },
        action: driver.session.program()[call.action].clone(),
        verbs: ["Not now", "Reply"],
        text: typed,
        on_reply: send.reform(move |reply| Command::Signal(id, Signal::Reply(ticket, reply))),
        on_close: send.reform(|()| Command::RunOrPause),
    };
    Some(html! { <FormDialog key={format!("{id} {}", call.id)} ..form /> })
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
        action: action.clone(),
        verbs: ["Cancel", "Fork and run"],
        text: Rc::new(reply::write(&recorded).into()),
        on_reply: send.reform(move |reply| Command::Fork(index, reply)),
        on_close: send.reform(|()| Command::Show(None)),
    };
    Some(html! { <FormDialog ..form /> })
}

fn listed(facts: Html) -> Html {
    html! { <div class="asked" role="group" aria-label="Request" tabindex="0"><dl class="facts">{facts}</dl></div> }
}

#[derive(Properties)]
struct Form {
    title: String,
    about: Html,
    action: Action,
    /// The names of the buttons that close the dialog, and that send the reply.
    verbs: [&'static str; 2],
    /// The reply as typed so far, which outlasts the dialog.
    text: Rc<RefCell<String>>,
    on_reply: Callback<Reply>,
    on_close: Callback<()>,
}

/// Its callbacks are new each time that it is made.
impl PartialEq for Form {
    fn eq(&self, _: &Form) -> bool {
        false
    }
}

#[component]
fn FormDialog(form: &Form) -> Html {
    let is_new = use_state(|| true);
    use_effect_with((), {
        let is_new = is_new.setter();
        move |()| {
            let timer = Timeout::new(UNSEEN, move || is_new.set(false));
            || drop(timer)
        }
    });
    let answer = |class: &'static str, label: &str, reply: Reply| {
        let onclick = form.on_reply.reform(move |_| reply.clone());
        html! { <button type="button" {class} disabled={*is_new} {onclick}>{label}</button> }
    };
    let close = |class| button(class, form.verbs[0], form.on_close.reform(drop));
    let body = match form.action.kind {
        ActionKind::Approve => html! {
            <footer>
                {close("quiet apart")}
                {answer("", "Reject", Reply::Approved(false))}
                {answer("primary", "Approve", Reply::Approved(true))}
            </footer>
        },
        _ => form.field(html! {
            <footer>
                {answer("quiet apart", "Make it fail", Failure::new("you made it fail").into())}
                {close("")}
                <button class="primary" disabled={*is_new}>{form.verbs[1]}</button>
            </footer>
        }),
    };
    html! { <Dialog title={form.title.clone()} on_close={&form.on_close}>{form.about.clone()}{body}</Dialog> }
}

impl Form {
    /// The text stays in its field until it is sent, and the field itself reports a misfit.
    fn field(&self, footer: Html) -> Html {
        let (answered, on_reply) = (self.action.clone(), self.on_reply.clone());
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
        let text = self.text.clone();
        let oninput = move |event: InputEvent| {
            let field = event.target_unchecked_into::<HtmlTextAreaElement>();
            field.set_custom_validity("");
            text.replace(field.value());
        };
        html! {
            <form {onsubmit}>
                <label>
                    {"Your reply"}
                    <textarea rows="4" autofocus=true spellcheck="false" defaultvalue={self.text.borrow().clone()} {oninput} />
                </label>
                {note(&reply::hint(&self.action))}
                {footer}
            </form>
        }
    }
}
