//! What the folds find.

use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::program::ScopeId;
use crate::source::Span;
use crate::value::Text;

/// Everything that is known of a program before it runs, its type apart.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// What a run may do.
    pub effects: Effects,
    /// The most that a run may cost.
    pub cost: Bound,
    /// A verdict for each clause of each flow's spec.
    pub policies: Vec<Policy>,
    /// Errors, warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
}

/// What a run may do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Effects {
    /// The behaviour in the calculus's notation, cut short if it is long.
    pub notation: String,
    /// The highest level among the escaping actions.
    pub level: Level,
    /// The tags of the actions that can reach the host.
    pub tags: Vec<Text>,
    /// The actions that can reach the host.
    pub escaping: Vec<Text>,
    /// The actions that may be requested, handled or not.
    pub requested: Vec<Text>,
    /// Whether the input and the store decide the result: no model, tool or person has a say.
    pub deterministic: bool,
}

/// How far an effect reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Nothing outside the machine.
    #[default]
    Pure,
    /// The store.
    State,
    /// Tools and people.
    Io,
    /// Models.
    Llm,
}

/// An upper bound on each part of a cost. `None` is unknown or unbounded.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bound {
    /// Model calls, repairs included.
    pub calls: Option<u64>,
    /// Tokens, in and out.
    pub tokens: Option<u64>,
    /// Tokens in.
    pub input_tokens: Option<u64>,
    /// Tokens out.
    pub output_tokens: Option<u64>,
    /// Dollars.
    pub usd: Option<f64>,
    /// Dollars for the tokens in.
    pub input_usd: Option<f64>,
    /// Dollars for the tokens out.
    pub output_usd: Option<f64>,
    /// Seconds spent waiting for models and tools, under any schedule.
    pub seconds: Option<f64>,
    /// Each agent's share of the costliest path, before any `limit`, largest first.
    pub breakdown: Vec<Stage>,
}

/// One agent's share of a bound.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stage {
    /// The agent.
    pub agent: Text,
    /// Its model, if that is known.
    pub model: Option<Text>,
    /// Its calls.
    pub calls: Option<u64>,
    /// Its tokens.
    pub tokens: Option<u64>,
    /// Its dollars.
    pub usd: Option<f64>,
}

/// One clause of one flow's spec.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Policy {
    /// The clause, as it is written.
    pub clause: Text,
    /// Whether it holds.
    pub verdict: Verdict,
    /// The flow.
    pub flow: Text,
    /// For a violation, the actions on a shortest path to it; only the last ones of a long path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Text>,
    /// The flow's scope, and the clause's index in it.
    #[serde(skip)]
    pub place: (ScopeId, usize),
    /// What the clause asks.
    #[serde(skip)]
    pub rule: crate::policy::Rule,
    /// Where the clause is written.
    #[serde(skip)]
    pub span: Span,
}

/// Whether a clause holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It holds on every run, and needs no check.
    Proved,
    /// It depends on data or on a model's choice, so it is checked before each action.
    Residual,
    /// A path that is written in the program breaks it.
    Violated,
}
