//! From a schema's JSON to its rules.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::cmp::Ordering;

use hashbrown::HashMap;

use super::{Choices, Fields, Kind, NodeId, Rule, Schema, SchemaError, pointer};
use crate::regex::Regex;
use crate::value::{Record, Text, Value};

/// Keywords that demand nothing of a value, or only through the keyword that they accompany.
const PASSIVE: &str = "$comment $defs definitions $anchor title description default examples \
    example deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema \
    discriminator enumNames enumDescriptions markdownDescription externalDocs propertyOrdering \
    then else minContains maxContains additionalItems";

/// How many subschemas in a row may apply to one value, through `$ref`, `allOf` and the like.
const MAX_CHAIN: usize = 64;

type Compiled<T> = Result<T, SchemaError>;

impl Schema {
    /// Compiles a schema.
    pub fn new(source: &Value) -> Result<Schema, SchemaError> {
        let dialect = source.field("$schema").and_then(Value::as_str).unwrap_or_default();
        let mut compiler = Compiler {
            root: source,
            ref_stands_alone: dialect.contains("/draft-0"),
            places: vec![(String::new(), source)],
            known: [(String::new(), 0)].into_iter().collect(),
            references: HashMap::new(),
            current: 0,
        };
        // Subschemas wait their turn in a queue, so a long chain of references needs no stack.
        let mut nodes = Vec::new();
        while let Some((_, schema)) = compiler.places.get(nodes.len()) {
            compiler.current = nodes.len();
            nodes.push(compiler.node(schema)?);
        }
        let mut chains = vec![None; nodes.len()];
        for node in 0..nodes.len() {
            compiler.current = node;
            if chain(&nodes, node, MAX_CHAIN, &mut chains).is_none() {
                let problem = format!("leads back to itself, or through over {MAX_CHAIN} schemas");
                return Err(compiler.error("$ref", &problem));
            }
        }
        Ok(Schema {
            source: source.clone(),
            nodes: nodes.into(),
            references: compiler.references.into(),
        })
    }
}

struct Compiler<'a> {
    root: &'a Value,
    /// Before draft 2019-09, the keywords beside a `$ref` have no meaning.
    ref_stands_alone: bool,
    /// Each subschema, with its JSON Pointer.
    places: Vec<(String, &'a Value)>,
    known: HashMap<String, NodeId>,
    references: HashMap<String, String>,
    current: NodeId,
}

impl<'a> Compiler<'a> {
    fn node(&mut self, schema: &'a Value) -> Compiled<Vec<Rule>> {
        let keywords = match schema {
            Value::Bool(true) => return Ok(Vec::new()),
            Value::Bool(false) => return Ok(vec![Rule::Never]),
            Value::Record(keywords) => keywords,
            _ => return Err(self.error("", "must be a record or a boolean")),
        };
        if let Some(target) = keywords.get("$ref").filter(|_| self.ref_stands_alone) {
            return Ok(vec![Rule::Ref(self.reference(target)?)]);
        }
        let mut rules = Vec::new();
        for (keyword, value) in keywords.iter() {
            match keyword.as_str() {
                "dependentRequired" | "dependentSchemas" | "dependencies" => {
                    self.dependencies(keyword, value, &mut rules)?;
                }
                "properties" | "patternProperties" | "additionalProperties" => {}
                "items" | "prefixItems" => {}
                _ => rules.extend(self.rule(keyword, value, keywords)?),
            }
        }
        rules.extend(self.items(keywords)?);
        rules.extend(self.fields(keywords)?);
        Ok(rules)
    }

