//! The derivation of a program's type, as a tree that opens from its conclusion.

use std::cell::RefCell;

use redexa_core::CheckOptions;
use redexa_core::check::Derivation;
use redexa_core::source::Sources;
use yew::prelude::*;

use super::format::{clip, plural};
use super::parts::{badge, note, text, unbroken};
use super::pointing::place;

/// The most judgements that are drawn.
const JUDGEMENTS: usize = 300;

/// The trees of the sources that were last asked for. They take a check of their own.
#[derive(Default)]
pub struct Proofs(RefCell<Option<(Sources, Html)>>);

impl Proofs {
    /// A tree for each definition, the last first, since that is usually `main`.
    pub fn view(&self, sources: &Sources) -> Html {
        let mut kept = self.0.borrow_mut();
        kept.take_if(|(of, _)| of != sources);
        let (_, trees) = kept.get_or_insert_with(|| {
            let options = CheckOptions { derivations: true, ..CheckOptions::default() };
            let mut derivations = redexa_core::check(sources.clone(), &options).derivations;
            derivations.reverse();
            let trees = judgements(&derivations, 0, &mut { JUDGEMENTS });
            (sources.clone(), html! { <div class="derivation" role="group" aria-label="Derivation">{trees}</div> })
        });
        trees.clone()
    }
}

fn judgements(all: &[Derivation], depth: usize, room: &mut usize) -> Html {
    // Siblings take their room first, so that a deep premise never hides a shallow one.
    let (shown, rest) = all.split_at(all.len().min((*room).div_ceil(2)));
    *room -= shown.len();
    let items = shown.iter().enumerate().map(|(index, it)| {
        let (ty, effect) = (clip(&it.judgement, 160), clip(&it.effect, 80));
        let line = html! {
            <span class="judgement" data-span={place(it.span)}>
                {badge("accent", it.rule)}
                <code>
                    {unbroken(&it.subject)}
                    <span class="type">{unbroken(&if it.subject.is_empty() { ty } else { format!(" : {ty}") })}</span>
                    {(it.effect != "pure").then(|| text("span", "note", &format!(" ! {effect}")))}
                </code>
            </span>
        };
        let is_open = if depth == 0 { index == 0 } else { depth < 3 };
        html! {
            <li>
                if it.premises.is_empty() {
                    {line}
                } else {
                    <details open={is_open}><summary>{line}</summary>{judgements(&it.premises, depth + 1, room)}</details>
                }
            </li>
        }
    });
    let items: Html = items.collect();
    let more = (!rest.is_empty())
        .then(|| note(&format!("and {}", plural(rest.len() as u64, "more judgement"))));
    html! { <><ul>{items}</ul>{more}</> }
}
