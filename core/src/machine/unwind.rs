//! Handlers' arms, and everything that discards frames: errors, `finish` and cancellation.

use alloc::boxed::Box;

use super::eval::bind;
use super::thread::{Arm, Control, Exit, Frame, Installed, Request, ThreadId};
use super::{Error, Machine, Plan, Rule, Stepped};
use crate::program::{self, ActionId, Term};
use crate::value::{TermId, Value};

/// The arm of a handler for an action, or for `fail`.
pub(super) fn arm_for<'a>(
    plan: &'a Plan,
    handler: &Installed,
    action: Option<ActionId>,
) -> Option<&'a program::Arm> {
    let Term::Handle { arms, .. } = &plan.program[handler.term] else { return None };
    // A classifier has a copy for each `Route`, so actions are told apart by name.
    let name = |action: Option<ActionId>| action.map(|action| &plan.program[action].name);
    arms.iter().find(|arm| name(arm.action) == name(action))
}

impl Machine {
    /// The handlers around a thread, innermost first.
    pub(super) fn handlers_of(&self, id: ThreadId) -> impl Iterator<Item = (usize, &Installed)> {
        let at = |handler: Option<u32>| {
            handler.map(|handler| (handler as usize, &self.handlers[handler as usize]))
        };
        core::iter::successors(at(self.threads[id].context.handler), move |(_, inner)| {
            at(inner.outer.handler)
        })
    }

    /// Runs an arm above the thread's frames, in the context around its handler.
    pub(super) fn start_arm(
        &mut self,
        id: ThreadId,
        handler: Installed,
        arm: &program::Arm,
        argument: &Value,
        answers: Option<(usize, Request)>,
    ) -> Result<(), Error> {
        let thread = &mut self.threads[id];
        thread.env = bind(&arm.pattern, argument, handler.env)
            .ok_or_else(|| Error::stuck("an argument that fits the arm"))?;
        let term = answers.as_ref().map_or(handler.term, |(_, request)| request.term);
        let context = core::mem::replace(&mut thread.context, handler.outer);
        thread.frames.push(Frame::Arm(Box::new(Arm {
            term,
            answers,
            context,
            conversation: thread.conversation.take(),
        })));
        thread.control = Control::Eval(arm.body);
        Ok(())
    }

    /// `resume` or `finish`, which stand in tail position, so that the arm's frame is the innermost.
    pub(super) fn end_arm(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        at: TermId,
        value: Value,
    ) -> Stepped {
        let thread = &mut self.threads[id];
        let Some(Frame::Arm(arm)) = thread.frames.pop() else {
            return Err(Error::stuck("an arm to end"));
        };
        (thread.context, thread.conversation) = (arm.context, arm.conversation);
        thread.control = match (&plan.program[at], arm.answers) {
            (Term::Resume(_), Some((_, request))) => {
                self.resume(plan, id, request, value)?;
                return Ok(Rule::Resume.at(at));
            }
            (_, Some((handler, _))) => Control::Unwind(Exit::Finish(handler, value).into()),
            (_, None) => Control::Return(value),
        };
        Ok(Rule::Finish.at(at))
    }

    /// Discards frames up to the first that takes the exit, or else ends the thread.
    pub(super) fn unwind(&mut self, plan: &Plan, id: ThreadId, mut exit: Exit) -> Stepped {
        while let Some(frame) = self.threads[id].frames.pop() {
            let (thread, at) = (&mut self.threads[id], frame.term());
            exit = match (frame, exit) {
                (Frame::Guard(attempt), Exit::Error(error))
                    if matches!(&*error.kind, "guard_failed" | "invalid_output") =>
                {
                    return self.retry(plan, id, attempt, || error.message);
                }
                (Frame::ToolCall(_), Exit::Error(error)) if error.kind != "limit" => {
                    thread.control = Control::Return(thread.tell_model(Err(error))?);
                    return Ok(Rule::Catch.at(at));
                }
                (Frame::Handle { handler, .. }, exit) => {
                    let installed = self.handlers.remove(handler);
                    thread.context = installed.outer.clone();
                    match (exit, arm_for(plan, &installed, None)) {
                        (Exit::Finish(target, value), _) if target == handler => {
                            thread.control = Control::Return(value);
                            return Ok(Rule::Leave.at(at));
                        }
                        (Exit::Escape(target, error), _) if target == handler => Exit::Error(error),
                        (Exit::Error(error), Some(arm)) => {
                            self.start_arm(id, installed, arm, &error.to_value(), None)?;
                            return Ok(Rule::Catch.at(at));
                        }
                        (exit, _) => exit,
                    }
                }
                (Frame::Arm(arm), exit) => {
                    (thread.context, thread.conversation) = (arm.context, arm.conversation);
                    match (exit, arm.answers) {
                        (Exit::Error(error), Some((handler, _))) => Exit::Escape(handler, error),
                        (exit, _) => exit,
                    }
                }
                (Frame::Scope { scope, .. }, mut exit) => {
                    let unmet = self.leave_scope(plan, id, scope);
                    if let (Err(unmet), Exit::Error(error) | Exit::Escape(_, error)) =
                        (unmet, &mut exit)
                    {
                        error.message =
                            alloc::format!("{}; also, {}", error.message, unmet.message);
                    }
                    exit
                }
                (Frame::Define { irreversible, .. }, exit)
                    if let Term::Global(global) = plan.program[at] =>
                {
                    let failure = match &exit {
                        Exit::Error(error) => Some(error.clone()),
                        _ => (thread.irreversible > irreversible).then(|| {
                            let cause = "this value was cancelled after an irreversible call";
                            Error::new("failed", cause)
                        }),
                    };
                    self.globals.extend(failure.map(|error| (global, Err(error.into()))));
                    exit
                }
                (Frame::Memory { outer, .. }, exit) => {
                    thread.context.histories = outer;
                    exit
                }
                (Frame::Args { done, .. }, exit) => {
                    thread.operands.truncate(thread.operands.len() - done as usize);
                    exit
                }
                (_, exit) => exit,
            };
        }
        if id != 0 {
            return self.end_branch(plan, id, Err(exit));
        }
        let mut error = match (self.fatal.as_deref().cloned(), exit) {
            (Some(error), _) | (None, Exit::Error(error)) => error,
            _ => Error::stuck("a handler to finish"),
        };
        if let Err(unmet) = self.unmet_in(plan, 0) {
            error.message = alloc::format!("{}; also, {}", error.message, unmet.message);
        }
        self.result = Some(Err(error));
        Ok(Rule::Raise.at(plan.program.main))
    }

    /// A value reaches the end of a thread's frames.
    pub(super) fn end(&mut self, plan: &Plan, id: ThreadId, value: Value) -> Stepped {
        if id != 0 {
            return self.end_branch(plan, id, Ok(value));
        }
        self.result = Some(self.unmet_in(plan, 0).map(|()| value));
        Ok(Rule::Halt.at(plan.program.main))
    }
}
