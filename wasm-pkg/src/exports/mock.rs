//! The mock model.

use std::sync::Arc;

use redexa_core::handler::Mock;
use redexa_core::run::Reply;
use redexa_core::types::Type;
use wasm_bindgen::prelude::*;

use super::boundary::{read, refuse, write};
use super::endpoint::Request;

/// A made-up reply to a request, of the type that its schema describes.
#[wasm_bindgen(js_name = mockAnswer)]
pub fn answer(request: &str, seed: f64) -> Result<String, String> {
    let mut request = read::<Request>("request", request)?.into_core()?;
    let profile = Arc::make_mut(&mut request.profile);
    let type_of = |schema| Type::from_schema(schema).map_err(|error| refuse("usage", error));
    profile.output = profile.schema.as_ref().map_or(Ok(Type::Str), type_of)?;
    for tool in &mut profile.tools {
        tool.arguments = type_of(&tool.parameters)?;
    }
    Ok(match Mock::new(seed as u64).answer(&request) {
        Reply::Model(reply) => write(&reply),
        Reply::Text(text) => write(&text),
        other => return Err(refuse("usage", write(&other))),
    })
}
