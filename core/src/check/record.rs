//! Records, lists and tuples.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Checker, Demand, Typed, Want, lattice, listed};
use crate::diagnostic::{Diagnostic, nearest};
use crate::program::{Pattern, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, Member, Name};
use crate::types::{Field, Note, RecordType, Type};
use crate::value::{Symbol, TermId, Text};

/// The fields of a record that is being built.
#[derive(Clone, Default)]
struct Fields {
    fields: Vec<Field>,
    positions: HashMap<Text, usize>,
    open: bool,
}

impl Fields {
    /// Sets a field. One that may be absent leaves the earlier value showing.
    fn set(&mut self, field: Field) {
        let at = *self.positions.entry(field.name.clone()).or_insert(self.fields.len());
        match self.fields.get_mut(at) {
            Some(earlier) if field.optional => {
                earlier.ty = Type::union([earlier.ty.clone(), field.ty]);
            }
            Some(earlier) => *earlier = field,
            None if field.optional && self.open => {
                self.fields.push(Field { ty: Type::union([field.ty, Type::Any]), ..field });
            }
            None => self.fields.push(field),
        }
    }

    /// An open record may have fields that its type does not name. They must not replace earlier
    /// fields, whose types would then be wrong. This gives the earlier fields to put back.
    fn shield(&mut self, spread: &Fields) -> Vec<Text> {
        let mut kept = Vec::new();
        let exposed =
            |field: &&mut Field| spread.open && !spread.positions.contains_key(&field.name);
        for field in self.fields.iter_mut().filter(exposed) {
            match field.optional {
                true => field.ty = Type::union([field.ty.clone(), Type::Any]),
                false => kept.push(field.name.clone()),
            }
        }
        kept
    }

    /// The fields of a value that is any one of these records.
    fn common(cases: &[Type]) -> Option<Fields> {
        let records: Vec<_> = cases.iter().map(as_record).collect::<Option<_>>()?;
        let mut common = Fields::default();
        for (case, record) in cases.iter().zip(&records) {
            for field in &record.fields {
                let ty = lattice::part_of(case, &field.ty);
                common.set(Field { name: field.name.clone(), optional: true, ty });
            }
        }
        for field in &mut common.fields {
            let versions = || records.iter().map(|record| (record.field(&field.name), record.open));
            field.optional = versions().any(|(own, _)| own.is_none_or(|own| own.optional));
            if versions().any(|(own, open)| own.is_none() && open) {
                field.ty = Type::union([field.ty.clone(), Type::Any]);
            }
        }
        common.open = records.iter().any(|record| record.open);
        Some(common)
    }
}

pub(super) fn as_record(ty: &Type) -> Option<&RecordType> {
    if let Type::Record(record) = ty.shape() { Some(record) } else { None }
}

/// The type of a field as it is read: an absent one is `()`.
pub(super) fn read(record: &Type, field: &Field) -> Type {
    let ty = lattice::part_of(record, &field.ty);
    if field.optional { Type::union([ty, Type::Unit]) } else { ty }
}

/// The types of a container's parts. Among untrusted parts, the trusted ones are marked.
fn part_types(parts: &[Typed]) -> impl Iterator<Item = Type> {
    let mixed = parts.iter().any(|part| !part.taint.is_clean());
    parts.iter().map(move |part| if mixed { part.vouched_type() } else { part.ty.clone() })
}

