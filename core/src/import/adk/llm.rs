//! `LlmAgent`: its prompt, its tools, and transfers between it and its sub-agents.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{COMMON_KEYS, MAX_CALLS, Session, is_llm, spoken};
use crate::import::code::{Prompt, commas, field, is_word, joined, quote};
use crate::import::node::Node;
use crate::import::writer::{Agent, UNTYPED, UNTYPED_READER, handled, implied};

const KEYS: &str = "model instruction global_instruction static_instruction tools output_key include_contents \
    generate_content_config disallow_transfer_to_parent disallow_transfer_to_peers before_model_callbacks \
    after_model_callbacks before_tool_callbacks after_tool_callbacks";
const UNUSED: &str = "input_schema output_schema input_schema_code output_schema_code model_code planner code_executor";

/// The name at the end of a reference to code. `module.agent` is named for its module.
pub fn code_name(reference: &Node) -> &str {
    let path = reference.text();
    path.strip_suffix(".agent").unwrap_or(path).rsplit('.').next().unwrap_or(path)
}

/// An agent that the conversation can be transferred to.
struct Member<'a> {
    name: &'a str,
    config: &'a Node,
    parent: Option<usize>,
    model: &'a Node,
    /// Its flow, if it is no `LlmAgent` and so transfers to nobody.
    flow: Option<String>,
    /// The files that it was reached through.
    chain: Vec<u32>,
}

