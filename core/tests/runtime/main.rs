//! The machine, runs and journals, driven by hand so that each test chooses the order of replies.

mod agents;
mod branches;
mod budgets;
mod drivers;
mod durable;
mod host;
mod limits;
mod machine;
