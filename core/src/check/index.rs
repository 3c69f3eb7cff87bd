//! Turns variables into de Bruijn indices.
//!
//! A construct may put a `Let` around operands that are already checked, so a variable's index is
//! not known until its whole definition is.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Checker;
use crate::program::{Pattern, Term};
use crate::value::TermId;

impl Checker<'_> {
    /// Finishes a closed term. Its parts from before `first` are closed and finished already.
    pub(super) fn index(&mut self, root: TermId, first: usize) {
        let mut levels = HashMap::new();
        let mut pending = Vec::with_capacity(16);
        pending.push((root, 0));
        while let Some((id, depth)) = pending.pop() {
            if (id.0 as usize) < first {
                continue;
            }
            let mut visit = |parts: &[TermId]| pending.extend(parts.iter().map(|&it| (it, depth)));
            match &mut self.program.terms[id.0 as usize].0 {
                Term::Var(symbol) => {
                    *symbol = levels.get(symbol).map_or(0, |level| depth - 1 - level);
                }
                Term::Let { pattern, value, body } => {
                    visit(&[*value]);
                    pending.push((*body, bind(pattern, depth, &mut levels)));
                }
                Term::Lambda(patterns, body) => {
                    let bind = |depth, pattern| bind(pattern, depth, &mut levels);
                    pending.push((*body, patterns.iter().fold(depth, bind)));
                }
                Term::Match(subject, arms) => {
                    visit(&[*subject]);
                    for (pattern, body) in arms {
                        pending.push((*body, bind(pattern, depth, &mut levels)));
                    }
                }
                Term::Handle { body, arms } => {
                    visit(&[*body]);
                    for arm in arms {
                        pending.push((arm.body, bind(&arm.pattern, depth, &mut levels)));
                    }
                }
                Term::Call(callee, arguments) => {
                    visit(&[*callee]);
                    visit(arguments);
                }
                Term::Generic(_, parts)
                | Term::Template(parts)
                | Term::List(parts)
                | Term::Compose(parts)
                | Term::Par(parts, _) => visit(parts),
                Term::Record(members) => members.iter().for_each(|member| visit(&[member.1])),
                Term::Field(part, _)
                | Term::Fail(part)
                | Term::Resume(part)
                | Term::Finish(part)
                | Term::Scope(_, part)
                | Term::Map { body: part, .. }
                | Term::Memory(part, ..) => visit(&[*part]),
                Term::Branch { test, then, otherwise } | Term::If { test, then, otherwise } => {
                    visit(&[*test, *then, *otherwise]);
                }
                Term::Loop { body, until: test, .. } | Term::Guard { body, test, .. } => {
                    visit(&[*body, *test]);
                }
                Term::Route { classifier, routes, default } => {
                    visit(&[*classifier]);
                    visit(default.as_slice());
                    routes.iter().for_each(|route| visit(&[route.1]));
                }
                Term::Const(_)
                | Term::Global(_)
                | Term::Perform(_)
                | Term::Id
                | Term::Fst
                | Term::Snd
                | Term::Turn(..) => {}
            }
        }
    }
}

/// Gives each variable of the pattern its level, and returns the depth under them all.
fn bind(pattern: &Pattern, depth: u32, levels: &mut HashMap<u32, u32>) -> u32 {
    match pattern {
        Pattern::Wildcard | Pattern::Equal(_) => depth,
        Pattern::Bind(symbol) => {
            levels.insert(symbol.0, depth);
            depth + 1
        }
        Pattern::List(items, rest) => {
            items.iter().chain(rest.as_deref()).fold(depth, |depth, item| bind(item, depth, levels))
        }
        Pattern::Record(fields) => {
            fields.iter().fold(depth, |depth, field| bind(&field.2, depth, levels))
        }
        Pattern::Typed(inner, _) => bind(inner, depth, levels),
    }
}
