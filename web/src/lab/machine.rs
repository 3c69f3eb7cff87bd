//! The CEK machine beside call-by-value reduction, each β-step with the transitions that lead to it.

use redexa_core::lambda::{Beside, Notation, Round};
use redexa_core::machine::State;
use yew::prelude::*;

use super::compare::TermProps;
use super::term::line;
use crate::prose::prose;

/// The transitions that are listed at first, and again each time more are asked for.
const TRANSITIONS: usize = 300;

#[component]
pub fn Machine(TermProps { term, options, .. }: &TermProps) -> Html {
    let limit = use_state(|| TRANSITIONS);
    let beside = match Beside::of(term, *options, *limit) {
        Ok(beside) => beside,
        Err(why) => {
            let text = format!("The machine can't run this: {why}.");
            return html! { <div class="lab-stage"><p role="status">{prose(&text)}</p></div> };
        }
    };
    let Beside { derivation, rounds, halted } = &beside;
    let betas = rounds.len() - usize::from(*halted);
    let transitions: usize = rounds.iter().map(|round| round.states.len()).sum();
    let counts = format!("β-steps: {betas}. Transitions: {transitions}.");
    let repeats = !halted && derivation.repeats().is_some();
    let more = move |_| limit.set(*limit + TRANSITIONS);
    let round = |Round { index, states }: &Round| {
        let redex = derivation.steps().get(*index).map(|step| step.redex);
        let term = html! {
            <th scope="rowgroup" rowspan={states.len().to_string()}>
                {line(derivation.term(*index), redex, Notation::Named)}
            </th>
        };
        html! {
            <tbody>
                for (at, state) in states.iter().enumerate() {
                    <tr>if at == 0 { {term.clone()} }{cells(state)}</tr>
                }
            </tbody>
        }
    };
    html! {
        <div class="lab-machine" tabindex="0" role="group" aria-label="Machine">
            <table>
                <thead>
                    <tr>
                        for heading in ["Call-by-value", "Rule", "Control", "Environment", "Continuation"] {
                            <th scope="col">{heading}</th>
                        }
                    </tr>
                </thead>
                {for rounds.iter().map(round)}
            </table>
            <p class="lab-sentence" role="status">
                if *halted {
                    {format!("Both have reached a value. {counts}")}
                } else if repeats {
                    {format!("The term has come back to itself, so neither ends. {counts}")}
                } else {
                    {format!("Neither has ended yet. {counts}")}
                    <button onclick={more}>{"Go on"}</button>
                }
            </p>
        </div>
    }
}

/// A transition's rule, and ⟨C, E, K⟩ after it.
fn cells(state: &State) -> Html {
    let (Some(step), Some(branch)) = (&state.last, state.branches.first()) else { return html! {} };
    let binding = |(name, value): &(String, String)| html! { <code>{name}{" ↦ "}{value}</code> };
    html! {
        <>
            <td title={step.rule.meaning()}>{step.rule.name()}</td>
            <td><code>{&branch.control}</code></td>
            <td>{for branch.env.iter().map(binding)}</td>
            <td>for frame in &branch.frames { <code title={frame.name}>{&frame.context}</code> }</td>
        </>
    }
}
