//! Redexa: a typed language for LLM-agent programs, in which running an agent is β-reduction.
//!
//! The crate does no I/O and reads no clock. Its modules are listed in phases, and each imports only
//! from the phases before its own.
//!
//! ```
//! use redexa_core::handler::{Handler, drive};
//! use redexa_core::model::{ModelReply, ModelRequest};
//! use redexa_core::run::{Failure, Run, Secrets, Settings, Start, plan};
//!
//! struct Shout;
//!
//! impl Handler for Shout {
//!     async fn model(&self, request: &ModelRequest) -> Result<ModelReply, Failure> {
//!         Ok(request.user.to_uppercase().as_str().into())
//!     }
//! }
//!
//! # futures_util::FutureExt::now_or_never(async {
//! let program = redexa_core::compile("agent a {} let main = Pair(a, Id)".into()).unwrap();
//! let start = Start { input: "hi".into(), id: "run-1".into(), ..Start::default() };
//! let mut run = Run::start(plan(program, Settings::default()).unwrap(), start).unwrap();
//! let outcome = drive(&mut run, &Shout, &Secrets::default()).await.unwrap();
//! assert_eq!(outcome.value.unwrap().to_json(), r#"["HI","hi"]"#);
//! # }).unwrap();
//! ```

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]
#![no_std]

extern crate alloc;

// Text and data.
mod order;
pub mod regex;
pub mod source;
pub mod value;

// What is said of them, and done with them.
pub mod cost;
pub mod diagnostic;
pub mod library;
pub mod schema;

// Syntax and types.
pub mod syntax;
pub mod types;

// Lints on a syntax tree, and the form of a checked program.
pub mod lint;
pub mod program;

// Other frameworks' configs, models' requests, and specs.
#[cfg(feature = "import")]
pub mod import;
pub mod model;
pub mod policy;

// What a program may do, and what it does.
pub mod behaviour;
pub mod machine;

// Checking a program, and recording its run.
pub mod check;
pub mod journal;

// The ways in.
mod api;
pub mod run;

// What is built on those: editor help, hosts, the λ-calculus, pictures, and providers' formats.
pub mod assist;
pub mod handler;
#[cfg(feature = "lambda")]
pub mod lambda;
pub mod view;
pub mod wire;

pub use api::{CheckOptions, Checked, Report, check, compile, prepare};
