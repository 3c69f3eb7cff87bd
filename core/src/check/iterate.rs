//! `Loop`, and the search for the type of a state that is fed back.

use alloc::format;

use super::stage::{Assembly, Flow, Stage};
use super::{Checker, Demand, Input, Typed, lattice};
use crate::diagnostic::Diagnostic;
use crate::program::Term;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::Type;

/// How many times a state's type may be tried.
const ROUNDS: usize = 5;
/// How many terms may be checked in vain, over a whole program. Nested loops multiply their rounds.
const MAX_DISCARDED: usize = 200_000;

impl Checker<'_> {
    /// Finds a type for a state that begins as `start`, such that each round gives that type again.
    ///
    /// `round` checks the step for a guess, and gives the type of its result. The first guess is
    /// `start` with its literals widened. It grows until it holds, so `[]` can become `[Str]`.
    pub(super) fn settle<R>(
        &mut self,
        start: &Type,
        span: Span,
        mut round: impl FnMut(&mut Self, &Type) -> (R, Type),
    ) -> (R, Type) {
        let mut state = lattice::widen(start);
        let mut loosen: fn(&Type) -> Type = lattice::widen;
        let mut rounds = 0;
        loop {
            rounds += 1;
            let terms = self.program.terms.len();
            let (diagnostics, judgements, mentions) =
                (self.diagnostics.len(), self.judgements.len(), self.mentions.len());
            let (result, output) = round(self, &state);
            let next = match self.failed_since(diagnostics) {
                false if self.subtyping.holds(&output, &state) => return (result, state),
                false => Type::union([state.clone(), loosen(&output)]),
                // The step may take only the very label that the state begins with.
                true if rounds == 1 && !state.is_subtype(&lattice::plain(start)) => {
                    loosen = lattice::plain;
                    loosen(start)
                }
                true => return (result, Type::Broken),
            };
            if rounds == ROUNDS || self.discarded > MAX_DISCARDED {
                if !self.failed_since(diagnostics) {
                    let message =
                        format!("no one type fits each round of this, starting from `{start}`");
                    self.error(
                        "E128",
                        span,
                        message,
                        "annotate the state, as in `\\(state: T). …`",
                    );
                }
                return (result, Type::Broken);
            }
            state = next;
            self.discarded += self.program.terms.len() - terms;
            self.discard_terms(terms);
            self.diagnostics.truncate(diagnostics);
            self.judgements.truncate(judgements);
            self.mentions.truncate(mentions);
        }
    }

    pub(super) fn repeat(
        &mut self,
        body: &Expr,
        until: &Expr,
        bound: &Expr,
        input: Option<&Input>,
        span: Span,
    ) -> Typed {
        let indexed = match &until.kind {
            ExprKind::Lambda(params, _) => params.len() == 2,
            ExprKind::Name(name) => {
                self.function_named(name).is_some_and(|it| it.params.len() == 2)
            }
            _ => false,
        };
        let mut early = None;
        let (body, start) = match input {
            Some(input) if self.needs_input(body) => {
                let (body, state) = self.settle(&input.ty, body.span, |this, state| {
                    let stage =
                        this.stage(body, Some(&Input { ty: state.clone(), ..input.clone() }));
                    let output = stage.result.ty.clone();
                    (stage, output)
                });
                (body, state)
            }
            None if self.needs_input(body) && !self.needs_input(until) && !indexed => {
                let test = early.insert(self.stage(until, None));
                let state = Input::from(test.param.clone());
                let body = self.stage(body, Some(&state));
                self.feed_back(&body, &state.ty);
                (body, state.ty)
            }
            _ => {
                let body = self.stage(body, None);
                let fits = self.feed_back(&body, &body.param);
                let given = input.filter(|input| self.subtyping.holds(&input.ty, &body.param));
                let start = given.map_or(&body.param, |input| &input.ty).clone();
                (body, if fits { start } else { Type::Broken })
            }
        };
        let state = Type::union([start.clone(), body.output.clone()]);
        let trail = body.result.trail.or(input.and_then(|input| input.trail));
        let inputs = [Input { ty: state.clone(), trail, from: None }, Type::Int.into()];
        let until = early
            .unwrap_or_else(|| self.operand(until, Some(&inputs[..=usize::from(indexed)]), &[]));
        self.must_give(&until, &Type::Bool, "the test of a `Loop`");
        let bound = (!self.is_unbounded(bound))
            .then(|| self.whole(bound, "the bound of a `Loop`", 0, i64::MAX as u64));
        let assembly = Assembly {
            rule: "T-Loop",
            term: Term::Loop { body: body.term, until: until.term, indexed, bound },
            param: start,
            output: state,
            behaviour: self.behaviours.repeat(body.behaviour, until.behaviour, bound),
            flow: body.flow.and(Flow::IDENTITY),
        };
        self.assemble(assembly, &[body, until], span)
    }

    /// A loop's body is given its own result.
    fn feed_back(&mut self, body: &Stage, state: &Type) -> bool {
        let by = format_args!("a `Loop` feeds its body's result back, so it must be");
        let before = self.diagnostics.len();
        let fits = self.feed(&body.result, &Demand::new(state, by), body.span);
        for diagnostic in self.diagnostics[before..].iter_mut().filter(|it| it.code == "E111") {
            diagnostic.code = "E128";
            diagnostic.related.clear();
        }
        fits
    }

    /// Whether a bound is `infinity`, which is warned of.
    pub(super) fn is_unbounded(&mut self, bound: &Expr) -> bool {
        let named = matches!(&bound.kind, ExprKind::Name(name) if name == "infinity");
        let unbounded = named && !self.is_defined("infinity");
        if unbounded {
            let warning = Diagnostic::warning("W100", bound.span, "this loop may never end");
            self.report(warning.hint("give it a bound, so that its cost has one too"));
        }
        unbounded
    }
}
