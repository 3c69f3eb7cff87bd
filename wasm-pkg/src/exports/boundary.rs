//! How values and refusals cross to JavaScript. The other side is `js/boundary.ts`.

use std::fmt::Display;
use std::sync::Arc;

use redexa_core::diagnostic::{Diagnostic, Located, locate, render};
use redexa_core::program::Program;
use redexa_core::run;
use redexa_core::source::Sources;
use redexa_core::value::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What a binding throws, which becomes a `RedexaError` of this kind.
pub fn refuse(kind: &str, message: impl Display) -> String {
    write(&Refusal { kind, message: message.to_string(), ..Refusal::default() })
}

/// The refusal for an error that stops a run from starting.
pub fn refuse_error(error: run::Error) -> String {
    let kind = if error.kind == "diverged" { "journal" } else { "usage" };
    write(&Refusal { kind, code: Some(&error.kind), message: error.message, diagnostics: None })
}

#[derive(Default, Serialize)]
struct Refusal<'a> {
    kind: &'a str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostics: Option<Vec<Located>>,
}

/// Compiles sources, or refuses with their errors.
pub fn compile(sources: Sources) -> Result<Arc<Program>, String> {
    let checked = redexa_core::prepare(sources);
    checked.program.ok_or_else(|| reject(&checked.sources, &checked.diagnostics))
}

/// The refusal for a text with errors, which shows each in its place.
pub fn reject(sources: &Sources, errors: &[Diagnostic]) -> String {
    let (message, diagnostics) = (render(sources, errors, false), locate(sources, errors));
    write(&Refusal { kind: "compile", message, code: None, diagnostics: Some(diagnostics) })
}

/// Compiles what `sourcesJson` wrote.
pub fn compiled(sources: &str) -> Result<Arc<Program>, String> {
    compile(read("source", sources)?)
}

/// Writes a result. Serialising fails only on keys that are not strings, and none has any.
pub fn write(result: &impl Serialize) -> String {
    serde_json::to_string(result).unwrap_or_default()
}

/// Reads JSON that the host's value was turned into.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        // The host never saw the JSON, so a place in it would mean nothing.
        let place = format!(" at line {} column {}", error.line(), error.column());
        error.to_string().replace(&place, "")
    })
}

/// Reads an argument, and refuses it by `name` if it has the wrong shape.
pub fn read<T: DeserializeOwned>(name: &str, json: &str) -> Result<T, String> {
    parse(json).map_err(|problem| refuse("usage", format_args!("bad {name}: {problem}")))
}

/// Reads the values of a program's secrets from a record, which may hold others.
pub fn read_secrets(json: &str, program: &Program) -> Result<run::Secrets, String> {
    // The reader's own message would quote the value.
    let not_text = || refuse("usage", "each secret's value must be a string");
    let Ok(Value::Record(values)) = parse(json) else { return Err(not_text()) };
    let own = values.iter().filter(|(name, _)| program.secrets.contains(name));
    let named = own.map(|(name, value)| Some((name.clone(), value.as_str()?.into())));
    named.collect::<Option<_>>().ok_or_else(not_text)
}
