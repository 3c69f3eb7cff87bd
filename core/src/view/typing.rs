//! The types of a program's terms, and so of the frames that they push.

use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use crate::check::Mention;
use crate::machine::{FrameView, Slot};
use crate::program::{Program, Term, Turn};
use crate::types::Type;
use crate::value::TermId;

/// What the moves of an agent with tools pass to one another. No program can name it.
const CONVERSATION: &str = "conversation";

/// The type of each term that has one.
#[derive(Clone, Debug, Default)]
pub struct Typing(Vec<Option<Type>>);

impl Typing {
    /// The types in the mentions from a check of this program's sources.
    pub fn of(program: &Program, mentions: &[Mention]) -> Typing {
        let mut types = vec![None; program.terms.len()];
        for Mention { term, ty, .. } in mentions {
            if let Some(slot) = term.and_then(|term| types.get_mut(term.0 as usize)) {
                *slot = Some(ty.clone());
            }
        }
        // The checker adds terms around those that are written, and these have the same type.
        let inner = |index: usize| match &program.terms[index].0 {
            Term::Let { body, .. } | Term::Scope(_, body) => Some(body.0 as usize),
            Term::Global(global) => Some(program[*global].term.0 as usize),
            _ => None,
        };
        let pairs: Vec<_> = (0..types.len()).filter_map(|it| Some((it, inner(it)?))).collect();
        let outward = pairs.iter().map(|&(outer, inner)| (inner, outer));
        for (from, to) in pairs.iter().copied().rev().chain(outward) {
            if types[to].is_none() {
                types[to] = types[from].clone();
            }
        }
        Typing(types)
    }

    /// The type of the value that a frame waits for, and of the value that it makes of that.
    pub fn frame(&self, program: &Program, frame: &FrameView) -> [Option<String>; 2] {
        frame.slots.each_ref().map(|slot| match slot {
            Slot::Known(ty) => Some(ty.to_string()),
            Slot::Value(term) => self.get(*term).map(Type::to_string),
            Slot::Result(term) => self.result(program, *term),
        })
    }

    fn get(&self, term: TermId) -> Option<&Type> {
        self.0.get(term.0 as usize)?.as_ref()
    }

    /// The type of what a function term gives.
    fn result(&self, program: &Program, mut term: TermId) -> Option<String> {
        loop {
            if let Some(function) = self.get(term).and_then(Type::as_function) {
                return Some(function.output.to_string());
            }
            term = match &program[term] {
                Term::Perform(action) | Term::Turn(action, Turn::Close) => {
                    return Some(program[*action].output.to_string());
                }
                Term::Turn(_, Turn::Answered | Turn::Served) => {
                    return Some(Type::Bool.to_string());
                }
                Term::Turn(_, Turn::Choose) => return Some(Type::Str.to_string()),
                Term::Turn(..) => return Some(CONVERSATION.into()),
                Term::Lambda(_, body) => return self.get(*body).map(Type::to_string),
                Term::Compose(stages) => *stages.last()?,
                Term::Loop { body, .. } | Term::Route { default: Some(body), .. } => *body,
                // An operand that is no name is bound to one, which stands at the same place.
                Term::Var(_) => {
                    let span = program.span(term);
                    let before = &program.terms[..term.0 as usize];
                    TermId(before.iter().rposition(|(_, at)| *at == span)? as u32)
                }
                _ => return None,
            };
        }
    }
}