    fn rule(&mut self, key: &str, value: &'a Value, all: &'a Record) -> Compiled<Option<Rule>> {
        let bound = |side, strict| match value.as_f64() {
            Some(_) => Ok(Rule::Bound { side, strict, limit: value.clone() }),
            None => Err(self.error(key, "must be a number")),
        };
        let size = |of| {
            let count = self.count(key, value)?;
            let (min, max) = if key.starts_with("min") { (count, usize::MAX) } else { (0, count) };
            Ok(Rule::Size { of, min, max })
        };
        Ok(Some(match key {
            "type" => Rule::Kinds(self.kinds(value)?),
            "const" => Rule::Among(Choices::new(vec![value.clone()])),
            "enum" => Rule::Among(Choices::new(self.list(key, value)?.cloned().collect())),
            "minimum" => bound(Ordering::Greater, false)?,
            "maximum" => bound(Ordering::Less, false)?,
            "exclusiveMinimum" => bound(Ordering::Greater, true)?,
            "exclusiveMaximum" => bound(Ordering::Less, true)?,
            "multipleOf" if value.as_f64() > Some(0.0) => Rule::MultipleOf(value.clone()),
            "multipleOf" => return Err(self.error(key, "must be a number above 0")),
            "minLength" | "maxLength" => size(Kind::String)?,
            "minItems" | "maxItems" => size(Kind::Array)?,
            "minProperties" | "maxProperties" => size(Kind::Object)?,
            "pattern" => {
                let pattern = self.text(key, value)?;
                Rule::Pattern(pattern.into(), self.regex(key, pattern)?)
            }
            "format" => Rule::Format(self.text(key, value)?.into()),
            "uniqueItems" => match value {
                Value::Bool(unique) => return Ok(unique.then_some(Rule::Unique)),
                _ => return Err(self.error(key, "must be a boolean")),
            },
            "contains" => {
                let count = |key, or| all.get(key).map_or(Ok(or), |count| self.count(key, count));
                let (min, max) = (count("minContains", 1)?, count("maxContains", usize::MAX)?);
                Rule::Contains { item: self.child(&[key], value), min, max }
            }
            "required" => Rule::Required { given: None, names: self.names(key, value)? },
            "propertyNames" => Rule::Names(self.child(&[key], value)),
            "$ref" => Rule::Ref(self.reference(value)?),
            "allOf" => Rule::AllOf(self.children(key, value)?),
            "anyOf" => Rule::AnyOf(self.children(key, value)?),
            "oneOf" => Rule::OneOf(self.children(key, value)?),
            "not" => Rule::Not(self.child(&[key], value)),
            "if" => Rule::If {
                test: self.child(&[key], value),
                then: self.optional("then", all),
                otherwise: self.optional("else", all),
            },
            "$id" if self.current == 0 => return Ok(None),
            "$id" => return Err(self.error(key, "is supported only at the top of a schema")),
            "$schema" if self.text(key, value)?.contains("//json-schema.org/") => return Ok(None),
            "$schema" => return Err(self.error(key, "names an unknown dialect")),
            _ if key.starts_with("x-") || PASSIVE.split(' ').any(|it| it == key) => {
                return Ok(None);
            }
            _ => return Err(self.error(key, "is not supported")),
        }))
    }

    fn items(&mut self, all: &'a Record) -> Compiled<Option<Rule>> {
        let listed = all.get("items").and_then(Value::as_list).is_some();
        if listed && all.get("prefixItems").is_some() {
            return Err(self.error("items", "must be one schema beside `prefixItems`"));
        }
        let (prefix, rest) =
            if listed { ("items", "additionalItems") } else { ("prefixItems", "items") };
        let prefix = all.get(prefix).map_or(Ok(Vec::new()), |it| self.children(prefix, it))?;
        let rest = self.optional(rest, all);
        Ok((!prefix.is_empty() || rest.is_some()).then_some(Rule::Items { prefix, rest }))
    }

    fn fields(&mut self, all: &'a Record) -> Compiled<Option<Rule>> {
        let named = self.members("properties", all)?;
        let mut patterns = Vec::new();
        for (pattern, node) in self.members("patternProperties", all)? {
            patterns.push((self.regex("patternProperties", &pattern)?, node));
        }
        let others = self.optional("additionalProperties", all);
        if named.is_empty() && patterns.is_empty() && others.is_none() {
            return Ok(None);
        }
        let index = named.iter().cloned().collect();
        Ok(Some(Rule::Fields(Fields { named, index, patterns, others })))
    }

    fn dependencies(&mut self, key: &str, value: &'a Value, rules: &mut Vec<Rule>) -> Compiled<()> {
        for (given, demand) in self.record(key, value)?.iter() {
            rules.push(if demand.as_list().is_some() {
                Rule::Required { given: Some(given.clone()), names: self.names(key, demand)? }
            } else {
                Rule::Dependent { given: given.clone(), then: self.child(&[key, given], demand) }
            });
        }
        Ok(())
    }

    fn reference(&mut self, value: &'a Value) -> Compiled<NodeId> {
        let uri = self.text("$ref", value)?;
        let (document, fragment) = uri.split_once('#').unwrap_or((uri, ""));
        let id = self.root.field("$id").and_then(Value::as_str).unwrap_or_default();
        if !document.is_empty() && document != id.trim_end_matches('#') {
            return Err(self.error("$ref", &format!("leaves this schema, for `{uri}`")));
        }
        let missing = || self.error("$ref", &format!("points to nothing: `{uri}`"));
        let pointer = pointer::of_fragment(self.root, fragment).ok_or_else(missing)?;
        let mut target = self.root;
        for step in pointer.split('/').skip(1) {
            target = pointer::follow(target, step).ok_or_else(missing)?;
            if target.field("$id").and_then(Value::as_str).is_some() {
                return Err(self.error("$id", "is supported only at the top of a schema"));
            }
        }
        self.references.insert(self.places[self.current].0.clone(), pointer.clone());
        Ok(self.place(pointer, target))
    }

