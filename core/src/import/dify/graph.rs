//! Turns edges into nested blocks.
//!
//! A node runs when any edge into it is taken, so it is *enabled* by a set of branch exits. A node
//! with one such exit is written inside that exit's arm, which keeps cost bounds tight. A node with
//! several stands after the branches, under a test.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use hashbrown::{HashMap, HashSet};

use super::App;
use crate::import::code::{Typed, commas, joined, quote, tuple};
use crate::import::node::Node;
use crate::import::origin::at;
use crate::source::Span;

/// How deep branches may nest.
const MAX_NESTING: usize = 24;

/// What a node does.
#[derive(Default)]
pub struct Step {
    /// The variable that it binds, and the value.
    pub binding: Option<(Typed, String)>,
    /// Statements that follow the binding.
    pub statements: String,
    /// The variables that those statements bind again.
    pub writes: Vec<Typed>,
    /// For a branch, the expression that names the exit taken, and all of its exits.
    pub exits: Option<(String, Vec<String>)>,
    /// Whether it calls a model or a tool and does nothing else, so that it can overlap others.
    pub overlaps: bool,
}

/// A branching node, by its place in the order, and one of its exits.
type Exit = (usize, usize);

struct Placed {
    step: Step,
    span: Span,
    /// The longest path from the start.
    layer: usize,
    /// The exits of which one must be taken. There are none if it always runs.
    enabled: BTreeSet<Exit>,
    /// The arms that it stands in, outermost first.
    arms: Vec<Exit>,
    reads: HashSet<String>,
}

/// The nodes of one container, in an order that respects the edges.
pub struct Graph {
    nodes: Vec<Placed>,
    /// The nodes that stand directly in each arm.
    blocks: HashMap<Option<Exit>, Vec<usize>>,
    /// For each variable, the arms that all its readers share.
    readers: HashMap<String, Vec<Exit>>,
}

