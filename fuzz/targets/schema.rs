//! JSON Schemas and their patterns. An input is a schema and, on the lines after it, values.
#![no_main]

use redexa_core::regex::Regex;
use redexa_core::schema::Schema;
use redexa_core::types::Type;
use redexa_core::value::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let Ok(source) = Value::from_json(first) else {
        // A line that is not JSON is tried as a pattern.
        Regex::new(first).map(|pattern| pattern.is_match(rest)).ok();
        return;
    };
    assert_eq!(Value::from_json(&source.to_json()).ok().as_ref(), Some(&source));
    let (Ok(schema), Ok(ty)) = (Schema::new(&source), Type::from_schema(&source)) else { return };
    assert!(ty.is_subtype(&ty), "{ty}");
    Schema::new(&ty.to_schema()).expect("the schema of a type compiles");

    let given = rest.lines().filter_map(|line| Value::from_json(line).ok());
    for value in given.chain([ty.sample(text.len() as u64)]) {
        let valid = schema.validate(&value).map_err(|mismatch| mismatch.to_string());
        match ty.conform(value.clone()) {
            Ok(value) => assert!(ty.admits(&value), "{ty} gave {value:?}, which it refuses"),
            Err(mismatch) => {
                // A schema's integers have no bound, and an `Int` has 64 bits.
                let problem = mismatch.to_string();
                assert!(valid.is_err() || problem.contains("integer"), "{value:?}: {problem}");
            }
        }
    }
});
