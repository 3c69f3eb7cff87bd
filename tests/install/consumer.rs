//! A program that depends on `redexa-core`, and runs the same sample as the JavaScript hosts.

use std::error::Error;

use redexa_core::handler::{ApprovalRequest, Handler, ToolRequest, drive};
use redexa_core::model::{ModelReply, ModelRequest};
use redexa_core::run::{self, Failure, Run, Secrets, Settings, Start};
use redexa_core::value::Value;

const SOURCE: &str = "
tool shout: Str -> Str
agent greet {}
flow main(name: Str) -> Str = shout(approve(greet(name)))";

struct Host;

impl Handler for Host {
    async fn model(&self, request: &ModelRequest) -> Result<ModelReply, Failure> {
        Ok(format!("héllo {}", request.user).as_str().into())
    }

    async fn tool(&self, request: ToolRequest<'_>) -> Result<Value, Failure> {
        Ok(request.argument.to_text().to_uppercase().into())
    }

    async fn approve(&self, _: ApprovalRequest<'_>) -> Option<bool> {
        Some(true)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let program = redexa_core::compile(SOURCE.into()).map_err(|errors| format!("{errors:?}"))?;
    let start = Start { input: "λ".into(), id: "run".into(), ..Start::default() };
    let mut run = Run::start(run::plan(program, Settings::default())?, start)?;
    let outcome = pollster::block_on(drive(&mut run, &Host, &Secrets::default()))?;
    println!("{}", outcome.value.ok_or("the run gave no value")?.to_text());
    Ok(())
}
