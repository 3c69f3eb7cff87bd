//! The fetch handler, for `openai()` and `anthropic()`.

use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use js_sys::futures::future_to_promise;
use js_sys::{Function, Promise};
use redexa_core::model::{Message, ModelRequest, Profile, Role, ToolSpec};
use redexa_core::types::Type;
use redexa_core::value::{Text, Value};
use redexa_core::wire::Delta;
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::AbortController;

use super::boundary;
use crate::fetch::Fetch;

/// Throws if the endpoint's settings are wrong.
#[wasm_bindgen(js_name = checkEndpoint)]
pub fn check_endpoint(endpoint: &str) -> Result<(), String> {
    handler(endpoint).map(drop)
}

/// Makes one call, and resolves to the JSON of `{ Ok: reply }` or `{ Err: failure }`.
/// `on_delta` is given each piece's kind and text, and must not throw.
#[wasm_bindgen(js_name = callEndpoint)]
pub fn call_endpoint(
    endpoint: &str,
    request: &str,
    controller: AbortController,
    fetch: Option<Function>,
    on_delta: Option<Function>,
) -> Result<Promise, String> {
    let handler = handler(endpoint)?.with_fetch(fetch);
    let request = boundary::read::<Request>("request", request)?.into_core()?;
    let mut call = Box::pin(async move {
        let mut pass_on = |delta: Delta| {
            let Some(listener) = &on_delta else { return };
            let (field, text) = match delta {
                Delta::Text(text) => ("text", text),
                Delta::Reasoning(text) => ("reasoning", text),
            };
            listener.call2(&JsValue::UNDEFINED, &field.into(), &text.into()).ok();
        };
        let result = handler.call_with(controller, &request, &mut pass_on).await;
        Ok(boundary::write(&result).into())
    });
    // Spawned futures share one task. `fetch` is called before that, so that it sees its own
    // caller's async context (a tenant, a trace) and never another run's.
    Ok(match call.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => future_to_promise(std::future::ready(result)),
        Poll::Pending => future_to_promise(call),
    })
}

fn handler(endpoint: &str) -> Result<Fetch, String> {
    let endpoint = boundary::read("endpoint", endpoint)?;
    Fetch::new(endpoint).map_err(|failure| boundary::refuse("usage", &failure.message))
}

/// A request as JavaScript has it. A host may have changed it, to choose another model for instance.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    agent: Text,
    messages: Vec<Message>,
    model: Option<Text>,
    max_tokens: u32,
    max_steps: Option<u32>,
    temperature: Option<f64>,
    schema: Option<Value>,
    #[serde(default)]
    labels: Vec<Text>,
    #[serde(default)]
    tools: Vec<Tool>,
}

#[derive(Deserialize)]
struct Tool {
    name: Text,
    description: Option<Text>,
    parameters: Value,
}

impl Request {
    /// The types that the core keeps beside the schemas play no part in sending, so they are `Any`.
    pub(super) fn into_core(self) -> Result<ModelRequest, String> {
        let Request {
            agent, messages, model, max_tokens, temperature, schema, labels, tools, ..
        } = self;
        let tools = tools.into_iter().map(|Tool { name, description, parameters }| ToolSpec {
            name,
            description,
            parameters,
            arguments: Type::Any,
        });
        let profile = Profile {
            agent,
            model,
            max_tokens,
            temperature,
            schema,
            labels,
            tools: tools.collect(),
            output: Type::Any,
            overhead: 0,
            max_steps: self.max_steps.unwrap_or(1),
        };
        let user = messages.iter().position(|message| message.role == Role::User);
        let user =
            user.ok_or_else(|| boundary::refuse("usage", "the request has no user message"))?;
        Ok(ModelRequest {
            profile: Arc::new(profile),
            system: None,
            history: messages[..user].into(),
            user: messages[user].content.clone(),
            turns: messages[user + 1..].into(),
        })
    }
}
