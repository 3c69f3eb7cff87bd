//! What the letters of a rule stood for in one step.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::eval::part;
use super::thread::{Control, Exit, Frame, Thread};
use super::{Machine, Rule, Transition};
use crate::program::Term;
use crate::value::{TermId, Value};

/// Where the meaning of a letter is found.
#[derive(Clone, Copy)]
enum Source {
    /// The value in hand before the step.
    Given,
    /// The value in hand after it.
    Made,
    /// The term that the branch goes on to.
    Next,
    /// The term that the rule is about.
    Whole,
    /// One of that term's operands, or all from there on.
    Operand(usize),
    Rest(usize),
    /// The values of that term's parts.
    Arguments,
    /// The name of its action, function, region or flow.
    Name,
    /// The round of a loop, or the retries that a guard has left.
    Count,
    /// The result that a guard tested.
    Tested,
    /// The variables that the step bound.
    Bound,
    Error,
}

fn letters(rule: Rule) -> &'static [(&'static str, Source)] {
    use Source::*;
    match rule {
        Rule::Lam => &[("agent", Name), ("v", Made)],
        Rule::Tool => &[("tool", Name), ("v", Made)],
        Rule::Perform | Rule::Wait => &[("action", Name), ("v", Given)],
        Rule::Comp => &[("f", Operand(0)), ("g", Rest(1)), ("v", Given)],
        Rule::If => &[("c", Operand(0)), ("t", Operand(1)), ("e", Operand(2)), ("v", Given)],
        Rule::Route => &[("c", Operand(0)), ("R", Rest(1)), ("v", Given)],
        Rule::Loop => &[("f", Next), ("i", Count), ("v", Made)],
        Rule::Pair => &[("f", Operand(0)), ("g", Rest(1)), ("v", Given)],
        Rule::Guard => &[("f", Operand(0)), ("p", Operand(1)), ("k", Count), ("v", Given)],
        Rule::Mem => &[("f", Next), ("m", Name), ("v", Made)],
        Rule::Generic => &[("op", Name), ("v…", Arguments), ("w", Made)],
        Rule::CompRet => &[("g", Next), ("v", Given)],
        Rule::LoopRet => &[("i", Count), ("v", Given)],
        Rule::PairMid => &[("a", Given)],
        Rule::PairRet => &[("b", Given)],
        Rule::GuardOk => &[("w", Made)],
        Rule::GuardRetry => &[("w", Tested), ("k", Count), ("f", Next), ("v", Made)],
        Rule::GuardFail => &[("w", Tested), ("guard_failed", Error)],
        Rule::MemRet => &[("m", Name), ("w", Given)],
        Rule::IfRet => &[("b", Given), ("(b ? t : e)", Next), ("v", Made)],
        Rule::RouteRet => &[("l", Given), ("R(l)", Next), ("v", Made)],
        Rule::Halt | Rule::Id | Rule::Leave => &[("v", Given)],
        Rule::LoopBase => &[("i", Count), ("v", Made)],
        Rule::LoopBound => &[("n", Count), ("v", Made)],
        Rule::Fst => &[("(a, b)", Given), ("a", Made)],
        Rule::Snd => &[("(a, b)", Given), ("b", Made)],
        Rule::Const => &[("c", Made)],
        Rule::Var => &[("x", Whole), ("E(x)", Made)],
        Rule::Close => &[("λx. e", Whole)],
        Rule::Beta => &[("x", Bound), ("e", Next), ("v", Given)],
        Rule::Arg => &[("f(…, e, …)", Whole), ("e", Next)],
        Rule::App => &[("f", Next), ("v", Made)],
        Rule::Data => &[("[w…, v]", Made)],
        Rule::Let => &[("x", Bound), ("v", Given), ("e", Next)],
        Rule::Case => &[("v", Given), ("e", Next)],
        Rule::Each => &[("f", Next), ("v", Made)],
        Rule::LoopTest => &[("until", Next), ("i", Count), ("v", Given)],
        Rule::GuardTest => &[("p", Next), ("k", Count), ("w", Given)],
        Rule::Fork => &[("g", Next)],
        Rule::Prompt => &[("agent", Name), ("v", Made)],
        Rule::Turn => &[("turn", Whole)],
        Rule::Reply => &[("waiting", Name), ("v", Made)],
        Rule::Handle | Rule::Scope => &[("e", Next)],
        Rule::Resume | Rule::Finish => &[("v", Made)],
        Rule::Raise => &[("err", Error)],
        Rule::Catch => &[("err", Error), ("e", Next)],
    }
}

impl Machine {
    /// The letters in the last step's [`Rule::form`], each with what it stood for. `before` is this
    /// machine one step earlier.
    pub fn premises(&self, before: &Machine) -> Vec<(&'static str, String)> {
        let Some(step) = self.last() else { return Vec::new() };
        let Some(old) = before.threads.get(step.branch as usize) else { return Vec::new() };
        let new = self.threads.get(step.branch as usize).unwrap_or(old);
        let meaning = |&(letter, source): &(&'static str, Source)| {
            Some((letter, self.meaning(source, step, old, new).filter(|it| !it.is_empty())?))
        };
        letters(step.rule).iter().filter_map(meaning).collect()
    }

