//! Tools and their calls, in the forms that every provider accepts.

use alloc::format;
use alloc::string::String;

use super::Fields;
use crate::model::{Profile, ToolCall, ToolSpec};
use crate::value::{Text, Value};

const LONGEST_NAME: usize = 64;

/// The text with `_` for each character that providers refuse in a name or an id.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// A tool's name as providers accept it. The tool's position keeps changed names apart.
pub fn acceptable(name: &str, position: impl FnOnce() -> usize) -> String {
    let mut outer = plain(name);
    if outer != name || outer.is_empty() || outer.len() > LONGEST_NAME {
        outer = format!("t{}-{outer}", position());
        outer.truncate(LONGEST_NAME);
    }
    outer
}

/// The name that the model knows a tool by.
pub fn outer_name(profile: &Profile, name: &str) -> Text {
    let position = || profile.tools.iter().take_while(|tool| tool.name != name).count();
    acceptable(name, position).into()
}

/// The program's name for the tool that the model called.
pub fn inner_name(profile: &Profile, outer: &str) -> Text {
    let tool = profile.tools.iter().find(|tool| outer_name(profile, &tool.name) == outer);
    tool.map_or(outer.into(), |tool| tool.name.clone())
}

/// A tool's declaration, with its schema under the given field.
pub fn declare(profile: &Profile, tool: &ToolSpec, schema_field: &str) -> Value {
    let name = outer_name(profile, &tool.name);
    let description = match &tool.description {
        own if name == tool.name => own.clone(),
        // Prompts speak of the tool by its own name, which the model would else never see.
        Some(own) => Some(format!("{}: {own}", tool.name).into()),
        None => Some(tool.name.clone()),
    };
    let mut fields: Fields = alloc::vec![("name", name.into())];
    fields.extend(description.map(|text| ("description", text.into())));
    fields.push((schema_field, tool.parameters.clone()));
    Value::record(fields)
}

/// An earlier call's arguments. Servers refuse a history with malformed ones, so those go as `{}`.
pub fn arguments(call: &ToolCall) -> Value {
    let parsed = match &call.arguments {
        Value::Str(json) => Value::from_json(json).ok(),
        other => Some(other.clone()),
    };
    parsed.filter(|value| matches!(value, Value::Record(_))).unwrap_or(Value::record([]))
}
