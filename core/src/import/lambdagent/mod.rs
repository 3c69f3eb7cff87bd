//! lambdagent's configs. Each agent is `Memory(Guard(core))`, where `type` chooses the core.

mod tools;
mod validator;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use hashbrown::{HashMap, HashSet};

use super::code::{Prompt, Shape, commas, joined, json_type, literal, quote, record};
use super::files::Files;
use super::node::{ABSENT, Node};
use super::origin::at;
use super::writer::{Agent, Writer, handled, implied};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint;
use crate::source::Span;
use crate::value::Value;

const TYPES: [&str; 5] = ["simple", "react", "chain", "router", "parallel"];
const KEYS: &str = "type name agentId description version tags systemPrompt model guard memory react \
    chain router parallel mcp app subAgents runtime timeout rag sandbox";
const MODEL_KEYS: &str = "provider name temperature maxTokens conversation timeout baseUrl apiKey";
const GUARD_KEYS: &str =
    "validator retry fallback maxOutputLength dangerousCommandBlock highRiskConfirmation";

pub fn recognises(root: &Node) -> bool {
    let sections = ["systemPrompt", "agentId", "subAgents"];
    sections.iter().any(|key| root.has(key))
        || TYPES.contains(&root["type"].text())
        || root["type"].is_set() && TYPES[1..].iter().any(|section| root[*section].is_map())
}

/// The files that a mapping's sub-agents are in.
pub fn includes(node: &Node) -> impl Iterator<Item = &Node> {
    node["subAgents"].entries().iter().map(|(_, sub)| &sub["config"]).filter(|path| path.is_set())
}

pub fn import(w: &mut Writer, files: &Files, root: &Node) {
    if !root["type"].is_set() {
        let error = Diagnostic::error("E404", root.span, "the config has no `type`");
        return w.findings.push(error.hint(format!("use one of {}", commas(TYPES))));
    }
    let runtime = &root["runtime"];
    w.keys(runtime, "engine costBudget maxSteps", "");
    if runtime["engine"].is_set()
        && !["recursive", "cek", "adaptive"].contains(&runtime["engine"].text())
    {
        w.expected(&runtime["engine"], "`recursive`, `cek` or `adaptive`");
    }
    if w.count(&runtime["maxSteps"]).is_some() {
        w.unhonoured(
            runtime["maxSteps"].span,
            "`runtime.maxSteps` has no effect here: the host limits machine steps",
        );
    }
    if runtime["costBudget"].number() == Some(0.0) {
        w.expected(&runtime["costBudget"], "a budget above zero");
    }
    let limit = w
        .amount(&runtime["costBudget"])
        .map(|usd| format!("limit(usd: {usd})"))
        .unwrap_or_default();
    let mut reader = Reader { w, files, chain: vec![root.span.file], included: HashMap::new() };
    let Function { code, input, .. } = reader.agent(root, "assistant", &ABSENT, true);
    w.define(root.span, format_args!("flow main(input: {input}) {limit} = ({code})(input)"));
}

/// An agent as a function.
#[derive(Clone)]
struct Function {
    code: String,
    input: String,
    output: String,
}

impl Function {
    fn on_text(code: String) -> Function {
        Function { code, input: "Str".into(), output: "Str".into() }
    }

    /// The function from text to text, as a sub-agent or a merged branch must be.
    fn textual(&self) -> String {
        if self.output == "Str" {
            self.code.clone()
        } else {
            format!("({} >> \\(x: Any). to_text(x))", self.code)
        }
    }
}

struct Reader<'a> {
    w: &'a mut Writer,
    files: &'a Files<'a>,
    /// The files that are being read, outermost first.
    chain: Vec<u32>,
    /// The agent in each file that has been read.
    included: HashMap<u32, Function>,
}

