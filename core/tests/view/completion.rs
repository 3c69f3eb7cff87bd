//! The names that an editor offers.

use redexa_core::assist::completions;

/// What is offered at the `|`.
fn offered(body: &str) -> Vec<String> {
    let text = format!("type T = {{ id: Int, by: {{ name: Str }} }}\nflow main(t: T) = {body}");
    let (at, text) = (text.find('|').unwrap() as u32, text.replace('|', ""));
    completions(&text, at).iter().map(|it| format!("{} {}", it.label, it.detail)).collect()
}

#[test]
fn after_a_record_and_a_dot_only_its_fields_are_offered() {
    for body in ["t.|", "t.i|", "1 + t.i|d", "length(t.|)", "map([t], \\x. x.|)"] {
        assert_eq!(offered(body), ["by { name: Str }", "id Int"], "{body}");
    }
    assert_eq!(offered("t.by.|"), ["name Str"]);
    assert!(offered("t.id.|").is_empty());
}

#[test]
fn the_dot_of_a_function_is_followed_by_any_name() {
    for body in ["map([t], \\x.|)", "map([t], \\x.le|)", "map([t], \\(x: T).|)"] {
        assert!(offered(body).iter().any(|it| it.starts_with("length")), "{body}");
    }
}
