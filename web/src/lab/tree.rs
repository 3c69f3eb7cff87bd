//! The syntax tree.

use redexa_core::lambda::{Layout, Notation, Shape};
use yew::prelude::*;

use super::picker::{handle, targets, use_picker};
use super::term::TextProps;

const NODES: usize = 250;
const LETTER: f64 = 9.6;
const ROW: f64 = 50.0;
const HEIGHT: f64 = 28.0;

struct Place {
    label: String,
    x: f64,
    y: f64,
    width: f64,
}

/// Leaves take their turns from left to right, and each other node sits above its children.
fn places(layout: &Layout) -> Vec<Place> {
    let mut places: Vec<Place> = Vec::new();
    let (mut right, mut column) = (0.0, 0.0_f64);
    for node in &layout.nodes {
        let label = match node.shape {
            Shape::Lambda => format!("λ{}", node.name),
            Shape::Apply => "@".into(),
            _ => node.name.to_string(),
        };
        let width = (label.chars().count() as f64 * LETTER + 14.0).max(HEIGHT);
        let y = node.parent.map_or(HEIGHT, |parent| places[parent].y + ROW);
        // A leaf's column also has to fit the binders straight above it.
        column = if node.shape == Shape::Apply { 0.0 } else { column.max(width + 14.0) };
        places.push(Place { label, x: right + column / 2.0, y, width });
        if !matches!(node.shape, Shape::Lambda | Shape::Apply) {
            (right, column) = (right + column, 0.0);
        }
    }
    for (position, node) in layout.nodes.iter().enumerate().rev() {
        let first = position + 1;
        places[position].x = match node.shape {
            Shape::Lambda => places[first].x,
            Shape::Apply => f64::midpoint(places[first].x, places[layout.nodes[first].end].x),
            _ => continue,
        };
    }
    places
}

#[component]
pub fn Tree(props: &TextProps) -> Html {
    let layout = props.term.layout(Notation::Named, NODES);
    let targets = targets(&layout, &props.redexes);
    let picker = use_picker(&props.term, targets.clone(), props.on_pick.clone());
    let redex = picker.pointed.or(props.next);
    let places = places(&layout);
    let width = places.iter().map(|place| place.x + place.width / 2.0).fold(0.0, f64::max) + 8.0;
    let height = places.iter().map(|place| place.y).fold(0.0, f64::max) + HEIGHT;

    let edges = layout.nodes.iter().zip(&places).filter_map(|(node, child)| {
        let (parent, Place { x, y, .. }) = (node.parent?, child);
        let inside = redex.is_some_and(|redex| layout.within(redex.position, parent));
        let path = format!("M{} {}L{x} {y}", places[parent].x, places[parent].y);
        Some(html! { <path class={classes!("lab-edge", inside.then_some("lab-lit"))} d={path} /> })
    });
    let nodes = places.iter().enumerate().map(|(position, Place { label, x, y, width })| {
        let target = targets[position];
        let action = target.and_then(|redex| handle(&layout, redex, position));
        let (role, tabindex) = action.as_ref().map(|_| ("button", "0")).unzip();
        let part = format!("lab-node-{}", layout.part(redex, position).name());
        html! {
            <g
                class={classes!("lab-node", part, target.map(|_| "term-pickable"))}
                transform={format!("translate({x} {y})")}
                data-node={position.to_string()}
                aria-label={action}
                {role}
                {tabindex}
            >
                <rect x={(-width / 2.0).to_string()} y="-14" width={width.to_string()} height="28" rx="14" />
                <text>{label.clone()}</text>
            </g>
        }
    });
    html! {
        <div class="lab-drawing" role="group" aria-label="Syntax tree" tabindex="0">
            <svg
                width={width.to_string()}
                height={height.to_string()}
                viewBox={format!("0 0 {width} {height}")}
                onmousemove={picker.over}
                onmouseleave={picker.leave}
                onfocusin={picker.focus}
                onfocusout={picker.blur}
                onclick={picker.click}
                onkeydown={picker.key}
            >
                {for edges}
                {for nodes}
            </svg>
        </div>
    }
}
