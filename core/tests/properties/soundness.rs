//! What the checker says of a program is true of its runs, whatever the host does.

use std::collections::HashMap;

use fastrand::Rng;
use redexa_core::Checked;
use redexa_core::behaviour::{Bound, Effects, Verdict as Policy};
use redexa_core::cost::Limits;
use redexa_core::program::Program;
use redexa_core::run::{Cost, Event, EventKind, Reason, Schedule, Settings, Status};
use redexa_core::syntax::parse;

use crate::generate::{self, Features, Generated, TAINT, spec};
use crate::host::{Host, Observed, SECRET, Temper, sequential};
use crate::{Case, Verdict, accepted, ensure, for_all, policy, reference, same};

#[test]
fn checked_programs_keep_every_promise_under_a_hostile_host() {
    let situations = [
        "done",
        "failed",
        "budget",
        "overlap",
        "handled",
        "denied",
        "cancelled",
        "secret",
        "tight",
        "trust",
        "schema",
        "row",
        "usd",
        "seconds",
    ];
    for_all(1, &situations, |case| {
        let features = Features { scopes: case.rng.u8(..4) > 0, clock: true, ..Features::ALL };
        let (generated, checked) = lawful(case, features);
        let program = accepted(&checked)?;
        let analysis = checked.analysis.unwrap();
        let settings = any_settings(&mut case.rng, &generated);
        case.source += &format!("// {settings:?}");
        let temper =
            [Temper::Kind, Temper::Unlucky, Temper::Hostile, Temper::Hostile][case.rng.usize(..4)];
        let host = Host::new(&mut case.rng, temper);
        let seen = host.run(&program, &generated.input, settings.clone())?;

        types_hold(&program, &generated, &seen)?;
        each_request_has_one_fate(&seen)?;
        effects_were_inferred(&analysis.effects, &seen.events)?;
        cost_is_within_bounds(&analysis.cost, &generated, &settings.budget, &seen.outcome.cost)?;
        no_secret_shows(&seen)?;
        // A flow's spec does not see the approvals that the runtime asks for on the grant's behalf.
        let asks = settings.grant.as_ref().is_some_and(|grant| grant.contains("approve"));
        let hidden = asks && generated.source.contains("helper");
        policy::judge(if hidden { &[] } else { &generated.spec }, &seen)?;
        policy::judge(if settings.grant.is_some() { &generated.grant } else { &[] }, &seen)?;

        let Observed { outcome, events, .. } = &seen;
        let occurs = |kind| events.iter().any(|event| event.kind == kind);
        case.note("done", outcome.status == Status::Done);
        case.note("failed", outcome.status == Status::Failed);
        case.note("budget", outcome.waiting.iter().any(|it| it.reason == Reason::Budget));
        case.note("overlap", seen.overlapped);
        case.note("handled", occurs(EventKind::Handled));
        case.note("denied", occurs(EventKind::Denied));
        case.note("cancelled", occurs(EventKind::Cancelled));
        let says = |text| {
            let mut errors = events.iter().filter_map(|it| it.value.as_ref()?.field("message"));
            errors.any(|message| message.to_text().contains(text))
        };
        case.note("trust", events.iter().any(|event| event.action == "trust"));
        case.note("schema", says("the argument of `rate`"));
        case.note("row", generated.source.contains(" !["));
        case.note("usd", says(" usd"));
        case.note("seconds", says("limit of seconds"));
        case.note("secret", seen.journal.contains("[secret password]"));
        case.note(
            "tight",
            outcome.cost.calls > 2 && Some(outcome.cost.calls) == analysis.cost.calls,
        );
        Ok(())
    });
}

#[test]
fn a_program_with_a_slip_is_rejected_or_still_sound() {
    for_all(2, &["rejected", "accepted"], |case| {
        let generated =
            generate::program(&mut case.rng, Features { slip: true, ..Features::default() });
        let checked = case.check(&generated.source);
        case.note(if checked.program.is_some() { "accepted" } else { "rejected" }, true);
        let Some(program) = checked.program else { return Ok(()) };
        let seen =
            Host::new(&mut case.rng, Temper::Kind).run(&program, &generated.input, sequential())?;
        types_hold(&program, &generated, &seen)
    });
}

