use std::collections::BTreeSet;

use redexa_core::view::{Graph, Kind};

use crate::{arrow, program};

const NESTED: &str =
    "let both = a >> b\nlet main = Loop(Route(a, { x: both, y: Guard(c, ok, 1) }), ok, 3) >> c";

/// The edges that are left when the parts with these labels are folded.
fn folded(labels: &[&str]) -> String {
    let graph = Graph::of(&program(NESTED));
    let is_chosen = |index: &usize| {
        let part = &graph.parts[*index];
        let named = if part.kind == Kind::Group { *index } else { part.children[0] };
        labels.contains(&graph.parts[named].label.as_str())
    };
    let parts = (0..graph.parts.len()).filter(|it| graph.can_fold(*it)).filter(is_chosen);
    let folding = graph.fold(&parts.collect());
    let mut edges: Vec<_> =
        folding.graph.edges.iter().map(|it| arrow(&folding.graph, it)).collect();
    edges.sort();
    edges.join("; ")
}

#[test]
fn a_folded_part_keeps_the_edges_that_enter_and_leave_it() {
    assert_eq!(
        folded(&["both", "Guard ≤ 2"]),
        "* -> c; * -again> Loop ≤ 3; Guard ≤ 2 -> *; Loop ≤ 3 -> ok; Route -> a; a -x> both; \
         a -y> Guard ≤ 2; both -> *; c -> result; input -> Loop ≤ 3; ok -done> *; ok -false> Route"
    );
    assert_eq!(folded(&["both", "Loop ≤ 3"]), "Loop ≤ 3 -> c; c -> result; input -> Loop ≤ 3");
}

#[test]
fn any_choice_of_folds_can_be_laid_out_and_traced_back() {
    let graph = Graph::of(&program(NESTED));
    let foldable: Vec<_> = (0..graph.parts.len()).filter(|it| graph.can_fold(*it)).collect();
    assert_eq!(foldable.len(), 4);
    for choice in 0..16 {
        let chosen = foldable.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
        let folding = graph.fold(&chosen.map(|(_, part)| *part).collect::<BTreeSet<_>>());
        assert_eq!(folding.graph.layout().edges.len(), folding.edges.len());
        for (edge, whole) in folding.graph.edges.iter().zip(&folding.edges) {
            assert_eq!(edge.to, folding.shown[graph.edges[*whole].to]);
        }
        for (node, _) in graph.nodes() {
            assert!(folding.graph.parts[folding.shown[node]].children.is_empty());
        }
    }
}
