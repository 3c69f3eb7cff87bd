//! The untyped λ-calculus.

#![cfg(test)]

mod beside;
mod church;
mod depth;
mod lab;
mod properties;
mod reduction;
mod syntax;

use redexa_core::lambda::{NormalForm, Status, Term, normalize, parse};

fn term(text: &str) -> Term {
    parse(text).unwrap_or_else(|error| panic!("{text}: {}", error.message))
}

fn normal(term: &Term) -> Result<NormalForm, Status> {
    normalize(term, NormalForm::LIMITS.fuel, NormalForm::LIMITS.max_size)
}
