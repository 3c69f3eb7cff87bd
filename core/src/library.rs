//! The library functions and the operators.

/// A pure function that the language provides. The subject is the first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the table of the library describes each")]
pub enum Builtin {
    Add,
    Subtract,
    Multiply,
    /// `/` on two `Int`s. It is apart from `Divide` because an `Int` value may have type `Float`.
    Quotient,
    Divide,
    Remainder,
    Negate,
    Not,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Length,
    Contains,
    StartsWith,
    EndsWith,
    Matches,
    Trim,
    Lower,
    Upper,
    Split,
    Join,
    Append,
    Take,
    /// `map`, `filter` and `fold(list, start, \sum, item. …)` call functions, so the machine runs them.
    Map,
    Filter,
    Fold,
    ToText,
    ToJson,
}
