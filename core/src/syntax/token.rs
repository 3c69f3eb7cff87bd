//! The kinds of token.

use logos::{Lexer, Logos};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::ast::BinaryOp;

/// A token and its bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// The words that open a definition. Elsewhere all but `let` are ordinary names.
pub(super) const ITEM_WORDS: [&str; 10] =
    ["agent", "tool", "flow", "let", "type", "effect", "memory", "secret", "spec", "handler"];

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\u{a0}\u{3000}\u{feff}]+")]
pub(super) enum Kind {
    #[regex("[a-zA-Z_][a-zA-Z0-9_]*")]
    Name,
    #[regex("[0-9][0-9_]*")]
    Int,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)")]
    Float,
    /// A string with no holes.
    #[token("\"")]
    Str,
    /// `"text{{`
    StrHead,
    /// `}}text{{`
    StrMiddle,
    /// `}}text"`
    StrTail,

    #[token("let")]
    Let,
    #[token("in")]
    In,
    #[token("if")]
    If,
    #[token("then")]
    Then,
    #[token("else")]
    Else,
    #[token("match")]
    Match,
    #[token("handle")]
    Handle,
    #[token("with")]
    With,
    #[token("resume")]
    Resume,
    #[token("finish")]
    Finish,
    #[token("true")]
    True,
    #[token("false")]
    False,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("...")]
    Ellipsis,
    #[token("?")]
    Question,
    #[token("=")]
    Equals,
    #[token("->")]
    Arrow,
    #[token("=>")]
    FatArrow,
    #[token("\\")]
    #[token("λ")]
    Lambda,
    #[token("~")]
    Tilde,
    #[token("|")]
    Bar,
    #[token("&")]
    Ampersand,
    #[token("!")]
    Bang,
    #[token(">>")]
    Compose,
    #[token("+", |_| BinaryOp::Add)]
    #[token("-", |_| BinaryOp::Subtract)]
    #[token("*", |_| BinaryOp::Multiply)]
    #[token("/", |_| BinaryOp::Divide)]
    #[token("%", |_| BinaryOp::Remainder)]
    #[token("==", |_| BinaryOp::Equal)]
    #[token("!=", |_| BinaryOp::NotEqual)]
    #[token("<", |_| BinaryOp::Less)]
    #[token("<=", |_| BinaryOp::LessOrEqual)]
    #[token(">", |_| BinaryOp::Greater)]
    #[token(">=", |_| BinaryOp::GreaterOrEqual)]
    #[token("&&", |_| BinaryOp::And)]
    #[token("||", |_| BinaryOp::Or)]
    Operator(BinaryOp),

    #[token("//", rest_of_line)]
    Comment,
    #[regex("[\r\n]")]
    Newline,

    /// A character that starts no token.
    Stray,
    /// A string that never ends.
    UnclosedStr,
    /// A string with a `{{` that is not closed on its line.
    UnclosedHole,
    End,
}

fn rest_of_line(lexer: &mut Lexer<'_, Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.bytes().position(is_newline).unwrap_or(rest.len()));
}

pub(super) fn is_newline(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl Kind {
    pub const MINUS: Kind = Kind::Operator(BinaryOp::Subtract);
    pub const LESS: Kind = Kind::Operator(BinaryOp::Less);
    pub const GREATER: Kind = Kind::Operator(BinaryOp::Greater);

    pub fn is_keyword(self) -> bool {
        use Kind::*;
        matches!(self, Let | In | If | Then | Else | Match | Handle | With | Resume | Finish)
            || matches!(self, True | False)
    }

    /// A name or a keyword. Either can name a field.
    pub fn is_word(self) -> bool {
        self == Kind::Name || self.is_keyword()
    }

    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace | Kind::StrHead)
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace | Kind::StrTail)
    }
}

/// Whether a field of this name needs no quotes.
pub(super) fn is_word(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|first| first == '_' || is_xid_start(first) && first != 'λ')
        && chars.all(is_xid_continue)
}

/// Whether a definition or a variable can have this name: an identifier that is no keyword.
pub fn is_name(text: &str) -> bool {
    let is_keyword =
        || Kind::lexer(text).next().is_some_and(|kind| kind.is_ok_and(Kind::is_keyword));
    is_word(text) && text != "_" && !(text.is_ascii() && is_keyword())
}

impl BinaryOp {
    /// The operator as it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Remainder => "%",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::LessOrEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterOrEqual => ">=",
            BinaryOp::And => "&&",
            BinaryOp::Or => "||",
        }
    }

    pub(super) fn precedence(self) -> Precedence {
        match self {
            BinaryOp::Or => Precedence::Or,
            BinaryOp::And => Precedence::And,
            BinaryOp::Add | BinaryOp::Subtract => Precedence::Sum,
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => Precedence::Product,
            _ => Precedence::Comparison,
        }
    }
}

/// How tightly a form holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    /// Forms that run as far right as they can, such as a lambda.
    Open,
    Compose,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
}
