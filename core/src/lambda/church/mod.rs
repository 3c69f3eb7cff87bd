//! The Church view: an agent program as a λ-term, which reduces in step with the machine.
//!
//! Each construct has its textbook encoding. Oracles and library calls are constants with δ-rules,
//! and errors abandon their context as in Pierce, *Types and Programming Languages*, chapter 14.
//! Only the oracles' answers come from the run: the term computes everything else for itself.

mod constant;
mod cues;
mod data;
mod encode;
mod reduce;
mod scope;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use self::cues::Cues;
use self::encode::Encoding;
use self::reduce::{Next, Reducer, raising};
use super::explain::{beta, quote};
use super::lex::continues_name;
use super::redex::{Redex, Rule};
use super::strategy::Strategy;
use super::term::{Name, Term};
use super::zipper::Zipper;
use crate::diagnostic::Diagnostic;
use crate::machine::Machine;
use crate::program::Program;
use crate::run::Timeline;
use crate::value::{Text, Value};

/// Every step is kept, so a reduction is followed only so far, and a term only so large.
const MAX_STEPS: usize = 20_000;
const MAX_NODES: usize = 20_000;

/// A program as a `.lam` file, with a key to its constants.
pub fn church_source(program: &Program) -> Result<String, Diagnostic> {
    let Encoding { term, scope, .. } = Encoding::of(program)?;
    Ok(scope.print(&term, program))
}

/// A run's λ-term, and its call-by-value reduction as far as the run has gone.
pub struct Church {
    program: Program,
    encoding: Encoding,
    reducer: Reducer,
    cues: Cues,
    /// The run as far as it has been seen.
    machine: Machine,
    /// The machine's steps that have been seen.
    seen: u64,
    lines: Vec<Line>,
    ending: Option<Ending>,
}

/// A term of the reduction.
struct Line {
    term: Term,
    /// The machine's step at which it comes on show.
    due: u64,
    /// The step that leads on from it, once that is known.
    next: Option<(Redex, Cause)>,
}

/// What kind of step is taken.
#[derive(Clone)]
enum Cause {
    Beta,
    Unfold,
    Oracle(Name),
    Constant(Name),
    Tuple,
    Catch,
    Raise,
}

/// Where the reduction of a program's term ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// At data.
    Value(Value),
    /// At a function.
    Function,
    /// At an error of this kind.
    Error(Text),
    /// At the limit on steps or on size, with more to do.
    Limit,
}

impl Church {
    /// The term of a timeline's program, applied to the run's input.
    pub fn new(timeline: &Timeline) -> Result<Church, Diagnostic> {
        let machine = timeline.machine_at(0);
        let encoding = Encoding::of(machine.program())?;
        let term = data::application(encoding.term.clone(), machine.argument().map(data::reflect));
        Ok(Church {
            program: machine.program().clone(),
            encoding,
            reducer: Reducer::new(term.clone()),
            cues: Cues::new(&machine),
            machine,
            seen: 0,
            lines: Vec::from([Line { term, due: 0, next: None }]),
            ending: None,
        })
    }

    /// Reduces as far as the machine has gone at the timeline's cursor, and gives the index of the
    /// term that goes with it. That term's redex is the next construct that the machine applies.
    pub fn follow(&mut self, timeline: &Timeline) -> usize {
        while !self.catch_up(timeline) {}
        self.lines.partition_point(|line| line.due <= timeline.cursor()) - 1
    }

    /// Does a small part of the work of [`Church::follow`], and says whether none is left.
    pub fn catch_up(&mut self, timeline: &Timeline) -> bool {
        let is_behind = self.seen < timeline.cursor() && self.ending.is_none();
        if !is_behind || timeline.repeat_step(&mut self.machine).is_none() {
            return true;
        }
        self.seen += 1;
        self.cues.watch(&self.machine, &self.encoding);
        self.advance();
        false
    }

    /// The term after `index` steps, or the last if there are fewer.
    pub fn term(&self, index: usize) -> &Term {
        &self.lines[index.min(self.lines.len() - 1)].term
    }