impl Graph {
    /// Translates the nodes inside `container` that `start` leads to.
    pub fn read<'a>(app: &mut App<'a>, container: &str, start: &str) -> Graph {
        let mut graph =
            Graph { nodes: Vec::new(), blocks: HashMap::new(), readers: HashMap::new() };
        let members = app.members.remove(container).unwrap_or_default();
        let outer_reads = core::mem::take(&mut app.reads);
        let mut ids: Vec<&str> = Vec::new();
        let mut incoming: HashMap<&str, Vec<(usize, &str)>> = HashMap::new();
        for (node, layer) in order(app, &members, start) {
            let (id, index) = (node["id"].text(), graph.nodes.len());
            let enabled = graph.enabling(incoming.get(id).map_or(&[], Vec::as_slice));
            let chains = enabled.iter().map(|exit| graph.chain(*exit));
            let arms = chains.reduce(|a, b| shared(&a, &b)).unwrap_or_default();
            if arms.len() > MAX_NESTING {
                app.w.error(
                    "E402",
                    node.span,
                    format!("branches nest more than {MAX_NESTING} deep"),
                );
                break;
            }
            let outer = app.hidden.len();
            let unwritten =
                ids.iter().enumerate().filter(|(earlier, _)| !graph.precedes(*earlier, &arms));
            app.hidden.extend(unwritten.map(|(_, id)| *id));
            let step = app.node(node);
            app.hidden.truncate(outer);
            ids.push(id);
            let ran: Vec<_> = enabled.iter().filter_map(|exit| graph.test(*exit)).collect();
            let mut reads = core::mem::take(&mut app.reads);
            reads.extend(ran.iter().map(|(variable, _)| variable.clone()));
            app.values.entry(id).or_default().ran = ran;
            for variable in &reads {
                graph
                    .readers
                    .entry(variable.clone())
                    .and_modify(|all| *all = shared(all, &arms))
                    .or_insert(arms.clone());
            }
            for edge in app.edges.get(id).into_iter().flatten() {
                incoming
                    .entry(edge["target"].text())
                    .or_default()
                    .push((index, edge["sourceHandle"].text()));
            }
            graph.blocks.entry(arms.last().copied()).or_default().push(index);
            let span = node["data"]["title"].or(&node["id"]).span;
            graph.nodes.push(Placed { step, span, layer, enabled, arms, reads });
        }
        app.reads = outer_reads;
        app.reads.extend(graph.nodes.iter().flat_map(|node| node.reads.iter().cloned()));
        graph
    }

    /// Whether a node is written before one that stands in these arms. Arms follow their branch at
    /// once, so a node in another arm of it, or beside it and later, is not.
    fn precedes(&self, node: usize, arms: &[Exit]) -> bool {
        let own = &self.nodes[node].arms;
        let level = own.iter().zip(arms).take_while(|(a, b)| a == b).count();
        arms.get(level).is_none_or(|(branch, _)| {
            own.get(level).map_or(node <= *branch, |(other, _)| other < branch)
        })
    }

    /// The arms that enclose an exit's own, and that one.
    fn chain(&self, exit: Exit) -> Vec<Exit> {
        [self.nodes[exit.0].arms.as_slice(), &[exit]].concat()
    }

    /// The variable that records a branch's choice, and the test that it took this exit.
    fn test(&self, (branch, exit): Exit) -> Option<(String, String)> {
        let Step { binding: Some((variable, _)), exits: Some((choice, exits)), .. } =
            &self.nodes[branch].step
        else {
            return None;
        };
        let test =
            exits.get(exit).map_or("false".into(), |exit| format!("{choice} == {}", quote(exit)));
        Some((variable.code.clone(), test))
    }

    /// The exits that enable a node with these edges into it.
    fn enabling(&self, edges: &[(usize, &str)]) -> BTreeSet<Exit> {
        let mut enabled = BTreeSet::new();
        for &(source, handle) in edges {
            let node = &self.nodes[source];
            match &node.step.exits {
                // An edge from an exit that the branch no longer has is never taken.
                Some((_, exits)) => {
                    _ = enabled.insert((
                        source,
                        exits.iter().position(|exit| exit == handle).unwrap_or(exits.len()),
                    ))
                }
                None if node.enabled.is_empty() => return BTreeSet::new(),
                None => enabled.extend(&node.enabled),
            }
        }
        // All the exits of a branch together come to the branch itself. Inner branches come later.
        let mut last = enabled.last().map(|exit| exit.0);
        while let Some(branch) = last {
            let node = &self.nodes[branch];
            let count = node.step.exits.as_ref().map_or(0, |(_, exits)| exits.len());
            if (0..count).all(|exit| enabled.contains(&(branch, exit))) {
                if node.enabled.is_empty() {
                    return BTreeSet::new();
                }
                enabled.retain(|exit| exit.0 != branch);
                enabled.extend(&node.enabled);
            }
            last = enabled.range(..(branch, 0)).next_back().map(|exit| exit.0);
        }
        let is_implied =
            |exit: &Exit| self.nodes[exit.0].arms.iter().any(|outer| enabled.contains(outer));
        enabled.iter().filter(|exit| !is_implied(exit)).copied().collect()
    }

    /// The variables from outside that the nodes bind again.
    pub fn writes(&self) -> Vec<Typed> {
        let mut seen = HashSet::new();
        self.nodes
            .iter()
            .flat_map(|node| &node.step.writes)
            .filter(|write| seen.insert(&write.code))
            .cloned()
            .collect()
    }

    pub fn defines(&self, variable: &str) -> bool {
        self.nodes
            .iter()
            .filter_map(|node| node.step.binding.as_ref())
            .any(|(own, _)| own.code == variable)
    }

    /// All the statements. The variables in `wanted` are in scope after them.
    pub fn statements(&self, wanted: &[String]) -> String {
        self.block(None, wanted).0
    }

    /// The statements of an arm, the variables that they define, and those that they bind again.
    fn block(&self, arm: Option<Exit>, wanted: &[String]) -> (String, Vec<Typed>, Vec<Typed>) {
        let (mut code, mut defined, mut written) = (String::new(), Vec::new(), Vec::new());
        let overlaps = |index: &usize| {
            let Placed { step, enabled, .. } = &self.nodes[*index];
            step.overlaps && step.exits.is_none() && enabled.len() < 2
        };
        let members = self.blocks.get(&arm).map_or(&[][..], Vec::as_slice);
        let together = |a: &usize, b: &usize| {
            overlaps(a) && overlaps(b) && self.nodes[*a].layer == self.nodes[*b].layer
        };
        let is_read_by = |batch: &[usize], variable: &Typed| {
            batch.iter().any(|index| self.nodes[*index].reads.contains(&variable.code))
        };
        for batch in members.chunk_by(together) {
            let bindings: Vec<_> =
                batch.iter().filter_map(|index| self.nodes[*index].step.binding.as_ref()).collect();
            defined.extend(bindings.iter().map(|(variable, _)| variable.clone()));
            if batch.len() > 1 && !bindings.iter().any(|(variable, _)| is_read_by(batch, variable))
            {
                let branches =
                    commas(bindings.iter().map(|(_, value)| format!("\\(_: Unit). {value}")));
                let names = tuple(bindings.iter().map(|(variable, _)| &variable.code));
                code += &at(
                    self.nodes[batch[0]].span,
                    format_args!("let {names} = Par({branches})(()) in "),
                );
                continue;
            }
            for &index in batch {
                let node = &self.nodes[index];
                written.extend(node.step.writes.iter().cloned());
                code += &at(
                    node.span,
                    self.statement(node) + &self.arms(index, wanted, &mut defined, &mut written),
                );
            }
        }
        (code, defined, written)
    }

    fn statement(&self, node: &Placed) -> String {
        let Step { binding, statements, writes, .. } = &node.step;
        let bind = binding
            .as_ref()
            .map(|(variable, value)| format!("let {} = {value} in ", variable.code));
        let code = bind.unwrap_or_default() + statements;
        if node.enabled.len() < 2 || code.is_empty() {
            return code;
        }
        let tests = joined(
            node.enabled.iter().filter_map(|exit| self.test(*exit)).map(|(_, test)| test),
            " || ",
        );
        let own: Vec<Typed> = binding.iter().map(|(variable, _)| variable.clone()).collect();
        let exports = Exports { defined: &own, written: writes };
        exports.bind(&format!(
            "if {tests} then ({code}{}) else {}",
            exports.values(&own),
            exports.values(&[])
        ))
    }

    /// The `match` that holds a branch's arms, and hands on what is read after it.
    fn arms(
        &self,
        branch: usize,
        wanted: &[String],
        defined: &mut Vec<Typed>,
        written: &mut Vec<Typed>,
    ) -> String {
        let Some((choice, exits)) = &self.nodes[branch].step.exits else { return String::new() };
        let (mut arms, mut escaping, mut rebound) = (Vec::new(), Vec::new(), Vec::<Typed>::new());
        for exit in 0..=exits.len() {
            let (code, mut own, writes) = self.block(Some((branch, exit)), wanted);
            let is_read_outside = |name: &String| {
                self.readers.get(name).is_some_and(|arms| !arms.contains(&(branch, exit)))
            };
            own.retain(|variable| {
                wanted.contains(&variable.code) || is_read_outside(&variable.code)
            });
            escaping.extend(own.iter().cloned());
            for write in writes {
                if !rebound.contains(&write) {
                    rebound.push(write);
                }
            }
            arms.extend(
                exits.get(exit).filter(|_| !code.is_empty()).map(|label| (label, code, own)),
            );
        }
        let exports = Exports { defined: &escaping, written: &rebound };
        let arm = |(label, code, own): &(&String, String, Vec<Typed>)| {
            format!("{} => ({code}{}), ", quote(label), exports.values(own))
        };
        let code = exports.bind(&format!(
            "match {choice} {{ {}_ => {} }}",
            joined(arms.iter().map(arm), ""),
            exports.values(&[])
        ));
        let is_idle = arms.is_empty() && escaping.is_empty();
        defined.extend(escaping);
        written.extend(rebound);
        if is_idle { String::new() } else { code }
    }
}

