//! Two strategies on one term, side by side.

use std::rc::Rc;

use redexa_core::lambda::{Definitions, Derivation, Notation, Options, Strategy, Term};
use yew::prelude::*;

use super::menu::strategy_menu;
use super::stepper::{LINES, ending, row};

/// A term and how to reduce it.
#[derive(Clone, Properties, PartialEq)]
pub struct TermProps {
    pub term: Term,
    /// The text that the term was read from. Equal terms may be written differently.
    pub source: AttrValue,
    pub options: Options,
    pub definitions: Rc<Definitions>,
}

#[component]
pub fn Compare(TermProps { term, options, definitions, .. }: &TermProps) -> Html {
    let chosen = use_state(|| None);
    let rival = chosen.unwrap_or(match options.strategy {
        Strategy::Normal => Strategy::Applicative,
        Strategy::Name | Strategy::Need => Strategy::Value,
        _ => Strategy::Normal,
    });
    let column = |strategy: Strategy, heading: Html| {
        let mut derivation = Derivation::new(term.clone(), Options { strategy, ..*options });
        let status = derivation.finish();
        let length = derivation.steps().len();
        html! {
            <section aria-label={strategy.title()}>
                <header>{heading}</header>
                <p class="lab-sentence">{ending(&derivation, status, definitions)}</p>
                <ol class="lab-lines">
                    for index in 0..length.min(LINES) {
                        <li>{row(&derivation, index, Notation::Named)}</li>
                    }
                    if length > LINES {
                        <li class="lab-note">{format!("{} more lines", length - LINES)}</li>
                    }
                    <li>{row(&derivation, length, Notation::Named)}</li>
                </ol>
            </section>
        }
    };
    let choose = Callback::from(move |strategy| chosen.set(Some(strategy)));
    html! {
        <div class="lab-columns">
            {column(options.strategy, html! { <strong>{options.strategy.title()}</strong> })}
            {column(rival, strategy_menu("Against", rival, choose))}
        </div>
    }
}
