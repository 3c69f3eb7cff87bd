//! Share links: what they keep, what they refuse, and that stored ones still open.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use redexa_core::lambda::Strategy;
use redexa_core::source::{File, Sources};
use redexa_web_core::draft::{Draft, TermDraft};
use redexa_web_core::link::{Link, LinkError, MAX_BYTES, MAX_LENGTH, ProgramLink, TermLink};

fn program(sources: Sources) -> ProgramLink {
    let draft = Draft { sources, input: "héllo 😀".into(), script: String::new() };
    ProgramLink { draft, seed: 7, step: 3, journal: None }
}

fn link(text: &str) -> Link {
    Link::Program(program(text.into()))
}

/// A link that holds any bytes.
fn forged(json: &[u8]) -> String {
    format!("#v1/{}", URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json, 1)))
}

#[test]
fn links_of_version_1_still_open() {
    let stored = |text: &str| Link::decode(text.trim_end()).unwrap();
    let Link::Program(run) = stored(include_str!("links/v1-program.txt")) else { panic!() };
    assert_eq!(run.draft.sources, "agent greet {}\nlet main = greet >> upper\n".into());
    assert_eq!((&*run.draft.input, &*run.draft.script), ("héllo", r#"{"greet":["scripted"]}"#));
    assert_eq!((run.seed, run.step), (7, 4));
    assert!(run.journal.unwrap().contains("recorded"));

    let text = "(λx y. x) a ((λz. z) b)".into();
    let term =
        TermLink { draft: TermDraft { text, strategy: Strategy::Value, eta: true }, step: 2 };
    assert_eq!(stored(include_str!("links/v1-term.txt")), Link::Term(term));
}

#[test]
fn a_link_gives_back_what_was_put_in() {
    let link = link("// \"<b>\\ \u{0} \r\n λ\nlet main = Id");
    let fragment = link.clone().encode("").unwrap();
    assert!(Link::is_link(&fragment));
    assert_eq!(Link::decode(&fragment), Ok(link.clone()));
    assert_eq!(Link::decode(&format!("{fragment}).")), Ok(link));
}

#[test]
fn no_cut_or_changed_link_opens_as_something_else() {
    let link = link("agent a {}\nlet main = a >> a");
    let fragment = link.clone().encode("").unwrap();
    for at in 4..fragment.len() {
        assert_eq!(Link::decode(&fragment[..at]), Err(LinkError::Damaged), "cut at {at}");
        let changed = format!("{}A{}", &fragment[..at], &fragment[at + 1..]);
        assert!(Link::decode(&changed).ok().is_none_or(|read| read == link), "changed at {at}");
    }
    for json in ["", "[]", r#"{"program":{"draft":{"sources":{"files":[]}}}}"#] {
        assert_eq!(Link::decode(&forged(json.as_bytes())), Err(LinkError::Damaged));
    }
    assert_eq!(Link::decode(&forged(&[0xff])), Err(LinkError::Damaged));
    assert_eq!(Link::decode("#v2/abc"), Err(LinkError::Newer));
}

#[test]
fn a_large_link_is_neither_made_nor_opened() {
    let bomb = forged(&vec![b' '; MAX_BYTES + 1]);
    assert!(bomb.len() < MAX_LENGTH);
    assert_eq!(Link::decode(&bomb), Err(LinkError::TooLarge));
    assert_eq!(Link::decode(&format!("#v1/{}", "A".repeat(MAX_LENGTH))), Err(LinkError::TooLarge));
    assert_eq!(link(&"x".repeat(MAX_BYTES)).encode(""), Err(LinkError::TooLarge));
    let files = vec![File { name: "a".into(), text: "".into() }; 201];
    let crowd = Link::Program(program(Sources { files, entry: None }));
    assert_eq!(crowd.encode(""), Err(LinkError::TooLarge));
}

#[test]
fn a_link_never_holds_a_key() {
    let config = "type: simple\nname: a\nsystemPrompt: Hi.\nmodel:\n  api_key: hunter2hunter2\n";
    let Ok(Link::Program(read)) = Link::decode(&link(config).encode("").unwrap()) else { panic!() };
    assert_eq!(read.draft.sources.files[0].text, config.replace("hunter2", "xxxxxxx"));

    let echoed = ProgramLink { journal: Some("my own key".into()), ..program("".into()) };
    assert_eq!(Link::Program(echoed).encode(" my own key "), Err(LinkError::HoldsKey));
    let pasted = format!("// sk-proj-{}\nlet main = Id", "a1".repeat(16));
    assert_eq!(link(&pasted).encode(""), Err(LinkError::HoldsKey));
    let broken = format!("model: [\n  apiKey: \"{}\"", "a1".repeat(10));
    assert_eq!(link(&broken).encode(""), Err(LinkError::HoldsKey));
    assert!(link("// none of task-1-is-a-key-however-long-its-name-is").encode("none").is_ok());
}
