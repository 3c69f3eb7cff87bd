//! The fold of one clause over a behaviour.

use alloc::vec;
use alloc::vec::Vec;

use super::arguments::Arguments;
use super::graph::{Behaviour, Kind, Label, Site};
use super::paths::{Jump, Paths, Shift, Summary, UNBOUNDED};
use super::resolve::Resolved;
use super::set::Requests;
use crate::policy::{Rule, Step};
use crate::program::{ActionId, ActionKind, Program};
use crate::value::Value;

/// Which paths a search follows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// All that any run could take, and more: anything may fail, branches interleave, and what is
    /// unknown is as bad as it can be. If none breaks the clause, it is proved.
    Possible,
    /// Only those that are written, with what is unknown as good as it can be. If one breaks the
    /// clause, it is violated.
    Written,
}

/// What every search of a program reads.
pub(super) struct Facts<'a> {
    pub program: &'a Program,
    pub resolved: &'a Resolved,
    pub arguments: &'a Arguments,
    /// Everything that is ever put up for approval, if all of it is known.
    pub approvable: Option<Vec<Value>>,
}

/// A clause, as one scope sees it.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub rule: &'a Rule,
    /// The requests that may mean something to the rule.
    pub relevant: &'a Requests,
    /// Those that may lower its counter.
    pub credits: &'a Requests,
    /// The arms that the scope can't see; see [`Kind::Scope`].
    pub horizon: Option<Label>,
    /// Leaves out handled requests, since a handled guard arms no others.
    pub unhandled_only: bool,
}

/// Summaries by node, which can be forgotten in the time that it took to make them.
struct Memo<P> {
    slots: Vec<u32>,
    summaries: Vec<(Behaviour, Summary<P>)>,
}

impl<P> Memo<P> {
    fn get(&self, node: Behaviour) -> Option<&Summary<P>> {
        let (owner, summary) = self.summaries.get(self.slots[node.index()] as usize)?;
        (*owner == node).then_some(summary)
    }
}

/// A search, which remembers what it has folded.
pub(super) struct Search<'a, P> {
    facts: &'a Facts<'a>,
    mode: Mode,
    /// For the nodes that mean nothing to the clause, which all clauses share, and for the others.
    memos: [Memo<P>; 2],
}

impl<'a, P: Paths> Search<'a, P> {
    pub fn new(facts: &'a Facts<'a>, mode: Mode) -> Self {
        let memo =
            || Memo { slots: vec![0; facts.resolved.graph.nodes.len()], summaries: Vec::new() };
        Search { facts, mode, memos: [memo(), memo()] }
    }

    /// Must be called between one query and a different one.
    pub fn reset(&mut self) {
        self.memos[1].summaries.clear();
    }

    /// The paths through a scope's body that end where the counter must be low.
    pub fn run(&mut self, query: Query, body: Behaviour) -> P {
        let resolved = self.facts.resolved;
        let matters = |node: Behaviour| match resolved.graph[node].kind {
            Kind::Arm(label) if query.horizon.is_some_and(|horizon| label >= horizon) => false,
            _ => resolved.graph[node].open || resolved.requests(node).meets(query.relevant),
        };
        // Each is a node, whether it matters, and whether its parts are done.
        let mut pending = vec![(body, matters(body), false)];
        while let Some((id, live, ready)) = pending.pop() {
            let parts = resolved.graph[id].parts.iter().map(|part| (*part, live && matters(*part)));
            if ready {
                let parts =
                    parts.filter_map(|(part, live)| self.memos[usize::from(live)].get(part));
                let summary = self.summarise(id, parts, live.then_some(query));
                let memo = &mut self.memos[usize::from(live)];
                memo.slots[id.index()] = memo.summaries.len() as u32;
                memo.summaries.push((id, summary));
            } else if self.memos[usize::from(live)].get(id).is_none() {
                pending.push((id, live, true));
                pending.extend(parts.map(|(part, live)| (part, live, false)));
            }
        }
        match (self.memos[usize::from(matters(body))].get(body), query.rule) {
            (Some(summary), Rule::FollowedBy(..)) => summary.returns.clone(),
            (summary, _) => summary.map(|summary| summary.checks.clone()).unwrap_or_default(),
        }
    }

