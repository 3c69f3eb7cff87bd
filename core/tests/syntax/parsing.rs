//! What texts mean, and what the parser does with the worst of them.

use redexa_core::syntax::ast::{ExprKind, ItemKind};
use redexa_core::syntax::{
    MAX_NESTING, TokenClass, format, is_name, parse, parse_expr, parse_spec, print, print_spec,
    tokens,
};
use redexa_core::value::Value;

use crate::{TOUR, tree};

fn literal(text: &str) -> Value {
    match parse_expr(text, 0).map(|expr| expr.kind) {
        Ok(ExprKind::Literal(value)) => value,
        other => panic!("{text} gave {other:?}"),
    }
}

#[test]
fn operators_group_as_documented() {
    for (plain, bracketed) in [
        ("a + b * c - d", "a + (b * c) - d"),
        ("a || b && c == d + 1", "a || (b && (c == (d + 1)))"),
        ("!a.b(c) && -d * e", "(!((a.b)(c))) && ((-d) * e)"),
        ("a -1", "a - 1"),
        (r"f >> \x. g >> h", r"f >> (\x. (g >> h))"),
        (r"\x. a; b", r"\x. (a; b)"),
        ("if a then b else c; d", "(if a then b else c); d"),
        ("if a then b; c else d + 1", "if a then (b; c) else (d + 1)"),
        ("resume a + b; c", "(resume (a + b)); c"),
        ("handle a; b with h", "handle (a; b) with h"),
        ("λx.x", r"\x. x"),
        ("{ a }", "{ a: a }"),
        (r"\(a: A, b: B). a", r"\((a, b): (A, B)). a"),
        (r"\(f: A | B -> C -> D ![io]). f", r"\(f: (A | B) -> (C -> D ![io])). f"),
    ] {
        assert_eq!(
            tree(&format!("let x = {plain}")),
            tree(&format!("let x = {bracketed}")),
            "{plain}"
        );
    }
    assert_ne!(tree("let x = a - b - c"), tree("let x = a - (b - c)"));
}

