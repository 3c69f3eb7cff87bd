//! The JSON Schema Test Suite. A schema may be refused for a keyword that it really has, but most
//! cases must be decided, and none wrongly.

use std::collections::BTreeMap;
use std::path::Path;

use redexa_core::types::Type;
use redexa_core::value::Value;
use serde::Deserialize;

use crate::{Fallible, Tally, files, read};

const DECIDED_PERCENT: usize = 85;

#[derive(Deserialize)]
struct Group {
    description: String,
    schema: Value,
    tests: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    description: String,
    data: Value,
    valid: bool,
}

pub fn run(data: &Path, tally: &mut Tally) -> Fallible {
    let mut refused = BTreeMap::<String, usize>::new();
    for path in files(&data.join("json-schema/draft2020-12"), ".json")? {
        for group in serde_json::from_str::<Vec<Group>>(&read(&path)?)? {
            let name = format!("{}: {}", path.display(), group.description);
            match Type::from_schema(&group.schema) {
                Ok(ty) => group.tests.iter().for_each(|case| {
                    tally.record(&format!("{name}: {}", case.description), judge(&ty, case));
                }),
                Err(error)
                    if group.schema.to_json().contains(&format!("\"{}\":", error.keyword)) =>
                {
                    *refused.entry(error.keyword.into()).or_default() += group.tests.len();
                }
                Err(error) => tally.record(&name, Err(error.to_string())),
            }
        }
    }
    let decided = tally.passed + tally.failed;
    let total = decided + refused.values().sum::<usize>();
    println!("  {decided} of {total} cases decided; refused by keyword: {refused:?}");
    if decided * 100 < total * DECIDED_PERCENT {
        tally.record("json-schema", Err(format!("under {DECIDED_PERCENT}% are decided")));
    }
    Ok(())
}

fn judge(ty: &Type, case: &Case) -> Result<(), String> {
    match (ty.conform(case.data.clone()), case.valid) {
        (Ok(value), true) if value == case.data && ty.shape().admits(&value) => Ok(()),
        (Ok(value), true) => Err(format!("it became {}, under {}", value.to_json(), ty.shape())),
        (Ok(_), false) => Err("it was accepted".into()),
        (Err(mismatch), true) => Err(mismatch.to_string()),
        (Err(_), false) => Ok(()),
    }
}
