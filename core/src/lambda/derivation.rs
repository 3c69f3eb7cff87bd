//! Reduction with its history, in which renaming and unfolding are steps of their own.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::redex::{Redex, Rule};
use super::reduce::{Options, Status};
use super::term::Term;

/// One step of a [`Derivation`].
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// What was rewritten, in the term before.
    pub redex: Redex,
    /// The term after.
    pub term: Term,
    /// The reductions up to and including this step.
    pub count: usize,
    /// Whether the redex was picked by hand.
    pub picked: bool,
}

/// A term and the steps taken from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Derivation {
    start: Term,
    steps: Vec<Step>,
    options: Options,
    /// The terms that the strategy has reduced since the last pick, and where they are.
    seen: HashMap<Term, usize>,
}

impl Derivation {
    /// A derivation with no steps yet.
    pub fn new(start: Term, options: Options) -> Derivation {
        Derivation { start, steps: Vec::new(), options, seen: HashMap::new() }
    }

    /// The strategy and limits.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The steps so far. Step `i` leads from term `i` to term `i + 1`.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The term after `index` steps, or the last if there are fewer.
    pub fn term(&self, index: usize) -> &Term {
        self.steps[..index.min(self.steps.len())].last().map_or(&self.start, |step| &step.term)
    }

    /// The term after every step.
    pub fn last(&self) -> &Term {
        self.term(self.steps.len())
    }

    /// The reductions among the first `index` steps.
    pub fn count(&self, index: usize) -> usize {
        self.steps[..index.min(self.steps.len())].last().map_or(0, |step| step.count)
    }

    /// The index of the earlier term that the last one repeats.
    pub fn repeats(&self) -> Option<usize> {
        self.seen.get(self.last()).copied()
    }

    /// Adds the strategy's next step, or says why there is none.
    pub fn advance(&mut self) -> Result<(), Status> {
        let redex = self.last().next_redex(self.options).ok_or(Status::Normal)?;
        if self.repeats().is_some() {
            return Err(Status::Cycle);
        } else if self.count(self.steps.len()) >= self.options.fuel {
            return Err(Status::Fuel);
        } else if self.rename_for(redex, false) {
            return Ok(());
        }
        let before = (self.last().clone(), self.steps.len());
        self.push(redex, false).ok_or(Status::Size)?;
        self.seen.extend(redex.rule.reduces().then_some(before));
        Ok(())
    }

    /// Advances until the strategy or a limit stops it.
    pub fn finish(&mut self) -> Status {
        loop {
            if let Err(status) = self.advance() {
                return status;
            }
        }
    }

    /// Adds a step at any redex of the last term, after an α-step if it needs one.
    /// Returns `None` if it is no redex, or its contractum is too large.
    pub fn pick(&mut self, redex: Redex) -> Option<()> {
        self.seen.clear();
        self.rename_for(redex, true);
        self.push(redex, true)
    }

    /// Allows so many more steps.
    pub fn refuel(&mut self, steps: usize) {
        self.options.fuel = self.options.fuel.saturating_add(steps);
    }

    /// Forgets all but the first `length` steps.
    pub fn truncate(&mut self, length: usize) {
        self.steps.truncate(length);
        self.seen.retain(|_, index| *index < length);
    }

    fn rename_for(&mut self, redex: Redex, picked: bool) -> bool {
        redex.rule == Rule::Beta
            && self.push(Redex { rule: Rule::Alpha, ..redex }, picked).is_some()
    }

    fn push(&mut self, redex: Redex, picked: bool) -> Option<()> {
        let term = self.last().contract(redex, self.options)?;
        let count = self.count(self.steps.len()) + usize::from(redex.rule.reduces());
        self.steps.push(Step { redex, term, count, picked });
        Some(())
    }
}
