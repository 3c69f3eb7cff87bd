//! Keys that a config holds. Its text goes into journals and findings, so they are masked there.

use alloc::string::String;
use alloc::vec::Vec;

use super::files::Files;
use super::node::Node;
use crate::source::{Sources, Span};
use crate::syntax::{ast::Module, print};

/// How the name of a setting that holds a credential ends, in lower case and with only its letters.
const NAMES: [&str; 13] = [
    "accesskey",
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "token",
];
/// Endings that other settings have too, such as `output_key`, so the value must look made up.
const VAGUE_NAMES: [&str; 7] = ["auth", "key", "pass", "pat", "pwd", "sig", "signature"];
const SHORTEST_VAGUE: usize = 16;
/// A shorter value is masked only where it is set, since it may occur elsewhere by chance.
const SHORTEST: usize = 8;
/// A shorter value with no digit may be a word that the file also uses for something else.
const LONGEST_WORD: usize = 20;

/// The sources with each credential masked, unless the program uses its text. Spans stay as they are.
pub fn without_credentials(sources: &Sources, files: &Files, module: &Module) -> Sources {
    let mut masked = sources.clone();
    let mut program = None;
    for (index, file) in masked.files.iter_mut().enumerate() {
        let mut found = Vec::new();
        if let Ok(root) = files.root(index) {
            root.walk(&mut |node| find(node, &mut found));
        }
        find_in_text(&file.text, &mut found);
        found.retain(|(value, _)| {
            !value.is_empty() && !program.get_or_insert_with(|| print(module)).contains(value)
        });
        if !found.is_empty() {
            file.text = mask(&file.text, &found).into();
        }
    }
    masked
}

/// Adds the credentials that are this node's own, each with the place of the value that holds it.
fn find<'a>(node: &'a Node, found: &mut Vec<(&'a str, Span)>) {
    found.extend(password_in_url(node.text()).map(|password| (password, node.span)));
    // Dify's environment variables.
    if node["value_type"].text() == "secret" {
        found.push((node["value"].text(), node["value"].span));
    }
    for (name, value) in node.entries() {
        // A short number or truth value is a count or a switch.
        let is_text = value.truth().is_none() && value.number().is_none();
        if (is_text || value.text().len() >= SHORTEST) && ends_in(name.text(), &NAMES) {
            found.push((value.text(), value.span));
        }
    }
}

/// Adds the words that follow a credential's name on a line. This finds those in comments, in a URL's
/// query, in a command's arguments, and in a file that does not parse.
fn find_in_text<'a>(text: &'a str, found: &mut Vec<(&'a str, Span)>) {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "_-./+~%".contains(c);
    for line in text.lines() {
        let mut name = "";
        for word in line.split(|c| !in_word(c)).filter(|it| !["", "Bearer", "Basic"].contains(it)) {
            let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
            let is_made_up =
                word.len() >= SHORTEST && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
            if is_made_up
                && (ends_in(name, &NAMES)
                    || word.len() >= SHORTEST_VAGUE && ends_in(name, &VAGUE_NAMES))
            {
                // Such a word is masked wherever it occurs, so it needs no place.
                found.push((word, Span::default()));
            }
            name = word;
        }
    }
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    let letters = || name.bytes().rev().filter(|byte| !b"_-".contains(byte));
    let ends = |ending: &&str| {
        letters().take(ending.len()).map(|byte| byte.to_ascii_lowercase()).eq(ending.bytes().rev())
    };
    endings.iter().any(ends)
}

fn password_in_url(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split(['/', ' ', '\n']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

fn mask(text: &str, credentials: &[(&str, Span)]) -> String {
    let mut text = String::from(text);
    // Line by line, since a block's lines are indented in the file.
    let lines =
        credentials.iter().flat_map(|(value, span)| value.lines().map(move |it| (it, span)));
    for (line, span) in lines {
        let is_word = line.len() < LONGEST_WORD && !line.contains(|c: char| c.is_ascii_digit());
        let is_local = is_word || line.len() < SHORTEST;
        let range = if is_local { span.start as usize..span.end as usize } else { 0..text.len() };
        let mask = line.replace(|c: char| c.is_ascii_alphanumeric(), "x");
        if let Some(masked) = text.get(range.clone()).map(|part| part.replace(line, &mask)) {
            text.replace_range(range, &masked);
        }
    }
    text
}
