//! Dify apps. A graph's nodes become `let`s in the order of its edges, nested under its branches.

mod condition;
mod graph;
mod loops;
mod model;
mod nodes;
mod template;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use self::graph::Graph;
use super::code::{Prompt, Shape, Typed, commas, field, literal, quote};
use super::credentials;
use super::node::Node;
use super::origin::at;
use super::writer::Writer;
use crate::value::Value;

pub fn recognises(root: &Node) -> bool {
    root["app"].has("mode") && (root.has("workflow") || root.has("model_config"))
}

pub fn import(w: &mut Writer, root: &Node) {
    let modes = ["workflow", "completion", "chat", "advanced-chat", "agent-chat"];
    w.spelling(&root["app"]["mode"], &modes);
    let mut app = App {
        w,
        graph: &root["workflow"]["graph"],
        is_chat: !["workflow", "completion"].contains(&root["app"]["mode"].text()),
        inputs: Vec::new(),
        values: HashMap::new(),
        hidden: Vec::new(),
        globals: HashMap::new(),
        cells: HashMap::new(),
        reads: HashSet::new(),
        reported: HashSet::new(),
        depth: 0,
        recalls: false,
        members: HashMap::new(),
        edges: HashMap::new(),
    };
    if app.is_chat {
        app.input("query", &Shape::Str, None);
    }
    let body =
        if app.graph.is_map() { app.workflow(root) } else { app.chat(&root["model_config"]) };
    let fields = app.inputs.iter().map(|(name, shape, optional)| {
        format!("{}{}: {shape}", quote(name), if *optional { "?" } else { "" })
    });
    let definition = match app.inputs.as_slice() {
        [] => format!("flow main(input: Any) = {body}"),
        [_] if app.is_chat => {
            format!("flow main(value: Str) = let input = {{ query: value }} in {body}")
        }
        _ => format!("flow main(input: {{ {} }}) = {body}", commas(fields)),
    };
    app.w.define(root.span, definition);
}

/// What later nodes can read of a node.
#[derive(Clone, Default)]
struct Outputs {
    /// The node's variable, if it has one.
    variable: Option<Typed>,
    /// Its outputs by name. Any other name is a field of the variable.
    fields: Vec<(String, Typed)>,
    /// The tests, on variables, of which one holds if the node ran. There are none if it always runs.
    ran: Vec<(String, String)>,
}

struct App<'a> {
    w: &'a mut Writer,
    graph: &'a Node,
    is_chat: bool,
    /// The fields of the input, and whether each is optional.
    inputs: Vec<(String, Shape, bool)>,
    /// The nodes that have been read, by id.
    values: HashMap<&'a str, Outputs>,
    /// Those of them that the current node can't read, since they run on another path.
    hidden: Vec<&'a str>,
    /// Environment variables.
    globals: HashMap<&'a str, Typed>,
    /// Conversation variables: each one's memory, and the expression that reads it.
    cells: HashMap<&'a str, (String, Typed)>,
    /// The variables that the current node has read.
    reads: HashSet<String>,
    /// The selectors that have been reported as undefined.
    reported: HashSet<String>,
    /// How many iterations and loops enclose the current node.
    depth: u32,
    /// Whether a node reads the conversation so far.
    recalls: bool,
    /// Nodes by the id of their container, which is empty at the top.
    members: HashMap<&'a str, Vec<&'a Node>>,
    /// Edges by the id of their source.
    edges: HashMap<&'a str, Vec<&'a Node>>,
}

/// The type that Dify calls so.
fn shape_of(name: &str) -> Shape {
    match name {
        "string" | "text-input" | "paragraph" | "select" | "secret" => Shape::Str,
        "number" | "integer" | "float" => Shape::Float,
        "boolean" | "bool" | "checkbox" => Shape::Bool,
        "array[string]" => Shape::Str.list(),
        "array[number]" => Shape::Float.list(),
        "array[boolean]" => Shape::Bool.list(),
        _ if name.starts_with("array") || name == "file-list" => Shape::Any.list(),
        _ => Shape::Any,
    }
}

