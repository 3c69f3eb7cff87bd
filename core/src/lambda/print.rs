//! Printing, with the fewest parentheses.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::flat::{Flat, Item};
use super::term::Term;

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

    /// The text in reading order, each piece with the position of its node.
    pub(super) fn pieces(&self, notation: Notation) -> Vec<(String, usize)> {
        let mut pieces = Vec::new();
        self.marks(false, |mark, position| {
            let mut text = String::new();
            self.write(mark, notation, &mut text);
            // The space after a binder is a piece of its own, so that it takes no colour.
            let spaced = matches!(mark, Mark::Binder { .. }) && text.pop().is_some();
            pieces.push((text, position));
            pieces.extend(spaced.then(|| (" ".into(), position)));
        });
        pieces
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

impl Term {
    /// The term as text. Parts after the first `limit` nodes become `…`.
    pub fn abridged(&self, limit: usize) -> String {
        Flat::of(self, &[], limit).text()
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
