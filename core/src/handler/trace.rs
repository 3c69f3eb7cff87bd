//! A handler that notes what passes through another.

use alloc::vec::Vec;
use core::cell::RefCell;

use super::{ApprovalRequest, Handler, ToolRequest};
use crate::model::{ModelReply, ModelRequest};
use crate::run::{Cost, Failure};
use crate::value::{Text, Value};

/// Wraps a handler, and keeps each exchange in the order that they ended.
#[derive(Debug, Default)]
pub struct Trace<H> {
    inner: H,
    exchanges: RefCell<Vec<Exchange>>,
}

/// A call and its reply. A tool's argument and result are left out, since a handler sees them with
/// their secrets; a run's events have them redacted.
#[derive(Clone, Debug, PartialEq)]
pub enum Exchange {
    /// A model call.
    Model(ModelRequest, Result<ModelReply, Failure>),
    /// A tool's name, its idempotency key, and whether it succeeded.
    Tool(Text, Text, bool),
    /// The value of an approval, and the decision.
    Approval(Value, Option<bool>),
    /// The store that the run left.
    State(Value),
}

impl<H> Trace<H> {
    /// Traces `inner`.
    pub fn new(inner: H) -> Self {
        Trace { inner, exchanges: RefCell::default() }
    }

    /// The exchanges since they were last taken.
    pub fn take(&self) -> Vec<Exchange> {
        self.exchanges.take()
    }

    fn note(&self, exchange: Exchange) {
        self.exchanges.borrow_mut().push(exchange);
    }
}

impl<H: Handler> Handler for Trace<H> {
    async fn model(&self, request: &ModelRequest) -> Result<ModelReply, Failure> {
        let reply = self.inner.model(request).await;
        self.note(Exchange::Model(request.clone(), reply.clone()));
        reply
    }

    async fn tool(&self, request: ToolRequest<'_>) -> Result<Value, Failure> {
        let (name, key) = (request.name.into(), request.idempotency_key.into());
        let result = self.inner.tool(request).await;
        self.note(Exchange::Tool(name, key, result.is_ok()));
        result
    }

    fn has_tool(&self, name: &str) -> bool {
        self.inner.has_tool(name)
    }

    async fn approve(&self, request: ApprovalRequest<'_>) -> Option<bool> {
        let value = request.value.clone();
        let decision = self.inner.approve(request).await;
        self.note(Exchange::Approval(value, decision));
        decision
    }

    async fn state(&self, store: &Value) {
        self.inner.state(store).await;
        self.note(Exchange::State(store.clone()));
    }

    fn cost(&self, spent: &Cost) {
        self.inner.cost(spent);
    }

    fn keeps_journal(&self) -> bool {
        self.inner.keeps_journal()
    }

    async fn append(&self, lines: &str) -> Result<(), Failure> {
        self.inner.append(lines).await
    }

    fn now(&self) -> u64 {
        self.inner.now()
    }

    async fn sleep(&self, millis: u64) -> bool {
        self.inner.sleep(millis).await
    }
}
