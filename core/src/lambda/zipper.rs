//! A term with a focus, so that a step costs what it rewrites and not the depth of its redex.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::term::{Kind, Name, Term};

/// One node between the focus and the root.
pub(super) enum Frame {
    /// The focus is the function for this argument.
    Function(Term),
    /// The focus is the argument of this function.
    Argument(Term),
    Body(Name),
    /// The focus is what has become of this shared argument.
    Shared(Term),
}

pub(super) struct Zipper {
    pub focus: Term,
    pub frames: Vec<Frame>,
}

impl Zipper {
    /// Focuses on the root. Reduction writes to shared arguments, so it gets copies of them.
    pub fn new(term: &Term) -> Zipper {
        Zipper { focus: term.reshared(&HashMap::new()), frames: Vec::new() }
    }

    /// Focuses on the node at a position in prefix order.
    pub fn at(term: &Term, mut position: usize) -> Option<Zipper> {
        let mut zipper = Zipper { focus: term.clone(), frames: Vec::new() };
        loop {
            let (frame, child, skipped) = match zipper.focus.kind() {
                Kind::Shared(inner, _) => (Frame::Shared(zipper.focus.clone()), inner, 0),
                _ if position == 0 => return Some(zipper),
                Kind::Lambda(name, body) => (Frame::Body(name.clone()), body, 1),
                Kind::Apply(f, x) if position <= f.shown() => (Frame::Function(x.clone()), f, 1),
                Kind::Apply(f, x) => (Frame::Argument(f.clone()), x, 1 + f.shown()),
                _ => return None,
            };
            position -= skipped;
            zipper.focus = child.clone();
            zipper.frames.push(frame);
        }
    }

    /// The position of the focus in prefix order.
    pub fn position(&self) -> usize {
        let skipped = self.frames.iter().map(|frame| match frame {
            Frame::Function(_) | Frame::Body(_) => 1,
            Frame::Argument(function) => 1 + function.shown(),
            Frame::Shared(_) => 0,
        });
        skipped.sum()
    }

    /// The binders above the focus, outermost first.
    pub fn context(&self) -> Vec<Name> {
        let names = self.frames.iter().filter_map(|frame| match frame {
            Frame::Body(name) => Some(name.clone()),
            _ => None,
        });
        names.collect()
    }

    /// The whole term. A change inside a shared argument shows in every copy of it.
    pub fn term(&self) -> Term {
        let mut reducing = HashMap::new();
        let whole = self.frames.iter().rev().fold(self.focus.clone(), |term, frame| match frame {
            Frame::Function(argument) => Term::apply(term, argument.clone()),
            Frame::Argument(function) => Term::apply(function.clone(), term),
            Frame::Body(name) => Term::lambda(name.clone(), term),
            Frame::Shared(shared) => {
                reducing.insert(shared.address(), term);
                shared.clone()
            }
        });
        whole.unpinned().reshared(&reducing)
    }
}