#[test]
fn strings_have_their_documented_values() {
    for (text, value) in [
        (r#""a\n\t\"\\ \u{1F600} \ud83d\ude00 \u00e9""#, "a\n\t\"\\ 😀 😀 é"),
        (r#""{ \"a\": { \"b\": 1 }} \{{x}}""#, "{ \"a\": { \"b\": 1 }} {{x}}"),
        ("\"\"\"\n    one\n      two\n\n    three\n    \"\"\"", "one\n  two\n\nthree"),
        ("\"\"\"\r\n\tone\r\n\ttwo\r\n\t\"\"\"", "one\ntwo"),
        ("\"\"\"\n    kept\n  \"\"\"", "  kept"),
        ("\"\"\"\n  one \\\n  line\n\n  \"\"\"", "one line\n"),
        ("\"\"\"first\n    second\"\"\"", "first\nsecond"),
        (r#""""say "hi"""""#, "say \"hi\""),
        ("\"\"\"\n  \"\"\"", ""),
        ("\"\"\" \"\"\"", " "),
        ("\"// no comment\"", "// no comment"),
    ] {
        assert_eq!(literal(text), value.into(), "{text}");
    }
    assert_eq!(
        tree("let x = \"\"\"\n  a {{b}}\n  {{c}}\n  \"\"\""),
        tree(r#"let x = "a {{b}}\n{{c}}""#)
    );
    assert_eq!(tree(r#"let x = "{{{a}}}""#), tree(r#"let x = "\{{{ a }}\}""#));
}

#[test]
fn numbers_reach_their_limits() {
    assert_eq!(literal("-9_223_372_036_854_775_808"), Value::Int(i64::MIN));
    assert_eq!(literal("9223372036854775807"), Value::Int(i64::MAX));
    assert!(matches!(literal("1e3"), Value::Float(1000.0)));
    assert!(matches!(literal("-00.25"), Value::Float(-0.25)));
    assert!(parse_expr("9223372036854775808", 0).is_err());
    assert!(parse_expr("1e999", 0).is_err());
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let crlf = TOUR.replace('\n', "\r\n");
    for variant in [format!("\u{feff}{crlf}"), TOUR.replace('\n', "\r"), TOUR.trim_end().into()] {
        assert_eq!(tree(&variant), tree(TOUR));
        assert_eq!(format(&variant).unwrap(), TOUR);
    }
    assert_eq!(tree("let\tx\u{a0}=\u{3000}1"), tree("let x = 1"));
    let utf16: String = "let x = 1".chars().flat_map(|c| [c, '\0']).collect();
    let [problem] = &parse(&utf16, 0).diagnostics[..] else { panic!("expected one error") };
    assert_eq!(problem.message, "the file is not UTF-8 text");
}

#[test]
fn names_are_what_the_parser_takes_for_names() {
    for name in ["café", "客服", "नमस्ते", "iné", "_x", "agent", "type", "lets", "xλ"]
    {
        assert!(is_name(name), "{name}");
        assert_eq!(parse(&format!("let {name} = {name}"), 0).module.items[0].name.text, name);
        tree(&format!("agent {name}\nlet x =\n  {name}\nflow f({name}: Str) = {name}"));
    }
    for other in ["", "_", "let", "finish", "a-b", "1a", "λx", "a b", "😀"] {
        assert!(!is_name(other), "{other}");
    }
}

#[test]
fn only_the_comment_directly_above_describes_a_definition() {
    let text = "/// Far.\n\n/// One.\r\n///  Two.\ntool a: A -> B /// Beside.\nsecret b\n//// Rule\nsecret c";
    let docs: Vec<_> = parse(text, 0).module.items.into_iter().map(|item| item.doc).collect();
    assert_eq!(docs, [Some("One.\n Two.".into()), None, None]);
}

#[test]
fn a_broken_definition_keeps_its_name_and_spares_the_others() {
    let module = parse("agent a { model: }\nflow f(x: Str) = g(x\nagnet b {}\nlet c = 1", 0).module;
    let names: Vec<_> = module.items.iter().map(|item| item.name.text.as_str()).collect();
    assert_eq!(names, ["a", "f", "c"]);
    assert!(matches!(module.items[0].kind, ItemKind::Broken));
    let ItemKind::Flow(flow) = &module.items[1].kind else { panic!("the signature is lost") };
    assert!(matches!(flow.body.kind, ExprKind::Broken));
    assert_eq!(parse("agnet b {}", 0).module.items[0].name.text, "b");
}

#[test]
fn a_grant_is_one_whole_spec() {
    let spec = parse_spec("a >> b >> c & (deny(w(\"x/*\", a.b: 1)))", 0).unwrap();
    assert_eq!(print_spec(&spec), "a >> b & b >> c & deny(w(\"x/*\", a.b: 1))");
    for bad in ["", "deny(a) deny(b)", "deny(a) | deny(b)", "deny(a,, b)", "at_most(4294967296, a)"]
    {
        assert!(parse_spec(bad, 0).is_err_and(|problems| !problems.is_empty()), "{bad}");
    }
}

/// Each way to nest: what comes first, what opens a level, the core, and what closes a level.
const NESTINGS: [(&str, &str, &str, &str); 16] = [
    ("let x = ", "[", "1", "]"),
    ("let x = ", "(", "1", ")"),
    ("let x = ", "{ a: ", "1", " }"),
    ("let x = ", "f(", "1", ")"),
    ("let x = ", "!", "a", ""),
    ("let x = ", "\\x. ", "1", ""),
    ("let x = ", "\"{{", "1", "}}\""),
    ("let x = ", "", "a", ".b"),
    ("let x = ", "", "a", "()"),
    ("let x = ", "let a = ", "1", " in a"),
    ("let x = ", "match a { _ => ", "1", " }"),
    ("let x = ", "handle ", "1", " with h"),
    ("let x = \\", "[", "a", "]"),
    ("type T = ", "A -> ", "B", ""),
    ("type T = ", "Trusted<", "B", ">"),
    ("spec S = ", "(", "a >> b", ")"),
];

#[test]
fn nesting_is_limited_to_what_a_small_stack_holds() {
    let work = || {
        for (head, open, core, close) in NESTINGS {
            let tail = if head.ends_with('\\') { ". 1" } else { "" };
            let nest =
                |n| format!("{head}{}{core}{}{tail}\nsecret s", open.repeat(n), close.repeat(n));
            let deep = nest(MAX_NESTING as usize - 3);
            assert_eq!(tree(&format(&deep).unwrap()), tree(&deep));
            assert_eq!(tree(&print(&parse(&deep, 0).module)), tree(&deep));
            let parsed = parse(&nest(20_000), 0);
            let codes: Vec<_> = parsed.diagnostics.iter().map(|problem| problem.code).collect();
            assert_eq!((codes, parsed.module.items.len()), (vec!["E008"], 2), "{open}{close}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn depth_counts_where_brackets_and_chains_mix() {
    let text = format!("let x = {}a{}", "(".repeat(20), ".b.c.d.e.f.g.h)".repeat(20));
    assert_eq!(parse(&text, 0).diagnostics[0].code, "E008");
}

#[test]
fn chains_of_any_length_are_flat() {
    for link in ["a >> ", "a + ", "a; ", "let a = 1 in ", "if a then b else "] {
        let text = format!("let x = {}a", link.repeat(5000));
        assert_eq!(tree(&format(&text).unwrap()), tree(&text));
    }
}

#[test]
fn tokens_are_classed_for_an_editor() {
    use TokenClass::*;
    let text = "agent a // c\nlet f = \\r. r.in + \"x{{Id(1)}}\" #";
    let classes: Vec<_> = tokens(text).into_iter().map(|(at, class)| (&text[at], class)).collect();
    let classes: Vec<_> = classes.into_iter().filter(|(_, class)| *class != Punctuation).collect();
    #[rustfmt::skip]
    assert_eq!(classes, [
        ("agent", Keyword), ("a", Definition), ("// c", Comment), ("let", Keyword), ("f", Definition),
        ("=", Operator), ("\\", Keyword), ("r", Name), ("r", Name), ("in", Field), ("+", Operator),
        ("\"x{{", String), ("Id", Type), ("1", Number), ("}}\"", String), ("#", Invalid),
    ]);
}
