//! The six algebraic laws, and confluence.

use redexa_core::run::{EventKind, Settings, Status};

use crate::generate::{self, Features, Generator, Ty};
use crate::host::{Host, Observed, Temper, sequential};
use crate::{Case, Verdict, ensure, for_all, same};

const SHARE: u64 = 25;

/// Runs each of some expressions of `x`, which may use functions `f` and `g` from the type of `x`
/// to itself, a test `p`, and a classifier `c`. All must make the same requests and end alike.
fn equivalent(case: &mut Case, sides: &[&str]) -> Verdict<Observed> {
    let mut g = Generator::new(&mut case.rng, Features { failures: true, ..Features::default() });
    let ty = g.ty();
    let mut text = String::new();
    for (name, output) in [("f", &ty), ("g", &ty), ("h", &ty), ("p", &Ty::Bool), ("c", &Ty::Str)] {
        let function = g.repeatable(&ty, output, 1);
        text += &format!("flow {name}(x: {ty}) -> {output} = {function}(x)\n");
    }
    let text = g.declare(&text, "");
    let (input, host) = (ty.value(&mut case.rng), Host::new(&mut case.rng, Temper::Unlucky));
    let mut last = None::<Observed>;
    for side in sides {
        let side = side.replace("TYPE", &ty.to_string());
        let program = case.compile(&format!("{text}flow main(x: {ty}) = {side}\n"))?;
        let seen = host.run(&program, &input, sequential())?;
        if let Some(last) = &last {
            same("the results", last.result(), seen.result())?;
            same("the requests", last.requests(), seen.requests())?;
        }
        last = Some(seen);
    }
    let seen = last.unwrap();
    case.note("effects", seen.outcome.status == Status::Done && seen.sent.len() > 1);
    Ok(seen)
}

fn law(sides: &[&str]) {
    for_all(SHARE, &["effects"], |case| equivalent(case, sides).map(drop));
}

#[test]
fn composition_is_associative() {
    law(&["((f >> g) >> h)(x)", "(f >> (g >> h))(x)", "h(g(f(x)))"]);
}

#[test]
fn id_is_the_unit_of_composition() {
    law(&["(Id >> f)(x)", "f(x)", "(f >> Id)(x)"]);
}

#[test]
fn a_pair_gives_each_branch_the_input() {
    law(&["Pair(f, g)(x)", "(f(x), g(x))"]);
}

#[test]
fn a_loop_unfolds() {
    for_all(SHARE, &["effects"], |case| {
        let (bound, stop) = (case.rng.u8(1..4), case.rng.u8(..4));
        let until = |shift| format!("\\(y: TYPE), i. i + {shift} == {stop} || p(y)");
        let rest = format!("Loop(f, {}, {})(f(x))", until(1), bound - 1);
        let unfolded = format!("if 0 == {stop} || p(x) then x else {rest}");
        equivalent(case, &[&format!("Loop(f, {}, {bound})(x)", until(0)), &unfolded]).map(drop)
    });
}

#[test]
fn nested_guards_multiply_their_attempts() {
    for_all(SHARE, &["exhausted"], |case| {
        let (inner, outer) = (case.rng.u8(..3), case.rng.u8(..3));
        // The law needs a pure test, since the nested form applies it twice to a good result.
        let test = "\\y. length(to_json(y)) % 2 == 0";
        let nested = format!("Guard(Guard(f, {test}, {inner}), {test}, {outer})(x)");
        let flat = format!("Guard(f, {test}, {})(x)", (inner + 1) * (outer + 1) - 1);
        let seen = equivalent(case, &[&nested, &flat])?;
        case.note("exhausted", seen.result() == Err("guard_failed".into()) && seen.sent.len() > 3);
        Ok(())
    });
}

#[test]
fn a_route_with_a_default_always_chooses() {
    let chosen = r#"let label = c(x) in
  if matches(label, "(?i)^[^\\p{L}\\p{N}¤]*a[^\\p{L}\\p{N}¤]*$") then f(x) else g(x)"#;
    law(&["Route(c, { a: f }, g)(x)", chosen]);
}

#[test]
fn a_run_with_no_failure_has_one_result_under_every_schedule() {
    for_all(3, &["overlap"], |case| {
        let generate = if case.rng.bool() { generate::program } else { generate::skeleton };
        let generated = generate(&mut case.rng, Features::default());
        let program = case.compile(&generated.source)?;
        let host = Host { by_id: true, ..Host::new(&mut case.rng, Temper::Kind) };
        let first = host.run(&program, &generated.input, sequential())?;
        if first.outcome.status != Status::Done {
            return Ok(());
        }
        for concurrency in [64, 64, 2] {
            let host = Host { order: case.rng.u64(..), ..host };
            let settings = Settings { concurrency, ..Settings::default() };
            let seen = host.run(&program, &generated.input, settings)?;
            same("the results", first.result(), seen.result())?;
            same("the stores", entries(&first), entries(&seen))?;
            let missing = requests(&first).find(|it| !requests(&seen).any(|other| other == *it));
            ensure!(missing.is_none(), "only the sequential run requests {missing:?}");
            case.note("overlap", seen.overlapped);
            if !seen.overlapped {
                break;
            }
        }
        Ok(())
    });
}

fn requests(seen: &Observed) -> impl Iterator<Item = String> {
    let requests = seen.events.iter().filter(|event| event.kind == EventKind::Request);
    requests.map(|event| {
        format!("{} {} {:?}", event.id, event.action, event.value.as_ref().map(|it| it.to_json()))
    })
}

fn entries(seen: &Observed) -> String {
    seen.outcome.store.to_json()
}
