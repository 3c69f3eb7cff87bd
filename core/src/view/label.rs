//! The words on nodes and edges.

use alloc::string::String;

use crate::program::{Pattern, Program};

const MAX_LABEL: usize = 28;

/// A short name for a pattern.
pub fn case(program: &Program, pattern: &Pattern) -> String {
    match pattern {
        Pattern::Wildcard => "_".into(),
        Pattern::Bind(name) => program[*name].into(),
        Pattern::Equal(value) => serde_json::to_string(value).unwrap_or_default(),
        Pattern::List(items, None) if items.is_empty() => "[]".into(),
        Pattern::List(..) => "[…]".into(),
        Pattern::Record(_) => "{…}".into(),
        Pattern::Typed(inner, _) => case(program, inner),
    }
}

/// The start of a text, on one line and with no control characters.
pub fn clip(text: &str) -> String {
    let text = crate::machine::legible(text);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words = words.filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(MAX_LABEL).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}
