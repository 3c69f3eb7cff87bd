//! Printing with the fewest parentheses, as a string or as pieces that know their nodes.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::flat::{Flat, Item};
use super::term::{Kind, LAMBDA, Name, Term};

/// How variables are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// `λf x. f x`
    #[default]
    Named,
    /// `λ λ 1 0`. A numeral is written `⌜2⌝`, to tell it from an index.
    DeBruijn,
}

/// A unit of output. Names are numbers in the [`Flat`].
#[derive(Clone, Copy)]
enum Mark {
    Open,
    Close,
    /// The gap between a function and its argument.
    Gap,
    /// A binder, and whether it starts and ends its run of binders.
    Binder {
        name: u32,
        first: bool,
        last: bool,
    },
    Variable {
        name: u32,
        index: u32,
    },
    Word(u32),
    /// `(name ` so many times.
    OpenMany {
        name: u32,
        times: usize,
    },
    CloseMany(usize),
}

impl Flat {
    /// Emits the marks in reading order, each with the position of its node. With `repeats`, a
    /// run of `(f (f (f`, of which a large numeral has millions, takes a few marks in all.
    fn marks(&self, repeats: bool, mut emit: impl FnMut(Mark, usize)) {
        // What to do when a subterm ends, with a position or a count in the bits above.
        const ARGUMENT: u32 = 0;
        const CLOSE: u32 = 1;
        const CLOSE_MANY: u32 = 2;
        const UNBIND: u32 = 3;
        let mut pending: Vec<u32> = Vec::new();
        let mut scope: Vec<u32> = Vec::new();
        let (mut operand, mut argument, mut binding) = (false, false, false);
        let mut items = self.items.iter().enumerate();
        while let Some((position, item)) = items.next() {
            let here = (position as u32) << 2;
            match item.unpack() {
                Item::Apply
                    if repeats
                        && argument
                        && let times @ 3.. = self.run(position) =>
                {
                    let name = match self.items[position + 1].unpack() {
                        Item::Bound(level) => scope[level as usize],
                        _ => self.items[position + 1].0 >> 2,
                    };
                    emit(Mark::OpenMany { name, times }, position);
                    pending.push((times as u32) << 2 | CLOSE_MANY);
                    items.nth(times * 2 - 2);
                    continue;
                }
                Item::Apply => {
                    if argument {
                        emit(Mark::Open, position);
                        pending.push(here | CLOSE);
                    }
                    pending.push(here | ARGUMENT);
                    (operand, argument) = (true, false);
                    continue;
                }
                Item::Lambda(name) => {
                    if operand {
                        emit(Mark::Open, position);
                        pending.push(here | CLOSE);
                    }
                    let next = self.items.get(position + 1).map(|item| item.unpack());
                    let last = !matches!(next, Some(Item::Lambda(_)));
                    emit(Mark::Binder { name, first: !binding, last }, position);
                    pending.push(UNBIND);
                    scope.push(name);
                    (operand, argument, binding) = (false, false, !last);
                    continue;
                }
                Item::Bound(level) => {
                    let index = scope.len() as u32 - 1 - level;
                    emit(Mark::Variable { name: scope[level as usize], index }, position);
                }
                Item::Word(name) => emit(Mark::Word(name), position),
            }
            while let Some(task) = pending.pop() {
                match task & 3 {
                    CLOSE => emit(Mark::Close, (task >> 2) as usize),
                    CLOSE_MANY => emit(Mark::CloseMany((task >> 2) as usize), position),
                    UNBIND => _ = scope.pop(),
                    _ => {
                        emit(Mark::Gap, (task >> 2) as usize);
                        break;
                    }
                }
            }
            (operand, argument) = (true, true);
        }
    }

    #[inline(always)]
    fn write(&self, mark: Mark, notation: Notation, out: &mut String) {
        match (mark, notation) {
            (Mark::Open, _) => out.push('('),
            (Mark::Close, _) => out.push(')'),
            (Mark::OpenMany { name, times }, _) => {
                repeat(&format!("({} ", self.name(name)), times, out);
            }
            (Mark::CloseMany(times), _) => repeat(")", times, out),
            (Mark::Gap, _) => out.push(' '),
            (Mark::Binder { name, first, last }, Notation::Named) => {
                out.push_str(if first { "λ" } else { "" });
                out.push_str(self.name(name));
                out.push_str(if last { ". " } else { " " });
            }
            (Mark::Binder { .. }, Notation::DeBruijn) => out.push_str("λ "),
            (Mark::Variable { index, .. }, Notation::DeBruijn) => out.push_str(&index.to_string()),
            (Mark::Word(name), Notation::DeBruijn) if self.name(name).parse::<u32>().is_ok() => {
                out.push_str(&format!("⌜{}⌝", self.name(name)));
            }
            // Most names are one letter, for which a copy costs several times a push.
            (Mark::Variable { name, .. } | Mark::Word(name), _) => match self.name(name).as_bytes()
            {
                [letter @ ..0x80] => out.push(char::from(*letter)),
                _ => out.push_str(self.name(name)),
            },
        }
    }

    pub(super) fn text(&self) -> String {
        let mut out = String::with_capacity(self.items.len() * 2 + 16);
        self.marks(true, |mark, _| self.write(mark, Notation::Named, &mut out));
        out
    }
}

/// Appends copies by doubling.
fn repeat(text: &str, times: usize, out: &mut String) {
    let (start, length) = (out.len(), text.len() * times);
    out.push_str(text);
    while out.len() - start < length {
        let done = out.len() - start;
        out.extend_from_within(start..start + done.min(length - done));
    }
}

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

impl Layout {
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
        let mut pieces = Vec::new();
        flat.marks(false, |mark, position| {
            let mut text = String::new();
            flat.write(mark, notation, &mut text);
            pieces.push((text, position));
        });
        Layout { nodes: self.nodes(&flat), pieces }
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

    /// The term as text. Parts after the first `limit` nodes become `…`.
    pub fn abridged(&self, limit: usize) -> String {
        Flat::of(self, &[], limit).text()
    }

    /// The term with de Bruijn indices, counted from 0.
    pub fn de_bruijn(&self) -> String {
        let flat = Flat::of(self, &[], super::MAX_SIZE);
        let mut out = String::new();
        flat.marks(false, |mark, _| flat.write(mark, Notation::DeBruijn, &mut out));
        out
    }
}

/// Text that parses back to an equal term, given the same definitions.
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.abridged(super::MAX_SIZE))
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
