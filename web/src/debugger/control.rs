//! Starts, moves and ends the run of the program on show.

use std::ops::Range;

use redexa_core::handler::Mock;
use redexa_core::journal::Journal;
use redexa_core::run::Error;
use redexa_core::source::Span;
use redexa_web_core::script;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::driver::{Driver, Goal, Signal};
use super::graph::Drawing;
use super::session::Session;
use super::settings::Settings;
use super::{Debugger, page, toolbar};

/// The run, and how it is being looked at.
#[derive(Default)]
pub struct Control {
    pub driver: Option<Driver>,
    /// Counts the runs, so that a late signal from one never reaches the next.
    pub runs: u32,
    /// Why the run could not start.
    pub refusal: Option<Error>,
    breakpoints: Vec<Range<u32>>,
    pub speed: usize,
    /// The span that the pointer is on, in another view.
    pointed: Option<Span>,
    pub shows_term: bool,
    pub slider: NodeRef,
}

/// What the user or the world does to the run.
pub enum Command {
    /// The lines that have a breakpoint.
    Lines(Vec<Range<u32>>),
    Point(Option<Span>),
    ShowTerm(bool),
    Speed(usize),
    Go(Goal),
    RunOrPause,
    Back,
    Seek(usize),
    Reset,
    SaveJournal,
    Signal(u32, Signal),
}

impl Control {
    pub fn clear_breakpoints(&mut self) {
        self.breakpoints.clear();
    }

    fn seek(&mut self, step: impl FnOnce(usize) -> usize) {
        if let Some(driver) = &mut self.driver {
            driver.aim(None);
            driver.session.timeline.seek(step(driver.session.cursor()) as u64);
        }
    }

    fn advance(&mut self) {
        if let Some(driver) = &mut self.driver {
            driver.advance(&self.breakpoints, toolbar::SPEEDS[self.speed].1);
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
        match command {
            Command::Lines(lines) => control.breakpoints = lines,
            Command::Point(span) => control.pointed = span,
            Command::ShowTerm(shown) => control.shows_term = shown,
            Command::Speed(speed) => control.speed = speed,
            Command::Go(goal) => self.go(context, goal),
            Command::RunOrPause => match &mut control.driver {
                Some(driver) if driver.goal.is_some() => driver.aim(None),
                Some(driver) if !driver.session.is_over() => driver.aim(Some(Goal::End)),
                _ => {
                    self.reset();
                    self.go(context, Goal::End);
                }
            },
            Command::Back => control.seek(|cursor| cursor.saturating_sub(1)),
            Command::Seek(step) => control.seek(|_| step),
            Command::Reset => self.reset(),
            Command::SaveJournal => {
                if let Some(session) = self.session() {
                    page::download("run.jsonl", &session.timeline.run().journal());
                }
            }
            Command::Signal(run, signal) => {
                if let Some(driver) = control.driver.as_mut().filter(|_| run == control.runs) {
                    driver.receive(signal);
                }
            }
        }
        self.control.advance();
        true
    }

    /// Brings the slider and the editor to the step on show.
    pub(super) fn follow(&self) {
        let session = self.session();
        // A slider clamps its value to its `max`, so the value is set after that is.
        if let Some(slider) = self.control.slider.cast::<HtmlInputElement>() {
            slider.set_value_as_number(session.map_or(0, Session::cursor) as f64);
        }
        self.edit(|editor| {
            editor.light(
                self.text(),
                self.file,
                session.and_then(Session::span),
                self.control.pointed,
            )
        });
    }

    /// Forgets the run, and aborts its calls.
    pub(super) fn reset(&mut self) {
        let control = &mut self.control;
        (control.driver, control.refusal, control.pointed) = (None, None, None);
        control.runs += 1;
    }

    /// Shows why no run could start.
    pub(super) fn refuse(&mut self, error: Error) {
        self.reset();
        self.control.refusal = Some(error);
    }

    /// Runs the program on show as far as a step: from a journal if one is given, and otherwise
    /// with the replies of the settings.
    pub(super) fn restore(&mut self, context: &Context<Self>, journal: Option<&str>, step: usize) {
        self.reset();
        match journal.map_or(Ok(()), |text| self.replay(context, text)) {
            Ok(()) if step > 0 => self.go(context, Goal::Until(step)),
            Ok(()) => {}
            Err(error) => self.refuse(error),
        }
        self.control.advance();
    }

    fn replay(&mut self, context: &Context<Self>, text: &str) -> Result<(), Error> {
        let journal = Journal::parse(text)?;
        // The program on show is the one that runs, whatever a link's journal claims.
        let program = self.checked.program.clone();
        let program =
            program.ok_or_else(|| Error::new("compile", "this journal's program has errors"))?;
        let drawing = self.drawing.insert(Drawing::of(&program)).clone();
        let session = Session::replay(program, drawing, journal)?;
        let signal = self.signal(context);
        self.control.driver =
            Some(Driver::new(session, Mock::new(0), &Settings::default(), signal)?);
        Ok(())
    }

    /// Sets out for a goal, starting a run if there is none.
    fn go(&mut self, context: &Context<Self>, goal: Goal) {
        if self.control.driver.is_none() && !self.may_start(goal) {
            return;
        }
        if let (None, Some(program), Some(drawing)) =
            (&self.control.driver, &self.checked.program, &self.drawing)
        {
            let mock = script::mock(&self.script(), self.settings.seed());
            let mock = mock.map_err(|problem| Error::new("invalid_script", problem));
            let signal = self.signal(context);
            let session =
                Session::start(program.clone(), drawing.clone(), &self.draft.input, &self.settings);
            match session.and_then(|session| Driver::new(session, mock?, &self.settings, signal)) {
                Ok(driver) => self.control.driver = Some(driver),
                Err(error) => self.control.refusal = Some(error),
            }
        }
        if let Some(driver) = &mut self.control.driver {
            driver.aim(Some(goal));
        }
    }

    fn signal(&self, context: &Context<Self>) -> Callback<Signal> {
        let run = self.control.runs;
        context.link().callback(move |signal| Command::Signal(run, signal))
    }
}
