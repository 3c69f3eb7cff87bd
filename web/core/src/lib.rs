//! The parts of the playground that need no browser, so that they are tested natively.

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]

pub mod draft;
pub mod link;
