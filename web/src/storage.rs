//! What survives a reload.

use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::StorageEvent;

/// The start of every name, with the version of the formats that are stored.
const PREFIX: &str = "redexa.v1.";

/// The text kept under a name.
pub fn load(name: &str) -> Option<String> {
    store()?.get_item(&key(name)).ok()?
}

/// Keeps a text, and says whether the browser took it.
pub fn save(name: &str, text: &str) -> bool {
    store().is_some_and(|store| store.set_item(&key(name), text).is_ok())
}

pub fn remove(name: &str) {
    store().map(|store| store.remove_item(&key(name)));
}

/// Tells of each name under which another tab keeps something, until the listener is dropped.
pub fn watch(on_change: impl Fn(&str) + 'static) -> Option<EventListener> {
    Some(EventListener::new(&*web_sys::window()?, "storage", move |event| {
        let key = event.dyn_ref().and_then(StorageEvent::key).unwrap_or_default();
        key.strip_prefix(PREFIX).map(&on_change);
    }))
}

fn key(name: &str) -> String {
    format!("{PREFIX}{name}")
}

fn store() -> Option<web_sys::Storage> {
    web_sys::window()?.local_storage().ok()?
}