#[test]
fn the_machine_agrees_with_a_big_step_evaluator() {
    for_all(2, &["value", "error", "handled"], |case| {
        let generated =
            generate::program(&mut case.rng, Features { failures: true, ..Features::default() });
        let program = case.compile(&generated.source)?;
        let host = Host::new(&mut case.rng, Temper::Unlucky);
        let seen = host.run(&program, &generated.input, sequential())?;
        let module = parse(&generated.source, 0).module;
        let (result, requests) = reference::evaluate(&module, generated.input, host);
        case.note(if result.is_ok() { "value" } else { "error" }, true);
        case.note("handled", requests.iter().any(|request| request.2));
        // The evaluator lists handled requests too, so no handler can hide one.
        let [made, expected] = [seen.requests(), requests].map(|mut requests| {
            // A history drops fields by type, and the evaluator knows no types.
            let appends = requests.iter_mut().filter(|request| request.0 == "chat.append");
            appends.for_each(|request| request.1 = request.1.field("output").unwrap().clone());
            requests
        });
        same("the machine's and the evaluator's requests", made, expected)?;
        same("the machine's and the evaluator's results", seen.result(), result)
    });
}

/// A program that keeps its specs, as far as the checker can tell.
pub fn lawful(case: &mut Case, features: Features) -> (Generated, Checked) {
    let generated = match features.scopes && case.rng.bool() {
        true => generate::skeleton(&mut case.rng, features),
        false => generate::program(&mut case.rng, features),
    };
    amend(case, generated)
}

/// Takes out the clauses that the checker finds broken.
pub fn amend(case: &mut Case, mut generated: Generated) -> (Generated, Checked) {
    loop {
        let checked = case.check(&generated.source);
        let mut broken: Vec<_> = checked
            .analysis
            .iter()
            .flat_map(|it| &it.policies)
            .filter(|it| it.verdict == Policy::Violated)
            .collect();
        if broken.is_empty() {
            return (generated, checked);
        }
        broken.sort_by_key(|it| std::cmp::Reverse(it.span));
        for policy in broken {
            let range = policy.span.start as usize..policy.span.end as usize;
            if policy.flow == "main" {
                generated.spec.retain(|it| it.to_string() != generated.source[range.clone()]);
            }
            generated.source.replace_range(range, "allow(llm, io, state, trust)");
        }
    }
}

fn any_settings(rng: &mut Rng, generated: &Generated) -> Settings {
    let mut sometimes = |most: u64| (rng.u8(..6) == 0).then(|| rng.u64(..most));
    let (calls, tokens, usd) = (sometimes(6), sometimes(4000), sometimes(1000));
    Settings {
        budget: Limits { calls, tokens, usd: usd.map(|it| it as f64 / 1e5), seconds: None },
        schedule: if rng.u8(..4) == 0 { Schedule::Sequential } else { Schedule::Concurrent },
        concurrency: [1, 2, 64][rng.usize(..3)],
        grant: (!generated.grant.is_empty() && rng.bool())
            .then(|| spec::write(&generated.grant).into()),
        ..Settings::default()
    }
}

/// Progress and preservation, as far as they can be seen: no step is stuck, and each value that
/// leaves the machine has its type.
fn types_hold(program: &Program, generated: &Generated, seen: &Observed) -> Verdict {
    let outcome = &seen.outcome;
    if let Some(error) = &outcome.error {
        let stuck = ["stuck", "type", "step_limit"].contains(&error.kind.as_str());
        ensure!(!stuck && error.message != "unsound", "the run went wrong: {error}");
    }
    if let Some(value) = &outcome.value {
        let typed = generated.output.has(value) && program.output.admits(value);
        ensure!(typed, "{} is no {}", value.to_json(), generated.output);
    }
    ensure!(
        outcome.status != Status::Paused || !outcome.waiting.is_empty(),
        "it paused for nothing"
    );
    for event in &seen.events {
        let action = program.actions.iter().find(|action| action.name == event.action).unwrap();
        let (ty, value) = match (event.kind, &event.value) {
            (EventKind::Request, Some(value)) => (&action.input, value),
            (EventKind::Result, Some(value))
                if event.request.is_none() && action.tags.iter().all(|it| it.0 != 0) =>
            {
                (&action.output, value)
            }
            _ => continue,
        };
        // A schema's constraints are checked after the request, and before the host is called.
        let is_stopped = || seen.sent.iter().all(|sent| sent.id != event.id.to_string());
        let is_typed = ty.admits(value) || ty.shape().admits(value) && is_stopped();
        ensure!(is_typed, "`{}` met {}, which is no {ty}", action.name, value.to_json());
        let needs_trust = event.action == "execute" && event.kind == EventKind::Request;
        let vouches = |it: &Event| it.action == "trust" && it.value.as_ref() == Some(value);
        let is_safe = || !value.to_text().contains(TAINT) || seen.events.iter().any(vouches);
        ensure!(!needs_trust || is_safe(), "outside text was trusted");
    }
    Ok(())
}

