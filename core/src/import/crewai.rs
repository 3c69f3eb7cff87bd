//! CrewAI: a file of agents and a file of tasks, run as a sequential crew.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use hashbrown::HashMap;

use super::code::{Prompt, braced, commas, joined, quote, tuple};
use super::files::{Files, beside};
use super::node::Node;
use super::origin::at;
use super::writer::{Agent, Inputs, UNTYPED, Writer, handled, implied};
use crate::lint;

const AGENT_KEYS: &str = "name role goal backstory llm tools max_iter max_tokens allow_delegation \
    max_execution_time verbose cache respect_context_window use_system_prompt allow_code_execution";
const AGENT_UNUSED: &str = "max_rpm max_retry_limit memory function_calling_llm step_callback callbacks \
    system_template prompt_template response_template code_execution_mode multimodal inject_date \
    date_format reasoning max_reasoning_attempts planning embedder knowledge_sources knowledge_config \
    guardrail guardrail_max_retries apps mcps config";
const TASK_KEYS: &str = "name description expected_output agent context tools async_execution human_input \
    markdown output_file create_directory guardrail guardrails guardrail_max_retries max_retries \
    callback output_json output_pydantic";
const TASK_UNUSED: &str =
    "config converter_cls response_model input_files allow_crewai_trigger_context";

/// A task sees every earlier one by default, so a crew's program grows with the square of this.
const MAX_MEMBERS: usize = 500;

/// What CrewAI puts between the outputs that make a task's context.
const DIVIDER: &str = "\n\n----------\n\n";

fn is_agent(node: &Node) -> bool {
    ["role", "goal", "backstory"].iter().filter(|key| node.has(key)).count() >= 2
}

fn is_task(node: &Node) -> bool {
    node.has("expected_output") || node.has("description") && node.has("agent")
}

/// A file's agents or tasks by name: its own entries, or those in its section of that kind.
fn members<'a>(
    root: &'a Node,
    section: &str,
    is_member: fn(&Node) -> bool,
) -> Vec<(&'a Node, &'a Node)> {
    if is_member(root) {
        return vec![(root["name"].or(&root["role"]), root)];
    }
    let holder = if is_member(&root[section]) { root } else { root[section].or(root) };
    let listed =
        holder.items().iter().map(|item| (item["name"].or(&item["id"]).or(&item["role"]), item));
    let mut all: Vec<_> =
        holder.entries().iter().map(|(name, body)| (name, body)).chain(listed).collect();
    // An entry with none of the telling keys, such as one that only holds an anchor, is no member.
    let is_other = |body| !is_member(body) && (is_agent(body) || is_task(body));
    let any = all.iter().any(|(_, body)| is_member(body));
    all.retain(|(_, body)| {
        any && !is_other(body) && (is_member(body) || body.has("role") || body.has("description"))
    });
    all
}

fn halves(root: &Node) -> (bool, bool) {
    (!members(root, "agents", is_agent).is_empty(), !members(root, "tasks", is_task).is_empty())
}

pub fn recognises(root: &Node) -> bool {
    halves(root) != (false, false)
}

/// Whether one file has the agents and the other the tasks.
pub fn completes(root: &Node, other: &Node) -> bool {
    let (agents, tasks) = halves(root);
    agents != tasks && halves(other) == (tasks, agents)
}

/// The names that the other half of a crew usually has.
pub fn partner_names(name: &str, root: &Node) -> Vec<String> {
    let (this, other) = match halves(root) {
        (true, false) => ("agent", "task"),
        (false, true) => ("task", "agent"),
        _ => return Vec::new(),
    };
    let file = name.rsplit('/').next().unwrap_or(name);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let stem = if stem.contains(this) { stem.replace(this, other) } else { format!("{other}s") };
    ["yaml", "yml", "json"]
        .iter()
        .filter_map(|ending| beside(name, &format!("{stem}.{ending}")))
        .collect()
}

