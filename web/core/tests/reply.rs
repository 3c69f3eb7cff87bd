//! Replies as a user types them.

use redexa_core::program::Action;
use redexa_core::run::Reply;
use redexa_core::value::Value;
use redexa_web_core::reply::{read, read_lines, write, write_lines};

/// The action `it` of a declaration.
fn action(declaration: &str) -> Action {
    let source = format!("{declaration}\nlet main = it");
    let program = redexa_core::compile(source.as_str().into()).unwrap();
    program.actions.iter().find(|action| action.name == "it").unwrap().clone()
}

fn json(text: &str) -> Value {
    Value::from_json(text).unwrap()
}

#[test]
fn a_tools_result_is_json_or_plain_text_as_its_type_asks() {
    for (ty, text, expected) in [
        ("Str", "42", r#""42""#),
        ("Str", r#""quoted""#, r#""quoted""#),
        ("Str", "{ not json", r#""{ not json""#),
        ("Int", " 42\n", "42"),
        ("Unit", "", "null"),
        ("[Str]", r#"["é"]"#, r#"["é"]"#),
        (r#""yes" | "no""#, "no", r#""no""#),
    ] {
        let reply = read(&action(&format!("tool it: Str -> {ty}")), text);
        assert_eq!(reply, Ok(Reply::Value(json(expected))), "{ty} {text}");
    }
}

#[test]
fn a_line_of_the_wrong_type_is_named() {
    let problem = read_lines(&action("tool it: Str -> Int"), "1\n\nmany").unwrap_err();
    assert!(problem.starts_with("Line 3 of `it`: "), "{problem}");
}

#[test]
fn a_models_reply_is_taken_as_it_is_unless_it_calls_a_tool() {
    let agent = action("agent it: Str -> Int {}");
    for text in ["not a number", r#""1""#, r#"{ "toolCalls": [] }"#, "two\nlines"] {
        assert_eq!(read(&agent, text), Ok(Reply::Text(text.into())));
    }
    let calling = read(&agent, r#"{"toolCalls": [{"name": "t", "arguments": {"a": 1}}]}"#).unwrap();
    assert!(matches!(&calling, Reply::Model(reply) if reply.tool_calls[0].name == "t"));
    assert_eq!(read(&agent, &write(&calling)), Ok(calling));
}

#[test]
fn a_script_survives_being_shown_and_saved() {
    let texts =
        json(r#"["plain", "two\nlines", "", " ", "42", "\"q\"", "{\"a\": 1}", " padded "]"#);
    let texts: Vec<_> = texts.as_list().unwrap().iter().cloned().collect();
    for declaration in ["agent it {}", "tool it: Str -> Str"] {
        assert_eq!(read_lines(&action(declaration), &write_lines(&texts)), Ok(texts.clone()));
    }
    let calls = vec![json(r#"{"toolCalls": [{"name": "t", "arguments": {}}]}"#)];
    assert_eq!(read_lines(&action("agent it {}"), &write_lines(&calls)), Ok(calls));
}
