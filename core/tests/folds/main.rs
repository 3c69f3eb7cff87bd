//! Effects, cost bounds, verdicts, monitors and prices.

mod fixtures;
mod monitors;
mod prices;
mod scale;

use redexa_core::behaviour::Analysis;
use redexa_core::diagnostic::render;
use redexa_core::{CheckOptions, check};

/// The analysis of a program that has no type errors.
fn analyse(source: &str, options: &CheckOptions) -> Analysis {
    let checked = check(source.into(), options);
    let report = || render(&checked.sources, &checked.diagnostics, false);
    let analysis = checked.analysis.clone().unwrap_or_else(|| panic!("{}", report()));
    Analysis { diagnostics: checked.diagnostics, ..analysis }
}
