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
/// A shorter value is a switch or a placeholder.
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
        found.retain(|(value, _)| {
            value.len() >= SHORTEST && !program.get_or_insert_with(|| print(module)).contains(value)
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
    for (name, value) in node.entries().iter().filter(|(_, value)| value.text().len() >= SHORTEST) {
        let name = name.text().to_ascii_lowercase().replace(['_', '-'], "");
        if NAMES.iter().any(|ending| name.ends_with(ending)) {
            found.push((value.text(), value.span));
        }
    }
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
