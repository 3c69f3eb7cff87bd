//! How values and refusals cross to JavaScript. The other side is `js/boundary.ts`.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::json;

/// What a binding throws, which becomes a `RedexaError` of this kind.
pub fn refuse(kind: &str, message: impl Display) -> String {
    json!({ "kind": kind, "message": message.to_string() }).to_string()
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
