//! Subtyping is a preorder that agrees with values, and types survive JSON Schema.

use fastrand::Rng;
use redexa_core::schema::Schema;
use redexa_core::types::{BehaviourId, Field, Function, Note, Type};

use crate::{ensure, for_all};

#[test]
fn subtyping_is_reflexive_transitive_and_true_of_values() {
    for_all(1, &["chain"], |case| {
        // Unrelated types are seldom subtypes, so these are variations on one.
        let (seed, functions) = (case.rng.u64(..), case.rng.u8(..4) == 0);
        let make = |changes: &mut Rng| {
            let mut maker = Maker { plan: Rng::with_seed(seed), changes, secrets: true };
            if functions { maker.function() } else { maker.data(3) }
        };
        let twins = [(); 2].map(|()| make(&mut Rng::with_seed(seed)));
        ensure!(twins[0].is_subtype(&twins[1]), "{} is no subtype of itself", twins[0]);
        let types = [(); 7].map(|()| make(&mut case.rng));
        let below = types.each_ref().map(|a| types.each_ref().map(|b| a.is_subtype(b)));
        for (i, j) in (0..7).flat_map(|i| (0..7).map(move |j| (i, j))).filter(|&(i, j)| below[i][j])
        {
            let (a, b) = (&types[i], &types[j]);
            for (k, c) in types.iter().enumerate().filter(|(k, _)| below[j][*k]) {
                ensure!(below[i][k], "{a} <: {b} <: {c}, but the first is no subtype of the last");
                case.note("chain", !below[j][i] && !below[k][j]);
            }
            let value = a.sample(case.rng.u64(..));
            ensure!(
                !a.admits(&value) || b.admits(&value),
                "{a} <: {b}, but not for {}",
                value.to_json()
            );
        }
        Ok(())
    });
}

#[test]
fn a_type_agrees_with_its_samples_and_its_schema() {
    for_all(2, &["refused"], |case| {
        let seed = case.rng.u64(..);
        let [ty, near] = [(); 2].map(|()| {
            Maker { plan: Rng::with_seed(seed), changes: &mut case.rng, secrets: false }.data(3)
        });
        case.source = ty.to_string();
        let source = ty.to_schema();
        let schema = Schema::new(&source).map_err(|error| error.to_string())?;
        let back = Type::from_schema(&source).map_err(|error| error.to_string())?;
        let own = ty.sample(seed);
        ensure!(ty.admits(&own) && back.admits(&own), "its sample {} is refused", own.to_json());
        let drawn = back.sample(seed);
        ensure!(ty.admits(&drawn), "its schema's sample {} is refused", drawn.to_json());
        let other = near.sample(seed);
        match ty.conform(other.clone()) {
            Ok(value) => {
                let fits = ty.admits(&value) && schema.validate(&value).is_ok();
                ensure!(
                    fits,
                    "{} conforms as {}, which does not fit",
                    other.to_json(),
                    value.to_json()
                );
            }
            Err(why) => {
                case.note("refused", true);
                let fits = ty.admits(&other) || schema.validate(&other).is_ok();
                ensure!(!fits, "{} fits, but does not conform: {why}", other.to_json());
            }
        }
        Ok(())
    });
}

/// Makes a type whose outline comes from `plan`, with small differences from `changes`.
struct Maker<'a> {
    plan: Rng,
    changes: &'a mut Rng,
    secrets: bool,
}

impl Maker<'_> {
    fn function(&mut self) -> Type {
        let (params, output) = (vec![self.data(2)], self.data(2));
        let behaviour = BehaviourId::default();
        Type::function(Function {
            generics: Vec::new(),
            params: params.into(),
            output,
            behaviour,
            row: None,
            passes: true,
        })
    }

    fn data(&mut self, depth: u32) -> Type {
        let label = |text: &str| Type::Label(text.into());
        let ty = match self.plan.u8(..if depth == 0 { 3 } else { 9 }) {
            0 => self.among([Type::Int, Type::Float]),
            1 => self.among([label("a"), Type::union([label("a"), label("b")]), Type::Str]),
            2 if self.secrets && self.plan.bool() => Type::Secret,
            2 => self.among([Type::Unit, Type::Bool]),
            3 => Type::list(self.data(depth - 1)),
            4 => {
                let items = [self.data(depth - 1), self.data(depth - 1)];
                self.among([Type::tuple(items.clone()), Type::list(Type::union(items))])
            }
            5 | 6 => {
                let members = [self.data(depth - 1), self.data(depth - 1)];
                self.among([members[0].clone(), Type::union(members)])
            }
            _ => {
                let fields = ["a", "b"].map(|name| {
                    let (ty, form) = (self.data(depth - 1), self.changes.u8(..5));
                    (form > 0).then(|| Field { name: name.into(), optional: form == 1, ty })
                });
                Type::record(fields.into_iter().flatten(), self.changes.bool())
            }
        };
        match self.changes.u8(..24) {
            0 => Type::Any,
            1 if self.secrets => Type::Never,
            2 | 3 => ty.noted(Note::Trusted),
            4 => ty.noted(Note::Alias("Name".into())),
            _ => ty,
        }
    }

    fn among<const N: usize>(&mut self, choices: [Type; N]) -> Type {
        choices[self.changes.usize(..N)].clone()
    }
}
