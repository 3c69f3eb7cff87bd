//! The Redexa playground: a debugger for agent programs, and a lab for the λ-calculus.

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]

mod debugger;
mod lab;
mod menu;
mod prose;
mod storage;

use gloo_events::EventListener;
use yew::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<App>::new().render();
}

#[component]
fn App() -> Html {
    let in_lab = use_fragment() == "#lab";
    let current = |is: bool| is.then_some("page");
    html! {
        <>
            <header class="masthead">
                <h1><img src="icon.svg" alt="" width="24" height="24" />{"Redexa"}</h1>
                <nav aria-label="Pages">
                    <a href="#" aria-current={current(!in_lab)}>{"Playground"}</a>
                    <a href="#lab" aria-current={current(in_lab)}>{"λ lab"}</a>
                </nav>
                <p>{"Running an agent is β-reduction."}</p>
            </header>
            <main>
                if in_lab {
                    <LabPage />
                } else {
                    <debugger::Debugger />
                }
            </main>
        </>
    }
}

#[component]
fn LabPage() -> Html {
    let source =
        use_state(|| storage::load(storage::LAB).map_or(lab::WELCOME.into(), AttrValue::from));
    let on_edit = {
        let source = source.clone();
        move |text: String| {
            storage::save(storage::LAB, &text);
            source.set(text.into());
        }
    };
    html! { <lab::Lab source={(*source).clone()} {on_edit} /> }
}

/// The address's fragment, with its `#`.
#[hook]
fn use_fragment() -> String {
    let update = use_force_update();
    use_effect_with((), |()| {
        let listener = web_sys::window().map(|window| {
            EventListener::new(&window, "hashchange", move |_| update.force_update())
        });
        || drop(listener)
    });
    web_sys::window().and_then(|window| window.location().hash().ok()).unwrap_or_default()
}
