//! Typed replies, repairs, and agents with tools.

use redexa_core::model::{ModelReply, Stop};
use redexa_core::run::*;
use redexa_core::value::Value;

use crate::host::*;

#[test]
fn a_reply_is_read_as_its_type() {
    let cases = [
        ("{ a: Str }", "{\"a\":\"```</think>\"}", r#"{"a":"```</think>"}"#),
        ("{ a: Str }", "```json\n{\"a\":\"``` x\"}\n```", r#"{"a":"``` x"}"#),
        ("{ a: Str }", "Here:\n```\n{\"a\":\"b\",\"c\":1}\n```\nDone.", r#"{"a":"b"}"#),
        ("[Int]", "<think>[1]</think>\n[2]", "[2]"),
        ("[Int]", "hm [1]</think>```json [2]```", "[2]"),
        ("[Int]", "[1, 2", "invalid_output"),
        ("Bool", " Yes.", "true"),
        ("Bool", "yes and no", "invalid_output"),
        ("Bool", "```\ntrue\n```", "true"),
        ("Bool", "No. It is ```true``` only on Sundays.", "invalid_output"),
        ("Int", "9007199254740993", "9007199254740993"),
        ("Int", "9007199254740993.0", "invalid_output"),
        ("[Any]", "[123456789012345678901234567890]", "invalid_output"),
        ("[Any]", "[-9223372036854775809]", "invalid_output"),
        (
            "[Any]",
            r#"["\"123456789012345678901", 10000000000000000000]"#,
            r#"["\"123456789012345678901",1e+19]"#,
        ),
        ("\"1\" | \"5\"", "-1", "invalid_output"),
        ("\"1\" | \"5\"", ".5", "invalid_output"),
        ("\"1\" | \"-1\"", "**-1**", "\"-1\""),
        ("\"C\" | \"Go\"", "C#", "invalid_output"),
        ("\"< 9\" | \"many\"", "> 9", "invalid_output"),
        ("\"1\" | \"2\"", "- 2", "\"2\""),
        ("\"ไม่\" | \"ใช่\"", "ไม้", "invalid_output"),
        ("\"ไม่\" | \"ใช่\"", "「ไม่」。", "\"ไม่\""),
        ("\"go\" | \"stop\"", "🚫 go", "invalid_output"),
        ("Int", "42.", "42"),
        ("Int", "4.5", "invalid_output"),
        ("\"safe\" | \"unsafe\"", "**UNSAFE**", "\"unsafe\""),
        ("\"safe\" | \"unsafe\"", "not safe", "invalid_output"),
        ("\"C\" | \"C++\"", "c++", "\"C++\""),
        ("\"1\" | \"2\"", "2", "\"2\""),
        ("Str", "<think>x</think>\n\nhi", "\"hi\""),
        ("Str", "end it with </think>", "\"end it with </think>\""),
    ];
    for (ty, reply, expected) in cases {
        let mut host =
            Host::start(&format!("agent a: Str -> {ty} {{ repairs: 0 }}\nlet main = a"), "\"x\"");
        assert_eq!(host.reply("a", text(reply)).end(), expected, "{reply}");
    }
}

#[test]
fn a_repair_quotes_the_problem_and_a_cut_reply_is_no_result() {
    let source = "agent a: { q: Str } -> { n: Int } { system: \"Count.\", user: \"Q: {{input.q}}\" }\nlet main = a";
    let mut host = Host::start(source, r#"{"q":"x"}"#);
    let repair = host.reply("a", text(r#"{"n":"one"}"#)).contents("a@1");
    assert_eq!(repair[..3], ["Count.", "Q: x", r#"{"n":"one"}"#]);
    assert!(repair[3].contains(".n"), "{repair:?}");
    assert_eq!(host.reply("a", text("no")).end(), "invalid_output");
    let cut = ModelReply { stop: Some(Stop::Truncated), ..r#"{"n":1}"#.into() };
    assert_eq!(Host::start(source, r#"{"q":"x"}"#).reply("a", cut.into()).end(), "truncated");
}

#[test]
fn a_classifier_is_told_its_labels() {
    let mut host = Host::start(
        "agent c { system: \"Sort.\" }\nlet main = Route(c, { up: \\x. upper(x), down: \\x. lower(x) })",
        "\"x\"",
    );
    assert_eq!(host.contents("c")[0], "Sort.\n\nAnswer with exactly one of: up, down");
    assert_eq!(host.reply("c", text("not down</think>'Up'.")).end(), "\"X\"");
}

#[test]
fn a_model_and_a_store_get_only_the_declared_fields() {
    let source = "memory seen: { q: Str }
agent plain: { q: Str } -> Str
agent filled: { q: Str } -> Str { user: \"About {{input}}\" }
flow main(q: Str) = let row = { q, pin: 1234 } in seen.set(q, row); Pair(plain, filled)(row)";
    let host = Host::start(source, "\"x\"");
    assert_eq!(host.contents("plain"), [r#"{"q":"x"}"#]);
    assert_eq!(host.contents("filled"), [r#"About {"q":"x"}"#]);
    assert_eq!(host.run.outcome().store.to_json(), r#"{"seen":[{"key":"x","value":{"q":"x"}}]}"#);
}

#[test]
fn a_history_does_not_show_a_model_what_its_type_hid() {
    let source = "memory chat\nagent a: { q: Str } -> Str\nlet talk = Memory(a, chat)
flow main(q: Str) = let row = { q, pin: 1234 } in talk(row); Memory(a, chat)(row); talk(row)";
    let mut host = Host::start(source, "\"x\"");
    let asked = r#"{"q":"x"}"#;
    host.reply("a", text("1")).reply("a", text("2"));
    assert_eq!(host.contents("a"), [asked, "1", asked, "2", asked]);
}

#[test]
fn a_schema_is_kept_by_what_a_model_or_a_store_is_given() {
    let short = r#"Json({ type: "string", maxLength: 2 })"#;
    for source in [
        format!("agent a: {short} -> Str\nflow main(x: Str) = a(x)"),
        format!("memory m: {short}\nflow main(x: Str) = m.set(x, x)"),
    ] {
        assert_eq!(Host::start(&source, "\"long\"").end(), "invalid_argument");
    }
}

#[test]
fn terminate_gives_a_record_whole_and_never_hides_another_call() {
    let source = "tool send: Str -> Unit\nagent main: Str -> { total: Int } { tools: [send] }";
    let (send, end) = (("send", r#"{"input":"x"}"#), ("terminate", r#"{"total":3}"#));
    let mut host = Host::start(source, "\"x\"");
    assert_eq!(host.reply("main", calls(&[send, end])).open(), "send@1");
    host.reply("send", Reply::Value(Value::Unit));
    assert_eq!(host.reply("main", calls(&[end])).end(), r#"{"total":3}"#);
}

#[test]
fn an_approval_serves_only_the_action_that_the_approver_saw() {
    let tools = "tool read: Str -> Unit readonly\ntool erase: Str -> Unit\n";
    let grant = r#"{"grant":"approve >> read & approve >> erase"}"#;
    let path = r#"{"input":"x"}"#;
    let mut host =
        Host::with(&format!("{tools}agent main {{ tools: [read, erase] }}"), "\"x\"", grant);
    host.reply("main", calls(&[("read", path), ("erase", path)]));
    host.reply("approve", Reply::Approved(true)).reply("read", Reply::Value(Value::Unit));
    assert!(matches!(host.call("approve").kind, CallKind::Approval(Some(name)) if name == "erase"));

    let written = format!("{tools}flow main(x: Str) = read(approve(x)); erase(x)");
    let mut host = Host::with(&written, "\"x\"", grant);
    host.reply("approve", Reply::Approved(true));
    assert_eq!(host.reply("read", Reply::Value(Value::Unit)).end(), "denied");
}

const CLERK: &str = "tool find: Str -> [Str] readonly\ntool refund: { amount: Int } -> Unit
agent clerk { tools: [find, refund], max_steps: 3, max_tool_calls: 6 }\n";

#[test]
fn each_fault_of_a_call_goes_back_to_the_model() {
    let mut host =
        Host::with(&format!("{CLERK}let main = clerk"), "\"x\"", r#"{"grant":"deny(refund)"}"#);
    let asked = [
        ("FIND", "{}"),
        ("find", "{\"input\":"),
        ("refund", r#"{"amount":1}"#),
        ("find", r#"{"input":"a"}"#),
        ("find", r#"{"input":"b"}"#),
    ];
    host.reply("clerk", calls(&asked)).reply("find", Failure::new("down").into());
    let told = host.reply("find", Reply::Value(json(r#"["hit"]"#))).contents("clerk");
    let told: Vec<_> = told[2..].iter().map(|result| result.split(':').next().unwrap()).collect();
    assert_eq!(
        told,
        [
            "error (unknown_tool)",
            "error (invalid_argument)",
            "error (denied)",
            "error (tool_failed)",
            r#"["hit"]"#
        ]
    );
    assert_eq!(host.reply("clerk", calls(&[("terminate", r#"{"answer":"42"}"#)])).end(), "\"42\"");
}

#[test]
fn an_agent_keeps_to_its_bounds() {
    let (source, find) = (format!("{CLERK}let main = clerk"), ("find", r#"{"input":"a"}"#));
    let mut host = Host::start(&source, "\"x\"");
    for _ in 0..2 {
        host.reply("clerk", calls(&[find])).reply("find", Reply::Value(json("[]")));
    }
    assert_eq!(host.reply("clerk", calls(&[find])).end(), "max_steps");
    assert_eq!(
        Host::start(&source, "\"x\"").reply("clerk", calls(&[find; 7])).end(),
        "max_tool_calls"
    );
}

#[test]
fn the_runtime_asks_before_each_call_that_a_model_chose() {
    let in_program = (format!("{CLERK}flow main(x: Str) ~ approve >> refund = clerk(x)"), "{}");
    let in_grant = (
        format!(
            "{CLERK}flow main(x: Str) ~ deny(approve) = handle clerk(x) with {{ approve(v) => resume true }}"
        ),
        r#"{"grant":"approve >> refund"}"#,
    );
    for (source, options) in [in_program, in_grant] {
        let mut host = Host::with(&source, "\"x\"", options);
        host.reply("clerk", calls(&[("refund", r#"{"amount":5}"#); 2]));
        assert!(
            matches!(host.call("approve").kind, CallKind::Approval(Some(action)) if action == "refund")
        );
        assert_eq!(
            host.reply("approve", Reply::Approved(true)).call("refund").argument.to_json(),
            r#"{"amount":5}"#
        );
        let told = host
            .reply("refund", Reply::Value(Value::Unit))
            .reply("approve", Reply::Approved(false))
            .contents("clerk");
        assert!(told[2] == "done" && told[3].starts_with("error (rejected)"), "{told:?}");
    }
}

#[test]
fn secrets_are_revealed_to_tools_and_redacted_from_replies() {
    let secrets: Secrets = [("token".into(), "s\"3".into())].into_iter().collect();
    let host = Host::start(
        "secret token\ntool t: { key: Secret } -> Any\nflow main(x: Str) = t({ key: token })",
        "\"x\"",
    );
    assert_eq!(secrets.reveal(host.call("t").argument), json(r#"{"key":"s\"3"}"#));
    let leaky = json(r#"{"s\"3":["a s\"3 b", "{\"key\":\"s\\\"3\"}"]}"#);
    let clean =
        json(r#"{"[secret token]":["a [secret token] b", "{\"key\":\"[secret token]\"}"]}"#);
    assert_eq!(secrets.redact(Reply::Value(leaky)), Reply::Value(clean));
    assert_eq!(
        Secrets::default().cover(host.run.machine().program()).unwrap_err().kind,
        "missing_secret"
    );
}
