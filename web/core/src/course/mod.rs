//! The course: the lessons in `static/lessons`, and the checking of their tasks.
//!
//! A task is checked by what the learner's text does, never by how it is spelt.

mod program;
mod term;
mod trial;

use std::sync::LazyLock;

use redexa_core::lambda::Strategy;
use redexa_core::value::Value;
use serde::Deserialize;

use self::trial::Trial;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));

/// The lessons, in order.
pub static LESSONS: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
    FILES.iter().filter_map(|(name, text)| Lesson::read(name, text).ok()).collect()
});

/// One lesson. Its texts are Markdown: paragraphs, code in backticks and fences, and `**terms**`.
pub struct Lesson {
    /// Its file's name, less the number, so that progress survives a reordering.
    pub id: &'static str,
    /// The part of the course that it is in.
    pub part: &'static str,
    /// Its name.
    pub title: &'static str,
    /// What it teaches.
    pub text: &'static str,
    /// What it asks for.
    pub task: &'static str,
    /// A nudge.
    pub hint: &'static str,
    /// Whether its code is a λ-term, and not a program.
    pub is_term: bool,
    /// The code that it opens with.
    pub start: &'static str,
    /// Code that passes.
    pub solution: &'static str,
    /// The strategy of a term.
    pub strategy: Strategy,
    /// The input of a program.
    pub input: Value,
    /// The mock's script for a program.
    pub replies: Value,
    /// What must hold.
    pub goals: Vec<Goal>,
}

impl PartialEq for Lesson {
    fn eq(&self, other: &Lesson) -> bool {
        self.id == other.id
    }
}

/// The JSON in a lesson's last section.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Checks {
    strategy: Strategy,
    input: Value,
    replies: Value,
    goals: Vec<Goal>,
}

/// One thing that must hold. Each field that is given is checked.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Goal {
    /// The goal in words.
    pub says: String,
    /// Terms over the learner's definitions, each with its normal form, or `null` if it has none.
    reduces: Vec<(String, Option<String>)>,
    /// The type of `main`.
    r#type: Option<String>,
    /// The actions that may reach the host, in the order of their names.
    effects: Option<Vec<String>>,
    /// The most that the bound on model calls may be.
    most_calls: Option<u64>,
    /// The most that the bound on dollars may be.
    most_usd: Option<f64>,
    /// The fewest clauses that the checker must prove.
    proved: usize,
    /// Runs on the mock.
    runs: Vec<Trial>,
}

/// Nothing if a goal is met, and otherwise what happened instead, with code in backticks.
pub type Finding = Result<(), String>;

impl Lesson {
    /// Reads a lesson's file.
    ///
    /// # Errors
    ///
    /// What the file lacks.
    pub fn read(name: &'static str, file: &'static str) -> Result<Lesson, String> {
        let mut sections = file.split("\n## ").filter_map(|section| section.split_once('\n'));
        let (heading, text) = sections.next().unwrap_or_default();
        let mut section = |name: &str| match sections.next() {
            Some((heading, body)) if heading == name => Ok(body.trim()),
            _ => Err(format!("the section `{name}` is missing or out of order")),
        };
        let (task, hint) = (section("Task")?, section("Hint")?);
        let (language, start) = fenced(section("Start")?)?;
        let (_, solution) = fenced(section("Solution")?)?;
        let checks = serde_json::from_str(fenced(section("Checks")?)?.1);
        let Checks { strategy, input, replies, goals } = checks.map_err(|it| it.to_string())?;
        let names = heading.trim_start_matches("# ").split_once(": ");
        let (part, title) = names.ok_or("the heading must be `# Part: Title`")?;
        Ok(Lesson {
            id: name.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end_matches(".md"),
            part,
            title,
            text: text.trim(),
            task,
            hint,
            is_term: language == "lam",
            start,
            solution,
            strategy,
            input,
            replies,
            goals,
        })
    }

    /// What the learner's text makes of each goal.
    ///
    /// # Errors
    ///
    /// The text's first error, if it has one.
    pub fn check(&self, text: &str) -> Result<Vec<Finding>, String> {
        if self.is_term { term::check(self, text) } else { program::check(self, text) }
    }
}

/// The language and the content of a block of code.
fn fenced(section: &str) -> Result<(&str, &str), &'static str> {
    let inside = section.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.and_then(|inside| inside.split_once('\n')).ok_or("a section must be one block of code")
}

/// Passes if something holds, and otherwise says what happened.
fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Finding {
    if holds { Ok(()) } else { Err(otherwise()) }
}

/// A text as code in a sentence, cut short if it is long.
fn quoted(text: &str) -> String {
    let (start, rest) = text.split_at(text.floor_char_boundary(100));
    format!("`{}{}`", start.replace('`', "'"), if rest.is_empty() { "" } else { "…" })
}

/// Some names in a sentence. A name that repeats is counted.
fn listed(names: &[impl AsRef<str>]) -> String {
    let repeats = names.chunk_by(|a, b| a.as_ref() == b.as_ref());
    let counted = |same: &[_]| match (AsRef::<str>::as_ref(&same[0]), same.len()) {
        (name, 1) => name.to_owned(),
        (name, times) => format!("{name} × {times}"),
    };
    let names: Vec<_> = repeats.map(counted).collect();
    if names.is_empty() { "nothing".into() } else { quoted(&names.join(", ")) }
}
