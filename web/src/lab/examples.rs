//! Terms that each show one thing.

use redexa_core::lambda::Strategy::{self, Need, Normal, Value};
use redexa_web_core::course::Lesson;
use redexa_web_core::draft::TermDraft;

use crate::shelf::{Entry, Shelf};

/// The term that the lab opens with.
const WELCOME: &str = "(λf x. f (f x)) (λn. n n) a";

/// Each example's title, the strategy that makes its point, and its source.
const EXAMPLES: &[(&str, Strategy, &str)] = &[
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

/// The user's terms, or else a lesson's one.
pub fn shelf(lesson: Option<&Lesson>) -> Shelf<TermDraft> {
    let entry = |id, title, strategy, text: &str| {
        Entry::new(id, title, Some(TermDraft { text: text.into(), strategy, eta: false }))
    };
    if let Some(Lesson { id, title, strategy, start, .. }) = lesson {
        return Shelf::new("lesson", vec![entry(id, title, *strategy, start)]);
    }
    let examples =
        EXAMPLES.iter().map(|&(title, strategy, text)| entry(title, title, strategy, text));
    let own = entry("own", "Your own term", Normal, WELCOME);
    Shelf::new("term", [own].into_iter().chain(examples).collect())
}