    /// What is rewritten in that term. A δ-step of any kind has the rule [`Rule::Unfold`].
    pub fn redex(&self, index: usize) -> Option<Redex> {
        Some(self.lines.get(index)?.next.as_ref()?.0)
    }

    /// How the reduction ends, if it ends at that term.
    pub fn ending(&self, index: usize) -> Option<&Ending> {
        self.ending.as_ref().filter(|_| index + 1 == self.lines.len())
    }

    /// One sentence on the step from that term, or on the ending. Terms in it are in backticks.
    pub fn explain(&self, index: usize) -> String {
        match self.ending(index) {
            Some(Ending::Value(_) | Ending::Function) => {
                "This is a value: the run's result.".into()
            }
            Some(Ending::Error(kind)) => format!("Nothing catches `{kind}`, so the run fails."),
            Some(Ending::Limit) => "The reduction is too long or too large to show further.".into(),
            None => self.explain_step(index).unwrap_or("The program, applied to its input.".into()),
        }
    }

    fn explain_step(&self, index: usize) -> Option<String> {
        let Line { term, next, .. } = self.lines.get(index)?;
        let (redex, cause) = next.as_ref()?;
        let zipper = Zipper::at(term, redex.position)?;
        Some(match cause {
            Cause::Beta => beta(&zipper, Some(Strategy::Value))?,
            Cause::Unfold => {
                format!("Unfold `{}` to {}.", zipper.focus, quote(&zipper, &zipper.focus.unfold()?))
            }
            Cause::Oracle(name) => {
                format!("Call the oracle `{name}`: the run supplies its answer.")
            }
            Cause::Constant(name) => {
                let meaning = self.encoding.scope.constant(name)?.describe(&self.program);
                format!("Compute `{name}`, which is {meaning}.")
            }
            Cause::Tuple => "The list is a Church tuple, so it passes its items on.".into(),
            Cause::Catch => "The attempt catches the error, and goes on to its retry.".into(),
            Cause::Raise => "The error abandons the term around it.".into(),
        })
    }

    /// Takes steps until one needs something that the machine has not done yet.
    fn advance(&mut self) {
        while self.ending.is_none() && !self.cues.is_awaited() {
            let (cause, contractum) = match self.reducer.next(&self.encoding) {
                Next::End(ending) => return self.ending = Some(ending),
                Next::Step(cause, term) => (cause, Some(term)),
                Next::Landmark(term) => (Cause::Beta, self.cues.pass_landmark().then_some(term)),
                Next::Oracle(name, action, argument) => {
                    let answer = self.cues.answer(&self.program[action].name, argument.as_ref());
                    let failing = |kind: &Text| raising(kind, &self.encoding);
                    (
                        Cause::Oracle(name),
                        answer.map(|it| it.as_ref().map_or_else(failing, data::reflect)),
                    )
                }
            };
            if let Cause::Catch = cause {
                self.cues.catch();
            }
            self.record(cause, contractum);
        }
    }

    /// Notes the step that leads on from the last term, and takes it if its result is known.
    fn record(&mut self, cause: Cause, contractum: Option<Term>) {
        let zipper = &mut self.reducer.zipper;
        let rule = if let Cause::Beta = cause { Rule::Beta } else { Rule::Unfold };
        if let Some(last) = self.lines.last_mut() {
            last.next = Some((Redex { rule, position: zipper.position() }, cause));
        }
        let Some(contractum) = contractum else { return };
        zipper.focus = contractum;
        let term = zipper.term();
        if self.lines.len() == MAX_STEPS || term.shown() > MAX_NODES {
            self.ending = Some(Ending::Limit);
        } else {
            self.lines.push(Line { term, due: self.seen, next: None });
        }
    }
}

/// Any text as a name that a `.lam` file can hold.
fn plain(text: &str) -> String {
    let name = text.replace(|c| !continues_name(c), "_");
    let is_taken =
        matches!(&*name, "" | "let" | "in") || name.starts_with(|c: char| c.is_ascii_digit());
    if is_taken { format!("_{name}") } else { name }
}
