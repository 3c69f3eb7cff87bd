//! The reduction graph, drawn downwards.

use std::rc::Rc;

use redexa_core::lambda::{Definitions, Edge, Form, Graph, Options, Redex};
use web_sys::Element;
use yew::prelude::*;

use super::session::{Move, Session};

const VERTICES: usize = 32;
const LABEL: usize = 34;
const LETTER: f64 = 8.4;
const ROW: f64 = 78.0;
const HALF_HEIGHT: f64 = 16.0;
/// Room at the sides for edges that go round.
const MARGIN: f64 = 70.0;

#[derive(Properties, PartialEq)]
pub struct GraphProps {
    pub session: UseReducerHandle<Session>,
    pub definitions: Rc<Definitions>,
}

struct Place {
    label: String,
    x: f64,
    y: f64,
    half_width: f64,
}

/// Puts each term below all that lead to it, as far as cycles allow.
fn ranks(graph: &Graph) -> Vec<usize> {
    let mut ranks = vec![None; graph.vertices.len()];
    let sources = |to: usize| {
        graph
            .edges
            .iter()
            .filter(move |edge| edge.to == to && edge.from != to)
            .map(|edge| edge.from)
    };
    while let Some(first) = ranks.iter().position(Option::is_none) {
        let ready =
            |at: &usize| ranks[*at].is_none() && sources(*at).all(|from| ranks[from].is_some());
        let next = (0..ranks.len()).find(ready).unwrap_or(first);
        ranks[next] =
            sources(next).filter_map(|from| ranks[from]).map(|rank| rank + 1).max().or(Some(0));
    }
    ranks.into_iter().flatten().collect()
}

/// Centres each rank on x = 0, with each term near those that lead to it.
fn places(graph: &Graph, definitions: &Definitions) -> Vec<Place> {
    let ranks = ranks(graph);
    let place = |(vertex, rank): (&redexa_core::lambda::Vertex, &usize)| {
        let written = vertex.term.abridged(LABEL * 2);
        let long = written.chars().count() > LABEL;
        let mut label = if long { definitions.fold(&vertex.term).abridged(LABEL) } else { written };
        if let Some((cut, _)) = label.char_indices().nth(LABEL) {
            label.replace_range(cut.., "…");
        }
        let half_width = label.chars().count() as f64 * LETTER / 2.0 + 12.0;
        Place { label, x: 0.0, y: *rank as f64 * ROW + 28.0, half_width }
    };
    let mut places: Vec<Place> = graph.vertices.iter().zip(&ranks).map(place).collect();
    for rank in 0..ranks.len() {
        let pull = |to: usize| {
            let above = graph.edges.iter().filter(|edge| edge.to == to && ranks[edge.from] < rank);
            above.clone().map(|edge| places[edge.from].x).sum::<f64>() / above.count().max(1) as f64
        };
        let mut row: Vec<usize> = (0..ranks.len()).filter(|at| ranks[*at] == rank).collect();
        row.sort_by(|a, b| pull(*a).total_cmp(&pull(*b)));
        let mut left = -row.iter().map(|at| places[*at].half_width + 12.0).sum::<f64>();
        for at in row {
            places[at].x = left + places[at].half_width + 12.0;
            left += (places[at].half_width + 12.0) * 2.0;
        }
    }
    places
}

/// A curve from one box to another. `twin` counts the earlier edges between the same two.
fn curve(from: &Place, to: &Place, twin: usize, places: &[Place]) -> String {
    let spread = twin as f64 * 16.0;
    let (top, bottom) = (from.y + HALF_HEIGHT, to.y - HALF_HEIGHT - 2.0);
    let blocks = |place: &&Place| {
        let x = from.x + (to.x - from.x) * (place.y - from.y) / (to.y - from.y);
        from.y < place.y && place.y < to.y && (x - place.x).abs() < place.half_width + 8.0
    };
    if to.y > from.y && !places.iter().any(|place| blocks(&place)) {
        let (x1, x2, middle) = (from.x + spread, to.x + spread, f64::midpoint(top, bottom));
        let lean = ((x2 - x1) / 4.0).clamp(-to.half_width / 2.0, to.half_width / 2.0);
        return format!("M{x1} {top}C{x1} {middle} {0} {middle} {0} {bottom}", x2 - lean);
    }
    // Round the boxes between: down on the left, and back up on the right.
    let side = if to.y > from.y { -1.0 } else { 1.0 };
    let edge = |place: &Place| place.x * side + place.half_width;
    let outer = places.iter().filter(blocks).chain([from, to]).map(edge).fold(f64::MIN, f64::max);
    let (x1, x2, out) =
        (edge(from) * side, (edge(to) + 2.0) * side, (outer + 48.0 + spread) * side);
    let gap = if from.y == to.y { 8.0 } else { 0.0 };
    let (y1, y2) = (from.y + gap, to.y - gap);
    format!("M{x1} {y1}C{out} {} {out} {} {x2} {y2}", y1 + gap * 2.0, y2 - gap * 2.0)
}

