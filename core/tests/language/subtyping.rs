//! The laws of subtyping, over a seeded pool of small types that are often related.

use fastrand::Rng;
use redexa_core::types::{Field, Note, Parameter, Type};

fn any_type(rng: &mut Rng, depth: u32) -> Type {
    let inner = |rng: &mut Rng| any_type(rng, depth - 1);
    match rng.u8(..if depth == 0 { 10 } else { 24 }) {
        0 => Type::Never,
        1 => Type::Any,
        2 => Type::Unit,
        3 => Type::Int,
        4 => Type::Float,
        5 | 6 => Type::Str,
        7 => Type::Secret,
        8 | 9 => Type::Label(["a", "b"][rng.usize(..2)].into()),
        10 | 11 => Type::list(inner(rng)),
        12 => Type::tuple([inner(rng), inner(rng)]),
        13..=15 => Type::union([inner(rng), inner(rng)]),
        16 => inner(rng).noted(Note::Trusted),
        17 => inner(rng).noted(Note::Alias("Name".into())),
        18 => Type::parameter(Parameter { id: rng.u32(..), name: "T".into(), bound: inner(rng) }),
        _ => {
            let open = rng.bool();
            let field = |name: &str| {
                rng.bool().then(|| Field {
                    name: name.into(),
                    optional: rng.bool(),
                    ty: inner(rng),
                })
            };
            Type::record(["x", "y"].into_iter().filter_map(field), open)
        }
    }
}

fn pool(seed: u64) -> Vec<Type> {
    let mut rng = Rng::with_seed(seed);
    (0..300).map(|index| any_type(&mut rng, 1 + index % 3)).collect()
}

#[test]
fn it_is_reflexive_and_transitive() {
    let types = pool(1);
    // The copies share no node with the originals, so identity does not settle the matter.
    for (ty, copy) in types.iter().zip(pool(1)) {
        assert!(ty.is_subtype(&copy), "{ty:?}");
    }
    let above = |a: &Type| (0..types.len()).filter(|&b| a.is_subtype(&types[b])).collect();
    let above: Vec<Vec<usize>> = types.iter().map(above).collect();
    let mut chains = 0;
    for (a, supertypes) in above.iter().enumerate() {
        for (b, c) in supertypes.iter().flat_map(|&b| above[b].iter().map(move |&c| (b, c))) {
            let holds = supertypes.binary_search(&c).is_ok();
            assert!(holds, "{:?}\n<: {:?}\n<: {:?}", types[a], types[b], types[c]);
            chains += 1;
        }
    }
    assert!(chains > 10_000);
}

#[test]
fn a_supertype_admits_the_values_of_its_subtypes() {
    let types = pool(2);
    for (seed, narrow) in (0..).zip(&types) {
        let value = narrow.sample(seed);
        for wide in types.iter().filter(|wide| narrow.admits(&value) && narrow.is_subtype(wide)) {
            assert!(wide.admits(&value), "{value:?}: {narrow:?} <: {wide:?}");
        }
    }
}

#[test]
fn a_union_is_above_its_members() {
    for pair in pool(3).windows(2) {
        let union = Type::union(pair.iter().cloned());
        assert!(pair.iter().all(|member| member.is_subtype(&union)), "{pair:?}");
    }
}
