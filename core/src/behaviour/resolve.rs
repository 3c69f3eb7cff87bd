//! Spells out agents, and moves each handler's arms to the requests that they answer. After that,
//! what a node does no longer depends on what encloses it, so each fold is one pass.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::graph::{Behaviour, Behaviours, Kind, Label, Site};
use super::set::Requests;
use crate::policy::Rule;
use crate::program::{Action, ActionId, ActionKind, Program};
use crate::source::Span;
use crate::types::Type;
use crate::value::Text;

/// The most parts that a resolved sequence has.
const MAX_PARTS: usize = 16;

/// A program's behaviours with their handlers resolved.
pub(super) struct Resolved {
    pub graph: Behaviours,
    /// For each node of the graph, what it may request.
    requests: Vec<Requests>,
    /// For each behaviour that the checker built, its node in the graph.
    nodes: Vec<Behaviour>,
    /// The uses of top-level values in which a handler outside the value answers a request.
    pub intercepted: Vec<Span>,
}

impl Resolved {
    pub fn new(program: &Program, written: &Behaviours) -> Self {
        // Only answering requests can make the same node twice.
        let handles = written.nodes.iter().any(|node| matches!(node.kind, Kind::Handle(_)));
        let mut graph = if handles { Behaviours::default() } else { Behaviours::unshared() };
        graph.nodes.reserve(written.nodes.len());
        let mut resolved =
            Resolved { graph, requests: Vec::new(), nodes: Vec::new(), intercepted: Vec::new() };
        let approvals = Approvals::new(program, written);
        let copies = if handles { copies(program) } else { HashMap::new() };
        let mut parts = Vec::new();
        for (id, node) in written.iter() {
            parts.clear();
            parts.extend(node.parts.iter().map(|part| resolved.node(*part)));
            let node = match &node.kind {
                Kind::Pure | Kind::Fail | Kind::Finish => id,
                Kind::Action(action, site) => resolved.call(program, &approvals, *action, *site),
                Kind::Row(_) => parts[0],
                Kind::Seq => resolved.sequence(&parts),
                Kind::Handle(actions) => {
                    let arms = actions.iter().zip(&parts[1..]);
                    let rescue = arms.clone().find(|arm| arm.0.is_none()).map(|arm| *arm.1);
                    let mut answers = HashMap::new();
                    for (action, arm) in arms.filter_map(|(action, arm)| Some(((*action)?, *arm))) {
                        for copy in &copies[&program[action].name] {
                            answers.entry(*copy).or_insert(arm);
                        }
                    }
                    let body = resolved.answer(parts[0], &answers, id.0);
                    let parts: Vec<_> = [body].into_iter().chain(rescue).collect();
                    resolved.graph.add(Kind::Catch(id.0), parts)
                }
                kind => resolved.graph.add(kind.clone(), &parts),
            };
            resolved.nodes.push(node);
        }
        resolved.gather_requests();
        resolved
    }

    /// A long sequence becomes a balanced tree, so that a clause passes over most of it at once.
    fn sequence(&mut self, parts: &[Behaviour]) -> Behaviour {
        if parts.len() <= MAX_PARTS {
            return self.graph.add(Kind::Seq, parts);
        }
        let runs: Vec<_> = parts.chunks(MAX_PARTS).map(|run| self.sequence(run)).collect();
        self.sequence(&runs)
    }

    /// The node for a behaviour that the checker built.
    pub fn node(&self, written: Behaviour) -> Behaviour {
        self.nodes[written.index()]
    }

    pub fn requests(&self, node: Behaviour) -> &Requests {
        &self.requests[node.index()]
    }

    /// The places under `node` where an action is requested and no arm answers.
    pub fn sites(&self, node: Behaviour, action: ActionId) -> impl Iterator<Item = Site> {
        let wanted = Requests::one(action, false);
        let nodes = self.graph.reachable(node, &|part| self.requests(part).meets(&wanted));
        nodes.into_iter().filter_map(|node| match self.graph[node].kind {
            Kind::Request { site, handled: false, .. } => Some(site),
            _ => None,
        })
    }

