//! Lambdas and flows.

use alloc::format;
use alloc::vec::Vec;

use super::pattern::title;
use super::trust::{StepKind, Taint};
use super::{Checker, Demand, Input, Spec, Typed, Want, counted};
use crate::behaviour::Behaviour;
use crate::policy;
use crate::program::{Pattern, Scope, ScopeId, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, Flow, Name, Param, PatternKind};
use crate::types::{Function, Type};

/// The most nodes, as a tree, of a generic flow's type. Each use of the flow copies them.
const MAX_GENERIC: u32 = 10_000;

/// The type of a pure function of one parameter.
pub(super) fn signature(param: Type, output: Type) -> Function {
    let behaviour = Behaviour::PURE;
    Function {
        generics: Vec::new(),
        params: [param].into(),
        output,
        behaviour,
        row: None,
        passes: true,
    }
}

impl Checker<'_> {
    pub(super) fn lambda(
        &mut self,
        params: &[Param],
        body: &Expr,
        span: Span,
        want: Want,
    ) -> Typed {
        let untold = params.iter().any(|param| param.ty.is_none());
        let miscounted = want.inputs.filter(|inputs| untold && inputs.len() != params.len());
        if let Some(inputs) = miscounted.filter(|inputs| !inputs.iter().any(|it| it.ty.is_broken()))
        {
            let takes = counted(params.len(), "argument");
            let message = format!("this function takes {takes}, but is given {}", inputs.len());
            let hint = match inputs {
                [only] if matches!(only.ty.shape(), Type::Tuple(_)) => {
                    "to take a tuple apart, write `\\(a, b). …`"
                }
                _ => "give it one parameter for each argument",
            };
            self.error("E113", span, message, hint);
        }
        let input = |(index, param): (usize, &Param)| {
            let given = want.inputs.and_then(|inputs| inputs.get(index));
            let ty = match (&param.ty, given) {
                (Some(written), _) => self.annotation(written),
                _ if miscounted.is_some() => Type::Broken,
                (None, Some(given)) => given.ty.clone(),
                (None, None) => self.unannotated(param),
            };
            let ty = self.data(ty, param.pattern.span, "the parameter of a lambda");
            Input { ty, trail: given.and_then(|given| given.trail), from: None }
        };
        let inputs: Vec<Input> = params.iter().enumerate().map(input).collect();
        let expected = want.demand.and_then(|demand| Some((demand, demand.ty.as_function()?)));
        let typed = self.abstraction(params, inputs, span, |this| match expected {
            Some((demand, function)) => {
                let by = format_args!("{} a function that gives", demand.by);
                this.check(body, &Demand { ty: &function.output, by, callee: None })
            }
            None => this.infer(body),
        });
        if miscounted.is_some() { self.broken(span) } else { typed }
    }

    /// The type of a parameter that has neither an annotation nor a place to take one from.
    fn unannotated(&mut self, param: &Param) -> Type {
        let name = match &param.pattern.kind {
            PatternKind::Wildcard => return Type::Any,
            PatternKind::Literal(crate::value::Value::Unit) => return Type::Unit,
            PatternKind::Bind(name) => name.as_str(),
            _ => "…",
        };
        let message = "the type of this parameter cannot be told from its place";
        self.error(
            "E115",
            param.pattern.span,
            message,
            format!("annotate it, as in `({name}: Str)`"),
        );
        Type::Broken
    }

    /// A function of these parameters, whose body is checked by `body` with them in scope.
    fn abstraction(
        &mut self,
        params: &[Param],
        inputs: Vec<Input>,
        span: Span,
        body: impl FnOnce(&mut Self) -> Typed,
    ) -> Typed {
        let (outer, depth) = (self.locals.len(), self.depth);
        self.depth += 1;
        self.linear(params.iter().map(|param| &param.pattern));
        let mut patterns = Vec::new();
        let mut checks = Vec::new();
        for (param, input) in params.iter().zip(&inputs) {
            let taint = Taint::argument(depth, input.trail);
            let value =
                Typed { taint, ..Typed::pure("T-Var", crate::value::TermId(0), input.ty.clone()) };
            let pattern = self.irrefutable(&param.pattern, &value, StepKind::Parameter);
            patterns.push(match &param.ty {
                Some(written) if input.ty.holds_schema() => {
                    let symbol = self.symbol(title(&param.pattern), param.pattern.span);
                    let argument = self.variable(symbol, written.span);
                    checks.push((pattern, self.enforce(argument, &input.ty, written.span)));
                    Pattern::Bind(symbol)
                }
                _ => pattern,
            });
        }
        let mut result = body(self);
        self.locals.truncate(outer);
        self.depth = depth;
        for (pattern, value) in checks.into_iter().rev() {
            result.term = self.add(Term::Let { pattern, value, body: result.term }, span);
        }
        let params = inputs.into_iter().map(|input| input.ty).collect();
        self.abstracted(patterns, params, result, span)
    }

    /// Closes a body over the parameters of the function at the present depth.
    pub(super) fn abstracted(
        &mut self,
        patterns: Vec<Pattern>,
        params: Vec<Type>,
        body: Typed,
        span: Span,
    ) -> Typed {
        let (taint, passes) = body.taint.leave(self.depth);
        let (generics, output, behaviour) = (Vec::new(), body.ty, body.does);
        let params = params.into();
        let ty =
            Type::function(Function { generics, params, output, behaviour, row: None, passes });
        let term = self.add(Term::Lambda(patterns.into(), body.term), span);
        Typed { taint, ..Typed::pure("T-Abs", term, ty) }
    }

    pub(super) fn flow(&mut self, name: &Name, flow: &Flow, span: Span) -> Typed {
        let earlier = self.judgements.len();
        let generics = self.declare_generics(flow);
        let spec = flow.spec.as_ref().map(|spec| (self.spec(spec), spec.span));
        let promised = spec.iter().flat_map(|(spec, _)| &spec.shapes).find_map(Type::as_function);
        let input = |(index, param): (usize, &Param)| {
            let ty = match (&param.ty, promised.and_then(|function| function.params.get(index))) {
                (Some(written), _) => self.annotation(written),
                (None, Some(promised)) => promised.clone(),
                (None, None) => self.unannotated(param),
            };
            Input::from(self.with_variables(ty))
        };
        let inputs = flow.params.iter().enumerate().map(input).collect();
        let clauses = spec.as_ref().map(|(spec, _)| spec.clauses.clone()).unwrap_or_default();
        let mut typed = self.abstraction(&flow.params, inputs, span, |this| {
            let body = this.flow_body(name, flow);
            this.promise(name, flow, clauses, body)
        });
        self.generics.clear();
        if let Some(function) = typed.ty.as_function() {
            typed.ty =
                self.shallow(Type::function(Function { generics, ..function.clone() }), name.span);
        }
        if typed.ty.holds_parameter() && typed.ty.size() > MAX_GENERIC {
            if !typed.ty.is_broken() {
                let message =
                    format!("the type of `{}` has more than {MAX_GENERIC} parts", name.text);
                self.error("E119", name.span, message, "use lists for what repeats");
            }
            typed.ty = Type::Broken;
        }
        if let Some((spec, at)) = &spec {
            self.keep_callable_specs(name, &typed, spec, *at);
        }
        self.conclude(&typed, span, earlier);
        typed
    }

    /// A type parameter with a callable spec is only a name for that spec, and is not inferred.
    fn declare_generics(&mut self, flow: &Flow) -> Vec<Type> {
        self.distinct(flow.generics.iter().map(|(name, _)| name), "declared");
        let mut generics = Vec::new();
        for (name, spec) in &flow.generics {
            let mut ty = spec.as_ref().map_or(Type::Any, |written| {
                let spec = self.spec(written);
                self.shape_of(&spec, written.span)
            });
            if let Some(written) =
                spec.as_ref().filter(|_| ty.holds_parameter() && !ty.is_function())
            {
                let message = "the spec of a type parameter cannot name another one";
                self.error(
                    "E140",
                    written.span,
                    message,
                    "use that parameter in the flow's own types",
                );
                ty = Type::Broken;
            }
            if !ty.is_function() {
                ty = self.type_parameter(&name.text, ty);
                generics.push(ty.clone());
            }
            self.generics.push((name.text.clone(), ty, name.span));
        }
        generics
    }

    /// Gives a function-typed parameter its behaviour variables.
    fn with_variables(&mut self, ty: Type) -> Type {
        let Some(function) = ty.as_function() else { return ty };
        let output = self.with_variables(function.output.clone());
        Type::function(Function {
            output,
            behaviour: self.behaviours.variable(),
            ..function.clone()
        })
    }

    fn flow_body(&mut self, name: &Name, flow: &Flow) -> Typed {
        let Some(written) = &flow.output else { return self.infer(&flow.body) };
        let output = self.annotation(written);
        let by = format_args!("`{}` must give", name.text);
        let body = self.check(&flow.body, &Demand::new(&output, by));
        self.ascribe(body, &output, written.span)
    }

    /// Puts a flow's body under its spec, its limits and its declared effects.
    fn promise(
        &mut self,
        name: &Name,
        flow: &Flow,
        clauses: Vec<policy::Clause>,
        mut body: Typed,
    ) -> Typed {
        if !clauses.is_empty() || !flow.limit.is_empty() {
            if body.ty.is_function() && !body.ty.is_broken() {
                let message = format!(
                    "`{}` gives a function, whose calls its spec and limit would not cover",
                    name.text
                );
                let hint = "give the flow the input too, and call the function in its body";
                self.error("E140", flow.body.span, message, hint);
            }
            let limits = self.limits(&flow.limit);
            self.program.scopes.push(Scope {
                name: name.text.clone(),
                clauses,
                limits,
                escaping: Vec::new(),
            });
            let scope = ScopeId(self.program.scopes.len() as u32 - 1);
            body.term = self.add(Term::Scope(scope, body.term), name.span);
            body.does = self.behaviours.scope(scope, body.does);
        }
        if let Some(row) = &flow.effects {
            let patterns = policy::patterns(&self.program, &row.patterns, &mut self.diagnostics);
            body.does = self.behaviours.row(patterns, row.span, body.does);
        }
        body
    }

    fn keep_callable_specs(&mut self, name: &Name, flow: &Typed, spec: &Spec, span: Span) {
        for shape in spec.shapes.iter().filter(|shape| !shape.is_broken()) {
            if shape.is_function() {
                let by = format_args!("the spec of `{}` asks for", name.text);
                self.fit(flow.clone(), &Demand::new(shape, by), span);
            } else {
                let message = format!("`{shape}` describes data, so a flow cannot keep it");
                self.error(
                    "E140",
                    span,
                    message,
                    "use it for a type parameter, as in `<T ~ Spec>`",
                );
            }
        }
    }
}
