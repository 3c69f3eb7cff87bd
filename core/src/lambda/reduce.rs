//! Counted reduction to the end, keeping no history.

use alloc::format;
use alloc::string::String;

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::MAX_SIZE;
use super::strategy::{Found, Strategy, Walk};
use super::term::{Kind, Term};
use super::zipper::Frame;

/// How to reduce.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// Which redex comes next.
    pub strategy: Strategy,
    /// Whether `λx. M x` also reduces, to `M`. A weak strategy does this only to the whole term.
    pub eta: bool,
    /// The most steps to take.
    pub fuel: usize,
    /// The most nodes that the term may grow to.
    pub max_size: usize,
}

impl Default for Options {
    fn default() -> Self {
        Options { strategy: Strategy::Normal, eta: false, fuel: 1_000_000, max_size: 10_000_000 }
    }
}

impl From<Strategy> for Options {
    fn from(strategy: Strategy) -> Self {
        Options { strategy, ..Options::default() }
    }
}

/// Why reduction stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The strategy has no step left. A weak strategy may leave redexes that it never visits.
    Normal,
    /// The term came back to an earlier form, so it would go on forever.
    Cycle,
    /// The steps allowed were used up.
    Fuel,
    /// The next step would pass the size limit.
    Size,
}

impl Status {
    /// Says what happened, as a lowercase fragment.
    pub fn describe(self, options: &Options) -> String {
        match self {
            Status::Normal => String::from(match options.strategy {
                Strategy::Normal | Strategy::Applicative => "normal form",
                Strategy::Value => "weak normal form",
                Strategy::Name | Strategy::Need => "weak head normal form",
            }),
            Status::Cycle => "a cycle: the term reduces back to itself".into(),
            Status::Fuel => format!("out of fuel: the limit is {} steps", options.fuel),
            Status::Size => format!("too large: the size limit is {} nodes", options.max_size),
        }
    }
}

/// Where reduction got to.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduction {
    /// The last term.
    pub term: Term,
    /// The β- and η-steps taken. Renaming and unfolding are free.
    pub steps: usize,
    /// Why it stopped.
    pub status: Status,
}

/// Reduces step by step, by real substitution, until the strategy or a limit stops it.
pub fn reduce(term: &Term, options: Options) -> Reduction {
    let Options { strategy, eta, fuel, .. } = options;
    let max_size = options.max_size.min(MAX_SIZE);
    // Normal order never removes a binder that it has gone under, unless by η.
    let pin = strategy == Strategy::Normal && !eta;
    let mut walk = Walk::new(term, strategy, eta);
    let mut cycles = Cycles::default();
    let mut steps = 0;
    let status = loop {
        let Some(found) = walk.next() else { break Status::Normal };
        let focus = &walk.zipper.focus;
        let (redex, contractum) = match (&found, focus.kind()) {
            (Found::Beta(argument), Kind::Lambda(_, body)) => {
                let redex = focus.size().saturating_add(argument.size()).saturating_add(1);
                let contractum = match strategy {
                    _ if pin => Some(body.substitute_pinned(argument, walk.binders)),
                    Strategy::Need => body.substitute(&Term::shared(argument.clone()), max_size),
                    _ => body.substitute(argument, max_size),
                };
                (redex, contractum)
            }
            (Found::Eta, _) => (focus.size(), focus.eta_contractum()),
            _ => {
                walk.zipper.focus = focus.exposed();
                continue;
            }
        };
        let rest = walk.size.saturating_sub(redex);
        let stop = match contractum {
            _ if cycles.repeats(&mut walk, &found, steps) => Status::Cycle,
            _ if steps == fuel => Status::Fuel,
            Some(contractum) if rest.saturating_add(contractum.size()) <= max_size => {
                walk.size = rest + contractum.size();
                walk.zipper.focus = contractum;
                steps += 1;
                continue;
            }
            _ => Status::Size,
        };
        walk.restore(&found);
        break stop;
    };
    let term = walk.zipper.term();
    // Under call-by-need, copies grow unseen when the argument that they share is reduced.
    let overgrown = strategy == Strategy::Need && term.size() > max_size;
    Reduction { term, steps, status: if overgrown { Status::Size } else { status } }
}

/// Finds a repeated term: at once early on, and later by Brent's method, which remembers the
/// term at each power of two.
#[derive(Default)]
struct Cycles {
    seen: HashSet<Term>,
    /// The size and redex of the last term remembered, to rule out most others at no cost.
    mark: (usize, u32, u32),
}

impl Cycles {
    const EARLY_STEPS: usize = 128;
    const EARLY_SIZE: usize = 4096;

    fn repeats(&mut self, walk: &mut Walk, found: &Found, steps: usize) -> bool {
        let argument = if let Found::Beta(argument) = found { Some(argument) } else { None };
        let mark =
            (walk.size, walk.zipper.focus.fingerprint(), argument.map_or(0, Term::fingerprint));
        let remember =
            steps.is_power_of_two() || steps < Self::EARLY_STEPS && walk.size < Self::EARLY_SIZE;
        if !remember && mark != self.mark {
            return false;
        }
        let depth = walk.zipper.frames.len();
        walk.zipper.frames.extend(argument.cloned().map(Frame::Function));
        let term = walk.zipper.term();
        walk.zipper.frames.truncate(depth);
        if term.size() > MAX_SIZE {
            return false;
        } else if !remember {
            return self.seen.contains(&term);
        }
        self.mark = mark;
        !self.seen.insert(term)
    }
}
