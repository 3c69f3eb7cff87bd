//! The pane that holds the program and its input.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::drafts::EXAMPLES;
use super::{Debugger, Message};
use crate::menu::Menu;

impl Debugger {
    pub(super) fn program(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let items: Vec<_> = EXAMPLES.iter().map(|it| it.title.as_str()).collect();
        let chosen = EXAMPLES.iter().position(|it| it.file == self.example.file).unwrap_or(0);
        let oninput = link.callback(|event: InputEvent| {
            Message::Input(event.target_unchecked_into::<HtmlTextAreaElement>().value())
        });
        let program = self.checked.program.as_ref();
        let is_config = self.checked.format != "redexa";
        let takes_none = program.is_some_and(|it| it.input.as_ref().is_none_or(Vec::is_empty));
        html! {
            <section class="pane program" aria-label="Source">
                <header>
                    <Menu label="Example" {items} {chosen} on_choose={link.callback(Message::Open)} />
                    if self.is_unsaved {
                        <span role="alert"><span class="badge bad">{"not saved"}</span></span>
                    }
                    if self.draft != self.example.original() {
                        <button class="quiet" title="Go back to the example as it came" onclick={link.callback(|_| Message::Restore)}>{"Restore"}</button>
                    }
                    <button class="quiet" disabled={is_config && program.is_none()} onclick={link.callback(|_| Message::Format)}>
                        {if is_config { "Convert to source" } else { "Format" }}
                    </button>
                </header>
                <div class="editor" ref={&self.editor_parent} />
                <label class="input" hidden={takes_none}>
                    {"Input"}
                    <textarea rows="1" spellcheck="false" aria-label="Input" value={self.draft.input.clone()} {oninput} />
                </label>
            </section>
        }
    }
}
