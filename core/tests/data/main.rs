//! The library, patterns, JSON Schema, and values against types.

mod conform;
mod library;
mod regex;
mod schema;

use redexa_core::value::Value;

fn json(text: &str) -> Value {
    Value::from_json(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// The cases of a table: one to a line, with ` => ` before what is expected.
fn cases(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(|it| it.split_once(" => ").unwrap())
}
