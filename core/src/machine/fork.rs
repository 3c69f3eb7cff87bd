//! Parallel branches: when they start, how they join, and how they are cancelled.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use super::census::{BRANCH_BYTES, SLOT_BYTES};
use super::eval::{part, within_limits};
use super::gate::each_scope;
use super::thread::{Control, Exit, Thread, ThreadId};
use super::unwind::arm_for;
use super::{Error, Machine, Plan, Position, Rule, Schedule, Stepped};
use crate::program::{ActionId, ActionKind, Term};
use crate::value::{Env, TermId, Value};

/// The most branches that are alive at once. The others start as these end.
const MAX_THREADS: usize = 1 << 16;

/// `PairLK` and `PairRK`: a fork that waits for its branches.
#[derive(Clone, Debug)]
pub(super) struct Forked {
    pub term: TermId,
    pub env: Env,
    pub input: Value,
    position: Position,
    pub results: Vec<Option<Value>>,
    pub started: u32,
    pub finished: u32,
    /// The thread of each branch that has started and not ended.
    pub running: BTreeMap<u32, u32>,
    pub can_start: bool,
    /// The first abrupt exit of a branch, which goes on once the others have ended.
    exit: Option<Exit>,
}

impl Machine {
    pub(super) fn fork(&mut self, plan: &Plan, id: ThreadId, at: TermId, input: Value) -> Stepped {
        let width = match (&plan.program[at], input.as_list()) {
            (Term::Par(branches, _), _) => branches.len(),
            (Term::Map { max, .. }, Some(items)) if items.len() > *max as usize => {
                let message =
                    format!("`Map` takes at most {max} items, but the list has {}", items.len());
                return Err(Error::new("too_many_items", message));
            }
            (_, Some(items)) => items.len(),
            _ => return Err(Error::stuck("a list")),
        };
        self.draw(width * SLOT_BYTES);
        let thread = &mut self.threads[id];
        let position = thread.take_position();
        if width == 0 {
            thread.control = Control::Return(input);
            return Ok(Rule::PairRet.at(at));
        }
        thread.fork = Some(Box::new(Forked {
            term: at,
            env: thread.env.clone(),
            input,
            position,
            results: alloc::vec![None; width],
            started: 0,
            finished: 0,
            running: BTreeMap::new(),
            can_start: true,
            exit: None,
        }));
        self.start_branch(plan, id).map(|at| Rule::Pair.at(at))
    }

    /// Starts the next branch of a thread's fork, and gives the fork's term.
    pub(super) fn start_branch(&mut self, plan: &Plan, id: ThreadId) -> Result<TermId, Error> {
        let child = self.threads.vacant_key();
        let parent = &mut self.threads[id];
        let fork = parent.fork.as_mut().ok_or_else(|| Error::stuck("a fork"))?;
        let (at, index) = (fork.term, fork.started);
        let control = match (&plan.program[at], fork.input.as_list()) {
            (Term::Par(branches, _), _) => {
                Control::Apply(branches[index as usize], fork.input.clone())
            }
            (Term::Map { body, .. }, Some(items)) => {
                Control::Apply(*body, items.get(index as usize).cloned().unwrap_or_default())
            }
            _ => return Err(Error::stuck("a fork")),
        };
        let path = fork.position.branch.iter().copied().chain([fork.position.index, index]);
        let branch = Thread {
            control,
            env: fork.env.clone(),
            context: parent.context.clone(),
            next: Position { branch: path.collect(), index: 0 },
            parent: Some((id as u32, index)),
            ..Thread::default()
        };
        fork.started += 1;
        fork.running.insert(index, child as u32);
        parent.control = Control::Joining;
        self.draw(BRANCH_BYTES + size_of_val(&*branch.next.branch));
        self.threads.insert(branch);
        // The parent lies beneath the branch, so it starts the next one as soon as this one waits.
        if self.reconsider(plan, id) && self.ready.last() != Some(&id) {
            self.ready.push(id);
        }
        self.ready.push(child);
        Ok(at)
    }

    pub(super) fn end_branch(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        end: Result<Value, Exit>,
    ) -> Stepped {
        let (parent_id, index) = self.threads[id].parent.ok_or_else(|| Error::stuck("a parent"))?;
        let (parent_id, irreversible) = (parent_id as usize, self.threads[id].irreversible);
        let parent = &mut self.threads[parent_id];
        let fork = parent.fork.as_mut().ok_or_else(|| Error::stuck("a fork"))?;
        let at = fork.term;
        parent.irreversible += irreversible;
        fork.running.remove(&index);
        fork.finished += 1;
        let mut siblings = Vec::new();
        match end {
            Ok(value) => fork.results[index as usize] = Some(value),
            Err(exit) if fork.exit.is_none() => {
                fork.exit = Some(exit);
                siblings.extend(fork.running.values().copied());
            }
            Err(_) => {}
        }
        let abrupt = fork.exit.is_some();
        let joined =
            fork.running.is_empty() && (abrupt || fork.finished as usize == fork.results.len());
        self.threads.remove(id);
        self.ready.pop_if(|last| *last == id);
        if joined {
            self.join(parent_id);
        } else if self.reconsider(plan, parent_id) {
            self.start_branch(plan, parent_id)?;
        }
        siblings.into_iter().rev().for_each(|sibling| self.cancel(sibling as usize));
        Ok(match (abrupt, joined) {
            (true, _) => Rule::Raise,
            (false, true) => Rule::PairRet,
            (false, false) => Rule::PairMid,
        }
        .at(at))
    }

