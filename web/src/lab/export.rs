//! The derivation as a file for slides and handouts.

use redexa_core::lambda::{Format, Notation};
use yew::prelude::*;

use super::session::Session;

const FORMATS: [(Format, &str, &str, &str); 3] = [
    (Format::Text, "Text", "txt", "text/plain"),
    (Format::Latex, "LaTeX", "tex", "application/x-tex"),
    (Format::Svg, "SVG", "svg", "image/svg+xml"),
];

#[derive(Properties, PartialEq)]
pub struct ExportProps {
    pub session: UseReducerHandle<Session>,
    pub notation: Notation,
}

#[component]
pub fn Export(ExportProps { session, notation }: &ExportProps) -> Html {
    let chosen = use_state(|| 0);
    let (format, name, extension, media) = FORMATS[*chosen];
    let text = session.derivation.export(format, *notation);
    let address = format!("data:{media};charset=utf-8,{}", js_sys::encode_uri_component(&text));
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
                <a href={address} download={format!("derivation.{extension}")}>
                    {format!("Download {name}")}
                </a>
                if session.ending.is_none() {
                    <span class="lab-note">{format!("The first {} lines", session.length() + 1)}</span>
                }
            </div>
            <textarea readonly=true rows="8" wrap="off" aria-label="Exported derivation" value={text} />
        </section>
    }
}
