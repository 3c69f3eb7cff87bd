//! Derives the graph by following a program's terms as the machine would, down every branch.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::known::{Env, Known, busy_terms, operands};
use super::label::{case, clip};
use super::{Graph, Kind, Part};
use crate::program::{ActionId, ActionKind, Pattern, Program, Term, Turn};
use crate::source::Span;
use crate::value::TermId;

/// Definitions are drawn in place as deeply as can be done within this many terms.
const BUDGET: usize = 3000;
/// The depths of calls to try. At the last, only `main` is open, so each term is met once.
const DEPTHS: [usize; 8] = [12, 8, 6, 5, 4, 3, 2, 1];
/// Terms nested more deeply are folded, which bounds the native stack.
const MAX_NESTING: usize = 64;

impl Graph {
    /// The graph of `main`. A definition is drawn at each use, while the graph stays small.
    pub fn of(program: &Program) -> Graph {
        let busy = busy_terms(program);
        let mut graph = Graph::default();
        // An attempt that fails within some depth would fail the same way at any limit down to it.
        let mut failed_within = usize::MAX;
        for calls in DEPTHS {
            if calls >= failed_within && calls > 1 {
                continue;
            }
            let budget = if calls == 1 { usize::MAX } else { BUDGET };
            let (busy, fewest_calls) = (&busy, calls);
            let mut builder = Builder {
                program,
                busy,
                graph: Graph::default(),
                calls,
                fewest_calls,
                budget,
                nesting: 0,
            };
            builder.main();
            graph = builder.graph;
            if builder.budget > 0 {
                break;
            }
            failed_within = calls - builder.fewest_calls;
        }
        graph.connect();
        graph
    }
}

/// Parts that follow one another.
type Row = Vec<usize>;

struct Builder<'a> {
    program: &'a Program,
    busy: &'a [bool],
    graph: Graph,
    /// How many more definitions may be opened, one inside another.
    calls: usize,
    /// The least that `calls` has been.
    fewest_calls: usize,
    /// How many more terms may be met.
    budget: usize,
    nesting: usize,
}

