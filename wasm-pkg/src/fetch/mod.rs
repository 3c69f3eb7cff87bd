//! The fetch handler: calls a model over HTTP, for the playground and for the npm package.

mod platform;

use std::cell::Cell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use gloo_timers::future::TimeoutFuture;
use js_sys::Function;
use redexa_core::handler::Handler;
use redexa_core::model::{ModelReply, ModelRequest};
use redexa_core::run::Failure;
use redexa_core::wire::{Client, Delta, Endpoint, Fault};
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::AbortController;

use platform::{Body, describe};

/// More milliseconds than this overflow the platform's timer, which then fires at once.
const LONGEST_DELAY: u64 = i32::MAX as u64;

/// A model behind an HTTP endpoint. It makes each call once: retrying is the run's decision.
#[derive(Clone)]
pub struct Fetch {
    client: Rc<Client>,
    fetch: Option<Function>,
}

impl Fetch {
    /// Checks the endpoint's settings. Nothing is sent.
    pub fn new(endpoint: Endpoint) -> Result<Fetch, Failure> {
        Ok(Fetch { client: Rc::new(Client::new(endpoint)?), fetch: None })
    }

    /// Uses a function of the host's in place of the global `fetch`.
    pub fn with_fetch(self, fetch: Option<Function>) -> Fetch {
        Fetch { fetch, ..self }
    }

    /// Makes one call. A streamed reply's pieces go to `on_delta`. Dropping the future ends the call.
    pub async fn call(
        &self,
        request: &ModelRequest,
        on_delta: &mut dyn FnMut(Delta),
    ) -> Result<ModelReply, Failure> {
        self.call_with(AbortController::new().unwrap_throw(), request, on_delta).await
    }

    /// Makes one call, which the holder of `controller` can end.
    pub(crate) async fn call_with(
        &self,
        controller: AbortController,
        request: &ModelRequest,
        on_delta: &mut dyn FnMut(Delta),
    ) -> Result<ModelReply, Failure> {
        let client = &*self.client;
        let post = client.post(request)?;
        let signal = controller.signal();
        let watch = Watch { controller, seconds: client.timeout(), stalled: Rc::default() };

        let sent = watch.over(platform::send(self.fetch.as_ref(), &post, &signal)).await;
        let response = sent.map_err(|thrown| match platform::page_origin() {
            _ if watch.stalled.get() => client.fail(Fault::Stalled),
            Some(origin) if self.fetch.is_none() => client.fail(Fault::Blocked { origin: &origin }),
            _ => client.fail(Fault::Unreachable(&describe(&thrown))),
        })?;

        let header = |name: &str| platform::header(&response, name);
        let mut reader = client.reader(request, response.status(), &header);
        let body = Body::of(&response);
        while !reader.is_complete() {
            let chunk = async { body.as_ref().map_err(JsValue::clone)?.next().await };
            match watch.over(chunk).await {
                Ok(Some(bytes)) => reader.push(&bytes, on_delta)?,
                Ok(None) => break,
                Err(_) if watch.stalled.get() => return Err(reader.interrupt(Fault::Stalled)),
                Err(thrown) => return Err(reader.interrupt(Fault::Cut(&describe(&thrown)))),
            }
        }
        reader.finish(on_delta)
    }
}

/// A handler for programs that call only models. A host with tools wraps it.
impl Handler for Fetch {
    async fn model(&self, request: &ModelRequest) -> Result<ModelReply, Failure> {
        self.call(request, &mut |_| {}).await
    }

    fn has_tool(&self, _name: &str) -> bool {
        false
    }

    fn now(&self) -> u64 {
        js_sys::Date::now() as u64
    }

    async fn sleep(&self, millis: u64) -> bool {
        TimeoutFuture::new(millis.min(LONGEST_DELAY) as u32).await;
        true
    }
}

/// Ends a request when its server falls silent, or when nothing waits for it any more.
struct Watch {
    controller: AbortController,
    seconds: f64,
    stalled: Rc<Cell<bool>>,
}

impl Watch {
    async fn over<T>(&self, wait: impl Future<Output = T>) -> T {
        let (controller, stalled) = (self.controller.clone(), self.stalled.clone());
        let millis = (self.seconds * 1000.0) as u64;
        let _timer = Timeout::new(millis.min(LONGEST_DELAY) as u32, move || {
            stalled.set(true);
            controller.abort();
        });
        wait.await
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.controller.abort();
    }
}
