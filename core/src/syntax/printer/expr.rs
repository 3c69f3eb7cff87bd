//! Expressions.

use alloc::vec::Vec;

use super::Printer;
use super::doc::{Doc, docs};
use super::layout::{bracket, hang, parenthesize};
use super::literal::key;
use crate::source::Span;
use crate::syntax::ast::{
    BinaryOp, Expr, ExprKind, HandlerRef, Member, Param, Pattern, Statement, UnaryOp,
};
use crate::syntax::token::Precedence;
use crate::value::Value;

impl Printer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Doc {
        self.bracketed(expr, false)
    }

    fn bracketed(&mut self, expr: &Expr, needed: bool) -> Doc {
        let (comments, doc) = (self.leading(extent(expr).start), self.form(expr));
        docs![comments, if needed { parenthesize(doc) } else { doc }]
    }

    /// An expression in a place where it must bind tighter than `above`.
    fn operand(&mut self, expr: &Expr, above: Precedence) -> Doc {
        self.bracketed(expr, precedence(expr).is_some_and(|own| own <= above))
    }

    /// An expression on this line if it fits, and else indented on the next.
    pub(super) fn hanging(&mut self, expr: &Expr) -> Doc {
        hang(self.expr(expr)).group()
    }

    /// An expression after `=`, `:` or `=>`. One that ends in a bracket starts on the same line.
    pub(super) fn after_sign(&mut self, expr: &Expr) -> Doc {
        let stays = precedence(expr).is_none() || matches!(expr.kind, ExprKind::Lambda(..));
        if stays && !self.has_comment(extent(expr).start) {
            docs![" ", self.expr(expr)]
        } else {
            self.hanging(expr)
        }
    }

    fn form(&mut self, expr: &Expr) -> Doc {
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Template(_) => self.literal(expr),
            ExprKind::Name(name) => name.as_str().into(),
            ExprKind::Record(members) => self.list("{}", members, member_span, Self::member),
            ExprKind::List(items) => self.list("[]", items, extent, Self::expr),
            ExprKind::Tuple(items) => self.list("()", items, extent, Self::expr),
            ExprKind::Field(subject, name) => self.field(subject, &name.text),
            ExprKind::Call(function, arguments) => self.call(function, arguments),
            ExprKind::Lambda(params, body) => self.lambda(params, body),
            ExprKind::Block(statements, result) => self.block(statements, result),
            ExprKind::If(branches, last) => self.conditional(branches, last),
            ExprKind::Match(subject, arms) => self.matching(subject, arms),
            ExprKind::Compose(stages) => self.pipeline(stages),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(first, rest) => self.binary(first, rest),
            ExprKind::Handle(body, handler) => self.handling(body, handler),
            ExprKind::Resume(value) => self.exit("resume ", value),
            ExprKind::Finish(value) => self.exit("finish ", value),
            ExprKind::Broken => "?".into(),
        }
    }

    fn member(&mut self, member: &Member) -> Doc {
        match member {
            Member::Spread(record) => docs!["...", self.expr(record)],
            // The source has the shorthand `{ name }`.
            Member::Field(name, value) if !self.source.is_empty() && name.span == value.span => {
                self.expr(value)
            }
            Member::Field(name, value) => docs![key(&name.text), ":", self.after_sign(value)],
        }
    }

    fn subject(&mut self, expr: &Expr) -> Doc {
        self.bracketed(expr, is_number(expr) || precedence(expr).is_some())
    }

    fn field(&mut self, subject: &Expr, name: &str) -> Doc {
        docs![self.subject(subject), ".", key(name)]
    }

    fn call(&mut self, function: &Expr, arguments: &[Expr]) -> Doc {
        let function = self.subject(function);
        let elements = self.elements(")", arguments, extent, Self::expr);
        // A last argument with brackets of its own opens on the line of the call.
        let hugged =
            elements.split_last().zip(arguments.last()).and_then(|((last, rest), expr)| {
                let hugs = match expr.kind {
                    ExprKind::Record(_) | ExprKind::List(_) => true,
                    ExprKind::Literal(_) | ExprKind::Template(_) => last.doc.is_broken(),
                    _ => false,
                };
                let plain = !elements.iter().any(|element| element.has_comment())
                    && !rest.iter().any(|element| element.doc.is_broken());
                let rest = rest.iter().map(|element| docs![element.doc.unbroken(), ", "]);
                (hugs && plain).then(|| docs!["(", Doc::from_iter(rest), last.doc.clone(), ")"])
            });
        let spread = bracket("(", elements, ")");
        docs![function, if let Some(hugged) = hugged { hugged.or_else(spread) } else { spread }]
    }

    fn lambda(&mut self, params: &[Param], body: &Expr) -> Doc {
        let params = params.iter().enumerate();
        let params = params
            .map(|(at, param)| docs![if at == 0 { "\\" } else { ", " }, self.lambda_param(param)]);
        docs![Doc::from_iter(params), ".", self.after_sign(body)]
    }

    fn block(&mut self, statements: &[Statement], result: &Expr) -> Doc {
        let start = |at: usize| match statements.get(at) {
            Some(Statement::Let(binder, _)) => binder.pattern.span.start,
            Some(Statement::Do(expr)) => extent(expr).start,
            None => extent(result).start,
        };
        let mut lines = Vec::new();
        for (at, statement) in statements.iter().enumerate() {
            lines.push(self.leading(start(at)));
            lines.push(match statement {
                Statement::Let(binder, value) => {
                    let (binder, doc) = (self.param(binder), self.after_sign(value));
                    let space = if precedence(value).is_some() { Doc::line() } else { " ".into() };
                    docs!["let ", binder, " =", docs![doc, space, "in"].group()]
                }
                Statement::Do(expr) => docs![self.bracketed(expr, takes_semicolon(expr)), ";"],
            });
            lines.extend([self.trailing(start(at + 1)), self.gap(start(at + 1))]);
        }
        lines.push(self.bracketed(result, is_block(result)));
        Doc::from_iter(lines)
    }

    fn conditional(&mut self, branches: &[(Expr, Expr)], last: &Expr) -> Doc {
        let mut parts = Vec::new();
        for (at, (condition, branch)) in branches.iter().enumerate() {
            let next = extent(branches.get(at + 1).map_or(last, |(condition, _)| condition)).start;
            let keyword = if at == 0 { "if " } else { "else if " };
            parts.push(docs![keyword, self.expr(condition), " then", hang(self.expr(branch))]);
            parts.extend([self.trailing(next), Doc::line()]);
            if at + 1 < branches.len() {
                parts.push(self.leading(next));
            }
        }
        let needed = starts_with_step(last) || matches!(last.kind, ExprKind::If(..));
        parts.push(docs!["else", hang(self.bracketed(last, needed))]);
        Doc::from_iter(parts).group()
    }

    fn matching(&mut self, subject: &Expr, arms: &[(Pattern, Expr)]) -> Doc {
        let subject = self.operand(subject, Precedence::Open);
        let span = |(pattern, body): &(Pattern, Expr)| pattern.span.to(body.span);
        let list = self.list("{}", arms, span, |printer, (pattern, body)| {
            docs![printer.pattern(pattern), " =>", printer.after_sign(body)]
        });
        docs!["match ", subject, " ", if arms.len() > 1 { list.broken() } else { list }]
    }

    fn pipeline(&mut self, stages: &[Expr]) -> Doc {
        let stage = |printer: &mut Self, stage: &Expr| printer.operand(stage, Precedence::Compose);
        self.chain(stages, |stage| (extent(stage), ">>"), stage).group()
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Doc {
        match op {
            UnaryOp::Not => docs!["!", self.operand(operand, Precedence::Product)],
            UnaryOp::Negate => docs!["-", self.subject(operand)],
        }
    }

    fn binary(&mut self, first: &Expr, rest: &[(BinaryOp, Expr)]) -> Doc {
        let level = rest.first().map_or(Precedence::Open, |(op, _)| op.precedence());
        let rest = rest.iter().map(|(op, operand)| (op.symbol(), operand));
        let operands: Vec<_> = [("", first)].into_iter().chain(rest).collect();
        self.chain(
            &operands,
            |(op, operand)| (extent(operand), op),
            |printer, (_, operand)| printer.operand(operand, level),
        )
        .group()
    }

    fn handling(&mut self, body: &Expr, handler: &HandlerRef) -> Doc {
        let body = docs!["handle", hang(self.expr(body)), Doc::line(), "with "].group();
        match handler {
            HandlerRef::Named(name) => docs![body, &*name.text],
            HandlerRef::Inline(arms) => docs![body, self.handler_arms(arms)],
        }
    }

    fn exit(&mut self, keyword: &str, value: &Expr) -> Doc {
        docs![keyword, self.bracketed(value, is_block(value))]
    }
}

