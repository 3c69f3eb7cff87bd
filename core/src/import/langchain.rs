//! LangChain's saved prompts, chains and agents, and its `lc: 1` dumps of prompts and sequences.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use super::code::{Prompt, braced, is_word, joined, quote};
use super::files::Files;
use super::node::{ABSENT, Node};
use super::writer::{Agent, Inputs, Writer, implied};

/// The most documents that a chain takes, since the files set no limit and a bound needs one.
const MAX_DOCUMENTS: u32 = 100;

pub fn recognises(root: &Node) -> bool {
    root.has("_type")
        || root.has("lc") && root.has("id")
        || root.has("template") && root.has("input_variables")
}

/// The files that a mapping's `…_path` keys name.
pub fn includes(node: &Node) -> impl Iterator<Item = &Node> {
    node.entries()
        .iter()
        .filter(|(key, path)| key.text().ends_with("_path") && path.is_set())
        .map(|(_, path)| path)
}

pub fn import(w: &mut Writer, files: &Files, root: &Node) {
    let mut reader =
        Reader { w, files, inputs: Inputs::default(), chain: vec![root.span.file], steps: 0 };
    let takes_documents = kind(root).ends_with("_documents_chain");
    let body = if takes_documents {
        reader.documents(root, "input.input_documents", &[])
    } else {
        reader.chain(root, &[])
    };
    let input = if takes_documents {
        reader.inputs.with("input_documents", "[Str]")
    } else {
        reader.inputs.ty()
    };
    w.define(root.span, format_args!("flow main(input: {input}) -> Str = {body}"));
}

/// `_type`, or the class in a dump.
fn kind(node: &Node) -> &str {
    node["id"].items().last().unwrap_or(&node["_type"]).text()
}

/// The variables that a chain is given, with their expressions. Any other comes from the input.
type Given<'a> = &'a [(&'a str, &'a str)];

struct Reader<'a> {
    w: &'a mut Writer,
    files: &'a Files<'a>,
    inputs: Inputs,
    /// The files that have been included on the way here.
    chain: Vec<u32>,
    steps: u32,
}

