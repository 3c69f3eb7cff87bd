//! What the Church view may see of the machine. Nothing here changes it.

use alloc::vec::Vec;

use super::Machine;
use super::thread::{Control, Exit, Frame};
use crate::program::Pattern;
use crate::value::{Env, Text, Value};

/// What a branch has in hand.
#[derive(Default)]
pub(crate) enum Holding {
    /// The argument of the function that it is about to apply.
    Input(Value),
    /// A value that it is returning.
    Value(Value),
    /// An error of this kind.
    Error(Text),
    #[default]
    Nothing,
}

impl Machine {
    /// The argument of `main`, before the first step.
    pub(crate) fn argument(&self) -> Option<&Value> {
        match (&self.threads[0].control, self.threads[0].frames.first()) {
            (Control::Apply(_, argument), _) | (_, Some(Frame::Main(_, argument))) => {
                Some(argument)
            }
            _ => None,
        }
    }

    pub(crate) fn holding(&self, branch: u32) -> Holding {
        match self.threads.get(branch as usize).map(|thread| &thread.control) {
            Some(Control::Apply(_, input)) => Holding::Input(input.clone()),
            Some(Control::Return(value)) => Holding::Value(value.clone()),
            Some(Control::Unwind(exit)) if let Exit::Error(error) = &**exit => {
                Holding::Error(error.kind.clone())
            }
            _ => Holding::Nothing,
        }
    }

    /// What the branch that moves next has in hand.
    pub(crate) fn upcoming(&self) -> Holding {
        let can_move = |id: &&usize| self.threads.get(**id).is_some_and(|thread| thread.can_move());
        self.ready.iter().rfind(can_move).map_or(Holding::Nothing, |id| self.holding(*id as u32))
    }

    /// How far a branch has come. Places sort in the order of the sequential schedule.
    pub(crate) fn place(&self, branch: u32) -> Vec<u32> {
        let Some(thread) = self.threads.get(branch as usize) else { return Vec::new() };
        let index = thread.next.index - u32::from(thread.fork.is_some());
        thread.next.branch.iter().copied().chain([index]).collect()
    }

    /// The branch that the sequential schedule would be running.
    pub(crate) fn leftmost(&self) -> u32 {
        let first_child =
            |id: &u32| self.threads[*id as usize].fork.as_ref()?.running.values().next().copied();
        core::iter::successors(Some(0), first_child).last().unwrap_or(0)
    }
}

/// The values of a pattern's variables in order, if the value fits the pattern.
pub(crate) fn bind(pattern: &Pattern, value: &Value) -> Option<Vec<Value>> {
    let env = super::eval::bind(pattern, value, Env::default())?;
    let mut values: Vec<Value> = env.iter().map(|(_, value)| value.clone()).collect();
    values.reverse();
    Some(values)
}
