//! What a debugger shows of each step: premises, the types of frames, returns and monitors.

use std::fs;
use std::sync::Arc;

use redexa_core::CheckOptions;
use redexa_core::handler::Mock;
use redexa_core::journal::Journal;
use redexa_core::machine::excerpt;
use redexa_core::program::Program;
use redexa_core::run::{self, Poll, Run, Settings, Start, Timeline, Transition};
use redexa_core::value::Value;
use redexa_core::view::{Graph, Typing};

use crate::program;

struct Debugged {
    timeline: Timeline,
    typing: Typing,
}

impl Debugged {
    fn of(program: Arc<Program>) -> Debugged {
        let options = CheckOptions { mentions: true, ..CheckOptions::default() };
        let mentions = redexa_core::check(program.sources.clone(), &options).mentions;
        let typing = Typing::of(&program, &mentions);
        let input = program.input.iter().flatten().next().map_or(Value::Unit, |ty| ty.sample(1));
        let input = if input.as_str().is_some() { "x".into() } else { input };
        let plan = run::plan(program, Settings { check_proved: true, ..Settings::default() });
        let run = Run::start(plan.unwrap(), Start { input, ..Start::default() }).unwrap();
        Debugged { timeline: Timeline::new(run), typing }
    }

    fn step(&mut self) -> Option<Transition> {
        loop {
            match self.timeline.step() {
                Ok(step) => return Some(step),
                Err(Poll::Call(ticket)) => {
                    let run = self.timeline.run_mut();
                    let mock = Mock::new(0).script("a", [run::Reply::Text("no".into())]);
                    let call = r#"{"toolCalls": [{"name": "pay", "arguments": {"sum": 7}}]}"#;
                    let call = run::Reply::Model(serde_json::from_str(call).unwrap());
                    let mock = mock.script("clerk", [call]);
                    let reply = mock.reply(run.machine().program(), &run.call(ticket).unwrap());
                    run.reply(ticket, reply, 0);
                }
                Err(Poll::Stopped) => return None,
                Err(_) => {}
            }
        }
    }

    fn step_to(&mut self, rule: &str) -> &mut Self {
        while self.step().unwrap().rule.name() != rule {}
        self
    }

    fn premises(&self) -> String {
        let premises = self.timeline.premises().into_iter();
        premises.map(|(letter, is)| format!("{letter} = {is}")).collect::<Vec<_>>().join("; ")
    }

    fn frames(&self) -> Vec<String> {
        let machine = self.timeline.machine();
        let frames = machine.state().branches.into_iter().flat_map(|branch| branch.frames);
        let typed = frames.map(|frame| {
            let types = self.typing.frame(machine.program(), &frame);
            let [hole, result] = types.map(|ty| ty.unwrap_or("UNKNOWN".into()));
            format!("{} {hole} -> {result}", frame.name)
        });
        typed.collect()
    }

    /// Steps over or out, and gives the last rule with the innermost frame that is left.
    fn skip(&mut self, out: bool) -> String {
        let goal = self.timeline.machine().next_return(out);
        loop {
            let rule = self.step().unwrap().rule.name();
            if self.timeline.machine().has_returned(goal) {
                return format!("{rule} {}", self.frames()[0].split(' ').next().unwrap());
            }
        }
    }
}

