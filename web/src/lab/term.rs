//! Terms as text: coloured by their part in a redex, and on the stage clickable and animated.

use redexa_core::lambda::{Layout, Notation, Redex, Rule, Shape, Term};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::picker::{handle, targets, use_picker};

/// The most nodes drawn of a term on the stage, and of one in a list.
const STAGE_NODES: usize = 1500;
const LINE_NODES: usize = 160;

/// A term in a list, with the redex that is rewritten next.
pub fn line(term: &Term, redex: Option<Redex>, notation: Notation) -> Html {
    line_of(term, redex, notation, &|text| text.into())
}

/// The same, with each stretch of one colour drawn by `draw`.
pub fn line_of(
    term: &Term,
    redex: Option<Redex>,
    notation: Notation,
    draw: &dyn Fn(&str) -> Html,
) -> Html {
    let spans = term.layout(notation, LINE_NODES).spans(redex).into_iter();
    html! {
        <code class="term">
            for (text, part) in spans {
                <span class={format!("term-{}", part.name())}>{draw(&text)}</span>
            }
        </code>
    }
}

#[derive(Properties, PartialEq)]
pub struct TextProps {
    pub term: Term,
    /// Tells one term from the next, since a step may give an equal one.
    pub index: usize,
    pub notation: Notation,
    /// The redex to colour while none is pointed at.
    pub next: Option<Redex>,
    /// The term and the redex that this one has just come from.
    #[prop_or_default]
    pub from: Option<(Term, Redex)>,
    /// The redexes that can be picked.
    #[prop_or_default]
    pub redexes: Vec<Redex>,
    #[prop_or_default]
    pub on_pick: Callback<Redex>,
}

/// The term on the stage. After a β-step, each copy of the argument flies to its place.
#[component]
pub fn Text(props: &TextProps) -> Html {
    let root = use_node_ref();
    let layout = props.term.layout(props.notation, STAGE_NODES);
    let targets = targets(&layout, &props.redexes);
    let picker = use_picker(&props.term, targets.clone(), props.on_pick.clone());
    let (origin, landings) = arrivals(props, &layout);

    // The page still shows the term before the step, so this is where the argument was.
    let start = use_memo(props.index, |_| {
        let selector = format!("[data-node=\"{}\"]", origin?);
        corner(&root.cast::<Element>()?.query_selector(&selector).ok()??)
    });
    use_effect_with(props.index, {
        let root = root.clone();
        move |_| _ = root.cast::<Element>().and_then(|root| launch(&root, *start))
    });

    // Presentation mode fits the size of the type to it.
    let length: usize = layout.pieces.iter().map(|(text, _)| text.chars().count()).sum();
    use_effect_with(length, {
        let root = root.clone();
        move |length| {
            root.cast::<HtmlElement>()
                .map(|it| it.style().set_property("--length", &length.to_string()));
        }
    });

    let redex = picker.pointed.or(props.next);
    let landing = |node: usize| landings.iter().position(|root| layout.within(*root, node));
    let piece = |(text, node): &(String, usize)| {
        let target = targets[*node];
        let label = target.filter(|_| Layout::is_word(text));
        let label = label.and_then(|redex| handle(&layout, redex, *node));
        let shared = std::iter::successors(Some(*node), |at| layout.nodes[*at].parent)
            .any(|at| layout.nodes[at].shared.is_some());
        let class = classes!(
            matches!(layout.nodes[*node].shape, Shape::Defined(_)).then_some("term-name"),
            target.map(|_| "term-pickable"),
            shared.then_some("term-shared"),
        );
        let (role, tabindex) = label.as_ref().map(|_| ("button", "0")).unzip();
        html! {
            <span {class} data-node={node.to_string()} {role} {tabindex} aria-label={label}>
                {text.clone()}
            </span>
        }
    };
    let coloured = |pieces: &[(String, usize)]| -> Html {
        let part = |piece: &(String, usize)| layout.part_of_piece(redex, piece);
        html! {
            for run in pieces.chunk_by(|a, b| part(a) == part(b)) {
                <span class={format!("term-{}", part(&run[0]).name())}>{for run.iter().map(piece)}</span>
            }
        }
    };
    html! {
        <div
            ref={root}
            class={classes!("term", "lab-term", (layout.nodes.len() > 90).then_some("lab-long"))}
            role="group"
            aria-label="Current term"
            onmousemove={picker.over}
            onmouseleave={picker.leave}
            onfocusin={picker.focus}
            onfocusout={picker.blur}
            onclick={picker.click}
            onkeydown={picker.key}
        >
            for run in layout.pieces.chunk_by(|a, b| landing(a.1) == landing(b.1)) {
                if landing(run[0].1).is_some() {
                    // A new key makes a new element, whose animation starts afresh.
                    <span><span key={props.index} class="term-landed">{coloured(run)}</span></span>
                } else {
                    <span>{coloured(run)}</span>
                }
            }
        </div>
    }
}

/// Where the last step took something from, and the nodes that it put in.
fn arrivals(props: &TextProps, after: &Layout) -> (Option<usize>, Vec<usize>) {
    let Some((term, redex)) = &props.from else { return (None, Vec::new()) };
    let before = term.layout(props.notation, STAGE_NODES);
    match (redex.rule, before.substitution(redex.position)) {
        (Rule::Beta, Some(parts)) => (Some(parts.argument), parts.landings),
        (Rule::Alpha, _) => {
            let names = before.nodes.iter().zip(&after.nodes).enumerate();
            let renamed = names.filter(|(_, (old, new))| old.name != new.name);
            (None, renamed.map(|(position, _)| position).collect())
        }
        _ => (None, vec![redex.position]),
    }
}

/// The top left of an element's first line.
fn corner(element: &Element) -> Option<(f64, f64)> {
    element.get_client_rects().item(0).map(|line| (line.x(), line.y()))
}

/// Tells each copy's animation how far it is from where the argument was.
fn launch(root: &Element, start: Option<(f64, f64)>) -> Option<()> {
    let copies = root.query_selector_all(".term-landed").ok()?;
    let copies: Vec<HtmlElement> =
        (0..copies.length()).filter_map(|index| copies.item(index)?.dyn_into().ok()).collect();
    for copy in &copies {
        copy.style().set_css_text("");
    }
    let (from_x, from_y) = start?;
    let corners: Vec<_> = copies.iter().map(|copy| corner(copy)).collect();
    for (copy, corner) in copies.iter().zip(corners) {
        let (x, y) = corner?;
        copy.style().set_css_text(&format!("--dx: {}px; --dy: {}px", from_x - x, from_y - y));
    }
    Some(())
}
