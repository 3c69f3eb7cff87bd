//! Specs: a naive judge of whole traces, and the worth of a proof.

use redexa_core::behaviour::Verdict as Policy;
use redexa_core::run::{EventKind, Position, Settings, Status};
use redexa_core::value::Value;

use crate::generate;
use crate::generate::spec::{Clause, Pattern};
use crate::host::{Host, Observed, Temper};
use crate::soundness::amend;
use crate::{Verdict, accepted, ensure, for_all, same};

#[test]
fn a_proved_clause_never_denies() {
    for_all(2, &["proved", "residual"], |case| {
        let generated = generate::skeleton(&mut case.rng);
        let (generated, checked) = amend(case, generated);
        let program = accepted(&checked)?;
        for policy in &checked.analysis.unwrap().policies {
            case.note(if policy.verdict == Policy::Proved { "proved" } else { "residual" }, true);
        }
        let temper = if case.rng.bool() { Temper::Hostile } else { Temper::Kind };
        let host = Host::new(&mut case.rng, temper);
        let [trusting, checking] = [false, true].map(|check_proved| {
            host.run(&program, &generated.input, Settings { check_proved, ..Settings::default() })
        });
        let (trusting, checking) = (trusting?, checking?);
        judge(&generated.spec, &trusting)?;
        same("the results without and with checks", trusting.result(), checking.result())?;
        same("the requests without and with checks", trusting.requests(), checking.requests())?;
        let kinds = |seen: &Observed| seen.events.iter().map(|it| it.kind).collect::<Vec<_>>();
        same("the events without and with checks", kinds(&trusting), kinds(&checking))
    });
}

/// A request that was not denied.
struct Act<'a> {
    action: &'a str,
    argument: &'a Value,
    id: &'a Position,
    handled: bool,
    /// When it was let through, and when it succeeded, as places among the events.
    at: usize,
    succeeded: Option<usize>,
}

/// Fails if a run's whole trace breaks one of the clauses.
pub fn judge(clauses: &[Clause], seen: &Observed) -> Verdict {
    if clauses.is_empty() {
        return Ok(());
    }
    let events = &seen.events;
    let place = |id: &Position, kind| events.iter().position(|it| it.id == *id && it.kind == kind);
    let acts = events.iter().enumerate().filter_map(|(at, event)| {
        let handled = event.kind == EventKind::Handled;
        (handled || event.kind == EventKind::Commit).then(|| Act {
            action: &event.action,
            argument: events[place(&event.id, EventKind::Request).unwrap()].value.as_ref().unwrap(),
            id: &event.id,
            handled,
            at,
            succeeded: if handled { Some(at) } else { place(&event.id, EventKind::Result) },
        })
    });
    let trace: Vec<_> = acts.collect();
    for clause in clauses {
        let holds = holds(clause, &trace, seen.outcome.status == Status::Done);
        ensure!(holds, "`{clause}` is broken by {:?}", seen.requests());
    }
    Ok(())
}

fn holds(clause: &Clause, trace: &[Act], returned: bool) -> bool {
    let is = |act: &Act, pattern: &Pattern| pattern.matches(act.action, act.argument);
    let all = |pattern: Pattern| trace.iter().filter(move |act| is(act, &pattern));
    match clause {
        Clause::Allow(patterns) => trace.iter().all(|act| patterns.iter().any(|it| is(act, it))),
        Clause::Deny(pattern) => all(*pattern).count() == 0,
        Clause::AtMost(most, pattern) => all(*pattern).count() <= *most,
        Clause::Before(guard, target) => {
            all(*target).all(|act| all(*guard).any(|it| arms(it, act)))
        }
        Clause::Approved(target) => all(*target).all(|act| {
            let alike = |it: &&Act| it.argument == act.argument;
            let approvals = trace.iter().filter(|it| it.action == "approve").filter(alike);
            let granted = approvals.clone().filter(|it| it.succeeded.is_some_and(|at| at < act.at));
            let used = all(*target).filter(alike).filter(|it| it.at <= act.at);
            used.count() <= granted.count() && approvals.clone().any(|it| arms(it, act))
        }),
        Clause::FollowedBy(first, sequel) => {
            let later = |pattern, act: &Act| all(pattern).filter(|it| it.at >= act.at).count();
            !returned || all(*first).all(|act| later(*first, act) <= later(*sequel, act))
        }
    }
}

/// Whether a guard counts for a request: it succeeded first, and not in a branch alongside.
fn arms(guard: &Act, act: &Act) -> bool {
    let path = |id: &Position| id.branch.iter().copied().chain([id.index]).collect::<Vec<_>>();
    let parting = path(guard.id).into_iter().zip(path(act.id)).position(|(a, b)| a != b);
    // Along a path, places in a sequence and numbers of branches alternate.
    guard.succeeded.is_some_and(|at| at < act.at)
        && (act.handled || !guard.handled)
        && parting.is_some_and(|step| step % 2 == 0)
}
