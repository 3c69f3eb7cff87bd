//! Evaluation to weak head normal form, and reading the whole normal form back.

use alloc::vec::Vec;

use super::code::{Global, Op, Program};
use super::heap::{CODE, Cell, EMPTY, Heap, VARIABLE};
use crate::lambda::flat::{Item, Packed};
use crate::lambda::reduce::Status;

// The role of a frame says what its thunk is there for. Any smaller number than these marks a
// part of the output that is yet to be read back, and is the number of binders above it.
const ARGUMENT: u32 = u32::MAX;
const UPDATE: u32 = u32::MAX - 1;
const BOTTOM: u32 = u32::MAX - 2;

/// The most cells that are used between two tests for room.
const MARGIN: usize = 4;

pub(super) struct Machine<'a> {
    code: &'a [Op],
    heap: Heap,
    /// What to go on with, in the form of a thunk's cell.
    control: Cell,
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
            heap: Heap::new(globals, Cell(BOTTOM, EMPTY)),
            control: Cell(CODE, EMPTY),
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
        // A small result may need more room than itself on the way.
        let memory = self.max_size.max(1 << 20);
        loop {
            match self.burst(&mut fuel) {
                _ if self.output.len() > self.max_size => return Status::Size,
                Some(status) => return status,
                None if self.heap.collect(&mut self.control.1) > memory => return Status::Size,
                None => {}
            }
        }
    }

    /// Runs until the end, or until memory needs collecting. The registers are locals, and the
    /// helpers macros, because this loop is the whole cost of `normalize`.
    #[inline(never)]
    fn burst(&mut self, fuel_left: &mut usize) -> Option<Status> {
        let (code, output, cells) = (self.code, &mut self.output, &mut self.heap.cells[..]);
        let (mut top, mut stack) = (self.heap.top, self.heap.stack);
        let (mut control, mut fuel) = (self.control, *fuel_left);

        macro_rules! allocate {
            ($cell:expr) => {{
                cells[top] = $cell;
                top += 1;
                top as u32 - 1
            }};
        }
        macro_rules! push {
            ($role:expr, $thunk:expr) => {{
                let frame = Cell($role, $thunk);
                stack -= 1;
                cells[stack] = frame;
            }};
        }
        macro_rules! look_up {
            ($index:expr) => {{
                let (mut cell, mut hops) = (cells[control.1 as usize], $index);
                while hops > 0 {
                    (cell, hops) = (cells[cell.1 as usize], hops - 1);
                }
                cell.0
            }};
        }

        let ended = 'run: loop {
            if top + MARGIN > stack {
                break None;
            }
            let mut thunk = match code.get(control.0.wrapping_sub(CODE) as usize) {
                Some(Op::Local(index)) => look_up!(*index),
                Some(Op::Global(number)) => *number,
                Some(Op::Call(index, address)) => {
                    push!(ARGUMENT, allocate!(Cell(CODE | address, control.1)));
                    look_up!(*index)
                }
                Some(Op::CallLocal(index, argument)) => {
                    push!(ARGUMENT, look_up!(*argument));
                    look_up!(*index)
                }
                Some(Op::Push(address)) => {
                    push!(ARGUMENT, allocate!(Cell(CODE | address, control.1)));
                    control.0 += 1;
                    continue;
                }
                Some(Op::PushLocal(index)) => {
                    push!(ARGUMENT, look_up!(*index));
                    control.0 += 1;
                    continue;
                }
                Some(Op::PushGlobal(number)) => {
                    push!(ARGUMENT, *number);
                    control.0 += 1;
                    continue;
                }
                Some(Op::Lambda(name)) => {
                    match cells[stack] {
                        Cell(ARGUMENT, _) if fuel == 0 => break Some(Status::Fuel),
                        Cell(ARGUMENT, argument) => {
                            (fuel, stack) = (fuel - 1, stack + 1);
                            control = Cell(control.0 + 1, allocate!(Cell(argument, control.1)));
                        }
                        Cell(UPDATE, thunk) => {
                            stack += 1;
                            cells[thunk as usize] = control;
                        }
                        _ => {
                            output.push(Item::Lambda(*name).pack());
                            let item = Item::Bound(self.depth).pack();
                            let variable = allocate!(Cell(VARIABLE | item.0, EMPTY));
                            control = Cell(control.0 + 1, allocate!(Cell(variable, control.1)));
                            self.depth += 1;
                        }
                    }
                    continue;
                }
                // There was no room to write out this stuck thunk.
                None => control.1,
            };
            loop {
                control = cells[thunk as usize];
                if control.0 >= CODE {
                    match (code[(control.0 - CODE) as usize], cells[stack]) {
                        (Op::Lambda(_), Cell(ARGUMENT, argument)) if fuel > 0 => {
                            (fuel, stack) = (fuel - 1, stack + 1);
                            control = Cell(control.0 + 1, allocate!(Cell(argument, control.1)));
                        }
                        (Op::Lambda(_), _) => {}
                        // `f x` is its own value if `f` is stuck, and then needs no frames.
                        (Op::CallLocal(index, argument), _) if top + MARGIN <= stack => {
                            let (function, argument) = (look_up!(index), look_up!(argument));
                            if cells[function as usize].0 < CODE {
                                cells[thunk as usize] = Cell(function, argument);
                            } else {
                                cells[thunk as usize].1 = EMPTY;
                                push!(UPDATE, thunk);
                                push!(ARGUMENT, argument);
                                thunk = function;
                            }
                            continue;
                        }
                        _ => {
                            // Emptied, the thunk keeps nothing alive while it is evaluated.
                            cells[thunk as usize].1 = EMPTY;
                            push!(UPDATE, thunk);
                        }
                    }
                    continue 'run;
                }
                // The thunk is stuck, so nothing can consume the frames above the pending
                // output. An argument lengthens the application, and an update records it.
                while let Cell(role @ (ARGUMENT | UPDATE), other) = cells[stack] {
                    stack += 1;
                    if role == UPDATE {
                        thunk = other;
                        cells[thunk as usize] = control;
                    } else if let Cell(UPDATE, target) = cells[stack] {
                        control = Cell(thunk, other);
                        (stack, thunk) = (stack + 1, target);
                        cells[thunk as usize] = control;
                    } else {
                        control = Cell(thunk, other);
                        thunk = allocate!(control);
                    }
                }
                // Write out its spine. The first argument comes next, and the others wait.
                while control.0 < VARIABLE {
                    let function = cells[control.0 as usize];
                    if function.0 >= VARIABLE {
                        break;
                    } else if top + MARGIN > stack {
                        control = Cell(0, thunk);
                        break 'run None;
                    }
                    output.push(Item::Apply.pack());
                    push!(self.depth, control.1);
                    (thunk, control) = (control.0, function);
                }
                if control.0 < VARIABLE {
                    let head = Packed(cells[control.0 as usize].0 - VARIABLE);
                    output.extend([Item::Apply.pack(), head]);
                    thunk = control.1;
                } else {
                    output.push(Packed(control.0 - VARIABLE));
                    match cells[stack] {
                        Cell(BOTTOM, _) => break 'run Some(Status::Normal),
                        Cell(depth, next) => (self.depth, thunk, stack) = (depth, next, stack + 1),
                    }
                }
                if output.len() > self.max_size {
                    break 'run Some(Status::Size);
                }
            }
        };
        (self.heap.top, self.heap.stack) = (top, stack);
        (self.control, *fuel_left) = (control, fuel);
        ended
    }
}