    fn join(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id];
        let Some(fork) = thread.fork.take() else { return };
        each_scope(&mut self.scopes, thread, |scope| scope.monitor.join(&thread.next.branch));
        self.ready.push(id);
        match fork.exit {
            Some(exit) => thread.control = Control::Unwind(exit.into()),
            None => match within_limits(fork.results.into_iter().flatten().collect()) {
                Ok(results) => thread.control = Control::Return(results),
                Err(error) => self.raise(id, fork.term, error),
            },
        }
    }

    /// Decides whether a fork's next branch can start beside those that are running.
    fn reconsider(&mut self, plan: &Plan, id: ThreadId) -> bool {
        let can_start = self.threads[id].fork.as_ref().is_some_and(|fork| {
            let is_left = fork.exit.is_none() && (fork.started as usize) < fork.results.len();
            let has_room =
                plan.settings.schedule == Schedule::Concurrent && self.threads.len() < MAX_THREADS;
            is_left && (fork.running.is_empty() || has_room && self.is_independent(plan, id, fork))
        });
        self.threads[id].fork.iter_mut().for_each(|fork| fork.can_start = can_start);
        can_start
    }

    /// Whether the next branch is independent of the running ones, here, under these handlers and
    /// these monitors.
    fn is_independent(&self, plan: &Plan, id: ThreadId, fork: &Forked) -> bool {
        let program = &plan.program;
        let (Term::Par(_, footprints) | Term::Map { fork: footprints, .. }) = program[fork.term]
        else {
            return false;
        };
        if program[footprints].shares_values {
            return false;
        }
        // A `Map` has one footprint, which stands for each item.
        let footprints = &program[footprints].branches;
        let footprint = |branch: u32| {
            footprints.get(branch as usize).or(footprints.last()).map_or(&[][..], Vec::as_slice)
        };
        let next = footprint(fork.started);
        let monitored = || self.scopes_of(id).filter(|(_, scope)| !scope.monitor.is_idle());
        let only_models =
            next.iter().all(|action| matches!(program[*action].kind, ActionKind::Model(_)));
        let thread = &self.threads[id];
        if only_models && !self.is_policed(thread) && thread.context.handler.is_none() {
            return true;
        }
        let has_active_arm = |actions: &[ActionId]| {
            let arm = |action| {
                self.handlers_of(id).find_map(|(_, handler)| arm_for(plan, handler, Some(action)))
            };
            actions
                .iter()
                .filter_map(|action| arm(*action))
                .any(|arm| !only_resumes(plan, arm.body))
        };
        let mut running =
            fork.running.keys().take(footprints.len()).map(|branch| footprint(*branch));
        !has_active_arm(next)
            && running.all(|other| {
                let mut clauses = monitored().flat_map(|(_, scope)| scope.clauses(plan));
                program.independent(next, other)
                    && !has_active_arm(other)
                    && !clauses.any(|clause| clause.couples(program, next, other))
            })
    }

    /// Stops a thread and its branches. An irreversible call that is committed is awaited first.
    pub(super) fn cancel(&mut self, id: ThreadId) {
        let mut unseen = Vec::from([id]);
        while let Some(id) = unseen.pop() {
            let thread = &mut self.threads[id];
            if let Some(fork) = &mut thread.fork {
                (fork.exit, fork.can_start) = (Some(Exit::Cancel), false);
                unseen.extend(fork.running.values().map(|child| *child as usize));
            } else if matches!(thread.control, Control::Waiting) && !self.abandon(id) {
                self.threads[id].doomed = true;
            } else {
                let thread = &mut self.threads[id];
                (thread.control, thread.request) = (Control::Unwind(Exit::Cancel.into()), None);
                self.ready.push(id);
                self.recheck = true;
            }
        }
    }
}

/// Whether an arm surely calls nothing and does not `finish`, so that no other branch can tell
/// when it ran.
fn only_resumes(plan: &Plan, body: TermId) -> bool {
    let mut unseen = Vec::from([body]);
    while let Some(at) = unseen.pop() {
        match &plan.program[at] {
            Term::Call(..) | Term::Finish(_) | Term::Handle { .. } | Term::Scope(..) => {
                return false;
            }
            Term::Let { value, body, .. } => unseen.extend([value, body]),
            Term::Branch { test, then, otherwise } => unseen.extend([test, then, otherwise]),
            Term::Match(subject, arms) => {
                unseen.extend(arms.iter().map(|(_, body)| body).chain([subject]))
            }
            term => unseen.extend((0..).map_while(|index| part(term, index))),
        }
    }
    true
}
