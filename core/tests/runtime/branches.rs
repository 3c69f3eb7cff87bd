//! Overlap, dependence, failure and cancellation among branches.

use redexa_core::run::*;
use redexa_core::value::Value;

use crate::host::*;

const DECLARED: &str = "effect Db\nagent a {}\nagent b {}\ntool read: Str -> Str in Db readonly\ntool write: Str -> Str in Db\n";

fn start(main: &str, options: &str) -> Host {
    Host::with(&format!("{DECLARED}{main}"), "\"x\"", options)
}

fn value(text: &str) -> Reply {
    Reply::Value(text.into())
}

#[test]
fn replies_reach_their_own_branch_in_any_order() {
    let mut host = start("let main = Par(a >> b, a, read)", "{}");
    assert_eq!(host.open(), "a@0.0.0 a@0.1.0 read@0.2.0");
    host.reply("read", value("3")).reply("a@0.1", text("2")).reply("a", text("0"));
    assert_eq!(host.reply("b@0.0.1", text("1")).end(), r#"["1","2","3"]"#);
}

#[test]
fn a_dependent_branch_waits_only_for_what_it_conflicts_with() {
    let mut host = start("let main = Par(write, a, read)", "{}");
    assert_eq!(host.open(), "write@0.0.0 a@0.1.0");
    assert_eq!(host.reply("write", value("w")).open(), "a@0.1.0 read@0.2.0");
}

#[test]
fn a_counting_grant_couples_branches() {
    assert_eq!(start("let main = Pair(read, read)", "{}").open(), "read@0.0.0 read@0.1.0");
    let mut host = start("let main = Pair(a >> read, read)", r#"{"grant":"at_most(1, read)"}"#);
    assert_eq!(host.open(), "a@0.0.0");
    assert_eq!(host.reply("a", text("y")).reply("read@0.0.1", value("r")).end(), "denied");
}

#[test]
fn an_arm_that_acts_couples_branches() {
    let host = start(
        "flow main(x: Str) = handle Pair(a, b)(x) with { a(q) => resume write(q), b(q) => resume read(q) }",
        "{}",
    );
    assert_eq!(host.open(), "write@0.0.1");
}

#[test]
fn calls_keep_to_the_concurrency_limit() {
    let mut host = Host::with(
        "agent a {}\nlet main = Map(a, 9)",
        r#"["1","2","3","4"]"#,
        r#"{"concurrency":2}"#,
    );
    assert_eq!(host.open(), "a@0.0.0 a@0.1.0");
    assert_eq!(host.reply("a@0.1", text("b")).open(), "a@0.0.0 a@0.2.0");
    host.reply("a@0.2", text("c")).reply("a@0.3", text("d"));
    assert_eq!(host.reply("a", text("a")).end(), r#"["a","b","c","d"]"#);
    assert_eq!(
        Host::start("agent a {}\nlet main = Map(a, 1)", r#"["1","2"]"#).end(),
        "too_many_items"
    );
    assert_eq!(Host::start("agent a {}\nlet main = Map(a, 1)", "[]").end(), "[]");
}

#[test]
fn a_failure_cancels_siblings_but_awaits_an_irreversible_call() {
    let mut host = start("let main = Par(Pair(b, write >> a), a)", "{}");
    host.reply("a", Failure::new("boom").into());
    assert_eq!(
        (host.aborted.join(" "), host.open()),
        ("b@0.0.0.0.0".into(), "write@0.0.0.1.0".into())
    );
    assert_eq!(host.reply("write", value("w")).end(), "model_failed");
    assert!(host.durable.contains(r#"{"value":"w"}"#));
    assert!(host.events().ends_with("Failed:a Cancelled:b Result:write"));
    assert_eq!(host.run.outcome().cost.estimated, 1);
}

#[test]
fn finish_leaves_a_fork() {
    let mut host = start(
        r#"flow main(x: Str) -> Str = handle (Pair(a, b >> read) >> Fst)(x) with { read(q) => finish "stopped" }"#,
        "{}",
    );
    assert_eq!(host.reply("a", text("1")).reply("b", text("2")).end(), "\"stopped\"");
}

#[test]
fn cancelling_aborts_each_call_and_resuming_sends_it_again() {
    let mut host = start("let main = Pair(Pair(a, write), b >> a)", "{}");
    host.reply("b", text("y")).run.cancel(5);
    host.poll();
    assert_eq!(host.aborted.len(), 3);
    assert_eq!(host.end(), "Cancelled a@0.0.0.0.0, InDoubt write@0.0.0.1.0, Cancelled a@0.1.1");
    let answers = vec![("0.0.0.1.0".into(), Answer::Result(Value::from("w")))];
    let mut host =
        Host::resume(&host.run.journal(), Resumption { answers, ..Resumption::default() }).unwrap();
    assert_eq!(host.reply("a@0.1.1", text("2")).reply("a", text("1")).end(), r#"[["1","w"],"2"]"#);
    assert_eq!(host.run.outcome().cost.calls, 5);
    assert_eq!(
        Host::resume(&host.run.journal(), Resumption::default()).unwrap().run.outcome(),
        host.run.outcome()
    );
}

#[test]
fn a_top_level_value_is_evaluated_by_one_branch() {
    let source = "agent a\nlet topic = a(\"q\")\nflow f(x: Str) = topic\nlet main = Pair(f, f)";
    let mut host = Host::start(source, "\"x\"");
    assert_eq!(host.open(), "a@0.0.0");
    assert_eq!(host.reply("a", text("one")).end(), r#"["one","one"]"#);
}
