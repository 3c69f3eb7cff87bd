//! Checking a program without running it.

use redexa_core::diagnostic::render;
use wasm_bindgen::prelude::*;

use super::boundary::{read, write};

/// The report on `Sources`.
#[wasm_bindgen(js_name = checkSources)]
pub fn check(sources: &str, options: &str) -> Result<String, String> {
    Ok(write(&redexa_core::check(read("source", sources)?, &read("option", options)?).report()))
}

/// The report, its diagnostics as a terminal shows them, and its derivations as text.
#[wasm_bindgen(js_name = checkForTerminal)]
pub fn check_for_terminal(sources: &str, options: &str, colour: bool) -> Result<String, String> {
    let checked = redexa_core::check(read("source", sources)?, &read("option", options)?);
    let derivations: Vec<_> = checked.derivations.iter().map(ToString::to_string).collect();
    let findings = render(&checked.sources, &checked.diagnostics, colour);
    Ok(write(&(checked.report(), findings, derivations)))
}
