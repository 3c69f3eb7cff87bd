//! The syntax tree. Source text and imported configs both become this.
//!
//! Chains (`>>`, operators, `else if`, `let`, `;`) are flat, so a tree is only as deep as its
//! brackets. The constructs (`Route`, `Loop`, …), `approve`, `trust`, `fail`, `infinity` and the
//! library are ordinary names and calls, which the checker knows.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::source::Span;
use crate::value::{Text, Value};

/// A whole program.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The definitions, each of which sees only the earlier ones.
    pub items: Vec<Item>,
}

/// A name where it is written.
#[derive(Clone, Debug)]
pub struct Name {
    /// The name, without quotes.
    pub text: Text,
    /// Where it stands.
    pub span: Span,
}

/// A definition.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it defines.
    pub name: Name,
    /// The `///` comment above it, without the slashes.
    pub doc: Option<Text>,
    /// Its content.
    pub kind: ItemKind,
    /// The whole definition.
    pub span: Span,
}

/// The kinds of definition.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant shows its fields in source form")]
pub enum ItemKind {
    /// `type Name = T`
    Type(TypeExpr),
    /// `effect Name extends parent`
    Effect { parent: Option<Name> },
    /// `tool name: A -> B in Tag, … readonly`
    Tool { ty: TypeExpr, tags: Vec<Name>, class: ToolClass },
    /// `agent name: A -> B { setting: e, … }`
    Agent { ty: Option<TypeExpr>, settings: Vec<Setting> },
    /// `memory name { size: 20 }` is a history, and `memory name: T { … }` is keyed.
    Memory { ty: Option<TypeExpr>, settings: Vec<Setting> },
    /// `secret name`
    Secret,
    /// `spec Name = …`
    Spec(SpecExpr),
    /// `handler name { arms }`
    Handler(Vec<HandlerArm>),
    /// `let name: T = value`
    Let { ty: Option<TypeExpr>, value: Expr },
    /// `flow name<…>(…) -> … = …`
    Flow(Box<Flow>),
    /// A definition that could not be read past its name. Its uses report nothing more.
    Broken,
}

/// Whether a tool's call can be repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolClass {
    /// It changes nothing.
    Readonly,
    /// A repeat under the same idempotency key changes nothing more.
    Idempotent,
    /// It must not be repeated.
    #[default]
    Irreversible,
}

/// `name: value`, in an agent, a memory, a `limit(…)` or an action pattern.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The key. In an action pattern it may be a dotted path.
    pub name: Name,
    /// The value.
    pub value: Expr,
}

/// `flow f<T ~ Spec>(x: T) -> U ![effects] ~ Spec limit(…) = body`
#[derive(Clone, Debug)]
pub struct Flow {
    /// Type parameters, each with its bound.
    pub generics: Vec<(Name, Option<SpecExpr>)>,
    /// Parameters.
    pub params: Vec<Param>,
    /// The declared result type.
    pub output: Option<TypeExpr>,
    /// The declared effects.
    pub effects: Option<EffectRow>,
    /// The spec that it keeps.
    pub spec: Option<SpecExpr>,
    /// The settings of its `limit(…)`.
    pub limit: Vec<Setting>,
    /// The body.
    pub body: Expr,
}

/// `![pattern, …]`
#[derive(Clone, Debug)]
pub struct EffectRow {
    /// What may escape.
    pub patterns: Vec<ActionPattern>,
    /// The whole row.
    pub span: Span,
}

/// A parameter or a `let` binder.
#[derive(Clone, Debug)]
pub struct Param {
    /// What it binds.
    pub pattern: Pattern,
    /// Its annotation.
    pub ty: Option<TypeExpr>,
}

/// A type as written.
#[derive(Clone, Debug)]
pub struct TypeExpr {
    /// Its form.
    pub kind: TypeKind,
    /// Where it stands.
    pub span: Span,
}

/// The forms of types.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant shows its fields in source form")]
pub enum TypeKind {
    /// `Str`, `Ticket`, `T`
    Named(Text),
    /// `"label"`
    Label(Text),
    /// `[T]`
    List(Box<TypeExpr>),
    /// `(A, B)`
    Tuple(Vec<TypeExpr>),
    /// `{ a: T, b?: T }`
    Record(Vec<FieldType>),
    /// `A | B`
    Union(Vec<TypeExpr>),
    /// `Json({ … })`, holding a JSON Schema.
    Json(Value),
    /// `Trusted<T>`
    Trusted(Box<TypeExpr>),
    /// `input -> output ![effects]`. A tuple on the left is one parameter.
    Function { input: Box<TypeExpr>, output: Box<TypeExpr>, effects: Option<EffectRow> },
    /// A syntax error, already reported.
    Broken,
}

/// `name: T` or `name?: T`
#[derive(Clone, Debug)]
pub struct FieldType {
    /// The field, which is quoted in source when it is no identifier.
    pub name: Name,
    /// Whether it may be absent.
    pub optional: bool,
    /// Its type.
    pub ty: TypeExpr,
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// Its form.
    pub kind: ExprKind,
    /// Where it stands.
    pub span: Span,
}

