//! Nodes that contain others: an iteration maps over a list, and a loop repeats.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use super::graph::{Graph, Step};
use super::nodes::title;
use super::{App, Outputs, constant, shape_of};
use crate::import::code::{Prompt, Shape, Typed, joined, record, tuple};
use crate::import::node::Node;
use crate::import::writer::{handled, implied};

/// Dify stops a run after 500 steps, so no iteration can have more items.
const MAX_ITEMS: u32 = 500;
const MAX_CONTAINERS: u32 = 4;

impl<'a> App<'a> {
    /// The nodes inside an iteration or a loop.
    fn body(&mut self, id: &str, data: &Node) -> Graph {
        self.depth += 1;
        if self.depth > MAX_CONTAINERS {
            self.w.error("E402", data.span, format!("loops nest more than {MAX_CONTAINERS} deep"));
            self.members.remove(id);
        }
        let graph = Graph::read(self, id, data["start_node_id"].text());
        self.depth -= 1;
        graph
    }

    pub(super) fn iteration(&mut self, id: &'a str, data: &'a Node) -> Step {
        let list = self.select(&data["iterator_selector"]);
        let shape = if let Shape::List(item) = &list.shape { (**item).clone() } else { Shape::Any };
        let (item, index) = (self.w.name("element", ""), self.w.name("position", ""));
        let fields = vec![
            ("item".into(), Typed::new(&item, shape.clone())),
            ("index".into(), Typed::new(&index, Shape::Int)),
        ];
        self.values.insert(id, Outputs { fields, ..Outputs::default() });
        let graph = self.body(id, data);
        let outer_reads = core::mem::take(&mut self.reads);
        let output = self.select(&data["output_selector"]);
        let mut body = graph.statements(&Vec::from_iter(self.reads.iter().cloned()));
        self.reads.extend(outer_reads);
        self.forget(id);
        let writes = graph.writes();
        if writes.iter().any(|write| write.code != "answer") {
            self.w.unsupported(data.span, "an iteration that changes an enclosing loop");
        }
        let speaks = !writes.is_empty();
        let kept = format!(
            "{{ output: [{}], answer: {} }}",
            output.code,
            if speaks { "answer" } else { "\"\"" }
        );
        let skips = ["continue-on-error", "remove-abnormal-output"]
            .contains(&data["error_handle_mode"].text());
        let plain = !speaks && !skips;
        body = format!(
            "({}{body}{})",
            if speaks { "let answer = \"\" in " } else { "" },
            if plain { &output.code } else { &kept }
        );
        let mut result = output.shape.list();
        if skips {
            let gap =
                if data["error_handle_mode"].text() == "continue-on-error" { "()" } else { "" };
            result = if gap.is_empty() { result } else { Shape::Any.list() };
            body =
                handled(body, &[format!("fail(_) => finish {{ output: [{gap}], answer: \"\" }}")]);
        }
        let (mut items, mut parameter) =
            (list.cast(&shape.clone().list()), format!("({item}: {shape})"));
        if body.contains(&index) {
            let numbered = format!("[({shape}, Int)]");
            items = format!(
                "(let value: {numbered} = [] in fold({items}, value, \\value, item. append(value, (item, length(value)))))"
            );
            parameter = format!("(({item}, {index}): ({shape}, Int))");
        }
        let mapped = format!("Map(\\{parameter}. {body}, {})({items})", implied(MAX_ITEMS));
        if plain {
            return self.bind(id, data, (Typed::new(mapped, result), Some("output")));
        }
        let rounds = self.w.name(&format!("{}_rounds", title(data)), "rounds");
        let gathered = format!(
            "(let value: {result} = [] in fold({rounds}, value, \\value, item. fold(item.output, value, \\value, x. append(value, x))))"
        );
        let variable =
            Typed::new(self.w.name(&format!("{}_output", title(data)), "output"), result);
        let mut code = format!("let {rounds} = {mapped} in ");
        let spoken = Prompt::of("answer", "answer")
            .then(Prompt::of("more", format!("join(map({rounds}, \\item. item.answer), \"\")")))
            .code();
        code +=
            &format!("{{ output: {gathered}, answer: {} }}", if speaks { &spoken } else { "\"\"" });
        let variable = Typed::new(
            variable.code,
            Shape::record([("output", variable.shape), ("answer", Shape::Str)]),
        );
        self.values.insert(id, Outputs { variable: Some(variable.clone()), ..Outputs::default() });
        let statements = if speaks {
            format!("let answer = {}.answer in ", variable.code)
        } else {
            String::new()
        };
        Step {
            binding: Some((variable, format!("({code})"))),
            statements,
            writes,
            ..Step::default()
        }
    }

