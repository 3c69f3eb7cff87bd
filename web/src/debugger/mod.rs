//! The debugger: a program, and every view of its run, on one timeline.

mod actions;
mod checks;
mod control;
mod dialog;
mod drafts;
mod driver;
mod editor;
mod format;
mod graph;
mod machine;
mod page;
mod session;
mod settings;
mod source;
mod toolbar;

use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use redexa_core::journal::Journal;
use redexa_core::run::Error;
use redexa_core::source::Span;
use redexa_core::{CheckOptions, Checked, import, syntax};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use self::control::{Command, Control};
use self::drafts::{Draft, EXAMPLES, Example};
use self::editor::{Editor, Host};
use self::graph::Drawing;
use self::page::{Same, fact, pane, reveal};
use self::settings::Settings;

pub struct Debugger {
    example: &'static Example,
    draft: Draft,
    /// Whether the browser refused to keep the draft.
    is_unsaved: bool,
    checked: Checked,
    /// The graph of the last text that checked, which stays while the next is half typed.
    drawing: Option<Rc<Drawing>>,
    settings: Settings,
    is_setting: bool,
    control: Control,
    editor: Option<Editor>,
    editor_parent: NodeRef,
    _keys: Option<EventListener>,
}

pub enum Message {
    Open(usize),
    Edit(String),
    Input(String),
    Format,
    Restore,
    Pick(Span),
    OpenSettings,
    CloseSettings(Option<Settings>),
    OpenJournal(String),
    Run(Command),
}

impl From<Command> for Message {
    fn from(command: Command) -> Self {
        Message::Run(command)
    }
}

impl Component for Debugger {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        let on_key = move |event: &Event| {
            if let Some(message) = event.dyn_ref().and_then(toolbar::shortcut) {
                event.prevent_default();
                link.send_message(message);
            }
        };
        let options = EventListenerOptions::enable_prevent_default();
        let keys = web_sys::window()
            .map(|window| EventListener::new_with_options(&window, "keydown", options, on_key));
        let (example, settings) = (Example::latest(), Settings::load());
        let draft = example.open();
        let checked = check(&draft, &settings);
        Debugger {
            drawing: checked.program.as_deref().map(Drawing::of),
            example,
            draft,
            is_unsaved: false,
            checked,
            settings,
            is_setting: false,
            control: Control::default(),
            editor: None,
            editor_parent: NodeRef::default(),
            _keys: keys,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Open(index) => {
                self.example = EXAMPLES.get(index).unwrap_or(self.example);
                self.draft = self.example.open();
                self.show();
            }
            Message::Edit(text) => {
                self.draft.text = text;
                self.is_unsaved = !self.example.save(&self.draft);
                self.recheck();
            }
            Message::Input(input) => {
                self.draft.input = input;
                self.is_unsaved = !self.example.save(&self.draft);
                self.reset();
            }
            Message::Format => {
                let config = import::read(&self.checked.sources);
                let source = config.map(|config| syntax::print(&config.module));
                if let Some(text) = source.or_else(|| syntax::format(&self.draft.text).ok()) {
                    self.edit(|editor| editor.replace(&text));
                }
            }
            Message::Restore => {
                let Draft { text, input } = self.example.original();
                self.draft.input = input;
                self.edit(|editor| editor.replace(&text));
            }
            Message::Pick(span) => self.edit(|editor| editor.go_to(&self.draft.text, span)),
            Message::OpenSettings => self.is_setting = true,
            Message::CloseSettings(settings) => {
                self.is_setting = false;
                if let Some(settings) = settings {
                    self.settings = settings;
                    self.recheck();
                }
            }
            Message::OpenJournal(text) => {
                if let Err(error) = self.open_journal(context, &text) {
                    self.refuse(error);
                }
            }
            Message::Run(command) => return self.command(context, command),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.page(context)
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if let Some(parent) = self.editor_parent.cast::<Element>().filter(|_| is_first) {
            let on_edit = context.link().callback(Message::Edit);
            let on_breakpoints = context.link().callback(Command::Lines);
            let editor = Editor::new(&parent, Host { on_edit, on_breakpoints });
            editor.open(&self.draft.text);
            editor.underline(&self.draft.text, &self.checked.diagnostics);
            self.editor = Some(editor);
        }
        self.follow();
    }
}

impl Debugger {
    fn edit(&self, change: impl FnOnce(&Editor)) {
        self.editor.as_ref().map(change);
    }

    fn recheck(&mut self) {
        self.reset();
        self.checked = check(&self.draft, &self.settings);
        self.drawing = self.checked.program.as_deref().map(Drawing::of).or(self.drawing.take());
        self.edit(|editor| editor.underline(&self.draft.text, &self.checked.diagnostics));
    }

    /// Shows a journal's program, and replays its run to the end.
    fn open_journal(&mut self, context: &Context<Self>, text: &str) -> Result<(), Error> {
        let journal = Journal::parse(text)?;
        let [file] = &journal.sources.files[..] else {
            let message = "this journal's program has several files; use `redexa replay`";
            return Err(Error::new("unsupported", message));
        };
        self.example = EXAMPLES.last().unwrap_or(self.example);
        self.example.open();
        self.draft = Draft {
            text: file.text.to_string(),
            input: journal.header.input.to_text().to_string(),
        };
        self.is_unsaved = !self.example.save(&self.draft);
        self.show();
        self.restore(context, Some(text), usize::MAX);
        Ok(())
    }

    /// Puts another draft in the editor.
    fn show(&mut self) {
        self.control.clear_breakpoints();
        self.drawing = None;
        self.edit(|editor| editor.open(&self.draft.text));
        self.recheck();
    }
}

fn check(draft: &Draft, settings: &Settings) -> Checked {
    let options =
        CheckOptions { model: settings.model().map(Into::into), ..CheckOptions::default() };
    redexa_core::check(draft.text.as_str().into(), &options)
}
