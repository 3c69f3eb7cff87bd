//! Journals: reading, replaying, resuming and forking one that may say anything.
#![no_main]

use redexa_core::compile;
use redexa_core::handler::Mock;
use redexa_core::journal::{Entry, Journal};
use redexa_core::run::{Poll, Resumption, Run, Timeline};
use redexa_fuzz::MAX_STEPS;
use xxhash_rust::xxh64::xxh64;

libfuzzer_sys::fuzz_target!(|text: &str| {
    Journal::parse(text).ok();
    let Ok(mut journal) = Journal::parse(&with_right_sums(text)) else { return };
    journal.settings.step_limit = journal.settings.step_limit.min(MAX_STEPS.into());
    let Ok(program) = compile(journal.sources.clone()) else { return };

    let Ok(replay) = Run::replay(program.clone(), journal.clone()) else { return };
    let mut timeline = Timeline::new(replay);
    while !matches!(timeline.step(), Err(Poll::Stopped)) {}
    timeline.seek(timeline.newest() / 2);

    let middle = journal.entries.get(journal.entries.len() / 2);
    let forked = match middle {
        Some(Entry::Reply { id, .. }) => {
            Run::fork(program.clone(), journal.clone(), id, None, "fork".into(), 0).ok()
        }
        _ => None,
    };
    let resumed = Run::resume(program.clone(), journal, Resumption::default()).ok();
    for mut run in resumed.into_iter().chain(forked.map(|(run, _)| run)) {
        for _ in 0..20 {
            if let Poll::Call(ticket) = run.poll(u32::MAX) {
                let call = run.call(ticket).expect("a ticket has a call");
                run.reply(ticket, Mock::new(0).reply(&program, &call), 0);
            }
        }
        run.outcome();
        Journal::parse(&run.journal()).expect("a run's journal can be read");
    }
});

/// Without this, nearly every mutation would be refused for its sum.
fn with_right_sums(text: &str) -> String {
    const KEY: &str = ",\"sum\":\"";
    let mut sum = 0;
    let mend = |line: &str| match line.rsplit_once(KEY) {
        Some((fields, _)) => {
            sum = xxh64(fields.as_bytes(), sum) & 0xffff_ffff;
            format!("{fields}{KEY}{sum:08x}\"}}\n")
        }
        None => format!("{line}\n"),
    };
    text.lines().map(mend).collect()
}
