//! Cost, and budgets that are kept by reserving each call's worst case.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;

use crate::cost::{Limits, Picodollars};
use crate::value::Value;

const PICODOLLARS_PER_DOLLAR: f64 = 1e12;

/// What has been spent. No part of it ever decreases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Model calls, repairs included.
    pub calls: u64,
    /// Tokens sent.
    pub input_tokens: u64,
    /// Tokens received.
    pub output_tokens: u64,
    /// The money spent on models with a known price.
    pub picodollars: Picodollars,
    /// Milliseconds, leaving pauses out.
    pub millis: u64,
    /// The number of calls whose price is unknown.
    pub unpriced: u32,
    /// The number of calls whose usage was missing, and so was estimated.
    pub estimated: u32,
    /// The number of calls that reported more than was reserved for them. They are charged in full.
    pub overspent: u32,
}

impl Cost {
    /// Tokens, in and out.
    pub fn tokens(&self) -> u64 {
        self.input_tokens + self.output_tokens
    }

    /// Dollars, unless a price is unknown.
    pub fn usd(&self) -> Option<f64> {
        (self.unpriced == 0).then(|| self.picodollars as f64 / PICODOLLARS_PER_DOLLAR)
    }

    /// Seconds, leaving pauses out.
    pub fn seconds(&self) -> f64 {
        self.millis as f64 / 1e3
    }

    pub(super) fn since(&self, before: &Cost) -> Cost {
        Cost {
            calls: self.calls - before.calls,
            input_tokens: self.input_tokens - before.input_tokens,
            output_tokens: self.output_tokens - before.output_tokens,
            picodollars: self.picodollars - before.picodollars,
            millis: self.millis - before.millis,
            unpriced: self.unpriced - before.unpriced,
            estimated: self.estimated - before.estimated,
            overspent: self.overspent - before.overspent,
        }
    }
}

impl Serialize for Cost {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Shown {
            /// Model calls, repairs included.
            calls: u64,
            /// Tokens, in and out.
            tokens: u64,
            /// Tokens sent.
            input_tokens: u64,
            /// Tokens received.
            output_tokens: u64,
            /// Dollars, or `None` if a model that was called has no known price.
            usd: Option<f64>,
            /// Seconds, leaving pauses out.
            seconds: f64,
            /// Whether some tokens were estimated, because a model reported none.
            estimated: bool,
            /// Whether a model reported more than was reserved for its call.
            overspent: bool,
        }
        let shown = Shown {
            calls: self.calls,
            tokens: self.tokens(),
            input_tokens: self.input_tokens,
            output_tokens: self.output_tokens,
            usd: self.usd(),
            seconds: self.seconds(),
            estimated: self.estimated > 0,
            overspent: self.overspent > 0,
        };
        shown.serialize(serializer)
    }
}

/// Calls, tokens and picodollars.
pub(super) type Spend = [u64; 3];

pub(super) fn millis(seconds: f64) -> u64 {
    (seconds * 1e3 + 0.5) as u64
}

/// The budget of one scope.
#[derive(Clone, Debug)]
pub(super) struct Account {
    /// `u64::MAX` sets no limit.
    limit: Spend,
    spent: Spend,
    reserved: Spend,
    /// When its seconds run out, on the run's clock.
    pub deadline: Option<u64>,
    /// Whether any limit is set.
    pub is_limited: bool,
}

impl Account {
    pub fn new(limits: &Limits, now: u64) -> Self {
        let mut account = Account {
            limit: [u64::MAX; 3],
            spent: [0; 3],
            reserved: [0; 3],
            deadline: None,
            is_limited: false,
        };
        account.set(limits, now);
        account
    }

    /// Replaces the limits that are given. Seconds count from `start`.
    pub fn set(&mut self, limits: &Limits, start: u64) {
        let money = limits.usd.map(|usd| (usd * PICODOLLARS_PER_DOLLAR + 0.5) as u64);
        for (limit, given) in self.limit.iter_mut().zip([limits.calls, limits.tokens, money]) {
            *limit = given.unwrap_or(*limit);
        }
        self.deadline =
            limits.seconds.map(|seconds| start.saturating_add(millis(seconds))).or(self.deadline);
        self.is_limited = self.limit != [u64::MAX; 3] || self.deadline.is_some();
    }

    /// The first part of the budget that has no room for `need`.
    pub fn lacks(&self, need: Spend) -> Option<usize> {
        let total = |part: usize| {
            self.spent[part].saturating_add(self.reserved[part]).saturating_add(need[part])
        };
        (0..3).find(|part| total(*part) > self.limit[*part])
    }

    /// Whether a call in flight may yet give some room back.
    pub fn has_reservations(&self) -> bool {
        self.reserved[0] > 0
    }

    pub fn reserve(&mut self, need: Spend) {
        (0..3)
            .for_each(|part| self.reserved[part] = self.reserved[part].saturating_add(need[part]));
    }

    pub fn settle(&mut self, reserved: Spend, used: Spend) {
        for part in 0..3 {
            self.reserved[part] = self.reserved[part].saturating_sub(reserved[part]);
            self.spent[part] = self.spent[part].saturating_add(used[part]);
        }
    }

    /// Why a call that needs `need` does not fit that part of the budget.
    pub fn shortfall(&self, part: usize, need: Spend) -> String {
        let [limit, spent, need] =
            [self.limit, self.spent, need].map(|spend| amount(part, spend[part]));
        format!("its limit is {limit}: it has spent {spent}, and the next call may need {need}")
    }

    /// What is left, in words.
    pub fn left(&self, now: u64) -> Option<String> {
        let limited = (0..3).filter(|part| self.limit[*part] != u64::MAX);
        let mut left: Vec<_> = limited
            .map(|part| amount(part, self.limit[part].saturating_sub(self.spent[part])))
            .collect();
        left.extend(
            self.deadline.map(|deadline| format!("{} s", deadline.saturating_sub(now) / 1000)),
        );
        (!left.is_empty()).then(|| format!("{} left", left.join(", ")))
    }
}

fn amount(part: usize, count: u64) -> String {
    match (part, count) {
        (0, 1) => "1 call".into(),
        (0, _) => format!("{count} calls"),
        (1, _) => format!("{count} tokens"),
        _ => format!("{} usd", Value::Float(count as f64 / PICODOLLARS_PER_DOLLAR).to_json()),
    }
}
