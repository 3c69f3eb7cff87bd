//! The dispatch rules: applying a function term to its argument.

use super::eval::{bind, bind_each};
use super::thread::{Attempt, Control, Frame, ThreadId};
use super::{BoundHit, Error, Machine, Moved, Plan, Rule, Stepped};
use crate::program::{ActionKind, Term};
use crate::value::{Env, TermId, Value};

/// Follows names to the function term that they stand for, and leaves its environment in `env`.
#[inline]
pub(super) fn resolve(plan: &Plan, mut at: TermId, env: &mut Env) -> TermId {
    loop {
        (at, *env) = match &plan.program[at] {
            Term::Global(global) => (plan.program[*global].term, Env::default()),
            Term::Var(index) => match env.get(*index) {
                Some(Value::Closure(closure)) => (closure.term, closure.env.clone()),
                _ => return at,
            },
            _ => return at,
        };
    }
}

impl Machine {
    pub(super) fn apply(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        site: TermId,
        input: Value,
    ) -> Stepped {
        let thread = &mut self.threads[id];
        let at = resolve(plan, site, &mut thread.env);
        let env = || thread.env.clone();
        let (rule, frame, control) = match &plan.program[at] {
            Term::Perform(action) => {
                return match &plan.program[*action].kind {
                    ActionKind::Model(_) => self.open_conversation(plan, id, at, input, None),
                    _ => self.perform(plan, id, at, *action, input),
                };
            }
            Term::Lambda(params, body) => {
                let outer = core::mem::take(&mut thread.env);
                let inner = match &**params {
                    [only] => bind(only, &input, outer),
                    several => input.as_list().and_then(|inputs| bind_each(several, inputs, outer)),
                };
                thread.env =
                    inner.ok_or_else(|| Error::stuck("an argument that fits the parameter"))?;
                (Rule::Beta, None, Control::Eval(*body))
            }
            Term::Id => (Rule::Id, None, Control::Return(input)),
            term @ (Term::Fst | Term::Snd) => {
                let (rule, index) =
                    if let Term::Fst = term { (Rule::Fst, 0) } else { (Rule::Snd, 1) };
                let item = input.as_list().and_then(|pair| pair.get(index));
                (rule, None, Control::Return(item.ok_or_else(|| Error::stuck("a pair"))?.clone()))
            }
            Term::Compose(stages) => {
                let frame =
                    (stages.len() > 1).then(|| Frame::Comp { term: at, env: env(), next: 1 });
                let first = stages.first().ok_or_else(|| Error::stuck("a stage"))?;
                (Rule::Comp, frame, Control::Apply(*first, input))
            }
            term @ (Term::If { test: chooser, .. } | Term::Route { classifier: chooser, .. }) => {
                let rule = if let Term::If { .. } = term { Rule::If } else { Rule::Route };
                let frame = Frame::Choose { term: at, env: env(), input: input.clone() };
                (rule, Some(frame), Control::Apply(*chooser, input))
            }
            Term::Guard { body, retries, .. } => {
                let (retries, irreversible) = (*retries, thread.irreversible);
                let attempt =
                    Attempt { term: at, env: env(), input: input.clone(), retries, irreversible };
                (Rule::Guard, Some(Frame::Guard(attempt)), Control::Apply(*body, input))
            }
            Term::Memory(_, region, _) => {
                thread.frames.push(Frame::Recall { term: at, env: thread.env.clone(), input });
                return self.perform(plan, id, at, plan.program[*region].read, Value::Unit);
            }
            Term::Loop { .. } => return self.iterate(plan, id, at, input, 0),
            Term::Par(..) | Term::Map { .. } => return self.fork(plan, id, at, input),
            Term::Turn(agent, turn) => return self.turn(plan, id, at, *agent, *turn, input),
            _ => return Err(Error::stuck("a function")),
        };
        thread.frames.extend(frame);
        thread.control = control;
        Ok(rule.at(at))
    }

    /// Starts a round of a loop: the bound comes first, then the test.
    pub(super) fn iterate(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        at: TermId,
        value: Value,
        index: u64,
    ) -> Stepped {
        let Term::Loop { until, indexed, bound, .. } = plan.program[at] else {
            return Err(Error::stuck("a loop"));
        };
        let thread = &mut self.threads[id];
        if bound == Some(index) {
            thread.control = Control::Return(value);
            // An agent's own loops end in `max_steps` instead.
            if !matches!(plan.program[until], Term::Turn(..)) {
                self.note_bound(plan, at, index);
            }
            return Ok(Rule::LoopBound.at(at));
        }
        let argument = match indexed {
            true => [value.clone(), Value::Int(index as i64)].into_iter().collect(),
            false => value.clone(),
        };
        thread.frames.push(Frame::Until { term: at, env: thread.env.clone(), value, index });
        thread.control = Control::Apply(until, argument);
        Ok(Moved { rule: Rule::LoopTest, term: at, label: None })
    }

    fn note_bound(&mut self, plan: &Plan, at: TermId, bound: u64) {
        let span = plan.program.span(at);
        if self.bounds.iter().all(|hit| hit.span != span) {
            let named = plan.program.globals.iter().find(|global| global.term == at);
            let name = named.map_or("Loop".into(), |global| global.name.clone());
            self.bounds.push(BoundHit { name, bound, span });
        }
    }
}
