//! Numbers, strings and templates, and the JSON of a schema.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::error::BRACE_HINT;
use super::{Parse, Parser, Reported};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{ExprKind, Piece};
use crate::syntax::lexer::TRIPLE;
use crate::syntax::string::{Run, decode, dedent};
use crate::syntax::token::Kind;
use crate::value::{self, Text, Value};

impl Parser<'_> {
    pub(super) fn at_scalar(&self) -> bool {
        match self.peek() {
            Kind::MINUS => matches!(self.token(1).kind, Kind::Int | Kind::Float),
            kind => matches!(kind, Kind::Int | Kind::Float | Kind::True | Kind::False),
        }
    }

    /// A number with its sign, or a truth value.
    pub(super) fn scalar(&mut self) -> Parse<Value> {
        let negative = self.eat(Kind::MINUS);
        let word = self.word(0);
        let value = match self.peek() {
            Kind::Int => {
                let sign = if negative { -1 } else { 1 };
                let mut digits = word.bytes().filter(u8::is_ascii_digit);
                let shift = |sum: i64, digit| {
                    sum.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0'))
                };
                digits.try_fold(0, shift).map(Value::Int)
            }
            Kind::Float => {
                let digits = word.replace('_', "");
                let zeros = digits.as_bytes().windows(2);
                let zeros = zeros.take_while(|pair| matches!(pair, [b'0', b'0'..=b'9'])).count();
                let number = Value::from_json(&digits[zeros..]).ok().and_then(|n| n.as_f64());
                number.map(|number| Value::Float(if negative { -number } else { number }))
            }
            kind => Some(Value::Bool(kind == Kind::True)),
        };
        let Some(value) = value else {
            let hint = "an `Int` has 64 bits, and a `Float` reaches 1.8e308";
            return Err(self.fail("E006", "this number is too large", hint));
        };
        self.bump();
        if self.peek() == Kind::Name && self.taken == self.here().start {
            let fact = format!("a number can't end in `{}`", self.word(0));
            return Err(self.fail("E006", &fact, "write plain digits; times are in seconds"));
        }
        Ok(value)
    }

    /// A string where no hole can stand.
    pub(super) fn plain_string(&mut self) -> Parse<Text> {
        let head = self.here();
        if let ExprKind::Literal(Value::Str(text)) = self.string()? {
            return Ok(text);
        }
        let span = Span { start: head.end - 2, ..head };
        self.list_error(
            Diagnostic::error("E004", span, "a hole can't stand here").hint(BRACE_HINT),
        );
        Err(Reported)
    }

    pub(super) fn string(&mut self) -> Parse<ExprKind> {
        let word = self.word(0);
        let quote = if word.starts_with(TRIPLE) { 3 } else { 1 };
        if self.peek() == Kind::Str && quote == 1 && !word.contains('\\') {
            self.bump();
            return Ok(ExprKind::Literal(Value::Str(value::text(&word[1..word.len() - 1]))));
        }
        let (mut runs, mut holes) = (Vec::new(), Vec::new());
        loop {
            let kind = self.peek();
            let last = matches!(kind, Kind::Str | Kind::StrTail);
            let span = self.bump();
            let start = span.start as usize + if runs.is_empty() { quote } else { 2 };
            let end = span.end as usize - if last { quote } else { 2 };
            runs.push(Run { start, text: &self.text[start..end] });
            if last {
                break;
            }
            if matches!(self.peek(), Kind::StrMiddle | Kind::StrTail) {
                return Err(self.expected_with("an expression", BRACE_HINT));
            }
            holes.push(self.expr()?);
            if !matches!(self.peek(), Kind::StrMiddle | Kind::StrTail) {
                return Err(self.expected_with("`}}`", BRACE_HINT));
            }
        }
        let indent = if quote == 3 { dedent(&mut runs) } else { 0 };
        let mut holes = holes.into_iter();
        let mut pieces = Vec::new();
        for run in &runs {
            let text = self.decoded(run, indent);
            if runs.len() == 1 {
                return Ok(ExprKind::Literal(Value::Str(value::text(&text))));
            }
            pieces.extend((!text.is_empty()).then(|| Piece::Text(value::text(&text))));
            pieces.extend(holes.next().map(Piece::Hole));
        }
        Ok(ExprKind::Template(pieces))
    }

    fn decoded(&mut self, run: &Run<'_>, indent: usize) -> String {
        decode(run, indent).unwrap_or_else(|escape| {
            let fact = format!("`{}` is not an escape", self.text[escape.clone()].trim_end());
            let span = Span { file: self.file, start: escape.start as u32, end: escape.end as u32 };
            let hint = r#"write `\\` for a backslash; the others are `\n \r \t \" \{ \u{1F600}`"#;
            self.list_error(Diagnostic::error("E005", span, fact).hint(hint));
            String::new()
        })
    }

    /// JSON, whose keys need no quotes.
    pub(super) fn json(&mut self) -> Parse<Value> {
        self.nested(|parser| match parser.peek() {
            Kind::Str | Kind::StrHead => parser.plain_string().map(Value::Str),
            Kind::OpenBracket => parser.list(Self::json).map(Value::from_iter),
            Kind::OpenBrace => {
                let fields = parser.list(|parser| {
                    let key = parser.key()?;
                    parser.expect(Kind::Colon, "`:`")?;
                    Ok((key, parser.json()?))
                })?;
                parser.distinct(fields.iter().map(|(key, _)| key));
                Ok(Value::Record(
                    fields.into_iter().map(|(key, value)| (key.text, value)).collect(),
                ))
            }
            _ if parser.at_scalar() => parser.scalar(),
            _ if parser.eat_word("null") => Ok(Value::Unit),
            _ => Err(parser.expected_with("a JSON value", "a schema holds only plain JSON")),
        })
    }
}
