//! Google ADK's agent configs, one agent a file.
//!
//! Each agent becomes a flow from the session's `State` to the next. The state holds the
//! conversation, each `output_key`, and the agent that a transfer chose.

mod llm;
mod workflow;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use hashbrown::HashMap;

use super::code::{Prompt, commas, field, joined, quote, record};
use super::files::Files;
use super::node::{ABSENT, Node};
use super::origin::at;
use super::writer::{Writer, implied};
use crate::source::Span;

/// ADK's default limit on the model calls of a run.
const MAX_CALLS: u32 = 500;
const COMMON_KEYS: &str =
    "agent_class name description sub_agents before_agent_callbacks after_agent_callbacks";
/// How many agents a program may have, counting a shared one each time.
const MAX_AGENTS: usize = 1000;

pub fn recognises(root: &Node) -> bool {
    root.has("agent_class")
        || root.has("name") && (root.has("instruction") || root.has("sub_agents"))
}

/// The files that a node names: an agent's `config_path`, or the steps on a workflow's edges.
pub fn includes(node: &Node) -> Vec<&Node> {
    let mut paths = Vec::from_iter(Some(&node["config_path"]).filter(|path| path.is_set()));
    node["edges"].walk(&mut |step| paths.extend(workflow::is_file(step).then_some(step)));
    paths
}

pub fn import(w: &mut Writer, files: &Files, root: &Node) {
    let mut session = Session {
        w,
        files,
        chain: vec![root.span.file],
        keys: Vec::new(),
        agents: 0,
        flows: HashMap::new(),
        global_instruction: &root["global_instruction"],
        in_order: true,
    };
    let run = session.agent(root, &ABSENT);
    let keys = session.keys;
    let needed: Vec<_> = keys.iter().filter(|key| key.is_input()).collect();
    let ty = record(keys.iter().map(|key| (&key.name, "Str")));
    w.source.insert_str(
        0,
        &format!(
            "type State = {{ history: Str, reply: Str, next: Str, exit: Bool, keys: {ty} }}\n"
        ),
    );
    let (input, message) = match needed.as_slice() {
        [] => ("Str".into(), "input"),
        _ => (
            format!(
                "{{ message: Str, state: {} }}",
                record(needed.iter().map(|key| (&key.name, "Str")))
            ),
            "input.message",
        ),
    };
    let value = |key: &Key| {
        if key.is_input() { field("input.state", &key.name) } else { quote("") }
    };
    let keys = record(keys.iter().map(|key| (&key.name, value(key))));
    let start = format!(
        "{{ history: {message}, reply: {message}, next: \"\", exit: false, keys: {keys} }}"
    );
    // The limit is ADK's and not the user's, so it has no place in the file.
    w.define(
        Span::default(),
        format_args!(
            "flow main(input: {input}) -> Str limit(calls: {}) = {run}({start}).reply",
            implied(MAX_CALLS)
        ),
    );
}

/// A key of the session's state.
struct Key {
    name: String,
    is_written: bool,
    is_required: bool,
    /// Whether it is required before any agent can have written it.
    is_read_first: bool,
}

impl Key {
    fn is_input(&self) -> bool {
        self.is_read_first || self.is_required && !self.is_written
    }
}

struct Session<'a> {
    w: &'a mut Writer,
    files: &'a Files<'a>,
    /// The files that are being read, outermost first.
    chain: Vec<u32>,
    keys: Vec<Key>,
    agents: usize,
    /// The flow of each workflow step or tool agent, by its file.
    flows: HashMap<u32, String>,
    /// The root's, which holds for every agent.
    global_instruction: &'a Node,
    /// Whether the agent that is being read runs after those that were read before it.
    in_order: bool,
}

fn is_llm(agent: &Node) -> bool {
    ["LlmAgent", "Agent"].contains(&class(agent))
}

fn class(agent: &Node) -> &str {
    let class = agent["agent_class"].text_or("LlmAgent");
    if class.starts_with("google.adk.") { class.rsplit('.').next().unwrap_or(class) } else { class }
}

impl<'a> Session<'a> {
    fn key(&mut self, name: &str) -> &mut Key {
        let known = self.keys.iter().position(|key| key.name == name);
        let index = known.unwrap_or_else(|| {
            self.keys.push(Key {
                name: name.into(),
                is_written: false,
                is_required: false,
                is_read_first: false,
            });
            self.keys.len() - 1
        });
        &mut self.keys[index]
    }

