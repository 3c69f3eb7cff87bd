//! The named constants of a program's term, and the δ-rules of those that need nothing from a run.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::data::{application, reflect, reify, selector};
use crate::lambda::term::Term;
use crate::library::Builtin;
use crate::machine::witness::bind;
use crate::program::{ActionId, ActionKind, GlobalId, Pattern, Program, find_label};
use crate::value::{Text, Value};

/// What a constant does once it has all its arguments.
#[derive(Clone, Debug)]
pub enum Constant {
    /// An action, which the run answers.
    Oracle(ActionId),
    /// A library function or an operator.
    Library(Builtin),
    /// Joins so many parts into text.
    Text(usize),
    /// Builds a record. A member with no name is spread.
    Record(Vec<Option<Text>>),
    /// `field "name" record`
    Field,
    /// `within ‹max› list` is the list, unless it is too long.
    Within,
    /// `keep list truths` is the items whose truth is `true`.
    Keep,
    /// `case labels reply` selects among one argument for each label, and a default.
    Case,
    /// `match value yes no` gives `yes` the pattern's variables, or else takes `no`.
    Match(Pattern),
    /// `fail why` raises `failed`, or the kind of the error that it is given.
    Fail,
    /// `raise "kind"` abandons the term around it.
    Raise,
    /// `attempt ok retry body` is `ok body`, or `retry` if the body raises what a guard retries.
    Attempt,
    /// `once thunk` runs a definition at its first use only.
    Once(GlobalId),
    /// `save value` keeps the value for that definition's later uses.
    Save(GlobalId),
}

impl Constant {
    pub fn arity(&self) -> usize {
        match self {
            Constant::Library(builtin) => builtin.arity(),
            Constant::Fail => 1,
            Constant::Text(parts) => *parts,
            Constant::Record(members) => members.len(),
            Constant::Oracle(_) | Constant::Raise | Constant::Once(_) | Constant::Save(_) => 1,
            Constant::Field | Constant::Within | Constant::Keep | Constant::Case => 2,
            Constant::Match(_) | Constant::Attempt => 3,
        }
    }

    /// What it is, as a noun phrase.
    pub fn describe(&self, program: &Program) -> String {
        String::from(match self {
            Constant::Oracle(action) => match program[*action].kind {
                ActionKind::Model(_) => "an oracle: the agent's answer",
                ActionKind::Tool(_) => "an oracle: the tool's result",
                ActionKind::Read(_) | ActionKind::Write(_) => "an oracle: a use of the store",
                ActionKind::Approve | ActionKind::Trust => {
                    "an oracle: its argument, if it is allowed"
                }
            },
            Constant::Library(builtin) => return format!("the library's `{}`", builtin.name()),
            Constant::Text(_) => "its arguments joined as text",
            Constant::Record(members) => {
                let names =
                    members.iter().map(|name| name.as_deref().map_or("…".into(), super::plain));
                return format!("a record of {}", names.collect::<Vec<_>>().join(", "));
            }
            Constant::Field => "a field of a record",
            Constant::Within => "a list, unless it is longer than the bound",
            Constant::Keep => "the items that passed the test",
            Constant::Case => "the selector for a label, as a boolean is for two",
            Constant::Match(_) => "a pattern, which passes its variables on or takes the other way",
            Constant::Fail => "the error for a message",
            Constant::Raise => "an error, which abandons the term around it",
            Constant::Attempt => "a guard's attempt, which catches a failure that is worth a retry",
            Constant::Once(_) => "a definition that runs at its first use only",
            Constant::Save(_) => "the value of such a definition, kept for its later uses",
        })
    }

    /// The δ-rule of a pure constant: a term, or the kind of an error. `named` gives a shared one.
    pub fn compute(&self, terms: &[&Term], named: impl Fn(&str) -> Term) -> Result<Term, Text> {
        let data = |at: usize| reify(terms[at]).ok_or("type");
        let items = |at: usize| data(at)?.as_list().cloned().ok_or("type");
        let all = || (0..terms.len()).map(data).collect::<Result<Vec<_>, _>>();
        let call = |name, arguments: [Term; 2]| application(named(name), arguments);
        let on =
            |function: usize, item: &Value| Term::apply(terms[function].clone(), reflect(item));
        let value = match self {
            Constant::Library(Builtin::Map) => {
                let append = |list, item| call("append", [list, on(1, item)]);
                return Ok(items(0)?.iter().fold(reflect(&Value::from_iter([])), append));
            }
            Constant::Library(Builtin::Filter) => {
                let truths = call("map", [terms[0].clone(), terms[1].clone()]);
                return Ok(call("keep", [terms[0].clone(), truths]));
            }
            Constant::Library(Builtin::Fold) => {
                let add =
                    |sum, item| Term::apply(terms[2].clone(), call("pair", [sum, reflect(item)]));
                return Ok(items(0)?.iter().fold(terms[1].clone(), add));
            }
            Constant::Library(builtin) => builtin.apply(&all()?).map_err(|fault| fault.kind)?,
            Constant::Text(_) => Builtin::Join
                .apply(&[all()?.into_iter().collect(), "".into()])
                .map_err(|it| it.kind)?,
            Constant::Record(members) => record(members, all()?),
            Constant::Field => data(1)?.field(&data(0)?.to_text()).cloned().unwrap_or_default(),
            Constant::Within if Some(items(1)?.len() as f64) > data(0)?.as_f64() => {
                return Err("too_many_items".into());
            }
            Constant::Within => data(1)?,
            Constant::Keep => {
                let (items, truths) = (items(0)?, items(1)?);
                let passed = items.iter().zip(truths.iter()).filter(|(_, it)| **it == true.into());
                passed.map(|(item, _)| item.clone()).collect()
            }
            Constant::Case => {
                let labels: Vec<Text> = items(0)?.iter().map(Value::to_text).collect();
                let chosen = find_label(&data(1)?.to_text(), labels.iter()).unwrap_or(labels.len());
                let names = labels.iter().map(|label| super::plain(label));
                return Ok(selector(&names.chain(["other".into()]).collect::<Vec<_>>(), chosen));
            }
            Constant::Match(pattern) => {
                return Ok(match bind(pattern, &data(0)?) {
                    Some(values) if values.is_empty() => Term::apply(terms[1].clone(), named("I")),
                    Some(values) => application(terms[1].clone(), values.iter().map(reflect)),
                    None => Term::apply(terms[2].clone(), named("I")),
                });
            }
            Constant::Fail => {
                return Err(data(0)?.field("kind").map_or("failed".into(), Value::to_text));
            }
            Constant::Attempt => return Ok(Term::apply(terms[0].clone(), terms[2].clone())),
            Constant::Oracle(_) | Constant::Raise | Constant::Once(_) | Constant::Save(_) => {
                return Err("type".into());
            }
        };
        Ok(reflect(&value))
    }
}

fn record(members: &[Option<Text>], values: Vec<Value>) -> Value {
    let mut fields = Vec::new();
    for (name, value) in members.iter().zip(values) {
        match (name, value) {
            (Some(name), value) => fields.push((name.clone(), value)),
            (None, Value::Record(spread)) => {
                fields.extend(spread.iter().map(|(name, value)| (name.clone(), value.clone())));
            }
            (None, _) => {}
        }
    }
    Value::Record(fields.into_iter().collect())
}
