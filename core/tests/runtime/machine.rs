//! Rules, depth, limits, memory and the timeline.

use redexa_core::handler::Mock;
use redexa_core::run::*;
use redexa_core::value::Value;

use crate::host::*;

fn timeline(source: &str, options: &str) -> Timeline {
    let start = Start { input: "x".into(), ..Start::default() };
    Timeline::new(Run::start(plan(program(source), settings(options)).unwrap(), start).unwrap())
}

/// Steps under the mock to the end, and gives each transition.
fn finish(timeline: &mut Timeline) -> Vec<Transition> {
    let mut transitions = Vec::new();
    loop {
        match timeline.step() {
            Ok(transition) => transitions.push(transition),
            Err(Poll::Call(ticket)) => {
                let run = timeline.run_mut();
                let reply = Mock::new(0).reply(run.machine().program(), &run.call(ticket).unwrap());
                run.reply(ticket, reply, transitions.len() as u64);
            }
            Err(Poll::Stopped) => return transitions,
            Err(_) => {}
        }
    }
}

fn rules(source: &str, options: &str) -> String {
    let transitions = finish(&mut timeline(source, options));
    transitions.iter().map(|step| &step.rule.name()[2..]).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_schedule_decides_when_the_second_branch_starts() {
    let source = "agent a {}\nlet main = Pair(a, a) >> Snd";
    assert_eq!(
        rules(source, r#"{"schedule":"sequential"}"#),
        "Comp Pair Lam Reply PairMid Lam Reply PairRet CompRet Snd Halt"
    );
    assert_eq!(
        rules(source, "{}"),
        "Comp Pair Lam Fork Lam Reply PairMid Reply PairRet CompRet Snd Halt"
    );
}

#[test]
fn the_calculus_has_25_rules() {
    assert_eq!(Rule::ALL.iter().filter(|rule| rule.is_in_calculus()).count(), 25);
}

#[test]
fn frames_read_as_contexts() {
    let host = Host::start(
        "agent a {}\nagent b {}\nlet main = Guard(a >> b >> a, \\r. length(r) > 1, 2)",
        "\"x\"",
    );
    let state = host.run.machine().state();
    let frames = state.branches[0]
        .frames
        .iter()
        .map(|frame| (frame.name, &*frame.context, frame.note.as_deref()));
    let expected = [
        ("CompK", "□ >> b >> a", None),
        ("GuardK", "Guard(□, \\r. length(r) > 1)", Some("2 retries left")),
        ("HaltK", "□", None),
    ];
    assert_eq!(frames.collect::<Vec<_>>(), expected);
}

#[test]
fn seeking_back_gives_the_same_states_and_transitions() {
    let mut timeline =
        timeline("agent a {}\nlet main = Loop(Pair(a, a) >> Fst, \\x. false, 700)", "{}");
    let transitions = finish(&mut timeline);
    assert!(transitions.len() > 9000);
    let journal = timeline.run().journal();
    for step in [8200, 4096, 4095, 1, 0] {
        timeline.seek(step);
        assert_eq!(timeline.cursor(), step);
        assert!(finish(&mut timeline) == transitions[step as usize..]);
    }
    timeline.back();
    assert_eq!(timeline.machine().last(), transitions.iter().nth_back(1));
    assert_eq!(timeline.run().journal(), journal);
}

#[test]
fn depth_never_touches_the_native_stack() {
    let levels =
        (1..20_000).map(|n| format!("let f{n} = Pair(f{}, Id) >> Fst\n", n - 1)).take(1500);
    let chain = (1500..20_000).map(|n| format!("let f{} = f{n} >> Id\n", n + 1));
    let source =
        format!("agent f0 {{}}\n{}let main = f20000", levels.chain(chain).collect::<String>());
    let plan = plan(program(&source), Settings::default()).unwrap();
    let deep = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        let mut host =
            Host::of(Run::start(plan, Start { input: "x".into(), ..Start::default() }).unwrap());
        assert!(host.run.machine().state().branches[0].hidden > 18_000);
        drop(host.run.clone());
        host.reply("f0", text("y")).end()
    });
    assert_eq!(deep.unwrap().join().unwrap(), "\"y\"");
}

#[test]
fn a_value_that_doubles_is_an_error() {
    for body in [r#"\(x: Str). "{{x}}{{x}}""#, r"\(x: Any). [x, x]", r"\(x: Any). { a: x }"] {
        let ty = if body.contains("Str") { "Str" } else { "Any" };
        let source = format!(
            "flow grow(x: {ty}) -> {ty} = ({body})(x)\nlet main = Loop(grow, \\x. false, 1000)"
        );
        assert_eq!(Host::start(&source, "\"x\"").end(), "too_large");
    }
}

#[test]
fn nothing_catches_the_step_limit() {
    let source = r#"flow main(x: Str) -> Str = handle Loop(\(y: Str). y, \y. false, infinity)(x) with { fail(e) => finish "caught" }"#;
    assert_eq!(Host::with(source, "\"x\"", r#"{"stepLimit":500}"#).end(), "step_limit");
}

#[test]
fn the_outcome_names_a_bound_that_was_hit() {
    let source = "let count = Loop(\\(n: Int). n + 1, \\n. n > 4, 3)\nlet main = count";
    assert_eq!(Host::start(source, "4").run.outcome().bounds, []);
    let outcome = Host::start(source, "0").run.outcome();
    assert_eq!(
        (outcome.value, &*outcome.bounds[0].name, outcome.bounds[0].bound),
        (Some(Value::Int(3)), "count", 3)
    );
}

#[test]
fn a_bad_input_or_store_is_refused_before_the_run() {
    let plan = plan(
        program("memory seen: Int\nflow main(t: { n: Int }) -> Int = seen.get(\"k\", t.n)"),
        Settings::default(),
    )
    .unwrap();
    let start = |input, store| {
        Run::start(
            plan.clone(),
            Start { input: json(input), store: json(store), ..Start::default() },
        )
    };
    assert!(start(r#"{"n":"1"}"#, "null").unwrap_err().message.contains(".n"));
    assert_eq!(
        start(r#"{"n":1}"#, r#"{"seen":[{"key":"k","value":"x"}]}"#).unwrap_err().kind,
        "invalid_store"
    );
    let host =
        Host::of(start(r#"{"n":1}"#, r#"{"other":[1],"seen":[{"key":"k","value":7}]}"#).unwrap());
    assert_eq!(
        (host.end(), host.run.outcome().store.to_json()),
        ("7".into(), r#"{"seen":[{"key":"k","value":7}],"other":[1]}"#.into())
    );
}

#[test]
fn a_history_outlives_its_run_within_its_size_and_ttl() {
    let plan = plan(
        program("memory chat { size: 5, ttl: 60 }\nagent a {}\nlet main = Memory(a, chat)"),
        Settings::default(),
    )
    .unwrap();
    let mut store = Value::Unit;
    let mut say = |input: &str, now| {
        let mut host = Host::of(
            Run::start(
                plan.clone(),
                Start { input: input.into(), store: store.clone(), now, ..Start::default() },
            )
            .unwrap(),
        );
        let seen = host.contents("a").join(" ");
        host.now = now;
        store = host.reply("a", text(&input.to_uppercase())).run.outcome().store;
        seen
    };
    assert_eq!(
        [say("a", 0), say("b", 1000), say("c", 30_000), say("d", 40_000)],
        ["a", "a A b", "a A b B c", "b B c C d"]
    );
    assert_eq!(say("e", 95_000), "d D e");
}
