//! Expressions: the dispatch, and the forms that bind names or choose between branches.

use alloc::format;
use alloc::vec::Vec;

use super::trust::{StepKind, Taint};
use super::{Checker, Demand, Input, Typed, Want, lattice};
use crate::behaviour::Behaviour;
use crate::program::{Pattern, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Piece, Statement, TypeExpr};
use crate::types::{Function, MAX_DEPTH, Type};
use crate::value::{TermId, Text, Value};

/// The longest text, in bytes, that is worked out before the run.
pub(super) const MAX_KNOWN: usize = 64 << 10;

impl Checker<'_> {
    /// Infers an expression's type, with no help from its place.
    pub(super) fn infer(&mut self, expr: &Expr) -> Typed {
        self.expr(expr, Want::default())
    }

    /// Checks an expression against a type.
    pub(super) fn check(&mut self, expr: &Expr, demand: &Demand) -> Typed {
        let params = demand.ty.as_function().map(|function| &function.params);
        let inputs: Option<Vec<Input>> =
            params.map(|params| params.iter().cloned().map(Input::from).collect());
        let broken = [Input::from(Type::Broken)];
        let inputs =
            if matches!(demand.ty, Type::Broken) { Some(&broken[..]) } else { inputs.as_deref() };
        self.expr(expr, Want { demand: Some(demand), inputs, ..Want::default() })
    }

    /// Infers the type of an expression that must be data.
    pub(super) fn datum(&mut self, expr: &Expr, place: &str) -> Typed {
        let broken = [Input::from(Type::Broken)];
        // A lambda is refused here, so it is not asked for annotations too.
        let lambda = matches!(expr.kind, ExprKind::Lambda(..));
        let inputs = lambda.then_some(&broken[..]);
        let mut typed = self.expr(expr, Want { inputs, ..Want::default() });
        if lambda {
            typed.ty = Type::function(super::function::signature(Type::Any, Type::Any));
        }
        Typed { ty: self.data(typed.ty.clone(), expr.span, place), ..typed }
    }

    pub(super) fn expr(&mut self, expr: &Expr, want: Want) -> Typed {
        let earlier = self.judgements.len();
        let typed = self.form(expr, want);
        self.complete(typed, expr, want, earlier)
    }

    fn form(&mut self, expr: &Expr, want: Want) -> Typed {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(value) => {
                self.plain_braces(value.as_str().unwrap_or_default(), span);
                self.literal(value, span)
            }
            ExprKind::Template(pieces) => self.template(pieces, span),
            ExprKind::Name(name) => self.name(name, span, want),
            ExprKind::Record(members) => self.record(members, span, want),
            ExprKind::List(items) => self.sequence(items, false, span),
            ExprKind::Tuple(items) => self.sequence(items, true, span),
            ExprKind::Field(subject, name) => self.field(subject, name, span, want),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span, want),
            ExprKind::Lambda(params, body) => self.lambda(params, body, span, want),
            ExprKind::Block(statements, result) => self.block(statements, result, want),
            ExprKind::If(branches, last) => self.conditional(branches, last, span, want),
            ExprKind::Match(subject, arms) => self.matching(subject, arms, span, want),
            ExprKind::Compose(stages) => self.compose(stages, span, want),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span),
            ExprKind::Binary(first, rest) => self.binary(first, rest),
            ExprKind::Handle(body, handler) => self.handle(body, handler, span, want),
            ExprKind::Resume(value) => self.resume(value, span, want),
            ExprKind::Finish(value) => self.finish(value, span, want),
            ExprKind::Broken => self.broken(span),
        }
    }

    /// What is done for every expression, once its form has given it a type.
    fn complete(&mut self, mut typed: Typed, expr: &Expr, want: Want, earlier: usize) -> Typed {
        typed.ty = self.shallow(typed.ty, expr.span);
        if typed.ty.is_trusted() {
            typed.taint = Taint::CLEAN;
        }
        self.conclude(&typed, expr.span, earlier);
        if self.mode.mentions {
            let name = if let ExprKind::Name(name) = &expr.kind { Some(name) } else { None };
            self.mention(expr.span, &typed.ty, name.and_then(|name| self.defined_at(name)));
            if let Some(mention) = self.mentions.last_mut().filter(|_| !typed.ty.is_broken()) {
                mention.term = Some(typed.term);
            }
        }
        // These pass their place on to their branches, where an error is better shown.
        if matches!(expr.kind, ExprKind::Block(..) | ExprKind::If(..) | ExprKind::Match(..)) {
            return typed;
        }
        if want.tail && typed.ty != Type::Never {
            return self.unfinished_arm(typed, expr.span);
        }
        match want.demand {
            Some(demand) => self.fit(typed, demand, expr.span),
            None => typed,
        }
    }

    /// Refuses a type that nests too deep.
    #[inline]
    pub(super) fn shallow(&mut self, ty: Type, span: Span) -> Type {
        if ty.depth() <= MAX_DEPTH {
            return ty;
        }
        if !ty.is_broken() {
            let message = format!("this type nests more than {MAX_DEPTH} levels deep");
            self.error("E119", span, message, "keep the data in a flat list or record");
        }
        Type::Broken
    }

    pub(super) fn literal(&mut self, value: &Value, span: Span) -> Typed {
        let ty = match value {
            Value::Unit => Type::Unit,
            Value::Bool(_) => Type::Bool,
            Value::Int(_) => Type::Int,
            Value::Float(_) => Type::Float,
            Value::Str(text) => Type::Label(text.clone()),
            Value::Secret(_) => Type::Secret,
            _ => Type::Any,
        };
        let term = self.add(Term::Const(value.clone()), span);
        Typed { known: Some(value.clone()), ..Typed::pure("T-Const", term, ty) }
    }

    fn template(&mut self, pieces: &[Piece], span: Span) -> Typed {
        let demand = Demand::new(&Type::Any, format_args!("a template takes"));
        let part = |piece: &Piece| match piece {
            Piece::Text(text) => {
                self.plain_braces(text, span);
                self.literal(&text.clone().into(), span)
            }
            Piece::Hole(hole) => self.check(hole, &demand),
        };
        let parts: Vec<Typed> = pieces.iter().map(part).collect();
        let term = self.add(Term::Template(parts.iter().map(|part| part.term).collect()), span);
        let known = parts.iter().try_fold(Text::new(), |mut text, part| {
            text.push_str(&part.known.as_ref()?.to_text());
            (text.len() <= MAX_KNOWN).then_some(text)
        });
        Typed { known: known.map(Value::Str), ..self.combine("T-Text", term, Type::Str, &parts) }
    }

    /// The value of a `let`, under its annotation.
    pub(super) fn bound_value(&mut self, name: &str, ty: Option<&TypeExpr>, value: &Expr) -> Typed {
        let Some(written) = ty else { return self.infer(value) };
        let ty = self.annotation(written);
        let typed = self.check(value, &Demand::new(&ty, format_args!("`{name}` is declared as")));
        self.ascribe(typed, &ty, written.span)
    }

    fn block(&mut self, statements: &[Statement], result: &Expr, want: Want) -> Typed {
        let outer = self.locals.len();
        let steps: Vec<_> = statements.iter().map(|statement| self.statement(statement)).collect();
        let mut typed = self.expr(result, want);
        self.locals.truncate(outer);
        let before = steps.iter().map(|step| step.2);
        typed.does = self.behaviours.seq(before.chain([typed.does]));
        for (pattern, value, _, span) in steps.into_iter().rev() {
            let term = Term::Let { pattern, value, body: typed.term };
            typed.term = self.add(term, span.to(result.span));
        }
        Typed { known: None, rule: "T-Let", ..typed }
    }

    fn statement(&mut self, statement: &Statement) -> (Pattern, TermId, Behaviour, Span) {
        match statement {
            Statement::Do(expr) => {
                let value = self.infer(expr);
                if value.ty.is_function() && !value.ty.is_broken() {
                    let found = crate::diagnostic::Diagnostic::warning;
                    let warning = found("W104", expr.span, "this function is never called");
                    self.report(warning.hint("give it an argument, as in `f(x)`"));
                }
                (Pattern::Wildcard, value.term, value.does, expr.span)
            }
            Statement::Let(binder, expr) => {
                let name = super::pattern::title(&binder.pattern);
                let value = self.bound_value(name, binder.ty.as_ref(), expr);
                let pattern = self.irrefutable(&binder.pattern, &value, StepKind::Bound);
                (pattern, value.term, value.does, binder.pattern.span)
            }
        }
    }

    fn conditional(
        &mut self,
        branches: &[(Expr, Expr)],
        last: &Expr,
        span: Span,
        want: Want,
    ) -> Typed {
        let demand = Demand::new(&Type::Bool, format_args!("a condition must be"));
        let mut tests = Vec::new();
        let mut results = Vec::new();
        for (test, result) in branches {
            tests.push(self.check(test, &demand));
            results.push(self.expr(result, want));
        }
        let mut chosen = self.expr(last, want);
        results.push(chosen.clone());
        for (index, (test, then)) in tests.iter().zip(&results).enumerate().rev() {
            let at = if index == 0 { span } else { branches[index].0.span.to(last.span) };
            chosen = self.branch(test, then, &chosen, at);
        }
        let (ty, taint) = self.either(&results, span);
        Typed { ty, taint, ..chosen }
    }

    /// `if test then a else b`, for results that are `Bool`.
    pub(super) fn branch(&mut self, test: &Typed, a: &Typed, b: &Typed, span: Span) -> Typed {
        let term =
            self.add(Term::Branch { test: test.term, then: a.term, otherwise: b.term }, span);
        let choice = self.behaviours.choice([a.does, b.does]);
        let does = self.behaviours.seq([test.does, choice]);
        Typed { does, ..Typed::pure("T-If", term, Type::Bool) }
    }

    /// The type and taint of a value that is one of several.
    pub(super) fn either(&mut self, results: &[Typed], span: Span) -> (Type, Taint) {
        let taint = results.iter().map(|result| result.taint).fold(Taint::CLEAN, Taint::join);
        let types = results.iter().map(|result| result.ty.clone()).collect();
        let ty = self.common(types).unwrap_or_else(|| {
            let message = "these branches have no type in common";
            let hint = "make them all data, or all functions that take the same input";
            self.error("E127", span, message, hint);
            Type::Broken
        });
        (ty, taint)
    }

    fn common(&mut self, mut types: Vec<Type>) -> Option<Type> {
        types.retain(|ty| *ty != Type::Never);
        if types.iter().any(Type::is_broken) {
            return Some(Type::Broken);
        }
        if types.len() == 1 || !types.iter().any(Type::is_function) {
            return Some(lattice::join(types));
        }
        let functions: Vec<&Function> =
            types.iter().map(Type::as_function).collect::<Option<_>>()?;
        let functions: Vec<Function> =
            functions.into_iter().map(super::generic::at_bounds).collect();
        let mut params = functions.first()?.params.clone();
        for function in &functions {
            if function.params.len() != params.len()
                || function.params.iter().any(Type::is_function)
            {
                return None;
            }
            let pairs = params.iter().zip(&function.params);
            params = pairs.map(|(a, b)| lattice::meet(a, b)).collect::<Option<_>>()?;
        }
        Some(Type::function(Function {
            generics: Vec::new(),
            params,
            output: self.common(functions.iter().map(|it| it.output.clone()).collect())?,
            behaviour: self.behaviours.choice(functions.iter().map(|it| it.behaviour)),
            row: None,
            passes: functions.iter().any(|it| it.passes),
        }))
    }
}
