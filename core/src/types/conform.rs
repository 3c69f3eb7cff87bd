//! Checking values against types.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Members, RecordType, Type};
use crate::schema::{Kind, Mismatch};
use crate::value::{List, Record, TOO_LARGE, Value};

/// How far a value may be changed to make it fit.
#[derive(Clone, Copy, PartialEq)]
enum Licence {
    None,
    /// A whole `Float` may become an `Int`.
    Numbers,
    /// Fields may be dropped too.
    Fields,
}

/// The value as it must be changed, or `None` if it fits as it is.
type Fitted = Result<Option<Value>, Mismatch>;

impl Type {
    /// Takes in a value from outside. `2.0` becomes an `Int` where the type asks for one. A record
    /// loses the fields that its type does not name, so that a model cannot slip one to a tool,
    /// and a null counts as absent in an optional field. `{}`, `Json(S)` and a type parameter keep
    /// every field.
    pub fn conform(&self, value: Value) -> Result<Value, Mismatch> {
        if !value.fits() {
            return Err(Mismatch::new(TOO_LARGE));
        }
        Ok(self.fit(&value, Licence::Fields)?.unwrap_or(value))
    }

    /// Whether the value has this type, just as it is.
    pub fn admits(&self, value: &Value) -> bool {
        self.fit(value, Licence::None).is_ok()
    }

    fn fit(&self, value: &Value, licence: Licence) -> Fitted {
        let keeping = if licence == Licence::None { licence } else { Licence::Numbers };
        match (self, value) {
            (Type::Noted(noted), _) => noted.ty.fit(value, licence),
            (Type::Parameter(parameter), _) => parameter.bound.fit(value, keeping),
            (Type::Json(json), _) => {
                json.schema.validate(value)?;
                json.shape.fit(value, keeping)
            }
            (Type::Union(members), _) => fit_union(members, value, licence),
            (Type::List(item), Value::List(items)) => {
                fit_items(core::iter::repeat(&**item), items, licence)
            }
            (Type::Tuple(types), Value::List(items)) if types.len() == items.len() => {
                fit_items(types.iter(), items, licence)
            }
            (Type::Record(ty), Value::Record(record)) => fit_record(ty, record, licence),
            (Type::Int, Value::Float(number))
                if licence != Licence::None && number % 1.0 == 0.0 =>
            {
                // Past this, the digits that were written may not be the ones that were read.
                // 2^53 may itself be 2^53 + 1 rounded, but JSON Schema counts it as an integer.
                let most = (1 << 53) - u64::from(licence == Licence::Fields);
                let exact = value.as_i64().filter(|whole| whole.unsigned_abs() <= most);
                let wanted = "an integer within 64 bits, with no point or exponent";
                Ok(Some(Value::Int(exact.ok_or_else(|| Mismatch::expected(wanted, value))?)))
            }
            // A host would get it as an integer type of its own, and not as a number.
            (Type::Float, Value::Int(whole))
                if licence == Licence::Fields
                    && whole.unsigned_abs() >= 1 << 53
                    && *whole as f64 as i128 == i128::from(*whole) =>
            {
                Ok(Some(Value::Float(*whole as f64)))
            }
            _ if self.is_leaf_for(value) => Ok(None),
            _ => Err(Mismatch::expected(&self.phrase(), value)),
        }
    }

    fn is_leaf_for(&self, value: &Value) -> bool {
        match (self, value) {
            (Type::Label(label), Value::Str(text)) => label == text,
            (Type::Float | Type::Any, Value::Float(number)) => number.is_finite(),
            (Type::Any, _) => !matches!(value, Value::Secret(_) | Value::Closure(_)),
            (Type::Unit, Value::Unit)
            | (Type::Bool, Value::Bool(_))
            | (Type::Int | Type::Float, Value::Int(_))
            | (Type::Str, Value::Str(_))
            | (Type::Secret, Value::Secret(_))
            | (Type::Function(_), Value::Closure(_))
            | (Type::Broken, _) => true,
            _ => false,
        }
    }

