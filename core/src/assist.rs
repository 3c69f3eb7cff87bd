//! What an editor asks about a place in a text.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::Serialize;

use crate::check::Mention;
use crate::library::Builtin;
use crate::syntax::{TokenClass, tokens};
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
pub struct Completion<'a> {
    /// The name.
    pub label: &'a str,
    /// How it is used, if it is built in.
    pub detail: &'static str,
}

/// The smallest expression, binder or type name around a byte, with its type and its definition.
pub fn mention(text: &str, at: u32) -> Option<Mention> {
    let checked = check(text.into(), &CheckOptions { mentions: true, ..CheckOptions::default() });
    let around =
        checked.mentions.into_iter().filter(|it| (it.span.start..=it.span.end).contains(&at));
    around.min_by_key(|it| it.span.end - it.span.start)
}

/// The names for the word that ends at a byte: those built in, and those written before it.
/// There are none inside a comment or a string.
pub fn completions(text: &str, at: u32) -> Vec<Completion<'_>> {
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
    names.into_iter().map(|(label, detail)| Completion { label, detail }).collect()
}
