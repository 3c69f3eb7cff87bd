//! Reads YAML, and so JSON, into nodes that know their place.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use granit_parser::{Event, Marker, Parser, ScalarStyle, Tag};
use hashbrown::HashMap;

use super::node::{Content, Node};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::value::{self, Text};

/// How deep collections may nest, aliases included. It lets every walk over a node recurse.
const MAX_DEPTH: u32 = 64;
/// How many entries one collection may have.
const MAX_ENTRIES: usize = 5000;
/// How long a file may be.
const MAX_BYTES: usize = 8 << 20;
/// How many bytes aliases may add to a file.
const MAX_ALIASED: usize = 4 << 20;

/// A node, with its measure once aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    bytes: usize,
    depth: u32,
}

/// A collection whose end is still to come.
struct Open {
    is_map: bool,
    anchor: usize,
    span: Span,
    children: Vec<Measured>,
}

/// The document in a file, which is null when there is none. Warnings go to `findings`.
pub fn parse(text: &str, file: u32, findings: &mut Vec<Diagnostic>) -> Result<Node, Diagnostic> {
    if text.len() > MAX_BYTES {
        let start = Span { file, start: 0, end: 0 };
        return Err(Diagnostic::error("E402", start, "the file is longer than 8 MiB"));
    }
    let offset = |marker: &Marker| marker.byte_offset().unwrap_or(0).min(text.len()) as u32;
    // The frameworks read their files with PyYAML, so prompts must end as they do there.
    let options = granit_parser::options! { block_scalar_eof_without_line_feed: true };
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, Measured> = HashMap::new();
    let mut aliased = 0;
    let mut document: Option<Node> = None;
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, place) = event.map_err(|error| {
            let at = offset(error.marker());
            let cause = likely_cause(text, at as usize);
            let (at, cause) = cause.map_or((at, error.info()), |(at, it)| (at as u32, it.into()));
            let message = format!("not valid YAML or JSON: {cause}");
            Diagnostic::error("E400", Span { file, start: at, end: at }, message)
        })?;
        let span = Span { file, start: offset(&place.start), end: offset(&place.end) };
        if let Some(tag) = event.tag().filter(|tag| !tag.is_yaml_core_schema()) {
            let message = format!("the tag `{}` is not applied", tag.original());
            findings.push(Diagnostic::warning("W401", span, message));
        }
        let is_map = matches!(event, Event::MappingStart { .. });
        let (anchor, measured) = match event {
            Event::MappingStart { anchor_id, .. } | Event::SequenceStart { anchor_id, .. } => {
                open.push(Open { is_map, anchor: anchor_id, span, children: Vec::new() });
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let Some(collection) = open.pop() else { continue };
                (collection.anchor, close(collection, findings)?)
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                (anchor_id, scalar(&value, plain, tag.as_deref(), span))
            }
            Event::Alias { anchor_id, .. } => {
                let Some(target) = anchors.get(&anchor_id) else {
                    return Err(Diagnostic::error("E400", span, "this alias contains itself"));
                };
                aliased += target.bytes;
                if aliased > MAX_ALIASED {
                    return Err(Diagnostic::error("E402", span, "aliases expand to over 4 MB"));
                }
                (0, target.clone())
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, measured.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(measured),
            None if measured.node.is_null() => {}
            None if document.is_none() => document = Some(measured.node),
            None => {
                let message = "a config is one document, but a second starts here";
                return Err(Diagnostic::error("E400", measured.node.span, message)
                    .hint("put each document in a file of its own"));
            }
        }
    }
    Ok(document.unwrap_or(Node { content: Content::Null, span: Span { file, start: 0, end: 0 } }))
}

/// What copying from a page or a chat leaves, and where. The parser stumbles a line or two later.
fn likely_cause(text: &str, stumbled: usize) -> Option<(usize, &'static str)> {
    let before = text.get(..stumbled)?;
    let mut end = before.rmatch_indices('\n').nth(2).map_or(0, |(at, _)| at + 1);
    let is_json = text.trim_start().starts_with('{');
    for line in text[end..].split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '\t', '\u{feff}']);
        end += line.len();
        let at = end - content.len();
        // An indented fence or comment may be part of a prompt.
        let is_structure = is_json || !line.starts_with([' ', '\t']);
        if is_structure && content.starts_with("```") {
            return Some((at, "a Markdown fence is no part of a config"));
        } else if is_structure && content.starts_with("//") {
            return Some((at, "`//` starts no comment in either"));
        }
        let mut places = [0].into_iter().chain(content.find(':').map(|colon| colon + 1));
        if let Some(offset) = places.find(|offset| content[*offset..].starts_with('\u{a0}')) {
            return Some((at + offset, "this is a no-break space, where an ordinary one belongs"));
        }
        if end > stumbled {
            break;
        }
    }
    None
}

fn scalar(text: &str, plain: bool, tag: Option<&Tag>, span: Span) -> Measured {
    let plain = plain && !tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
    let content = match text {
        "" | "~" | "null" | "Null" | "NULL" if plain => Content::Null,
        _ => Content::Scalar { text: value::text(text), plain },
    };
    Measured { node: Node { content, span }, bytes: text.len() + 16, depth: 0 }
}

fn close(collection: Open, findings: &mut Vec<Diagnostic>) -> Result<Measured, Diagnostic> {
    let Open { is_map, span, children, .. } = collection;
    let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
    if depth > MAX_DEPTH {
        let message = format!("the file nests more than {MAX_DEPTH} levels deep");
        return Err(Diagnostic::error("E402", span, message));
    }
    if children.len() > MAX_ENTRIES * (1 + usize::from(is_map)) {
        return Err(Diagnostic::error(
            "E402",
            span,
            format!("this has more than {MAX_ENTRIES} entries"),
        ));
    }
    let bytes = 16 + children.iter().map(|child| child.bytes).sum::<usize>();
    let nodes: Vec<Node> = children.into_iter().map(|child| child.node).collect();
    // A finding on a whole collection points at its first entry. An alias's span lies earlier.
    let span = nodes
        .first()
        .filter(|first| first.span.start >= span.start)
        .map_or(span, |first| first.span);
    let content =
        if is_map { Content::Map(mapping(&nodes, findings)) } else { Content::List(nodes.into()) };
    Ok(Measured { node: Node { content, span }, bytes, depth })
}

/// Pairs keys with values. Written keys beat merged ones, and earlier merges beat later ones.
fn mapping(nodes: &[Node], findings: &mut Vec<Diagnostic>) -> Arc<[(Node, Node)]> {
    let mut entries: Vec<(Node, Node)> = Vec::new();
    let mut places: HashMap<Text, (usize, bool)> = HashMap::new();
    for [key, value] in nodes.as_chunks().0 {
        if matches!(&key.content, Content::Scalar { text, plain: true } if text == "<<") {
            for entry in value.one_or_many().iter().flat_map(Node::entries) {
                places.entry(entry.0.text().into()).or_insert_with(|| {
                    entries.push(entry.clone());
                    (entries.len() - 1, false)
                });
            }
            continue;
        }
        let (at, written) = places.entry(key.text().into()).or_insert((entries.len(), false));
        if *written {
            let message = format!("`{}` is written twice, and only this one counts", key.text());
            let earlier = entries[*at].0.span;
            findings.push(
                Diagnostic::warning("W400", key.span, message).related(earlier, "this one is lost"),
            );
        }
        *written = true;
        match entries.get_mut(*at) {
            Some(entry) => *entry = (key.clone(), value.clone()),
            None => entries.push((key.clone(), value.clone())),
        }
    }
    entries.into()
}
