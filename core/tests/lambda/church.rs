//! The Church view: a program's λ-term reduces to what the machine computes.

use fastrand::Rng;
use redexa_core::compile;
use redexa_core::lambda::{Church, Ending, church_source, parse};
use redexa_core::program::Program;
use redexa_core::run::{
    self, Call, Failure, Poll, Reply, Run, Schedule, Settings, Start, Timeline,
};
use redexa_core::value::Value;

const DECLARATIONS: &str = r#"
agent say { system: "Say." }
agent echo { user: "Repeat {{upper(input)}}" }
agent pick: Str -> "a" | "b" { system: "Pick." }
agent judge: Str -> Bool { system: "Judge." }
tool look: Str -> [Str] readonly
agent seek { tools: [look], max_steps: 3 }
memory chat { size: 4 }
memory notes: Str
"#;

/// A random function from `Str` to `Str`.
fn function(rng: &mut Rng, depth: u32) -> String {
    const LEAVES: [&str; 10] = [
        "say",
        "echo",
        "seek",
        "Id",
        r#"(\(s: Str). "<{{s}}|{{length(s)}}>")"#,
        r#"(\(s: Str). match look(s) { [] => "none", [one] => one, [a, ...rest] => join(append(rest, a), "+") })"#,
        r#"(\(s: Str). let r = { n: length(s), s: s } in to_json({ ...r, n: 12 / (r.n % 5), big: r.n > 3 && !(s == "b") }))"#,
        r#"(\(s: Str). fold(map(filter(split(s, ""), \c. c != "a"), \c. upper(c)), "", \all, c. take(c + all, 4)))"#,
        r#"(\(s: Str). notes.set("k", s); notes.get("k", "?") + approve(s))"#,
        r#"(\(s: Str). if s == "b" then fail("no") else s)"#,
    ];
    const TESTS: [&str; 3] =
        ["judge", r"\(s: Str). length(s) % 2 == 0", r"\(s: Str). length(s) > 1"];
    if depth == 0 {
        return LEAVES[rng.usize(..LEAVES.len())].into();
    }
    let (form, count, test) = (rng.u8(..12), rng.u8(..3), TESTS[rng.usize(..TESTS.len())]);
    let mut part = || {
        let depth = rng.u32(..depth);
        function(rng, depth)
    };
    match form {
        0 => format!("({} >> {} >> {})", part(), part(), part()),
        1 => format!("If({test}, {}, {})", part(), part()),
        2 => format!("Loop({}, {test}, {count})", part()),
        3 => format!(r"Loop({}, \s, i. i >= {count}, 5)", part()),
        4 => format!("(Pair({}, {}) >> {})", part(), part(), ["Fst", "Snd"][count as usize % 2]),
        5 => {
            format!(r"(Par({}, {}, {}) >> \(a, b, c). take(a + b + c, 9))", part(), part(), part())
        }
        6 => format!(r#"(look >> Map({}, 2) >> \all. join(all, ","))"#, part()),
        7 => format!("Route(pick, {{ a: {}, b: {} }})", part(), part()),
        8 => format!("Route(say, {{ a: {} }}{})", part(), [", Id", ""][count as usize % 2]),
        9 => format!("Memory({}, chat)", part()),
        _ => format!("Guard({}, {test}, {count})", part()),
    }
}

/// Replies differ each time and are sometimes bad, so that a call out of order would show.
fn reply(rng: &mut Rng, call: &Call) -> Reply {
    let mut one = |choices: &[&str]| choices[rng.usize(..choices.len())].into();
    match &**call.name {
        "pick" => Reply::Text(one(&["a", "B.", "a", "b", "c"])),
        "judge" => Reply::Text(one(&["yes", "no", "yes", "perhaps"])),
        "approve" => Reply::Approved(rng.u8(..9) > 0),
        "look" => {
            Reply::Value((0..rng.u8(..4)).map(|at| Value::from(&*format!("w{at}"))).collect())
        }
        "seek" if rng.bool() => {
            let call = r#"{ "toolCalls": [{ "name": "look", "arguments": { "input": "q" } }] }"#;
            Reply::Model(serde_json::from_str(call).unwrap())
        }
        _ if rng.u8(..40) == 0 => Failure::new("down").into(),
        _ if rng.bool() => Reply::Text(rng.choice(["a", " A!", "b"]).unwrap().into()),
        _ => Reply::Text(format!("\"r›{}", rng.u8(..)).into()),
    }
}

/// Runs a program to its end, with overlapping calls answered in any order.
fn run(source: &str, schedule: Schedule, mut reply: impl FnMut(&Call) -> Reply) -> Timeline {
    let program = compile(source.into()).unwrap_or_else(|errors| panic!("{source}\n{errors:?}"));
    let plan = run::plan(program, Settings { schedule, ..Settings::default() }).unwrap();
    let start = Start { input: "hi".into(), ..Start::default() };
    let mut timeline = Timeline::new(Run::start(plan, start).unwrap());
    let (mut rng, mut sent) = (Rng::with_seed(1), Vec::new());
    loop {
        match timeline.step() {
            Err(Poll::Call(ticket)) => sent.push(ticket),
            Err(Poll::Wait) => {
                let ticket = sent.swap_remove(rng.usize(..sent.len()));
                if let Some(reply) = timeline.run().call(ticket).map(|call| reply(&call)) {
                    timeline.run_mut().reply(ticket, reply, 0);
                }
            }
            Err(Poll::Stopped) => return timeline,
            _ => {}
        }
    }
}

/// Where the term ends, and where the machine does.
fn endings(timeline: &Timeline) -> (Option<Ending>, Option<Ending>) {
    let mut church = Church::new(timeline).unwrap();
    let last = church.follow(timeline);
    let machine = timeline.machine().result().cloned();
    let machine =
        machine.map(|end| end.map_or_else(|error| Ending::Error(error.kind), Ending::Value));
    (church.ending(last).cloned(), machine)
}

#[test]
fn the_term_reduces_to_the_machines_result() {
    let (mut values, mut errors) = (0, 0);
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let (part, rest) = (function(&mut rng, 2), function(&mut rng, 3));
        let source = format!(
            "{DECLARATIONS}flow part(x: Str) -> Str = {part}(x)\nlet main = part >> {rest} >> part"
        );
        let schedule = if seed % 2 == 0 { Schedule::Sequential } else { Schedule::Concurrent };
        let timeline = run(&source, schedule, |call| reply(&mut rng, call));
        let (term, machine) = endings(&timeline);
        match (&term, &machine) {
            // Of two overlapping branches that both fail, either may be the first.
            (Some(Ending::Error(_)), Some(Ending::Error(_)))
                if schedule == Schedule::Concurrent => {}
            _ => assert_eq!(term, machine, "seed {seed}\n{source}"),
        }
        *if matches!(term, Some(Ending::Value(_))) { &mut values } else { &mut errors } += 1;
        parse(&church_source(timeline.machine().program()).unwrap()).unwrap();
    }
    assert!(values > 100 && errors > 50, "{values} values and {errors} errors");
}

