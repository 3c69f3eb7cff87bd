//! Actions and handlers, in the reference evaluator.

use redexa_core::syntax::ast::{Expr, ExprKind, HandlerRef, ItemKind};
use redexa_core::value::Value;

use super::{Env, Evaluated, Evaluator, Exit, Val, bind, error};
use crate::host::Answer;

impl<'a> Evaluator<'a> {
    pub(super) fn handle(
        &mut self,
        body: &'a Expr,
        with: &'a HandlerRef,
        env: &Env<'a>,
    ) -> Evaluated<'a> {
        let arms = match with {
            HandlerRef::Inline(arms) => arms,
            HandlerRef::Named(name) => match self.item(&name.text) {
                Some(ItemKind::Handler(arms)) => arms,
                _ => panic!("no such handler"),
            },
        };
        self.handles += 1;
        let this = self.handles;
        self.handlers.push((this, arms, env.clone()));
        let result = self.eval(body, env);
        self.handlers.pop();
        match (result, arms.iter().find(|arm| arm.action.text == "fail")) {
            (Err(Exit::Finish(Some(handle), value)), _) if handle == this => Ok(value),
            (Err(Exit::Error { kind, beyond }), _) if beyond == Some(this) => Err(error(&kind)),
            (Err(Exit::Error { kind, beyond: None }), Some(arm)) => {
                let mut env = env.clone();
                let failure = Value::record([("kind", kind.into()), ("message", "".into())]);
                bind(&arm.params[0], Val::Data(failure), &mut env);
                match self.eval(&arm.body, &env) {
                    Err(Exit::Finish(None, value)) => Ok(value),
                    other => other,
                }
            }
            (other, _) => other,
        }
    }

    pub(super) fn perform(&mut self, action: &str, argument: Value) -> Result<Value, Exit<'a>> {
        let answered =
            self.handlers.iter().enumerate().rev().find_map(|(at, (handle, arms, env))| {
                Some((at, *handle, arms.iter().find(|arm| arm.action.text == action)?, env.clone()))
            });
        self.trace.push((action.into(), argument.clone(), answered.is_some()));
        let result = if let Some((at, handle, arm, mut env)) = answered {
            let inner = self.handlers.split_off(at);
            bind(&arm.params[0], Val::Data(argument.clone()), &mut env);
            let exit = self.eval(&arm.body, &env).err().unwrap();
            self.handlers.extend(inner);
            match exit {
                Exit::Resume(value) => value.data(),
                Exit::Finish(to, value) => return Err(Exit::Finish(to.or(Some(handle)), value)),
                Exit::Error { kind, beyond } => {
                    return Err(Exit::Error { kind, beyond: beyond.or(Some(handle)) });
                }
            }
        } else {
            self.commit(action, &argument)?
        };
        match action {
            "approve" if result == true.into() => Ok(argument),
            "approve" => Err(error("rejected")),
            _ => Ok(result),
        }
    }

    fn commit(&mut self, action: &str, argument: &Value) -> Result<Value, Exit<'a>> {
        let field = |name| argument.field(name).unwrap().clone();
        match action {
            "chat.read" | "chat.append" => Ok(Value::Unit),
            "trust" => Ok(field("value")),
            "rate" if argument.as_i64() > Some(3) => Err(error("invalid_argument")),
            "prefs.get" => {
                Ok(self.prefs.get(&field("key").to_text()).cloned().unwrap_or(field("default")))
            }
            "prefs.set" => {
                self.prefs.insert(field("key").to_text(), field("value"));
                Ok(Value::Unit)
            }
            _ if matches!(self.item(action), Some(ItemKind::Agent { .. })) => {
                self.converse(action, argument)
            }
            _ => match self.ask(action) {
                Answer::Value(value) => Ok(value),
                _ => Err(error("tool_failed")),
            },
        }
    }

    fn converse(&mut self, agent: &str, input: &Value) -> Result<Value, Exit<'a>> {
        let (mut repairs, mut turns) =
            (self.setting(agent, "repairs"), self.setting(agent, "max_steps"));
        loop {
            match self.ask(agent) {
                Answer::Value(value) => return Ok(value),
                Answer::Failure => return Err(error("model_failed")),
                Answer::Nonsense if repairs == 0 => return Err(error("invalid_output")),
                Answer::Nonsense => repairs -= 1,
                Answer::Tools(_) if turns == 1 => return Err(error("max_steps")),
                Answer::Tools(calls) => {
                    turns -= 1;
                    for (tool, argument) in calls {
                        // A tool's own failure goes back to the model.
                        match self.perform(tool, argument) {
                            Ok(_) | Err(Exit::Error { beyond: None, .. }) => {}
                            Err(exit) => return Err(exit),
                        }
                    }
                }
            }
            self.trace.push((agent.into(), input.clone(), false));
        }
    }

    fn ask(&mut self, action: &str) -> Answer {
        self.calls += 1;
        self.host.answer(action, &(self.calls - 1).to_string())
    }

    fn setting(&self, agent: &str, name: &str) -> i64 {
        let Some(ItemKind::Agent { settings, .. }) = self.item(agent) else { panic!("no agent") };
        match settings.iter().find(|it| it.name.text == name).map(|it| &it.value.kind) {
            Some(ExprKind::Literal(Value::Int(count))) => *count,
            _ => 1,
        }
    }
}
