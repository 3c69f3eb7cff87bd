//! Tests of the parser, the printer, the formatter and the rendering of diagnostics.

mod diagnostics;
#[path = "../support/fixture.rs"]
mod fixture;
mod parsing;
mod printing;

use redexa_core::syntax::parse;

/// A program that uses every form of the grammar.
const TOUR: &str = include_str!("fixtures/tour.rdx");

/// The tree of a text that must parse, without its spans.
fn tree(text: &str) -> String {
    let parsed = parse(text, 0);
    assert!(parsed.diagnostics.is_empty(), "{text}\n{:?}", parsed.diagnostics);
    let shown = format!("{:?}", parsed.module);
    let after_span = |(at, part): (usize, &str)| match at {
        0 => part.to_owned(),
        _ => part.split_once('}').map_or("", |(_, rest)| rest).to_owned(),
    };
    shown.split("span: Span {").enumerate().map(after_span).collect()
}
