//! The nodes that call a model, and the apps that are one such call.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::graph::Step;
use super::nodes::{Work, title};
use super::{App, constant, shape_of};
use crate::import::code::{Prompt, Shape, Typed, commas, is_word, joined, json_type, quote};
use crate::import::node::Node;
use crate::import::origin::at;
use crate::import::writer::{Agent, OBJECT, implied};

/// An agent with the model that `settings` names.
fn agent<'a>(name: &'a str, place: &Node, settings: &'a Node) -> Agent<'a> {
    Agent {
        model: settings["name"].or(&settings["model"]),
        temperature: &settings["completion_params"]["temperature"],
        max_tokens: &settings["completion_params"]["max_tokens"],
        ..Agent::new(name, place["title"].or(place).span)
    }
}

impl<'a> App<'a> {
    pub(super) fn llm(&mut self, data: &Node) -> Work {
        let name = title(data);
        let mut agent = agent(&name, data, &data["model"]);
        let mut context = Prompt::default();
        if data["context"]["enabled"].is_set() && data["context"]["variable_selector"].is_set() {
            let value = self.select(&data["context"]["variable_selector"]);
            context = Prompt::of("context", passages(&value));
        }
        let mut turns = Vec::new();
        for message in data["prompt_template"].one_or_many() {
            let text = if message["edition_type"].text() == "jinja2" {
                let variables = self.arguments(&data["prompt_config"]["jinja2_variables"]);
                self.jinja(&message["jinja2_text"], &variables)
            } else {
                self.prompt_with(&message["text"], &context)
            };
            match message["role"].text() {
                "system" => agent.system = agent.system.paragraph(text),
                role => turns.push((role, text)),
            }
        }
        let has_replies = turns.iter().any(|(role, _)| *role == "assistant");
        if has_replies {
            self.w.unhonoured(
                agent.span,
                "the example turns are sent as one message, each under its role",
            );
        }
        let turn = |(role, text): (&str, Prompt)| {
            if has_replies { Prompt::from(role).text(": ").then(text) } else { text }
        };
        agent.user = turns.into_iter().map(turn).fold(Prompt::default(), Prompt::paragraph);
        let memory = &data["memory"];
        if memory.is_map() && self.is_chat {
            let query = &memory["query_prompt_template"];
            let query = if query.is_set() {
                self.prompt(query)
            } else {
                Prompt::of("query", "input.query")
            };
            agent.user = agent.user.paragraph(self.history(memory).then(query));
        }
        if agent.user.is_empty() {
            // Endpoints need a message from the user, and the only one here is the system's.
            agent.user = core::mem::take(&mut agent.system);
        }
        if data["vision"]["enabled"].is_set() {
            self.w.unhonoured(data["vision"]["enabled"].span, "images are not sent to the model");
        }
        if !data["structured_output_enabled"].is_set() {
            return (Typed::text(self.w.agent(agent).to_string()), Some("text"));
        }
        let schema = &data["structured_output"]["schema"];
        agent.output = at(schema.span, json_type(&schema.value()));
        let code = format!(
            "(let value: Any = {} in {{ text: to_json(value), structured_output: value }})",
            self.w.agent(agent)
        );
        (
            Typed::new(
                code,
                Shape::record([("text", Shape::Str), ("structured_output", Shape::Any)]),
            ),
            None,
        )
    }

    /// The turns of the conversation within a node's window, each followed by a line break.
    fn history(&mut self, memory: &Node) -> Prompt {
        self.recalls = true;
        let mut turns = "chat.get(\"turns\", [])".to_string();
        if memory["window"]["enabled"].is_set()
            && let Some(size) = self.w.whole(&memory["window"]["size"], 1)
        {
            turns = format!("slice({turns}, -{size}, {})", i32::MAX);
        }
        Prompt::of("history", format!("join(map({turns}, \\item. \"{{{{item}}}}\\n\"), \"\")"))
    }

