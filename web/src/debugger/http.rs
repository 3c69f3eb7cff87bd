//! A tool behind an address that the user gave.

use js_sys::futures::JsFuture;
use js_sys::{Promise, Reflect};
use redexa_core::machine::excerpt;
use redexa_core::run::{Failure, Reply};
use redexa_core::types::Type;
use redexa_web_core::reply;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{AbortController, RequestCredentials, RequestInit, RequestRedirect, Response, Url};

/// What is wrong with an address, if anything.
pub fn problem(address: &str) -> Option<&'static str> {
    match Url::new(address) {
        Ok(url) if !url.username().is_empty() || !url.password().is_empty() => {
            Some("holds a name or a password, which browsers refuse to send")
        }
        Ok(url) if ["http:", "https:"].contains(&url.protocol().as_str()) => None,
        _ => Some("must start with `http://` or `https://`"),
    }
}

/// Posts a tool's argument as JSON, and reads the body as its result. Dropping the future ends the
/// request.
pub async fn call(address: String, key: String, argument: String, output: Type) -> Reply {
    let failure =
        |kind: &str, message| Failure { kind: kind.into(), ..Failure::new(message) }.into();
    match post(&address, &key, &argument).await {
        Ok((200..300, body)) => Reply::Value(reply::value(&output, &body)),
        // The browser hides a redirect's status, and whether the server acted first.
        Ok((0, _)) => {
            failure("invalid_result", "it answered with a redirect, which is never followed".into())
        }
        Ok((status, body)) => {
            // A gateway may give up on a server that goes on to act.
            let kind = if matches!(status, 502 | 504) { "invalid_result" } else { "" };
            failure(kind, format!("it answered {status}: {}", excerpt(&body.as_str().into())))
        }
        // A page can't tell a request that never left from one whose answer was lost.
        Err(_) => failure(
            "invalid_result",
            "no answer came. Its server must be running, and allow by CORS this page's origin and \
             the headers `content-type` and `idempotency-key`"
                .into(),
        ),
    }
}

async fn post(address: &str, key: &str, body: &str) -> Result<(u16, String), JsValue> {
    let (abort, headers) = (AbortOnDrop(AbortController::new()?), js_sys::Object::new());
    for (name, value) in [("content-type", "application/json"), ("idempotency-key", key)] {
        Reflect::set(&headers, &name.into(), &value.into())?;
    }
    let init = RequestInit::new();
    init.set_method("POST");
    init.set_headers(&headers);
    init.set_body(&body.into());
    init.set_signal(Some(&abort.0.signal()));
    init.set_credentials(RequestCredentials::Omit);
    init.set_redirect(RequestRedirect::Manual);
    let settle = |promise: Promise| JsFuture::from(promise);
    let window = web_sys::window().ok_or(JsValue::NULL)?;
    let response: Response =
        settle(window.fetch_with_str_and_init(address, &init)).await?.unchecked_into();
    Ok((response.status(), settle(response.text()?).await?.as_string().unwrap_or_default()))
}

struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}
