//! The async driver and the handlers.

use std::cell::{Cell, RefCell};
use std::task::{Context, Poll, Waker};

use redexa_core::handler::*;
use redexa_core::model::{ModelReply, ModelRequest};
use redexa_core::run::{Error, Failure, Outcome, Run, Secrets, Settings, Start, plan};
use redexa_core::value::Value;

use crate::host::{program, text};

fn run(source: &str, handler: &impl Handler) -> Result<Outcome, Error> {
    let mut run = Run::start(
        plan(program(source), Settings::default())?,
        Start { input: "x".into(), id: "run".into(), ..Start::default() },
    )?;
    let secrets = Secrets::default();
    let mut future = std::pin::pin!(drive(&mut run, handler, &secrets));
    loop {
        if let Poll::Ready(outcome) = future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            return outcome;
        }
    }
}

/// Its clock ticks each time that a sleeper is polled, and a model takes 1,000 ticks to answer.
#[derive(Default)]
struct Slow {
    clock: Cell<u64>,
    log: RefCell<Vec<String>>,
    disk_full: bool,
}

impl Handler for Slow {
    async fn model(&self, request: &ModelRequest) -> Result<ModelReply, Failure> {
        self.log.borrow_mut().push(format!("{}>", request.profile.agent));
        self.sleep(1000).await;
        self.log.borrow_mut().push(format!("<{}", request.profile.agent));
        Ok("ok".into())
    }

    async fn tool(&self, request: ToolRequest<'_>) -> Result<Value, Failure> {
        self.log.borrow_mut().push(request.name.into());
        Ok(Value::Unit)
    }

    fn has_tool(&self, name: &str) -> bool {
        name == "send"
    }

    fn keeps_journal(&self) -> bool {
        self.disk_full
    }

    async fn append(&self, _: &str) -> Result<(), Failure> {
        Err(Failure::new("no space left"))
    }

    fn now(&self) -> u64 {
        self.clock.get()
    }

    async fn sleep(&self, millis: u64) -> bool {
        let end = self.now() + millis;
        std::future::poll_fn(|context| {
            self.clock.set(self.now() + 1);
            context.waker().wake_by_ref();
            if self.now() >= end { Poll::Ready(true) } else { Poll::Pending }
        })
        .await
    }
}

#[test]
fn calls_overlap_and_a_timeout_drops_them() {
    let slow = Slow::default();
    let outcome = run("agent a {}\nagent b {}\nlet main = Pair(a, b) >> Fst >> a", &slow).unwrap();
    assert_eq!(
        (outcome.value, slow.log.take().join(" ")),
        (Some("ok".into()), "a> b> <a <b a> <a".into())
    );
    let outcome =
        run("agent a {}\nagent b { timeout: 0.1 }\nlet main = Pair(a, b)", &slow).unwrap();
    assert_eq!(
        (&*outcome.error.unwrap().kind, slow.log.take().join(" ")),
        ("timeout", "a> b>".into())
    );
}

#[test]
fn a_missing_tool_or_a_failed_write_stops_the_run_before_any_action() {
    let slow = Slow { disk_full: true, ..Slow::default() };
    assert_eq!(
        run("tool send: Str -> Unit\nlet main = send", &slow).unwrap_err().kind,
        "journal_failed"
    );
    assert_eq!(
        run("agent a {}\ntool post: Str -> Unit\nlet main = a >> post", &slow).unwrap_err().kind,
        "missing_tool"
    );
    assert_eq!(slow.log.take(), [""; 0]);
}

#[test]
fn the_mock_is_deterministic_and_a_trace_sees_each_exchange() {
    let source = "tool find: Str -> [Int] readonly\nagent a {}\nagent b: Str -> { n: Int, tag: \"p\" | \"q\" } { tools: [find] }\nlet main = a >> b";
    let traced = Trace::new(Mock::new(1).script("a", [text("scripted")]));
    let outcome = run(source, &traced).unwrap();
    assert_eq!(outcome, run(source, &Mock::new(1).script("a", [text("scripted")])).unwrap());
    assert!(outcome.value.is_some());
    let exchanges = traced.take();
    let [
        Exchange::Model(..),
        Exchange::Model(asked, _),
        Exchange::Tool(tool, _, true),
        Exchange::Model(..),
        Exchange::State(_),
    ] = &exchanges[..]
    else {
        panic!("{exchanges:?}")
    };
    assert_eq!((&*asked.user, &**tool), ("scripted", "find"));
}

#[test]
fn a_secret_is_redacted_as_errors_tend_to_spell_it() {
    let secrets = Secrets::from_iter([("key".into(), "a+b/\"c\n".into())]);
    let said = r#"a+b/"c, {"k":"a+b/\"c"}, ?k=a%2Bb%2F%22c"#;
    let hidden = r#"[secret key], {"k":"[secret key]"}, ?k=[secret key]"#;
    assert_eq!(secrets.redact(Failure::new(said).into()), Failure::new(hidden).into());
}
