//! The controls of the run.

use std::time::Duration;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::control::{Command, Panel};
use super::driver::Goal;
use super::format::{count, plural};
use super::parts::{Send, badge, press};
use super::settings::Mode;
use super::{Debugger, Message, Modal};
use crate::menu::Menu;

/// Each speed of Run, with its pause between steps.
pub const SPEEDS: [(&str, Duration); 4] = [
    ("Instant", Duration::ZERO),
    ("Fast", Duration::from_millis(60)),
    ("Steady", Duration::from_millis(300)),
    ("Slow", Duration::from_millis(1000)),
];

const RUN: &str = "M5 3.5v9L12 8z";
const PAUSE: &str = "M5 3.5h1v9H5zM10 3.5h1v9h-1z";
const BACK: &str = "M10 3.5 5.5 8l4.5 4.5";
const STEP: &str = "M6 3.5 10.5 8 6 12.5";
const OVER: &str =
    "M2 8.5C3.5 3 11 2.5 13.5 8M13.8 4.3 13.5 8l-3.7-.4M7.2 12a.8.8 0 1 0 1.6 0 .8.8 0 1 0-1.6 0";
const OUT: &str = "M8 9.5V2M4.8 5 8 2l3.2 3M7.2 13a.8.8 0 1 0 1.6 0 .8.8 0 1 0-1.6 0";
const ACTION: &str = "M4 3.5 8.5 8 4 12.5M12 3.5v9";
const RESET: &str = "M3 8a5 5 0 1 0 1.6-3.7L3 5.8M3 2.8v3h3";
const MORE: &str = "M3 8h.01M8 8h.01M13 8h.01";

fn icon(path: &'static str) -> Html {
    html! { <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true"><path d={path} /></svg> }
}

impl Debugger {
    pub(super) fn toolbar(&self, context: &Context<Self>, send: &Send) -> Html {
        let (link, driver) = (context.link(), self.control.driver.as_ref());
        let (cursor, newest) =
            driver.map_or((0, 0), |it| (it.session.cursor(), it.session.steps.len()));
        let can_run = self.checked.program.is_some();
        let can_step = can_run && !driver.is_some_and(|it| it.session.is_over());
        let can_reset = driver.is_some() || self.control.refusal.is_some();
        let (run, run_icon) = match driver.and_then(|it| it.goal) {
            Some(_) => ("Pause", PAUSE),
            None => ("Run", RUN),
        };
        let buttons = [
            ("primary", run, run_icon, "Ctrl+Enter", can_run, Command::RunOrPause),
            ("", "Back", BACK, "←", cursor > 0, Command::Back),
            ("", "Step", STEP, "→", can_step, Command::Go(Goal::Step)),
            ("quiet", "Step over", OVER, "F10", can_step, Command::Go(Goal::Over)),
            ("quiet", "Step out", OUT, "Shift+F11", can_step && cursor > 0, Command::Go(Goal::Out)),
            ("quiet", "Next action", ACTION, "Shift+→", can_step, Command::Go(Goal::Action)),
            ("quiet", "Reset", RESET, "Ctrl+Shift+Enter", can_reset, Command::Reset),
        ];
        let buttons = buttons.into_iter().map(|(class, name, path, key, is_enabled, command)| {
            let (title, onclick) = (format!("{name} ({key})"), press(send, command));
            html! {
                <button {class} {title} aria-label={name} disabled={!is_enabled} {onclick}>
                    {icon(path)}<span>{name}</span>
                </button>
            }
        });
        let seek = send.reform(|event: InputEvent| {
            let slider = event.target_unchecked_into::<HtmlInputElement>();
            Command::Seek(slider.value_as_number() as usize)
        });
        let place = match driver {
            Some(driver) if driver.is_waiting() => "Waiting…".into(),
            _ => format!("Step {} of {}", count(cursor as u64), count(newest as u64)),
        };
        let is_live = self.settings.mode == Mode::Endpoint;
        let real_tools = self.control.wiring.over_http() as u64;
        html! {
            <div class="toolbar">
                <div class="controls" role="group" aria-label="Run controls" tabindex="-1" data-home="">{for buttons}</div>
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
                    <button class="quiet more" aria-label="More" title="Speed, breakpoints and keys" popovertarget="more">
                        {icon(MORE)}
                    </button>
                    {self.more(send)}
                </div>
                <div class="host">
                    if real_tools > 0 {
                        {badge("good", &plural(real_tools, "real tool"))}
                    }
                    <button
                        class={classes!("model", is_live.then_some("live"))}
                        aria-label={format!("Model settings: {}", self.settings.label())}
                        onclick={link.callback(|_| Message::Show(Some(Modal::Settings)))}
                    >
                        <span>{self.settings.label()}</span>
                    </button>
                    <button onclick={link.callback(|_| Message::Show(Some(Modal::Share)))}>{"Share"}</button>
                </div>
            </div>
        }
    }

    fn more(&self, send: &Send) -> Html {
        let stops = self.control.breakpoints.others.len();
        let items = [
            ("Breakpoints", Panel::Breakpoints, stops),
            ("Replies and tools", Panel::Replies, 0),
            ("Keys", Panel::Keys, 0),
        ];
        let speeds = Vec::from(SPEEDS.map(|speed| speed.0));
        html! {
            <div id="more" class="menu" popover="auto">
                <Menu label="Speed" items={speeds} chosen={self.control.speed} on_choose={send.reform(Command::Speed)} />
                for (name, panel, number) in items {
                    <button class="quiet" onclick={press(send, Command::Show(Some(panel)))}>
                        {name}
                        if number > 0 {
                            {badge("accent", &number.to_string())}
                        }
                    </button>
                }
            </div>
        }
    }
}
