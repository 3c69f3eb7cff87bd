//! Patterns and parameters.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Parse, Parser};
use crate::syntax::ast::{Name, Param, Pattern, PatternKind, TypeExpr, TypeKind};
use crate::syntax::token::Kind;
use crate::value::Value;

impl Parser<'_> {
    /// `x`, `x: T`, `(x: T)` or `(a: A, b: B)`.
    pub(super) fn param(&mut self) -> Parse<Param> {
        self.typed_pattern().map(lift_type)
    }

    pub(super) fn typed_pattern(&mut self) -> Parse<Pattern> {
        self.nested(|parser| {
            let start = parser.here();
            let pattern = parser.pattern()?;
            if !parser.eat(Kind::Colon) {
                return Ok(pattern);
            }
            parser.wrap()?;
            let kind = PatternKind::Typed(Box::new(pattern), parser.ty()?);
            Ok(Pattern { kind, span: parser.since(start) })
        })
    }

    fn pattern(&mut self) -> Parse<Pattern> {
        let start = self.here();
        let kind = match self.peek() {
            Kind::Name if self.eat_word("_") => PatternKind::Wildcard,
            Kind::Str | Kind::StrHead => PatternKind::Literal(Value::Str(self.plain_string()?)),
            _ if self.at_scalar() => PatternKind::Literal(self.scalar()?),
            Kind::OpenParen => match <[Pattern; 1]>::try_from(self.list(Self::typed_pattern)?) {
                Ok([inner]) => return Ok(inner),
                Err(items) if items.is_empty() => PatternKind::Literal(Value::Unit),
                Err(items) => PatternKind::Tuple(items),
            },
            Kind::OpenBracket => self.list_pattern()?,
            Kind::OpenBrace => {
                let fields = self.list(Self::field_pattern)?;
                self.distinct(fields.iter().map(|(name, _)| name));
                PatternKind::Record(fields)
            }
            _ => PatternKind::Bind(self.name("a name or a pattern")?.text),
        };
        Ok(Pattern { kind, span: self.since(start) })
    }

    fn list_pattern(&mut self) -> Parse<PatternKind> {
        let mut rest = None;
        let items = self.list(|parser| {
            if rest.is_some() {
                return Err(parser.expected_with("`]`", "`...rest` comes last"));
            }
            if parser.peek() != Kind::Ellipsis {
                return parser.typed_pattern().map(Some);
            }
            let span = parser.bump();
            rest = Some(match parser.peek() {
                Kind::CloseBracket => Pattern { kind: PatternKind::Wildcard, span },
                _ => parser.typed_pattern()?,
            });
            Ok(None)
        })?;
        Ok(PatternKind::List(items.into_iter().flatten().collect(), rest.map(Box::new)))
    }

    fn field_pattern(&mut self) -> Parse<(Name, Pattern)> {
        let is_variable = self.peek() == Kind::Name;
        let name = self.key()?;
        if is_variable && self.peek() != Kind::Colon {
            let pattern = Pattern { kind: PatternKind::Bind(name.text.clone()), span: name.span };
            return Ok((name, pattern));
        }
        self.expect_with(Kind::Colon, "`:`", "bind this field to a name, as in `field: x`")?;
        Ok((name, self.typed_pattern()?))
    }
}

/// Moves a binder's annotation out of its pattern. A tuple has one if all its parts do.
fn lift_type(Pattern { kind, span }: Pattern) -> Param {
    let is_typed = |item: &Pattern| matches!(item.kind, PatternKind::Typed(..));
    match kind {
        PatternKind::Typed(pattern, ty) => Param { pattern: *pattern, ty: Some(ty) },
        PatternKind::Tuple(items) if items.iter().all(is_typed) => {
            let parts = items.into_iter().map(lift_type);
            let (items, types): (Vec<_>, Vec<_>) =
                parts.filter_map(|part| Some((part.pattern, part.ty?))).unzip();
            Param {
                pattern: Pattern { kind: PatternKind::Tuple(items), span },
                ty: Some(TypeExpr { kind: TypeKind::Tuple(types), span }),
            }
        }
        kind => Param { pattern: Pattern { kind, span }, ty: None },
    }
}
