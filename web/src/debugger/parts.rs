//! The pieces that the debugger's views share. Each use of `html!` is code of its own in the
//! download, so what recurs is a function.

use std::ops::Deref;
use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;

use super::control::{Command, Fold};

/// Where the views send the user's commands.
pub type Send = Callback<Command>;

/// A titled region whose body scrolls.
pub fn pane(title: &'static str, class: &'static str, aside: Html, body: Html) -> Html {
    pane_with(title, class, aside, body, Html::default())
}

/// A pane with something fixed under its body.
pub fn pane_with(
    title: &'static str,
    class: &'static str,
    aside: Html,
    body: Html,
    footer: Html,
) -> Html {
    html! {
        <section class={classes!("pane", class)} aria-label={title}>
            <header><h2>{title}</h2>{aside}</header>
            <div class="body" tabindex="0">{body}</div>
            {footer}
        </section>
    }
}

/// A row of a `facts` list.
pub fn fact(name: &'static str, value: Html) -> Html {
    html! { <><dt>{name}</dt><dd>{value}</dd></> }
}

/// An element that holds only text.
pub fn text(tag: &'static str, class: &'static str, text: &str) -> Html {
    html! { <@{tag} class={(!class.is_empty()).then_some(class)}>{text}</@> }
}

/// A type or a term, whose arrows are never broken across lines as a hyphen would be.
pub fn unbroken(formula: &str) -> Html {
    let pieces =
        formula.split("->").flat_map(|piece| [text("span", "unbroken", "->"), piece.into()]);
    pieces.skip(1).collect()
}

/// A quiet paragraph, whose terms are in backticks.
pub fn note(sentence: &str) -> Html {
    html! { <p class="note">{crate::prose::prose(sentence)}</p> }
}

pub fn badge(tint: &'static str, word: &str) -> Html {
    html! { <span class={classes!("badge", tint)}>{word}</span> }
}

/// What sends a command on a click.
pub fn press(send: &Send, command: Command) -> Callback<MouseEvent> {
    send.reform(move |_| command.clone())
}

pub fn button(class: &'static str, label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{label}</button> }
}

/// What reports that a `details` element opened or closed.
pub fn on_toggle(send: &Send, fold: Fold) -> Callback<Event> {
    send.reform(move |event: Event| {
        Command::Open(fold, event.target_unchecked_into::<Element>().has_attribute("open"))
    })
}

pub fn find(root: &NodeRef, selector: &str) -> Option<Element> {
    root.cast::<Element>()?.query_selector(selector).ok()?
}

/// Scrolls a pane, but never the page, so that an element inside it is in view.
pub fn reveal(pane: Option<Element>, selector: &str) {
    let Some(pane) = pane else { return };
    let Ok(Some(element)) = pane.query_selector(selector) else { return };
    let (outer, inner) = (pane.get_bounding_client_rect(), element.get_bounding_client_rect());
    let shift = |before: f64, after: f64| (before - 32.0).min((32.0 - after).max(0.0));
    pane.scroll_by_with_x_and_y(
        shift(inner.left() - outer.left(), outer.right() - inner.right()),
        shift(inner.top() - outer.top(), outer.bottom() - inner.bottom()),
    );
}

/// A property that is compared by address.
pub struct Same<T>(pub Rc<T>);

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
