//! The tools, the sub-agents and the bound of a `react` agent.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Function, Reader};
use crate::import::node::{ABSENT, Node};
use crate::import::origin::at;
use crate::import::writer::{Agent, UNTYPED, UNTYPED_READER};
use crate::lint;

/// lambdagent's own tools that change nothing.
const READERS: [&str; 5] = ["ReadFile", "ListFiles", "SearchContent", "WebSearch", "WebFetch"];

impl<'a> Reader<'a> {
    /// Gives the agent its tools and its bound. The result is the arms that answer some of them.
    pub(super) fn equip(&mut self, node: &'a Node, agent: &mut Agent) -> Vec<String> {
        let (react, mcp, guard) = (&node["react"], &node["mcp"], &node["guard"]);
        self.w.keys(react, "maxSteps verbose observationEnabled", "toolTimeout thinkTimeout");
        self.w.keys(mcp, "localTools onlineTool policy", "");
        self.w.keys(&mcp["policy"], "mode", "retryOnFail");
        for (_, server) in node["app"]["mcp"]["custom"]["nodes"].entries() {
            self.w.endpoint(server, "url endpoint headers");
        }
        let online = mcp["onlineTool"].entries().iter().flat_map(|(_, tools)| tools.one_or_many());
        let mut listed: Vec<&Node> = mcp["localTools"].one_or_many().iter().chain(online).collect();
        let terminates = listed.iter().any(|tool| tool.text() == "terminate");
        listed
            .retain(|tool| tool.text() != "terminate" && mcp["policy"]["mode"].text() != "disable");

        let mut arms = Vec::new();
        for (name, sub) in node["subAgents"].entries() {
            self.w.keys(sub, "inline config tool description tags", "");
            let usual = format!("call_{}", name.text().replace("-agent", ""));
            let wanted = sub["tool"].text_or(&usual);
            let function = self.sub_agent(name, sub);
            if !listed.iter().any(|tool| tool.text() == wanted) {
                let message = format!("the sub-agent `{}` is never called", name.text());
                self.w.findings.push(
                    lint::finding("L029", name.span, message)
                        .hint(format!("list `{wanted}` in `mcp.localTools`")),
                );
                continue;
            }
            listed.retain(|tool| tool.text() != wanted);
            let tool = self.w.tool(
                wanted,
                name.span,
                "{ task: Str } -> Str readonly",
                sub["description"].text(),
            );
            arms.extend(function.map(|function| {
                format!("{tool}(call) => resume {}(call.task)", function.textual())
            }));
            agent.tools.push(tool);
        }
        // Commands are not classified here, so any call that may change something counts as risky.
        let asks =
            guard["highRiskConfirmation"].is_set() || guard["dangerousCommandBlock"].is_set();
        let mut unguarded = None;
        for entry in listed {
            let is_reader = READERS.contains(&self.w.text(entry));
            let tool = self.w.host_tool(
                entry.text(),
                entry.span,
                if is_reader { UNTYPED_READER } else { UNTYPED },
                "",
            );
            if agent.tools.contains(&tool) {
                continue;
            }
            if !is_reader && asks {
                arms.push(at(
                    guard.span,
                    format_args!("{tool}(call) => resume {tool}(approve(call))"),
                ));
            } else if !is_reader && !guard.is_set() {
                unguarded.get_or_insert(entry);
            }
            agent.tools.push(tool);
        }
        if let Some(tool) = unguarded {
            self.w.lint(
                "S002",
                tool.span,
                format!("the model may call `{}` with no guard", tool.text()),
            );
        }
        if guard["dangerousCommandBlock"].is_set() && !guard["highRiskConfirmation"].is_set() {
            let message = "commands are not classified here, so each call that may change something needs approval";
            self.w.unhonoured(guard["dangerousCommandBlock"].span, message);
        }
        self.bound(node, agent, terminates);
        arms
    }

    fn bound(&mut self, node: &Node, agent: &mut Agent, terminates: bool) {
        let (written, name) = (&node["react"]["maxSteps"], agent.name);
        let is_infinite =
            ["infinity", "inf", ".inf"].contains(&written.text().to_lowercase().as_str());
        let steps =
            if is_infinite { at(written.span, "infinity") } else { self.w.steps(written, 10, 0) };
        agent.settings.push(("max_steps", steps));
        let (code, message) = match (written.is_null(), terminates) {
            _ if agent.tools.is_empty() => ("L011", "has no tools, so it is one model call"),
            (true, true) => {
                ("L022", "lists `terminate` but no `maxSteps`, so it stops after 10 steps")
            }
            (true, false) => ("L017", "has no `maxSteps`, so it stops after 10 steps"),
            (false, false) => ("L004b", "does not list `terminate`, so a plain answer ends it"),
            (false, true) => return,
        };
        self.w.lint(code, node["type"].span, format!("`{name}` {message}"));
    }

    fn sub_agent(&mut self, name: &Node, sub: &'a Node) -> Option<Function> {
        if sub["inline"].is_set() {
            return Some(self.agent(&sub["inline"], name.text(), &ABSENT, false));
        }
        if !sub["config"].is_set() {
            self.w.error("E404", name.span, "a sub-agent needs `inline` or `config`");
            return None;
        }
        let root = self.files.include(self.w, &sub["config"], &self.chain)?;
        let file = root.span.file;
        if !self.included.contains_key(&file) {
            self.chain.push(file);
            let function = self.agent(root, name.text(), &ABSENT, true);
            self.chain.pop();
            let code = self.w.name(&format!("run_{}", name.text()), "run");
            self.w.define(root.span, format_args!("let {code} = {}", function.code));
            self.included.insert(file, Function { code, ..function });
        }
        self.included.get(&file).cloned()
    }
}
