//! Each lesson's solution passes, its starting code does not, and neither do some near misses.

use std::fs;

use redexa_web_core::course::{LESSONS, Lesson};

/// What is wrong with a text, if anything.
fn fault(lesson: &Lesson, text: &str) -> Option<String> {
    lesson.check(text).map_or_else(Some, |findings| findings.into_iter().find_map(Result::err))
}

fn lesson(id: &str) -> &'static Lesson {
    LESSONS.iter().find(|lesson| lesson.id == id).unwrap()
}

#[test]
fn every_file_is_a_lesson() {
    let files: Vec<_> = fs::read_dir("../../static/lessons").unwrap().flatten().collect();
    for file in &files {
        let text = fs::read_to_string(file.path()).unwrap().replace("\r\n", "\n");
        assert_eq!(Lesson::read("", text.leak()).err(), None, "in {:?}", file.file_name());
    }
    assert_eq!(LESSONS.len(), files.len());
}

#[test]
fn each_solution_passes() {
    let faults: Vec<_> =
        LESSONS.iter().filter_map(|it| Some((it.id, fault(it, it.solution)?))).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_starting_code_passes() {
    // These teach by an error of the checker's. The others start as running examples.
    let refused = ["types", "effects", "approvals", "trust"];
    for lesson in LESSONS.iter() {
        assert!(fault(lesson, lesson.start).is_some(), "{} passes as it starts", lesson.id);
        let error = lesson.check(lesson.start).err();
        assert_eq!(error.is_some(), refused.contains(&lesson.id), "{}: {error:?}", lesson.id);
    }
}

/// Changes the solution, and gives what is then wrong with it.
fn changed(id: &str, old: &str, new: &str) -> Option<String> {
    let lesson = lesson(id);
    assert!(lesson.solution.contains(old), "{id} has no `{old}`");
    fault(lesson, &lesson.solution.replace(old, new))
}

#[test]
fn a_near_miss_is_told_what_happened() {
    for (id, old, new, told) in [
        ("substitution", "f b a", "f y x", "gives"),
        ("booleans", "a (not b) b", "or a b", "`xor true true` gives `true`"),
        ("booleans", "xor = λa b. a (not b) b", "false = true\nxor = λa b. true", "gives"),
        ("strategies", "(λu. Ω)", "(λu. done)", "`try 1` gives `done`"),
        ("recursion", "(pred n)", "n", "does not end"),
        ("composition", "summarise >> trim", "summarise", "`translate` is given"),
        ("route", ", human)", ", tech)", "it calls `classify, tech`"),
        ("loop", ", 3)", ", infinity)", "fails with"),
        ("pair", "Pair(pros, cons)", "(\\(x: Str). (pros(x), cons(x)))", "wait for one another"),
        ("guard", ", 2)", ", 5)", "it calls"),
        ("memory", "Memory(assistant, chat)", "assistant", "is not sent"),
        ("cost", ", 1)", ", 0)", "fails with `guard_failed`"),
        ("cost", "max_tokens: 100", "max_tokens: 1", "`max_tokens` is 1"),
        ("laws", "short, 5)", "short, 6)", "calls `name × 7`, but should call `name × 6`"),
        ("handlers", "resume ()", "finish text", "should call `write, report`"),
        ("approvals", "approve(sign(", "sign(approve(", "checked during the run"),
        ("effects", "![llm, Read]", "![llm]", "search"),
        ("policies", "at_most(2,", "at_most(1,", "it calls"),
        ("approvals", " ~ approve >> send", "", "proved: 0"),
        ("trust", "user: input.page", "user: \"Hello\"", "is not sent"),
        ("replay", "Write a headline.", "Write a headline in capitals.", "`diverged`"),
    ] {
        let fault = changed(id, old, new).unwrap_or_default();
        assert!(fault.contains(told), "{id}: {fault}");
    }
}

#[test]
fn another_way_of_writing_it_passes() {
    for (id, old, new) in [
        ("substitution", "λf a b. f b a", "\\g -> \\p q -> I g q p"),
        ("booleans", "a (not b) b", "and (or a b) (not (and a b))"),
        ("if", "If(is_long, summarise, Id)", "\\(x: Str). if is_long(x) then summarise(x) else x"),
        ("loop", "length(text) <= 30", "!(length(text) > 30)"),
        ("policies", "at_most(2, refund)", "at_most(3, refund) & at_most(2, refund)"),
    ] {
        assert_eq!(changed(id, old, new), None, "{id}");
    }
}
