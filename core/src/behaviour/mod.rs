//! Behaviours: what a term may do, and the folds that tell its effects, cost and policy verdicts.
//!
//! ```text
//! ε ::= pure | action | ε·ε | ε‖ε | ε+ε | ε^n | handle ε | scope ε | variable
//! ```

mod arguments;
mod bound;
mod effects;
mod graph;
mod notation;
mod paths;
mod report;
mod resolve;
mod search;
mod set;
mod verdict;

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashSet;

pub(crate) use graph::{Behaviour, Behaviours};
pub use report::{Analysis, Bound, Effects, Level, Policy, Stage, Verdict};

use self::arguments::Arguments;
use self::bound::Costs;
use self::resolve::Resolved;
use self::search::Facts;
use crate::cost::Price;
use crate::diagnostic::{Diagnostic, has_errors};
use crate::program::Program;
use crate::value::Text;

/// What an analysis needs from the host.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Whether a clause that needs a check at run time is an error.
    pub strict: bool,
    /// Whether the program is an imported config, where an unsafe retry is only a warning.
    pub imported: bool,
    /// Whether the program is only to be run, so that all that matters of a sound one is in it.
    pub only_runs: bool,
    /// The model of the agents that name none.
    pub model: Option<Text>,
    /// Prices by model, which override the table's.
    pub prices: BTreeMap<Text, Price>,
}

/// Runs every fold. `main` is the behaviour of a whole run: evaluating `main`, then applying it.
///
/// It fills in the program's forks, its escaping actions and which of its clauses are proved.
pub(crate) fn analyse(
    program: &mut Program,
    written: &Behaviours,
    main: Behaviour,
    options: &Options,
) -> Analysis {
    let resolved = Resolved::new(program, written);
    if written.is_exhausted() || resolved.graph.is_exhausted() {
        let message =
            "the program has too many combinations of handlers and function arguments to check";
        let error = Diagnostic::error("E220", program.span(program.main), message).hint(
            "nest fewer flows that pass on changed functions, or handlers that request again",
        );
        return Analysis { diagnostics: vec![error], ..Analysis::default() };
    }
    let requests = resolved.requests(resolved.node(main));
    program.escaping = requests.escaping();
    program.forks = effects::forks(program, &resolved);
    effects::list_spenders(program, &resolved, resolved.node(main));

    let has_clauses = program.scopes.iter().any(|scope| !scope.clauses.is_empty());
    let has_constraints = written.rows.iter().flat_map(|row| &row.0).any(|p| !p.is_plain());
    let arguments =
        if has_clauses || has_constraints { Arguments::new(program) } else { Arguments::default() };

    let mut diagnostics = Vec::new();
    effects::check_rows(program, written, &resolved, &arguments, &mut diagnostics);
    effects::check_retries(program, &resolved, options.imported, &mut diagnostics);
    effects::check_interception(&resolved, &mut diagnostics);
    let mut policies = Vec::new();
    if has_clauses {
        let facts = Facts::new(program, &resolved, &arguments);
        policies = verdict::policies(&facts, options.strict, &mut diagnostics);
    }
    for Policy { place: (scope, index), verdict, .. } in &policies {
        program.scopes[scope.0 as usize].clauses[*index].proved = *verdict == Verdict::Proved;
    }

    let mut analysis = Analysis { policies, ..Analysis::default() };
    if !options.only_runs || has_errors(&diagnostics) {
        effects::note_dependence(program, &mut diagnostics);
        let costs = Costs::new(program, &resolved, options);
        costs.check_limits(&mut diagnostics);
        if !options.only_runs {
            analysis.cost = costs.bound(resolved.node(main));
            analysis.effects = effects::effects(program, requests, written.notation(program, main));
        }
    }

    // One fault is found again in each context that its code is used in.
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
    Analysis { diagnostics, ..analysis }
}
