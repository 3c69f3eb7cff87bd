//! The learner takes the steps, and is told what went wrong.

use redexa_core::lambda::{Answer, Derivation, Mistake, Notation, Term, Verdict, judge};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::compare::TermProps;
use super::term::{Text, line};
use crate::prose::prose;

#[derive(Clone, Default)]
struct Progress {
    /// The accepted answers.
    terms: Vec<Term>,
    verdict: Option<Verdict>,
    hinted: bool,
    finished: bool,
}

#[component]
pub fn Exercise(TermProps { term, options, definitions, .. }: &TermProps) -> Html {
    let progress = use_state(Progress::default);
    let answer = use_state(String::new);
    let current = progress.terms.last().unwrap_or(term).clone();
    let mut ahead = Derivation::new(current.clone(), *options);
    let next = ahead.advance().ok().and(ahead.steps().first().map(|step| step.redex));

    type Marked = Option<(Verdict, Option<Term>)>;
    let update = |change: fn(&mut Progress, Marked)| {
        let progress = progress.clone();
        Callback::from(move |marked| {
            let mut next = Progress { terms: progress.terms.clone(), ..Progress::default() };
            change(&mut next, marked);
            progress.set(next);
        })
    };
    let record = update(|progress, marked| {
        let Some((verdict, given)) = marked else { return };
        if verdict.mistake.is_none() {
            progress.finished = given.is_none();
            progress.terms.extend(given);
        }
        progress.verdict = Some(verdict);
    });
    let submit = {
        let (current, options, definitions) = (current.clone(), *options, definitions.clone());
        let answer = answer.clone();
        record.reform(move |event: SubmitEvent| {
            event.prevent_default();
            Some(match (*definitions).clone().read(&answer) {
                Ok(given) => {
                    let verdict = judge(&current, options, Answer::Next(&given));
                    if verdict.mistake.is_none() {
                        answer.set(String::new());
                    }
                    (verdict, Some(given))
                }
                Err(error) => {
                    let message = format!("That is not a term: {}.", error.message);
                    (Verdict { mistake: Some(Mistake::Other), message }, None)
                }
            })
        })
    };
    let stop = {
        let (current, options) = (current.clone(), *options);
        record.reform(move |_| Some((judge(&current, options, Answer::Finished), None)))
    };
    let hint = update(|progress, _| progress.hinted = true).reform(|_| None);
    let again = update(|progress, _| progress.terms.clear()).reform(|_| None);
    let write = {
        let answer = answer.clone();
        Callback::from(move |text| answer.set(text))
    };
    let typed =
        write.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    let copy = {
        let current = current.clone();
        write.reform(move |_| current.to_string())
    };

    let (class, sign, sentence) = match &progress.verdict {
        Some(Verdict { mistake: None, message }) => ("lab-good", "✓", message.clone()),
        Some(Verdict { message, .. }) => ("lab-bad", "✗", message.clone()),
        None if progress.hinted => {
            ("", "?", ahead.explain(0).unwrap_or_else(|| "Look for a redex. Is there one?".into()))
        }
        None => ("", "?", format!("What is the next step in {}?", options.strategy.title())),
    };
    html! {
        <>
            <div class="lab-stage">
                <Text
                    term={current}
                    index={progress.terms.len()}
                    notation={Notation::Named}
                    next={next.filter(|_| progress.hinted)}
                />
            </div>
            <form class="lab-dock" onsubmit={submit}>
                <p class="lab-sentence" role="status">
                    <span class={classes!("lab-rule", class)}>{sign}</span>
                    <span>{prose(&sentence)}</span>
                </p>
                <div class="lab-controls">
                    if progress.finished {
                        <button type="button" onclick={again}>{"Start again"}</button>
                    } else {
                        <input
                            class="lab-answer"
                            aria-label="Your next step"
                            placeholder="Type \\ for λ"
                            autocomplete="off"
                            autocapitalize="off"
                            spellcheck="false"
                            value={(*answer).clone()}
                            oninput={typed}
                        />
                        <button class="primary" disabled={answer.trim().is_empty()}>{"Check"}</button>
                        <button type="button" onclick={stop}>{"No step is left"}</button>
                        <button type="button" onclick={copy}>{"Copy the term"}</button>
                        <button type="button" onclick={hint}>{"Hint"}</button>
                    }
                </div>
            </form>
            if !progress.terms.is_empty() {
                <ol class="lab-lines lab-history" aria-label="Your steps">
                    for (index, term) in [term].into_iter().chain(&progress.terms).enumerate() {
                        <li>
                            <span class="lab-relation">{if index > 0 { "→" } else { "" }}</span>
                            {line(term, None, Notation::Named)}
                        </li>
                    }
                </ol>
            }
        </>
    }
}
