//! Checking a value against a schema's rules.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;

use hashbrown::HashMap;

use super::{Choices, Fields, Kind, Mismatch, NodeId, Rule, Schema};
use crate::value::{List, Record, Value};

/// How many subschemas may be in use at once. It bounds the native stack.
const MAX_NESTING: u32 = 400;

type Verdict = Result<(), Mismatch>;

impl Schema {
    /// Finds the first fault in a value, if it has one.
    pub fn validate(&self, value: &Value) -> Result<(), Mismatch> {
        self.validate_at(0, value)
    }

    pub(super) fn validate_at(&self, node: NodeId, value: &Value) -> Verdict {
        let mut validator = Validator { schema: self, nesting: 0, gave_up: false, seen: None };
        let verdict = validator.node(node, value);
        // Under `not`, giving up would otherwise pass for a verdict.
        if validator.gave_up { Err(too_deep()) } else { verdict }
    }
}

struct Validator<'a> {
    schema: &'a Schema,
    nesting: u32,
    gave_up: bool,
    /// Verdicts behind references, without which alternatives could take exponential time.
    seen: Option<HashMap<(NodeId, *const Value), Verdict>>,
}

impl Validator<'_> {
    fn node(&mut self, node: NodeId, value: &Value) -> Verdict {
        self.gave_up |= self.nesting == MAX_NESTING;
        if self.gave_up {
            return Err(too_deep());
        }
        self.nesting += 1;
        let verdict = self.schema.rules(node).iter().try_for_each(|rule| self.rule(rule, value));
        self.nesting -= 1;
        verdict
    }

    fn rule(&mut self, rule: &Rule, value: &Value) -> Verdict {
        match (rule, value) {
            (Rule::Items { prefix, rest }, Value::List(items)) => self.items(prefix, *rest, items),
            (Rule::Contains { item, min, max }, Value::List(items)) => {
                let count = items.iter().filter(|it| self.node(*item, it).is_ok()).count();
                within(count, *min, *max, "matching item")
            }
            (Rule::Fields(fields), Value::Record(record)) => self.fields(fields, record),
            (Rule::Names(node), Value::Record(record)) => self.names(*node, record),
            (Rule::Dependent { given, then }, _) if value.field(given).is_some() => {
                self.node(*then, value)
            }
            (Rule::Ref(node), _) => self.reference(*node, value),
            (Rule::AllOf(nodes), _) => nodes.iter().try_for_each(|node| self.node(*node, value)),
            (Rule::AnyOf(nodes), _) => self.alternatives(nodes, false, value),
            (Rule::OneOf(nodes), _) => self.alternatives(nodes, true, value),
            (Rule::Not(node), _) if self.node(*node, value).is_ok() => {
                Err(Mismatch::expected("a value that `not` does not rule out", value))
            }
            (Rule::If { test, then, otherwise }, _) => {
                let branch = if self.node(*test, value).is_ok() { then } else { otherwise };
                branch.map_or(Ok(()), |branch| self.node(branch, value))
            }
            _ => assertion(rule, value),
        }
    }

    fn reference(&mut self, node: NodeId, value: &Value) -> Verdict {
        let key = (node, core::ptr::from_ref(value));
        if let Some(verdict) = self.seen.get_or_insert_default().get(&key) {
            return verdict.clone();
        }
        let verdict = self.node(node, value);
        self.seen.get_or_insert_default().insert(key, verdict.clone());
        verdict
    }

    fn items(&mut self, prefix: &[NodeId], rest: Option<NodeId>, items: &List) -> Verdict {
        for (index, item) in items.iter().enumerate() {
            let Some(node) = prefix.get(index).copied().or(rest) else { break };
            self.node(node, item).map_err(|fault| fault.in_item(index))?;
        }
        Ok(())
    }

    fn fields(&mut self, fields: &Fields, record: &Record) -> Verdict {
        for (name, value) in record.iter() {
            for node in fields.governing(name) {
                self.node(node, value).map_err(|fault| fault.in_field(name))?;
            }
        }
        Ok(())
    }

    fn names(&mut self, node: NodeId, record: &Record) -> Verdict {
        // A name is a passing value whose address the next one takes, so no verdict is kept.
        let seen = self.seen.take();
        let verdict = record.iter().try_for_each(|(name, _)| {
            self.seen = None;
            let fault = |it: Mismatch| Mismatch::new(format!("as a name, {it}")).in_field(name);
            self.node(node, &name.clone().into()).map_err(fault)
        });
        self.seen = seen;
        verdict
    }

    fn alternatives(&mut self, nodes: &[NodeId], only_one: bool, value: &Value) -> Verdict {
        let (mut fits, mut faults) = (false, Vec::new());
        for node in nodes {
            match self.node(*node, value) {
                Ok(()) if !only_one => return Ok(()),
                Ok(()) if fits => {
                    return Err(Mismatch::new("more than one choice of `oneOf` fits"));
                }
                Ok(()) => fits = true,
                Err(fault) => faults.push(fault),
            }
        }
        if fits { Ok(()) } else { Err(Mismatch::of_choices(faults, value)) }
    }
}

