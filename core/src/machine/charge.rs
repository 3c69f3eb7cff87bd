//! Paying for calls, and giving up on them.

use super::thread::{Progress, Request, ThreadId};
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
        let is_free = |request: &mut Request| {
            plan.tool_class(request.action) != Some(ToolClass::Irreversible)
        };
        let Some(request) = self.threads[id].request.take_if(is_free) else { return false };
        if request.progress == Progress::Sent {
            self.abandoned += 1;
            self.aborts.push(request.ticket);
        }
        self.give_up(&plan, id, &request, request.committed_after < self.fed);
        true
    }

    pub(super) fn give_up(&mut self, plan: &Plan, id: ThreadId, request: &Request, was_sent: bool) {
        let usage = self.release(
            plan,
            id,
            request,
            if was_sent { Reach::Reached(None) } else { Reach::Refused },
        );
        self.emit(request, EventKind::Cancelled, |event| event.usage = usage);
    }

    /// Ends the reservation of a call that gave no answer, and charges it.
    pub(super) fn release(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        reach: Reach,
    ) -> Option<Usage> {
        match plan.program[request.action].kind {
            ActionKind::Model(_) => {
                let usage = match reach {
                    Reach::Reached(usage) => self.usage_or_estimate(plan, id, request, usage, 0),
                    Reach::Refused => Usage::default(),
                };
                self.charge(plan, id, request, usage);
                return Some(usage);
            }
            ActionKind::Tool(_) => (self.in_flight, self.recheck) = (self.in_flight - 1, true),
            _ => {}
        }
        None
    }

    /// The usage that was reported or, if it is missing or all zero, four bytes to a token.
    pub(super) fn usage_or_estimate(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        request: &Request,
        reported: Option<Usage>,
        output_bytes: u64,
    ) -> Usage {
        reported.filter(|usage| usage.input_tokens > 0 || usage.output_tokens > 0).unwrap_or_else(
            || {
                self.cost.estimated += 1;
                let most_output =
                    plan.agent(request.action).map_or(0, |agent| agent.profile.max_tokens.into());
                let input_bytes =
                    self.threads[id].conversation.as_ref().map_or(0, |talk| talk.request.bytes());
                Usage {
                    input_tokens: input_bytes.div_ceil(4).min(request.reserved[1] - most_output)
                        as u32,
                    output_tokens: output_bytes.div_ceil(4).min(most_output) as u32,
                    ..Usage::default()
                }
            },
        )
    }

    pub(super) fn charge(&mut self, plan: &Plan, id: ThreadId, request: &Request, usage: Usage) {
        let (input, output) = (u64::from(usage.input_tokens), u64::from(usage.output_tokens));
        let money = plan.agent(request.action).and_then(|agent| agent.money(input, output));
        let used = [1, input + output, money.unwrap_or(0)];
        self.each_scope(id, |scope| scope.account.settle(request.reserved, used));
        let cost = &mut self.cost;
        cost.calls += 1;
        cost.input_tokens += input;
        cost.output_tokens += output;
        cost.picodollars = cost.picodollars.saturating_add(used[2]);
        cost.unpriced += u32::from(money.is_none() && used[1] > 0);
        cost.overspent += u32::from(used[1] > request.reserved[1] || used[2] > request.reserved[2]);
        (self.in_flight, self.recheck) = (self.in_flight - 1, !self.held.is_empty());
    }
}
