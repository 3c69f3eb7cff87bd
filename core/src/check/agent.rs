//! Agents: declared ones, `Lam`, and the copies that a `Route` tells its labels.

use alloc::boxed::Box;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::function::signature;
use super::names::{DefinitionKind, Local};
use super::trust::{StepKind, Taint};
use super::{Checker, Demand, Typed};
use crate::program::{Action, ActionId, ActionKind, Agent, Pattern, Prompt, TagId, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Item, Name, Setting, TypeExpr};
use crate::types::{Field, Function, Note, Type};
use crate::value::{TermId, Text, Value};

const SETTINGS: [&str; 11] = [
    "model",
    "system",
    "user",
    "tools",
    "max_steps",
    "max_tool_calls",
    "max_tokens",
    "max_input_bytes",
    "temperature",
    "repairs",
    "timeout",
];

fn model_action(name: Text, agent: Agent, input: Type, output: Type, span: Span) -> Action {
    let (kind, tags) = (ActionKind::Model(Arc::new(agent)), [TagId::LLM].into());
    Action { name, kind, tags, input, output, span }
}

impl Checker<'_> {
    pub(super) fn agent(
        &mut self,
        item: &Item,
        ty: Option<&TypeExpr>,
        settings: &[Setting],
    ) -> ActionId {
        let (input, output) = match ty {
            Some(written) => {
                let (input, output) = self.action_type(written, "an agent");
                self.unhidden(&input, written.span, "an agent's input");
                (input, output)
            }
            None => (Type::Str, Type::Str),
        };
        let mut agent = Agent { description: item.doc.clone(), ..Agent::default() };
        let mut max_tool_calls = None;
        let judgements = self.judgements.len();
        for Setting { name, value } in settings {
            let what = &["`", &name.text, "`"].concat();
            match name.text.as_str() {
                "model" => agent.model = self.text(value, what),
                "system" => agent.system = Some(self.prompt(value, &input, true)),
                "user" => agent.user = Some(self.prompt(value, &input, false)),
                "tools" => agent.tools = self.tools(value),
                "max_steps" => {
                    agent.max_steps = if self.is_unbounded(value) {
                        Agent::UNBOUNDED
                    } else {
                        self.count(value, what, 1)
                    };
                }
                "max_tool_calls" => max_tool_calls = Some(self.count(value, what, 0)),
                "max_tokens" => agent.max_tokens = self.count(value, what, 1),
                "max_input_bytes" => agent.max_input_bytes = Some(self.count(value, what, 1)),
                "temperature" => agent.temperature = self.amount(value, what, true),
                "repairs" => agent.repairs = self.count(value, what, 0),
                "timeout" => agent.timeout = self.amount(value, what, false),
                _ => self.unknown_setting(name, "an agent", &SETTINGS),
            }
        }
        self.judgements.truncate(judgements);
        agent.max_tool_calls = max_tool_calls.unwrap_or(agent.max_steps.saturating_mul(4));
        self.declare_action(model_action(
            item.name.text.clone(),
            agent,
            input,
            output,
            item.name.span,
        ))
    }

    /// A message, which may be written in terms of the agent's `input`.
    fn prompt(&mut self, expr: &Expr, input: &Type, system: bool) -> Prompt {
        let first = self.program.terms.len();
        let symbol = self.symbol("input", expr.span);
        let trail = self.step(StepKind::Parameter, "input".into(), expr.span, None);
        let taint = Taint::argument(self.depth, trail);
        self.locals.push("input".into(), Local { symbol, ty: input.clone(), taint, known: None });
        self.depth += 1;
        let text = self.message(expr, system);
        self.depth -= 1;
        self.locals.truncate(0);
        self.pure(
            text.does,
            expr.span,
            format_args!("a prompt"),
            "make the call first, and pass its result in the agent's input",
        );
        if let Some(Value::Str(text)) = text.known {
            self.discard_terms(first);
            return Prompt::Fixed(text);
        }
        let template =
            self.add(Term::Lambda(Box::new([Pattern::Bind(symbol)]), text.term), expr.span);
        self.index(template, first);
        Prompt::Template(template)
    }

    fn message(&mut self, expr: &Expr, system: bool) -> Typed {
        if !system {
            return self
                .check(expr, &Demand::new(&Type::Str, format_args!("a user message must be")));
        }
        let by = format_args!("a system prompt must be");
        let text = self.check(expr, &Demand::new(&Type::Str, by));
        self.fit(text, &Demand::new(&Type::Str.noted(Note::Trusted), by), expr.span)
    }

    fn tools(&mut self, list: &Expr) -> Vec<ActionId> {
        let name = |item: &Expr| match &item.kind {
            ExprKind::Name(text) => Some(Name { text: text.clone(), span: item.span }),
            _ => None,
        };
        let names: Option<Vec<Name>> = match &list.kind {
            ExprKind::List(items) => items.iter().map(name).collect(),
            ExprKind::Broken => Some(Vec::new()),
            _ => None,
        };
        let Some(names) = names else {
            self.error(
                "E124",
                list.span,
                "`tools` must be a list of tools' names",
                "write `tools: [search, fetch]`",
            );
            return Vec::new();
        };
        self.distinct(&names, "listed");
        names.iter().filter_map(|name| self.callable_tool(name)).collect()
    }

    fn callable_tool(&mut self, Name { text, span }: &Name) -> Option<ActionId> {
        match self.definition(text) {
            Some(&DefinitionKind::Action(_, tool))
                if matches!(self.program[tool].kind, ActionKind::Tool(_)) =>
            {
                let Action { input, output, .. } = &self.program[tool];
                let (input, output) = (input.clone(), output.clone());
                if input.holds_secret() || input.holds_trusted() {
                    let needs =
                        if input.holds_secret() { "a `Secret`" } else { "a `Trusted` value" };
                    let message = format!("a model cannot call `{text}`, which takes {needs}");
                    self.error(
                        "E303",
                        *span,
                        message,
                        "call it from a flow, or declare a tool without that part",
                    );
                }
                self.mention(
                    *span,
                    &Type::function(signature(input, output)),
                    self.defined_at(text),
                );
                return Some(tool);
            }
            Some(DefinitionKind::Broken) => {}
            Some(_) => {
                let hint =
                    "a model can call only tools; to hand over to an agent, use `Route` or `>>`";
                self.error("E105", *span, format!("`{text}` is not a tool"), hint);
            }
            None => self.unknown_value(text, *span, "tool"),
        }
        None
    }

    /// A tool or an agent, which `term` names at `span`.
    pub(super) fn action(&mut self, id: ActionId, term: TermId, span: Span) -> Typed {
        let Action { name, kind, input, output, .. } = &self.program[id];
        let (rule, step) = match kind {
            ActionKind::Model(_) => ("T-Lam", StepKind::Reply),
            _ => ("T-Tool", StepKind::Result),
        };
        let (name, function) = (name.clone(), signature(input.clone(), output.clone()));
        let behaviour = self.behaviours.action(id, term, span);
        let ty = Type::function(Function { behaviour, passes: false, ..function });
        Typed { taint: self.source(step, name, span), ..Typed::pure(rule, term, ty) }
    }

    /// A copy of a `Str` agent that is told the labels which it classifies for.
    pub(super) fn labelled(&mut self, id: ActionId, labels: &[Text], span: Span) -> Option<Typed> {
        let action = &self.program[id];
        let ActionKind::Model(agent) = &action.kind else { return None };
        if labels.is_empty() || *action.output.bare() != Type::Str {
            return None;
        }
        let kind =
            ActionKind::Model(Arc::new(Agent { labels: labels.into(), ..Agent::clone(agent) }));
        let copy = self.declare_action(Action { kind, ..action.clone() });
        let term = self.program.agent(copy);
        self.program.terms[term.0 as usize].1 = span;
        Some(self.action(copy, term, span))
    }

    /// `Lam("name", prompt)`, or `Lam("name", prompt, "model")`.
    pub(super) fn inline_agent(
        &mut self,
        name: &Expr,
        prompt: &Expr,
        model: Option<&Expr>,
        span: Span,
        labels: &[Text],
    ) -> Typed {
        let title = self.text(name, "the name of a `Lam`");
        let first = self.program.terms.len();
        let system = self.message(prompt, true);
        let model = model.and_then(|model| self.text(model, "the model of a `Lam`"));
        let Some(title) = title else { return self.broken(span) };
        let mut agent = Agent { model, labels: labels.into(), ..Agent::default() };
        let mut input = Type::Str;
        if let Some(Value::Str(text)) = &system.known {
            self.discard_terms(first);
            agent.system = Some(Prompt::Fixed(text.clone()));
        } else {
            // A prompt that is worked out during the run travels with the input.
            agent.system = Some(self.field_prompt("system", prompt.span));
            agent.user = Some(self.field_prompt("input", prompt.span));
            input = Type::record(
                ["system", "input"].map(|name| Field::required(name, Type::Str)),
                true,
            );
        }
        let namesake = self.actions.get(&title).map(|&first| &self.program[first]);
        let differs = |other: &&Action| {
            !matches!(other.kind, ActionKind::Model(_))
                || other.input != input
                || other.output != Type::Str
        };
        if let Some(other) = namesake.filter(differs) {
            self.duplicate(&Name { text: title.clone(), span: name.span }, "defined", other.span);
        }
        let action = self.declare_action(model_action(title, agent, input, Type::Str, span));
        let term = self.add(Term::Perform(action), span);
        let typed = self.action(action, term, span);
        if system.known.is_some() { typed } else { self.supply_prompt(typed, system, span) }
    }

    /// `\request. request.name`
    fn field_prompt(&mut self, name: &str, span: Span) -> Prompt {
        let symbol = self.symbol("request", span);
        let request = self.add(Term::Var(0), span);
        let field = self.add(Term::Field(request, name.into()), span);
        Prompt::Template(self.add(Term::Lambda(Box::new([Pattern::Bind(symbol)]), field), span))
    }

    /// `let system = … in \input. agent({ system, input })`
    fn supply_prompt(&mut self, agent: Typed, system: Typed, span: Span) -> Typed {
        let Some(function) = agent.ty.as_function() else { return agent };
        let ty = Type::function(Function { params: [Type::Str].into(), ..function.clone() });
        let symbols = ["system", "input"].map(|name| (name, self.symbol(name, span)));
        let members =
            symbols.map(|(name, symbol)| (Some(name.into()), self.variable(symbol, span)));
        let request = self.add(Term::Record(Box::new(members)), span);
        let call = self.add(Term::Call(agent.term, Box::new([request])), span);
        let body = self.add(Term::Lambda(Box::new([Pattern::Bind(symbols[1].1)]), call), span);
        let pattern = Pattern::Bind(symbols[0].1);
        let term = self.add(Term::Let { pattern, value: system.term, body }, span);
        Typed { term, ty, does: system.does, ..agent }
    }
}