impl<'a> Session<'a> {
    /// The flow of an `LlmAgent`, which goes on for as long as agents transfer.
    pub(super) fn team(&mut self, root: &'a Node, model: &'a Node) -> String {
        let mut members = Vec::new();
        let in_order = core::mem::replace(&mut self.in_order, false);
        self.enlist(root, None, model, &mut members);
        let chain = self.chain.clone();
        let mut arms = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let may = |key: &str| member.parent.is_some() && !member.config[key].is_set();
            let is_target = |(other, target): &(usize, &Member)| {
                target.parent == Some(index)
                    || member.parent == Some(*other) && may("disallow_transfer_to_parent")
                    || target.parent == member.parent
                        && *other != index
                        && may("disallow_transfer_to_peers")
            };
            let targets: Vec<_> =
                members.iter().enumerate().filter(is_target).map(|(_, target)| target).collect();
            self.chain.clone_from(&member.chain);
            self.in_order = in_order && index == 0;
            arms.push((
                quote(member.name),
                member.flow.clone().unwrap_or_else(|| self.turn(member, &targets)),
            ));
        }
        (self.chain, self.in_order) = (chain, in_order);
        let [(first, opening), rest @ ..] = arms.as_slice() else { return "Id".into() };
        if rest.is_empty() {
            return opening.clone();
        }
        let others = joined(rest.iter().map(|(name, flow)| format!("{name} => {flow}(x), ")), "");
        let turn = format!("\\(x: State). match x.next {{ {others}_ => {opening}(x) }}");
        let body = format!(
            "Loop({turn}, \\(x: State). x.next == \"\", {})({{ ...x, next: {first} }})",
            implied(MAX_CALLS)
        );
        self.flow(&root["name"], &format!("{}_team", members[0].name), &body)
    }

    fn enlist(
        &mut self,
        config: &'a Node,
        parent: Option<usize>,
        model: &'a Node,
        members: &mut Vec<Member<'a>>,
    ) {
        let (index, model) = (members.len(), config["model"].or(model));
        let flow = (!is_llm(config)).then(|| self.agent(config, model));
        let subs = if flow.is_some() { &[] } else { self.w.items(&config["sub_agents"]) };
        let name = config["name"].text_or("agent");
        if members.iter().any(|member| member.name == name) {
            self.w.lint("L024", config["name"].span, format!("two agents are named `{name}`"));
        }
        members.push(Member { name, config, parent, model, flow, chain: self.chain.clone() });
        for entry in subs {
            if entry["config_path"].is_set() {
                self.within(&entry["config_path"], |session, sub| {
                    session.enlist(sub, Some(index), model, members)
                });
            } else {
                let flow = Some(self.reference(entry, model));
                members.push(Member {
                    name: code_name(&entry["code"]),
                    config: entry,
                    parent: Some(index),
                    model,
                    flow,
                    chain: Vec::new(),
                });
            }
        }
    }

    /// The flow for one turn of an agent.
    fn turn(&mut self, member: &Member<'a>, targets: &[&Member]) -> String {
        let Member { name, config, model, .. } = *member;
        self.w.keys(config, &format!("{COMMON_KEYS} {KEYS}"), UNUSED);
        let generation = &config["generate_content_config"];
        for (key, _) in generation
            .entries()
            .iter()
            .filter(|(key, _)| !["temperature", "max_output_tokens"].contains(&key.text()))
        {
            self.w.unhonoured(key.span, format!("`{}` has no effect here", key.text()));
        }
        let mut agent = Agent {
            model,
            temperature: &generation["temperature"],
            max_tokens: &generation["max_output_tokens"],
            user: Prompt::of(
                "history",
                if config["include_contents"].text() == "none" { "x.reply" } else { "x.history" },
            ),
            ..Agent::new(name, config["name"].or(config).span)
        };
        agent.system = self
            .instruction(self.global_instruction)
            .paragraph(config["static_instruction"].text().into())
            .paragraph(self.instruction(&config["instruction"]));
        let mut arms = Vec::new();
        for tool in self.w.items(&config["tools"]) {
            let (name, arm) = self.tool(tool, config);
            if !agent.tools.contains(&name) {
                arms.extend(arm);
                agent.tools.push(name);
            }
        }
        if !targets.is_empty() {
            let names = commas(targets.iter().map(|target| quote(target.name)));
            let listed = targets.iter().map(|target| {
                format!("\n{}: {}", target.name, target.config["description"].text())
            });
            // Every agent knows the tool by one name, so each is told its own targets.
            let listed = format!("You can transfer to these agents:{}", joined(listed, ""));
            agent.system = agent.system.paragraph(listed.as_str().into());
            let about = "Hands the conversation to an agent that suits it better.";
            let signature = "{ agent_name: Str } -> Str readonly";
            let tool = self.w.shared_tool("transfer_to_agent", agent.span, signature, about);
            arms.push(format!(
                "{tool}(call) => if contains([{names}], call.agent_name) \
                then finish {{ ...x, next: call.agent_name }} else resume {}",
                quote(&listed)
            ));
            agent.tools.push(tool);
        }
        if !agent.tools.is_empty() {
            agent.settings.push(("max_steps", implied(MAX_CALLS)));
            self.w.lint(
                "L004c",
                agent.span,
                format!("`{name}` uses tools until its model gives a final answer"),
            );
        }
        let mut keys = "x.keys".into();
        if let key = config["output_key"].text()
            && !key.is_empty()
        {
            self.key(key).is_written = true;
            keys = format!("{{ ...x.keys, {}: reply }}", quote(key));
        }
        let body = format!("(let reply = {} in {})", self.w.agent(agent), spoken(name, &keys));
        self.flow(config, name, &handled(body, &arms))
    }

    /// A tool's name, and the arm that answers it if the host does not.
    fn tool(&mut self, tool: &'a Node, owner: &Node) -> (String, Option<String>) {
        let written = tool["name"].or(tool);
        let (name, arguments) = (code_name(written), &tool["args"]);
        if name == "exit_loop" {
            let name =
                self.w.shared_tool(name, written.span, "{} -> Unit readonly", "Ends the loop.");
            let arm = format!("{name}(_) => finish {{ ...x, exit: true, next: \"\" }}");
            return (name, Some(arm));
        }
        if let path = &arguments["agent"]["config_path"]
            && path.is_set()
            && let Some((agent, flow)) = self.shared(path)
        {
            let name = self.w.shared_tool(
                &format!("ask_{}", agent["name"].text()),
                written.span,
                "{ request: Str } -> Str readonly",
                agent["description"].text(),
            );
            let arm = format!(
                "{name}(call) => resume {flow}({{ ...x, history: call.request, reply: call.request }}).reply"
            );
            return (name, Some(arm));
        }
        let inner = arguments["func"].or(&arguments["agent"]["code"]).or(&arguments["tool"]);
        let signature = match name {
            "google_search" | "url_context" | "load_web_page" | "load_memory"
            | "load_artifacts" => UNTYPED_READER,
            _ if name.to_lowercase().ends_with("toolset") => "{ name: Str, arguments: Any } -> Any",
            _ => UNTYPED,
        };
        let name = self.w.host_tool(
            if inner.text().is_empty() { name } else { code_name(inner) },
            written.span,
            signature,
            "",
        );
        let before = self.callbacks(owner, "before_tool_callbacks", "call");
        let after = self.callbacks(owner, "after_tool_callbacks", "result");
        let arm =
            format!("{name}(call) => ({before}let result = {name}(call) in {after}resume result)");
        (name, (!before.is_empty() || !after.is_empty()).then_some(arm))
    }

    /// `{key}` reads the state, as does `{{key}}`. `{key?}` is empty where the key is not set.
    fn instruction(&mut self, node: &Node) -> Prompt {
        let mut plain_braces = 0;
        Prompt::scan(self.w.text(node), |rest| {
            if plain_braces > 0 {
                plain_braces -= 1;
                return None;
            }
            let inside = rest.trim_start_matches('{');
            let opened = rest.len() - inside.len();
            plain_braces = opened.saturating_sub(1);
            let (written, after) = inside.split_at(inside.find(['{', '}']).filter(|_| opened > 0)?);
            let closed = after.len() - after.trim_start_matches('}').len();
            let name = written.trim().trim_end_matches('?');
            let bare = ["app:", "user:", "temp:"]
                .iter()
                .find_map(|scope| name.strip_prefix(scope))
                .unwrap_or(name);
            if closed == 0
                || !bare.starts_with(|c: char| is_word(c) && !c.is_numeric())
                || !bare.chars().all(is_word)
            {
                return None;
            }
            plain_braces = 0;
            let (is_required, in_order) = (!written.trim().ends_with('?'), self.in_order);
            let key = self.key(name);
            key.is_required |= is_required;
            key.is_read_first |= is_required && in_order && !key.is_written;
            Some((opened + written.len() + closed, Prompt::of(name, field("x.keys", name))))
        })
    }
}
