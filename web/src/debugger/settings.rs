//! Who answers a run's model calls, and the dialog that chooses.

use std::cell::RefCell;

use redexa_core::run::Failure;
use redexa_core::wire::{Api, Endpoint};
use redexa_wasm::fetch::Fetch;
use serde::{Deserialize, Serialize};
use web_sys::{HtmlInputElement, Url};
use yew::prelude::*;

use crate::dialog::Dialog;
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

/// The name that the settings are stored under, less the key.
const STORED: &str = "settings";
/// The name that the key is stored under, if the user asks for that.
const STORED_KEY: &str = "key";

thread_local! {
    /// The settings as last saved. They outlive a move between the site's pages, but not a reload.
    static SAVED: RefCell<Settings> = RefCell::new(Settings::stored());
}

/// The user's API key, or nothing.
pub fn api_key() -> String {
    SAVED.with_borrow(|settings| settings.key.clone())
}

/// What the dialog holds. Each visit begins on the mock.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    #[serde(skip)]
    pub mode: Mode,
    #[serde(skip)]
    key: String,
    #[serde(skip)]
    keeps_key: bool,
    anthropic: bool,
    base_url: String,
    model: String,
    seed: String,
}

impl Settings {
    pub fn load() -> Settings {
        SAVED.with_borrow(Settings::clone)
    }

    fn stored() -> Settings {
        let kept = storage::load(STORED).and_then(|json| serde_json::from_str(&json).ok());
        let key = storage::load(STORED_KEY);
        Settings {
            keeps_key: key.is_some(),
            key: key.unwrap_or_default(),
            ..kept.unwrap_or_default()
        }
    }

    fn save(&self) {
        SAVED.set(self.clone());
        storage::remove(STORED_KEY);
        storage::mask_key();
        storage::save(STORED, &serde_json::to_string(self).unwrap_or_default());
        if self.keeps_key {
            storage::save_whole(STORED_KEY, &self.key);
        }
    }

    /// Whether a run would be answered in the same way under other settings.
    pub fn answers_as(&self, other: &Settings) -> bool {
        let is_same_endpoint = (self.anthropic, self.destination(), self.model(), &self.key)
            == (other.anthropic, other.destination(), other.model(), &other.key);
        (self.mode, self.seed()) == (other.mode, other.seed())
            && (self.mode != Mode::Endpoint || is_same_endpoint)
    }

    /// The scheme, host and port that the key goes to.
    fn origin(&self) -> Option<String> {
        Url::new(self.destination()).ok().map(|url| url.origin())
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.seed = seed.to_string();
    }

    /// Where the calls go, in words.
    pub fn destination(&self) -> &str {
        Some(self.base_url.trim()).filter(|url| !url.is_empty()).unwrap_or(self.usual_url())
    }

    fn usual_url(&self) -> &'static str {
        if self.anthropic { "https://api.anthropic.com/v1" } else { "https://api.openai.com/v1" }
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
    let is_key_typed = use_mut_ref(|| false);
    let change = {
        let (form, problem, saved) = (form.clone(), problem.clone(), settings.clone());
        move |change: &dyn Fn(&mut Settings)| {
            let mut edited = form.borrow().clone();
            change(&mut edited);
            *is_key_typed.borrow_mut() |= edited.key != form.borrow().key;
            // A key from before was given for one server, and must not follow the address to another.
            if !*is_key_typed.borrow() {
                let is_same = edited.origin() == saved.origin();
                edited.key = if is_same { saved.key.clone() } else { String::new() };
            }
            form.replace(edited);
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
    let Settings { mode, anthropic, keeps_key, .. } = *form.borrow();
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
            form.save();
            on_close.emit(Some(form));
        }
    };
    let toggle_keeping = {
        let change = change.clone();
        move |_| change(&|form| form.keeps_key = !form.keeps_key)
    };
    let usual = form.borrow().usual_url();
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
                    <label class="check">
                        <input type="checkbox" checked={keeps_key} onchange={toggle_keeping} />
                        {"Keep the key in this browser"}
                    </label>
                    <p class="note">
                        {"The key goes only to this endpoint. "}
                        {if keeps_key {
                            "It is stored unencrypted, where any page of this site's origin can read it."
                        } else {
                            "It is forgotten when you reload or leave the page."
                        }}
                    </p>
                } else if mode == Mode::Mock {
                    <p class="note">
                        {"No model is called. Replies follow the script under ⋯, Replies and tools. \
                          With none, each is made up from its type and the seed."}
                    </p>
                    {field("Seed", "number", "0", |form| &mut form.seed)}
                } else {
                    <p class="note">{"You read each prompt and write the reply."}</p>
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
