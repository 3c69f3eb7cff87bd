//! Patterns, and `match`.

use alloc::boxed::Box;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::exhaustive::{self, Coverage};
use super::lattice::{self, cases, part_of};
use super::names::Local;
use super::record::{as_record, read};
use super::trust::{StepKind, Taint};
use super::{Checker, Typed, Want, fit, listed};
use crate::diagnostic::Diagnostic;
use crate::program::{Pattern, Term};
use crate::source::Span;
use crate::syntax::ast::{self, Expr, ExprKind, Name, PatternKind};
use crate::types::{Members, Type};
use crate::value::Value;

/// A part of a value that a pattern looks at.
#[derive(Clone, Copy)]
enum Part<'a> {
    Item(usize),
    Rest(usize),
    Field(&'a str),
}

/// The type of that part in the cases that declare it.
fn part(cases: &[Type], part: Part) -> Type {
    Type::union(cases.iter().filter_map(|case| {
        let ty = match (case.shape(), part) {
            (Type::Broken, _) => Type::Broken,
            (Type::Any, Part::Rest(_)) => Type::list(Type::Any),
            (Type::Any, _) => Type::Any,
            (Type::List(item), Part::Item(_)) => Type::clone(item),
            (list @ Type::List(_), Part::Rest(_)) => list.clone(),
            (Type::Tuple(items), Part::Item(index)) => items.get(index)?.clone(),
            (Type::Tuple(items), Part::Rest(index)) => {
                Type::list(Type::union(items.iter().skip(index).cloned()))
            }
            (Type::Record(record), Part::Field(name)) => read(case, record.field(name)?),
            _ => return None,
        };
        Some(part_of(case, &ty))
    }))
}

/// Whether some value of the type may fit the pattern. It errs towards yes.
fn may_fit(pattern: &Pattern, ty: &Type) -> bool {
    match (pattern, ty.shape()) {
        (Pattern::Wildcard | Pattern::Bind(_), _) | (_, Type::Any | Type::Broken | Type::Never) => {
            true
        }
        (Pattern::Equal(value), Type::Union(members)) => {
            members.positions_for(value).any(|at| may_fit(pattern, &members[at]))
        }
        (_, Type::Union(members)) => members.iter().any(|member| may_fit(pattern, member)),
        (Pattern::Equal(Value::Float(_)), Type::Int) => true,
        (Pattern::Equal(value), Type::Label(label)) => value.as_str() == Some(label),
        (Pattern::Equal(value), shape) => shape.admits(value),
        (Pattern::Typed(inner, tested), _) => lattice::overlap(ty, tested) && may_fit(inner, ty),
        (Pattern::List(items, _), Type::List(item)) => items.iter().all(|it| may_fit(it, item)),
        (Pattern::List(items, rest), Type::Tuple(types)) => {
            (items.len() == types.len() || (rest.is_some() && items.len() < types.len()))
                && items.iter().zip(types.iter()).all(|(item, ty)| may_fit(item, ty))
        }
        (Pattern::Record(fields), Type::Record(record)) => {
            fields.iter().all(|(name, optional, inner)| match record.field(name) {
                Some(field) => may_fit(inner, &read(ty, field)),
                None => record.open || (*optional && may_fit(inner, &Type::Unit)),
            })
        }
        _ => false,
    }
}

/// The text that a pattern asks for, in the value itself or else in this field.
fn tag<'p>(pattern: &'p ast::Pattern, field: Option<&str>) -> Option<&'p str> {
    match &pattern.kind {
        PatternKind::Literal(value) => value.as_str(),
        PatternKind::Record(fields) => {
            tag(&fields.iter().find(|it| Some(it.0.text.as_str()) == field)?.1, None)
        }
        _ => None,
    }
}

/// Whether a test at run time can tell that a value has the type.
fn is_testable(ty: &Type) -> bool {
    !(ty.holds_trusted() || ty.holds_secret() || ty.holds_parameter() || ty.is_function())
}

/// What a binder is called in messages.
pub(super) fn title(pattern: &ast::Pattern) -> &str {
    if let PatternKind::Bind(name) = &pattern.kind { name } else { "_" }
}

