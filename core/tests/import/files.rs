//! Grouping, limits, validators, and the table of rules.

use redexa_core::compile;
use redexa_core::import::{groups, references};
use redexa_core::lint::RULES;
use redexa_core::source::File;
use redexa_core::value::Value;

use crate::{findings, mock, play, sources};

const AGENTS: &str = "a: { role: r, goal: g, backstory: b }";
const TASKS: &str = "t: { description: d, expected_output: e, agent: a }";

#[test]
fn a_folder_is_sorted_into_programs() {
    let folder = sources(&[
        ("adk/helper.yaml", "{ name: helper, instruction: Help. }"),
        (
            "adk/root.yaml",
            "{ name: root, instruction: Lead., sub_agents: [config_path: helper.yaml] }",
        ),
        ("one/agents.yaml", AGENTS),
        ("one/tasks.yml", TASKS),
        ("package.json", r#"{ "name": "app", "type": "module" }"#),
        ("two/sales_agents.yaml", AGENTS),
        ("two/sales_tasks.yaml", TASKS),
        ("two/main.rdx", "let main = 1"),
    ]);
    let found: Vec<_> = groups(&folder).iter().map(|group| group.files.join(" ")).collect();
    let expected = [
        "adk/root.yaml adk/helper.yaml",
        "one/agents.yaml one/tasks.yml",
        "two/sales_agents.yaml two/sales_tasks.yaml",
        "two/main.rdx",
    ];
    assert_eq!(found, expected);
}

#[test]
fn references_never_leave_the_folder() {
    let text = "{ name: n, sub_agents: [config_path: ../a.yaml, config_path: ../../b.yaml, config_path: /c.yaml] }";
    assert_eq!(references(File { name: "team/root.yaml".into(), text: text.into() }), ["a.yaml"]);
}

#[test]
fn pasted_text_is_recognised_by_its_content() {
    assert!(findings(&"type: simple\nsystemPrompt: Hi.".into()).starts_with("format: lambdagent"));
}

#[test]
fn files_past_a_limit_are_refused() {
    let level =
        |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let bomb = format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    assert!(findings(&sources(&[("a.yaml", &bomb)])).contains("E402 aliases expand to over 4 MB"));
    let deep = format!("{}{}", "[".repeat(100), "]".repeat(100));
    assert!(findings(&sources(&[("a.json", &deep)])).contains("E402 the file nests more than 64"));
}

#[test]
fn validators_agree_with_python() {
    let cases = [
        ("len(x) >= 3", "abc", "ab"),
        ("'OK' in x and 'no' not in x", "is OK", "OK no"),
        ("x[:2] == 'OK' or x[-1] == '!'", "hi!", ""),
        ("0 <= float(x) <= 1", "0.5", "many"),
        ("int(x) % 3 == 2", "-1", "2.5"),
        ("int(x) // 2 == -2", "-3", "-2"),
        ("len(x) / 2 == 1.5", "abc", "ab"),
        ("x in ('yes', 'no')", "no", "n"),
        ("len(x) > 2 if x[0] == 'a' else not x[1:]", "b", "ab"),
        ("all([x, isinstance(x, str), abs(-2) == max(1, 2)])", "a", ""),
        ("any([x == 'a\\'b', sum([len(x), 1]) == 9])", "a'b", "c"),
        ("(x or 'none') == 'none'", "", "a"),
    ];
    for (validator, valid, invalid) in cases {
        let config = format!(
            "type: simple\nsystemPrompt: p\nname: a\nguard:\n  validator: |\n    {validator}\n"
        );
        let program = compile(sources(&[("a.yaml", &config)]))
            .unwrap_or_else(|errors| panic!("{validator}: {errors:?}"));
        for (reply, ending) in
            [(valid, format!("done: {valid:?}\n")), (invalid, "failed: guard_failed\n".into())]
        {
            let replies = Value::record([("a", [reply.into()].into_iter().collect())]);
            let run = play::transcript(&program, &"q".into(), &mock(&replies)).unwrap();
            assert!(run.ends_with(&ending), "{validator} on {reply:?}: {run}");
        }
    }
}

#[test]
fn every_rule_is_tested() {
    let root = env!("CARGO_MANIFEST_DIR");
    let cases = std::fs::read_dir(format!("{root}/tests/import/cases")).unwrap();
    let cases: String =
        cases.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    for rule in RULES {
        assert!(
            rule.code == "L000" || cases.contains(&format!(" {} ", rule.code)),
            "{}",
            rule.code
        );
    }
}
