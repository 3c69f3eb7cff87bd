//! A term as the lab draws it: numbered nodes, and the pieces of text that belong to each.

use alloc::string::String;
use alloc::vec::Vec;

use super::flat::{Flat, Item};
use super::print::Notation;
use super::redex::{Redex, Rule};
use super::term::{Kind, LAMBDA, Name, Term};

/// A term laid out for display. A node's *position* is its index in prefix order: an
/// application comes just before its function, and an abstraction just before its body.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The nodes, by position.
    pub nodes: Vec<Node>,
    /// The text in reading order, each piece with the position of its node.
    pub pieces: Vec<(String, usize)>,
}

/// One node of a [`Layout`].
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// What it is.
    pub shape: Shape,
    /// The binder's, variable's or definition's name; empty for an application.
    pub name: Name,
    /// The position of the node above it.
    pub parent: Option<usize>,
    /// One past the last position below it. An application's argument is at its function's end.
    pub end: usize,
    /// Under call-by-need, a number that the copies of one argument have in common.
    pub shared: Option<usize>,
}

/// The kinds of [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// An abstraction.
    Lambda,
    /// An application.
    Apply,
    /// A variable, with the position of its binder.
    Bound(usize),
    /// A free variable, a constant, or the `…` of a part left out.
    Free,
    /// A defined name or a numeral, and whether it stands for an abstraction.
    Defined(bool),
}

/// The positions that take part in a β-step.
#[derive(Clone, Debug, PartialEq)]
pub struct Substitution {
    /// The abstraction.
    pub binder: usize,
    /// What it is applied to.
    pub argument: usize,
    /// The variables that it binds.
    pub occurrences: Vec<usize>,
    /// Where the copies of the argument are, in the term after the step.
    pub landings: Vec<usize>,
}

/// What a node is to the redex being shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// It lies outside the redex.
    Context,
    /// The binder that the step uses up.
    Binder,
    /// A variable of that binder.
    Occurrence,
    /// The argument, or a name that is about to be unfolded or called.
    Argument,
    /// The rest of the redex.
    Redex,
}

impl Part {
    /// Its name, which is also its class in a page.
    pub fn name(self) -> &'static str {
        match self {
            Part::Context => "context",
            Part::Binder => "binder",
            Part::Occurrence => "occurrence",
            Part::Argument => "argument",
            Part::Redex => "redex",
        }
    }
}

impl Layout {
    /// Whether a piece is a binder or a name, and not a space or a parenthesis.
    pub fn is_word(piece: &str) -> bool {
        !matches!(piece, "(" | ")" | " ")
    }

    /// The whole text.
    pub fn text(&self) -> String {
        self.pieces.iter().map(|(text, _)| text.as_str()).collect()
    }

    /// The part that the node at `position` plays in `redex`.
    pub fn part(&self, redex: Option<Redex>, position: usize) -> Part {
        let Some(redex) = redex.filter(|redex| self.within(redex.position, position)) else {
            return Part::Context;
        };
        let binder = match redex.rule {
            Rule::Alpha | Rule::Beta => redex.position + 1,
            Rule::Eta => redex.position,
            _ => return Part::Argument,
        };
        match self.nodes[position].shape {
            Shape::Lambda if position == binder => Part::Binder,
            Shape::Bound(own) if own == binder => Part::Occurrence,
            _ if position == redex.position || self.within(binder, position) => Part::Redex,
            _ => Part::Argument,
        }
    }

    /// As [`Layout::part`], for a piece of text. An abstraction's punctuation is not its binder.
    pub fn part_of_piece(&self, redex: Option<Redex>, (text, node): &(String, usize)) -> Part {
        match self.part(redex, *node) {
            Part::Binder if !Layout::is_word(text) => Part::Redex,
            part => part,
        }
    }

    /// The text, cut wherever its part in `redex` changes.
    pub fn spans(&self, redex: Option<Redex>) -> Vec<(String, Part)> {
        let part = |piece| self.part_of_piece(redex, piece);
        let runs = self
            .pieces
            .chunk_by(|a, b| self.part_of_piece(redex, a) == self.part_of_piece(redex, b));
        runs.map(|run| (run.iter().map(|(text, _)| text.as_str()).collect(), part(&run[0])))
            .collect()
    }

    /// Whether the node at `position` is the one at `root` or lies below it.
    pub fn within(&self, root: usize, position: usize) -> bool {
        self.nodes.get(root).is_some_and(|node| (root..node.end).contains(&position))
    }

    /// The parts of the β-redex at `position`.
    pub fn substitution(&self, position: usize) -> Option<Substitution> {
        let binder = position + 1;
        let lambda = self.nodes.get(binder).filter(|node| node.shape == Shape::Lambda)?;
        let argument = lambda.end;
        let growth = self.nodes.get(argument)?.end - argument - 1;
        let occurrences: Vec<usize> =
            (binder..argument).filter(|at| self.nodes[*at].shape == Shape::Bound(binder)).collect();
        // The application and the binder go, and each copy pushes the later ones along.
        let landings = occurrences.iter().enumerate().map(|(k, at)| at - 2 + k * growth).collect();
        Some(Substitution { binder, argument, occurrences, landings })
    }
}

impl Term {
    /// Lays the term out. Parts after the first `limit` nodes become `…`.
    pub fn layout(&self, notation: Notation, limit: usize) -> Layout {
        let flat = Flat::of(self, &[], limit);
        Layout { nodes: self.nodes(&flat), pieces: flat.pieces(notation) }
    }

    fn nodes(&self, flat: &Flat) -> Vec<Node> {
        let mut nodes: Vec<Node> = Vec::with_capacity(flat.items.len());
        let mut pending = Vec::from([(self, None)]);
        let mut binders = Vec::new();
        let mut arguments = Vec::new();
        for (position, item) in flat.items.iter().enumerate() {
            let Some((mut term, parent)) = pending.pop() else { break };
            let mut shared = None;
            while let Kind::Shared(inner, _) = term.kind() {
                let seen = arguments.iter().position(|address| *address == term.address());
                shared = seen.or(Some(arguments.len()));
                arguments.extend(seen.is_none().then(|| term.address()));
                term = inner;
            }
            while binders.pop_if(|(_, below)| *below > pending.len()).is_some() {}
            let (shape, name) = match (item.unpack(), term.kind()) {
                (Item::Apply, Kind::Apply(function, argument)) => {
                    pending.extend([(argument, Some(position)), (function, Some(position))]);
                    (Shape::Apply, "".into())
                }
                (Item::Lambda(name), Kind::Lambda(_, body)) => {
                    binders.push((position, pending.len()));
                    pending.push((body, Some(position)));
                    (Shape::Lambda, flat.name(name).clone())
                }
                (Item::Bound(level), _) => {
                    let binder = binders[level as usize].0;
                    (Shape::Bound(binder), nodes[binder].name.clone())
                }
                (Item::Word(name), Kind::Defined(..) | Kind::Numeral(_)) => {
                    (Shape::Defined(term.has(LAMBDA)), flat.name(name).clone())
                }
                (Item::Word(name), _) => (Shape::Free, flat.name(name).clone()),
                _ => break,
            };
            nodes.push(Node { shape, name, parent, end: position + 1, shared });
        }
        for position in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[position].parent {
                nodes[parent].end = nodes[parent].end.max(nodes[position].end);
            }
        }
        nodes
    }
}
