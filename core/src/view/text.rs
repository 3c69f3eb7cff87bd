//! The graph in the languages of Mermaid and Graphviz. A label is always text, never markup.

use alloc::format;
use alloc::string::String;

use super::{Graph, Kind, Way};
use crate::diagnostic::one_line;

/// One line of a drawing's nodes and boxes.
enum Line {
    Node(usize),
    Open(usize),
    Close,
}

impl Graph {
    /// A Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        let mut text = String::from("flowchart TD\n");
        self.outline(self.parts.len() - 1, 1, &mut text, &|line| match line {
            Line::Open(group) => {
                format!("subgraph g{group} [{}]", mermaid(&self.parts[group].label))
            }
            Line::Close => "end".into(),
            Line::Node(node) => {
                let (open, close) = match self.parts[node].kind {
                    Kind::Terminal => ("([", "])"),
                    Kind::Agent => ("(", ")"),
                    Kind::Memory => ("[(", ")]"),
                    Kind::Construct => ("{{", "}}"),
                    Kind::Tool | Kind::Folded => ("[[", "]]"),
                    Kind::Merge | Kind::Join => ("((", "))"),
                    _ => ("[", "]"),
                };
                format!("n{node}{open}{}{close}", mermaid(&self.parts[node].label))
            }
        });
        for edge in &self.edges {
            let arrow = if matches!(edge.way, Way::Back(_)) { "-.->" } else { "-->" };
            let label = if edge.label.is_empty() {
                "".into()
            } else {
                format!("|{}|", mermaid(&edge.label))
            };
            text += &format!("  n{} {arrow}{label} n{}\n", edge.from, edge.to);
        }
        text
    }

    /// A Graphviz digraph.
    pub fn to_dot(&self) -> String {
        let mut text = String::from("digraph main {\n");
        self.outline(self.parts.len() - 1, 1, &mut text, &|line| match line {
            Line::Open(group) => {
                format!("subgraph cluster_{group} {{ label={}", dot(&self.parts[group].label))
            }
            Line::Close => "}".into(),
            Line::Node(node) => {
                let shape = match self.parts[node].kind {
                    Kind::Terminal => "oval",
                    Kind::Agent => "box, style=rounded",
                    Kind::Memory => "cylinder",
                    Kind::Construct => "hexagon",
                    Kind::Tool => "component",
                    Kind::Folded => "box3d",
                    Kind::Merge | Kind::Join => "point",
                    _ => "box",
                };
                format!("n{node} [label={}, shape={shape}]", dot(&self.parts[node].label))
            }
        });
        for edge in &self.edges {
            let style = if matches!(edge.way, Way::Back(_)) { ", style=dashed" } else { "" };
            let label = if edge.label.is_empty() {
                "".into()
            } else {
                format!(" [label={}{style}]", dot(&edge.label))
            };
            text += &format!("  n{} -> n{}{label}\n", edge.from, edge.to);
        }
        text + "}\n"
    }

    fn outline(
        &self,
        index: usize,
        depth: usize,
        text: &mut String,
        show: &dyn Fn(Line) -> String,
    ) {
        let write =
            |text: &mut String, line| *text += &format!("{}{}\n", "  ".repeat(depth), show(line));
        let part = &self.parts[index];
        let is_boxed = part.kind == Kind::Group;
        if part.children.is_empty() {
            return write(text, Line::Node(index));
        }
        if is_boxed {
            write(text, Line::Open(index));
        }
        for child in &part.children {
            self.outline(*child, depth + usize::from(is_boxed), text, show);
        }
        if is_boxed {
            write(text, Line::Close);
        }
    }
}

/// Mermaid reads HTML, Markdown and directives inside quotes, so punctuation goes as entity codes.
pub(super) fn mermaid(label: &str) -> String {
    let mut text = String::from(if label.is_empty() { "\" " } else { "\"" });
    for c in one_line(label).chars() {
        // These two stand for entity codes while Mermaid parses.
        if c.is_ascii_punctuation() || matches!(c, 'ﬂ' | '¶') {
            text += &format!("#{};", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text + "\""
}

/// Graphviz reads backslash escapes and HTML entities inside quotes.
pub(super) fn dot(label: &str) -> String {
    format!(
        "\"{}\"",
        one_line(label).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    )
}
