//! Components, with a `provider` and a `config`, and the early form with `team_type` and `agent_type`.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use super::{Order, Speaker, Team, hosted, said, selection, transcript};
use crate::import::code::{commas, is_word, joined, quote};
use crate::import::node::Node;
use crate::import::writer::{Agent, OBJECT, Writer, implied};
use crate::source::Span;

/// A component's class, where that is written, and its settings.
fn parts(component: &Node) -> (&str, Span, &Node) {
    let keys =
        ["provider", "team_type", "agent_type", "termination_type", "tool_type", "model_type"];
    let class =
        keys.iter().map(|key| &component[*key]).find(|class| class.is_set()).unwrap_or(component);
    (class.text().rsplit('.').next().unwrap_or(""), class.span, component["config"].or(component))
}

fn with_model<'a>(w: &mut Writer, name: &'a str, span: Span, client: &'a Node) -> Agent<'a> {
    let (_, _, config) = parts(client);
    w.endpoint(config, "base_url azure_endpoint api_key");
    Agent {
        model: &config["model"],
        temperature: &config["temperature"],
        max_tokens: &config["max_tokens"],
        ..Agent::new(name, span)
    }
}

pub fn team<'a>(w: &mut Writer, component: &'a Node) -> Team<'a> {
    let (class, span, config) = parts(component);
    let name = config["name"].or(&component["label"]).text_or("team");
    let mut team = Team {
        name,
        span,
        speakers: Vec::new(),
        order: Order::InTurn,
        opener: "user",
        stop: None,
        turns: None,
    };
    if component["component_type"].text() == "agent" || class.ends_with("Agent") {
        return Team {
            name: "solo",
            speakers: vec![speaker(w, component)],
            turns: Some((1, Span::default())),
            ..team
        };
    }
    team.speakers = w
        .items(&config["participants"])
        .iter()
        .map(|participant| speaker(w, participant))
        .collect();
    match class {
        "RoundRobinGroupChat" => {}
        "Swarm" => team.order = Order::Handoff,
        "MagenticOneGroupChat" => {
            team.order = Order::Led {
                leader: with_model(w, "orchestrator", span, &config["model_client"]),
                closing: &config["final_answer_prompt"],
            };
            w.unhonoured(span, "the orchestrator plans, chooses speakers and answers, but does not plan again after a stall");
        }
        "SelectorGroupChat" => {
            let mut selector = with_model(w, "select_speaker", span, &config["model_client"]);
            selector.user = selection(&config["selector_prompt"], &team.speakers);
            let attempts = w.whole(&config["max_selector_attempts"], 1).unwrap_or(3);
            selector.settings.push(("repairs", implied(attempts - 1)));
            team.order =
                Order::Selected { selector, may_repeat: config["allow_repeated_speaker"].is_set() };
        }
        _ => w.unsupported(span, format_args!("a component of class `{class}`")),
    }
    let Stop { test, turns } = stop(w, &config["termination_condition"], &team.speakers);
    let written = w.whole(&config["max_turns"], 0).map(|turns| (turns, config["max_turns"].span));
    Team { stop: test, turns: turns.into_iter().chain(written).min(), ..team }
}

fn speaker(w: &mut Writer, component: &Node) -> Speaker {
    let (class, span, config) = parts(component);
    let (name, span) = (
        config["name"].text_or("participant"),
        if config["name"].is_set() { config["name"].span } else { span },
    );
    let description = config["description"].or(&component["description"]).text().into();
    let mut speaker =
        Speaker { name: name.into(), description, reply: String::new(), handoffs: Vec::new() };
    if class != "AssistantAgent" {
        if config.has("participants") || config.has("team") {
            w.unsupported(span, "a team inside a team");
        }
        return Speaker { reply: hosted(w, name, span), ..speaker };
    }
    let mut agent = with_model(w, name, span, &config["model_client"]);
    let usual = if config.has("system_message") {
        ""
    } else {
        "You are a helpful assistant. Say TERMINATE once the task is done."
    };
    agent.system = config["system_message"].text_or(usual).into();
    agent.user = transcript();
    let context = parts(&config["model_context"]);
    if !["", "UnboundedChatCompletionContext"].contains(&context.0) {
        w.unhonoured(
            context.1,
            format!("`{}` has no effect here: the model sees the whole chat", context.0),
        );
    }
    for key in
        ["memory", "structured_message_factory"].into_iter().filter(|key| config[*key].is_set())
    {
        w.unhonoured(config[key].span, format!("`{key}` has no effect here"));
    }
    for bench in config["workbench"].one_or_many() {
        match parts(bench) {
            (_, _, bench) if bench.has("tools") => {
                agent.tools.extend(bench["tools"].items().iter().map(|entry| tool(w, entry)))
            }
            (class, span, _) => agent.tools.push(w.host_tool(
                class,
                span,
                "{ name: Str, arguments: Any } -> Any",
                "Calls a tool of this workbench.",
            )),
        }
    }
    agent.tools.extend(config["tools"].items().iter().map(|entry| tool(w, entry)));
    for handoff in config["handoffs"].items() {
        let target = handoff["target"].or(handoff).text();
        let usual = format!("Hands the conversation to {target}.");
        let tool = w.shared_tool(
            &format!("transfer_to_{target}"),
            handoff.span,
            "{} -> Unit readonly",
            handoff["description"].text_or(&usual),
        );
        let message = quote(handoff["message"].text_or(&format!("Transferred to {target}.")));
        speaker
            .handoffs
            .push(format!("{tool}(_) => finish {}", said(name, &message, &quote(target))));
        agent.tools.push(tool);
    }
    if !agent.tools.is_empty() {
        // AutoGen may end a turn with the tools' results. Here the model always has the last word.
        agent.settings.push(("max_steps", w.steps(&config["max_tool_iterations"], 1, 1)));
    }
    Speaker { reply: w.agent(agent).to_string(), ..speaker }
}

