//! The controls of the run, and their keys.

use std::time::Duration;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::control::Command;
use super::driver::Goal;
use super::format::count;
use super::settings::Mode;
use super::{Debugger, Message, Modal};
use crate::menu::Menu;

/// Each speed of Run, with its pause between steps.
pub const SPEEDS: [(&str, Duration); 3] = [
    ("Instant", Duration::ZERO),
    ("Brisk", Duration::from_millis(120)),
    ("Slow", Duration::from_millis(700)),
];

const RESET: &str = "M3 8a5 5 0 1 0 1.6-3.7L3 5.8M3 2.8v3h3";
const BACK: &str = "M10 3.5 5.5 8l4.5 4.5";
const STEP: &str = "M6 3.5 10.5 8 6 12.5";
const ACTION: &str = "M4 3.5 8.5 8 4 12.5M12 3.5v9";
const RUN: &str = "M5 3.5v9L12 8z";
const PAUSE: &str = "M5 3.5h1v9H5zM10 3.5h1v9h-1z";

/// What a key does. Arrows are left to the fields that use them.
pub fn shortcut(event: &KeyboardEvent) -> Option<Command> {
    let target = event.target_dyn_into::<web_sys::Element>()?;
    let within = |selector| matches!(target.closest(selector), Ok(Some(_)));
    if within("dialog") || event.alt_key() {
        return None;
    }
    let command = event.ctrl_key() || event.meta_key();
    match event.key().as_str() {
        "Enter" if command => Some(Command::RunOrPause),
        _ if command || within("input, textarea, select, .editor, .canvas, .body") => None,
        "ArrowRight" => {
            Some(Command::Go(if event.shift_key() { Goal::Action } else { Goal::Step }))
        }
        "ArrowLeft" => Some(Command::Back),
        _ => None,
    }
}

impl Debugger {
    pub(super) fn toolbar(&self, context: &Context<Self>) -> Html {
        let (link, driver) = (context.link(), self.control.driver.as_ref());
        let (cursor, newest) =
            driver.map_or((0, 0), |it| (it.session.cursor(), it.session.rules.len()));
        let is_moving = driver.is_some_and(|it| it.goal.is_some());
        let can_run = self.checked.program.is_some();
        let can_step = can_run && !driver.is_some_and(|it| it.session.is_over());
        let button = |name, icon, title, enabled: bool, message: fn() -> Command| {
            let class = matches!(icon, RUN | PAUSE).then_some("primary");
            html! {
                <button {class} {title} disabled={!enabled} onclick={link.callback(move |_| message())}>
                    <svg viewBox="0 0 16 16" width="14" height="14" aria-hidden="true"><path d={icon} /></svg>
                    {name}
                </button>
            }
        };
        let (run, run_icon) = if is_moving { ("Pause", PAUSE) } else { ("Run", RUN) };
        let seek = link.callback(|event: InputEvent| {
            Command::Seek(
                event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize
            )
        });
        let place = match driver {
            Some(driver) if driver.is_waiting() => "Waiting…".into(),
            _ => format!("Step {} of {}", count(cursor as u64), count(newest as u64)),
        };
        let is_live = self.settings.mode == Mode::Endpoint;
        html! {
            <div class="toolbar">
                <div class="controls">
                    {button(run, run_icon, "Run or pause (Ctrl+Enter)", can_run, || Command::RunOrPause)}
                    {button("Back", BACK, "One step back (←)", cursor > 0, || Command::Back)}
                    {button("Step", STEP, "One step on (→)", can_step, || Command::Go(Goal::Step))}
                    {button("Next action", ACTION, "On to the next action (Shift+→)", can_step, || Command::Go(Goal::Action))}
                    {button("Reset", RESET, "Forget this run", driver.is_some() || self.control.refusal.is_some(), || Command::Reset)}
                </div>
                <div class="timeline">
                    <input
                        type="range"
                        aria-label="Timeline"
                        ref={&self.control.slider}
                        max={newest.to_string()}
                        disabled={newest == 0}
                        oninput={seek}
                    />
                    <span>{place}</span>
                </div>
                <div class="speed">
                    <Menu label="Speed" items={Vec::from(SPEEDS.map(|speed| speed.0))} chosen={self.control.speed} on_choose={link.callback(Command::Speed)} />
                </div>
                <button
                    class={classes!("model", is_live.then_some("live"))}
                    aria-label={format!("Model settings: {}", self.settings.label())}
                    onclick={link.callback(|_| Message::Show(Some(Modal::Settings)))}
                >
                    <span>{self.settings.label()}</span>
                </button>
                <button onclick={link.callback(|_| Message::Show(Some(Modal::Share)))}>{"Share"}</button>
            </div>
        }
    }
}