fn each_request_has_one_fate(seen: &Observed) -> Verdict {
    use EventKind::*;
    let mut lives = HashMap::<_, Vec<_>>::new();
    seen.events
        .iter()
        .for_each(|event| lives.entry(event.id.to_string()).or_default().push(event.kind));
    for (id, life) in &lives {
        let whole = matches!(
            life[..],
            [Request, Handled | Denied] | [Request, Commit, Result | Failed | Cancelled]
        );
        let open = seen.outcome.status == Status::Paused
            && matches!(life[..], [Request] | [Request, Commit]);
        ensure!(whole || open, "request {id} went {life:?}");
    }
    for sent in &seen.sent {
        let committed = lives.get(&sent.id).is_some_and(|life| life.contains(&Commit));
        ensure!(committed, "`{}` reached the host at {} with no commit", sent.action, sent.id);
    }
    let mut irreversible: Vec<_> =
        seen.sent.iter().filter(|it| it.action == "send").map(|it| &it.id).collect();
    irreversible.sort();
    ensure!(
        irreversible.windows(2).all(|it| it[0] != it[1]),
        "an irreversible call was sent twice"
    );
    Ok(())
}

fn effects_were_inferred(effects: &Effects, events: &[Event]) -> Verdict {
    for event in events {
        let inferred = match event.kind {
            EventKind::Request => &effects.requested,
            EventKind::Commit => &effects.escaping,
            _ => continue,
        };
        // The runtime asks for the approval of a call that a model chose, if the grant wants one.
        let for_model =
            event.action == "approve" && effects.requested.iter().any(|it| it == "helper");
        ensure!(
            for_model || inferred.contains(&event.action),
            "{event:?} is not among {inferred:?}"
        );
    }
    Ok(())
}

fn cost_is_within_bounds(
    bound: &Bound,
    generated: &Generated,
    budget: &Limits,
    cost: &Cost,
) -> Verdict {
    let (tokens, usd) = (cost.input_tokens + cost.output_tokens, cost.picodollars as f64 / 1e12);
    let known = bound.calls.is_some() && bound.tokens.is_some() && bound.usd.is_some();
    ensure!(known, "the bound is unknown, though each loop and price is known: {bound:?}");
    let counts = [
        (cost.calls, bound.calls),
        (cost.input_tokens, bound.input_tokens),
        (cost.output_tokens, bound.output_tokens),
        (tokens, bound.tokens),
        (cost.calls, budget.calls),
        (tokens, budget.tokens),
        (cost.calls, generated.limit.calls),
        (tokens, generated.limit.tokens),
    ];
    let amounts = [
        (usd, bound.usd),
        (usd, budget.usd),
        (usd, generated.limit.usd),
        (cost.millis as f64 / 1e3, bound.seconds),
    ];
    let within = counts.iter().all(|(spent, most)| most.is_none_or(|most| *spent <= most))
        && amounts.iter().all(|(spent, most)| most.is_none_or(|most| *spent <= most + 1e-12));
    ensure!(within && cost.overspent == 0, "{cost:?} passes the limit, {budget:?} or {bound:?}");
    Ok(())
}

fn no_secret_shows(seen: &Observed) -> Verdict {
    let shown = serde_json::to_string(&(&seen.events, &seen.outcome, &seen.journal)).unwrap();
    ensure!(!shown.to_lowercase().contains(SECRET), "the secret shows in {shown}");
    Ok(())
}
