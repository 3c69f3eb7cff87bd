//! Depth must never reach the native stack, so these run on a small one.

use std::thread;

use redexa_core::lambda::{Definitions, Derivation, Notation, Options, Status, Strategy, reduce};

use crate::{normal, term};

const DEPTH: usize = 10_000;

fn on_a_small_stack(test: fn()) {
    thread::Builder::new().stack_size(128 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_terms_parse_reduce_print_and_drop() {
    on_a_small_stack(|| {
        for source in [
            format!("{}I a{}", "f (".repeat(DEPTH), ")".repeat(DEPTH)),
            format!("{}I a", "λx. ".repeat(DEPTH)),
            format!("I f{}", " a".repeat(DEPTH)),
            format!("{}a{}", "I (".repeat(DEPTH), ")".repeat(DEPTH)),
            format!("{}x", "let x = x in ".repeat(DEPTH)),
            (0..DEPTH).map(|n| format!("d{} = d{n}\n", n + 1)).collect::<String>()
                + &format!("I d{DEPTH}"),
        ] {
            let deep = term(&source);
            let expected = normal(&deep).unwrap().term();
            for strategy in Strategy::ALL {
                let reduced = reduce(&deep, strategy.into());
                assert_eq!(reduced.status, Status::Normal);
                assert!(reduce(&reduced.term, Options::default()).term == expected);
            }
            assert!(term(&deep.expanded().to_string()) == deep);
            assert!(Definitions::prelude().fold(&deep) == deep);
            assert!(!deep.layout(Notation::DeBruijn, usize::MAX).nodes.is_empty());
            let mut derivation = Derivation::new(deep, Options::default());
            assert_eq!(derivation.advance(), Ok(()));
            assert!(derivation.explain(0).is_some());
        }
    });
}

#[test]
fn a_large_numeral_normalises() {
    on_a_small_stack(|| {
        let text = normal(&term("mul 500 400")).unwrap().text();
        assert_eq!(text.matches('(').count(), 199_999);
    });
}
