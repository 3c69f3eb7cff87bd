//! Where a run stops: at a line, a rule or an action.

use std::ops::Range;

use redexa_core::program::Program;
use redexa_core::run::{Rule, Transition};
use redexa_core::source::Span;
use redexa_core::value::Text;
use yew::prelude::*;

use super::control::Command;
use super::parts::{Send, note, press};
use super::session::Session;

#[derive(Clone, PartialEq)]
pub enum Breakpoint {
    Rule(Rule),
    /// By its name, which outlasts an edit.
    Action(Text),
}

impl Breakpoint {
    /// The one on the latest action, or else on the rule of the step on show.
    pub fn here(session: &Session, on_action: bool) -> Option<Breakpoint> {
        Some(match on_action {
            true => Breakpoint::Action(session.actions_by(session.cursor()).last()?.name().clone()),
            false => Breakpoint::Rule(session.timeline.machine().last()?.rule),
        })
    }
}

#[derive(Default)]
pub struct Breakpoints {
    /// The bytes of each line that has one. The editor keeps them, for the file on show.
    pub lines: Vec<Range<u32>>,
    pub file: u32,
    pub others: Vec<Breakpoint>,
}

impl Breakpoints {
    pub fn toggle(&mut self, breakpoint: Breakpoint) {
        match self.others.iter().position(|other| *other == breakpoint) {
            Some(index) => drop(self.others.remove(index)),
            None => self.others.push(breakpoint),
        }
    }

    /// The index of the line on which a span starts.
    pub fn line(&self, span: Span) -> Option<usize> {
        self.lines.iter().position(|line| span.file == self.file && line.contains(&span.start))
    }

    /// Whether a step has a breakpoint on its rule or its action.
    pub fn stops(&self, program: &Program, step: &Transition) -> bool {
        self.others.iter().any(|breakpoint| match breakpoint {
            Breakpoint::Rule(rule) => *rule == step.rule,
            Breakpoint::Action(name) => step.label.is_some_and(|it| program[it].name == *name),
        })
    }

    /// A button that sets and clears one.
    pub fn switch(&self, breakpoint: Breakpoint, label: &str, title: &str, send: &Send) -> Html {
        let is_set = self.others.contains(&breakpoint).to_string();
        let (title, onclick) = (title.to_string(), press(send, Command::Toggle(breakpoint)));
        html! { <button class="stop" aria-pressed={is_set} {title} {onclick}>{label}</button> }
    }

    /// A switch for each action that a program may request, and for each rule.
    pub fn chooser(&self, actions: &[Text], send: &Send) -> Html {
        let group = |title: &'static str, switches: Html| {
            html! { <><h3>{title}</h3><div class="stops" role="group" aria-label={title}>{switches}</div></> }
        };
        let action = |name: &Text| self.switch(Breakpoint::Action(name.clone()), name, "", send);
        let rules = |in_calculus: bool| {
            let rules = Rule::ALL.iter().filter(|rule| rule.is_in_calculus() == in_calculus);
            rules
                .map(|it| self.switch(Breakpoint::Rule(*it), it.name(), it.meaning(), send))
                .collect()
        };
        html! {
            <>
                {note("A run stops at an action before its call is sent. To stop at a line, click its number or press F9.")}
                if !actions.is_empty() {
                    {group("Actions", actions.iter().map(action).collect())}
                }
                {group("Rules of the calculus", rules(true))}
                {group("Other rules", rules(false))}
            </>
        }
    }
}