    pub(super) fn classifier(&mut self, id: &'a str, data: &Node) -> Step {
        let name = title(data);
        let mut agent = agent(&name, data, &data["model"]);
        let classes = data["classes"].items();
        if classes.is_empty() {
            self.w.lint("L005", agent.span, "the classifier has no classes");
        }
        // Ids may be long and meaningless, so the model answers with a class's number.
        let listed = joined(
            classes
                .iter()
                .zip(1..)
                .map(|(class, number)| format!("\n{number}: {}", class["name"].text())),
            "",
        );
        agent.system = Prompt::from("Give the number of the class that fits the text best.")
            .text(&listed)
            .paragraph(self.prompt(&data["instruction"]));
        agent.user =
            Prompt::of("query", self.select(&data["query_variable_selector"]).cast(&Shape::Str));
        agent.output = joined((1..=classes.len()).map(|number| format!("\"{number}\"")), " | ");
        let arms = commas(
            classes
                .iter()
                .zip(1..)
                .map(|(class, number)| format!("\"{number}\" => {}", quote(class["id"].text()))),
        );
        let choice =
            format!("(let value: Str = match {} {{ {arms} }} in value)", self.w.agent(agent));
        let step = self.choose(
            id,
            data,
            choice,
            classes.iter().map(|class| class["id"].text().into()).collect(),
        );
        if let Some(outputs) = self.values.get_mut(id)
            && let Some(choice) = outputs.variable.clone()
        {
            let names = joined(
                classes.iter().map(|class| {
                    format!("{} => {}, ", quote(class["id"].text()), quote(class["name"].text()))
                }),
                "",
            );
            outputs.fields.push((
                "class_name".into(),
                Typed::text(format!("(match {} {{ {names}_ => \"\" }})", choice.code)),
            ));
            outputs.fields.push(("class_id".into(), choice));
        }
        step
    }

    pub(super) fn extractor(&mut self, data: &Node) -> Work {
        let name = title(data);
        let mut agent = agent(&name, data, &data["model"]);
        let parameters = data["parameters"].items();
        let listed = joined(
            parameters.iter().map(|parameter| {
                format!("\n{}: {}", parameter["name"].text(), parameter["description"].text())
            }),
            "",
        );
        agent.system = Prompt::from("Extract these parameters from the text.")
            .text(&listed)
            .paragraph(self.prompt(&data["instruction"]));
        agent.user = Prompt::of("query", self.select(&data["query"]).cast(&Shape::Str));
        let mut fields: Vec<_> = parameters
            .iter()
            .map(|parameter| (parameter["name"].text(), shape_of(parameter["type"].text())))
            .collect();
        let wanted = Shape::record(fields.clone());
        agent.output = wanted.to_string();
        fields.extend([("__is_success", Shape::Int), ("__reason", Shape::Str)]);
        let shape = Shape::record(fields);
        // A reply that does not fit is no error in Dify: the node says that it had no success.
        let failed = format!(
            "{{ ...{}, \"__is_success\": 0, \"__reason\": error.message }}",
            wanted.blank()
        );
        let arm = format!(
            "fail(error) => if error.kind == \"invalid_output\" then finish {failed} else fail(error)"
        );
        let passed =
            format!("({{ ...{}, \"__is_success\": 1, \"__reason\": \"\" }})", self.w.agent(agent));
        (
            Typed::new(
                format!("(let value: {shape} = handle {passed} with {{ {arm} }} in value)"),
                shape,
            ),
            None,
        )
    }

    pub(super) fn agent(&mut self, data: &Node) -> Work {
        let (name, parameters) = (title(data), &data["agent_parameters"]);
        let strategy = &data["agent_strategy_name"];
        if !["function_calling", "ReAct"].contains(&strategy.text()) {
            let named = parameters
                .entries()
                .iter()
                .map(|(name, parameter)| (name.text().to_string(), self.parameter(parameter)));
            let arguments: Vec<_> = named.collect();
            return (
                self.host(strategy.text(), strategy, &arguments, Shape::Str, ""),
                Some("text"),
            );
        }
        let mut agent = agent(&name, data, &parameters["model"]["value"]);
        agent.system = self.prompt(&parameters["instruction"]["value"]);
        if data["memory"].is_map() && self.is_chat {
            agent.user = self.history(&data["memory"]);
        }
        agent.user = agent.user.then(match parameters["query"]["type"].text() {
            "variable" => {
                Prompt::of("query", self.parameter(&parameters["query"]).cast(&Shape::Str))
            }
            _ => self.prompt(&parameters["query"]["value"]),
        });
        agent.tools = self.tools(&parameters["tools"]["value"]);
        for (key, server) in parameters.entries().iter().filter(|(key, server)| {
            key.text().starts_with("mcp_server") && server["value"].is_set()
        }) {
            agent.tools.push(self.w.host_tool(
                key.text(),
                server.span,
                "{ name: Str, arguments: Any } -> Any",
                "Calls a tool on an MCP server.",
            ));
        }
        agent
            .settings
            .push(("max_steps", self.w.steps(&parameters["maximum_iterations"]["value"], 3, 0)));
        (Typed::text(self.w.agent(agent).to_string()), Some("text"))
    }