impl Checker<'_> {
    pub(super) fn sequence(&mut self, items: &[Expr], tuple: bool, span: Span) -> Typed {
        let place = if tuple { "part of a tuple" } else { "an item of a list" };
        let parts: Vec<Typed> = items.iter().map(|item| self.datum(item, place)).collect();
        let term = self.add(Term::List(parts.iter().map(|part| part.term).collect()), span);
        match tuple {
            true => self.combine("T-Tuple", term, Type::tuple(part_types(&parts)), &parts),
            false => {
                let item = lattice::join(parts.iter().map(|part| part.ty.clone()));
                self.combine("T-List", term, Type::list(item), &parts)
            }
        }
    }

    pub(super) fn record(&mut self, members: &[Member], span: Span, want: Want) -> Typed {
        let names = members.iter().filter_map(|member| match member {
            Member::Field(name, _) => Some(name),
            Member::Spread(_) => None,
        });
        let spreads = names.clone().count() < members.len();
        let demand = want.demand.filter(|_| !spreads);
        if let Some(wanted) = demand.and_then(|demand| as_record(demand.ty)) {
            self.misspelt_options(wanted, &names.collect::<Vec<_>>());
        }
        let parts: Vec<Typed> = members.iter().map(|member| self.member(member, demand)).collect();

        let mut fields = Fields::default();
        let mut terms: Vec<(Option<Text>, TermId)> = Vec::new();
        let mut held = Vec::new();
        let mut broken = false;
        for ((member, part), ty) in members.iter().zip(&parts).zip(part_types(&parts)) {
            match member {
                Member::Field(name, _) => {
                    fields.set(Field::required(name.text.clone(), ty));
                    terms.push((Some(name.text.clone()), part.term));
                }
                Member::Spread(expr) => match self.spread(&ty, expr.span) {
                    Some(spread) => {
                        let kept = fields.shield(&spread);
                        held.extend(self.overlay(&mut terms, part.term, &kept, span));
                        spread.fields.into_iter().for_each(|field| fields.set(field));
                        fields.open |= spread.open;
                    }
                    None => broken = true,
                },
            }
        }
        let mut term = self.add(Term::Record(terms.into()), span);
        for (symbol, value) in held.into_iter().rev() {
            term = self.add(Term::Let { pattern: Pattern::Bind(symbol), value, body: term }, span);
        }
        let ty = if broken { Type::Broken } else { Type::record(fields.fields, fields.open) };
        self.combine("T-Record", term, ty, &parts)
    }

    fn member(&mut self, member: &Member, demand: Option<&Demand>) -> Typed {
        let (name, value) = match member {
            Member::Field(name, value) => (&name.text, value),
            Member::Spread(value) => return self.infer(value),
        };
        let wanted = demand.and_then(|demand| Some((demand, as_record(demand.ty)?.field(name)?)));
        let Some((demand, field)) = wanted else { return self.datum(value, "a field") };
        let by = format_args!("{} `{}`, whose field `{name}` is", demand.by, demand.ty);
        self.check(value, &Demand { ty: &field.ty, by, callee: demand.callee })
    }

    fn spread(&mut self, ty: &Type, span: Span) -> Option<Fields> {
        let fields = Fields::common(&lattice::cases(ty));
        if fields.is_none() && !ty.is_broken() {
            let message = format!("only a record can be spread, but this is `{ty}`");
            self.error("E110", span, message, "give it a field of its own, as in `name: value`");
        }
        fields
    }

    /// Adds a spread to a record's members. To put fields back, what came before is bound first.
    fn overlay(
        &mut self,
        terms: &mut Vec<(Option<Text>, TermId)>,
        spread: TermId,
        kept: &[Text],
        span: Span,
    ) -> Option<(Symbol, TermId)> {
        if kept.is_empty() {
            terms.push((None, spread));
            return None;
        }
        let earlier = self.add(Term::Record(core::mem::take(terms).into()), span);
        let symbol = self.symbol("record", span);
        terms.extend([(None, self.variable(symbol, span)), (None, spread)]);
        for name in kept {
            let record = self.variable(symbol, span);
            terms.push((Some(name.clone()), self.add(Term::Field(record, name.clone()), span)));
        }
        Some((symbol, earlier))
    }

    /// An extra field is allowed, so a misspelt optional one would otherwise pass unseen.
    fn misspelt_options(&mut self, wanted: &RecordType, given: &[&Name]) {
        let optional = wanted.fields.iter().filter(|field| field.optional);
        for name in given.iter().filter(|name| wanted.field(&name.text).is_none()) {
            if let Some(near) = nearest(&name.text, optional.clone().map(|it| it.name.as_str())) {
                let message = format!("the field `{}` is not asked for", name.text);
                let warning = Diagnostic::warning("W103", name.span, message);
                self.report(warning.hint(format!("did you mean `{near}`?")));
            }
        }
    }

    pub(super) fn field(&mut self, subject: &Expr, name: &Name, span: Span, want: Want) -> Typed {
        if let Some(method) = self.method(subject, name) {
            return self.primitive_value(method, span, want);
        }
        let record = self.infer(subject);
        let cases = lattice::cases(&record.ty);
        let mut declared = cases.is_empty();
        let part = |case: &Type| match as_record(case)?.field(&name.text) {
            Some(field) => {
                declared = true;
                Some(read(case, field))
            }
            None => (!as_record(case)?.open).then_some(Type::Unit),
        };
        let parts: Option<Vec<Type>> = cases.iter().map(part).collect();
        let ty = parts.filter(|_| declared).map(Type::union).unwrap_or_else(|| {
            self.no_field(&record.ty, &name.text, name.span);
            Type::Broken
        });
        let term = self.add(Term::Field(record.term, name.text.clone()), span);
        // The mark says no more than the taint does, once the part stands alone.
        let (ty, taint) = match &ty {
            Type::Noted(noted) if noted.note == Note::Clean => {
                (noted.ty.clone(), super::Taint::CLEAN)
            }
            _ => (ty, record.taint),
        };
        Typed { term, ty, taint, does: record.does, known: None, rule: "T-Field" }
    }

    pub(super) fn no_field(&mut self, ty: &Type, name: &str, span: Span) {
        if ty.is_broken() {
            return;
        }
        let cases = lattice::cases(ty);
        let records = cases.iter().filter_map(as_record);
        let names = records.clone().flat_map(|record| &record.fields).map(|it| it.name.as_str());
        if records.clone().any(|record| record.field(name).is_some()) {
            let message = format!("not every `{ty}` has a field `{name}`");
            return self.error("E114", span, message, "use `match` to tell the cases apart");
        }
        let hint = match ty.shape() {
            _ if names.clone().next().is_some() => self
                .suggest(name, names.clone())
                .unwrap_or_else(|| format!("it has {}", listed(names))),
            _ if crate::library::Builtin::named(name).is_some() => {
                format!("`{name}` is a function, so write `{name}(value)`")
            }
            _ if matches!(ty, Type::Parameter(_)) => {
                format!("give it a spec, as in `<{ty} ~ {{ {name}: Str }}>`")
            }
            Type::Any | Type::Record(_) => {
                format!("give it a record type, or read it with `get(value, \"{name}\", default)`")
            }
            Type::Tuple(_) => "take a tuple apart with `Fst`, `Snd` or `let (a, b) = …`".into(),
            Type::Function(_) => "call it first, as in `f(x).field`".into(),
            _ => "only records have fields; an agent gives one if it is declared `-> { … }`".into(),
        };
        self.error("E114", span, format!("`{ty}` has no field `{name}`"), hint);
    }
}
