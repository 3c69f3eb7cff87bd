//! A run that is cut off anywhere and resumed ends as it would have, and repeats nothing that
//! cannot be undone.

use std::sync::Arc;

use redexa_core::journal::Journal;
use redexa_core::program::Program;
use redexa_core::run::{Answer, Reason, Reply, Resumption, Run, Settings, Status};

use crate::generate::Features;
use crate::host::{Host, Observed, Temper, sequential};
use crate::soundness::lawful;
use crate::{Case, Verdict, accepted, ensure, for_all, same};

#[test]
fn a_run_resumes_from_every_entry() {
    for_all(10, &["in doubt", "overlap"], |case| {
        cut_and_resume(case, |journal| {
            journal.match_indices('\n').map(|(at, _)| at + 1).take(40).collect()
        })
    });
}

#[test]
fn a_run_resumes_from_every_byte() {
    for_all(500, &[], |case| {
        cut_and_resume(case, |journal| {
            let entries = journal.find('\n').unwrap() + 1..=journal.len();
            entries.filter(|at| journal.is_char_boundary(*at)).take(400).collect()
        })
    });
}

#[test]
fn a_replay_gives_the_recorded_events_and_outcome() {
    for_all(8, &["overlap"], |case| {
        let (generated, checked) = lawful(case, Features::ALL);
        let program = accepted(&checked)?;
        let host = Host::new(&mut case.rng, Temper::Hostile);
        let live = host.run(&program, &generated.input, Settings::default())?;
        case.note("overlap", live.overlapped);
        let run = Journal::parse(&live.journal).and_then(|journal| Run::replay(program, journal));
        let replayed = host.drive(run.map_err(|error| error.to_string())?)?;
        ensure!(replayed.sent.is_empty(), "the replay made a call");
        same("the outcomes", &live.outcome, &replayed.outcome)?;
        let [live, replayed] =
            [live, replayed].map(|it| serde_json::to_string(&it.events).unwrap());
        same("the events", live, replayed)
    });
}

fn cut_and_resume(case: &mut Case, cuts: impl Fn(&str) -> Vec<usize>) -> Verdict {
    // Which of two failures comes first is up to the schedule, so only one of the two is varied.
    let failures = case.rng.bool();
    let (generated, checked) =
        lawful(case, Features { failures, scopes: failures, ..Features::ALL });
    let program = accepted(&checked)?;
    let temper = if failures { Temper::Unlucky } else { Temper::Kind };
    let host = Host { by_id: true, ..Host::new(&mut case.rng, temper) };
    let settings = if failures { sequential() } else { Settings::default() };
    let whole = host.run(&program, &generated.input, settings)?;
    case.note("overlap", whole.overlapped);
    for cut in cuts(&whole.journal) {
        let mut journal = whole.journal[..cut].to_owned();
        let mut seen = resume(&program, host, &mut journal, Vec::new())?;
        let mut sent = std::mem::take(&mut seen.sent);
        // The host finds out what became of each call in doubt.
        while let Some(doubt) = seen.outcome.waiting.iter().find(|it| it.reason == Reason::InDoubt)
        {
            case.note("in doubt", true);
            let id = doubt.id.to_string();
            let answer = match whole.sent.iter().find(|it| it.id == id).map(|it| &it.reply) {
                Some(Reply::Value(value)) => Answer::Result(value.clone()),
                Some(Reply::Failed(failure)) => Answer::Failed(failure.message.clone()),
                _ => return Err(format!("request {id} is in doubt, but was never made")),
            };
            seen = resume(&program, host, &mut journal, vec![(id.as_str().into(), answer)])?;
            sent.append(&mut seen.sent);
        }
        for call in whole.sent.iter().filter(|it| it.action == "send" && it.durable <= cut) {
            ensure!(
                sent.iter().all(|it| it.id != call.id),
                "cut at {cut}, {} is sent twice",
                call.id
            );
        }
        if failures || whole.outcome.status == Status::Done {
            same(&format!("cut at {cut}, the results"), whole.result(), seen.result())?;
        }
    }
    Ok(())
}

/// Resumes from a journal, and appends to it as a store would.
fn resume(
    program: &Arc<Program>,
    host: Host,
    journal: &mut String,
    answers: Vec<(redexa_core::value::Text, Answer)>,
) -> Verdict<Observed> {
    let parsed = Journal::parse(journal).map_err(|error| format!("{error}, in\n{journal}"))?;
    journal.truncate(parsed.intact);
    let run = Run::resume(program.clone(), parsed, Resumption { answers, ..Resumption::default() });
    let seen = host.drive(run.map_err(|error| format!("{error}, in\n{journal}"))?)?;
    *journal += &seen.journal;
    Ok(seen)
}
