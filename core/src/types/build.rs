//! Building types. Each node records facts about its whole tree, so that asking takes no walk.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::mem::discriminant;
use core::ops::Deref;

use hashbrown::HashSet;

use super::{
    Constrained, Field, Function, Members, Note, Noted, Parameter, RecordType, Subtyping, Type,
};
use crate::schema::Schema;

/// How many earlier members of a union a new one is compared with. It keeps building linear.
const COMPARED: usize = 24;
/// A member of a union up to this size is compared part by part, to drop one that is written twice.
const SPELT_OUT: u32 = 64;

/// A shared part of a type. The constructors of [`Type`] make these.
pub struct Node<T>(Arc<(T, Facts)>);

#[derive(Clone, Copy)]
struct Facts {
    depth: u32,
    size: u32,
    /// Which of the `HOLDS_` kinds occur anywhere in the tree.
    holds: u8,
    trusted: bool,
}

const HOLDS_SECRET: u8 = 1;
const HOLDS_TRUSTED: u8 = 2;
const HOLDS_PARAMETER: u8 = 4;
const HOLDS_SCHEMA: u8 = 8;
const HOLDS_BROKEN: u8 = 16;
const HOLDS_FUNCTION: u8 = 32;
const HOLDS_REFINEMENT: u8 = 64;
const HOLDS_RECORD: u8 = 128;

impl Facts {
    fn leaf(holds: u8, trusted: bool) -> Facts {
        Facts { depth: 0, size: 1, holds, trusted }
    }

    fn over<'a>(parts: impl IntoIterator<Item = &'a Type>) -> Facts {
        parts.into_iter().map(Type::facts).fold(Facts::leaf(0, true), |whole, part| Facts {
            depth: whole.depth.max(part.depth + 1),
            size: whole.size.saturating_add(part.size),
            holds: whole.holds | part.holds,
            trusted: whole.trusted && part.trusted,
        })
    }

    fn holding(self, kind: u8) -> Facts {
        Facts { holds: self.holds | kind, ..self }
    }

    fn on<T>(self, content: T) -> Node<T> {
        Node(Arc::new((content, self)))
    }
}

impl<T> Node<T> {
    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl<T> Clone for Node<T> {
    fn clone(&self) -> Self {
        Node(self.0.clone())
    }
}

impl<T> Deref for Node<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}

impl<T: PartialEq> PartialEq for Node<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Node<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl RecordType {
    /// The field of that name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        let at = |position: &u32| &self.fields[*position as usize];
        let found = self.by_name.binary_search_by(|position| at(position).name.as_str().cmp(name));
        found.ok().map(|index| at(&self.by_name[index]))
    }
}

impl Field {
    /// A field that is always there.
    pub fn required(name: impl Into<crate::value::Text>, ty: Type) -> Field {
        Field { name: name.into(), optional: false, ty }
    }
}

impl Type {
    /// `[item]`
    pub fn list(item: Type) -> Type {
        Type::List(Facts::over([&item]).on(item))
    }

    /// `(A, B, …)`
    pub fn tuple(items: impl IntoIterator<Item = Type>) -> Type {
        let items: Vec<Type> = items.into_iter().collect();
        Type::Tuple(Facts::over(&items).on(items))
    }

    /// A record of fields with distinct names. An `open` one may have other fields too.
    pub fn record(fields: impl IntoIterator<Item = Field>, open: bool) -> Type {
        Type::record_of(fields.into_iter().collect(), open)
    }

    fn record_of(fields: Vec<Field>, open: bool) -> Type {
        let mut by_name: Vec<u32> = (0..fields.len() as u32).collect();
        crate::order::sort_by_key(&mut by_name, |&position| &fields[position as usize].name);
        let mut facts = Facts::over(fields.iter().map(|field| &field.ty)).holding(HOLDS_RECORD);
        facts.trusted &= !open;
        Type::Record(facts.on(RecordType { fields, open, by_name }))
    }

    /// The union of some types, flattened, and without members that others cover.
    pub fn union(members: impl IntoIterator<Item = Type>) -> Type {
        Type::union_of(members.into_iter().collect(), false)
    }

