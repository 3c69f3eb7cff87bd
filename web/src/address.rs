//! The address bar, whose fragment says what is on show.

use wasm_bindgen::JsValue;

/// The fragment, with its `#`.
pub fn fragment() -> String {
    web_sys::window().and_then(|window| window.location().hash().ok()).unwrap_or_default()
}

/// This page's address with another fragment.
pub fn with_fragment(fragment: &str) -> String {
    let address = web_sys::window().and_then(|window| window.location().href().ok());
    format!("{}{fragment}", address.unwrap_or_default().split(['?', '#']).next().unwrap_or(""))
}

/// Takes a link out of the address once the page no longer shows it, so that a reload brings back
/// the user's work.
pub fn forget_link() -> Option<()> {
    let window = web_sys::window()?;
    let page = window.document()?.query_selector("nav [aria-current=page]").ok()??;
    let address = with_fragment(&page.get_attribute("href")?);
    window.history().ok()?.replace_state_with_url(&JsValue::NULL, "", Some(&address)).ok()
}
