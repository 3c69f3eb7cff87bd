//! The checker. One bidirectional pass gives each expression its type, its behaviour, its trust
//! and its core term.
//!
//! The rules are those of the Lambda-Agent calculus, under their own names. An expression whose
//! error has been reported has the type [`Type::Broken`], which fits anywhere, so errors do not
//! cascade. The checker recurses only as deep as the source's brackets.

mod agent;
mod annotation;
mod braces;
mod call;
mod construct;
mod derivation;
mod exhaustive;
mod expr;
mod fit;
mod function;
mod generic;
mod handler;
mod index;
mod item;
mod iterate;
mod lattice;
mod library;
mod names;
mod pattern;
mod primitive;
mod record;
mod route;
mod setting;
mod stage;
mod trust;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::fmt;

use ecow::EcoVec;
use hashbrown::HashMap;

pub use derivation::Derivation;

use self::derivation::Judgement;
use self::handler::ArmContext;
use self::names::{Definition, Locals, TypeDefinition};
use self::trust::{Step, Taint, Trail};
use crate::behaviour::{Behaviour, Behaviours};
use crate::diagnostic::{Diagnostic, has_errors};
use crate::library::Builtin;
use crate::policy::{self, Clause};
use crate::program::{ActionId, Program, TagId, Term};
use crate::source::{Sources, Span};
use crate::syntax::ast::{Item, Module};
use crate::types::{Subtyping, Type};
use crate::value::{TermId, Text, Value};

/// What the editor knows about one expression, binder or type name.
#[derive(Clone, Debug)]
pub struct Mention {
    /// Where it stands.
    pub span: Span,
    /// Its type.
    pub ty: Type,
    /// Where it is defined, if it is a name.
    pub definition: Option<Span>,
    /// Its term, if it is an expression.
    pub term: Option<crate::value::TermId>,
}

/// What is asked of the checker.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    /// Whether the program is an imported config, whose trust findings are only warnings.
    pub imported: bool,
    /// Whether part of the source could not be read, so that `main` may have been lost.
    pub damaged: bool,
    pub derivations: bool,
    pub mentions: bool,
}

/// A module as core terms. The program may be run only if no diagnostic is an error.
pub(crate) struct Elaborated {
    pub program: Program,
    pub behaviours: Behaviours,
    /// The type of `main`, and the behaviour of a whole run.
    pub main: Option<(Type, Behaviour)>,
    pub diagnostics: Vec<Diagnostic>,
    pub mentions: Vec<Mention>,
    pub derivations: Vec<Derivation>,
}

/// Checks a module.
pub(crate) fn elaborate(sources: Sources, module: &Module, mode: Mode) -> Elaborated {
    let mut checker = Checker::new(sources, mode);
    checker.values.reserve(module.items.len());
    checker.program.globals.reserve(module.items.len());
    checker.declare_builtin_actions();
    for (index, item) in module.items.iter().enumerate() {
        checker.ahead = &module.items[index..];
        checker.item(item);
    }
    checker.ahead = &[];
    let main = checker.entry();
    checker.answer_copies();
    let derivations = checker.derivations();
    let Checker { program, behaviours, diagnostics, mentions, .. } = checker;
    Elaborated { program, behaviours, main, diagnostics, mentions, derivations }
}

struct Checker<'a> {
    mode: Mode,
    program: Program,
    behaviours: Behaviours,
    subtyping: Subtyping,
    /// By library function.
    library_params: Vec<OnceCell<EcoVec<Type>>>,
    diagnostics: Vec<Diagnostic>,
    /// The definition in hand and those after it.
    ahead: &'a [Item],

    /// Boxed, so that the table stays small enough for the cache.
    values: HashMap<Text, Box<Definition>>,
    types: HashMap<Text, TypeDefinition>,
    /// The first action of each name. Later ones are copies of it.
    actions: HashMap<Text, ActionId>,
    /// The effect tags, each with its declaration unless it is built in.
    tags: HashMap<Text, (TagId, Option<Span>)>,
    /// The effect rows of written function types.
    rows: Vec<(Vec<policy::Pattern>, Span)>,
    /// For each global, whether it may stand as a construct's operand.
    operands: Vec<bool>,
    /// Where each symbol is bound.
    binders: Vec<Span>,
    /// How many type parameters there have been.
    parameters: u32,

    locals: Locals,
    /// The type parameters of the flow in hand.
    generics: Vec<(Text, Type, Span)>,
    /// How many functions enclose the expression in hand.
    depth: u32,
    arm: Option<ArmContext>,
    steps: Vec<Step>,
    /// How many terms have been thrown away in the search for loops' types.
    discarded: usize,

    mentions: Vec<Mention>,
    /// The judgements that are not yet premises of another.
    judgements: Vec<Judgement>,
}

/// A checked expression.
#[derive(Clone)]
struct Typed {
    term: TermId,
    ty: Type,
    /// What evaluating it does. What calling it does is in its type.
    does: Behaviour,
    /// For a function, this is the taint of its results, whatever its arguments.
    taint: Taint,
    /// Its value, if that is a small constant.
    known: Option<Value>,
    /// The rule that gave it its type.
    rule: &'static str,
}

