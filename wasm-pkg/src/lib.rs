//! Redexa for JavaScript hosts: the bindings behind the npm package, and the fetch handler.
//!
//! Nothing here decides anything about a program. It forwards to `redexa-core`.

#[cfg(feature = "exports")]
pub mod exports;
pub mod fetch;
