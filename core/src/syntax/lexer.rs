//! Text to tokens. A template becomes a head, the tokens of each hole, and a tail.

use alloc::vec::Vec;
use core::ops::Range;

use logos::{Lexer, Logos};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::token::{Kind, Token, is_newline};

pub(super) const TRIPLE: &str = "\"\"\"";

/// The most tokens in a text. A tree takes some hundred bytes for each, so this bounds its memory.
pub(super) const MAX_TOKENS: usize = 4_000_000;

pub(super) struct Lexed {
    /// They end with [`Kind::End`].
    pub tokens: Vec<Token>,
    pub comments: Vec<Range<usize>>,
}

/// A string whose hole is being read.
struct Template {
    triple: bool,
    /// The index of the token that opened the hole.
    opener: usize,
    /// The index of the string's first token.
    head: usize,
    /// How many `{` are open inside the hole.
    braces: u32,
}

struct Scanner<'a> {
    text: &'a str,
    lexer: Lexer<'a, Kind>,
    templates: Vec<Template>,
    tokens: Vec<Token>,
}

/// Splits a text, which is shorter than 4 GB, into tokens. It stops once past [`MAX_TOKENS`].
pub(super) fn lex(text: &str) -> Lexed {
    let tokens = Vec::with_capacity(MAX_TOKENS.min(text.len() / 4));
    let mut scanner = Scanner { text, lexer: Kind::lexer(text), templates: Vec::new(), tokens };
    let mut comments = Vec::new();
    while scanner.tokens.len() <= MAX_TOKENS
        && let Some(kind) = scanner.lexer.next()
    {
        let span = scanner.lexer.span();
        match kind.unwrap_or(Kind::Stray) {
            Kind::Comment if scanner.templates.is_empty() => comments.push(span),
            Kind::Comment => {}
            Kind::Newline => scanner.abandon_templates(span.start),
            kind => scanner.token(kind, span.start),
        }
    }
    scanner.abandon_templates(text.len());
    scanner.push(Kind::End, text.len(), text.len());
    Lexed { tokens: scanner.tokens, comments }
}

impl Scanner<'_> {
    /// Adds a token, which may end further on than the automaton has read.
    fn push(&mut self, kind: Kind, start: usize, end: usize) {
        self.lexer.bump(end.saturating_sub(self.lexer.span().end));
        self.tokens.push(Token { kind, start: start as u32, end: end as u32 });
    }

    fn token(&mut self, kind: Kind, start: usize) {
        let end = self.lexer.span().end;
        let rest = self.lexer.remainder();
        match (kind, self.templates.last_mut()) {
            (Kind::Str, _) => {
                let triple = self.text[start..].starts_with(TRIPLE);
                return self.string(start, start + if triple { 3 } else { 1 }, triple, None);
            }
            (Kind::OpenBrace, Some(template)) => template.braces += 1,
            (Kind::CloseBrace, Some(template)) if template.braces > 0 => template.braces -= 1,
            (Kind::CloseBrace, Some(&mut Template { triple, head, .. }))
                if rest.starts_with('}') =>
            {
                return self.string(start, end + 1, triple, Some(head));
            }
            _ => {}
        }
        // Letters of other scripts are looked up here, which keeps the automaton small.
        let goes_on =
            kind.is_word() && rest.as_bytes().first().is_some_and(|byte| !byte.is_ascii());
        if goes_on || kind == Kind::Stray && self.text[start..].starts_with(is_xid_start) {
            let more = rest.find(|c| !is_xid_continue(c)).unwrap_or(rest.len());
            let kind = if goes_on && more == 0 { kind } else { Kind::Name };
            return self.push(kind, start, end + more);
        }
        self.tokens.push(Token { kind, start: start as u32, end: end as u32 });
    }

    /// Reads text from `at` to the next hole or the closing quote. `head` is set after a hole.
    fn string(&mut self, start: usize, mut at: usize, triple: bool, head: Option<usize>) {
        let one_line = !triple || self.templates.len() > usize::from(head.is_some());
        let bytes = self.text.as_bytes();
        let closed = loop {
            while bytes
                .get(at)
                .is_some_and(|byte| !matches!(byte, b'"' | b'\\' | b'{' | b'\n' | b'\r'))
            {
                at += 1;
            }
            match bytes[at..] {
                [b'\\', b'\\' | b'"' | b'{', ..] => at += 2,
                [b'"', ..] if !triple => break Some((at + 1, true)),
                // In a longer run of quotes or braces, the first ones are text.
                [b'"', b'"', b'"', b'"', ..] | [b'{', b'{', b'{', ..] => at += 1,
                [b'"', b'"', b'"', ..] => break Some((at + 3, true)),
                [b'{', b'{', ..] => break Some((at + 2, false)),
                [byte, ..] if !(one_line && is_newline(byte)) => at += 1,
                _ => break None,
            }
        };
        if head.is_some() {
            self.templates.pop();
        }
        let opener = self.tokens.len();
        match (closed, head) {
            (Some((end, true)), None) => self.push(Kind::Str, start, end),
            (Some((end, true)), Some(_)) => self.push(Kind::StrTail, start, end),
            (Some((end, false)), _) => {
                self.push(if head.is_some() { Kind::StrMiddle } else { Kind::StrHead }, start, end);
                let head = head.unwrap_or(opener);
                self.templates.push(Template { triple, opener, head, braces: 0 });
            }
            (None, _) if !self.templates.is_empty() => self.abandon_templates(at),
            (None, _) => self.replace(head.unwrap_or(opener), Kind::UnclosedStr, start, at),
        }
    }

    /// A hole must close on its line, so one stray `{{` spoils no more than its own string.
    fn abandon_templates(&mut self, line_end: usize) {
        let Some(&Template { triple, opener, head, .. }) = self.templates.first() else { return };
        self.templates.clear();
        let hole = self.tokens[opener].end as usize;
        let close = if triple { self.text[hole..].find(TRIPLE) } else { None };
        let end = close.map_or(line_end, |close| line_end.max(hole + close + 3));
        self.tokens.truncate(head);
        self.push(Kind::UnclosedHole, hole - 2, end);
    }

    /// Puts one token in place of those from `first` on.
    fn replace(&mut self, first: usize, kind: Kind, start: usize, end: usize) {
        let start = self.tokens.get(first).map_or(start, |token| token.start as usize);
        self.tokens.truncate(first);
        self.push(kind, start, end);
    }
}
