//! JSON Pointers (RFC 6901), by which the parts of a schema refer to each other.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Schema;
use crate::value::Value;

impl Schema {
    /// The source, with its references mended for a place at `pointer` in a larger schema.
    pub(crate) fn embedded_at(&self, pointer: &str) -> Value {
        let Value::Record(keywords) = &self.source else { return self.source.clone() };
        if pointer.is_empty() {
            return self.source.clone();
        }
        let inner = keywords.iter().filter(|(name, _)| !matches!(name.as_str(), "$id" | "$schema"));
        let inner = Value::record(inner.map(|(name, value)| (name.as_str(), value.clone())));
        if self.references.is_empty() { inner } else { self.rebase(&inner, "", pointer) }
    }

    fn rebase(&self, value: &Value, at: &str, base: &str) -> Value {
        let under = |name: &str, part| self.rebase(part, &format!("{at}{}", step(name)), base);
        match value {
            Value::List(items) => {
                items.iter().enumerate().map(|(at, item)| under(&at.to_string(), item)).collect()
            }
            Value::Record(fields) => Value::record(fields.iter().map(|(name, part)| {
                let target = self.references.get(at).filter(|_| name == "$ref");
                let uri = target.map(|target| format!("#{}", encode(&format!("{base}{target}"))));
                (name.as_str(), uri.map_or_else(|| under(name, part), |uri| uri.as_str().into()))
            })),
            other => other.clone(),
        }
    }
}

/// One step of a pointer, to the member of this name.
pub fn step(name: &str) -> String {
    format!("/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// The member that one step names, without its slash.
pub fn follow<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    let field = value.field(&step.replace("~1", "/").replace("~0", "~"));
    field.or_else(|| value.as_list()?.get(step.parse().ok()?))
}

/// The pointer that a URI's fragment stands for: itself, or the definition with that `$anchor`.
pub fn of_fragment(root: &Value, fragment: &str) -> Option<String> {
    if fragment.is_empty() || fragment.starts_with('/') {
        return decode(fragment);
    }
    let Value::Record(definitions) = root.field("$defs")? else { return None };
    let named = |schema: &Value| schema.field("$anchor").and_then(Value::as_str) == Some(fragment);
    let (name, _) = definitions.iter().find(|(_, schema)| named(schema))?;
    Some(format!("/$defs{}", step(name)))
}

fn encode(pointer: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/$~_-.".contains(&byte);
    let spell = |byte| if plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
    pointer.bytes().map(spell).collect()
}

fn decode(fragment: &str) -> Option<String> {
    let mut parts = fragment.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
