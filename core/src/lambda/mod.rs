//! The untyped λ-calculus, with a grammar and a reducer of its own: normal order and open terms
//! are beyond a call-by-value machine.
//!
//! ```
//! use redexa_core::lambda::{Options, Status, parse, reduce};
//!
//! let reduction = reduce(&parse("(λx y. x) y").unwrap(), Options::default());
//! assert_eq!(reduction.term.to_string(), "λy'. y");
//! assert_eq!((reduction.steps, reduction.status), (1, Status::Normal));
//! ```
//!
//! Nothing here recurses on the depth of a term.

mod beside;
mod church;
mod claim;
mod definitions;
mod derivation;
mod exercise;
mod explain;
mod export;
mod flat;
mod graph;
mod layout;
mod lex;
mod normalize;
mod parse;
mod print;
mod redex;
mod reduce;
mod rewrite;
mod strategy;
mod term;
mod zipper;

pub use beside::{Beside, Round};
pub use church::{Church, Ending, church_source};
pub use claim::{Claim, Form};
pub use definitions::{Definitions, PRELUDE};
pub use derivation::{Derivation, Step};
pub use exercise::{Answer, Mistake, Verdict, judge};
pub use export::Format;
pub use graph::{Edge, Graph, Vertex};
pub use layout::{Layout, Node, Part, Shape, Substitution};
pub use normalize::{NormalForm, normalize};
pub use parse::parse;
pub use print::Notation;
pub use redex::{Redex, Rule};
pub use reduce::{Options, Reduction, Status, reduce};
pub use strategy::Strategy;
pub use term::{Name, Term};

/// The most nodes that a term may have, with its definitions written out.
pub const MAX_SIZE: usize = 20_000_000;
