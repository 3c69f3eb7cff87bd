//! A pattern as a nondeterministic automaton, run on all its states at once.

use alloc::vec;
use alloc::vec::Vec;

use super::class::{Class, ends_line, is_word};
use super::{Assertion, Node, RegexError};

/// How large a pattern may be once its counts are written out. It bounds the work per character.
pub const MAX_STATES: usize = 20_000;

#[derive(Clone, Debug)]
pub struct Automaton {
    states: Vec<State>,
    start: usize,
    backward: bool,
}

#[derive(Clone, Debug)]
enum State {
    Accept,
    Read(Class, usize),
    Assert(Assertion, usize),
    Fork(usize, usize),
}

/// The byte offsets of a text at which a lookaround matches, one bit each.
pub struct Marks(Vec<u8>);

impl Automaton {
    pub fn new(tree: &Node, backward: bool, room: &mut usize) -> Result<Automaton, RegexError> {
        let mut automaton = Automaton { states: vec![State::Accept], start: 0, backward };
        let start = automaton.build(tree, 0, room);
        automaton.start = start.ok_or_else(|| RegexError("is too large".into()))?;
        Ok(automaton)
    }

    /// Adds states that match the node and go on to `next`, and gives the first of them.
    fn build(&mut self, node: &Node, next: usize, room: &mut usize) -> Option<usize> {
        *room =
            room.checked_sub(if let Node::Class(it) = node { it.members.len().max(1) } else { 1 })?;
        match node {
            Node::Class(class) => Some(self.add(State::Read(class.clone(), next))),
            Node::Assert(assertion) => Some(self.add(State::Assert(*assertion, next))),
            Node::Sequence(parts) if self.backward => {
                parts.iter().try_fold(next, |next, part| self.build(part, next, room))
            }
            Node::Sequence(parts) => {
                parts.iter().try_rfold(next, |next, part| self.build(part, next, room))
            }
            Node::Choice(choices) => {
                let first = self.build(choices.first()?, next, room)?;
                choices.iter().skip(1).try_fold(first, |others, choice| {
                    let choice = self.build(choice, next, room)?;
                    Some(self.add(State::Fork(choice, others)))
                })
            }
            Node::Repeat { body, min, max } => {
                let optional = if let Some(max) = max {
                    (*min..*max).try_fold(next, |rest, _| {
                        let once = self.build(body, rest, room)?;
                        Some(self.add(State::Fork(once, next)))
                    })?
                } else {
                    let again = self.add(State::Accept);
                    self.states[again] = State::Fork(self.build(body, again, room)?, next);
                    again
                };
                (0..*min).try_fold(optional, |rest, _| self.build(body, rest, room))
            }
        }
    }

    fn add(&mut self, state: State) -> usize {
        self.states.push(state);
        self.states.len() - 1
    }

    pub fn finds(&self, text: &str, marks: &[Marks]) -> bool {
        self.scan(text, marks, &mut |_| true)
    }

    pub fn mark(&self, text: &str, marks: &[Marks]) -> Marks {
        let mut bits = vec![0; text.len() / 8 + 1];
        self.scan(text, marks, &mut |at| {
            bits[at / 8] |= 1 << (at % 8);
            false
        });
        Marks(bits)
    }

    /// Reports each offset at which a match ends, until `enough` says to stop.
    fn scan(&self, text: &str, marks: &[Marks], enough: &mut dyn FnMut(usize) -> bool) -> bool {
        let mut at = if self.backward { text.len() } else { 0 };
        let mut last_seen = vec![usize::MAX; self.states.len()];
        let mut pending = Vec::new();
        let mut reached = Vec::new();
        loop {
            let (before, after) = (text[..at].chars().next_back(), text[at..].chars().next());
            let character = if self.backward { before } else { after };
            pending.push(self.start);
            while let Some(state) = pending.pop() {
                if core::mem::replace(&mut last_seen[state], at) == at {
                    continue;
                }
                match &self.states[state] {
                    State::Accept if enough(at) => return true,
                    State::Read(class, next) if character.is_some_and(|c| class.contains(c)) => {
                        reached.push(*next);
                    }
                    State::Assert(assertion, next) if assertion.holds(before, after, at, marks) => {
                        pending.push(*next);
                    }
                    State::Fork(first, second) => pending.extend([*first, *second]),
                    _ => {}
                }
            }
            let Some(width) = character.map(char::len_utf8) else { return false };
            at = if self.backward { at - width } else { at + width };
            core::mem::swap(&mut pending, &mut reached);
        }
    }
}

impl Assertion {
    fn holds(self, before: Option<char>, after: Option<char>, at: usize, marks: &[Marks]) -> bool {
        match self {
            Assertion::Start { of_line } => before.is_none_or(|c| of_line && ends_line(c)),
            Assertion::End { of_line } => after.is_none_or(|c| of_line && ends_line(c)),
            Assertion::Boundary { holds } => {
                (before.is_some_and(is_word) != after.is_some_and(is_word)) == holds
            }
            Assertion::Lookaround { index, holds } => {
                (marks[index].0[at / 8] >> (at % 8) & 1 == 1) == holds
            }
        }
    }
}
