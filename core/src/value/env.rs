//! Environments and closures: the E of the CEK machine.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;

use super::Value;

/// The index of a term in its program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct TermId(pub u32);

/// The index of a variable's name in its program. Names serve only to be shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

/// A function term, with the variables that it can see.
#[derive(Debug)]
pub struct Closure {
    /// A term for which [`Term::is_function`](crate::program::Term::is_function) holds.
    pub term: TermId,
    /// The variables in scope where the term was written.
    pub env: Env,
}

/// Variables by de Bruijn index: 0 is the one bound last.
#[derive(Clone, Default)]
pub struct Env(Option<Arc<Binding>>);

struct Binding {
    name: Symbol,
    value: Value,
    outer: Env,
}

impl Env {
    /// The environment with one more variable.
    #[must_use]
    pub fn bind(self, name: Symbol, value: Value) -> Env {
        Env(Some(Arc::new(Binding { name, value, outer: self })))
    }

    /// The value of the variable at that index.
    pub fn get(&self, index: u32) -> Option<&Value> {
        self.iter().nth(index as usize).map(|(_, value)| value)
    }

    /// The variables, innermost first.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &Value)> {
        core::iter::successors(self.0.as_deref(), |binding| binding.outer.0.as_deref())
            .map(|binding| (binding.name, &binding.value))
    }
}

/// Chains of bindings and closures can be as long as a run, so dropping them must not recurse.
impl Drop for Binding {
    fn drop(&mut self) {
        fn unlink(binding: &mut Binding, orphans: &mut Vec<Arc<Binding>>) -> Option<Arc<Binding>> {
            if let Value::Closure(closure) = &mut binding.value
                && let Some(closure) = Arc::get_mut(closure)
            {
                orphans.extend(closure.env.0.take());
            }
            binding.outer.0.take()
        }
        let mut orphans = Vec::new();
        let mut next = unlink(self, &mut orphans);
        while let Some(shared) = next.or_else(|| orphans.pop()) {
            next = Arc::into_inner(shared).and_then(|mut last| unlink(&mut last, &mut orphans));
        }
    }
}

impl fmt::Debug for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Env({} bindings)", self.iter().count())
    }
}
