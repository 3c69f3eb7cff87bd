//! Trace specs, kept as data so that a trace can be judged without the monitors.

use std::fmt;

use fastrand::Rng;
use redexa_core::value::Value;

/// A pattern: its source, the actions that it names, and its test of their argument.
#[derive(Clone, Copy)]
pub struct Pattern(&'static str, &'static str, fn(&Value) -> bool);

pub const PATTERNS: [Pattern; 16] = [
    Pattern("llm", "writer judge sorter drafter helper", |_| true),
    Pattern("io", "search measure rate login execute save send approve", |_| true),
    Pattern("state", "prefs.get prefs.set chat.read chat.append", |_| true),
    Pattern("Net", "search send", |_| true),
    Pattern("Mail", "send", |_| true),
    Pattern("send", "send", |_| true),
    Pattern("save", "save", |_| true),
    Pattern("search", "search", |_| true),
    Pattern("measure", "measure", |_| true),
    Pattern("writer", "writer", |_| true),
    Pattern("judge", "judge", |_| true),
    Pattern("prefs.set", "prefs.set", |_| true),
    Pattern("send(n: 1)", "send", |note| note.field("n") == Some(&Value::Int(1))),
    Pattern(r#"send(to: "in/**")"#, "send", |note| note.field("to").is_some_and(is_inside)),
    Pattern(r#"save(to: "in/**")"#, "save", |note| note.field("to").is_some_and(is_inside)),
    Pattern(r#"search("in/**")"#, "search", is_inside),
];

#[derive(Clone)]
pub enum Clause {
    Allow(Vec<Pattern>),
    Deny(Pattern),
    Before(Pattern, Pattern),
    Approved(Pattern),
    FollowedBy(Pattern, Pattern),
    AtMost(usize, Pattern),
}

/// Up to three clauses, mostly about the actions that a body names.
pub fn clauses(rng: &mut Rng, body: &str) -> Vec<Clause> {
    let is_named = |action: &str| body.contains(action);
    let mut relevant: Vec<_> =
        PATTERNS.into_iter().filter(|it| it.1.split(' ').any(is_named)).collect();
    relevant.extend([PATTERNS[rng.usize(..PATTERNS.len())], PATTERNS[5]]);
    let mut ordered = false;
    let clauses = (0..rng.u8(..4)).filter_map(|_| {
        let [a, b] = [(); 2].map(|()| relevant[rng.usize(..relevant.len())]);
        let apart = !a.1.split(' ').any(|action| b.names(action));
        Some(match rng.u8(..9) {
            0 => Clause::Allow(vec![PATTERNS[0], PATTERNS[2], a, b]),
            1 => Clause::Deny(a),
            // A second ordering could close a cycle, which is an error.
            2 | 3 if apart && !std::mem::replace(&mut ordered, true) => Clause::Before(a, b),
            4 if apart && !std::mem::replace(&mut ordered, true) => Clause::FollowedBy(a, b),
            5 | 6 if !a.names("approve") && !std::mem::replace(&mut ordered, true) => {
                Clause::Approved(a)
            }
            7 | 8 => Clause::AtMost(rng.usize(1..5), a),
            _ => return None,
        })
    });
    clauses.collect()
}

pub fn write(clauses: &[Clause]) -> String {
    clauses.iter().map(Clause::to_string).collect::<Vec<_>>().join(" & ")
}

/// The clauses as they stand in a flow's head.
pub fn annotation(clauses: &[Clause]) -> String {
    if clauses.is_empty() { String::new() } else { format!(" ~ {}", write(clauses)) }
}

impl Pattern {
    pub fn matches(&self, action: &str, argument: &Value) -> bool {
        self.names(action) && self.2(argument)
    }

    /// The action or tag that it is written with.
    pub fn subject(&self) -> &str {
        self.0.split('(').next().unwrap()
    }

    pub fn names(&self, action: &str) -> bool {
        self.1.split(' ').any(|name| name == action)
    }
}

fn is_inside(path: &Value) -> bool {
    path.as_str().is_some_and(|path| path.starts_with("in/"))
}

impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Clause::Allow(all) => {
                write!(f, "allow({})", all.iter().map(|it| it.0).collect::<Vec<_>>().join(", "))
            }
            Clause::Deny(pattern) => write!(f, "deny({})", pattern.0),
            Clause::Before(guard, target) => write!(f, "{} >> {}", guard.0, target.0),
            Clause::Approved(target) => write!(f, "approve >> {}", target.0),
            Clause::FollowedBy(first, sequel) => write!(f, "{} followed_by {}", first.0, sequel.0),
            Clause::AtMost(most, pattern) => write!(f, "at_most({most}, {})", pattern.0),
        }
    }
}
