//! The return rules: delivering a value to the innermost frame.

use alloc::format;
use alloc::vec::Vec;

use super::census::SLOT_BYTES;
use super::eval::{bind, within_limits};
use super::thread::{Attempt, Control, Frame, ThreadId};
use super::{Error, Machine, Moved, Plan, Rule, Stepped, excerpt};
use crate::library::Builtin;
use crate::model::{Message, Role};
use crate::program::{Term, find_label};
use crate::value::{TermId, Text, Value};

impl Machine {
    pub(super) fn ret(&mut self, plan: &Plan, id: ThreadId, frame: Frame, value: Value) -> Stepped {
        let (thread, at) = (&mut self.threads[id], frame.term());
        let is_true = matches!(value, Value::Bool(true));
        let (rule, control) = match (frame, &plan.program[at]) {
            (Frame::Comp { env, next, .. }, Term::Compose(stages)) => {
                // The last stage gets no frame, so a tail call runs in constant space.
                if next as usize + 1 < stages.len() {
                    thread.frames.push(Frame::Comp { term: at, env: env.clone(), next: next + 1 });
                }
                thread.env = env;
                (Rule::CompRet, Control::Apply(stages[next as usize], value))
            }
            (Frame::Choose { env, input, .. }, Term::If { then, otherwise, .. }) => {
                thread.env = env;
                (Rule::IfRet, Control::Apply(if is_true { *then } else { *otherwise }, input))
            }
            (Frame::Choose { env, input, .. }, Term::Route { routes, default, .. }) => {
                thread.env = env;
                (Rule::RouteRet, Control::Apply(route(routes, *default, &value)?, input))
            }
            (Frame::Until { value, .. }, _) if is_true => (Rule::LoopBase, Control::Return(value)),
            (Frame::Until { env, value, index, .. }, Term::Loop { body, .. }) => {
                thread.frames.push(Frame::Loop { term: at, env: env.clone(), index });
                thread.env = env;
                (Rule::Loop, Control::Apply(*body, value))
            }
            (Frame::Loop { env, index, .. }, _) => {
                thread.env = env;
                (Rule::LoopRet, Control::Iterate(at, value, index + 1))
            }
            (Frame::Guard(attempt), Term::Guard { test, .. }) => {
                thread.env = attempt.env.clone();
                thread.frames.push(Frame::Test(attempt, value.clone().into()));
                (Rule::GuardTest, Control::Apply(*test, value))
            }
            (Frame::Test(_, result), _) if is_true => (Rule::GuardOk, Control::Return(*result)),
            (Frame::Test(attempt, result), _) => {
                return self.retry(plan, id, attempt, || {
                    format!("the last result was {}", excerpt(&result))
                });
            }
            (Frame::Recall { env, input, .. }, Term::Memory(body, region, _)) => {
                let outer = thread.context.histories.clone();
                let entries = value.as_list().into_iter().flat_map(|list| list.iter());
                thread.context.histories.recall(*region, entries.map(message).collect());
                thread.frames.push(Frame::Memory { term: at, input: input.clone(), outer });
                thread.env = env;
                (Rule::Mem, Control::Apply(*body, input))
            }
            (Frame::Memory { input, outer, .. }, Term::Memory(_, region, taken)) => {
                thread.context.histories = outer;
                thread.frames.push(Frame::Remember { term: at, result: value.clone() });
                let input = taken.conform(input.clone()).unwrap_or(input);
                let exchange = Value::record([("input", input), ("output", value)]);
                let moved = self.perform(plan, id, at, plan.program[*region].write, exchange)?;
                return Ok(Moved { rule: Rule::MemRet, ..moved });
            }
            (Frame::Remember { result, .. }, _) => (Rule::Leave, Control::Return(result)),
            (Frame::Args { env, done, .. }, _) => {
                thread.env = env;
                thread.operands.push(value);
                return self.gather(plan, id, at, done + 1);
            }
            (Frame::Bind { env, .. }, Term::Let { pattern, body, .. }) => {
                thread.env = bind(pattern, &value, env)
                    .ok_or_else(|| Error::stuck("a value that fits the `let`"))?;
                (Rule::Let, Control::Eval(*body))
            }
            (Frame::Bind { env, .. }, Term::Branch { then, otherwise, .. }) => {
                thread.env = env;
                (Rule::Case, Control::Eval(if is_true { *then } else { *otherwise }))
            }
            (Frame::Bind { env, .. }, Term::Match(_, arms)) => {
                let arm = arms
                    .iter()
                    .find_map(|(pattern, body)| Some((bind(pattern, &value, env.clone())?, *body)));
                let body;
                (thread.env, body) = arm.ok_or_else(|| Error::stuck("a value that fits an arm"))?;
                // A pattern may copy the rest of a list.
                self.draw(value.as_list().map_or(0, |items| items.len() * SLOT_BYTES));
                (Rule::Case, Control::Eval(body))
            }
            (Frame::Define { .. }, Term::Global(global)) => {
                self.globals.insert(*global, Ok(value.clone()));
                (Rule::Let, Control::Return(value))
            }
            (Frame::Main(_, input), _) => {
                let Value::Closure(main) = value else {
                    return Err(Error::stuck("a function as `main`"));
                };
                thread.env = main.env.clone();
                (Rule::App, Control::Apply(main.term, input))
            }
            (Frame::Each(mut each), _) => {
                match (each.builtin, &mut each.result) {
                    (Builtin::Map, Value::List(list)) => list.push(value),
                    (Builtin::Filter, Value::List(list)) if is_true => {
                        each.items
                            .get(each.index)
                            .into_iter()
                            .for_each(|item| list.push(item.clone()));
                    }
                    (Builtin::Fold, result) => *result = value,
                    _ => {}
                }
                each.result = within_limits(each.result)?;
                each.index += 1;
                return thread.next_item(each);
            }
            (Frame::Prompt { input, system, .. }, _) => {
                let (text, system) = (value.to_text(), system.map(|system| *system));
                return match system {
                    None => self.open_conversation(plan, id, at, input, Some((Some(text), None))),
                    Some(system) => {
                        self.open_conversation(plan, id, at, input, Some((system, Some(text))))
                    }
                };
            }
            (Frame::Handle { handler, .. }, _) => {
                thread.context = self.handlers.remove(handler).outer;
                (Rule::Leave, Control::Return(value))
            }
            (Frame::Scope { scope, .. }, _) => {
                self.leave_scope(plan, id, scope)?;
                (Rule::Leave, Control::Return(value))
            }
            (Frame::Approval { action, .. }, _) => {
                thread.mark_approved();
                return self.perform(plan, id, at, action, value);
            }
            (Frame::ToolCall(_), _) => (Rule::Turn, Control::Return(thread.tell_model(Ok(value))?)),
            _ => return Err(Error::stuck("a frame that fits its term")),
        };
        self.threads[id].control = control;
        Ok(rule.at(at))
    }

