//! Carries places in a config through generated source, and into the spans of its syntax tree.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{
    Expr, ExprKind, HandlerRef, ItemKind, Member, Module, Param, Pattern, PatternKind, Piece,
    Setting, Statement, TypeExpr, TypeKind,
};
use crate::syntax::parse;

// Quoting escapes every control character, so a config's text never holds these.
const OPEN: char = '\u{1}';
const BODY: char = '\u{2}';
const CLOSE: char = '\u{3}';

/// Marks code as coming from a place. The innermost mark counts.
pub fn at(span: Span, code: impl Display) -> String {
    format!("{OPEN}{},{},{}{BODY}{code}{CLOSE}", span.file, span.start, span.end)
}

/// Parses marked source. What has no mark is placed at `home`.
pub fn parse_marked(marked: &str, home: Span) -> (Module, Vec<Diagnostic>) {
    let (source, origins) = unmark(marked, home);
    let mut parsed = parse(&source, home.file);
    origins.module(&mut parsed.module);
    for diagnostic in &mut parsed.diagnostics {
        origins.place(&mut diagnostic.span);
        diagnostic.related.clear();
    }
    (parsed.module, parsed.diagnostics)
}

/// Offsets in the source, ascending, each with the origin of what follows it.
struct Origins(Vec<(u32, Span)>);

fn unmark(mut marked: &str, home: Span) -> (String, Origins) {
    let mut source = String::with_capacity(marked.len());
    let mut origins = Vec::from([(0, home)]);
    let mut enclosing = Vec::new();
    while let Some(mark) = marked.find([OPEN, CLOSE]) {
        source.push_str(&marked[..mark]);
        let opens = marked[mark..].starts_with(OPEN);
        marked = &marked[mark + 1..];
        if opens && let Some((place, rest)) = marked.split_once(BODY) {
            let mut numbers = place.split(',').map(|number| number.parse().unwrap_or(0));
            let [file, start, end] = core::array::from_fn(|_| numbers.next().unwrap_or(0));
            enclosing.push(Span { file, start, end });
            marked = rest;
        } else {
            enclosing.pop();
        }
        origins.push((source.len() as u32, enclosing.last().copied().unwrap_or(home)));
    }
    (source + marked, Origins(origins))
}

/// These walks cover the forms that importers write, which have no specs, rows or generics.
impl Origins {
    fn place(&self, span: &mut Span) {
        *span = self.0[self.0.partition_point(|(offset, _)| *offset <= span.start) - 1].1;
    }

    fn module(&self, module: &mut Module) {
        for item in &mut module.items {
            self.place(&mut item.name.span);
            item.span = item.name.span;
            match &mut item.kind {
                ItemKind::Type(ty) | ItemKind::Tool { ty, .. } => self.ty(ty),
                ItemKind::Agent { ty, settings } | ItemKind::Memory { ty, settings } => {
                    ty.iter_mut().for_each(|ty| self.ty(ty));
                    self.settings(settings);
                }
                ItemKind::Let { ty, value } => {
                    ty.iter_mut().for_each(|ty| self.ty(ty));
                    self.expr(value);
                }
                ItemKind::Flow(flow) => {
                    flow.params.iter_mut().for_each(|param| self.param(param));
                    flow.output.iter_mut().for_each(|ty| self.ty(ty));
                    self.settings(&mut flow.limit);
                    self.expr(&mut flow.body);
                }
                _ => {}
            }
        }
    }

    fn settings(&self, settings: &mut [Setting]) {
        for setting in settings {
            self.expr(&mut setting.value);
            setting.name.span = setting.value.span;
        }
    }

    fn param(&self, param: &mut Param) {
        self.pattern(&mut param.pattern);
        param.ty.iter_mut().for_each(|ty| self.ty(ty));
    }

    fn ty(&self, ty: &mut TypeExpr) {
        self.place(&mut ty.span);
        match &mut ty.kind {
            TypeKind::List(inner) | TypeKind::Trusted(inner) => self.ty(inner),
            TypeKind::Tuple(parts) | TypeKind::Union(parts) => {
                parts.iter_mut().for_each(|ty| self.ty(ty))
            }
            TypeKind::Record(fields) => {
                for field in fields {
                    self.place(&mut field.name.span);
                    self.ty(&mut field.ty);
                }
            }
            TypeKind::Function { input, output, .. } => {
                self.ty(input);
                self.ty(output);
            }
            _ => {}
        }
    }

    fn pattern(&self, pattern: &mut Pattern) {
        self.place(&mut pattern.span);
        match &mut pattern.kind {
            PatternKind::Tuple(parts) => parts.iter_mut().for_each(|part| self.pattern(part)),
            PatternKind::Typed(inner, ty) => {
                self.pattern(inner);
                self.ty(ty);
            }
            _ => {}
        }
    }

    fn expr(&self, expr: &mut Expr) {
        self.place(&mut expr.span);
        match &mut expr.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Broken => {}
            ExprKind::Template(pieces) => {
                for piece in pieces {
                    if let Piece::Hole(hole) = piece {
                        self.expr(hole);
                    }
                }
            }
            ExprKind::Record(members) => {
                for member in members {
                    if let Member::Field(name, _) = member {
                        self.place(&mut name.span);
                    }
                    let (Member::Field(_, value) | Member::Spread(value)) = member;
                    self.expr(value);
                }
            }
            ExprKind::List(parts) | ExprKind::Tuple(parts) | ExprKind::Compose(parts) => {
                parts.iter_mut().for_each(|part| self.expr(part));
            }
            ExprKind::Field(subject, name) => {
                self.expr(subject);
                self.place(&mut name.span);
            }
            ExprKind::Call(function, arguments) => {
                self.expr(function);
                arguments.iter_mut().for_each(|argument| self.expr(argument));
            }
            ExprKind::Lambda(params, body) => {
                params.iter_mut().for_each(|param| self.param(param));
                self.expr(body);
            }
            ExprKind::Block(statements, result) => {
                for statement in statements {
                    if let Statement::Let(param, _) = statement {
                        self.param(param);
                    }
                    let (Statement::Let(_, value) | Statement::Do(value)) = statement;
                    self.expr(value);
                }
                self.expr(result);
            }
            ExprKind::If(branches, last) => {
                for (condition, branch) in branches {
                    self.expr(condition);
                    self.expr(branch);
                }
                self.expr(last);
            }
            ExprKind::Match(subject, arms) => {
                self.expr(subject);
                for (pattern, body) in arms {
                    self.pattern(pattern);
                    self.expr(body);
                }
            }
            ExprKind::Unary(_, inner) | ExprKind::Resume(inner) | ExprKind::Finish(inner) => {
                self.expr(inner)
            }
            ExprKind::Binary(first, rest) => {
                self.expr(first);
                rest.iter_mut().for_each(|(_, operand)| self.expr(operand));
            }
            ExprKind::Handle(body, handler) => {
                self.expr(body);
                let HandlerRef::Inline(arms) = handler else { return };
                for arm in arms {
                    self.place(&mut arm.action.span);
                    arm.params.iter_mut().for_each(|pattern| self.pattern(pattern));
                    self.expr(&mut arm.body);
                }
            }
        }
    }
}
