//! OpenAI's Chat Completions, with the variations of the servers that copy it.

use alloc::format;
use alloc::vec::Vec;

use super::draft::{Call, Delta, Draft};
use super::{Api, Client, Fields, Loose, schema, tools};
use crate::model::{Message, ModelRequest, Profile, Role, Stop, ToolCall, Usage};
use crate::value::Value;

/// Writes the fields of a request.
pub fn write(client: &Client, request: &ModelRequest, fields: &mut Fields) {
    let profile = &request.profile;
    let mut messages: Vec<Message> = request.messages().collect();
    let mut format = None;
    if let Some(answer) = profile.schema.as_ref().map(schema::wrap) {
        // Other servers apply a schema to the whole reply, which leaves no way to call a tool.
        let blocks_tools = !profile.tools.is_empty() && !client.is_openai();
        if client.endpoint.schema_in_prompt || blocks_tools {
            instruct(&mut messages, &schema::instruction(&answer));
        } else {
            format = Some(("response_format", response_format(answer)));
        }
    }
    fields.push(("messages", messages.iter().map(|it| message(profile, it)).collect()));

    // OpenAI's reasoning models refuse the old name, and some other servers ignore the new one.
    let refuses_old = client.is_openai() || client.endpoint.body.contains_key("max_tokens");
    let cap = if refuses_old { "max_completion_tokens" } else { "max_tokens" };
    fields.push((cap, i64::from(profile.max_tokens).into()));
    fields.extend(format);
    if !profile.tools.is_empty() {
        let declared = profile.tools.iter().map(|tool| {
            let function = tools::declare(profile, tool, "parameters");
            Value::record([("type", "function".into()), ("function", function)])
        });
        fields.push(("tools", declared.collect()));
    }
    if client.endpoint.stream {
        fields.push(("stream_options", Value::record([("include_usage", true.into())])));
    }
}

/// Adds to the system prompt. Many chat templates refuse a second system message.
pub fn instruct(messages: &mut Vec<Message>, instruction: &str) {
    match messages.first_mut().filter(|first| first.role == Role::System) {
        Some(system) => system.content = format!("{}\n\n{instruction}", system.content).into(),
        None => messages.insert(0, Message::new(Role::System, instruction.into())),
    }
}

fn response_format(answer: Value) -> Value {
    Value::record([
        ("type", "json_schema".into()),
        ("json_schema", Value::record(named_schema(answer))),
    ])
}

/// The fields that ask for an answer of this schema, strictly where the schema allows.
pub fn named_schema(answer: Value) -> [(&'static str, Value); 3] {
    let strict = schema::strict(&answer, Api::OpenAi);
    [
        ("name", "answer".into()),
        ("strict", strict.is_some().into()),
        ("schema", strict.unwrap_or(answer)),
    ]
}

pub fn role(role: Role) -> &'static str {
    match role {
        Role::System => "system",
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Tool => "tool",
    }
}

fn message(profile: &Profile, message: &Message) -> Value {
    let has_calls = !message.tool_calls.is_empty();
    let only_calls = has_calls && message.content.is_empty();
    let content = if only_calls { Value::Unit } else { message.content.clone().into() };
    let mut fields: Fields = alloc::vec![("role", role(message.role).into()), ("content", content)];
    if has_calls {
        fields
            .push(("tool_calls", message.tool_calls.iter().map(|it| call(profile, it)).collect()));
    }
    fields.extend(message.tool_call_id.clone().map(|id| ("tool_call_id", id.into())));
    if let Some(Value::Record(echo)) = &message.echo {
        fields.extend(echo.iter().map(|(name, value)| (&**name, value.clone())));
    }
    Value::record(fields)
}

fn call(profile: &Profile, call: &ToolCall) -> Value {
    let function = Value::record([
        ("name", tools::outer_name(profile, &call.name).into()),
        ("arguments", tools::arguments(call).to_text().into()),
    ]);
    let fields =
        [("id", call.id.clone().into()), ("type", "function".into()), ("function", function)];
    Value::record(fields.into_iter().chain(call.echo.clone().map(|echo| ("extra_content", echo))))
}

/// Reads a whole reply, or the chunks of a streamed one: they have the same fields.
#[derive(Default)]
pub struct Reading {
    /// Whether the reasoning came as `reasoning_content`, whose servers want it back.
    echoes_reasoning: bool,
    reasoning_details: Vec<Value>,
}

