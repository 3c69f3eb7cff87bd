//! Whether some patterns cover a type, after Maranget, "Warnings for pattern matching" (2007).
//!
//! The split is driven by the type, so each case of a union is a constructor of its own.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::lattice::cases;
use super::record::read;
use crate::program::Pattern;
use crate::types::Type;
use crate::value::{Text, Value};

/// The problem is NP-hard, so the search gives up after looking at this many patterns.
const FUEL: usize = 2_000_000;
/// How many parts of a value may be split on the way to an answer.
const MAX_SPLITS: u32 = 128;
/// How many uncovered values are named.
const NAMED: usize = 8;

static ANYTHING: Pattern = Pattern::Wildcard;

pub enum Coverage {
    Complete,
    /// Some values that no pattern fits, written as patterns.
    Missing(Vec<String>),
    Unknown,
}

/// Whether each value of the type fits one of the patterns.
pub fn coverage(patterns: &[&Pattern], ty: &Type) -> Coverage {
    let rows: Vec<Row> = patterns.iter().map(|&pattern| vec![pattern]).collect();
    match (Search { fuel: FUEL }).missing(core::slice::from_ref(ty), &rows, 0) {
        None => Coverage::Unknown,
        Some(missing) if missing.is_empty() => Coverage::Complete,
        Some(missing) => Coverage::Missing(missing.into_iter().flatten().collect()),
    }
}

/// Whether each value of the type fits the pattern.
pub fn covers(pattern: &Pattern, ty: &Type) -> bool {
    matches!(coverage(&[pattern], ty), Coverage::Complete)
}

/// One pattern for each column.
type Row<'p> = Vec<&'p Pattern>;

/// One form that a value may take.
enum Form {
    Exactly(Value),
    /// A tuple, or a list of so many items; one that is `longer` may have more.
    Items {
        tuple: bool,
        longer: bool,
    },
    /// A record, seen through these fields.
    Fields(Vec<Text>),
    /// A value that no finite set of patterns covers, and how to write it.
    Other(String),
}

struct Search {
    fuel: usize,
}

fn is_anything(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Wildcard | Pattern::Bind(_))
}

/// How to write any value of a type.
fn any_value(ty: &Type) -> String {
    if matches!(ty, Type::Label(_)) { format!("{ty}") } else { "_".into() }
}

impl Search {
    /// Some values of the columns that no row fits, or `None` on giving up.
    fn missing<'p>(
        &mut self,
        columns: &[Type],
        rows: &[Row<'p>],
        splits: u32,
    ) -> Option<Vec<Vec<String>>> {
        self.fuel = self.fuel.checked_sub((1 + rows.len()) * (1 + columns.len()))?;
        let never = |ty: &Type| ty.is_broken() || *ty.shape() == Type::Never;
        if columns.iter().any(never) || rows.iter().any(|row| row.iter().all(|it| is_anything(it)))
        {
            return Some(Vec::new());
        }
        let tested =
            |&column: &usize| splits == 0 || rows.iter().any(|row| !is_anything(row[column]));
        let Some(column) = (0..columns.len()).find(tested) else {
            return Some(vec![columns.iter().map(any_value).collect()]);
        };
        if splits > MAX_SPLITS {
            return None;
        }
        let mut missing = Vec::new();
        let cases = cases(&columns[column]);
        for case in &cases {
            let heads: Vec<_> = rows.iter().map(|row| untyped(row[column], case)).collect();
            for (form, parts) in forms(case, &heads, cases.len() > 1) {
                let specialise = |(row, head): (&Row<'p>, &Option<&'p Pattern>)| {
                    let mut specialised = parts_of((*head)?, case, &form, parts.len())?;
                    specialised.extend(&row[column + 1..]);
                    Some(specialised)
                };
                let rows: Vec<Row> = rows.iter().zip(&heads).filter_map(specialise).collect();
                let types = [&parts[..], &columns[column + 1..]].concat();
                for mut values in self.missing(&types, &rows, splits + 1)? {
                    let rest = values.split_off(parts.len());
                    let skipped = columns[..column].iter().map(any_value);
                    missing.push(skipped.chain([form.show(values)]).chain(rest).collect());
                }
                if missing.len() >= NAMED {
                    return Some(missing);
                }
            }
        }
        Some(missing)
    }
}

