//! The Redexa playground: a debugger for agent programs, a lab for the λ-calculus, and a course.

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]

mod address;
mod course;
mod debugger;
mod dialog;
mod download;
mod focus;
mod lab;
mod menu;
mod prose;
mod share;
mod shelf;
mod storage;

use std::rc::Rc;

use gloo_events::EventListener;
use redexa_web_core::link::{Link, LinkError, ProgramLink, TermLink};
use yew::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<App>::new().render();
}

/// What the address asks for.
enum Page {
    Playground(Option<Rc<ProgramLink>>),
    Lab(Option<Rc<TermLink>>),
    /// With the id of a lesson, or with nothing for the one that was open last.
    Course(String),
    BadLink(LinkError),
}

impl Page {
    fn at(fragment: &str) -> Page {
        if Link::is_link(fragment) {
            return match Link::decode(fragment) {
                Ok(Link::Program(link)) => Page::Playground(Some(link.into())),
                Ok(Link::Term(link)) => Page::Lab(Some(link.into())),
                Err(problem) => Page::BadLink(problem),
            };
        }
        match fragment.split_once('/').unwrap_or((fragment, "")) {
            ("#lab", _) => Page::Lab(None),
            ("#course", lesson) => Page::Course(lesson.into()),
            _ => Page::Playground(None),
        }
    }
}

#[component]
fn App() -> Html {
    // Each change of address is a visit, and opens its page afresh.
    let (visit, update) = (use_mut_ref(|| 0u32), use_force_update());
    use_effect_with((), {
        let visit = visit.clone();
        |()| {
            let on_change = move |_: &Event| {
                *visit.borrow_mut() += 1;
                update.force_update();
            };
            let listener =
                web_sys::window().map(|it| EventListener::new(&it, "hashchange", on_change));
            || drop(listener)
        }
    });
    let key = *visit.borrow();
    let page = use_memo(key, |_| Page::at(&address::fragment()));
    let (current, body) = match &*page {
        Page::Playground(link) => ("#", html! { <debugger::Debugger {key} link={link.clone()} /> }),
        Page::Lab(link) => ("#lab", html! { <lab::Lab {key} link={link.clone()} /> }),
        Page::Course(id) => ("#course", html! { <course::Course {key} id={id.clone()} /> }),
        Page::BadLink(problem) => ("", bad_link(*problem)),
    };
    html! {
        <>
            <header class="masthead">
                <h1>{"Redexa"}</h1>
                <nav aria-label="Pages">
                    for (href, name) in [("#", "Playground"), ("#course", "Course"), ("#lab", "λ lab")] {
                        <a {href} aria-current={(href == current).then_some("page")}>{name}</a>
                    }
                </nav>
                <p>{"Running an agent is β-reduction."}</p>
            </header>
            <main>{body}</main>
        </>
    }
}

fn bad_link(problem: LinkError) -> Html {
    html! {
        <div class="bad-link">
            <h2>{"The link can’t be opened"}</h2>
            <p role="alert">{problem.to_string()}</p>
            <p class="note">{"Your own work is as you left it."}</p>
            <a href="#">{"Go to the playground"}</a>
        </div>
    }
}
