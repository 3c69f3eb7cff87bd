//! The types of the operators and of the library.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use ecow::EcoVec;

use super::expr::MAX_KNOWN;
use super::lattice::{self, item_of};
use super::{Checker, Demand, Input, Typed, fit};
use crate::behaviour::Behaviour;
use crate::diagnostic::Diagnostic;
use crate::library::Builtin;
use crate::program::Term;
use crate::regex::Regex;
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Expr, UnaryOp};
use crate::types::Type;
use crate::value::{Text, Value};

/// How many of a program's patterns are compiled once for all its runs.
const MAX_KEPT_PATTERNS: usize = 64;

/// The widest type of each parameter.
fn params(builtin: Builtin) -> EcoVec<Type> {
    use Builtin::*;
    use Type::{Any, Bool, Float, Int, Str};
    let list = || Type::list(Any);
    let sequence = || Type::union([Str, list()]);
    match builtin {
        Add | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => [Any, Any].into(),
        Subtract | Multiply | Quotient | Divide | Remainder | Min | Max => [Float, Float].into(),
        AddFloats | SubtractFloats | MultiplyFloats => [Float, Float].into(),
        Negate | Abs => [Float].into(),
        Not => [Bool].into(),
        Length => [Type::union([Str, list(), Type::record([], true)])].into(),
        Contains => [sequence(), Any].into(),
        StartsWith | EndsWith | Matches | Split => [Str, Str].into(),
        Trim | Lower | Upper | ParseJson => [Str].into(),
        Replace => [Str, Str, Str].into(),
        Join => [list(), Str].into(),
        Append | Map | Filter => [list(), Any].into(),
        Take | Drop | At => [sequence(), Int].into(),
        Slice => [sequence(), Int, Int].into(),
        Get => [Any, Type::union([Str, Int]), Any].into(),
        Fold => [list(), Any, Any].into(),
        ToInt | ToFloat | ToText | ToJson => [Any].into(),
    }
}

fn is_list(ty: &Type) -> bool {
    ty.is_subtype(&Type::list(Type::Any))
}

