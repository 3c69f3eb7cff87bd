//! Sets of paths through a behaviour, as one clause sees them.
//!
//! Each clause is a counter that must stay low: requests that it charges raise it, and guards,
//! approvals and sequels lower it. A path takes the counter from `x` to `max(x + add, floor)`. Such
//! functions are closed under composition and maximum, so two numbers give the worst of any set of
//! paths, however many there are.

use alloc::vec;
use alloc::vec::Vec;

use super::graph::{Behaviour, Label};

/// A count too large to come back from.
pub(super) const UNBOUNDED: i64 = 1 << 61;

/// What a path does to the counter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shift {
    add: i64,
    floor: i64,
}

impl Shift {
    /// Lowers the counter, unless it is at zero.
    pub const PAY: Shift = Shift { add: -1, floor: 0 };

    pub const fn by(add: i64) -> Shift {
        Shift { add, floor: -UNBOUNDED }
    }

    /// The counter after the path, from zero.
    pub fn end(self) -> i64 {
        self.add.max(self.floor)
    }

    pub fn then(self, next: Shift) -> Shift {
        let floor = if self.floor == -UNBOUNDED { self.floor } else { sum(self.floor, next.add) };
        Shift { add: sum(self.add, next.add), floor: floor.max(next.floor) }
    }

    /// The worst interleaving: each side's worst ending comes last.
    fn beside(self, other: Shift) -> Shift {
        let floored = self.floor.max(other.floor) > -UNBOUNDED;
        let floor = if floored { sum(self.end().max(0), other.end().max(0)) } else { -UNBOUNDED };
        Shift { add: sum(self.add, other.add), floor }
    }
}

fn sum(a: i64, b: i64) -> i64 {
    if a.max(b) == UNBOUNDED { UNBOUNDED } else { (a + b).clamp(-UNBOUNDED, UNBOUNDED) }
}

/// A set of paths. The default is the empty set.
pub(super) trait Paths: Clone + Default + PartialEq {
    /// One path, of this request or of none.
    fn one(shift: Shift, request: Option<Behaviour>) -> Self;
    /// The paths of both sets.
    fn or(&self, other: &Self) -> Self;
    /// Each path of one set joined to each of the other.
    fn join(&self, other: &Self, how: impl Fn(Shift, Shift) -> Shift) -> Self;

    fn stay() -> Self {
        Self::one(Shift::by(0), None)
    }

    fn then(&self, next: &Self) -> Self {
        self.join(next, Shift::then)
    }

    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Only the worst that the paths do, which decides a verdict.
impl Paths for Option<Shift> {
    fn one(shift: Shift, _: Option<Behaviour>) -> Self {
        Some(shift)
    }

    fn or(&self, other: &Self) -> Self {
        let worst =
            |a: Shift, b: Shift| Shift { add: a.add.max(b.add), floor: a.floor.max(b.floor) };
        self.join(other, worst).or(*self).or(*other)
    }

    fn join(&self, other: &Self, how: impl Fn(Shift, Shift) -> Shift) -> Self {
        Some(how((*self)?, (*other)?))
    }
}

/// How many of a path's last requests are kept.
const SHOWN: usize = 10;
/// How many paths a set keeps besides its worst. It bounds the work, and past it a witness is
/// still a real violation but may not be the shortest.
const KEPT: usize = 24;

/// A path, to show the user.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Witness {
    pub shift: Shift,
    pub length: u64,
    /// Its last requests, latest first.
    last: [Behaviour; SHOWN],
}

impl Witness {
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = Behaviour> + ExactSizeIterator {
        self.last.into_iter().take(self.length.min(SHOWN as u64) as usize).rev()
    }
}

/// The paths that no other is both as short and as bad as, shortest first.
impl Paths for Vec<Witness> {
    fn one(shift: Shift, request: Option<Behaviour>) -> Self {
        let last = [request.unwrap_or_default(); SHOWN];
        vec![Witness { shift, length: request.is_some().into(), last }]
    }

    fn or(&self, other: &Self) -> Self {
        frontier([&self[..], other].concat())
    }

    fn join(&self, other: &Self, how: impl Fn(Shift, Shift) -> Shift) -> Self {
        let join = |a: &Witness, b: &Witness| {
            let mut last = b.last;
            let own = b.requests().len();
            last[own..].copy_from_slice(&a.last[..SHOWN - own]);
            Witness {
                shift: how(a.shift, b.shift),
                length: a.length.saturating_add(b.length),
                last,
            }
        };
        frontier(self.iter().flat_map(|a| other.iter().map(|b| join(a, b))).collect())
    }
}

