//! Specs: a naive judge of whole traces, and the worth of a proof.

use redexa_core::behaviour::Verdict as Policy;
use redexa_core::run::{EventKind, Position, Settings, Status};
use redexa_core::value::Value;

use crate::generate::spec::{self, Clause, PATTERNS, Pattern};
use crate::generate::{self, Features};
use crate::host::{Host, Observed, Temper};
use crate::soundness::amend;
use crate::{Verdict, accepted, ensure, for_all, same};

#[test]
fn a_proved_clause_never_denies() {
    for_all(4, &["proved", "residual"], |case| {
        let generated = generate::skeleton(&mut case.rng, Features::ALL);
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

#[test]
fn a_clause_that_some_run_breaks_is_not_proved() {
    for_all(2, &["broken"], |case| {
        let generated =
            generate::skeleton(&mut case.rng, Features { scopes: false, ..Features::ALL });
        let program = case.compile(&generated.source)?;
        let host = Host::new(&mut case.rng, Temper::Unlucky);
        let seen = host.run(&program, &generated.input, Settings::default())?;
        let trace = trace(&seen);
        // Clauses that the run only just breaks are the easiest to prove by mistake.
        let count =
            |it: &Pattern| trace.iter().filter(|act| it.matches(act.action, act.argument)).count();
        let met: Vec<_> = PATTERNS.into_iter().filter(|it| count(it) > 0).collect();
        let mut clauses = Vec::new();
        for pattern in case.rng.choose_multiple(met, 3) {
            let other = PATTERNS[case.rng.usize(..PATTERNS.len())];
            clauses.push(Clause::AtMost(count(&pattern) - 1, pattern));
            if generated.source.contains(other.subject()) && !other.names("approve") {
                clauses
                    .extend([Clause::Before(other, pattern), Clause::FollowedBy(pattern, other)]);
            }
            if !pattern.names("approve") {
                clauses.push(Clause::Approved(pattern));
            }
        }
        clauses.retain(|clause| !holds(clause, &trace, seen.outcome.status == Status::Done));
        let head = "flow main(x: Note) -> Unit";
        let promised = format!("{head}{}", spec::annotation(&clauses));
        let checked = case.check(&generated.source.replace(head, &promised));
        let Some(analysis) = &checked.analysis else { return accepted(&checked).map(drop) };
        case.note("broken", !analysis.policies.is_empty());
        let proved = analysis.policies.iter().find(|it| it.verdict == Policy::Proved);
        ensure!(proved.is_none(), "{proved:?} is broken by {:?}", seen.requests());
        Ok(())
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
    let trace = trace(seen);
    for clause in clauses {
        let holds = holds(clause, &trace, seen.outcome.status == Status::Done);
        ensure!(holds, "`{clause}` is broken by {:?}", seen.requests());
    }
    Ok(())
}

fn trace(seen: &Observed) -> Vec<Act<'_>> {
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
    acts.collect()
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
