//! Trace specs: reading them into clauses, and the monitors that keep those.

mod monitor;
mod resolve;

pub use monitor::{Gate, Monitor, Request};
pub use resolve::clauses;
pub(crate) use resolve::{cycles, impostor, patterns};

pub use crate::program::spec::{Clause, Pattern, Rule};
pub(crate) use crate::program::spec::{Step, Truth};
