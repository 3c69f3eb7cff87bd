use redexa_core::lambda::{Definitions, Notation, Options, PRELUDE, parse, reduce};

use crate::{normal, term};

#[test]
fn every_spelling_parses() {
    for (source, printed) in [
        (r"\x.\y.x y", "λx y. x y"),
        ("λx y. x y", "λx y. x y"),
        (r"\x y -> x y", "λx y. x y"),
        ("λx.λy.((x) (y))", "λx y. x y"),
        (r"a b (c d) \x. x e", "a b (c d) (λx. x e)"),
        ("let a = p; b = a in b", "(λa. (λb. b) a) p"),
        ("let a = p\n    b = a\nin b", "(λa. (λb. b) a) p"),
        ("let a = p; in a", "(λa. a) p"),
        ("let twice f x = f (f x) in twice", "(λtwice. twice) (λf x. f (f x))"),
        ("f (let a = let b = p in b in a) q", "f ((λa. a) ((λb. b) p)) q"),
        ("\u{feff}-- note\r\n\tf  x -- more\r\n  y\r\n", "f x y"),
        ("λзначение 値. 値 значение", "λзначение 値. 値 значение"),
        ("succ 2", "succ 2"),
        (r#"ask "a \" ) b" ‹{"k":"›"}›"#, r#"ask "a \" ) b" ‹{"k":"›"}›"#),
    ] {
        assert_eq!(term(source).to_string(), printed);
    }
}

#[test]
fn definitions_end_at_a_semicolon_or_a_new_line() {
    for source in [
        "id = λx. x; k a b = a; k id",
        "id = λx. x\nk a b = a\nk id",
        "let id = \\x -> x\nlet k = \\a b -> a\n\nk id;",
        "  id :=\n  λx.\n  x\n  k = λa b.\n     id\n     a\n  k id",
        "id = let f = λx. x in\nf\r\nk = (λa b.\na)\r\nk id",
    ] {
        let parsed = term(source);
        assert_eq!(parsed.to_string(), "k id", "{source}");
        assert_eq!(normal(&parsed).unwrap().text(), "λb x. x");
    }
}

#[test]
fn errors_name_their_cause() {
    for (source, code, place, message) in [
        ("", "E502", "", "there is no term to reduce"),
        ("a = b", "E502", "b", "there is no term to reduce"),
        ("(a b", "E503", "(", "this `(` is never closed"),
        ("a b)", "E502", ")", "unexpected `)`"),
        ("λ. x", "E502", "λ", "expected a parameter after `λ`"),
        ("λx y", "E502", "y", "expected `.` after `y`"),
        ("λx.", "E502", "x", "a term is missing after this"),
        ("f ()", "E502", "(", "a term is missing after this"),
        ("f (let a = b)", "E503", "a", "`let a` has no `in`"),
        ("a + b", "E501", "+", "unexpected `+`"),
        ("a\u{200b}", "E501", "\u{200b}", "unexpected character U+200B"),
        ("2x", "E501", "2x", "`2x` is neither a name nor a numeral"),
        ("f \"a\nb\"", "E501", "\"", "this `\"` is never closed"),
        ("f = λn. f n; f", "E504", "f", "`f` is used before it is defined"),
        ("f = a; f = b; f", "E504", "f", "`f` is defined twice"),
        ("99999999999", "E505", "99999999999", "written out, this has over 20000000 nodes"),
    ] {
        let error = parse(source).unwrap_err();
        let text = &source[error.span.start as usize..error.span.end as usize];
        assert_eq!((error.code, text, error.message.as_str()), (code, place, message));
        assert!(error.hint.is_some());
    }
}

#[test]
fn definitions_that_double_are_refused() {
    let doubling: String = (1..60).map(|n| format!("a{n} = a{0} a{0}\n", n - 1)).collect();
    assert_eq!(parse(&format!("{doubling}a59")).unwrap_err().code, "E505");
}

#[test]
fn the_prelude_computes() {
    let definitions = Definitions::prelude();
    for (source, folded) in [
        ("and true (not true)", "false"),
        ("or false true", "true"),
        ("if (iszero (pred 1)) a b", "a"),
        ("add (mul 2 3) (sub 5 (succ 1))", "9"),
        ("pow 2 3", "8"),
        ("pow 2 0", "1"),
        ("sub 2 2", "0"),
        ("eq 3 3", "true"),
        ("leq 4 3", "false"),
        ("pair (snd (pair a 2)) (fst (pair true b))", "λs. s 2 true"),
        ("head (tail (cons 1 (cons 2 nil)))", "2"),
        ("tail (cons 1 nil)", "nil"),
        ("isnil nil", "true"),
        ("S K K", "I"),
        ("Y (λr n. iszero n 1 (mul n (r (pred n)))) 4", "24"),
        ("Z (λr n. iszero n 0 (add n (r (pred n)))) 3", "6"),
    ] {
        let result = normal(&term(source)).unwrap().term();
        assert_eq!(definitions.fold(&result).to_string(), folded, "{source}");
    }
    assert_eq!(definitions.names(&term("λf x. x")), ["0", "false", "nil"]);
    for (name, source) in PRELUDE {
        assert_eq!(term(name), term(source));
        assert_ne!(term(name).expanded().to_string(), *name);
    }
}

#[test]
fn own_definitions_shadow_the_prelude() {
    let mut definitions = Definitions::prelude();
    let parsed = definitions.read("true = λa b. b; zero = 0; f true (not false)").unwrap();
    let result = reduce(&parsed, Options::default()).term;
    // `not` still gives the prelude's true, which can no longer be called `true`.
    assert_eq!(definitions.fold(&result).to_string(), "f true K");
    assert_eq!(Definitions::default().read("true").unwrap().expanded().to_string(), "true");
}

#[test]
fn equality_ignores_bound_names_only() {
    assert_eq!(term("λx y. x z"), term("λa b. a z"));
    assert_eq!(term("2"), term("λs z. s (s z)"));
    assert_ne!(term("λx y. x z"), term("λx y. y z"));
    assert_ne!(term("λx. z"), term("λx. w"));
    assert_eq!(
        term("λx y. x (λz. z y w) 2").layout(Notation::DeBruijn, 100).text(),
        "λ λ 1 (λ 0 1 w) ⌜2⌝"
    );
}