#[test]
fn a_rule_shows_what_its_letters_stood_for() {
    let mut run = Debugged::of(program("let main = Guard(a, \\t. length(t) + 1 > 5, 1) >> b"));
    for (rule, premises) in [
        ("C-Comp", r#"f = Guard(a, \t. length(t) + 1 > 5, 1); g = b; v = "x""#),
        ("C-Guard", r#"f = a; p = \t. length(t) + 1 > 5; k = 1; v = "x""#),
        ("C-Lam", r#"agent = a; v = "x""#),
        ("C-Reply", r#"waiting = a; v = "no""#),
        ("C-Beta", r#"x = t; e = length(t) + 1 > 5; v = "no""#),
        ("C-Generic", r#"op = length; v… = "no"; w = 2"#),
        ("C-Generic", "op = +; v… = 2, 1; w = 3"),
        ("C-GuardRetry", r#"w = "no"; k = 0; f = a; v = "x""#),
    ] {
        assert_eq!(run.step_to(rule).premises(), premises);
    }
    run.timeline.seek(3);
    assert_eq!(run.premises(), r#"agent = a; v = "x""#);
}

#[test]
fn a_frame_has_the_type_of_its_hole_and_of_its_result() {
    let source = "let main = Pair(If(a >> ok, b, c), \\_. 1) >> \\(t, n). [length(t), n]";
    assert_eq!(
        Debugged::of(program(source)).step_to("C-Lam").frames(),
        [
            "PairLK Str -> (Str, Int)",
            "CompK (Str, Int) -> [Int]",
            "HaltK [Int] -> [Int]",
            "CompK Str -> Bool",
            "IfK Bool -> Str",
        ]
    );
}

#[test]
fn each_step_of_each_example_has_premises_and_typed_frames() {
    let files = fs::read_dir("../static/examples").unwrap().map(|entry| entry.unwrap().path());
    let sources = files.filter(|path| path.extension().is_some_and(|it| it == "rdx"));
    let sources = sources.map(|path| fs::read_to_string(path).unwrap());
    let examples = sources.filter_map(|source| redexa_core::compile(source.as_str().into()).ok());
    let others = [
        "let pick = \\(n: Int). a\nlet main = pick(1) >> Loop(pick(2), \\x, i. i > 0, 3)",
        "let n = 1 + 1\nflow main(x: Str) = fold(map([1, n], \\i. i * 2), 0, \\s, i. s + i)",
        "flow main(x: Str) = Map(a, 2)([x, x]); handle fail(x) with { fail(e) => finish e.kind }",
        "flow main(x: Str) = match { v: a(x) } { { v: \"no\" } => if ok(x) then 1 else 2, _ => 3 }",
    ];
    let mut steps = 0;
    for program in examples.chain(others.map(program)) {
        let mut run = Debugged::of(program);
        while let Some(Transition { rule, .. }) = run.step() {
            let premises = run.timeline.premises();
            assert!(!premises.is_empty(), "{}", rule.name());
            assert!(premises.iter().all(|it| rule.form().contains(it.0)), "{}", rule.name());
            assert!(!run.frames().concat().contains("UNKNOWN"), "{:?}", run.frames());
            steps += 1;
        }
    }
    assert!(steps > 300);
}

#[test]
fn a_step_over_ends_at_the_next_value_and_a_step_out_after_the_frame() {
    let source = "let main = a >> Loop(b >> c, ok, 2) >> Pair(a >> b, c) >> Fst >> Id";
    let mut run = Debugged::of(program(source));
    run.step_to("C-Comp");
    let stops = [(); 4].map(|()| run.skip(false));
    assert_eq!(stops, ["C-Reply CompK", "C-LoopBound CompK", "C-PairRet CompK", "C-Fst CompK"]);

    run.timeline.seek(0);
    run.step_to("C-Loop").step_to("C-Lam");
    assert_eq!([run.skip(true), run.skip(true)], ["C-Reply LoopK", "C-LoopBound CompK"]);
    run.step_to("C-Lam");
    assert_eq!([run.skip(true), run.skip(true)], ["C-Reply PairRK", "C-PairRet CompK"]);
}

#[test]
fn monitors_report_their_level_while_their_flow_runs() {
    let source = "spec S = a >> b & at_most(3, llm) & a followed_by b\n\
                  flow main(x: Str) -> Str ~ S = b(a(x))";
    let mut run = Debugged::of(program(source));
    let mut levels = |rule| {
        let monitors = run.step_to(rule).timeline.machine().monitors();
        monitors.into_iter().map(|(_, level)| level).collect::<Vec<_>>()
    };
    assert_eq!(levels("C-Scope"), [0, 0, 0]);
    assert_eq!(levels("C-Lam"), [0, 1, 1]);
    assert_eq!(levels("C-Reply"), [1, 1, 1]);
    assert_eq!(levels("C-Lam"), [1, 2, 0]);
    assert!(levels("C-Leave").is_empty());
}

#[test]
fn a_replay_can_be_taken_over_and_still_be_sought_in() {
    let program = program("let main = a >> b >> c");
    let mut run = Debugged::of(program.clone());
    run.step_to("C-Reply").step_to("C-Lam");
    let journal = Journal::parse(&run.timeline.run().journal()).unwrap();
    run.timeline = Timeline::new(Run::replay(program, journal).unwrap());
    while run.step().is_some() {}
    assert!(run.timeline.machine().result().is_none());
    run.timeline.run_mut().take_over(0).unwrap();
    run.step_to("C-Halt");
    let (end, result) = (run.timeline.cursor(), run.timeline.machine().result().cloned());
    run.timeline.seek(0);
    run.timeline.seek(end - 1);
    assert_eq!(run.timeline.machine().returning(), result.unwrap().ok().as_ref());
}

#[test]
fn an_excerpt_is_the_start_of_the_json() {
    let row = |index| Value::record([("n", Value::Int(index)), ("é", Value::Unit)]);
    let values: [Value; 2] =
        [(0..5000).map(row).collect(), (0..99).map(|_| Value::Int(0)).collect()];
    for value in values {
        let start: String = value.to_json().chars().take(120).collect();
        assert_eq!(excerpt(&value), start + "…");
    }
}

#[test]
fn a_rule_shows_the_argument_of_a_call_that_a_model_chose() {
    for (spec, rule, premises) in [
        ("approve >> pay", "C-Perform", r#"action = approve; v = {"sum":7}"#),
        ("at_most(0, pay)", "C-Tool", r#"tool = pay; v = {"sum":7}"#),
    ] {
        let source = format!(
            "tool pay: {{ sum: Int }} -> Unit\nagent clerk {{ tools: [pay] }}\nspec S = {spec}\n\
             flow main(x: Str) -> Str ~ S = clerk(x)"
        );
        assert_eq!(Debugged::of(program(&source)).step_to(rule).premises(), premises);
    }
}

#[test]
fn snapshots_are_thinned_only_if_they_hold_data_of_their_own() {
    let run = |next: &str| {
        let source = format!(
            "let large = Loop(\\(s: Str). s + s, \\_. false, 24)\n\
             let idle = Loop(\\(n: Int). n + 1, \\_. false, 600)\n\
             flow main(x: Str) = Loop(\\(s: Str). (idle(0); {next}), \\_. false, 40)(large(x))"
        );
        let mut run = Debugged::of(program(&source));
        let mut seen = Vec::new();
        while let Some(step) = run.step() {
            seen.push(step);
        }
        assert!(seen.len() > 30 * 4096 && run.timeline.machine().result().unwrap().is_ok());
        for step in [100_000, 4095, 4096, 50_001, 90_000, 0] {
            run.timeline.seek(step);
            assert_eq!(run.step(), Some(seen[step as usize]));
        }
        run.timeline.bytes() >> 20
    };
    assert!((200..=256).contains(&run("s + x")));
    assert!(run("s") < 40);
}

#[test]
fn a_label_shows_the_characters_that_its_source_escapes() {
    let source = r#"let main = a >> (\_. "\u95EE\ud83d\ude00\\u95EE\u202e")"#;
    let program = program(source);
    let label = r#"\_. "问😀\\u95EE\u202e""#;
    let labels: Vec<_> = Graph::of(&program).parts.into_iter().map(|part| part.label).collect();
    assert!(labels.iter().any(|it| it.contains(label)), "{labels:?}");
    let mut run = Debugged::of(program);
    assert!(run.step_to("C-Comp").premises().contains(label));
}
