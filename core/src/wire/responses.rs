//! OpenAI's Responses, used statelessly: each request carries the whole conversation.

use alloc::vec::Vec;

use super::draft::{Call, Delta, Draft};
use super::{Client, Fields, Loose, openai, schema, tools};
use crate::model::{Message, ModelRequest, Profile, Role, Stop, Usage};
use crate::value::Value;

/// Writes the fields of a request.
pub fn write(client: &Client, request: &ModelRequest, fields: &mut Fields) {
    let profile = &request.profile;
    let mut messages: Vec<Message> = request.messages().collect();
    match profile.schema.as_ref().map(schema::wrap) {
        Some(answer) if client.endpoint.schema_in_prompt => {
            openai::instruct(&mut messages, &schema::instruction(&answer))
        }
        Some(answer) => {
            let format =
                [("type", "json_schema".into())].into_iter().chain(openai::named_schema(answer));
            fields.push(("text", Value::record([("format", Value::record(format))])));
        }
        None => {}
    }
    fields.push(("input", messages.iter().flat_map(|message| items(profile, message)).collect()));
    fields.push(("max_output_tokens", i64::from(profile.max_tokens).into()));
    // The provider keeps each response unless it is told not to. Encrypted reasoning comes unasked,
    // and asking for it is an error on a model that does not reason.
    fields.push(("store", false.into()));
    if !profile.tools.is_empty() {
        let declared = profile.tools.iter().map(|tool| {
            let Value::Record(function) = tools::declare(profile, tool, "parameters") else {
                return Value::Unit;
            };
            let function = function.iter().map(|(name, value)| (&**name, value.clone()));
            Value::record(
                [("type", "function".into()), ("strict", false.into())].into_iter().chain(function),
            )
        });
        fields.push(("tools", declared.collect()));
    }
}

/// The input items of one message.
fn items(profile: &Profile, message: &Message) -> Vec<Value> {
    let content = Value::from(message.content.clone());
    if message.role == Role::Tool {
        let id = message.tool_call_id.clone().unwrap_or_default().into();
        return [Value::record([
            ("type", "function_call_output".into()),
            ("call_id", id),
            ("output", content),
        ])]
        .into();
    }
    let reasoning = message.echo.iter().flat_map(|echo| echo.items("reasoning_items")).cloned();
    let says_something = message.tool_calls.is_empty() || !message.content.is_empty();
    let said = says_something.then(|| {
        // OpenAI needs no `type`, but llama.cpp refuses an assistant's message without it.
        let role = openai::role(message.role).into();
        Value::record([("type", "message".into()), ("role", role), ("content", content)])
    });
    let calls = message.tool_calls.iter().map(|call| {
        Value::record([
            ("type", "function_call".into()),
            ("call_id", call.id.clone().into()),
            ("name", tools::outer_name(profile, &call.name).into()),
            ("arguments", tools::arguments(call).to_text().into()),
        ])
    });
    reasoning.chain(said).chain(calls).collect()
}

/// Reads a whole response, or the events of a streamed one, whose last holds the whole response.
#[derive(Default)]
pub struct Reading {
    reasoning_items: Vec<Value>,
}

impl Reading {
    /// Takes a response or an event, and says whether the model has begun to answer.
    pub fn read(
        &mut self,
        json: &Value,
        draft: &mut Draft,
        on_delta: &mut dyn FnMut(Delta),
    ) -> bool {
        let delta = json.text("delta");
        match json.text("type") {
            "response.output_text.delta" => on_delta(Delta::Text(delta)),
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
                on_delta(Delta::Reasoning(delta))
            }
            "response.completed" | "response.incomplete" => {
                self.read_whole(json.at("response"), draft)
            }
            "" if json.field("output").is_some() => self.read_whole(json, draft),
            other => return other == "response.output_item.added",
        }
        true
    }

    fn read_whole(&mut self, response: &Value, draft: &mut Draft) {
        draft.ended = true;
        if matches!(response.text("status"), "incomplete" | "cancelled" | "in_progress" | "queued")
        {
            let is_filtered = response.at("incomplete_details").text("reason") == "content_filter";
            draft.stop = Some(if is_filtered { Stop::Refused } else { Stop::Truncated });
        }
        for item in response.items("output") {
            match item.text("type") {
                "function_call" => {
                    let [id, name, arguments] =
                        ["call_id", "name", "arguments"].map(|field| item.text(field).into());
                    draft.calls.push(Call { id, name, arguments, echo: None });
                }
                "reasoning" => {
                    draft.reasoning.extend(
                        item.items("summary")
                            .chain(item.items("content"))
                            .map(|part| part.text("text")),
                    );
                    // An item that is only an id is refused, since nothing was stored under it.
                    if !item.text("encrypted_content").is_empty()
                        || item.items("content").count() > 0
                    {
                        self.reasoning_items.push(item.clone());
                    }
                }
                "message" => {
                    // Commentary is what a model says on its way to the answer.
                    let is_aside = item.text("phase") == "commentary";
                    for part in item.items("content") {
                        if part.text("type") == "refusal" {
                            draft.stop = Some(Stop::Refused);
                        }
                        let whole = if is_aside { &mut draft.reasoning } else { &mut draft.text };
                        whole.extend([part.text("text"), part.text("refusal")]);
                    }
                }
                _ => {}
            }
        }
        let usage = response.at("usage");
        let count = |of: &Value, name| of.count(name).unwrap_or(0);
        draft.usage = Usage {
            input_tokens: count(usage, "input_tokens"),
            output_tokens: count(usage, "output_tokens"),
            cached_tokens: count(usage.at("input_tokens_details"), "cached_tokens"),
            reasoning_tokens: count(usage.at("output_tokens_details"), "reasoning_tokens"),
        };
    }

    /// The items to send back with this turn.
    pub fn echo(self) -> Option<Value> {
        let items = self.reasoning_items;
        (!items.is_empty())
            .then(|| Value::record([("reasoning_items", items.into_iter().collect())]))
    }
}
