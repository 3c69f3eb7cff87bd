//! The mock's script: a JSON object that gives each agent and tool its replies in turn.

use std::collections::BTreeMap;

use redexa_core::handler::Mock;
use redexa_core::run::Reply;
use redexa_core::value::Value;

use crate::reply::tool_calls;

/// Each name's replies.
///
/// # Errors
///
/// What is wrong with the script. An empty one is none.
pub fn read(script: &str) -> Result<BTreeMap<String, Vec<Value>>, String> {
    serde_json::from_str(if script.trim().is_empty() { "{}" } else { script })
        .map_err(|problem| format!("the script must give each name a list of replies: {problem}"))
}

/// A mock that follows a script, and makes up the other replies from a seed.
///
/// # Errors
///
/// Those of [`read`].
pub fn mock(script: &str, seed: u64) -> Result<Mock, String> {
    Ok(read(script)?.iter().fold(Mock::new(seed), |mock, (name, replies)| {
        mock.script(name, replies.iter().map(|value| reply(name, value)))
    }))
}

fn reply(name: &str, value: &Value) -> Reply {
    match value {
        Value::Bool(granted) if name == "approve" => Reply::Approved(*granted),
        _ => tool_calls(&value.to_json()).map_or_else(|| Reply::Value(value.clone()), Reply::from),
    }
}

/// The script that gives these replies, laid out for editing.
pub fn text(replies: &Value) -> String {
    match replies {
        Value::Unit => String::new(),
        _ => serde_json::to_string_pretty(replies).unwrap_or_default(),
    }
}
