//! A program's diagrams as text.

use redexa_core::view::{Graph, Monitors};
use wasm_bindgen::prelude::*;

use super::boundary;

/// The program's graph, or its monitors, in Graphviz's language or else in Mermaid's.
#[wasm_bindgen]
pub fn diagram(sources: &str, monitors: bool, dot: bool) -> Result<String, String> {
    let program = boundary::compiled(sources)?;
    Ok(match (monitors, dot) {
        (false, false) => Graph::of(&program).to_mermaid(),
        (false, true) => Graph::of(&program).to_dot(),
        (true, false) => Monitors::of(&program).to_mermaid(),
        (true, true) => Monitors::of(&program).to_dot(),
    })
}
