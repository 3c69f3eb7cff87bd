//! Reservations, limits, timeouts and retries.

use redexa_core::cost::Limits;
use redexa_core::run::*;

use crate::host::*;

const THREE: &str = "agent a { max_tokens: 1000 }\nlet three = Par(a, a, a)\n";

#[test]
fn a_call_that_does_not_fit_waits_for_those_in_flight() {
    let source = format!("{THREE}flow main(x: Str) limit(tokens: 2500) = three(x)");
    let mut host = Host::start(&source, "\"x\"");
    assert_eq!(host.open(), "a@0.0.0 a@0.1.0");
    assert_eq!(host.reply("a", used(10, 10)).open(), "a@0.1.0 a@0.2.0");

    let mut host = Host::start(&source, "\"x\"");
    assert_eq!(host.reply("a", used(10, 900)).open(), "a@0.1.0");
    assert_eq!(host.reply("a", used(10, 900)).end(), "limit");
    assert!(host.events().ends_with("Request:a Denied:a"));
}

#[test]
fn the_hosts_budget_pauses_and_what_was_spent_stays_spent() {
    let mut host =
        Host::with(&format!("{THREE}let main = three"), "\"x\"", r#"{"budget":{"calls":1}}"#);
    assert_eq!(host.reply("a", text("1")).end(), "Budget a@0.1.0, Budget a@0.2.0");
    let raise = |host: &Host, calls| {
        let budget = Some(Limits { calls: Some(calls), ..Limits::default() });
        Host::resume(&host.run.journal(), Resumption { budget, ..Resumption::default() }).unwrap()
    };
    let mut host = raise(&host, 2);
    assert_eq!(host.reply("a", text("2")).end(), "Budget a@0.2.0");
    assert_eq!(raise(&host, 3).reply("a", text("3")).end(), r#"["1","2","3"]"#);
}

#[test]
fn money_needs_a_price_and_is_exact() {
    let source = "agent a { model: \"mine\", max_tokens: 10 }\nlet main = a";
    assert_eq!(
        plan(program(source), settings(r#"{"budget":{"usd":1}}"#)).unwrap_err().kind,
        "unknown_price"
    );
    assert_eq!(Host::start(source, "\"x\"").reply("a", used(1, 1)).run.outcome().cost.usd(), None);
    let mut host = Host::with(source, "\"x\"", r#"{"prices":{"mine":{"input":0.1,"output":2}}}"#);
    let cost = host.reply("a", used(30, 5000)).run.outcome().cost;
    assert_eq!((cost.picodollars, cost.overspent), (10_003_000_000, 1));
}

#[test]
fn a_passing_failure_is_retried_after_the_wait_that_the_server_asks_for() {
    let busy = |retry_after_ms| {
        Reply::from(Failure { retryable: true, retry_after_ms, ..Failure::new("busy") })
    };
    let mut host = Host::start("agent a {}\nlet main = a", "\"x\"");
    assert_eq!(host.reply("a", busy(Some(3000))).call("a@0").delay_ms, 3000);
    assert!((751..=1000).contains(&host.reply("a", busy(None)).call("a@0").delay_ms));
    assert_eq!(
        (host.reply("a", busy(None)).end(), host.run.outcome().cost.calls),
        ("model_failed".into(), 1)
    );
    assert_eq!(
        Host::start("tool t: Str -> Str\nlet main = t", "\"x\"").reply("t", busy(None)).end(),
        "tool_failed"
    );
}

#[test]
fn the_tightest_deadline_wins_and_is_named() {
    let source = "agent a { timeout: 4 }\nflow main(x: Str) limit(seconds: 5) = a(a(x))";
    let mut host = Host::start(source, "\"x\"");
    assert_eq!(host.call("a").timeout_ms, Some(4000));
    host.now = 3000;
    assert_eq!(host.reply("a", text("y")).call("a").timeout_ms, Some(2000));
    assert_eq!(host.reply("a", Reply::TimedOut).end(), "limit");
    assert_eq!(Host::start(source, "\"x\"").reply("a", Reply::TimedOut).end(), "timeout");
}

#[test]
fn a_request_past_max_input_bytes_is_not_sent() {
    let source = "agent a { max_input_bytes: 20 }\nlet main = a";
    assert_eq!(Host::start(source, "\"four\"").open(), "a@0");
    assert_eq!(Host::start(source, "\"five.\"").end(), "input_too_large");
}

#[test]
fn a_limit_on_money_needs_only_the_prices_inside_it() {
    let refusal = |main| {
        let source = format!(
            "agent priced {{ model: \"gpt-4o-mini\" }}\nagent free
flow capped(f: Str -> Str, x: Str) limit(usd: 1) = f(x)
flow unused(x: Str) limit(usd: 1) = free(x)\nflow main(x: Str) = {main}"
        );
        plan(program(&source), Settings::default()).err().map(|error| error.kind)
    };
    assert_eq!(refusal("free(capped(priced, x))"), None);
    assert_eq!(refusal("free(handle capped(free, x) with { free(y) => resume y })"), None);
    assert_eq!(refusal("priced(capped(free, x))").unwrap(), "unknown_price");
}
