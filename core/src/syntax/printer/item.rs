//! Definitions and specs.

use alloc::vec::Vec;

use super::Printer;
use super::doc::{Doc, docs};
use super::layout::hang;
use super::literal::key;
use crate::source::Span;
use crate::syntax::ast::{
    ActionPattern, EffectRow, Flow, HandlerArm, Item, ItemKind, Setting, SpecExpr, SpecKind,
    ToolClass, TypeKind,
};

impl Printer<'_> {
    pub(super) fn item(&mut self, item: &Item) -> Doc {
        let (keyword, rest) = match &item.kind {
            ItemKind::Type(ty) => ("type", docs![" =", self.type_after_sign(ty)]),
            ItemKind::Effect { parent } => {
                ("effect", parent.as_ref().map(|parent| docs![" extends ", &*parent.text]).into())
            }
            ItemKind::Tool { ty, tags, class } => {
                let tags = tags.iter().enumerate();
                let tags =
                    tags.map(|(at, tag)| docs![if at == 0 { " in " } else { ", " }, &*tag.text]);
                let class = match class {
                    ToolClass::Readonly => " readonly",
                    ToolClass::Idempotent => " idempotent",
                    ToolClass::Irreversible => "",
                };
                ("tool", docs![self.annotation(Some(ty)), Doc::from_iter(tags), class])
            }
            ItemKind::Agent { ty, settings } | ItemKind::Memory { ty, settings } => {
                let keyword =
                    if let ItemKind::Agent { .. } = item.kind { "agent" } else { "memory" };
                let ty = self.annotation(ty.as_ref());
                let settings =
                    (!settings.is_empty()).then(|| docs![" ", self.settings("{}", settings)]);
                (keyword, docs![ty, settings])
            }
            ItemKind::Secret => ("secret", "".into()),
            ItemKind::Spec(spec) => ("spec", docs![" =", hang(self.spec(spec)).group()]),
            ItemKind::Handler(arms) => ("handler", docs![" ", self.handler_arms(arms)]),
            ItemKind::Let { ty, value } => {
                ("let", docs![self.annotation(ty.as_ref()), " =", self.after_sign(value)])
            }
            ItemKind::Flow(flow) => ("flow", self.flow(flow)),
            ItemKind::Broken => ("let", " = ?".into()),
        };
        docs![keyword, " ", &*item.name.text, rest]
    }

    fn flow(&mut self, flow: &Flow) -> Doc {
        let generics = (!flow.generics.is_empty()).then(|| {
            self.list(
                "<>",
                &flow.generics,
                |(name, _)| name.span,
                |printer, (name, bound)| {
                    docs![
                        &*name.text,
                        bound.as_ref().map(|bound| docs![" ~ ", printer.spec(bound)])
                    ]
                },
            )
        });
        let params = self.list("()", &flow.params, |param| param.span(), Self::param);
        let output = flow.output.as_ref().map(|ty| {
            // Without brackets, a returned function would take the flow's effects for its own.
            docs![" -> ", self.type_in_brackets(ty, matches!(ty.kind, TypeKind::Function { .. }))]
        });
        let mut clauses = Vec::new();
        clauses.extend(flow.effects.as_ref().map(|row| self.effect_row(row)));
        clauses.extend(flow.spec.as_ref().map(|spec| docs!["~ ", self.spec(spec).indent()]));
        if !flow.limit.is_empty() {
            clauses.push(docs!["limit", self.settings("()", &flow.limit)]);
        }
        // When the clauses get lines of their own, so does the `=` that parts them from the body.
        let sign = if clauses.is_empty() { " =".into() } else { docs![Doc::line(), "="] };
        let clauses = Doc::from_iter(clauses.into_iter().map(hang));
        let head = docs![generics, params, output, clauses, sign].group();
        docs![head, self.hanging(&flow.body)]
    }

    fn settings(&mut self, brackets: &str, settings: &[Setting]) -> Doc {
        self.list(brackets, settings, Setting::span, |printer, setting| {
            docs![key(&setting.name.text), ":", printer.after_sign(&setting.value)]
        })
    }

    pub(super) fn handler_arms(&mut self, arms: &[HandlerArm]) -> Doc {
        let span = |arm: &HandlerArm| arm.action.span.to(arm.body.span);
        let list = self.list("{}", arms, span, |printer, arm| {
            let params = printer.list("()", &arm.params, |param| param.span, Self::pattern);
            docs![path(&arm.action.text), params, " =>", printer.after_sign(&arm.body)]
        });
        if arms.len() > 1 { list.broken() } else { list }
    }

    pub(super) fn spec(&mut self, spec: &SpecExpr) -> Doc {
        let comments = self.leading(spec.span.start);
        let doc = match &spec.kind {
            SpecKind::Shape(ty) => self.ty(ty),
            SpecKind::Allow(patterns) => docs!["allow", self.action_patterns("()", patterns)],
            SpecKind::Deny(patterns) => docs!["deny", self.action_patterns("()", patterns)],
            SpecKind::Before(a, b) => docs![self.action_pattern(a), " >> ", self.action_pattern(b)],
            SpecKind::FollowedBy(a, b) => {
                docs![self.action_pattern(a), " followed_by ", self.action_pattern(b)]
            }
            SpecKind::AtMost(count, pattern) => {
                docs![&*alloc::format!("at_most({count}, "), self.action_pattern(pattern), ")"]
            }
            SpecKind::All(clauses) => self
                .chain(
                    clauses,
                    |clause| (clause.span, "&"),
                    |printer, clause| match clause.kind {
                        SpecKind::All(_) => docs!["(", printer.spec(clause), ")"],
                        _ => printer.spec(clause),
                    },
                )
                .group(),
        };
        docs![comments, doc]
    }

    pub(super) fn effect_row(&mut self, row: &EffectRow) -> Doc {
        docs!["!", self.action_patterns("[]", &row.patterns)]
    }

    fn action_patterns(&mut self, brackets: &str, patterns: &[ActionPattern]) -> Doc {
        self.list(brackets, patterns, |pattern| pattern.span, Self::action_pattern)
    }

    fn action_pattern(&mut self, pattern: &ActionPattern) -> Doc {
        let constraints = (!pattern.constraints.is_empty()).then(|| {
            self.list(
                "()",
                &pattern.constraints,
                Setting::span,
                |printer, Setting { name, value }| {
                    docs![
                        (!name.text.is_empty()).then(|| docs![path(&name.text), ": "]),
                        printer.expr(value)
                    ]
                },
            )
        });
        docs![path(&pattern.name.text), constraints]
    }
}

impl Setting {
    fn span(&self) -> Span {
        self.name.span.to(self.value.span)
    }
}

fn path(dotted: &str) -> Doc {
    let parts = dotted.split('.').enumerate();
    parts.map(|(at, part)| docs![if at == 0 { "" } else { "." }, key(part)]).collect()
}
