//! The Church view of a run, for the debugger.

use std::cell::RefCell;

use redexa_core::diagnostic::Diagnostic;
use redexa_core::lambda::{Church, Ending, Notation, church_source};
use redexa_core::program::Program;
use redexa_core::run::Timeline;
use yew::prelude::*;

use super::stepper::{relation, steps};
use super::term::line;
use crate::prose::prose;

/// How many of the steps before the term on show are listed.
const EARLIER: usize = 12;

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

    /// The term that goes with the timeline's cursor.
    pub fn view(&self, timeline: &Timeline) -> Html {
        let mut church = self.0.borrow_mut();
        let church = match church.get_or_insert_with(|| Church::new(timeline)) {
            Ok(church) => church,
            Err(problem) => return refusal(problem),
        };
        let index = church.follow(timeline);
        let term = |index| line(church.term(index), church.redex(index), Notation::Named);
        let rule =
            |index: usize| church.redex(index.checked_sub(1)?).map(|redex| redex.rule.letter());
        let sentence = match (church.ending(index), timeline.machine().result()) {
            (Some(Ending::Value(_)), Some(Err(error))) => format!(
                "This is a value, but the machine failed with `{}`: specs and limits are no part of the term.",
                error.kind
            ),
            _ => church.explain(index),
        };
        html! {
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
        }
    }
}

fn refusal(problem: &Diagnostic) -> Html {
    let hint = problem.hint.as_ref().map(|hint| format!(": {hint}")).unwrap_or_default();
    html! { <p class="lab-note">{prose(&format!("{}{hint}.", problem.message))}</p> }
}
