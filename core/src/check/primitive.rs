//! The built-in functions whose types depend on their arguments.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use ecow::EcoVec;

use super::function::signature;
use super::names::DefinitionKind;
use super::trust::{StepKind, Taint};
use super::{Checker, Demand, Input, Typed, Want, counted, lattice};
use crate::behaviour::Behaviour;
use crate::library::Builtin;
use crate::program::{Action, ActionId, ActionKind, Pattern, TagId, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Name};
use crate::types::{Field, Function, Note, Type};
use crate::value::Value;

/// Every program has these two actions.
pub(super) const APPROVE: ActionId = ActionId(0);
pub(super) const TRUST: ActionId = ActionId(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Primitive {
    Id,
    Fst,
    Snd,
    Approve,
    Trust,
    Fail,
    Library(Builtin),
    /// A memory's action, which takes the fields of its argument one by one.
    Method(ActionId),
    /// A method that does not exist, which has been reported.
    Broken,
}

impl Primitive {
    pub const NAMES: [(&str, Primitive); 6] = [
        ("Id", Primitive::Id),
        ("Fst", Primitive::Fst),
        ("Snd", Primitive::Snd),
        ("approve", Primitive::Approve),
        ("trust", Primitive::Trust),
        ("fail", Primitive::Fail),
    ];

    pub fn named(name: &str) -> Option<Primitive> {
        let own = Primitive::NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        own.or_else(|| Builtin::named(name).map(Primitive::Library))
    }
}

impl Checker<'_> {
    pub(super) fn declare_builtin_actions(&mut self) {
        let vouched = [Field::required("value", Type::Any), Field::required("reason", Type::Str)];
        for (name, kind, tags, input) in [
            ("approve", ActionKind::Approve, [TagId::IO].into(), Type::Any),
            ("trust", ActionKind::Trust, Vec::new(), Type::record(vouched, true)),
        ] {
            let (name, output, span) = (name.into(), Type::Any, Span::default());
            self.declare_action(Action { name, kind, tags, input, output, span });
        }
    }

    /// The primitive that is called here, unless it is one that is a function term of its own.
    pub(super) fn primitive_named(&mut self, callee: &Expr) -> Option<Primitive> {
        use Primitive::{Approve, Fst, Id, Snd};
        match &callee.kind {
            ExprKind::Name(name) if !self.is_defined(name) => {
                Primitive::named(name).filter(|it| !matches!(it, Id | Fst | Snd | Approve))
            }
            ExprKind::Field(subject, name) => self.method(subject, name),
            _ => None,
        }
    }

    /// `prefs.get`, if the subject is a memory.
    pub(super) fn method(&mut self, subject: &Expr, method: &Name) -> Option<Primitive> {
        let ExprKind::Name(name) = &subject.kind else { return None };
        let &DefinitionKind::Memory(region) = self.definition(name)? else { return None };
        let region = &self.program[region];
        let actions = [region.read, region.write];
        let names = actions.map(|action| &self.program[action].name);
        let full = format!("{name}.{}", method.text);
        let Some(index) = names.iter().position(|name| **name == *full) else {
            let hint = format!("it has `{}` and `{}`", names[0], names[1]);
            self.error(
                "E114",
                method.span,
                format!("the memory `{name}` has no `{}`", method.text),
                hint,
            );
            return Some(Primitive::Broken);
        };
        let Action { input, output, span, .. } = &self.program[actions[index]];
        let (ty, definition) = (Type::function(signature(input.clone(), output.clone())), *span);
        self.mention(subject.span.to(method.span), &ty, Some(definition));
        Some(Primitive::Method(actions[index]))
    }

    fn primitive_name(&self, primitive: Primitive) -> String {
        match primitive {
            Primitive::Library(builtin) => builtin.name().into(),
            Primitive::Method(action) => self.program[action].name.as_str().into(),
            _ => Primitive::NAMES.iter().filter(|it| it.1 == primitive).map(|it| it.0).collect(),
        }
    }

    /// The widest type of each parameter, and how a call is written.
    fn primitive_params(&self, primitive: Primitive) -> EcoVec<Type> {
        match primitive {
            Primitive::Library(builtin) => self.library_params(builtin),
            Primitive::Trust => [Type::Any, Type::Str].into(),
            Primitive::Method(action) => match &self.program[action].input {
                Type::Record(record) => {
                    record.fields.iter().map(|field| field.ty.clone()).collect()
                }
                _ => EcoVec::new(),
            },
            // A failure that an arm has caught is raised again with its own kind.
            _ => [Type::union([Type::Str, super::handler::failure()])].into(),
        }
    }

    fn usage(&self, primitive: Primitive) -> String {
        match primitive {
            Primitive::Library(builtin) => builtin.signature().into(),
            Primitive::Trust => "trust(value, \"reason\")".into(),
            Primitive::Method(action) => {
                let Action { name, input, .. } = &self.program[action];
                let fields = super::record::as_record(input).into_iter().flat_map(|it| &it.fields);
                format!(
                    "{name}({})",
                    fields.map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ")
                )
            }
            _ => "fail(\"why\")".into(),
        }
    }

    pub(super) fn primitive_call(
        &mut self,
        primitive: Primitive,
        at: Span,
        arguments: &[Expr],
        span: Span,
    ) -> Typed {
        let params = self.primitive_params(primitive);
        if params.len() != arguments.len() || primitive == Primitive::Broken {
            if primitive != Primitive::Broken {
                let (name, takes) =
                    (self.primitive_name(primitive), counted(params.len(), "argument"));
                let message = format!("`{name}` takes {takes}, but is given {}", arguments.len());
                self.error("E113", span, message, format!("it is `{}`", self.usage(primitive)));
            }
            arguments.iter().for_each(|argument| self.skim(argument));
            return self.broken(span);
        }
        if let Primitive::Library(builtin @ (Builtin::Map | Builtin::Filter | Builtin::Fold)) =
            primitive
        {
            return self.traverse(builtin, arguments, span);
        }
        let argument = |expr: &Expr| (self.datum(expr, "this argument"), expr.span);
        let arguments = arguments.iter().map(argument).collect();
        self.primitive(primitive, at, arguments, span)
    }

    /// Applies a primitive, which is named at `at`, to the right number of checked arguments.
    fn primitive(
        &mut self,
        primitive: Primitive,
        at: Span,
        arguments: Vec<(Typed, Span)>,
        span: Span,
    ) -> Typed {
        if let Primitive::Library(builtin) = primitive {
            return self.library(builtin, arguments, span);
        }
        let (name, params) = (self.primitive_name(primitive), self.primitive_params(primitive));
        let reason = arguments.get(1).map(|(reason, span)| (reason.known.clone(), *span));
        let parts = self.arguments(&name, arguments, &params);
        match (primitive, &parts[..]) {
            (Primitive::Fail, [message]) => {
                let term = self.add(Term::Fail(message.term), span);
                let does = self.behaviours.seq([message.does, Behaviour::FAIL]);
                Typed { does, ..Typed::pure("T-Fail", term, Type::Never) }
            }
            (Primitive::Trust, [value, given]) => {
                let stated = |known: &Option<Value>| {
                    known.as_ref().and_then(Value::as_str).is_some_and(|it| !it.trim().is_empty())
                };
                if let Some((_, at)) =
                    reason.filter(|(known, _)| !stated(known) && !given.ty.is_broken())
                {
                    let hint = "say why the value is safe, for whoever reads the trace";
                    self.error("E118", at, "the reason for `trust` must be written out", hint);
                }
                let call = self.perform(TRUST, at, &parts, span);
                let ty = if value.ty.is_trusted() {
                    value.ty.clone()
                } else {
                    value.ty.noted(Note::Trusted)
                };
                Typed { ty, taint: Taint::CLEAN, rule: "T-Trust", ..call }
            }
            (Primitive::Method(action), _) => {
                let call = self.perform(action, at, &parts, span);
                Typed { taint: self.source(StepKind::Stored, name.into(), at), ..call }
            }
            _ => self.broken(span),
        }
    }

    /// Holds checked arguments to their parameters.
    pub(super) fn arguments(
        &mut self,
        name: &str,
        arguments: Vec<(Typed, Span)>,
        params: &[Type],
    ) -> Vec<Typed> {
        let fit = |(index, ((argument, span), ty)): (usize, ((Typed, Span), &Type))| {
            let place = super::call::Place { index, of: params.len() };
            let by =
                format_args!("{place}`{name}` {}", if place.of == 1 { "takes" } else { "must be" });
            self.fit(argument, &Demand::new(ty, by), span)
        };
        arguments.into_iter().zip(params).enumerate().map(fit).collect()
    }

    /// Performs an action on a record whose fields are the arguments.
    fn perform(&mut self, action: ActionId, at: Span, arguments: &[Typed], span: Span) -> Typed {
        let argument = match &self.program[action].input {
            Type::Record(record) => {
                let names = record.fields.iter().map(|field| Some(field.name.clone()));
                Term::Record(names.zip(arguments.iter().map(|it| it.term)).collect())
            }
            _ => Term::Const(Value::Unit),
        };
        let argument = self.add(argument, span);
        let callee = self.add(Term::Perform(action), at);
        let term = self.add(Term::Call(callee, Box::new([argument])), span);
        let call = self.combine("T-Memory", term, self.program[action].output.clone(), arguments);
        let request = self.behaviours.action(action, callee, at);
        Typed { does: self.behaviours.seq([call.does, request]), ..call }
    }

    /// A primitive that is named and not called.
    pub(super) fn primitive_value(
        &mut self,
        primitive: Primitive,
        span: Span,
        want: Want,
    ) -> Typed {
        match primitive {
            Primitive::Broken => self.broken(span),
            Primitive::Id => self.identity("T-Id", Term::Id, want.input(), span),
            Primitive::Approve => self.approval(want.input(), span),
            Primitive::Fst => self.projection("T-Fst", Term::Fst, 0, want.input(), span),
            Primitive::Snd => self.projection("T-Snd", Term::Snd, 1, want.input(), span),
            Primitive::Trust
            | Primitive::Library(Builtin::Map | Builtin::Filter | Builtin::Fold) => {
                let message = format!(
                    "`{}` must be called where it is named",
                    self.primitive_name(primitive)
                );
                self.error("E105", span, message, format!("it is `{}`", self.usage(primitive)));
                self.broken(span)
            }
            _ => self.expand(primitive, span, want),
        }
    }

    /// `\x. primitive(x)`
    fn expand(&mut self, primitive: Primitive, span: Span, want: Want) -> Typed {
        let mut params = self.primitive_params(primitive).to_vec();
        // An input that does not fit is reported where it is given, against the widest type.
        for (param, input) in params.iter_mut().zip(want.inputs.unwrap_or_default()) {
            if self.subtyping.holds(&input.ty, param) {
                *param = input.ty.clone();
            }
        }
        let mut patterns = Vec::new();
        let mut arguments = Vec::new();
        for param in &params {
            let symbol = self.symbol("x", span);
            let argument = Typed::pure("T-Var", self.variable(symbol, span), param.clone());
            arguments.push((Typed { taint: Taint::argument(self.depth, None), ..argument }, span));
            patterns.push(Pattern::Bind(symbol));
        }
        let body = self.primitive(primitive, span, arguments, span);
        self.abstracted(patterns, params, body, span)
    }

    fn identity(
        &mut self,
        rule: &'static str,
        term: Term,
        input: Option<&Input>,
        span: Span,
    ) -> Typed {
        let (generics, ty) = match input.filter(|input| !input.ty.is_function()) {
            Some(input) => (Vec::new(), input.ty.clone()),
            None => {
                let generic = self.type_parameter("T", Type::Any);
                ([generic.clone()].into(), generic)
            }
        };
        let function = Function { generics, ..signature(ty.clone(), ty) };
        Typed::pure(rule, self.add(term, span), Type::function(function))
    }

    /// A secret's handle may be part of a tool's argument that is approved, but is no use alone.
    fn approval(&mut self, input: Option<&Input>, span: Span) -> Typed {
        if let Some(input) = input.filter(|input| *input.ty.shape() == Type::Secret) {
            self.unhidden(&input.ty, span, "an approval");
        }
        let typed = self.identity("T-Approve", Term::Perform(APPROVE), input, span);
        let Some(function) = typed.ty.as_function() else { return typed };
        let behaviour = self.behaviours.action(APPROVE, typed.term, span);
        Typed { ty: Type::function(Function { behaviour, ..function.clone() }), ..typed }
    }

    fn projection(
        &mut self,
        rule: &'static str,
        term: Term,
        index: usize,
        input: Option<&Input>,
        span: Span,
    ) -> Typed {
        let part = |case: &Type| match case.shape() {
            Type::Tuple(items) if items.len() == 2 => Some(lattice::part_of(case, &items[index])),
            Type::Broken => Some(Type::Broken),
            _ => None,
        };
        let function = match input {
            Some(input) => {
                match lattice::cases(&input.ty).iter().map(part).collect::<Option<Vec<_>>>() {
                    Some(parts) => signature(input.ty.clone(), Type::union(parts)),
                    None => signature(Type::tuple([Type::Any, Type::Any]), Type::Broken),
                }
            }
            None => {
                let generics = ["A", "B"].map(|name| self.type_parameter(name, Type::Any));
                let projected = signature(Type::tuple(generics.clone()), generics[index].clone());
                Function { generics: generics.into(), ..projected }
            }
        };
        Typed::pure(rule, self.add(term, span), Type::function(function))
    }
}
