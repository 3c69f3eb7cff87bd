//! A program's graph as text.

use redexa_core::view::Graph;
use wasm_bindgen::prelude::*;

use super::boundary;

/// The graph as a Mermaid flowchart.
#[wasm_bindgen]
pub fn mermaid(sources: &str) -> Result<String, String> {
    Ok(Graph::of(&*boundary::compiled(sources)?).to_mermaid())
}

/// The graph as a Graphviz digraph.
#[wasm_bindgen]
pub fn dot(sources: &str) -> Result<String, String> {
    Ok(Graph::of(&*boundary::compiled(sources)?).to_dot())
}
