//! AutoGen's teams: components, their early form, and the workflows of version 0.2.
//!
//! Every generation is read into one [`Team`], which becomes a loop over a `Chat`.

mod component;
mod studio;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::code::{Prompt, braced, is_word, joined, quote};
use super::node::Node;
use super::origin::at;
use super::writer::{Agent, Writer, handled};
use crate::source::Span;

pub fn recognises(root: &Node) -> bool {
    root.has("component_type")
        || root["provider"].text().starts_with("autogen")
        || root.has("sender") && root.has("receiver")
        || root.has("agent_configs")
        || root["workflows"].items().iter().any(|workflow| workflow.has("receiver"))
        || root["components"].or(&root["items"])["teams"].is_list()
        || root.has("llm_config")
}

pub fn import(w: &mut Writer, root: &Node) {
    w.define(root.span, "type Chat = { transcript: Str, last: Str, answer: Str, speaker: Str, next: Str, count: Int, done: Bool }");
    let listed = root["components"].or(&root["items"])["teams"].or(&root["workflows"]);
    let configs = if listed.is_list() { listed.items() } else { core::slice::from_ref(root) };
    let mut flows = Vec::new();
    for config in configs {
        let is_component = config.has("component_type") || config.has("provider");
        let team = if is_component { component::team(w, config) } else { studio::team(w, config) };
        flows.push(team.define(w));
    }
    let Some(first) = flows.first() else {
        return w.unsupported(root.span, "a gallery with no team");
    };
    if flows.len() > 1 {
        w.unhonoured(
            listed.span,
            format!(
                "the file holds {} teams: all are checked, and `{first}` is the one that runs",
                flows.len()
            ),
        );
    }
    w.define(root.span, format_args!("let main = {first}"));
}

/// A participant.
struct Speaker {
    name: String,
    description: String,
    /// The expression for its next message, over the chat `x`.
    reply: String,
    /// Arms that end its turn with a handoff.
    handoffs: Vec<String>,
}

/// How the next speaker is found.
enum Order<'a> {
    InTurn,
    /// A model chooses, and may or may not repeat the last speaker.
    Selected {
        selector: Agent<'a>,
        may_repeat: bool,
    },
    /// A model plans, then chooses until it finds the task done, and then gives the answer.
    Led {
        leader: Agent<'a>,
        closing: &'a Node,
    },
    /// A speaker goes on until it hands off.
    Handoff,
}

struct Team<'a> {
    name: &'a str,
    span: Span,
    speakers: Vec<Speaker>,
    order: Order<'a>,
    /// Who gives the task.
    opener: &'a str,
    /// A test on the chat `x` that ends it.
    stop: Option<String>,
    /// The most turns, and where that is written.
    turns: Option<(i64, Span)>,
}

/// What a participant's model is shown.
fn transcript() -> Prompt {
    Prompt::of("transcript", "x.transcript")
}

/// The chat `x` after a message.
fn said(name: &str, message: &str, next: &str) -> String {
    // A message that only ends the chat is not its result.
    let answer =
        format!("if contains([\"\", \"TERMINATE\"], trim({message})) then x.answer else {message}");
    let transcript =
        transcript().text(&format!("\n\n{name}: ")).then(Prompt::of("message", message)).code();
    format!(
        "{{ transcript: {transcript}, last: {message}, answer: {answer}, speaker: {}, next: {next}, count: x.count + 1, done: false }}",
        quote(name)
    )
}

