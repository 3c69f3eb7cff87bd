//! The members of a union, indexed by label, so that a large union costs no more than a small one.

use alloc::vec::Vec;
use core::ops::Deref;

use super::Type;
use crate::order;
use crate::value::{Text, Value};

/// Up to this many members, a scan is quicker than an index.
const SCANNED: usize = 8;

/// Types in the order that they were written. A member's tag is its label or, for a record, the
/// label in one field that is the same for all. Members with different tags share no value.
#[derive(Clone, Debug, PartialEq)]
pub struct Members {
    types: Vec<Type>,
    /// The field that holds the records' tags.
    field: Option<Text>,
    /// Each member's tag and position, sorted. It is empty if the members are few.
    index: Vec<(Option<Text>, usize)>,
}

impl Deref for Members {
    type Target = [Type];

    fn deref(&self) -> &[Type] {
        &self.types
    }
}

impl Members {
    pub(crate) fn new(types: Vec<Type>) -> Self {
        let mut members = Members { types, field: None, index: Vec::new() };
        if members.len() > SCANNED {
            members.field = telling_field(&members);
            let entry = |(position, ty)| (members.tag_of(ty).cloned(), position);
            members.index = members.iter().enumerate().map(entry).collect();
            order::sort(&mut members.index);
        }
        members
    }

    /// The field that holds the records' tags.
    pub(crate) fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    /// The positions, in order, of the members that may hold a value with this tag.
    pub(crate) fn positions(&self, tag: Option<&str>) -> impl Iterator<Item = usize> + use<> {
        let is_indexed = tag.is_some() && !self.index.is_empty();
        let mut found = Vec::new();
        if is_indexed {
            for wanted in [None, tag] {
                let from = self.index.partition_point(|entry| entry.0.as_deref() < wanted);
                let run = self.index[from..].iter().take_while(|it| it.0.as_deref() == wanted);
                found.extend(run.map(|entry| entry.1));
            }
            order::sort(&mut found);
        }
        (0..if is_indexed { 0 } else { self.len() }).chain(found)
    }

    /// The members, in order, that may share a value with a type.
    pub(crate) fn near_type(&self, ty: &Type) -> impl Iterator<Item = &Type> + use<'_> {
        self.positions(self.tag_of(ty).map(Text::as_str)).map(|at| &self[at])
    }

    /// The positions, in order, of the members that may hold a value.
    pub(crate) fn positions_for(&self, value: &Value) -> impl Iterator<Item = usize> + use<> {
        let tag = self.field().and_then(|field| value.field(field)).unwrap_or(value);
        self.positions(tag.as_str())
    }

    fn tag_of<'t>(&self, ty: &'t Type) -> Option<&'t Text> {
        label(ty).or_else(|| label_in(ty, self.field()?))
    }
}

fn label(ty: &Type) -> Option<&Text> {
    if let Type::Label(label) = ty.shape() { Some(label) } else { None }
}

fn label_in<'t>(ty: &'t Type, name: &str) -> Option<&'t Text> {
    let Type::Record(record) = ty.shape() else { return None };
    label(&record.field(name).filter(|field| !field.optional)?.ty)
}

/// A field in which the first two records have different labels.
fn telling_field(types: &[Type]) -> Option<Text> {
    let mut records = types.iter().filter(|ty| matches!(ty.shape(), Type::Record(_)));
    let (first, second) = (records.next()?, records.next()?);
    let Type::Record(record) = first.shape() else { return None };
    let tells = |name: &&Text| {
        label_in(first, name).zip(label_in(second, name)).is_some_and(|(a, b)| a != b)
    };
    record.fields.iter().map(|field| &field.name).find(tells).cloned()
}
