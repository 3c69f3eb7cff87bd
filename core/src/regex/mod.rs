//! Regular expressions with the meaning that ECMAScript gives them under its `u` flag, which is
//! what JSON Schema asks for. Matching takes time linear in the text.
//!
//! The method is Thompson's (1968). Each lookaround is one more pass over the text, which marks
//! the positions where it holds. Backreferences have no linear method, so they are refused.

mod automaton;
mod class;
mod example;
mod parse;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use automaton::Automaton;
use class::Class;

/// A compiled pattern. It may start with flags: any of `(?ims)`.
#[derive(Clone, Debug)]
pub struct Regex {
    tree: Node,
    automaton: Automaton,
    /// The automata of the lookarounds, inner ones first.
    lookarounds: Vec<Automaton>,
}

/// Why a pattern is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegexError(String);

#[derive(Clone, Debug)]
enum Node {
    Class(Class),
    Assert(Assertion),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat { body: Box<Node>, min: u32, max: Option<u32> },
}

#[derive(Clone, Copy, Debug)]
enum Assertion {
    Start { of_line: bool },
    End { of_line: bool },
    Boundary { holds: bool },
    Lookaround { index: usize, holds: bool },
}

impl Regex {
    /// Compiles a pattern.
    pub fn new(pattern: &str) -> Result<Regex, RegexError> {
        let (tree, bodies) = parse::parse(pattern)?;
        let mut room = automaton::MAX_STATES;
        let automaton = Automaton::new(&tree, false, &mut room)?;
        // What follows a position is known after reading the text backward.
        let lookarounds = bodies.iter().map(|it| Automaton::new(&it.body, it.ahead, &mut room));
        Ok(Regex { tree, automaton, lookarounds: lookarounds.collect::<Result<_, _>>()? })
    }

    /// Whether the pattern matches anywhere in the text.
    pub fn is_match(&self, text: &str) -> bool {
        let mut marks = Vec::new();
        for lookaround in &self.lookarounds {
            marks.push(lookaround.mark(text, &marks));
        }
        self.automaton.finds(text, &marks)
    }
}

impl fmt::Display for RegexError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the pattern {}", self.0)
    }
}

impl core::error::Error for RegexError {}
