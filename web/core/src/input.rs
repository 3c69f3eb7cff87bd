//! The argument of `main`, as it stands in the Input box.

use redexa_core::program::Program;
use redexa_core::run::Error;
use redexa_core::types::Type;
use redexa_core::value::Value;

/// The input of a program that takes a string and comes with none.
pub const GREETING: &str = "Hello!";

/// The text as it stands, if `main` takes a string, and otherwise as JSON.
///
/// # Errors
///
/// `invalid_input`, with an example of a text that would do.
pub fn read(program: &Program, text: &str) -> Result<Value, Error> {
    let Some(ty) = taken(program) else { return Ok(Value::Unit) };
    if ty.admits(&text.into()) {
        return Ok(text.into());
    }
    let refuse = |problem: String| {
        let example = example(program).unwrap_or_default();
        let message = format!("the input must be JSON for `{ty}`, such as `{example}`: {problem}");
        Error::new("invalid_input", message)
    };
    let value: Value = serde_json::from_str(text).map_err(|it| refuse(it.to_string()))?;
    ty.conform(value.clone()).map(|_| value).map_err(|it| refuse(it.to_string()))
}

/// A text that [`read`] accepts, unless `main` takes nothing.
pub fn example(program: &Program) -> Option<String> {
    let ty = taken(program)?;
    Some(match ty.sample(1) {
        _ if ty.admits(&GREETING.into()) => GREETING.into(),
        Value::Str(text) => text.to_string(),
        value => value.to_json(),
    })
}

fn taken(program: &Program) -> Option<Type> {
    match program.input.as_deref()? {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(Type::tuple(several.iter().cloned())),
    }
}