    /// The type in words that suit a model or a host, who see JSON and not the program.
    fn phrase(&self) -> String {
        let kind = match self {
            Type::Label(label) => return Value::Str(label.clone()).to_json(),
            Type::Tuple(items) => return format!("a list of {} items", items.len()),
            Type::Secret => return "a secret".into(),
            Type::Function(_) => return "a function".into(),
            Type::Any => return "data".into(),
            Type::Unit => Kind::Null,
            Type::Bool => Kind::Boolean,
            Type::Int => Kind::Integer,
            Type::Float => Kind::Number,
            Type::Str => Kind::String,
            Type::List(_) => Kind::Array,
            Type::Record(_) => Kind::Object,
            _ => return "no value".into(),
        };
        kind.phrase().into()
    }
}

fn fit_union(members: &Members, value: &Value, licence: Licence) -> Fitted {
    // Labels are settled first, so that no message is written for those that differ.
    if members.positions_for(value).any(|at| members[at].bare().is_leaf_for(value)) {
        return Ok(None);
    }
    let (mut changed, mut faults) = (Vec::new(), Vec::new());
    for at in members.positions_for(value) {
        match members[at].fit(value, licence) {
            Ok(None) => return Ok(None),
            Ok(Some(value)) => changed.push(value),
            Err(fault) => faults.push((at, fault)),
        }
    }
    // Of several members that fit, the one that drops least is taken.
    let fullest = changed.into_iter().rev().max_by_key(parts);
    fullest.map(Some).ok_or_else(|| {
        // The message weighs every member. None is tried twice, which nesting would multiply.
        let mut tried = faults.into_iter().peekable();
        let fault = |(at, member): (usize, &Type)| match tried.next_if(|tried| tried.0 == at) {
            Some((_, fault)) => Some(fault),
            None => member.fit(value, licence).err(),
        };
        Mismatch::of_choices(members.iter().enumerate().filter_map(fault).collect(), value)
    })
}

fn parts(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(parts).sum::<usize>() + 1,
        Value::Record(fields) => fields.iter().map(|(_, value)| parts(value)).sum::<usize>() + 1,
        _ => 1,
    }
}

fn fit_items<'a>(types: impl Iterator<Item = &'a Type>, items: &List, licence: Licence) -> Fitted {
    let mut rebuilt = None::<List>;
    for (index, (ty, item)) in types.zip(items.iter()).enumerate() {
        let changed = ty.fit(item, licence).map_err(|fault| fault.in_item(index))?;
        if changed.is_some() || rebuilt.is_some() {
            let list = rebuilt.get_or_insert_with(|| items.iter().take(index).cloned().collect());
            list.push(changed.unwrap_or_else(|| item.clone()));
        }
    }
    Ok(rebuilt.map(Value::List))
}

fn fit_record(ty: &RecordType, record: &Record, licence: Licence) -> Fitted {
    let may_drop = licence == Licence::Fields && !(ty.open && ty.fields.is_empty());
    let mut rebuilt = None::<Vec<_>>;
    for (index, (name, value)) in record.iter().enumerate() {
        let field = ty.field(name);
        let fitted = match field {
            Some(field) => field.ty.fit(value, licence),
            None if ty.open && !may_drop => Ok(None),
            None => Err(Mismatch::new("nothing is allowed here")),
        };
        let droppable = may_drop && field.is_none_or(|it| it.optional && *value == Value::Unit);
        let kept = match fitted {
            Ok(None) if rebuilt.is_none() => continue,
            Ok(changed) => Some(changed.unwrap_or_else(|| value.clone())),
            Err(_) if droppable => None,
            Err(fault) => return Err(fault.in_field(name)),
        };
        let earlier = record.iter().take(index).map(|(name, value)| (name.clone(), value.clone()));
        let fields = rebuilt.get_or_insert_with(|| earlier.collect());
        fields.extend(kept.map(|value| (name.clone(), value)));
    }
    match ty.fields.iter().find(|field| !field.optional && record.get(&field.name).is_none()) {
        Some(absent) => Err(Mismatch::missing(&absent.name)),
        None => Ok(rebuilt.map(|fields| Value::Record(fields.into_iter().collect()))),
    }
}