/// How tightly an expression holds together, or nothing if no place can part it.
fn precedence(expr: &Expr) -> Option<Precedence> {
    use ExprKind::{Block, Finish, Handle, If, Lambda, Resume};
    match &expr.kind {
        Lambda(..) | Block(..) | If(..) | Handle(..) | Resume(_) | Finish(_) => {
            Some(Precedence::Open)
        }
        ExprKind::Compose(_) => Some(Precedence::Compose),
        ExprKind::Binary(_, rest) => rest.first().map(|(op, _)| op.precedence()),
        ExprKind::Unary(..) => Some(Precedence::Prefix),
        _ => None,
    }
}

/// An expression's span from its first operand on. Comments inside the brackets that open it come
/// before it, since those brackets may be dropped.
fn extent(expr: &Expr) -> Span {
    let first = match &expr.kind {
        ExprKind::Field(first, _) | ExprKind::Call(first, _) | ExprKind::Binary(first, _) => {
            Some(&**first)
        }
        ExprKind::Compose(stages) => stages.first(),
        ExprKind::Block(statements, _) => match statements.first() {
            Some(Statement::Do(first)) => Some(first),
            Some(Statement::Let(binder, _)) => {
                return Span { end: expr.span.end, ..binder.pattern.span };
            }
            None => None,
        },
        _ => None,
    };
    first.map_or(expr.span, |first| Span { end: expr.span.end, ..extent(first) })
}

fn is_number(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(Value::Int(_) | Value::Float(_)))
}

fn is_block(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Block(..))
}

fn starts_with_step(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Block(first, _) if matches!(first[..], [Statement::Do(_), ..]))
}

/// Whether a `;` after the expression would be read as part of it.
fn takes_semicolon(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Lambda(..) | ExprKind::Block(..) => true,
        ExprKind::If(_, last) => !starts_with_step(last) && takes_semicolon(last),
        ExprKind::Resume(last) | ExprKind::Finish(last) => takes_semicolon(last),
        _ => false,
    }
}

fn member_span(member: &Member) -> Span {
    match member {
        Member::Field(name, value) => name.span.to(value.span),
        Member::Spread(record) => extent(record),
    }
}