    /// Reads the file that `path` names, with the file on the chain of includes meanwhile.
    fn within<T>(&mut self, path: &Node, read: impl FnOnce(&mut Self, &'a Node) -> T) -> Option<T> {
        self.agents += 1;
        if self.agents > MAX_AGENTS {
            if self.agents == MAX_AGENTS + 1 {
                self.w.error(
                    "E402",
                    path.span,
                    format!("the files expand to more than {MAX_AGENTS} agents"),
                );
            }
            return None;
        }
        let root = self.files.include(self.w, path, &self.chain)?;
        self.chain.push(root.span.file);
        let result = read(self, root);
        self.chain.pop();
        Some(result)
    }

    /// The flow of the agent in a file, which is read once however often it is named.
    fn shared(&mut self, path: &Node) -> Option<(&'a Node, String)> {
        self.within(path, |session, root| {
            let known = session.flows.get(&root.span.file).cloned();
            let in_order = core::mem::replace(&mut session.in_order, false);
            let flow = known.unwrap_or_else(|| session.agent(root, &ABSENT));
            session.in_order = in_order;
            session.flows.insert(root.span.file, flow.clone());
            (root, flow)
        })
    }

    /// The flow of an entry in `sub_agents`.
    fn reference(&mut self, entry: &'a Node, model: &'a Node) -> String {
        if entry["code"].is_set() {
            return self.coded(&entry["code"], llm::code_name(&entry["code"]));
        }
        if !entry["config_path"].is_set() {
            self.w.expected(entry, "`config_path` or `code`");
            return "Id".into();
        }
        self.within(&entry["config_path"], |session, root| session.agent(root, model))
            .unwrap_or("Id".into())
    }

    /// Defines a flow on states, with the callbacks of `agent` around its body.
    fn flow(&mut self, agent: &Node, name: &str, body: &str) -> String {
        let before =
            self.callbacks(agent, "before_agent_callbacks before_model_callbacks", "x.history");
        let after = self.callbacks(agent, "after_model_callbacks after_agent_callbacks", "x.reply");
        let body =
            if after.is_empty() { body.into() } else { format!("let x = ({body}) in {after}x") };
        let flow = self.w.name(&format!("run_{name}"), "run");
        self.w.define(
            agent["name"].or(agent).span,
            format_args!("flow {flow}(x: State) -> State = {before}{body}"),
        );
        flow
    }

    /// Statements that show `value` to each callback in the given lists.
    fn callbacks(&mut self, agent: &Node, lists: &str, value: &str) -> String {
        let callbacks = lists.split(' ').flat_map(|list| agent[list].items());
        let call = |callback: &Node| {
            let tool = self.w.host_tool(
                llm::code_name(callback["name"].or(callback)),
                callback.span,
                "Any -> Unit",
                "",
            );
            at(callback.span, format_args!("{tool}({value}); "))
        };
        joined(callbacks.map(call), "")
    }

    /// An agent that lives in code is a tool from the conversation to its reply.
    fn coded(&mut self, place: &Node, name: &str) -> String {
        let tool = self.w.host_tool(name, place.span, "Str -> Str", "");
        self.flow(
            place,
            name,
            &format!("let reply = {tool}(x.history) in {}", spoken(name, "x.keys")),
        )
    }

    fn agent(&mut self, agent: &'a Node, model: &'a Node) -> String {
        let name = agent["name"].text_or("agent");
        if is_llm(agent) {
            return self.team(agent, model);
        }
        let extra = match class(agent) {
            "SequentialAgent" | "ParallelAgent" => "",
            "LoopAgent" => "max_iterations",
            "Workflow" => "edges",
            _ => {
                let classes =
                    ["LlmAgent", "SequentialAgent", "ParallelAgent", "LoopAgent", "Workflow"];
                self.w.spelling(&agent["agent_class"], &classes);
                return self.coded(agent, name);
            }
        };
        self.w.keys(agent, &format!("{COMMON_KEYS} {extra}"), "");
        if class(agent) == "Workflow" {
            let body = self.workflow(agent);
            return self.flow(agent, name, &body);
        }
        let subs: Vec<_> = self
            .w
            .items(&agent["sub_agents"])
            .iter()
            .map(|entry| self.reference(entry, model))
            .collect();
        let body = match (class(agent), subs.as_slice()) {
            (_, []) => {
                self.w.lint(
                    "L029",
                    agent["name"].or(agent).span,
                    format!("`{name}` has no `sub_agents`, so it does nothing"),
                );
                "x".into()
            }
            ("LoopAgent", _) => {
                let written = &agent["max_iterations"];
                let bound =
                    self.w.whole(written, 0).map_or("infinity".into(), |bound| bound.to_string());
                let pass = joined(
                    subs.iter().map(|sub| format!("let x = if x.exit then x else {sub}(x) in ")),
                    "",
                );
                let bound = at(written.or(&agent["agent_class"]).span, bound);
                format!(
                    "{{ ...Loop(\\(x: State). ({pass}x), \\(x: State). x.exit, {bound})(x), exit: false }}"
                )
            }
            ("ParallelAgent", [_, _, ..]) => self.parallel(&subs),
            _ => format!("({})(x)", joined(&subs, " >> ")),
        };
        self.flow(agent, name, &body)
    }

    /// Branches start from one state. Their turns are appended in order, and a later write wins.
    fn parallel(&mut self, subs: &[String]) -> String {
        let changed = |key: &Key| {
            let [old, new, kept] =
                ["x.keys", "item.keys", "value.keys"].map(|keys| field(keys, &key.name));
            format!(", {}: if {new} == {old} then {kept} else {new}", quote(&key.name))
        };
        let keys = joined(self.keys.iter().filter(|key| key.is_written).map(changed), "");
        let history = "\"{{value.history}}{{drop(item.history, length(x.history))}}\"";
        let merged = format!(
            "{{ history: {history}, reply: item.reply, next: \"\", exit: value.exit || item.exit, keys: {{ ...value.keys{keys} }} }}"
        );
        format!(
            "let results: [State] = Par({})(x) in fold(results, x, \\value, item. {merged})",
            commas(subs)
        )
    }
}

/// The state after `name` has said `reply`.
fn spoken(name: &str, keys: &str) -> String {
    let history = Prompt::of("history", "x.history")
        .text(&format!("\n\n[{name}] said: "))
        .then(Prompt::of("reply", "reply"));
    format!("{{ ...x, history: {}, reply: reply, next: \"\", keys: {keys} }}", history.code())
}