/// The result for arguments that fit [`params`], or `None` if they do not suit each other.
fn result(builtin: Builtin, arguments: &[&Type]) -> Option<Type> {
    use Builtin::*;
    use Type::{Any, Bool, Float, Int, Str};
    let all = |ty: Type| arguments.iter().all(|argument| argument.is_subtype(&ty));
    let number = || if all(Int) { Int } else { Float };
    let subject = *arguments.first()?;
    // What a piece of a string or of a list is.
    let piece = |of_list: fn(Type) -> Type| {
        Type::union(lattice::cases(subject).iter().map(|case| match is_list(case) {
            true => of_list(item_of(case)),
            false => Str,
        }))
    };
    Some(match builtin {
        Add | Subtract | Multiply | Quotient | Divide | Remainder
            if arguments.contains(&&Type::Never) =>
        {
            Type::Never
        }
        Add if all(Str) => Str,
        Add if all(Float) => number(),
        Add if arguments.iter().all(|ty| is_list(ty)) => {
            Type::list(lattice::join(arguments.iter().map(|ty| item_of(ty))))
        }
        Add => return None,
        Subtract | Multiply | Quotient | Divide | Remainder | Min | Max | Negate | Abs => number(),
        Less | LessOrEqual | Greater | GreaterOrEqual => {
            (all(Float) || all(Str)).then_some(Bool)?
        }
        Contains => (is_list(subject) || arguments[1].is_subtype(&Str)).then_some(Bool)?,
        Not | Equal | NotEqual | StartsWith | EndsWith | Matches => Bool,
        Length | ToInt => Int,
        ToFloat | AddFloats | SubtractFloats | MultiplyFloats => Float,
        Trim | Lower | Upper | Replace | Join | ToText | ToJson => Str,
        Split => Type::list(Str),
        Append => Type::list(lattice::join([item_of(subject), arguments[1].clone()])),
        Take | Drop | Slice => piece(Type::list),
        At => piece(|item| item),
        Get | ParseJson | Map | Filter | Fold => Any,
    })
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOp, operand: &Expr, span: Span) -> Typed {
        let builtin = if operator == UnaryOp::Not { Builtin::Not } else { Builtin::Negate };
        let argument = (self.datum(operand, "an operand"), operand.span);
        self.library(builtin, [argument].into(), span)
    }

    pub(super) fn binary(&mut self, first: &Expr, rest: &[(BinaryOp, Expr)]) -> Typed {
        let mut left = (self.datum(first, "an operand"), first.span);
        for (operator, operand) in rest {
            let right = (self.datum(operand, "an operand"), operand.span);
            let span = first.span.to(operand.span);
            let builtin = match operator {
                BinaryOp::And | BinaryOp::Or => {
                    left = (self.logical(*operator == BinaryOp::And, left, right, span), span);
                    continue;
                }
                BinaryOp::Add => Builtin::Add,
                BinaryOp::Subtract => Builtin::Subtract,
                BinaryOp::Multiply => Builtin::Multiply,
                BinaryOp::Divide
                    if [&left, &right].iter().all(|it| it.0.ty.is_subtype(&Type::Int)) =>
                {
                    Builtin::Quotient
                }
                BinaryOp::Divide => Builtin::Divide,
                BinaryOp::Remainder => Builtin::Remainder,
                BinaryOp::Equal => Builtin::Equal,
                BinaryOp::NotEqual => Builtin::NotEqual,
                BinaryOp::Less => Builtin::Less,
                BinaryOp::LessOrEqual => Builtin::LessOrEqual,
                BinaryOp::Greater => Builtin::Greater,
                BinaryOp::GreaterOrEqual => Builtin::GreaterOrEqual,
            };
            left = (self.library(builtin, [left, right].into(), span), span);
        }
        left.0
    }

    fn logical(
        &mut self,
        and: bool,
        left: (Typed, Span),
        right: (Typed, Span),
        span: Span,
    ) -> Typed {
        let name = if and { "&&" } else { "||" };
        let parts = self.arguments(name, [left, right].into(), &[Type::Bool, Type::Bool]);
        let settled = self.literal(&Value::Bool(!and), span);
        let (then, otherwise) = if and { (&parts[1], &settled) } else { (&settled, &parts[1]) };
        self.branch(&parts[0], then, otherwise, span)
    }

    /// The widest type of each of a function's parameters, built when it is first used.
    pub(super) fn library_params(&self, builtin: Builtin) -> EcoVec<Type> {
        self.library_params[builtin as usize].get_or_init(|| params(builtin)).clone()
    }

    /// Applies a function that takes only data.
    pub(super) fn library(
        &mut self,
        builtin: Builtin,
        arguments: Vec<(Typed, Span)>,
        span: Span,
    ) -> Typed {
        let last = arguments.last().map_or(span, |argument| argument.1);
        let params = self.library_params(builtin);
        let parts = self.arguments(builtin.name(), arguments, &params);
        let types: Vec<&Type> = parts.iter().map(|part| &part.ty).collect();
        let ty = match result(builtin, &types) {
            Some(Type::Bool) => Type::Bool,
            _ if types.iter().any(|ty| ty.is_broken()) => Type::Broken,
            Some(ty) => ty,
            None => {
                let message =
                    format!("`{}` cannot take `{}` and `{}`", builtin.name(), types[0], types[1]);
                self.error("E117", span, message, remedy(builtin, &types));
                Type::Broken
            }
        };
        match (builtin, &parts[..]) {
            (Builtin::Replace, _) => self.excuse_braces(span),
            (Builtin::Equal | Builtin::NotEqual, [a, b]) => self.comparable(&a.ty, &b.ty, span),
            (Builtin::Matches, [_, Typed { known: Some(Value::Str(pattern)), .. }]) => {
                self.compile_pattern(pattern, last);
            }
            _ => {}
        }
        let builtin = if ty == Type::Float { builtin.on_floats() } else { builtin };
        let term =
            self.add(Term::Generic(builtin, parts.iter().map(|part| part.term).collect()), span);
        Typed { known: constant(builtin, &parts), ..self.combine("T-Prim", term, ty, &parts) }
    }

    fn compile_pattern(&mut self, pattern: &Text, span: Span) {
        match Regex::new(pattern) {
            // A short pattern can have a large automaton, so only so many are kept.
            Ok(_) if self.program.patterns.len() >= MAX_KEPT_PATTERNS => {}
            Ok(regex) => drop(self.program.patterns.insert(pattern.clone(), regex)),
            Err(why) => {
                self.error(
                    "E125",
                    span,
                    "this is not a pattern that can be matched",
                    why.to_string(),
                );
            }
        }
    }

    /// Warns of a comparison that can never hold, such as one with a misspelt label.
    fn comparable(&mut self, a: &Type, b: &Type, span: Span) {
        if lattice::overlap(a, b) || (fit::label(a).is_some() && fit::label(b).is_some()) {
            return;
        }
        let near = [(a, b), (b, a)].into_iter().find_map(|(one, others)| {
            self.suggest(fit::label(one)?, lattice::cases(others).iter().filter_map(fit::label))
        });
        let warning = Diagnostic::warning("W102", span, format!("`{a}` and `{b}` are never equal"));
        self.report(warning.hint(near.unwrap_or_else(|| "convert one of them first".into())));
    }

    /// `map`, `filter` and `fold`.
    pub(super) fn traverse(&mut self, builtin: Builtin, arguments: &[Expr], span: Span) -> Typed {
        let [list, between @ .., function] = arguments else { return self.broken(span) };
        let name = builtin.name();
        let by = format_args!("argument 1 of `{name}` must be");
        let list = self.check(list, &Demand::new(&Type::list(Type::Any), by));
        let item = Input { ty: item_of(&list.vouched_type()), ..list.as_input() };
        let mut parts: Vec<Typed> = [list].into();
        let (stage, ty) = match between.first() {
            Some(start) => {
                let start = self.datum(start, "the start of a `fold`");
                let trail = start.taint.trail.or(item.trail);
                let settled = self.settle(&start.ty, function.span, |this, state| {
                    let sum = Input { ty: state.clone(), trail, from: None };
                    let stage = this.operand(function, Some(&[sum, item.clone()]), &[]);
                    let output = stage.output.clone();
                    (stage, output)
                });
                parts.push(start);
                settled
            }
            None => {
                let stage = self.stage(function, Some(&item));
                if builtin == Builtin::Filter {
                    self.must_give(&stage, &Type::Bool, "the test of `filter`");
                }
                let kept = if builtin == Builtin::Filter {
                    item_of(&parts[0].ty)
                } else {
                    stage.output.clone()
                };
                (stage, Type::list(kept))
            }
        };
        let calls = self.pure(
            stage.behaviour,
            function.span,
            format_args!("the function of `{name}`"),
            "use `Map(f, max)` or `Loop`, whose cost has a bound",
        );
        parts.push(stage.into_value());
        let term =
            self.add(Term::Generic(builtin, parts.iter().map(|part| part.term).collect()), span);
        let mut typed = self.combine("T-Prim", term, ty, &parts);
        let calls = self.behaviours.repeat(calls, Behaviour::PURE, None);
        typed.does = self.behaviours.seq([typed.does, calls]);
        typed
    }

    /// Holds a behaviour to having no action, now and once its variables are filled in.
    pub(super) fn pure(
        &mut self,
        behaviour: Behaviour,
        span: Span,
        what: core::fmt::Arguments,
        hint: &str,
    ) -> Behaviour {
        if behaviour == Behaviour::PURE {
            return behaviour;
        }
        let Some((action, at)) = self.behaviours.first_action(behaviour) else {
            return self.behaviours.row(Vec::new(), span, behaviour);
        };
        let name = &self.program[action].name;
        let message = format!("{what} must be pure, but it may call `{name}`");
        let mut diagnostic = Diagnostic::error("E129", span, message).hint(hint);
        if span.to(at) != span {
            diagnostic = diagnostic.related(at, format!("`{name}` is named here"));
        }
        self.report(diagnostic);
        Behaviour::PURE
    }
}

