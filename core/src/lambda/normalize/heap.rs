//! The machine's memory: pairs of words, with Cheney's copying collector.

use alloc::vec;
use alloc::vec::Vec;
use core::mem;

/// Two words. The second is the index of a cell; so is the first, unless it has a tag.
///
/// | First | Second | Meaning |
/// |---|---|---|
/// | a thunk | an environment | an environment, innermost variable first |
/// | `CODE` + address | an environment | a thunk; a value if the code is a λ |
/// | `VARIABLE` + item | unused | a thunk whose value is a variable |
/// | a thunk | a thunk | a thunk whose value is a stuck application |
#[derive(Clone, Copy, Default)]
pub(super) struct Cell(pub u32, pub u32);

pub(super) const CODE: u32 = 1 << 31;
pub(super) const VARIABLE: u32 = 1 << 30;
/// The first word of a cell that was copied. The second is its new index.
const MOVED: u32 = u32::MAX;
/// The empty environment. It is never read, so any cell that is always live will do.
pub(super) const EMPTY: u32 = 0;

pub(super) struct Heap {
    pub cells: Vec<Cell>,
    /// The first unused cell.
    pub top: usize,
    /// The leading cells, which are roots and keep their places.
    globals: usize,
    spare: Vec<Cell>,
}

impl Heap {
    /// Small enough to cost a small term nothing.
    const FIRST: usize = 1 << 11;
    /// Up to this size, which fits a processor's cache, the heap grows at every collection.
    const ROOMY: usize = 1 << 15;

    pub fn new(globals: impl ExactSizeIterator<Item = Cell>) -> Heap {
        let top = globals.len();
        let mut cells = vec![Cell::default(); top + Heap::FIRST];
        cells.iter_mut().zip(globals).for_each(|(cell, global)| *cell = global);
        Heap { cells, top, globals: top, spare: Vec::new() }
    }

    /// Keeps what the roots reach, updates them, and makes room. Returns the live cells.
    pub fn collect<'a>(&mut self, roots: impl Iterator<Item = &'a mut u32>) -> usize {
        let mut new = mem::take(&mut self.spare);
        let capacity = self.cells.len();
        new.resize(capacity, Cell::default());
        let (old, globals) = (&mut self.cells, self.globals);
        new[..globals].copy_from_slice(&old[..globals]);
        let mut top = globals;
        let mut keep = |index: u32, new: &mut [Cell], top: &mut usize| {
            if (index as usize) < globals {
                return index;
            }
            let cell = &mut old[index as usize];
            if cell.0 != MOVED {
                new[*top] = mem::replace(cell, Cell(MOVED, *top as u32));
                *top += 1;
            }
            cell.1
        };
        let mut work = 0;
        for root in roots {
            *root = keep(*root, &mut new, &mut top);
            work += 1;
        }
        let mut scanned = 0;
        while scanned < top {
            let Cell(first, second) = new[scanned];
            let first = if first < VARIABLE { keep(first, &mut new, &mut top) } else { first };
            new[scanned] = Cell(first, keep(second, &mut new, &mut top));
            scanned += 1;
        }
        // Room in proportion to this collection's work keeps the cost per allocation constant.
        let wanted = (top * 2 + work + Heap::FIRST).max((capacity * 4).min(Heap::ROOMY));
        new.resize(wanted.max(capacity), Cell::default());
        self.spare = mem::replace(&mut self.cells, new);
        self.top = top;
        top
    }
}
