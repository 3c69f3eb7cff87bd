//! Printing and parsing undo each other.

use redexa_core::syntax::{parse, print};

use crate::generate::{self, Features};
use crate::{Verdict, ensure, for_all, same};

#[test]
fn printing_then_parsing_gives_the_same_tree() {
    for_all(8, &[], |case| {
        let features = Features { slip: true, ..Features::ALL };
        case.source = generate::program(&mut case.rng, features).source;
        let printed = print(&parse(&case.source, 0).module);
        let (before, after) = (tree(&case.source)?, tree(&printed)?);
        ensure!(before == after, "the tree changed when printed as\n{printed}");
        same("the first and second printing", &printed, &print(&parse(&printed, 0).module))
    });
}

/// The syntax tree as text, without its spans.
fn tree(source: &str) -> Verdict<String> {
    let parsed = parse(source, 0);
    ensure!(parsed.diagnostics.is_empty(), "{:?}, in\n{source}", parsed.diagnostics);
    let text = format!("{:?}", parsed.module);
    let mut parts = text.split("Span {");
    let first = parts.next().into_iter();
    Ok(first.chain(parts.map(|part| part.split_once('}').unwrap().1)).collect())
}
