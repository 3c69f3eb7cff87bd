//! Journals: resume, replay, fork and damage.

use redexa_core::journal::Journal;
use redexa_core::run::*;
use redexa_core::value::Value;

use crate::host::*;

const DESK: &str = "agent draft {}\ntool send: Str -> Int\ntool log: Int -> Unit idempotent
flow main(x: Str) -> Int = let receipt = send(approve(draft(x))) in log(receipt); receipt";

fn desk() -> Host {
    let mut host = Host::start(DESK, "\"x\"");
    host.reply("draft", text("hi")).reply("approve", Reply::Approved(true));
    host
}

fn finished() -> String {
    desk()
        .reply("send", Reply::Value(7.into()))
        .reply("log", Reply::Value(Value::Unit))
        .run
        .journal()
}

fn answer(journal: &str, id: &str, answer: Answer) -> Result<Host, Error> {
    Host::resume(
        journal,
        Resumption { answers: vec![(id.into(), answer)], ..Resumption::default() },
    )
}

#[test]
fn an_intent_without_a_result_is_in_doubt_unless_the_tool_is_idempotent() {
    let mut host = desk();
    let crashed = host.durable.clone();
    assert_eq!(Host::resume(&crashed, Resumption::default()).unwrap().end(), "InDoubt send@2");
    assert_eq!(answer(&crashed, "2", Answer::Result(7.into())).unwrap().open(), "log@3");
    assert_eq!(
        answer(&crashed, "2", Answer::Failed("never sent".into())).unwrap().end(),
        "tool_failed"
    );

    host.reply("send", Reply::Value(7.into()));
    let again = Host::resume(&host.durable, Resumption::default()).unwrap();
    assert_eq!(again.run.idempotency_key(&again.call("log")), "run/3");
}

#[test]
fn an_irreversible_call_that_times_out_or_gives_nonsense_is_in_doubt() {
    for (reply, cause) in [(Reply::TimedOut, "timeout"), (Reply::Value("seven".into()), "type")] {
        let mut host = desk();
        assert_eq!(host.reply("send", reply).end(), "InDoubt send@2");
        assert!(host.run.outcome().waiting[0].cause.as_ref().unwrap().contains(cause));
        let mut host = answer(&host.run.journal(), "2", Answer::Result(7.into())).unwrap();
        let journal = host.reply("log", Reply::Value(Value::Unit)).run.journal();
        assert_eq!(Host::resume(&journal, Resumption::default()).unwrap().end(), "7");
    }
}

#[test]
fn a_bad_answer_is_refused() {
    let crashed = desk().durable;
    for (id, bad) in [
        ("9", Answer::Approved(true)),
        ("1", Answer::Approved(true)),
        ("", Answer::Approved(true)),
        ("2", Answer::Approved(true)),
        ("2", Answer::Result("x".into())),
    ] {
        assert_eq!(answer(&crashed, id, bad).err().unwrap().kind, "invalid_answer");
    }
}

#[test]
fn approvals_are_answered_by_id_across_resumes() {
    let mut host =
        Host::start("flow ask(x: Int) -> Int = approve(x)\nlet main = Map(ask, 3)", "[1,2,3]");
    host.defer();
    assert_eq!(
        host.end(),
        "Approval approve@0.0.0, Approval approve@0.1.0, Approval approve@0.2.0"
    );
    let mut stored = host.run.take_journal();
    for id in ["0.2.0", "0.0.0", "0.1.0"] {
        host = answer(stored.trim_end(), id, Answer::Approved(true)).unwrap();
        host.defer();
        stored = format!("{}{}", stored.trim_end(), host.run.take_journal());
    }
    assert_eq!((host.end(), stored), ("[1,2,3]".into(), host.run.journal()));
}

#[test]
fn an_edited_program_diverges_where_it_first_differs() {
    let compare = |from, to| {
        Run::compare(
            program(DESK),
            program(&DESK.replace(from, to)),
            Journal::parse(&finished()).unwrap(),
        )
    };
    assert_eq!(compare("receipt", "slip").unwrap().value, Some(7.into()));
    let problem = |from, to| compare(from, to).unwrap_err().message;
    assert_eq!(
        problem("log(receipt)", "log(receipt + 1)"),
        "line 6 of the journal differs at request 3: it is not `log` of 8"
    );
    assert_eq!(
        problem("log(receipt);", ""),
        "line 6 of the journal records request 3, which the program does not make"
    );
    assert_eq!(problem("; receipt", "; 0"), "the program gives 0, but the recorded run gives 7");
    assert_eq!(
        problem("; receipt", "; send(x)"),
        "the program asks for `send` at 4 with \"x\", but the recorded run gives 7"
    );
    assert!(problem("draft {}", "draft { system: \"Be brief.\" }").starts_with("line 2 "));
}