pub fn import(w: &mut Writer, files: &Files, root: &Node) {
    let partner = match files.partner(root).transpose() {
        Ok(Some(partner)) if partner.is_null() => {
            return w.error("E401", partner.span, "this half of the crew is empty");
        }
        Ok(partner) => partner,
        Err(error) => return w.findings.push(error.clone()),
    };
    let both = |section, is_member| {
        [root]
            .into_iter()
            .chain(partner)
            .flat_map(|file| members(file, section, is_member))
            .collect::<Vec<_>>()
    };
    let (agents, tasks) = (both("agents", is_agent), both("tasks", is_task));
    if agents.len().max(tasks.len()) > MAX_MEMBERS {
        return w.error(
            "E402",
            root.span,
            format!("the crew has more than {MAX_MEMBERS} agents or tasks"),
        );
    }
    for (name, agent) in &agents {
        w.keys(agent, AGENT_KEYS, AGENT_UNUSED);
        for key in ["role", "goal", "backstory"].into_iter().filter(|key| agent[*key].is_null()) {
            w.lint("L001", name.span, format!("the agent `{}` has no `{key}`", name.text()));
        }
        if agent["allow_delegation"].is_set() && agents.len() == 1 {
            w.lint(
                "L020",
                agent["allow_delegation"].span,
                "the agent may delegate, but has no coworker",
            );
        }
    }
    if root["process"].text() == "hierarchical" {
        w.unsupported(root["process"].span, "a hierarchical crew");
    }
    let mut crew = Crew {
        w,
        agents,
        inputs: Inputs::default(),
        outputs: HashMap::new(),
        coworkers: HashMap::new(),
    };
    let body = if tasks.is_empty() { crew.without_tasks(root) } else { crew.run(&tasks) };
    let input = crew.inputs.ty();
    crew.w.define(root.span, format_args!("flow main(input: {input}) -> Str = {body}"));
}

struct Crew<'a> {
    w: &'a mut Writer,
    agents: Vec<(&'a Node, &'a Node)>,
    inputs: Inputs,
    /// The variable that holds each finished task's output.
    outputs: HashMap<&'a str, String>,
    /// For each agent that has been delegated to, the tool that reaches it and the arm that answers.
    coworkers: HashMap<&'a str, (String, String)>,
}

impl<'a> Crew<'a> {
    /// With no tasks to run, the caller names an agent and gives it one.
    fn without_tasks(&mut self, root: &Node) -> String {
        self.w
            .unhonoured(root.span, "no tasks come with these agents, so the input gives the task");
        let mut arms = Vec::new();
        for (name, member) in self.agents.clone() {
            let mut agent = self.persona(name.text(), name, member, &member["tools"]);
            agent.user = Prompt::of("task", self.inputs.read("task"));
            arms.push((quote(name.text()), self.w.agent(agent)));
        }
        if let [(_, only)] = arms.as_slice() {
            return only.to_string();
        }
        let arms = commas(arms.iter().map(|(label, call)| format!("{label} => {call}")));
        format!(
            "match {} {{ {arms}, _ => fail(\"the crew has no such agent\") }}",
            self.inputs.read("agent")
        )
    }

    fn run(&mut self, tasks: &[(&'a Node, &'a Node)]) -> String {
        let is_async = |task: &Node| task["async_execution"].is_set();
        let (mut body, mut earlier) = (String::new(), Vec::new());
        let mut last_sync = None;
        for batch in
            tasks.chunk_by(|(_, a), (_, b)| is_async(a) && is_async(b) && !b["context"].is_set())
        {
            // An asynchronous task sees only the last synchronous one.
            let seen = if is_async(batch[0].1) { last_sync.as_slice() } else { earlier.as_slice() };
            let calls: Vec<_> =
                batch.iter().map(|(name, task)| self.task(name, task, seen, tasks)).collect();
            let mut names = Vec::new();
            for (name, _) in batch {
                let output = self.w.name(&format!("{}_output", name.text()), "output");
                self.outputs.insert(name.text(), output.clone());
                names.push(output);
            }
            let value = match calls.as_slice() {
                [only] => only.clone(),
                _ => format!(
                    "Par({})(())",
                    commas(calls.iter().map(|call| format!("\\(_: Unit). {call}")))
                ),
            };
            body += &format!("let {} = {value} in ", tuple(&names));
            for ((_, task), output) in batch.iter().zip(&names) {
                body += &self.afterwards(task, output);
            }
            if !is_async(batch[0].1) {
                last_sync = names.last().cloned();
            }
            earlier.extend(names);
        }
        body + earlier.last().map_or("", String::as_str)
    }

