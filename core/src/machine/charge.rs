//! Paying for calls, and giving up on them.

use super::gate::each_scope;
use super::thread::{Progress, ThreadId};
use super::{EventKind, Machine, Plan};
use crate::model::Usage;
use crate::program::ActionKind;
use crate::syntax::ast::ToolClass;

/// How far a call got.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// It surely had no effect.
    Refused,
    /// It may have had one. This is its usage, where that is known.
    Reached(Option<Usage>),
}

impl Machine {
    /// Gives up on a thread's call. It is false for an irreversible one, which must be awaited.
    pub(super) fn abandon(&mut self, id: ThreadId) -> bool {
        let plan = self.plan.clone();
        let Some(request) = &self.threads[id].request else { return false };
        if plan.tool_class(request.action) == Some(ToolClass::Irreversible) {
            return false;
        }
        if request.progress == Progress::Sent {
            self.abandoned += 1;
            self.aborts.push(request.ticket);
        }
        self.give_up(&plan, id, request.committed_after < self.fed);
        true
    }

    pub(super) fn give_up(&mut self, plan: &Plan, id: ThreadId, was_sent: bool) {
        let reach = if was_sent { Reach::Reached(None) } else { Reach::Refused };
        let usage = self.release(plan, id, reach);
        self.emit(id, EventKind::Cancelled, |event, _| event.usage = usage);
    }

    /// Ends the reservation of a call that gave no answer, and charges it.
    pub(super) fn release(&mut self, plan: &Plan, id: ThreadId, reach: Reach) -> Option<Usage> {
        match plan.program[self.threads[id].request.as_ref()?.action].kind {
            ActionKind::Model(_) => return self.charge(plan, id, reach, 0),
            ActionKind::Tool(_) => {
                (self.in_flight, self.recheck) = (self.in_flight - 1, !self.held.is_empty());
            }
            _ => {}
        }
        None
    }

    /// Charges a model call. Usage that is missing or all zero is taken as four bytes to a token.
    pub(super) fn charge(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        reach: Reach,
        output_bytes: u64,
    ) -> Option<Usage> {
        let (thread, cost) = (&self.threads[id], &mut self.cost);
        let request = thread.request.as_ref()?;
        let agent = plan.agent(request.action)?;
        let usage = match reach {
            Reach::Refused => Usage::default(),
            Reach::Reached(Some(usage)) if usage.input_tokens > 0 || usage.output_tokens > 0 => {
                usage
            }
            Reach::Reached(_) => {
                cost.estimated += 1;
                let most_output = u64::from(agent.profile.max_tokens);
                let input_bytes = thread.conversation.as_ref().map_or(0, |talk| talk.bytes);
                let input = input_bytes.div_ceil(4).min(request.reserved[1] - most_output);
                let output = output_bytes.div_ceil(4).min(most_output);
                Usage {
                    input_tokens: input as u32,
                    output_tokens: output as u32,
                    ..Usage::default()
                }
            }
        };
        let (input, output) = (u64::from(usage.input_tokens), u64::from(usage.output_tokens));
        let money = agent.money(input, output);
        let used = [1, input + output, money.unwrap_or(0)];
        each_scope(&mut self.scopes, thread, |scope| scope.account.settle(request.reserved, used));
        cost.calls += 1;
        cost.input_tokens += input;
        cost.output_tokens += output;
        cost.picodollars = cost.picodollars.saturating_add(used[2]);
        cost.unpriced += u32::from(money.is_none() && used[1] > 0);
        cost.overspent += u32::from(used[1] > request.reserved[1] || used[2] > request.reserved[2]);
        (self.in_flight, self.recheck) = (self.in_flight - 1, !self.held.is_empty());
        Some(usage)
    }
}
