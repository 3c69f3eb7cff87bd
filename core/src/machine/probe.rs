//! What a debugger asks of a machine between steps. Nothing here changes it.

use alloc::vec::Vec;

use super::Machine;
use super::thread::{Control, Thread};
use crate::program::ScopeId;

/// The point at which a branch has a value and few enough frames: where a step over or out ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Return {
    branch: u32,
    frames: usize,
}

impl Machine {
    /// The end of the work in hand or, for a step `out`, of the innermost frame around it.
    pub fn next_return(&self, out: bool) -> Return {
        let moved = self.last().map(|step| step.branch as usize).into_iter();
        let mut ids = moved.chain(self.ready.iter().rev().copied());
        let id = ids.find(|id| self.threads.contains(*id)).unwrap_or(0);
        let Thread { frames, parent, fork, .. } = &self.threads[id];
        match *parent {
            // A fork is a frame too, though it is kept apart from the others.
            _ if !out || fork.is_some() => Return { branch: id as u32, frames: frames.len() },
            Some((branch, _)) if frames.is_empty() => {
                Return { branch, frames: self.threads[branch as usize].frames.len() }
            }
            _ => Return { branch: id as u32, frames: frames.len().saturating_sub(1) },
        }
    }

    /// Whether the last step came to that point, or left it behind. Ask after each step.
    pub fn has_returned(&self, to: Return) -> bool {
        let Some(thread) = self.threads.get(to.branch as usize) else { return true };
        let moved = self.last().filter(|step| step.branch == to.branch);
        // The number of a branch that ends goes at once to the next.
        let ended = moved.is_some_and(|step| step.rule == super::Rule::PairMid);
        let joined = self.last().is_some_and(|step| !self.threads.contains(step.branch as usize));
        ended
            || match thread.control {
                Control::Return(_) => {
                    thread.frames.len() <= to.frames && (moved.is_some() || joined)
                }
                Control::Unwind(_) => thread.frames.len() <= to.frames,
                _ => false,
            }
    }

    /// For each watched clause around the branch that last moved, innermost first: its flow, its
    /// index there, and how many matches, sequels owed, guards or approvals its monitor holds.
    pub fn monitors(&self) -> Vec<((ScopeId, usize), u64)> {
        let branch = self.last().map_or(0, |step| step.branch as usize);
        let scopes = self.scopes_of(if self.threads.contains(branch) { branch } else { 0 });
        let mut levels = Vec::new();
        for (_, scope) in scopes {
            let Some(id) = scope.id else { continue };
            levels.extend(scope.monitor.levels().map(|(clause, level)| ((id, clause), level)));
        }
        levels
    }
}
