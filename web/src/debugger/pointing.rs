//! Pointing at something in one view lights it in the others.
//!
//! An element says what it stands for with `data-span` and `data-action`, and is lit with
//! `data-lit`. No view needs a listener of its own, or to be drawn again.

use redexa_core::program::Program;
use redexa_core::source::Span;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

const POINTABLE: &str = "[data-span], [data-action]";
/// A node's label is cut short after this many characters, so names are compared up to there.
const NAME_LENGTH: usize = 27;

/// What is pointed at.
#[derive(Clone, PartialEq)]
pub struct Subject {
    span: Option<Span>,
    action: Option<String>,
    /// Whether it is pointed at in the source, which then stays as it is.
    is_in_source: bool,
}

/// A span as the value of `data-span`.
pub fn place(Span { file, start, end }: Span) -> String {
    format!("{file} {start} {end}")
}

impl Subject {
    fn of(element: &Element) -> Subject {
        let span = element.get_attribute("data-span").and_then(|place| {
            let mut numbers = place.split(' ').flat_map(str::parse);
            Some(Span { file: numbers.next()?, start: numbers.next()?, end: numbers.next()? })
        });
        let action = element.get_attribute("data-action").as_deref().map(short);
        Subject { span, action, is_in_source: false }
    }

    /// What the pointer or the focus has come to.
    pub fn under(event: &Event) -> Option<Subject> {
        Some(Subject::of(&event.target_dyn_into::<Element>()?.closest(POINTABLE).ok()??))
    }

    /// The smallest thing on show, or declaration of an action, around a byte of the source.
    pub fn at(root: &NodeRef, program: &Program, file: u32, byte: u32) -> Option<Subject> {
        let declared = program.actions.iter().map(|action| (action.span, Some(&action.name)));
        let shown = all(root, "[data-span]").into_iter().filter_map(|it| Subject::of(&it).span);
        let (span, name) = declared
            .chain(shown.map(|span| (span, None)))
            .filter(|(span, _)| span.file == file && (span.start..span.end).contains(&byte))
            .min_by_key(|(span, _)| span.end - span.start)?;
        let action = name.map(|name| short(name));
        Some(Subject { span: action.is_none().then_some(span), action, is_in_source: true })
    }

    /// The source to light for it.
    pub fn source(&self, program: &Program) -> Option<Span> {
        let named = |name: &String| program.actions.iter().find(|it| short(&it.name) == *name);
        let declaration = || Some(named(self.action.as_ref()?)?.span);
        self.span.or_else(declaration).filter(|_| !self.is_in_source)
    }

    fn lights(&self, other: &Subject) -> bool {
        match (&self.action, self.span, other.span) {
            (Some(_), Some(here), Some(there)) => here == there && self.action == other.action,
            (Some(_), ..) => self.action == other.action,
            (None, Some(here), Some(there)) if self.is_in_source => here == there,
            // A construct lights all that it holds, as its source does.
            (None, Some(here), Some(there)) => here.file == there.file && here.to(there) == here,
            _ => false,
        }
    }
}

/// Lights what goes with a subject, and nothing else.
pub fn light(root: &NodeRef, subject: Option<&Subject>) {
    for element in all(root, "[data-lit]") {
        let _ = element.remove_attribute("data-lit");
    }
    let Some(subject) = subject else { return };
    // A use in the source stands for the action that is requested there.
    let shown: Vec<_> = all(root, POINTABLE).into_iter().map(|it| (Subject::of(&it), it)).collect();
    let here =
        || shown.iter().filter(|it| it.0.span == subject.span).find_map(|it| it.0.action.as_ref());
    let action = subject.action.as_ref().or_else(|| here().filter(|_| subject.is_in_source));
    for (other, element) in &shown {
        let is_named = other.span.is_none() && action.is_some() && other.action.as_ref() == action;
        if is_named || subject.lights(other) {
            let _ = element.set_attribute("data-lit", "");
        }
    }
}

fn short(name: &str) -> String {
    name.chars().take(NAME_LENGTH).collect()
}

fn all(root: &NodeRef, selector: &str) -> Vec<Element> {
    let found = root.cast::<Element>().and_then(|root| root.query_selector_all(selector).ok());
    let Some(found) = found else { return Vec::new() };
    (0..found.length()).filter_map(|index| Some(found.item(index)?.unchecked_into())).collect()
}
