//! The dialogs that the user opens, and the one that stands before a real run.

use redexa_core::behaviour::Bound;
use redexa_core::source::File;
use redexa_web_core::draft::Draft;
use redexa_web_core::link::{Link, MAX_FILES, ProgramLink};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::driver::Goal;
use super::format::{count, dollars};
use super::settings::{Mode, SettingsDialog};
use super::source::Change;
use super::{Debugger, Message, fact};
use crate::dialog::{Dialog, confirm, confirm_deletion, notice};
use crate::download::{HOLDS_KEY, download, holds_key};
use crate::share::ShareDialog;

#[derive(Clone, Copy, PartialEq)]
pub enum Modal {
    Settings,
    Share,
    /// What a run on the endpoint may cost, before it sets out for this goal.
    Cost(Goal),
    Restore,
    Delete,
    AddFile,
    RemoveFile,
    /// What was not done, and why.
    Notice(&'static str, &'static str),
}

impl Debugger {
    /// Whether a run may start now. One that calls the endpoint first shows its cost bound, and
    /// [`Message::Agree`] asks again.
    pub(super) fn may_start(&mut self, goal: Goal) -> bool {
        let calls = self.checked.analysis.as_ref().is_some_and(|it| it.cost.calls != Some(0));
        let is_real =
            self.settings.mode == Mode::Endpoint && self.checked.program.is_some() && calls;
        let may = !is_real || self.modal == Some(Modal::Cost(goal));
        self.modal = (!may).then_some(Modal::Cost(goal));
        may
    }

    /// Saves a file that was made from the program, unless it may give the key away. A graph's
    /// label can hold too little of a key to be recognised, so the source is searched as well.
    pub(super) fn export(&mut self, name: &str, text: &str) {
        if holds_key(text) || self.draft.sources.files.iter().any(|file| holds_key(&file.text)) {
            self.modal = Some(Modal::Notice("Not saved", HOLDS_KEY));
        } else {
            download(name, text);
        }
    }

    // Kept apart so that it can be loaded late.
    #[inline(never)]
    pub(super) fn dialog(&self, context: &Context<Self>, modal: Modal) -> Html {
        let link = context.link();
        let on_close = link.callback(|()| Message::Show(None));
        let on_yes = |message: fn() -> Message| {
            link.callback(move |yes| if yes { message() } else { Message::Show(None) })
        };
        let files = &self.draft.sources.files;
        match modal {
            Modal::Settings => html! {
                <SettingsDialog settings={self.settings.clone()} on_close={link.callback(Message::Settings)} />
            },
            Modal::Share => html! { <ShareDialog link={self.link()} {on_close} /> },
            Modal::Cost(_) => {
                let bound = self.checked.analysis.as_ref().map(|it| self.bound(&it.cost));
                let (title, on_answer) =
                    ("Run on your endpoint?".into(), on_yes(|| Message::Agree));
                confirm(title, "Start the run", bound.unwrap_or_default(), on_answer)
            }
            Modal::Notice(title, reason) => notice(title, reason, on_close),
            Modal::Restore => confirm_deletion(
                "your edits to the source, input and script",
                on_yes(|| Change::Restore.into()),
            ),
            Modal::Delete => confirm_deletion(
                &format!("“{}”", self.shelf.entry().title),
                on_yes(|| Change::Delete.into()),
            ),
            Modal::RemoveFile => {
                confirm_deletion(&files[self.file].name, on_yes(|| Change::RemoveFile.into()))
            }
            Modal::AddFile => html! {
                <AddFile files={files.clone()} on_add={link.callback(Change::AddFile)} {on_close} />
            },
        }
    }

    fn link(&self) -> Link {
        let session = self.session();
        Link::Program(ProgramLink {
            draft: Draft { script: self.script(), ..self.draft.clone() },
            seed: self.settings.seed(),
            step: session.map_or(0, |it| it.cursor() as u32),
            journal: session.map(|it| it.timeline.run().journal()),
        })
    }

    fn bound(&self, cost: &Bound) -> Html {
        let at_most = |figure: Option<String>, otherwise: &str| {
            html! { {figure.map_or(otherwise.into(), |figure| format!("at most {figure}"))} }
        };
        let mut models = Vec::new();
        for model in cost.breakdown.iter().filter_map(|stage| stage.model.as_deref()) {
            models.extend(Some(model).filter(|model| !models.contains(model)));
        }
        html! {
            <>
                <dl class="facts">
                    {fact("Endpoint", html! { <code>{self.settings.destination()}</code> })}
                    {fact("Calls", at_most(cost.calls.map(count), "no bound"))}
                    {fact("Tokens in", at_most(cost.input_tokens.map(count), "unknown"))}
                    {fact("Tokens out", at_most(cost.output_tokens.map(count), "unknown"))}
                    {fact("Price", at_most(cost.usd.map(dollars), "unknown"))}
                    if !models.is_empty() {
                        {fact("Costliest path", html! { <code>{models.join(", ")}</code> })}
                    }
                </dl>
                <p class="note">{"These are the checker’s bounds for one run, at list prices."}</p>
            </>
        }
    }
}

#[derive(Properties, PartialEq)]
struct AddFileProps {
    files: Vec<File>,
    on_add: Callback<String>,
    on_close: Callback<()>,
}

#[component]
fn AddFile(AddFileProps { files, on_add, on_close }: &AddFileProps) -> Html {
    let name = use_state(String::new);
    let problem = if files.iter().any(|file| file.name == name.trim()) {
        Some("There is a file of that name already.")
    } else {
        (files.len() >= MAX_FILES).then_some("There is no room for another file.")
    };
    let oninput = {
        let name = name.clone();
        move |event: InputEvent| name.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    let onsubmit = {
        let name = name.trim().to_string();
        on_add.reform(move |event: SubmitEvent| {
            event.prevent_default();
            name.clone()
        })
    };
    html! {
        <Dialog title="Add a file" {on_close}>
            <form {onsubmit}>
                <label>
                    {"Name"}
                    <input placeholder="tasks.yaml" spellcheck="false" value={(*name).clone()} {oninput} />
                </label>
                if let Some(problem) = problem {
                    <p role="alert">{problem}</p>
                }
                <footer>
                    <button type="button" onclick={on_close.reform(|_| ())}>{"Cancel"}</button>
                    <button class="primary" disabled={problem.is_some() || name.trim().is_empty()}>{"Add"}</button>
                </footer>
            </form>
        </Dialog>
    }
}
