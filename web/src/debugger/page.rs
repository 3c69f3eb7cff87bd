//! Where the debugger's views go, and the pieces that they share.

use std::ops::Deref;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::control::Command;
use super::driver::{Driver, Signal};
use super::graph::GraphPane;
use super::session::Session;
use super::{Debugger, Message, actions, checks, machine};
use crate::lab::ChurchView;

impl Debugger {
    pub(super) fn page(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let session = self.control.driver.as_ref().map(|driver| &driver.session);
        let state = session.map(|session| session.timeline.machine().state());
        let branch = session.and_then(|session| Some(session.timeline.machine().last()?.branch));
        let is_stale = self.checked.program.is_none();
        let on_point =
            link.batch_callback(move |span| (!is_stale).then_some(Command::Point(span).into()));
        html! {
            <div class="debugger">
                {self.toolbar(context)}
                <div class="column">
                    {self.program(context)}
                    {checks::checks(&self.checked, link.callback(Message::Pick))}
                </div>
                if let Some(drawing) = &self.drawing {
                    <GraphPane
                        drawing={Same(drawing.clone())}
                        {is_stale}
                        current={session.and_then(Session::node)}
                        taken={session.map(Session::taken).unwrap_or_default()}
                        on_point={on_point.clone()}
                    >
                        if let Some(session) = session {
                            {machine::transitions(&session.rules, session.cursor(), link.callback(Command::Seek))}
                        }
                        {machine::step(state.as_ref())}
                        {self.term(context, session)}
                    </GraphPane>
                } else {
                    {pane("Transition graph", "graph", Html::default(), html! { <p class="note">{"The graph appears once the program has no errors."}</p> })}
                }
                <div class="column">
                    {self.control.refusal.as_ref().map(actions::failure).unwrap_or_default()}
                    {self.control.driver.as_ref().map(actions::result).unwrap_or_default()}
                    {machine::continuation(state.as_ref(), &on_point)}
                    {machine::registers(state.as_ref(), branch)}
                    {actions::trace(session, link.callback(|_| Command::SaveJournal), link.callback(Message::OpenJournal))}
                </div>
                // Yew matches siblings by position, so what comes and goes has a parent of its own.
                <div class="dialogs">
                    {self.control.driver.as_ref().and_then(|driver| self.question(context, driver))}
                    {self.modal.map(|modal| self.dialog(context, modal))}
                </div>
            </div>
        }
    }

    /// The Church view, which costs nothing while it is closed.
    fn term(&self, context: &Context<Self>, session: Option<&Session>) -> Html {
        let ontoggle = context.link().callback(|event: Event| {
            Command::ShowTerm(event.target_unchecked_into::<Element>().has_attribute("open"))
        });
        let body = self.control.shows_term.then(|| match session {
            Some(session) => Some(session.church.view(&session.timeline)),
            None => self.checked.program.as_deref().map(ChurchView::preview),
        });
        html! {
            <details class="lab-fold" {ontoggle}>
                <summary>{"λ-term"}</summary>
                <section aria-label="λ-term" tabindex="0">{body.flatten()}</section>
            </details>
        }
    }

    /// The oldest call that waits for the user, while the run can't go on without it.
    fn question(&self, context: &Context<Self>, driver: &Driver) -> Option<Html> {
        let (ticket, run) =
            (*driver.questions.first().filter(|_| driver.is_waiting())?, self.control.runs);
        let on_reply = context
            .link()
            .callback(move |reply| Command::Signal(run, Signal::Reply(ticket, reply)));
        let on_close = context.link().callback(|()| Command::RunOrPause);
        Some(actions::question(driver.session.timeline.run().call(ticket)?, on_reply, on_close))
    }
}

/// A titled region whose body scrolls.
pub fn pane(title: &'static str, class: &'static str, aside: Html, body: Html) -> Html {
    html! {
        <section class={classes!("pane", class)} aria-label={title}>
            <header><h2>{title}</h2>{aside}</header>
            <div class="body" tabindex="0">{body}</div>
        </section>
    }
}

/// A row of a `facts` list.
pub fn fact(name: &'static str, value: Html) -> Html {
    html! { <><dt>{name}</dt><dd>{value}</dd></> }
}

/// Scrolls a pane, but never the page, so that an element inside it is in view.
pub fn reveal(pane: &NodeRef, selector: &str) {
    let Some(pane) = pane.cast::<Element>() else { return };
    let Ok(Some(element)) = pane.query_selector(selector) else { return };
    let (outer, inner) = (pane.get_bounding_client_rect(), element.get_bounding_client_rect());
    let shift = |before: f64, after: f64| (before - 32.0).min(0.0) + (32.0 - after).max(0.0);
    pane.scroll_by_with_x_and_y(
        shift(inner.left() - outer.left(), outer.right() - inner.right()),
        shift(inner.top() - outer.top(), outer.bottom() - inner.bottom()),
    );
}

/// Has the browser save a text as a file.
pub fn download(name: &str, text: &str) -> Option<()> {
    let link = web_sys::window()?.document()?.create_element("a").ok()?;
    let address = format!("data:application/octet-stream,{}", js_sys::encode_uri_component(text));
    link.set_attribute("href", &address).and(link.set_attribute("download", name)).ok()?;
    link.dyn_ref().map(web_sys::HtmlElement::click)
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
