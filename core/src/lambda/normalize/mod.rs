//! The fast path to a normal form: a lazy environment machine that reads back under binders.
//!
//! Evaluation is Sestoft's machine ("Deriving a Lazy Abstract Machine", 1997), with variables
//! as values in the manner of Crégut's KN. Nothing is substituted, and an argument is evaluated
//! at most once.

mod code;
mod heap;
mod machine;

use alloc::string::String;
use core::fmt;

use super::MAX_SIZE;
use super::flat::Flat;
use super::reduce::{Options, Status, reduce};
use super::term::Term;

/// A β-normal form, kept compact until it is printed or asked for as a term.
pub struct NormalForm(Flat);

impl NormalForm {
    /// The limits that suit [`normalize`], whose steps are far cheaper than those of `reduce`.
    pub const LIMITS: Options = Options {
        strategy: super::Strategy::Normal,
        eta: false,
        fuel: 200_000_000,
        max_size: MAX_SIZE,
    };

    /// The normal form as a term.
    pub fn term(&self) -> Term {
        self.0.term()
    }

    /// The normal form as text.
    pub fn text(&self) -> String {
        self.0.text()
    }
}

impl fmt::Debug for NormalForm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text())
    }
}

/// Finds the β-normal form, or says which limit was hit or that the term is in a cycle.
///
/// `fuel` counts the machine's β-steps, which sharing makes fewer than normal order's.
/// `max_size` bounds the result, and the machine's stack and heap.
pub fn normalize(term: &Term, fuel: usize, max_size: usize) -> Result<NormalForm, Status> {
    // A search for a short cycle costs little beside this many steps.
    const PATIENCE: usize = 2_000_000;
    const SEARCH: Options = Options { fuel: 1000, max_size: 10_000, ..NormalForm::LIMITS };

    let (program, names) = code::compile(term);
    let mut machine = machine::Machine::new(&program, max_size.min(MAX_SIZE));
    let mut ended = machine.run(fuel.min(PATIENCE));
    if ended != Status::Normal && reduce(term, SEARCH).status == Status::Cycle {
        return Err(Status::Cycle);
    }
    if ended == Status::Fuel && fuel > PATIENCE {
        ended = machine.run(fuel - PATIENCE);
    }
    match ended {
        Status::Normal => Ok(NormalForm(Flat::new(machine.into_output(), names))),
        limit => Err(limit),
    }
}
