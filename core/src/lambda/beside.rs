//! The CEK machine beside call-by-value reduction: a closed term, run as a program.
//!
//! The two take the same β-steps in the same order. Reduction substitutes; the machine makes a
//! binding, and spends its other transitions on finding the next redex.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::derivation::Derivation;
use super::layout::{Layout, Shape};
use super::print::Notation;
use super::redex::Rule;
use super::reduce::Options;
use super::strategy::Strategy;
use super::term::{Kind, LAMBDA, Term};
use crate::machine::State;
use crate::program::{Global, GlobalId, Pattern, Program, Term as Core};
use crate::run::{self, Run, Settings, Start};
use crate::source::Span;
use crate::types::Type;
use crate::value::{Symbol, TermId};

/// A closed term's reduction, lined up with the machine's transitions.
pub struct Beside {
    /// The call-by-value reduction.
    pub derivation: Derivation,
    /// Each β-step in order and then, if the machine halts, the way from the last one to the end.
    pub rounds: Vec<Round>,
    /// Whether the machine halted. Otherwise the rounds stop at a limit, or where the term repeats.
    pub halted: bool,
}

/// One β-step, and the machine's way to it.
pub struct Round {
    /// The index in the derivation of the term that the β-step rewrites, or of the last term.
    pub index: usize,
    /// The state after each transition. The last is `C-Beta`, or `C-Halt`.
    pub states: Vec<State>,
}

impl Beside {
    /// Runs a term both ways, for at most so many transitions, or says why the machine can't.
    pub fn of(term: &Term, options: Options, transitions: usize) -> Result<Beside, String> {
        let program = Arc::new(Compiler::compile(term, options.max_size)?);
        let plan = run::plan(program, Settings::default());
        let start = Start { unrecorded: true, ..Start::default() };
        let mut run =
            plan.and_then(|plan| Run::start(plan, start)).map_err(|error| error.message)?;
        let options = Options { strategy: Strategy::Value, eta: false, ..options };
        let mut derivation = Derivation::new(term.clone(), options);

        let (mut rounds, mut states) = (Vec::new(), Vec::new());
        for _ in 0..transitions {
            let Ok(transition) = run.step() else { break };
            states.push(run.machine().state());
            if transition.rule == run::Rule::Beta {
                let Some(index) = next_beta(&mut derivation) else { break };
                rounds.push(Round { index, states: core::mem::take(&mut states) });
            }
        }
        let halted = run.machine().result().is_some();
        if halted {
            derivation.finish();
            rounds.push(Round { index: derivation.steps().len(), states });
        }
        Ok(Beside { derivation, rounds, halted })
    }
}

/// Advances through a β-step, and gives its index.
fn next_beta(derivation: &mut Derivation) -> Option<usize> {
    loop {
        derivation.advance().ok()?;
        if derivation.steps().last()?.redex.rule == Rule::Beta {
            return Some(derivation.steps().len() - 1);
        }
    }
}

/// Builds a program whose source has a line for the term, and one for each definition in it.
struct Compiler {
    program: Program,
    source: String,
    compiled: HashMap<Term, TermId>,
}

impl Compiler {
    fn compile(term: &Term, max_size: usize) -> Result<Program, String> {
        if term.size() > max_size {
            return Err(format!("the term has over {max_size} nodes"));
        }
        let program = Program::new("".into());
        let mut compiler = Compiler { program, source: String::new(), compiled: HashMap::new() };
        let mut pending = Vec::from([term.exposed()]);
        while let Some(term) = pending.last().cloned() {
            let mut nodes = Vec::new();
            term.walk(|node, _| nodes.push(node.clone()));
            let named = nodes.iter().filter(|node| node.unfold().is_some());
            let missing = named.filter(|node| !compiler.compiled.contains_key(*node));
            let before = pending.len();
            pending.extend(missing.map(|node| node.exposed()));
            if pending.len() == before {
                compiler.program.main = compiler.line(&term, &nodes)?;
                compiler.compiled.insert(term, compiler.program.main);
                pending.pop();
            }
        }
        Ok(Program {
            sources: compiler.source.as_str().into(),
            output: Type::Any,
            ..compiler.program
        })
    }

    /// Adds a term whose definitions have been added. `nodes` are its nodes in prefix order.
    fn line(&mut self, term: &Term, nodes: &[Term]) -> Result<TermId, String> {
        let layout = term.layout(Notation::Named, usize::MAX);
        let spans = self.write(&layout);
        let mut parts = Vec::new();
        for (node, span) in nodes.iter().zip(spans).rev() {
            let mut part = || parts.pop().unwrap_or(TermId(0));
            let core = match node.kind() {
                Kind::Bound(index) => Core::Var(*index),
                Kind::Apply(..) => Core::Call(part(), Box::new([part()])),
                Kind::Lambda(name, _) => {
                    let symbol = Symbol(self.program.symbols.len() as u32);
                    self.program.symbols.push((**name).into());
                    Core::Lambda(Box::new([Pattern::Bind(symbol)]), part())
                }
                Kind::Defined(..) | Kind::Numeral(_) if node.has(LAMBDA) => {
                    let global =
                        Global { name: node.to_string().into(), term: self.compiled[node] };
                    self.program.globals.push(global);
                    Core::Global(GlobalId(self.program.globals.len() as u32 - 1))
                }
                // The machine would evaluate a global once, where reduction does so at each use.
                Kind::Defined(..) => self.program[self.compiled[node]].clone(),
                _ => {
                    return Err(format!(
                        "`{node}` is free, and the machine runs only closed terms"
                    ));
                }
            };
            parts.push(self.program.add(core, span));
        }
        Ok(parts.pop().unwrap_or(TermId(0)))
    }

    /// Adds a line of source, and gives the span of each node without its own parentheses.
    fn write(&mut self, layout: &Layout) -> Vec<Span> {
        let empty = Span { file: 0, start: u32::MAX, end: 0 };
        let (mut inner, mut outer) = (Vec::new(), Vec::new());
        inner.resize(layout.nodes.len(), empty);
        outer.resize(layout.nodes.len(), empty);
        for (text, node) in &layout.pieces {
            let start = self.source.len() as u32;
            // Each binder gets a λ and a dot, so that an inner abstraction reads as one by itself.
            let is_binder = layout.nodes[*node].shape == Shape::Lambda && Layout::is_word(text);
            self.source +=
                &if is_binder { format!("λ{}.", layout.nodes[*node].name) } else { text.clone() };
            let span = Span { file: 0, start, end: self.source.len() as u32 };
            let spans = if matches!(&**text, "(" | ")") { &mut outer } else { &mut inner };
            spans[*node] = spans[*node].to(span);
        }
        self.source.push('\n');
        for (at, node) in layout.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                inner[parent] = inner[parent].to(inner[at]).to(outer[at]);
            }
        }
        inner
    }
}
