//! Compiles a term to the machine's instructions.

use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::lambda::flat::{Item, Names, Packed};
use crate::lambda::term::{Kind, Term};

/// One instruction. A function, or a body, is the instruction after it.
#[derive(Clone, Copy)]
pub(super) enum Op {
    /// Enters the variable with this index.
    Local(u32),
    /// Enters the global with this number.
    Global(u32),
    /// Takes an argument. It holds the number of the binder's name.
    Lambda(u32),
    /// Pushes a thunk for the code at this address.
    Push(u32),
    PushLocal(u32),
    PushGlobal(u32),
    /// A `Push` and then a `Local`, since most code ends so.
    Call(u16, u32),
    /// A `PushLocal` and then a `Local`.
    CallLocal(u16, u32),
}

/// A term with no loose variable, which needs no environment and is evaluated once.
pub(super) enum Global {
    Code(u32),
    Free(Packed),
}

pub(super) struct Program {
    pub code: Vec<Op>,
    /// The whole term is the first.
    pub globals: Vec<Global>,
}

#[derive(Default)]
struct Compiler {
    code: Vec<Op>,
    globals: Vec<Global>,
    names: Names,
    /// The globals of names and numerals, by the address of their node.
    known: HashMap<usize, u32>,
    /// The globals of the leading `let`s, outermost first.
    lets: Vec<u32>,
    pending: Vec<Block>,
    /// Each numeral's global, and its number.
    numerals: Vec<(usize, u32)>,
}

/// A term that is yet to be compiled, and who needs its address.
struct Block {
    term: Term,
    /// The `let`s in scope, and the binders between them and the term.
    scope: (u32, u32),
    user: User,
}

enum User {
    Push(usize),
    Global(usize),
}

pub(super) fn compile(term: &Term) -> (Program, Names) {
    let mut compiler = Compiler::default();
    compiler.code.reserve(term.shown().min(1 << 16));
    compiler.globals.push(Global::Code(0));
    // Leading `let`s become globals, so that no lookup has to walk past them.
    let mut main = term;
    while let Kind::Apply(function, value) = main.kind()
        && let Kind::Lambda(_, body) = function.kind()
    {
        let global = compiler.global(value.clone(), compiler.lets.len() as u32);
        compiler.lets.push(global);
        main = body;
    }
    compiler.block(main, (compiler.lets.len() as u32, 0));
    while let Some(Block { term, scope, user }) = compiler.pending.pop() {
        let address = compiler.code.len() as u32;
        match user {
            User::Push(at) => compiler.code[at] = Op::Push(address),
            User::Global(number) => compiler.globals[number] = Global::Code(address),
        }
        compiler.block(&term, scope);
    }
    for at in 1..compiler.code.len() {
        if let Op::Local(index) = compiler.code[at]
            && let Ok(index) = u16::try_from(index)
        {
            compiler.code[at - 1] = match compiler.code[at - 1] {
                Op::Push(address) => Op::Call(index, address),
                Op::PushLocal(argument) => Op::CallLocal(index, argument),
                other => other,
            };
        }
    }
    for (global, n) in compiler.numerals {
        let start = compiler.code.len() as u32;
        compiler.globals[global] = Global::Code(start);
        compiler
            .code
            .extend(["f", "x"].map(|name| Op::Lambda(compiler.names.number(&name.into()))));
        compiler.code.extend((0..n).map(|done| Op::Call(1, start + 3 + done)));
        compiler.code.push(Op::Local(0));
    }
    (Program { code: compiler.code, globals: compiler.globals }, compiler.names)
}

impl Compiler {
    /// Compiles the spine of a term, and queues its arguments.
    fn block(&mut self, mut term: &Term, (lets, mut depth): (u32, u32)) {
        loop {
            match term.kind() {
                Kind::Lambda(name, body) => {
                    self.code.push(Op::Lambda(self.names.number(name)));
                    (term, depth) = (body, depth + 1);
                }
                Kind::Apply(function, argument) => {
                    let op = match self.atom(argument, (lets, depth)) {
                        Some(Op::Local(index)) => Op::PushLocal(index),
                        Some(Op::Global(number)) => Op::PushGlobal(number),
                        _ if argument.loose() == 0
                            && matches!(argument.kind(), Kind::Lambda(..)) =>
                        {
                            Op::PushGlobal(self.global(argument.clone(), 0))
                        }
                        _ => {
                            let (term, user) = (argument.clone(), User::Push(self.code.len()));
                            self.pending.push(Block { term, scope: (lets, depth), user });
                            Op::Push(0)
                        }
                    };
                    self.code.push(op);
                    term = function;
                }
                _ => {
                    let head = self.atom(term, (lets, depth));
                    return self.code.extend(head);
                }
            }
        }
    }

    /// The instruction that enters a variable, a name or a numeral.
    fn atom(&mut self, term: &Term, (lets, depth): (u32, u32)) -> Option<Op> {
        Some(match term.kind() {
            Kind::Lambda(..) | Kind::Apply(..) | Kind::Level(_) => return None,
            Kind::Bound(index) if *index < depth => Op::Local(*index),
            Kind::Bound(index) => Op::Global(self.lets[(lets - 1 - (index - depth)) as usize]),
            _ if self.known.contains_key(&term.address()) => {
                Op::Global(self.known[&term.address()])
            }
            kind => {
                let number = if let Kind::Free(name) = kind {
                    self.globals.push(Global::Free(Item::Word(self.names.number(name)).pack()));
                    self.globals.len() as u32 - 1
                } else if let Kind::Numeral(n) = kind {
                    self.numeral(*n)
                } else {
                    self.global(term.unfold()?, 0)
                };
                self.known.insert(term.address(), number);
                Op::Global(number)
            }
        })
    }

    /// Queues a numeral, which is compiled without being written out as a term.
    fn numeral(&mut self, n: u32) -> u32 {
        self.numerals.push((self.globals.len(), n));
        self.globals.push(Global::Code(0));
        self.globals.len() as u32 - 1
    }

    fn global(&mut self, term: Term, lets: u32) -> u32 {
        let number = self.globals.len();
        self.globals.push(Global::Code(0));
        self.pending.push(Block { term, scope: (lets, 0), user: User::Global(number) });
        number as u32
    }
}