    fn call(
        &mut self,
        program: &Program,
        approvals: &Approvals,
        id: ActionId,
        site: Site,
    ) -> Behaviour {
        let graph = &mut self.graph;
        let first = graph.add(Kind::Request { action: id, site, handled: false }, []);
        let ActionKind::Model(agent) = &program[id].kind else { return first };
        let repairs = if *program[id].output.bare() == Type::Str { 0 } else { agent.repairs };
        let turns = if agent.tools.is_empty() { 0 } else { agent.max_steps.saturating_sub(1) };
        if repairs == 0 && turns == 0 {
            return first;
        }
        let request = |graph: &mut Behaviours, action| {
            let site = Site { term: None, ..site };
            graph.add(Kind::Request { action, site, handled: false }, [])
        };
        let again = request(graph, id);
        let bounded = |count| count != crate::program::Agent::UNBOUNDED;
        let most =
            (turns == 0 || bounded(agent.max_steps)).then(|| u64::from(turns) + u64::from(repairs));
        let again = graph.add(Kind::Repeat(most), [again]);
        let mut later = alloc::vec![again];
        if turns > 0 {
            let mut calls = Vec::new();
            for &tool in &agent.tools {
                let ask = approvals
                    .before(&program[tool])
                    .map_or(Behaviour::PURE, |id| request(graph, id));
                let parts = [graph.add(Kind::Repeat(Some(1)), [ask]), request(graph, tool)];
                calls.push(graph.seq(parts));
            }
            // A call that fails goes back to the model, which carries on.
            let call = graph.choice(calls);
            let call = graph.add(Kind::Catch(Label::MAX), [call, Behaviour::FINISH]);
            let most = bounded(agent.max_tool_calls).then(|| agent.max_tool_calls.into());
            later.push(graph.add(Kind::Repeat(most), [call]));
        }
        let later = graph.add(Kind::Uncertain, later);
        graph.add(Kind::Agent(id, site), [first, later])
    }

    fn answer(
        &mut self,
        body: Behaviour,
        arms: &HashMap<ActionId, Behaviour>,
        label: Label,
    ) -> Behaviour {
        self.gather_requests();
        let mut answered = Requests::default();
        arms.keys().for_each(|action| answered.insert(*action, false));
        let nodes = self.graph.reachable(body, &|part| self.requests(part).meets(&answered));
        self.graph.rewrite(body, &nodes, |graph, old, parts| match graph[old].kind.clone() {
            Kind::Request { action, site, handled: false } | Kind::Agent(action, site)
                if arms.contains_key(&action) =>
            {
                let arm = graph.add(Kind::Arm(label), [arms[&action]]);
                graph.add(Kind::Request { action, site, handled: true }, [arm])
            }
            Kind::Scope(scope, None) => graph.add(Kind::Scope(scope, Some(label)), parts),
            Kind::Once(span) => {
                self.intercepted.push(span);
                graph.add(Kind::Once(span), parts)
            }
            kind => graph.add(kind, parts),
        })
    }

    fn gather_requests(&mut self) {
        for node in &self.graph.nodes[self.requests.len()..] {
            let mut all = match node.kind {
                Kind::Request { action, handled, .. } => Requests::one(action, handled),
                _ => Requests::default(),
            };
            node.parts.iter().for_each(|part| all.add(self.requests(*part)));
            self.requests.push(all);
        }
    }
}

/// The actions of each name. An agent has a copy for each `Route` that it classifies for.
pub(super) fn copies(program: &Program) -> HashMap<&Text, Vec<ActionId>> {
    let mut copies = HashMap::<_, Vec<_>>::new();
    for (id, action) in (0..).map(ActionId).zip(&program.actions) {
        copies.entry(&action.name).or_default().push(id);
    }
    copies
}

/// When the run itself may ask for the approval of a call that a model chose.
struct Approvals<'a> {
    approve: Option<ActionId>,
    rules: Vec<&'a Rule>,
    /// A host's grant can ask for approval of any call, which would run the program's arm for it.
    has_arm: bool,
}

impl<'a> Approvals<'a> {
    fn new(program: &'a Program, written: &Behaviours) -> Self {
        let approve = program.actions.iter().position(|a| matches!(a.kind, ActionKind::Approve));
        let approve = approve.map(|index| ActionId(index as u32));
        let rules =
            program.scopes.iter().flat_map(|scope| &scope.clauses).map(|clause| &clause.rule);
        let mut kinds = written.nodes.iter().map(|node| &node.kind);
        Approvals {
            approve,
            rules: rules.filter(|rule| matches!(rule, Rule::Approved(..))).collect(),
            has_arm: kinds
                .any(|kind| matches!(kind, Kind::Handle(arms) if arms.contains(&approve))),
        }
    }

    fn before(&self, tool: &Action) -> Option<ActionId> {
        self.approve
            .filter(|_| self.has_arm || self.rules.iter().any(|rule| rule.may(tool).charges))
    }
}
