//! Values made from types, for the mock.

use super::Type;
use crate::schema::Sampler;
use crate::value::Value;

impl Type {
    /// A plausible value of the type, the same for a seed on every platform. It is `()` for a type
    /// that has no data, and may not fit a schema that few values do.
    pub fn sample(&self, seed: u64) -> Value {
        self.draw(&mut Sampler::new(seed), "")
    }

    /// `hint` is the name of the field that the value is for.
    fn draw(&self, sampler: &mut Sampler, hint: &str) -> Value {
        sampler.nested(|sampler| match self.bare() {
            Type::Bool => Value::Bool(sampler.below(2) == 0),
            Type::Int => Value::Int(1 + sampler.below(10) as i64),
            Type::Float => Value::Float(sampler.below(101) as f64 / 100.0),
            Type::Str | Type::Any => sampler.text(hint).as_str().into(),
            Type::Label(label) => label.clone().into(),
            Type::List(item) if *item.bare() == Type::Never => Value::from_iter([]),
            Type::List(item) => (0..sampler.length()).map(|_| item.draw(sampler, hint)).collect(),
            Type::Tuple(items) => items.iter().map(|item| item.draw(sampler, "")).collect(),
            Type::Record(record) => Value::record(record.fields.iter().filter_map(|field| {
                let present = !field.optional || field.ty != Type::Never && sampler.wants_more();
                present.then(|| (field.name.as_str(), field.ty.draw(sampler, &field.name)))
            })),
            Type::Union(members) => members[sampler.below(members.len())].draw(sampler, hint),
            Type::Json(json) => {
                let value = sampler.fitting(&json.schema, hint);
                self.conform(value.clone()).unwrap_or(value)
            }
            _ => Value::Unit,
        })
    }
}
