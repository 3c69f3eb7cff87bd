//! Syntax errors as users see them, and the rendering of any finding.

use redexa_core::diagnostic::{Diagnostic, locate, nearest, render};
use redexa_core::source::{Sources, Span};
use redexa_core::syntax::parse;
use serde_json::json;

use crate::fixture::check_fixtures;

fn error_at(start: usize, end: usize, message: &str) -> Diagnostic {
    Diagnostic::error("E001", Span { file: 0, start: start as u32, end: end as u32 }, message)
}

#[test]
fn reports_the_fixtures() {
    check_fixtures("syntax/fixtures/errors.txt", |source| {
        render(&source.into(), &parse(source, 0).diagnostics, false)
    });
}

#[test]
fn places_count_characters_after_any_line_ending() {
    let text = "\u{feff}é😀x\r\nb\rcd";
    let at = |word| text.find(word).unwrap();
    let problem = error_at(at("x"), at("d"), "m").related(error_at(99, 99, "").span, "end");
    assert_eq!(
        json!(locate(&text.into(), &[problem])),
        json!([{
            "code": "E001", "severity": "error", "message": "m", "hint": null,
            "file": "main.rdx", "line": 1, "column": 3, "endLine": 3, "endColumn": 2,
            "related": [{
                "message": "end",
                "file": "main.rdx", "line": 3, "column": 3, "endLine": 3, "endColumn": 3,
            }],
        }])
    );
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let mut sources = Sources::from("\t\u{1b}[2J 客 x\u{202e}");
    sources.files[0].name = "a\nb\u{9b}".into();
    let shown = render(&sources, &[error_at(10, 11, "`\u{7}\n`").hint("\r")], false);
    let expected = r"error[E001]: `\u{7}\n`
  ┌─ a\nb\u{9b}:1:9
1 │     \u{1b}[2J 客 x\u{202e}
  │                  ^
  hint: \u{d}
";
    assert_eq!(shown, expected);
}

#[test]
fn a_long_line_is_shown_around_the_place() {
    let text = format!("{}HERE{}", "a".repeat(50_000), "b".repeat(50_000));
    let shown = render(&text.as_str().into(), &[error_at(50_000, 50_004, "m")], false);
    let column =
        |line, word| shown.lines().nth(line)?.split_once(word).map(|(a, _)| a.chars().count());
    assert_eq!((column(2, "HERE"), column(3, "^^^^")), (Some(65), Some(65)));
    assert!(shown.len() < 400);
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    assert_eq!(parse(&"let x = )\n".repeat(1000), 0).diagnostics.len(), 50);
}

#[test]
fn near_misses_are_near() {
    let names = ["search", "send", "Route", "x", "max_tokens"];
    let found = ["serach", "route", "maxTokens", "y", "translate"].map(|name| nearest(name, names));
    assert_eq!(found, [Some("search"), Some("Route"), Some("max_tokens"), None, None]);
}
