//! Literals, templates and quoted names.

use alloc::string::String;
use alloc::vec::Vec;

use super::Printer;
use super::doc::{Doc, docs};
use super::layout::bracket;
use crate::diagnostic::is_unprintable;
use crate::syntax::ast::{Expr, ExprKind, Piece};
use crate::syntax::lexer::TRIPLE;
use crate::syntax::string::dedented_lines;
use crate::syntax::token::is_word;
use crate::value::Value;

/// A string is triple-quoted when it is this long and has several lines.
const SHORT: usize = 40;
/// The lines of a triple-quoted string are wrapped at this width.
const LONG: usize = 88;

/// A field's name, in quotes if it needs them.
pub(super) fn key(name: &str) -> Doc {
    if is_word(name) { name.into() } else { quoted(name) }
}

pub(super) fn quoted(text: &str) -> Doc {
    docs!["\"", &*escape(text, false, false), "\""]
}

/// Text as it is written between quotes, or between triple quotes, with a hole after it or not.
fn escape(text: &str, triple: bool, before_hole: bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let ends_line = rest.starts_with('\n') || rest.is_empty() && !before_hole;
        match c {
            '"' if triple && !rest.starts_with("\"\"") => escaped.push(c),
            '{' if rest.starts_with('{') || rest.is_empty() && before_hole => {
                escaped.push_str("\\{")
            }
            '\n' if triple => escaped.push(c),
            '"' | '\\' | '\n' | '\r' | '\t' => escaped.extend(c.escape_default()),
            // An editor would trim a space at the end of a line.
            _ if is_unprintable(c) || triple && c == ' ' && ends_line => {
                escaped.extend(c.escape_unicode());
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

impl Printer<'_> {
    pub(super) fn literal(&mut self, expr: &Expr) -> Doc {
        let written = self.source.get(expr.span.start as usize..expr.span.end as usize);
        match (&expr.kind, written.unwrap_or("")) {
            (_, written) if written.starts_with(TRIPLE) => {
                let mut lines = dedented_lines(written);
                let first = lines.next().unwrap_or("");
                docs![first, Doc::from_iter(lines.map(|line| docs![Doc::newline(), line])).indent()]
            }
            (_, written) if written.starts_with(|c: char| c == '"' || c.is_ascii_digit()) => {
                written.into()
            }
            (ExprKind::Literal(Value::Str(text)), _) => self.string(&[Piece::Text(text.clone())]),
            (ExprKind::Literal(value), _) => self.value(value, "()"),
            (ExprKind::Template(pieces), _) => self.string(pieces),
            _ => "?".into(),
        }
    }

    /// A value. `unit` is how `()` is written, which differs in JSON.
    pub(super) fn value(&self, value: &Value, unit: &str) -> Doc {
        match value {
            Value::Unit => unit.into(),
            Value::Str(text) => quoted(text),
            Value::List(items) => {
                bracket("[", items.iter().map(|item| self.value(item, unit).into()).collect(), "]")
            }
            Value::Record(fields) => {
                let name = if unit == "null" { quoted } else { key };
                let fields = fields
                    .iter()
                    .map(|(field, value)| docs![name(field), ": ", self.value(value, unit)].into());
                bracket("{", fields.collect(), "}")
            }
            _ => value.to_json().as_str().into(),
        }
    }

    fn string(&self, pieces: &[Piece]) -> Doc {
        // Each stretch of text, with the hole that follows it.
        let mut runs = Vec::from([(String::new(), String::new())]);
        for piece in pieces {
            let last = runs.len() - 1;
            match piece {
                Piece::Text(text) => runs[last].0 += text,
                Piece::Hole(expr) => {
                    let code = super::print_expr(expr);
                    let pad = if code.starts_with('{') { " " } else { "" };
                    runs[last].1 = ["{{", pad, &code, pad, "}}"].concat();
                    runs.push(Default::default());
                }
            }
        }
        let length: usize = runs.iter().map(|(text, hole)| text.chars().count() + hole.len()).sum();
        let has = |c: char| runs.iter().any(|(text, _)| text.contains(c));
        if self.one_line || !(length > SHORT && has('\n') || length > LONG && has(' ')) {
            let runs = runs.iter().map(|(text, hole)| escape(text, false, !hole.is_empty()) + hole);
            return docs!["\"", &*runs.collect::<String>(), "\""];
        }
        let mut lines = Vec::from([String::new()]);
        for (text, hole) in &runs {
            escape(text, true, !hole.is_empty())
                .split_inclusive([' ', '\n'])
                .for_each(|word| add_word(&mut lines, word));
            add_word(&mut lines, hole);
        }
        let lines = lines.iter().map(String::as_str).chain([TRIPLE]);
        docs![TRIPLE, Doc::from_iter(lines.map(|line| docs![Doc::newline(), line])).indent()]
    }
}

/// Adds to the last line. A full line ends in a backslash, which joins it to the next.
fn add_word(lines: &mut Vec<String>, word: &str) {
    let Some(line) = lines.last_mut() else { return };
    let (word, ends_line) = word.strip_suffix('\n').map_or((word, false), |word| (word, true));
    let starts_word = line.ends_with(' ') && !word.trim().is_empty();
    if starts_word && line.chars().count() + word.chars().count() > LONG {
        line.push('\\');
        lines.push(word.into());
    } else {
        line.push_str(word);
    }
    lines.extend(ends_line.then(String::new));
}
