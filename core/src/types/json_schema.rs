//! Types as JSON Schema, and schemas as types.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{Field, RecordType, Type};
use crate::schema::{Kind, NodeId, Rule, Schema, SchemaError, pointer_step};
use crate::value::{Text, Value};

/// How many subschemas a shape is read from, and how deep. Beyond that it is `Any`.
const MAX_PARTS: u32 = 5000;
const MAX_NESTING: usize = 32;

impl Type {
    /// The schema that a model or a host is given. A record allows no other fields, since
    /// [`conform`](Self::conform) would drop them.
    pub fn to_schema(&self) -> Value {
        self.schema_at("")
    }

    /// The type of the values that a schema accepts: their structure, under the schema itself
    /// unless the structure says it all.
    pub fn from_schema(source: &Value) -> Result<Type, SchemaError> {
        let schema = Schema::new(source)?;
        let shape = Shapes { schema: &schema, within: Vec::new(), parts: MAX_PARTS }.of(0);
        // A bare record type lets other fields by, where its schema refuses them.
        if !holds_record(&shape) && shape.to_schema() == *source {
            return Ok(shape);
        }
        Ok(Type::constrained(shape, Arc::new(schema)))
    }

    /// The schema as it must read at this JSON Pointer of a larger one.
    fn schema_at(&self, pointer: &str) -> Value {
        let typed = |name: &str| ("type", Value::from(name));
        let under = |step: &str, ty: &Type| ty.schema_at(&format!("{pointer}/{step}"));
        let each = |keyword: &str, types: &[Type]| -> Value {
            types.iter().enumerate().map(|(at, ty)| under(&format!("{keyword}/{at}"), ty)).collect()
        };
        match self.bare() {
            Type::Json(json) => json.schema.embedded_at(pointer),
            Type::Any | Type::Broken => Value::record([]),
            Type::Unit => Value::record([typed("null")]),
            Type::Bool => Value::record([typed("boolean")]),
            Type::Int => Value::record([typed("integer")]),
            Type::Float => Value::record([typed("number")]),
            Type::Str | Type::Secret => Value::record([typed("string")]),
            Type::List(item) => Value::record([typed("array"), ("items", under("items", item))]),
            Type::Tuple(items) => Value::record([
                typed("array"),
                ("prefixItems", each("prefixItems", items)),
                ("minItems", Value::Int(items.len() as i64)),
                ("maxItems", Value::Int(items.len() as i64)),
            ]),
            Type::Record(record) => record_schema(record, pointer),
            Type::Label(label) => {
                Value::record([typed("string"), ("enum", Value::from_iter([label.clone().into()]))])
            }
            Type::Union(members) => match members.iter().map(label).collect::<Option<Value>>() {
                Some(labels) => Value::record([typed("string"), ("enum", labels)]),
                None => Value::record([("anyOf", each("anyOf", members))]),
            },
            _ => Value::record([("not", Value::record([]))]),
        }
    }
}

fn record_schema(record: &RecordType, pointer: &str) -> Value {
    let properties = record.fields.iter().map(|Field { name, ty, .. }| {
        (name.as_str(), ty.schema_at(&format!("{pointer}/properties{}", pointer_step(name))))
    });
    let required = record.fields.iter().filter(|field| !field.optional);
    Value::record([
        ("type", "object".into()),
        ("properties", Value::record(properties)),
        ("required", required.map(|field| field.name.clone().into()).collect()),
        ("additionalProperties", (record.open && record.fields.is_empty()).into()),
    ])
}

fn label(ty: &Type) -> Option<Value> {
    if let Type::Label(label) = ty.bare() { Some(label.clone().into()) } else { None }
}

fn holds_record(ty: &Type) -> bool {
    match ty {
        Type::List(item) => holds_record(item),
        Type::Tuple(types) => types.iter().any(holds_record),
        Type::Union(types) => types.iter().any(holds_record),
        other => matches!(other, Type::Record(_)),
    }
}

/// Reads off a structural type that has at least the values that a schema accepts.
struct Shapes<'a> {
    schema: &'a Schema,
    /// The subschemas being read. Types are not recursive, so meeting one again gives `Any`.
    within: Vec<NodeId>,
    parts: u32,
}

