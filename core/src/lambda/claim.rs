//! Checking a claimed step between two terms. Definitions may be folded or unfolded at will.

use super::graph::Graph;
use super::normalize::{NormalForm, normalize};
use super::redex::{Redex, Rule};
use super::reduce::{Options, reduce};
use super::strategy::Strategy;
use super::term::{BETA, HEAD_BETA, Kind, Term, WEAK_BETA};

/// How one term is said to lead to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// They are the same, but for bound names and definitions.
    Same,
    /// By one β-step, at any redex.
    Beta,
    /// By one η-step, at any redex.
    Eta,
    /// By the step that this strategy takes.
    Step(Strategy),
    /// By any number of this strategy's steps, or of any β-steps.
    Steps(Option<Strategy>),
    /// The second is the normal form of the first.
    Normalizes,
}

/// The kinds of normal form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// No β-redex at all.
    Strong,
    /// None outside a λ.
    Weak,
    /// None at the head, under the leading λs.
    Head,
}

/// The bounds of a search for a path between two terms, which suit terms written by hand.
const SEARCH: Options =
    Options { strategy: Strategy::Normal, eta: false, fuel: 5000, max_size: 20_000 };

impl Claim {
    /// Whether the claim is true. A search that reaches its bounds counts as false.
    pub fn holds(self, before: &Term, after: &Term) -> bool {
        match self {
            Claim::Same => before == after,
            Claim::Beta => redex_between(before, Rule::Beta, after).is_some(),
            Claim::Eta => redex_between(before, Rule::Eta, after).is_some(),
            Claim::Step(strategy) => {
                let step = reduce(before, Options { fuel: 1, ..strategy.into() });
                step.steps == 1 && step.term == *after
            }
            Claim::Steps(Some(strategy)) => steps_between(before, strategy.into(), after).is_some(),
            Claim::Steps(None) if after.is_in(Form::Strong) => {
                Claim::Normalizes.holds(before, after)
            }
            Claim::Steps(None) => distance(before, after).is_some(),
            Claim::Normalizes => normalize(before, NormalForm::LIMITS.fuel / 20, after.size())
                .is_ok_and(|normal| normal.term() == *after),
        }
    }
}

impl Term {
    /// Whether the term, with its definitions written out, is in this form.
    pub fn is_in(&self, form: Form) -> bool {
        match form {
            Form::Strong => !self.has(BETA),
            Form::Weak => !self.has(WEAK_BETA),
            Form::Head => {
                let mut term = self.exposed();
                while let Kind::Lambda(_, body) = term.kind() {
                    term = body.exposed();
                }
                !term.has(HEAD_BETA)
            }
        }
    }
}

/// A redex of `before`, written out, whose contraction gives `after`.
pub(super) fn redex_between(before: &Term, rule: Rule, after: &Term) -> Option<Redex> {
    let before = Some(before).filter(|term| term.size() <= SEARCH.max_size)?.expanded();
    let leads = |redex: &Redex| before.contract(*redex, SEARCH).is_some_and(|term| term == *after);
    before.redexes(true).into_iter().filter(|redex| redex.rule == rule).find(leads)
}

/// How many steps a strategy takes from `before` to `after`.
pub(super) fn steps_between(before: &Term, options: Options, after: &Term) -> Option<usize> {
    let one = Options { fuel: 1, max_size: SEARCH.max_size, ..options };
    let mut term = before.clone();
    for steps in 0..SEARCH.fuel {
        if term == *after {
            return Some(steps);
        }
        term = Some(reduce(&term, one)).filter(|step| step.steps == 1)?.term;
    }
    None
}

/// The length of some path of β-steps from `before` to `after`: the shortest, if it is short.
pub(super) fn distance(before: &Term, after: &Term) -> Option<usize> {
    let max_size = (before.size().max(after.size()) * 4).min(2000);
    let graph = Graph::explore(before, Options { max_size, ..SEARCH }, 300);
    graph.find(after).map(|index| graph.vertices[index].distance).or_else(|| {
        let strong = [Strategy::Normal, Strategy::Applicative];
        strong.into_iter().find_map(|strategy| steps_between(before, strategy.into(), after))
    })
}
