//! Marking a learner's step, and naming the mistake in it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::claim::{distance, redex_between, steps_between};
use super::explain::quote;
use super::redex::{Redex, Rule};
use super::reduce::Options;
use super::strategy::Strategy;
use super::term::{Kind, Name, Term};
use super::zipper::Zipper;

/// What the learner says about a term.
#[derive(Clone, Copy, Debug)]
pub enum Answer<'a> {
    /// This is the term after the next step.
    Next(&'a Term),
    /// There is no next step.
    Finished,
}

/// The mark for an [`Answer`].
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// What went wrong, if anything did.
    pub mistake: Option<Mistake>,
    /// One or two sentences for the learner, with terms in backticks.
    pub message: String,
}

/// The mistakes that can be told apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// A binder captured this variable of the argument.
    Captured(Name),
    /// The step is sound, but the strategy takes another.
    WrongRedex,
    /// The answer is this many steps on.
    SeveralSteps(usize),
    /// The learner stopped, but a step is left.
    NotYetNormal,
    /// The learner went on, but no step is left.
    AlreadyNormal,
    /// The answer is the same term again.
    Unchanged,
    /// A use of this parameter was not replaced.
    MissedUse(Name),
    /// A variable was replaced that an inner binder of this name owns.
    ReplacedShadowed(Name),
    /// The binder of this parameter is still there.
    KeptBinder(Name),
    /// The answer has the right symbols in the right order, but groups them otherwise.
    Parentheses,
    /// None of the others.
    Other,
}

/// Marks an answer about `term` under a strategy.
///
/// Bound variables may be renamed, and definitions folded or unfolded, along with the step.
/// Renaming or unfolding alone is also right, since it may be needed first.
pub fn judge(term: &Term, options: Options, answer: Answer) -> Verdict {
    let title = options.strategy.title();
    if term.size() > options.max_size {
        return wrong(Mistake::Other, "This term is too large to mark.".into());
    }
    let before = term.expanded();
    let (redex, answer) = match (before.next_redex(options), answer) {
        (None, Answer::Finished) => return right(format!("Right: {title} has no step left.")),
        (Some(redex), Answer::Finished) => {
            let redex = quote_at(&before, redex);
            let message = format!("Not yet normal: {redex} is still a redex.");
            return wrong(Mistake::NotYetNormal, message);
        }
        (redex, Answer::Next(answer)) => (redex, answer),
    };
    let expected = redex.and_then(|redex| before.contract(redex, options));
    if expected.as_ref() == Some(answer) {
        return right("Right.".into());
    } else if answer == term && answer.to_string() != term.to_string() {
        return right("Right: that is the same term, written another way.".into());
    }
    let Some(redex) = redex else {
        let message = format!("There is no step to take: {title} stops at this term.");
        return wrong(Mistake::AlreadyNormal, message);
    };
    if answer == term {
        return wrong(Mistake::Unchanged, "That is the term as it was. Contract a redex.".into());
    }
    let slip = expected.as_ref().and_then(|expected| slip(&before, redex, expected, answer));
    // A capture can happen to give a term that is reachable, but is the likelier story.
    if let Some(verdict @ Verdict { mistake: Some(Mistake::Captured(_)), .. }) = slip {
        return verdict;
    }
    let other_step = |rule| redex_between(&before, rule, answer);
    if let Some(taken) = other_step(Rule::Beta).or_else(|| other_step(Rule::Eta)) {
        return wrong_redex(&before, taken, redex, options);
    }
    match steps_between(term, options, answer).or_else(|| distance(term, answer)) {
        Some(2) => wrong(Mistake::SeveralSteps(2), "That is two steps at once. Take one.".into()),
        Some(n) => wrong(Mistake::SeveralSteps(n), format!("That is {n} steps at once. Take one.")),
        None => slip.unwrap_or_else(|| {
            let redex = quote_at(&before, redex);
            wrong(
                Mistake::Other,
                format!("That does not follow. The redex to contract is {redex}."),
            )
        }),
    }
}

fn right(message: String) -> Verdict {
    Verdict { mistake: None, message }
}

fn wrong(mistake: Mistake, message: String) -> Verdict {
    Verdict { mistake: Some(mistake), message }
}