impl Shapes<'_> {
    fn of(&mut self, node: NodeId) -> Type {
        if self.parts == 0 || self.within.len() == MAX_NESTING || self.within.contains(&node) {
            return Type::Any;
        }
        self.parts -= 1;
        self.within.push(node);
        let rules = self.schema.rules(node);
        let shape = rules.iter().fold(Type::Any, |shape, rule| {
            let demand = match rule {
                Rule::Never => Type::Never,
                Rule::Kinds(kinds) => Type::union(kinds.iter().map(|it| self.kind(*it, rules))),
                Rule::Among(values) => Type::union(values.iter().map(shape_of)),
                Rule::Ref(node) => self.of(*node),
                Rule::AllOf(nodes) => nodes.iter().fold(Type::Any, |a, b| meet(&a, &self.of(*b))),
                Rule::AnyOf(nodes) | Rule::OneOf(nodes) => {
                    Type::union(nodes.iter().map(|node| self.of(*node)))
                }
                _ => Type::Any,
            };
            meet(&shape, &demand)
        });
        self.within.pop();
        shape
    }

    fn kind(&mut self, kind: Kind, rules: &[Rule]) -> Type {
        match kind {
            Kind::Null => Type::Unit,
            Kind::Boolean => Type::Bool,
            Kind::Integer => Type::Int,
            Kind::Number => Type::Float,
            Kind::String => Type::Str,
            Kind::Array => self.array(rules),
            Kind::Object => self.object(rules),
        }
    }

    fn array(&mut self, rules: &[Rule]) -> Type {
        let (mut front, mut back) = (Vec::new(), Type::Any);
        for rule in rules {
            if let Rule::Items { prefix, rest } = rule {
                front.extend(prefix.iter().map(|node| self.of(*node)));
                back = rest.map_or(Type::Any, |node| self.of(node));
            }
        }
        let (least, most) = Kind::Array.sizes(rules);
        if most <= front.len() {
            back = Type::Never;
        }
        if back == Type::Never && front.len() >= 2 && least >= front.len() {
            return Type::tuple(front);
        }
        Type::list(Type::union(front.into_iter().chain([back])))
    }

    fn object(&mut self, rules: &[Rule]) -> Type {
        let (mut named, mut required) = (Vec::new(), Vec::new());
        for rule in rules {
            match rule {
                Rule::Fields(fields) => named.extend(fields.named.iter().map(|(name, node)| {
                    Field { name: name.clone(), optional: true, ty: self.of(*node) }
                })),
                Rule::Required { given: None, names } => required.extend(names.iter().cloned()),
                _ => {}
            }
        }
        let mut seen = hashbrown::HashSet::<Text>::new();
        required.retain(|name| seen.insert(name.clone()));
        let required = required.into_iter().map(|name| Field::required(name, Type::Any));
        meet(&Type::record(named, true), &Type::record(required, true))
    }
}

fn shape_of(value: &Value) -> Type {
    match value {
        Value::Unit => Type::Unit,
        Value::Bool(_) => Type::Bool,
        Value::Int(_) | Value::Float(_) if value.as_i64().is_some() => Type::Int,
        Value::Float(_) => Type::Float,
        Value::Str(text) => Type::Label(text.clone()),
        Value::List(_) => Type::list(Type::Any),
        _ => Type::record([], true),
    }
}

/// A type that has at least the values that both have.
fn meet(a: &Type, b: &Type) -> Type {
    match (a, b) {
        (Type::Any, only) | (only, Type::Any) => only.clone(),
        (Type::Record(a), Type::Record(b)) => {
            let shared = a.fields.iter().map(|field| match b.field(&field.name) {
                Some(other) => Field {
                    name: field.name.clone(),
                    optional: field.optional && other.optional,
                    ty: meet(&field.ty, &other.ty),
                },
                None => field.clone(),
            });
            let others = b.fields.iter().filter(|field| a.field(&field.name).is_none());
            Type::record(shared.chain(others.cloned()), true)
        }
        (record @ Type::Record(_), Type::Union(members))
        | (Type::Union(members), record @ Type::Record(_))
            if a.size().saturating_mul(b.size()) < MAX_PARTS =>
        {
            Type::union(members.iter().map(|member| meet(record, member)))
        }
        _ if b.is_subtype(a) => b.clone(),
        _ => a.clone(),
    }
}