    /// A union that a program spells out. It keeps a member that names more than one that covers
    /// it, since values lose the fields that their type does not name.
    pub(crate) fn written_union(members: Vec<Type>) -> Type {
        Type::union_of(members, true)
    }

    fn union_of(mut members: Vec<Type>, keeps_fields: bool) -> Type {
        members.retain(|ty| !matches!(ty, Type::Never));
        match &members[..] {
            [] => return Type::Never,
            [first, rest @ ..] if rest.iter().all(|other| other.is(first)) => return first.clone(),
            _ if members.iter().any(Type::is_broken) => return Type::Broken,
            _ => {}
        }
        let mut subtyping = Subtyping::default();
        let mut kept: Vec<Type> = Vec::new();
        let mut labels = HashSet::new();
        for member in members.iter().flat_map(Type::alternatives) {
            if let Type::Label(label) = &member {
                if labels.insert(label.clone()) {
                    kept.push(member);
                }
                continue;
            }
            let mut covers = |wide: &Type, narrow: &Type| {
                let is_same = wide.is(narrow) || (wide.size() <= SPELT_OUT && wide == narrow);
                let is_fuller =
                    keeps_fields && narrow.size() > wide.size() && narrow.holds_record();
                is_same || (!wide.says_more() && !is_fuller && subtyping.holds(narrow, wide))
            };
            if kept.iter().take(COMPARED).any(|earlier| covers(earlier, &member)) {
                continue;
            }
            if kept.len() <= COMPARED {
                kept.retain(|earlier| !covers(&member, earlier));
            }
            kept.push(member);
        }
        let is_all_text = |ty: &Type| {
            !ty.says_more() && !ty.holds_parameter() && matches!(ty.shape(), Type::Str | Type::Any)
        };
        if kept.iter().any(is_all_text) {
            kept.retain(|ty| !matches!(ty, Type::Label(_)));
        }
        match &kept[..] {
            [only] => only.clone(),
            _ => Type::Union(Facts::over(&kept).on(Members::new(kept))),
        }
    }

    /// A structural type whose values must also satisfy a schema.
    pub(crate) fn constrained(shape: Type, schema: Arc<Schema>) -> Type {
        Type::Json(Facts::over([&shape]).holding(HOLDS_SCHEMA).on(Constrained { shape, schema }))
    }

    /// This type with a note. A name or a refinement replaces the one before it.
    pub fn noted(&self, note: Note) -> Type {
        let ty = match (self, &note) {
            (Type::Broken, _) => return Type::Broken,
            (_, Note::Clean) if self.is_trusted() => return self.clone(),
            (Type::Noted(inner), Note::Alias(_) | Note::Refined(_))
                if discriminant(&inner.note) == discriminant(&note) =>
            {
                inner.ty.clone()
            }
            _ => self.clone(),
        };
        let mut facts = Facts::over([&ty]);
        facts.trusted |= matches!(note, Note::Trusted | Note::Clean);
        facts.holds |= match note {
            Note::Trusted => HOLDS_TRUSTED,
            Note::Refined(_) => HOLDS_REFINEMENT,
            Note::Alias(_) | Note::Clean => 0,
        };
        Type::Noted(facts.on(Noted { ty, note }))
    }

    /// A type parameter.
    pub fn parameter(parameter: Parameter) -> Type {
        Type::Parameter(Facts::over([&parameter.bound]).holding(HOLDS_PARAMETER).on(parameter))
    }

    /// A function type.
    pub fn function(function: Function) -> Type {
        let facts = Facts::over(function.params.iter().chain([&function.output]));
        Type::Function(Facts { trusted: false, ..facts.holding(HOLDS_FUNCTION) }.on(function))
    }

    /// The type as values see it: with no notes, and a type parameter's bound in its place.
    /// The result is never `Noted` or `Parameter`, but it may be `Json`.
    pub fn bare(&self) -> &Type {
        match self {
            Type::Noted(noted) => noted.ty.bare(),
            Type::Parameter(parameter) => parameter.bound.bare(),
            _ => self,
        }
    }

    /// As [`bare`](Self::bare), and with a `Json` type's structure in its place.
    pub fn shape(&self) -> &Type {
        match self.bare() {
            Type::Json(json) => json.shape.shape(),
            bare => bare,
        }
    }

