//! What the host decides about a run.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cost::{Limits, Price};
use crate::value::Text;

/// The settings that steer a run. They are written in its journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    /// Whether independent branches overlap.
    pub schedule: Schedule,
    /// The most model and tool calls in flight: 64 by default.
    pub concurrency: u32,
    /// The most that the run may spend before it pauses.
    pub budget: Limits,
    /// A spec that the whole run must keep, such as `deny(Email)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<Text>,
    /// The name of the host's model, for the price of agents that name none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Text>,
    /// Prices by model, which take precedence over the table. `None` marks one as unknown.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prices: BTreeMap<Text, Option<Price>>,
    /// The most steps of the machine: 10 million by default.
    pub step_limit: u64,
    /// How many times a call that failed for a passing reason is sent again: 2 by default.
    pub retries: u32,
    /// The most seconds for a tool call, or for the call of an agent that sets no `timeout`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    /// Checks even the clauses that the checker proved, to test the checker.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub check_proved: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            schedule: Schedule::Concurrent,
            concurrency: 64,
            budget: Limits::default(),
            grant: None,
            model: None,
            prices: BTreeMap::new(),
            step_limit: 10_000_000,
            retries: 2,
            timeout: None,
            check_proved: false,
        }
    }
}

/// The order in which branches run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    /// When a branch waits and the next is independent of it, the next starts.
    Concurrent,
    /// Each branch ends before the next starts.
    Sequential,
}
