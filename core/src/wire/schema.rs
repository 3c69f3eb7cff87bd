//! Structured output: an answer's schema, in the subset that a provider can enforce.
//!
//! The run validates every reply against the agent's type, so what is sent only has to guide.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Api, Fields, Loose};
use crate::value::{Text, Value};

/// The one field of the object that carries an answer of another type.
const WRAPPER: &str = "value";

/// Keywords that limit a value without changing its shape, and that OpenAI's strict mode enforces.
const BOUNDS: [&str; 8] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "pattern",
];
/// Keywords of that kind that neither provider is known to enforce.
const OTHER_BOUNDS: [&str; 4] = ["minLength", "maxLength", "uniqueItems", "format"];

/// Whether an answer travels inside an object. Providers take only an object at a schema's root.
pub fn is_wrapped(schema: &Value) -> bool {
    let is_union = ["anyOf", "oneOf", "enum"].iter().any(|word| schema.field(word).is_some());
    schema.text("type") != "object" || is_union
}

/// The schema that the model is asked to follow.
pub fn wrap(schema: &Value) -> Value {
    if !is_wrapped(schema) {
        return schema.clone();
    }
    Value::record([
        ("type", "object".into()),
        ("properties", Value::record([(WRAPPER, move_references(schema))])),
        ("required", Value::from_iter([WRAPPER.into()])),
        ("additionalProperties", false.into()),
    ])
}

/// The JSON of the answer in a wrapped reply, which a lax server may have put in a code fence.
pub fn unwrap(reply: &str) -> Option<Text> {
    let reply = reply.trim().trim_matches('`');
    let Ok(Value::Record(record)) = Value::from_json(reply.strip_prefix("json").unwrap_or(reply))
    else {
        return None;
    };
    record.get(WRAPPER).filter(|_| record.len() == 1).map(|answer| answer.to_json().into())
}

/// What a system prompt says when the server is not given the schema.
pub fn instruction(schema: &Value) -> String {
    format!("Give your final answer as JSON alone, matching this schema: {}", schema.to_json())
}

/// Points references at where their targets are once the schema is wrapped.
fn move_references(schema: &Value) -> Value {
    match schema {
        Value::List(list) => list.iter().map(move_references).collect(),
        Value::Record(record) => Value::record(record.iter().map(|(word, value)| {
            let pointer = value.as_str().and_then(|target| target.strip_prefix('#'));
            match pointer.filter(|_| word == "$ref") {
                Some(pointer) => (&**word, (&*format!("#/properties/{WRAPPER}{pointer}")).into()),
                None => (&**word, move_references(value)),
            }
        })),
        other => other.clone(),
    }
}

/// The schema in the provider's enforced subset, unless that would rule out a needed answer.
pub fn strict(schema: &Value, api: Api) -> Option<Value> {
    let Value::Record(record) = schema else { return None };
    let mut fields = Fields::new();
    let mut notes = Vec::new();
    for (word, value) in record.iter() {
        let is_bound = BOUNDS.contains(&&**word);
        let kept = match &**word {
            "type" | "enum" | "const" | "required" | "title" => value.clone(),
            "description" => {
                notes.insert(0, value.to_text());
                continue;
            }
            "$schema" | "$id" | "$comment" | "default" | "examples" => continue,
            "additionalProperties" if matches!(value, Value::Bool(_)) => continue,
            "items" => strict(value, api)?,
            "anyOf" => {
                value.as_list()?.iter().map(|arm| strict(arm, api)).collect::<Option<_>>()?
            }
            "properties" => {
                let Value::Record(properties) = value else { return None };
                let each =
                    properties.iter().map(|(name, it)| Some((name.clone(), strict(it, api)?)));
                Value::Record(each.collect::<Option<_>>()?)
            }
            _ if is_bound && api == Api::OpenAi => value.clone(),
            other if api == Api::Anthropic && (is_bound || OTHER_BOUNDS.contains(&other)) => {
                notes.push(format!("{word}: {}", value.to_json()).into());
                continue;
            }
            _ => return None,
        };
        fields.push((word, kept));
    }
    if !notes.is_empty() {
        fields.push(("description", notes.join("\n").as_str().into()));
    }
    complete(schema, api, &mut fields)?;
    Some(Value::record(fields))
}

/// Adds what the subset demands of each schema: a type, an array's items, a closed object.
fn complete(schema: &Value, api: Api, fields: &mut Fields) -> Option<()> {
    let has = |word| schema.field(word).is_some();
    let is = |name| {
        schema.text("type") == name || schema.items("type").any(|it| it.as_str() == Some(name))
    };
    if !has("type") && !has("anyOf") {
        let mut choices = schema.items("enum").chain(schema.field("const")).peekable();
        choices.peek()?;
        choices.all(|choice| choice.as_str().is_some()).then_some(())?;
        fields.push(("type", "string".into()));
    }
    if is("array") && !has("items") {
        return None;
    }
    if is("object") {
        let Value::Record(properties) = schema.at("properties") else { return None };
        let listed =
            |name: &Value| name.as_str().is_some_and(|name| properties.get(name).is_some());
        let has_optional = schema.items("required").count() < properties.len();
        let is_map = properties.is_empty() || !schema.items("required").all(listed);
        if is_map || (has_optional && api == Api::OpenAi) {
            return None;
        }
        fields.push(("additionalProperties", false.into()));
    }
    Some(())
}