    fn place(&mut self, pointer: String, schema: &'a Value) -> NodeId {
        *self.known.entry(pointer).or_insert_with_key(|pointer| {
            self.places.push((pointer.clone(), schema));
            self.places.len() - 1
        })
    }

    fn child(&mut self, steps: &[&str], schema: &'a Value) -> NodeId {
        let mut pointer = self.places[self.current].0.clone();
        pointer.extend(steps.iter().map(|name| pointer::step(name)));
        self.place(pointer, schema)
    }

    fn optional(&mut self, key: &str, all: &'a Record) -> Option<NodeId> {
        all.get(key).map(|schema| self.child(&[key], schema))
    }

    fn children(&mut self, key: &str, value: &'a Value) -> Compiled<Vec<NodeId>> {
        let schemas = self.list(key, value)?.enumerate();
        Ok(schemas.map(|(index, schema)| self.child(&[key, &index.to_string()], schema)).collect())
    }

    fn members(&mut self, key: &str, all: &'a Record) -> Compiled<Vec<(Text, NodeId)>> {
        let Some(members) = all.get(key) else { return Ok(Vec::new()) };
        let members = self.record(key, members)?.iter();
        Ok(members.map(|(name, schema)| (name.clone(), self.child(&[key, name], schema))).collect())
    }

    fn kinds(&self, value: &'a Value) -> Compiled<Vec<Kind>> {
        let kind = |name: &Value| {
            let unknown = || self.error("type", &format!("has no choice {}", name.brief()));
            name.as_str().and_then(Kind::named).ok_or_else(unknown)
        };
        match value {
            Value::List(names) => names.iter().map(kind).collect(),
            name => Ok(vec![kind(name)?]),
        }
    }

    fn names(&self, key: &str, value: &'a Value) -> Compiled<Vec<Text>> {
        let names = self.list(key, value)?.map(|name| name.as_str().map(Text::from));
        names.collect::<Option<_>>().ok_or_else(|| self.error(key, "must list strings"))
    }

    fn list(
        &self,
        key: &str,
        value: &'a Value,
    ) -> Compiled<impl Iterator<Item = &'a Value> + use<'a>> {
        value.as_list().map(|list| list.iter()).ok_or_else(|| self.error(key, "must be a list"))
    }

    fn record(&self, key: &str, value: &'a Value) -> Compiled<&'a Record> {
        if let Value::Record(it) = value {
            Ok(it)
        } else {
            Err(self.error(key, "must be a record"))
        }
    }

    fn text(&self, key: &str, value: &'a Value) -> Compiled<&'a str> {
        value.as_str().ok_or_else(|| self.error(key, "must be a string"))
    }

    fn count(&self, key: &str, value: &Value) -> Compiled<usize> {
        let count = value.as_f64().filter(|count| *count >= 0.0 && Kind::Integer.includes(value));
        count.map(|count| count as usize).ok_or_else(|| self.error(key, "must be a whole number"))
    }

    fn regex(&self, key: &str, pattern: &str) -> Compiled<Regex> {
        Regex::new(pattern).map_err(|why| self.error(key, &format!("is refused: {why}")))
    }

    fn error(&self, keyword: &str, problem: &str) -> SchemaError {
        let pointer = self.places[self.current].0.clone();
        SchemaError { keyword: keyword.into(), pointer, problem: problem.into() }
    }
}

/// The longest run of subschemas that a node applies to the same value, if it is within `room`.
fn chain(
    nodes: &[Vec<Rule>],
    node: NodeId,
    room: usize,
    known: &mut [Option<usize>],
) -> Option<usize> {
    if let Some(length) = known[node] {
        return (length <= room).then_some(length);
    }
    let mut length = 0;
    for rule in &nodes[node] {
        let next = match rule {
            Rule::Ref(next) | Rule::Not(next) | Rule::Dependent { then: next, .. } => vec![*next],
            Rule::AllOf(next) | Rule::AnyOf(next) | Rule::OneOf(next) => next.clone(),
            Rule::If { test, then, otherwise } => {
                [Some(*test), *then, *otherwise].into_iter().flatten().collect()
            }
            _ => continue,
        };
        for next in next {
            length = length.max(1 + chain(nodes, next, room.checked_sub(1)?, known)?);
        }
    }
    known[node] = Some(length);
    Some(length)
}
