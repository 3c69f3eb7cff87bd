//! Keeps the keyboard's place when the control that had it is removed or disabled.

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

/// The element that has the focus and can use it.
pub fn holder() -> Option<HtmlElement> {
    let active = web_sys::window()?.document()?.active_element()?;
    active.dyn_into().ok().filter(|it: &HtmlElement| it.matches("body, :disabled") == Ok(false))
}

/// Gives the focus to the page's `data-home` element, if nothing holds it.
pub fn rescue() -> Option<()> {
    let home = web_sys::window()?.document()?.query_selector("[data-home]").ok()??;
    home.dyn_ref::<HtmlElement>().filter(|_| holder().is_none())?.focus().ok()
}
