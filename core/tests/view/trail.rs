use redexa_core::run::{self, Poll, Reply, Run, Schedule, Settings, Start};
use redexa_core::view::{Graph, Trail};

use crate::{arrow, program};

/// Runs a program on the replies under both schedules, and compares the edges that it takes, which
/// the sequential schedule must take in this order. Each call must light its own agent.
#[track_caller]
fn check(source: &str, replies: &[&str], expected: &str) {
    let program = program(source);
    let graph = Graph::of(&program);
    for schedule in [Schedule::Sequential, Schedule::Concurrent] {
        let plan =
            run::plan(program.clone(), Settings { schedule, ..Settings::default() }).unwrap();
        let mut run = Run::start(plan, Start { input: "x".into(), ..Start::default() }).unwrap();
        let (mut trail, mut replies, mut steps) = (Trail::new(&graph), replies.iter(), 0);
        loop {
            match run.step() {
                Ok(step) => {
                    trail.follow(&graph, &step);
                    steps += 1;
                    if let Some(action) = step.label {
                        assert_eq!(
                            program[action].name,
                            graph.parts[trail.node(steps).unwrap()].label
                        );
                    }
                }
                Err(Poll::Call(ticket)) => {
                    run.reply(ticket, Reply::Text((*replies.next().unwrap_or(&"ok")).into()), 0);
                }
                Err(Poll::Stopped) => break,
                Err(_) => {}
            }
        }
        let mut taken = Vec::new();
        for (index, edge) in graph.edges.iter().enumerate() {
            let is_back = edge.to < edge.from;
            let crossings = trail.crossings(index, steps).iter();
            taken.extend(crossings.map(|step| (*step, !is_back, edge.from, arrow(&graph, edge))));
        }
        taken.sort();
        let mut taken: Vec<_> = taken.into_iter().map(|it| it.3).collect();
        let mut expected: Vec<_> = expected.split(';').map(str::trim).collect();
        if schedule == Schedule::Concurrent {
            taken.sort();
            expected.sort();
        }
        assert_eq!(taken, expected, "{schedule:?}");
    }
}

#[test]
fn only_the_chosen_copy_of_a_definition_is_entered() {
    check(
        "let both = b >> c\nlet main = Route(a, { x: both, y: both })",
        &["y"],
        "input -> Route; Route -> a; a -y> b; b -> c; c -> *; * -> result",
    );
}

#[test]
fn a_function_is_entered_when_it_is_applied_not_when_it_is_named() {
    check(
        "let both = a >> b\nflow main(x: Str) -> Str = c(both(both(x)))",
        &[],
        "input -> a; a -> b; b -> a; a -> b; b -> c; c -> result",
    );
}

#[test]
fn loops_and_retries_go_back_only_when_the_run_does() {
    check(
        "let main = Loop(Guard(a, ok, 1) >> b, ok, 5)",
        &["bad", "ok", "more", "ok", "ok"],
        "input -> Loop ≤ 5; Loop ≤ 5 -> ok; ok -false> Guard ≤ 2; Guard ≤ 2 -> a; a -> ok;
         ok -retry> Guard ≤ 2; Guard ≤ 2 -> a; a -> ok; ok -> b; b -again> Loop ≤ 5; Loop ≤ 5 -> ok;
         ok -false> Guard ≤ 2; Guard ≤ 2 -> a; a -> ok; ok -> b; b -again> Loop ≤ 5; Loop ≤ 5 -> ok;
         ok -done> *; * -> result",
    );
}

#[test]
fn every_parallel_branch_is_followed_in_its_own_copy() {
    check(
        "let two = Pair(a, b) >> Fst\nlet main = Pair(two, two) >> Snd >> two",
        &[],
        "input -> Pair;
         Pair -> Pair; Pair -> a; Pair -> b; a -> *; b -> *; * -> Fst;
         Pair -> Pair; Pair -> a; Pair -> b; a -> *; b -> *; * -> Fst;
         Fst -> *; Fst -> *; * -> Snd;
         Snd -> Pair; Pair -> a; Pair -> b; a -> *; b -> *; * -> Fst; Fst -> result",
    );
}

#[test]
fn a_branch_with_no_action_is_followed() {
    check(
        "flow main(x: Str) -> Str = if a(x) == \"no\" then b(x) else x",
        &[],
        "input -> if; if -> a; a -false> x; x -> *; * -> result",
    );
}

#[test]
fn a_failed_run_does_not_reach_the_result() {
    check(
        "let main = Guard(a, ok, 0) >> b",
        &["bad"],
        "input -> Guard ≤ 1; Guard ≤ 1 -> a; a -> ok",
    );
}

#[test]
fn the_edges_of_a_map_are_taken_for_each_item() {
    check(
        "flow main(x: Str) = Map(a >> b >> c, 2)([x, x])",
        &[],
        "input -> Map ≤ 2; Map ≤ 2 -> a; a -> b; b -> c; Map ≤ 2 -> a; a -> b; b -> c; c -> result",
    );
}
