use redexa_core::lambda::Strategy::{Applicative, Name, Need, Normal, Value};
use redexa_core::lambda::{Options, Status, Strategy, normalize, reduce};

use crate::{normal, term};

fn run(source: &str, options: impl Into<Options>) -> (String, usize, Status) {
    let reduction = reduce(&term(source), options.into());
    (reduction.term.to_string(), reduction.steps, reduction.status)
}

#[test]
fn the_strategies_differ_as_the_textbooks_say() {
    let copied = "(λx. x x) ((λy. y) (λz. z))";
    let under = "λa. (λx. x) a";
    let stuck = "f ((λx. x) a)";
    for (source, strategy, result, steps) in [
        (copied, Normal, "λz. z", 4),
        (copied, Name, "λz. z", 4),
        (copied, Applicative, "λz. z", 3),
        (copied, Value, "λz. z", 3),
        (copied, Need, "λz. z", 3),
        (under, Normal, "λa. a", 1),
        (under, Applicative, "λa. a", 1),
        (under, Name, under, 0),
        (under, Value, under, 0),
        (under, Need, under, 0),
        (stuck, Normal, "f a", 1),
        (stuck, Value, "f a", 1),
        (stuck, Name, stuck, 0),
        ("(λx. x x) ((λy. y) f)", Need, "f f", 2),
        ("(λx. x x) ((λy. y) f)", Name, "f ((λy. y) f)", 2),
        ("(λx. a) Ω", Normal, "a", 1),
        ("(λx. a) Ω", Need, "a", 1),
        ("(λx. a) (λy. Ω)", Value, "a", 1),
    ] {
        let expected = (result.into(), steps, Status::Normal);
        assert_eq!(run(source, strategy), expected, "{source} by {strategy:?}");
    }
    assert_eq!(run("(λx. a) Ω", Value).2, Status::Cycle);
    assert_eq!(run("(λx. a) (λy. Ω)", Applicative).2, Status::Cycle);
}

#[test]
fn names_change_only_to_avoid_capture() {
    for (source, result) in [
        ("(λx y. x y) y", "λy'. y y'"),
        ("(λx y. y) y", "λy. y"),
        ("(λx y. x y y') y", "λy''. y y'' y'"),
        ("(λx y. x (λy. y)) y", "λy'. y (λy. y)"),
        ("λy. (λx y. x y) y", "λy y'. y y'"),
        ("(λx. λx. x) a", "λx. x"),
        ("(λx true. x) true", "λtrue'. true"),
        ("(λx. p (λy. x) (λy. x)) y", "p (λy'. y) (λy'. y)"),
    ] {
        assert_eq!(run(source, Normal).0, result);
        assert_eq!(normal(&term(source)).unwrap().term(), term(result));
    }
}

#[test]
fn eta_is_optional() {
    let eta = |strategy: Strategy| Options { eta: true, ..strategy.into() };
    assert_eq!(run("λx y. f x y", Normal).1, 0);
    assert_eq!(run("λx y. f x y", eta(Normal)), ("f".into(), 2, Status::Normal));
    assert_eq!(run("λx. x x", eta(Normal)).1, 0);
    assert_eq!(run("g 1", eta(Applicative)).0, "g (λf. f)");
    assert_eq!(run("λx. (λy. f) x x", eta(Normal)).0, "f");
    assert_eq!(run("λx. I f x", eta(Name)).0, "f");
    assert_eq!(run("Z (λr n. n) a", eta(Value)).0, "a");
}

#[test]
fn each_limit_is_reported_as_itself() {
    let growing = "(λx. x x x) (λx. x x x)";
    for strategy in Strategy::ALL {
        assert_eq!(run("Ω", strategy), ("(λx. x x) (λx. x x)".into(), 1, Status::Cycle));
        let (_, steps, status) = run(growing, Options { fuel: 10, ..strategy.into() });
        assert_eq!((steps, status), (10, Status::Fuel));
        let (_, steps, status) = run(growing, Options { max_size: 100, ..strategy.into() });
        assert_eq!((steps, status), (12, Status::Size));
        assert_eq!(run("I a", Options { fuel: 1, ..strategy.into() }).2, Status::Normal);
    }
    assert_eq!(normal(&term("Ω")).unwrap_err(), Status::Cycle);
    assert_eq!(normal(&term("Y I")).unwrap_err(), Status::Cycle);
    assert_eq!(normalize(&term(growing), 100, 1000).unwrap_err(), Status::Fuel);
    assert_eq!(normalize(&term("Y f"), 1 << 30, 1000).unwrap_err(), Status::Size);
    assert_eq!(normalize(&term("Y K"), 1 << 30, 1000).unwrap_err(), Status::Size);
    assert_eq!(normalize(&term(growing), 1 << 30, 1000).unwrap_err(), Status::Size);
}

#[test]
fn a_cycle_is_found_late_and_under_binders() {
    assert_eq!(run("300 I Ω", Normal).2, Status::Cycle);
    assert_eq!(run("Y (λr. 200 I r)", Need).2, Status::Cycle);
    assert_eq!(run("λa. Y (λr x. 100 I r x) a", Normal).2, Status::Cycle);
}

#[test]
fn factorial_takes_the_published_number_of_steps() {
    let source = "Y (λr n. iszero n 1 (mul n (r (pred n)))) 5";
    let reduction = reduce(&term(source), Options::default());
    assert_eq!((reduction.term, reduction.steps), (term("120"), 26_898));
}
