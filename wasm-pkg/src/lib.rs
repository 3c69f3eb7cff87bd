//! Redexa for JavaScript hosts: the bindings behind the npm package, and the fetch handler.
//!
//! Nothing here decides anything about a program. It forwards to `redexa-core`.

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]

#[cfg(feature = "exports")]
pub mod exports;
pub mod fetch;
