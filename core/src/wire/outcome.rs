//! How a call failed.

use alloc::string::String;

use serde::{Deserialize, Serialize};

use crate::model::Usage;
use crate::value::Text;

/// How a call failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failure {
    /// The error's kind. If empty, it is `model_failed`, `tool_failed` or `approval_failed`. A tool
    /// that may have acted, but whose result can't be had, fails with `invalid_result`.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub kind: Text,
    /// The cause, in words. It must hold no key.
    pub message: String,
    /// Whether the same call may well succeed later. The run decides whether to send it again.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub retryable: bool,
    /// How long the server asked to be left alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u64>,
    /// Whether the model had begun to answer, so that the call is charged by estimate.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub partial: bool,
    /// What the provider counted before it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

impl Failure {
    /// A failure that is not worth a retry.
    pub fn new(message: impl Into<String>) -> Self {
        Failure { message: message.into(), ..Failure::default() }
    }
}
