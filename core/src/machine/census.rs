//! The limit on all that a run holds at once.
//!
//! Each step that makes data draws on an allowance. When that runs out, a census weighs what is
//! still in reach, and what is left of the limit becomes the next allowance. Weights are the same
//! on every platform, so a replay fails at the same step.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::agent::Conversation;
use super::thread::{Control, Frame, Thread};
use super::{Error, Machine};
use crate::value::{Env, Value};

/// The most that a run may hold, in bytes.
pub(super) const MAX_HELD: u32 = 512 << 20;
/// What a branch weighs before it holds anything.
pub(super) const BRANCH_BYTES: usize = 512;
/// What a place for a value weighs.
pub(super) const SLOT_BYTES: usize = 16;
/// A lighter value is counted each time that it is met, and is not searched for shared parts.
const SHARED_FROM: usize = 256;

/// About how much memory a value takes if it shares nothing. It takes constant time.
pub(super) fn weight(value: &Value) -> usize {
    let bytes = value.bytes() as usize;
    match value {
        Value::List(items) if value.depth() == 1 => bytes + items.len() * SLOT_BYTES,
        Value::List(_) | Value::Record(_) => bytes.saturating_mul(4),
        _ => bytes,
    }
}

impl Machine {
    /// Notes that a step has made data of that weight.
    #[inline]
    pub(super) fn draw(&mut self, bytes: usize) {
        self.allowance = self.allowance.saturating_sub(bytes.try_into().unwrap_or(u32::MAX));
    }

    /// About how many bytes a copy takes for itself, and how many of data it has in reach.
    pub(crate) fn footprint(&mut self) -> (u64, u64) {
        // A census leaves its count in the allowance, which a replay must find as it was.
        let allowance = self.allowance;
        self.take_census();
        let held = MAX_HELD - core::mem::replace(&mut self.allowance, allowance);
        let thread = |(_, it): (_, &Thread)| {
            let results = it.fork.as_ref().map_or(0, |fork| fork.results.len());
            BRANCH_BYTES + size_of_val(&*it.frames) + (it.operands.len() + results) * SLOT_BYTES
        };
        let (threads, store) = (self.threads.iter().map(thread).sum::<usize>(), self.store());
        (threads as u64 + u64::from(store.bytes()), held.into())
    }

    /// The bytes of data that may be made before the next census. It falls as they are.
    pub(crate) fn allowance(&self) -> u32 {
        self.allowance
    }

    /// Renews the allowance, unless the run holds too much.
    #[cold]
    pub(super) fn take_census(&mut self) -> Option<Error> {
        let mut census = Census::default();
        self.threads.iter().for_each(|(_, thread)| census.thread(thread));
        self.handlers.iter().for_each(|(_, handler)| census.envs.push(&handler.env));
        self.globals.values().flatten().for_each(|value| census.value(value));
        let left = u64::from(MAX_HELD).checked_sub(census.finish());
        // A run near the limit is still not counted at every step.
        self.allowance = left.map_or(0, |left| left as u32).max(MAX_HELD / 8);
        left.is_none().then(|| Error::new("too_large", "the run holds more than 512 MiB at once"))
    }
}

#[derive(Default)]
struct Census<'a> {
    bytes: u64,
    /// The addresses of what has been counted.
    seen: HashSet<usize>,
    /// Those still to be walked. Closures chain them as deep as a run is long.
    envs: Vec<&'a Env>,
}

impl<'a> Census<'a> {
    fn finish(mut self) -> u64 {
        while let Some(env) = self.envs.pop() {
            for (_, value) in env.iter() {
                if !self.seen.insert(core::ptr::from_ref(value).addr()) {
                    break;
                }
                self.add(SLOT_BYTES);
                self.value(value);
            }
        }
        self.bytes
    }

    fn add(&mut self, bytes: usize) {
        self.bytes += bytes as u64;
    }

    fn thread(&mut self, thread: &'a Thread) {
        self.add(BRANCH_BYTES + size_of_val(&*thread.next.branch));
        self.envs.push(&thread.env);
        if let Control::Apply(_, value) | Control::Iterate(_, value, _) | Control::Return(value) =
            &thread.control
        {
            self.value(value);
        }
        let argument = thread.request.iter().map(|it| it.whole.as_deref().unwrap_or(&it.argument));
        thread.operands.iter().chain(argument).for_each(|value| self.value(value));
        thread.frames.iter().for_each(|frame| self.frame(frame));
        thread.conversation.iter().for_each(|talk| self.conversation(talk));
        if let Some(fork) = &thread.fork {
            self.add(fork.results.len() * SLOT_BYTES);
            self.envs.push(&fork.env);
            fork.results.iter().flatten().chain([&fork.input]).for_each(|value| self.value(value));
        }
    }

    fn frame(&mut self, frame: &'a Frame) {
        use Frame::*;
        self.add(2 * SLOT_BYTES);
        match frame {
            Comp { env, .. } | Loop { env, .. } | Args { env, .. } | Bind { env, .. } => {
                self.envs.push(env);
            }
            Choose { env, input, .. }
            | Recall { env, input, .. }
            | Until { env, value: input, .. } => {
                self.envs.push(env);
                self.value(input);
            }
            Guard(attempt) | Test(attempt, _) => {
                self.envs.push(&attempt.env);
                self.value(&attempt.input);
                if let Test(_, result) = frame {
                    self.value(result);
                }
            }
            Memory { input: value, .. }
            | Remember { result: value, .. }
            | Prompt { input: value, .. }
            | Main(_, value) => self.value(value),
            Each(each) => {
                self.envs.push(&each.function.env);
                self.data(&Value::List(each.items.clone()));
                self.value(&each.result);
            }
            Arm(arm) => {
                arm.answers.iter().for_each(|(_, request)| self.value(&request.argument));
                arm.conversation.iter().for_each(|talk| self.conversation(talk));
            }
            Define { .. } | Handle { .. } | Scope { .. } | Approval { .. } | ToolCall(_) => {}
        }
    }

    fn conversation(&mut self, Conversation { request, .. }: &Conversation) {
        let turns = request.turns.iter().map(|turn| &turn.content);
        for text in request.system.iter().chain([&request.user]).chain(turns) {
            self.data(&text.clone().into());
        }
    }

    fn value(&mut self, value: &'a Value) {
        match value {
            Value::Closure(closure) => self.envs.push(&closure.env),
            data => self.data(data),
        }
    }

    fn data(&mut self, value: &Value) {
        let bytes = value.bytes() as usize;
        if bytes >= SHARED_FROM && !self.seen.insert(value.address()) {
            return;
        }
        // A walk is worth its time where the parts are few or heavy, as shared ones tend to be.
        let is_walked =
            |parts: usize| bytes >= SHARED_FROM && (parts <= 64 || bytes / parts > 4096);
        match value {
            Value::List(items) if is_walked(items.len()) => {
                self.add(items.len() * SLOT_BYTES);
                items.iter().for_each(|item| self.data(item));
            }
            Value::Record(fields) if is_walked(fields.len()) => {
                self.add(fields.len() * 2 * SLOT_BYTES);
                fields.iter().for_each(|(_, field)| self.data(field));
            }
            _ => self.add(weight(value)),
        }
    }
}
