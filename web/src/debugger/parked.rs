//! Keeps the playground's run while the user is in the course or the lab.

use std::cell::Cell;

use redexa_web_core::draft::Draft;
use yew::prelude::*;

use super::control::{Command, Control};
use super::settings::Settings;
use super::{Debugger, check};

struct Parked {
    /// The entry that was open, and what it stored. Another tab may change either.
    entry: (String, Draft),
    /// The draft that ran, whose credentials are not masked.
    draft: Draft,
    settings: Settings,
    control: Control,
}

thread_local! {
    static PARKED: Cell<Option<Parked>> = const { Cell::new(None) };
}

impl Debugger {
    /// Sets the run aside, at rest. One with calls in flight ends, as nothing would hear them.
    pub(super) fn park(&mut self) {
        let mut control = std::mem::take(&mut self.control);
        control.originals.retain(|driver| !driver.has_calls());
        let Some(driver) = control.driver.as_mut().filter(|it| !it.has_calls()) else { return };
        driver.aim(None);
        let (draft, settings) = (self.draft.clone(), self.settings.clone());
        PARKED.set(Some(Parked { entry: self.stored_entry(), draft, settings, control }));
    }

    /// Takes the run up again, if it is still that of the program and the model on show.
    pub(super) fn unpark(&mut self, context: &Context<Self>) {
        let is_current =
            |it: &Parked| it.entry == self.stored_entry() && it.settings.answers_as(&self.settings);
        let Some(Parked { draft, control, .. }) = PARKED.take().filter(is_current) else { return };
        self.checked = check(&draft, &self.settings);
        (self.draft, self.control) = (draft, control);
        for driver in self.control.driver.iter_mut().chain(&mut self.control.originals) {
            driver.send = context.link().callback(|command: Command| command);
        }
    }

    fn stored_entry(&self) -> (String, Draft) {
        (self.shelf.draft_name(), self.shelf.draft())
    }
}
