//! Sets of requests.
//!
//! A set is a Patricia tree of bit words, after Okasaki and Gill, "Fast Mergeable Integer Maps"
//! (1998). A union shares all that it can with its operands, so a chain of definitions that each
//! add one action takes no quadratic time or room.

use alloc::rc::Rc;
use alloc::vec::Vec;

use crate::program::ActionId;

/// A word has two bits for each of its actions: without an arm to answer it, and with one.
const ACTIONS_IN_WORD: u32 = 32;
/// The bits of the requests that no arm answers.
const ESCAPING: u64 = 0x5555_5555_5555_5555;

/// Actions, each requested with an arm to answer it, without one, or both.
#[derive(Clone, Default)]
pub(super) struct Requests(Option<Rc<Tree>>);

/// The words in an aligned range, whose length is a power of two.
struct Tree {
    first: u32,
    length: u32,
    content: Content,
}

enum Content {
    Word(u64),
    Halves([Rc<Tree>; 2]),
}

impl Requests {
    pub fn one(ActionId(id): ActionId, handled: bool) -> Self {
        let bits = 1 << (id % ACTIONS_IN_WORD * 2 + u32::from(handled));
        let word = Tree { first: id / ACTIONS_IN_WORD, length: 1, content: Content::Word(bits) };
        Requests(Some(Rc::new(word)))
    }

    pub fn insert(&mut self, action: ActionId, handled: bool) {
        self.add(&Requests::one(action, handled));
    }

    pub fn add(&mut self, other: &Requests) {
        if let Some(other) = &other.0 {
            self.0 = Some(self.0.as_ref().map_or_else(|| other.clone(), |own| union(own, other)));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether an action is requested, handled or not.
    pub fn has(&self, action: ActionId) -> bool {
        [false, true].into_iter().any(|handled| self.meets(&Requests::one(action, handled)))
    }

    pub fn meets(&self, other: &Requests) -> bool {
        self.0.as_ref().zip(other.0.as_ref()).is_some_and(|(a, b)| a.meets(b))
    }

    /// The actions, handled or not, in order.
    pub fn requested(&self) -> Vec<ActionId> {
        self.actions(|bits| bits | bits >> 1)
    }

    /// The actions that no arm answers, in order.
    pub fn escaping(&self) -> Vec<ActionId> {
        self.actions(|bits| bits)
    }

    fn actions(&self, select: fn(u64) -> u64) -> Vec<ActionId> {
        let mut actions = Vec::new();
        self.0.iter().for_each(|tree| tree.list(select, &mut actions));
        actions
    }
}

impl Tree {
    /// The half that a shorter tree lies in, if it lies in this one.
    fn half_for(&self, inner: &Tree) -> Option<usize> {
        let half = inner.first.wrapping_sub(self.first) / (self.length / 2);
        (half < 2).then_some(half as usize)
    }

    fn meets(&self, other: &Tree) -> bool {
        match (&self.content, &other.content) {
            _ if self.length < other.length => other.meets(self),
            (Content::Halves(halves), _) if self.length > other.length => {
                self.half_for(other).is_some_and(|half| halves[half].meets(other))
            }
            _ if self.first != other.first => false,
            (Content::Halves([a, b]), Content::Halves([c, d])) => a.meets(c) || b.meets(d),
            (Content::Word(a), Content::Word(b)) => a & b != 0,
            _ => false,
        }
    }

    fn list(&self, select: fn(u64) -> u64, actions: &mut Vec<ActionId>) {
        match &self.content {
            Content::Halves(halves) => halves.iter().for_each(|half| half.list(select, actions)),
            Content::Word(bits) => {
                let mut bits = select(*bits) & ESCAPING;
                while bits != 0 {
                    actions
                        .push(ActionId(self.first * ACTIONS_IN_WORD + bits.trailing_zeros() / 2));
                    bits &= bits - 1;
                }
            }
        }
    }

    /// Whether it has this very content.
    fn has(&self, content: &Content) -> bool {
        match (&self.content, content) {
            (Content::Word(a), Content::Word(b)) => a == b,
            (Content::Halves([a, b]), Content::Halves([c, d])) => {
                Rc::ptr_eq(a, c) && Rc::ptr_eq(b, d)
            }
            _ => false,
        }
    }
}

fn union(a: &Rc<Tree>, b: &Rc<Tree>) -> Rc<Tree> {
    let coincide = (a.first, a.length) == (b.first, b.length);
    let content = match (&a.content, &b.content) {
        _ if Rc::ptr_eq(a, b) => return a.clone(),
        _ if a.length < b.length => return union(b, a),
        (Content::Word(a), Content::Word(b)) if coincide => Content::Word(a | b),
        (Content::Halves([a, b]), Content::Halves([c, d])) if coincide => {
            Content::Halves([union(a, c), union(b, d)])
        }
        (Content::Halves(halves), _) if let Some(half) = a.half_for(b) => {
            let mut halves = halves.clone();
            halves[half] = union(&halves[half], b);
            Content::Halves(halves)
        }
        _ => {
            let length = 2 << (a.first ^ b.first).ilog2();
            let halves = if a.first < b.first { [a, b] } else { [b, a] }.map(Rc::clone);
            let first = a.first / length * length;
            return Rc::new(Tree { first, length, content: Content::Halves(halves) });
        }
    };
    match [a, b].into_iter().find(|tree| tree.length == a.length && tree.has(&content)) {
        Some(same) => same.clone(),
        None => Rc::new(Tree { first: a.first, length: a.length, content }),
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_agrees_with_an_ordered_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = |most: u32| {
            let (mut set, mut model) = (Requests::default(), BTreeSet::new());
            for _ in 0..random.u32(..20) {
                let (action, handled) = (ActionId(random.u32(..most)), random.bool());
                set.insert(action, handled);
                model.insert((action, handled));
            }
            (set, model)
        };
        for most in (1..3000).step_by(3) {
            let ((mut set, mut model), (other, others)) = (draw(most), draw(most));
            assert_eq!(set.meets(&other), !model.is_disjoint(&others));
            set.add(&other);
            model.extend(others);
            let requested: BTreeSet<_> = model.iter().map(|request| request.0).collect();
            let escaping = model.iter().filter(|request| !request.1).map(|request| request.0);
            assert_eq!(set.requested(), Vec::from_iter(requested));
            assert_eq!(set.escaping(), Vec::from_iter(escaping));
        }
    }
}
