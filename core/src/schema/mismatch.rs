//! What is wrong with a value, and where. Types and schemas report faults in the same words.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;

use crate::value::Value;

/// How many choices a message lists.
const LISTED: usize = 20;
const LISTED_BYTES: usize = 2000;

/// Why a value does not have a type.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// The way to the fault, such as `.items[2].price`; empty for the value itself.
    pub path: String,
    /// What is wrong there.
    pub problem: String,
}

impl Mismatch {
    pub(crate) fn new(problem: impl Into<String>) -> Mismatch {
        Mismatch { path: String::new(), problem: problem.into() }
    }

    pub(crate) fn expected(wanted: &str, found: &Value) -> Mismatch {
        Mismatch::new(format!("expected {wanted}, found {}", found.brief()))
    }

    pub(crate) fn none_of(choices: impl Iterator<Item = String>, found: &Value) -> Mismatch {
        Mismatch::expected(&either(choices), found)
    }

    /// Sums up why a value fits none of several choices.
    pub(crate) fn of_choices(mut faults: Vec<Mismatch>, found: &Value) -> Mismatch {
        // A choice that the value got into is likely the one that was meant, and a wrong label
        // shows that a choice was not.
        let promise = |fault: &Mismatch| {
            let depth = fault.path.matches(['.', '[']).count();
            (depth, depth > 0 && !fault.problem.starts_with("expected \""))
        };
        let Some(best) = faults.iter().min_by_key(|fault| Reverse(promise(fault))).cloned() else {
            return Mismatch::expected("no value", found);
        };
        // Choices that fail at the same place, on the same value, are listed together.
        let Some((_, seen)) = best.halves() else { return best };
        faults.retain(|it| it.path == best.path && it.halves().is_some_and(|it| it.1 == seen));
        let wanted = faults.iter().filter_map(|fault| Some(fault.halves()?.0.into()));
        let problem = format!("expected {}, found {seen}", either(wanted));
        Mismatch { path: best.path, problem }
    }

    /// What was expected, and what was found.
    fn halves(&self) -> Option<(&str, &str)> {
        self.problem.strip_prefix("expected ")?.split_once(", found ")
    }

    pub(crate) fn missing(name: &str) -> Mismatch {
        Mismatch::new("a required field is missing").in_field(name)
    }

    pub(crate) fn in_item(mut self, index: usize) -> Mismatch {
        self.path.insert_str(0, &format!("[{index}]"));
        self
    }

    pub(crate) fn in_field(mut self, name: &str) -> Mismatch {
        let plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let step =
            if plain { format!(".{name}") } else { format!("[{}]", Value::from(name).to_json()) };
        self.path.insert_str(0, &step);
        self
    }
}

fn either(choices: impl Iterator<Item = String>) -> String {
    let mut listed = Vec::new();
    for choice in choices {
        if listed.len() == LISTED {
            listed.push("one of the other choices".into());
            break;
        } else if !listed.contains(&choice) {
            // Choices within choices would otherwise double the message at each level.
            let room = LISTED_BYTES.saturating_sub(listed.iter().map(String::len).sum());
            listed.extend((listed.is_empty() || choice.len() <= room).then_some(choice));
        }
    }
    match listed.split_last() {
        None => "no value".into(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "at `{}`: ", self.path)?;
        }
        f.write_str(&self.problem)
    }
}

impl core::error::Error for Mismatch {}
