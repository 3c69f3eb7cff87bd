//! Substitution, and the other ways of rebuilding a term.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::term::{Kind, LEVEL, NAMED, Name, SHARED, Term};

/// What [`Term::rewrite`] does at a node.
pub(super) enum Edit<'a> {
    Keep,
    Replace(Term),
    /// Rewrite the node's children.
    Enter,
    /// Rewrite an abstraction's body, and give its binder this name.
    Rename(Name),
    /// Rewrite this term in the node's place, once for all copies of the node.
    Through(&'a Term),
}

enum Frame<'a> {
    Body(Name),
    Function(&'a Term),
    Argument(Term),
    Through(&'a Term),
}

impl Term {
    /// Rebuilds the term as `edit` directs, which gets each node and the binders above it.
    pub(super) fn rewrite<'a>(&'a self, mut edit: impl FnMut(&'a Term, u32) -> Edit<'a>) -> Term {
        let mut frames = Vec::with_capacity(8);
        let mut copies: Option<HashMap<usize, Term>> = None;
        let (mut term, mut depth) = (self, 0);
        loop {
            let mut done = match (edit(term, depth), term.kind()) {
                (Edit::Replace(new), _) => new,
                (Edit::Through(inner), _) => {
                    match copies.get_or_insert_default().get(&term.address()) {
                        Some(copy) => copy.clone(),
                        None => {
                            frames.push(Frame::Through(term));
                            term = inner;
                            continue;
                        }
                    }
                }
                (Edit::Enter, Kind::Apply(function, argument)) => {
                    frames.push(Frame::Function(argument));
                    term = function;
                    continue;
                }
                (edit @ (Edit::Enter | Edit::Rename(_)), Kind::Lambda(old, body)) => {
                    let name = if let Edit::Rename(new) = edit { new } else { old.clone() };
                    frames.push(Frame::Body(name));
                    (term, depth) = (body, depth + 1);
                    continue;
                }
                _ => term.clone(),
            };
            loop {
                match frames.pop() {
                    None => return done,
                    Some(Frame::Body(name)) => {
                        (done, depth) = (Term::lambda(name, done), depth - 1);
                    }
                    Some(Frame::Argument(function)) => done = Term::apply(function, done),
                    Some(Frame::Through(original)) => {
                        if matches!(original.kind(), Kind::Shared(..)) {
                            done = Term::shared(done);
                        }
                        copies.get_or_insert_default().insert(original.address(), done.clone());
                    }
                    Some(Frame::Function(argument)) => {
                        frames.push(Frame::Argument(done));
                        term = argument;
                        break;
                    }
                }
            }
        }
    }

    /// Replaces each loose variable. `replace` gets its index as seen from outside the term,
    /// and the number of the term's own binders above it.
    pub(super) fn map_loose(&self, mut replace: impl FnMut(u32, u32) -> Term) -> Term {
        if self.loose() == 0 {
            return self.clone();
        }
        self.rewrite(|term, depth| match term.kind() {
            _ if term.loose() <= depth => Edit::Keep,
            Kind::Bound(index) => Edit::Replace(replace(index - depth, depth)),
            _ => Edit::Enter,
        })
    }

    /// The contractum of `(λ. self) argument`, or `None` if it would have over `room` nodes.
    pub(super) fn substitute(&self, argument: &Term, room: usize) -> Option<Term> {
        let mut size = self.size();
        let mut shifted = (0, argument.clone());
        let contractum = self.map_loose(|index, depth| {
            if index > 0 {
                return Term::bound(index - 1 + depth);
            }
            size = size.saturating_add(argument.size() - 1);
            if shifted.0 != depth && size <= room {
                shifted = (depth, argument.map_loose(|i, inner| Term::bound(i + inner + depth)));
            }
            shifted.1.clone()
        });
        (size <= room).then_some(contractum)
    }

    /// As [`Term::substitute`], for a redex under `binders` binders that will stay where they
    /// are. Their variables become levels, which no later substitution has to shift or visit.
    pub(super) fn substitute_pinned(&self, argument: &Term, binders: u32) -> Term {
        let argument = argument.map_loose(|index, _| Term::level(binders - 1 - index));
        self.map_loose(|index, _| match index {
            0 => argument.clone(),
            _ => Term::level(binders - index),
        })
    }

    /// Turns a whole term's levels back into indices.
    pub(super) fn unpinned(&self) -> Term {
        self.rewrite(|term, depth| match term.kind() {
            _ if !term.has(LEVEL) => Edit::Keep,
            Kind::Level(level) => Edit::Replace(Term::bound(depth - 1 - level)),
            _ => Edit::Enter,
        })
    }

    /// `M`, if this is `λx. M x` and `M` does not mention `x`.
    pub(super) fn eta_function(&self) -> Option<&Term> {
        let Kind::Lambda(_, body) = self.kind() else { return None };
        let Kind::Apply(function, argument) = body.kind() else { return None };
        (matches!(argument.kind(), Kind::Bound(0)) && !function.mentions(0)).then_some(function)
    }

    /// The contractum of an η-redex.
    pub(super) fn eta_contractum(&self) -> Option<Term> {
        Some(self.eta_function()?.map_loose(|index, depth| Term::bound(index - 1 + depth)))
    }

    /// The term with every definition and numeral written out.
    pub fn expanded(&self) -> Term {
        self.rewrite(|term, _| match term.kind() {
            _ if !term.has(NAMED) => Edit::Keep,
            Kind::Defined(_, inner) | Kind::Shared(inner, _) => Edit::Through(inner),
            Kind::Numeral(_) => Edit::Replace(term.exposed()),
            _ => Edit::Enter,
        })
    }

    /// A copy in which each shared argument is new and holds its latest form: the one that
    /// `reducing` gives for its address, or else its value.
    pub(super) fn reshared(&self, reducing: &HashMap<usize, Term>) -> Term {
        self.rewrite(|term, _| match term.kind() {
            _ if !term.has(SHARED) => Edit::Keep,
            Kind::Shared(first, value) => {
                Edit::Through(reducing.get(&term.address()).or(value.get()).unwrap_or(first))
            }
            _ => Edit::Enter,
        })
    }
}
