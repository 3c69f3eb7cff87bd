//! What every importer writes with: definitions under fresh names, and findings.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use hashbrown::{HashMap, HashSet};

use super::code::{Prompt, commas, field, identifier, joined, quote, record};
use super::node::{ABSENT, Node};
use super::origin::at;
use crate::diagnostic::{Diagnostic, nearest};
use crate::library::Builtin;
use crate::lint;
use crate::source::Span;

/// Words of the language, and the local names that importers write.
const RESERVED: &str = "agent type effect extends tool memory secret spec handler flow let in if then \
    else match handle with resume finish true false limit readonly idempotent followed_by allow deny \
    at_most infinity approve trust fail llm io state pure terminate Id If Loop Pair Par Map Fst Snd \
    Route Guard Memory Lam Str Int Float Bool Unit Any Json Trusted Secret Input State Chat main input \
    value found error x item index call reply result results answer done chat";

/// The arguments that a model may give a tool whose parameters the config does not state.
pub const OBJECT: &str = r#"Json({ "type": "object" })"#;
/// The signature of such a tool.
pub const UNTYPED: &str = r#"Json({ "type": "object" }) -> Any"#;
/// The same, for one that is known to change nothing.
pub const UNTYPED_READER: &str = r#"Json({ "type": "object" }) -> Any readonly"#;

/// How large a generated program may grow.
const MAX_SOURCE: usize = 16 << 20;

/// A program under construction.
#[derive(Default)]
pub struct Writer {
    pub source: String,
    pub findings: Vec<Diagnostic>,
    /// Each name in use, with the last number that was tried after it.
    names: HashMap<String, u32>,
    /// Shared and host tools by their name in the config and their type.
    tools: HashMap<(String, String), String>,
    /// The variables that have been reported for reaching a system prompt.
    distrusted: HashSet<String>,
}

/// A model call to declare.
pub struct Agent<'a> {
    pub name: &'a str,
    pub span: Span,
    pub system: Prompt,
    /// Where the system prompt takes a variable, if that is away from `span`.
    pub system_span: Option<Span>,
    pub user: Prompt,
    pub output: String,
    pub tools: Vec<String>,
    pub model: &'a Node,
    pub temperature: &'a Node,
    pub max_tokens: &'a Node,
    /// Further settings, as code.
    pub settings: Vec<(&'static str, String)>,
}

impl<'a> Agent<'a> {
    pub fn new(name: &'a str, span: Span) -> Self {
        Agent {
            name,
            span,
            system: Prompt::default(),
            system_span: None,
            user: Prompt::default(),
            output: "Str".into(),
            tools: Vec::new(),
            model: &ABSENT,
            temperature: &ABSENT,
            max_tokens: &ABSENT,
            settings: Vec::new(),
        }
    }
}

/// A declared agent, and the argument that fills its prompts.
pub struct Call {
    pub function: String,
    pub argument: String,
}

impl Display for Call {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        write!(f, "{}({})", self.function, self.argument)
    }
}

/// A number that the framework chose. Lints pass over it, since it has no place in the file.
pub fn implied(number: impl Display) -> String {
    at(Span::default(), number)
}

impl Writer {
    /// Takes an unused name near `wanted`, or near `fallback` if that has no letters.
    pub fn name(&mut self, wanted: &str, fallback: &str) -> String {
        let name = self.unused_name(wanted, fallback);
        self.names.insert(name.clone(), 1);
        name
    }

    /// Finds such a name, and leaves it free.
    pub fn unused_name(&mut self, wanted: &str, fallback: &str) -> String {
        let mut base = identifier(wanted);
        if base.is_empty() {
            base = identifier(fallback);
        }
        if RESERVED.split_ascii_whitespace().any(|word| word == base)
            || Builtin::named(&base).is_some()
        {
            base.push('_');
        }
        let mut name = base.clone();
        while self.names.contains_key(&name) {
            let tried = self.names.entry(base.clone()).or_insert(1);
            *tried += 1;
            name = format!("{}_{tried}", base.trim_end_matches('_'));
        }
        name
    }

    /// Adds a definition.
    pub fn define(&mut self, span: Span, definition: impl Display) {
        if self.source.len() > MAX_SOURCE {
            return;
        }
        self.source += &at(span, definition);
        self.source.push('\n');
        if self.source.len() > MAX_SOURCE {
            self.error("E402", span, "the config expands to a program of over 16 MB");
        }
    }

    /// Declares a tool. `signature` is all that follows the colon.
    pub fn tool(&mut self, wanted: &str, span: Span, signature: &str, about: &str) -> String {
        let name = self.name(wanted, "host_tool");
        let lines = about
            .split(crate::diagnostic::is_unprintable)
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let doc = joined(lines.map(|line| format!("/// {line}\n")), "");
        self.define(span, format_args!("{doc}tool {name}: {signature}"));
        name
    }

    /// Declares, once, a tool that a handler answers. Prompts name it, so its users must share it.
    pub fn shared_tool(
        &mut self,
        wanted: &str,
        span: Span,
        signature: &str,
        about: &str,
    ) -> String {
        let key = (wanted.to_string(), format!("{signature}\n{about}"));
        self.once(key, |w| w.tool(wanted, span, signature, about))
    }

