//! What runs cost, and the limits on it.

mod price;

use serde::{Deserialize, Serialize};

pub use price::{Price, price};

/// An amount of money in picodollars, so that a token's price is a whole number.
pub type Picodollars = u64;

/// The most that a scope or a run may spend. `None` sets no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Model calls, repairs included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// Tokens, in and out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    /// Dollars.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usd: Option<f64>,
    /// Seconds, leaving pauses out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
}
