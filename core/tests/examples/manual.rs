//! The manual's tables, against the code.

use std::collections::BTreeSet;

use redexa_core::lint::RULES;
use redexa_core::run::{Rule, Settings};
use redexa_core::{journal, syntax, value};

use crate::texts;

fn words(text: &str, is_wanted: impl Fn(&str) -> bool) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| is_wanted(word)).collect()
}

#[test]
fn it_lists_the_rules_of_the_machine() {
    let page = texts("../docs/calculus.md");
    let listed: Vec<_> = page.lines().filter(|line| line.starts_with("| C-")).collect();
    let row = |rule: &Rule| format!("| {} | `{}` | {} |", rule.name(), rule.form(), rule.meaning());
    let rows: Vec<_> = Rule::ALL.iter().map(row).collect();
    assert!(listed == rows, "the rows must be:\n{}", rows.join("\n"));
}

#[test]
fn it_lists_the_typing_rules() {
    let is_rule = |word: &str| word.starts_with("T-");
    assert_eq!(words(&texts("../docs/calculus.md"), is_rule), words(&texts("src/check"), is_rule));
}

#[test]
fn it_lists_the_lints() {
    let page = texts("../docs/lints.md");
    let rows = page.lines().filter(|line| line.starts_with("| L0") || line.starts_with("| S0"));
    let listed: Vec<_> = rows.filter_map(|row| Some(row.rsplit_once(" | ")?.0)).collect();
    let wanted = RULES.iter().map(|rule| {
        let (initial, rest) = rule.summary.split_at(1);
        let severity = format!("{:?}", rule.severity).to_lowercase();
        format!("| {} | {severity} | {}{rest}", rule.code, initial.to_uppercase())
    });
    assert_eq!(listed, wanted.collect::<Vec<_>>());
}

#[test]
fn it_lists_the_codes_of_findings() {
    let is_code = |word: &str| {
        word.len() == 4 && word.starts_with(['E', 'W']) && word[1..].parse::<u16>().is_ok()
    };
    assert_eq!(words(&texts("../docs"), is_code), words(&texts("src"), is_code));
}

#[test]
fn it_states_the_limits() {
    let (page, settings) = (texts("../docs/limits.md"), Settings::default());
    for row in [
        format!("| Its nesting | {} levels", syntax::MAX_NESTING),
        format!("| A journal | {} MiB", journal::MAX_BYTES >> 20),
        format!("the store | {} MiB and {} levels", value::MAX_BYTES >> 20, value::MAX_DEPTH),
        format!("| Steps of the machine | {} million", settings.step_limit / 1_000_000),
        format!("| Calls in flight | {},", settings.concurrency),
    ] {
        assert!(page.contains(&row), "docs/limits.md lacks `{row}`");
    }
}
