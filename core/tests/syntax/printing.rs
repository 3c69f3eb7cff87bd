//! The printer and the formatter change no tree, and the formatter loses no comment.

use redexa_core::diagnostic::render;
use redexa_core::syntax::ast::{ExprKind, ItemKind};
use redexa_core::syntax::{TokenClass, format, parse, print, tokens};
use redexa_core::value::Value;

use crate::fixture::check_fixtures;
use crate::{TOUR, tree};

fn comments(text: &str) -> Vec<&str> {
    let comments = tokens(text).into_iter().filter(|(_, class)| *class == TokenClass::Comment);
    comments.map(|(range, _)| text[range].trim_end()).collect()
}

fn assert_faithful(text: &str) {
    let formatted = format(text).unwrap();
    assert_eq!(tree(&formatted), tree(text), "{text}\n{formatted}");
    assert_eq!(comments(&formatted), comments(text), "{text}\n{formatted}");
    let again = format(&formatted).unwrap();
    assert!(again == formatted, "{text}\n--- once\n{formatted}--- twice\n{again}");
    let printed = print(&parse(text, 0).module);
    assert_eq!(tree(&printed), tree(text), "{text}\n{printed}");
}

/// The definitions of the tour, in small groups.
fn paragraphs() -> Vec<&'static str> {
    TOUR.split("\n\n").collect()
}

#[test]
fn formats_the_fixtures() {
    check_fixtures("syntax/fixtures/format.txt", |source| {
        assert_faithful(source);
        format(source).unwrap()
    });
}

#[test]
fn prints_the_fixtures() {
    check_fixtures("syntax/fixtures/print.txt", |source| {
        assert_faithful(source);
        print(&parse(source, 0).module)
    });
}

#[test]
fn a_comment_survives_between_any_two_tokens() {
    for text in paragraphs() {
        for (range, _) in tokens(text) {
            for comment in [" // c\n", "\n/// c\n\n// d\n"] {
                let text = [&text[..range.end], comment, &text[range.end..]].concat();
                // A comment inside a hole is the only one that the grammar refuses.
                match parse(&text, 0).diagnostics.first() {
                    None => assert_faithful(&text),
                    Some(problem) => assert_eq!(problem.code, "E004", "{text}"),
                }
            }
        }
    }
}

#[test]
fn a_mangled_program_is_refused_with_a_hint_or_kept_faithfully() {
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<_> = tokens(TOUR).into_iter().map(|(range, _)| &TOUR[range]).collect();
    let noise = ["\n", "\n\n", " // c\n", "(", ")", "\"", "\"\"\"", "{{", "\\", "é", "\r", "😀"];
    let paragraphs = paragraphs();
    let mut accepted = 0;
    for _ in 0..6000 {
        let mut text = random.choice(&paragraphs).unwrap().to_string();
        for _ in 0..random.usize(1..4) {
            let Some((range, _)) = random.choice(tokens(&text)) else { break };
            let word =
                *random.choice(if random.clone().bool() { &words[..] } else { &noise }).unwrap();
            text.replace_range(
                range.start..if random.bool() { range.end } else { range.start },
                word,
            );
        }
        let problems = parse(&text, 0).diagnostics;
        if problems.is_empty() {
            accepted += 1;
            assert_faithful(&text);
        } else {
            assert!(
                render(&text.as_str().into(), &problems[..1], false).contains("hint:"),
                "{text}"
            );
        }
    }
    assert!(accepted > 300, "only {accepted} programs were accepted");
}

#[test]
fn any_text_prints_as_a_string_with_that_value() {
    let mut random = fastrand::Rng::with_seed(2);
    let parts = ["\n", "\r", " ", "\t", "\"", "\"\"", "{", "}", "\\", "\u{1b}", "é", "some words "];
    let mut module = parse("let x = 0", 0).module;
    for _ in 0..2000 {
        let text: String = (0..random.usize(..70)).map(|_| random.choice(parts).unwrap()).collect();
        let ItemKind::Let { value, .. } = &mut module.items[0].kind else { panic!("not a `let`") };
        value.kind = ExprKind::Literal(text.as_str().into());
        let printed = print(&module);
        let ItemKind::Let { value, .. } = parse(&printed, 0).module.items.remove(0).kind else {
            panic!("{printed}")
        };
        assert!(
            matches!(value.kind, ExprKind::Literal(Value::Str(read)) if read == text),
            "{printed}"
        );
        assert_eq!(format(&printed).unwrap(), printed);
    }
}

#[test]
fn formatting_never_writes_what_cannot_be_read() {
    let text = format!("let x = 1\nlet deep = {}x\nlet main = x\n", "-".repeat(64));
    assert!(parse(&text, 0).diagnostics.is_empty());
    let problem = &format(&text).unwrap_err()[0];
    assert_eq!(problem.message, "once formatted, this is nested more than 100 levels deep");
    assert_eq!(&text[problem.span.start as usize..problem.span.end as usize], "deep");
}