impl<'a> Reader<'a> {
    fn agent(
        &mut self,
        node: &'a Node,
        name: &str,
        inherited: &'a Node,
        is_root: bool,
    ) -> Function {
        self.w.keys(node, KEYS, "hooks isolation a2a");
        self.survey(node);
        let name = node["name"].or(&node["agentId"]).text_or(name);
        let model = node["model"].or(inherited);
        let kind = node["type"].text_or("simple");
        for section in
            TYPES[1..].iter().filter(|section| **section != kind && node[**section].is_set())
        {
            if TYPES.contains(&kind) {
                self.w.unhonoured(
                    node[*section].span,
                    format!("`{section}` has no effect on an agent of type `{kind}`"),
                );
            }
        }
        let core = match kind {
            "simple" | "react" => self.speaker(node, name, model, is_root),
            "chain" => self.steps(node, model),
            "router" => self.router(node, model),
            "parallel" => self.parallel(node, model),
            _ => {
                let error =
                    Diagnostic::error("E404", node["type"].span, format!("unknown type `{kind}`"));
                self.w.suggest(
                    error.hint(format!("use one of {}", commas(TYPES))),
                    kind,
                    TYPES.into_iter(),
                );
                Function::on_text("Id".into())
            }
        };
        let guarded = self.guard(core, &node["guard"], name);
        self.memory(guarded, &node["memory"], name)
    }

    /// Reports the sections that no term comes from.
    fn survey(&mut self, node: &Node) {
        self.model_keys(&node["model"]);
        self.w.keys(&node["timeout"], "llmCall", "toolCall mcpCall shell");
        if node["rag"]["enabled"].is_set() {
            self.w.lint("L016", node["rag"].span, "`rag` is enabled, but nothing is retrieved");
        }
        let sandbox = &node["sandbox"];
        if sandbox["network"].is_set() && sandbox["filesystem"].text_or("full") == "full" {
            self.w.lint("S003", sandbox.span, "the sandbox allows both the network and every file");
        } else if sandbox.is_set() {
            self.w.unhonoured(
                sandbox.span,
                "`sandbox` has no effect here: the host's grant limits tools",
            );
        }
        if node["type"].text() != "react" {
            for key in ["mcp", "subAgents"].into_iter().filter(|key| node[*key].is_set()) {
                self.w.unhonoured(
                    node[key].span,
                    format!("`{key}` has no effect: only a `react` agent calls tools"),
                );
            }
        }
        if TYPES[2..].contains(&node["type"].text()) && node["systemPrompt"].is_set() {
            self.w.unhonoured(
                node["systemPrompt"].span,
                "`systemPrompt` has no effect on an agent that only combines others",
            );
        }
    }

    fn model_keys(&mut self, model: &Node) {
        if model.text().is_empty() {
            self.w.keys(model, MODEL_KEYS, "contextWindow maxHistoryTokens");
            self.w.endpoint(model, "baseUrl apiKey");
        }
    }

