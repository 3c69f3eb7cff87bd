//! Starts, moves, forks and ends the run of the program on show.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use redexa_core::journal::Journal;
use redexa_core::run::{Error, Reply};
use redexa_web_core::script;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::breakpoints::{Breakpoint, Breakpoints};
use super::derivation::Proofs;
use super::driver::{Driver, Goal, Signal};
use super::parts::Send;
use super::pointing::{self, Subject};
use super::replies::Wiring;
use super::session::Session;
use super::toolbar::SPEEDS;
use super::{Debugger, parts};

/// The run, and how it is being looked at.
#[derive(Default)]
pub struct Control {
    pub driver: Option<Driver>,
    /// The runs that this one was forked from, oldest first.
    pub originals: Vec<Driver>,
    /// Counts the drivers, so that a late signal for one never reaches another.
    drivers: u32,
    /// Why the run could not start, or a file could not be opened.
    pub refusal: Option<Error>,
    pub breakpoints: Breakpoints,
    pub wiring: Wiring,
    pub speed: usize,
    pub tab: Tab,
    pub panel: Option<Panel>,
    /// The folds that are open. One that is closed costs nothing.
    pub open: Vec<Fold>,
    pub proofs: Proofs,
    pointed: Option<Subject>,
    /// How many actions were on show, and how, when their pane was last scrolled to its end.
    traced: Cell<(usize, Tab)>,
    pub root: NodeRef,
    pub slider: NodeRef,
}

/// The views of the run's actions.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Trace,
    Waterfall,
    Cost,
}

/// The dialogs of the run.
#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Breakpoints,
    Keys,
    Replies,
    /// A new reply for the action with this index.
    Fork(usize),
}

/// What can be opened for more.
#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Term,
    Derivation,
    Effects,
    Cost,
    /// The monitor of the clause with this index.
    Monitor(usize),
    Action(usize),
    /// The waterfall's other axis.
    OtherAxis,
}

/// What the user or the world does to the run.
#[derive(Clone)]
pub enum Command {
    Go(Goal),
    RunOrPause,
    Back,
    BackToAction,
    Seek(usize),
    Reset,
    Speed(usize),
    Faster(isize),
    /// The lines that have a breakpoint.
    Lines(Vec<Range<u32>>),
    Toggle(Breakpoint),
    /// Sets or clears a breakpoint on the rule of the step on show, or on the latest action.
    ToggleHere {
        on_action: bool,
    },
    Point(Option<Subject>),
    /// The pointer or the caret is at this byte of the file on show.
    PointAt(Option<u32>),
    Open(Fold, bool),
    Tab(Tab),
    Show(Option<Panel>),
    Wire(Wiring),
    /// Gives the action with this index another reply, in a new run.
    Fork(usize, Reply),
    Unfork,
    /// Goes on with a replay whose journal has ended.
    Continue,
    SaveJournal,
    /// A view has more to show.
    Redraw,
    Signal(u32, Signal),
}

impl Control {
    pub fn clear_breakpoints(&mut self) {
        self.breakpoints.lines.clear();
    }

    /// Forgets what was set up for one program, so that no other can reach its tools.
    pub fn forget_program(&mut self) {
        (self.breakpoints, self.wiring) = Default::default();
    }

    /// A line that opens for more, which is not drawn until it does.
    pub fn fold(&self, fold: Fold, summary: Html, more: &dyn Fn() -> Html, send: &Send) -> Html {
        let is_open = self.open.contains(&fold);
        html! {
            <details open={is_open} ontoggle={parts::on_toggle(send, fold)}>
                <summary>{summary}</summary>
                if is_open {
                    <div class="inside">{more()}</div>
                }
            </details>
        }
    }

    /// In another run, the same index is another action.
    fn close_actions(&mut self) {
        self.open.retain(|fold| !matches!(fold, Fold::Action(_)));
        self.panel.take_if(|panel| matches!(panel, Panel::Fork(_)));
    }

    fn seek(&mut self, step: impl FnOnce(&Session) -> usize) {
        if let Some(driver) = &mut self.driver {
            driver.aim(None);
            driver.session.timeline.seek(step(&driver.session) as u64);
        }
    }

    fn advance(&mut self) {
        if let Some(driver) = &mut self.driver {
            driver.advance(&self.breakpoints, SPEEDS[self.speed].1);
        }
    }
}

