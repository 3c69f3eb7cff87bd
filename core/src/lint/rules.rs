//! The table of rules. Their numbers follow lambdagent's linter up to L026.

use crate::diagnostic::Severity::{self, Error, Info, Warning};

/// A lint rule.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// Its code, such as `L010`.
    pub code: &'static str,
    /// How much its findings usually matter.
    pub severity: Severity,
    /// What it finds.
    pub summary: &'static str,
    /// What to do about that, if anything.
    pub hint: Option<&'static str>,
}

const fn rule(
    code: &'static str,
    severity: Severity,
    summary: &'static str,
    hint: &'static str,
) -> Rule {
    Rule { code, severity, summary, hint: if hint.is_empty() { None } else { Some(hint) } }
}

/// Every rule, in order.
#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule("L000", Info, "the format that a config was read as", ""),
    rule("L001", Error, "a required prompt is missing or blank", "say what the agent is for"),
    rule("L002", Info, "no model is named, so the host's is used", ""),
    rule("L003", Error, "an agent or a loop is allowed no steps", "allow at least one"),
    rule("L004a", Warning, "a loop has no bound, and its exit test is never true", "give it a bound or an exit"),
    rule("L004b", Info, "an agent does not list `terminate`, and has a bound", ""),
    rule("L004c", Info, "an agent ends by its framework's final answer", ""),
    rule("L004d", Info, "a chat ends by its framework's `TERMINATE` message", ""),
    rule("L005", Error, "a router has no routes", "add a route for each kind of input"),
    rule("L006", Error, "a chain has no steps", "add a step"),
    rule("L007", Warning, "a temperature is above 1.5", "replies this random are rarely usable"),
    rule("L008", Warning, "a memory's `ttl` is 0", "raise it, or leave it out"),
    rule("L009", Warning, "a memory's `size` is 0", "raise it, or leave it out"),
    rule("L010", Warning, "a bound is above 50 steps", "each step may call a model, so lower it or set a budget"),
    rule("L011", Warning, "an agent that loops over tools has none", "give it tools, or make it a simple agent"),
    rule("L012", Warning, "a guard retries more than 5 times", "each retry repeats the whole call, so mend the prompt instead"),
    rule("L013", Warning, "a router has no default", "add a default for replies that name no route"),
    rule("L014", Info, "a temperature is 0", ""),
    rule("L015", Info, "the program keeps memory between runs", ""),
    rule("L016", Warning, "`rag` is enabled, but nothing is retrieved", "give the agent a search tool"),
    rule("L017", Warning, "an agent with tools states no bound", "set `react.maxSteps`"),
    rule("L018", Warning, "a bound is above 100 steps", "each step may call a model, so lower it or set a budget"),
    rule("L019", Info, "a chat ends when some text is mentioned", ""),
    rule("L020", Warning, "an agent may delegate, but has no coworker", "add another agent, or turn delegation off"),
    rule("L021", Warning, "a group chat has no limit on its turns", "set `max_turns`, or add a `MaxMessageTermination`"),
    rule("L022", Warning, "an agent lists `terminate`, but states no bound", "set `react.maxSteps`"),
    rule("L023", Error, "a route's target is blank", "give it an agent or a fixed reply"),
    rule("L024", Warning, "two steps or agents share a name", "rename one"),
    rule("L025", Warning, "a guard never retries", "set `retry`, so that one bad reply is not final"),
    rule("L026", Info, "the host must supply a tool", ""),
    rule("L027", Warning, "a key is unknown, and is ignored", ""),
    rule("L028", Warning, "a variable, agent, task or node is not defined", ""),
    rule("L029", Warning, "a node or an agent never runs", ""),
    rule("L030", Warning, "untrusted text reaches a system prompt", "move it to the user's message, where it has less authority"),
    rule("S001", Warning, "a bound is above 1000 steps", "each step may call a model, so lower it or set a budget"),
    rule("S002", Warning, "a model may call a tool that changes things, with no guard", "set `guard.highRiskConfirmation`, or narrow the host's grant"),
    rule("S003", Warning, "a sandbox allows both the network and every file", "narrow one of them, so that files can't be sent out"),
];
