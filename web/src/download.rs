//! Files that the page saves.

use gloo_timers::callback::Timeout;
use redexa_web_core::key;
use wasm_bindgen::JsCast;
use web_sys::{Blob, Url};

use crate::debugger::api_key;

/// Why a text that [`holds_key`] is not saved.
pub const HOLDS_KEY: &str =
    "The file would hold your API key. Take the key out of the text, and try again.";

/// Whether a text must not become a file.
pub fn holds_key(text: &str) -> bool {
    key::holds(text, &api_key())
}

/// Has the browser save a text as a file.
pub fn download(name: &str, text: &str) -> Option<()> {
    let link = web_sys::window()?.document()?.create_element("a").ok()?;
    let blob = Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into())).ok()?;
    let address = Url::create_object_url_with_blob(&blob).ok()?;
    link.set_attribute("href", &address).and(link.set_attribute("download", name)).ok()?;
    link.dyn_ref().map(web_sys::HtmlElement::click);
    // Some browsers read it only once the user has chosen a place for the file.
    Timeout::new(600_000, move || drop(Url::revoke_object_url(&address))).forget();
    Some(())
}
