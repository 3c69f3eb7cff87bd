//! A clause's monitor, as a state diagram.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use serde::Serialize;

use super::text::{dot, mermaid};
use crate::policy::{Pattern, Rule};
use crate::program::Program;

/// The most states that an `at_most` is drawn with before it is drawn as a counter.
const MAX_STATES: u32 = 6;

/// The monitors of a program's clauses.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Monitors(pub Vec<Automaton>);

/// One monitor. A request with no transition leaves it as it is.
#[derive(Clone, Debug, Serialize)]
pub struct Automaton {
    /// The flow and the clause.
    pub title: String,
    /// It starts in the first state, and the last is where the clause is broken.
    pub states: Vec<String>,
    /// Each is from a state, on an event, to a state.
    pub transitions: Vec<(usize, String, usize)>,
}

impl Automaton {
    /// The monitor of one clause.
    pub fn of(title: String, rule: &Rule) -> Self {
        let any = |all: &[Pattern]| all.iter().map(|p| &*p.text).collect::<Vec<_>>().join(", ");
        let names = |states: &[&str]| states.iter().map(|state| String::from(*state)).collect();
        let (mut states, transitions): (Vec<String>, _) = match rule {
            Rule::Allow(all) => {
                (names(&["ok"]), vec![(0, any(all), 0), (0, "anything else".into(), 1)])
            }
            Rule::Deny(all) => (names(&["ok"]), vec![(0, any(all), 1)]),
            Rule::Before(Pattern { text: guard, .. }, Pattern { text: target, .. }) => (
                names(&["unarmed", "armed"]),
                vec![
                    (0, format!("{guard} succeeds"), 1),
                    (1, target.into(), 1),
                    (0, target.into(), 2),
                ],
            ),
            Rule::Approved(Pattern { text: guard, .. }, Pattern { text: target, .. }) => (
                names(&["x not approved", "x approved"]),
                vec![
                    (0, format!("{guard} grants x"), 1),
                    (1, format!("{target} of x uses it up"), 0),
                    (0, format!("{target} of x"), 2),
                ],
            ),
            Rule::FollowedBy(Pattern { text: first, .. }, Pattern { text: sequel, .. }) => (
                names(&["settled", "n owed"]),
                vec![
                    (0, first.into(), 1),
                    (1, format!("{first} adds 1, {sequel} takes 1"), 1),
                    (1, format!("{sequel}, if n = 1"), 0),
                    (1, "the flow returns".into(), 2),
                ],
            ),
            Rule::AtMost(most @ ..MAX_STATES, counted) => (
                (0..=*most).map(|count| format!("{count} seen")).collect(),
                (0..=*most as usize)
                    .map(|count| (count, (&counted.text).into(), count + 1))
                    .collect(),
            ),
            Rule::AtMost(most, Pattern { text, .. }) => (
                names(&["n seen"]),
                vec![
                    (0, format!("{text} adds 1, if n < {most}"), 0),
                    (0, format!("{text}, if n = {most}"), 1),
                ],
            ),
        };
        states.push("broken".into());
        Automaton { title, states, transitions }
    }

    /// The state for a level that [`Machine::monitors`](crate::machine::Machine::monitors) gives.
    pub fn state(&self, level: u64) -> usize {
        level.min(self.states.len() as u64 - 2) as usize
    }
}

impl Monitors {
    /// One for each clause of each flow, proved or not.
    pub fn of(program: &Program) -> Self {
        let automata = program.scopes.iter().flat_map(|scope| {
            scope.clauses.iter().map(|clause| {
                Automaton::of(format!("{}: {}", scope.name, clause.text), &clause.rule)
            })
        });
        Monitors(automata.collect())
    }

    /// A Mermaid flowchart, with a box for each monitor.
    pub fn to_mermaid(&self) -> String {
        let mut text = String::from("flowchart LR\n");
        for (m, Automaton { title, states, transitions }) in self.0.iter().enumerate() {
            text += &format!("  subgraph m{m} [{}]\n", mermaid(title));
            for (index, state) in states.iter().enumerate() {
                let (open, close) =
                    if index + 1 == states.len() { ("{{", "}}") } else { ("([", "])") };
                text += &format!("    m{m}s{index}{open}{}{close}\n", mermaid(state));
            }
            for (from, event, to) in transitions {
                text += &format!("    m{m}s{from} -->|{}| m{m}s{to}\n", mermaid(event));
            }
            text += "  end\n";
        }
        text
    }

    /// A Graphviz digraph, with a cluster for each monitor.
    pub fn to_dot(&self) -> String {
        let mut text = String::from("digraph monitors {\n  rankdir=LR\n");
        for (m, Automaton { title, states, transitions }) in self.0.iter().enumerate() {
            text += &format!("  subgraph cluster_{m} {{ label={}\n", dot(title));
            for (index, state) in states.iter().enumerate() {
                let shape = if index + 1 == states.len() { "octagon" } else { "oval" };
                text += &format!("    m{m}s{index} [label={}, shape={shape}]\n", dot(state));
            }
            for (from, event, to) in transitions {
                text += &format!("    m{m}s{from} -> m{m}s{to} [label={}]\n", dot(event));
            }
            text += "  }\n";
        }
        text + "}\n"
    }
}