fn frontier(mut paths: Vec<Witness>) -> Vec<Witness> {
    crate::order::sort_by_key(&mut paths, |path| (path.length, -path.shift.add, -path.shift.floor));
    let most = |part: fn(&Shift) -> i64| paths.iter().map(|path| part(&path.shift)).max();
    let (add, floor) = (most(|shift| shift.add), most(|shift| shift.floor));
    let mut kept: Vec<Witness> = Vec::new();
    for path in paths {
        let Shift { add: a, floor: f } = path.shift;
        let is_first_worst = |worst: Option<i64>, part: fn(&Shift) -> i64| {
            worst == Some(part(&path.shift)) && kept.iter().all(|k| Some(part(&k.shift)) < worst)
        };
        let is_new = kept.iter().all(|other| other.shift.add < a || other.shift.floor < f);
        if is_new && kept.len() < KEPT
            || is_first_worst(add, |shift| shift.add)
            || is_first_worst(floor, |shift| shift.floor)
        {
            kept.push(path);
        }
    }
    kept
}

/// A way out of a behaviour, other than returning or failing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump {
    /// `finish`, on its way out of its arm.
    Finish,
    /// An arm has finished its `handle`.
    Leave(Label),
    /// An arm has failed, which nothing inside its `handle` can catch.
    Throw(Label),
}

/// The paths through a behaviour, by how they end.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Summary<P> {
    pub returns: P,
    pub fails: P,
    /// Those that end at a request which the clause checks.
    pub checks: P,
    pub jumps: Vec<(Jump, P)>,
}

impl<P: Paths> Summary<P> {
    pub fn returning(returns: P) -> Self {
        Summary { returns, ..Self::default() }
    }

    pub fn or(mut self, other: &Self) -> Self {
        self.returns = self.returns.or(&other.returns);
        self.add_exits(other, P::clone);
        self
    }

    pub fn optional(mut self) -> Self {
        self.returns = P::stay().or(&self.returns);
        self
    }

    pub fn then(mut self, next: &Self) -> Self {
        let before = self.returns.clone();
        self.returns = before.then(&next.returns);
        self.add_exits(next, |paths| before.then(paths));
        self
    }

    /// Every interleaving. When one side ends abruptly, the other may have got anywhere.
    pub fn beside(self, other: &Self) -> Self {
        let mut both = Self::returning(self.returns.join(&other.returns, Shift::beside));
        for (side, sibling) in [(&self, other), (other, &self)] {
            let exits = sibling.jumps.iter().map(|jump| &jump.1).chain([&sibling.returns]);
            let anywhere = exits.fold(sibling.fails.clone(), |all, paths| all.or(paths));
            both.add_exits(side, |paths| anywhere.join(paths, Shift::beside));
        }
        both
    }

    /// Itself joined to itself `count` times, by squaring.
    pub fn power(mut self, mut count: u64, join: impl Fn(Self, &Self) -> Self) -> Self {
        let mut product = Self::returning(P::stay());
        while count > 0 {
            if count % 2 == 1 {
                product = join(product, &self);
            }
            count /= 2;
            if count > 0 {
                let square = join(self.clone(), &self);
                // Once squaring changes nothing, neither does any higher power.
                count = if square == self { 1 } else { count };
                self = square;
            }
        }
        product
    }

    /// Removes the paths that end in a jump.
    pub fn take(&mut self, jump: Jump) -> P {
        let found = self.jumps.iter().position(|other| other.0 == jump);
        found.map(|index| self.jumps.remove(index).1).unwrap_or_default()
    }

    pub fn add_jump(&mut self, jump: Jump, paths: P) {
        match self.jumps.iter_mut().find(|other| other.0 == jump) {
            Some(other) => other.1 = other.1.or(&paths),
            None if paths.is_empty() => {}
            None => self.jumps.push((jump, paths)),
        }
    }

    fn add_exits(&mut self, other: &Self, extend: impl Fn(&P) -> P) {
        self.fails = self.fails.or(&extend(&other.fails));
        self.checks = self.checks.or(&extend(&other.checks));
        for (jump, paths) in &other.jumps {
            self.add_jump(*jump, extend(paths));
        }
    }
}
