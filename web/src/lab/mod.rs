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
use redexa_core::diagnostic::Diagnostic;
use redexa_core::lambda::{Definitions, Options, PRELUDE};
use redexa_web_core::course::Lesson;
use redexa_web_core::draft::TermDraft;
use redexa_web_core::link::TermLink;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use self::compare::TermProps;
use self::menu::strategy_menu;
use self::workbench::Workbench;
use crate::dialog::confirm_deletion;
use crate::prose::prose;
use crate::shelf::{Shelf, unsaved_badge};
use crate::storage;

#[derive(Properties, PartialEq)]
pub struct LabProps {
    /// A link to open, beside the user's own work.
    #[prop_or_default]
    pub link: Option<Rc<TermLink>>,
    /// A lesson to open, in place of it.
    #[prop_or_default]
    pub lesson: Option<&'static Lesson>,
    /// Gets the text at first, and after each edit.
    #[prop_or_default]
    pub on_text: Callback<String>,
}

/// The whole lab.
#[component]
pub fn Lab(LabProps { link, lesson, on_text }: &LabProps) -> Html {
    let cell = use_mut_ref(|| {
        let mut shelf = examples::shelf(*lesson);
        link.iter().for_each(|link| shelf.visit(link.draft.clone()));
        shelf
    });
    let (update, is_deleting) = (use_force_update(), use_state(|| false));
    let change = {
        let (cell, update) = (cell.clone(), update.clone());
        move |change: &dyn Fn(&mut Shelf<TermDraft>)| {
            change(&mut cell.borrow_mut());
            update.force_update();
        }
    };
    use_effect_with((), |()| {
        let listener = storage::watch(move |_| update.force_update());
        || drop(listener)
    });
    let shelf = cell.borrow();
    let draft = shelf.draft();
    let TermDraft { strategy, eta, .. } = draft;
    let text = AttrValue::from(draft.text.clone());
    let options = Options { strategy, eta, fuel: session::FUEL, max_size: session::MAX_SIZE };
    use_effect_with((text.clone(), on_text.clone()), |(text, on_text)| {
        on_text.emit(text.to_string())
    });
    // The last text that parsed stays on the stage while the next is half typed.
    let sound = use_mut_ref(|| None);
    let problem = use_memo(text.clone(), |text| {
        let mut definitions = Definitions::prelude();
        let read = definitions.read(text);
        read.map(|term| *sound.borrow_mut() = Some((text.clone(), term, Rc::new(definitions))))
            .err()
    });

    let edit = {
        let change = change.clone();
        Callback::from(move |edit: Box<dyn Fn(TermDraft) -> TermDraft>| {
            change(&|shelf| shelf.save(edit(shelf.draft())))
        })
    };
    let oninput = edit.reform(|event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        Box::new(move |draft| TermDraft { text: text.clone(), ..draft })
    });
    let choose = edit.reform(|strategy| Box::new(move |draft| TermDraft { strategy, ..draft }));
    let toggle = edit.reform(|_| Box::new(|draft| TermDraft { eta: !draft.eta, ..draft }));
    // A text box can't undo either of these, so both ask first.
    let original = shelf.entry().original.clone();
    let discard = match &original {
        Some(original) if original.text != draft.text => Some(("Restore", "your edits".into())),
        _ => shelf.is_added().then(|| ("Delete", format!("“{}”", shelf.entry().title))),
    };
    let open = {
        let change = change.clone();
        Callback::from(move |index| change(&|shelf| shelf.choose(index)))
    };
    let ask = {
        let is_deleting = is_deleting.clone();
        move |_| is_deleting.set(true)
    };
    let on_answer = {
        let is_deleting = is_deleting.clone();
        Callback::from(move |yes| {
            is_deleting.set(false);
            match original.as_ref().filter(|_| yes) {
                Some(original) => change(&|shelf| shelf.save(original.clone())),
                None if yes => change(&Shelf::remove),
                None => {}
            }
        })
    };
    let step = link.as_ref().map_or(0, |link| link.step as usize);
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
                <div class="lab-controls" tabindex="-1" data-home="">
                    {strategy_menu("Strategy", strategy, choose)}
                    <label>
                        <input type="checkbox" checked={eta} onchange={toggle} />
                        {"η-reduce"}
                    </label>
                    <div class="lab-controls lab-push">
                        {shelf.is_unsaved().then(unsaved_badge)}
                        if let Some((verb, what)) = discard {
                            <button class="quiet" onclick={ask}>{verb}</button>
                            {is_deleting.then(|| confirm_deletion(&what, on_answer))}
                        }
                        {lesson.is_none().then(|| shelf.menu(open))}
                    </div>
                </div>
            </div>
            if let Some((source, term, definitions)) = sound.borrow().clone() {
                <Workbench of={TermProps { term, source, options, definitions }} {step} />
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
