//! Programs whose behaviour is far larger or deeper than their text.

use redexa_core::CheckOptions;
use redexa_core::behaviour::{Analysis, Verdict};

use crate::analyse;

/// Defines `d1` to `dN` by `step`, where `{n}` is the name being defined and `{p}` the one before.
fn tower(base: &str, step: &str, height: usize, main: &str) -> Analysis {
    let define =
        |n: usize| step.replace("{n}", &format!("d{n}")).replace("{p}", &format!("d{}", n - 1));
    let steps: Vec<_> = (1..=height).map(define).collect();
    let source = format!(
        "tool log: Str -> Str idempotent\nagent talk {{ model: \"gpt-4o-mini\" }}\n{base}\n{}\n{}",
        steps.join("\n"),
        main.replace("{p}", &format!("d{height}"))
    );
    // Less stack than wasm has.
    let thread = std::thread::Builder::new().stack_size(768 << 10);
    thread.spawn(move || analyse(&source, &CheckOptions::default())).unwrap().join().unwrap()
}

fn verdicts(analysis: &Analysis) -> Vec<Verdict> {
    analysis.policies.iter().map(|policy| policy.verdict).collect()
}

#[test]
fn forty_doublings_have_an_exact_bound() {
    let main = "flow main(x: Str) ~ talk followed_by log & at_most(3, log) = {p}(x)";
    let analysis = tower("let d0 = talk >> log", "let {n} = {p} >> {p}", 40, main);
    assert_eq!(analysis.cost.calls, Some(1 << 40));
    assert_eq!(analysis.cost.tokens, Some((128_000 + 4096) << 40));
    assert!((analysis.cost.usd.unwrap() / (1u64 << 40) as f64 - 0.0216576).abs() < 1e-9);
    assert_eq!(verdicts(&analysis), [Verdict::Proved, Verdict::Violated]);
    assert_eq!(analysis.policies[1].path.len(), 8);
    assert!(analysis.effects.notation.len() < 1000 && analysis.effects.notation.ends_with('…'));
}

#[test]
fn a_bound_too_large_to_count_is_unknown() {
    let cost = tower("let d0 = talk", "let {n} = {p} >> {p}", 200, "let main = {p}").cost;
    assert_eq!((cost.calls, cost.tokens, cost.usd), (None, None, None));
}

#[test]
fn an_endless_loop_is_bounded_only_by_a_limit() {
    let endless = "let d0 = Loop(talk, \\s. false, infinity)";
    assert_eq!(tower(endless, "", 0, "let main = d0").cost.calls, None);
    let limited = tower(endless, "", 0, "flow main(x: Str) limit(calls: 2) = d0(x)").cost;
    assert_eq!((limited.calls, limited.output_tokens), (Some(2), Some(8192)));
}

#[test]
fn doublings_may_pass_functions_on() {
    let step = "flow {n}(f: Str -> Str, x: Str) = {p}(f, {p}(f, x))";
    let analysis = tower(
        "flow d0(f: Str -> Str, x: Str) = f(x)",
        step,
        40,
        "flow main(x: Str) = {p}(talk, x)",
    );
    assert_eq!(analysis.cost.calls, Some(1 << 40));
}

#[test]
fn doublings_may_be_handled() {
    let main = "flow main(x: Str) ~ deny(talk) = handle {p}(x) with { log(s) => resume talk(s) }";
    let analysis = tower("let d0 = log", "let {n} = {p} >> {p}", 40, main);
    assert_eq!(analysis.cost.calls, Some(1 << 40));
    assert_eq!(analysis.policies[0].path, ["log", "talk"]);
}

#[test]
fn a_long_sequence_keeps_its_order_and_its_count() {
    let verdicts_of = |stages: &str| {
        let source = format!(
            "tool a: Str -> Str\ntool b: Str -> Str\ntool c: Str -> Str
             flow main(x: Str) -> Str ~ a >> b & at_most(299, c) & at_most(300, c) = ({stages})(x)"
        );
        verdicts(&analyse(&source, &CheckOptions::default()))
    };
    let middle = "c >> ".repeat(300);
    let [proved, violated] = [Verdict::Proved, Verdict::Violated];
    assert_eq!(verdicts_of(&format!("a >> {middle} b")), [proved, violated, proved]);
    assert_eq!(verdicts_of(&format!("b >> {middle} a")), [violated, violated, proved]);
}

#[test]
fn depth_needs_no_stack() {
    let step = "flow {n}(x: Str) ~ Logged = log({p}(x))";
    let analysis = tower("spec Logged = talk >> log\nlet d0 = talk", step, 3000, "let main = {p}");
    assert_eq!(verdicts(&analysis), [Verdict::Proved; 3000]);
}

#[test]
fn an_explosion_of_contexts_is_refused() {
    let step = "flow {n}(f: Str -> Str, x: Str) = {p}(f >> log, {p}(f >> talk, x))";
    let analysis = tower(
        "flow d0(f: Str -> Str, x: Str) = f(x)",
        step,
        40,
        "flow main(x: Str) = {p}(talk, x)",
    );
    assert_eq!(analysis.diagnostics[0].code, "E220");
}
