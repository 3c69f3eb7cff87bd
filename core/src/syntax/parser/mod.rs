//! A recursive-descent parser that always yields a tree.
//!
//! After an error it goes on at the next list element or definition. What it could not read
//! becomes a `Broken` node as a whole, so that later phases report nothing more about it.

mod error;
mod expr;
mod item;
mod literal;
mod pattern;
mod spec;
mod types;

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use super::ast::{Expr, Module, Name, SpecExpr};
use super::lexer::{MAX_TOKENS, lex};
use super::token::{ITEM_WORDS, Kind, Token, is_newline};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// How deep a tree can be. It lets every later phase recurse within a 1 MB stack.
pub const MAX_NESTING: u32 = 100;
/// The longest text that is read, in bytes.
const MAX_SOURCE: usize = 64 << 20;
/// How many syntax errors are reported for one text.
const MAX_ERRORS: usize = 50;

/// A program's tree, and what is wrong with its text.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The tree, with `Broken` nodes where there were errors.
    pub module: Module,
    /// The syntax errors, in order.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads a program. `file` is the index that its spans will carry.
pub fn parse(text: &str, file: u32) -> Parsed {
    let mut parser = Parser::new(text, file);
    let module = parser.module();
    Parsed { module, diagnostics: parser.diagnostics }
}

/// Reads a lone spec, such as a host's grant.
pub fn parse_spec(text: &str, file: u32) -> Result<SpecExpr, Vec<Diagnostic>> {
    Parser::new(text, file).whole(Parser::spec)
}

/// Reads a lone expression.
pub fn parse_expr(text: &str, file: u32) -> Result<Expr, Vec<Diagnostic>> {
    Parser::new(text, file).whole(Parser::expr)
}

/// A syntax error has been reported, and the rule at hand gives up.
struct Reported;

type Parse<T> = Result<T, Reported>;

