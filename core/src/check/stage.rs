//! Stages: the functions that `>>` and the constructs are built from.

use alloc::format;
use alloc::vec::Vec;

use ecow::eco_format;

use super::construct::Construct;
use super::function::signature;
use super::primitive::Primitive;
use super::trust::{StepKind, Taint};
use super::{Checker, Demand, Input, Typed, Want, counted, lattice};
use crate::behaviour::Behaviour;
use crate::diagnostic::Diagnostic;
use crate::program::{Pattern, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, PatternKind};
use crate::types::{Function, Note, Type};
use crate::value::{Symbol, TermId, Text};

/// A checked operand.
#[derive(Clone)]
pub(super) struct Stage {
    pub name: Text,
    pub span: Span,
    /// It is a function term or a name.
    pub term: TermId,
    /// What must be bound around the construct, for `term` to name.
    binding: Option<(Symbol, TermId)>,
    /// What evaluating the operand does.
    does: Behaviour,
    /// What calling it does.
    pub behaviour: Behaviour,
    /// Its first parameter.
    pub param: Type,
    pub output: Type,
    pub flow: Flow,
    /// Its result, for the input that it was checked with.
    pub result: Input,
}

/// How far a function's result can be trusted.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    /// The taint that it has whatever the input.
    taint: Taint,
    /// Whether it has the input's too.
    passes: bool,
}

impl Flow {
    pub const NONE: Flow = Flow { taint: Taint::CLEAN, passes: false };
    pub const IDENTITY: Flow = Flow { taint: Taint::CLEAN, passes: true };

    /// A result that is built from both results.
    pub fn and(self, other: Flow) -> Flow {
        Flow { taint: self.taint.join(other.taint), passes: self.passes || other.passes }
    }

    fn then(self, next: Flow) -> Flow {
        if next.passes { Flow { taint: next.taint.join(self.taint), ..self } } else { next }
    }

    pub fn of_all<'s>(stages: impl IntoIterator<Item = &'s Stage>) -> Flow {
        stages.into_iter().map(|stage| stage.flow).fold(Flow::NONE, Flow::and)
    }
}

impl Stage {
    /// The operand as an ordinary argument, which is evaluated where it stands.
    pub fn into_value(self) -> Typed {
        let term = self.binding.map_or(self.term, |(_, value)| value);
        Typed { does: self.does, taint: self.flow.taint, ..Typed::pure("T-Abs", term, self.output) }
    }
}

/// A function that is built from stages.
pub(super) struct Assembly {
    pub rule: &'static str,
    pub term: Term,
    pub param: Type,
    pub output: Type,
    pub behaviour: Behaviour,
    pub flow: Flow,
}

/// What to call a function in a message.
pub(super) fn describe(expr: &Expr) -> Text {
    match &expr.kind {
        ExprKind::Name(name) => name.clone(),
        ExprKind::Field(subject, name) => eco_format!("{}.{}", describe(subject), name.text),
        ExprKind::Call(callee, _) => eco_format!("{}(…)", describe(callee)),
        ExprKind::Compose(stages) => match stages.last() {
            Some(last) => eco_format!("… >> {}", describe(last)),
            None => "…".into(),
        },
        ExprKind::Lambda(params, _) => match params.first().map(|param| &param.pattern.kind) {
            Some(PatternKind::Bind(name)) if params.len() == 1 => eco_format!("\\{name}. …"),
            _ => "\\…".into(),
        },
        _ => "…".into(),
    }
}

impl Want<'_> {
    /// The input of a function of one parameter.
    pub(super) fn input(&self) -> Option<&Input> {
        self.inputs.filter(|inputs| inputs.len() == 1)?.first()
    }
}

