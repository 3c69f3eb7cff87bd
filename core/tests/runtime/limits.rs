//! What a run may hold at once, and be granted.

use redexa_core::run::{Reply, Run, Settings, Start, plan};

use crate::host::*;

/// `big` is 16 MiB of text, and `items` is 256 short ones.
fn host(body: &str) -> Host {
    let source = format!(
        r#"agent a
flow doubled(n: Int) = Loop(\(s: Str). s + s, \s, i. i == n, 99)("a")
flow main(x: Str) = let big = doubled(24) in let items = split(doubled(8), "") in {body}"#
    );
    Host::with(&source, "\"x\"", r#"{"concurrency":999}"#)
}

#[test]
fn many_values_that_each_fit_end_the_run() {
    let lets: String = (0..99).map(|n| format!("let v{n} = big + x in ")).collect();
    for body in [
        r"Map(\(c: Str). big + c, 999)(items)",
        r"Map(\(c: Str). let own = big + c in a(c); own == c, 999)(items)",
        &format!("handle ({lets}1) with {{ fail(_) => finish 2 }}"),
    ] {
        let error = host(body).run.outcome().error.unwrap();
        assert_eq!(error.to_string(), "too_large: the run holds more than 512 MiB at once");
    }
}

#[test]
fn what_is_shared_or_dropped_does_not_count() {
    let shared = host(r"Map(\(c: Str). let job = { big, c } in a(c); job.c, 999)(items)");
    assert_eq!(shared.open().split(' ').count(), 256);
    assert_eq!(host(r"Loop(\n. big + x; n + 1, \n. n == 50, 99)(0)").end(), "50");
}

#[test]
fn a_program_cannot_widen_a_grant_by_what_it_names_its_effects() {
    for (tags, grant) in [("search", "allow(search)"), ("erase", "deny(erase)")] {
        let source = format!("effect {tags}\ntool erase: Str -> Str in {tags}\nlet main = erase");
        let settings = Settings { grant: Some(grant.into()), ..Settings::default() };
        assert_eq!(plan(program(&source), settings).unwrap_err().kind, "invalid_grant");
    }
}

#[test]
fn replies_stop_before_a_journal_could_not_be_read() {
    let source = "tool read: Int -> Str readonly\nlet main = Loop(read >> \\_. 0, \\n. false, 99)";
    let start = Start { input: 0.into(), unrecorded: true, ..Start::default() };
    let plan = plan(program(source), Settings::default()).unwrap();
    let mut host = Host::of(Run::start(plan, start).unwrap());
    let page = Reply::Value("a".repeat(63 << 20).as_str().into());
    for _ in 0..5 {
        host.reply("read", page.clone());
    }
    assert_eq!(host.end(), "invalid_result");
}
