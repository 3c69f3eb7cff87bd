//! What all forms share: comments, blank lines and bracketed lists.

use alloc::vec::Vec;

use super::Printer;
use super::doc::{Doc, docs};
use crate::source::Span;

/// An element of a list, with the comments around it.
pub(super) struct Element {
    before: Doc,
    pub doc: Doc,
    after: Doc,
}

impl Element {
    pub fn has_comment(&self) -> bool {
        self.before.is_broken() || self.after.is_broken()
    }
}

impl From<Doc> for Element {
    fn from(doc: Doc) -> Self {
        Element { before: "".into(), doc, after: "".into() }
    }
}

/// Elements in brackets: on one line, or each on its own with a comma after it.
pub(super) fn bracket(open: &str, elements: Vec<Element>, close: &str) -> Doc {
    let pad = if open == "{" { " " } else { "" };
    let count = elements.len();
    if count == 0 {
        return docs![open, close];
    }
    let commented = elements[count - 1].after.is_broken();
    let lines = elements.into_iter().enumerate().map(|(at, Element { before, doc, after })| {
        let comma = if at + 1 < count || commented { "," } else { "" };
        docs![Doc::break_with(if at == 0 { pad } else { " " }, ""), before, doc, comma, after]
    });
    let end = Doc::break_with(pad, if commented { "" } else { "," });
    docs![open, Doc::from_iter(lines).indent(), end, close].group()
}

/// A document in round brackets.
pub(super) fn parenthesize(doc: Doc) -> Doc {
    let edge = || Doc::break_with("", "");
    docs!["(", docs![edge(), doc].indent(), edge(), ")"].group()
}

/// A document after a space, or indented on the next line.
pub(super) fn hang(doc: Doc) -> Doc {
    docs![Doc::line(), doc].indent()
}

impl<'a> Printer<'a> {
    fn before(&self, offset: usize) -> &'a str {
        self.source.get(..offset).unwrap_or("")
    }

    /// How many lines end between `offset` and the token before it.
    fn newlines_before(&self, offset: usize) -> usize {
        let before = self.before(offset);
        let space = &before[before.trim_end().len()..];
        space.matches('\n').count().max(space.matches('\r').count())
    }

    pub(super) fn has_comment(&self, limit: u32) -> bool {
        self.comments.first().is_some_and(|comment| comment.start < limit as usize)
    }

    fn take_comment(&mut self) -> &'a str {
        self.comments
            .split_off_first()
            .map_or("", |comment| self.source[comment.clone()].trim_end())
    }

    /// Where the form begins whose first recorded place is `offset`.
    fn form_start(&self, offset: u32) -> usize {
        let before = self.before(offset as usize).trim_end_matches([' ', '(']);
        before.strip_suffix("let").or(before.strip_suffix("...")).unwrap_or(before).len()
    }

    /// An empty line, if the source has one before the next comment or else before `next`.
    fn blank(&self, next: u32) -> Option<Doc> {
        let start =
            if self.has_comment(next) { self.comments[0].start } else { self.form_start(next) };
        (self.newlines_before(start) > 1).then(Doc::newline)
    }

    /// The end of a line, and an empty one if the source has it.
    pub(super) fn gap(&self, next: u32) -> Doc {
        docs![Doc::newline(), self.blank(next)]
    }

    /// The comments before `start`, each followed by a new line.
    pub(super) fn leading(&mut self, start: u32) -> Doc {
        let mut lines = Vec::new();
        while self.has_comment(start) {
            lines.extend([Doc::from(self.take_comment()), self.gap(start)]);
        }
        Doc::from_iter(lines)
    }

    /// The comment that ends the line at hand, if it comes before `next`. A break must follow.
    pub(super) fn trailing(&mut self, next: u32) -> Doc {
        let ends_line = self.has_comment(next) && self.newlines_before(self.comments[0].start) == 0;
        ends_line.then(|| Doc::remark(self.take_comment())).into()
    }

    /// The comments before `end`, each after a new line. A break must follow.
    pub(super) fn closing(&mut self, end: u32) -> Doc {
        let mut lines = Vec::new();
        while self.has_comment(end) {
            lines.extend([self.gap(end), Doc::from(self.take_comment())]);
        }
        Doc::from_iter(lines)
    }

    /// Where the bracket stands that closes a list whose last element ends at `end`.
    fn closer(&self, end: u32, close: &str) -> u32 {
        let mut rest = self.source.get(end as usize..).unwrap_or("");
        loop {
            rest = rest.trim_start_matches(|c: char| {
                c.is_whitespace() || c == ',' || c == ')' && close != ")"
            });
            if !rest.starts_with("//") {
                return (self.source.len() - rest.len()) as u32;
            }
            rest = rest.trim_start_matches(|c| !matches!(c, '\n' | '\r'));
        }
    }

    pub(super) fn elements<T>(
        &mut self,
        close: &str,
        items: &[T],
        span: impl Fn(&T) -> Span,
        mut print: impl FnMut(&mut Self, &T) -> Doc,
    ) -> Vec<Element> {
        let mut elements = Vec::with_capacity(items.len());
        for (at, item) in items.iter().enumerate() {
            let Span { start, end, .. } = span(item);
            let blank = if at > 0 { self.blank(start) } else { None };
            let before = docs![blank, self.leading(start)];
            let doc = print(self, item);
            let after = match items.get(at + 1) {
                Some(next) => self.trailing(span(next).start),
                None => docs![
                    self.trailing(self.closer(end, close)),
                    self.closing(self.closer(end, close))
                ],
            };
            elements.push(Element { before, doc, after });
        }
        elements
    }

    /// Operands with a place to break before each operator. `link` gives an operand's span and the
    /// operator before it.
    pub(super) fn chain<T>(
        &mut self,
        operands: &[T],
        link: impl Fn(&T) -> (Span, &'static str),
        mut print: impl FnMut(&mut Self, &T) -> Doc,
    ) -> Doc {
        let links = operands.iter().enumerate().map(|(at, operand)| {
            let (Span { start, .. }, operator) = link(operand);
            let joint = (at > 0).then(|| {
                docs![self.trailing(start), Doc::line(), self.leading(start), operator, " "]
            });
            docs![joint, print(self, operand)]
        });
        links.collect()
    }

    /// A list in `brackets`. Braces stay open if the source breaks the line after the first.
    pub(super) fn list<T>(
        &mut self,
        brackets: &str,
        items: &[T],
        span: impl Fn(&T) -> Span,
        print: impl FnMut(&mut Self, &T) -> Doc,
    ) -> Doc {
        let (open, close) = brackets.split_at(1);
        let first = items.first().map(|first| self.form_start(span(first).start));
        let expanded = open == "{" && first.is_some_and(|first| self.newlines_before(first) > 0);
        let list = bracket(open, self.elements(close, items, span, print), close);
        if expanded { list.broken() } else { list }
    }
}
