use redexa_core::types::{Field, Type};
use redexa_core::value::Value;

use crate::{cases, json};

fn check(ty: &Type, table: &str) {
    for (value, expected) in cases(table) {
        let result = ty.conform(json(value));
        assert!(result.iter().all(|value| ty.admits(value)), "{value}");
        assert_eq!(result.map_or_else(|it| it.to_string(), |it| it.to_json()), expected, "{value}");
    }
}

fn mail() -> Type {
    let cc = Field { name: "cc".into(), optional: true, ty: Type::list(Type::Str) };
    Type::record([Field::required("to", Type::Str), Field::required("n", Type::Int), cc], true)
}

#[test]
fn a_record_is_tidied_or_refused() {
    let table = r#"
        {"n":1,"to":"a"} => {"n":1,"to":"a"}
        {"to":"a","bcc":"b","n":2.0,"cc":null} => {"to":"a","n":2}
        {"to":"a","n":1.5} => at `.n`: expected an integer, found 1.5
        {"to":"a","n":1e30} => at `.n`: expected an integer within 64 bits, with no point or exponent, found 1e+30
        {"to":null,"n":1} => at `.to`: expected a string, found null
        {"to":"a","n":1,"cc":["b",3]} => at `.cc[1]`: expected a string, found 3
        {"to":"a"} => at `.n`: a required field is missing
        [] => expected a record, found a list of 0 items"#;
    check(&mail(), table);
    check(&Type::record([], true), r#"{"a":1} => {"a":1}"#);
    let schema = json(r#"{"type":"object","properties":{"n":{"type":"integer"}}}"#);
    check(&Type::from_schema(&schema).unwrap(), r#"{"n":1.0,"a":1} => {"n":1,"a":1}"#);
}

#[test]
fn admitting_changes_nothing() {
    assert!(mail().admits(&json(r#"{"to":"a","n":1,"bcc":"b"}"#)));
    assert!(!mail().admits(&json(r#"{"to":"a","n":1.0}"#)));
    assert!(!mail().admits(&json(r#"{"to":"a","n":1,"cc":null}"#)));
    assert!(!Type::Any.admits(&Value::Secret("token".into())));
    assert!(Type::Secret.conform("token".into()).is_err());
    assert!(Type::Float.conform(Value::Float(f64::NAN)).is_err());
}

#[test]
fn a_union_blames_the_member_that_was_meant() {
    let variant = |kind: &str, field| {
        let kind = Field::required("kind", Type::Label(kind.into()));
        Type::record([kind, Field::required(field, Type::Int)], true)
    };
    let table = r#"
        {"kind":"b","y":1,"x":1} => {"kind":"b","y":1}
        {"kind":"b","y":"1"} => at `.y`: expected an integer, found "1"
        {"kind":"b"} => at `.y`: a required field is missing
        {"kind":"c"} => at `.kind`: expected "a" or "b", found "c"
        3 => expected a record or null, found 3"#;
    check(&Type::union([variant("a", "x"), variant("b", "y"), Type::Unit]), table);
}

#[test]
fn samples_follow_the_seed_and_the_field() {
    let samples: Vec<_> = (0..8).map(|seed| mail().sample(seed)).collect();
    assert_eq!(samples[3], mail().sample(3));
    assert!(samples.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(samples.iter().all(|it| it.field("to").unwrap().to_text().ends_with("@example.com")));
}
