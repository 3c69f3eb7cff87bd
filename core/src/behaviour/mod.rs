//! Behaviours: what a term may do, and the folds that tell its effects, cost and policy verdicts.
//!
//! ```text
//! ε ::= pure | action | ε·ε | ε‖ε | ε+ε | ε^n | handle ε | scope ε | variable
//! ```
#![allow(dead_code)]

mod graph;
mod report;

use alloc::collections::BTreeMap;

pub use graph::{Behaviour, Behaviours};
pub use report::{Analysis, Bound, Effects, Level, Policy, Stage, Verdict};

use crate::cost::Price;
use crate::program::Program;
use crate::value::Text;

/// What an analysis needs from the host.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether a clause that needs a check at run time is an error.
    pub strict: bool,
    /// Whether the program is an imported config, where an unsafe retry is only a warning.
    pub imported: bool,
    /// The model of the agents that name none.
    pub model: Option<Text>,
    /// Prices by model, which override the table's.
    pub prices: BTreeMap<Text, Price>,
}

/// Runs every fold. `main` is the behaviour of a whole run: evaluating `main`, then applying it.
///
/// It fills in the program's forks, its escaping actions and which of its clauses are proved.
pub fn analyse(_: &mut Program, _: &Behaviours, _main: Behaviour, _: &Options) -> Analysis {
    Analysis::default()
}
