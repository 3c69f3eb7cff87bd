//! What each kind of node does.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use super::graph::Step;
use super::{App, Outputs, constant, shape_of};
use crate::import::code::{
    Prompt, Shape, Typed, commas, identifier, joined, literal, quote, record,
};
use crate::import::credentials;
use crate::import::node::Node;
use crate::import::origin::at;
use crate::import::writer::handled;

/// A node's value, and the output that the whole value is, unless its fields are the outputs.
pub type Work = (Typed, Option<&'static str>);

/// The name that a node's definitions start from.
pub fn title(data: &Node) -> String {
    let title = identifier(data["title"].text()).to_lowercase();
    if title.is_empty() { identifier(data["type"].text()) } else { title }
}

impl<'a> App<'a> {
    /// Translates a node, and records its outputs.
    pub(super) fn node(&mut self, node: &'a Node) -> Step {
        let (id, data) = (node["id"].text(), &node["data"]);
        let rebinding = |variable: Typed, value: String| Step {
            statements: format!("let {}: {} = {value} in ", variable.code, variable.shape),
            writes: vec![variable],
            ..Step::default()
        };
        let work = match data["type"].text() {
            "start" => return self.start(id, data),
            "iteration-start" | "loop-start" => return Step::default(),
            "loop-end" if self.depth > 0 => {
                return rebinding(Typed::new("done", Shape::Bool), "true".into());
            }
            "answer" if self.is_chat => {
                let text = Prompt::of("answer", "answer").then(self.prompt(&data["answer"]));
                return rebinding(Typed::text("answer"), text.code());
            }
            "end" if !self.is_chat && self.depth == 0 => {
                let outputs = self.arguments(&data["outputs"]);
                let own = record(outputs.iter().map(|(name, value)| (name, &value.code)));
                // Parallel branches may each have an end, and Dify merges their outputs.
                let merged = format!("{{ ...result, ...{own} }}");
                return rebinding(Typed::new("result", Shape::record([])), merged);
            }
            "assigner" => return self.assigner(data),
            "loop" => return self.repetition(id, data),
            "iteration" => return self.iteration(id, data),
            "if-else" => {
                let (choice, exits) = self.branch(data);
                return self.choose(id, data, choice, exits);
            }
            "question-classifier" => return self.classifier(id, data),
            "llm" => self.llm(data),
            "agent" => self.agent(data),
            "parameter-extractor" => self.extractor(data),
            "template-transform" => {
                let arguments = self.arguments(&data["variables"]);
                (Typed::text(self.jinja(&data["template"], &arguments).code()), Some("output"))
            }
            "variable-aggregator" | "variable-assigner" => self.aggregator(data),
            _ => self.external(data),
        };
        self.attempt(id, data, work)
    }

    fn start(&mut self, id: &'a str, data: &Node) -> Step {
        let mut outputs = Outputs::default();
        for variable in data["variables"].items() {
            let (name, shape) = (variable["variable"].text(), shape_of(variable["type"].text()));
            let default =
                (!variable["required"].is_set()).then(|| constant(&variable["default"], &shape));
            outputs.fields.push((name.into(), self.input(name, &shape, default)));
        }
        self.values.insert(id, outputs);
        Step::default()
    }

    /// Binds a node's value to a variable.
    pub(super) fn bind(&mut self, id: &'a str, data: &Node, (value, output): Work) -> Step {
        let variable =
            Typed::new(self.w.name(&format!("{}_output", title(data)), "output"), value.shape);
        let fields = output.map(|name| (name.into(), variable.clone())).into_iter().collect();
        self.values
            .insert(id, Outputs { variable: Some(variable.clone()), fields, ran: Vec::new() });
        Step {
            binding: Some((variable, at(data["title"].or(&data["type"]).span, value.code))),
            ..Step::default()
        }
    }

    /// A node whose value is the exit that it takes.
    pub(super) fn choose(
        &mut self,
        id: &'a str,
        data: &Node,
        choice: String,
        exits: Vec<String>,
    ) -> Step {
        let mut step = self.bind(id, data, (Typed::text(choice), Some("selected_case_id")));
        step.exits = step.binding.as_ref().map(|(variable, _)| (variable.code.clone(), exits));
        step
    }

    /// Wraps a node's work in its retries and its error strategy.
    fn attempt(&mut self, id: &'a str, data: &Node, (mut value, output): Work) -> Step {
        let retry = &data["retry_config"];
        if retry["retry_enabled"].is_set()
            && let Some(count) = self.w.whole(&retry["max_retries"], 0)
        {
            // Dify turns retries on for every HTTP node, and only a request that changes nothing may be repeated.
            if data["type"].text() == "tool"
                || data["type"].text() == "http-request" && !is_safe_request(data)
            {
                self.w
                    .unhonoured(retry.span, "this call may change something, so it is not retried");
            } else {
                let again = "fail(error) => finish fail({ kind: \"guard_failed\", message: error.message })";
                let work = handled(&value.code, &[again.into()]);
                value.code = format!(
                    "Guard(\\(_: Unit). {work}, \\_. true, {})(())",
                    at(retry["max_retries"].span, count)
                );
            }
        }
        let rescue = |value: &str, fallback: &str| {
            handled(value, &[format!("fail(error) => finish {fallback}")])
        };
        match data["error_strategy"].text() {
            "default-value" => {
                let default = |name: &str, shape: &Shape| {
                    let given = data["default_value"]
                        .items()
                        .iter()
                        .find(|item| item["key"].text() == name);
                    given.map_or(shape.blank(), |item| constant(&item["value"], shape))
                };
                let fallback = match (&value.shape, output) {
                    (shape, Some(name)) => default(name, shape),
                    (Shape::Record(fields), _) => {
                        record(fields.iter().map(|(name, shape)| (name, default(name, shape))))
                    }
                    _ => record(data["default_value"].items().iter().map(|item| {
                        (
                            item["key"].text(),
                            constant(&item["value"], &shape_of(item["type"].text())),
                        )
                    })),
                };
                value.code = format!(
                    "(let value: {} = {} in value)",
                    value.shape,
                    rescue(&value.code, &fallback)
                );
            }
            "fail-branch" => {
                let outcome = |exit: &str, value: &str, message: &str, kind: &str| {
                    format!(
                        "{{ exit: \"{exit}\", value: {value}, error_message: {message}, error_type: {kind} }}"
                    )
                };
                let passed = format!("({})", outcome("source", &value.code, "\"\"", "\"\""));
                let failed =
                    outcome("fail-branch", &value.shape.blank(), "error.message", "error.kind");
                let shape = Shape::record([
                    ("exit", Shape::Str),
                    ("value", value.shape),
                    ("error_message", Shape::Str),
                    ("error_type", Shape::Str),
                ]);
                let code = format!("(let value: {shape} = {} in value)", rescue(&passed, &failed));
                let mut step = self.bind(id, data, (Typed::new(code, shape), None));
                if let Some(Outputs { variable: Some(variable), fields, .. }) =
                    self.values.get_mut(id)
                {
                    let inner = variable.field("value");
                    *fields = match (&inner.shape, output) {
                        (Shape::Record(known), None) => known
                            .iter()
                            .map(|(name, _)| (name.clone(), inner.field(name)))
                            .collect(),
                        (_, Some(name)) => vec![(name.into(), inner)],
                        _ => ["text", "json", "files"]
                            .map(|name| (name.into(), inner.field(name)))
                            .into(),
                    };
                    step.exits = Some((
                        variable.field("exit").code,
                        vec!["source".into(), "fail-branch".into()],
                    ));
                }
                return step;
            }
            _ => {}
        }
        let overlaps =
            !["template-transform", "variable-aggregator"].contains(&data["type"].text());
        Step { overlaps, ..self.bind(id, data, (value, output)) }
    }

    /// The values in a list of `{ variable, value_selector }`.
    pub(super) fn arguments(&mut self, variables: &Node) -> Vec<(String, Typed)> {
        let mut arguments: Vec<(String, Typed)> = Vec::new();
        for variable in variables.items() {
            arguments.retain(|(name, _)| name != variable["variable"].text());
            arguments.push((
                variable["variable"].text().into(),
                self.select(&variable["value_selector"]),
            ));
        }
        arguments
    }

    /// A plugin's parameter: `{ type: variable | mixed | constant, value }`, or a bare value.
    pub(super) fn parameter(&mut self, parameter: &Node) -> Typed {
        let value = if parameter.has("type") && parameter.has("value") {
            &parameter["value"]
        } else {
            parameter
        };
        match parameter["type"].text() {
            "variable" => self.select(value),
            _ if value.value().as_str().is_some() => Typed::text(self.prompt(value).code()),
            _ => Typed::new(literal(&value.value()), Shape::Any),
        }
    }

    /// Calls a tool that the host supplies.
    pub(super) fn host(
        &mut self,
        name: &str,
        place: &Node,
        arguments: &[(String, Typed)],
        output: Shape,
        class: &str,
    ) -> Typed {
        let input = Shape::record(
            arguments.iter().map(|(name, value)| (name.as_str(), value.shape.clone())),
        );
        let tool = self.w.host_tool(name, place.span, &format!("{input} -> {output} {class}"), "");
        Typed::new(
            format!(
                "{tool}({})",
                record(arguments.iter().map(|(name, value)| (name, &value.code)))
            ),
            output,
        )
    }

    /// A node whose work is done outside the graph: code, a plugin, HTTP, documents or lists.
    fn external(&mut self, data: &Node) -> Work {
        let (kind, place) = (data["type"].text(), data["title"].or(&data["type"]));
        let named = |name: &str, value| (name.to_string(), value);
        let data_of = |node: &Node| Typed::new(literal(&node.value()), Shape::Any);
        match kind {
            "code" => {
                let outputs = data["outputs"]
                    .entries()
                    .iter()
                    .map(|(name, output)| (name.text(), shape_of(output["type"].text())));
                // Each node has its own code, so each has its own tool.
                let (arguments, name) =
                    (self.arguments(&data["variables"]), self.w.unused_name(&title(data), "code"));
                (self.host(&name, place, &arguments, Shape::record(outputs), "idempotent"), None)
            }
            "tool" => {
                let mut arguments: Vec<(String, Typed)> = Vec::new();
                for (name, parameter) in data["tool_configurations"]
                    .entries()
                    .iter()
                    .chain(data["tool_parameters"].entries())
                {
                    arguments.retain(|(known, _)| known != name.text());
                    arguments.extend(
                        (!parameter.is_null())
                            .then(|| named(name.text(), self.parameter(parameter))),
                    );
                }
                let mut outputs = vec![
                    ("text", Shape::Str),
                    ("json", Shape::Any.list()),
                    ("files", Shape::Any.list()),
                ];
                let extra = data["output_schema"]["properties"]
                    .entries()
                    .iter()
                    .map(|(name, _)| (name.text(), Shape::Any));
                outputs.extend(extra.filter(|(name, _)| !["text", "json", "files"].contains(name)));
                (
                    self.host(
                        data["tool_name"].text(),
                        place,
                        &arguments,
                        Shape::record(outputs),
                        "",
                    ),
                    None,
                )
            }
            "http-request" => {
                let mut arguments = vec![named(
                    "method",
                    Typed::text(quote(&data["method"].text().to_uppercase())),
                )];
                for key in ["url", "headers", "params"] {
                    let masked = credentials::masked(&data[key]);
                    if masked.text() != data[key].text() {
                        let message = format!(
                            "the credential in `{key}` is masked: the host's tool must add it"
                        );
                        self.w.unhonoured(masked.span, message);
                    }
                    arguments.push(named(key, Typed::text(self.prompt(&masked).code())));
                }
                let mut parts = Vec::new();
                for part in data["body"]["data"].one_or_many() {
                    let value = if part["file"].is_set() {
                        self.select(&part["file"]).code
                    } else {
                        self.prompt(if part.is_map() { &part["value"] } else { part }).code()
                    };
                    parts.push(format!(
                        "{{ key: {}, value: {value} }}",
                        self.prompt(&part["key"]).code()
                    ));
                }
                let body = format!(
                    "{{ kind: {}, parts: [{}] }}",
                    quote(data["body"]["type"].text_or("none")),
                    commas(parts)
                );
                arguments.push(named("body", Typed::new(body, Shape::Any)));
                self.w.endpoint(&data["authorization"]["config"], "api_key");
                let outputs = Shape::record([
                    ("status_code", Shape::Int),
                    ("body", Shape::Str),
                    ("headers", Shape::Any),
                    ("files", Shape::Any.list()),
                ]);
                let (name, class) = if is_safe_request(data) {
                    ("http_get", "readonly")
                } else {
                    ("http_request", "")
                };
                (self.host(name, place, &arguments, outputs, class), None)
            }
            "knowledge-retrieval" => {
                let query =
                    Typed::text(self.select(&data["query_variable_selector"]).cast(&Shape::Str));
                let arguments =
                    [named("query", query), named("datasets", data_of(&data["dataset_ids"]))];
                (
                    self.host("retrieve", place, &arguments, Shape::Any.list(), "readonly"),
                    Some("result"),
                )
            }
            "document-extractor" => {
                let file = Typed::new(self.select(&data["variable_selector"]).code, Shape::Any);
                let output =
                    if data["is_array_file"].is_set() { Shape::Str.list() } else { Shape::Str };
                (
                    self.host("extract_text", place, &[named("file", file)], output, "readonly"),
                    Some("text"),
                )
            }
            "list-operator" => {
                let mut arguments = vec![named(
                    "list",
                    Typed::new(self.select(&data["variable"]).code, Shape::Any),
                )];
                let steps = ["filter_by", "extract_by", "order_by", "limit"]
                    .into_iter()
                    .filter(|key| data[*key]["enabled"].is_set());
                arguments.push(named(
                    "steps",
                    Typed::new(
                        record(steps.map(|key| (key, data_of(&data[key]).code))),
                        Shape::Any,
                    ),
                ));
                let outputs = Shape::record([
                    ("result", shape_of(data["var_type"].text_or("array"))),
                    ("first_record", Shape::Any),
                    ("last_record", Shape::Any),
                ]);
                (self.host("operate_on_list", place, &arguments, outputs, "readonly"), None)
            }
            _ => {
                self.w.unsupported(
                    data["type"].span,
                    format_args!("a node of type `{kind}` in this place"),
                );
                (Typed::new("()", Shape::Any), None)
            }
        }
    }

    /// The first of some variables whose node ran.
    fn first_that_ran(&mut self, group: &Node) -> Typed {
        let shape = shape_of(group["output_type"].text());
        let mut code = String::new();
        for selector in group["variables"].items() {
            let path: Vec<&str> = selector.items().iter().map(Node::text).collect();
            let Some(value) = self.lookup(&path, selector).map(|value| value.cast(&shape)) else {
                continue;
            };
            let source = selector.items().first().and_then(|node| self.values.get(node.text()));
            let ran = source.map(|outputs| outputs.ran.clone()).unwrap_or_default();
            if ran.is_empty() {
                return Typed::new(format!("({code}{value})"), shape);
            }
            code += &format!(
                "if {} then {value} else ",
                joined(ran.iter().map(|(_, test)| test), " || ")
            );
            self.reads.extend(ran.into_iter().map(|(variable, _)| variable));
        }
        Typed::new(format!("({code}{})", shape.blank()), shape)
    }

    fn aggregator(&mut self, data: &Node) -> Work {
        if !data["advanced_settings"]["group_enabled"].is_set() {
            return (self.first_that_ran(data), Some("output"));
        }
        let groups = data["advanced_settings"]["groups"].items().iter();
        let groups: Vec<_> =
            groups.map(|group| (group["group_name"].text(), self.first_that_ran(group))).collect();
        let code =
            record(groups.iter().map(|(name, value)| (name, record([("output", &value.code)]))));
        let shape = Shape::record(
            groups
                .into_iter()
                .map(|(name, value)| (name, Shape::record([("output", value.shape)]))),
        );
        (Typed::new(code, shape), None)
    }

    fn assigner(&mut self, data: &Node) -> Step {
        let mut step = Step::default();
        for item in
            if data.has("items") { data["items"].items() } else { core::slice::from_ref(data) }
        {
            let selector = item["variable_selector"].or(&item["assigned_variable_selector"]);
            let [owner, name] = selector.items() else { continue };
            let Some(old) = self.lookup(&[owner.text(), name.text()], selector) else { continue };
            let operation = item["operation"].or(&item["write_mode"]);
            let wanted = match &old.shape {
                Shape::List(item) if operation.text() == "append" => item,
                shape => shape,
            };
            let given = match item["input_type"].text() {
                _ if ["clear", "remove-first", "remove-last"].contains(&operation.text()) => {
                    String::new()
                }
                "constant" => constant(&item["value"], wanted),
                _ => self.select(item["value"].or(&item["input_variable_selector"])).cast(wanted),
            };
            let current = &old.code;
            let value = match operation.text() {
                "over-write" | "set" => given,
                "clear" => old.shape.blank(),
                "append" => format!("append({current}, {given})"),
                "extend" => format!("fold({given}, {current}, \\value, item. append(value, item))"),
                "remove-first" => format!("drop({current}, 1)"),
                "remove-last" => format!("slice({current}, 0, -1)"),
                sign @ ("+=" | "-=" | "*=" | "/=") => format!("{current} {} {given}", &sign[..1]),
                other => {
                    self.w.unsupported(
                        operation.or(item).span,
                        format_args!("the operation `{other}`"),
                    );
                    continue;
                }
            };
            if let ("conversation", Some((cell, _))) = (owner.text(), self.cells.get(name.text())) {
                step.statements += &format!("{cell}.set(\"value\", {value}); ");
            } else if identifier(current) == *current
                && self.values.get(owner.text()).is_some_and(|outputs| outputs.variable.is_none())
            {
                step.statements += &format!("let {current}: {} = {value} in ", old.shape);
                step.writes.extend((!step.writes.contains(&old)).then_some(old));
            } else {
                self.w.unsupported(
                    selector.span,
                    "an assignment to anything but a conversation or loop variable",
                );
            }
        }
        step
    }
}

fn is_safe_request(data: &Node) -> bool {
    ["get", "head"].contains(&data["method"].text().to_lowercase().as_str())
}
