//! Evaluation to weak head normal form, and reading the whole normal form back.

use alloc::vec::Vec;

use super::code::{Global, Op, Program};
use super::heap::{CODE, Cell, EMPTY, Heap, VARIABLE};
use crate::lambda::flat::{Item, Packed};
use crate::lambda::reduce::Status;

/// An entry of the stack: a thunk, and what it is there for.
#[derive(Clone, Copy)]
struct Frame {
    thunk: u32,
    /// [`ARGUMENT`], [`UPDATE`], or else the number of binders above a part of the output that
    /// is yet to be read back from the thunk.
    role: u32,
}

const ARGUMENT: u32 = u32::MAX;
const UPDATE: u32 = u32::MAX - 1;

/// The most cells that are allocated between two checks for room, but for stuck applications.
const MARGIN: usize = 2;

pub(super) struct Machine<'a> {
    code: &'a [Op],
    heap: Heap,
    stack: Vec<Frame>,
    /// The address of the next instruction, and its environment.
    control: (usize, u32),
    /// The number of binders above the part being read back.
    depth: u32,
    output: Vec<Packed>,
    max_size: usize,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, max_size: usize) -> Self {
        let globals = program.globals.iter().map(|global| match global {
            Global::Code(address) => Cell(CODE | address, EMPTY),
            Global::Free(item) => Cell(VARIABLE | item.0, EMPTY),
        });
        Machine {
            code: &program.code,
            heap: Heap::new(globals),
            stack: Vec::with_capacity(128),
            control: (0, EMPTY),
            depth: 0,
            output: Vec::with_capacity(256),
            max_size,
        }
    }

    pub fn into_output(self) -> Vec<Packed> {
        self.output
    }

    /// Runs for at most `fuel` β-steps. After [`Status::Fuel`] it can be run again.
    pub fn run(&mut self, mut fuel: usize) -> Status {
        loop {
            let ended = self.burst(&mut fuel);
            if self.output.len() > self.max_size {
                return Status::Size;
            } else if let Some(status) = ended {
                return status;
            }
            let frames = self.stack.iter_mut().map(|frame| &mut frame.thunk);
            let live = self.heap.collect(frames.chain([&mut self.control.1]));
            if live > self.memory() {
                return Status::Size;
            }
        }
    }

    /// The most live cells. A small result may need more room than itself on the way.
    fn memory(&self) -> usize {
        self.max_size.max(1 << 20)
    }

    /// Runs until the end, or until the heap needs collecting.
    fn burst(&mut self, fuel_left: &mut usize) -> Option<Status> {
        let memory = self.memory() / 2;
        let Machine { code, heap, stack, output, max_size, .. } = self;
        let (cells, mut top) = (&mut heap.cells, heap.top);
        let (mut address, mut environment) = self.control;
        let (mut fuel, mut depth) = (*fuel_left, self.depth);
        let room = cells.len() - MARGIN;

        macro_rules! allocate {
            ($first:expr, $second:expr) => {{
                cells[top] = Cell($first, $second);
                top += 1;
                top as u32 - 1
            }};
        }
        macro_rules! push {
            ($thunk:expr) => {{
                stack.push(Frame { thunk: $thunk, role: ARGUMENT });
                address += 1;
                continue;
            }};
        }
        macro_rules! look_up {
            ($index:expr) => {{
                let mut cell = cells[environment as usize];
                for _ in 0..$index {
                    cell = cells[cell.1 as usize];
                }
                cell.0
            }};
        }

        let ended = 'run: loop {
            if top >= room {
                break None;
            }
            let mut thunk = match code[address] {
                Op::Local(index) => look_up!(index),
                Op::Global(number) => number,
                Op::Push(argument) => push!(allocate!(CODE | argument, environment)),
                Op::PushLocal(index) => push!(look_up!(index)),
                Op::PushGlobal(number) => push!(number),
                Op::Lambda(name) => {
                    match stack.last().copied() {
                        Some(Frame { thunk, role: ARGUMENT }) => {
                            if fuel == 0 {
                                break Some(Status::Fuel);
                            } else if stack.len() > memory {
                                break Some(Status::Size);
                            }
                            fuel -= 1;
                            stack.pop();
                            environment = allocate!(thunk, environment);
                            address += 1;
                        }
                        Some(Frame { thunk, role: UPDATE }) => {
                            stack.pop();
                            cells[thunk as usize] = Cell(CODE | address as u32, environment);
                        }
                        _ => {
                            output.push(Item::Lambda(name).pack());
                            let variable = allocate!(VARIABLE | Item::Bound(depth).pack().0, EMPTY);
                            environment = allocate!(variable, environment);
                            (address, depth) = (address + 1, depth + 1);
                        }
                    }
                    continue;
                }
            };
            // Enter the thunk. While thunks turn out to be stuck, write them out.
            loop {
                let mut value = cells[thunk as usize];
                if value.0 >= CODE {
                    (address, environment) = ((value.0 - CODE) as usize, value.1);
                    if !matches!(code[address], Op::Lambda(_)) {
                        // Emptied, the thunk keeps nothing alive while it is evaluated.
                        cells[thunk as usize].1 = EMPTY;
                        stack.push(Frame { thunk, role: UPDATE });
                    }
                    continue 'run;
                }
                // Nothing can consume the frames above the pending output now. Each argument
                // makes the application longer, and each update records it as it then stands.
                while let Some(frame) = stack.pop_if(|frame| frame.role >= UPDATE) {
                    if frame.role == UPDATE {
                        cells[frame.thunk as usize] = value;
                        thunk = frame.thunk;
                        continue;
                    }
                    value = Cell(thunk, frame.thunk);
                    if !matches!(stack.last(), Some(Frame { role: UPDATE, .. })) {
                        if top == cells.len() {
                            cells.push(Cell::default());
                        }
                        thunk = allocate!(value.0, value.1);
                    }
                }
                while value.0 < VARIABLE {
                    output.push(Item::Apply.pack());
                    stack.push(Frame { thunk: value.1, role: depth });
                    value = cells[value.0 as usize];
                }
                output.push(Packed(value.0 - VARIABLE));
                match stack.pop() {
                    _ if output.len() > *max_size => break 'run Some(Status::Size),
                    Some(next) => (thunk, depth) = (next.thunk, next.role),
                    None => break 'run Some(Status::Normal),
                }
            }
        };
        (self.control, self.depth) = ((address, environment), depth);
        (heap.top, *fuel_left) = (top, fuel);
        ended
    }
}