    /// The name of the tool with this key, which is declared at its first use.
    fn once(&mut self, key: (String, String), declare: impl FnOnce(&mut Self) -> String) -> String {
        if let Some(name) = self.tools.get(&key) {
            return name.clone();
        }
        let name = declare(self);
        self.tools.insert(key, name.clone());
        name
    }

    /// Declares, once, a tool that stands for something outside the config, and reports it.
    pub fn host_tool(&mut self, wanted: &str, span: Span, signature: &str, about: &str) -> String {
        self.once((wanted.to_string(), signature.to_string()), |w| {
            let name = w.tool(wanted, span, signature, about);
            w.lint("L026", span, format!("the host must supply the tool `{name}`"));
            name
        })
    }

    /// Declares an agent whose input holds the values of its prompts' holes.
    pub fn agent(&mut self, agent: Agent) -> Call {
        let name = self.name(agent.name, "assistant");
        // A hole's field, its expression, and whether it reaches the system prompt.
        let mut holes: Vec<(String, &str, bool)> = Vec::new();
        let mut fields: HashMap<&str, usize> = HashMap::new();
        let mut taken = HashSet::new();
        for (prompt, is_system) in [(&agent.system, true), (&agent.user, false)] {
            for (variable, code) in prompt.holes() {
                fields.entry(code).or_insert_with(|| {
                    let mut key = variable.to_string();
                    if !taken.insert(variable) {
                        key = format!("{key}_{}", holes.len() + 1);
                    }
                    holes.push((key, code, is_system));
                    holes.len() - 1
                });
            }
        }
        let mut settings = Vec::new();
        if !agent.model.text().is_empty() {
            settings.push(("model", at(agent.model.span, quote(agent.model.text()))));
        }
        let lone = holes.first().filter(|(_, _, is_system)| holes.len() == 1 && !is_system);
        let fill = |code: &str| match lone {
            Some(_) => "input".into(),
            None => field("input", &holes[fields[code]].0),
        };
        if !agent.system.is_empty() {
            settings.push(("system", agent.system.template(fill)));
        }
        if lone.is_none() || agent.user.0.len() > 1 {
            settings.push(("user", agent.user.template(fill)));
        }
        let mut tools = agent.tools;
        let mut listed = HashSet::new();
        tools.retain(|tool| listed.insert(tool.clone()));
        if !tools.is_empty() {
            settings.push(("tools", format!("[{}]", commas(&tools))));
        }
        settings.extend(self.count(agent.max_tokens).map(|tokens| ("max_tokens", tokens)));
        settings.extend(self.amount(agent.temperature).map(|heat| ("temperature", heat)));
        settings.extend(agent.settings);
        let (input, argument) = match lone {
            Some((_, code, _)) => ("Str".into(), code.to_string()),
            None => self.prompt_input(&holes, &name, agent.system_span.unwrap_or(agent.span)),
        };
        let settings = commas(settings.iter().map(|(key, value)| format!("{key}: {value}")));
        let output = agent.output;
        let ty = if input == "Str" && output == "Str" {
            String::new()
        } else {
            format!(": {input} -> {output}")
        };
        self.define(agent.span, format_args!("agent {name}{ty} {{ {settings} }}"));
        Call { function: at(agent.span, name), argument }
    }