impl Team<'_> {
    /// Defines the team's flow, from a task to the last message.
    fn define(self, w: &mut Writer) -> String {
        let Team { name, span, speakers, order, opener, stop, turns } = self;
        let Some(first) = speakers.first() else {
            w.error("E404", span, "the team has no participants");
            return "Id".into();
        };
        let mut arms = String::new();
        for (index, speaker) in speakers.iter().enumerate() {
            if speakers[..index].iter().any(|earlier| earlier.name == speaker.name) {
                w.lint("L024", span, format!("two participants are named `{}`", speaker.name));
            }
            let next = if matches!(order, Order::Handoff) {
                speaker
            } else {
                &speakers[(index + 1) % speakers.len()]
            };
            let spoken = format!(
                "(let reply = {} in {})",
                speaker.reply,
                said(&speaker.name, "reply", &quote(&next.name))
            );
            let body = handled(spoken, &speaker.handoffs);
            let flow = w.name(&format!("{}_turn", speaker.name), "turn");
            w.define(span, format_args!("flow {flow}(x: Chat) -> Chat = {body}"));
            arms += &format!("{} => {flow}(x), ", quote(&speaker.name));
        }
        let (mut planning, mut answer) = (String::new(), "x.answer".to_string());
        let choice = match order {
            Order::Led { leader, closing } => {
                let roles = joined(
                    speakers
                        .iter()
                        .map(|speaker| format!("{}: {}", speaker.name, speaker.description)),
                    "\n",
                );
                let mut ask = |name, request: &str, output: &str| {
                    let system = Prompt::from("You lead this team:\n").text(&roles);
                    let user = transcript().paragraph(request.into());
                    w.agent(Agent {
                        name,
                        system,
                        user,
                        output: output.into(),
                        tools: Vec::new(),
                        settings: Vec::new(),
                        ..leader
                    })
                    .to_string()
                };
                for (name, request) in [
                    ("gather_facts", "List what is known, and what must be found out."),
                    ("make_plan", "Write a short plan for the team."),
                ] {
                    let noted = transcript()
                        .paragraph(Prompt::of("note", ask(name, request, "Str")))
                        .code();
                    planning += &format!("let x = {{ ...x, transcript: {noted} }} in ");
                }
                answer = ask(
                    "final_answer",
                    closing.text_or("Give the final answer to the task."),
                    "Str",
                );
                let labels = joined(
                    speakers
                        .iter()
                        .map(|speaker| speaker.name.as_str())
                        .chain(["(done)"])
                        .map(quote),
                    " | ",
                );
                format!(
                    "(let value: Str = {} in value)",
                    ask(
                        leader.name,
                        "Who acts next? Answer (done) if the task is complete.",
                        &labels
                    )
                )
            }
            Order::Selected { mut selector, may_repeat } if speakers.len() > 1 => {
                selector.output =
                    joined(speakers.iter().map(|speaker| quote(&speaker.name)), " | ");
                let chosen = w.agent(selector);
                let allowed = if may_repeat {
                    "value"
                } else {
                    "if value == x.speaker then x.next else value"
                };
                format!("(let value: Str = {chosen} in {allowed})")
            }
            _ => "x.next".into(),
        };
        let bound = turns.map_or(at(span, "infinity"), |(turns, span)| at(span, turns));
        if turns.is_none() {
            let ending =
                if stop.is_some() { "only a message can end it" } else { "nothing ends it" };
            w.lint("L021", span, format!("the chat has no limit on its turns, and {ending}"));
        }
        let until = stop.map_or("x.done".into(), |stop| format!("x.done || {stop}"));
        let opening = Prompt::from(opener).text(": ").then(Prompt::of("task", "input")).code();
        let start = format!(
            "{{ transcript: {opening}, last: input, answer: input, speaker: {}, next: {}, count: 1, done: false }}",
            quote(opener),
            quote(&first.name)
        );
        let turn = format!("\\(x: Chat). match {choice} {{ {arms}_ => {{ ...x, done: true }} }}");
        let flow = w.name(name, "team");
        w.define(span, format_args!("flow {flow}(input: Str) -> Str = let x: Chat = {start} in {planning}let x = Loop({turn}, \\(x: Chat). {until}, {bound})(x) in {answer}"));
        flow
    }
}

/// The prompt that picks a speaker: `template` with `{roles}`, `{participants}` and `{history}` filled.
fn selection(template: &Node, speakers: &[Speaker]) -> Prompt {
    let usual = "These participants are in a conversation:\n{roles}\n\n{history}\n\nWhich of {participants} should speak next? Give only the name.";
    Prompt::scan(template.text_or(usual), |rest| {
        let name = braced(rest, is_word)?;
        let filling = match name {
            "roles" => joined(
                speakers.iter().map(|speaker| format!("{}: {}", speaker.name, speaker.description)),
                "\n",
            )
            .as_str()
            .into(),
            "participants" => format!(
                "[{}]",
                joined(speakers.iter().map(|speaker| format!("'{}'", speaker.name)), ", ")
            )
            .as_str()
            .into(),
            "history" => transcript(),
            _ => return None,
        };
        Some((name.len() + 2, filling))
    })
}

/// A participant that the host plays: a person, a code executor or a browser.
fn hosted(w: &mut Writer, name: &str, span: Span) -> String {
    w.host_tool(
        name,
        span,
        "Str -> Str",
        "Gives this participant's next message, given the transcript.",
    ) + "(x.transcript)"
}
