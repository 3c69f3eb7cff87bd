//! A graph with some of its parts drawn as single nodes.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::{Edge, Graph, Kind, Part, Way};

/// A folded graph, and how it answers to the whole one.
#[derive(Clone, Debug, Default)]
pub struct Folding {
    /// What is drawn.
    pub graph: Graph,
    /// For each part of the whole graph, the part that is drawn for it or that hides it.
    pub shown: Vec<usize>,
    /// For each part that is drawn, its index in the whole graph.
    pub parts: Vec<usize>,
    /// For each edge that is drawn, its index in the whole graph.
    pub edges: Vec<usize>,
}

impl Graph {
    /// Whether a part is a definition or a construct with its operands.
    pub fn can_fold(&self, part: usize) -> bool {
        let Part { kind, children, .. } = &self.parts[part];
        let has_head = children.first().is_some_and(|it| self.parts[*it].kind == Kind::Construct);
        *kind == Kind::Group || has_head
    }

    /// Draws these parts as nodes, and leaves out what is inside them.
    pub fn fold(&self, folded: &BTreeSet<usize>) -> Folding {
        // The outermost folded part around each part, or else the part itself.
        let mut tops: Vec<_> = (0..self.parts.len()).collect();
        for (index, part) in self.parts.iter().enumerate().rev() {
            if let Some(top) = part.parent.map(|it| tops[it]).filter(|it| folded.contains(it)) {
                tops[index] = top;
            }
        }
        let parts: Vec<_> = (0..tops.len()).filter(|index| tops[*index] == *index).collect();
        let shown: Vec<_> = tops.iter().map(|top| parts.partition_point(|it| it < top)).collect();

        let mut folding = Folding::default();
        for &index in &parts {
            let mut part = self.parts[index].clone();
            part.parent = part.parent.map(|parent| shown[parent]);
            part.children.iter_mut().for_each(|child| *child = shown[*child]);
            if folded.contains(&index) {
                if part.kind != Kind::Group {
                    part.label.clone_from(&self.parts[self.entry(index)].label);
                }
                (part.kind, part.children) = (Kind::Folded, Vec::new());
            }
            folding.graph.parts.push(part);
        }
        for (index, edge) in self.edges.iter().enumerate() {
            let (from, to) = (shown[edge.from], shown[edge.to]);
            let way = match edge.way {
                _ if from == to => continue,
                Way::Next => Way::Next,
                Way::Branch(part) => Way::Branch(shown[part]),
                Way::Back(part) => Way::Back(shown[part]),
                Way::Exit(part) => Way::Exit(shown[part]),
            };
            folding.graph.edges.push(Edge { from, to, way, label: edge.label.clone() });
            folding.edges.push(index);
        }
        Folding { shown, parts, ..folding }
    }
}
