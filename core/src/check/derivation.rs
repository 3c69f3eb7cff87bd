//! Derivation trees: which rule gave each expression its type.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;

use super::{Checker, Typed};
use crate::behaviour::Behaviour;
use crate::source::Span;
use crate::types::Type;

/// How many characters of an expression are shown.
const SHOWN: usize = 48;

/// A judgement, with the rule that concludes it and that rule's premises.
#[derive(Clone, Debug, Serialize)]
pub struct Derivation {
    /// The rule, such as `T-Compose`.
    pub rule: &'static str,
    /// Where the expression stands.
    pub span: Span,
    /// The expression on one line, cut short if it is long. It is empty for a subtyping premise.
    pub subject: String,
    /// The expression's type, or `A <: B`.
    pub judgement: String,
    /// What evaluating the expression does, and then calling it if it is a function.
    pub effect: String,
    /// The premises, in the order of the source.
    pub premises: Vec<Derivation>,
}

/// A derivation whose text is not yet written.
pub(super) struct Judgement {
    rule: &'static str,
    span: Span,
    ty: Type,
    supertype: Option<Type>,
    does: Behaviour,
    premises: Vec<Judgement>,
}

impl Derivation {
    /// The derivation of the smallest expression in this one that covers a span.
    pub fn at(&self, span: Span) -> Option<&Derivation> {
        let covers = self.span.file == span.file && self.span.to(span) == self.span;
        let inner = || self.premises.iter().find_map(|premise| premise.at(span));
        (covers && !self.subject.is_empty()).then(|| inner().unwrap_or(self))
    }

    fn write(&self, f: &mut fmt::Formatter, depth: usize) -> fmt::Result {
        write!(f, "{:indent$}{}  ", "", self.rule, indent = 2 * depth)?;
        match (self.subject.as_str(), self.effect.as_str()) {
            ("", _) => writeln!(f, "{}", self.judgement)?,
            (subject, "pure") => writeln!(f, "{subject} : {}", self.judgement)?,
            (subject, effect) => writeln!(f, "{subject} : {} ! {effect}", self.judgement)?,
        }
        self.premises.iter().try_for_each(|premise| premise.write(f, depth + 1))
    }
}

/// One judgement a line, with its premises indented below it.
impl fmt::Display for Derivation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Checker<'_> {
    /// Records a judgement whose premises are all but the first `earlier` open ones.
    pub(super) fn conclude(&mut self, typed: &Typed, span: Span, earlier: usize) {
        if !self.mode.derivations {
            return;
        }
        let mut premises = self.judgements.split_off(earlier);
        crate::order::sort_by_key(&mut premises, |premise| premise.span.start);
        let call = typed.ty.as_function().map(|function| function.behaviour);
        let does = self.behaviours.seq([typed.does].into_iter().chain(call));
        let (rule, ty) = (typed.rule, typed.ty.clone());
        self.judgements.push(Judgement { rule, span, ty, supertype: None, does, premises });
    }

    /// Records a use of subtyping.
    pub(super) fn subsume(&mut self, found: &Type, expected: &Type, span: Span) {
        if !self.mode.derivations {
            return;
        }
        let wide = expected.to_string();
        let rule = match (found.shape(), expected.shape()) {
            _ if found.to_string() == wide => return,
            (Type::Int, Type::Float) => "T-NumPromo",
            (Type::Str | Type::Label(_), Type::Str) if wide.starts_with("Json(") => "T-StrJson",
            _ => "T-Sub",
        };
        let (ty, supertype, does) = (found.clone(), Some(expected.clone()), Behaviour::PURE);
        self.judgements.push(Judgement { rule, span, ty, supertype, does, premises: Vec::new() });
    }

    pub(super) fn derivations(&self) -> Vec<Derivation> {
        self.judgements.iter().map(|judgement| self.derivation(judgement)).collect()
    }

    fn derivation(&self, judgement: &Judgement) -> Derivation {
        let Judgement { rule, span, ty, supertype, does, premises } = judgement;
        let (subject, judgement) = match supertype {
            Some(supertype) => (String::new(), format!("{ty} <: {supertype}")),
            None => (self.excerpt(*span), ty.to_string()),
        };
        let effect = self.behaviours.notation(&self.program, *does);
        let premises = premises.iter().map(|premise| self.derivation(premise)).collect();
        Derivation { rule, span: *span, subject, judgement, effect, premises }
    }

    /// The source under a span, on one short line.
    pub(super) fn excerpt(&self, span: Span) -> String {
        let words = self.program.sources.text(span).split_whitespace();
        let mut characters = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
        let shown: String = characters.by_ref().take(SHOWN).collect();
        if characters.next().is_some() { shown + "…" } else { shown }
    }
}
