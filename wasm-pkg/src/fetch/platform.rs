//! The parts of the JavaScript host that a call needs. Each one catches what the host throws, since
//! a custom `fetch` may throw or return anything.

use gloo_net::http::Response;
use js_sys::futures::JsFuture;
use js_sys::{Function, Object, Promise, Reflect, Uint8Array};
use redexa_core::wire::Post;
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, RequestInit, RequestRedirect};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = fetch)]
    fn global_fetch(url: &str, init: &RequestInit) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = String)]
    fn to_string(value: &JsValue) -> Result<String, JsValue>;
}

/// Sends a request. `fetch` is called with a URL and plain options, which every stand-in accepts.
pub async fn send(
    fetch: Option<&Function>,
    post: &Post<'_>,
    signal: &AbortSignal,
) -> Result<Response, JsValue> {
    let headers = Object::new();
    for (name, value) in post.headers {
        Reflect::set(&headers, &name.as_str().into(), &value.as_str().into())?;
    }
    let init = RequestInit::new();
    init.set_method("POST");
    init.set_headers(&headers);
    init.set_body(&post.body.as_str().into());
    init.set_signal(Some(signal));
    // The platform would drop `authorization` at another origin, but keep `x-api-key` and the prompt.
    init.set_redirect(RequestRedirect::Manual);

    let pending = match fetch {
        Some(fetch) => fetch.call2(&JsValue::UNDEFINED, &post.url.into(), &init)?,
        None => global_fetch(post.url, &init)?,
    };
    let response = settle(&pending).await?;
    if get(&response, "status").as_f64().is_none()
        || !get(&get(&response, "headers"), "get").is_function()
    {
        return Err("`fetch` did not return a Response".into());
    }
    Ok(response.unchecked_into::<web_sys::Response>().into())
}

/// A response's body, chunk by chunk.
pub struct Body(Option<JsValue>);

impl Body {
    pub fn of(response: &Response) -> Result<Body, JsValue> {
        response.body().map(|stream| invoke(&stream, "getReader")).transpose().map(Body)
    }

    pub async fn next(&self) -> Result<Option<Vec<u8>>, JsValue> {
        let Some(reader) = &self.0 else { return Ok(None) };
        let step = settle(&invoke(reader, "read")?).await?;
        let is_done = get(&step, "done").is_truthy();
        Ok((!is_done).then(|| Uint8Array::new(&get(&step, "value")).to_vec()))
    }
}

/// A header's value, with a date in `retry-after` as the seconds until then.
pub fn header(response: &Response, name: &str) -> Option<String> {
    let value = response.headers().get(name)?;
    if name != "retry-after" || !value.ends_with("GMT") {
        return Some(value);
    }
    let wait = (js_sys::Date::parse(&value) - js_sys::Date::now()) / 1000.0;
    wait.is_finite().then(|| wait.max(0.0).to_string())
}

/// The origin of the page or the worker that runs this, in a browser.
pub fn page_origin() -> Option<String> {
    get(&get(&js_sys::global(), "location"), "origin").as_string()
}

/// What was thrown, in words. Node says only "fetch failed", and keeps the reason in `cause`.
pub fn describe(thrown: &JsValue) -> String {
    let cause = get(thrown, "cause");
    let words = [get(&cause, "message"), get(&cause, "code"), get(thrown, "message")];
    let said = words.iter().filter_map(JsValue::as_string).find(|text| !text.is_empty());
    said.unwrap_or_else(|| to_string(thrown).unwrap_or_default())
}

fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

fn invoke(object: &JsValue, method: &str) -> Result<JsValue, JsValue> {
    let not_a_stream = |_| JsValue::from("the body is not a web stream");
    get(object, method).dyn_into::<Function>().map_err(not_a_stream)?.call0(object)
}

async fn settle(pending: &JsValue) -> Result<JsValue, JsValue> {
    JsFuture::from(Promise::resolve(pending)).await
}
