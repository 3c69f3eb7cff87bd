//! Models' replies, from the bytes of a response to a typed value. The first byte of an input picks
//! the format and the status, the second picks the agent, and the rest is the body.
#![no_main]

use std::sync::{Arc, LazyLock};

use redexa_core::compile;
use redexa_core::handler::Mock;
use redexa_core::model::{ModelReply, ModelRequest};
use redexa_core::program::Program;
use redexa_core::run::{CallKind, Failure, Reply};
use redexa_core::wire::{Api, Client, Endpoint};

const KEY: &str = "sk-never-shown";
const AGENTS: [&str; 8] = [
    "agent main { tools: [add, find], max_steps: 2 }",
    "agent main: Str -> { total: Int, notes?: [Str] } { tools: [add], max_steps: 2 }",
    r#"agent main: Str -> "billing" | "tech" {}"#,
    "agent main: Str -> Bool {}",
    "agent main: Str -> Int | Unit {}",
    "agent main: Str -> [(Float, Any)] {}",
    r#"agent main: Str -> Json({ type: "string", pattern: "^a+$" }) {}"#,
    "agent sort {} let main = Route(sort, { billing: Id, tech: Id })",
];

static PROGRAMS: LazyLock<[Arc<Program>; 8]> = LazyLock::new(|| {
    let tools =
        "tool add: (Int, Int) -> Int readonly tool find: { q: Str, n?: Int } -> Str readonly";
    AGENTS.map(|agent| compile(format!("{tools}\n{agent}").as_str().into()).unwrap())
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [format, agent, body @ ..] = data else { return };
    let program = &PROGRAMS[usize::from(*agent) % PROGRAMS.len()];
    let api = [Some(Api::OpenAi), Some(Api::Responses), Some(Api::Anthropic), None];
    let client = api[usize::from(format % 4)].map(|api| {
        let (api_key, model) = (Some(KEY.into()), Some("m".into()));
        Client::new(Endpoint { api, api_key, model, ..Endpoint::default() }).unwrap()
    });
    let status = [200, 200, 400, 429][usize::from(format / 4 % 4)];

    redexa_fuzz::play(program, "hello".into(), |call| match (&call.kind, &client) {
        (CallKind::Model(request), Some(client)) => {
            client.post(request).expect("what a model said can be sent back to it");
            let whole = read(client, request, status, body, usize::MAX);
            if status == 200 {
                let pieces = read(client, request, status, body, body.len() % 7 + 1);
                assert_eq!(whole.as_ref().ok(), pieces.as_ref().ok(), "the chunks matter");
            }
            assert!(whole.as_ref().err().is_none_or(|failure| !failure.message.contains(KEY)));
            whole.map_or_else(Reply::from, Reply::from)
        }
        (CallKind::Model(_), None) => Reply::Text(String::from_utf8_lossy(body).as_ref().into()),
        _ => Mock::new(0).reply(program, call),
    });
});

fn read(
    client: &Client,
    request: &ModelRequest,
    status: u16,
    body: &[u8],
    chunk: usize,
) -> Result<ModelReply, Failure> {
    let mut reader = client.reader(request, status, &|_| None);
    body.chunks(chunk).try_for_each(|bytes| reader.push(bytes, &mut |_| {}))?;
    reader.finish(&mut |_| {})
}