impl Reading {
    /// Takes a reply or a chunk, and says whether it had a message.
    pub fn read(
        &mut self,
        json: &Value,
        draft: &mut Draft,
        on_delta: &mut dyn FnMut(Delta),
    ) -> bool {
        // Some servers repeat the totals in each chunk, so they are never added up.
        draft.usage = usage(json.at("usage")).unwrap_or(draft.usage);
        let Some(choice) = json.items("choices").next() else { return false };
        let reason = choice.text("finish_reason");
        draft.ended |= !reason.is_empty();
        match reason {
            // vLLM and DeepSeek say the last two of a reply that the server gave up on.
            "length" | "model_length" | "abort" | "insufficient_system_resource" => {
                draft.stop = Some(Stop::Truncated)
            }
            "content_filter" => draft.stop = Some(Stop::Refused),
            _ => {}
        }
        let parts = [choice.at("delta"), choice.at("message")];
        let Some(message) = parts.into_iter().find(|part| matches!(part, Value::Record(_))) else {
            return draft.stop.is_some();
        };

        let own = message.text("reasoning_content");
        self.echoes_reasoning |= !own.is_empty();
        self.reasoning_details.extend(message.items("reasoning_details").cloned());
        let reasoning = if own.is_empty() { message.text("reasoning") } else { own };
        draft.add(Delta::Reasoning(reasoning), on_delta);
        draft.add(Delta::Text(message.text("content")), on_delta);
        for part in message.items("content").filter(|part| part.text("type") == "text") {
            draft.add(Delta::Text(part.text("text")), on_delta);
        }
        if !message.text("refusal").is_empty() {
            draft.stop = Some(Stop::Refused);
            draft.text.push_str(message.text("refusal"));
        }
        let is_whole = choice.field("delta").is_none();
        message.items("tool_calls").for_each(|call| read_call(call, is_whole, draft));
        true
    }

    /// The fields to send back with this turn.
    pub fn echo(self, draft: &Draft) -> Option<Value> {
        let mut fields = Fields::new();
        if self.echoes_reasoning {
            fields.push(("reasoning_content", draft.reasoning.as_str().into()));
        }
        if !self.reasoning_details.is_empty() {
            fields.push(("reasoning_details", self.reasoning_details.into_iter().collect()));
        }
        (!fields.is_empty()).then(|| Value::record(fields))
    }
}

fn read_call(piece: &Value, is_whole: bool, draft: &mut Draft) {
    let (id, function) = (piece.text("id"), piece.at("function"));
    let name = function.text("name");
    let index = piece.count("index");
    // Some servers give no index, or 0 for every call. There a named piece with a new id starts one.
    let continues = |call: &Call| {
        let same_id =
            if id.is_empty() { index.is_some() } else { call.id.is_empty() || call.id == id };
        !is_whole && (name.is_empty() || call.name.is_empty() || same_id)
    };
    let open = draft.open_calls.get(&index.unwrap_or(0)).copied();
    let at = open.filter(|at| continues(&draft.calls[*at])).unwrap_or_else(|| {
        draft.calls.push(Call::default());
        draft.calls.len() - 1
    });
    draft.open_calls.insert(index.unwrap_or(0), at);

    let call = &mut draft.calls[at];
    for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
        if field.is_empty() {
            field.push_str(value);
        }
    }
    if *function.at("arguments") != Value::Unit {
        call.arguments.push_str(&function.at("arguments").to_text());
    }
    if let Some(extra @ Value::Record(_)) = piece.field("extra_content") {
        call.echo = Some(extra.clone());
    }
}

fn usage(usage: &Value) -> Option<Usage> {
    let input_tokens = usage.count("prompt_tokens").filter(|count| *count > 0)?;
    // Some servers count reasoning only in the total.
    let rest = usage.count("total_tokens").map(|total| total.saturating_sub(input_tokens));
    Some(Usage {
        input_tokens,
        output_tokens: usage.count("completion_tokens").max(rest)?,
        cached_tokens: usage.at("prompt_tokens_details").count("cached_tokens").unwrap_or(0),
        reasoning_tokens: usage
            .at("completion_tokens_details")
            .count("reasoning_tokens")
            .unwrap_or(0),
    })
}
