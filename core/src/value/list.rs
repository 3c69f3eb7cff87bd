//! A persistent list whose copies share their front.

use alloc::sync::Arc;
use alloc::vec::Vec;

use ecow::EcoVec;

use super::{Size, Value};

const CHUNK: usize = 64;

/// A list. Appending to a copy leaves the original alone and copies only the last few items, so a
/// history that grows in a loop does not cost its square.
#[derive(Clone, Debug)]
pub struct List(Arc<Chunks>);

#[derive(Clone, Debug)]
struct Chunks {
    full: EcoVec<Arc<[Value]>>,
    tail: Vec<Value>,
    size: Size,
}

impl List {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.full.len() * CHUNK + self.0.tail.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`, from 0.
    pub fn get(&self, index: usize) -> Option<&Value> {
        match self.0.full.get(index / CHUNK) {
            Some(chunk) => chunk.get(index % CHUNK),
            None => self.0.tail.get(index - self.0.full.len() * CHUNK),
        }
    }

    /// The items in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Value> + Clone {
        self.0.full.iter().flat_map(|chunk| chunk.iter()).chain(&self.0.tail)
    }

    /// Adds an item at the end.
    pub fn push(&mut self, item: Value) {
        Arc::make_mut(&mut self.0).push(item);
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn size(&self) -> Size {
        self.0.size
    }
}

impl Chunks {
    fn push(&mut self, item: Value) {
        if self.tail.len() == CHUNK {
            self.full.push(core::mem::take(&mut self.tail).into());
        }
        self.size.hold(&item);
        self.tail.push(item);
    }
}

impl Default for List {
    fn default() -> Self {
        List::from_iter([])
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        let items = items.into_iter();
        let tail = Vec::with_capacity(items.size_hint().0.min(CHUNK));
        let mut chunks = Chunks { full: EcoVec::new(), tail, size: Size::EMPTY };
        items.for_each(|item| chunks.push(item));
        List(Arc::new(chunks))
    }
}
