//! The dialog that makes a link.

use redexa_web_core::link::Link;
use wasm_bindgen::prelude::*;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::address;
use crate::debugger::api_key;
use crate::dialog::Dialog;

/// Chat and mail programs often cut a longer link.
const LONG: usize = 8000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["navigator", "clipboard"], js_name = writeText, catch)]
    async fn copy(text: &str) -> Result<(), JsValue>;
}

#[derive(Properties, PartialEq)]
pub struct ShareProps {
    /// What to share. Its journal is left out unless the user chooses it.
    pub link: Link,
    pub on_close: Callback<()>,
}

#[component]
pub fn ShareDialog(ShareProps { link, on_close }: &ShareProps) -> Html {
    let (with_replies, status) = (use_state(|| false), use_state(|| ""));
    let made = use_memo((link.clone(), *with_replies), |(link, with_replies)| {
        let mut link = link.clone();
        if let (Link::Program(program), false) = (&mut link, with_replies) {
            program.journal = None;
        }
        link.encode(&api_key()).map(|fragment| address::with_fragment(&fragment))
    });
    let (holds, step, has_replies) = match link {
        Link::Program(it) => ("the program, its input", it.step, it.journal.is_some()),
        Link::Term(it) => ("the term, its strategy", it.step, false),
    };
    let onchange = {
        let (with_replies, status) = (with_replies.clone(), status.clone());
        move |_| {
            with_replies.set(!*with_replies);
            status.set("");
        }
    };
    let on_copy = {
        let (address, status) = ((*made).clone().unwrap_or_default(), status.clone());
        move |_| {
            let (address, status) = (address.clone(), status.clone());
            yew::platform::spawn_local(async move {
                status.set(match copy(&address).await {
                    Ok(()) => "Copied.",
                    Err(_) => "The browser refused. Select the link and copy it.",
                });
            });
        }
    };
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <Dialog title="Share" {on_close}>
            <p class="note">
                {format!("The link holds {holds} and step {step}. Nothing is uploaded: it is all in the address.")}
            </p>
            if has_replies {
                <label class="check">
                    <input type="checkbox" checked={*with_replies} {onchange} />
                    {"Include the replies, so that this very run replays"}
                </label>
            }
            {match &*made {
                Ok(address) => html! {
                    <>
                        <input aria-label="Link" readonly=true value={address.clone()} onfocus={select} />
                        if address.len() > LONG {
                            <p class="note">{"This link is long, and some chat programs will cut it."}</p>
                        }
                    </>
                },
                Err(problem) => html! { <p role="alert">{problem.to_string()}</p> },
            }}
            <footer>
                <span class="note" role="status">{*status}</span>
                <button onclick={on_close.reform(|_| ())}>{"Close"}</button>
                <button class="primary" disabled={made.is_err()} onclick={on_copy}>{"Copy link"}</button>
            </footer>
        </Dialog>
    }
}