/// The variables that come out of a conditional.
struct Exports<'a> {
    defined: &'a [Typed],
    written: &'a [Typed],
}

impl Exports<'_> {
    /// Their values at the end of an arm that defines `own`. The others are blank.
    fn values(&self, own: &[Typed]) -> String {
        let value = |variable: &Typed| {
            if own.contains(variable) { variable.code.clone() } else { variable.shape.blank() }
        };
        tuple(
            self.defined
                .iter()
                .map(value)
                .chain(self.written.iter().map(|variable| variable.code.clone())),
        )
    }

    fn bind(&self, value: &str) -> String {
        let all = || self.defined.iter().chain(self.written);
        if all().next().is_none() {
            return format!("({value}); ");
        }
        format!(
            "let {}: {} = {value} in ",
            tuple(all().map(|variable| &variable.code)),
            tuple(all().map(|variable| &variable.shape))
        )
    }
}

fn shared(a: &[Exit], b: &[Exit]) -> Vec<Exit> {
    a.iter().zip(b).take_while(|(a, b)| a == b).map(|(exit, _)| *exit).collect()
}

/// The members that `start` leads to, layer by layer. It reports the others, and cycles.
fn order<'a>(app: &mut App<'a>, members: &[&'a Node], start: &str) -> Vec<(&'a Node, usize)> {
    let by_id: HashMap<&str, &Node> =
        members.iter().map(|node| (node["id"].text(), *node)).collect();
    let edges = &app.edges;
    let targets = |node: &Node| {
        edges
            .get(node["id"].text())
            .into_iter()
            .flatten()
            .filter_map(|edge| by_id.get(edge["target"].text()).copied())
    };
    let Some(&first) = by_id.get(start) else { return Vec::new() };
    let mut waiting: HashMap<&str, usize> = HashMap::from([(start, 0)]);
    let mut pending = vec![first];
    while let Some(node) = pending.pop() {
        for target in targets(node) {
            *waiting.entry(target["id"].text()).or_insert_with(|| {
                pending.push(target);
                0
            }) += 1;
        }
    }
    let mut ordered = Vec::from_iter((waiting[start] == 0).then_some((first, 0)));
    let mut next = 0;
    while let Some(&(node, layer)) = ordered.get(next) {
        for target in targets(node) {
            let count = waiting.entry(target["id"].text()).or_default();
            *count -= 1;
            ordered.extend((*count == 0).then_some((target, layer + 1)));
        }
        next += 1;
    }
    if let Some(node) =
        members.iter().find(|node| waiting.get(node["id"].text()).is_some_and(|count| *count > 0))
    {
        app.w.unsupported(node["id"].span, "a cycle of edges, which Dify does not allow either,");
    }
    for node in members.iter().filter(|node| !waiting.contains_key(node["id"].text())) {
        let title = node["data"]["title"].or(&node["id"]);
        app.w.lint(
            "L029",
            title.span,
            format!("no edge leads to the node `{}`, so it never runs", title.text()),
        );
    }
    ordered
}
