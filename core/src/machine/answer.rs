//! Reading a model's text as a value of the type that was asked for.

use alloc::format;
use alloc::string::{String, ToString};

use crate::model::{ModelReply, Profile, labels_of, takes_fields};
use crate::program::{find_label, same_label};
use crate::types::Type;
use crate::value::Value;

const END_OF_REASONING: &str = "</think>";

/// The answer in a reply, or the problem to quote to the model.
pub(super) fn read_answer(profile: &Profile, reply: &ModelReply) -> Result<Value, String> {
    let (ty, text) = (&profile.output, &reply.text);
    if !reply.tool_calls.is_empty() && text.is_empty() {
        return Err("it calls a tool, and the agent has none".into());
    }
    let after_reasoning =
        || text.split_once(END_OF_REASONING).map(|(_, answer)| answer.trim_start());
    match ty.bare() {
        // Prose may well mention the closing tag, so only a leading block is taken for reasoning.
        Type::Str if !profile.labels.is_empty() || text.trim_start().starts_with("<think>") => {
            return Ok(after_reasoning().unwrap_or(text).into());
        }
        Type::Str => return Ok(text.clone().into()),
        Type::Unit => return Ok(Value::Unit),
        _ => {}
    }
    // JSON is tried first at each stage, since its strings may hold tags and backticks.
    let plain = after_reasoning().unwrap_or(text).trim();
    let unfenced = unfence(plain).unwrap_or(plain);
    let json = Value::from_json(text)
        .or_else(|_| Value::from_json(plain))
        .or_else(|_| Value::from_json(unfenced));
    let (word, problem) = match json.map_err(|error| format!("it is not JSON ({error})")) {
        Ok(value) if !value.fits() => return Err("it is nested too deeply".into()),
        Ok(value) => match ty.conform(value.clone()) {
            Ok(value) => return Ok(value),
            Err(mismatch) => {
                (value.as_str().map_or(unfenced.into(), String::from), mismatch.to_string())
            }
        },
        Err(problem) => (unfenced.into(), problem),
    };
    bare_readings(ty, &word).find_map(|value| ty.conform(value).ok()).ok_or_else(|| {
        let labels = labels_of(ty);
        if labels.is_empty() { problem } else { format!("expected one of {}", labels.join(", ")) }
    })
}

/// The inside of a code fence. Amid prose, a lone word or number may be a quotation and no answer.
fn unfence(text: &str) -> Option<&str> {
    let (before, rest) = text.split_once("```")?;
    let (inside, after) = rest.rsplit_once("```")?;
    let is_language = |line: &str| line.trim().chars().all(|c| c.is_ascii_alphanumeric());
    let body = match inside.split_once('\n') {
        Some((first, rest)) if is_language(first) && !rest.trim().is_empty() => rest,
        _ => inside.strip_prefix("json").unwrap_or(inside),
    };
    Some(body.trim())
        .filter(|body| before.is_empty() && after.is_empty() || body.starts_with(['{', '[']))
}

/// What a reply that is one word may mean.
fn bare_readings(ty: &Type, word: &str) -> impl Iterator<Item = Value> {
    let labels = labels_of(ty);
    let label = find_label(word, labels.iter()).map(|index| labels[index].clone().into());
    let truths = [("yes", true), ("true", true), ("no", false), ("false", false)];
    let truth =
        truths.into_iter().find(|(name, _)| same_label(word, name)).map(|(_, truth)| truth.into());
    let number =
        Value::from_json(word.trim_end_matches('.')).ok().filter(|value| value.as_f64().is_some());
    [label, truth, number, Some(word.into())].into_iter().flatten()
}

/// A tool's argument, from the arguments of a model's call.
pub(super) fn read_arguments(input: &Type, arguments: &Value) -> Result<Value, String> {
    let arguments = match arguments {
        Value::Str(json) if !json.trim().is_empty() => match Value::from_json(json) {
            Ok(parsed) => super::eval::within_limits(parsed).map_err(|error| error.message)?,
            Err(_) if matches!(input.bare(), Type::Str) && !json.trim_start().starts_with('{') => {
                arguments.clone()
            }
            Err(error) => return Err(format!("the arguments are not JSON ({error})")),
        },
        Value::Str(_) | Value::Unit => Value::record([]),
        parsed => parsed.clone(),
    };
    let argument = match (input.bare(), &arguments) {
        (Type::Unit, _) => Value::Unit,
        (_, Value::Record(fields)) if !takes_fields(input) => {
            fields.get("input").ok_or("the arguments lack the field `input`")?.clone()
        }
        _ => arguments,
    };
    input
        .conform(argument)
        .map_err(|mismatch| format!("the arguments don't fit the tool: {mismatch}"))
}
