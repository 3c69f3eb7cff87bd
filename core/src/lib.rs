//! Redexa: a typed language for LLM-agent programs, in which running an agent is β-reduction.
//!
//! The crate does no I/O and reads no clock. Each module is one phase, and imports only from the
//! phases listed before it.

#![no_std]

extern crate alloc;

// Text and data.
pub mod diagnostic;
pub mod regex;
pub mod source;
pub mod value;

// Syntax.
pub mod syntax;

// Types and the library.
pub mod library;
pub mod schema;
pub mod types;

// Checked programs.
pub mod behaviour;
pub mod cost;
pub mod model;
pub mod policy;
pub mod program;

// Checking them.
mod api;
pub mod check;

pub use api::{CheckOptions, Checked, Report, check, check_module, compile};

// Running them.
pub mod handler;
pub mod journal;
pub mod machine;
pub mod run;

// The providers' HTTP formats.
pub mod wire;

// Pictures of programs.
pub mod view;

// The untyped λ-calculus.
#[cfg(feature = "lambda")]
pub mod lambda;
