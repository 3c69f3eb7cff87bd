//! Measures the microseconds that the crate adds to each model call: `overhead WORKLOAD SIZE`.
//!
//! The workloads and the stand-in model are those of `bench/`. The journal is kept, as it is by default.

use std::cell::Cell;
use std::error::Error;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use redexa_core::handler::{Handler, ToolRequest, drive};
use redexa_core::model::{ModelReply, ModelRequest};
use redexa_core::run::{Failure, Run, Secrets, Settings, Start, Status, plan};
use redexa_core::value::{Text, Value};

/// Replies with the input's number plus one, padded to about 100 bytes.
struct Host {
    replies: Vec<Text>,
    calls: Cell<u64>,
    checks: Cell<u64>,
}

impl Handler for Host {
    async fn model(&self, request: &ModelRequest) -> Result<ModelReply, Failure> {
        self.calls.set(self.calls.get() + 1);
        let digits = request.user.bytes().take_while(u8::is_ascii_digit);
        let number = digits.fold(0, |number, digit| number * 10 + usize::from(digit - b'0'));
        Ok(self.replies[number + 1].as_str().into())
    }

    async fn tool(&self, _: ToolRequest<'_>) -> Result<Value, Failure> {
        self.checks.set(self.checks.get() + 1);
        Ok(self.checks.get().is_multiple_of(3).into())
    }
}

/// A workload's program, and the model calls of one run.
fn workload(name: &str, n: usize) -> Option<(String, usize)> {
    let each = |part: &dyn Fn(usize) -> String, gap| (0..n).map(part).collect::<Vec<_>>().join(gap);
    Some(match name {
        "chain" => (each(&|_| "step".into(), " >> "), n),
        "loop" => (format!(r#"Loop(step, \reply. starts_with(reply, "{n} "), {})"#, n + 1), n),
        "fanout" => (format!("Par({})", each(&|_| "step".into(), ", ")), n),
        "router" => {
            let label =
                each(&|i| format!(r#"if starts_with(reply, "{i} ") then "b{i}" else"#), " ");
            let routes = each(&|i| format!("b{i}: Guard(step, accept, 2)"), ", ");
            (format!(r#"Route(step >> \reply. {label} "b0", {{ {routes} }})"#), 4)
        }
        _ => return None,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, name, size] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: overhead chain|loop|fanout|router SIZE".into());
    };
    let size = size.parse()?;
    let (main, calls) = workload(name, size).ok_or("no such workload")?;
    let source = format!("agent step {{}}\ntool accept: Str -> Bool readonly\nlet main = {main}");
    let program =
        redexa_core::compile(source.as_str().into()).map_err(|found| format!("{found:?}"))?;
    let plan = plan(program, Settings::default())?;
    let replies = (0..size + 3).map(|number| format!("{number} {:97}", "lorem ipsum").into());
    let host = Host { replies: replies.collect(), calls: 0.into(), checks: 0.into() };

    let mut figure = 0.0;
    for millis in [700, 500] {
        let (start, mut runs) = (Instant::now(), 0);
        host.calls.set(0);
        while runs % 16 != 0 || start.elapsed() < Duration::from_millis(millis) {
            let mut run = Run::start(
                plan.clone(),
                Start { input: "0".into(), id: "run".into(), ..Start::default() },
            )?;
            let outcome = drive(&mut run, &host, &Secrets::default()).now_or_never();
            assert_eq!(outcome.ok_or("the run waited")??.status, Status::Done);
            runs += 1;
        }
        assert_eq!(host.calls.get(), runs * calls as u64);
        figure = start.elapsed().as_secs_f64() * 1e6 / host.calls.get() as f64;
    }
    println!(r#"{{"figure":{figure}}}"#);
    Ok(())
}