fn bound_names(pattern: &ast::Pattern, names: &mut Vec<Name>) {
    match &pattern.kind {
        PatternKind::Wildcard | PatternKind::Literal(_) => {}
        PatternKind::Bind(text) => names.push(Name { text: text.clone(), span: pattern.span }),
        PatternKind::Tuple(items) => items.iter().for_each(|item| bound_names(item, names)),
        PatternKind::List(items, rest) => {
            items.iter().chain(rest.as_deref()).for_each(|item| bound_names(item, names));
        }
        PatternKind::Record(fields) => fields.iter().for_each(|field| bound_names(&field.1, names)),
        PatternKind::Typed(inner, _) => bound_names(inner, names),
    }
}

impl Checker<'_> {
    /// Reports a name that these patterns bind twice.
    pub(super) fn linear<'p>(&mut self, patterns: impl IntoIterator<Item = &'p ast::Pattern>) {
        let mut names = Vec::new();
        patterns.into_iter().for_each(|pattern| bound_names(pattern, &mut names));
        self.distinct(&names, "bound");
    }

    /// Binds a pattern that must fit every value: that of a `let`, a parameter or an arm.
    pub(super) fn irrefutable(
        &mut self,
        source: &ast::Pattern,
        value: &Typed,
        step: StepKind,
    ) -> Pattern {
        let before = self.diagnostics.len();
        let mut pattern = self.lower(source, &value.ty);
        if !matches!(pattern, Pattern::Bind(_) | Pattern::Wildcard) {
            // A function's parameters are checked together.
            if !matches!(step, StepKind::Parameter) {
                self.linear([source]);
            }
            if !self.failed_since(before) {
                let hint = "use `match`, with an arm for each case";
                self.cover(&[&pattern], &value.ty, source.span, "this pattern", hint);
            }
        }
        let ty = if self.failed_since(before) { &Type::Broken } else { &value.ty };
        self.bind(&mut pattern, ty, value, step);
        pattern
    }

    /// Translates a pattern, and reports any part of it that can never fit.
    fn lower(&mut self, source: &ast::Pattern, ty: &Type) -> Pattern {
        let before = self.diagnostics.len();
        let pattern = match &source.kind {
            PatternKind::Wildcard => return Pattern::Wildcard,
            PatternKind::Bind(name) => {
                return Pattern::Bind(self.symbol(name.clone(), source.span));
            }
            PatternKind::Literal(value) => Pattern::Equal(value.clone()),
            PatternKind::Tuple(items) => self.lower_list(items, None, ty),
            PatternKind::List(items, rest) => self.lower_list(items, rest.as_deref(), ty),
            PatternKind::Record(fields) => {
                let cases = cases(ty);
                let records = || cases.iter().filter_map(as_record);
                let field = |(name, inner): &(Name, ast::Pattern)| {
                    let declared = || records().filter_map(|record| record.field(&name.text));
                    if records().next().is_some() && declared().next().is_none() {
                        self.no_field(ty, &name.text, name.span);
                    }
                    let inner = self.lower(inner, &part(&cases, Part::Field(&name.text)));
                    (name.text.clone(), declared().any(|field| field.optional), inner)
                };
                Pattern::Record(fields.iter().map(field).collect())
            }
            PatternKind::Typed(inner, written) => {
                let mut tested = self.annotation(written);
                self.exchangeable(&tested, written.span);
                if self.failed_since(before) {
                    tested = Type::Broken;
                } else if !is_testable(&tested) {
                    let message = format!("a pattern cannot test for `{tested}`");
                    let hint =
                        "trust, secrets, functions and type parameters leave no mark on a value";
                    self.error("E121", written.span, message, hint);
                    tested = Type::Broken;
                }
                Pattern::Typed(Box::new(self.lower(inner, &tested)), tested)
            }
        };
        if !self.failed_since(before) && !may_fit(&pattern, ty) {
            let cases = cases(ty);
            let near = match &pattern {
                Pattern::Equal(Value::Str(text)) => {
                    self.suggest(text, cases.iter().filter_map(fit::label))
                }
                _ => None,
            };
            let hint = near.unwrap_or_else(|| "change the pattern to suit the type".into());
            self.error("E121", source.span, format!("this pattern never fits `{ty}`"), hint);
        }
        pattern
    }

    fn lower_list(
        &mut self,
        items: &[ast::Pattern],
        rest: Option<&ast::Pattern>,
        ty: &Type,
    ) -> Pattern {
        let cases = cases(ty);
        let rest_type = part(&cases, Part::Rest(items.len()));
        let item = |(index, item)| self.lower(item, &part(&cases, Part::Item(index)));
        let items = items.iter().enumerate().map(item).collect();
        Pattern::List(items, rest.map(|rest| Box::new(self.lower(rest, &rest_type))))
    }

    /// Brings a pattern's variables into scope, each with the type that is left once it has fitted.
    fn bind(&mut self, pattern: &mut Pattern, ty: &Type, value: &Typed, step: StepKind) {
        if let Pattern::Bind(symbol) = *pattern {
            let name = self.program.symbols[symbol.0 as usize].clone();
            let span = self.binders[symbol.0 as usize];
            let taint = if ty.is_trusted() { Taint::CLEAN } else { value.taint };
            let taint = self.carry(taint, step, &name, span);
            self.mention(span, ty, Some(span));
            let local = Local { symbol, ty: ty.clone(), taint, known: value.known.clone() };
            return self.locals.push(name, local);
        }
        let fitting = narrow(pattern, ty);
        match pattern {
            Pattern::Wildcard | Pattern::Equal(_) | Pattern::Bind(_) => {}
            Pattern::Typed(inner, _) => self.bind(inner, &Type::union(fitting), value, step),
            Pattern::List(items, rest) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.bind(item, &part(&fitting, Part::Item(index)), value, step);
                }
                if let Some(rest) = rest {
                    self.bind(rest, &part(&fitting, Part::Rest(items.len())), value, step);
                }
            }
            Pattern::Record(fields) => {
                for (name, optional, inner) in fields {
                    let ty = field_type(&fitting, name, *optional, inner);
                    self.bind(inner, &ty, value, step);
                }
            }
        }
    }

    /// Reports the values that none of the patterns fits.
    fn cover(&mut self, patterns: &[&Pattern], ty: &Type, span: Span, what: &str, hint: &str) {
        let message = match exhaustive::coverage(patterns, ty) {
            Coverage::Complete => return,
            Coverage::Missing(values) if values == ["_"] => {
                format!("{what} does not cover every `{ty}`")
            }
            Coverage::Missing(values) => format!("{what} does not cover {}", listed(values)),
            Coverage::Unknown => {
                format!("{what} is too intricate to tell that it covers each case")
            }
        };
        self.error("E120", span, message, hint);
    }

    pub(super) fn matching(
        &mut self,
        subject: &Expr,
        arms: &[(ast::Pattern, Expr)],
        span: Span,
        want: Want,
    ) -> Typed {
        let value = self.datum(subject, "what `match` looks at");
        let cases = Members::new(cases(&value.ty));
        let all = cases.len();
        let mut is_left = vec![true; all];
        let mut sound = true;
        let (mut tests, mut terms, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for (source, body) in arms {
            let outer = self.locals.len();
            let before = self.diagnostics.len();
            self.linear([source]);
            let near: Vec<usize> = cases.positions(tag(source, cases.field())).collect();
            let mut pattern = self.lower_among(source, &value.ty, &cases, &near);
            let reached: Vec<usize> = near
                .into_iter()
                .filter(|&at| is_left[at] && may_fit(&pattern, &cases[at]))
                .collect();
            let ty = if self.failed_since(before) {
                sound = false;
                Type::Broken
            } else if reached.len() == all {
                value.ty.clone()
            } else {
                Type::union(reached.iter().map(|&at| cases[at].clone()))
            };
            if ty == Type::Never && all > 0 {
                let warning = Diagnostic::warning("W101", source.span, "this arm is never reached");
                self.report(
                    warning.hint("the arms above it cover its values, so remove or move it"),
                );
            }
            if !ty.is_broken() {
                for at in reached {
                    is_left[at] = !exhaustive::covers(&pattern, &cases[at]);
                }
            }
            tests.push(pattern.clone());
            self.narrow_variable(subject, &pattern, &ty);
            self.bind(&mut pattern, &ty, &value, StepKind::Bound);
            let result = self.expr(body, want);
            self.locals.truncate(outer);
            terms.push((pattern, result.term));
            results.push(result);
        }
        let left = cases.iter().zip(is_left).filter(|case| case.1).map(|case| case.0.clone());
        let left: Vec<Type> = left.collect();
        if sound && !left.is_empty() {
            let hint = "add an arm for each, or `_ => …` for all that is left";
            let patterns: Vec<&Pattern> = tests.iter().collect();
            self.cover(&patterns, &Type::union(left), subject.span, "this `match`", hint);
        }
        let term = self.add(Term::Match(value.term, terms.into()), span);
        let choice = self.behaviours.choice(results.iter().map(|result| result.does));
        let does = self.behaviours.seq([value.does, choice]);
        let (ty, taint) = self.either(&results, span);
        Typed { term, ty, does, taint, known: None, rule: "T-Match" }
    }

    /// Lowers an arm's pattern. Only the cases that are `near` it can fit, so the others are
    /// looked at only to explain an error.
    fn lower_among(
        &mut self,
        source: &ast::Pattern,
        ty: &Type,
        cases: &[Type],
        near: &[usize],
    ) -> Pattern {
        if !near.is_empty() && near.len() < cases.len() {
            let before = self.diagnostics.len();
            let pattern =
                self.lower(source, &Type::union(near.iter().map(|&at| cases[at].clone())));
            if self.diagnostics.len() == before {
                return pattern;
            }
            self.diagnostics.truncate(before);
        }
        self.lower(source, ty)
    }

    /// Within an arm, a variable that is matched on has the type that the arm leaves it.
    fn narrow_variable(&mut self, subject: &Expr, pattern: &Pattern, ty: &Type) {
        let ExprKind::Name(name) = &subject.kind else { return };
        let Some(local) = self.locals.get(name).filter(|local| !local.ty.holds_parameter()) else {
            return;
        };
        let narrowed = Type::union(narrow(pattern, ty));
        if narrowed.is_subtype(&local.ty) && !local.ty.is_subtype(&narrowed) {
            self.locals.push(name.clone(), Local { ty: narrowed, ..local.clone() });
        }
    }
}