struct Parser<'a> {
    text: &'a str,
    file: u32,
    tokens: Vec<Token>,
    comments: Vec<Range<usize>>,
    /// The index of the next token.
    at: usize,
    /// Where the last token that was taken ends.
    taken: u32,
    /// How deep the node being read lies.
    depth: u32,
    /// How deep the deepest node lies under the chain being read.
    deepest: u32,
    /// The index of the token at the latest error, which is not blamed twice.
    blamed: Option<usize>,
    /// Counts errors, whether or not they were listed.
    errors: usize,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, file: u32) -> Self {
        let lexed = lex(if text.len() > MAX_SOURCE { "" } else { text });
        let refusal = if text.len() > MAX_SOURCE || lexed.tokens.len() > MAX_TOKENS {
            let fact = "the text is longer than 64 MiB or 4 million tokens";
            Some((fact, "give a program its data as input, and not in its source"))
        } else if text.bytes().take(8).any(|byte| byte == 0) {
            Some(("the file is not UTF-8 text", "it may be UTF-16; save it as UTF-8"))
        } else {
            None
        };
        let (text, lexed) = if refusal.is_some() { ("", lex("")) } else { (text, lexed) };
        let span = Span { file, start: 0, end: 0 };
        let refusal = refusal.map(|(fact, hint)| Diagnostic::error("E009", span, fact).hint(hint));
        Parser {
            text,
            file,
            tokens: lexed.tokens,
            comments: lexed.comments,
            at: 0,
            taken: 0,
            depth: 0,
            deepest: 0,
            blamed: refusal.as_ref().map(|_| 0),
            errors: usize::from(refusal.is_some()),
            diagnostics: refusal.into_iter().collect(),
        }
    }

    fn whole<T>(mut self, rule: fn(&mut Self) -> Parse<T>) -> Result<T, Vec<Diagnostic>> {
        let node = rule(&mut self);
        match node.and_then(|node| self.expect(Kind::End, "the end of the text").map(|()| node)) {
            Ok(node) if self.errors == 0 => Ok(node),
            _ => Err(self.diagnostics),
        }
    }

    #[inline]
    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    fn peek(&self) -> Kind {
        self.tokens[self.at].kind
    }

    #[inline]
    fn word(&self, ahead: usize) -> &'a str {
        let token = self.token(ahead);
        &self.text[token.start as usize..token.end as usize]
    }

    /// The span of the next token.
    #[inline]
    fn here(&self) -> Span {
        let Token { start, end, .. } = self.tokens[self.at];
        Span { file: self.file, start, end }
    }

    /// The span from `first` to the last token that was taken.
    #[inline]
    fn since(&self, first: Span) -> Span {
        Span { end: self.taken.max(first.start), ..first }
    }

    #[inline]
    fn bump(&mut self) -> Span {
        let span = self.here();
        if self.peek() != Kind::End {
            self.taken = span.end;
            self.at += 1;
        }
        span
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        if found {
            self.bump();
        }
        found
    }

    /// Takes a name that is a keyword only in this place.
    fn eat_word(&mut self, word: &str) -> bool {
        self.word(0) == word && self.eat(Kind::Name)
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn expect_with(&mut self, kind: Kind, what: &str, hint: &str) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected_with(what, hint)) }
    }

    /// Reads what `kind` introduces, if it comes next.
    fn after<T>(&mut self, kind: Kind, rule: fn(&mut Self) -> Parse<T>) -> Parse<Option<T>> {
        if self.eat(kind) { rule(self).map(Some) } else { Ok(None) }
    }

    fn starts_line(&self) -> bool {
        let gap = &self.text[self.taken as usize..self.here().start as usize];
        self.at == 0 || gap.bytes().any(is_newline)
    }

    /// Whether a definition plainly starts here. A `let` counts only at the margin.
    fn at_item(&self) -> bool {
        match self.peek() {
            Kind::Name => {
                self.token(1).kind == Kind::Name
                    && ITEM_WORDS.contains(&self.word(0))
                    && !ITEM_WORDS.contains(&self.word(1))
                    && self.starts_line()
            }
            Kind::Let => self.text[..self.here().start as usize].ends_with(['\n', '\r']),
            kind => kind == Kind::End,
        }
    }

    /// Like [`Self::at_item`], where a `let` at the margin could also be a field or a local binding.
    fn at_next_item(&mut self) -> bool {
        if self.peek() != Kind::Let || !self.at_item() {
            return self.at_item();
        }
        let (at, taken) = (self.at, self.taken);
        self.bump();
        let is_field = self.peek() == Kind::Colon;
        while !self.at_item() && self.peek() != Kind::In {
            self.bump();
        }
        let is_local = self.peek() == Kind::In;
        (self.at, self.taken) = (at, taken);
        !is_field && !is_local
    }

    fn take_name(&mut self) -> Name {
        Name { text: self.word(0).into(), span: self.bump() }
    }

    fn name(&mut self, what: &str) -> Parse<Name> {
        match self.peek() {
            Kind::Name if !self.at_item() => Ok(self.take_name()),
            kind if kind.is_keyword() && !self.starts_line() => Err(self.keyword_as_name()),
            _ => Err(self.expected(what)),
        }
    }

    /// A field's name: any word, or a string.
    fn key(&mut self) -> Parse<Name> {
        match self.peek() {
            kind if kind.is_word() && !self.at_item() => Ok(self.take_name()),
            Kind::Let if self.token(1).kind == Kind::Colon => Ok(self.take_name()),
            Kind::Str | Kind::StrHead => {
                let span = self.here();
                Ok(Name { text: self.plain_string()?, span })
            }
            _ => Err(self.expected_with("a field's name", "quote a name that is no identifier")),
        }
    }

    /// Runs a rule one level further down the tree.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let outer = core::mem::replace(&mut self.deepest, self.depth);
        let node = rule(self);
        self.deepest = self.deepest.max(outer);
        self.depth -= 1;
        node
    }

    /// Notes that all that the current rule has read becomes the child of a new node.
    fn wrap(&mut self) -> Parse<()> {
        self.deepest += 1;
        if self.deepest > MAX_NESTING { Err(self.too_deep()) } else { Ok(()) }
    }

    /// Reads elements with commas between them, from the bracket that comes next to its partner.
    fn list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let close = match self.peek() {
            Kind::OpenParen => Kind::CloseParen,
            Kind::OpenBracket => Kind::CloseBracket,
            _ => Kind::CloseBrace,
        };
        let open = self.bump();
        let mut elements = Vec::new();
        while !self.eat(close) {
            let first = self.at;
            if self.at_next_item() {
                return Err(self.unclosed(open));
            }
            match element(self) {
                Ok(element) => elements.push(element),
                Err(Reported) => {
                    self.skip_element(first, close)?;
                    continue;
                }
            }
            if self.peek() != close && !self.eat(Kind::Comma) {
                self.recover_separator(first, open, close)?;
            }
        }
        Ok(elements)
    }

    /// Like [`Self::list`], where the bracket may be missing.
    fn list_in<T>(
        &mut self,
        open: Kind,
        what: &str,
        element: impl FnMut(&mut Self) -> Parse<T>,
    ) -> Parse<Vec<T>> {
        if self.peek() == open { self.list(element) } else { Err(self.expected(what)) }
    }

    /// Reports each name that an earlier one repeats.
    fn distinct<'n>(&mut self, names: impl Iterator<Item = &'n Name> + Clone) {
        // Most lists are short, and a scan of those allocates nothing.
        let repeats = |(at, name): (usize, &Name)| {
            at > 8 || names.clone().take(at).any(|earlier| earlier.text == name.text)
        };
        if !names.clone().enumerate().any(repeats) {
            return;
        }
        let mut seen = hashbrown::HashMap::new();
        for name in names {
            if let Some(first) = seen.insert(name.text.as_str(), name.span) {
                let twice = format!("`{}` is given twice", name.text);
                let problem = Diagnostic::error("E010", name.span, twice);
                self.list_error(problem.hint("keep one").related(first, "it is also given here"));
            }
        }
    }
}