    fn meaning(
        &self,
        source: Source,
        step: &Transition,
        old: &Thread,
        new: &Thread,
    ) -> Option<String> {
        let program = self.program();
        let term = &program[step.term];
        let list = |items: &mut dyn Iterator<Item = String>, between: &str| {
            super::view::shorten(&items.take(8).collect::<Vec<_>>().join(between))
        };
        Some(match source {
            Source::Given => self.value(old.in_hand()?),
            // A request that was handled or denied has already left the branch's hands.
            Source::Made if step.label.is_some() && new.request.is_none() => {
                self.value(old.in_hand()?)
            }
            Source::Made => self.value(new.in_hand()?),
            Source::Next => match (&new.control, &new.fork) {
                (Control::Eval(next) | Control::Apply(next, _), _) => self.term(*next),
                (_, Some(fork)) => {
                    let branches = operands(term);
                    self.term(*branches.get(fork.started as usize - 1).or(branches.last())?)
                }
                _ => return None,
            },
            Source::Whole => self.term(step.term),
            Source::Operand(index) => self.term(*operands(term).get(index)?),
            Source::Rest(first) => match term {
                Term::Route { routes, .. } => {
                    let route =
                        |(label, term): &(_, _)| alloc::format!("{label}: {}", self.term(*term));
                    list(&mut routes.iter().map(route), ", ")
                }
                _ => list(
                    &mut operands(term).iter().skip(first).map(|term| self.operand(*term)),
                    if let Term::Compose(_) = term { " >> " } else { ", " },
                ),
            },
            Source::Arguments => {
                list(&mut self.arguments(term, old)?.iter().map(|it| self.value(it)), ", ")
            }
            Source::Name => match (term, step.label.or(old.request.as_ref().map(|it| it.action))) {
                (Term::Generic(builtin, _), _) => builtin.name().into(),
                (Term::Memory(_, region, _), _) if step.rule != Rule::Perform => {
                    program[*region].name.to_string()
                }
                (_, Some(action)) => program[action].name.to_string(),
                _ => self.term(step.term),
            },
            Source::Count => {
                let has_ended = matches!(step.rule, Rule::LoopRet | Rule::LoopBase);
                match (term, if has_ended { old } else { new }.frames.last()) {
                    (Term::Loop { bound, .. }, _) if step.rule == Rule::LoopBound => (*bound)?,
                    (_, Some(Frame::Loop { index, .. } | Frame::Until { index, .. })) => *index,
                    (_, Some(Frame::Guard(attempt) | Frame::Test(attempt, _))) => {
                        attempt.retries.into()
                    }
                    _ => return None,
                }
                .to_string()
            }
            Source::Tested => match old.frames.last()? {
                Frame::Test(_, result) => self.value(result),
                _ => return None,
            },
            Source::Bound => {
                let count = match term {
                    Term::Lambda(patterns, _) => patterns.iter().map(|it| it.binders()).sum(),
                    Term::Let { pattern, .. } => pattern.binders(),
                    _ => return Some(self.term(step.term)),
                };
                let mut names: Vec<_> =
                    new.env.iter().take(count).map(|it| &program[it.0]).collect();
                names.reverse();
                if count == 0 { "_".into() } else { names.join(", ") }
            }
            Source::Error => {
                let error = |thread: &Thread| match &thread.control {
                    Control::Unwind(exit) => Some(match &**exit {
                        Exit::Error(error) | Exit::Escape(_, error) => super::view::shorten(
                            &alloc::format!("{}: {}", error.kind, error.message),
                        ),
                        Exit::Finish(..) => "finish".into(),
                        Exit::Cancel => "cancelled".into(),
                    }),
                    _ => None,
                };
                error(new).or_else(|| error(old))?
            }
        })
    }

    /// The values of a term's parts, as a branch was about to combine them.
    fn arguments(&self, term: &Term, thread: &Thread) -> Option<Vec<Value>> {
        let (mut values, env) = match (&thread.control, thread.frames.last()) {
            (Control::Eval(_), _) => (Vec::new(), &thread.env),
            (Control::Return(value), Some(Frame::Args { env, done, .. })) => {
                let done = &thread.operands[thread.operands.len() - *done as usize..];
                (done.iter().chain([value]).cloned().collect(), env)
            }
            _ => return None,
        };
        while let Some(next) = part(term, values.len()) {
            values.push(self.atom(&self.plan, next, env)?);
        }
        Some(values)
    }
}

impl Thread {
    /// The value that it is returning, applying a function to, or making a request with.
    fn in_hand(&self) -> Option<&Value> {
        match &self.control {
            Control::Apply(_, value) | Control::Iterate(_, value, _) | Control::Return(value) => {
                Some(value)
            }
            Control::Unwind(exit) if let Exit::Finish(_, value) = &**exit => Some(value),
            _ => self.request.as_ref().map(|request| &request.argument),
        }
    }
}

/// A construct's operands, in the order that they are written.
pub(super) fn operands(term: &Term) -> Vec<TermId> {
    match term {
        Term::Compose(all) | Term::Par(all, _) => all.to_vec(),
        Term::If { test, then, otherwise } => [*test, *then, *otherwise].into(),
        Term::Guard { body, test, .. } => [*body, *test].into(),
        Term::Route { classifier: only, .. } | Term::Map { body: only, .. } => [*only].into(),
        _ => Vec::new(),
    }
}
