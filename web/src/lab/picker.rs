//! Picking a redex with the pointer or the keyboard.

use redexa_core::lambda::{Layout, Redex, Rule, Term};
use web_sys::Element;
use yew::prelude::*;

/// For each node, the redex that a click on it picks: the innermost that it lies in.
pub fn targets(layout: &Layout, redexes: &[Redex]) -> Vec<Option<Redex>> {
    let mut targets = vec![None; layout.nodes.len()];
    for redex in redexes.iter().rev() {
        if let Some(target) = targets.get_mut(redex.position) {
            *target = Some(*redex);
        }
    }
    for (position, node) in layout.nodes.iter().enumerate() {
        let outer = node.parent.and_then(|parent| targets[parent]);
        // The λ of a β-redex stands for that redex, even if it is an η-redex as well.
        let applied =
            outer.filter(|redex| redex.rule == Rule::Beta && redex.position + 1 == position);
        targets[position] = applied.or(targets[position]).or(outer);
    }
    targets
}

/// What picking the redex does, if this node is the one that stands for it on the keyboard.
pub fn handle(layout: &Layout, redex: Redex, position: usize) -> Option<String> {
    let name = &layout.nodes[position].name;
    match redex.rule {
        Rule::Beta if position == redex.position + 1 => {
            Some(format!("Contract the redex at λ{name}"))
        }
        Rule::Eta if position == redex.position => Some(format!("η-reduce λ{name}")),
        Rule::Unfold => Some(format!("Unfold {name}")),
        _ => None,
    }
}

/// The listeners of an element whose descendants name their nodes in `data-node`.
pub struct Picker {
    /// The redex under the pointer or the focus.
    pub pointed: Option<Redex>,
    /// For `mousemove`, so that a resting pointer picks nothing in each term that comes under it.
    pub over: Callback<MouseEvent>,
    pub leave: Callback<MouseEvent>,
    pub focus: Callback<FocusEvent>,
    pub blur: Callback<FocusEvent>,
    pub click: Callback<MouseEvent>,
    pub key: Callback<KeyboardEvent>,
}

#[hook]
pub fn use_picker(term: &Term, targets: Vec<Option<Redex>>, pick: Callback<Redex>) -> Picker {
    // The term is kept beside the redex, so that a step forgets what was pointed at.
    let pointed = use_state_eq(|| None::<(Term, Redex)>);
    let target = Callback::from(move |event: Event| {
        let node = event.target_dyn_into::<Element>()?.closest("[data-node]").ok()??;
        *targets.get(node.get_attribute("data-node")?.parse::<usize>().ok()?)?
    });
    let point = {
        let (pointed, target, term) = (pointed.clone(), target.clone(), term.clone());
        Callback::from(move |event: Option<Event>| {
            let redex = event.and_then(|event| target.emit(event));
            pointed.set(redex.map(|redex| (term.clone(), redex)));
        })
    };
    let choose = {
        let pointed = pointed.clone();
        Callback::from(move |event: Event| {
            if let Some(redex) = target.emit(event.clone()) {
                event.prevent_default();
                pointed.set(None);
                pick.emit(redex);
            }
        })
    };
    Picker {
        pointed: pointed.as_ref().filter(|(of, _)| of == term).map(|(_, redex)| *redex),
        over: point.reform(|event: MouseEvent| Some(event.into())),
        leave: point.reform(|_| None),
        focus: point.reform(|event: FocusEvent| Some(event.into())),
        blur: point.reform(|_| None),
        click: choose.reform(MouseEvent::into),
        key: Callback::from(move |event: KeyboardEvent| {
            if matches!(event.key().as_str(), "Enter" | " ") {
                choose.emit(event.into());
            }
        }),
    }
}
