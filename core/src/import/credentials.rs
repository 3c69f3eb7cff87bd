//! Keys that a config holds. Its text goes into journals and findings, so they are masked there.

use alloc::string::String;
use alloc::vec::Vec;

use super::files::Files;
use super::node::{Content, Node};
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

/// A text with the credentials that are written in it masked.
pub fn masked(node: &Node) -> Node {
    let (text, mut found) = (node.text(), Vec::new());
    found.extend(password_in_url(text).map(|password| (password, span_in(text, password))));
    find_in_text(text, &mut found);
    if found.is_empty() {
        return node.clone();
    }
    let text = mask(text, &found).into();
    Node { content: Content::Scalar { text, plain: false }, span: node.span }
}

/// Whether one of Dify's environment variables is marked as a secret, or named as one.
pub fn is_secret_variable(variable: &Node) -> bool {
    let (name, value) = (variable["name"].text(), &variable["value"]);
    match variable["value_type"].text() {
        "string" => {
            is_credential(name, value) || ends_in(name, &VAGUE_NAMES) && is_made_up(value.text())
        }
        kind => kind == "secret",
    }
}

/// Adds the credentials that are this node's own, each with the place of the value that holds it.
fn find<'a>(node: &'a Node, found: &mut Vec<(&'a str, Span)>) {
    found.extend(password_in_url(node.text()).map(|password| (password, node.span)));
    let named = node.entries().iter().filter(|(name, value)| is_credential(name.text(), value));
    let values =
        named.map(|(_, value)| value).chain(is_secret_variable(node).then(|| &node["value"]));
    found.extend(values.map(|value| (value.text(), value.span)));
}

fn is_credential(name: &str, value: &Node) -> bool {
    // A short number or truth value is a count or a switch.
    let is_text = || value.truth().is_none() && value.number().is_none();
    ends_in(name, &NAMES) && (value.text().len() >= SHORTEST || is_text())
}

/// Adds the words that follow a credential's name on a line. This finds those in comments, in a URL's
/// query, in a command's arguments, and in a file that does not parse.
fn find_in_text<'a>(text: &'a str, found: &mut Vec<(&'a str, Span)>) {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "_-./+~%".contains(c);
    for line in text.lines() {
        let mut name = "";
        for word in line.split(|c| !in_word(c)).filter(|it| !["", "Bearer", "Basic"].contains(it)) {
            let is_named =
                || word.starts_with("sk-") || ends_in(name, &NAMES) || ends_in(name, &VAGUE_NAMES);
            let is_argument = name.starts_with("--") && !word.starts_with('-');
            if is_made_up(word) && is_named() || is_argument && ends_in(name, &NAMES) {
                found.push((word, span_in(text, word)));
            }
            name = word;
        }
    }
}

/// Whether a word mixes letters and digits, or is what such a word is masked as.
fn is_made_up(word: &str) -> bool {
    let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
    let is_mask = || !has(|byte| byte.is_ascii_alphanumeric() && *byte != b'x');
    word.len() >= SHORTEST && has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || is_mask())
}

fn span_in(text: &str, part: &str) -> Span {
    let start = (part.as_ptr().addr() - text.as_ptr().addr()) as u32;
    Span { file: 0, start, end: start + part.len() as u32 }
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
    let password = authority.rsplit_once('@')?.0.split_once(':')?.1;
    // A template's hole stands for a password, and is none.
    (!password.contains("{{")).then_some(password)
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
