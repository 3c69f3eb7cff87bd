//! The debugger: a program, and every view of its run, on one timeline.

mod actions;
mod answer;
mod breakpoints;
mod charts;
mod checks;
mod control;
mod derivation;
mod drafts;
mod driver;
mod editor;
mod format;
mod graph;
mod http;
mod keys;
mod machine;
mod modal;
mod monitor;
mod page;
mod parked;
mod parts;
mod pointing;
mod replies;
mod result;
mod session;
mod settings;
mod source;
mod step;
mod toolbar;
mod trace;

use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use redexa_core::run::Error;
use redexa_core::source::Span;
use redexa_core::view::Graph;
use redexa_core::{CheckOptions, Checked};
use redexa_web_core::course::Lesson;
use redexa_web_core::draft::Draft;
use redexa_web_core::input::GREETING;
use redexa_web_core::link::ProgramLink;
pub use settings::api_key;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use self::control::{Command, Control};
use self::editor::{Editor, Host};
use self::modal::Modal;
use self::parts::fact;
use self::settings::{Mode, Settings};
use self::source::Change;
use crate::shelf::Shelf;
use crate::{focus, storage};

/// The graph of a text over this many bytes waits for a pause in the typing.
const DRAWN_AT_ONCE: usize = 4000;
/// That pause, in milliseconds.
const PAUSE: u32 = 400;

#[derive(Properties, PartialEq)]
pub struct DebuggerProps {
    /// A link to open, beside the user's own work.
    #[prop_or_default]
    pub link: Option<Rc<ProgramLink>>,
    /// A lesson to open, in place of it.
    #[prop_or_default]
    pub lesson: Option<&'static Lesson>,
    /// Gets the text at first, and after each edit.
    #[prop_or_default]
    pub on_text: Callback<String>,
}

pub struct Debugger {
    shelf: Shelf<Draft>,
    draft: Draft,
    /// The last input that the page made up, which it may replace when `main` changes.
    offered: String,
    /// The index of the file on show.
    file: usize,
    checked: Checked,
    /// The graph of the last text that checked, which stays while the next is half typed.
    drawing: Option<Rc<Graph>>,
    /// The wait before the graph is drawn again, while it lags behind the text.
    redrawing: Option<Timeout>,
    settings: Settings,
    modal: Option<Modal>,
    control: Control,
    editor: Option<Editor>,
    editor_parent: NodeRef,
    /// Whether a control had the focus before the update that is being drawn.
    had_focus: bool,
    _listeners: [Option<EventListener>; 2],
}

pub enum Message {
    Source(Change),
    /// A new script for the mock.
    Script(String),
    Pick(Span),
    Draw,
    /// Opens a dialog, or closes it.
    Show(Option<Modal>),
    Settings(Option<Settings>),
    /// The user accepts the cost bound.
    Agree,
    Refuse(Error),
    /// The graph as SVG.
    SaveGraph(String),
    Run(Command),
}

impl From<Command> for Message {
    fn from(command: Command) -> Self {
        Message::Run(command)
    }
}

impl From<Change> for Message {
    fn from(change: Change) -> Self {
        Message::Source(change)
    }
}

impl Component for Debugger {
    type Message = Message;
    type Properties = DebuggerProps;

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        let on_key = move |event: &Event| {
            if event.dyn_ref().is_some_and(keys::is_held) {
                event.prevent_default();
            } else if let Some(message) = event.dyn_ref().and_then(keys::shortcut) {
                event.prevent_default();
                link.send_message(message);
            }
        };
        let options = EventListenerOptions::enable_prevent_default();
        let keys = web_sys::window()
            .map(|window| EventListener::new_with_options(&window, "keydown", options, on_key));
        let on_stored = context.link().callback(Change::Stored);
        let stored = storage::watch(move |name| on_stored.emit(name.into()));

