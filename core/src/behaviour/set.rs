//! Sets of requests.

use alloc::vec::Vec;

use ecow::EcoVec;

use crate::program::ActionId;

/// The bits of the requests that no arm answers.
const ESCAPING: u64 = 0x5555_5555_5555_5555;

/// Actions, each requested with an arm to answer it, without one, or both. It is a sparse bit set
/// with two bits for an action, so that the many small sets of a large program stay small.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Requests {
    words: EcoVec<(u32, u64)>,
}

impl Requests {
    pub fn of(requests: impl IntoIterator<Item = (ActionId, bool)>) -> Self {
        let word = |(ActionId(id), handled)| (id / 32, 1 << (id % 32 * 2 + u32::from(handled)));
        Self::merge(requests.into_iter().map(word).collect())
    }

    pub fn union<'a>(sets: impl Iterator<Item = &'a Requests> + Clone) -> Self {
        let mut filled = sets.filter(|set| !set.words.is_empty());
        let Some(first) = filled.next() else { return Requests::default() };
        if filled.clone().all(|set| set == first) {
            return first.clone();
        }
        Self::merge(first.words.iter().chain(filled.flat_map(|set| &set.words)).copied().collect())
    }

    fn merge(mut words: Vec<(u32, u64)>) -> Self {
        words.sort_by_key(|word| word.0);
        words.dedup_by(|next, kept| {
            kept.1 |= if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        Requests { words: words.into() }
    }

    pub fn meets(&self, other: &Requests) -> bool {
        let (few, many) =
            if self.words.len() < other.words.len() { (self, other) } else { (other, self) };
        few.words.iter().any(|(place, bits)| {
            let found = many.words.binary_search_by_key(place, |word| word.0);
            found.is_ok_and(|index| many.words[index].1 & bits != 0)
        })
    }

    /// The actions, handled or not, in order.
    pub fn requested(&self) -> impl Iterator<Item = ActionId> {
        self.actions(|bits| bits | bits >> 1)
    }

    /// The actions that no arm answers, in order.
    pub fn escaping(&self) -> impl Iterator<Item = ActionId> {
        self.actions(|bits| bits)
    }

    fn actions(&self, select: fn(u64) -> u64) -> impl Iterator<Item = ActionId> {
        self.words.iter().flat_map(move |&(place, bits)| {
            let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
            core::iter::successors(Some(select(bits) & ESCAPING), without_lowest)
                .take_while(|bits| *bits != 0)
                .map(move |bits| ActionId(place * 32 + bits.trailing_zeros() / 2))
        })
    }
}
