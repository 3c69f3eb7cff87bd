//! The async loop around a run. It needs no particular executor.

use alloc::string::String;
use alloc::sync::Arc;
use core::pin::pin;

use futures_util::StreamExt;
use futures_util::future::{AbortHandle, Abortable, Either, select};
use futures_util::stream::FuturesUnordered;
use hashbrown::HashMap;

use super::{ApprovalRequest, Handler, ToolRequest};
use crate::model::ModelRequest;
use crate::program::{ActionId, Program};
use crate::run::{CallKind, Error, Outcome, Poll, Position, Reply, Run, Secrets, Ticket};
use crate::value::{Text, Value};

/// Runs until the run ends or pauses. It fails, before any action, if a tool, a secret or the run's
/// id is missing, or if the journal can't be written.
pub async fn drive(
    run: &mut Run,
    handler: &impl Handler,
    secrets: &Secrets,
) -> Result<Outcome, Error> {
    run.machine().plan().missing_tools(|name| handler.has_tool(name))?;
    if run.id().is_empty() {
        // Runs that shared an id would share their idempotency keys, and a tool would drop real calls.
        return Err(Error::new("missing_id", "give the run an `id` that no other run has"));
    }
    secrets.cover(run.machine().program())?;
    let mut calls = FuturesUnordered::new();
    let mut aborts = HashMap::<Ticket, AbortHandle>::new();
    let (mut poll, mut alone) = (run.poll(u32::MAX), true);
    loop {
        let mut ended = None;
        match poll {
            Poll::Call(ticket) => {
                let call = perform(run, ticket, handler, secrets);
                poll = run.poll(u32::MAX);
                // A call that nothing overlaps needs no place in the set.
                if alone && poll == Poll::Wait {
                    ended = Some((ticket, call.await));
                } else {
                    let (abort, registration) = AbortHandle::new_pair();
                    aborts.insert(ticket, abort);
                    calls.push(Abortable::new(async move { (ticket, call.await) }, registration));
                    alone = false;
                    continue;
                }
            }
            Poll::Cancel(ticket) => aborts.remove(&ticket).iter().for_each(AbortHandle::abort),
            Poll::Wait => ended = calls.next().await.and_then(Result::ok),
            Poll::Flush | Poll::Stopped if handler.keeps_journal() => {
                let written = handler.append(&run.take_journal()).await;
                written.map_err(|failure| Error::new("journal_failed", failure.message))?;
            }
            Poll::Flush | Poll::Stopped | Poll::Busy => {}
        }
        if let Some((ticket, reply)) = ended {
            if !alone {
                aborts.remove(&ticket);
                alone = calls.is_empty();
            }
            match reply {
                Some(reply) => run.reply(ticket, reply, handler.now()),
                None => run.defer(ticket),
            }
        }
        handler.cost(&run.machine().cost());
        if poll == Poll::Stopped {
            let outcome = run.outcome();
            handler.state(&outcome.store).await;
            return Ok(outcome);
        }
        poll = run.poll(u32::MAX);
    }
}

/// A call, apart from its run.
enum Work {
    Model(ModelRequest),
    Tool { program: Arc<Program>, action: ActionId, argument: Value, key: String },
    Approval { id: Position, action: Option<Text>, value: Value },
}

/// Carries out one call with its delay and its timeout, for a host that has a loop of its own. The
/// future does not borrow the run. It gives `None` for an approval that nobody was asked.
pub fn perform<'a, H: Handler>(
    run: &Run,
    ticket: Ticket,
    handler: &'a H,
    secrets: &'a Secrets,
) -> impl Future<Output = Option<Reply>> + use<'a, H> {
    let job = run.call(ticket).map(|call| {
        let work = match call.kind {
            CallKind::Model(request) => Work::Model(request.clone()),
            CallKind::Tool(_) => Work::Tool {
                program: run.machine().plan().program.clone(),
                action: call.action,
                argument: secrets.reveal(call.argument),
                key: run.idempotency_key(&call),
            },
            CallKind::Approval(action) => Work::Approval {
                id: call.id.clone(),
                action: action.cloned(),
                value: call.argument.clone(),
            },
        };
        (work, call.delay_ms, call.timeout_ms)
    });
    async move {
        let (work, delay_ms, timeout_ms) = job?;
        let call = pin!(async {
            if delay_ms > 0 && !handler.sleep(delay_ms).await {
                return Some(
                    crate::run::Failure::new(
                        "it needs a retry, and the handler has no timer to wait with",
                    )
                    .into(),
                );
            }
            work.run(handler).await.map(|reply| secrets.redact(reply))
        });
        let Some(timeout_ms) = timeout_ms else { return call.await };
        match select(call, pin!(handler.sleep(timeout_ms))).await {
            Either::Left((reply, _)) => reply,
            Either::Right((true, _)) => Some(Reply::TimedOut),
            Either::Right((false, call)) => call.await,
        }
    }
}

impl Work {
    async fn run(self, handler: &impl Handler) -> Option<Reply> {
        Some(match self {
            Work::Model(request) => {
                handler.model(&request).await.map_or_else(Reply::from, Reply::from)
            }
            Work::Tool { program, action, argument, key } => {
                let (name, output) = (&program[action].name, &program[action].output);
                handler
                    .tool(ToolRequest { name, argument, output, idempotency_key: &key })
                    .await
                    .map_or_else(Reply::from, Reply::Value)
            }
            Work::Approval { id, action, value } => Reply::Approved(
                handler
                    .approve(ApprovalRequest { id: &id, action: action.as_deref(), value: &value })
                    .await?,
            ),
        })
    }
}
