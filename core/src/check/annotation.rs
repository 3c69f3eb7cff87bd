//! Written types and specs.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::function::signature;
use super::{Checker, Spec, lattice};
use crate::policy;
use crate::source::Span;
use crate::syntax::ast::{EffectRow, FieldType, SpecExpr, SpecKind, TypeExpr, TypeKind};
use crate::types::{Field, Function, Note, Type};
use crate::value::{Text, Value};

const BUILT_IN: [(&str, Type); 7] = [
    ("Str", Type::Str),
    ("Int", Type::Int),
    ("Float", Type::Float),
    ("Bool", Type::Bool),
    ("Unit", Type::Unit),
    ("Any", Type::Any),
    ("Secret", Type::Secret),
];

pub(super) fn built_in(name: &str) -> Option<Type> {
    BUILT_IN.into_iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

impl Checker<'_> {
    /// The type that is written.
    pub(super) fn annotation(&mut self, written: &TypeExpr) -> Type {
        let span = written.span;
        let ty = match &written.kind {
            TypeKind::Named(name) => built_in(name).unwrap_or_else(|| {
                let spec = self.named_spec(name, span);
                self.shape_of(&spec, span)
            }),
            TypeKind::Label(label) => Type::Label(label.clone()),
            TypeKind::List(item) => Type::list(self.data_type(item, "an item of a list")),
            TypeKind::Tuple(items) if items.is_empty() => Type::Unit,
            TypeKind::Tuple(items) => Type::tuple(self.data_types(items, "part of a tuple")),
            TypeKind::Union(members) => {
                Type::written_union(self.data_types(members, "a member of a union"))
            }
            TypeKind::Record(fields) => self.record_type(fields),
            TypeKind::Json(schema) => self.schema_type(schema, span),
            TypeKind::Trusted(inner) => {
                self.data_type(inner, "a `Trusted` value").noted(Note::Trusted)
            }
            TypeKind::Function { input, output, effects } => {
                let input = self.data_type(input, "the input of a function type");
                let function = signature(input, self.annotation(output));
                let row = effects.as_ref().map(|row| self.row(row));
                Type::function(Function { row, ..function })
            }
            TypeKind::Broken => Type::Broken,
        };
        self.shallow(ty, span)
    }

    pub(super) fn data_type(&mut self, written: &TypeExpr, place: &str) -> Type {
        let ty = self.annotation(written);
        self.data(ty, written.span, place)
    }

    fn data_types(&mut self, written: &[TypeExpr], place: &str) -> Vec<Type> {
        written.iter().map(|written| self.data_type(written, place)).collect()
    }

    fn record_type(&mut self, fields: &[FieldType]) -> Type {
        let field = |FieldType { name, optional, ty }: &FieldType| Field {
            name: name.text.clone(),
            optional: *optional,
            ty: self.data_type(ty, "a field"),
        };
        Type::record(fields.iter().map(field), true)
    }

    fn schema_type(&mut self, schema: &Value, span: Span) -> Type {
        match Type::from_schema(schema) {
            Ok(Type::Str) => Type::Str.noted(Note::Alias("Json(Str)".into())),
            Ok(ty) => ty,
            Err(why) => {
                self.error(
                    "E125",
                    span,
                    format!("this schema cannot be honoured: {why}"),
                    "change or remove that keyword",
                );
                Type::Broken
            }
        }
    }

    fn row(&mut self, row: &EffectRow) -> (u32, Text) {
        let patterns = policy::patterns(&self.program, &row.patterns, &mut self.diagnostics);
        self.rows.push((patterns, row.span));
        let names: Vec<&str> =
            row.patterns.iter().map(|pattern| pattern.name.text.as_str()).collect();
        (self.rows.len() as u32 - 1, format!("![{}]", names.join(", ")).into())
    }

    fn named_spec(&mut self, name: &str, span: Span) -> Spec {
        let shaped = |ty: Type| Spec { shapes: [ty].into(), clauses: Vec::new() };
        let generic = self.generics.iter().find(|generic| generic.0 == name);
        let found = generic.map(|(_, ty, at)| (shaped(ty.clone()), *at));
        let found = found.or_else(|| self.types.get(name).map(|it| (it.spec.clone(), it.span)));
        if let Some((spec, definition)) = found {
            self.mention(span, spec.shapes.first().unwrap_or(&Type::Unit), Some(definition));
            return spec;
        }
        // A definition that could not be read may have been this type.
        if !matches!(self.definition(name), Some(super::names::DefinitionKind::Broken)) {
            let usual = match name.to_lowercase().as_str() {
                "string" | "text" | "str" => Some("did you mean `Str`?"),
                "integer" | "int" => Some("did you mean `Int`?"),
                "number" | "double" | "float" => Some("did you mean `Float`?"),
                "boolean" | "bool" => Some("did you mean `Bool`?"),
                "void" | "null" | "none" => Some("did you mean `Unit`?"),
                "list" | "array" => Some("a list of `T` is written `[T]`"),
                _ => None,
            };
            let declared = self.types.keys().chain(self.generics.iter().map(|it| &it.0));
            let names = declared.map(Text::as_str).chain(BUILT_IN.map(|entry| entry.0));
            let hint = usual.map(ToString::to_string).or_else(|| self.suggest(name, names));
            self.unknown("E101", name, span, "type or spec", hint);
        }
        shaped(Type::Broken)
    }

    /// What a spec asks for. A part that it names twice counts once.
    pub(super) fn spec(&mut self, written: &SpecExpr) -> Spec {
        match &written.kind {
            SpecKind::Shape(TypeExpr { kind: TypeKind::Named(name), span })
                if built_in(name).is_none() =>
            {
                self.named_spec(name, *span)
            }
            SpecKind::Shape(shape) => {
                Spec { shapes: [self.annotation(shape)].into(), clauses: Vec::new() }
            }
            SpecKind::All(parts) => {
                let mut all = Spec::default();
                for part in parts {
                    let Spec { shapes, clauses } = self.spec(part);
                    all.shapes.extend(shapes);
                    all.clauses.extend(clauses);
                }
                let (mut shapes, mut clauses) = (HashSet::new(), HashSet::new());
                all.shapes.retain(|shape| {
                    shapes.insert(shape.address().ok_or_else(|| shape.to_string()))
                });
                all.clauses.retain(|clause| clauses.insert(clause.text.clone()));
                all
            }
            _ => {
                let unnamed = &mut |_: &TypeExpr| Vec::new();
                let clauses =
                    policy::clauses(&self.program, written, unnamed, &mut self.diagnostics);
                Spec { shapes: Vec::new(), clauses }
            }
        }
    }

    /// The one type that a type spec or a callable spec stands for.
    pub(super) fn shape_of(&mut self, spec: &Spec, span: Span) -> Type {
        let (message, hint) = match &spec.shapes[..] {
            _ if !spec.clauses.is_empty() => (
                "a trace spec describes a flow's actions, not a value",
                "put it after a flow's result, as in `flow f(x: T) -> U ~ Spec`",
            ),
            [] => return Type::Broken,
            [only] => return only.clone(),
            [first, rest @ ..] => {
                let met =
                    rest.iter().try_fold(first.clone(), |all, shape| lattice::meet(&all, shape));
                match met.filter(|_| !spec.shapes.iter().any(Type::is_function)) {
                    Some(ty) => return ty,
                    None => (
                        "no one type has all these shapes",
                        "write the shape that you mean as one spec",
                    ),
                }
            }
        };
        self.error("E140", span, message, hint);
        Type::Broken
    }
}
