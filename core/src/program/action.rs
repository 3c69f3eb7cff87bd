//! Actions: everything that a program can ask of the world or of its store.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{ActionId, MemoryId, TagId};
use crate::source::Span;
use crate::syntax::ast::ToolClass;
use crate::types::Type;
use crate::value::{TermId, Text, Value};

/// An action. It takes one argument and gives one result.
#[derive(Clone, Debug)]
pub struct Action {
    /// As patterns and handler arms name it: `send`, `classify`, `prefs.set`, `approve`.
    pub name: Text,
    /// What it does.
    pub kind: ActionKind,
    /// Its declared tags first, then their ancestors, then `llm`, `io` or `state`.
    pub tags: Vec<TagId>,
    /// The type of its argument.
    pub input: Type,
    /// The type of its result.
    pub output: Type,
    /// Its declaration.
    pub span: Span,
}

/// What an action does.
#[derive(Clone, Debug)]
pub enum ActionKind {
    /// Calls a model. Each repair and each turn is a request of its own, with the agent's input as
    /// its argument. An arm's `resume` gives the agent's whole result.
    Model(Arc<Agent>),
    /// Calls the host's function.
    Tool(Tool),
    /// `prefs.get` takes `{ key, default }`. `chat.read` takes `()` and gives `[{ role, content }]`.
    Read(MemoryId),
    /// `prefs.set` takes `{ key, value }`. `chat.append` takes `{ input, output }`. Both give `()`.
    Write(MemoryId),
    /// Asks a person, then gives back its argument or raises `rejected`. An arm resumes with a `Bool`.
    Approve,
    /// Takes `{ value, reason }` and gives the value. An arm resumes with `()`.
    Trust,
}

/// An agent's settings, with the defaults filled in.
#[derive(Clone, Debug)]
pub struct Agent {
    /// Its `///` comment, which describes it to a model that may call it.
    pub description: Option<Text>,
    /// The model, or `None` for the host's.
    pub model: Option<Text>,
    /// The system prompt.
    pub system: Option<Prompt>,
    /// The user message. Without it, the input is sent as text or as JSON.
    pub user: Option<Prompt>,
    /// The labels of the `Route` that this copy of a `Str` agent classifies for. The model is told them.
    pub labels: Vec<Text>,
    /// The tools that the model may call.
    pub tools: Vec<ActionId>,
    /// The most model turns of an agent with tools, repairs apart.
    pub max_steps: u32,
    /// The most tool calls, over all its turns.
    pub max_tool_calls: u32,
    /// The most tokens in one reply.
    pub max_tokens: u32,
    /// The most bytes in the messages of one request, framing included.
    pub max_input_bytes: Option<u32>,
    /// The sampling temperature.
    pub temperature: Option<f64>,
    /// How many more calls a bad reply gets, over all its turns.
    pub repairs: u32,
    /// The most seconds that one call may take, retries included.
    pub timeout: Option<f64>,
}

impl Agent {
    /// Stands for `infinity` in `max_steps`, and so in `max_tool_calls`.
    pub const UNBOUNDED: u32 = u32::MAX;
}

impl Default for Agent {
    fn default() -> Self {
        Agent {
            description: None,
            model: None,
            system: None,
            user: None,
            labels: Vec::new(),
            tools: Vec::new(),
            max_steps: 10,
            max_tool_calls: 40,
            max_tokens: 4096,
            max_input_bytes: None,
            temperature: None,
            repairs: 1,
            timeout: None,
        }
    }
}

/// The text of a message.
#[derive(Clone, Debug)]
pub enum Prompt {
    /// Known before the run.
    Fixed(Text),
    /// A closed `Lambda` from the agent's input to a string, which performs no action.
    Template(TermId),
}

/// A tool's declaration.
#[derive(Clone, Debug)]
pub struct Tool {
    /// Whether a call can be repeated.
    pub class: ToolClass,
    /// Its `///` comment.
    pub description: Option<Text>,
    /// The tags that it reads or writes: the declared ones. With none, it has a resource of its own.
    pub resources: Vec<TagId>,
}

/// A memory region.
#[derive(Clone, Debug)]
pub struct Region {
    /// Its name, and its key in the store.
    pub name: Text,
    /// The type of its values if it is keyed; `None` for a history.
    pub keyed: Option<Type>,
    /// The most messages or keys that it keeps. The oldest go first.
    pub size: Option<u32>,
    /// The seconds for which an entry lasts.
    pub ttl: Option<f64>,
    /// The action that reads it.
    pub read: ActionId,
    /// The action that writes it.
    pub write: ActionId,
}

/// An effect tag.
#[derive(Clone, Debug)]
pub struct Tag {
    /// Its name.
    pub name: Text,
    /// The tag that it extends.
    pub parent: Option<TagId>,
}

impl TagId {
    /// The tag of model calls.
    pub const LLM: TagId = TagId(0);
    /// The tag of tools and approvals.
    pub const IO: TagId = TagId(1);
    /// The tag of memory.
    pub const STATE: TagId = TagId(2);

    /// Whether every program has it.
    pub(crate) fn is_built_in(self) -> bool {
        self <= TagId::STATE
    }
}

impl Action {
    /// An argument without the fields that the action's type does not name. One that does not have
    /// that type is left as it is, to be refused when it is committed.
    pub(crate) fn as_sent(&self, argument: &Value) -> Value {
        self.input.conform(argument.clone()).unwrap_or_else(|_| argument.clone())
    }
}
