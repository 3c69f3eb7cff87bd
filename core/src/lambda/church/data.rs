//! Data as λ-terms. Booleans and tuples have their Church encodings; the rest are constants.

use alloc::format;
use alloc::vec::Vec;

use crate::diagnostic::printable_json;
use crate::lambda::term::{Kind, Term};
use crate::value::{MAX_DEPTH, Value};

/// `λa b …. chosen`, which picks one of its arguments. With two, it is a boolean.
pub fn selector(names: &[impl AsRef<str>], chosen: usize) -> Term {
    abstraction(names, Term::bound((names.len() - 1 - chosen) as u32))
}

/// `λa b …. body`
pub fn abstraction(names: &[impl AsRef<str>], body: Term) -> Term {
    names.iter().rev().fold(body, |body, name| Term::lambda(name.as_ref().into(), body))
}

/// `function a b …`
pub fn application(function: Term, arguments: impl IntoIterator<Item = Term>) -> Term {
    arguments.into_iter().fold(function, Term::apply)
}

/// The function at the head of an application, and its arguments in order.
pub fn spine(mut term: &Term) -> (&Term, Vec<&Term>) {
    let mut arguments = Vec::new();
    while let Kind::Apply(function, argument) = term.kind() {
        arguments.push(argument);
        term = function;
    }
    arguments.reverse();
    (term, arguments)
}

/// The term of a value.
pub fn reflect(value: &Value) -> Term {
    if let Value::Bool(truth) = value {
        let name = if *truth { "true" } else { "false" };
        return Term::defined(name.into(), selector(&["t", "f"], usize::from(!truth)));
    }
    let json = printable_json(&value.to_json());
    Term::free(if json.starts_with('"') { json } else { format!("‹{json}›") }.into())
}

/// A value as a term can hold it: a secret's handle is only the text that stands for it.
pub fn shown(value: &Value) -> Value {
    reify(&reflect(value)).unwrap_or_default()
}

/// The data that a term stands for, if it does.
pub fn reify(term: &Term) -> Option<Value> {
    reify_within(term, MAX_DEPTH)
}

fn reify_within(term: &Term, depth: u32) -> Option<Value> {
    match term.exposed().kind() {
        Kind::Free(name) if name.starts_with('"') => Value::from_json(name).ok(),
        Kind::Free(name) => Value::from_json(name.strip_prefix('‹')?.strip_suffix('›')?).ok(),
        Kind::Lambda(_, body) => {
            let (head, items) = spine(body);
            match head.kind() {
                Kind::Lambda(_, inner) if items.is_empty() => match inner.kind() {
                    Kind::Bound(index @ 0..=1) => Some(Value::Bool(*index == 1)),
                    _ => None,
                },
                Kind::Bound(0) if !items.is_empty() => items
                    .into_iter()
                    .map(|item| reify_within(item, depth.checked_sub(1)?))
                    .collect(),
                _ => None,
            }
        }
        _ => None,
    }
}
