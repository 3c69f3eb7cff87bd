//! Core terms: what the machine runs, and what the graph is drawn from.

use alloc::boxed::Box;

use super::{ActionId, ForkId, GlobalId, MemoryId, ScopeId};
use crate::library::Builtin;
use crate::types::Type;
use crate::value::{Symbol, TermId, Text, Value};

/// A core term. Variables are de Bruijn indices, and patterns bind from left to right.
///
/// An *operand* of a construct is a function term, a `Var`, or a `Global` whose term is itself an
/// operand. Anything else is bound by a `Let` first, so that it is evaluated once, where it is
/// written. Each use of a name is a term of its own, with its own span.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Term {
    /// A literal, or a secret's handle.
    Const(Value),
    /// A local variable.
    Var(u32),
    /// A top-level definition. One that is no operand is evaluated at its first use, once a run.
    Global(GlobalId),
    /// A function and its arguments, evaluated from left to right.
    Call(TermId, Box<[TermId]>),
    /// A library function or an operator, with all its arguments.
    Generic(Builtin, Box<[TermId]>),
    /// Strings to join. A part that is no string is written as JSON.
    Template(Box<[TermId]>),
    /// A list or a tuple.
    List(Box<[TermId]>),
    /// A record. A member with no name is spread, and a later field replaces an earlier one.
    Record(Box<[(Option<Text>, TermId)]>),
    /// A field of a record; `()` if it is absent.
    Field(TermId, Text),
    /// `let pattern = value in body`, and `value; body` with a wildcard.
    Let { pattern: Pattern, value: TermId, body: TermId },
    /// `if`, `&&` and `||`.
    Branch { test: TermId, then: TermId, otherwise: TermId },
    /// The first arm whose pattern fits.
    Match(TermId, Box<[(Pattern, TermId)]>),
    /// Raises `failed` with a message, or a caught `{ kind, message }` again.
    Fail(TermId),
    /// `body`, with the first arm that names an action answering for it.
    Handle { body: TermId, arms: Box<[Arm]> },
    /// Ends an arm, in tail position: the value is the action's result.
    Resume(TermId),
    /// Ends an arm, in tail position: the value is the result of the whole `Handle`.
    Finish(TermId),
    /// A term under a spec and limits.
    Scope(ScopeId, TermId),

    // Function terms.
    /// `\a, b. body`
    Lambda(Box<[Pattern]>, TermId),
    /// Performs an action on its argument: a model call, a tool, `approve`, `trust` or keyed memory.
    /// A `Model` has no tools here; see [`Program::agent`](super::Program::agent).
    Perform(ActionId),
    /// The identity.
    Id,
    /// The first of a pair.
    Fst,
    /// The second of a pair.
    Snd,
    /// `f >> g >> h`, over operands.
    Compose(Box<[TermId]>),
    /// `If(test, then, otherwise)`, over operands.
    If { test: TermId, then: TermId, otherwise: TermId },
    /// `Loop(body, until, bound)`, over operands. `until` takes the index too when `indexed`.
    Loop { body: TermId, until: TermId, indexed: bool, bound: Option<u64> },
    /// `Pair` and `Par`, over operands.
    Par(Box<[TermId]>, ForkId),
    /// `Map(body, max)`, over an operand. Its fork has one branch, which stands for each item.
    Map { body: TermId, max: u32, fork: ForkId },
    /// `Route(classifier, routes, default)`, over operands. See [`same_label`](super::same_label).
    Route { classifier: TermId, routes: Box<[(Text, TermId)]>, default: Option<TermId> },
    /// `Guard(body, test, retries)`, over operands.
    Guard { body: TermId, test: TermId, retries: u32 },
    /// `Memory(body, history)`, over an operand. It performs the region's read, then its write.
    /// The history gets the fields of the input that the type names, which is what the body takes.
    Memory(TermId, MemoryId, Box<Type>),
    /// One move of an agent with tools.
    Turn(ActionId, Turn),
}

/// The moves that an agent with tools is built from. Each is a function of the conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// Starts a conversation from the agent's input.
    Open,
    /// Whether the model has given its answer.
    Answered,
    /// Calls the model.
    Ask,
    /// Whether each call that the model asked for has its result.
    Served,
    /// The name of the tool that the next call is for.
    Choose,
    /// Performs the next call, with this tool.
    Call(ActionId),
    /// Tells the model that there is no such tool.
    Refuse,
    /// The answer, or the error `max_steps`.
    Close,
}

impl Term {
    /// Whether the term is a function as it stands, with nothing to evaluate.
    pub fn is_function(&self) -> bool {
        use Term::*;
        matches!(
            self,
            Lambda(..)
                | Perform(_)
                | Id
                | Fst
                | Snd
                | Compose(_)
                | If { .. }
                | Loop { .. }
                | Par(..)
                | Map { .. }
                | Route { .. }
                | Guard { .. }
                | Memory(..)
                | Turn(..)
        )
    }
}

/// A pattern over values.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// Anything.
    Wildcard,
    /// Anything, as a new variable.
    Bind(Symbol),
    /// An equal value.
    Equal(Value),
    /// A list or tuple of just these items, or of at least these when the rest has a pattern.
    List(Box<[Pattern]>, Option<Box<Pattern>>),
    /// A record with these fields. An absent field is read as `()` if it is marked optional.
    Record(Box<[(Text, bool, Pattern)]>),
    /// A value of the type, which the inner pattern also fits.
    Typed(Box<Pattern>, Type),
}

impl Pattern {
    /// How many variables it binds.
    pub fn binders(&self) -> usize {
        match self {
            Pattern::Wildcard | Pattern::Equal(_) => 0,
            Pattern::Bind(_) => 1,
            Pattern::List(items, rest) => {
                items.iter().chain(rest.as_deref()).map(Self::binders).sum()
            }
            Pattern::Record(fields) => fields.iter().map(|field| field.2.binders()).sum(),
            Pattern::Typed(inner, _) => inner.binders(),
        }
    }
}

/// One arm of a handler.
#[derive(Clone, Debug)]
pub struct Arm {
    /// The action that it answers, or `None` for `fail`, whose argument is `{ kind, message }`.
    pub action: Option<ActionId>,
    /// Binds the argument. It fits every value of the argument's type.
    pub pattern: Pattern,
    /// Runs in the `Handle`'s environment, extended by the pattern.
    pub body: TermId,
}
