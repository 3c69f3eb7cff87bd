//! What survives a reload. The names carry the version of their format.

/// The λ lab's text.
pub const LAB: &str = "redexa.v1.lab";
/// The name of the program that is open.
pub const OPEN_PROGRAM: &str = "redexa.v1.open";
/// Followed by a program's name: its text and input.
pub const DRAFTS: &str = "redexa.v1.draft";
/// The model settings, less the key.
pub const SETTINGS: &str = "redexa.v1.settings";

/// The text kept under a name.
pub fn load(name: &str) -> Option<String> {
    store()?.get_item(name).ok()?
}

/// Keeps a text, and says whether the browser took it.
pub fn save(name: &str, text: &str) -> bool {
    store().is_some_and(|store| store.set_item(name, text).is_ok())
}

fn store() -> Option<web_sys::Storage> {
    web_sys::window()?.local_storage().ok()?
}
