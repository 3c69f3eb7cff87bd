//! Types, patterns and parameters.

use alloc::vec::Vec;

use super::Printer;
use super::doc::{Doc, docs};
use super::layout::hang;
use super::literal::{key, quoted};
use crate::source::Span;
use crate::syntax::ast::{FieldType, Name, Param, Pattern, PatternKind, TypeExpr, TypeKind};

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: &TypeExpr) -> Doc {
        let is_function = |ty: &TypeExpr| matches!(ty.kind, TypeKind::Function { .. });
        match &ty.kind {
            TypeKind::Named(name) => name.as_str().into(),
            TypeKind::Label(label) => quoted(label),
            TypeKind::List(item) => docs!["[", self.ty(item), "]"],
            TypeKind::Tuple(items) => self.list("()", items, |item| item.span, Self::ty),
            TypeKind::Record(fields) => {
                let span = |field: &FieldType| field.name.span.to(field.ty.span);
                self.list("{}", fields, span, |printer, FieldType { name, optional, ty }| {
                    let sign = if *optional { "?:" } else { ":" };
                    docs![key(&name.text), sign, printer.type_after_sign(ty)]
                })
            }
            TypeKind::Union(members) => self.union(members).indent(),
            TypeKind::Json(schema) => docs!["Json(", self.value(schema, "null"), ")"],
            TypeKind::Trusted(inner) => docs!["Trusted<", self.ty(inner), ">"],
            TypeKind::Function { input, output, effects } => docs![
                self.type_in_brackets(input, is_function(input)),
                " -> ",
                self.type_in_brackets(output, is_function(output) && effects.is_some()),
                effects.as_ref().map(|row| docs![" ", self.effect_row(row)]),
            ],
            TypeKind::Broken => "?".into(),
        }
    }

    fn union(&mut self, members: &[TypeExpr]) -> Doc {
        let member = |printer: &mut Self, member: &TypeExpr| {
            let loose = matches!(member.kind, TypeKind::Function { .. } | TypeKind::Union(_));
            printer.type_in_brackets(member, loose)
        };
        self.chain(members, |member| (member.span, "|"), member).group()
    }

    pub(super) fn type_in_brackets(&mut self, ty: &TypeExpr, needed: bool) -> Doc {
        if needed { docs!["(", self.ty(ty), ")"] } else { self.ty(ty) }
    }

    /// A type after `=` or `:`.
    pub(super) fn type_after_sign(&mut self, ty: &TypeExpr) -> Doc {
        match &ty.kind {
            TypeKind::Union(members) => {
                hang(docs![self.leading(ty.span.start), self.union(members)]).group()
            }
            _ => docs![" ", self.ty(ty)],
        }
    }

    pub(super) fn annotation(&mut self, ty: Option<&TypeExpr>) -> Doc {
        ty.map(|ty| docs![": ", self.ty(ty)]).into()
    }

    pub(super) fn param(&mut self, param: &Param) -> Doc {
        match param.typed_parts() {
            Some(parts) => self.list(
                "()",
                &parts,
                |(pattern, ty)| pattern.span.to(ty.span),
                |printer, (pattern, ty)| printer.typed(pattern, ty),
            ),
            None => match &param.ty {
                Some(ty) => self.typed(&param.pattern, ty),
                None => self.pattern(&param.pattern),
            },
        }
    }

    /// In a lambda, brackets set an annotation apart from the dot.
    pub(super) fn lambda_param(&mut self, param: &Param) -> Doc {
        let bare = param.ty.is_none() || param.typed_parts().is_some();
        if bare { self.param(param) } else { docs!["(", self.param(param), ")"] }
    }

    fn typed(&mut self, pattern: &Pattern, ty: &TypeExpr) -> Doc {
        docs![self.untyped_pattern(pattern), self.annotation(Some(ty))]
    }

    fn untyped_pattern(&mut self, pattern: &Pattern) -> Doc {
        match pattern.kind {
            PatternKind::Typed(..) => docs!["(", self.pattern(pattern), ")"],
            _ => self.pattern(pattern),
        }
    }

    pub(super) fn pattern(&mut self, pattern: &Pattern) -> Doc {
        match &pattern.kind {
            PatternKind::Wildcard => "_".into(),
            PatternKind::Bind(name) => name.as_str().into(),
            PatternKind::Literal(value) => self.value(value, "()"),
            PatternKind::Tuple(items) => self.list("()", items, |item| item.span, Self::pattern),
            PatternKind::List(items, rest) => {
                let items = items.iter().map(|item| ("", item));
                let items: Vec<_> =
                    items.chain(rest.as_deref().map(|rest| ("...", rest))).collect();
                self.list(
                    "[]",
                    &items,
                    |(_, item)| item.span,
                    |printer, (dots, item)| docs![*dots, printer.pattern(item)],
                )
            }
            PatternKind::Record(fields) => {
                let span = |(name, pattern): &(Name, Pattern)| name.span.to(pattern.span);
                self.list("{}", fields, span, |printer, (name, pattern)| match &pattern.kind {
                    PatternKind::Bind(bound) if *bound == name.text => bound.as_str().into(),
                    _ => docs![key(&name.text), ": ", printer.untyped_pattern(pattern)],
                })
            }
            PatternKind::Typed(pattern, ty) => self.typed(pattern, ty),
        }
    }
}

impl Param {
    pub(super) fn span(&self) -> Span {
        self.ty.as_ref().map_or(self.pattern.span, |ty| self.pattern.span.to(ty.span))
    }

    /// The parts of a tuple with their types, if it can be written `(a: A, b: B)`.
    fn typed_parts(&self) -> Option<Vec<(&Pattern, &TypeExpr)>> {
        match (&self.pattern.kind, &self.ty.as_ref()?.kind) {
            (PatternKind::Tuple(items), TypeKind::Tuple(types)) if items.len() == types.len() => {
                Some(items.iter().zip(types).collect())
            }
            _ => None,
        }
    }
}