impl<'a> Reader<'a> {
    /// A part that is written in place, or in the file that `<key>_path` names.
    fn part(&mut self, node: &'a Node, key: &str) -> &'a Node {
        let node = node["kwargs"].or(node);
        let path = &node[&format!("{key}_path")];
        if !path.is_set() {
            return &node[key];
        }
        self.chain.truncate(
            self.chain.iter().position(|file| *file == path.span.file).map_or(1, |at| at + 1),
        );
        let included = self.files.include(self.w, path, &self.chain);
        self.chain.extend(included.map(|root| root.span.file));
        included.unwrap_or(&ABSENT)
    }

    fn variable(&mut self, name: &str, given: Given) -> String {
        given
            .iter()
            .find(|(known, _)| *known == name)
            .map_or_else(|| self.inputs.read(name), |(_, code)| code.to_string())
    }

    fn chain(&mut self, node: &'a Node, given: Given) -> String {
        if node["memory"].is_set() {
            self.w.unhonoured(node["memory"].span, "`memory` has no effect here");
        }
        let key = |key: &str, usual: &'a str| node[key].text_or(usual);
        match kind(node) {
            "llm_chain" | "LLMChain" => {
                let (prompt, llm) = (self.part(node, "prompt"), self.part(node, "llm"));
                if prompt.is_null() && !node["prompt_path"].is_set() {
                    self.w.lint("L001", node.span, "the chain has no prompt");
                }
                self.ask(prompt, llm, given)
            }
            "" | "prompt" | "few_shot" | "PromptTemplate" | "ChatPromptTemplate" => {
                self.ask(node, &ABSENT, given)
            }
            "RunnableSequence" => {
                let arguments = &node["kwargs"];
                let steps: Vec<_> =
                    arguments["middle"].items().iter().chain([&arguments["last"]]).collect();
                if let Some(step) = steps[1..].iter().find(|step| kind(step) != "StrOutputParser") {
                    self.w.unsupported(
                        step.span,
                        "a sequence that is more than a prompt, a model and a text parser",
                    );
                }
                self.ask(&arguments["first"], steps[0], given)
            }
            "zero-shot-react-description"
            | "react-docstore"
            | "self-ask-with-search"
            | "conversational-react-description" => self.agent(node),
            "vector_db_qa"
            | "vector_db_qa_with_sources_chain"
            | "retrieval_qa"
            | "retrieval_qa_with_sources_chain" => {
                let usual = if kind(node).contains("sources") { "question" } else { "query" };
                let question = self
                    .variable(node["input_key"].or(&node["question_key"]).text_or(usual), given);
                let tool = self.w.host_tool(
                    "retrieve",
                    node["_type"].span,
                    "{ query: Str, k: Int } -> [Str] readonly",
                    "",
                );
                let count = self.w.whole(&node["k"], 1).unwrap_or(4);
                let combine = self.part(node, "combine_documents_chain");
                let answer = self.documents(combine, "results", &[("question", &question)]);
                format!(
                    "(let results = take({tool}({{ query: {question}, k: {count} }}), {count}) in {answer})"
                )
            }
            class @ ("llm_math_chain" | "llm_bash_chain" | "pal_chain") => {
                let question = self.variable(key("input_key", "question"), given);
                let writer = if node.has("llm_chain") || node.has("llm_chain_path") {
                    self.part(node, "llm_chain")
                } else {
                    node
                };
                let (prompt, llm) = (self.part(writer, "prompt"), self.part(writer, "llm"));
                let program = self.ask(prompt, llm, &[("question", &question)]);
                let name = match class {
                    "llm_math_chain" => "calculate",
                    "llm_bash_chain" => "run_bash",
                    _ => "run_python",
                };
                format!(
                    "{}({program})",
                    self.w.host_tool(
                        name,
                        node["_type"].span,
                        "Str -> Str",
                        "Runs what the model wrote."
                    )
                )
            }
            "llm_requests_chain" => {
                let url = self.variable(key("input_key", "url"), given);
                let tool =
                    self.w.host_tool("http_get", node["_type"].span, "Str -> Str readonly", "");
                let length = self.w.whole(&node["text_length"], 1).unwrap_or(8000);
                self.inner(
                    node,
                    "llm_chain",
                    &[(
                        key("requests_key", "requests_result"),
                        &format!("take({tool}({url}), {length})"),
                    )],
                )
            }
            "api_chain" => {
                let (question, docs) = (
                    self.variable(key("question_key", "question"), given),
                    quote(node["api_docs"].text()),
                );
                let tool =
                    self.w.host_tool("http_get", node["_type"].span, "Str -> Str readonly", "");
                let given = [
                    ("question", question.as_str()),
                    ("api_docs", &docs),
                    ("api_url", "value"),
                    ("api_response", "result"),
                ];
                let (url, answer) = (
                    self.inner(node, "api_request_chain", &given[..2]),
                    self.inner(node, "api_answer_chain", &given),
                );
                format!("(let value = trim({url}) in let result = {tool}(value) in {answer})")
            }
            "llm_checker_chain" => {
                let (question, llm) =
                    (self.variable(key("input_key", "query"), given), self.part(node, "llm"));
                let stages = [
                    ("create_draft_answer", ""),
                    ("list_assertions", "statement"),
                    ("check_assertions", "assertions"),
                    ("revised_answer", "checked_assertions"),
                ];
                let stage = |(stage, variable): (&str, &str)| {
                    let prompt = self.part(node, &format!("{stage}_prompt"));
                    format!(
                        "let reply = {} in ",
                        self.ask(prompt, llm, &[("question", &question), (variable, "reply")])
                    )
                };
                format!("({}reply)", joined(stages.map(stage), ""))
            }
            _ if node.has("model_name") || node.has("model_id") || node.has("model") => {
                let mut agent = self.model(node, node);
                agent.user = Prompt::of("prompt", self.variable("prompt", given));
                self.w.agent(agent).to_string()
            }
            other => {
                self.w.unsupported(node["_type"].or(node).span, format_args!("a `{other}`"));
                String::new()
            }
        }
    }

    /// The chain under a key.
    fn inner(&mut self, node: &'a Node, key: &str, given: Given) -> String {
        let inner = self.part(node, key);
        self.steps += 1;
        if inner.is_null() || self.steps > 1000 {
            self.w.error("E404", node.span, format!("the chain has no usable `{key}`"));
            return String::new();
        }
        self.chain(inner, given)
    }

    /// A chain that combines `documents`, an expression of type `[Str]`.
    fn documents(&mut self, node: &'a Node, documents: &str, given: Given) -> String {
        let name = node["document_variable_name"].text_or("context");
        let with = |extra: &[(&'a str, &'a str)]| [extra, given].concat();
        let bound = implied(MAX_DOCUMENTS);
        match kind(node) {
            "stuff_documents_chain" => {
                let separator = quote(node["document_separator"].text_or("\n\n"));
                let layout = self.part(node, "document_prompt");
                if layout["template"].text_or("{page_content}") != "{page_content}" {
                    self.w.unhonoured(
                        layout.span,
                        "`document_prompt` has no effect here: documents are plain text",
                    );
                }
                let joined = format!("join({documents}, {separator})");
                self.inner(node, "llm_chain", &[&[(name, joined.as_str())], given].concat())
            }
            "map_reduce_documents_chain" => {
                let each = self.inner(node, "llm_chain", &with(&[(name, "item")]));
                let reduce = self.part(node, "reduce_documents_chain").or(node);
                let key = if reduce.has("combine_documents_chain") {
                    "combine_documents_chain"
                } else {
                    "combine_document_chain"
                };
                if let collapse =
                    reduce["collapse_documents_chain"].or(&reduce["collapse_document_chain"])
                    && collapse.is_set()
                {
                    self.w.unhonoured(
                        collapse.span,
                        "long results are not collapsed before they are combined",
                    );
                }
                let combine = self.part(reduce, key);
                format!(
                    "(let results = Map(\\(item: Str). {each}, {bound})({documents}) in {})",
                    self.documents(combine, "results", given)
                )
            }
            "refine_documents_chain" => {
                let first = self.inner(
                    node,
                    "initial_llm_chain",
                    &with(&[(name, "join(take(results, 1), \"\")")]),
                );
                let so_far = node["initial_response_name"].text_or("existing_answer");
                let next = self.inner(
                    node,
                    "refine_llm_chain",
                    &with(&[(name, "join(take(x.rest, 1), \"\")"), (so_far, "x.answer")]),
                );
                let state = "{ answer: Str, rest: [Str] }";
                let refine = format!(
                    "Loop(\\(x: {state}). {{ answer: {next}, rest: drop(x.rest, 1) }}, \\(x: {state}). length(x.rest) == 0, {bound})"
                );
                let checked = format!(
                    "if length(results) > {MAX_DOCUMENTS} then fail(\"more than {MAX_DOCUMENTS} documents\") else"
                );
                format!(
                    "(let results = {documents} in {checked} {refine}({{ answer: {first}, rest: drop(results, 1) }}).answer)"
                )
            }
            "map_rerank_documents_chain" => {
                let each = self.inner(node, "llm_chain", &with(&[(name, "item")]));
                let tool = self.w.host_tool(
                    "best_answer",
                    node["_type"].span,
                    "[Str] -> Str readonly",
                    "Reads each reply's score, and gives the best answer.",
                );
                format!("{tool}(Map(\\(item: Str). {each}, {bound})({documents}))")
            }
            other => {
                self.w.unsupported(node.span, format_args!("combining documents with a `{other}`"));
                String::new()
            }
        }
    }

    /// The model calls tools itself, so the scratchpad that the prompt keeps for that stays empty.
    fn agent(&mut self, node: &'a Node) -> String {
        let inner = self.part(node, "llm_chain");
        let (prompt, llm) = (self.part(inner, "prompt"), self.part(inner, "llm"));
        let mut agent = self.model(llm, node);
        if prompt.is_null() {
            agent.user = Prompt::of("input", self.inputs.read("input"));
        } else {
            self.messages(prompt, &mut agent, &[("agent_scratchpad", "")]);
        }
        let declare =
            |tool: &Node| self.w.host_tool(tool.text(), tool.span, "{ input: Str } -> Str", "");
        agent.tools = node["allowed_tools"].items().iter().map(declare).collect();
        if agent.tools.is_empty() {
            self.w.lint(
                "L011",
                node["_type"].span,
                "the file names no tools, so the agent is one model call",
            );
        } else {
            agent.settings.push(("max_steps", self.w.steps(&node["max_iterations"], 15, 0)));
            self.w.lint(
                "L004c",
                node["_type"].span,
                "the agent uses tools until its model gives a final answer",
            );
        }
        self.w.agent(agent).to_string()
    }

    fn model(&mut self, llm: &'a Node, place: &Node) -> Agent<'a> {
        let llm = llm["kwargs"].or(llm);
        self.w.endpoint(llm, "openai_api_base base_url");
        // A saved model lists its defaults too.
        for (key, usual) in
            [("stop", 0.0), ("top_p", 1.0), ("frequency_penalty", 0.0), ("presence_penalty", 0.0)]
        {
            if llm[key].is_set() && llm[key].number() != Some(usual) {
                self.w.unhonoured(llm[key].span, format!("`{key}` has no effect here"));
            }
        }
        Agent {
            model: llm["model_name"].or(&llm["model_id"]).or(&llm["model"]),
            temperature: &llm["temperature"],
            // -1 asks for as many as fit.
            max_tokens: if llm["max_tokens"].integer() == Some(-1) {
                &ABSENT
            } else {
                &llm["max_tokens"]
            },
            ..Agent::new("assistant", place["template"].or(place).span)
        }
    }

    fn ask(&mut self, prompt: &'a Node, llm: &'a Node, given: Given) -> String {
        let mut agent = self.model(llm, prompt);
        self.messages(prompt, &mut agent, given);
        self.w.agent(agent).to_string()
    }

    fn messages(&mut self, prompt: &'a Node, agent: &mut Agent, given: Given) {
        if kind(prompt) != "ChatPromptTemplate" {
            agent.user = self.prompt(prompt, given);
        }
        for message in prompt["kwargs"]["messages"].items() {
            let text = self.prompt(&message["kwargs"]["prompt"], given);
            match kind(message) {
                "SystemMessagePromptTemplate" => {
                    agent.system = core::mem::take(&mut agent.system).paragraph(text)
                }
                "HumanMessagePromptTemplate" => {
                    agent.user = core::mem::take(&mut agent.user).paragraph(text)
                }
                other => {
                    self.w.unsupported(message.span, format_args!("a message of class `{other}`"))
                }
            }
        }
    }

    fn prompt(&mut self, node: &'a Node, given: Given) -> Prompt {
        let class = kind(node);
        let node = node["kwargs"].or(node);
        if !["", "prompt", "few_shot", "PromptTemplate"].contains(&class) {
            self.w.unsupported(node.span, format_args!("a prompt of class `{class}`"));
        }
        if node["template_format"].text_or("f-string") != "f-string" {
            self.w.unsupported(node["template_format"].span, "a template that is not an f-string");
        }
        if node["output_parser"].is_set() {
            self.w.unhonoured(
                node["output_parser"].span,
                "`output_parser` has no effect here: the reply stays text",
            );
        }
        if class != "few_shot" {
            return self.template(node, "template", &node["partial_variables"], given);
        }
        if !node["examples"].is_list() {
            self.w.unsupported(
                node["examples"].or(node).span,
                "a few-shot prompt whose examples are not in its file",
            );
        }
        let layout = self.part(node, "example_prompt");
        let mut parts = vec![self.template(node, "prefix", &node["partial_variables"], given)];
        parts.extend(
            node["examples"]
                .items()
                .iter()
                .map(|example| self.template(layout, "template", example, given)),
        );
        parts.push(self.template(node, "suffix", &node["partial_variables"], given));
        let separator = node["example_separator"].text_or("\n\n");
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .reduce(|all, next| all.text(separator).then(next))
            .unwrap_or_default()
    }

    /// An f-string, in which `fixed` gives some variables their text and `{{` is a brace.
    fn template(&mut self, node: &Node, key: &str, fixed: &Node, given: Given) -> Prompt {
        let path = &node[&format!("{key}_path")];
        let text = if path.is_set() {
            self.files.include_text(self.w, path).unwrap_or_default()
        } else {
            self.w.text(&node[key]).into()
        };
        Prompt::scan(&text, |rest| {
            if rest.starts_with("{{") || rest.starts_with("}}") {
                return Some((2, rest[..1].into()));
            }
            let inside = rest.strip_prefix('{')?;
            let (word, after) = inside.split_at(inside.find(|c| !is_word(c))?);
            let declared = node["input_variables"].items();
            if after.starts_with(['!', ':', '.', '['])
                && declared.iter().any(|it| it.text() == word)
            {
                let what =
                    format_args!("a format, a conversion or a part of the variable `{word}`");
                self.w.unsupported(node[key].or(path).span, what);
            }
            let name = braced(rest, is_word)?;
            let filling = match given.iter().find(|(known, _)| *known == name) {
                _ if fixed.has(name) => fixed[name].text().into(),
                Some((_, "")) => Prompt::default(),
                _ => Prompt::of(name, self.variable(name, given)),
            };
            Some((name.len() + 2, filling))
        })
    }
}
