//! The derivation as a file for slides and handouts.

use redexa_core::lambda::{Format, Notation};
use yew::prelude::*;

use super::session::{Move, Session};
use super::stepper::steps;
use crate::download::{HOLDS_KEY, download, holds_key};

const FORMATS: [(Format, &str, &str); 3] =
    [(Format::Text, "Text", "txt"), (Format::Latex, "LaTeX", "tex"), (Format::Svg, "SVG", "svg")];

#[derive(Properties, PartialEq)]
pub struct ExportProps {
    pub session: UseReducerHandle<Session>,
    pub notation: Notation,
}

#[component]
pub fn Export(ExportProps { session, notation }: &ExportProps) -> Html {
    let chosen = use_state(|| 0);
    let (format, name, extension) = FORMATS[*chosen];
    let derivation = &session.derivation;
    use_effect({
        let session = session.clone();
        move || {
            if session.is_short() {
                session.dispatch(Move::Prepare);
            }
        }
    });
    let text =
        use_memo((derivation.clone(), format, *notation), |(derivation, format, notation)| {
            AttrValue::from(derivation.export(*format, *notation))
        });
    let text = (*text).clone();
    if holds_key(&text) {
        return html! { <p class="lab-problem" role="alert">{HOLDS_KEY}</p> };
    }
    let save = {
        let text = text.clone();
        move |_| _ = download(&format!("derivation.{extension}"), &text)
    };
    html! {
        <section class="lab-export" aria-label="Export">
            <div class="lab-controls">
                <div class="lab-tabs" role="group" aria-label="Format">
                    for (index, (_, name, ..)) in FORMATS.into_iter().enumerate() {
                        <button
                            aria-pressed={(index == *chosen).to_string()}
                            onclick={let chosen = chosen.clone(); move |_| chosen.set(index)}
                        >
                            {name}
                        </button>
                    }
                </div>
                <button onclick={save}>{format!("Download {name}")}</button>
                if session.ending.is_none() {
                    <span class="lab-note">{format!("The first {}", steps(derivation.count(usize::MAX)))}</span>
                }
            </div>
            <textarea readonly=true rows="8" wrap="off" aria-label="Exported derivation" value={text} />
        </section>
    }
}