/// The cases of a type that are left once a value has fitted the pattern.
fn narrow(pattern: &Pattern, ty: &Type) -> Vec<Type> {
    let fitting = cases(ty).into_iter().filter(|case| may_fit(pattern, case));
    let tested = |case: Type| match pattern {
        // A secret must stay in the type, or the value could pass as `Any`.
        Pattern::Typed(_, tested) if !case.is_subtype(tested) && !case.holds_secret() => {
            part_of(&case, tested)
        }
        _ => case,
    };
    fitting.map(tested).collect()
}

/// The type of a field under a record pattern.
///
/// An open record that does not declare the field may still have it, with any value. The pattern
/// then gains a test, so that only a value of a declared type fits.
fn field_type(cases: &[Type], name: &str, optional: bool, inner: &mut Pattern) -> Type {
    let mut ty = part(cases, Part::Field(name));
    let lacking = || cases.iter().filter_map(as_record).filter(|it| it.field(name).is_none());
    if optional && lacking().next().is_some() {
        ty = Type::union([ty, Type::Unit]);
    }
    if !lacking().any(|record| record.open)
        || matches!(inner, Pattern::Wildcard | Pattern::Equal(_))
    {
        return ty;
    }
    if !is_testable(&ty) || ty == Type::Never {
        return Type::union([ty, Type::Any]);
    }
    let ty = lattice::plain(&ty);
    *inner = Pattern::Typed(Box::new(core::mem::replace(inner, Pattern::Wildcard)), ty.clone());
    ty
}