/// The pattern under any type tests, or `None` if a value of this case may fail one.
fn untyped<'p>(pattern: &'p Pattern, case: &Type) -> Option<&'p Pattern> {
    match pattern {
        Pattern::Typed(_, ty) if ty.holds_schema() || !case.is_subtype(ty) => None,
        Pattern::Typed(inner, _) => untyped(inner, case),
        _ => Some(pattern),
    }
}

/// The forms of one case that these patterns tell apart, each with the types of its parts.
fn forms(case: &Type, heads: &[Option<&Pattern>], among_others: bool) -> Vec<(Form, Vec<Type>)> {
    let exactly = |value: Value| (Form::Exactly(value), Vec::new());
    let heads = heads.iter().flatten();
    match case.shape() {
        Type::Unit => vec![exactly(Value::Unit)],
        Type::Bool => vec![exactly(true.into()), exactly(false.into())],
        Type::Label(label) => vec![exactly(label.clone().into())],
        Type::Tuple(items) => vec![(Form::Items { tuple: true, longer: false }, items.to_vec())],
        Type::List(item) => {
            let length = |head: &&Pattern| match head {
                Pattern::List(items, _) => items.len(),
                _ => 0,
            };
            let longest = heads.map(length).max().unwrap_or(0).min(MAX_SPLITS as usize);
            let form = |length| Form::Items { tuple: false, longer: length > longest };
            (0..=longest + 1)
                .map(|length| (form(length), vec![Type::clone(item); length]))
                .collect()
        }
        Type::Record(record) => {
            let named = |name: &Text| {
                heads.clone().any(|head| match head {
                    Pattern::Record(fields) => fields.iter().any(|field| field.0 == *name),
                    _ => false,
                })
            };
            // Labels are shown even if no pattern names them, since they tell the cases apart.
            let shown = record.fields.iter().filter(|field| {
                named(&field.name) || (among_others && matches!(field.ty, Type::Label(_)))
            });
            let (names, types) = shown.map(|field| (field.name.clone(), read(case, field))).unzip();
            vec![(Form::Fields(names), types)]
        }
        _ if among_others => vec![(Form::Other(format!("_: {case}")), Vec::new())],
        _ => vec![(Form::Other("_".into()), Vec::new())],
    }
}

/// The patterns that a value's parts must fit, or `None` if a value of this form may not fit.
fn parts_of<'p>(head: &'p Pattern, case: &Type, form: &Form, count: usize) -> Option<Row<'p>> {
    let mut parts = match (head, form) {
        _ if is_anything(head) => Vec::new(),
        (Pattern::Equal(value), Form::Exactly(other)) if value == other => Vec::new(),
        (Pattern::List(items, rest), Form::Items { longer, .. }) => {
            let fits = match rest {
                Some(rest) => is_anything(rest) && items.len() <= count,
                None => !longer && items.len() == count,
            };
            fits.then(|| items.iter().collect())?
        }
        (Pattern::Record(fields), Form::Fields(names)) => {
            let closed = matches!(case.shape(), Type::Record(record) if !record.open);
            let absent = |(_, optional, inner): &(Text, bool, Pattern)| {
                closed && *optional && covers(inner, &Type::Unit)
            };
            let once = |name| fields.iter().filter(|field| field.0 == name).count() == 1;
            if !fields.iter().all(|it| once(it.0.clone()) && (names.contains(&it.0) || absent(it)))
            {
                return None;
            }
            let inner = |name| fields.iter().find(|field| field.0 == name).map(|field| &field.2);
            names.iter().map(|name| inner(name.clone()).unwrap_or(&ANYTHING)).collect()
        }
        _ => return None,
    };
    parts.resize(count, &ANYTHING);
    Some(parts)
}

impl Form {
    fn show(&self, parts: Vec<String>) -> String {
        match self {
            Form::Exactly(Value::Unit) => "()".into(),
            Form::Exactly(value) => value.to_json(),
            Form::Items { tuple: true, .. } => format!("({})", parts.join(", ")),
            Form::Items { longer: true, .. } => format!("[{}, ..._]", parts.join(", ")),
            Form::Items { .. } => format!("[{}]", parts.join(", ")),
            Form::Fields(names) if names.is_empty() => "{}".into(),
            Form::Fields(names) => {
                let fields = names.iter().zip(parts).map(|(name, part)| format!("{name}: {part}"));
                format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
            }
            Form::Other(text) => text.clone(),
        }
    }
}