    /// The function type, if this is one.
    pub(crate) fn as_function(&self) -> Option<&Function> {
        if let Type::Function(function) = self.bare() { Some(function) } else { None }
    }

    /// The members of a union, each as trusted as the whole; for any other type, itself.
    pub(crate) fn alternatives(&self) -> Vec<Type> {
        let mut inner = self;
        while let Type::Noted(noted) = inner {
            inner = &noted.ty;
        }
        match inner {
            Type::Union(members) if self.is_trusted() => {
                members.iter().map(|member| member.noted(Note::Clean)).collect()
            }
            Type::Union(members) => members.to_vec(),
            _ => [self.clone()].into(),
        }
    }

    /// How deep the type nests.
    #[inline]
    pub fn depth(&self) -> u32 {
        self.facts().depth
    }

    /// How many nodes the type has as a tree, with shared parts counted each time that they occur.
    pub fn size(&self) -> u32 {
        self.facts().size
    }

    /// Whether each value of the type is trusted, wherever it came from.
    #[inline]
    pub(crate) fn is_trusted(&self) -> bool {
        self.facts().trusted
    }

    /// Whether `Secret` occurs in the type.
    pub(crate) fn holds_secret(&self) -> bool {
        self.facts().holds & HOLDS_SECRET != 0
    }

    /// Whether `Trusted<…>` occurs in the type.
    pub(crate) fn holds_trusted(&self) -> bool {
        self.facts().holds & HOLDS_TRUSTED != 0
    }

    /// Whether a type parameter occurs in the type.
    pub(crate) fn holds_parameter(&self) -> bool {
        self.facts().holds & HOLDS_PARAMETER != 0
    }

    /// Whether the type has constraints that are checked at run time.
    pub(crate) fn holds_schema(&self) -> bool {
        self.facts().holds & HOLDS_SCHEMA != 0
    }

    /// Whether the type claims something that subtyping ignores, and that its subtypes may lack.
    fn says_more(&self) -> bool {
        self.facts().holds & (HOLDS_SCHEMA | HOLDS_REFINEMENT) != 0
    }

    fn holds_record(&self) -> bool {
        self.facts().holds & HOLDS_RECORD != 0
    }

    /// Whether the type is a function, under any notes.
    #[inline]
    pub fn is_function(&self) -> bool {
        self.facts().holds & HOLDS_FUNCTION != 0
    }

    /// Whether an error has been reported for any part of the type.
    #[inline]
    pub(crate) fn is_broken(&self) -> bool {
        self.facts().holds & HOLDS_BROKEN != 0
    }

    /// Whether the two are the same leaf or the same shared node. It takes constant time.
    #[inline]
    pub fn is(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Label(a), Type::Label(b)) => a == b,
            _ => discriminant(self) == discriminant(other) && self.address() == other.address(),
        }
    }

    /// Identifies a shared node for as long as it lives.
    #[inline]
    pub(crate) fn address(&self) -> Option<usize> {
        Some(match self {
            Type::List(node) => node.address(),
            Type::Tuple(node) => node.address(),
            Type::Union(node) => node.address(),
            Type::Record(node) => node.address(),
            Type::Json(node) => node.address(),
            Type::Noted(node) => node.address(),
            Type::Parameter(node) => node.address(),
            Type::Function(node) => node.address(),
            _ => return None,
        })
    }

    #[inline]
    fn facts(&self) -> Facts {
        match self {
            Type::Never | Type::Unit | Type::Bool | Type::Label(_) => Facts::leaf(0, true),
            Type::Any | Type::Int | Type::Float | Type::Str => Facts::leaf(0, false),
            Type::Secret => Facts::leaf(HOLDS_SECRET, true),
            Type::Broken => Facts::leaf(HOLDS_BROKEN, true),
            Type::List(node) => node.0.1,
            Type::Tuple(node) => node.0.1,
            Type::Union(node) => node.0.1,
            Type::Record(node) => node.0.1,
            Type::Json(node) => node.0.1,
            Type::Noted(node) => node.0.1,
            Type::Parameter(node) => node.0.1,
            Type::Function(node) => node.0.1,
        }
    }
}
