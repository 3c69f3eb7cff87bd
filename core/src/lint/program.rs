//! The rules that read the syntax tree, whatever it was made from.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::finding;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Span;
use crate::syntax::ast::{
    Expr, ExprKind, HandlerRef, Item, ItemKind, Member, Module, Piece, Setting, Statement,
};
use crate::value::Value;

/// In source, a default or a retry count of 0 is a choice and a loop may be pure, so the rules about
/// those, and the notes, are for configs only.
pub fn lints(module: &Module, is_config: bool) -> Vec<Diagnostic> {
    let mut linter = Linter { findings: Vec::new(), is_config, noted: HashSet::new() };
    for item in &module.items {
        match &item.kind {
            ItemKind::Agent { settings, .. } => linter.agent(item, settings),
            ItemKind::Memory { .. } if item.span != Span::default() => {
                linter.note("L015", item.span, "the program keeps memory, which may outlive a run")
            }
            ItemKind::Let { value, .. } => linter.expr(value),
            ItemKind::Flow(flow) => linter.expr(&flow.body),
            ItemKind::Handler(arms) => arms.iter().for_each(|arm| linter.expr(&arm.body)),
            _ => {}
        }
    }
    linter.findings
}

struct Linter {
    findings: Vec<Diagnostic>,
    is_config: bool,
    /// The notes that have been made, since each is made once.
    noted: HashSet<&'static str>,
}

fn setting<'a>(settings: &'a [Setting], name: &str) -> Option<&'a Expr> {
    settings.iter().find(|setting| setting.name.text == name).map(|setting| &setting.value)
}

/// A number that the user wrote. A framework's default has no place.
fn written(expr: &Expr) -> Option<(f64, Span)> {
    let ExprKind::Literal(value) = &expr.kind else { return None };
    value.as_f64().filter(|_| expr.span != Span::default()).map(|number| (number, expr.span))
}

fn is_name(expr: &Expr, wanted: &str) -> bool {
    matches!(&expr.kind, ExprKind::Name(name) if name == wanted)
}

impl Linter {
    fn warn(&mut self, code: &'static str, span: Span, message: &str) {
        self.findings
            .push(Diagnostic { severity: Severity::Warning, ..finding(code, span, message) });
    }

    fn note(&mut self, code: &'static str, span: Span, message: &str) {
        if self.is_config && self.noted.insert(code) {
            self.findings.push(finding(code, span, message));
        }
    }

    fn agent(&mut self, item: &Item, settings: &[Setting]) {
        let name = &item.name.text;
        if let Some(Expr { kind: ExprKind::Literal(Value::Str(text)), span }) =
            setting(settings, "system")
            && text.trim().is_empty()
        {
            self.warn("L001", *span, &format!("the system prompt of `{name}` is blank"));
        }
        if self.is_config && setting(settings, "model").is_none() {
            self.note(
                "L002",
                item.name.span,
                &format!("`{name}` names no model, so it uses the host's"),
            );
        }
        match setting(settings, "temperature").and_then(written) {
            Some((heat, span)) if heat > 1.5 => {
                self.warn("L007", span, &format!("the temperature is {heat}"))
            }
            Some((0.0, span)) => {
                self.note("L014", span, "the temperature is 0, so replies vary little")
            }
            _ => {}
        }
        if let Some(bound) = setting(settings, "max_steps") {
            self.bound(bound);
        }
    }

    fn bound(&mut self, bound: &Expr) {
        let Some((steps, span)) = written(bound) else { return };
        let levels = [(1000.0, "S001"), (100.0, "L018"), (50.0, "L010")];
        if let Some((_, code)) = levels.into_iter().find(|(level, _)| steps > *level) {
            self.warn(code, span, &format!("this allows {steps} steps"));
        }
    }

    fn construct(&mut self, call: &Expr, name: &str, arguments: &[Expr]) {
        match (name, arguments) {
            ("Loop", [_, until, bound]) if is_name(bound, "infinity") => {
                if let ExprKind::Lambda(_, body) = &until.kind
                    && matches!(body.kind, ExprKind::Literal(Value::Bool(false)))
                {
                    self.warn("L004a", bound.span, "this loop never ends");
                }
            }
            ("Loop", [_, _, bound]) if self.is_config => match written(bound) {
                Some((0.0, span)) => self.warn("L003", span, "the loop is allowed no passes"),
                _ => self.bound(bound),
            },
            ("Guard", [_, _, retries]) => match written(retries) {
                Some((count, span)) if count > 5.0 => {
                    self.warn("L012", span, &format!("the guard retries {count} times"))
                }
                Some((0.0, span)) if self.is_config => {
                    self.warn("L025", span, "the guard never retries")
                }
                _ => {}
            },
            ("Route", [_, _]) if self.is_config => {
                self.warn("L013", call.span, "the router has no default")
            }
            _ => {}
        }
    }

    fn expr(&mut self, root: &Expr) {
        let mut pending = Vec::from([root]);
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Call(function, arguments) => {
                    if let ExprKind::Name(name) = &function.kind {
                        self.construct(expr, name, arguments);
                    }
                    pending.extend(arguments.iter().chain([&**function]));
                }
                ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Broken => {}
                ExprKind::Template(pieces) => {
                    pending.extend(pieces.iter().filter_map(|piece| match piece {
                        Piece::Hole(hole) => Some(hole),
                        Piece::Text(_) => None,
                    }))
                }
                ExprKind::Record(members) => pending.extend(
                    members.iter().map(|(Member::Field(_, value) | Member::Spread(value))| value),
                ),
                ExprKind::List(parts) | ExprKind::Tuple(parts) | ExprKind::Compose(parts) => {
                    pending.extend(parts)
                }
                ExprKind::Field(inner, _)
                | ExprKind::Lambda(_, inner)
                | ExprKind::Unary(_, inner)
                | ExprKind::Resume(inner)
                | ExprKind::Finish(inner)
                | ExprKind::Handle(inner, HandlerRef::Named(_)) => pending.push(inner),
                ExprKind::Block(statements, last) => pending.extend(
                    statements
                        .iter()
                        .map(|(Statement::Let(_, value) | Statement::Do(value))| value)
                        .chain([&**last]),
                ),
                ExprKind::If(branches, last) => pending.extend(
                    branches.iter().flat_map(|(test, branch)| [test, branch]).chain([&**last]),
                ),
                ExprKind::Match(subject, arms) => {
                    pending.extend(arms.iter().map(|(_, arm)| arm).chain([&**subject]))
                }
                ExprKind::Binary(first, rest) => {
                    pending.extend(rest.iter().map(|(_, operand)| operand).chain([&**first]))
                }
                ExprKind::Handle(body, HandlerRef::Inline(arms)) => {
                    pending.extend(arms.iter().map(|arm| &arm.body).chain([&**body]))
                }
            }
        }
    }
}