/// What an expression's place tells about it.
#[derive(Clone, Copy, Default)]
struct Want<'w> {
    /// The type that it must have.
    demand: Option<&'w Demand<'w>>,
    /// What it will be applied to.
    inputs: Option<&'w [Input]>,
    /// The labels that it classifies for.
    labels: &'w [Text],
    /// Whether it ends a handler's arm.
    tail: bool,
}

/// A type that something must have, and why.
struct Demand<'w> {
    ty: &'w Type,
    /// The start of a sentence that ends with the type, such as "`send` takes".
    by: fmt::Arguments<'w>,
    /// The function that makes the demand, if one does.
    callee: Option<TermId>,
}

/// What a function will be applied to. Its type says whether it is trusted.
#[derive(Clone)]
struct Input {
    ty: Type,
    /// Where it comes from, if it is untrusted.
    trail: Trail,
    /// The stage that gives it.
    from: Option<(Text, Span)>,
}

/// What a spec asks for.
#[derive(Clone, Default)]
struct Spec {
    shapes: Vec<Type>,
    clauses: Vec<Clause>,
}

impl Typed {
    /// A trusted value that takes no action to evaluate.
    fn pure(rule: &'static str, term: TermId, ty: Type) -> Typed {
        Typed { term, ty, does: Behaviour::PURE, taint: Taint::CLEAN, known: None, rule }
    }
}

impl<'w> Demand<'w> {
    fn new(ty: &'w Type, by: fmt::Arguments<'w>) -> Self {
        Demand { ty, by, callee: None }
    }
}

impl From<Type> for Input {
    fn from(ty: Type) -> Input {
        Input { ty, trail: None, from: None }
    }
}

impl Checker<'_> {
    fn new(sources: Sources, mode: Mode) -> Self {
        let program = Program::new(sources);
        let tags =
            program.tags.iter().zip(0..).map(|(tag, id)| (tag.name.clone(), (TagId(id), None)));
        Checker {
            mode,
            tags: tags.collect(),
            program,
            behaviours: Behaviours::default(),
            subtyping: Subtyping::default(),
            library_params: Builtin::ALL.iter().map(|_| OnceCell::new()).collect(),
            diagnostics: Vec::new(),
            ahead: &[],
            values: HashMap::new(),
            types: HashMap::new(),
            actions: HashMap::new(),
            rows: Vec::new(),
            operands: Vec::new(),
            binders: Vec::new(),
            parameters: 0,
            locals: Locals::default(),
            generics: Vec::new(),
            depth: 0,
            arm: None,
            steps: Vec::new(),
            discarded: 0,
            mentions: Vec::new(),
            judgements: Vec::new(),
        }
    }

    fn add(&mut self, term: Term, span: Span) -> TermId {
        self.program.add(term, span)
    }

    /// Throws away all terms but the first `kept`. Behaviours may refer to them, so their places stay.
    fn discard_terms(&mut self, kept: usize) {
        self.program.terms[kept..].iter_mut().for_each(|(term, _)| *term = Term::Id);
    }

    /// Stands for an expression whose error has been reported.
    fn broken(&mut self, span: Span) -> Typed {
        Typed::pure("T-Error", self.add(Term::Const(Value::Unit), span), Type::Broken)
    }

    /// A term that evaluates each of its parts in order, and is built from them all.
    fn combine(&mut self, rule: &'static str, term: TermId, ty: Type, parts: &[Typed]) -> Typed {
        let does = self.behaviours.seq(parts.iter().map(|part| part.does));
        let taint = parts.iter().map(|part| part.taint).fold(Taint::CLEAN, Taint::join);
        Typed { term, ty, does, taint, known: None, rule }
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    fn error(
        &mut self,
        code: &'static str,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.error_with(code, span, message.into(), hint.into());
    }

    #[cold]
    #[inline(never)]
    fn error_with(&mut self, code: &'static str, span: Span, message: String, hint: String) {
        self.report(Diagnostic::error(code, span, message).hint(hint));
    }

    /// Whether any diagnostic after the first `count` is an error.
    fn failed_since(&self, count: usize) -> bool {
        has_errors(&self.diagnostics[count..])
    }

    fn mention(&mut self, span: Span, ty: &Type, definition: Option<Span>) {
        if self.mode.mentions && !ty.is_broken() {
            self.mentions.push(Mention { span, ty: ty.clone(), definition, term: None });
        }
    }
}

/// "1 argument", "2 arguments".
fn counted(count: usize, noun: &str) -> String {
    alloc::format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "`a`, `b` and `c`", cut short if the list is long.
fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let mut shown: Vec<_> =
        items.by_ref().take(SHOWN).map(|item| alloc::format!("`{item}`")).collect();
    match items.count() {
        0 => {}
        more => shown.push(alloc::format!("{more} more")),
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => alloc::format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}
