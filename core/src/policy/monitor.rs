//! The run-time state of a spec.

use alloc::vec::Vec;

use super::{Clause, Rule, Step};
use crate::program::{ActionId, Program};
use crate::value::Value;

/// A request, as monitors see it.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The program that makes it.
    pub program: &'a Program,
    /// What is requested.
    pub action: ActionId,
    /// Its argument, as the action will get it.
    pub argument: &'a Value,
    /// Whether an arm answers it.
    pub handled: bool,
    /// The path of the branch that makes it.
    pub branch: &'a [u32],
    /// For an approval, the action that the approver was told it is for.
    pub purpose: Option<ActionId>,
}

/// Whether a request may go on. A refusal holds the index of its clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// No clause objects.
    Pass,
    /// This clause forbids it.
    Deny(usize),
    /// It lacks only an approval of its argument.
    NeedsApproval(usize),
}

/// Follows the requests of one scope. Each method takes the clauses that it was made from.
#[derive(Clone, Debug, Default)]
pub struct Monitor {
    watches: Vec<Watch>,
    /// Whether it keeps the host's grant.
    is_grant: bool,
}

#[derive(Clone, Debug)]
struct Watch {
    clause: usize,
    /// The matches of an `at_most`.
    count: u64,
    /// The sequels that a `followed_by` still waits for.
    owed: u64,
    /// Those that real actions owe a grant, which no handled action can pay.
    owed_for_real: u64,
    marks: Vec<Mark>,
}

/// A guard that succeeded, or an approval that is not yet used.
#[derive(Clone, Debug, PartialEq)]
struct Mark {
    branch: Vec<u32>,
    handled: bool,
    approved: Option<Value>,
    /// The only action that may use it.
    purpose: Option<ActionId>,
}

impl Watch {
    /// All the sequels that are still to come.
    fn debt(&self) -> u64 {
        self.owed + self.owed_for_real
    }

    /// The mark that lets a request through: of several, the one that the fewest others could use.
    fn mark(&self, request: &Request) -> Option<usize> {
        let action = &request.program[request.action];
        let covers = |value: &Value| action.as_sent(value) == *request.argument;
        let usable = self.marks.iter().enumerate().filter(|(_, mark)| {
            request.branch.starts_with(&mark.branch)
                && (request.handled || !mark.handled)
                && mark.approved.as_ref().is_none_or(covers)
                && mark.purpose.is_none_or(|action| action == request.action)
        });
        usable
            .max_by_key(|(_, mark)| (mark.purpose.is_some(), mark.branch.len(), mark.handled))
            .map(|(index, _)| index)
    }
}

impl Request<'_> {
    fn step(&self, rule: &Rule) -> Step {
        rule.step(|pattern, _| pattern.test(&self.program[self.action], self.argument))
    }
}

impl Monitor {
    /// A monitor at the start of its scope. It skips proved clauses, unless `check_proved`.
    pub fn new(clauses: &[Clause], check_proved: bool) -> Self {
        // A proved `followed_by` is still counted, since an error must report what it left unmet.
        let is_needed =
            |clause: &Clause| !clause.proved || matches!(clause.rule, Rule::FollowedBy(..));
        let watched =
            (0..clauses.len()).filter(|&index| check_proved || is_needed(&clauses[index]));
        let watch =
            |clause| Watch { clause, count: 0, owed: 0, owed_for_real: 0, marks: Vec::new() };
        Monitor { watches: watched.map(watch).collect(), is_grant: false }
    }

    /// A monitor of the host's grant, of which no clause is ever proved.
    pub fn of_grant(clauses: &[Clause]) -> Self {
        Monitor { is_grant: true, ..Monitor::new(clauses, true) }
    }

    /// Whether it has nothing to check.
    pub fn is_idle(&self) -> bool {
        self.watches.is_empty()
    }

    /// Decides on a request. A denial comes first, so nobody is asked to approve what can't happen.
    pub fn gate(&self, clauses: &[Clause], request: &Request) -> Gate {
        let mut gate = Gate::Pass;
        for watch in &self.watches {
            let rule = &clauses[watch.clause].rule;
            if !request.step(rule).charges {
                continue;
            }
            match rule {
                Rule::FollowedBy(..) => {}
                Rule::AtMost(most, _) if watch.count < u64::from(*most) => {}
                Rule::Before(..) | Rule::Approved(..) if watch.mark(request).is_some() => {}
                Rule::Approved(..) if gate == Gate::Pass => {
                    gate = Gate::NeedsApproval(watch.clause)
                }
                Rule::Approved(..) => {}
                _ => return Gate::Deny(watch.clause),
            }
        }
        gate
    }

    /// Records a request that no monitor denied.
    pub fn advance(&mut self, clauses: &[Clause], request: &Request) {
        for watch in &mut self.watches {
            match &clauses[watch.clause].rule {
                rule @ Rule::AtMost(..) => watch.count += u64::from(request.step(rule).charges),
                rule @ Rule::FollowedBy(..) => {
                    // A request is never its own sequel.
                    let Step { charges, credits } = request.step(rule);
                    let is_real = self.is_grant && !request.handled;
                    if credits && is_real && watch.owed_for_real > 0 {
                        watch.owed_for_real -= 1;
                    } else {
                        watch.owed = watch.owed.saturating_sub(credits.into());
                    }
                    let debt = if is_real { &mut watch.owed_for_real } else { &mut watch.owed };
                    *debt += u64::from(charges);
                }
                rule @ Rule::Approved(..) if request.step(rule).charges => {
                    if let Some(index) = watch.mark(request) {
                        watch.marks.remove(index);
                    }
                }
                _ => {}
            }
        }
    }

    /// Records that a request gave a result; for `approve`, that it was granted.
    pub fn succeed(&mut self, clauses: &[Clause], request: &Request) {
        for watch in &mut self.watches {
            let rule = &clauses[watch.clause].rule;
            let approved = match rule {
                Rule::Approved(..) => Some(request.argument),
                Rule::Before(..) if watch.mark(request).is_none() => None,
                _ => continue,
            };
            if request.step(rule).credits {
                let Request { branch, handled, .. } = *request;
                watch.marks.push(Mark {
                    branch: branch.into(),
                    handled,
                    approved: approved.cloned(),
                    purpose: approved.and(request.purpose),
                });
            }
        }
    }

    /// Gives a branch the marks that its children made.
    pub fn join(&mut self, parent: &[u32]) {
        for watch in &mut self.watches {
            for mark in watch.marks.iter_mut().filter(|mark| mark.branch.starts_with(parent)) {
                mark.branch.truncate(parent.len());
            }
            watch.marks.dedup_by(|a, b| a.approved.is_none() && a == b);
        }
    }

    /// Each watched clause, with its matches, sequels owed, guards or approvals: it has one kind.
    pub(crate) fn levels(&self) -> impl Iterator<Item = (usize, u64)> {
        self.watches.iter().map(|it| (it.clause, it.count + it.debt() + it.marks.len() as u64))
    }

    /// The `followed_by` clauses that still wait for a sequel.
    pub fn unmet(&self) -> Vec<usize> {
        self.watches.iter().filter(|watch| watch.debt() > 0).map(|watch| watch.clause).collect()
    }
}
