//! The Church view of a run, for the debugger.

use std::cell::RefCell;

use redexa_core::diagnostic::Diagnostic;
use redexa_core::lambda::{Church, Ending, Notation, church_source};
use redexa_core::program::Program;
use redexa_core::run::Timeline;
use yew::prelude::*;

use super::stepper::{relation, steps};
use super::term::line_of;
use crate::prose::prose;

/// How many of the steps before the term on show are listed.
const EARLIER: usize = 12;
/// The most milliseconds that are spent on reducing at a time.
const SLICE: f64 = 10.0;

/// One run's λ-term, which is reduced only as far as it is looked at.
#[derive(Default)]
pub struct ChurchView(RefCell<Option<Result<Church, Diagnostic>>>);

impl ChurchView {
    /// A program's term and its definitions, before any run.
    pub fn preview(program: &Program) -> Html {
        match church_source(program) {
            Ok(source) => html! { <pre class="term">{source}</pre> },
            Err(problem) => refusal(&problem),
        }
    }

    /// The term that goes with the timeline's cursor. A long reduction takes several calls, so as
    /// not to block the page, and all but the last give nothing.
    pub fn view(&self, timeline: &Timeline) -> Option<Html> {
        let mut church = self.0.borrow_mut();
        let church = match church.get_or_insert_with(|| Church::new(timeline)) {
            Ok(church) => church,
            Err(problem) => return Some(refusal(problem)),
        };
        let deadline = js_sys::Date::now() + SLICE;
        while !church.catch_up(timeline) {
            if js_sys::Date::now() > deadline {
                return None;
            }
        }
        let index = church.follow(timeline);
        let draw = |text: &str| oracles(timeline.machine().program(), text);
        let term = |index| line_of(church.term(index), church.redex(index), Notation::Named, &draw);
        let rule =
            |index: usize| church.redex(index.checked_sub(1)?).map(|redex| redex.rule.letter());
        let sentence = match (church.ending(index), timeline.machine().result()) {
            (Some(Ending::Value(_)), Some(Err(error))) => format!(
                "This is a value, but the machine failed with `{}`: specs and limits are no part of the term.",
                error.kind
            ),
            _ => church.explain(index),
        };
        Some(html! {
            <div class="lab-church">
                <div role="group" aria-label="Current term">{term(index)}</div>
                <p class="lab-sentence">
                    <span>{prose(&sentence)}</span><span class="lab-count">{steps(index)}</span>
                </p>
                if index > 0 {
                    <details>
                        <summary>{"The steps that led here"}</summary>
                        <ol class="lab-lines">
                            for at in index.saturating_sub(EARLIER)..=index {
                                <li>{relation(rule(at).map(|letter| ("→", letter)))}{term(at)}</li>
                            }
                        </ol>
                    </details>
                }
            </div>
        })
    }
}

/// Some of a term's text, in which the name of each action can be pointed at.
fn oracles(program: &Program, text: &str) -> Html {
    let (mut pieces, mut plain, mut at) = (Vec::new(), 0, 0);
    for word in text.split([' ', '(', ')']) {
        if program.actions.iter().any(|action| action.name == word) {
            pieces.push(
                html! { <>{&text[plain..at]}<span data-action={word.to_string()}>{word}</span></> },
            );
            plain = at + word.len();
        }
        at += word.len() + 1;
    }
    pieces.into_iter().chain([text[plain..].into()]).collect()
}

fn refusal(problem: &Diagnostic) -> Html {
    let hint = problem.hint.as_ref().map(|hint| format!(": {hint}")).unwrap_or_default();
    html! { <p class="lab-note">{prose(&format!("{}{hint}.", problem.message))}</p> }
}
