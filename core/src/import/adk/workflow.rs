//! `Workflow`: a graph whose edges may cycle, run as a loop over the step that comes next.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::llm::code_name;
use super::{MAX_CALLS, Session};
use crate::import::code::{joined, quote};
use crate::import::node::Node;
use crate::import::origin::at;
use crate::import::writer::implied;

pub fn is_file(step: &Node) -> bool {
    step.text().ends_with(".yaml") || step.text().ends_with(".yml")
}

/// A step and the edges out of it, each with its route if it has one.
struct Step<'a> {
    name: &'a Node,
    edges: Vec<(Option<&'a str>, &'a str)>,
}

impl<'a> Session<'a> {
    pub(super) fn workflow(&mut self, workflow: &'a Node) -> String {
        let steps = self.steps(&workflow["edges"]);
        let (mut arms, mut first) = (String::new(), None);
        for Step { name, edges } in &steps {
            let mut plain =
                edges.iter().filter(|(route, _)| route.is_none()).map(|(_, target)| *target);
            let next = quote(plain.next().unwrap_or(""));
            let routes: Vec<_> =
                edges.iter().filter_map(|(route, target)| Some(((*route)?, *target))).collect();
            if plain.next().is_some() || !routes.is_empty() && routes.len() < edges.len() {
                self.w.unsupported(name.span, "a workflow step that starts several others at once");
            }
            let body = if name.text() == "START" {
                first = Some(next);
                continue;
            } else if is_file(name) {
                if !routes.is_empty() {
                    self.w.unsupported(name.span, "a route that an agent chooses");
                }
                let flow = self.shared(name).map_or("Id".into(), |(_, flow)| flow);
                format!("{{ ...{flow}({{ ...x, history: x.reply }}), next: {next} }}")
            } else {
                // A function may leave the route out, which ends the workflow unless there is a default.
                let tool = self.w.host_tool(
                    code_name(name),
                    name.span,
                    "{ input: Str, state: Any } -> { output?: Str, route?: Str }",
                    "",
                );
                let default = routes
                    .iter()
                    .find(|(route, _)| *route == "__DEFAULT__")
                    .map_or(next, |(_, target)| quote(target));
                let table = joined(
                    routes
                        .iter()
                        .map(|(route, target)| format!("{} => {}, ", quote(route), quote(target))),
                    "",
                );
                let reply =
                    "match get(result, \"output\", ()) { value: Str => value, _ => x.reply }";
                let next = if routes.is_empty() {
                    default
                } else {
                    format!("match get(result, \"route\", ()) {{ {table}_ => {default} }}")
                };
                format!(
                    "(let result = {tool}({{ input: x.reply, state: x.keys }}) in {{ ...x, reply: {reply}, next: {next} }})"
                )
            };
            arms += &at(name.span, format_args!("{} => {body}, ", quote(name.text())));
        }
        let Some(first) = first else {
            self.w.expected(workflow["edges"].or(workflow), "an edge from `START`");
            return "x".into();
        };
        // Only model calls count towards ADK's limit, but a run with more steps than this is stuck.
        let bound = implied(MAX_CALLS as usize * steps.len());
        format!(
            "Loop(\\(x: State). match x.next {{ {arms}_ => x }}, \\(x: State). x.next == \"\", {bound})({{ ...x, next: {first} }})"
        )
    }

    /// Each list in `edges` is a chain of steps, in which a mapping leads from routes to steps.
    fn steps(&mut self, edges: &'a Node) -> Vec<Step<'a>> {
        let mut steps: Vec<Step> = Vec::new();
        for chain in self.w.items(edges) {
            let mut previous: Vec<usize> = Vec::new();
            for link in self.w.items(chain) {
                let routed =
                    link.entries().iter().map(|(route, target)| (Some(route.text()), target));
                let targets: Vec<_> =
                    if link.is_map() { routed.collect() } else { [(None, link)].into() };
                let mut current = Vec::new();
                for (route, target) in targets {
                    if target.text().is_empty() {
                        self.w.unsupported(
                            target.span,
                            "a workflow step that is not one file or function",
                        );
                    }
                    for source in &previous {
                        if !steps[*source].edges.contains(&(route, target.text())) {
                            steps[*source].edges.push((route, target.text()));
                        }
                    }
                    current.push(
                        steps
                            .iter()
                            .position(|step| step.name.text() == target.text())
                            .unwrap_or_else(|| {
                                steps.push(Step { name: target, edges: Vec::new() });
                                steps.len() - 1
                            }),
                    );
                }
                previous = current;
            }
        }
        steps
    }
}
