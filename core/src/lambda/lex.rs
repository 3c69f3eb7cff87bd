//! The tokens of a `.lam` file.

use alloc::format;
use alloc::vec::Vec;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symbol {
    Name,
    Number,
    /// Quoted data, which reduction treats as a free variable.
    Constant,
    Lambda,
    /// `.` or `->`.
    Dot,
    Open,
    Close,
    Equals,
    Semicolon,
    Let,
    In,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub symbol: Symbol,
    pub text: &'a str,
    pub span: Span,
    /// The characters before it on its line, if it is the line's first token.
    pub indent: Option<u32>,
}

/// The longest text that is read, in bytes.
const MAX_SOURCE: usize = 16 << 20;

pub(super) fn lex(source: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    if source.len() > MAX_SOURCE {
        return Err(Diagnostic::error("E505", Span::default(), "the text is longer than 16 MiB")
            .hint("give each part that repeats a name, as in `name = term`"));
    }
    let mut tokens = Vec::with_capacity(source.len() / 2);
    let mut indent = Some(0);
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let start = (source.len() - rest.len()) as u32;
        let span = |length: usize| Span { file: 0, start, end: start + length as u32 };
        let one = first.len_utf8();
        let until = |end: fn(char) -> bool| rest.find(end).unwrap_or(rest.len());
        let (symbol, length) = match first {
            '\\' | 'λ' | '𝜆' => (Symbol::Lambda, one),
            '.' | '→' | '↦' => (Symbol::Dot, one),
            '(' => (Symbol::Open, one),
            ')' => (Symbol::Close, one),
            '=' | '≔' => (Symbol::Equals, one),
            ';' => (Symbol::Semicolon, one),
            ':' if rest.starts_with(":=") => (Symbol::Equals, 2),
            '-' if rest.starts_with("->") => (Symbol::Dot, 2),
            '-' if rest.starts_with("--") => {
                rest = &rest[until(|c| c == '\n' || c == '\r')..];
                continue;
            }
            '"' | '‹' => {
                let length = quoted(rest).ok_or_else(|| {
                    Diagnostic::error("E501", span(one), format!("this `{first}` is never closed"))
                        .hint("a constant ends on the line where it starts")
                })?;
                (Symbol::Constant, length)
            }
            _ if continues_name(first) => {
                let word = &rest[..until(|c| !continues_name(c))];
                let symbol = match word {
                    "let" => Symbol::Let,
                    "in" => Symbol::In,
                    _ if !first.is_ascii_digit() => Symbol::Name,
                    _ if word.bytes().all(|byte| byte.is_ascii_digit()) => Symbol::Number,
                    _ => {
                        let message = format!("`{word}` is neither a name nor a numeral");
                        return Err(Diagnostic::error("E501", span(word.len()), message)
                            .hint("a name can't start with a digit"));
                    }
                };
                (symbol, word.len())
            }
            _ if first.is_whitespace() || first == '\u{feff}' => {
                indent = match first {
                    '\n' | '\r' => Some(0),
                    '\u{feff}' => indent,
                    _ => indent.map(|width| width + 1),
                };
                rest = &rest[one..];
                continue;
            }
            _ => return Err(stray(first, span(one))),
        };
        let (text, after) = rest.split_at(length);
        tokens.push(Token { symbol, text, span: span(length), indent: indent.take() });
        rest = after;
    }
    Ok(tokens)
}

/// Names may use any script, and symbols such as `Ω` or `⊤`, but nothing invisible.
pub(super) fn continues_name(c: char) -> bool {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '\'' => true,
        '\0'..='\u{a0}' | 'λ' | '𝜆' | '→' | '↦' | '≔' | '‹' | '›' | '…' | '“' | '”' => {
            false
        }
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => false,
        '\u{feff}' | '\u{fffd}'..='\u{ffff}' => false,
        _ => !c.is_whitespace(),
    }
}

/// The length of the `"text"` or `‹data›` that `text` starts with. Data may hold strings.
fn quoted(text: &str) -> Option<usize> {
    let bare = text.starts_with('"');
    let mut in_string = false;
    let mut chars = text.char_indices().take_while(|(_, c)| !c.is_control());
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' if in_string => _ = chars.next(),
            '"' if in_string && bare => return Some(at + 1),
            '"' => in_string = !in_string,
            '›' if !in_string => return Some(at + c.len_utf8()),
            _ => {}
        }
    }
    None
}

fn stray(c: char, span: Span) -> Diagnostic {
    let message = match c {
        '!'..='~' | '…' | '“' | '”' | '›' => format!("unexpected `{c}`"),
        _ => format!("unexpected character U+{:04X}", c as u32),
    };
    Diagnostic::error("E501", span, message).hint(match c {
        '+' | '-' | '*' | '^' => "there are no operators: write `add 2 3`, `sub`, `mul` or `pow`",
        '#' | '/' => "a comment starts with `--`",
        ',' => "separate parameters and arguments with spaces",
        '\0' | '\u{fffd}' => "save the file as UTF-8",
        _ => "a term is a name, `λx. body`, or one term applied to another",
    })
}
