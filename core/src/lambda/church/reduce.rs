//! Call-by-value reduction with constants: β, and a δ-rule for each constant.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::constant::Constant;
use super::data::{application, reflect, reify, spine};
use super::encode::Encoding;
use super::{Cause, Ending};
use crate::lambda::term::{Kind, LAMBDA, Name, Term};
use crate::lambda::zipper::{Frame, Zipper};
use crate::program::{ActionId, GlobalId};
use crate::value::{Text, Value};

/// What the term needs next.
pub enum Next {
    /// A step that needs nothing from the run, and the term that takes the focus's place.
    Step(Cause, Term),
    /// The β-step of a landmark.
    Landmark(Term),
    /// An oracle's answer for this argument.
    Oracle(Name, ActionId, Option<Value>),
    /// Nothing.
    End(Ending),
}

/// A term, with its focus on the part that is being evaluated.
pub struct Reducer {
    pub zipper: Zipper,
    saved: HashMap<GlobalId, Term>,
}

impl Reducer {
    pub fn new(term: Term) -> Reducer {
        Reducer { zipper: Zipper { focus: term, frames: Vec::new() }, saved: HashMap::new() }
    }

    /// Moves the focus to the next redex, and says what becomes of it.
    pub fn next(&mut self, encoding: &Encoding) -> Next {
        let mut descending = true;
        loop {
            let Zipper { focus, frames } = &mut self.zipper;
            if descending {
                while let Kind::Apply(function, argument) = focus.kind() {
                    frames.push(Frame::Function(argument.clone()));
                    *focus = function.clone();
                }
                if let Some(body) = focus.unfold().filter(|_| !focus.has(LAMBDA)) {
                    return Next::Step(Cause::Unfold, body);
                }
            }
            descending = match frames.pop() {
                Some(Frame::Function(argument)) => {
                    frames.push(Frame::Argument(core::mem::replace(focus, argument)));
                    true
                }
                // A function keeps its name until its argument is a value, which reads better.
                Some(Frame::Argument(function)) if let Some(body) = function.unfold() => {
                    frames.push(Frame::Function(core::mem::replace(focus, function)));
                    return Next::Step(Cause::Unfold, body);
                }
                Some(Frame::Argument(function)) => {
                    *focus = Term::apply(function, focus.clone());
                    match self.contract(encoding) {
                        Some(next) => return next,
                        None => false,
                    }
                }
                _ => return Next::End(reify(focus).map_or(Ending::Function, Ending::Value)),
            };
        }
    }

    /// What becomes of a value applied to a value, unless it is a constant that needs more of them.
    fn contract(&mut self, encoding: &Encoding) -> Option<Next> {
        let redex = self.zipper.focus.clone();
        if let Some((binder, body, argument)) = redex.beta_parts() {
            let term = body.substitute(argument, usize::MAX)?;
            let is_landmark = encoding.is_landmark(binder);
            return Some(if is_landmark {
                Next::Landmark(term)
            } else {
                Next::Step(Cause::Beta, term)
            });
        }
        let (head, arguments) = spine(&redex);
        let Kind::Free(name) = head.kind() else { return None };
        let scope = &encoding.scope;
        let Some(constant) = scope.constant(name) else {
            // A list that came as data acts as the Church tuple of its items.
            let items = reify(head)?.as_list()?.clone();
            let term = application(arguments[0].clone(), items.iter().map(reflect));
            return Some(Next::Step(Cause::Tuple, term));
        };
        if arguments.len() < constant.arity() {
            return None;
        }
        let first = arguments[0];
        let term = match constant {
            Constant::Oracle(action) => {
                return Some(Next::Oracle(name.clone(), *action, reify(first)));
            }
            Constant::Raise => return Some(self.raise(reify(first)?.to_text(), encoding)),
            Constant::Once(global) => {
                let saved = self.saved.get(global).cloned();
                saved.unwrap_or_else(|| Term::apply(first.clone(), scope.named("I")))
            }
            Constant::Save(global) => self.saved.entry(*global).or_insert(first.clone()).clone(),
            _ => {
                let result = constant.compute(&arguments, |name| scope.named(name));
                result.unwrap_or_else(|kind| raising(&kind, encoding))
            }
        };
        Some(Next::Step(Cause::Constant(name.clone()), term))
    }

    /// Widens the focus to what an error abandons: the nearest attempt that catches it, or all.
    fn raise(&mut self, kind: Text, encoding: &Encoding) -> Next {
        let Zipper { focus, frames } = &mut self.zipper;
        if frames.is_empty() {
            return Next::End(Ending::Error(kind));
        }
        let error = focus.clone();
        let is_retried = matches!(&*kind, "guard_failed" | "invalid_output");
        while let Some(frame) = frames.pop() {
            let mut retry = None;
            *focus = match frame {
                Frame::Function(argument) => Term::apply(focus.clone(), argument),
                Frame::Argument(function) => {
                    let (head, arguments) = spine(&function);
                    let is_attempt = *head == encoding.scope.named("attempt");
                    retry = arguments.get(1).filter(|_| is_attempt && is_retried).copied().cloned();
                    Term::apply(function, focus.clone())
                }
                _ => continue,
            };
            if let Some(retry) = retry {
                return Next::Step(Cause::Catch, Term::apply(retry, encoding.scope.named("I")));
            }
        }
        Next::Step(Cause::Raise, error)
    }
}

/// `raise "kind"`
pub fn raising(kind: &str, encoding: &Encoding) -> Term {
    Term::apply(encoding.scope.named("raise"), reflect(&kind.into()))
}