    /// The expression that performs a task, where `seen` is its context by default.
    fn task(
        &mut self,
        name: &'a Node,
        task: &'a Node,
        seen: &[String],
        tasks: &[(&Node, &Node)],
    ) -> String {
        self.w.keys(task, TASK_KEYS, TASK_UNUSED);
        for key in ["description", "expected_output"].into_iter().filter(|key| task[*key].is_null())
        {
            self.w.lint("L001", name.span, format!("the task `{}` has no `{key}`", name.text()));
        }
        let title = name.text_or("task");
        let member = self.assignee(name, &task["agent"]);
        let mut agent = match member {
            Some(member) => self.persona(title, name, member, task["tools"].or(&member["tools"])),
            None => Agent { tools: self.tools(&task["tools"]), ..Agent::new(title, name.span) },
        };
        let mut arms = Vec::new();
        if let Some(member) = member.filter(|member| member["allow_delegation"].is_set()) {
            for (name, peer) in
                self.agents.clone().into_iter().filter(|(_, peer)| peer.span != member.span)
            {
                let (tool, arm) = self.coworker(name, peer);
                agent.tools.push(tool);
                arms.push(arm);
            }
        }
        self.bound(&mut agent, member.unwrap_or(task));
        let expected =
            Prompt::from("Expected output: ").then(self.prompt(&task["expected_output"]));
        agent.user = self.prompt(&task["description"]).paragraph(expected);
        if task["markdown"].is_set() {
            agent.user = agent.user.paragraph("Write the answer in Markdown.".into());
        }
        let context = self.context(task, seen, tasks);
        if !context.is_empty() {
            agent.user = agent.user.paragraph(Prompt::from("Context:\n").then(context));
        }
        if let Some(model) =
            Some(task["output_pydantic"].or(&task["output_json"])).filter(|model| model.is_set())
        {
            self.w
                .unhonoured(model.span, "the output model lives in code, so the reply stays text");
        }
        let model = agent.model;
        let mut call = handled(self.w.agent(agent), &arms);
        if let Some(seconds) = member.and_then(|member| self.w.count(&member["max_execution_time"]))
        {
            call = self.timed(title, name, &call, &seconds);
        }
        call = self.guarded(task, title, model, call);
        at(name.span, if task["human_input"].is_set() { format!("approve({call})") } else { call })
    }

    /// A time limit needs a flow of its own, which takes the work as a function.
    fn timed(&mut self, title: &str, name: &Node, call: &str, seconds: &str) -> String {
        let flow = self.w.name(&format!("{title}_in_time"), "in_time");
        self.w.define(
            name.span,
            format_args!(
                "flow {flow}(call: Unit -> Str) -> Str limit(seconds: {seconds}) = call(())"
            ),
        );
        format!("{flow}(\\(_: Unit). {call})")
    }

    fn guarded(&mut self, task: &Node, title: &str, model: &Node, call: String) -> String {
        let mut tests = Vec::new();
        for rail in task["guardrails"].or(&task["guardrail"]).one_or_many() {
            // A sentence is judged by a model, and a single word names a function.
            tests.push(if self.w.text(rail).trim().contains(' ') {
                let name = format!("{title}_guardrail");
                let system =
                    Prompt::from("Does the text meet this requirement?\n").text(rail.text().trim());
                let judge = Agent {
                    system,
                    user: Prompt::of("x", "x"),
                    output: "Bool".into(),
                    model,
                    ..Agent::new(&name, rail.span)
                };
                self.w.agent(judge).to_string()
            } else {
                self.w.host_tool(rail.text(), rail.span, "Str -> Bool readonly", "") + "(x)"
            });
        }
        if tests.is_empty() {
            return call;
        }
        let retries = task["guardrail_max_retries"].or(&task["max_retries"]);
        let retries = self.w.whole(retries, 0).map_or(implied(3), |count| at(retries.span, count));
        format!("Guard(\\(_: Unit). {call}, \\(x: Str). {}, {retries})(())", joined(tests, " && "))
    }

    /// The statements that follow a task: its callback, and the writing of its file.
    fn afterwards(&mut self, task: &Node, output: &str) -> String {
        let mut statements = String::new();
        if let callback = &task["callback"]
            && callback.is_set()
        {
            let tool = self.w.host_tool(callback.text(), callback.span, "Str -> Unit", "");
            statements += &at(callback.span, format_args!("{tool}({output}); "));
        }
        if let file = &task["output_file"]
            && file.is_set()
        {
            let signature = "{ path: Str, content: Str } -> Unit idempotent";
            let tool =
                self.w.host_tool("write_file", file.span, signature, "Saves a task's output.");
            let path = self.prompt(file).code();
            statements +=
                &at(file.span, format_args!("{tool}({{ path: {path}, content: {output} }}); "));
        }
        statements
    }