/// A value as Dify writes it into a text.
fn printed(value: &Typed) -> String {
    let code = &value.code;
    match value.shape {
        Shape::Bool => format!("(if {code} then \"True\" else \"False\")"),
        Shape::List(_) => {
            format!("(let value = {code} in if length(value) == 0 then \"\" else to_text(value))")
        }
        _ => value.cast(&Shape::Str),
    }
}

/// A constant of the given type. Dify writes numbers and lists as text in places.
fn constant(node: &Node, shape: &Shape) -> String {
    let parsed = Value::from_json(node.text()).ok();
    match shape {
        Shape::Str => quote(node.text()),
        Shape::Float | Shape::Int => literal(
            &node.integer().map_or(node.number().map_or(Value::Int(0), Value::Float), Value::Int),
        ),
        Shape::Bool => literal(&node.is_set().into()),
        Shape::List(_) if !node.is_list() => parsed
            .filter(|value| value.as_list().is_some())
            .map_or(shape.blank(), |list| literal(&list)),
        Shape::List(item) => {
            format!("[{}]", commas(node.items().iter().map(|part| constant(part, item))))
        }
        _ => literal(&parsed.unwrap_or_else(|| node.value())),
    }
}

impl<'a> App<'a> {
    fn workflow(&mut self, root: &'a Node) -> String {
        self.variables(&root["workflow"]);
        for node in
            self.w.items(&self.graph["nodes"]).iter().filter(|node| node["data"]["type"].is_set())
        {
            let parent =
                node["parentId"].or(&node["data"]["iteration_id"]).or(&node["data"]["loop_id"]);
            self.members.entry(parent.text()).or_default().push(node);
        }
        let ids: HashSet<&str> =
            self.graph["nodes"].items().iter().map(|node| node["id"].text()).collect();
        for edge in self.w.items(&self.graph["edges"]) {
            match [&edge["source"], &edge["target"]]
                .into_iter()
                .find(|end| !ids.contains(end.text()))
            {
                Some(end) => self.w.lint(
                    "L028",
                    end.or(edge).span,
                    format!("an edge names the node `{}`, which does not exist", end.text()),
                ),
                None => self.edges.entry(edge["source"].text()).or_default().push(edge),
            }
        }
        let top = self.members.get("").map_or(&[][..], Vec::as_slice);
        let is_start = |node: &&&Node| node["data"]["type"].text() == "start";
        let Some(start) = top.iter().find(is_start).copied() else {
            self.w.unsupported(self.graph.span, "a graph with no `start` node");
            return String::new();
        };
        let graph = Graph::read(self, "", start["id"].text());
        let body = match self.is_chat {
            true => format!("let answer = \"\" in {} answer", graph.statements(&[])),
            false => format!("let result: {{}} = {{}} in {} result", graph.statements(&[])),
        };
        if self.recalls { self.remembering(&body, root) } else { body }
    }

    /// The conversation is a list of earlier turns, which each run extends.
    fn remembering(&mut self, body: &str, root: &Node) -> String {
        self.w.source.insert_str(0, &at(root.span, "memory chat: [Str]\n"));
        let turn = "\"Human: {{input.query}}\\nAssistant: {{reply}}\"";
        format!(
            "let reply = ({body}) in chat.set(\"turns\", append(chat.get(\"turns\", []), {turn})); reply"
        )
    }

    fn variables(&mut self, workflow: &'a Node) {
        for variable in workflow["environment_variables"].items() {
            let (name, shape) = (variable["name"].text(), shape_of(variable["value_type"].text()));
            let code = if credentials::is_secret_variable(variable) {
                let message = format!(
                    "the secret `{name}` stays a placeholder, for the host's tools to fill"
                );
                self.w.unhonoured(variable["name"].span, message);
                quote(&format!("{{{{#env.{name}#}}}}"))
            } else {
                let global = self.w.name(name, "setting");
                self.w.define(
                    variable["name"].span,
                    format_args!(
                        "let {global}: {shape} = {}",
                        constant(&variable["value"], &shape)
                    ),
                );
                global
            };
            self.globals.insert(name, Typed::new(code, shape));
        }
        for variable in workflow["conversation_variables"].items() {
            let (name, shape) = (variable["name"].text(), shape_of(variable["value_type"].text()));
            let cell = self.w.name(name, "variable");
            self.w.define(variable["name"].span, format_args!("memory {cell}: {shape}"));
            let read = format!("{cell}.get(\"value\", {})", constant(&variable["value"], &shape));
            self.cells.insert(name, (cell, Typed::new(read, shape)));
        }
    }

