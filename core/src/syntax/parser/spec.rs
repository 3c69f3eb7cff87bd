//! Specs, action patterns and effect rows.

use alloc::vec::Vec;

use super::{Parse, Parser};
use crate::source::Span;
use crate::syntax::ast::{ActionPattern, EffectRow, Name, Setting, SpecExpr, SpecKind};
use crate::syntax::token::Kind;
use crate::value::Value;

const CLAUSES: &str = "a clause is `allow(p)`, `deny(p)`, `at_most(n, p)`, `a >> b` or \
                       `a followed_by b`, and `&` joins clauses";

impl Parser<'_> {
    pub(super) fn spec(&mut self) -> Parse<SpecExpr> {
        self.nested(|parser| {
            let start = parser.here();
            let mut clauses = Vec::new();
            loop {
                parser.clause(&mut clauses)?;
                if !parser.eat(Kind::Ampersand) {
                    break;
                }
            }
            if matches!(parser.word(0), "|" | "||" | "&&") {
                let hint = "join clauses with `&`; each must hold, so there is no `|`";
                return Err(parser.expected_with("`&`", hint));
            }
            Ok(match <[SpecExpr; 1]>::try_from(clauses) {
                Ok([clause]) => clause,
                Err(all) => SpecExpr { kind: SpecKind::All(all), span: parser.since(start) },
            })
        })
    }

    fn clause(&mut self, clauses: &mut Vec<SpecExpr>) -> Parse<()> {
        let start = self.here();
        let next = self.token(1).kind;
        let kind = match self.word(0) {
            "(" if self.brackets_hold_clauses() => {
                self.bump();
                clauses.push(self.spec()?);
                return self.expect(Kind::CloseParen, "`)`");
            }
            "allow" if next == Kind::OpenParen => SpecKind::Allow(self.clause_patterns()?),
            "deny" if next == Kind::OpenParen => SpecKind::Deny(self.clause_patterns()?),
            "at_most" if next == Kind::OpenParen => self.at_most()?,
            word if self.peek() == Kind::Name
                && (matches!(next, Kind::Compose | Kind::Dot)
                    || next == Kind::OpenParen && word != "Json"
                    || self.word(1) == "followed_by") =>
            {
                return self.orderings(clauses);
            }
            _ if self.at_item() => return Err(self.expected_with("a spec", CLAUSES)),
            _ => SpecKind::Shape(self.ty()?),
        };
        clauses.push(SpecExpr { kind, span: self.since(start) });
        Ok(())
    }

    /// Tells `(a >> b)` from a type in brackets.
    fn brackets_hold_clauses(&self) -> bool {
        let first = (0..super::MAX_NESTING as usize).find(|ahead| self.word(*ahead) != "(");
        first.is_none_or(|first| match self.word(first + 1) {
            "(" => self.word(first) != "Json",
            next => matches!(next, ">>" | "." | "&" | "followed_by"),
        })
    }

    fn clause_patterns(&mut self) -> Parse<Vec<ActionPattern>> {
        self.bump();
        self.list(Self::action_pattern)
    }

    fn at_most(&mut self) -> Parse<SpecKind> {
        const FORM: &str = "write `at_most(2, send)`";
        self.bump();
        self.bump();
        if self.peek() != Kind::Int {
            return Err(self.expected_with("a whole number", FORM));
        }
        let count = if let Value::Int(count) = self.scalar()? { count } else { 0 };
        let Ok(count) = u32::try_from(count) else {
            self.at -= 1;
            self.taken = self.here().start;
            return Err(self.fail("E006", "this count is too large", "the most is 4294967295"));
        };
        self.expect_with(Kind::Comma, "`,`", FORM)?;
        let pattern = self.action_pattern()?;
        self.expect_with(
            Kind::CloseParen,
            "`)`",
            "to count several actions, give them one effect",
        )?;
        Ok(SpecKind::AtMost(count, pattern))
    }

    /// `a >> b >> c` is short for `a >> b & b >> c`.
    fn orderings(&mut self, clauses: &mut Vec<SpecExpr>) -> Parse<()> {
        let mut left = self.action_pattern()?;
        let at_ordering = |parser: &Self| matches!(parser.word(0), ">>" | "followed_by");
        if !at_ordering(self) {
            return Err(self.expected_with("`>>` or `followed_by`", CLAUSES));
        }
        while at_ordering(self) {
            let ordering =
                if self.peek() == Kind::Compose { SpecKind::Before } else { SpecKind::FollowedBy };
            self.bump();
            let right = self.action_pattern()?;
            let span = left.span.to(right.span);
            clauses.push(SpecExpr { kind: ordering(left, right.clone()), span });
            left = right;
        }
        Ok(())
    }

    pub(super) fn effect_row(&mut self) -> Parse<Option<EffectRow>> {
        let start = self.here();
        if !self.eat(Kind::Bang) {
            return Ok(None);
        }
        let patterns =
            self.list_in(Kind::OpenBracket, "`[` and the effects", Self::action_pattern)?;
        Ok(Some(EffectRow { patterns, span: self.since(start) }))
    }

    /// `send` or `prefs.set`.
    pub(super) fn action_name(&mut self) -> Parse<Name> {
        let first = self.name("the name of an action or an effect")?;
        self.dotted(first)
    }

    fn dotted(&mut self, mut name: Name) -> Parse<Name> {
        while self.eat(Kind::Dot) {
            name.text.push('.');
            name.text.push_str(&self.key()?.text);
        }
        Ok(Name { span: self.since(name.span), ..name })
    }

    fn action_pattern(&mut self) -> Parse<ActionPattern> {
        let name = self.action_name()?;
        let constrained = self.peek() == Kind::OpenParen;
        let constraints = if constrained { self.list(Self::constraint)? } else { Vec::new() };
        Ok(ActionPattern { span: self.since(name.span), name, constraints })
    }

    fn constraint(&mut self) -> Parse<Setting> {
        let mut ahead = 1;
        while self.token(ahead).kind == Kind::Dot {
            ahead += 2;
        }
        let name = if self.token(ahead).kind == Kind::Colon {
            let path = self.key().and_then(|first| self.dotted(first))?;
            self.bump();
            path
        } else {
            Name { text: "".into(), span: Span { end: self.here().start, ..self.here() } }
        };
        Ok(Setting { name, value: self.expr()? })
    }
}
