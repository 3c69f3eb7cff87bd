//! The parts of the playground that need no browser, so that they are tested natively.

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]

pub mod course;
pub mod draft;
pub mod input;
pub mod key;
pub mod link;
pub mod reply;
pub mod script;

/// The file name and text of each program in `static/examples`.
pub const EXAMPLES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));
