//! Follows a run through the graph.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::iter::successors;

use super::{Graph, Kind, Way};
use crate::run::{Rule, Transition};

/// The node of each step of a run, and the steps at which each edge was taken.
///
/// Steps count from 1. Step 0 is the start.
#[derive(Clone, Debug)]
pub struct Trail {
    nodes: Vec<usize>,
    crossings: Vec<Vec<usize>>,
    /// For each node, the edges that enter it.
    entries: Vec<Vec<usize>>,
    /// For each node, the last step that came to it along an edge.
    arrivals: Vec<Option<usize>>,
    /// Where each branch of the run is, and the last node that it came to along an edge.
    cursors: BTreeMap<u32, (usize, usize)>,
}

impl Trail {
    /// A run that has not begun.
    pub fn new(graph: &Graph) -> Trail {
        let mut entries = vec![Vec::new(); graph.parts.len()];
        for (index, edge) in graph.edges.iter().enumerate() {
            entries[edge.to].push(index);
        }
        let mut arrivals = vec![None; graph.parts.len()];
        arrivals[0] = Some(0);
        let crossings = vec![Vec::new(); graph.edges.len()];
        Trail { nodes: vec![0], crossings, entries, arrivals, cursors: BTreeMap::new() }
    }

    /// The node at which a step took place.
    pub fn node(&self, step: usize) -> Option<usize> {
        self.nodes.get(step).copied()
    }

    /// The steps, up to and with `step`, that took an edge.
    pub fn crossings(&self, edge: usize, step: usize) -> &[usize] {
        let steps = &self.crossings[edge];
        &steps[..steps.partition_point(|taken| *taken <= step)]
    }

    /// Adds the run's next step.
    pub fn follow(&mut self, graph: &Graph, step: &Transition) {
        let latest = self.nodes.last().copied().unwrap_or(0);
        let (cursor, arrived) = self.cursors.entry(step.branch).or_insert((latest, latest));
        let mut moved = false;
        for term in [step.site, step.term] {
            // Naming a function is not yet applying it.
            let only_names = step.rule == Rule::Close
                || step.rule == Rule::Var && graph.callees.contains(&term.0);
            let copies = graph.places.get(&term.0).filter(|_| !only_names);
            // A term with no node of its own is part of the work at the cursor.
            if let Some(node) = copies.and_then(|copies| nearest(graph, copies, *cursor)) {
                (*cursor, moved) = (node, true);
            }
        }
        if step.rule == Rule::Halt {
            (*cursor, moved) = (graph.exit(graph.parts.len() - 1), true);
        }
        let (node, from) = (*cursor, *arrived);
        self.nodes.push(node);
        let now = self.nodes.len() - 1;
        if moved {
            self.arrive(graph, node, matches!(step.rule, Rule::GuardRetry | Rule::LoopRet));
            // The items of a `Map` share its edges, so another may have been along this one first.
            let is_own = |edge: &&usize| graph.edges[**edge].from == from && from < node;
            if self.arrivals[node] != Some(now)
                && let Some(edge) = self.entries[node].iter().find(is_own)
            {
                self.crossings[*edge].push(now);
                self.arrivals[node] = Some(now);
            }
        }
        // An ended branch's number is used again, by one that starts from its own fork.
        if matches!(step.rule, Rule::PairMid | Rule::PairRet | Rule::Raise) {
            self.cursors.remove(&step.branch);
        } else if self.arrivals[node] == Some(now) {
            self.cursors.insert(step.branch, (node, node));
        }
    }

    /// Takes the edges by which the run came to a node, unless it was there already.
    ///
    /// A construct has steps at its end as well as its start. So an edge back to it counts only
    /// when the run is `passing` through it again, on its way to a node inside.
    fn arrive(&mut self, graph: &Graph, node: usize, passing: bool) {
        let mut open: Vec<_> = self.open_entries(graph, node, passing).collect();
        crate::order::sort(&mut open);
        if graph.parts[node].kind != Kind::Join {
            open.drain(..open.len().saturating_sub(1));
        }
        let step = self.nodes.len() - 1;
        for (_, edge) in open {
            if is_waypoint(graph, graph.edges[edge].from) {
                self.arrive(graph, graph.edges[edge].from, true);
            }
            self.crossings[edge].push(step);
            self.arrivals[node] = Some(step);
        }
    }

    /// The edges into a node whose source the run has reached since it last came there, each
    /// with the step at which it did.
    fn open_entries(
        &self,
        graph: &Graph,
        node: usize,
        passing: bool,
    ) -> impl Iterator<Item = (usize, usize)> {
        self.entries[node].iter().filter_map(move |&index| {
            let edge = &graph.edges[index];
            if matches!(edge.way, Way::Back(_)) && !passing {
                return None;
            }
            let mut reached = self.arrivals[edge.from];
            if is_waypoint(graph, edge.from) {
                reached = reached.max(self.last_open(graph, edge.from));
            }
            reached.filter(|_| reached > self.arrivals[node]).map(|step| (step, index))
        })
    }

    fn last_open(&self, graph: &Graph, node: usize) -> Option<usize> {
        self.open_entries(graph, node, true).map(|(reached, _)| reached).max()
    }
}

/// Whether a run can pass a node without taking a step there.
fn is_waypoint(graph: &Graph, node: usize) -> bool {
    matches!(graph.parts[node].kind, Kind::Construct | Kind::Merge | Kind::Join)
}

/// Of the copies of a term, the one in the smallest part that also holds the cursor.
fn nearest(graph: &Graph, copies: &[usize], cursor: usize) -> Option<usize> {
    successors(Some(cursor), |part| graph.parts[*part].parent).find_map(|part| {
        let inside =
            || copies.iter().copied().filter(|copy| (graph.entry(part)..=part).contains(copy));
        inside().find(|copy| *copy >= cursor).or_else(|| inside().next_back())
    })
}
