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

/// The Markdown that lessons use: paragraphs, code in backticks and fences, and `**terms**`.
pub fn markdown(text: &str) -> Html {
    let span = |(index, text): (usize, &str)| match index % 2 {
        0 => prose(text),
        _ => html! { <strong>{text}</strong> },
    };
    let block = |block: &str| match block.strip_prefix("```").and_then(|it| it.split_once('\n')) {
        Some((_, code)) => html! { <pre>{code.trim_end_matches(['`', '\n'])}</pre> },
        None => html! { <p>{for block.split("**").enumerate().map(span)}</p> },
    };
    text.split("\n\n").map(block).collect()
}