fn tool(w: &mut Writer, component: &Node) -> String {
    let (class, span, config) = parts(component);
    let name = config["name"].or(&config["tool"]["name"]);
    let input = signature(config["source_code"].or(&config["content"]).text(), name.text());
    let about = config["description"].or(&component["description"]).text();
    w.host_tool(
        name.text_or(class),
        if name.is_set() { name.span } else { span },
        &format!("{} -> Any", input.unwrap_or(OBJECT.into())),
        about,
    )
}

/// The parameters of a Python function as a record type, where its header is plain enough to read.
fn signature(source: &str, name: &str) -> Option<String> {
    let header = source.split_once(&format!("def {name}("))?.1.split_once(')')?.0;
    if header.contains(['(', '#', '*']) {
        return None;
    }
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        c == ',' && depth == 0
    };
    let field = |parameter: &str| {
        let (declared, default) =
            parameter.split_once('=').map_or((parameter, ""), |(declared, _)| (declared, "?"));
        let (name, hint) = declared.split_once(':').unwrap_or((declared, ""));
        let ty = match hint.trim() {
            "str" => "Str",
            "int" => "Int",
            "float" => "Float",
            "bool" => "Bool",
            _ => "Any",
        };
        name.trim().chars().all(is_word).then(|| format!("{}{default}: {ty}", quote(name.trim())))
    };
    let fields: Option<Vec<_>> = header
        .split(is_separator)
        .filter(|parameter| !parameter.trim().is_empty())
        .map(field)
        .collect();
    Some(format!("{{ {} }}", commas(fields?)))
}

/// A termination condition: its test on the chat `x`, and the turns after which it is sure to hold.
#[derive(Default)]
struct Stop {
    test: Option<String>,
    turns: Option<(i64, Span)>,
}

fn stop(w: &mut Writer, component: &Node, speakers: &[Speaker]) -> Stop {
    let (class, span, config) = parts(component);
    let from = |sources: &Node| {
        format!(
            "contains([{}], x.speaker)",
            commas(sources.items().iter().map(|source| quote(source.text())))
        )
    };
    let test = match class {
        _ if component.is_null() => return Stop::default(),
        // The task is the first message.
        "MaxMessageTermination" => {
            let Some(most) = w.whole(&config["max_messages"], 1) else { return Stop::default() };
            return Stop {
                test: Some(format!("x.count >= {most}")),
                turns: Some((most - 1, config["max_messages"].span)),
            };
        }
        "TextMentionTermination" => {
            w.lint(
                "L019",
                span,
                format!("the chat ends when a message contains `{}`", config["text"].text()),
            );
            match &config["sources"] {
                sources if sources.is_set() => format!(
                    "contains(x.last, {}) && {}",
                    quote(config["text"].text()),
                    from(sources)
                ),
                _ => format!("contains(x.transcript, {})", quote(config["text"].text())),
            }
        }
        "SourceMatchTermination" => from(&config["sources"]),
        "TextMessageTermination" if config["source"].is_set() => {
            format!("x.speaker == {}", quote(config["source"].text()))
        }
        "HandoffTermination"
            if !speakers.iter().any(|speaker| speaker.name == config["target"].text()) =>
        {
            format!("x.next == {}", quote(config["target"].text()))
        }
        "OrTerminationCondition" | "AndTerminationCondition" | "CombinationTermination" => {
            let needs_all = class.starts_with("And") || config["operator"].text() == "and";
            let stops: Vec<_> =
                config["conditions"].items().iter().map(|part| stop(w, part, speakers)).collect();
            let bounds = stops.iter().map(|stop| stop.turns);
            let turns = if needs_all {
                bounds.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max())
            } else {
                bounds.flatten().min()
            };
            let tests = stops.iter().map(|stop| stop.test.as_deref().unwrap_or("false"));
            let test = (!stops.is_empty())
                .then(|| format!("({})", joined(tests, if needs_all { " && " } else { " || " })));
            return Stop { test, turns };
        }
        _ => {
            w.unhonoured(span, format!("`{class}` has no effect here, so it never ends the chat"));
            return Stop::default();
        }
    };
    Stop { test: Some(test), turns: None }
}
