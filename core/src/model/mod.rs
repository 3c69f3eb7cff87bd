//! What a model is asked, and what it answers, in no provider's format.

mod profile;

use alloc::sync::Arc;
use alloc::vec::Vec;

use ecow::EcoVec;
pub(crate) use profile::{labels_of, takes_fields, with_labels};
use serde::{Deserialize, Serialize};

use crate::types::Type;
use crate::value::{Text, Value, long_text};

/// What each message adds to a request's size, for the tokens that frame it.
pub(crate) const MESSAGE_FRAMING: u64 = 16;

/// The part of a request that is the same for each call of an agent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    /// The agent's name.
    pub agent: Text,
    /// The model that the agent names. Without one, the host chooses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Text>,
    /// The most tokens in the reply.
    pub max_tokens: u32,
    /// The sampling temperature.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// The JSON Schema of the answer, unless it is plain text. It need not describe an object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// The labels that a classifier chooses from. Its system prompt already lists them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Text>,
    /// The tools that the model may call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolSpec>,
    /// The most turns that the model gets.
    #[serde(skip_serializing_if = "is_one")]
    pub max_steps: u32,
    /// The type of the answer.
    #[serde(skip)]
    pub output: Type,
    /// The most tokens that the schema, the tools and the provider's preamble add to a request.
    #[serde(skip)]
    pub overhead: u64,
}

/// A tool, as a model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolSpec {
    /// Its name.
    pub name: Text,
    /// What it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<Text>,
    /// The JSON Schema of an object. An argument of another type is its one field, `input`.
    pub parameters: Value,
    /// The type of that object.
    #[serde(skip)]
    pub arguments: Type,
}

/// One call to a model.
///
/// Its messages are `system`, `history`, `user`, then `turns`.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelRequest {
    /// The agent's settings.
    pub profile: Arc<Profile>,
    /// The system prompt.
    pub system: Option<Text>,
    /// Earlier exchanges, from a `Memory`.
    pub history: EcoVec<Message>,
    /// The agent's input.
    pub user: Text,
    /// What followed the input: tool calls and their results, bad replies and their corrections.
    pub turns: EcoVec<Message>,
}

impl ModelRequest {
    /// Each message in order.
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        let system = self.system.clone().map(|content| Message::new(Role::System, content));
        let user = Message::new(Role::User, self.user.clone());
        system.into_iter().chain(self.history.clone()).chain([user]).chain(self.turns.clone())
    }

    /// The size of the messages with their framing. No tokenizer makes more tokens of them.
    pub fn bytes(&self) -> u64 {
        let plain = |text: &Text| text.len() as u64 + MESSAGE_FRAMING;
        let others: u64 = self.history.iter().chain(&self.turns).map(Message::bytes).sum();
        self.system.as_ref().map_or(0, plain) + plain(&self.user) + others
    }
}

/// The profile's fields, and `messages`.
impl Serialize for ModelRequest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Flat<'a> {
            #[serde(flatten)]
            profile: &'a Profile,
            /// The conversation so far.
            messages: Vec<Message>,
        }
        Flat { profile: &self.profile, messages: self.messages().collect() }.serialize(serializer)
    }
}

/// Who speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The program's standing instructions.
    System,
    /// The agent's input.
    User,
    /// The model.
    Assistant,
    /// The result of a tool call.
    Tool,
}

/// One message of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// The text.
    pub content: Text,
    /// The calls that an assistant's message makes.
    #[serde(default, skip_serializing_if = "EcoVec::is_empty")]
    pub tool_calls: EcoVec<ToolCall>,
    /// The call that a tool's message answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<Text>,
    /// Whether a tool's message reports a failure.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub is_error: bool,
    /// The `echo` of the reply that this message was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub echo: Option<Value>,
}

impl Message {
    /// A message of plain text.
    pub fn new(role: Role, content: Text) -> Self {
        let tool_calls = EcoVec::new();
        Message { role, content, tool_calls, tool_call_id: None, is_error: false, echo: None }
    }

    pub(crate) fn bytes(&self) -> u64 {
        let calls = self.tool_calls.iter().map(|call| call.bytes() + MESSAGE_FRAMING);
        let id = self.tool_call_id.as_ref().map_or(0, Text::len);
        let echo = self.echo.as_ref().map_or(0, |echo| echo.to_json().len());
        (self.content.len() + id + echo) as u64 + calls.sum::<u64>() + MESSAGE_FRAMING
    }
}

/// A model's request to call a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    /// The provider's id for the call. The run makes one up if it is empty.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub id: Text,
    /// The tool.
    pub name: Text,
    /// An object, or its JSON text, which may be malformed.
    pub arguments: Value,
    /// What the provider wants sent back with this call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub echo: Option<Value>,
}

impl ToolCall {
    pub(crate) fn bytes(&self) -> u64 {
        (self.id.len() + self.name.len() + self.arguments.to_text().len()) as u64
    }
}

/// A model's reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelReply {
    /// The answer.
    #[serde(deserialize_with = "long_text")]
    pub text: Text,
    /// The tools that it asks for.
    #[serde(skip_serializing_if = "EcoVec::is_empty")]
    pub tool_calls: EcoVec<ToolCall>,
    /// What the provider counted. Without it, the run estimates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// Why it ended, unless it ended normally.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<Stop>,
    /// Its reasoning, where the provider shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Text>,
    /// What the provider wants sent back with this turn, such as signed thinking blocks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub echo: Option<Value>,
}

impl From<&str> for ModelReply {
    fn from(text: &str) -> Self {
        ModelReply { text: crate::value::text(text), ..ModelReply::default() }
    }
}

/// Why a reply is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    /// It was cut off at `max_tokens` or at the model's window.
    Truncated,
    /// The model or the provider declined.
    Refused,
}

/// The tokens of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// All the input, cached or not.
    pub input_tokens: u32,
    /// All the output, reasoning included.
    pub output_tokens: u32,
    /// The part of the input that was read from a cache.
    #[serde(skip_serializing_if = "is_zero")]
    pub cached_tokens: u32,
    /// The part of the output that was reasoning.
    #[serde(skip_serializing_if = "is_zero")]
    pub reasoning_tokens: u32,
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}
