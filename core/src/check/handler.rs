//! Handlers, and the `resume` and `finish` that end their arms.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::names::DefinitionKind;
use super::primitive::{APPROVE, TRUST};
use super::trust::{StepKind, Taint};
use super::{Checker, Demand, Typed, Want, counted, generic};
use crate::behaviour::Behaviour;
use crate::program::{ActionId, Arm, Pattern, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, HandlerArm, HandlerRef, Name};
use crate::types::{Field, Type};
use crate::value::Text;

/// A checked set of arms.
#[derive(Default)]
pub(super) struct Handler {
    pub arms: Vec<Arm>,
    behaviours: Vec<(Option<ActionId>, Behaviour)>,
    /// What each `finish` gives, and where.
    finishes: Vec<(Typed, Span)>,
}

/// The arm that is being checked.
pub(super) struct ArmContext {
    action: Text,
    /// What it may resume with; `None` for `fail`.
    resumes: Option<Type>,
    finishes: Vec<(Typed, Span)>,
}

/// The argument of a `fail` arm.
pub(super) fn failure() -> Type {
    Type::record(["kind", "message"].map(|name| Field::required(name, Type::Str)), true)
}

impl Checker<'_> {
    pub(super) fn handler(&mut self, arms: &[HandlerArm], span: Span) -> Handler {
        if arms.is_empty() && !self.mode.damaged {
            self.error(
                "E130",
                span,
                "this handler has no arms",
                "add one, as in `send(r) => resume ()`",
            );
        }
        self.distinct(arms.iter().map(|arm| &arm.action), "handled");
        let mut handler = Handler::default();
        let enclosing = self.arm.take();
        for arm in arms {
            let (action, argument, resumes) = self.intercepted(&arm.action);
            let outer = self.locals.len();
            let pattern = self.arm_pattern(arm, argument);
            self.arm =
                Some(ArmContext { action: arm.action.text.clone(), resumes, finishes: Vec::new() });
            let body = self.expr(&arm.body, Want { tail: true, ..Want::default() });
            self.locals.truncate(outer);
            handler.finishes.extend(self.arm.take().into_iter().flat_map(|arm| arm.finishes));
            handler.arms.push(Arm { action, pattern, body: body.term });
            handler.behaviours.push((action, body.does));
        }
        self.arm = enclosing;
        handler
    }

    /// The action that an arm names, the type of its argument, and what it is resumed with.
    fn intercepted(&mut self, name: &Name) -> (Option<ActionId>, Type, Option<Type>) {
        let text = name.text.as_str();
        if text == "fail" {
            return (None, failure(), None);
        }
        if let Some(&id) = self.actions.get(text) {
            let action = &self.program[id];
            let (input, declared) = (action.input.clone(), action.span);
            let resumes = match id {
                APPROVE => Type::Bool,
                TRUST => Type::Unit,
                _ => action.output.clone(),
            };
            self.mention(name.span, &input, (id > TRUST).then_some(declared));
            return (Some(id), input, Some(resumes));
        }
        let hint = "an arm names one tool, agent or memory action, or `approve`, `trust` or `fail`";
        match self.values.get(text).map(|definition| &definition.kind) {
            Some(DefinitionKind::Broken) => {}
            Some(_) => self.error("E131", name.span, format!("`{text}` is not an action"), hint),
            None if self.tags.contains_key(text) => {
                self.error(
                    "E131",
                    name.span,
                    format!("`{text}` is an effect tag, not an action"),
                    hint,
                );
            }
            None => {
                let near =
                    self.suggest(text, self.actions.keys().map(Text::as_str).chain(["fail"]));
                self.unknown("E131", text, name.span, "action", near.or_else(|| Some(hint.into())));
            }
        }
        (None, Type::Broken, Some(Type::Broken))
    }

    fn arm_pattern(&mut self, arm: &HandlerArm, mut argument: Type) -> Pattern {
        let Name { text, span } = &arm.action;
        let takes_unit = arm.params.is_empty() && *argument.shape() == Type::Unit;
        if arm.params.len() != 1 && !takes_unit && !argument.is_broken() {
            let binds = counted(arm.params.len(), "pattern");
            let message = format!(
                "`{text}` has one argument, of type `{argument}`, but this arm has {binds}"
            );
            self.error(
                "E132",
                *span,
                message,
                format!("write `{text}(x)`, or `{text}(_)` to ignore it"),
            );
            argument = Type::Broken;
        }
        let taint = self.source(StepKind::Intercepted, text.clone(), *span);
        let value = Typed { taint, ..Typed::pure("T-Var", crate::value::TermId(0), argument) };
        let patterns =
            arm.params.iter().map(|param| self.irrefutable(param, &value, StepKind::Bound));
        patterns.last().unwrap_or(Pattern::Wildcard)
    }

    pub(super) fn handle(
        &mut self,
        body: &Expr,
        handler: &HandlerRef,
        span: Span,
        want: Want,
    ) -> Typed {
        let mut body = self.expr(body, Want { tail: false, ..want });
        let (handler, named) = match handler {
            HandlerRef::Inline(arms) => (Rc::new(self.handler(arms, span)), None),
            HandlerRef::Named(name) => (self.named_handler(name), Some(name.span)),
        };
        // A handler around a function is meant for its calls, so it moves inside.
        let function = body.ty.as_function().map(generic::at_bounds);
        let mut patterns = Vec::new();
        if let Some(function) = &function {
            if function.output.is_function() || function.params.iter().any(Type::is_function) {
                let hint = "call the flow inside the `handle`";
                self.error(
                    "E116",
                    span,
                    "a flow that takes or gives functions cannot be handled as a value",
                    hint,
                );
                return self.broken(span);
            }
            let symbols: Vec<_> = function.params.iter().map(|_| self.symbol("x", span)).collect();
            let arguments = symbols.iter().map(|&symbol| self.variable(symbol, span)).collect();
            patterns.extend(symbols.into_iter().map(Pattern::Bind));
            body.term = self.add(Term::Call(body.term, arguments), span);
            body.does = self.behaviours.seq([body.does, function.behaviour]);
            body.ty = function.output.clone();
            if function.passes {
                body.taint = body.taint.join(Taint::argument(self.depth, None));
            }
        }
        let expected =
            want.demand.map(|demand| demand.ty.as_function().map_or(demand.ty, |it| &it.output));
        let mut results: Vec<Typed> = [body.clone()].into();
        for (finish, at) in &handler.finishes {
            let by = format_args!("`finish` gives the result of its `handle`, which must be");
            results.push(match expected {
                Some(ty) => self.fit(finish.clone(), &Demand::new(ty, by), named.unwrap_or(*at)),
                None => finish.clone(),
            });
        }
        let (ty, taint) = self.either(&results, span);
        let term =
            self.add(Term::Handle { body: body.term, arms: Box::from(&handler.arms[..]) }, span);
        let does = self.behaviours.handle(body.does, &handler.behaviours);
        let handled = Typed { term, ty, does, taint, known: None, rule: "T-Handle" };
        match function {
            Some(function) => Typed {
                rule: "T-Handle",
                ..self.abstracted(patterns, function.params.to_vec(), handled, span)
            },
            None => handled,
        }
    }

    fn named_handler(&mut self, name: &Name) -> Rc<Handler> {
        match self.definition(&name.text).cloned() {
            Some(DefinitionKind::Handler(handler)) => {
                self.mention(name.span, &Type::Unit, self.defined_at(&name.text));
                return handler;
            }
            Some(DefinitionKind::Broken) => {}
            _ if self.is_defined(&name.text) => {
                let hint = "write the arms in braces, or name a `handler` definition";
                self.error("E105", name.span, format!("`{}` is not a handler", name.text), hint);
            }
            _ => self.unknown_value(&name.text, name.span, "handler"),
        }
        Rc::default()
    }

    /// Reports a `resume` or a `finish` that does not end an arm.
    fn misplaced(&mut self, keyword: &str, value: &Expr, span: Span) -> Typed {
        let (message, hint) = match self.arm {
            Some(_) => (
                format!("`{keyword}` must be the last thing that its arm does"),
                "an arm ends once, so move it out of any function, argument or earlier statement",
            ),
            None => (
                format!("`{keyword}` is outside any handler's arm"),
                "use it after `=>` in `handle e with { … }`; elsewhere the value alone is the result",
            ),
        };
        self.error("E134", span, message, hint);
        self.skim(value);
        self.broken(span)
    }

    pub(super) fn resume(&mut self, value: &Expr, span: Span, want: Want) -> Typed {
        let Some(arm) = self.arm.as_ref().filter(|_| want.tail) else {
            return self.misplaced("resume", value, span);
        };
        let (action, Some(ty)) = (arm.action.clone(), arm.resumes.clone()) else {
            self.error(
                "E135",
                span,
                "a failure cannot be resumed",
                "end the arm with `finish value`",
            );
            return self.broken(span);
        };
        let value =
            self.check(value, &Demand::new(&ty, format_args!("`{action}` is resumed with")));
        let value = self.ascribe(value, &ty, span);
        let term = self.add(Term::Resume(value.term), span);
        Typed { does: value.does, ..Typed::pure("T-Resume", term, Type::Never) }
    }

    pub(super) fn finish(&mut self, value: &Expr, span: Span, want: Want) -> Typed {
        if self.arm.is_none() || !want.tail {
            return self.misplaced("finish", value, span);
        }
        let result = self.datum(value, "the value of `finish`");
        let term = self.add(Term::Finish(result.term), span);
        let does = self.behaviours.seq([result.does, Behaviour::FINISH]);
        if let Some(arm) = &mut self.arm {
            arm.finishes.push((result, value.span));
        }
        Typed { does, ..Typed::pure("T-Finish", term, Type::Never) }
    }

    /// Reports an arm that ends in a plain value.
    pub(super) fn unfinished_arm(&mut self, typed: Typed, span: Span) -> Typed {
        if !typed.ty.is_broken() {
            let hint = match self.arm.as_ref().and_then(|arm| arm.resumes.as_ref()) {
                Some(_) => {
                    "write `resume value` to answer the action, or `finish value` to leave the `handle`"
                }
                None => "write `finish value` to leave the `handle`",
            };
            self.error("E133", span, "an arm must end in `resume`, `finish` or a failure", hint);
        }
        Typed { ty: Type::Broken, ..typed }
    }

    /// An arm for an agent answers for its copies too, which may be made after the handler.
    pub(super) fn answer_copies(&mut self) {
        let mut copies: HashMap<ActionId, Vec<ActionId>> = HashMap::new();
        for (id, action) in (0..).map(ActionId).zip(&self.program.actions) {
            if let Some(&first) = self.actions.get(&action.name).filter(|&&first| first != id) {
                copies.entry(first).or_default().push(id);
            }
        }
        for (term, _) in &mut self.program.terms {
            let Term::Handle { arms, .. } = term else { continue };
            let for_copies = arms.iter().flat_map(|arm| {
                let copies =
                    arm.action.and_then(|action| copies.get(&action)).into_iter().flatten();
                copies.map(|&copy| Arm { action: Some(copy), ..arm.clone() })
            });
            *arms = arms.iter().cloned().chain(for_copies).collect();
        }
    }
}
