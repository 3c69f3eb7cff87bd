//! The cost fold: an upper bound on what a run can spend.

use alloc::collections::BinaryHeap;
use alloc::format;
use alloc::vec;
use alloc::vec::Vec;

use super::Options;
use super::graph::{Behaviour, Kind};
use super::report::{Bound, Stage};
use super::resolve::Resolved;
use crate::cost::{Limits, price};
use crate::diagnostic::Diagnostic;
use crate::model::Profile;
use crate::order;
use crate::program::{ActionId, ActionKind, Program, Term};
use crate::value::Text;

/// Arithmetic saturates here, so an unknown amount stays unknown unless it happens zero times.
const UNKNOWN: u128 = u128::MAX;

// The parts of a tally. Totals are bounded by themselves, since one branch may have the most input
// and another the most output.
const CALLS: usize = 0;
const TOKENS: usize = 1;
const INPUT: usize = 2;
const OUTPUT: usize = 3;
const MONEY: usize = 4;
const INPUT_MONEY: usize = 5;
const OUTPUT_MONEY: usize = 6;
const MILLIS: usize = 7;

#[derive(Clone, Copy, Default)]
struct Tally([u128; 8]);

impl Tally {
    fn add(&mut self, other: &Tally) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = own.saturating_add(*other));
    }

    fn raise_to(&mut self, other: &Tally) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = (*own).max(*other));
    }

    fn lower_to(&mut self, other: &Tally) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = (*own).min(*other));
    }

    fn multiply(&mut self, count: u128) {
        if count != 1 {
            self.0.iter_mut().for_each(|own| *own = own.saturating_mul(count));
        }
    }

    /// Orders by money, then by what is known when money is not.
    fn weight(&self) -> [u128; 4] {
        [MONEY, TOKENS, OUTPUT, CALLS].map(|part| self.0[part])
    }

    fn count(&self, part: usize) -> Option<u64> {
        self.0[part].try_into().ok()
    }

    fn amount(&self, part: usize) -> Option<f64> {
        let unit = if part == MILLIS { 1e3 } else { 1e12 };
        (self.0[part] != UNKNOWN).then(|| self.0[part] as f64 / unit)
    }

    fn allowed(limits: Limits) -> Tally {
        let count = |limit: Option<u64>| limit.map_or(UNKNOWN, u128::from);
        let (tokens, money) = (count(limits.tokens), whole(limits.usd, 1e12));
        Tally([
            count(limits.calls),
            tokens,
            tokens,
            tokens,
            money,
            money,
            money,
            whole(limits.seconds, 1e3),
        ])
    }
}

fn whole(amount: Option<f64>, unit: f64) -> u128 {
    amount.map_or(UNKNOWN, |amount| (amount * unit + 0.5) as u128)
}

/// The bound of each node.
pub(super) struct Costs<'a> {
    program: &'a Program,
    resolved: &'a Resolved,
    options: &'a Options,
    /// By action: the most that one request costs.
    requests: Vec<Tally>,
    nodes: Vec<Tally>,
}

impl<'a> Costs<'a> {
    pub fn new(program: &'a Program, resolved: &'a Resolved, options: &'a Options) -> Self {
        let nodes = Vec::with_capacity(resolved.graph.nodes.len());
        let mut costs = Costs { program, resolved, options, requests: Vec::new(), nodes };
        costs.requests =
            (0..program.actions.len() as u32).map(|id| costs.request(ActionId(id))).collect();
        for (id, node) in resolved.graph.iter() {
            let parts = node.parts.iter().map(|part| &costs.nodes[part.index()]);
            let mut tally = Tally::default();
            match node.kind {
                Kind::Request { action, handled: false, .. } => {
                    tally = costs.requests[action.0 as usize];
                }
                Kind::Choice => parts.for_each(|part| tally.raise_to(part)),
                // The arms of an enclosing handler spend outside the scope's limits.
                Kind::Scope(scope, None) => {
                    tally = costs.limited(node.parts[0], program[scope].limits);
                }
                // Branches add up, in time too, since the host may run them one after another.
                _ => {
                    parts.for_each(|part| tally.add(part));
                    tally.multiply(costs.rounds(id));
                }
            }
            costs.nodes.push(tally);
        }
        costs
    }

