//! Structural subtyping.
//!
//! An open record stands for one whose other fields are `Any`. So it never gains an optional
//! field, which a dropped field could contradict, and it never drops a `Secret`. Both rules are
//! needed for transitivity. A schema's constraints are checked at run time and play no part here.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use hashbrown::HashMap;

use super::{Note, RecordType, Type};
use crate::value::Text;

/// Pairs that are this small together are compared afresh, which is quicker than a table.
const SMALL: u32 = 24;

/// Decides subtyping. It remembers large pairs, so types shared as a graph are compared as one.
#[derive(Default)]
pub struct Subtyping {
    /// Each entry holds its types, so that their addresses are not used again.
    known: HashMap<(usize, usize, bool), (bool, [Type; 2])>,
    /// Whether each `Trusted<T>` is read as `T`.
    lenient: bool,
}

/// The innermost place at which one type fails to be a subtype of another.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// The way there, such as `.items[].price`; empty for the types themselves.
    pub path: String,
    /// What is there; `None` for a field that is missing.
    pub found: Option<Type>,
    /// What should be there; `None` for a field that should not be.
    pub expected: Option<Type>,
    /// Whether the trouble is only that the field may or may not be there.
    pub uncertain: bool,
    /// The fields that the record does have, when one is missing.
    pub others: Vec<Text>,
}

impl Type {
    /// Whether each value of this type is a value of `other`.
    pub fn is_subtype(&self, other: &Type) -> bool {
        Subtyping::default().holds(self, other)
    }
}

impl Subtyping {
    /// The relation that is left when trust is ignored.
    pub fn ignoring_trust() -> Self {
        Subtyping { lenient: true, ..Self::default() }
    }

    /// Whether `a <: b`.
    pub fn holds(&mut self, a: &Type, b: &Type) -> bool {
        self.holds_for(a, b, false)
    }

    /// Whether `a <: b`, for a value that may be known to be `trusted` whatever its type says.
    pub fn holds_for(&mut self, a: &Type, b: &Type, trusted: bool) -> bool {
        if a.is(b) {
            return true;
        }
        let key = match (a.address(), b.address()) {
            (Some(left), Some(right)) if a.size().saturating_add(b.size()) > SMALL => {
                (left, right, trusted)
            }
            _ => return self.compare(a, b, trusted),
        };
        if let Some(&(answer, _)) = self.known.get(&key) {
            return answer;
        }
        let answer = self.compare(a, b, trusted);
        self.known.insert(key, (answer, [a.clone(), b.clone()]));
        answer
    }

    fn compare(&mut self, a: &Type, b: &Type, trusted: bool) -> bool {
        use Type::*;
        let trusted = trusted || a.is_trusted();
        match (a, b) {
            (Never | Broken, _) | (_, Broken) => true,
            (_, Any) => !a.holds_secret() && !a.is_function(),
            (Noted(a), _) => self.holds_for(&a.ty, b, trusted),
            (Json(a), _) => self.holds_for(&a.shape, b, trusted),
            (Union(a), _) => a.iter().all(|member| self.holds_for(member, b, trusted)),
            (Parameter(a), Parameter(b)) if a.id == b.id => true,
            (Parameter(parameter), _) if !b.holds_parameter() => {
                self.holds_for(&parameter.bound, b, trusted)
            }
            (_, Noted(noted)) => {
                let demands = matches!(noted.note, Note::Trusted | Note::Clean) && !self.lenient;
                (trusted || !demands) && self.holds_for(a, &noted.ty, trusted)
            }
            (_, Json(b)) => self.holds_for(a, &b.shape, trusted),
            (_, Union(b)) if b.near_type(a).any(|member| self.holds_for(a, member, trusted)) => {
                true
            }
            (Parameter(a), _) => self.holds_for(&a.bound, b, trusted),
            (Int, Float) | (Label(_), Str) => true,
            (List(a), List(b)) => self.holds_for(a, b, trusted),
            (Tuple(a), List(b)) => a.iter().all(|item| self.holds_for(item, b, trusted)),
            (Tuple(a), Tuple(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b.iter()).all(|(a, b)| self.holds_for(a, b, trusted))
            }
            (Record(a), Record(b)) => self.record_fault(a, b, trusted).is_none(),
            (Function(a), Function(b)) => {
                a.params.len() == b.params.len()
                    && a.params.iter().zip(&b.params).all(|(a, b)| self.holds(b, a))
                    && self.holds(&a.output, &b.output)
            }
            _ => false,
        }
    }

    /// The name of the first field at fault; an empty name when `a` is open and `b` is not.
    fn record_fault(&mut self, a: &RecordType, b: &RecordType, trusted: bool) -> Option<Text> {
        let unmet = b.fields.iter().find(|wanted| match a.field(&wanted.name) {
            Some(field) => {
                (field.optional && !wanted.optional)
                    || !self.holds_for(&field.ty, &wanted.ty, trusted)
            }
            None => {
                !wanted.optional || (a.open && !self.holds_for(&Type::Any, &wanted.ty, trusted))
            }
        });
        let extra = || {
            let unwanted = |field: &&super::Field| !b.open || field.ty.holds_secret();
            a.fields.iter().filter(unwanted).find(|field| b.field(&field.name).is_none())
        };
        let named = unmet.or_else(extra).map(|field| field.name.clone());
        named.or_else(|| (a.open && !b.open).then(Text::new))
    }

    /// Where `a <: b` fails, given that it does.
    pub fn conflict(&mut self, a: &Type, b: &Type, trusted: bool) -> Conflict {
        let trusted = trusted || a.is_trusted();
        let mut conflict = Conflict {
            path: String::new(),
            found: Some(a.clone()),
            expected: Some(b.clone()),
            uncertain: false,
            others: Vec::new(),
        };
        let parts: Vec<(String, &Type, &Type)> = match (a.shape(), b.shape()) {
            _ if matches!(b, Type::Parameter(_)) => return conflict,
            (Type::List(a), Type::List(b)) => vec![("[]".into(), a, b)],
            (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
                let pairs = a.iter().zip(b.iter()).enumerate();
                pairs.map(|(index, (a, b))| (format!("[{index}]"), a, b)).collect()
            }
            (Type::Union(members), Type::Record(_)) => {
                let records = members.iter().filter(|ty| matches!(ty.shape(), Type::Record(_)));
                records.map(|member| (String::new(), member, b)).collect()
            }
            (Type::Record(a), Type::Record(b)) => {
                let Some(name) = self.record_fault(a, b, trusted) else { return conflict };
                match (a.field(&name), b.field(&name)) {
                    (None, None) => return conflict,
                    (Some(field), Some(wanted)) if wanted.optional || !field.optional => {
                        vec![(format!(".{name}"), &field.ty, &wanted.ty)]
                    }
                    (field, wanted) => {
                        let unasked = a.fields.iter().filter(|own| b.field(&own.name).is_none());
                        conflict.others = unasked.map(|own| own.name.clone()).collect();
                        conflict.path = format!(".{name}");
                        conflict.uncertain =
                            wanted.is_some_and(|wanted| wanted.optional || field.is_some());
                        conflict.found = field.map(|field| field.ty.clone());
                        conflict.expected = wanted.map(|wanted| wanted.ty.clone());
                        return conflict;
                    }
                }
            }
            _ => return conflict,
        };
        match parts.into_iter().find(|(_, a, b)| !self.holds_for(a, b, trusted)) {
            Some((step, a, b)) => {
                let inner = self.conflict(a, b, trusted);
                Conflict { path: step + &inner.path, ..inner }
            }
            None => conflict,
        }
    }
}
