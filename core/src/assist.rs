//! What an editor asks about a place in a text.

use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;

use serde::Serialize;

use crate::check::Mention;
use crate::library::Builtin;
use crate::syntax::{TokenClass, tokens};
use crate::types::Type;
use crate::value::Text;
use crate::{CheckOptions, check};

const CONSTRUCTS: [(&str, &str); 13] = [
    ("Fst", ""),
    ("Guard", "(f, test, retries)"),
    ("Id", ""),
    ("If", "(test, then, otherwise)"),
    ("Lam", "(name, prompt)"),
    ("Loop", "(body, until, bound)"),
    ("Map", "(f, max)"),
    ("Memory", "(f, history)"),
    ("Pair", "(f, g)"),
    ("Par", "(f, g, …)"),
    ("Route", "(classifier, { label: f }, default)"),
    ("Snd", ""),
    ("infinity", ""),
];

/// A name that can be written at a place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Completion {
    /// The name.
    pub label: Text,
    /// How it is used, if it is built in, or its type if it is a field.
    pub detail: Text,
}

/// The smallest expression, binder or type name around a byte, with its type and its definition.
pub fn mention(text: &str, at: u32) -> Option<Mention> {
    smallest(text, &|it| (it.span.start..=it.span.end).contains(&at))
}

fn smallest(text: &str, is_wanted: &dyn Fn(&Mention) -> bool) -> Option<Mention> {
    let checked = check(text.into(), &CheckOptions { mentions: true, ..CheckOptions::default() });
    checked.mentions.into_iter().filter(is_wanted).min_by_key(|it| it.span.end - it.span.start)
}

/// The names for the word that ends at a byte: those built in, and those written before it.
/// After a record and a dot, they are its fields. There are none inside a comment or a string.
pub fn completions(text: &str, at: u32) -> Vec<Completion> {
    let functions = Builtin::ALL.iter().filter(|it| !it.is_operator());
    let mut names: BTreeMap<&str, _> = functions.map(|it| (it.name(), it.signature())).collect();
    names.extend(CONSTRUCTS);
    for (range, class) in tokens(text).into_iter().take_while(|it| it.0.start < at as usize) {
        match (class, range.end < at as usize) {
            (
                TokenClass::Comment | TokenClass::String | TokenClass::Invalid | TokenClass::Number,
                false,
            ) => {
                return Vec::new();
            }
            (
                TokenClass::Definition | TokenClass::Name | TokenClass::Type | TokenClass::Field,
                true,
            ) => {
                names.entry(&text[range]).or_insert("");
            }
            _ => {}
        }
    }
    let name =
        |(label, detail): (&str, &str)| Completion { label: label.into(), detail: detail.into() };
    fields(text, at as usize).unwrap_or_else(|| names.into_iter().map(name).collect())
}

/// The fields of the expression before the dot that the word at a byte follows, if they are known.
fn fields(text: &str, at: usize) -> Option<Vec<Completion>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (before, after) = text.split_at_checked(at)?;
    let before = before.trim_end_matches(is_word).strip_suffix('.')?;
    // Without the half-written field, the text parses. The dot of a function follows no expression.
    let mended = [before, after.trim_start_matches(is_word)].concat();
    let subject =
        smallest(&mended, &|it| it.term.is_some() && it.span.end as usize == before.len())?;
    let members = match subject.ty.shape() {
        Type::Union(members) => members.iter().map(Type::shape).collect(),
        only => Vec::from([only]),
    };
    let mut fields = BTreeMap::new();
    for member in members {
        match member {
            Type::Record(record) => {
                fields.extend(record.fields.iter().map(|it| (&it.name, &it.ty)))
            }
            Type::Any | Type::Broken | Type::Parameter(_) => return None,
            _ => {}
        }
    }
    let field = |(name, ty): (&Text, &Type)| Completion {
        label: name.clone(),
        detail: ty.to_string().into(),
    };
    Some(fields.into_iter().map(field).collect())
}
