//! Checking outside values against types.

use alloc::string::String;

/// Why a value does not have a type.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// The way to the fault, such as `.items[2].price`; empty for the value itself.
    pub path: String,
    /// What is wrong there.
    pub problem: String,
}