        let DebuggerProps { link, lesson, on_text } = context.props();
        let (mut shelf, mut settings) = (drafts::shelf(*lesson), Settings::load());
        // Both come with replies for the mock, and a link may be a stranger's.
        if link.is_some() || lesson.is_some() {
            settings.mode = Mode::Mock;
        }
        if let Some(ProgramLink { draft: Draft { sources, input, script }, seed, .. }) =
            link.as_deref()
        {
            shelf.visit(Draft { script: script.clone(), ..Draft::new(sources.clone(), input) });
            settings.set_seed(*seed);
        }
        let draft = shelf.draft();
        let mut debugger = Debugger {
            shelf,
            file: drafts::entry_index(&draft.sources),
            checked: check(&draft, &settings),
            draft,
            offered: GREETING.into(),
            drawing: None,
            redrawing: None,
            settings,
            modal: None,
            control: Control::default(),
            editor: None,
            editor_parent: NodeRef::default(),
            had_focus: false,
            _listeners: [keys, stored],
        };
        if lesson.is_none() {
            debugger.unpark(context);
        }
        debugger.draw();
        if let Some(link) = link {
            debugger.restore(context, link.journal.as_deref(), link.step as usize);
        }
        on_text.emit(debugger.text().into());
        debugger
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        self.had_focus = focus::holder().is_some();
        let is_typing = matches!(
            message,
            Message::Source(_)
                | Message::Run(Command::Lines(_) | Command::Point(_) | Command::PointAt(_))
        );
        if self.redrawing.is_some() && !is_typing {
            self.draw();
        }
        match message {
            Message::Source(change) => self.change(context, change),
            Message::Script(script) => {
                self.draft.script = script;
                self.reset();
                self.save();
            }
            Message::Pick(span) => self.pick(span),
            Message::Draw => {}
            Message::Show(modal) => self.modal = modal,
            Message::Settings(settings) => {
                self.modal = None;
                let old = settings.map(|new| std::mem::replace(&mut self.settings, new));
                if old.is_some_and(|old| !old.answers_as(&self.settings)) {
                    self.recheck(context);
                }
            }
            Message::Agree => {
                if let Some(Modal::Cost(goal)) = self.modal {
                    return self.command(context, Command::Go(goal));
                }
            }
            Message::Refuse(error) => self.refuse(error),
            Message::SaveGraph(svg) => self.export("graph.svg", &svg),
            Message::Run(command) => return self.command(context, command),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.page(context)
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if let Some(parent) = self.editor_parent.cast::<Element>().filter(|_| is_first) {
            let host = Host(context.link().callback(|message: Message| message));
            self.editor = Some(Editor::new(&parent, host));
            self.put_in_editor(self.file);
        }
        self.follow();
        // A dialog that has just closed gives the focus back first.
        if self.had_focus && focus::holder().is_none() {
            Timeout::new(0, || _ = focus::rescue()).forget();
        }
    }

    fn destroy(&mut self, context: &Context<Self>) {
        self.edit(Editor::destroy);
        if context.props().lesson.is_none() {
            self.park();
        }
    }
}

impl Debugger {
    fn edit(&self, change: impl FnOnce(&Editor)) {
        self.editor.as_ref().map(change);
    }

    /// Checks the draft again after an edit.
    fn recheck(&mut self, context: &Context<Self>) {
        self.reset();
        self.checked = check(&self.draft, &self.settings);
        self.edit(|editor| editor.underline(&self.checked, self.file));
        context.props().on_text.emit(self.text().into());
        if self.text().len() <= DRAWN_AT_ONCE {
            return self.draw();
        }
        let link = context.link().clone();
        self.redrawing = Some(Timeout::new(PAUSE, move || link.send_message(Message::Draw)));
    }

    fn draw(&mut self) {
        self.redrawing = None;
        self.drawing =
            self.checked.program.as_deref().map(|it| Graph::of(it).into()).or(self.drawing.take());
    }

    /// Shows a draft that has nothing to do with the last.
    fn show(&mut self) {
        self.reset();
        self.control.forget_program();
        (self.checked, self.drawing) = (check(&self.draft, &self.settings), None);
        self.draw();
        self.put_in_editor(self.file);
    }

    fn put_in_editor(&mut self, file: usize) {
        self.file = file;
        self.control.clear_breakpoints();
        self.edit(|editor| {
            editor.open(self.text());
            editor.underline(&self.checked, file);
        });
    }
}

fn check(draft: &Draft, settings: &Settings) -> Checked {
    let options =
        CheckOptions { model: settings.model().map(Into::into), ..CheckOptions::default() };
    redexa_core::check(draft.sources.clone(), &options)
}
