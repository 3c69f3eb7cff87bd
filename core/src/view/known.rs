//! What can be known of terms without running them.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use crate::program::{Pattern, Program, Term};
use crate::value::TermId;

/// The most functions that one environment keeps track of.
const MAX_KNOWN: usize = 64;

/// For each term, whether it holds a construct, an action, or a call that may lead to one.
pub fn busy_terms(program: &Program) -> Vec<bool> {
    let mut busy: Vec<bool> = Vec::with_capacity(program.terms.len());
    for (term, _) in &program.terms {
        let is = |term: &TermId| busy.get(term.0 as usize).is_none_or(|busy| *busy);
        busy.push(match term {
            Term::Id | Term::Fst | Term::Snd => false,
            Term::Global(global) => is(&program[*global].term),
            Term::Lambda(_, body) => is(body),
            Term::Call(callee, _) if matches!(program[*callee], Term::Var(_)) => true,
            Term::Handle { .. } | Term::Scope(..) => true,
            _ => term.is_function() || operands(term).iter().any(is),
        });
    }
    busy
}

/// The parts of an expression, in the order in which they may be evaluated.
pub fn operands(term: &Term) -> Vec<TermId> {
    match term {
        Term::Call(callee, arguments) => [*callee].iter().chain(arguments).copied().collect(),
        Term::Generic(_, parts) | Term::Template(parts) | Term::List(parts) => parts.to_vec(),
        Term::Record(members) => members.iter().map(|member| member.1).collect(),
        Term::Field(part, _) | Term::Fail(part) | Term::Resume(part) | Term::Finish(part) => {
            [*part].into()
        }
        Term::Let { value, body, .. } => [*value, *body].into(),
        Term::Branch { test, then, otherwise } => [*test, *then, *otherwise].into(),
        Term::Match(subject, arms) => {
            [*subject].into_iter().chain(arms.iter().map(|arm| arm.1)).collect()
        }
        _ => Vec::new(),
    }
}

/// A function that is known without running the program.
#[derive(Clone)]
pub struct Known {
    pub term: TermId,
    pub env: Env,
    /// The name of its definition.
    pub name: Option<String>,
}

/// The variables that hold known functions, each with its level. The rest hold data.
#[derive(Clone, Default)]
pub struct Env {
    size: usize,
    functions: Rc<Vec<(usize, Known)>>,
}

impl Env {
    pub fn bind(&mut self, pattern: &Pattern, value: Option<Known>) {
        // The cap bounds the copying, and the depth of a drop.
        if let Some(value) = value.filter(|_| self.functions.len() < MAX_KNOWN) {
            Rc::make_mut(&mut self.functions).push((self.size, value));
        }
        self.size += pattern.binders();
    }

    pub fn with(&self, pattern: &Pattern) -> Env {
        Env { size: self.size + pattern.binders(), functions: self.functions.clone() }
    }

    pub fn get(&self, index: u32) -> Option<Known> {
        let level = self.size.checked_sub(index as usize + 1)?;
        self.functions.iter().rev().find(|entry| entry.0 == level).map(|entry| entry.1.clone())
    }
}