impl Builder<'_> {
    fn main(&mut self) {
        let (main, env) = (self.program.main, Env::default());
        let span = self.program.span(main);
        let mut row = Vec::from([self.add(Kind::Terminal, "input", span, Vec::new())]);
        if let Some(function) = self.evaluate(main, &env, &mut row) {
            self.calls -= 1;
            self.open(&function, main, Vec::new(), &mut row);
        }
        if row.len() == 1 {
            row.push(self.quote(Kind::Function, main));
        }
        row.push(self.add(Kind::Terminal, "result", span, Vec::new()));
        self.add(Kind::Series, "", span, row);
    }

    /// Draws what evaluating a term does, and gives its value if that is a known function.
    fn evaluate(&mut self, id: TermId, env: &Env, row: &mut Row) -> Option<Known> {
        self.nested(id, row, |this, row| this.expression(id, env.clone(), row))
    }

    fn nested(
        &mut self,
        id: TermId,
        row: &mut Row,
        draw: impl FnOnce(&mut Self, &mut Row) -> Option<Known>,
    ) -> Option<Known> {
        self.budget = self.budget.saturating_sub(1);
        if self.nesting == MAX_NESTING || self.budget == 0 {
            row.push(self.quote(Kind::Folded, id));
            return None;
        }
        self.nesting += 1;
        let value = draw(self, row);
        self.nesting -= 1;
        value
    }

    fn expression(&mut self, mut id: TermId, mut env: Env, row: &mut Row) -> Option<Known> {
        let program = self.program;
        while let Term::Let { pattern, value, body } = &program[id] {
            let value = self.evaluate(*value, &env, row);
            env.bind(pattern, value);
            id = *body;
        }
        match &program[id] {
            term if term.is_function() => return Some(Known { term: id, env, name: None }),
            Term::Var(index) => return env.get(*index),
            Term::Global(global) => {
                let (term, name) = (program[*global].term, program[*global].name.as_str());
                let value = if program[term].is_function() {
                    Known { term, env: Env::default(), name: None }
                } else {
                    self.call(name, id, row, |this, row| this.evaluate(term, &Env::default(), row))?
                };
                return Some(Known { name: Some(name.into()), ..value });
            }
            Term::Call(callee, arguments) => {
                let function = self.evaluate(*callee, &env, row);
                let arguments = arguments.iter().map(|it| self.evaluate(*it, &env, row)).collect();
                return self.apply(function, *callee, arguments, row);
            }
            _ if !self.busy[id.0 as usize] => {}
            Term::Branch { test, then, otherwise } => {
                let head =
                    Vec::from([self.node(Kind::Construct, "if", id), self.value(*test, &env)]);
                let cases = [("true", *then), ("false", *otherwise)];
                let cases = cases.map(|(case, term)| (case.into(), self.value(term, &env)));
                row.push(self.fan(head, cases.into(), Kind::Merge, id));
            }
            Term::Match(subject, arms) => {
                let head = self.node(Kind::Construct, "match", id);
                let head = Vec::from([head, self.value(*subject, &env)]);
                let arm = |(pattern, body): &(Pattern, TermId)| {
                    (case(program, pattern), self.value(*body, &env.with(pattern)))
                };
                let cases = arms.iter().map(arm).collect();
                row.push(self.fan(head, cases, Kind::Merge, id));
            }
            Term::Handle { body, arms } => {
                let head = Vec::from([self.node(Kind::Construct, "handle", id)]);
                let mut cases = Vec::from([(String::new(), self.value(*body, &env))]);
                for arm in arms {
                    let action = arm.action.map_or("fail", |action| &program[action].name);
                    cases.push((
                        format!("on {action}"),
                        self.value(arm.body, &env.with(&arm.pattern)),
                    ));
                }
                row.push(self.fan(head, cases, Kind::Merge, id));
            }
            Term::Scope(_, body) => return self.evaluate(*body, &env, row),
            term => {
                for operand in operands(term) {
                    self.evaluate(operand, &env, row);
                }
            }
        }
        None
    }

    /// Draws a definition's inside, in a box if there is more than a node to it.
    fn call(
        &mut self,
        name: &str,
        site: TermId,
        row: &mut Row,
        draw: impl FnOnce(&mut Self, &mut Row) -> Option<Known>,
    ) -> Option<Known> {
        if self.calls == 0 {
            if self.busy[site.0 as usize] {
                row.push(self.node(Kind::Folded, name, site));
            }
            return None;
        }
        let mut inside = Row::new();
        self.calls -= 1;
        self.fewest_calls = self.fewest_calls.min(self.calls);
        let value = draw(self, &mut inside);
        self.calls += 1;
        if name.is_empty()
            || inside.iter().map(|part| 1 + self.graph.parts[*part].children.len()).sum::<usize>()
                < 2
        {
            row.append(&mut inside);
        } else {
            row.push(self.add(Kind::Group, name, self.program.span(site), inside));
        }
        value
    }

    /// Draws the application of a function that is written as `callee`.
    fn apply(
        &mut self,
        function: Option<Known>,
        callee: TermId,
        arguments: Vec<Option<Known>>,
        row: &mut Row,
    ) -> Option<Known> {
        let (first, written) = (row.len(), self.program.sources.text(self.program.span(callee)));
        let mut value = None;
        if let Some(function) = &function {
            let draw = |this: &mut Self, row: &mut Row| this.open(function, callee, arguments, row);
            let is_node = matches!(self.program[function.term], Term::Perform(_) | Term::Turn(..));
            value = if is_node || function.term == callee {
                draw(self, row)
            } else {
                self.call(function.name.as_deref().unwrap_or(""), callee, row, draw)
            };
        }
        if row.len() == first && value.is_none() {
            let pure = function.as_ref().filter(|it| !self.busy[it.term.0 as usize]);
            let kind = if pure.is_some() { Kind::Function } else { Kind::Folded };
            row.push(self.node(kind, written, callee));
        }
        if let Some(part) = row.get(first) {
            let entry = self.graph.entry(*part);
            self.graph.callees.insert(callee.0);
            self.place(callee, entry);
            function.into_iter().for_each(|function| self.place(function.term, entry));
        }
        value
    }

    /// Draws what applying a known function does.
    fn open(
        &mut self,
        function: &Known,
        site: TermId,
        arguments: Vec<Option<Known>>,
        row: &mut Row,
    ) -> Option<Known> {
        let Known { term: id, env, .. } = function;
        self.nested(*id, row, |this, row| {
            match &this.program[*id] {
                Term::Lambda(parameters, body) => {
                    let (mut env, mut arguments) = (env.clone(), arguments.into_iter());
                    parameters.iter().for_each(|it| env.bind(it, arguments.next().flatten()));
                    return this.evaluate(*body, &env, row);
                }
                Term::Perform(action) => row.push(this.action(*action, *id, site)),
                Term::Turn(agent, turn) => row.push(this.turn(*agent, *turn, *id)),
                Term::Compose(stages) => row.extend(stages.iter().map(|it| this.operand(*it, env))),
                _ => row.extend(this.construct(*id, env)),
            }
            None
        })
    }

    fn construct(&mut self, id: TermId, env: &Env) -> Option<usize> {
        let (program, span) = (self.program, self.program.span(id));
        let mut head = |label: &str, operands: &[TermId]| {
            let mut row = Vec::from([self.node(Kind::Construct, label, id)]);
            row.extend(operands.iter().map(|operand| self.operand(*operand, env)));
            row
        };
        Some(match &program[id] {
            Term::If { test, then, otherwise } => {
                let head = head("If", &[*test]);
                let cases = [("true", *then), ("false", *otherwise)];
                let cases = cases.map(|(case, term)| (case.into(), self.operand(term, env)));
                self.fan(head, cases.into(), Kind::Merge, id)
            }
            Term::Route { classifier, routes, default } => {
                let head = head("Route", &[*classifier]);
                let routes = routes.iter().map(|(label, term)| (label.as_str(), *term));
                let routes = routes.chain(default.map(|term| ("otherwise", term)));
                let cases = routes.map(|(case, term)| (case.into(), self.operand(term, env)));
                let cases = cases.collect();
                self.fan(head, cases, Kind::Merge, id)
            }
            Term::Par(branches, _) => {
                let head = head(if branches.len() == 2 { "Pair" } else { "Par" }, &[]);
                let cases = branches.iter().map(|it| (String::new(), self.operand(*it, env)));
                let cases = cases.collect();
                self.fan(head, cases, Kind::Join, id)
            }
            Term::Loop { body, until, bound, .. } => {
                let label = bound.map_or("Loop ∞".into(), |bound| format!("Loop ≤ {bound}"));
                let mut row = head(&label, &[*until, *body]);
                row.push(self.add(Kind::Merge, "", span, Vec::new()));
                self.add(Kind::Loop, "", span, row)
            }
            Term::Guard { body, test, retries } => {
                let row = head(&format!("Guard ≤ {}", u64::from(*retries) + 1), &[*body, *test]);
                self.add(if *retries == 0 { Kind::Series } else { Kind::Retry }, "", span, row)
            }
            Term::Map { body, max, .. } => {
                let row = head(&format!("Map ≤ {max}"), &[*body]);
                self.add(Kind::Group, "each item", span, row)
            }
            Term::Memory(body, region, _) => {
                let row = head("Memory", &[*body]);
                self.add(Kind::Group, &program[*region].name, span, row)
            }
            _ => return None,
        })
    }

    fn action(&mut self, action: ActionId, id: TermId, site: TermId) -> usize {
        let action = &self.program[action];
        let kind = match action.kind {
            ActionKind::Model(_) => Kind::Agent,
            ActionKind::Tool(_) => Kind::Tool,
            ActionKind::Read(_) | ActionKind::Write(_) => Kind::Memory,
            ActionKind::Approve | ActionKind::Trust => Kind::Approval,
        };
        let node = self.node(kind, &action.name, site);
        self.place(id, node);
        node
    }

    fn turn(&mut self, agent: ActionId, turn: Turn, id: TermId) -> usize {
        let label = match turn {
            Turn::Ask => return self.action(agent, id, id),
            Turn::Call(tool) => return self.action(tool, id, id),
            Turn::Open => "open",
            Turn::Answered => "answered?",
            Turn::Served => "calls served?",
            Turn::Choose => "next call",
            Turn::Refuse => "refuse",
            Turn::Close => "close",
        };
        self.node(Kind::Function, label, id)
    }

    /// One part for the application of a construct's operand.
    fn operand(&mut self, id: TermId, env: &Env) -> usize {
        let mut row = Row::new();
        let function = self.evaluate(id, env, &mut row);
        self.apply(function, id, Vec::new(), &mut row);
        self.series(row, id)
    }

    /// One part for the evaluation of an expression.
    fn value(&mut self, id: TermId, env: &Env) -> usize {
        let mut row = Row::new();
        self.evaluate(id, env, &mut row);
        self.series(row, id)
    }

    fn series(&mut self, row: Row, id: TermId) -> usize {
        match row[..] {
            [] => self.quote(Kind::Function, id),
            [part] => part,
            _ => self.add(Kind::Series, "", self.program.span(id), row),
        }
    }

    /// `row`, then the cases side by side, then the node where they meet.
    fn fan(&mut self, mut row: Row, cases: Vec<(String, usize)>, end: Kind, id: TermId) -> usize {
        let span = self.program.span(id);
        for (case, part) in &cases {
            self.graph.parts[*part].case = clip(case);
        }
        row.push(self.add(Kind::Fan, "", span, cases.iter().map(|case| case.1).collect()));
        row.push(self.add(end, "", span, Vec::new()));
        self.add(Kind::Series, "", span, row)
    }

    /// A node that is labelled with its source.
    fn quote(&mut self, kind: Kind, id: TermId) -> usize {
        self.node(kind, self.program.sources.text(self.program.span(id)), id)
    }

    fn node(&mut self, kind: Kind, label: &str, id: TermId) -> usize {
        let node = self.add(kind, label, self.program.span(id), Vec::new());
        self.place(id, node);
        node
    }

    fn place(&mut self, id: TermId, node: usize) {
        let nodes = self.graph.places.entry(id.0).or_default();
        if nodes.last() != Some(&node) {
            nodes.push(node);
        }
    }

    fn add(&mut self, kind: Kind, label: &str, span: Span, children: Vec<usize>) -> usize {
        let parts = &mut self.graph.parts;
        let index = parts.len();
        children.iter().for_each(|child| parts[*child].parent = Some(index));
        parts.push(Part {
            kind,
            label: clip(label),
            span,
            children,
            parent: None,
            case: String::new(),
        });
        index
    }
}
