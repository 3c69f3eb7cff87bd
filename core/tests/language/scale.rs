//! Large and deep programs, on a stack the size of wasm's. Work that doubled would never end.

use redexa_core::{CheckOptions, check};

/// The codes of a program's findings, lints apart.
fn codes(source: String) -> Vec<&'static str> {
    let checking = move || {
        let checked = check(source.as_str().into(), &CheckOptions::default());
        assert!(checked.report().ty.unwrap_or_default().len() < 10_000);
        let codes = checked.diagnostics.iter().map(|diagnostic| diagnostic.code);
        codes.filter(|code| code.starts_with('E')).collect()
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(checking).unwrap().join().unwrap()
}

/// `first`, then `count` lines in which `NEW` is the line's number and `OLD` the one before it.
fn chain(first: &str, line: &str, count: usize, last: &str) -> String {
    let fill = |text: &str, at: usize| {
        text.replace("NEW", &at.to_string()).replace("OLD", &(at - 1).to_string()) + "\n"
    };
    let lines: String = (1..=count).map(|at| fill(line, at)).collect();
    format!("{first}\n{lines}{}", fill(last, count + 1))
}

#[test]
fn long_programs_check() {
    for source in [
        format!("agent a\nlet main = a{}", " >> a".repeat(10_000)),
        format!("let main = 0{}", " + 1".repeat(10_000)),
        chain("agent f0", "let fNEW = fOLD >> trim", 5_000, "let main = fOLD"),
        chain("agent f0", "flow fNEW(x: Str) = fOLD(x)", 5_000, "let main = fOLD"),
        chain("type T0 = Str", "type TNEW = TOLD", 5_000, "flow main(x: TOLD) = x"),
        chain("flow main(x0: Str) =", "let xNEW = upper(xOLD) in", 10_000, "xOLD"),
        chain("flow main(x: Int) =", "if x == NEW then \"NEW\" else", 5_000, "\"none\""),
        chain("let main = [", "{ name: \"NEW\", rank: NEW },", 5_000, "]"),
        chain("flow main(x: Str) = match x {", "\"NEW\" => NEW,", 5_000, "_ => 0 }"),
        chain("agent a\nlet main = Route(a, {", "lNEW: a,", 2_000, "})"),
    ] {
        assert_eq!(codes(source), [""; 0]);
    }
}

#[test]
fn shared_definitions_are_checked_once() {
    let pairs = "type ANEW = (AOLD, AOLD)\ntype BNEW = (BOLD, BOLD)";
    for source in [
        chain("agent f0", "let fNEW = fOLD >> fOLD", 40, "let main = fOLD"),
        chain("agent f0", "let fNEW = Pair(fOLD, fOLD)", 40, "let main = fOLD >> Id >> Fst"),
        chain("let t0 = \"a\"", "let tNEW = tOLD + tOLD", 40, "let main = \"{{tOLD}}\""),
        chain(
            "type A0 = Int\ntype B0 = Float",
            pairs,
            40,
            "flow f(x: AOLD) -> BOLD = x\nlet main = 1",
        ),
        chain("spec S0 = deny(llm)", "spec SNEW = SOLD & SOLD", 40, "flow main() ~ SOLD = 1"),
        chain(
            "let v0 = [1]",
            "let vNEW = [(vOLD, 1), (vOLD, \"a\")]",
            30,
            "let main = vOLD == vOLD",
        ),
    ] {
        assert_eq!(codes(source), [""; 0]);
    }
}

#[test]
fn brackets_nest_as_deep_as_the_parser_allows() {
    for (open, core, close) in [
        ("a(", "x", ")"),
        ("trim(", "x", ")"),
        ("{ a: ", "x", " }"),
        ("match x { _ => ", "x", " }"),
        ("(\\x. ", "x", ")(x)"),
        ("Loop(\\x. ", "x", ", \\x. true, 2)(x)"),
        ("Snd(Pair(a, \\x. ", "x", ")(x))"),
    ] {
        let nest = |depth| {
            let (open, close) = (open.repeat(depth), close.repeat(depth));
            codes(format!("agent a\nflow main(x: Str) = {open}{core}{close}"))
        };
        let deepest = (10..=100).rev().map(nest).find(|codes| !codes.contains(&"E008"));
        assert_eq!(deepest, Some(Vec::new()), "{open}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused_once() {
    let deep = chain("let v0 = 1", "let vNEW = [vOLD]", 5_000, "let main = vOLD");
    assert_eq!(codes(deep), ["E119"]);
    let wide = chain("type T0 = Int", "type TNEW = (TOLD, TOLD)", 40, "agent main: Str -> TOLD");
    assert_eq!(codes(wide), ["E119"]);
    let unions = "type TNEW = { a: TOLD, b?: Int } | { a: TOLD, c?: Int }";
    let test = "flow main(x: Any) = match x { _: TOLD => 1, _ => 2 }";
    assert_eq!(codes(chain("type T0 = Int", unions, 35, test)), ["E119"]);
    let doubling = "flow fNEW<T>(x: T) = (fOLD(x), fOLD(x))";
    assert_eq!(codes(chain("flow f0<T>(x: T) = x", doubling, 40, "let main = fOLD(1)")), ["E119"]);
    let growing =
        format!("let main = {}1{}", "fold([1], 1, \\a, b. [a, ".repeat(25), "])".repeat(25));
    assert!(codes(growing).contains(&"E128"));
}
