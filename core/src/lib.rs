//! Redexa: a typed language for LLM-agent programs, in which running an agent is β-reduction.
//!
//! The crate does no I/O and reads no clock. Each module is one phase, and imports only from the
//! phases listed before it.

#![no_std]

extern crate alloc;

// Text and data.
pub mod diagnostic;
pub mod source;

// The untyped λ-calculus.
#[cfg(feature = "lambda")]
pub mod lambda;