    /// The type and the value of an agent's input. What a config puts in a system prompt is
    /// passed through `trust`, so that it is traced and a host can deny it.
    fn prompt_input(
        &mut self,
        holes: &[(String, &str, bool)],
        agent: &str,
        span: Span,
    ) -> (String, String) {
        let (mut types, mut values, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
        for (key, code, is_system) in holes {
            if *is_system {
                types.push((key, "Trusted<Str>"));
                values.push((key, format!("trust({code}, \"the config's system prompt\")")));
                fresh.extend(self.distrusted.insert(code.to_string()).then(|| format!("`{key}`")));
            } else {
                types.push((key, "Str"));
                values.push((key, code.to_string()));
            }
        }
        if !fresh.is_empty() {
            let message =
                format!("untrusted text reaches the system prompt of `{agent}`: {}", commas(fresh));
            self.lint("L030", span, message);
        }
        (record(types), record(values))
    }

    /// A positive whole number, if the node holds anything. Anything else is reported.
    pub fn count(&mut self, node: &Node) -> Option<String> {
        self.whole(node, 1).map(|count| at(node.span, count))
    }

    /// A whole number from `least` up, if the node holds anything. Anything else is reported.
    pub fn whole(&mut self, node: &Node, least: i64) -> Option<i64> {
        let number = node.integer().filter(|number| (least..=i32::MAX.into()).contains(number));
        if number.is_none() && !node.is_null() {
            self.expected(node, &format!("a whole number from {least} to {}", i32::MAX));
        }
        number
    }

    /// A number that is not negative, if the node holds anything. Anything else is reported.
    pub fn amount(&mut self, node: &Node) -> Option<String> {
        let number = node.number().filter(|number| *number >= 0.0);
        if number.is_none() && !node.is_null() {
            self.expected(node, "a number that is not negative");
        }
        number.map(|number| at(node.span, number.abs()))
    }

    /// The turns of an agent with tools: the written number or else `default`, plus `extra`.
    pub fn steps(&mut self, node: &Node, default: i64, extra: i64) -> String {
        if node.integer().is_some_and(|steps| steps <= 0) {
            self.lint("L003", node.span, "the agent is allowed no steps");
            return implied(default);
        }
        self.whole(node, 1).map_or(implied(default + extra), |steps| at(node.span, steps + extra))
    }

    /// The text of a scalar. A list or a mapping in its place is reported.
    pub fn text<'a>(&mut self, node: &'a Node) -> &'a str {
        if node.is_map() || node.is_list() {
            self.expected(node, "text");
        }
        node.text()
    }

    /// The items of a list. Anything else but null is reported.
    pub fn items<'a>(&mut self, node: &'a Node) -> &'a [Node] {
        if !node.is_list() && !node.is_null() {
            self.expected(node, "a list");
        }
        node.items()
    }

    /// Reports each key of a mapping that is in neither list of words, and each `unused` one that is set.
    pub fn keys(&mut self, node: &Node, known: &str, unused: &str) {
        if !node.is_map() && node.is_set() {
            self.expected(node, "a mapping");
        }
        for (key, value) in node.entries() {
            let name = key.text();
            if unused.split(' ').any(|word| word == name) {
                if value.is_set() {
                    self.unhonoured(key.span, format!("`{name}` has no effect here"));
                }
            } else if !known.split(' ').any(|word| word == name) {
                let finding =
                    lint::finding("L027", key.span, format!("unknown key `{name}` is ignored"));
                self.suggest(finding, name, known.split(' ').chain(unused.split(' ')));
            }
        }
    }

    /// Adds a finding, with the candidate that `name` most resembles as its hint.
    pub fn suggest<'a>(
        &mut self,
        mut finding: Diagnostic,
        name: &str,
        candidates: impl Iterator<Item = &'a str>,
    ) {
        if let Some(near) = nearest(name, candidates.filter(|candidate| !candidate.is_empty())) {
            finding = finding.hint(format!("did you mean `{near}`?"));
        }
        self.findings.push(finding);
    }

    pub fn lint(&mut self, code: &'static str, span: Span, message: impl Into<String>) {
        self.findings.push(lint::finding(code, span, message));
    }

    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) {
        self.findings.push(Diagnostic::error(code, span, message));
    }

    /// Reports a value that is none of `known` but close to one, where others are allowed too.
    pub fn spelling(&mut self, node: &Node, known: &[&str]) {
        let word = node.text();
        if let Some(near) = nearest(word, known.iter().copied()).filter(|_| !known.contains(&word))
        {
            let error = Diagnostic::error("E404", node.span, format!("unknown value `{word}`"));
            self.findings.push(error.hint(format!("did you mean `{near}`?")));
        }
    }

    /// Reports a value of the wrong kind.
    pub fn expected(&mut self, node: &Node, what: &str) {
        self.error("E404", node.span, format!("expected {what}"));
    }

    /// Refuses a construct that has no faithful translation.
    pub fn unsupported(&mut self, span: Span, what: impl Display) {
        self.error("E405", span, format!("{what} can't be imported"));
    }

    /// Reports where the program will do less than the config asks.
    pub fn unhonoured(&mut self, span: Span, message: impl Into<String>) {
        self.findings.push(Diagnostic::warning("W401", span, message));
    }

    /// Reports an address or a key in a config, which is never used.
    pub fn endpoint(&mut self, settings: &Node, keys: &str) {
        if let Some(key) = keys.split(' ').find(|key| settings[*key].is_set()) {
            let message = format!("`{key}` is not used: the host chooses endpoints and holds keys");
            self.unhonoured(settings[key].span, message);
        }
    }
}

/// `body` with its calls of some tools answered by `arms`.
pub fn handled(body: impl Display, arms: &[String]) -> String {
    if arms.is_empty() {
        body.to_string()
    } else {
        format!("(handle {body} with {{ {} }})", commas(arms))
    }
}

/// Variables that no step defines, in the order that they are first used. They are the input.
#[derive(Default)]
pub struct Inputs {
    names: Vec<String>,
    seen: HashSet<String>,
}

impl Inputs {
    /// The expression that reads a variable.
    pub fn read(&mut self, name: &str) -> String {
        if self.seen.insert(name.into()) {
            self.names.push(name.into());
        }
        field("input", name)
    }

    /// The type of `input`, with one more field.
    pub fn with(&self, extra: &str, ty: &str) -> String {
        let names = self.names.iter().filter(|name| *name != extra);
        record(names.map(|name| (name.as_str(), "Str")).chain([(extra, ty)]))
    }

    /// The type of `input`, which is any value when nothing is read from it.
    pub fn ty(&self) -> String {
        if self.names.is_empty() {
            "Any".into()
        } else {
            record(self.names.iter().map(|name| (name, "Str")))
        }
    }
}
