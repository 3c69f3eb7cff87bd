//! The step on show, as an inference rule, and the transitions around it.

use yew::prelude::*;

use super::breakpoints::Breakpoint;
use super::control::{Command, Control};
use super::parts::{Send, badge, note, press, text};
use super::pointing::place;
use super::session::Session;
use crate::prose::prose;

/// How many transitions the strip shows before the current one, and after it.
const NEIGHBOURS: usize = 10;

/// The rule, with what its letters stand for above the line, and what it does.
pub fn rule(control: &Control, send: &Send) -> Html {
    let driver = control.driver.as_ref();
    let body = driver.and_then(|driver| {
        let (session, step) = (&driver.session, driver.session.timeline.machine().last()?);
        let (rule, label) = (step.rule, step.describe(session.program()).label);
        let premises = session.timeline.premises().into_iter().map(|(letter, meaning)| {
            html! { <code title={meaning.clone()}>{text("var", "", letter)}{" = "}{meaning}</code> }
        });
        let title = format!("Stop at each {} (Shift+F9)", rule.name());
        Some(html! {
            <>
                <div class="inference">
                    <div class="premises" role="group" aria-label="Premises">{for premises}</div>
                    {badge("accent", rule.name())}
                    <code class="conclusion">{for rule.form().split_inclusive("→ ").map(|side| text("span", "", side))}</code>
                </div>
                <div class="sentence">
                    // A reader should not be told of each step of a run that goes by itself.
                    <p aria-live={if driver.goal.is_some() { "off" } else { "polite" }}>
                        {(driver.broke_at == Some(session.cursor())).then(|| badge("bad", "breakpoint"))}
                        {step.label.map(|_| badge("warn", &label))}
                        {prose(rule.meaning())}
                    </p>
                    {control.breakpoints.switch(Breakpoint::Rule(rule), "Stop here", &title, send)}
                </div>
            </>
        })
    });
    let welcome = || {
        html! {
            <>
                <p>{"Press "}{text("b", "", "Run")}{" to go to the end, or "}{text("b", "", "Step")}{" for one transition."}</p>
                {note("Point at anything to find it in the other views.")}
            </>
        }
    };
    let class = classes!("step", body.is_none().then_some("idle"));
    html! {
        <div {class} role="group" aria-label="Current step" tabindex="0">{body.unwrap_or_else(welcome)}</div>
    }
}

/// The transitions around the cursor, as a chain of arrows.
pub fn transitions(session: &Session, send: &Send) -> Html {
    let cursor = session.cursor();
    let first = cursor.saturating_sub(NEIGHBOURS);
    let steps = (first + 1..).zip(&session.steps[first..]).take(2 * NEIGHBOURS);
    html! {
        <ol class="transitions" aria-label="Transitions">
            for (step, (rule, site)) in steps {
                <li key={step} class={classes!((step > cursor).then_some("ahead"))}>
                    <button
                        data-span={place(session.program().span(*site))}
                        aria-current={(step == cursor).then_some("step")}
                        tabindex={if step == cursor.max(1) { "0" } else { "-1" }}
                        onclick={press(send, Command::Seek(step))}
                    >
                        {rule.name()}
                    </button>
                </li>
            }
        </ol>
    }
}