/// The forms of expressions.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant shows its fields in source form")]
pub enum ExprKind {
    /// `()`, `true`, `1`, `1.5`, or a string with no holes.
    Literal(Value),
    /// `"text {{expr}}"`, with at least one hole.
    Template(Vec<Piece>),
    /// `x`
    Name(Text),
    /// `{ ...r, a: 1, "b c": 2 }`
    Record(Vec<Member>),
    /// `[a, b]`
    List(Vec<Expr>),
    /// `(a, b)`
    Tuple(Vec<Expr>),
    /// `x.field` or `x."a field"`
    Field(Box<Expr>, Name),
    /// `f(a, b)`
    Call(Box<Expr>, Vec<Expr>),
    /// `\x, i. e`
    Lambda(Vec<Param>, Box<Expr>),
    /// `let x = e in e; e`: statements, then the result.
    Block(Vec<Statement>, Box<Expr>),
    /// `if c then a else if d then b else e`: conditions with their branches, then the last.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    /// `match e { pattern => e, … }`
    Match(Box<Expr>, Vec<(Pattern, Expr)>),
    /// `f >> g >> h`, with at least two stages.
    Compose(Vec<Expr>),
    /// `-e` or `!e`
    Unary(UnaryOp, Box<Expr>),
    /// `a + b - c`: operators of one precedence, grouping to the left.
    Binary(Box<Expr>, Vec<(BinaryOp, Expr)>),
    /// `handle e with handler`
    Handle(Box<Expr>, HandlerRef),
    /// `resume e`
    Resume(Box<Expr>),
    /// `finish e`
    Finish(Box<Expr>),
    /// A syntax error, already reported.
    Broken,
}

/// Part of a template.
#[derive(Clone, Debug)]
pub enum Piece {
    /// Plain text, with its escapes resolved.
    Text(Text),
    /// `{{expr}}`
    Hole(Expr),
}

/// Part of a record expression.
#[derive(Clone, Debug)]
pub enum Member {
    /// `name: e`
    Field(Name, Expr),
    /// `...e`
    Spread(Expr),
}

/// What comes before a block's result.
#[derive(Clone, Debug)]
pub enum Statement {
    /// `let pattern: T = e in`
    Let(Param, Expr),
    /// `e;`
    Do(Expr),
}

/// A prefix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-`
    Negate,
    /// `!`
    Not,
}

/// An infix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

/// A pattern over values.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Its form.
    pub kind: PatternKind,
    /// Where it stands.
    pub span: Span,
}

/// The forms of patterns.
#[derive(Clone, Debug)]
pub enum PatternKind {
    /// `_`
    Wildcard,
    /// `x`
    Bind(Text),
    /// `()`, `true`, `1`, `"label"`
    Literal(Value),
    /// `(a, b)`
    Tuple(Vec<Pattern>),
    /// `[a, b]`, or `[a, ...rest]` with a pattern for the rest.
    List(Vec<Pattern>, Option<Box<Pattern>>),
    /// `{ kind: "x", body }`, where a lone name binds that field. Other fields are ignored.
    Record(Vec<(Name, Pattern)>),
    /// `x: T`, in a `match`: it tests the value's type.
    Typed(Box<Pattern>, TypeExpr),
}

/// What follows `with`.
#[derive(Clone, Debug)]
pub enum HandlerRef {
    /// A `handler` definition.
    Named(Name),
    /// `{ arms }`
    Inline(Vec<HandlerArm>),
}

/// `action(pattern) => body`
#[derive(Clone, Debug)]
pub struct HandlerArm {
    /// `send`, `prefs.set`, `approve` or `fail`.
    pub action: Name,
    /// What stands in the brackets. Exactly one pattern is right.
    pub params: Vec<Pattern>,
    /// It ends in `resume`, `finish` or a failure.
    pub body: Expr,
}

/// A spec as written.
#[derive(Clone, Debug)]
pub struct SpecExpr {
    /// Its form.
    pub kind: SpecKind,
    /// Where it stands.
    pub span: Span,
}

/// The forms of specs.
#[derive(Clone, Debug)]
pub enum SpecKind {
    /// A type or callable spec. A lone name, which may also name a spec, is a [`TypeKind::Named`].
    Shape(TypeExpr),
    /// `allow(p, …)`
    Allow(Vec<ActionPattern>),
    /// `deny(p, …)`
    Deny(Vec<ActionPattern>),
    /// `guard >> target`
    Before(ActionPattern, ActionPattern),
    /// `trigger followed_by obligation`
    FollowedBy(ActionPattern, ActionPattern),
    /// `at_most(n, p)`
    AtMost(u32, ActionPattern),
    /// `S & T`
    All(Vec<SpecExpr>),
}

/// `send`, `Email`, `prefs.set` or `write(path: "reports/**")`
#[derive(Clone, Debug)]
pub struct ActionPattern {
    /// An action, a memory or a tag. It may be dotted.
    pub name: Name,
    /// Constraints on fields of the argument. An empty name is the whole argument: `fetch("a/*")`.
    pub constraints: Vec<Setting>,
    /// The whole pattern.
    pub span: Span,
}
