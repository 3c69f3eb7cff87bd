//! The mock's script: a JSON object that gives each agent and tool its replies in turn.

use std::collections::BTreeMap;

use redexa_core::handler::Mock;
use redexa_core::model::ModelReply;
use redexa_core::run::Reply;
use redexa_core::value::Value;

/// A mock that follows a script, and makes up the other replies from a seed.
///
/// # Errors
///
/// What is wrong with the script. An empty one is none.
pub fn mock(script: &str, seed: u64) -> Result<Mock, String> {
    if script.trim().is_empty() {
        return Ok(Mock::new(seed));
    }
    let script: BTreeMap<String, Vec<Value>> = serde_json::from_str(script).map_err(|problem| {
        format!("the script must give each name a list of replies: {problem}")
    })?;
    Ok(script.iter().fold(Mock::new(seed), |mock, (name, replies)| {
        mock.script(name, replies.iter().map(|value| reply(name, value)))
    }))
}

fn reply(name: &str, value: &Value) -> Reply {
    match (value, serde_json::from_str::<ModelReply>(&value.to_json())) {
        (Value::Bool(granted), _) if name == "approve" => Reply::Approved(*granted),
        (_, Ok(reply)) if !reply.tool_calls.is_empty() => reply.into(),
        _ => Reply::Value(value.clone()),
    }
}

/// The script that gives these replies, laid out for editing.
pub fn text(replies: &Value) -> String {
    match replies {
        Value::Unit => String::new(),
        _ => serde_json::to_string_pretty(replies).unwrap_or_default(),
    }
}
