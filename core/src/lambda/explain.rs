//! One sentence for each step. Terms in a sentence are in backticks.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::derivation::{Derivation, Step};
use super::flat::Flat;
use super::redex::Rule;
use super::strategy::Strategy;
use super::term::{Kind, Term};
use super::zipper::{Frame, Zipper};

/// A part of the term in focus, short enough for a sentence.
pub(super) fn quote(zipper: &Zipper, part: &Term) -> String {
    const NODES: usize = 14;
    format!("`{}`", Flat::of(part, &zipper.context(), NODES).text())
}

impl Derivation {
    /// Says what step `index` does.
    pub fn explain(&self, index: usize) -> Option<String> {
        let Step { redex, picked, .. } = self.steps().get(index)?;
        let before = self.term(index);
        let zipper = Zipper::at(before, redex.position)?;
        let focus = &zipper.focus;
        Some(match redex.rule {
            Rule::Alpha => {
                let (_, renamed) = before.rename(&zipper)?;
                let old: Vec<_> = renamed.iter().map(|(old, _)| format!("`{old}`")).collect();
                let new: Vec<_> = renamed.iter().map(|(_, new)| format!("`{new}`")).collect();
                let (old, new) = (old.join(" and "), new.join(" and "));
                format!("Rename {old} to {new}, so that the argument's own {old} is not captured.")
            }
            Rule::Beta => beta(&zipper, Some(self.options().strategy).filter(|_| !picked))?,
            Rule::Eta => {
                let Kind::Lambda(name, _) = focus.kind() else { return None };
                let function = quote(&zipper, &focus.eta_contractum()?);
                format!("Drop `λ{name}`, which only passes `{name}` on to {function}.")
            }
            Rule::Unfold => match focus.kind() {
                Kind::Numeral(1) => "Write out `1`, which applies `f` to `x` once.".into(),
                Kind::Numeral(n) => format!("Write out `{n}`, which applies `f` to `x` {n} times."),
                _ => format!("Unfold `{focus}` to {}.", quote(&zipper, &focus.unfold()?)),
            },
        })
    }
}

pub(super) fn beta(zipper: &Zipper, strategy: Option<Strategy>) -> Option<String> {
    let (name, body, argument) = zipper.focus.beta_parts()?;
    let mut uses = 0;
    body.walk(|term, depth| {
        uses += usize::from(matches!(term.kind(), Kind::Bound(i) if *i == depth))
    });
    let quoted = quote(zipper, argument);
    let action = match uses {
        0 => format!("discard {quoted}, since the body never uses `{name}`"),
        1 => format!("substitute {quoted} for `{name}`"),
        2 => format!("substitute {quoted} for both uses of `{name}`"),
        _ => format!("substitute {quoted} for all {uses} uses of `{name}`"),
    };
    let shared = zipper.frames.iter().any(|frame| matches!(frame, Frame::Shared(_)));
    let place = match strategy {
        _ if shared => "In every copy of this shared argument",
        None => "In the redex picked",
        Some(Strategy::Normal) => "In the leftmost outermost redex",
        Some(Strategy::Applicative) => "In the leftmost innermost redex",
        Some(Strategy::Value) => "Now that the argument is a value",
        Some(Strategy::Name | Strategy::Need) => "In the redex at the head",
    };
    Some(format!("{place}, {action}."))
}