    /// Puts the nodes inside a container out of reach of later ones.
    fn forget(&mut self, container: &str) {
        let inside = |node: &&Node| {
            node["parentId"].or(&node["data"]["iteration_id"]).or(&node["data"]["loop_id"]).text()
                == container
        };
        for node in self.graph["nodes"].items().iter().filter(inside) {
            self.values.remove(node["id"].text());
        }
    }

    /// A loop's state is its variables, what its body rebinds, and whether it is done.
    pub(super) fn repetition(&mut self, id: &'a str, data: &'a Node) -> Step {
        let (mut setup, mut fields) = (String::new(), Vec::new());
        for variable in data["loop_variables"].items() {
            let shape = shape_of(variable["var_type"].text());
            let value = match variable["value_type"].text() {
                "variable" => self.select(&variable["value"]).cast(&shape),
                _ => constant(&variable["value"], &shape),
            };
            let name = self.w.name(variable["label"].text(), "variable");
            setup += &format!("let {name}: {shape} = {value} in ");
            fields.push((variable["label"].text().to_string(), Typed::new(name, shape)));
        }
        self.values.insert(id, Outputs { fields: fields.clone(), ..Outputs::default() });
        let graph = self.body(id, data);
        let outer_reads = core::mem::take(&mut self.reads);
        let stop = self.conditions(&data["break_conditions"], &data["logical_operator"]);
        let body = graph.statements(&Vec::from_iter(self.reads.iter().cloned()));
        // Dify also tests before the first pass, unless the test needs a node inside.
        let at_first =
            if self.reads.iter().any(|variable| graph.defines(variable)) { "false" } else { &stop };
        self.reads.extend(outer_reads);
        self.forget(id);
        let mut writes = graph.writes();
        writes.retain(|write| write.code != "done" && !fields.iter().any(|(_, own)| own == write));
        let state: Vec<&Typed> = fields.iter().map(|(_, own)| own).chain(&writes).collect();
        let names =
            |last: &str| tuple(state.iter().map(|variable| variable.code.as_str()).chain([last]));
        let ty = tuple(state.iter().map(|variable| &variable.shape).chain([&Shape::Bool]));
        let count = self.w.count(&data["loop_count"]).unwrap_or_else(|| {
            self.w.expected(data["loop_count"].or(data), "a `loop_count`");
            String::new()
        });
        let (before, after) = (names("done"), names(&format!("done || {stop}")));
        let pass = format!(
            "\\(value: {ty}). (let {before} = value in {body}let value: {ty} = {after} in value)"
        );
        let run = format!(
            "Loop({pass}, \\(value: {ty}). (let {before} = value in done), {count})({})",
            names(at_first)
        );
        let shape = Shape::record(
            state.iter().map(|variable| (variable.code.as_str(), variable.shape.clone())),
        );
        let value = format!(
            "({setup}let {} = {run} in {})",
            names("_"),
            record(state.iter().map(|variable| (&variable.code, &variable.code)))
        );
        let mut step = self.bind(id, data, (Typed::new(value, shape), None));
        if let Some(Outputs { variable: Some(variable), fields: outputs, .. }) =
            self.values.get_mut(id)
        {
            *outputs = fields
                .iter()
                .map(|(label, own)| (label.clone(), variable.field(&own.code)))
                .collect();
            step.statements = joined(
                writes.iter().map(|write| {
                    format!("let {} = {} in ", write.code, variable.field(&write.code).code)
                }),
                "",
            );
        }
        Step { writes, ..step }
    }
}