impl Checker<'_> {
    /// Whether a function must be told its input, because it has no input type of its own.
    pub(super) fn needs_input(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Lambda(params, _) => params.iter().any(|param| param.ty.is_none()),
            ExprKind::Name(name) if self.is_defined(name) => {
                self.function_named(name).is_some_and(|function| !function.generics.is_empty())
            }
            ExprKind::Name(name) => Primitive::named(name).is_some(),
            ExprKind::Compose(stages) => self.needs_input(&stages[self.passed_over(stages)]),
            ExprKind::Block(_, last) | ExprKind::If(_, last) | ExprKind::Handle(last, _) => {
                self.needs_input(last)
            }
            ExprKind::Call(callee, operands) => match self.construct_named(callee) {
                None | Some(Construct::Lam) => false,
                Some(Construct::Pair | Construct::Par | Construct::If) => {
                    operands.iter().all(|operand| self.needs_input(operand))
                }
                Some(_) => operands.first().is_some_and(|first| self.needs_input(first)),
            },
            _ => false,
        }
    }

    /// How many stages at the start of a chain only hand their input on. The last never counts.
    fn passed_over(&self, stages: &[Expr]) -> usize {
        let hands_on = |stage: &&Expr| match &stage.kind {
            ExprKind::Name(name) => {
                matches!(name.as_str(), "Id" | "approve") && !self.is_defined(name)
            }
            _ => false,
        };
        stages[..stages.len() - 1].iter().take_while(hands_on).count()
    }

    pub(super) fn stage(&mut self, expr: &Expr, input: Option<&Input>) -> Stage {
        self.operand(expr, input.map(core::slice::from_ref), &[])
    }

    /// Checks a function against what it will be given, where that is known.
    pub(super) fn operand(
        &mut self,
        expr: &Expr,
        inputs: Option<&[Input]>,
        labels: &[Text],
    ) -> Stage {
        let typed = self.expr(expr, Want { inputs, labels, ..Want::default() });
        let (name, span) = (describe(expr), expr.span);
        let function = self.operand_type(&typed.ty, &name, inputs, span);
        for (input, param) in inputs.unwrap_or_default().iter().zip(&function.params) {
            let by = format_args!("`{name}` takes");
            self.feed(input, &Demand { ty: param, by, callee: Some(typed.term) }, span);
        }
        let param = function.params.first().cloned().unwrap_or(Type::Broken);
        let output = self.data(function.output, span, "the result of a stage");
        let flow = match output.is_trusted() {
            true => Flow::NONE,
            false => Flow { taint: typed.taint, passes: function.passes },
        };
        let input = inputs.and_then(<[Input]>::first);
        let passes = flow.passes && !input.map_or(&param, |input| &input.ty).is_trusted();
        let (ty, trail) = match input.and_then(|input| input.trail) {
            _ if !flow.taint.is_clean() => (output.clone(), flow.taint.trail),
            Some(trail) if passes => {
                (output.clone(), self.step(StepKind::Through, name.clone(), span, Some(trail)))
            }
            None if passes => (output.clone(), None),
            _ => (output.noted(Note::Clean), None),
        };
        let result = Input { ty, trail, from: Some((name.clone(), span)) };
        let (term, binding) = match self.is_operand(typed.term) {
            true => (typed.term, None),
            false => {
                let symbol = self.symbol("stage", span);
                (self.variable(symbol, span), Some((symbol, typed.term)))
            }
        };
        let (does, behaviour) = (typed.does, function.behaviour);
        Stage { name, span, term, binding, does, behaviour, param, output, flow, result }
    }

    fn operand_type(
        &mut self,
        ty: &Type,
        name: &str,
        inputs: Option<&[Input]>,
        span: Span,
    ) -> Function {
        let count = inputs.map_or(1, <[Input]>::len);
        match ty.as_function() {
            Some(function) if function.params.len() != count => {
                let takes = counted(function.params.len(), "argument");
                let message = format!("`{name}` takes {takes}, but here it is given {count}");
                let hint = match function.params.len() {
                    0 => format!("write `\\_. {name}()`"),
                    _ => format!("call it from a function, as in `\\(a, b). {name}(a, b)`"),
                };
                self.error("E113", span, message, hint);
            }
            Some(function) if function.params.iter().any(Type::is_function) => {
                self.data(ty.clone(), span, "the input of a stage");
            }
            Some(function) if function.generics.is_empty() => return function.clone(),
            Some(function) => {
                let given: Vec<Type> =
                    inputs.unwrap_or_default().iter().map(|it| it.ty.clone()).collect();
                return self.instantiate(function, &given, span);
            }
            None if *ty == Type::Never => return signature(Type::Any, Type::Never),
            None => self.not_a_function(
                ty,
                span,
                "write `\\_. value` for a stage that ignores its input",
            ),
        }
        signature(Type::Broken, Type::Broken)
    }

    pub(super) fn is_operand(&self, term: TermId) -> bool {
        match &self.program[term] {
            Term::Var(_) => true,
            Term::Global(global) => self.operands[global.0 as usize],
            term => term.is_function(),
        }
    }

    /// Checks functions that are all given the same input, and gives that input's type too.
    /// The first of them classifies for the `labels`.
    pub(super) fn siblings(
        &mut self,
        exprs: &[&Expr],
        input: Option<&Input>,
        labels: &[Text],
    ) -> (Vec<Stage>, Type) {
        let labels_of = |index| if index == 0 { labels } else { &[] };
        let mut stages: Vec<Option<Stage>> = exprs.iter().map(|_| None).collect();
        let mut input = input.cloned();
        if input.is_none() {
            let mut leaders: Vec<usize> =
                (0..exprs.len()).filter(|&at| !self.needs_input(exprs[at])).collect();
            if leaders.is_empty() {
                // A lambda without an annotation is an error here, so anything else goes first.
                let named =
                    exprs.iter().position(|expr| !matches!(expr.kind, ExprKind::Lambda(..)));
                leaders.push(named.unwrap_or(0));
            }
            for index in leaders {
                stages[index] = Some(self.operand(exprs[index], None, labels_of(index)));
            }
            input = Some(self.shared_input(&stages.iter().flatten().collect::<Vec<_>>()).into());
        }
        let input = input.unwrap_or_else(|| Type::Broken.into());
        let stage = |(index, stage): (usize, Option<Stage>)| {
            let inputs = Some(core::slice::from_ref(&input));
            stage.unwrap_or_else(|| self.operand(exprs[index], inputs, labels_of(index)))
        };
        (stages.into_iter().enumerate().map(stage).collect(), input.ty)
    }

    /// A type that all of the stages take.
    pub(super) fn shared_input(&mut self, stages: &[&Stage]) -> Type {
        let Some((&first, rest)) = stages.split_first() else { return Type::Any };
        if stages.iter().any(|stage| stage.param.is_broken()) {
            return Type::Broken;
        }
        let (mut shared, mut strictest) = (first.param.clone(), first);
        for &stage in rest {
            let Some(both) = lattice::meet(&shared, &stage.param) else {
                let message = format!(
                    "`{}` takes `{}`, but it gets the same input as `{}`, which takes `{shared}`",
                    stage.name, stage.param, strictest.name
                );
                let diagnostic = Diagnostic::error("E127", stage.span, message)
                    .hint("put a function before one of them that converts the input")
                    .related(strictest.span, format!("`{}` is here", strictest.name));
                self.report(diagnostic);
                return Type::Broken;
            };
            if !both.is(&shared) {
                (shared, strictest) = (both, stage);
            }
        }
        shared
    }

    /// Finishes a function whose operands are `stages`, in the order of the source.
    pub(super) fn assemble(&mut self, assembly: Assembly, stages: &[Stage], span: Span) -> Typed {
        let Assembly { rule, term, param, output, behaviour, flow } = assembly;
        let mut term = self.add(term, span);
        for (symbol, value) in stages.iter().rev().filter_map(|stage| stage.binding) {
            term = self.add(Term::Let { pattern: Pattern::Bind(symbol), value, body: term }, span);
        }
        let function = Function { behaviour, passes: flow.passes, ..signature(param, output) };
        let does = self.behaviours.seq(stages.iter().map(|stage| stage.does));
        Typed { term, ty: Type::function(function), does, taint: flow.taint, known: None, rule }
    }

    pub(super) fn compose(&mut self, exprs: &[Expr], span: Span, want: Want) -> Typed {
        let mut input = want.input().cloned();
        // In `Id >> f`, it is `f` that tells the input.
        let lead = if input.is_none() { self.passed_over(exprs) } else { 0 };
        let labels_of = |index| if index + 1 == exprs.len() { want.labels } else { &[] };
        let mut leader = (lead > 0).then(|| self.operand(&exprs[lead], None, labels_of(lead)));
        if let Some(leader) = &leader {
            input = Some(leader.param.clone().into());
        }
        let param = input.as_ref().map(|input| input.ty.clone());
        let mut stages = Vec::with_capacity(exprs.len());
        for (index, expr) in exprs.iter().enumerate() {
            let stage = leader.take_if(|_| index == lead).unwrap_or_else(|| {
                self.operand(expr, input.as_ref().map(core::slice::from_ref), labels_of(index))
            });
            input = Some(stage.result.clone());
            stages.push(stage);
        }
        let (Some(first), Some(last)) = (stages.first(), stages.last()) else {
            return self.broken(span);
        };
        let assembly = Assembly {
            rule: "T-Compose",
            term: Term::Compose(stages.iter().map(|stage| stage.term).collect()),
            param: param.unwrap_or_else(|| first.param.clone()),
            output: last.output.clone(),
            behaviour: self.behaviours.seq(stages.iter().map(|stage| stage.behaviour)),
            flow: stages.iter().map(|stage| stage.flow).fold(Flow::IDENTITY, Flow::then),
        };
        self.assemble(assembly, &stages, span)
    }

    /// Holds a stage's result to a type.
    pub(super) fn must_give(&mut self, stage: &Stage, ty: &Type, role: &str) {
        let by = format_args!("{role} must give");
        let before = self.diagnostics.len();
        self.feed(&stage.result, &Demand::new(ty, by), stage.span);
        for diagnostic in &mut self.diagnostics[before..] {
            diagnostic.related.retain(|(span, _)| *span != stage.span);
        }
    }
}