    /// Declares a field of the input, which is optional if it has a default, and reads it.
    fn input(&mut self, name: &str, shape: &Shape, default: Option<String>) -> Typed {
        if let Some((_, known, false)) = self.inputs.iter().find(|(known, ..)| known == name) {
            return Typed::new(field("input", name), known.clone());
        }
        if !self.inputs.iter().any(|(known, ..)| known == name) {
            self.inputs.push((name.into(), shape.clone(), default.is_some()));
        }
        let given = || Typed::new("input", Shape::Any).field(name);
        let code = default.map_or(field("input", name), |default| given().narrow(shape, &default));
        Typed::new(code, shape.clone())
    }

    /// The value that a selector, `[node, output, field, …]`, names.
    fn select(&mut self, selector: &Node) -> Typed {
        let path: Vec<&str> = selector.items().iter().map(Node::text).collect();
        self.lookup(&path, selector).unwrap_or(Typed::text("\"\""))
    }

    fn lookup(&mut self, path: &[&str], place: &Node) -> Option<Typed> {
        let [node, name, rest @ ..] = path else { return None };
        // The start node also gives the system's variables, under names such as `sys.query`.
        if let Some(system) = name.strip_prefix("sys.") {
            return self.lookup(&[&["sys", system], rest].concat(), place);
        } else if *name == "sys" && *node != "sys" && !rest.is_empty() {
            return self.lookup(&path[1..], place);
        }
        let found = match (*node, *name) {
            ("sys", "query") if self.is_chat => Some(Typed::text("input.query")),
            ("sys", _) => {
                let shape = match *name {
                    "files" => Shape::Any.list(),
                    "dialogue_count" | "timestamp" => Shape::Float,
                    _ => Shape::Str,
                };
                Some(self.input(name, &shape, Some(shape.blank())))
            }
            ("env", _) => self.globals.get(name).cloned(),
            ("conversation", _) => self.cells.get(name).map(|(_, read)| read.clone()),
            _ if self.hidden.contains(node) => None,
            _ => self.values.get(node).and_then(|outputs| {
                self.reads.extend(outputs.variable.iter().map(|variable| variable.code.clone()));
                let named = outputs
                    .fields
                    .iter()
                    .find(|(known, _)| known == name)
                    .map(|(_, value)| value.clone());
                named.or(outputs
                    .variable
                    .as_ref()
                    .filter(|variable| match &variable.shape {
                        Shape::Record(fields) => fields.iter().any(|(known, _)| known == name),
                        shape => *shape == Shape::Any,
                    })
                    .map(|variable| variable.field(name)))
            }),
        };
        if found.is_none() && self.reported.insert(path.join(".")) {
            self.w.lint("L028", place.span, format!("no earlier node gives `{}`", path.join(".")));
        }
        found.map(|value| rest.iter().fold(value, |value, name| value.field(name)))
    }

    /// Text with `{{#node.output#}}` in it. As in Dify, an undefined one stays as its path.
    fn prompt(&mut self, node: &Node) -> Prompt {
        self.prompt_with(node, &Prompt::default())
    }

    fn prompt_with(&mut self, node: &Node, context: &Prompt) -> Prompt {
        Prompt::scan(self.w.text(node), |rest| {
            let inside = rest.strip_prefix("{{#")?;
            let (path, after) = inside
                .split_at(inside.find(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c))?);
            after.strip_prefix("#}}")?;
            let parts: Vec<&str> = path.split('.').collect();
            let filling = match parts.as_slice() {
                ["context"] => context.clone(),
                [_] | [] => return None,
                [.., last] => match self.lookup(&parts, node) {
                    Some(value) => Prompt::of(last, printed(&value)),
                    None => path.into(),
                },
            };
            Some((path.len() + 6, filling))
        })
    }
}
