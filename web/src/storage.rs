//! What survives a reload.

use gloo_events::EventListener;
use redexa_web_core::key::masked;
use wasm_bindgen::JsCast;
use web_sys::StorageEvent;

use crate::debugger::api_key;

/// The start of every name, with the version of the formats that are stored.
const PREFIX: &str = "redexa.v1.";

/// The text kept under a name.
pub fn load(name: &str) -> Option<String> {
    store()?.get_item(&key(name)).ok()?
}

/// Keeps a text, less the user's API key, and says whether the browser took it.
pub fn save(name: &str, text: &str) -> bool {
    save_whole(name, &masked(text, &api_key()))
}

/// Keeps a text even if it holds the API key.
pub fn save_whole(name: &str, text: &str) -> bool {
    store().is_some_and(|store| store.set_item(&key(name), text).is_ok())
}

/// Takes the API key out of all that was kept before it was known to be one.
pub fn mask_key() -> Option<()> {
    let store = store()?;
    let keys: Vec<_> = (0..store.length().ok()?).filter_map(|at| store.key(at).ok()?).collect();
    for name in keys.iter().filter_map(|key| key.strip_prefix(PREFIX)) {
        save(name, &load(name)?);
    }
    Some(())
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
