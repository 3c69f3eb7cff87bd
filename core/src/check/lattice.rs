//! Taking types apart and putting them together.

use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::types::{Field, Function, Note, RecordType, Type};

/// Past this size as a tree, a type is not walked to make it more exact.
const WALKED: u32 = 2_000;
/// A list or a branch with more structured alternatives than this has its labels widened.
const ALTERNATIVES: usize = 16;

/// The ways that a value of the type can be. None of them has the shape of a union or of `Never`.
pub fn cases(ty: &Type) -> Vec<Type> {
    match ty.shape() {
        Type::Never => Vec::new(),
        Type::Union(members) => {
            members.iter().flat_map(cases).map(|case| part_of(ty, &case)).collect()
        }
        _ => [ty.clone()].into(),
    }
}

/// A part of a value, which is trusted if the whole is.
pub fn part_of(whole: &Type, part: &Type) -> Type {
    if whole.is_trusted() { part.noted(Note::Clean) } else { part.clone() }
}

/// The type of any item of a list or a tuple.
pub fn item_of(ty: &Type) -> Type {
    Type::union(cases(ty).iter().filter_map(|case| match case.shape() {
        Type::List(item) => Some(part_of(case, item)),
        Type::Tuple(items) => Some(part_of(case, &Type::union(items.iter().cloned()))),
        Type::Broken => Some(Type::Broken),
        _ => None,
    }))
}

/// The type of a value that is one of several. A long table of literals gets one record type.
pub fn join(types: impl IntoIterator<Item = Type>) -> Type {
    let ty = Type::union(types);
    let structured = |member: &&Type| !matches!(member, Type::Label(_));
    match &ty {
        Type::Union(members) if members.iter().filter(structured).count() > ALTERNATIVES => {
            let widen =
                |ty: &Type| matches!(ty, Type::Label(_)).then(|| Type::Str.noted(Note::Clean));
            Type::union(members.iter().map(|member| rewrite(member, &widen)))
        }
        _ => ty,
    }
}

/// A type below both, if they have values in common that can be told simply.
pub fn meet(a: &Type, b: &Type) -> Option<Type> {
    if a.is_subtype(b) {
        return Some(a.clone());
    }
    if b.is_subtype(a) {
        return Some(b.clone());
    }
    if a.size().saturating_add(b.size()) > WALKED {
        return None;
    }
    let both = match (a.shape(), b.shape()) {
        (Type::Union(members), other) | (other, Type::Union(members)) => {
            Type::union(members.iter().filter_map(|member| meet(member, other)))
        }
        (Type::List(a), Type::List(b)) => Type::list(meet(a, b)?),
        (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
            let items = a.iter().zip(b.iter()).map(|(a, b)| meet(a, b));
            Type::tuple(items.collect::<Option<Vec<_>>>()?)
        }
        (Type::Record(a), Type::Record(b)) => meet_records(a, b)?,
        (a, b) if a.is_subtype(b) => a.clone(),
        (a, b) if b.is_subtype(a) => b.clone(),
        _ => return None,
    };
    let trusted = (a.is_trusted() || b.is_trusted()) && !both.is_trusted();
    let both = if trusted { both.noted(Note::Trusted) } else { both };
    (both != Type::Never && both.is_subtype(a) && both.is_subtype(b)).then_some(both)
}

fn meet_records(a: &RecordType, b: &RecordType) -> Option<Type> {
    let mut fields = a.fields.clone();
    for field in &mut fields {
        if let Some(other) = b.field(&field.name) {
            field.optional &= other.optional;
            field.ty = meet(&field.ty, &other.ty)?;
        }
    }
    fields.extend(b.fields.iter().filter(|field| a.field(&field.name).is_none()).cloned());
    Some(Type::record(fields, a.open && b.open))
}

/// Whether some value may have both types. It errs towards yes.
pub fn overlap(a: &Type, b: &Type) -> bool {
    use Type::*;
    if a.size().saturating_add(b.size()) > WALKED {
        return true;
    }
    match (a.shape(), b.shape()) {
        (Any | Broken | Never, _) | (_, Any | Broken | Never) => true,
        (Union(members), other) | (other, Union(members)) => {
            members.iter().any(|member| overlap(member, other))
        }
        (Int | Float, Int | Float) | (Str, Label(_)) | (Label(_), Str) => true,
        (List(_), List(_) | Tuple(_)) | (Tuple(_), List(_)) => true,
        (Tuple(a), Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| overlap(a, b))
        }
        (Record(a), Record(b)) => a.fields.iter().all(|field| {
            b.field(&field.name).is_none_or(|other| {
                (field.optional && other.optional) || overlap(&field.ty, &other.ty)
            })
        }),
        (a, b) => a == b,
    }
}

/// The type with each lone label as `Str`, and without inferred trust. A choice of labels stays.
pub fn widen(ty: &Type) -> Type {
    rewrite(ty, &|ty| match ty {
        Type::Label(_) => Some(Type::Str),
        Type::Union(members) if members.iter().all(|it| matches!(it, Type::Label(_))) => {
            Some(ty.clone())
        }
        Type::Noted(noted) => match noted.note {
            Note::Alias(_) => Some(ty.clone()),
            Note::Trusted => None,
            Note::Clean | Note::Refined(_) => Some(widen(&noted.ty)),
        },
        _ if ty.size() > WALKED => Some(ty.clone()),
        _ => None,
    })
}

/// The type without inferred trust.
pub fn plain(ty: &Type) -> Type {
    rewrite(ty, &|ty| match ty {
        Type::Noted(noted) if noted.note == Note::Clean => Some(plain(&noted.ty)),
        _ if ty.size() > WALKED => Some(ty.clone()),
        _ => None,
    })
}

/// Rebuilds a type from the outside in, stopping wherever `replace` gives a replacement.
pub fn rewrite(ty: &Type, replace: &dyn Fn(&Type) -> Option<Type>) -> Type {
    Rewriter { replace, done: HashMap::new() }.rewrite(ty)
}

struct Rewriter<'a> {
    replace: &'a dyn Fn(&Type) -> Option<Type>,
    /// Shared parts are rebuilt once, and stay shared.
    done: HashMap<usize, Type>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, ty: &Type) -> Type {
        if let Some(done) = ty.address().and_then(|address| self.done.get(&address)) {
            return done.clone();
        }
        let rebuilt = (self.replace)(ty).unwrap_or_else(|| self.rebuild(ty));
        self.done.extend(ty.address().map(|address| (address, rebuilt.clone())));
        rebuilt
    }

    fn each(&mut self, types: &[Type]) -> Vec<Type> {
        types.iter().map(|ty| self.rewrite(ty)).collect()
    }

    fn rebuild(&mut self, ty: &Type) -> Type {
        match ty {
            Type::List(item) => Type::list(self.rewrite(item)),
            Type::Tuple(items) => Type::tuple(self.each(items)),
            Type::Union(members) => Type::union(self.each(members)),
            Type::Record(record) => {
                let field = |field: &Field| Field { ty: self.rewrite(&field.ty), ..field.clone() };
                Type::record(record.fields.iter().map(field), record.open)
            }
            Type::Noted(noted) => self.rewrite(&noted.ty).noted(noted.note.clone()),
            Type::Function(function) => Type::function(Function {
                params: self.each(&function.params).into(),
                output: self.rewrite(&function.output),
                ..Function::clone(function)
            }),
            _ => ty.clone(),
        }
    }
}
