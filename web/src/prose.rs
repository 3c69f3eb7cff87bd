//! Messages as HTML.

use yew::prelude::*;

/// A sentence of the core's, whose terms are in backticks.
pub fn prose(text: &str) -> Html {
    let piece = |(index, text): (usize, &str)| match index % 2 {
        0 => html! { {text} },
        _ => html! { <code>{text}</code> },
    };
    text.split('`').enumerate().map(piece).collect()
}
