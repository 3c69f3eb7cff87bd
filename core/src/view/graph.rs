//! The graph: nodes in nested parts, and the edges that the nesting implies.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

use crate::source::Span;

/// What a program may do, and in what order.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// A part's children come before it, so the first is the start and the last is the whole.
    pub parts: Vec<Part>,
    /// The edges, which join nodes.
    pub edges: Vec<Edge>,
    /// For a term's index, the nodes that stand for it: one for each time that it is drawn.
    pub(super) places: BTreeMap<u32, Vec<usize>>,
    /// The indices of the terms that are applied as functions.
    pub(super) callees: BTreeSet<u32>,
}

/// A node, or an arrangement of other parts.
#[derive(Clone, Debug)]
pub struct Part {
    /// What it is.
    pub kind: Kind,
    /// A short line of text. It may hold the user's words.
    pub label: String,
    /// Where it is written.
    pub span: Span,
    /// The parts that it arranges. A node has none.
    pub children: Vec<usize>,
    /// The part that arranges it.
    pub parent: Option<usize>,
    /// When it is taken, if it is one branch of a choice.
    pub case: String,
}

/// The kinds of node, then the kinds of arrangement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The input or the result.
    Terminal,
    /// A model call.
    Agent,
    /// A tool call.
    Tool,
    /// A read or a write of the store.
    Memory,
    /// An approval, or a value taken on trust.
    Approval,
    /// A computation with no action.
    Function,
    /// A definition whose inside is left out, to keep the graph small.
    Folded,
    /// Where a construct begins.
    Construct,
    /// Where the branches of a choice meet.
    Merge,
    /// Where parallel branches meet.
    Join,
    /// Children one after another.
    Series,
    /// A series in a labelled box.
    Group,
    /// Children side by side.
    Fan,
    /// A `Construct`, a test, a body that leads back, and a `Merge`.
    Loop,
    /// A `Construct`, a body, and a test that may lead back.
    Retry,
}

/// A way from one node to another.
#[derive(Clone, Debug)]
pub struct Edge {
    /// The node that it leaves.
    pub from: usize,
    /// The node that it enters.
    pub to: usize,
    /// When it is taken, or nothing if always.
    pub label: String,
    /// How it runs.
    pub way: Way,
}

/// How an edge runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// On to the next node.
    Next,
    /// Into this branch of a fan.
    Branch(usize),
    /// Back to the start of this loop or retry.
    Back(usize),
    /// Past the body of this loop.
    Exit(usize),
}

impl Graph {
    /// The nodes, with their indices in [`Graph::parts`].
    pub fn nodes(&self) -> impl Iterator<Item = (usize, &Part)> {
        self.parts.iter().enumerate().filter(|(_, part)| part.children.is_empty())
    }

    /// The node at which a part begins.
    pub(super) fn entry(&self, mut part: usize) -> usize {
        while let Some(&first) = self.parts[part].children.first() {
            part = first;
        }
        part
    }

    /// The node at which a part ends.
    pub(super) fn exit(&self, mut part: usize) -> usize {
        while let Some(&last) = self.parts[part].children.last() {
            part = last;
        }
        part
    }

    /// Adds the edges between the children of each part.
    pub(super) fn connect(&mut self) {
        for index in 0..self.parts.len() {
            let Part { kind, children, .. } = self.parts[index].clone();
            match (kind, &children[..]) {
                (Kind::Fan, _) => {}
                (Kind::Loop, &[head, test, body, end]) => {
                    self.link(head, test, "", Way::Next);
                    self.link(test, body, "false", Way::Next);
                    self.link(body, head, "again", Way::Back(index));
                    self.link(test, end, "done", Way::Exit(index));
                }
                (Kind::Retry, &[head, body, test]) => {
                    self.link(head, body, "", Way::Next);
                    self.link(body, test, "", Way::Next);
                    self.link(test, head, "retry", Way::Back(index));
                }
                _ => children.windows(2).for_each(|pair| self.follow(pair[0], pair[1])),
            }
        }
    }

    fn follow(&mut self, from: usize, to: usize) {
        if self.parts[to].kind == Kind::Fan {
            for branch in self.parts[to].children.clone() {
                self.link(from, branch, &self.parts[branch].case.clone(), Way::Branch(branch));
            }
        } else if self.parts[from].kind == Kind::Fan {
            for branch in self.parts[from].children.clone() {
                self.link(branch, to, "", Way::Next);
            }
        } else {
            self.link(from, to, "", Way::Next);
        }
    }

    fn link(&mut self, from: usize, to: usize, label: &str, way: Way) {
        self.edges.push(Edge {
            from: self.exit(from),
            to: self.entry(to),
            label: label.into(),
            way,
        });
    }
}
