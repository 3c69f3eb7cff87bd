//! Tests of the language, through the checker and the machine.

mod cases;
#[path = "../support/fixture.rs"]
mod fixture;
mod scale;
mod subtyping;
mod unions;
