//! A clause's verdict, and its monitor as a state diagram that follows the run.

use redexa_core::behaviour::{Policy, Verdict};
use redexa_core::view::Automaton;
use yew::prelude::*;

use super::format::clip;
use super::parts::{badge, note, text};
use super::pointing::place;
use super::session::{Session, until};

/// The advance of a character, in the diagram's font.
const CHARACTER: i32 = 6;
/// Half the height of a state, and the height of each level of arcs.
const HALF: i32 = 11;
const LEVEL: i32 = 26;

/// A clause's monitor, as it stands at the step on show.
pub struct Monitor<'a> {
    policy: &'a Policy,
    automaton: Automaton,
    /// Its state, once its flow has begun.
    current: Option<usize>,
    refusals: usize,
}

impl<'a> Monitor<'a> {
    pub fn of(policy: &'a Policy, session: Option<&Session>) -> Self {
        let mut automaton = Automaton::of(policy.clause.to_string(), &policy.rule);
        let level = session.and_then(|session| session.level(policy.place));
        let mut current = level.map(|level| automaton.state(level));
        if let Some((state, level)) = current.map(|it| &mut automaton.states[it]).zip(level)
            && let Some(counted) = state.strip_prefix("n ")
        {
            *state = format!("{level} {counted}");
        }
        let mut refusals = 0;
        if let Some(session) = session {
            let cause = format!("`{}` of flow `{}`", policy.clause, policy.flow);
            // A run may be refused without end, and a count past this would tell no more.
            let denials = until(&session.denials, session.cursor()).iter();
            refusals = denials.filter(|(_, message)| message.ends_with(&cause)).count();
            let outcome = session.outcome.as_ref().filter(|_| session.is_over());
            if outcome.is_some_and(|outcome| outcome.unmet.contains(&policy.clause)) {
                current = Some(automaton.states.len() - 1);
            }
        }
        Monitor { policy, automaton, current, refusals }
    }

    /// The verdict, the clause and the state, on one line.
    pub fn summary(&self) -> Html {
        let verdict = match self.policy.verdict {
            Verdict::Proved => badge("good", "proved"),
            Verdict::Residual => badge("warn", "residual"),
            Verdict::Violated => badge("bad", "violated"),
        };
        html! {
            <span class="clause" data-span={place(self.policy.span)}>
                {verdict}
                {text("code", "", &self.policy.clause)}
                {self.current.map(|state| badge("accent live", &self.automaton.states[state]))}
                {(self.refusals > 0).then(|| badge("bad live", &format!("refused {}", self.refusals)))}
            </span>
        }
    }

    /// The diagram, and what the verdict means.
    pub fn details(&self) -> Html {
        let meaning = note(&match self.policy.verdict {
            Verdict::Proved => "It holds on every run, so it needs no check.".into(),
            Verdict::Residual => {
                "It depends on data or on a model’s choice, so this monitor checks \
                                  each request first."
                    .into()
            }
            Verdict::Violated => {
                format!("This path breaks it: `{}`.", self.policy.path.join("`, `"))
            }
        });
        [diagram(&self.automaton, self.current, self.refusals > 0), meaning].into_iter().collect()
    }
}

/// The states stand in a row. Arcs that lead on go above it, and the others below.
fn diagram(automaton: &Automaton, current: Option<usize>, has_refused: bool) -> Html {
    let Automaton { title, states, transitions } = automaton;
    let labels: Vec<_> = transitions.iter().map(|(_, event, _)| clip(event, 44)).collect();
    let width = |text: &String| text.chars().count() as i32 * CHARACTER + 20;
    let widest = states.iter().map(width).max().unwrap_or(0);
    let onward = transitions.iter().zip(&labels).filter(|((from, _, to), _)| from + 1 == *to);
    let pitch = onward.map(|(_, label)| width(label)).fold(widest + 16, i32::max);
    let x = |state: usize| state as i32 * pitch;
    let has_return = transitions.iter().any(|(from, _, to)| to < from);
    let (mut left, mut right) = (-widest / 2, x(states.len() - 1) + widest / 2);
    let (mut top, mut bottom) = (-HALF, HALF);

    let arcs = transitions.iter().zip(&labels).map(|(&(from, _, to), label)| {
        // Each arc has its own ends on a state, which is where they are moved apart to.
        let (side, levels, start, end) = match to as i32 - from as i32 {
            0 => (1, 1 + i32::from(has_return), 16, 2),
            ..0 => (1, 1, -14, 0),
            1 => (-1, 1, 10, -10),
            _ => (-1, 2, -6, 6),
        };
        let (start, end, y) = (x(from) + start, x(to) + end, side * HALF);
        let peak = y + side * (levels * LEVEL - 10);
        let (middle, baseline) = ((start + end) / 2, peak + side * 9);
        let corner = (end - start).signum() * 7;
        let (bend, tip) = (peak - side * 7, side * 6);
        let line = format!(
            "M{start} {y}V{bend}Q{start} {peak} {} {peak}H{}Q{end} {peak} {end} {bend}V{y}",
            start + corner,
            end - corner
        );
        (left, right) = (left.min(middle - width(label) / 2), right.max(middle + width(label) / 2));
        (top, bottom) = (top.min(baseline - 7), bottom.max(baseline + 7));
        let is_refused = has_refused && to + 1 == states.len();
        html! {
            <g class={classes!("arc", is_refused.then_some("refused"))}>
                <path class="line" d={line} />
                <path d={format!("M{end} {y}l-3.5 {tip}h7z")} />
                <text x={middle.to_string()} y={baseline.to_string()}>{label}</text>
            </g>
        }
    });
    let arcs: Html = arcs.collect();
    let nodes = states.iter().enumerate().map(|(index, state)| {
        let class = classes!("state", (index + 1 == states.len()).then_some("broken"));
        let (wide, tall) = (width(state).max(48), 2 * HALF);
        html! {
            <g {class} aria-current={(current == Some(index)).then_some("true")}>
                <rect x={(x(index) - wide / 2).to_string()} y={(-HALF).to_string()} width={wide.to_string()} height={tall.to_string()} rx="11" />
                <text x={x(index).to_string()}>{state}</text>
            </g>
        }
    });
    let (wide, tall) = (right - left + 8, bottom - top + 8);
    let moves = transitions
        .iter()
        .map(|(from, on, to)| format!(" From {}, {on} leads to {}.", states[*from], states[*to]));
    let label = format!("The monitor of {title}.{}", moves.collect::<String>());
    html! {
        <div class="monitor" role="img" aria-label={label}>
            <svg viewBox={format!("{} {} {wide} {tall}", left - 4, top - 4)} width={wide.to_string()} height={tall.to_string()}>
                {arcs}{for nodes}
            </svg>
        </div>
    }
}