fn quote_at(term: &Term, redex: Redex) -> String {
    Zipper::at(term, redex.position).map(|zipper| quote(&zipper, &zipper.focus)).unwrap_or_default()
}

fn wrong_redex(before: &Term, taken: Redex, due: Redex, options: Options) -> Verdict {
    let wanted = match options.strategy {
        Strategy::Normal => "the leftmost outermost redex",
        Strategy::Applicative => "the leftmost innermost redex",
        Strategy::Value => "the leftmost redex outside a λ whose argument is a value",
        Strategy::Name => "the redex at the head",
        Strategy::Need => "the redex at the head, in every copy of it",
    };
    let (letter, title) = (taken.rule.letter(), options.strategy.title());
    let due = quote_at(before, due);
    let message = format!("That is a sound {letter}-step, but not {wanted}: {title} takes {due}.");
    wrong(Mistake::WrongRedex, message)
}

/// Finds a faulty substitution from the first place where the answer departs from the step.
fn slip(before: &Term, redex: Redex, expected: &Term, answer: &Term) -> Option<Verdict> {
    let focus = Zipper::at(before, redex.position)?.focus;
    let (x, ..) = focus.beta_parts()?;
    let [wanted, given] = first_difference(expected, answer)?;
    let symbols = |term: &Term| term.expanded().to_string().replace(['(', ')'], "");
    let (mistake, message) = match (wanted.variable(), given.variable()) {
        (Some(name), Some(same)) if name == same && given.index() < wanted.index() => (
            Mistake::Captured(name.clone()),
            format!(
                "The variable `{name}` was captured: it is free in the argument, but your \
                 `λ{name}` binds it. Rename that binder first."
            ),
        ),
        _ if answer.size() == expected.size() && symbols(answer) == symbols(expected) => (
            Mistake::Parentheses,
            "Check the parentheses: application groups to the left, and a λ reaches as far \
             right as it can."
                .into(),
        ),
        (wanted, Some(name)) if name == x && wanted != Some(x) => (
            Mistake::MissedUse(x.clone()),
            format!("One `{x}` was left behind. Replace every use of `{x}` in the body."),
        ),
        _ if matches!(given.term.kind(), Kind::Lambda(name, _) if name == x) => (
            Mistake::KeptBinder(x.clone()),
            format!("The `λ{x}` is still there. A β-step uses up the binder and the argument."),
        ),
        (Some(name), _) if name == x && wanted.index() < u32::MAX => (
            Mistake::ReplacedShadowed(x.clone()),
            format!("An `{x}` that belongs to an inner `λ{x}` was replaced. It stays as it is."),
        ),
        _ => return None,
    };
    Some(wrong(mistake, message))
}

/// A subterm, and the names of the binders above it.
struct Place {
    term: Term,
    context: Vec<Name>,
}

impl Place {
    /// A variable's index. A free one is bound further out than any other.
    fn index(&self) -> u32 {
        if let Kind::Bound(index) = self.term.kind() { *index } else { u32::MAX }
    }

    fn variable(&self) -> Option<&Name> {
        match self.term.kind() {
            Kind::Free(name) => Some(name),
            Kind::Bound(index) => self.context.iter().rev().nth(*index as usize),
            _ => None,
        }
    }
}

fn first_difference(left: &Term, right: &Term) -> Option<[Place; 2]> {
    let mut places = [left, right].map(|term| Place { term: term.exposed(), context: Vec::new() });
    loop {
        let [a, b] = &mut places;
        let (next_a, next_b) = match (a.term.kind(), b.term.kind()) {
            (Kind::Lambda(x, m), Kind::Lambda(y, n)) => {
                a.context.push(x.clone());
                b.context.push(y.clone());
                (m, n)
            }
            (Kind::Apply(f, x), Kind::Apply(g, y)) if f.fingerprint() == g.fingerprint() => (x, y),
            (Kind::Apply(f, _), Kind::Apply(g, _)) => (f, g),
            _ => return (a.term != b.term).then_some(places),
        };
        (a.term, b.term) = (next_a.exposed(), next_b.exposed());
    }
}
