//! The machine's memory: a heap and a stack that grow towards each other, so that one test
//! finds room for both, and Cheney's copying collector.

use alloc::vec;
use alloc::vec::Vec;
use core::mem;

/// Two words. The second is the index of a cell. In the heap, so is the first, unless it has a
/// tag; on the stack, the first is a role.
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
    /// The first cell above the heap.
    pub top: usize,
    /// The newest frame of the stack, which runs from here to the end.
    pub stack: usize,
    /// The leading cells, which are roots and keep their places.
    globals: usize,
    spare: Vec<Cell>,
}

impl Heap {
    /// Small enough to cost a small term nothing.
    const FIRST: usize = 1 << 10;
    /// Up to this size, which fits a processor's cache, memory grows at every collection.
    const ROOMY: usize = 1 << 13;

    pub fn new(globals: impl ExactSizeIterator<Item = Cell>, bottom: Cell) -> Heap {
        let top = globals.len();
        let mut cells = vec![bottom; top + Heap::FIRST];
        cells.iter_mut().zip(globals).for_each(|(cell, global)| *cell = global);
        Heap { stack: cells.len() - 1, cells, top, globals: top, spare: Vec::new() }
    }

    /// Keeps what the stack and `root` reach, and makes room. Returns the number of live cells.
    pub fn collect(&mut self, root: &mut u32) -> usize {
        let (old, frames) = self.cells.split_at_mut(self.stack);
        let (mut new, globals) = (mem::take(&mut self.spare), self.globals);
        new.resize(new.len().max(self.top), Cell::default());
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
        for root in frames.iter_mut().map(|frame| &mut frame.1).chain([root]) {
            *root = keep(*root, &mut new, &mut top);
        }
        let mut scanned = 0;
        while scanned < top {
            let Cell(first, second) = new[scanned];
            let first = if first < VARIABLE { keep(first, &mut new, &mut top) } else { first };
            new[scanned] = Cell(first, keep(second, &mut new, &mut top));
            scanned += 1;
        }
        // Room in proportion to this collection's work keeps the cost per allocation constant.
        let live = top + frames.len();
        let room = if live < 1 << 20 { live * 8 } else { live };
        let wanted = (live + room).max(((self.stack + frames.len()) * 2).min(Heap::ROOMY));
        new.resize(wanted.max(new.len()), Cell::default());
        self.stack = new.len() - frames.len();
        new[self.stack..].copy_from_slice(frames);
        self.spare = mem::replace(&mut self.cells, new);
        self.top = top;
        live
    }
}
