//! Stepping: the stage, its sentence, the controls and the derivation so far.

use std::rc::Rc;

use redexa_core::lambda::{Definitions, Derivation, Notation, Status, Term, normalize};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::graph::ReductionGraph;
use super::session::{FUEL, MAX_SIZE, Move, Session};
use super::term::{Text, TextProps, line};
use super::tree::Tree;
use crate::prose::prose;

/// The most lines of a derivation that are listed.
pub const LINES: usize = 60;

/// How the term on the stage is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Drawing {
    Text(Notation),
    Tree,
    Graph,
}

#[derive(Properties, PartialEq)]
pub struct StepperProps {
    pub session: UseReducerHandle<Session>,
    pub definitions: Rc<Definitions>,
    pub drawing: Drawing,
}

#[component]
pub fn Stepper(StepperProps { session, definitions, drawing }: &StepperProps) -> Html {
    let (derivation, cursor) = (&session.derivation, session.cursor);
    let notation = if let Drawing::Text(notation) = drawing { *notation } else { Notation::Named };
    let dispatcher = session.dispatcher();
    let act = Callback::from(move |action| dispatcher.dispatch(action));
    let last = derivation.steps()[..cursor].last().filter(|_| session.stepped);
    let shown = TextProps {
        term: session.term().clone(),
        index: cursor,
        notation,
        next: session.next().map(|step| step.redex),
        from: last.map(|step| (derivation.term(cursor - 1).clone(), step.redex)),
        redexes: session.term().redexes(derivation.options().eta),
        on_pick: act.reform(Move::Pick),
    };
    let seek = act.reform(|event: InputEvent| {
        Move::Seek(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize)
    });
    let (at_start, at_end) = (cursor == 0, session.next().is_none());
    html! {
        <>
            <div class="lab-stage">
                {match drawing {
                    Drawing::Text(_) => html! { <Text ..shown /> },
                    Drawing::Tree => html! { <Tree ..shown /> },
                    Drawing::Graph => html! {
                        <ReductionGraph session={session.clone()} definitions={definitions.clone()} />
                    },
                }}
            </div>
            <div class="lab-dock">
                <p class="lab-sentence" role="status">
                    if let Some(step) = session.next() {
                        <span class="lab-rule">{step.redex.rule.letter()}</span>
                        <span>{prose(&derivation.explain(cursor).unwrap_or_default())}</span>
                    } else if let Some(status) = session.ending {
                        {ending(derivation, status, definitions)}
                        if status == Status::Fuel {
                            <button onclick={act.reform(|_| Move::Refuel)}>
                                {format!("Take {FUEL} more")}
                            </button>
                        }
                    }
                </p>
                <div class="lab-controls">
                    <button disabled={at_start} onclick={act.reform(|_| Move::Seek(0))}>{"Start"}</button>
                    <button disabled={at_start} onclick={act.reform(|_| Move::Back)}>{"Back"}</button>
                    <button class="primary" disabled={at_end} onclick={act.reform(|_| Move::Forward)}>
                        {"Step"}
                    </button>
                    <button disabled={at_end} onclick={act.reform(|_| Move::End)}>{"End"}</button>
                    <input
                        type="range"
                        aria-label="Place in the derivation"
                        max={session.length().to_string()}
                        value={cursor.to_string()}
                        oninput={seek}
                    />
                    <span class="lab-count">{steps(derivation.count(cursor))}</span>
                </div>
            </div>
            if cursor > 0 {
                <ol class="lab-lines lab-history" aria-label="Derivation">
                    if cursor > LINES {
                        <li class="lab-note">{format!("{} earlier lines", cursor - LINES)}</li>
                    }
                    for index in cursor.saturating_sub(LINES)..=cursor {
                        <li aria-current={(index == cursor).then_some("step")}>
                            <button onclick={act.reform(move |_| Move::Seek(index))}>
                                {row(derivation, index, notation)}
                            </button>
                        </li>
                    }
                </ol>
            }
        </>
    }
}

/// Term `index` of a derivation, after the rule that led to it.
pub fn row(derivation: &Derivation, index: usize, notation: Notation) -> Html {
    let rule = derivation.steps()[..index].last().map(|step| step.redex.rule);
    let next = derivation.steps().get(index).map(|step| step.redex);
    html! {
        <>
            {relation(rule.map(|rule| (if rule.reduces() { "→" } else { "=" }, rule.letter())))}
            {line(derivation.term(index), next, notation)}
        </>
    }
}

/// The sign and the rule's letter that lead to a line, unless it is the first.
pub fn relation(step: Option<(&str, &str)>) -> Html {
    html! {
        <span class="lab-relation">
            if let Some((sign, letter)) = step {
                {sign}<sub>{letter}</sub>
            }
        </span>
    }
}

pub fn steps(count: usize) -> String {
    format!("{count} {}", if count == 1 { "step" } else { "steps" })
}

/// Says how a derivation ended, and what its result is called.
pub fn ending(derivation: &Derivation, status: Status, definitions: &Definitions) -> Html {
    let (last, options) = (derivation.last(), derivation.options());
    let taken = steps(derivation.count(usize::MAX));
    let text = match status {
        Status::Normal => {
            let form = status.describe(&options);
            let name = known_as(last, definitions).map(|name| format!(" This is {name}."));
            format!("Reached {form} after {taken}.{}", name.unwrap_or_default())
        }
        Status::Cycle => {
            let period =
                derivation.count(usize::MAX) - derivation.count(derivation.repeats().unwrap_or(0));
            format!(
                "A cycle: this term comes back to itself in {}, so it never ends.",
                steps(period)
            )
        }
        Status::Fuel | Status::Size => {
            let beyond = normalize(last, 1_000_000, 100_000).ok().map(|normal| {
                format!(" Its normal form is `{}`.", definitions.fold(&normal.term()).abridged(40))
            });
            let reason = status.describe(&options);
            format!("Stopped after {taken}, {reason}.{}", beyond.unwrap_or_default())
        }
    };
    let (class, sign) =
        if status == Status::Normal { ("lab-good", "✓") } else { ("lab-bad", "!") };
    html! { <><span class={classes!("lab-rule", class)}>{sign}</span><span>{prose(&text)}</span></> }
}

/// The term's names, or else the term with names for its parts, if that reads differently.
fn known_as(term: &Term, definitions: &Definitions) -> Option<String> {
    let term = Some(term).filter(|term| term.size() <= MAX_SIZE)?;
    let names: Vec<_> = definitions.names(term).iter().map(|name| format!("`{name}`")).collect();
    match names.split_first() {
        Some((name, [])) => Some(name.clone()),
        Some((name, others)) => Some(format!("{name}, also known as {}", others.join(" and "))),
        None => {
            let folded = definitions.fold(term).abridged(40);
            (folded != term.abridged(40)).then(|| format!("`{folded}`"))
        }
    }
}
