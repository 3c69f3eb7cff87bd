//! Replies as a user types them: plain text where that will do, and JSON where it won't.

use redexa_core::model::ModelReply;
use redexa_core::program::{Action, ActionKind};
use redexa_core::run::Reply;
use redexa_core::types::Type;
use redexa_core::value::Value;

/// A text as a value of a type: as JSON if that fits, and otherwise as it stands.
pub fn value(ty: &Type, text: &str) -> Value {
    let plain = Value::from(text);
    match Value::from_json(text) {
        Ok(json) if ty.conform(json.clone()).is_ok() || !ty.admits(&plain) => json,
        _ => plain,
    }
}

/// The reply to an agent or a tool that a text stands for. A model may say anything, since the run
/// validates and repairs that itself.
///
/// # Errors
///
/// How the text fails to be a tool's result.
pub fn read(action: &Action, text: &str) -> Result<Reply, String> {
    if let ActionKind::Model(_) = action.kind {
        return Ok(tool_calls(text).map_or_else(|| Reply::Text(text.into()), Reply::from));
    }
    result(action, text).map(Reply::Value)
}

/// A model's reply that calls tools, if a text is the JSON of one.
pub(crate) fn tool_calls(text: &str) -> Option<ModelReply> {
    serde_json::from_str(text).ok().filter(|reply: &ModelReply| !reply.tool_calls.is_empty())
}

fn result(tool: &Action, text: &str) -> Result<Value, String> {
    match &tool.output {
        output if *output.bare() == Type::Unit => Ok(Value::Unit),
        output => output.conform(value(output, text)).map_err(|mismatch| mismatch.to_string()),
    }
}

/// The text that [`read`] takes back to the same answer. A failure has none.
pub fn write(reply: &Reply) -> String {
    match reply {
        Reply::Text(text) => text.to_string(),
        Reply::Model(reply) if reply.tool_calls.is_empty() => reply.text.to_string(),
        Reply::Model(reply) => {
            let reply = ModelReply { usage: None, ..(**reply).clone() };
            serde_json::to_string(&reply).unwrap_or_default()
        }
        Reply::Value(value) => line(value),
        _ => String::new(),
    }
}

/// A script's replies for an agent or a tool, one to a line. Blank lines are skipped.
///
/// # Errors
///
/// The first line that is no result of the tool.
pub fn read_lines(action: &Action, lines: &str) -> Result<Vec<Value>, String> {
    let read = |(index, line): (usize, &str)| match action.kind {
        ActionKind::Model(_) => Ok(match Value::from_json(line) {
            Ok(json @ Value::Str(_)) => json,
            Ok(json) if tool_calls(line).is_some() => json,
            _ => line.into(),
        }),
        _ => result(action, line)
            .map_err(|problem| format!("Line {} of `{}`: {problem}.", index + 1, action.name)),
    };
    lines.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(read).collect()
}

/// The lines that [`read_lines`] takes back to the same replies.
pub fn write_lines(replies: &[Value]) -> String {
    replies.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn line(value: &Value) -> String {
    let is_plain = |text: &&str| {
        !text.trim().is_empty() && !text.contains(['\n', '\r']) && Value::from_json(text).is_err()
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_json(), String::from)
}

/// A line that could stand in an action's script.
pub fn example(action: &Action) -> String {
    match action.output.bare() {
        Type::Str => "Any text".into(),
        output => line(&output.sample(1)),
    }
}

/// What a reply to an action should look like. Terms are in backticks.
pub fn hint(action: &Action) -> String {
    let ty = match action.output.bare() {
        Type::Unit => "Its result is discarded.".into(),
        Type::Str => "Any text will do.".into(),
        _ => format!("Its type is `{}`, such as `{}`.", action.output, example(action)),
    };
    match &action.kind {
        ActionKind::Model(agent) if !agent.tools.is_empty() => {
            ty + r#" To call a tool, write `{"toolCalls": [{"name": "…", "arguments": {…}}]}`."#
        }
        _ => ty,
    }
}
