//! A modal dialog.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use crate::focus;

#[derive(Properties, PartialEq)]
pub struct DialogProps {
    pub title: AttrValue,
    /// Called when Escape closes it.
    pub on_close: Callback<()>,
    pub children: Html,
}

/// Open for as long as it is mounted.
#[component]
pub fn Dialog(DialogProps { title, on_close, children }: &DialogProps) -> Html {
    let dialog = use_node_ref();
    use_effect_with(dialog.clone(), |dialog| {
        let focused = focus::holder();
        if let Some(dialog) = dialog.cast::<HtmlDialogElement>() {
            let _ = dialog.show_modal();
        }
        // A dialog that is removed, rather than closed, does not give the focus back.
        move || {
            yew::platform::spawn_local(async move {
                focused.map(|it| it.focus());
                focus::rescue();
            });
        }
    });
    html! {
        <dialog ref={dialog} aria-label={title} oncancel={on_close.reform(|_| ())}>
            <h2>{title}</h2>
            {children.clone()}
        </dialog>
    }
}

/// A dialog that asks before something is done that can't be taken back.
pub fn confirm(title: String, verb: &'static str, body: Html, on_answer: Callback<bool>) -> Html {
    html! {
        <Dialog {title} on_close={on_answer.reform(|()| false)}>
            {body}
            <footer>
                <button onclick={on_answer.reform(|_| false)}>{"Cancel"}</button>
                <button class="primary" onclick={on_answer.reform(|_| true)}>{verb}</button>
            </footer>
        </Dialog>
    }
}

/// Says why something was not done.
pub fn notice(title: &'static str, reason: &'static str, on_close: Callback<()>) -> Html {
    html! {
        <Dialog {title} on_close={&on_close}>
            <p role="alert">{reason}</p>
            <footer><button class="primary" onclick={on_close.reform(drop)}>{"Close"}</button></footer>
        </Dialog>
    }
}

/// Asks before the user's text is deleted.
pub fn confirm_deletion(what: &str, on_answer: Callback<bool>) -> Html {
    let body = html! { <p class="note">{"This browser holds no other copy."}</p> };
    confirm(format!("Delete {what}?"), "Delete", body, on_answer)
}