    /// Ends a guard's failed attempt, with another if it may.
    pub(super) fn retry(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        mut attempt: Attempt,
        why: impl FnOnce() -> alloc::string::String,
    ) -> Stepped {
        let (thread, at) = (&mut self.threads[id], attempt.term);
        let Term::Guard { body, retries, .. } = plan.program[at] else {
            return Err(Error::stuck("a guard"));
        };
        if attempt.retries > 0 && thread.irreversible == attempt.irreversible {
            attempt.retries -= 1;
            (thread.control, thread.env) =
                (Control::Apply(body, attempt.input.clone()), attempt.env.clone());
            thread.frames.push(Frame::Guard(attempt));
            return Ok(Rule::GuardRetry.at(at));
        }
        let message = match (attempt.retries, retries) {
            (0, 0) => format!("the guard's only attempt failed: {}", why()),
            (0, _) => {
                format!("all {} attempts of the guard failed: {}", u64::from(retries) + 1, why())
            }
            _ => format!(
                "the guard failed, and a retry would repeat an irreversible call: {}",
                why()
            ),
        };
        self.raise(id, at, Error::new("guard_failed", message));
        Ok(Rule::GuardFail.at(at))
    }
}

fn route(
    routes: &[(Text, TermId)],
    default: Option<TermId>,
    reply: &Value,
) -> Result<TermId, Error> {
    let labels = routes.iter().map(|(label, _)| label);
    let chosen = find_label(&reply.to_text(), labels.clone()).map(|index| routes[index].1);
    chosen.or(default).ok_or_else(|| {
        let labels: Vec<_> = labels.map(|label| format!("`{label}`")).collect();
        let message =
            format!("the reply {} names none of the routes {}", excerpt(reply), labels.join(", "));
        Error::new("no_route", message)
    })
}

/// A message of a history. Only the model's own are not the user's, so a store can't speak as the system.
fn message(stored: &Value) -> Message {
    let is_assistant = stored.field("role").and_then(Value::as_str) == Some("assistant");
    let content = stored.field("content").map(Value::to_text).unwrap_or_default();
    Message::new(if is_assistant { Role::Assistant } else { Role::User }, content)
}