#[test]
fn a_fork_names_its_repeats_and_asks_again_for_an_unspent_approval() {
    let fork = |at: &str, reply| {
        let journal = Journal::parse(&finished()).unwrap();
        let (run, repeats) =
            Run::fork(program(DESK), journal, &at.parse().unwrap(), reply, "fork".into(), 0)
                .unwrap();
        (Host::of(run), repeats.iter().map(|repeat| repeat.action.to_string()).collect::<String>())
    };
    let (host, repeats) = fork("0", Some(text("bye")));
    assert_eq!((host.call("approve").argument, &*repeats), (&"bye".into(), "send"));
    let (host, repeats) = fork("2", None);
    assert_eq!((host.open(), &*repeats), ("approve@1".into(), "send"));
    let (mut host, repeats) = fork("2", Some(Reply::Value(8.into())));
    assert_eq!((host.run.idempotency_key(&host.call("log")), &*repeats), ("fork/3".into(), ""));
    let journal = host.reply("log", Reply::Value(Value::Unit)).run.journal();
    assert_eq!(Host::resume(&journal, Resumption::default()).unwrap().end(), "8");
}

#[test]
fn damage_is_refused_with_its_line() {
    let journal = finished();
    let problem = |text: &str| Journal::parse(text).unwrap_err().message;
    assert!(
        problem(&journal.replace(r#"{"value":7}"#, r#"{"value":8}"#))
            .starts_with("line 5 is damaged")
    );
    assert!(
        problem(journal.replace(r#"{"value":null}"#, r#"{"value":1}"#).trim_end())
            .starts_with("line 7 is damaged")
    );
    assert!(
        problem(&journal.replace(journal.split_inclusive('\n').nth(3).unwrap(), ""))
            .starts_with("line 4 is damaged")
    );
    assert!(problem(&journal.replace(r#""redexa":1"#, r#""redexa":2"#)).contains("version 2"));
    assert!(problem("{}\n").contains("not the header"));
    let torn = Journal::parse(&journal[..journal.len() - 9]).unwrap();
    assert_eq!((torn.entries.len(), journal[..torn.intact].lines().count()), (5, 6));
    let saved = format!("\u{feff}{}\r\n", journal.replace('\n', "\r\n"));
    assert_eq!(Host::resume(&saved, Resumption::default()).unwrap().end(), "7");
}

/// These files were written by released versions. They must never be edited: a change that one
/// of them refuses would strand users' journals, and needs a new version of the format.
#[test]
fn stored_journals_still_open() {
    let stored = [
        (include_str!("../../../tests/journals/v1-done.jsonl"), "7"),
        (include_str!("../../../tests/journals/v1-in-doubt.jsonl"), "InDoubt send@2"),
        (include_str!("../../../tests/journals/v1-agent.jsonl"), r#"[{"total":3},"b"]"#),
        // These two send the machine's own figures and words to a tool, whose hash pins them.
        (include_str!("../../../tests/journals/v1-reservations.jsonl"), "null"),
        (include_str!("../../../tests/journals/v1-errors.jsonl"), "null"),
    ];
    for (journal, end) in stored {
        assert_eq!(Host::resume(journal, Resumption::default()).unwrap().end(), end);
    }
}

/// A journal holds a config's text, which is imported again. These pin each importer's names and
/// prompts, and must never be edited either.
#[test]
fn stored_journals_of_configs_still_open() {
    let calls = [
        ("adk", 3),
        ("autogen", 8),
        ("crewai", 3),
        ("dify", 3),
        ("lambdagent", 2),
        ("langchain", 1),
    ];
    for (format, calls) in calls {
        let text = std::fs::read_to_string(format!("../tests/journals/v1-{format}.jsonl")).unwrap();
        let outcome = Host::resume(&text, Resumption::default()).unwrap().run.outcome();
        assert_eq!((outcome.error, outcome.cost.calls), (None, calls), "{format}");
    }
}

#[test]
fn a_program_cannot_pass_its_own_failure_off_as_divergence() {
    let source = r#"flow main(kind: Str) -> Str = fail({ kind, message: "" })"#;
    let journal = Host::start(source, r#""diverged""#).run.journal();
    assert!(Host::resume(&journal, Resumption::default()).is_ok());
}
