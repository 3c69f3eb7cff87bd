//! Two pictures of a run's actions: what overlapped, and the cost against its bound.

use std::fmt::Write;

use redexa_core::behaviour::Bound;
use redexa_core::run::{Cost, Event, EventKind};
use yew::prelude::*;

use super::actions::describe;
use super::format::{count, dollars};
use super::parts::{button, note, text};
use super::pointing::place;
use super::session::{Session, until};
use super::trace::Action;

/// The most corners in a line of the cost chart.
const CORNERS: usize = 100;

/// One figure of a cost.
type Part = fn(&Cost) -> f64;

/// A bar for each request, from its making to its end, along the steps or the run's clock.
pub fn waterfall(
    session: &Session,
    actions: &[Action],
    by_time: bool,
    on_flip: Callback<MouseEvent>,
) -> Html {
    let cursor = session.cursor();
    let at = |(step, event): &(usize, Event)| if by_time { event.at } else { *step as u64 };
    let now = if by_time { session.timeline.machine().cost().millis } else { cursor as u64 };
    let origin = actions.first().map_or(0, |action| at(&action.events[0]));
    let percent = |length: u64| format!("{}%", length * 990 / (now - origin).max(1) / 10);
    let words = |point: u64| match by_time {
        true => format!("{} ms", count(point)),
        false => format!("step {}", count(point)),
    };
    let bars = actions.iter().map(|action| {
        let events = action.events_by(cursor);
        let last = &events[events.len() - 1];
        let is_open = last.1.kind == EventKind::Commit;
        let (start, end) = (at(&events[0]), if is_open { now } else { at(last) });
        let (word, tint) = describe(&last.1);
        let label = format!("{} to {}, {}", words(start), words(end), if is_open { "in flight" } else { word });
        html! {
            <li data-span={place(action.span)} data-action={action.name().to_string()} title={label.clone()}>
                {text("code", "", action.name())}
                <svg class={tint} role="img" aria-label={label}>
                    <rect x={percent(start - origin)} width={percent(end - start)} height="100%" rx="3" />
                    // What takes no time is still seen.
                    <rect x={percent(start - origin)} width="4" height="100%" rx="2" />
                </svg>
            </li>
        }
    });
    html! {
        <div class="waterfall">
            <p>
                {button("quiet", if by_time { "By time" } else { "By step" }, on_flip)}
                <span>{text("span", "", &words(origin))}{text("span", "", &words(now))}</span>
            </p>
            <ol>{for bars}</ol>
        </div>
    }
}

/// Each part of the cost, up to the step on show, under the line of its bound.
pub fn cost(session: Option<&Session>, bound: &Bound) -> Html {
    if bound.calls == Some(0) {
        return note("This program calls no model, so it costs nothing.");
    }
    let whole = |figure: Option<u64>| figure.map(|figure| figure as f64);
    let number: fn(f64) -> String = |figure| count(figure as u64);
    let parts: [(_, _, Part, _); 4] = [
        ("Calls", whole(bound.calls), |cost| cost.calls as f64, number),
        ("Tokens out", whole(bound.output_tokens), |cost| cost.output_tokens as f64, number),
        ("Tokens in", whole(bound.input_tokens), |cost| cost.input_tokens as f64, number),
        ("Price", bound.usd, |cost| cost.usd().unwrap_or(0.0), dollars),
    ];
    let (cursor, newest) = session.map_or((0, 0), |it| (it.cursor(), it.steps.len()));
    let history = session.map_or(&[][..], |session| until(&session.costs, cursor));
    let spent = history.last().map(|last| last.1).unwrap_or_default();
    // The scale holds still while the slider moves.
    let total = session.and_then(|it| it.costs.last()).map_or(spent, |last| last.1);
    let is_priced = bound.usd.is_some() || total.usd().is_some_and(|usd| usd > 0.0);
    let charts = parts.into_iter().take(3 + usize::from(is_priced)).map(|(name, most, part, words)| {
        let top = most.unwrap_or(0.0).max(part(&total));
        let x = |step: usize| step as u64 * 1000 / newest.max(1) as u64;
        let y = |figure: f64| 100 - (figure * 100.0 / top) as u32;
        let mut line = String::from("M0 100");
        let corners = history.iter().step_by(history.len().div_ceil(CORNERS).max(1));
        for (step, cost) in corners.chain(history.last()) {
            let _ = write!(line, "H{}V{}", x(*step), y(part(cost)));
        }
        let _ = write!(line, "H{}", x(cursor));
        let of = most.map_or(", with no known bound".into(), |most| format!(" of at most {}", words(most)));
        html! {
            <figure class={classes!("chart", most.is_some_and(|most| part(&spent) > most).then_some("over"))}>
                <figcaption>{name}<span>{text("b", "", &words(part(&spent)))}{of}</span></figcaption>
                <svg viewBox="0 0 1000 100" preserveAspectRatio="none" aria-hidden="true">
                    for (class, d) in [("area", format!("{line}V100z")), ("spent", line)]
                        .into_iter()
                        .chain(most.map(|most| ("bound", format!("M0 {}H1000", y(most)))))
                    {
                        <path {class} {d} />
                    }
                </svg>
            </figure>
        }
    });
    charts.collect()
}
