//! Plausible values for the mock: scalars that suit a field's name, and values that fit a schema.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::cmp::Ordering;

use fastrand::Rng;

use super::{Kind, NodeId, Rule, Schema};
use crate::value::{MAX_DEPTH, Text, Value};

/// How many values are made for one subschema before the last is given, fitting or not.
const ATTEMPTS: u32 = 24;
/// Below this depth, lists are as short as they may be and optional fields are left out.
const LUSH_DEPTH: u32 = 4;

const SENTENCES: [&str; 8] = [
    "The order shipped on Tuesday.",
    "Restart the router, then try again.",
    "Two sources agree on the main point.",
    "The invoice was charged twice.",
    "Sales rose in the third quarter.",
    "The draft needs a clearer opening.",
    "No further action is needed.",
    "The tests pass after the change.",
];
const WORDS: [&str; 8] = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron"];

/// A seeded source of values.
pub(crate) struct Sampler {
    rng: Rng,
    /// How many more values may be made. It stops a schema that nothing fits.
    fuel: u32,
    depth: u32,
}

impl Sampler {
    pub fn new(seed: u64) -> Sampler {
        Sampler { rng: Rng::with_seed(seed), fuel: 20_000, depth: 0 }
    }

    /// A number below `count`. It is drawn as 32 bits, so that every platform draws the same.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.u32(..count.clamp(1, u32::MAX as usize) as u32) as usize
    }

    /// Whether to put in something that could be left out.
    pub fn wants_more(&mut self) -> bool {
        self.depth <= LUSH_DEPTH && self.below(4) > 0
    }

    /// Makes a part of a value, one level down.
    pub fn nested(&mut self, make: impl FnOnce(&mut Sampler) -> Value) -> Value {
        if self.fuel == 0 || self.depth == MAX_DEPTH {
            return Value::Unit;
        }
        self.fuel -= 1;
        self.depth += 1;
        let value = make(self);
        self.depth -= 1;
        value
    }

    /// How long a list should be.
    pub fn length(&mut self) -> usize {
        if self.depth <= LUSH_DEPTH { 1 + self.below(3) } else { 0 }
    }

    /// A string that suits a field's name or a `format`.
    pub fn text(&mut self, hint: &str) -> String {
        let (word, number) = (WORDS[self.below(WORDS.len())], self.below(9000) + 1000);
        let date = format!("2025-{:02}-{:02}", 1 + number % 12, 1 + number % 28);
        let hint = hint.to_ascii_lowercase();
        match hint.rsplit(['_', ' ']).next().unwrap_or_default() {
            "email" | "to" | "from" | "sender" | "recipient" => format!("{word}@example.com"),
            "url" | "uri" | "link" | "uri-reference" => format!("https://example.com/{word}"),
            "hostname" | "host" => format!("{word}.example.com"),
            "ipv4" => format!("192.0.2.{}", number % 255),
            "ipv6" => format!("2001:db8::{number}"),
            "path" | "file" | "filename" => format!("notes/{word}.txt"),
            "date" => date,
            "date-time" | "timestamp" | "at" => format!("{date}T09:30:00Z"),
            "time" => "09:30:00Z".into(),
            "uuid" => format!("0000{number}-0000-4000-8000-00000000{number}"),
            "id" | "key" | "code" | "order" => format!("{word}-{number}"),
            "name" | "tag" | "tags" | "label" | "topic" | "keywords" | "title" => word.into(),
            _ => SENTENCES[self.below(SENTENCES.len())].into(),
        }
    }

    /// A value that fits the schema, if a short search finds one.
    pub fn fitting(&mut self, schema: &Schema, hint: &str) -> Value {
        self.search(schema, &[0], hint)
    }

    fn search(&mut self, schema: &Schema, nodes: &[NodeId], hint: &str) -> Value {
        let mut value = Value::Unit;
        for attempt in 0..ATTEMPTS {
            value = self.nested(|it| it.attempt(schema, nodes, hint, attempt));
            if self.fuel == 0 || nodes.iter().all(|it| schema.validate_at(*it, &value).is_ok()) {
                break;
            }
        }
        value
    }

    fn attempt(&mut self, schema: &Schema, nodes: &[NodeId], hint: &str, attempt: u32) -> Value {
        let rules = self.gather(schema, nodes);
        let mut kinds = None::<Vec<Kind>>;
        for rule in &rules {
            match rule {
                Rule::Among(choices) => return self.pick(choices).cloned().unwrap_or_default(),
                Rule::Kinds(these) if kinds.is_none() || self.below(2) == 0 => {
                    kinds = Some(these.clone());
                }
                _ => {}
            }
        }
        let kinds = kinds.unwrap_or_else(|| match rules.iter().find_map(|rule| subject(rule)) {
            Some(kind) if attempt < ATTEMPTS / 2 => vec![kind],
            None if attempt == 0 => vec![Kind::String],
            _ => Kind::NAMED.map(|row| row.0).into(),
        });
        match self.pick(&kinds).copied().unwrap_or(Kind::Null) {
            Kind::Null => Value::Unit,
            Kind::Boolean => Value::Bool(self.below(2) == 0),
            kind @ (Kind::Integer | Kind::Number) => self.number(&rules, kind),
            Kind::String => self.string(&rules, hint, attempt).as_str().into(),
            Kind::Array => self.array(schema, &rules, hint),
            Kind::Object => self.object(schema, &rules),
        }
    }

    /// The rules that apply along one choice of alternatives.
    fn gather<'a>(&mut self, schema: &'a Schema, nodes: &[NodeId]) -> Vec<&'a Rule> {
        let (mut pending, mut rules) = (nodes.to_vec(), Vec::new());
        while let Some(node) = pending.pop().filter(|_| rules.len() < 200) {
            for rule in schema.rules(node) {
                match rule {
                    Rule::Ref(node) => pending.push(*node),
                    Rule::AllOf(nodes) => pending.extend(nodes),
                    Rule::AnyOf(nodes) | Rule::OneOf(nodes) => pending.extend(self.pick(nodes)),
                    Rule::If { test, then, .. } if self.below(2) == 0 => {
                        pending.extend(then.iter().chain([test]));
                    }
                    Rule::If { otherwise, .. } => pending.extend(otherwise),
                    _ => {}
                }
                rules.push(rule);
            }
        }
        rules
    }

    fn number(&mut self, rules: &[&Rule], kind: Kind) -> Value {
        let (mut low, mut high, mut step) = (f64::MIN, f64::MAX, None);
        for rule in rules {
            match rule {
                Rule::Bound { side: Ordering::Greater, limit, .. } => {
                    low = low.max(limit.as_f64().unwrap_or(low));
                }
                Rule::Bound { limit, .. } => high = high.min(limit.as_f64().unwrap_or(high)),
                Rule::MultipleOf(of) => step = of.as_f64(),
                _ => {}
            }
        }
        // The range is narrowed to small positive numbers, where it has any.
        let reach = 100.0 * step.unwrap_or(1.0).max(1.0);
        let low = low.max(if high > 0.0 { 0.0 } else { high - reach });
        let number = low + (high - low).min(reach) * self.below(101) as f64 / 100.0;
        let step =
            step.unwrap_or(if kind == Kind::Integer { 1.0 } else { (high - low).min(1.0) / 100.0 });
        let rounded = if step > 0.0 { number - number % step } else { number };
        // Twelve digits drop the noise of binary arithmetic.
        let tidy = serde_json::from_str(&format!("{rounded:.12e}")).ok();
        let tidy = tidy.filter(|_| rounded % 1.0 != 0.0);
        let number = Value::Float(tidy.unwrap_or(rounded));
        number.as_i64().map_or(number, Value::Int)
    }

    fn string(&mut self, rules: &[&Rule], hint: &str, attempt: u32) -> String {
        let (min, max) = size(rules, Kind::String);
        let format = rules.iter().find_map(|rule| match rule {
            Rule::Format(format) => Some(format.as_str()),
            _ => None,
        });
        for rule in rules.iter().filter(|_| attempt > 0) {
            if let Rule::Pattern(_, regex) = rule {
                return regex.example(&mut self.rng, 2 + attempt + min as u32);
            }
        }
        let mut text = self.text(format.unwrap_or(hint));
        while text.len() < min {
            text += " ";
            text += &self.text("");
        }
        text.truncate(max);
        self.fuel = self.fuel.saturating_sub(text.len() as u32 / 100);
        text
    }

    fn array(&mut self, schema: &Schema, rules: &[&Rule], hint: &str) -> Value {
        let (min, max) = size(rules, Kind::Array);
        let wanted = rules.iter().map(|rule| match rule {
            Rule::Items { prefix, .. } if !prefix.is_empty() => Some(prefix.len()),
            Rule::Contains { min, .. } => Some(*min.min(&1000)),
            _ => None,
        });
        let length = wanted.flatten().max().unwrap_or_else(|| self.length()).max(min).min(max);
        let mut items = Vec::new();
        for index in 0..length {
            let nodes = rules.iter().filter_map(|rule| match rule {
                Rule::Items { prefix, rest } => prefix.get(index).copied().or(*rest),
                Rule::Contains { item, min, .. } if index < *min => Some(*item),
                _ => None,
            });
            let nodes: Vec<_> = nodes.collect();
            let unique = rules.iter().any(|rule| matches!(rule, Rule::Unique));
            // Keys vary more than sentences do.
            let hints = (0..ATTEMPTS).map(|attempt| if attempt < 4 { hint } else { "key" });
            let mut candidates = hints.map(|hint| self.search(schema, &nodes, hint));
            let item = candidates.find(|item| !unique || !items.contains(item));
            items.extend(item);
            if self.fuel == 0 {
                break;
            }
        }
        items.into_iter().collect()
    }

    fn object(&mut self, schema: &Schema, rules: &[&Rule]) -> Value {
        let mut names = Vec::<Text>::new();
        let required = rules.iter().flat_map(|rule| match rule {
            Rule::Required { names, .. } => names.as_slice(),
            _ => &[],
        });
        let tables = rules.iter().filter_map(|rule| match rule {
            Rule::Fields(fields) => Some(fields),
            _ => None,
        });
        for (name, _) in tables.clone().flat_map(|fields| &fields.named) {
            if required.clone().any(|it| it == name) || self.wants_more() {
                names.push(name.clone());
            }
        }
        names.extend(required.cloned());
        let wanted = size(rules, Kind::Object).0.saturating_sub(names.len());
        names.extend((0..wanted).map(|_| Text::from(self.text("key"))));
        let fields = names.into_iter().map(|name| {
            let nodes: Vec<_> = tables.clone().flat_map(|fields| fields.governing(&name)).collect();
            let value = self.search(schema, &nodes, &name);
            (name, value)
        });
        Value::Record(fields.collect())
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len()))
    }
}

/// The kind of value that a rule is about.
fn subject(rule: &Rule) -> Option<Kind> {
    match rule {
        Rule::Bound { .. } | Rule::MultipleOf(_) => Some(Kind::Number),
        Rule::Size { of, .. } => Some(*of),
        Rule::Items { .. } | Rule::Contains { .. } => Some(Kind::Array),
        Rule::Fields(_) | Rule::Required { .. } => Some(Kind::Object),
        _ => None,
    }
}

/// The least and the greatest size allowed. The least is cut to what is cheap to make.
fn size(rules: &[&Rule], kind: Kind) -> (usize, usize) {
    let (least, most) = kind.sizes(rules.iter().copied());
    (least.min(10_000), most)
}
