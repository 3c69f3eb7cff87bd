//! Redexa: a typed language for LLM-agent programs, in which running an agent is β-reduction.
//!
//! The crate does no I/O and reads no clock. Each module is one phase, and imports only from the
//! phases listed before it.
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
pub mod diagnostic;
mod order;
pub mod regex;
pub mod source;
pub mod value;

// Syntax.
pub mod syntax;

// Other frameworks' configs, and lints on any program.
#[cfg(feature = "import")]
pub mod import;
pub mod lint;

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

pub use api::{CheckOptions, Checked, Report, check, check_module, compile, prepare};

// Running them.
pub mod handler;
pub mod journal;
pub mod machine;
pub mod run;

// The providers' HTTP formats.
pub mod wire;

// Pictures of programs, and help in writing them.
pub mod assist;
pub mod view;

// The untyped λ-calculus.
#[cfg(feature = "lambda")]
pub mod lambda;