#[test]
fn flows_take_functions_and_a_definition_runs_once() {
    let source = r#"
        agent say { system: "Say." }
        let greeting = say("hello")
        flow twice(f: Str -> Str, x: Str) -> Str = f(f(x))
        flow main(x: Str) = (greeting, twice(say, x), greeting, [true])"#;
    let mut replies = ["1", "2", "3"].into_iter();
    let timeline =
        run(source, Schedule::Concurrent, |_| Reply::Text(replies.next().unwrap().into()));
    let expected = Some(Ending::Value(Value::from_json(r#"["1", "3", "1", [true]]"#).unwrap()));
    assert_eq!(endings(&timeline), (expected.clone(), expected));
}

#[test]
fn the_term_moves_with_the_machine() {
    let source = r#"
        agent a { system: "A." }
        agent b { system: "B." }
        let main = a >> Pair(b, Id) >> Fst"#;
    let mut timeline =
        run(source, Schedule::Sequential, |call| Reply::Text(call.name.to_uppercase()));
    let mut church = Church::new(&timeline).unwrap();
    let mut moves: Vec<(&str, String)> = Vec::new();
    for step in 0..=timeline.newest() {
        timeline.seek(step);
        let index = church.follow(&timeline);
        let term = church.term(index).to_string();
        if moves.last().is_none_or(|(_, last)| *last != term) {
            moves.push((timeline.machine().last().map_or("", |last| last.rule.name()), term));
        }
    }
    let expected = [
        ("", r#"(λx. fst ((λx. pair (b x) (I x)) (a x))) "hi""#),
        ("C-Comp", r#"fst ((λx. pair (b x) (I x)) (a "hi"))"#),
        ("C-Reply", r#"fst ((λx. pair (b x) (I x)) "A")"#),
        ("C-Pair", r#"fst (pair (b "A") (I "A"))"#),
        ("C-Reply", r#""B""#),
    ];
    let moves: Vec<_> = moves.iter().map(|(rule, term)| (*rule, &**term)).collect();
    assert_eq!(moves, expected);
}

fn source_of(text: &str) -> Result<String, String> {
    let program: &Program = &compile(text.into()).unwrap();
    church_source(program).map_err(|problem| format!("{}: {}", problem.code, problem.message))
}

#[test]
fn a_programs_own_names_never_take_the_encodings() {
    let source = source_of("agent pair { system: \"P.\" }\nlet main = Pair(pair, Id)").unwrap();
    let expected = "-- pair_2: an oracle: the agent's answer\n\nλx. pair (pair_2 x) (I x)\n";
    assert_eq!(source, expected);
}

#[test]
fn what_has_no_term_is_refused() {
    let handled = "flow main(x: Str) -> Str = handle fail(x) with { fail(e) => finish \"ok\" }";
    assert_eq!(source_of(handled).unwrap_err(), "E510: `handle` has no λ-term");
}
