//! Secrets' values, which stay with the host.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Error, Reply};
use crate::program::Program;
use crate::value::{Text, Value};

/// The values of secrets. A host reveals them in a tool's argument, and redacts them from each
/// reply before the run sees it.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Longest first, so that a secret that holds another is redacted whole.
    values: Vec<(Text, Text)>,
}

impl FromIterator<(Text, Text)> for Secrets {
    fn from_iter<I: IntoIterator<Item = (Text, Text)>>(named: I) -> Self {
        let mut values: Vec<_> = named.into_iter().collect();
        crate::order::sort_by_key(&mut values, |(_, value)| core::cmp::Reverse(value.len()));
        Secrets { values }
    }
}

impl Secrets {
    /// Fails with `missing_secret` unless each secret that the program declares has a value.
    pub fn cover(&self, program: &Program) -> Result<(), Error> {
        match program.secrets.iter().find(|name| self.get(name).is_none()) {
            Some(name) => Err(Error::new(
                "missing_secret",
                format!("the host gave no value for the secret `{name}`"),
            )),
            None => Ok(()),
        }
    }

    /// A tool's argument, with each handle replaced by its value.
    pub fn reveal(&self, argument: &Value) -> Value {
        if self.values.is_empty() {
            return argument.clone();
        }
        map_leaves(argument, &|leaf| match leaf {
            Value::Secret(name) => self.get(name).map_or(Value::Unit, |value| value.clone().into()),
            other => other.clone(),
        })
    }

    /// A reply with each secret's value replaced by `[secret name]`.
    pub fn redact(&self, reply: Reply) -> Reply {
        if self.values.is_empty() {
            return reply;
        }
        match reply {
            Reply::Value(value) => Reply::Value(self.redact_value(&value)),
            Reply::Failed(mut failure) => {
                failure.message = self.redact_text(&failure.message);
                Reply::Failed(failure)
            }
            // A model or a person is never shown a secret, so can't repeat one.
            other => other,
        }
    }

    /// The same for a tool's result.
    pub fn redact_value(&self, value: &Value) -> Value {
        let leaf = |leaf: &Value| match leaf {
            Value::Str(text) => self.redact_text(text).as_str().into(),
            Value::Int(number)
                if self.values.iter().any(|(_, value)| *value == number.to_string()) =>
            {
                self.redact_text(&number.to_string()).as_str().into()
            }
            other => other.clone(),
        };
        map_leaves(value, &leaf)
    }

    /// The same for an error's message.
    pub fn redact_text(&self, text: &str) -> String {
        let mut text = String::from(text);
        // A value read from a file ends in a line break, which a header or a tool may drop.
        let values = self.values.iter().map(|(name, value)| (name, value.as_str().trim()));
        for (name, value) in values.filter(|(_, value)| !value.is_empty()) {
            // Errors often quote the argument as JSON, where the value is escaped.
            let quoted = Value::from(value).to_json();
            let (escaped, mark) = (&quoted[1..quoted.len() - 1], format!("[secret {name}]"));
            let parts: Vec<_> =
                text.split(value).map(|part| part.replace(escaped, &mark)).collect();
            text = parts.join(&mark);
            if text.contains(['%', '+']) {
                text = replace_in_urls(&text, value, &mark);
            }
        }
        text
    }

    fn get(&self, name: &str) -> Option<&Text> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }
}

/// Replaces a value as a URL holds it, which a failed request's error often quotes. Encoders differ
/// in which bytes they escape, so any may be.
fn replace_in_urls(text: &str, value: &str, mark: &str) -> String {
    let step = |(at, was_escaped): (usize, bool), wanted: u8| {
        let escape = text.get(at..at + 3).and_then(|escape| escape.strip_prefix('%'));
        let byte = *text.as_bytes().get(at)?;
        if escape.is_some_and(|hex| u8::from_str_radix(hex, 16) == Ok(wanted)) {
            Some((at + 3, true))
        } else if (byte, wanted) == (b'+', b' ') {
            Some((at + 1, true))
        } else {
            (byte == wanted).then_some((at + 1, was_escaped))
        }
    };
    let (mut replaced, mut copied) = (String::new(), 0);
    for (start, _) in text.char_indices() {
        if start >= copied
            && let Some((end, true)) = value.bytes().try_fold((start, false), step)
        {
            replaced.extend([&text[copied..start], mark]);
            copied = end;
        }
    }
    replaced + &text[copied..]
}

/// Maps each scalar of a value, the names of fields included.
fn map_leaves(value: &Value, leaf: &dyn Fn(&Value) -> Value) -> Value {
    match value {
        Value::List(list) => list.iter().map(|item| map_leaves(item, leaf)).collect(),
        Value::Record(record) => {
            let field = |(name, value): (&Text, _)| {
                (leaf(&name.clone().into()).to_text(), map_leaves(value, leaf))
            };
            Value::Record(record.iter().map(field).collect())
        }
        scalar => leaf(scalar),
    }
}
