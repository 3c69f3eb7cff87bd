//! A union of many members is indexed by label. It must behave as a small one, which is scanned.

use redexa_core::value::Value;
use redexa_core::{CheckOptions, check, compile};

/// Enough members to be indexed, each `pattern` with its number in place of `N`.
fn many(pattern: &str, between: &str) -> String {
    let members: Vec<_> = (0..20).map(|at| pattern.replace('N', &at.to_string())).collect();
    members.join(between)
}

fn findings(source: &str) -> Vec<String> {
    let checked = check(source.into(), &CheckOptions::default());
    let show = |found: &redexa_core::diagnostic::Diagnostic| {
        format!("{} {}", found.code, found.hint.clone().unwrap_or_default())
    };
    checked.diagnostics.iter().map(show).collect()
}

fn events() -> String {
    format!(
        "type Event = {} | {{ other: Int }}",
        many(r#"{ v: "xN", kind: "kN", vN: Int }"#, " | ")
    )
}

#[test]
fn each_arm_narrows_to_its_own_case() {
    let arms = many(r#"{ v: "xN" } => e.vN"#, ", ");
    let tagged = many(r#"{ v: "xN", vN: Int }"#, " | ");
    let source = format!("flow main(e: {tagged}) -> Int = match e {{ {arms} }}");
    assert_eq!(findings(&source), [""; 0]);
    let short = source.replace(r#"{ v: "x7" } => e.v7, "#, "");
    let checked = check(short.as_str().into(), &CheckOptions::default());
    assert_eq!(checked.diagnostics[0].message, r#"this `match` does not cover `{ v: "x7" }`"#);
}

#[test]
fn an_arm_may_test_another_field_or_meet_a_case_with_no_tag() {
    let main =
        |arms| format!("{}\nflow main(e: Event) -> Int = match e {{ {arms}, _ => 0 }}", events());
    assert_eq!(findings(&main(r#"{ kind: "k3" } => 1"#)), [""; 0]);
    // The case with no tag is open, so it may have this label too, and it has no `v3`.
    assert_eq!(
        findings(&main(r#"{ v: "x3" } => e.v3"#)),
        ["E114 use `match` to tell the cases apart"]
    );
}

#[test]
fn a_wrong_or_repeated_label_is_reported() {
    let labels = many(r#""labelN""#, " | ");
    let main = |arms| format!("flow main(x: {labels}) -> Int = match x {{ {arms}, _ => 0 }}");
    assert_eq!(findings(&main(r#""lable7" => 1"#)), ["E121 did you mean `label7`?"]);
    let twice = findings(&main(r#""label7" => 1, "label7" => 2"#));
    assert_eq!(twice, ["W101 the arms above it cover its values, so remove or move it"]);
}

#[test]
fn a_value_fits_the_member_with_its_tag_or_one_with_none() {
    let source = format!("{}\nflow main(e: Event) -> Unit = ()", events());
    let program = compile(source.as_str().into()).unwrap();
    let conform = |json| {
        let conformed = program.input.as_ref().unwrap()[0].conform(Value::from_json(json).unwrap());
        conformed.map_or_else(|fault| fault.to_string(), |value| value.to_json())
    };
    assert_eq!(conform(r#"{"v":"x9","kind":"k9","v9":2.0}"#), r#"{"v":"x9","kind":"k9","v9":2}"#);
    assert_eq!(conform(r#"{"v":"x9","other":1}"#), r#"{"other":1}"#);
    assert_eq!(
        conform(r#"{"v":"x9","kind":"k9","v9":"two"}"#),
        r#"at `.v9`: expected an integer, found "two""#
    );
}
