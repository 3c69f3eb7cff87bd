//! Anthropic's Messages.

use alloc::string::String;
use alloc::vec::Vec;

use super::draft::{Call, Delta, Draft};
use super::{Api, Client, Fields, Loose, schema, tools};
use crate::model::{Message, ModelRequest, Profile, Role, Stop};
use crate::value::{Text, Value};

/// Writes the fields of a request.
pub fn write(client: &Client, request: &ModelRequest, fields: &mut Fields) {
    let profile = &request.profile;
    let mut system: Vec<Text> = Vec::new();
    // The results of one turn's calls must share one message.
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in request.messages() {
        let role = match message.role {
            Role::System => {
                system.push(message.content);
                continue;
            }
            Role::Assistant => "assistant",
            Role::User | Role::Tool => "user",
        };
        let blocks = blocks(profile, &message);
        match turns.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            _ if blocks.is_empty() => {}
            _ => turns.push((role, blocks)),
        }
    }

    fields.push(("max_tokens", i64::from(profile.max_tokens).into()));
    if let Some(answer) = profile.schema.as_ref().map(schema::wrap) {
        match schema::strict(&answer, Api::Anthropic).filter(|_| !client.endpoint.schema_in_prompt)
        {
            Some(strict) => {
                let format = Value::record([("type", "json_schema".into()), ("schema", strict)]);
                fields.push(("output_config", Value::record([("format", format)])));
            }
            None => system.push(schema::instruction(&answer).into()),
        }
    }
    if !system.is_empty() {
        fields.push(("system", system.join("\n\n").as_str().into()));
    }
    let messages = turns.into_iter().map(|(role, blocks)| {
        Value::record([("role", role.into()), ("content", blocks.into_iter().collect())])
    });
    fields.push(("messages", messages.collect()));
    if !profile.tools.is_empty() {
        let declared =
            profile.tools.iter().map(|tool| tools::declare(profile, tool, "input_schema"));
        fields.push(("tools", declared.collect()));
    }
}

fn blocks(profile: &Profile, message: &Message) -> Vec<Value> {
    let content = Value::from(message.content.clone());
    if let Some(id) = &message.tool_call_id {
        return Vec::from([Value::record([
            ("type", "tool_result".into()),
            ("tool_use_id", tools::plain(id).as_str().into()),
            ("content", content),
            ("is_error", message.is_error.into()),
        ])]);
    }
    let thinking = message.echo.as_ref().and_then(Value::as_list);
    let mut blocks: Vec<Value> = thinking.iter().flat_map(|list| list.iter().cloned()).collect();
    // The API refuses blank text. A blank input is still sent, so that the refusal names it.
    if message.role == Role::User || !message.content.trim().is_empty() {
        blocks.push(Value::record([("type", "text".into()), ("text", content)]));
    }
    blocks.extend(message.tool_calls.iter().map(|call| {
        Value::record([
            ("type", "tool_use".into()),
            ("id", tools::plain(&call.id).as_str().into()),
            ("name", tools::outer_name(profile, &call.name).into()),
            ("input", tools::arguments(call)),
        ])
    }));
    blocks
}

/// Reads a whole reply, or the events of a streamed one.
#[derive(Default)]
pub struct Reading {
    thoughts: Vec<Thought>,
    /// The input tokens that were new, read from the cache, and written to it.
    input: [u32; 3],
}

/// A block of reasoning, which must go back unchanged.
enum Thought {
    Open { thinking: String, signature: String },
    Redacted(Value),
}

impl Reading {
    /// Takes a reply or an event, and says whether it had a message.
    pub fn read(
        &mut self,
        json: &Value,
        draft: &mut Draft,
        on_delta: &mut dyn FnMut(Delta),
    ) -> bool {
        let index = json.count("index").unwrap_or(0);
        let delta = json.at("delta");
        match json.text("type") {
            "message_start" => self.count(json.at("message").at("usage"), draft),
            "content_block_start" => self.start(json.at("content_block"), index, draft, on_delta),
            "content_block_delta" => self.extend(delta, index, draft, on_delta),
            "message_delta" => self.end(delta, json.at("usage"), draft),
            _ if json.at("content").as_list().is_some() => {
                json.items("content").for_each(|block| self.start(block, index, draft, on_delta));
                self.end(json, json.at("usage"), draft);
            }
            _ => return false,
        }
        true
    }

    /// The blocks to send back with this turn.
    pub fn echo(self) -> Option<Value> {
        let has_thoughts = !self.thoughts.is_empty();
        let blocks = self.thoughts.into_iter().map(|thought| match thought {
            Thought::Redacted(block) => block,
            Thought::Open { thinking, signature } => Value::record([
                ("type", "thinking".into()),
                ("thinking", thinking.as_str().into()),
                ("signature", signature.as_str().into()),
            ]),
        });
        has_thoughts.then(|| blocks.collect())
    }

    fn start(
        &mut self,
        block: &Value,
        index: u32,
        draft: &mut Draft,
        on_delta: &mut dyn FnMut(Delta),
    ) {
        match block.text("type") {
            "text" => self.extend(block, index, draft, on_delta),
            "thinking" => {
                self.thoughts
                    .push(Thought::Open { thinking: String::new(), signature: String::new() });
                self.extend(block, index, draft, on_delta);
            }
            "redacted_thinking" => self.thoughts.push(Thought::Redacted(block.clone())),
            "tool_use" => {
                // A streamed call starts with `{}`, and its real input follows as text.
                let input = block.field("input").filter(|input| **input != Value::record([]));
                draft.open_calls.insert(index, draft.calls.len());
                draft.calls.push(Call {
                    id: block.text("id").into(),
                    name: block.text("name").into(),
                    arguments: input.map(Value::to_json).unwrap_or_default(),
                    echo: None,
                });
            }
            _ => {}
        }
    }

    fn extend(
        &mut self,
        piece: &Value,
        index: u32,
        draft: &mut Draft,
        on_delta: &mut dyn FnMut(Delta),
    ) {
        draft.add(Delta::Text(piece.text("text")), on_delta);
        draft.add(Delta::Reasoning(piece.text("thinking")), on_delta);
        if let Some(Thought::Open { thinking, signature }) = self.thoughts.last_mut() {
            thinking.push_str(piece.text("thinking"));
            signature.push_str(piece.text("signature"));
        }
        if let Some(at) = draft.open_calls.get(&index) {
            draft.calls[*at].arguments.push_str(piece.text("partial_json"));
        }
    }

    fn end(&mut self, ending: &Value, usage: &Value, draft: &mut Draft) {
        self.count(usage, draft);
        let reason = ending.text("stop_reason");
        draft.ended |= !reason.is_empty();
        draft.stop = match reason {
            "max_tokens" | "model_context_window_exceeded" | "pause_turn" => Some(Stop::Truncated),
            "refusal" | "schema_enforcement_failed" => Some(Stop::Refused),
            _ => draft.stop,
        };
    }

    /// Each count that is present is a total so far.
    fn count(&mut self, usage: &Value, draft: &mut Draft) {
        let names = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        for (count, name) in self.input.iter_mut().zip(names) {
            *count = usage.count(name).unwrap_or(*count);
        }
        let total = &mut draft.usage;
        total.input_tokens = self.input.into_iter().fold(0, u32::saturating_add);
        total.cached_tokens = self.input[1];
        total.output_tokens = usage.count("output_tokens").unwrap_or(total.output_tokens);
        let thinking = usage.at("output_tokens_details").count("thinking_tokens");
        total.reasoning_tokens = thinking.unwrap_or(total.reasoning_tokens);
    }
}