/// The value of arithmetic on constants, so that it can serve as a bound or a fixed prompt.
fn constant(builtin: Builtin, parts: &[Typed]) -> Option<Value> {
    use Builtin::*;
    if !matches!(
        builtin.on_any_numbers(),
        Add | Subtract | Multiply | Quotient | Divide | Remainder | Negate | Trim
    ) {
        return None;
    }
    let values: Vec<Value> = parts.iter().map(|part| part.known.clone()).collect::<Option<_>>()?;
    let bytes: usize = values.iter().filter_map(Value::as_str).map(str::len).sum();
    (bytes <= MAX_KNOWN).then(|| builtin.apply(&values).ok())?
}

fn remedy(builtin: Builtin, types: &[&Type]) -> String {
    let any = |wanted: Type| types.iter().any(|ty| ty.is_subtype(&wanted));
    let optional =
        |ty: &&Type| matches!(ty.shape(), Type::Union(members) if members.contains(&Type::Unit));
    match builtin {
        _ if types.iter().any(optional) => "one of them may be `()`, so `match` on it first",
        Builtin::Add if types.iter().any(|ty| is_list(ty)) => {
            "to add one item, use `append(list, item)`"
        }
        Builtin::Add if any(Type::Str) => {
            "to put a value in text, use a template: \"total: {{n}}\""
        }
        Builtin::Add => "it adds two numbers, or joins two strings or two lists",
        Builtin::Contains => "text contains only text, so use `to_text`",
        _ => "it compares two numbers or two strings; `to_float` reads a number from text",
    }
    .into()
}