impl Debugger {
    /// The run, once one has started.
    pub(super) fn session(&self) -> Option<&Session> {
        self.control.driver.as_ref().map(|driver| &driver.session)
    }

    /// Obeys a command, and says whether the page must be drawn again.
    pub(super) fn command(&mut self, context: &Context<Self>, command: Command) -> bool {
        let control = &mut self.control;
        // The source shows the new step, even if the pointer or the focus is left on something.
        use Command::{Back, BackToAction, Go, RunOrPause, Seek};
        if let Go(_) | RunOrPause | Back | BackToAction | Seek(_) = command {
            (control.pointed, control.refusal) = (None, None);
        }
        match command {
            Command::Go(goal) => self.go(context, goal),
            Command::RunOrPause => match &mut control.driver {
                Some(driver) if driver.goal.is_some() => driver.aim(None),
                Some(driver) if driver.session.is_over() => {
                    self.reset();
                    self.go(context, Goal::End);
                }
                _ => self.go(context, Goal::End),
            },
            Command::Back => control.seek(|session| session.cursor().saturating_sub(1)),
            Command::BackToAction => control.seek(|session| {
                let earlier = session.actions_by(session.cursor().saturating_sub(1));
                earlier.last().map_or(0, |action| action.step())
            }),
            Command::Seek(step) => control.seek(|_| step),
            Command::Reset => self.reset(),
            Command::Speed(speed) => control.speed = speed,
            Command::Faster(by) => {
                control.speed = control.speed.saturating_add_signed(-by).min(SPEEDS.len() - 1);
            }
            Command::Lines(lines) => {
                (control.breakpoints.file, control.breakpoints.lines) = (self.file as u32, lines);
                return false;
            }
            Command::Toggle(breakpoint) => control.breakpoints.toggle(breakpoint),
            Command::ToggleHere { on_action } => {
                let here = self.session().and_then(|it| Breakpoint::here(it, on_action));
                here.into_iter().for_each(|here| self.control.breakpoints.toggle(here));
            }
            Command::Point(subject) => return self.point(subject),
            Command::PointAt(byte) => {
                let program = self.checked.program.as_deref().zip(byte);
                let (root, file) = (&control.root, self.file as u32);
                let subject = program.and_then(|(it, byte)| Subject::at(root, it, file, byte));
                return self.point(subject);
            }
            Command::Open(fold, is_open) => {
                control.open.retain(|open| *open != fold);
                control.open.extend(is_open.then_some(fold));
            }
            Command::Tab(tab) => control.tab = tab,
            Command::Show(panel) => {
                // A dialog gives the focus back to where it was, and by then the menu is hidden.
                let opener = parts::find(&control.root, ".more:has(+ :popover-open)");
                opener.and_then(|it| it.dyn_ref::<HtmlElement>()?.focus().ok());
                control.panel = panel;
            }
            Command::Wire(wiring) => {
                control.panel = None;
                if control.wiring != wiring {
                    control.wiring = wiring;
                    self.reset();
                }
            }
            Command::Fork(action, reply) => {
                let fork = self.session().map(|session| session.fork(action, reply));
                self.branch_off(context, fork.map(|fork| Ok(fork?.0)));
            }
            Command::Continue => self.branch_off(context, self.session().map(Session::continued)),
            Command::Unfork => {
                (control.driver, control.refusal) = (control.originals.pop(), None);
                control.close_actions();
            }
            Command::Redraw => {}
            Command::SaveJournal => {
                if let Some(journal) = self.session().map(|it| it.timeline.run().journal()) {
                    self.export("run.jsonl", &journal);
                }
            }
            Command::Signal(id, signal) => {
                let mut drivers = control.driver.iter_mut().chain(&mut control.originals);
                let Some(driver) = drivers.find(|driver| driver.id == id) else { return false };
                driver.receive(signal);
            }
        }
        self.control.advance();
        true
    }

