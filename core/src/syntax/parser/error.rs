//! Syntax errors, and how the parser goes on after one.

use alloc::format;
use alloc::string::String;

use super::{MAX_ERRORS, MAX_NESTING, Parse, Parser, Reported};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::BinaryOp;
use crate::syntax::lexer::TRIPLE;
use crate::syntax::token::Kind;

pub(super) const BRACE_HINT: &str = "`{{` opens a hole; for plain braces write `\\{{`";

impl Parser<'_> {
    pub(super) fn list_error(&mut self, problem: Diagnostic) {
        self.errors += 1;
        if self.diagnostics.len() < MAX_ERRORS {
            self.diagnostics.push(problem);
        }
    }

    /// Reports a problem with the next token, unless it has one already.
    pub(super) fn report(&mut self, problem: Diagnostic) -> Reported {
        if self.blamed.replace(self.at) == Some(self.at) {
            self.errors += 1;
        } else {
            self.list_error(problem);
        }
        Reported
    }

    pub(super) fn fail(&mut self, code: &'static str, fact: &str, hint: &str) -> Reported {
        self.report(Diagnostic::error(code, self.here(), fact).hint(hint))
    }

    pub(super) fn expected(&mut self, what: &str) -> Reported {
        let hint = if self.at_item() || self.peek().closes() {
            format!("add {what}")
        } else {
            format!("write {what} here")
        };
        self.expected_with(what, &hint)
    }

    pub(super) fn expected_with(&mut self, what: &str, hint: &str) -> Reported {
        let problem = self.unexpected(what, hint);
        self.report(problem)
    }

    fn unexpected(&self, what: &str, hint: &str) -> Diagnostic {
        if let Some(problem) = self.bad_token() {
            return problem;
        }
        // What is missing at the end of a line is shown there, and not on the next line.
        let missing =
            self.at > 0 && (self.starts_line() && !self.peek().closes() || self.at_item());
        let span = match missing && (self.at_item() || what.starts_with('`')) {
            true => Span { start: self.taken, end: self.taken, ..self.here() },
            false => self.here(),
        };
        Diagnostic::error("E001", span, format!("expected {what}, found {}", self.found()))
            .hint(self.habit().unwrap_or(hint))
    }

    fn found(&self) -> String {
        match self.peek() {
            Kind::End => "the end of the text".into(),
            Kind::Str | Kind::StrHead => "a string".into(),
            Kind::StrMiddle | Kind::StrTail => "`}}`".into(),
            _ if self.at_item() => "the next definition".into(),
            _ => format!("`{}`", self.word(0).chars().take(40).collect::<String>()),
        }
    }

    /// The remedy for a form that is brought along from another language.
    fn habit(&self) -> Option<&'static str> {
        let touching = self.token(0).end == self.token(1).start;
        let pair = (self.word(0), if touching { self.word(1) } else { "" });
        Some(match pair {
            ("/", "*") | ("-", "-") => "a comment starts with `//`",
            ("|", ">") => "join stages with `>>`",
            ("and", _) => "write `&&`",
            ("or", _) => "write `||`",
            ("elif", _) => "write `else if`",
            ("?", _) if self.token(1).kind != Kind::Colon => "write `if c then a else b`",
            _ => return None,
        })
    }

    /// The problem, if the next token is one that the lexer could not read.
    fn bad_token(&self) -> Option<Diagnostic> {
        let (span, word) = (self.here(), self.word(0));
        let first = |bytes| Span { end: span.start + bytes, ..span };
        Some(match self.peek() {
            Kind::UnclosedStr if word.starts_with(TRIPLE) => {
                Diagnostic::error("E003", first(3), "this string is never closed")
                    .hint("end it with `\"\"\"`")
            }
            Kind::UnclosedStr => Diagnostic::error("E003", span, "this string is never closed")
                .hint("end it with `\"` on this line, or use `\"\"\"` for several lines"),
            Kind::UnclosedHole => {
                Diagnostic::error("E004", first(2), "this `{{` has no `}}` on its line")
                    .hint(BRACE_HINT)
            }
            Kind::Stray => {
                let stray = word.chars().next()?;
                let hint = match stray {
                    '\'' | '`' | '“' | '”' | '„' | '‘' | '’' | '«' | '»' => {
                        "strings take straight double quotes: `\"text\"`"
                    }
                    '#' => "a comment starts with `//`",
                    '→' => "write `->`",
                    '\u{fffd}' => "the file may not be UTF-8; save it as UTF-8",
                    '\u{ff01}'..='\u{ff5e}' => "this is a full-width form; write the ASCII one",
                    _ => "remove it, or put it in a string",
                };
                let fact = match stray.is_ascii_graphic() {
                    true => format!("unexpected character `{stray}`"),
                    false => format!("unexpected character `{stray}` (U+{:04X})", u32::from(stray)),
                };
                Diagnostic::error("E002", span, fact).hint(hint)
            }
            _ => return None,
        })
    }

    pub(super) fn keyword_as_name(&mut self) -> Reported {
        let word = self.word(0);
        let hint = format!("choose another name, such as `{word}_`");
        self.fail("E007", &format!("`{word}` is a keyword, so it can't be a name"), &hint)
    }

    pub(super) fn too_deep(&mut self) -> Reported {
        let fact = format!("this is nested more than {MAX_NESTING} levels deep");
        self.fail("E008", &fact, "give the inner part a name with `let` or `type`");
        // The enclosing lists must not go on, or each would meet the limit again.
        self.skip_to_item();
        Reported
    }

    pub(super) fn unclosed(&mut self, open: Span) -> Reported {
        let (bracket, partner) = self.brackets(open);
        let problem = Diagnostic::error("E011", open, format!("this `{bracket}` is never closed"));
        let end = Span { start: self.taken, end: self.taken, ..open };
        self.report(problem.hint(format!("add `{partner}`")).related(end, "it may belong here"))
    }

    fn brackets(&self, open: Span) -> (char, char) {
        match self.text.as_bytes()[open.start as usize] {
            b'(' => ('(', ')'),
            b'[' => ('[', ']'),
            _ => ('{', '}'),
        }
    }

    /// Goes on after an element that neither a comma nor the closing bracket follows.
    pub(super) fn recover_separator(&mut self, first: usize, open: Span, close: Kind) -> Parse<()> {
        if self.at_item() {
            return Err(self.unclosed(open));
        }
        let (bracket, partner) = self.brackets(open);
        let what = format!("`,` or `{partner}`");
        if self.peek().closes() || self.peek() == Kind::In {
            let problem = self.unexpected(&what, &format!("add `{partner}` before it"));
            return Err(self.report(problem.related(open, format!("the `{bracket}` is here"))));
        }
        let hint = match self.peek() {
            Kind::FatArrow | Kind::Arrow => "a function is written `\\x. body`",
            Kind::Equals => "compare with `==`; a field is written `name: value`",
            Kind::Colon if close == Kind::CloseParen => "pass named values as a record: `{ a: 1 }`",
            _ => "put a comma between elements",
        };
        self.expected_with(&what, hint);
        let forgot_comma =
            self.starts_line() && (self.peek().is_word() || self.peek() == Kind::Str);
        if forgot_comma { Ok(()) } else { self.skip_element(first, close) }
    }

    /// Skips the rest of the element that began at token `first`, with its comma.
    pub(super) fn skip_element(&mut self, first: usize, close: Kind) -> Parse<()> {
        let balance = |kind: Kind| i32::from(kind.opens()) - i32::from(kind.closes());
        if self.at_item() || self.errors > MAX_ERRORS {
            return Err(Reported);
        }
        let mut open: i32 =
            self.tokens[first..self.at].iter().map(|token| balance(token.kind)).sum();
        while !self.at_item() {
            let kind = self.peek();
            if open <= 0 && (kind == close || self.eat(Kind::Comma)) {
                return Ok(());
            }
            // An unclosed string may have swallowed the brackets on its line.
            if open <= 0 && kind.closes() || matches!(kind, Kind::UnclosedStr | Kind::UnclosedHole)
            {
                break;
            }
            open += balance(kind);
            self.bump();
        }
        self.skip_to_item();
        Err(Reported)
    }

    pub(super) fn skip_to_item(&mut self) {
        while !self.at_item() {
            self.bump();
        }
    }

    /// Reports `a < b < c`, which means different things in different languages.
    pub(super) fn chained_comparison(&mut self, op: BinaryOp) -> Reported {
        let hint =
            format!("join the comparisons with `&&`, as in `a {0} b && b {0} c`", op.symbol());
        self.fail("E012", "comparisons can't be chained", &hint)
    }
}
