//! Trace specs as a program holds them: clauses, over patterns of requests.

mod glob;
mod pattern;

use alloc::vec::Vec;

pub(crate) use glob::Glob;
pub use pattern::Pattern;
pub(crate) use pattern::{Constraint, Subject, Test, Truth};

use crate::program::{Action, ActionId, Program};
use crate::source::Span;
use crate::value::Text;

/// One clause of a trace spec.
#[derive(Clone, Debug)]
pub struct Clause {
    /// As it is written.
    pub text: Text,
    /// Where it is written.
    pub span: Span,
    /// What it asks.
    pub rule: Rule,
    /// Whether it holds on every run, so that it needs no monitor.
    pub proved: bool,
}

/// What a clause asks of the requests in its scope.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// Each matches one of the patterns.
    Allow(Vec<Pattern>),
    /// None matches any of the patterns.
    Deny(Vec<Pattern>),
    /// Each that matches the second pattern follows a success of the first.
    Before(Pattern, Pattern),
    /// Each that matches the second pattern uses up an approval of its argument.
    Approved(Pattern, Pattern),
    /// Each that matches the first pattern has a later match of the second.
    FollowedBy(Pattern, Pattern),
    /// At most so many match.
    AtMost(u32, Pattern),
}

/// What one request means to one clause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Step {
    /// The clause holds it to account: it is refused, counted, in need of a guard, or owes a sequel.
    pub charges: bool,
    /// It is a guard, an approval or a sequel.
    pub credits: bool,
}

impl Rule {
    /// The step function of both the checker and the machine. `test` is told whether a match would
    /// count against the request, so that the checker can assume the worst or the best.
    pub(crate) fn step(&self, test: impl Fn(&Pattern, bool) -> Truth) -> Step {
        let charges = |pattern| test(pattern, true) != Truth::No;
        let credits = |pattern| test(pattern, false) == Truth::Yes;
        match self {
            Rule::Allow(patterns) => {
                Step { charges: !patterns.iter().any(credits), credits: false }
            }
            Rule::Deny(patterns) => Step { charges: patterns.iter().any(charges), credits: false },
            Rule::AtMost(_, pattern) => Step { charges: charges(pattern), credits: false },
            Rule::Before(credit, charge)
            | Rule::Approved(credit, charge)
            | Rule::FollowedBy(charge, credit) => {
                Step { charges: charges(charge), credits: credits(credit) }
            }
        }
    }

    /// The names of the only actions that mean anything to it, if it names them all.
    pub(crate) fn names(&self) -> Option<Vec<&Text>> {
        match self {
            Rule::Allow(_) => None,
            Rule::Deny(patterns) => patterns.iter().map(Pattern::action).collect(),
            Rule::AtMost(_, pattern) => Some([pattern.action()?].into()),
            Rule::Before(a, b) | Rule::Approved(a, b) | Rule::FollowedBy(a, b) => {
                Some([a.action()?, b.action()?].into())
            }
        }
    }

    /// What a request of this action may mean, for some argument.
    pub(crate) fn may(&self, action: &Action) -> Step {
        let range = |pattern: &Pattern| pattern.range(action, |_| None);
        let worst =
            self.step(|pattern, against| if against { range(pattern).1 } else { range(pattern).0 });
        Step { charges: worst.charges, credits: self.step(|pattern, _| range(pattern).1).credits }
    }
}

impl Clause {
    /// Whether the order of two branches, which may request these actions, can matter to the clause.
    pub(crate) fn couples(&self, program: &Program, a: &[ActionId], b: &[ActionId]) -> bool {
        let any = |actions: &[ActionId], wanted: fn(Step) -> bool| {
            actions.iter().any(|action| wanted(self.rule.may(&program[*action])))
        };
        let charges = |actions| any(actions, |step| step.charges);
        let credits = |actions| any(actions, |step| step.credits);
        match self.rule {
            _ if self.proved => false,
            Rule::Allow(_) | Rule::Deny(_) | Rule::Before(..) => false,
            // Both may want the last of the count, or one approval from before the fork.
            Rule::AtMost(..) | Rule::Approved(..) => charges(a) && charges(b),
            Rule::FollowedBy(..) => charges(a) && credits(b) || credits(a) && charges(b),
        }
    }
}
