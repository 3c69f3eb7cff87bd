//! The views of one term, and presentation mode.

use gloo_events::{EventListener, EventListenerOptions};
use redexa_core::lambda::Notation;
use redexa_web_core::draft::TermDraft;
use redexa_web_core::link::{Link, TermLink};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::compare::{Compare, TermProps};
use super::exercise::Exercise;
use super::export::Export;
use super::machine::Machine;
use super::session::{Move, Session};
use super::stepper::{Drawing, Stepper};
use crate::share::ShareDialog;

#[derive(Clone, Copy, PartialEq)]
enum View {
    Step(Drawing),
    Compare,
    Machine,
    Exercise,
}

const VIEWS: &[(View, &str)] = &[
    (View::Step(Drawing::Text(Notation::Named)), "Text"),
    (View::Step(Drawing::Text(Notation::DeBruijn)), "de Bruijn"),
    (View::Step(Drawing::Tree), "Tree"),
    (View::Step(Drawing::Graph), "Graph"),
    (View::Compare, "Compare"),
    (View::Machine, "Machine"),
    (View::Exercise, "Exercise"),
];

#[derive(Properties, PartialEq)]
pub struct WorkbenchProps {
    pub of: TermProps,
    /// The step to begin at.
    pub step: usize,
}

#[component]
pub fn Workbench(WorkbenchProps { of: props, step }: &WorkbenchProps) -> Html {
    let TermProps { term, source, options, definitions } = props;
    let session = use_reducer(|| Session::at(term.clone(), *options, *step));
    let (is_first, sharing) = (use_mut_ref(|| true), use_state(|| false));
    let view = use_state(|| VIEWS[0].0);
    let (presenting, exporting) = (use_state(|| false), use_state(|| false));

    use_effect_with((source.clone(), *options), {
        let (session, restart) = (session.dispatcher(), Move::Restart(term.clone(), *options));
        move |_| {
            if !is_first.replace(false) {
                session.dispatch(restart);
            }
        }
    });
    use_effect_with((*presenting, *view), {
        let (session, presenting) = (session.dispatcher(), presenting.clone());
        move |(_, view)| {
            let stepping = matches!(view, View::Step(_));
            let active = EventListenerOptions::enable_prevent_default();
            let listener = web_sys::window().map(|window| {
                EventListener::new_with_options(&window, "keydown", active, move |event| {
                    let Some(event) = event.dyn_ref::<KeyboardEvent>() else { return };
                    if event.key() == "Escape" {
                        presenting.set(false);
                    } else if let Some(action) = key_move(event, *presenting).filter(|_| stepping) {
                        event.prevent_default();
                        session.dispatch(action);
                    }
                })
            });
            move || drop(listener)
        }
    });

    let flip = |state: &UseStateHandle<bool>| {
        let state = state.clone();
        move |_| state.set(!*state)
    };
    let notation = match *view {
        View::Step(Drawing::Text(notation)) => notation,
        _ => Notation::Named,
    };
    let share = sharing.then(|| {
        let draft =
            TermDraft { text: source.to_string(), strategy: options.strategy, eta: options.eta };
        let link = Link::Term(TermLink { draft, step: session.unpicked() as u32 });
        let sharing = sharing.clone();
        html! { <ShareDialog {link} on_close={move |()| sharing.set(false)} /> }
    });
    let definitions = definitions.clone();
    let class = classes!("lab-bench", presenting.then_some("lab-presenting"));
    html! {
        <section {class} aria-label="Reduction">
            <div class="lab-controls lab-bar">
                <div class="lab-tabs" role="group" aria-label="View">
                    for (option, name) in VIEWS.iter().copied() {
                        <button
                            aria-pressed={(option == *view).to_string()}
                            onclick={let view = view.clone(); move |_| view.set(option)}
                        >
                            {name}
                        </button>
                    }
                </div>
                <div class="lab-tabs lab-push">
                    <button aria-expanded={exporting.to_string()} onclick={flip(&exporting)}>
                        {"Export"}
                    </button>
                    <button onclick={flip(&presenting)}>
                        {if *presenting { "Stop presenting" } else { "Present" }}
                    </button>
                    <button onclick={flip(&sharing)}>{"Share"}</button>
                </div>
                {share}
            </div>
            if *exporting {
                <Export session={session.clone()} {notation} />
            }
            {match *view {
                View::Step(drawing) => html! { <Stepper {session} {definitions} {drawing} /> },
                View::Compare => html! { <Compare ..props.clone() /> },
                View::Machine => html! { <Machine ..props.clone() /> },
                View::Exercise => {
                    html! { <><Exercise key={format!("{options:?}{source}")} ..props.clone() /></> }
                }
            }}
        </section>
    }
}

/// The move for a key, unless a field or a shortcut has a better claim to it. A presenter's
/// remote sends the page keys.
fn key_move(event: &KeyboardEvent, presenting: bool) -> Option<Move> {
    let target = event.target_dyn_into::<Element>();
    let typing = target
        .is_some_and(|target| target.matches("input, textarea, select, dialog *") == Ok(true));
    if typing || event.alt_key() || event.ctrl_key() || event.meta_key() {
        return None;
    }
    match (event.key().as_str(), presenting) {
        ("ArrowRight", _) | ("ArrowDown" | "PageDown", true) => Some(Move::Forward),
        ("ArrowLeft", _) | ("ArrowUp" | "PageUp", true) => Some(Move::Back),
        ("Home", true) => Some(Move::Seek(0)),
        ("End", true) => Some(Move::End),
        _ => None,
    }
}