impl Fields {
    /// The subschemas that a field of this name must fit.
    pub(super) fn governing(&self, name: &str) -> Vec<NodeId> {
        let matching = self.patterns.iter().filter(|(pattern, _)| pattern.is_match(name));
        let named = self.index.get(name).copied();
        let mut nodes: Vec<_> = named.into_iter().chain(matching.map(|(_, node)| *node)).collect();
        nodes.extend(self.others.filter(|_| nodes.is_empty()));
        nodes
    }
}

/// Checks a rule that has no subschema.
fn assertion(rule: &Rule, value: &Value) -> Verdict {
    let expected = |wanted: String| Err(Mismatch::expected(&wanted, value));
    match (rule, value) {
        (Rule::Never, _) => Err(Mismatch::new("nothing is allowed here")),
        (Rule::Kinds(kinds), _) if !kinds.iter().any(|kind| kind.includes(value)) => {
            Err(Mismatch::none_of(kinds.iter().map(|kind| kind.phrase().into()), value))
        }
        (Rule::Among(choices), _) if choices.position(value).is_none() => {
            Err(Mismatch::none_of(choices.iter().map(Value::to_json), value))
        }
        (Rule::Bound { side, strict, limit }, _) => {
            let relation = match (side, strict, value.order(limit)) {
                (_, _, None) | (_, false, Some(Ordering::Equal)) => return Ok(()),
                (_, _, Some(order)) if order == *side => return Ok(()),
                (Ordering::Greater, true, _) => "more than",
                (Ordering::Greater, false, _) => "at least",
                (_, true, _) => "less than",
                (_, false, _) => "at most",
            };
            expected(format!("{relation} {}", limit.brief()))
        }
        (Rule::MultipleOf(step), _) if is_multiple(value, step) == Some(false) => {
            expected(format!("a multiple of {}", step.brief()))
        }
        (Rule::Size { of: Kind::String, min, max }, Value::Str(text)) => {
            within(text.chars().count(), *min, *max, "character")
        }
        (Rule::Size { of: Kind::Array, min, max }, Value::List(items)) => {
            within(items.len(), *min, *max, "item")
        }
        (Rule::Size { of: Kind::Object, min, max }, Value::Record(fields)) => {
            within(fields.len(), *min, *max, "field")
        }
        (Rule::Pattern(pattern, regex), Value::Str(text)) if !regex.is_match(text) => {
            expected(format!("text that matches `{pattern}`"))
        }
        (Rule::Unique, Value::List(items)) => unique(items),
        (Rule::Required { given, names }, Value::Record(fields))
            if given.as_ref().is_none_or(|given| fields.get(given).is_some()) =>
        {
            let absent = names.iter().find(|name| fields.get(name).is_none());
            absent.map_or(Ok(()), |name| Err(Mismatch::missing(name)))
        }
        _ => Ok(()),
    }
}

fn within(count: usize, min: usize, max: usize, noun: &str) -> Verdict {
    let (relation, limit) = match count {
        _ if count < min => ("at least", min),
        _ if count > max => ("at most", max),
        _ => return Ok(()),
    };
    let plural = if limit == 1 { "" } else { "s" };
    Err(Mismatch::new(format!("expected {relation} {limit} {noun}{plural}, found {count}")))
}

/// Decides on the decimal digits, since in binary 0.3 is no multiple of 0.1.
fn is_multiple(value: &Value, step: &Value) -> Option<bool> {
    let ((digits, exponent), (step, step_exponent)) = (decimal(value)?, decimal(step)?);
    let shift = exponent - step_exponent;
    if shift >= 0 {
        return Some((0..shift).fold(digits % step, |rest, _| rest * 10 % step) == 0);
    }
    let step = 10_u128.checked_pow(shift.unsigned_abs()).and_then(|scale| scale.checked_mul(step));
    Some(step.map_or(digits, |step| digits % step) == 0)
}

/// A number's magnitude as digits and a power of ten.
fn decimal(number: &Value) -> Option<(u128, i32)> {
    number.as_f64()?;
    let text = number.to_json();
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = whole.chars().chain(fraction.chars()).filter_map(|c| c.to_digit(10));
    let digits = digits.fold(0, |sum, digit| sum * 10 + u128::from(digit));
    Some((digits, exponent.parse::<i32>().ok()? - fraction.len() as i32))
}

fn unique(items: &List) -> Verdict {
    let items = Choices::new(items.iter().cloned().collect());
    match (0..items.len()).find(|&at| items.position(&items[at]).is_some_and(|first| first < at)) {
        Some(at) => Err(Mismatch::new("this item repeats an earlier one").in_item(at)),
        None => Ok(()),
    }
}

fn too_deep() -> Mismatch {
    Mismatch::new("the value nests too deeply for its schema")
}
