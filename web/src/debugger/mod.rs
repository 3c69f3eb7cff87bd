//! The debugger: a program, and every view of its run, on one timeline.

mod actions;
mod checks;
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
mod toolbar;

use std::ops::Range;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use redexa_core::handler::Mock;
use redexa_core::journal::Journal;
use redexa_core::run::Error;
use redexa_core::source::Span;
use redexa_core::{CheckOptions, Checked, import, syntax};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use self::drafts::{Draft, EXAMPLES, Example};
use self::driver::{Driver, Goal, Signal};
use self::editor::{Editor, Host};
use self::graph::Drawing;
use self::page::{Same, fact, pane, reveal};
use self::session::Session;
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
    shows_term: bool,
    driver: Option<Driver>,
    /// Counts the runs, so that a late signal from one never reaches the next.
    runs: u32,
    /// Why the run could not start.
    refusal: Option<Error>,
    breakpoints: Vec<Range<u32>>,
    speed: usize,
    /// The span that the pointer is on, in another view.
    pointed: Option<Span>,
    editor: Option<Editor>,
    editor_parent: NodeRef,
    slider: NodeRef,
    _keys: Option<EventListener>,
}

pub enum Message {
    Open(usize),
    Edit(String),
    Input(String),
    Format,
    Restore,
    Breakpoints(Vec<Range<u32>>),
    Point(Option<Span>),
    Pick(Span),
    ShowTerm(bool),
    OpenSettings,
    CloseSettings(Option<Settings>),
    Speed(usize),
    Go(Goal),
    RunOrPause,
    Back,
    Seek(usize),
    Reset,
    SaveJournal,
    OpenJournal(String),
    Signal(u32, Signal),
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
            shows_term: false,
            driver: None,
            runs: 0,
            refusal: None,
            breakpoints: Vec::new(),
            speed: 0,
            pointed: None,
            editor: None,
            editor_parent: NodeRef::default(),
            slider: NodeRef::default(),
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
            Message::Breakpoints(lines) => self.breakpoints = lines,
            Message::Point(span) => self.pointed = span,
            Message::Pick(span) => self.edit(|editor| editor.go_to(&self.draft.text, span)),
            Message::ShowTerm(shown) => self.shows_term = shown,
            Message::OpenSettings => self.is_setting = true,
            Message::CloseSettings(settings) => {
                self.is_setting = false;
                if let Some(settings) = settings {
                    self.settings = settings;
                    self.recheck();
                }
            }
            Message::Speed(speed) => self.speed = speed,
            Message::Go(goal) => self.go(context, goal),
            Message::RunOrPause => match &mut self.driver {
                Some(driver) if driver.goal.is_some() => driver.aim(None),
                Some(driver) if !driver.session.is_over() => driver.aim(Some(Goal::End)),
                _ => {
                    self.reset();
                    self.go(context, Goal::End);
                }
            },
            Message::Back => self.seek(|cursor| cursor.saturating_sub(1)),
            Message::Seek(step) => self.seek(|_| step),
            Message::Reset => self.reset(),
            Message::OpenJournal(text) => {
                self.reset();
                self.refusal = self.replay(context, &text).err();
            }
            Message::SaveJournal => {
                if let Some(driver) = &self.driver {
                    page::download("run.jsonl", &driver.session.timeline.run().journal());
                }
            }
            Message::Signal(run, signal) => {
                if let Some(driver) = self.driver.as_mut().filter(|_| run == self.runs) {
                    driver.receive(signal);
                }
            }
        }
        if let Some(driver) = &mut self.driver {
            driver.advance(&self.breakpoints, toolbar::SPEEDS[self.speed].1);
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.page(context)
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if let Some(parent) = self.editor_parent.cast::<Element>().filter(|_| is_first) {
            let on_edit = context.link().callback(Message::Edit);
            let on_breakpoints = context.link().callback(Message::Breakpoints);
            let editor = Editor::new(&parent, Host { on_edit, on_breakpoints });
            editor.open(&self.draft.text);
            editor.underline(&self.draft.text, &self.checked.diagnostics);
            self.editor = Some(editor);
        }
        let session = self.driver.as_ref().map(|driver| &driver.session);
        // A slider clamps its value to its `max`, so the value is set after that is.
        if let Some(slider) = self.slider.cast::<HtmlInputElement>() {
            slider.set_value_as_number(session.map_or(0, Session::cursor) as f64);
        }
        self.edit(|editor| {
            editor.light(&self.draft.text, session.and_then(Session::span), self.pointed)
        });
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

    fn reset(&mut self) {
        (self.driver, self.refusal, self.pointed) = (None, None, None);
        self.runs += 1;
    }

    /// Sets out for a goal, starting a run if there is none.
    fn go(&mut self, context: &Context<Self>, goal: Goal) {
        if let (None, Some(program), Some(drawing)) =
            (&self.driver, &self.checked.program, &self.drawing)
        {
            let mock = self.example.mock(&self.draft, self.settings.seed());
            let signal = self.signal(context);
            let session =
                Session::start(program.clone(), drawing.clone(), &self.draft.input, &self.settings);
            match session.and_then(|session| Driver::new(session, mock, &self.settings, signal)) {
                Ok(driver) => self.driver = Some(driver),
                Err(error) => self.refusal = Some(error),
            }
        }
        if let Some(driver) = &mut self.driver {
            driver.aim(Some(goal));
        }
    }

    /// Shows a journal's program, and replays its run to the end.
    fn replay(&mut self, context: &Context<Self>, text: &str) -> Result<(), Error> {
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
        let program = redexa_core::compile(journal.sources.clone())
            .map_err(|_| Error::new("compile", "this journal's program has errors"))?;
        let drawing = self.drawing.insert(Drawing::of(&program)).clone();
        let session = Session::replay(program, drawing, journal)?;
        let driver =
            Driver::new(session, Mock::new(0), &Settings::default(), self.signal(context))?;
        self.driver.insert(driver).aim(Some(Goal::End));
        Ok(())
    }

    /// Puts another draft in the editor.
    fn show(&mut self) {
        self.breakpoints.clear();
        self.drawing = None;
        self.edit(|editor| editor.open(&self.draft.text));
        self.recheck();
    }

    fn signal(&self, context: &Context<Self>) -> Callback<Signal> {
        let run = self.runs;
        context.link().callback(move |signal| Message::Signal(run, signal))
    }

    fn seek(&mut self, step: impl FnOnce(usize) -> usize) {
        if let Some(driver) = &mut self.driver {
            driver.aim(None);
            driver.session.timeline.seek(step(driver.session.cursor()) as u64);
        }
    }
}

fn check(draft: &Draft, settings: &Settings) -> Checked {
    let options =
        CheckOptions { model: settings.model().map(Into::into), ..CheckOptions::default() };
    redexa_core::check(draft.text.as_str().into(), &options)
}
