//! The reduction graph: every term that a term reduces to, by any choice of redexes.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::redex::Redex;
use super::reduce::Options;
use super::strategy::Strategy;
use super::term::Term;

/// The terms reachable from the first, in breadth-first order. α-equal terms are one vertex.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    /// The terms, with definitions written out.
    pub vertices: Vec<Vertex>,
    /// One edge for each redex, so two vertices may have several between them.
    pub edges: Vec<Edge>,
}

/// A term in a [`Graph`].
#[derive(Clone, Debug, PartialEq)]
pub struct Vertex {
    /// The term.
    pub term: Term,
    /// The fewest steps that reach it.
    pub distance: usize,
    /// Whether some of its redexes lead to terms that a limit left out.
    pub cut: bool,
}

/// A step in a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The index of the term before.
    pub from: usize,
    /// The index of the term after.
    pub to: usize,
    /// What is contracted.
    pub redex: Redex,
}

impl Graph {
    /// Explores up to `limit` terms. Of the options, only `eta` and `max_size` matter.
    pub fn explore(start: &Term, options: Options, limit: usize) -> Graph {
        let options = Options { strategy: Strategy::Normal, ..options };
        let too_large = start.size() > options.max_size;
        let term = if too_large { start.clone() } else { start.expanded() };
        let mut indices = HashMap::<Term, usize>::from_iter([(term.clone(), 0)]);
        let mut vertices = Vec::from([Vertex { term, distance: 0, cut: too_large }]);
        let mut edges = Vec::new();
        let mut from = usize::from(too_large);
        while let Some(Vertex { term, distance, .. }) = vertices.get(from).cloned() {
            for redex in term.redexes(options.eta) {
                let next = term.contract(redex, options);
                let to = next.and_then(|term| match indices.get(&term) {
                    None if vertices.len() < limit => {
                        indices.insert(term.clone(), vertices.len());
                        vertices.push(Vertex { term, distance: distance + 1, cut: false });
                        Some(vertices.len() - 1)
                    }
                    known => known.copied(),
                });
                match to {
                    Some(to) => edges.push(Edge { from, to, redex }),
                    None => vertices[from].cut = true,
                }
            }
            from += 1;
        }
        Graph { vertices, edges }
    }

    /// The index of a term's vertex.
    pub fn find(&self, term: &Term) -> Option<usize> {
        self.vertices.iter().position(|vertex| vertex.term == *term)
    }
}
