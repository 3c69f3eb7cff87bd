//! The graph of a program, its text forms, its layout, and the trail of a run through it.

mod completion;
mod drawing;
mod fold;
mod stepping;
mod trail;

use std::sync::Arc;

use redexa_core::program::Program;
use redexa_core::view::{Edge, Graph};

/// Compiles a source that may use the agents `a`, `b` and `c` and the predicate `ok`.
fn program(source: &str) -> Arc<Program> {
    let source = format!(
        "agent a {{}}\nagent b {{}}\nagent c {{}}\nlet ok = \\(x: Str). x == \"ok\"\n{source}"
    );
    redexa_core::compile(source.as_str().into()).unwrap()
}

/// An edge by its labels, with `*` for a node where branches meet.
fn arrow(graph: &Graph, edge: &Edge) -> String {
    let name = |node: usize| match graph.parts[node].label.as_str() {
        "" => "*",
        label => label,
    };
    format!("{} -{}> {}", name(edge.from), edge.label, name(edge.to))
}