    /// The agent that a task names. Python code may define or assign it, so none is only a warning.
    fn assignee(&mut self, task: &Node, wanted: &Node) -> Option<&'a Node> {
        let is_wanted = |(name, agent): &&(&Node, &Node)| {
            [name.text(), agent["role"].text().trim()].contains(&wanted.text().trim())
        };
        let found =
            self.agents.iter().find(is_wanted).filter(|_| wanted.is_set()).map(|(_, agent)| *agent);
        if !wanted.is_set() {
            self.w.lint(
                "L028",
                task.span,
                format!("the task `{}` names no agent, so it runs without a role", task.text()),
            );
        } else if found.is_none() {
            let message = format!(
                "no agent named `{}` is in these files, so the task runs without a role",
                wanted.text()
            );
            let finding = lint::finding("L028", wanted.span, message);
            self.w.suggest(finding, wanted.text(), self.agents.iter().map(|(name, _)| name.text()));
        }
        found
    }

    fn context(&mut self, task: &Node, seen: &[String], tasks: &[(&Node, &Node)]) -> Prompt {
        let mut outputs = if task.has("context") { Vec::new() } else { seen.to_vec() };
        for wanted in task["context"].one_or_many() {
            let name = wanted.text();
            if let Some(output) = self.outputs.get(name) {
                outputs.push(output.clone());
                continue;
            }
            let message = format!("no earlier task is named `{name}`, so it adds no context");
            let others = tasks.iter().map(|(other, _)| other.text()).filter(|other| *other != name);
            self.w.suggest(lint::finding("L028", wanted.span, message), name, others);
        }
        let holes = outputs.iter().map(|output| Prompt::of(output, output));
        holes.reduce(|all, next| all.text(DIVIDER).then(next)).unwrap_or_default()
    }

    /// A coworker is a tool to the model, and a handler answers its calls with that agent.
    fn coworker(&mut self, name: &'a Node, member: &'a Node) -> (String, String) {
        if let Some(known) = self.coworkers.get(name.text()) {
            return known.clone();
        }
        let about = format!("Hands a task or a question to a coworker: {}", member["role"].text());
        let signature = "{ task: Str, context: Str } -> Str readonly";
        let tool = self.w.tool(&format!("ask_{}", name.text()), name.span, signature, &about);
        let mut agent = self.persona(name.text(), name, member, &member["tools"]);
        self.bound(&mut agent, member);
        agent.user = Prompt::of("task", "call.task")
            .text("\n\nContext:\n")
            .then(Prompt::of("context", "call.context"));
        let arm = format!("{tool}(call) => resume {}", self.w.agent(agent));
        self.coworkers.insert(name.text(), (tool.clone(), arm.clone()));
        (tool, arm)
    }

    fn persona(
        &mut self,
        title: &'a str,
        name: &Node,
        member: &'a Node,
        tools: &Node,
    ) -> Agent<'a> {
        let parts = ["role", "backstory", "goal"].map(|key| (self.prompt(&member[key]), key));
        let varying = parts.iter().find(|(prompt, _)| prompt.holes().next().is_some());
        let system_span = varying.map(|(_, key)| member[*key].span);
        let [role, backstory, goal] = parts.map(|(prompt, _)| prompt);
        let system = Prompt::from("You are ").then(role).text(". ").then(backstory);
        let mut tools = self.tools(tools);
        if let allowed = &member["allow_code_execution"]
            && allowed.is_set()
        {
            tools.push(self.w.host_tool(
                "code_interpreter",
                allowed.span,
                "{ code: Str } -> Str",
                "Runs Python code.",
            ));
        }
        let llm = &member["llm"];
        self.w.endpoint(llm, "base_url api_base api_key");
        Agent {
            system: system.text("\nYour goal: ").then(goal),
            system_span,
            tools,
            model: llm["model"].or(llm),
            temperature: &llm["temperature"],
            max_tokens: member["max_tokens"].or(&llm["max_tokens"]),
            ..Agent::new(title, name.span)
        }
    }

    /// CrewAI allows `max_iter` turns, and then one more for a final answer.
    fn bound(&mut self, agent: &mut Agent, member: &Node) {
        let steps = self.w.steps(&member["max_iter"], 25, 1);
        if !agent.tools.is_empty() {
            agent.settings.push(("max_steps", steps));
            self.w.lint(
                "L004c",
                agent.span,
                format!("`{}` uses tools until its model gives a final answer", agent.name),
            );
        }
    }

    fn tools(&mut self, tools: &Node) -> Vec<String> {
        let declare = |tool: &Node| {
            self.w.host_tool(
                tool["name"].or(tool).text(),
                tool.span,
                UNTYPED,
                tool["description"].text(),
            )
        };
        tools.one_or_many().iter().map(declare).collect()
    }

    /// Only `{identifier}` is a variable, so JSON in a prompt stays as it is.
    fn prompt(&mut self, node: &Node) -> Prompt {
        Prompt::scan(self.w.text(node).trim(), |rest| {
            let name = braced(rest, |c| c.is_ascii_alphanumeric() || "_-".contains(c))?;
            Some((name.len() + 2, Prompt::of(name, self.inputs.read(name))))
        })
    }
}