    /// A model call with lambdagent's defaults, where `model` falls back on `parent`.
    fn call<'n>(
        &mut self,
        name: &'n str,
        place: &Node,
        prompt: &str,
        [model, parent]: [&'n Node; 2],
        defaults: (f64, u32),
    ) -> Agent<'n> {
        let chosen = model.or(parent);
        let mut agent = Agent {
            system: prompt.into(),
            user: Prompt::of("x", "x"),
            model: chosen["name"].or(chosen),
            temperature: model["temperature"].or(&parent["temperature"]),
            max_tokens: model["maxTokens"].or(&parent["maxTokens"]),
            ..Agent::new(name, place.span)
        };
        if agent.model.text().is_empty() && chosen.is_set() {
            let preset = match chosen["provider"].text_or("anthropic") {
                "anthropic" => "claude-sonnet-4-20250514",
                "claude-code" => "sonnet",
                "dashscope" => "qwen-max",
                "ollama" => "qwen2.5:7b",
                _ => "gpt-4o",
            };
            agent.settings.push(("model", quote(preset)));
        }
        if agent.max_tokens.is_null() {
            agent.settings.push(("max_tokens", implied(defaults.1)));
        }
        if agent.temperature.is_null() {
            agent.settings.push(("temperature", implied(defaults.0)));
        }
        agent
    }

    /// A `simple` or a `react` agent.
    fn speaker(&mut self, node: &'a Node, name: &str, model: &'a Node, is_root: bool) -> Function {
        let mut prompt = self.w.text(&node["systemPrompt"]);
        if prompt.trim().is_empty() {
            // Only a file's own agent must have a prompt.
            let finding = lint::finding(
                "L001",
                node.span,
                format!("the agent `{name}` has no `systemPrompt`"),
            );
            self.w.findings.push(Diagnostic {
                severity: if is_root { Severity::Error } else { Severity::Warning },
                ..finding
            });
            prompt = "You are a helpful assistant.";
        }
        let defaults =
            if model["conversation"].truth() == Some(false) { (0.0, 1024) } else { (0.3, 4096) };
        let mut agent = self.call(name, node, prompt, [model, &ABSENT], defaults);
        let timeout = model["timeout"].or(&node["timeout"]["llmCall"]);
        agent.settings.extend(self.w.amount(timeout).map(|seconds| ("timeout", seconds)));
        let arms =
            if node["type"].text() == "react" { self.equip(node, &mut agent) } else { Vec::new() };
        let call = self.w.agent(agent);
        Function::on_text(if arms.is_empty() {
            call.function
        } else {
            format!("(\\(x: Str). {})", handled(call, &arms))
        })
    }

    fn steps(&mut self, node: &'a Node, parent: &'a Node) -> Function {
        self.w.keys(&node["chain"], "steps", "");
        let steps = self.w.items(&node["chain"]["steps"]);
        let (mut stages, mut names): (Vec<Function>, _) = (Vec::new(), HashSet::new());
        for (index, step) in steps.iter().enumerate() {
            self.w.keys(
                step,
                "name description prompt systemPrompt model inputType outputType guard type",
                "",
            );
            self.model_keys(&step["model"]);
            if step["type"].text_or("simple") != "simple" {
                self.w.unhonoured(
                    step["type"].span,
                    "`type` has no effect: a step is always one model call",
                );
            }
            let numbered = format!("step_{index}");
            let name = step["name"].text_or(&numbered);
            if !names.insert(name.to_string()) {
                self.w.lint("L024", step["name"].span, format!("two steps are named `{name}`"));
            }
            let prompt = self.w.text(step["prompt"].or(&step["systemPrompt"]));
            let mut agent = self.call(name, step, prompt, [&step["model"], parent], (0.0, 1024));
            let previous = stages.last().map_or("Str", |stage| &stage.output);
            let input = self.annotation(&step["inputType"]).unwrap_or(previous.into());
            let output = self.annotation(&step["outputType"]).unwrap_or("Str".into());
            agent.output = output.clone();
            let mut code = self.w.agent(agent).function;
            if input != "Str" {
                let flow = self.w.name(&format!("run_{name}"), "run");
                self.w.define(
                    step.span,
                    format_args!("flow {flow}(x: {input}) = {code}(to_text(x))"),
                );
                code = at(step["inputType"].or(step).span, flow);
            }
            stages.push(self.guard(Function { code, input, output }, &step["guard"], name));
        }
        let (Some(first), Some(last)) = (stages.first(), stages.last()) else {
            self.w.lint("L006", node["chain"].or(node).span, "the chain has no steps");
            return Function::on_text("Id".into());
        };
        let code = format!("({})", joined(stages.iter().map(|stage| &stage.code), " >> "));
        Function { code, input: first.input.clone(), output: last.output.clone() }
    }

    /// The type that `inputType` or `outputType` names, unless it allows anything.
    fn annotation(&mut self, node: &Node) -> Option<String> {
        if let schema @ Value::Record(_) =
            Value::from_json(node.text()).unwrap_or_else(|_| node.value())
        {
            return Some(at(node.span, json_type(&schema)));
        }
        let shape = match node.text().to_lowercase().as_str() {
            "" | "any" => return None,
            "str" | "string" => Shape::Str,
            "int" | "integer" => Shape::Int,
            "float" | "number" => Shape::Float,
            "bool" | "boolean" => Shape::Bool,
            "json" => Shape::Any,
            _ => {
                self.w.expected(
                    node,
                    "`Str`, `Int`, `Float`, `Bool`, `Any`, `Json` or a JSON Schema",
                );
                return None;
            }
        };
        Some(shape.to_string())
    }

    /// A route's target: an agent, or a fixed reply.
    fn target(&mut self, name: &str, target: &'a Node, model: &'a Node) -> Function {
        if target.is_map() {
            return self.agent(target, name, model, false);
        }
        let reply = quote(self.w.text(target));
        Function::on_text(at(target.span, format_args!("(\\(_: Str). {reply})")))
    }

    fn router(&mut self, node: &'a Node, model: &'a Node) -> Function {
        let router = &node["router"];
        let (classifier, routes) = (&router["classifier"], &router["routes"]);
        self.w.keys(router, "classifier routes default", "");
        self.w.keys(classifier, "name prompt systemPrompt model", "");
        self.model_keys(&classifier["model"]);
        if routes.entries().is_empty() {
            self.w.lint("L005", routes.or(router).or(node).span, "the router has no routes");
        } else if !classifier.is_set() {
            self.w.error("E404", router.span, "the router has no `classifier`");
        }
        let prompt =
            classifier["prompt"].or(&classifier["systemPrompt"]).text_or("Classify the input.");
        let chosen = classifier["model"].or(model);
        let agent = self.call(
            classifier["name"].text_or("classifier"),
            classifier,
            prompt,
            [chosen, &ABSENT],
            (0.0, 256),
        );
        let classify = self.w.agent(agent).function;
        let mut targets = Vec::new();
        for (label, target) in routes.entries() {
            if !target.is_map() && target.text().trim().is_empty() {
                self.w.lint(
                    "L023",
                    label.span,
                    format!("the route `{}` leads nowhere", label.text()),
                );
            }
            targets.push((label.text(), self.target(label.text(), target, model)));
        }
        let default =
            router["default"].is_set().then(|| self.target("default", &router["default"], model));
        let all = || targets.iter().map(|(_, target)| target).chain(&default);
        let output = if all().all(|target| target.output == "Str") { "Str" } else { "Any" };
        let table = record(targets.iter().map(|(label, target)| (label, &target.code)));
        let default =
            default.as_ref().map(|default| format!(", {}", default.code)).unwrap_or_default();
        let code = at(router.span, format_args!("Route({classify}, {table}{default})"));
        Function { code, input: "Str".into(), output: output.into() }
    }

    fn parallel(&mut self, node: &'a Node, model: &'a Node) -> Function {
        let parallel = &node["parallel"];
        self.w.keys(parallel, "agents merge mergePrompt", "isolation");
        let agents = self.w.items(&parallel["agents"]);
        if agents.len() < 2 {
            self.w.error(
                "E404",
                parallel.or(node).span,
                "a `parallel` agent needs at least two `agents`",
            );
        }
        let numbered = agents.iter().enumerate();
        let branches: Vec<_> = numbered
            .map(|(index, agent)| self.agent(agent, &format!("branch_{index}"), model, false))
            .collect();
        let merge = &parallel["merge"];
        if !["concat", "custom"].contains(&merge.text()) {
            if merge.text_or("tuple") != "tuple" {
                self.w.unhonoured(
                    merge.span,
                    format!("unknown merge `{}`, so the results stay a tuple", merge.text()),
                );
            }
            let code = at(
                parallel.span,
                format_args!("Par({})", commas(branches.iter().map(|branch| &branch.code))),
            );
            let output = format!("({})", commas(branches.iter().map(|branch| &branch.output)));
            return Function { code, input: "Str".into(), output };
        }
        let names: Vec<_> = (1..=branches.len()).map(|number| format!("result_{number}")).collect();
        let is_custom = merge.text() == "custom";
        let part = |(index, name): (usize, &String)| {
            let heading =
                if is_custom { format!("Result {}:\n", index + 1) } else { String::new() };
            Prompt::default().text(&heading).then(Prompt::of(name, name))
        };
        let text =
            names.iter().enumerate().map(part).fold(Prompt::default(), Prompt::paragraph).code();
        let mut code = format!(
            "Par({}) >> (\\({}). {text})",
            commas(branches.iter().map(Function::textual)),
            commas(&names)
        );
        if is_custom {
            let prompt = parallel["mergePrompt"].text_or("Combine these results into one answer.");
            let agent = self.call("merge", merge, prompt, [model, &ABSENT], (0.0, 1024));
            code = format!("{code} >> {}", self.w.agent(agent).function);
        }
        Function::on_text(at(parallel.span, format_args!("({code})")))
    }

    fn guard(&mut self, inner: Function, guard: &Node, name: &str) -> Function {
        self.w.keys(guard, GUARD_KEYS, "");
        let Function { code, input, output } = &inner;
        let mut tests = Vec::from_iter(validator::translate(self.w, &guard["validator"], output));
        let longest = self
            .w
            .whole(&guard["maxOutputLength"], 0)
            .filter(|longest| *longest > 0 && output == "Str");
        tests.extend(longest.map(|longest| format!("length(x) <= {longest}")));
        let retries = self.w.whole(&guard["retry"], 0).unwrap_or(0);
        if tests.is_empty() {
            return inner;
        }
        let test = format!("\\(x: {}). {}", validator::subject(output), joined(tests, " && "));
        let retries = at(guard["retry"].or(guard).span, retries);
        let guarded = |body: &str| at(guard.span, format_args!("Guard({body}, {test}, {retries})"));
        let fallback = &guard["fallback"];
        let (attempts, rescue) = match fallback.text_or("error") {
            "empty" => (guarded(code), literal(&"".into())),
            "last" => {
                let cell = self.w.name(&format!("{name}_last"), "last");
                self.w.define(
                    Span::default(),
                    format_args!("memory {cell}: {}", if output == "Str" { "Str" } else { "Any" }),
                );
                let last = format!("{cell}.get(\"output\", \"\")");
                let noted = format!("{code} >> (\\(x: {output}). ({cell}.set(\"output\", x); x))");
                (
                    guarded(&noted),
                    longest.map_or(last.clone(), |longest| format!("slice({last}, 0, {longest})")),
                )
            }
            other => {
                if other != "error" {
                    self.w.unhonoured(
                        fallback.span,
                        format!("unknown fallback `{other}`, so a failed guard is an error"),
                    );
                }
                return Function { code: guarded(code), ..inner };
            }
        };
        let output = if output == "Str" { "Str" } else { "Any" };
        let flow = self.w.name(&format!("{name}_guarded"), "guarded");
        let arm = format!(
            "fail(error) => if error.kind == \"guard_failed\" then finish {rescue} else fail(error)"
        );
        let body = handled(format_args!("{attempts}(input)"), &[arm]);
        self.w.define(guard.span, format_args!("flow {flow}(input: {input}) -> {output} = {body}"));
        Function { code: flow, input: input.clone(), output: output.into() }
    }

    fn memory(&mut self, inner: Function, memory: &Node, name: &str) -> Function {
        self.w.keys(memory, "enabled strategy size ttl", "");
        if !memory["enabled"].is_set() {
            return inner;
        }
        if memory["strategy"].text_or("local") != "local" {
            self.w.unhonoured(
                memory["strategy"].span,
                "`strategy` has no effect here: the host keeps the store",
            );
        }
        let size = self.w.whole(&memory["size"], 0).unwrap_or(20);
        if size == 0 {
            self.w.lint("L009", memory["size"].span, "`size` is 0, so the memory keeps nothing");
            return inner;
        }
        let expiry = match self.w.whole(&memory["ttl"], 0).unwrap_or(3600) {
            0 => {
                self.w.lint("L008", memory["ttl"].span, "`ttl` is 0, which is read as no expiry");
                String::new()
            }
            ttl => format!(", ttl: {ttl}"),
        };
        let history = self.w.name(&format!("{name}_history"), "history");
        self.w.define(memory.span, format_args!("memory {history} {{ size: {size}{expiry} }}"));
        Function {
            code: at(memory.span, format_args!("Memory({}, {history})", inner.code)),
            ..inner
        }
    }
}