    fn model(&self, action: ActionId) -> Option<&'a Text> {
        let ActionKind::Model(agent) = &self.program[action].kind else { return None };
        agent.model.as_ref().or(self.options.model.as_ref())
    }

    fn request(&self, action: ActionId) -> Tally {
        let agent = match &self.program[action].kind {
            ActionKind::Model(agent) => agent,
            ActionKind::Tool(_) | ActionKind::Approve => {
                return Tally([0, 0, 0, 0, 0, 0, 0, UNKNOWN]);
            }
            _ => return Tally::default(),
        };
        let listed =
            |model: &Text| self.options.prices.get(model).copied().or_else(|| price(model));
        let price = self.model(action).and_then(listed);
        let window = price.and_then(|price| price.window).map_or(UNKNOWN, u128::from);
        let sent =
            |bytes| u128::from(bytes) + u128::from(Profile::of(self.program, action).overhead);
        let input = agent.max_input_bytes.map_or(UNKNOWN, sent).min(window);
        let output = u128::from(agent.max_tokens);
        let rates = price.map_or([UNKNOWN; 2], |price| [price.input.into(), price.output.into()]);
        let (paid_in, paid_out) = (input.saturating_mul(rates[0]), output.saturating_mul(rates[1]));
        let (tokens, money) = (input.saturating_add(output), paid_in.saturating_add(paid_out));
        Tally([1, tokens, input, output, money, paid_in, paid_out, whole(agent.timeout, 1e3)])
    }

    /// How often a node may run its parts.
    fn rounds(&self, node: Behaviour) -> u128 {
        match self.resolved.graph[node].kind {
            Kind::Repeat(most) => most.map_or(UNKNOWN, u128::from),
            Kind::Map(_, most) => most.into(),
            Kind::Guard(retries, _) => u128::from(retries) + 1,
            _ => 1,
        }
    }

    fn limited(&self, body: Behaviour, limits: Limits) -> Tally {
        // A tool that is under way is awaited, so a limit on time bounds nothing.
        let mut allowed = Tally::allowed(Limits { seconds: None, ..limits });
        if let Some(calls) = limits.calls {
            let mut dearest = Tally::default();
            for action in self.resolved.requests(body).escaping() {
                dearest.raise_to(&self.requests[action.0 as usize]);
            }
            dearest.multiply(calls.into());
            allowed.lower_to(&dearest);
            allowed.0[MILLIS] = UNKNOWN;
        }
        allowed.lower_to(&self.nodes[body.index()]);
        allowed
    }

    pub fn bound(&self, node: Behaviour) -> Bound {
        let tally = self.nodes[node.index()];
        Bound {
            calls: tally.count(CALLS),
            tokens: tally.count(TOKENS),
            input_tokens: tally.count(INPUT),
            output_tokens: tally.count(OUTPUT),
            usd: tally.amount(MONEY),
            input_usd: tally.amount(INPUT_MONEY),
            output_usd: tally.amount(OUTPUT_MONEY),
            seconds: tally.amount(MILLIS),
            breakdown: self.breakdown(node),
        }
    }

    /// Counts the requests on the path that takes the costliest side of each choice.
    fn breakdown(&self, root: Behaviour) -> Vec<Stage> {
        // A node's parts come before it, so all its runs are in the heap by the time that it is on top.
        let mut pending = BinaryHeap::from([(root, 1u128)]);
        let mut requested = Vec::new();
        while let Some((id, mut runs)) = pending.pop() {
            while let Some(&(_, more)) = pending.peek().filter(|next| next.0 == id) {
                runs = runs.saturating_add(more);
                pending.pop();
            }
            let node = &self.resolved.graph[id];
            let mut parts = &node.parts[..];
            match node.kind {
                Kind::Request { action, handled: false, .. }
                    if self.requests[action.0 as usize].0[CALLS] > 0 =>
                {
                    requested.push((
                        (&self.program[action].name, self.model(action)),
                        action,
                        runs,
                    ));
                }
                Kind::Choice => {
                    let costliest =
                        parts.iter().rev().max_by_key(|part| self.nodes[part.index()].weight());
                    parts = costliest.map_or(&[], core::slice::from_ref);
                }
                _ => {}
            }
            for part in parts.iter().filter(|part| self.nodes[part.index()].0[CALLS] > 0) {
                pending.push((*part, runs.saturating_mul(self.rounds(id))));
            }
        }
        order::sort_by_key(&mut requested, |request| request.0);
        let mut agents = Vec::new();
        for requests in requested.chunk_by(|a, b| a.0 == b.0) {
            let mut share = Tally::default();
            for (_, action, runs) in requests {
                let mut spent = self.requests[action.0 as usize];
                spent.multiply(*runs);
                share.add(&spent);
            }
            agents.extend((share.0[CALLS] > 0).then_some((requests[0].0, share)));
        }
        order::sort_by_key(&mut agents, |agent| core::cmp::Reverse(agent.1.weight()));
        let stage = |((agent, model), share): ((&Text, Option<&Text>), Tally)| Stage {
            agent: agent.clone(),
            model: model.cloned(),
            calls: share.count(CALLS),
            tokens: share.count(TOKENS),
            usd: share.amount(MONEY),
        };
        agents.into_iter().map(stage).collect()
    }

    /// Warns of each limit that a known bound exceeds.
    pub fn check_limits(&self, diagnostics: &mut Vec<Diagnostic>) {
        let mut bodies = vec![Vec::new(); self.program.scopes.len()];
        for node in &self.resolved.graph.nodes {
            if let Kind::Scope(scope, None) = node.kind {
                bodies[scope.0 as usize].push(node.parts[0]);
            }
        }
        for (term, span) in &self.program.terms {
            let Term::Scope(id, _) = term else { continue };
            let scope = &self.program[*id];
            let allowed = Tally::allowed(scope.limits);
            for (part, unit) in
                [(CALLS, "calls"), (TOKENS, "tokens"), (MONEY, "usd"), (MILLIS, "seconds")]
            {
                let spent = |body: &&Behaviour| self.nodes[body.index()].0[part];
                let exceeds =
                    |body: &&Behaviour| spent(body) > allowed.0[part] && spent(body) != UNKNOWN;
                let Some(body) = bodies[id.0 as usize].iter().filter(exceeds).max_by_key(spent)
                else {
                    continue;
                };
                let show = |tally: Tally| match tally.amount(part) {
                    Some(amount) if part >= MONEY => format!("{amount}"),
                    _ => format!("{}", tally.0[part]),
                };
                let (most, limit) = (show(self.nodes[body.index()]), show(allowed));
                let message =
                    format!("`{}` may need {most} {unit}, and its limit is {limit}", scope.name);
                let largest = self.breakdown(*body).into_iter().next();
                let largest = largest.map(|stage| format!("; `{}` costs the most", stage.agent));
                let hint =
                    format!("a run that reaches the limit fails{}", largest.unwrap_or_default());
                diagnostics.push(Diagnostic::warning("W200", *span, message).hint(hint));
            }
        }
    }
}
