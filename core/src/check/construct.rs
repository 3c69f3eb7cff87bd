//! The constructs that build functions from functions.

use alloc::format;
use alloc::vec::Vec;

use super::names::DefinitionKind;
use super::stage::{Assembly, Flow};
use super::{Checker, Input, Typed, Want, counted, lattice};
use crate::program::{Fork, ForkId, MemoryId, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Note, Type};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Construct {
    Lam,
    If,
    Loop,
    Pair,
    Par,
    Map,
    Route,
    Guard,
    Memory,
}

impl Construct {
    pub const ALL: [Construct; 9] = {
        use Construct::*;
        [Lam, If, Loop, Pair, Par, Map, Route, Guard, Memory]
    };

    pub fn named(name: &str) -> Option<Construct> {
        let is_named = |construct: &Construct| {
            construct.form().strip_prefix(name).is_some_and(|rest| rest.starts_with('('))
        };
        Construct::ALL.into_iter().find(is_named)
    }

    pub fn name(self) -> &'static str {
        self.form().split('(').next().unwrap_or_default()
    }

    /// How it is written.
    pub fn form(self) -> &'static str {
        match self {
            Construct::Lam => "Lam(\"name\", \"prompt\")",
            Construct::If => "If(test, then, otherwise)",
            Construct::Loop => "Loop(body, until, bound)",
            Construct::Pair => "Pair(f, g)",
            Construct::Par => "Par(f, g, …)",
            Construct::Map => "Map(f, max)",
            Construct::Route => "Route(classifier, { label: f, … }, default)",
            Construct::Guard => "Guard(f, test, retries)",
            Construct::Memory => "Memory(f, history)",
        }
    }
}

