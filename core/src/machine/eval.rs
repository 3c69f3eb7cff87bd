//! Rules for expressions: variables, data, `let`, `match` and calls.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::census::weight;
use super::thread::{Control, Each, Frame, Installed, Thread, ThreadId};
use super::{Error, Machine, Plan, Rule, Stepped};
use crate::library::Builtin;
use crate::program::{Pattern, Term};
use crate::value::{Closure, Env, List, MAX_BYTES, TOO_LARGE, TermId, Text, Value};

/// The part of a term that is evaluated in that place, for terms that evaluate all their parts first.
pub(super) fn part(term: &Term, index: usize) -> Option<TermId> {
    match term {
        Term::Call(function, _) if index == 0 => Some(*function),
        Term::Call(_, arguments) => arguments.get(index - 1).copied(),
        Term::Generic(_, parts) | Term::Template(parts) | Term::List(parts) => {
            parts.get(index).copied()
        }
        Term::Record(members) => members.get(index).map(|(_, value)| *value),
        Term::Field(only, _) | Term::Fail(only) | Term::Resume(only) | Term::Finish(only) => {
            (index == 0).then_some(*only)
        }
        _ => None,
    }
}

/// Extends `env` with a pattern's variables, if the value fits the pattern.
pub(super) fn bind(pattern: &Pattern, value: &Value, env: Env) -> Option<Env> {
    match pattern {
        Pattern::Wildcard => Some(env),
        Pattern::Bind(name) => Some(env.bind(*name, value.clone())),
        Pattern::Equal(expected) => (expected == value).then_some(env),
        Pattern::Typed(inner, ty) => ty.admits(value).then(|| bind(inner, value, env))?,
        Pattern::List(front, rest) => {
            let list = value.as_list()?;
            if list.len() < front.len() || (rest.is_none() && list.len() > front.len()) {
                return None;
            }
            let env = bind_each(front, list, env)?;
            match rest.as_deref() {
                None | Some(Pattern::Wildcard) => Some(env),
                Some(rest) => bind(rest, &list.iter().skip(front.len()).cloned().collect(), env),
            }
        }
        Pattern::Record(fields) => {
            let Value::Record(record) = value else { return None };
            fields.iter().try_fold(env, |env, (name, optional, inner)| {
                bind(inner, record.get(name).or(optional.then_some(&Value::Unit))?, env)
            })
        }
    }
}

pub(super) fn bind_each(patterns: &[Pattern], values: &List, env: Env) -> Option<Env> {
    patterns
        .iter()
        .zip(values.iter())
        .try_fold(env, |env, (pattern, value)| bind(pattern, value, env))
}

/// The value, unless it is past the limits on values.
pub(super) fn within_limits(value: Value) -> Result<Value, Error> {
    if value.fits() { Ok(value) } else { Err(too_large()) }
}

pub(super) fn too_large() -> Error {
    Error::new("too_large", TOO_LARGE)
}

impl Machine {
    pub(super) fn eval(&mut self, plan: &Plan, id: ThreadId, at: TermId) -> Stepped {
        let term = &plan.program[at];
        if let Some(value) = self.atom(plan, at, &self.threads[id].env) {
            self.threads[id].control = Control::Return(value);
            return Ok(match term {
                Term::Const(_) => Rule::Const,
                Term::Var(_) | Term::Global(_) => Rule::Var,
                _ => Rule::Close,
            }
            .at(at));
        }
        let thread = &mut self.threads[id];
        match term {
            Term::Global(global) if let Some(Err(error)) = self.globals.get(global) => {
                self.raise(id, at, (**error).clone());
                Ok(Rule::Var.at(at))
            }
            Term::Global(global) => {
                thread.frames.push(Frame::Define { term: at, irreversible: thread.irreversible });
                (thread.control, thread.env) =
                    (Control::Eval(plan.program[*global].term), Env::default());
                Ok(Rule::Var.at(at))
            }
            Term::Let { value: first, .. }
            | Term::Branch { test: first, .. }
            | Term::Match(first, _) => {
                thread.frames.push(Frame::Bind { term: at, env: thread.env.clone() });
                thread.control = Control::Eval(*first);
                Ok(Rule::Arg.at(at))
            }
            Term::Handle { body, .. } => {
                let installed =
                    Installed { term: at, env: thread.env.clone(), outer: thread.context.clone() };
                let handler = self.handlers.insert(installed);
                thread.frames.push(Frame::Handle { term: at, handler });
                thread.context.handler = Some(handler as u32);
                thread.control = Control::Eval(*body);
                Ok(Rule::Handle.at(at))
            }
            Term::Scope(scope, body) => {
                thread.control = Control::Eval(*body);
                self.enter_scope(plan, id, at, *scope);
                Ok(Rule::Scope.at(at))
            }
            Term::Var(_) => Err(Error::stuck("a bound variable")),
            _ => self.gather(plan, id, at, 0),
        }
    }

    /// The value of a term that takes no step of its own when it is part of another.
    pub(super) fn atom(&self, plan: &Plan, at: TermId, env: &Env) -> Option<Value> {
        let close = |term, env| Some(Value::Closure(Arc::new(Closure { term, env })));
        match &plan.program[at] {
            Term::Const(value) => Some(value.clone()),
            Term::Var(index) => env.get(*index).cloned(),
            Term::Global(_) if plan.is_operand(at) => close(at, Env::default()),
            Term::Global(global) => match &plan.program[plan.program[*global].term] {
                Term::Const(value) => Some(value.clone()),
                _ => self.globals.get(global)?.as_ref().ok().cloned(),
            },
            term if term.is_function() => close(at, env.clone()),
            _ => None,
        }
    }

