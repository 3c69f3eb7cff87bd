//! JSON Schema.

/// A compiled schema.
#[derive(Debug)]
pub struct Schema;
