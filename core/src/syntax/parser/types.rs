//! Types.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Parse, Parser};
use crate::syntax::ast::{BinaryOp, FieldType, TypeExpr, TypeKind};
use crate::syntax::token::Kind;

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parse<TypeExpr> {
        self.nested(|parser| {
            let start = parser.here();
            let input = parser.union()?;
            if !parser.eat(Kind::Arrow) {
                return Ok(input);
            }
            parser.wrap()?;
            let (input, output) = (Box::new(input), Box::new(parser.ty()?));
            let kind = TypeKind::Function { input, output, effects: parser.effect_row()? };
            Ok(TypeExpr { kind, span: parser.since(start) })
        })
    }

    fn union(&mut self) -> Parse<TypeExpr> {
        self.eat(Kind::Bar);
        let start = self.here();
        let first = self.simple_type()?;
        if self.peek() != Kind::Bar {
            return Ok(first);
        }
        self.wrap()?;
        let mut members = Vec::from([first]);
        while self.eat(Kind::Bar) {
            members.push(self.nested(Self::simple_type)?);
        }
        Ok(TypeExpr { kind: TypeKind::Union(members), span: self.since(start) })
    }

    fn simple_type(&mut self) -> Parse<TypeExpr> {
        let start = self.here();
        let kind = match self.peek() {
            Kind::Name if !self.at_item() => self.named_type()?,
            Kind::Str | Kind::StrHead => TypeKind::Label(self.plain_string()?),
            Kind::OpenBracket => {
                self.bump();
                let item = self.ty()?;
                let hint = "a list is `[T]`, and a tuple is `(A, B)`";
                self.expect_with(Kind::CloseBracket, "`]`", hint)?;
                TypeKind::List(Box::new(item))
            }
            Kind::OpenParen => match <[TypeExpr; 1]>::try_from(self.list(Self::ty)?) {
                Ok([inner]) => return Ok(inner),
                Err(items) if items.is_empty() => TypeKind::Named("Unit".into()),
                Err(items) => TypeKind::Tuple(items),
            },
            Kind::OpenBrace => {
                let fields = self.list(Self::field_type)?;
                self.distinct(fields.iter().map(|field| &field.name));
                TypeKind::Record(fields)
            }
            _ => return Err(self.expected_with("a type", "such as `Str`, `[Int]` or `{ a: Str }`")),
        };
        Ok(TypeExpr { kind, span: self.since(start) })
    }

    fn named_type(&mut self) -> Parse<TypeKind> {
        let name = self.take_name().text;
        match (name.as_str(), self.peek()) {
            ("Json", Kind::OpenParen) => {
                self.bump();
                let schema = self.json()?;
                self.expect(Kind::CloseParen, "`)`")?;
                Ok(TypeKind::Json(schema))
            }
            ("Trusted", Kind::LESS) => {
                self.bump();
                let inner = self.ty()?;
                self.close_angle()?;
                Ok(TypeKind::Trusted(Box::new(inner)))
            }
            (_, Kind::LESS | Kind::OpenBracket) => {
                let fact = alloc::format!("`{name}` takes no type arguments");
                Err(self.fail("E001", &fact, "a list's type is written `[T]`"))
            }
            (_, Kind::Question) => {
                let hint = "mark the field instead, as in `name?: Str`, or write `T | Unit`";
                Err(self.fail("E001", "a type can't end in `?`", hint))
            }
            _ => Ok(TypeKind::Named(name)),
        }
    }

    fn field_type(&mut self) -> Parse<FieldType> {
        let name = self.key()?;
        let optional = self.eat(Kind::Question);
        self.expect_with(Kind::Colon, "`:`", "a field is written `name: Type`")?;
        Ok(FieldType { name, optional, ty: self.ty()? })
    }

    /// Takes a `>`, which may be the first half of `>>` or `>=`.
    pub(super) fn close_angle(&mut self) -> Parse<()> {
        let rest = match self.peek() {
            Kind::Compose => Kind::GREATER,
            Kind::Operator(BinaryOp::GreaterOrEqual) => Kind::Equals,
            _ => return self.expect(Kind::GREATER, "`>`"),
        };
        let token = &mut self.tokens[self.at];
        token.kind = rest;
        token.start += 1;
        self.taken = token.start;
        Ok(())
    }
}
