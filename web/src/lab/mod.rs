//! The λ lab: a page for stepping, comparing and practising reduction.

mod church;
mod compare;
mod examples;
mod exercise;
mod export;
mod graph;
mod machine;
mod menu;
mod picker;
mod session;
mod stepper;
mod term;
mod tree;
mod workbench;

use std::rc::Rc;

pub use church::ChurchView;
pub use examples::WELCOME;
use redexa_core::diagnostic::Diagnostic;
use redexa_core::lambda::{Definitions, Options, PRELUDE};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use self::examples::EXAMPLES;
use self::menu::strategy_menu;
use self::workbench::Workbench;
use crate::menu::Menu;
use crate::prose::prose;

/// The lab's text belongs to the page around it, which stores and shares it.
#[derive(Properties, PartialEq)]
pub struct LabProps {
    /// The definitions and the term.
    pub source: AttrValue,
    /// Gets each new text.
    pub on_edit: Callback<String>,
}

/// The whole lab.
#[component]
pub fn Lab(LabProps { source, on_edit }: &LabProps) -> Html {
    let options = use_state(|| Options {
        fuel: session::FUEL,
        max_size: session::MAX_SIZE,
        ..Options::default()
    });
    // An example is only on show until it is edited, so it never overwrites the user's text.
    let example = use_state(|| None::<usize>);
    let text = example.map_or(source.clone(), |index| EXAMPLES[index].2.into());
    // The last text that parsed stays on the stage while the next is half typed.
    let sound = use_mut_ref(|| None);
    let problem = use_memo(text.clone(), |text| {
        let mut definitions = Definitions::prelude();
        let read = definitions.read(text);
        read.map(|term| *sound.borrow_mut() = Some((text.clone(), term, Rc::new(definitions))))
            .err()
    });

    let oninput = {
        let example = example.clone();
        on_edit.reform(move |event: InputEvent| {
            example.set(None);
            event.target_unchecked_into::<HtmlTextAreaElement>().value()
        })
    };
    let open = {
        let (example, options) = (example.clone(), options.clone());
        move |item: usize| {
            let index = item.checked_sub(1);
            if let Some(index) = index {
                options.set(Options { strategy: EXAMPLES[index].1, ..*options });
            }
            example.set(index);
        }
    };
    let choose = {
        let options = options.clone();
        Callback::from(move |strategy| options.set(Options { strategy, ..*options }))
    };
    let toggle = {
        let options = options.clone();
        move |_| options.set(Options { eta: !options.eta, ..*options })
    };
    let titles = EXAMPLES.iter().map(|(title, ..)| *title);
    let items: Vec<_> = ["Your own term"].into_iter().chain(titles).collect();
    html! {
        <div class="lab">
            <div class="lab-input">
                <textarea
                    aria-label="λ-term"
                    aria-invalid={problem.is_some().to_string()}
                    rows={text.split('\n').count().clamp(2, 12).to_string()}
                    autocapitalize="off"
                    spellcheck="false"
                    value={text.clone()}
                    {oninput}
                />
                if let Some(problem) = &*problem {
                    {report(problem, &text)}
                }
                <div class="lab-controls">
                    {strategy_menu("Strategy", options.strategy, choose)}
                    <label>
                        <input type="checkbox" checked={options.eta} onchange={toggle} />
                        {"η-reduce"}
                    </label>
                    <div class="lab-push">
                        <Menu label="Example" {items} chosen={example.map_or(0, |index| index + 1)} on_choose={open} />
                    </div>
                </div>
            </div>
            if let Some((source, term, definitions)) = sound.borrow().clone() {
                <Workbench {term} {source} options={*options} {definitions} />
            }
            {reference()}
        </div>
    }
}

/// A syntax error, with its place marked in its line.
fn report(problem: &Diagnostic, text: &str) -> Html {
    let (before, rest) = text.split_at(problem.span.start as usize);
    let (place, after) = rest.split_at((problem.span.end - problem.span.start) as usize);
    html! {
        <p class="lab-problem" role="alert">
            <code>
                {before.rsplit('\n').next()}<mark>{place}</mark>{after.split('\n').next()}
            </code>
            <span><strong>{prose(&problem.message)}</strong></span>
            if let Some(hint) = &problem.hint {
                <span>{prose(hint)}</span>
            }
        </p>
    }
}

fn reference() -> Html {
    const SYNTAX: &str = "Write `\\x y. body` or `λx y. body`, and apply by juxtaposition. Lines \
        such as `twice f x = f (f x)` above the term define names, and shadow those below. `0`, \
        `1`, `2` are Church numerals, and `--` starts a comment.";
    html! {
        <details class="lab-reference">
            <summary>{"Syntax and prelude"}</summary>
            <p>{prose(SYNTAX)}</p>
            <dl>
                for (name, body) in PRELUDE {
                    <div><dt>{*name}</dt><dd>{*body}</dd></div>
                }
            </dl>
        </details>
    }
}