    /// Brings the slider, the trace, the editor and what is lit to the step on show.
    pub(super) fn follow(&self) {
        let (session, control) = (self.session(), &self.control);
        // A slider clamps its value to its `max`, so the value is set after that is.
        if let Some(slider) = control.slider.cast::<HtmlInputElement>() {
            slider.set_value_as_number(session.map_or(0, Session::cursor) as f64);
        }
        self.light();
        if session.is_some() {
            parts::reveal(parts::find(&control.root, ".transitions"), "[aria-current]");
        }
        let traced = (session.map_or(0, |it| it.actions_by(it.cursor()).len()), control.tab);
        if control.traced.replace(traced) != traced {
            parts::reveal(parts::find(&control.root, ".actions > .body"), "li:last-child, figure");
        }
    }

    /// Lighting touches only attributes that no view owns, so nothing is drawn again for it.
    fn point(&mut self, subject: Option<Subject>) -> bool {
        if self.control.pointed != subject {
            self.control.pointed = subject;
            self.light();
        }
        false
    }

    fn light(&self) {
        let program = self.checked.program.as_deref();
        let pointed = self.control.pointed.as_ref().zip(program);
        pointing::light(&self.control.root, pointed.map(|it| it.0));
        let pointed = pointed.and_then(|(subject, program)| subject.source(program));
        let step = self.session().and_then(Session::span);
        self.edit(|editor| editor.light(self.text(), self.file, step, pointed));
    }

    /// Forgets the run, and aborts its calls.
    pub(super) fn reset(&mut self) {
        let control = &mut self.control;
        (control.driver, control.refusal, control.pointed) = (None, None, None);
        control.originals.clear();
        control.close_actions();
    }

    /// Shows why a file could not be opened. The run is as it was, and shows again once it is moved.
    pub(super) fn refuse(&mut self, error: Error) {
        self.control.refusal = Some(error);
    }

    /// Runs the program on show as far as a step, from a journal if one is given. Nobody asked for
    /// this run, so it reaches no tool.
    pub(super) fn restore(&mut self, context: &Context<Self>, journal: Option<&str>, step: usize) {
        self.reset();
        self.control.wiring = Wiring::default();
        if let Some(text) = journal {
            let replay = || {
                let problem = || Error::new("compile", "this journal's program has errors");
                // The program on show is the one that runs, whatever a link's journal claims.
                let (program, graph) =
                    self.checked.program.clone().zip(self.drawing.clone()).ok_or_else(problem)?;
                Session::replay(program, graph, Journal::parse(text)?)
            };
            self.drive(context, replay());
        }
        if step > 0 && self.control.refusal.is_none() {
            self.go(context, Goal::Until(step));
        }
        self.control.advance();
    }

    /// Sets out for a goal, starting a run if there is none.
    fn go(&mut self, context: &Context<Self>, goal: Goal) {
        let is_cleared = self.control.driver.as_ref().is_some_and(|driver| driver.is_cleared);
        if !is_cleared && !self.may_start(goal) {
            return;
        }
        if let (None, Some(program), Some(graph)) =
            (&self.control.driver, &self.checked.program, &self.drawing)
        {
            let session = Session::start(
                program.clone(),
                Rc::clone(graph),
                &self.draft.input,
                &self.settings,
            );
            self.drive(context, session);
        }
        if let Some(driver) = &mut self.control.driver {
            driver.is_cleared = true;
            driver.aim(Some(goal));
        }
    }

    /// Sets the run aside for one that shares its start, and runs that.
    fn branch_off(&mut self, context: &Context<Self>, session: Option<Result<Session, Error>>) {
        let (Some(session), Some(mut original)) = (session, self.control.driver.take()) else {
            return;
        };
        original.aim(None);
        let mocked = original.mocked;
        self.control.originals.push(original);
        self.control.close_actions();
        self.drive(context, session);
        if let Some(driver) = &mut self.control.driver {
            driver.mocked = mocked;
            self.go(context, Goal::End);
        }
    }

    fn drive(&mut self, context: &Context<Self>, session: Result<Session, Error>) {
        self.control.drivers += 1;
        let id = self.control.drivers;
        let driver = session.and_then(|session| {
            let mock = script::mock(&self.script(), self.settings.seed());
            let mock = mock.map_err(|problem| Error::new("invalid_script", problem))?;
            let send = context.link().callback(|command: Command| command);
            Driver::new(id, session, mock, &self.settings, self.control.wiring.clone(), send)
        });
        (self.control.driver, self.control.refusal) = match driver {
            Ok(driver) => (Some(driver), None),
            Err(error) => (None, Some(error)),
        };
    }
}
