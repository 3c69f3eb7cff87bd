//! How a run ended, or why it could not start.

use redexa_core::run::{Error, Reason};
use yew::prelude::*;

use super::control::{Command, Control};
use super::driver::Driver;
use super::format::{pretty, spent};
use super::parts::{self, Send, badge, button, note, press, text};
use super::session::Ending;
use crate::prose::prose;

/// The Result pane, if the step on show is the last.
pub fn pane(control: &Control, send: &Send) -> Option<Html> {
    if let Some(error) = &control.refusal {
        return Some(failure(error));
    }
    let driver = control.driver.as_ref()?;
    let session = &driver.session;
    let outcome = session.outcome.as_ref().filter(|_| session.is_over())?;
    if let Some(error) = &outcome.error {
        return Some(failure(error));
    }
    let Some(value) = &outcome.value else {
        let doubts = outcome.waiting.iter().filter(|waiting| waiting.reason == Reason::InDoubt);
        let doubts: Vec<_> = doubts.collect();
        let waits: Vec<_> = outcome.waiting.iter().map(|it| it.action.as_str()).collect();
        let can_go_on = session.journal == Some(Ending::Stop) && doubts.len() < waits.len();
        let body = html! {
            <>
                <p role="status">{prose(&format!("The run paused at `{}`.", waits.join("`, `")))}</p>
                for doubt in doubts {
                    {note(&format!(
                        "`{}` may or may not have acted, so it is not called again. {}",
                        doubt.action,
                        doubt.cause.as_deref().unwrap_or_default()
                    ))}
                }
                if can_go_on {
                    {note("The recorded replies end here.")}
                    {button("", "Continue from here", press(send, Command::Continue))}
                }
            </>
        };
        return Some(parts::pane("Result", "result waiting", Html::default(), body));
    };
    let body = html! {
        <>
            <pre role="status">{pretty(value)}</pre>
            for (word, remark) in origins(driver) {
                <p>{badge("warn", word)}{" "}{text("span", "note", remark)}</p>
            }
            {(!outcome.bounds.is_empty()).then(|| note("A loop stopped at its bound before its test held."))}
        </>
    };
    Some(parts::pane("Result", "result", text("span", "", &spent(&outcome.cost)), body))
}

/// What keeps a result from being taken for a real one.
fn origins(driver: &Driver) -> impl Iterator<Item = (&'static str, &'static str)> {
    let session = &driver.session;
    let origins = [
        (session.journal == Some(Ending::Stop), "replay", "The replies came from the journal."),
        (session.edited.is_some(), "fork", "A reply was edited."),
        (driver.mocked.0, "mock", "No real model was called."),
        (driver.mocked == (false, true), "mock", "The mock answered for a tool."),
    ];
    origins.into_iter().filter(|origin| origin.0).map(|(_, word, remark)| (word, remark))
}

fn failure(error: &Error) -> Html {
    let body =
        html! { <>{badge("bad", &error.kind)}<p role="alert">{prose(&error.message)}</p></> };
    parts::pane("Result", "result failed", Html::default(), body)
}
