//! Properties of the checker and the machine, tested on generated programs.
//!
//! `REDEXA_PROGRAMS` sets how many programs the main properties get, and `REDEXA_SEED` the seed
//! of the first. A failure shows the shortest program that failed, with its seed.

mod generate;
mod host;
mod journal;
mod laws;
mod policy;
mod reference;
mod soundness;
mod subtyping;
mod syntax;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use redexa_core::program::Program;
use redexa_core::{CheckOptions, Checked};

/// Why a property fails on a case.
type Verdict<T = ()> = Result<T, String>;

/// One case of a property.
struct Case {
    rng: Rng,
    /// What to show if it fails.
    source: String,
    /// Which of the situations that the property is about came up.
    seen: Vec<&'static str>,
}

impl Case {
    /// Checks a program, which may be rejected.
    fn check(&mut self, source: &str) -> Checked {
        self.source = source.into();
        redexa_core::check(source.into(), &CheckOptions::default())
    }

    /// Checks a program that must be accepted.
    fn compile(&mut self, source: &str) -> Verdict<Arc<Program>> {
        accepted(&self.check(source))
    }

    fn note(&mut self, situation: &'static str, arose: bool) {
        self.seen.extend(arose.then_some(situation));
    }
}

fn accepted(checked: &Checked) -> Verdict<Arc<Program>> {
    let errors = checked
        .diagnostics
        .iter()
        .map(|it| format!("{} at {}: {}\n", it.code, it.span.start, it.message));
    checked
        .program
        .clone()
        .ok_or_else(|| format!("it is rejected:\n{}", errors.collect::<String>()))
}

/// Tests a property on one in `share` of the cases. Each of the `situations` must come up, so that
/// the property cannot hold for want of anything to say.
fn for_all(share: u64, situations: &[&str], property: impl Fn(&mut Case) -> Verdict) {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, count) = (setting("REDEXA_SEED", 0), setting("REDEXA_PROGRAMS", 2000_u64));
    let mut unseen = situations.to_vec();
    let mut failures = Vec::new();
    for seed in first..first + count.div_ceil(share) {
        let mut case = Case { rng: Rng::with_seed(seed), source: String::new(), seen: Vec::new() };
        let verdict = catch_unwind(AssertUnwindSafe(|| property(&mut case)));
        unseen.retain(|situation| !case.seen.contains(situation));
        if let Err(reason) = verdict.unwrap_or_else(|_| Err("it panicked".into())) {
            failures.push((case.source, seed, reason));
        }
        if failures.len() == 100 {
            break;
        }
    }
    if let Some((source, seed, reason)) = failures.iter().min_by_key(|failure| failure.0.len()) {
        panic!("{} failed; with REDEXA_SEED={seed}:\n\n{source}\n\n{reason}", failures.len());
    }
    assert!(count < 2000 || unseen.is_empty(), "these never came up: {unseen:?}");
}

/// Fails the case, with a message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use ensure;

fn same<T: PartialEq + std::fmt::Debug>(what: &str, left: T, right: T) -> Verdict {
    ensure!(left == right, "{what} differ:\n{left:?}\n{right:?}");
    Ok(())
}
