//! Terms that each show one thing.

use redexa_core::lambda::Strategy::{self, Need, Normal, Value};

/// The term that the lab opens with.
pub const WELCOME: &str = "(λf x. f (f x)) (λn. n n) a";

/// Each example's title, the strategy that makes its point, and its source.
pub const EXAMPLES: &[(&str, Strategy, &str)] = &[
    ("Apply a function twice", Normal, WELCOME),
    ("Avoid a capture", Normal, "-- The free y must not fall under λy.\n(λx y. x y) y z"),
    ("Paths part and meet", Normal, "-- See the graph.\n(λx. f x x) ((λy. y) a)"),
    ("Booleans", Normal, "and true (not true)"),
    ("Two plus three", Normal, "add 2 3"),
    ("Pairs and lists", Normal, "head (tail (cons a (cons b nil)))"),
    ("S K K is the identity", Normal, "S K K"),
    ("A term that never ends", Normal, "(λx. x x) (λx. x x)"),
    ("The order matters", Normal, "-- Compare: only a lazy strategy ends.\n(λx y. y) Ω a"),
    ("Share the work", Need, "-- Both copies reduce at once.\n(λx. x x) ((λy. y) (λz. z))"),
    ("Arguments first", Value, "(λx y. x) (λa. a) ((λb. b) (λc. c))"),
    ("Factorial by Y", Normal, "fac = Y (λr n. if (iszero n) 1 (mul n (r (pred n))))\nfac 3"),
];
