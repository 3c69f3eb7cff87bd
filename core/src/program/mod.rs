//! A checked program: its terms, and the tables that they refer to.

mod action;
mod agent;
mod independence;
mod label;
pub(crate) mod spec;
mod term;

use alloc::vec::Vec;
use core::ops::Index;

use hashbrown::HashMap;

pub use action::{Action, ActionKind, Agent, Prompt, Region, Tag, Tool};
pub(crate) use label::{find_label, same_label};
pub use term::{Arm, Pattern, Term, Turn};

use self::spec::Clause;
use crate::cost::Limits;
use crate::library::{Builtin, Fault};
use crate::regex::Regex;
use crate::source::{Sources, Span};
use crate::types::Type;
use crate::value::{Symbol, TermId, Text, Value};

/// Everything that the machine needs. It is immutable, and any number of runs can share it.
#[derive(Clone, Debug)]
pub struct Program {
    /// What it was compiled from.
    pub sources: Sources,
    /// The terms, each with its place in the sources. A term's parts come before it.
    pub terms: Vec<(Term, Span)>,
    /// The names of local variables.
    pub symbols: Vec<Text>,
    /// The top-level definitions that have a term.
    pub globals: Vec<Global>,
    /// The actions.
    pub actions: Vec<Action>,
    /// The effect tags, starting with `llm`, `io` and `state`.
    pub tags: Vec<Tag>,
    /// The memory regions.
    pub regions: Vec<Region>,
    /// The names of the secrets.
    pub secrets: Vec<Text>,
    /// The scopes of specs and limits.
    pub scopes: Vec<Scope>,
    /// The parallel constructs.
    pub forks: Vec<Fork>,
    /// The term of `main`. A run evaluates it, and applies the result to the input if it takes one.
    pub main: TermId,
    /// The types of `main`'s parameters, or `None` if it is no function. Several arrive as a tuple.
    pub input: Option<Vec<Type>>,
    /// The type of the result.
    pub output: Type,
    /// The actions that can reach the host: those that `main` may request and no arm answers.
    pub escaping: Vec<ActionId>,
    /// The constant patterns of `matches`, compiled.
    pub(crate) patterns: HashMap<Text, Regex>,
}

/// A top-level definition.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name.
    pub name: Text,
    /// Its term, which is closed.
    pub term: TermId,
}

/// What a flow promises.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The flow's name.
    pub name: Text,
    /// Its trace spec, clause by clause.
    pub clauses: Vec<Clause>,
    /// Its `limit(…)`.
    pub limits: Limits,
    /// The actions that a run may send to the host inside it. They are listed if it limits `usd`.
    pub escaping: Vec<ActionId>,
}

/// What the branches of a `Pair`, `Par` or `Map` may do.
#[derive(Clone, Debug, Default)]
pub struct Fork {
    /// For each branch, the actions that it may request, sorted, whatever functions are passed in.
    pub branches: Vec<Vec<ActionId>>,
    /// Whether several branches name top-level values that act, which only the first may evaluate.
    pub shares_values: bool,
}

macro_rules! tables {
    ($($id:ident indexes $table:ident: $item:ty;)*) => {$(
        #[doc = concat!("An index into [`Program::", stringify!($table), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
        pub struct $id(pub u32);

        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }
    )*};
}

tables! {
    GlobalId indexes globals: Global;
    ActionId indexes actions: Action;
    TagId indexes tags: Tag;
    MemoryId indexes regions: Region;
    ScopeId indexes scopes: Scope;
    ForkId indexes forks: Fork;
}

impl Index<TermId> for Program {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.0 as usize].0
    }
}

impl Index<Symbol> for Program {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol.0 as usize]
    }
}

impl Program {
    /// A program with no terms yet, to be filled in.
    pub fn new(sources: Sources) -> Self {
        Program {
            sources,
            terms: Vec::new(),
            symbols: Vec::new(),
            globals: Vec::new(),
            actions: Vec::new(),
            tags: ["llm", "io", "state"].map(|name| Tag { name: name.into(), parent: None }).into(),
            regions: Vec::new(),
            secrets: Vec::new(),
            scopes: Vec::new(),
            forks: Vec::new(),
            main: TermId(0),
            input: None,
            output: Type::Unit,
            escaping: Vec::new(),
            patterns: HashMap::new(),
        }
    }

    /// Adds a term.
    #[inline]
    pub fn add(&mut self, term: Term, span: Span) -> TermId {
        self.terms.push((term, span));
        TermId(self.terms.len() as u32 - 1)
    }

    /// As [`Builtin::apply`], without compiling the program's own patterns again.
    pub(crate) fn apply(&self, builtin: Builtin, arguments: &[Value]) -> Result<Value, Fault> {
        match (builtin, arguments) {
            (Builtin::Matches, [Value::Str(text), Value::Str(pattern)])
                if let Some(regex) = self.patterns.get(pattern) =>
            {
                Ok(regex.is_match(text).into())
            }
            _ => builtin.apply(arguments),
        }
    }

    /// Where a term is written.
    pub fn span(&self, term: TermId) -> Span {
        self.terms[term.0 as usize].1
    }
}