    fn tools(&mut self, tools: &Node) -> Vec<String> {
        let declare = |tool: &Node| {
            let for_model = tool["schemas"]
                .items()
                .iter()
                .filter(|parameter| parameter["form"].text() == "llm");
            let field = |parameter: &Node| {
                let mark = if parameter["required"].is_set() { "" } else { "?" };
                format!(
                    "{}{mark}: {}",
                    quote(parameter["name"].text()),
                    shape_of(parameter["type"].text())
                )
            };
            let input = if tool["schemas"].is_list() {
                format!("{{ {} }}", commas(for_model.map(field)))
            } else {
                OBJECT.into()
            };
            let about = tool["extra"]["description"].or(&tool["tool_description"]).text();
            self.w.host_tool(
                tool["tool_name"].text(),
                tool["tool_name"].span,
                &format!("{input} -> Any"),
                about,
            )
        };
        tools
            .items()
            .iter()
            .filter(|tool| tool["enabled"].truth() != Some(false))
            .map(declare)
            .collect()
    }

    /// A chat, agent-chat or completion app.
    pub(super) fn chat(&mut self, config: &Node) -> String {
        if !config.is_map() || config["prompt_type"].text() == "advanced" {
            self.w.unsupported(
                config["prompt_type"].or(config).span,
                "an app with no graph and no `pre_prompt`",
            );
        }
        let mut variables = Vec::new();
        for (kind, variable) in config["user_input_form"].items().iter().flat_map(Node::entries) {
            let (name, shape) = (variable["variable"].text(), shape_of(kind.text()));
            let default =
                (!variable["required"].is_set()).then(|| constant(&variable["default"], &shape));
            variables.push((name, self.input(name, &shape, default).cast(&Shape::Str)));
        }
        let prompt = Prompt::scan(config["pre_prompt"].text(), |rest| {
            let inside = rest.strip_prefix("{{")?;
            let (name, after) = inside.split_at(inside.find(|c| !is_word(c))?);
            after.strip_prefix("}}")?;
            let found = variables.iter().find(|(known, _)| *known == name);
            if found.is_none() {
                self.w.lint(
                    "L028",
                    config["pre_prompt"].span,
                    format!("the form has no variable `{name}`"),
                );
            }
            found.map(|(_, code)| (name.len() + 4, Prompt::of(name, code)))
        });
        let mut agent = agent("assistant", config, &config["model"]);
        let query =
            if self.is_chat { "input.query".into() } else { dataset_query(&variables, config) };
        let datasets = config["dataset_configs"]["datasets"]["datasets"]
            .items()
            .iter()
            .map(|entry| quote(entry["dataset"]["id"].text()));
        if config["dataset_configs"]["datasets"]["datasets"].is_set() {
            let arguments = [
                ("query".into(), Typed::text(&query)),
                ("datasets".into(), Typed::new(format!("[{}]", commas(datasets)), Shape::Any)),
            ];
            let found = self.host(
                "retrieve",
                &config["dataset_configs"],
                &arguments,
                Shape::Any.list(),
                "readonly",
            );
            agent.user = Prompt::from("Context:\n").then(Prompt::of("context", passages(&found)));
        }
        if self.is_chat {
            agent.system = prompt;
            agent.user = agent.user.paragraph(Prompt::of("query", "value"));
        } else {
            agent.user = agent.user.paragraph(prompt);
        }
        let mode = &config["agent_mode"];
        if mode["enabled"].is_set() {
            agent.tools = self.tools(&mode["tools"]);
            agent.settings.push(("max_steps", self.w.steps(&mode["max_iteration"], 10, 1)));
        }
        let call = self.w.agent(agent);
        if !self.is_chat {
            return call.to_string();
        }
        self.w.define(config.span, format_args!("memory chat {{ size: {} }}", implied(500)));
        format!("Memory(\\(value: Str). {call}, chat)(input.query)")
    }
}

/// What a completion app searches its datasets for.
fn dataset_query(variables: &[(&str, String)], config: &Node) -> String {
    let named = variables.iter().find(|(name, _)| *name == config["dataset_query_variable"].text());
    named.map_or(Shape::Str.blank(), |(_, code)| code.clone())
}

/// A context as text: the `content` of each retrieved passage, or the value itself.
fn passages(value: &Typed) -> String {
    if !matches!(value.shape, Shape::List(_)) {
        return value.cast(&Shape::Str);
    }
    let content =
        "match get(item, \"content\", ()) { () => to_text(item), value => to_text(value) }";
    format!("join(map({}, \\item. {content}), \"\\n\")", value.code)
}
