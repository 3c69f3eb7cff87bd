//! Tokens as an editor colours them.

use alloc::vec::Vec;
use core::ops::Range;

use serde::Serialize;

use super::lexer::lex;
use super::token::{ITEM_WORDS, Kind};

/// The part that a stretch of source plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum TokenClass {
    Comment,
    Keyword,
    /// The name that a definition introduces.
    Definition,
    /// A capitalised name: a type, a construct, an effect or a spec.
    Type,
    /// A name after `.` or before `:`.
    Field,
    Name,
    Number,
    String,
    Operator,
    Punctuation,
    Invalid,
}

/// Words that have a meaning only in one place of a definition.
const MODIFIERS: [&str; 4] = ["extends", "readonly", "idempotent", "followed_by"];

/// The tokens and comments of any text, in order, with their byte ranges.
pub fn tokens(text: &str) -> Vec<(Range<usize>, TokenClass)> {
    let lexed = lex(text);
    let mut classes = Vec::with_capacity(lexed.tokens.len() + lexed.comments.len());
    let (mut defines, mut selects, mut binding) = (false, false, false);
    for pair in lexed.tokens.windows(2) {
        let (kind, next) = (pair[0].kind, pair[1].kind);
        let range = pair[0].start as usize..pair[0].end as usize;
        let word = &text[range.clone()];
        let opens_item = next == Kind::Name && ITEM_WORDS.contains(&word);
        let class = match kind {
            Kind::Name if defines => TokenClass::Definition,
            _ if kind.is_word() && (selects || next == Kind::Colon) => TokenClass::Field,
            _ if kind.is_keyword() || opens_item || MODIFIERS.contains(&word) => {
                TokenClass::Keyword
            }
            Kind::Name if word.starts_with(char::is_uppercase) => TokenClass::Type,
            Kind::Name => TokenClass::Name,
            Kind::Lambda => TokenClass::Keyword,
            Kind::Int | Kind::Float => TokenClass::Number,
            Kind::Str | Kind::StrHead | Kind::StrMiddle | Kind::StrTail => TokenClass::String,
            Kind::Stray | Kind::UnclosedStr | Kind::UnclosedHole => TokenClass::Invalid,
            Kind::Comma | Kind::Semicolon | Kind::Colon | Kind::Dot => TokenClass::Punctuation,
            _ if kind.opens() || kind.closes() => TokenClass::Punctuation,
            _ => TokenClass::Operator,
        };
        defines = opens_item && class == TokenClass::Keyword;
        // The dot that ends a lambda's parameters selects no field.
        selects = kind == Kind::Dot && !binding;
        binding = kind == Kind::Lambda || binding && kind != Kind::Dot;
        classes.push((range, class));
    }
    classes.extend(lexed.comments.into_iter().map(|range| (range, TokenClass::Comment)));
    crate::order::sort_by_key(&mut classes, |(range, _)| range.start);
    classes
}