    fn summarise<'s>(
        &self,
        id: Behaviour,
        mut parts: impl Iterator<Item = &'s Summary<P>>,
        query: Option<Query>,
    ) -> Summary<P>
    where
        P: 's,
    {
        let possible = self.mode == Mode::Possible;
        let pure = || Summary::returning(P::stay());
        let mut next = || parts.next().cloned();
        let mut first = || next().unwrap_or_default();
        let fork = |a, b: &_| self.fork(a, b, query);
        let mut summary = match self.facts.resolved.graph[id].kind {
            Kind::Fail => Summary { fails: P::stay(), ..Summary::default() },
            Kind::Finish => {
                Summary { jumps: vec![(Jump::Finish, P::stay())], ..Summary::default() }
            }
            Kind::Request { action, site, handled } => {
                let query = query.filter(|query| !(handled && query.unhandled_only));
                self.request(id, query.map(|query| self.shifts(query, action, site)), next())
            }
            Kind::Choice => parts.fold(Summary::default(), Summary::or),
            Kind::Repeat(most) => first().optional().power(most.unwrap_or(u64::MAX), Summary::then),
            Kind::Par(_) => parts.fold(pure(), fork),
            Kind::Map(_, most) => first().optional().power(most.into(), fork),
            Kind::Guard(retries, _) => {
                let body = first();
                let attempt = body.clone().then(&first());
                let mut failed = attempt.clone().optional();
                if possible {
                    failed.returns = failed.returns.or(&body.fails);
                }
                failed.power(retries.into(), Summary::then).then(&attempt)
            }
            Kind::Uncertain | Kind::Once(_) if possible => {
                parts.fold(pure(), |all, part| fork(all, &part.clone().optional()))
            }
            Kind::Variable(_) if possible && query.is_some() => {
                let anything = P::one(Shift::by(UNBOUNDED), None);
                Summary { checks: anything.clone(), ..Summary::returning(anything) }
            }
            Kind::Uncertain | Kind::Once(_) | Kind::Variable(_) => {
                // No path is certain past something that might supply what the clause needs.
                let resolved = self.facts.resolved;
                let helps = |query: Query| {
                    resolved.requests(id).meets(query.credits)
                        || resolved.graph[id].open
                            && !matches!(
                                query.rule,
                                Rule::Allow(_) | Rule::Deny(_) | Rule::AtMost(..)
                            )
                };
                if query.is_some_and(helps) { Summary::default() } else { pure() }
            }
            Kind::Arm(label) => {
                let mut arm = first();
                let (finishes, fails) = (arm.take(Jump::Finish), core::mem::take(&mut arm.fails));
                arm.add_jump(Jump::Leave(label), finishes);
                arm.add_jump(Jump::Throw(label), fails);
                arm
            }
            Kind::Catch(label) => self.catch(label, first(), next()),
            _ => {
                let start = next().unwrap_or_else(pure);
                parts.fold(start, Summary::then)
            }
        };
        if possible {
            summary.fails = P::stay().or(&summary.fails).or(&summary.returns);
        }
        summary
    }

    /// A request is checked, then made, then answered by the host or by `arm`, and then succeeds.
    fn request(
        &self,
        id: Behaviour,
        shifts: Option<Shifts>,
        arm: Option<Summary<P>>,
    ) -> Summary<P> {
        let Shifts { checked, made, succeeded } = shifts.unwrap_or(Shifts::NONE);
        let made = P::one(made, Some(id));
        let checks = checked.map(|shift| P::one(shift, Some(id))).unwrap_or_default();
        let may_fail = arm.is_none() || self.mode == Mode::Possible;
        let fails = if may_fail { made.clone() } else { P::default() };
        let mut summary = Summary { checks, fails, ..Summary::returning(made) };
        if let Some(arm) = arm {
            summary = summary.then(&arm);
        }
        summary.returns = summary.returns.then(&P::one(succeeded, None));
        summary
    }

    fn shifts(&self, query: Query, action: ActionId, site: Site) -> Shifts {
        let Facts { program, arguments, approvable, .. } = self.facts;
        let possible = self.mode == Mode::Possible;
        let Step { charges, credits } = query.rule.step(|pattern, against| {
            let (least, most) = pattern.range(&program[action], |path| arguments.part(site, path));
            if against == possible { most } else { least }
        });
        let charge = Shift::by(charges.into());
        let checked = charges.then_some(charge);
        let succeeded = Shift::by(-i64::from(credits));
        match query.rule {
            Rule::Allow(_) | Rule::Deny(_) => Shifts { checked, ..Shifts::NONE },
            Rule::AtMost(..) => Shifts { checked, made: charge, ..Shifts::NONE },
            Rule::Before(..) => Shifts { checked, succeeded, ..Shifts::NONE },
            Rule::FollowedBy(..) => Shifts {
                made: if credits { Shift::PAY.then(charge) } else { charge },
                ..Shifts::NONE
            },
            // Counting can't tell that an approval is of the right value; only being fed by it can.
            Rule::Approved(guard, _) if possible => {
                let is_charged = |action: &&ActionId| query.rule.may(&program[**action]).charges;
                let is_own = |users: &[ActionId]| users.iter().filter(is_charged).count() == 1;
                let fed = guard.is_plain()
                    && !query.unhandled_only
                    && arguments.approved(site).is_some_and(is_own);
                Shifts { checked: checked.filter(|_| !fed), ..Shifts::NONE }
            }
            Rule::Approved(..) => {
                let known = approvable.as_ref().zip(arguments.part(site, &[]));
                let hopeless = known.is_some_and(|(all, argument)| !all.contains(&argument));
                let checked = checked.map(|one| if hopeless { Shift::by(UNBOUNDED) } else { one });
                Shifts { checked, made: charge, succeeded }
            }
        }
    }

    /// Two branches. A branch sees no guard or approval of its sibling's until they have joined.
    fn fork(&self, left: Summary<P>, right: &Summary<P>, query: Option<Query>) -> Summary<P> {
        let marks = query.is_some_and(|q| matches!(q.rule, Rule::Before(..) | Rule::Approved(..)));
        let apart = marks.then(|| left.checks.or(&right.checks));
        let mut both = match self.mode {
            Mode::Possible => left.beside(right),
            Mode::Written => left.then(right),
        };
        if let Some(checks) = apart {
            both.checks = checks;
            if self.mode == Mode::Possible {
                // A jump out of a branch skips the join.
                both.jumps.iter_mut().for_each(|jump| jump.1 = P::stay().or(&jump.1));
            }
        }
        both
    }

    fn catch(&self, label: Label, mut body: Summary<P>, rescue: Option<Summary<P>>) -> Summary<P> {
        let (left, thrown) = (body.take(Jump::Leave(label)), body.take(Jump::Throw(label)));
        if let Some(mut rescue) = rescue {
            rescue.returns = rescue.take(Jump::Finish).or(&rescue.returns);
            // An arm that is written counts as a branch, even if only a partial operation leads to it.
            let failures = if body.fails.is_empty() { &body.returns } else { &body.fails };
            let rescued = Summary::returning(failures.clone()).then(&rescue);
            if self.mode == Mode::Written {
                body.fails = P::default();
            }
            body = body.or(&rescued);
        }
        body.or(&Summary { fails: thrown, ..Summary::returning(left) })
    }
}

/// What the stages of a request do to the counter.
struct Shifts {
    /// What it would be if the request were let through, where the clause checks it.
    checked: Option<Shift>,
    made: Shift,
    succeeded: Shift,
}

impl Shifts {
    const NONE: Shifts = Shifts { checked: None, made: Shift::by(0), succeeded: Shift::by(0) };
}

impl<'a> Facts<'a> {
    pub fn new(program: &'a Program, resolved: &'a Resolved, arguments: &'a Arguments) -> Self {
        let approvals = resolved.graph.nodes.iter().filter_map(|node| match node.kind {
            Kind::Request { action, site, .. }
                if matches!(program[action].kind, ActionKind::Approve) =>
            {
                Some(arguments.part(site, &[]))
            }
            Kind::Variable(_) => Some(None),
            _ => None,
        });
        Facts { program, resolved, arguments, approvable: approvals.collect() }
    }
}
