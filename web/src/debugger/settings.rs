//! Who answers a run's model calls, and the dialog that chooses.

use redexa_core::run::Failure;
use redexa_core::wire::{Api, Endpoint};
use redexa_wasm::fetch::Fetch;
use serde::{Deserialize, Serialize};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::dialog::Dialog;
use crate::menu::Menu;
use crate::prose::prose;
use crate::storage;

/// Who answers.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Mock,
    Endpoint,
    Person,
}

/// What the dialog holds. The key is never stored, and each visit begins on the mock.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    #[serde(skip)]
    pub mode: Mode,
    #[serde(skip)]
    key: String,
    anthropic: bool,
    base_url: String,
    model: String,
    seed: String,
}

impl Settings {
    pub fn load() -> Settings {
        let kept = storage::load(storage::SETTINGS);
        kept.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    /// The model of the agents that name none.
    pub fn model(&self) -> Option<&str> {
        Some(self.model.trim()).filter(|model| self.mode == Mode::Endpoint && !model.is_empty())
    }

    pub fn seed(&self) -> u64 {
        self.seed.parse().unwrap_or(0)
    }

    /// What the toolbar calls it.
    pub fn label(&self) -> &str {
        match self.mode {
            Mode::Mock => "Mock model",
            Mode::Endpoint => self.model().unwrap_or("Endpoint"),
            Mode::Person => "You are the model",
        }
    }

    /// The handler for the endpoint, if one is chosen.
    pub fn fetch(&self) -> Result<Option<Fetch>, Failure> {
        let endpoint = Endpoint {
            api: if self.anthropic { Api::Anthropic } else { Api::OpenAi },
            base_url: Some(self.base_url.as_str().into()),
            api_key: Some(self.key.as_str().into()),
            model: self.model().map(Into::into),
            stream: true,
            ..Endpoint::default()
        };
        (self.mode == Mode::Endpoint).then(|| Fetch::new(endpoint)).transpose()
    }
}

#[derive(Properties, PartialEq)]
pub struct SettingsProps {
    pub settings: Settings,
    /// Gets the new settings, or nothing if they were left as they were.
    pub on_close: Callback<Option<Settings>>,
}

#[component]
pub fn SettingsDialog(SettingsProps { settings, on_close }: &SettingsProps) -> Html {
    let form = use_mut_ref(|| settings.clone());
    let problem = use_state(|| None::<String>);
    let change = {
        let (form, problem) = (form.clone(), problem.clone());
        move |change: &dyn Fn(&mut Settings)| {
            change(&mut form.borrow_mut());
            problem.set(None);
        }
    };
    let field = |label, kind, placeholder, part: fn(&mut Settings) -> &mut String| {
        let (change, value) = (change.clone(), part(&mut form.borrow_mut()).clone());
        let oninput = move |event: InputEvent| {
            change(&|form| *part(form) = event.target_unchecked_into::<HtmlInputElement>().value())
        };
        let min = (kind == "number").then_some("0");
        html! {
            <label key={label}>
                {label}
                <input type={kind} {placeholder} {value} {min} {oninput} autocomplete="off" spellcheck="false" />
            </label>
        }
    };
    let Settings { mode, anthropic, .. } = *form.borrow();
    let choice = |label, choice: Mode| {
        let change = change.clone();
        let onchange = move |_| change(&|form| form.mode = choice);
        html! { <label><input type="radio" name="mode" checked={mode == choice} {onchange} />{label}</label> }
    };
    let choose_api = {
        let change = change.clone();
        move |index| change(&|form| form.anthropic = index == 1)
    };
    let onsubmit = {
        let (form, problem, on_close) = (form.clone(), problem.clone(), on_close.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            let form = form.borrow().clone();
            if let Err(failure) = form.fetch() {
                return problem.set(Some(failure.message));
            }
            storage::save(storage::SETTINGS, &serde_json::to_string(&form).unwrap_or_default());
            on_close.emit(Some(form));
        }
    };
    let usual =
        if anthropic { "https://api.anthropic.com/v1" } else { "https://api.openai.com/v1" };
    html! {
        <Dialog title="Who answers the agents?" on_close={on_close.reform(|()| None)}>
            <form {onsubmit}>
                <fieldset aria-label="Answers come from">
                    {choice("Mock", Mode::Mock)}
                    {choice("Endpoint", Mode::Endpoint)}
                    {choice("Me", Mode::Person)}
                </fieldset>
                if mode == Mode::Endpoint {
                    <Menu label="Format" items={vec!["OpenAI-compatible", "Anthropic"]} chosen={usize::from(anthropic)} on_choose={choose_api} />
                    {field("Base URL", "text", usual, |form| &mut form.base_url)}
                    {field("Model", "text", "For agents that name none", |form| &mut form.model)}
                    {field("API key", "password", "If the server wants one", |form| &mut form.key)}
                    <p class="note">
                        {"The key goes only to this endpoint, and is forgotten when you leave the page. \
                          Calls may cost money: “Before the run” shows the bound. Tools stay mocked."}
                    </p>
                } else if mode == Mode::Mock {
                    <p class="note">
                        {"No model is called, and nothing leaves this page. An example has scripted \
                          replies. Once you edit it, each is made up from its type and the seed."}
                    </p>
                    {field("Seed", "number", "0", |form| &mut form.seed)}
                } else {
                    <p class="note">{"You read each prompt and write the reply. Tools stay mocked."}</p>
                }
                if let Some(problem) = &*problem {
                    <p role="alert">{prose(problem)}</p>
                }
                <footer>
                    <button type="button" onclick={on_close.reform(|_| None)}>{"Cancel"}</button>
                    <button class="primary">{"Save"}</button>
                </footer>
            </form>
        </Dialog>
    }
}
