use redexa_core::schema::Schema;
use redexa_core::types::{Field, Type};
use redexa_core::value::Value;

use crate::{cases, json};

const TREE: &str = r##"{"type":"object","required":["kids"],"properties":{"kids":{"type":"array","items":{"$ref":"#"}}}}"##;

#[test]
fn a_fault_comes_with_its_path() {
    let table = r#"
        {"properties":{"items":{"items":{"properties":{"price":{"minimum":0}}}}}} on {"items":[{},{"price":-1}]} => at `.items[1].price`: expected at least 0, found -1
        {"required":["a b"]} on {} => at `["a b"]`: a required field is missing
        {"additionalProperties":false} on {"bcc":1} => at `.bcc`: nothing is allowed here
        {"type":["integer","null"]} on 1.5 => expected an integer or null, found 1.5
        {"enum":["a","b",3]} on "c" => expected "a", "b" or 3, found "c"
        {"maxLength":1} on "é😀" => expected at most 1 character, found 2
        {"pattern":"^\\d$"} on "x" => expected text that matches `^\d$`, found "x"
        {"multipleOf":0.01} on 19.99 => ok
        {"multipleOf":0.01} on 19.999 => expected a multiple of 0.01, found 19.999
        {"multipleOf":3} on 1e308 => expected a multiple of 3, found 1e+308
        {"uniqueItems":true} on [{"a":1,"b":0},{"b":-0.0,"a":1.0}] => at `[1]`: this item repeats an earlier one
        {"oneOf":[{},{"type":"null"}]} on null => more than one choice of `oneOf` fits
        {"anyOf":[{"type":"null"},{"required":["a"],"type":"object"}]} on {} => at `.a`: a required field is missing
        {"if":{"const":1},"else":{"not":{"const":2}}} on 2 => expected a value that `not` does not rule out, found 2
        {"propertyNames":{"maxLength":1}} on {"ab":1} => at `.ab`: as a name, expected at most 1 character, found 2
        {"dependencies":{"a":["b"]}} on {"a":1} => at `.b`: a required field is missing
        {"items":[{}],"additionalItems":false} on [1,2] => at `[1]`: nothing is allowed here
        {"format":"email","title":"t","x-order":1} on "no address" => ok"#;
    for (case, expected) in cases(table) {
        let (schema, value) = case.split_once(" on ").unwrap();
        let verdict = Schema::new(&json(schema)).unwrap().validate(&json(value));
        assert_eq!(verdict.map_or_else(|it| it.to_string(), |()| "ok".into()), expected, "{case}");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let table = r##"
        {"properties":{"a/b":{"minlength":1}}} => keyword `minlength` at `#/properties/a~1b` is not supported
        {"unevaluatedProperties":false} => keyword `unevaluatedProperties` is not supported
        {"type":"str"} => keyword `type` has no choice "str"
        {"minItems":-1} => keyword `minItems` must be a whole number
        {"minimum":1,"exclusiveMinimum":true} => keyword `exclusiveMinimum` must be a number
        {"pattern":"(a)\\1"} => keyword `pattern` is refused: the pattern has a backreference, which needs more than linear time
        {"$ref":"other.json"} => keyword `$ref` leaves this schema, for `other.json`
        {"$ref":"#/$defs/a"} => keyword `$ref` points to nothing: `#/$defs/a`
        {"anyOf":[{"$ref":"#"}]} => keyword `$ref` leads back to itself, or through over 64 schemas
        {"items":3} => at `#/items` must be a record or a boolean"##;
    for (schema, expected) in cases(table) {
        let error = Schema::new(&json(schema)).unwrap_err();
        assert_eq!(error.to_string(), format!("the schema {expected}"));
    }
}

#[test]
fn a_schema_gives_its_structure_as_a_type() {
    let table = r#"
        {"type":"string"} => Str
        {"type":["integer","null"],"minimum":0} => Int | Unit
        {"type":"string","enum":["a","b"]} => "a" | "b"
        {"type":"array","prefixItems":[{"type":"number"},{}],"items":false,"minItems":2} => (Float, Any)
        {"type":"object","properties":{"a":{"type":"boolean"},"b":{}},"required":["a"]} => { a: Bool, b?: Any }
        {"allOf":[{"type":"object","required":["a"]},{"type":"object","properties":{"a":{"type":"string"}}}]} => { a: Str }
        {"properties":{"a":{"type":"string"}}} => Any"#;
    for (schema, shape) in cases(table).chain([(TREE, "{ kids: [Any] }")]) {
        assert_eq!(Type::from_schema(&json(schema)).unwrap().shape().to_string(), shape);
    }
}

#[test]
fn references_survive_inside_a_larger_type() {
    let tree = Type::from_schema(&json(TREE)).unwrap();
    let outer = Type::record([Field::required("a/b c", Type::list(tree))], true);
    let schema = Schema::new(&outer.to_schema()).unwrap();
    assert!(schema.validate(&json(r#"{"a/b c":[{"kids":[{"kids":[]}]}]}"#)).is_ok());
    let fault = schema.validate(&json(r#"{"a/b c":[{"kids":[{}]}]}"#)).unwrap_err();
    assert_eq!(fault.path, r#"["a/b c"][0].kids[0].kids"#);
}

#[test]
fn alternatives_that_double_at_each_level_finish() {
    let level = |at: u32| {
        let next = format!(r##"{{"$ref":"#/$defs/{}"}}"##, at + 1);
        format!(r#""{at}":{{"anyOf":[{next},{next}]}},"#)
    };
    let levels: String = (0..30).map(level).collect();
    let schema = format!(r##"{{"$ref":"#/$defs/0","$defs":{{{levels}"30":{{"type":"null"}}}}}}"##);
    let ty = Type::from_schema(&json(&schema)).unwrap();
    assert_eq!(ty.conform(1.into()).unwrap_err().to_string(), "expected null, found 1");
    assert_eq!(ty.sample(0), Value::Unit);
}

#[test]
fn the_deepest_value_needs_little_stack() {
    let nested = json(&format!("{}{}", "[".repeat(100), "]".repeat(100)));
    let verdict = move |wrappers: usize| {
        let (open, close) = (r#"{"not":{"not":"#.repeat(wrappers), "}}".repeat(wrappers));
        let schema = json(&format!(r##"{open}{{"items":{{"$ref":"#"}}}}{close}"##));
        Schema::new(&schema).unwrap().validate(&nested).map_err(|it| it.to_string())
    };
    let thread = std::thread::Builder::new().stack_size(900 << 10);
    let verdicts = thread.spawn(move || [verdict(0), verdict(20)]).unwrap().join().unwrap();
    assert_eq!(verdicts, [Ok(()), Err("the value nests too deeply for its schema".into())]);
}

#[test]
fn samples_fit_their_schema() {
    let schemas = r##"
        {"type":"integer","exclusiveMinimum":1000,"multipleOf":7}
        {"type":"integer","minimum":1,"maximum":1}
        {"type":"integer","minimum":1700000000000001}
        {"type":"number","exclusiveMinimum":0,"exclusiveMaximum":0.001}
        {"type":"number","maximum":-5,"multipleOf":0.05}
        {"type":"string","pattern":"^[A-Z]{3}-\\d{4,6}$"}
        {"type":"string","pattern":"^(?!\\.)(?!.*\\.\\.)[\\w.]+@[a-z]+\\.[a-z]{2,}$","format":"email"}
        {"type":"string","minLength":200,"maxLength":201}
        {"type":"array","items":{"enum":[1,2,3]},"minItems":3,"uniqueItems":true}
        {"type":"array","items":{"type":"string"},"minItems":12,"uniqueItems":true}
        {"type":"array","contains":{"const":5},"items":{"type":"integer"}}
        {"type":"object","additionalProperties":{"type":"boolean"},"minProperties":2}
        {"oneOf":[{"type":"integer"},{"type":"number","minimum":50}]}
        {"anyOf":[{"type":"null"},{"type":"array","items":{"$ref":"#"},"minItems":2}]}
        {"not":{"type":"string"}}"##;
    for source in schemas.trim().lines().chain([TREE]) {
        let ty = Type::from_schema(&json(source)).unwrap();
        for seed in 0..20 {
            assert!(
                ty.admits(&ty.sample(seed)),
                "{source} with {seed}: {}",
                ty.sample(seed).to_json()
            );
        }
    }
}
