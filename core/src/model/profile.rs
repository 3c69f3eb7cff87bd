//! What a model is told about an agent: its schema, its labels and its tools.

use alloc::vec::Vec;

use super::{Profile, ToolSpec};
use crate::program::{Action, ActionId, ActionKind, Agent, Program};
use crate::types::{Field, Type};
use crate::value::Text;

// Replay decides again which calls fitted their budgets, so these figures are part of the journal's
// format. A stored journal pins them.

/// The tokens that a chat template adds to any request, a default system prompt included.
const TEMPLATE: u64 = 64;
/// The tokens that a provider adds to explain tools or a schema to its model.
const PREAMBLE: u64 = 768;

impl Profile {
    /// The profile of a `Model` action.
    pub fn of(program: &Program, action: ActionId) -> Profile {
        let (action, default) = (&program[action], Agent::default());
        let agent = if let ActionKind::Model(agent) = &action.kind { agent } else { &default };
        let is_text = matches!(action.output.bare(), Type::Str | Type::Unit);
        let schema = (!is_text).then(|| action.output.to_schema());
        let tools: Vec<_> = agent.tools.iter().map(|tool| ToolSpec::of(&program[*tool])).collect();
        let described = tools.iter().map(|tool| {
            tool.name.len()
                + tool.description.as_ref().map_or(0, Text::len)
                + tool.parameters.to_json().len()
                + 64
        });
        let described = described
            .chain(schema.iter().map(|schema| schema.to_json().len()))
            .sum::<usize>() as u64;
        Profile {
            agent: action.name.clone(),
            model: agent.model.clone(),
            max_tokens: agent.max_tokens,
            temperature: agent.temperature,
            schema,
            labels: if agent.labels.is_empty() {
                labels_of(&action.output)
            } else {
                agent.labels.clone()
            },
            tools,
            max_steps: if agent.tools.is_empty() { 1 } else { agent.max_steps },
            output: action.output.clone(),
            overhead: TEMPLATE + if described > 0 { PREAMBLE + described } else { 0 },
        }
    }
}

impl ToolSpec {
    fn of(tool: &Action) -> ToolSpec {
        let arguments = match tool.input.bare() {
            _ if takes_fields(&tool.input) => tool.input.clone(),
            Type::Unit => Type::record([], true),
            _ => Type::record([Field::required("input", tool.input.clone())], true),
        };
        let description =
            if let ActionKind::Tool(tool) = &tool.kind { tool.description.clone() } else { None };
        ToolSpec {
            name: tool.name.clone(),
            description,
            parameters: arguments.to_schema(),
            arguments,
        }
    }
}

/// Whether a tool's argument is a record, and so needs no wrapping to be a call's arguments.
pub(crate) fn takes_fields(input: &Type) -> bool {
    matches!(input.shape(), Type::Record(_))
}

/// The labels of a type that has nothing else.
pub(crate) fn labels_of(ty: &Type) -> Vec<Text> {
    let label =
        |ty: &Type| if let Type::Label(label) = ty.shape() { Some(label.clone()) } else { None };
    match ty.shape() {
        Type::Label(_) | Type::Union(_) => {
            ty.shape().alternatives().iter().map(label).collect::<Option<_>>().unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// A classifier's system prompt, with the labels to choose from. Journals hold its hash, so its
/// wording is part of their format.
pub(crate) fn with_labels(system: Option<Text>, labels: &[Text]) -> Option<Text> {
    if labels.is_empty() {
        return system;
    }
    let mut text = system.map(|system| system + "\n\n").unwrap_or_default();
    text.push_str("Answer with exactly one of: ");
    text.push_str(&labels.join(", "));
    Some(text)
}
