//! Scopes: what each name stands for, and what to say when it stands for nothing.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::construct::Construct;
use super::handler::Handler;
use super::primitive::Primitive;
use super::trust::{StepKind, Taint};
use super::{Checker, Spec, Typed, Want};
use crate::diagnostic::{Diagnostic, nearest};
use crate::library::Builtin;
use crate::order;
use crate::program::{ActionId, GlobalId, MemoryId, Term};
use crate::source::Span;
use crate::syntax::ast::{ItemKind, Name};
use crate::types::Type;
use crate::value::{Symbol, TermId, Text, Value};

/// After this many findings, no more near misses are looked for, since each search is linear.
const MAX_SUGGESTIONS: usize = 50;

/// A top-level name in the namespace of values.
#[derive(Clone)]
pub(super) struct Definition {
    pub span: Span,
    pub kind: DefinitionKind,
}

#[derive(Clone)]
pub(super) enum DefinitionKind {
    /// A `let`, a `flow` or a `secret`.
    Value(GlobalId, Typed),
    /// A tool or an agent.
    Action(GlobalId, ActionId),
    Memory(MemoryId),
    Handler(Rc<Handler>),
    Broken,
}

/// A `type` or a `spec`. A type is a spec with one shape.
pub(super) struct TypeDefinition {
    pub span: Span,
    pub spec: Spec,
}

#[derive(Clone)]
pub(super) struct Local {
    pub symbol: Symbol,
    pub ty: Type,
    pub taint: Taint,
    pub known: Option<Value>,
}

/// The local variables in scope.
#[derive(Default)]
pub(super) struct Locals {
    /// Each with its name and the position of the one that it shadows.
    stack: Vec<(Text, Local, Option<usize>)>,
    innermost: HashMap<Text, usize>,
}

impl Locals {
    pub fn len(&self) -> usize {
        self.stack.len()
    }

    pub fn get(&self, name: &str) -> Option<&Local> {
        self.innermost.get(name).map(|&at| &self.stack[at].1)
    }

    pub fn push(&mut self, name: Text, local: Local) {
        let shadowed = self.innermost.insert(name.clone(), self.stack.len());
        self.stack.push((name, local, shadowed));
    }

    pub fn truncate(&mut self, len: usize) {
        for (name, _, shadowed) in self.stack.drain(len..).rev() {
            match shadowed {
                Some(at) => self.innermost.insert(name, at),
                None => self.innermost.remove(&name),
            };
        }
    }
}

