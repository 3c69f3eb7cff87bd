//! Trees as source text. The formatter is the same printer, with the text and comments at hand.

mod doc;
mod expr;
mod item;
mod layout;
mod literal;
mod types;

use alloc::string::String;
use alloc::vec::Vec;
use core::mem::discriminant;
use core::ops::Range;

use self::doc::{Doc, docs};
use super::ast::{Expr, Module, SpecExpr};
use super::lexer::lex;
use super::parse;
use crate::diagnostic::Diagnostic;

/// Writes a program as text that parses to the same tree.
pub fn print(module: &Module) -> String {
    let mut text = String::new();
    let mut run = None;
    for item in &module.items {
        let lines = item.doc.iter().flat_map(|doc| doc.lines().flat_map(|line| line.split('\r')));
        let comment =
            lines.map(|line| docs![alloc::format!("/// {line}").trim_end(), Doc::newline()]);
        let printed = docs![Doc::from_iter(comment), Printer::default().item(item)].layout();
        // One-line definitions of one kind stand together.
        let kind = (!printed.contains('\n')).then(|| discriminant(&item.kind));
        if !text.is_empty() && (kind.is_none() || kind != run) {
            text.push('\n');
        }
        run = kind;
        text += &printed;
        text.push('\n');
    }
    text
}

/// Writes an expression on one line.
fn print_expr(expr: &Expr) -> String {
    Printer { one_line: true, ..Printer::default() }.expr(expr).one_line()
}

/// Writes a spec on one line.
pub fn print_spec(spec: &SpecExpr) -> String {
    Printer { one_line: true, ..Printer::default() }.spec(spec).one_line()
}

/// Lays a program out in the standard way. Comments, blank lines between things, and the spelling
/// of literals are kept. A text with syntax errors is refused, and so is one that would get any.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let parsed = parse(text, 0);
    if !parsed.diagnostics.is_empty() {
        return Err(parsed.diagnostics);
    }
    let comments = lex(text).comments;
    let mut printer = Printer { source: text, comments: &comments, one_line: false };
    let items = &parsed.module.items;
    let mut parts = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let next = items.get(at + 1).map_or(text.len() as u32, |next| next.span.start);
        parts.extend([
            printer.leading(item.span.start),
            printer.item(item),
            printer.trailing(next),
        ]);
        // A `///` left over from inside must not come to describe the next definition.
        let left_over = printer.has_comment(item.span.end);
        parts.push(printer.closing(item.span.end));
        parts.push(if left_over {
            docs![Doc::newline(), Doc::newline()]
        } else {
            printer.gap(next)
        });
    }
    parts.push(printer.leading(text.len() as u32));
    let mut formatted = String::from(Doc::from_iter(parts).layout().trim_end());
    formatted.extend((!formatted.is_empty()).then_some('\n'));
    // Brackets that it adds for clarity can take a text past the limit on nesting.
    let again = parse(&formatted, 0);
    let Some(problem) = again.diagnostics.into_iter().next() else { return Ok(formatted) };
    let whole = again.module.items.iter().take_while(|item| item.span.end <= problem.span.start);
    let span = items.get(whole.count()).map(|item| item.name.span).unwrap_or_default();
    let message = alloc::format!("once formatted, {}", problem.message);
    Err([Diagnostic { span, message, related: Vec::new(), ..problem }].into())
}

#[derive(Default)]
struct Printer<'a> {
    /// The text that the tree was read from, or nothing if there is none.
    source: &'a str,
    /// The comments that are still to be printed.
    comments: &'a [Range<usize>],
    /// Whether strings must stay on one line, as in a hole.
    one_line: bool,
}
