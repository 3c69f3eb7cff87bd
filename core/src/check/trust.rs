//! Inferred trust: whether a value may hold text from outside, and how that text got there.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Checker, Input, Typed};
use crate::diagnostic::{Diagnostic, Severity};
use crate::program::{ActionKind, Prompt, Term};
use crate::source::Span;
use crate::types::{Note, Type};
use crate::value::{TermId, Text};

/// How many steps of a long trail are shown at each of its ends.
const SHOWN: usize = 4;

/// The last step that untrusted text took, as an index into the checker's steps.
pub(super) type Trail = Option<u32>;

/// Why a value is not trusted.
#[derive(Clone, Copy)]
pub(super) struct Taint {
    /// Whether it holds text from a model, a tool or a memory.
    outside: bool,
    /// One bit for each enclosing function whose arguments it is built from, outermost first.
    arguments: u64,
    pub trail: Trail,
}

/// One step from a source of untrusted text towards its use.
pub(super) struct Step {
    kind: StepKind,
    name: Text,
    span: Span,
    before: Trail,
}

#[derive(Clone, Copy)]
pub(super) enum StepKind {
    Reply,
    Result,
    Stored,
    Intercepted,
    Parameter,
    Bound,
    Through,
}

impl Taint {
    pub const CLEAN: Taint = Taint { outside: false, arguments: 0, trail: None };

    pub fn is_clean(self) -> bool {
        !self.outside && self.arguments == 0
    }

    /// The taint of a value built from two others. It keeps the trail that will matter longer.
    pub fn join(self, other: Taint) -> Taint {
        let rank = |taint: Taint| (!taint.outside, taint.arguments.trailing_zeros());
        Taint {
            outside: self.outside || other.outside,
            arguments: self.arguments | other.arguments,
            trail: if rank(other) < rank(self) { other.trail } else { self.trail },
        }
    }

    /// The taint of a parameter of the function at this depth.
    pub fn argument(depth: u32, trail: Trail) -> Taint {
        Taint { outside: false, arguments: 1 << depth.min(63), trail }
    }

    /// Leaves the function at this depth: the taint without its arguments, and whether they count.
    /// The deepest functions share a bit, which stays set.
    pub fn leave(self, depth: u32) -> (Taint, bool) {
        let passes = self.arguments >> depth.min(63) != 0;
        let own = if depth > 63 { 0 } else { 1 << depth };
        let rest = Taint { arguments: self.arguments & !own, ..self };
        (if rest.is_clean() { Taint::CLEAN } else { rest }, passes)
    }
}

impl Typed {
    /// Its type, marked if the value is trusted, for use where the taint does not follow.
    pub(super) fn vouched_type(&self) -> Type {
        let clean = self.taint.is_clean() && !self.ty.is_function();
        if clean { self.ty.noted(Note::Clean) } else { self.ty.clone() }
    }

    pub(super) fn as_input(&self) -> Input {
        Input { ty: self.vouched_type(), trail: self.taint.trail, from: None }
    }
}

impl Step {
    fn describe(&self) -> String {
        let name = &self.name;
        match self.kind {
            StepKind::Reply => format!("the text comes from the model behind `{name}`"),
            StepKind::Result => format!("the text comes from the tool `{name}`"),
            StepKind::Stored => format!("the text comes from the memory, through `{name}`"),
            StepKind::Intercepted => format!("the text comes from the argument of `{name}`"),
            StepKind::Parameter if self.before.is_none() => {
                format!("the text comes from the parameter `{name}`")
            }
            StepKind::Parameter | StepKind::Bound => format!("it is bound to `{name}`"),
            StepKind::Through => format!("it passes through `{name}`"),
        }
    }
}

impl Checker<'_> {
    pub(super) fn step(&mut self, kind: StepKind, name: Text, span: Span, before: Trail) -> Trail {
        self.steps.push(Step { kind, name, span, before });
        Some(self.steps.len() as u32 - 1)
    }

    /// The taint of text that enters the program here.
    pub(super) fn source(&mut self, kind: StepKind, name: Text, span: Span) -> Taint {
        Taint { outside: true, arguments: 0, trail: self.step(kind, name, span, None) }
    }

    /// The same taint, one step further on.
    pub(super) fn carry(&mut self, taint: Taint, kind: StepKind, name: &Text, span: Span) -> Taint {
        if taint.is_clean() {
            return taint;
        }
        Taint { trail: self.step(kind, name.clone(), span, taint.trail), ..taint }
    }

    /// Reports untrusted text where trusted text is needed, with its way from the source.
    pub(super) fn untrusted(
        &mut self,
        span: Span,
        message: String,
        trail: Trail,
        callee: Option<TermId>,
    ) {
        let step = |trail: Trail| trail.map(|index| &self.steps[index as usize]);
        let mut steps: Vec<&Step> =
            core::iter::successors(step(trail), |last| step(last.before)).collect();
        steps.reverse();
        if steps.len() > 2 * SHOWN {
            steps.drain(SHOWN..steps.len() - SHOWN);
        }
        let hint = match steps.first() {
            Some(Step { kind: StepKind::Parameter, name, .. }) => format!(
                "send it as the user message, or give `{name}` a `Trusted<…>` type, or vouch for \
                 it with `trust(value, \"reason\")`"
            ),
            _ => "send it as the user message, or narrow it to a label, or vouch for it with \
                  `trust(value, \"reason\")`"
                .into(),
        };
        let (severity, code) = match self.mode.imported {
            true => (Severity::Warning, "W300"),
            false => (Severity::Error, "E300"),
        };
        let mut diagnostic = Diagnostic::new(severity, code, span, message).hint(hint);
        diagnostic.related.extend(steps.iter().map(|step| (step.span, step.describe())));
        diagnostic.related.extend(callee.and_then(|callee| self.system_prompt(callee)));
        self.report(diagnostic);
    }

    /// Where an agent's input reaches its system prompt.
    fn system_prompt(&self, callee: TermId) -> Option<(Span, String)> {
        let Term::Global(global) = self.program[callee] else { return None };
        let action = &self.program[*self.actions.get(&self.program[global].name)?];
        let ActionKind::Model(agent) = &action.kind else { return None };
        let Some(Prompt::Template(template)) = agent.system else { return None };
        let message = format!("it reaches the system prompt of `{}`", action.name);
        Some((self.program.span(template), message))
    }

    /// Checks a type whose values come from outside, and so can be neither trusted nor secret.
    pub(super) fn incoming(&mut self, ty: &Type, span: Span, what: &str) {
        if ty.holds_trusted() {
            let hint = "take it as it is, then vouch for it with `trust(value, \"reason\")`";
            self.error("E301", span, format!("{what} cannot be `Trusted`"), hint);
        }
        self.unhidden(ty, span, what);
    }

    /// Checks that a type which a model, a person or the store will see holds no secret.
    pub(super) fn unhidden(&mut self, ty: &Type, span: Span, what: &str) {
        if ty.holds_secret() {
            self.error("E302", span, format!("{what} cannot hold a `Secret`"), SECRET_HINT);
        }
    }
}

pub(super) const SECRET_HINT: &str = "a secret can only be passed to a tool that declares `Secret`";
