use redexa_core::library::Builtin;
use redexa_core::value::{MAX_BYTES, Value};

use crate::{cases, json};

/// Each case is a variant of `Builtin`, its arguments, and the result or the fault.
fn check(table: &str) {
    for (call, expected) in cases(table) {
        let (name, arguments) = call.split_once(' ').unwrap();
        let builtin = Builtin::ALL.iter().find(|it| format!("{it:?}") == name).unwrap();
        let arguments = json(&format!("[{arguments}]"));
        let arguments: Vec<_> = arguments.as_list().unwrap().iter().cloned().collect();
        assert_eq!(arguments.len(), builtin.arity(), "{call}");
        let result = builtin.apply(&arguments);
        let shown = result.map_or_else(|it| format!("{}: {it}", it.kind), |it| it.to_json());
        assert_eq!(shown, expected, "{call}");
    }
}

#[test]
fn arithmetic_is_checked() {
    check(
        r#"
        Add 1, 2 => 3
        Add 1, 0.5 => 1.5
        Add 9223372036854775807, 1 => overflow: `9223372036854775807 + 1` overflows
        Subtract -9223372036854775808, 1 => overflow: `-9223372036854775808 - 1` overflows
        Multiply 1e308, 10 => overflow: `1e+308 * 10` overflows
        Quotient -7, 2 => -3
        Quotient -9223372036854775808, -1 => overflow: `-9223372036854775808 / -1` overflows
        Divide 7, 2 => 3.5
        Divide 1, -0.0 => division_by_zero: division by zero
        Remainder -7, 2 => -1
        Remainder -9223372036854775808, -1 => 0
        Remainder 1, 0 => division_by_zero: division by zero
        Negate -9223372036854775808 => overflow: `-(-9223372036854775808)` overflows
        Abs -2.5 => 2.5
        Min 2, 1.5 => 1.5
        Max 2, 1.5 => 2
        Less 9007199254740992.0, 9007199254740993 => true
        GreaterOrEqual 1, 1.0 => true
        Less "z", "é" => true
        Equal {"a":1,"b":2}, {"b":2.0,"a":1} => true
        ToInt -2.9 => -2
        ToInt " 9007199254740993\n" => 9007199254740993
        ToInt "1e3" => 1000
        ToInt 9223372036854775808.0 => overflow: `to_int(9.223372036854776e+18)` overflows
        ToInt "twelve" => invalid_argument: "twelve" is not a number
        ToFloat "2" => 2.0
        ToFloat " +.5e1 " => 5.0
        ToFloat "-007.250" => -7.25
        ToFloat "3.E-2" => 0.03
        ToFloat "+-1.5" => invalid_argument: "+-1.5" is not a number
        ToFloat "." => invalid_argument: "." is not a number
        ToFloat "1e" => invalid_argument: "1e" is not a number
        ToFloat "1e999" => invalid_argument: "1e999" is not a number
        ToFloat "NaN" => invalid_argument: "NaN" is not a number
        "#,
    );
}

#[test]
fn strings_are_characters_and_lists_are_items() {
    check(
        r#"
        Add "a", "é" => "aé"
        Add [1], ["b"] => [1,"b"]
        Length "né😀" => 3
        Length {"a":1} => 1
        Take "né😀!", 3 => "né😀"
        Take [1,2], 9 => [1,2]
        Take [1,2], -1 => []
        Drop "né😀", 2 => "😀"
        Slice "né😀!", 1, -1 => "é😀"
        Slice [1,2,3], -9223372036854775808, 2 => [1,2]
        Slice "abc", 2, 1 => ""
        At "né😀", -1 => "😀"
        At [[1],2], 0 => [1]
        At [], 0 => out_of_range: there is no position 0 in a length of 0
        Get {"a":null}, "a", 1 => null
        Get [1,2], -3, "none" => "none"
        Contains [1,"a"], 1.0 => true
        Contains "abc", "" => true
        StartsWith "abc", "b" => false
        EndsWith "abc", "c" => true
        Trim "\u3000a b\n" => "a b"
        Upper "straße" => "STRASSE"
        Lower "ΟΔΟΣ" => "οδος"
        Replace "aaa", "aa", "b" => "ba"
        Split "a,,b,", "," => ["a","","b",""]
        Split "é😀", "" => ["é","😀"]
        Join ["a",1,[true]], "-" => "a-1-[true]"
        Append [1], [2] => [1,[2]]
        ToText "a" => "a"
        ToJson "a" => "\"a\""
        ParseJson "{\"a\": [1]}" => {"a":[1]}
        ParseJson "{" => invalid_argument: the text is not JSON: EOF while parsing an object at line 1 column 1
        Matches "order 66", "\\d+$" => true
        Matches "a", "(" => invalid_argument: the pattern has a `(` with no `)`
        "#,
    );
}

#[test]
fn a_result_that_is_too_large_is_refused() {
    let text = |bytes: u32| Value::from("a".repeat(bytes as usize).as_str());
    let half = text(MAX_BYTES / 2 + 1);
    let blanks: Value = (0..10_000).map(|_| "".into()).collect();
    let deep = format!("{}{}", "[".repeat(101), "]".repeat(101));
    let calls = [
        (Builtin::Add, vec![half.clone(), half.clone()]),
        (Builtin::Append, vec![Value::from_iter([half.clone()]), half.clone()]),
        // These two would take hundreds of gigabytes.
        (Builtin::Replace, vec![text(10_000), "a".into(), half.clone()]),
        (Builtin::Join, vec![blanks, half]),
        (Builtin::ParseJson, vec![deep.as_str().into()]),
    ];
    for (builtin, arguments) in calls {
        assert_eq!(
            builtin.apply(&arguments).err().map(|it| it.kind),
            Some("too_large"),
            "{builtin:?}"
        );
    }
}

#[test]
fn the_manual_has_each_function() {
    let manual = include_str!("../../../docs/library.md");
    for builtin in Builtin::ALL.iter().filter(|it| !it.is_operator()) {
        let row = format!("| `{}` | {} |", builtin.signature(), builtin.description());
        assert!(manual.contains(&row), "docs/library.md lacks\n{row}");
        assert_eq!(Builtin::named(builtin.name()), Some(*builtin));
    }
}