impl Checker<'_> {
    /// Whether the program gives this name a meaning of its own, which hides a built-in one.
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.locals.get(name).is_some() || self.values.contains_key(name)
    }

    /// The top-level definition that a name refers to here.
    pub(super) fn definition(&self, name: &str) -> Option<&DefinitionKind> {
        let definition = self.values.get(name).filter(|_| self.locals.get(name).is_none());
        definition.map(|definition| &definition.kind)
    }

    pub(super) fn defined_at(&self, name: &str) -> Option<Span> {
        match self.locals.get(name) {
            Some(local) => Some(self.binders[local.symbol.0 as usize]),
            None => self.values.get(name).map(|definition| definition.span),
        }
    }

    /// A new variable. Each binder has a symbol of its own.
    pub(super) fn symbol(&mut self, name: impl Into<Text>, span: Span) -> Symbol {
        self.program.symbols.push(name.into());
        self.binders.push(span);
        Symbol(self.binders.len() as u32 - 1)
    }

    /// A use of a variable. It holds the symbol until [`index`](Self::index) makes it an index.
    pub(super) fn variable(&mut self, symbol: Symbol, span: Span) -> TermId {
        self.add(Term::Var(symbol.0), span)
    }

    pub(super) fn name(&mut self, name: &Text, span: Span, want: Want) -> Typed {
        if let Some(Local { symbol, ty, taint, known }) = self.locals.get(name).cloned() {
            return Typed { taint, known, ..Typed::pure("T-Var", self.variable(symbol, span), ty) };
        }
        let (what, hint) = match self.definition(name) {
            Some(&DefinitionKind::Value(global, ref value)) => {
                let value = value.clone();
                if let Term::Perform(action) = self.program[value.term]
                    && let Some(copy) = self.labelled(action, want.labels, span)
                {
                    return copy;
                }
                let term = self.add(Term::Global(global), span);
                let does = self.behaviours.once(value.does, span);
                return Typed { term, does, rule: "T-Var", ..value };
            }
            Some(&DefinitionKind::Action(global, action)) => {
                return self.labelled(action, want.labels, span).unwrap_or_else(|| {
                    let term = self.add(Term::Global(global), span);
                    self.action(action, term, span)
                });
            }
            Some(DefinitionKind::Broken) => return self.broken(span),
            Some(&DefinitionKind::Memory(region)) if self.program[region].keyed.is_some() => {
                ("a memory", format!("use `{name}.get(key, default)` or `{name}.set(key, value)`"))
            }
            Some(DefinitionKind::Memory(_)) => ("a history", format!("use `Memory(f, {name})`")),
            Some(DefinitionKind::Handler(_)) => {
                ("a handler", format!("use `handle e with {name}`"))
            }
            None => match (Primitive::named(name), Construct::named(name)) {
                (Some(primitive), _) => return self.primitive_value(primitive, span, want),
                (_, Some(construct)) => ("a construct", format!("write `{}`", construct.form())),
                _ if name == "infinity" => ("a bound", "use it as the bound of a `Loop`".into()),
                _ => {
                    self.unknown_value(name, span, "name");
                    return self.broken(span);
                }
            },
        };
        self.error("E105", span, format!("`{name}` is {what}, not a value"), hint);
        self.broken(span)
    }

    pub(super) fn define(&mut self, name: &Name, mut kind: DefinitionKind) {
        if let DefinitionKind::Value(_, value) = &mut kind {
            if !value.ty.is_function() {
                value.taint = self.carry(value.taint, StepKind::Bound, &name.text, name.span);
            }
            self.mention(name.span, &value.ty, Some(name.span));
        }
        if let Some(first) = self.values.get(&name.text) {
            return self.duplicate(name, "defined", first.span);
        }
        if matches!(name.text.as_str(), "approve" | "trust" | "fail") {
            return self.reserved(name);
        }
        self.values.insert(name.text.clone(), Box::new(Definition { span: name.span, kind }));
    }

    pub(super) fn reserved(&mut self, name: &Name) {
        let message = format!("`{}` is built in, and cannot be defined again", name.text);
        self.error("E102", name.span, message, "choose another name");
    }

    pub(super) fn duplicate(&mut self, name: &Name, verb: &str, first: Span) {
        let message = format!("`{}` is {verb} twice", name.text);
        let diagnostic = Diagnostic::error("E102", name.span, message);
        let diagnostic = diagnostic.hint("rename or remove one of them");
        self.report(diagnostic.related(first, format!("it is first {verb} here")));
    }

    /// Reports each name that is the same as an earlier one.
    pub(super) fn distinct<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>, verb: &str) {
        self.report_repeats(names.into_iter().collect(), verb);
    }

    fn report_repeats(&mut self, mut names: Vec<&Name>, verb: &str) {
        order::sort_by_key(&mut names, |name| &name.text);
        for pair in names.windows(2).filter(|pair| pair[0].text == pair[1].text) {
            self.duplicate(pair[1], verb, pair[0].span);
        }
    }

    pub(super) fn unknown_value(&mut self, name: &str, span: Span, what: &str) {
        let defined = self.locals.innermost.keys().chain(self.values.keys()).map(Text::as_str);
        let library = Builtin::ALL.iter().filter(|it| !it.is_operator()).map(|it| it.name());
        let built_in = Primitive::NAMES.iter().map(|entry| entry.0);
        let constructs = Construct::ALL.iter().map(|construct| construct.name());
        let near = self.suggest(name, defined.chain(library).chain(built_in).chain(constructs));
        let hint = match name {
            _ if self.types.contains_key(name) => Some(format!("`{name}` is a type or a spec")),
            "null" | "None" | "nil" => Some("the empty value is `()`".into()),
            "True" | "False" => Some("write `true` or `false`".into()),
            "input" => Some("`input` is known only in an agent's `system` and `user`".into()),
            _ => near,
        };
        self.unknown("E100", name, span, what, hint);
    }

    /// Reports a name that has no definition yet.
    pub(super) fn unknown(
        &mut self,
        code: &'static str,
        name: &str,
        span: Span,
        what: &str,
        hint: Option<String>,
    ) {
        let searched = if self.suggests() { self.ahead } else { &[] };
        let names_type = |kind: &ItemKind| {
            matches!(kind, ItemKind::Type(_) | ItemKind::Spec(_) | ItemKind::Effect { .. })
        };
        let later = searched
            .iter()
            .position(|item| item.name.text == name && names_type(&item.kind) == (code == "E101"));
        let diagnostic = match later {
            Some(0) => Diagnostic::error(code, span, format!("`{name}` cannot refer to itself"))
                .hint("there is no recursion; to repeat a step, use `Loop(body, until, n)`"),
            Some(index) => {
                Diagnostic::error(code, span, format!("`{name}` is used before it is defined"))
                    .hint("move its definition above this one")
                    .related(searched[index].name.span, "it is defined here")
            }
            None => Diagnostic::error(code, span, format!("unknown {what} `{name}`"))
                .hint(hint.unwrap_or_else(|| "define it above its first use".into())),
        };
        self.report(diagnostic);
    }

    /// Whether findings are still few enough for near misses to be looked for.
    pub(super) fn suggests(&self) -> bool {
        self.diagnostics.len() < MAX_SUGGESTIONS
    }

    /// "did you mean …?", if one of the candidates is near the name.
    pub(super) fn suggest<'n>(
        &self,
        name: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Option<String> {
        if !self.suggests() {
            return None;
        }
        // Sorted, so that the order of a hash table never decides a tie.
        let mut candidates: Vec<&str> = candidates.into_iter().collect();
        order::sort(&mut candidates);
        nearest(name, candidates).map(|near| format!("did you mean `{near}`?"))
    }
}
