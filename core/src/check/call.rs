//! Application.

use alloc::format;
use alloc::vec::Vec;

use super::generic::Inference;
use super::names::DefinitionKind;
use super::stage::describe;
use super::trust::{StepKind, Taint};
use super::{Checker, Demand, Input, Typed, Want, counted, lattice};
use crate::behaviour::Behaviour;
use crate::diagnostic::Diagnostic;
use crate::program::Term;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Function, Note, Type};
use crate::value::Value;

impl Checker<'_> {
    /// The type of a function that a variable or a definition names.
    pub(super) fn function_named(&self, name: &str) -> Option<&Function> {
        match self.definition(name) {
            Some(DefinitionKind::Value(_, value)) => value.ty.as_function(),
            _ => self.locals.get(name)?.ty.as_function(),
        }
    }

    pub(super) fn call(
        &mut self,
        callee: &Expr,
        arguments: &[Expr],
        span: Span,
        want: Want,
    ) -> Typed {
        if let Some(construct) = self.construct_named(callee) {
            return self.construct(construct, arguments, span, want);
        }
        if let Some(primitive) = self.primitive_named(callee) {
            return self.primitive_call(primitive, callee.span, arguments, span);
        }
        // A function that is written in place takes its input's type from its arguments.
        let in_place = match &callee.kind {
            ExprKind::Name(name) => !self.is_defined(name),
            _ => !arguments.iter().any(|argument| self.needs_input(argument)),
        };
        let mut given: Vec<Option<Typed>> = Vec::new();
        let mut inputs = Vec::new();
        if in_place && !arguments.iter().any(|it| matches!(it.kind, ExprKind::Lambda(..))) {
            for argument in arguments {
                let typed = self.infer(argument);
                inputs.push(match (&callee.kind, &typed.ty) {
                    (ExprKind::Lambda(..), Type::Label(_)) => Type::Str.noted(Note::Clean).into(),
                    _ => typed.as_input(),
                });
                given.push(Some(typed));
            }
        }
        given.resize(arguments.len(), None);
        let inputs = (!inputs.is_empty()).then_some(&inputs[..]);
        let function = self.expr(callee, Want { inputs, ..Want::default() });
        self.apply(function, callee, arguments, given, span, want)
    }

    /// Applies a function to arguments, of which the `given` ones are checked already.
    fn apply(
        &mut self,
        function: Typed,
        callee: &Expr,
        arguments: &[Expr],
        mut given: Vec<Option<Typed>>,
        span: Span,
        want: Want,
    ) -> Typed {
        let name = describe(callee);
        let Some(formal) = self.callee_type(&function.ty, callee, arguments.len(), span) else {
            let unchecked = arguments.iter().zip(given).filter(|(_, given)| given.is_none());
            unchecked.for_each(|(argument, _)| self.skim(argument));
            return self.broken(span);
        };
        let actual = self.infer_generics(formal, arguments, &mut given, span, want);
        let mut parts = Vec::with_capacity(arguments.len() + 1);
        for (index, ((argument, given), ty)) in
            arguments.iter().zip(given).zip(&actual.params).enumerate()
        {
            let place = Place { index, of: arguments.len() };
            let by =
                format_args!("{place}`{name}` {}", if place.of == 1 { "takes" } else { "must be" });
            let demand = Demand { ty, by, callee: Some(function.term) };
            parts.push(match given {
                Some(typed) => self.fit(typed, &demand, argument.span),
                None => self.check(argument, &demand),
            });
        }
        if parts.len() < actual.params.len() {
            parts.push(self.literal(&Value::Unit, span));
        }
        let terms = parts.iter().map(|part| part.term).collect();
        let term = self.add(Term::Call(function.term, terms), span);

        let mut bindings = Vec::new();
        actual
            .params
            .iter()
            .zip(&parts)
            .for_each(|(param, part)| pair_up(param, &part.ty, &mut bindings));
        let Function { output, behaviour, .. } = self.fill_variables(&actual, &bindings);
        let evaluation = [function.does].into_iter().chain(parts.iter().map(|part| part.does));
        let does = self.behaviours.seq(evaluation.chain([behaviour]));
        let mut taint = Taint::CLEAN;
        if actual.passes && !output.is_trusted() {
            let arguments = parts.iter().map(|part| part.taint).fold(taint, Taint::join);
            taint = self.carry(arguments, StepKind::Through, &name, callee.span);
        }
        Typed {
            term,
            ty: output,
            does,
            taint: function.taint.join(taint),
            known: None,
            rule: "T-App",
        }
    }

    /// Checks the arguments that a generic function's type parameters are inferred from.
    fn infer_generics(
        &mut self,
        formal: &Function,
        arguments: &[Expr],
        given: &mut [Option<Typed>],
        span: Span,
        want: Want,
    ) -> Function {
        if formal.generics.is_empty() {
            return formal.clone();
        }
        let mut inference = Inference::new(formal);
        // Arguments that need to be told their input go last, when most is known.
        let mut order: Vec<usize> = (0..arguments.len()).collect();
        let is_told: Vec<bool> = arguments.iter().map(|it| self.needs_input(it)).collect();
        crate::order::sort_by_key(&mut order, |&index| is_told[index]);
        if let (Some(returned), Some(inputs)) = (formal.output.as_function(), want.inputs) {
            for (input, param) in inputs.iter().zip(&returned.params) {
                inference.pass(&lattice::plain(&input.ty), param);
            }
        }
        for index in order {
            let param = &formal.params[index];
            let mut typed = given[index].take().unwrap_or_else(|| {
                let expected = inference.guess(param);
                let inputs: Option<Vec<Input>> = expected
                    .as_function()
                    .filter(|_| self.needs_input(&arguments[index]))
                    .map(|function| function.params.iter().cloned().map(Input::from).collect());
                self.expr(&arguments[index], Want { inputs: inputs.as_deref(), ..Want::default() })
            });
            if let (Some(function), Some(expected)) =
                (typed.ty.as_function(), inference.guess(param).as_function())
            {
                typed.ty = Type::function(self.instantiate(function, &expected.params, span));
            }
            inference.pass(&typed.ty, param);
            given[index] = Some(typed);
        }
        self.solve(&inference, span)
    }

    fn callee_type<'t>(
        &mut self,
        ty: &'t Type,
        callee: &Expr,
        given: usize,
        span: Span,
    ) -> Option<&'t Function> {
        let Some(function) = ty.as_function() else {
            self.not_a_function(ty, callee.span, "remove the brackets after it");
            return None;
        };
        let takes_unit = matches!(&function.params[..], [only] if *only.shape() == Type::Unit);
        if function.params.len() == given || (given == 0 && takes_unit) {
            return Some(function);
        }
        if ty.is_broken() {
            return None;
        }
        let name = describe(callee);
        let takes = counted(function.params.len(), "argument");
        let hint = match function.params.first().map(Type::shape) {
            Some(Type::Tuple(items)) if items.len() == given => {
                format!("pass one tuple, as in `{name}((a, b))`")
            }
            _ => format!("its type is `{ty}`"),
        };
        let message = format!("`{name}` takes {takes}, but is given {given}");
        self.report(Diagnostic::error("E113", span, message).hint(hint));
        None
    }

    pub(super) fn not_a_function(&mut self, ty: &Type, span: Span, hint: &str) {
        if !ty.is_broken() {
            self.error("E112", span, format!("a function is needed, but this is `{ty}`"), hint);
        }
    }

    /// Looks for errors in an expression whose place is unknown because of another error.
    pub(super) fn skim(&mut self, expr: &Expr) {
        self.check(expr, &Demand::new(&Type::Broken, format_args!("")));
    }

    /// Fills in the behaviour variables of a function, and of any that it returns.
    fn fill_variables(
        &mut self,
        function: &Function,
        bindings: &[(Behaviour, Behaviour)],
    ) -> Function {
        let mut filled = function.clone();
        if !bindings.is_empty() {
            filled.behaviour = self.behaviours.substitute(function.behaviour, bindings);
            if let Some(returned) = function.output.as_function() {
                filled.output = Type::function(self.fill_variables(returned, bindings));
            }
        }
        filled
    }
}

/// Pairs the variables of a function-typed parameter with the behaviours of its argument.
fn pair_up(param: &Type, argument: &Type, bindings: &mut Vec<(Behaviour, Behaviour)>) {
    if let Some(param) = param.as_function() {
        let argument = argument.as_function();
        bindings.push((param.behaviour, argument.map_or(Behaviour::FAIL, |it| it.behaviour)));
        pair_up(&param.output, argument.map_or(&Type::Never, |it| &it.output), bindings);
    }
}

/// "argument 2 of ", or nothing where there is only one.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub index: usize,
    pub of: usize,
}

impl core::fmt::Display for Place {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        if self.of == 1 { Ok(()) } else { write!(f, "argument {} of ", self.index + 1) }
    }
}