    /// Evaluates a term's parts from the one at `done`, and then the term.
    pub(super) fn gather(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        at: TermId,
        mut done: u32,
    ) -> Stepped {
        let term = &plan.program[at];
        while let Some(next) = part(term, done as usize) {
            // An operand is applied where it stands, so it needs no closure.
            let applied = done == 0 && matches!(term, Term::Call(..)) && plan.is_operand(next);
            let value = if applied {
                Some(Value::Unit)
            } else {
                self.atom(plan, next, &self.threads[id].env)
            };
            let thread = &mut self.threads[id];
            let Some(value) = value else {
                thread.frames.push(Frame::Args { term: at, env: thread.env.clone(), done });
                thread.control = Control::Eval(next);
                return Ok(Rule::Arg.at(at));
            };
            thread.operands.push(value);
            done += 1;
        }
        let thread = &mut self.threads[id];
        let base = thread.operands.len() - done as usize;
        if let Term::Resume(_) | Term::Finish(_) = term {
            let value = thread.operands.pop().unwrap_or_default();
            return self.end_arm(plan, id, at, value);
        }
        let stepped = thread.combine(plan, at, term, base);
        thread.operands.truncate(base);
        if let Control::Return(value) = &thread.control
            && !matches!(term, Term::Field(..) | Term::Generic(Builtin::Append | Builtin::At, _))
        {
            let made = weight(value);
            self.draw(made);
        }
        stepped
    }
}

impl Thread {
    /// The step of a term whose parts are the operands from `base` on.
    fn combine(&mut self, plan: &Plan, at: TermId, term: &Term, base: usize) -> Stepped {
        let parts = &mut self.operands[base..];
        let (rule, value) = match (term, parts) {
            (Term::Call(operand, _), [function, arguments @ ..]) => {
                let argument = match arguments {
                    [only] => core::mem::take(only),
                    several => several.iter_mut().map(core::mem::take).collect(),
                };
                let mut operand = *operand;
                if let Value::Closure(closure) = function {
                    (operand, self.env) = (closure.term, closure.env.clone());
                }
                self.control = Control::Apply(operand, argument);
                return Ok(Rule::App.at(at));
            }
            (
                Term::Generic(builtin @ (Builtin::Map | Builtin::Filter | Builtin::Fold), _),
                [Value::List(items), start @ .., Value::Closure(function)],
            ) => {
                let result = start.first().cloned().unwrap_or(Value::List(List::default()));
                let (items, function) = (items.clone(), function.clone());
                return self.next_item(
                    Each { term: at, builtin: *builtin, items, function, index: 0, result }.into(),
                );
            }
            (Term::Generic(builtin, _), arguments) => (
                Rule::Generic,
                plan.program
                    .apply(*builtin, arguments)
                    .map_err(|fault| Error::new(fault.kind, fault.message))?,
            ),
            (Term::Template(_), pieces) => {
                let mut text = Text::new();
                for piece in pieces.iter().map(Value::to_text) {
                    if text.len() + piece.len() > MAX_BYTES as usize {
                        return Err(too_large());
                    }
                    text.push_str(&piece);
                }
                (Rule::Data, text.into())
            }
            (Term::List(_), items) => (Rule::Data, items.iter_mut().map(core::mem::take).collect()),
            (Term::Record(members), values) => {
                let mut fields = Vec::with_capacity(members.len());
                for ((name, _), value) in members.iter().zip(values) {
                    match (name, core::mem::take(value)) {
                        (Some(name), value) => fields.push((name.clone(), value)),
                        (None, Value::Record(spread)) => {
                            fields.extend(
                                spread.iter().map(|(name, value)| (name.clone(), value.clone())),
                            );
                        }
                        (None, _) => return Err(Error::stuck("a record to spread")),
                    }
                }
                (Rule::Data, Value::Record(fields.into_iter().collect()))
            }
            (Term::Field(_, name), [record]) => {
                (Rule::Data, record.field(name).cloned().unwrap_or_default())
            }
            (Term::Fail(_), [message]) => {
                let kind = message.field("kind").and_then(Value::as_str).unwrap_or("failed");
                let message = message.field("message").unwrap_or(message);
                return Err(Error::new(kind, message.to_text().as_str()));
            }
            _ => return Err(Error::stuck("a term with its parts")),
        };
        self.control = Control::Return(within_limits(value)?);
        Ok(rule.at(at))
    }

    /// Applies the function of a `map`, `filter` or `fold` to its next item, or ends it.
    pub(super) fn next_item(&mut self, mut each: alloc::boxed::Box<Each>) -> Stepped {
        let at = each.term;
        let Some(item) = each.items.get(each.index).cloned() else {
            self.control = Control::Return(each.result);
            return Ok(Rule::Generic.at(at));
        };
        let argument = match each.builtin {
            Builtin::Fold => [core::mem::take(&mut each.result), item].into_iter().collect(),
            _ => item,
        };
        (self.control, self.env) =
            (Control::Apply(each.function.term, argument), each.function.env.clone());
        self.frames.push(Frame::Each(each));
        Ok(Rule::Each.at(at))
    }
}
