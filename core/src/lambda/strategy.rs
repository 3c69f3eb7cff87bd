//! The five strategies, as one walk that stops at each redex in turn.
//!
//! The definitions follow Sestoft, "Demonstrating Lambda Calculus Reduction" (2002).

use core::mem;

use serde::{Deserialize, Serialize};

use super::term::{BETA, ETA, HEAD_BETA, Kind, LAMBDA, Term, WEAK_BETA};
use super::zipper::{Frame, Zipper};

/// Which redex is contracted next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The leftmost outermost. It finds the normal form whenever there is one.
    #[default]
    Normal,
    /// The leftmost innermost.
    Applicative,
    /// The one at the head, never under a λ or in an argument.
    Name,
    /// The leftmost innermost that is not under a λ. A stuck application counts as a value.
    Value,
    /// As by name, but the copies of an argument are reduced together.
    Need,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: [Strategy; 5] =
        [Self::Normal, Self::Applicative, Self::Name, Self::Value, Self::Need];

    /// Its name in prose.
    pub fn title(self) -> &'static str {
        match self {
            Self::Normal => "normal order",
            Self::Applicative => "applicative order",
            Self::Name => "call-by-name",
            Self::Value => "call-by-value",
            Self::Need => "call-by-need",
        }
    }

    /// Whether it reduces under a λ.
    pub(super) fn is_strong(self) -> bool {
        matches!(self, Self::Normal | Self::Applicative)
    }

    /// Whether it reduces an argument before substituting it.
    pub(super) fn is_strict(self) -> bool {
        matches!(self, Self::Applicative | Self::Value)
    }

    /// The flag of the terms in which it has a β-step to take.
    pub(super) fn work(self) -> u8 {
        match self {
            Self::Normal | Self::Applicative => BETA,
            Self::Value => WEAK_BETA,
            Self::Name | Self::Need => HEAD_BETA,
        }
    }
}

/// What a [`Walk`] stopped at.
pub(super) enum Found {
    /// The focus is an abstraction, and this is its argument, taken off the frames.
    Beta(Term),
    /// The focus is an η-redex.
    Eta,
    /// The focus is a name or numeral that has to be unfolded.
    Name,
}

/// The search for redexes. After the caller rewrites the focus, it goes on from there.
pub(super) struct Walk {
    pub zipper: Zipper,
    /// The number of binders above the focus.
    pub binders: u32,
    /// The size of the whole term.
    pub size: usize,
    strategy: Strategy,
    eta: bool,
    work: u8,
}

impl Walk {
    pub fn new(term: &Term, strategy: Strategy, eta: bool) -> Walk {
        let work = strategy.work() | if eta && strategy.is_strong() { ETA } else { 0 };
        Walk { zipper: Zipper::new(term), binders: 0, size: term.size(), strategy, eta, work }
    }

    /// Moves to the next redex, or to the root if there is none.
    pub fn next(&mut self) -> Option<Found> {
        loop {
            if let Some(found) = self.descend() {
                return Some(found);
            }
            if let Err(stop) = self.ascend() {
                return stop;
            }
        }
    }

    /// Goes down the left of the focus, as far as the strategy has work there.
    fn descend(&mut self) -> Option<Found> {
        let Zipper { focus, frames } = &mut self.zipper;
        loop {
            let applied = focus.has(LAMBDA) && matches!(frames.last(), Some(Frame::Function(_)));
            let busy = focus.has(self.work);
            let (frame, child) = match focus.kind() {
                Kind::Apply(function, argument) if busy => {
                    (Frame::Function(argument.clone()), function.clone())
                }
                Kind::Lambda(..) if applied && !self.strategy.is_strict() => {
                    let Some(Frame::Function(argument)) = frames.pop() else { return None };
                    return Some(Found::Beta(argument));
                }
                Kind::Lambda(name, body) if busy => {
                    self.binders += 1;
                    (Frame::Body(name.clone()), body.clone())
                }
                Kind::Defined(..) | Kind::Numeral(_) if applied || busy => {
                    return Some(Found::Name);
                }
                Kind::Shared(first, value) => match value.get() {
                    None => (Frame::Shared(focus.clone()), first.clone()),
                    Some(value) => {
                        self.size = self.size.saturating_add(value.size()) - focus.size();
                        *focus = value.clone();
                        continue;
                    }
                },
                _ => return None,
            };
            frames.push(frame);
            *focus = child;
        }
    }

    /// Goes up from a finished focus to the next part to search, or else stops the search.
    fn ascend(&mut self) -> Result<(), Option<Found>> {
        let Zipper { focus, frames } = &mut self.zipper;
        loop {
            match frames.pop() {
                // Elsewhere, η would undo the delay that `λv. x x v` gives a weak strategy.
                None if self.eta && focus.has(ETA) && focus.exposed().eta_function().is_some() => {
                    let folded = !matches!(focus.kind(), Kind::Lambda(..));
                    return Err(Some(if folded { Found::Name } else { Found::Eta }));
                }
                None => return Err(None),
                Some(Frame::Function(argument)) if self.work == HEAD_BETA => {
                    *focus = Term::apply(focus.clone(), argument);
                }
                Some(Frame::Function(argument)) => {
                    frames.push(Frame::Argument(mem::replace(focus, argument)));
                    return Ok(());
                }
                Some(Frame::Argument(function)) if function.has(LAMBDA) => {
                    return Err(Some(Found::Beta(mem::replace(focus, function))));
                }
                Some(Frame::Argument(function)) => *focus = Term::apply(function, focus.clone()),
                Some(Frame::Body(name)) => {
                    self.binders -= 1;
                    *focus = Term::lambda(name, focus.clone());
                    if self.eta && focus.eta_function().is_some() {
                        return Err(Some(Found::Eta));
                    }
                }
                Some(Frame::Shared(shared)) => {
                    if let Kind::Shared(_, value) = shared.kind() {
                        value.get_or_init(|| focus.clone());
                    }
                    if focus.has(LAMBDA) {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// Puts back the argument of a redex that was found, and focuses on the application.
    pub fn restore(&mut self, found: &Found) {
        if let Found::Beta(argument) = found {
            self.zipper.focus = Term::apply(self.zipper.focus.clone(), argument.clone());
        }
    }
}