/// The redexes along a shortest path from the first term. The search found them in that order.
fn path(graph: &Graph, mut to: usize) -> Vec<Redex> {
    let mut redexes = Vec::new();
    while let Some(edge) = graph.edges.iter().find(|edge| edge.to == to && to > 0) {
        redexes.insert(0, edge.redex);
        to = edge.from;
    }
    redexes
}

/// Scrolls the drawing, but never the page, so that a term is in its middle.
fn centre(drawing: &NodeRef, vertex: usize) -> Option<()> {
    let drawing = drawing.cast::<Element>()?;
    let vertex = drawing.query_selector(&format!("g:nth-of-type({})", vertex + 1)).ok()??;
    let middle = |element: &Element| {
        let rect = element.get_bounding_client_rect();
        (rect.x() + rect.width() / 2.0, rect.y() + rect.height() / 2.0)
    };
    let (to, from) = (middle(&vertex), middle(&drawing));
    drawing.scroll_by_with_x_and_y(to.0 - from.0, to.1 - from.1);
    Some(())
}

#[component]
pub fn ReductionGraph(GraphProps { session, definitions }: &GraphProps) -> Html {
    let derivation = &session.derivation;
    let options = Options { max_size: 600, ..derivation.options() };
    let start = derivation.term(0);
    let drawing = use_memo((start.to_string(), start.clone(), options), |(_, start, options)| {
        let graph = Graph::explore(start, *options, VERTICES);
        (places(&graph, definitions), graph)
    });
    let (places, graph) = &*drawing;
    let taken: Vec<_> = (0..=session.cursor).map(|at| graph.find(derivation.term(at))).collect();
    let (root, latest) = (use_node_ref(), taken.iter().flatten().last().copied().unwrap_or(0));
    use_effect_with((root.clone(), latest, start.clone()), |(root, latest, _)| {
        _ = centre(root, *latest)
    });
    let reach = places.iter().map(|place| place.x.abs() + place.half_width).fold(0.0, f64::max);
    let width = (reach + MARGIN) * 2.0;
    let height = places.iter().map(|place| place.y).fold(0.0, f64::max) + 32.0;

    let edges = graph.edges.iter().enumerate().map(|(index, Edge { from, to, .. })| {
        let twins = graph.edges[..index].iter().filter(|edge| (edge.from, edge.to) == (*from, *to));
        let d = curve(&places[*from], &places[*to], twins.count(), places);
        let mut steps = taken.windows(2).zip(derivation.steps());
        let lit =
            steps.any(|(pair, step)| pair == [Some(*from), Some(*to)] && step.redex.rule.reduces());
        html! { <path class={classes!("lab-edge", "lab-arrow", lit.then_some("lab-lit"))} {d} /> }
    });
    let vertices = graph.vertices.iter().zip(places).enumerate().map(|(index, (vertex, place))| {
        let go = {
            let (session, path) = (session.dispatcher(), path(graph, index));
            Callback::from(move |()| session.dispatch(Move::Follow(path.clone())))
        };
        let onclick = go.reform(|_| ());
        let onkeydown = move |event: KeyboardEvent| {
            if event.key() == "Enter" {
                go.emit(());
            }
        };
        let current = (taken.last() == Some(&Some(index))).then_some("step");
        let normal = vertex.term.is_in(Form::Strong).then_some("lab-normal");
        html! {
            <g
                class={classes!("lab-node", "lab-vertex", normal, vertex.cut.then_some("lab-cut"))}
                transform={format!("translate({} {})", place.x, place.y)}
                role="button"
                tabindex="0"
                aria-current={current}
                {onclick}
                {onkeydown}
            >
                <title>{vertex.term.abridged(300)}</title>
                <rect x={(-place.half_width).to_string()} y="-16" width={(place.half_width * 2.0).to_string()} height="32" rx="8" />
                <text>{place.label.clone()}</text>
            </g>
        }
    });
    html! {
        <>
            <div ref={root} class="lab-drawing lab-graph" role="group" aria-label="Reduction graph" tabindex="0">
                <svg
                    class={(width < 1400.0).then_some("lab-fitted")}
                    width={width.to_string()}
                    height={height.to_string()}
                    viewBox={format!("{} 0 {width} {height}", -width / 2.0)}
                >
                    <marker id="lab-arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="9" markerHeight="9" markerUnits="userSpaceOnUse" orient="auto">
                        <path d="M0 0L8 4L0 8z" />
                    </marker>
                    {for edges}
                    {for vertices}
                </svg>
            </div>
            <p class="lab-note">
                {"Each arrow contracts one redex. Click a term to go there."}
                if graph.vertices.iter().any(|vertex| vertex.cut) {
                    {" Dashed terms lead to more than is drawn."}
                }
                if taken.last() == Some(&None) {
                    {" The current term is beyond them."}
                }
            </p>
        </>
    }
}
