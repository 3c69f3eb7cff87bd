//! Version 0.2: Studio's workflows, AgentBuilder's files, and lone agents with an `llm_config`.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use super::{Order, Speaker, Team, hosted, selection, transcript};
use crate::import::code::quote;
use crate::import::node::{ABSENT, Node};
use crate::import::writer::{Agent, Writer};
use crate::source::Span;

const TERMINATED: &str = "trim(x.last) == \"TERMINATE\"";

pub fn team<'a>(w: &mut Writer, workflow: &'a Node) -> Team<'a> {
    let (sender, receiver) = (&workflow["sender"], &workflow["receiver"]);
    let span = workflow["name"].or(workflow).span;
    let opener = sender["config"]["name"].text_or("user");
    let team = Team {
        name: workflow["name"].text_or("team"),
        span,
        speakers: Vec::new(),
        order: Order::InTurn,
        opener,
        stop: None,
        turns: None,
    };
    if !workflow.has("receiver") && !workflow.has("agent_configs") {
        return Team {
            name: "solo",
            speakers: vec![speaker(w, workflow, &ABSENT)],
            turns: Some((1, Span::default())),
            ..team
        };
    }
    w.lint("L004d", span, "the chat ends at a message that is exactly `TERMINATE`");
    let team = Team { stop: Some(TERMINATED.into()), ..team };
    let group = &receiver["groupchat_config"];
    if receiver.is_map() && !group.is_map() {
        // Each side replies at most `max_consecutive_auto_reply` times, and the receiver starts.
        let mut limit = |agent: &Node, turns_before: i64| {
            let written = &agent["config"]["max_consecutive_auto_reply"];
            (2 * w.whole(written, 0).unwrap_or(100) + turns_before, written.span)
        };
        let turns = Some(limit(receiver, 0).min(limit(sender, 1)));
        return Team {
            speakers: vec![speaker(w, receiver, &ABSENT), speaker(w, sender, &ABSENT)],
            turns,
            ..team
        };
    }
    let defaults = &workflow["default_llm_config"];
    let members = group["agents"].or(&workflow["agent_configs"]).items();
    let mut speakers: Vec<_> = members.iter().map(|member| speaker(w, member, defaults)).collect();
    if workflow["coding"].is_set() {
        let reply = hosted(w, "run_code", workflow["coding"].span);
        let description = "Runs the code in the last message.".into();
        speakers.push(Speaker {
            name: "Computer_terminal".into(),
            description,
            reply,
            handoffs: Vec::new(),
        });
    }
    let method = &group["speaker_selection_method"];
    let order = match method.text_or("auto") {
        "round_robin" => Order::InTurn,
        other => {
            if other != "auto" {
                w.unsupported(method.span, format_args!("the selection method `{other}`"));
            }
            let mut selector = with_model(w, "select_speaker", span, &receiver["config"], defaults);
            selector.user = selection(&ABSENT, &speakers);
            Order::Selected {
                selector,
                may_repeat: group["allow_repeat_speaker"].truth() != Some(false),
            }
        }
    };
    // The task is the first round.
    let turns = Some((w.whole(&group["max_round"], 1).unwrap_or(10) - 1, group["max_round"].span));
    Team { speakers, order, turns, ..team }
}

fn with_model<'a>(
    w: &mut Writer,
    name: &'a str,
    span: Span,
    config: &'a Node,
    defaults: &'a Node,
) -> Agent<'a> {
    let llm = config["llm_config"].or(defaults);
    let first = llm["config_list"].items().first().unwrap_or(llm);
    w.endpoint(first, "base_url api_key");
    let model = config["model"].one_or_many().first().unwrap_or(&first["model"]);
    Agent {
        model,
        temperature: &llm["temperature"],
        max_tokens: &llm["max_tokens"],
        ..Agent::new(name, span)
    }
}

fn speaker(w: &mut Writer, member: &Node, defaults: &Node) -> Speaker {
    let config = member["config"].or(member);
    let (name, span) = (config["name"].text_or("participant"), config["name"].or(member).span);
    let asks = config["human_input_mode"].text() == "ALWAYS";
    let reply = if !asks
        && (config["llm_config"].is_set() || config["model"].is_set() || defaults.is_map())
    {
        let mut agent = with_model(w, name, span, config, defaults);
        agent.system = config["system_message"].text().into();
        // Studio shows an agent the source of its skills, for the code that it writes to import.
        for skill in member["skills"].items() {
            agent.system = agent.system.paragraph(skill["content"].text().into());
        }
        agent.user = transcript();
        w.agent(agent).to_string()
    } else if asks {
        hosted(w, name, span)
    } else {
        let silence = quote(config["default_auto_reply"].text());
        match &config["code_execution_config"] {
            executor if executor.is_map() => {
                let tool = w.host_tool(
                    "execute_code",
                    executor.span,
                    "Str -> Str",
                    "Runs the code blocks in a message.",
                );
                format!("(if contains(x.last, \"```\") then {tool}(x.last) else {silence})")
            }
            _ => silence,
        }
    };
    let description: String = config["description"].or(&config["system_message"]).text().into();
    Speaker { name: name.into(), description, reply, handoffs: Vec::new() }
}