impl Checker<'_> {
    pub(super) fn construct_named(&self, callee: &Expr) -> Option<Construct> {
        let ExprKind::Name(name) = &callee.kind else { return None };
        let capital = name.starts_with(|first: char| first.is_ascii_uppercase());
        (capital && !self.is_defined(name)).then(|| Construct::named(name)).flatten()
    }

    pub(super) fn construct(
        &mut self,
        construct: Construct,
        operands: &[Expr],
        span: Span,
        want: Want,
    ) -> Typed {
        let input = want.input();
        match (construct, operands) {
            (Construct::Lam, [name, prompt, model @ ..]) if model.len() < 2 => {
                self.inline_agent(name, prompt, model.first(), span, want.labels)
            }
            (Construct::If, [test, then, otherwise]) => {
                self.choose([test, then, otherwise], input, span)
            }
            (Construct::Loop, [body, until, bound]) => self.repeat(body, until, bound, input, span),
            (Construct::Pair, [_, _]) | (Construct::Par, [_, _, ..]) => {
                self.fork(operands, input, span)
            }
            (Construct::Map, [body, max]) => self.map(body, max, input, span),
            (Construct::Route, [classifier, table, default @ ..]) if default.len() < 2 => {
                self.route(classifier, table, default.first(), input, span)
            }
            (Construct::Guard, [body, test, retries]) => {
                self.guard(body, test, retries, span, want)
            }
            (Construct::Memory, [body, history]) => self.remember(body, history, span, want),
            _ => {
                let given = counted(operands.len(), "argument");
                let message = format!("`{}` cannot take {given}", construct.name());
                self.error("E113", span, message, format!("write `{}`", construct.form()));
                self.broken(span)
            }
        }
    }

    fn choose(&mut self, operands: [&Expr; 3], input: Option<&Input>, span: Span) -> Typed {
        let (stages, param) = self.siblings(&operands, input, &[]);
        let [test, then, otherwise] = &stages[..] else { return self.broken(span) };
        self.must_give(test, &Type::Bool, "the test of an `If`");
        let choice = self.behaviours.choice([then.behaviour, otherwise.behaviour]);
        let assembly = Assembly {
            rule: "T-If",
            term: Term::If { test: test.term, then: then.term, otherwise: otherwise.term },
            param,
            output: lattice::join([then.output.clone(), otherwise.output.clone()]),
            behaviour: self.behaviours.seq([test.behaviour, choice]),
            flow: then.flow.and(otherwise.flow),
        };
        self.assemble(assembly, &stages, span)
    }

    fn new_fork(&mut self) -> ForkId {
        self.program.forks.push(Fork::default());
        ForkId(self.program.forks.len() as u32 - 1)
    }

    fn fork(&mut self, branches: &[Expr], input: Option<&Input>, span: Span) -> Typed {
        let (stages, param) = self.siblings(&branches.iter().collect::<Vec<_>>(), input, &[]);
        let fork = self.new_fork();
        let behaviours: Vec<_> = stages.iter().map(|stage| stage.behaviour).collect();
        // A branch's result keeps its own trust, as long as that does not rest on the input's.
        let vouched = input.is_some();
        let output = |stage: &super::stage::Stage| match vouched || stage.param.is(&param) {
            true => stage.result.ty.clone(),
            false => stage.output.clone(),
        };
        let assembly = Assembly {
            rule: "T-Pair",
            term: Term::Par(stages.iter().map(|stage| stage.term).collect(), fork),
            output: Type::tuple(stages.iter().map(output)),
            param,
            behaviour: self.behaviours.par(fork, &behaviours),
            flow: Flow::of_all(&stages),
        };
        self.assemble(assembly, &stages, span)
    }

    fn map(&mut self, body: &Expr, max: &Expr, input: Option<&Input>, span: Span) -> Typed {
        let item = input.map(|input| {
            let listed = lattice::cases(&input.ty)
                .iter()
                .all(|case| matches!(case.shape(), Type::List(_) | Type::Tuple(_)));
            // What is no list is reported where it is given to this function.
            Input {
                ty: if listed { lattice::item_of(&input.ty) } else { Type::Broken },
                from: None,
                ..input.clone()
            }
        });
        let stage = self.stage(body, item.as_ref());
        let max = self.count(max, "the most items of a `Map`", 0);
        let fork = self.new_fork();
        let item = match item {
            Some(item) if !item.ty.is_broken() => item.ty,
            _ if stage.param.is_broken() => Type::Any,
            _ => stage.param.clone(),
        };
        let assembly = Assembly {
            rule: "T-Map",
            term: Term::Map { body: stage.term, max, fork },
            param: Type::list(item),
            output: Type::list(stage.output.clone()),
            behaviour: self.behaviours.map(fork, stage.behaviour, max),
            flow: stage.flow,
        };
        self.assemble(assembly, &[stage], span)
    }

    fn guard(&mut self, body: &Expr, test: &Expr, retries: &Expr, span: Span, want: Want) -> Typed {
        let body = self.operand(body, want.input().map(core::slice::from_ref), want.labels);
        let predicate = match &test.kind {
            ExprKind::Lambda(..) if !self.mode.imported => self.excerpt(test.span).into(),
            _ => super::stage::describe(test),
        };
        let test = self.stage(test, Some(&body.result));
        self.must_give(&test, &Type::Bool, "the test of a `Guard`");
        let retries = self.count(retries, "the number of retries", 0);
        let assembly = Assembly {
            rule: "T-Guard",
            term: Term::Guard { body: body.term, test: test.term, retries },
            param: want.input().map_or(&body.param, |input| &input.ty).clone(),
            output: match body.output {
                Type::Never => Type::Never,
                ref output => output.noted(Note::Refined(predicate)),
            },
            behaviour: self.behaviours.guard(body.behaviour, test.behaviour, retries, span),
            flow: body.flow,
        };
        self.assemble(assembly, &[body, test], span)
    }

    fn remember(&mut self, body: &Expr, history: &Expr, span: Span, want: Want) -> Typed {
        let body = self.operand(body, want.input().map(core::slice::from_ref), want.labels);
        let Some(region) = self.history(history) else { return self.broken(span) };
        let param = want.input().map_or(&body.param, |input| &input.ty).clone();
        self.unhidden(&Type::tuple([param.clone(), body.output.clone()]), span, "a history");
        self.exchangeable(&body.param, span);
        let assembly = Assembly {
            rule: "T-Memory",
            term: Term::Memory(body.term, region, body.param.clone().into()),
            param,
            output: body.output.clone(),
            behaviour: self.behaviours.memory(&self.program[region], body.behaviour, span),
            flow: body.flow,
        };
        self.assemble(assembly, &[body], span)
    }

    fn history(&mut self, expr: &Expr) -> Option<MemoryId> {
        if let ExprKind::Name(name) = &expr.kind {
            match self.definition(name) {
                Some(&DefinitionKind::Memory(region)) if self.program[region].keyed.is_none() => {
                    self.mention(expr.span, &Type::Unit, self.defined_at(name));
                    return Some(region);
                }
                Some(DefinitionKind::Broken) => return None,
                None if !self.is_defined(name) => {
                    self.unknown_value(name, expr.span, "memory");
                    return None;
                }
                _ => {}
            }
        }
        let hint = "declare one without a type, as in `memory chat { size: 20 }`";
        self.error("E123", expr.span, "`Memory` needs the name of a history here", hint);
        None
    }
}
