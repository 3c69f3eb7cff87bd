//! Keys that a config holds. A program carries its sources into each journal, so they are masked there.

use alloc::string::String;
use alloc::vec::Vec;

use super::node::Node;
use super::yaml;
use crate::source::Sources;
use crate::syntax::{ast::Module, print};

/// How the name of a setting that holds a credential ends, in lower case.
const NAMES: [&str; 8] = [
    "api_key",
    "apikey",
    "api-key",
    "secret",
    "password",
    "authorization",
    "access_token",
    "auth_token",
];
/// A shorter value is a switch or a placeholder.
const SHORTEST: usize = 8;

/// The sources with each credential masked, unless the program uses its text. Spans stay as they are.
pub fn without_credentials(sources: &Sources, module: &Module) -> Sources {
    let mut masked = sources.clone();
    let mut program = None;
    for (index, file) in (0..).zip(&mut masked.files) {
        let lower = file.text.to_ascii_lowercase();
        let may_hold = NAMES.iter().any(|name| lower.contains(name));
        let Some(Ok(root)) = may_hold.then(|| yaml::parse(&file.text, index, &mut Vec::new()))
        else {
            continue;
        };
        let mut found = Vec::new();
        find(&root, &mut found);
        let mut text = String::from(&file.text);
        for value in found.into_iter().filter(|value| value.len() >= SHORTEST) {
            if !program.get_or_insert_with(|| print(module)).contains(value) {
                text =
                    text.replace(value, &value.replace(|c: char| c.is_ascii_alphanumeric(), "x"));
            }
        }
        file.text = text.into();
    }
    masked
}

fn find<'a>(node: &'a Node, found: &mut Vec<&'a str>) {
    // Dify's environment variables.
    if node["value_type"].text() == "secret" {
        found.push(node["value"].text());
    }
    for (name, value) in node.entries() {
        let name = name.text().to_ascii_lowercase();
        if NAMES.iter().any(|ending| name.ends_with(ending)) {
            found.push(value.text());
        }
        find(value, found);
    }
    node.items().iter().for_each(|item| find(item, found));
}
