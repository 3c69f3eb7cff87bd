//! The graph as SVG. It is drawn in bands that lie over one another, each an image of its own, so
//! that neither Yew nor the browser goes over more than the few that a step changes.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::rc::Rc;

use redexa_core::view::{Folding, Graph, Kind, Layout, Point, Rect, Way};
use yew::prelude::*;

use super::Taken;
use crate::debugger::parts::Same;
use crate::debugger::pointing::place;

const MARGIN: f32 = 16.0;
const CORNER: f32 = 7.0;
/// How many nodes or edges a band holds.
const BAND: usize = 32;

/// A graph with some parts folded, laid out.
pub struct Picture {
    /// The folded parts, by their index in the whole graph.
    pub folded: BTreeSet<usize>,
    folding: Folding,
    layout: Layout,
}

impl Picture {
    pub fn of(graph: &Graph, folded: BTreeSet<usize>) -> Rc<Picture> {
        let folding = graph.fold(&folded);
        Rc::new(Picture { folded, layout: folding.graph.layout(), folding })
    }

    fn whole(&self) -> Rect {
        self.layout.parts.last().copied().unwrap_or_default()
    }

    pub fn size(&self) -> (f32, f32) {
        (self.whole().width.max(180.0) + 2.0 * MARGIN, self.whole().height + 2.0 * MARGIN)
    }

    pub fn view_box(&self) -> String {
        let (width, height) = self.size();
        format!("{} {} {width} {height}", (self.whole().width - width) / 2.0, -MARGIN)
    }
}

/// One thing to draw, with all that the run says of it.
#[derive(Clone, Copy, PartialEq)]
enum Item {
    Group(usize),
    Edge(usize, Option<Taken>),
    Node { index: usize, is_reached: bool, is_current: bool, is_denied: bool },
}

/// The whole picture. `current`, `taken` and `denied` are those of the graph without folds.
pub fn bands(
    picture: &Rc<Picture>,
    current: Option<usize>,
    taken: &[Option<Taken>],
    denied: &[usize],
) -> Html {
    let Folding { graph, shown, edges, .. } = &picture.folding;
    let taken: Vec<_> = edges.iter().map(|edge| taken.get(*edge).copied().flatten()).collect();
    let mut reached = vec![false; graph.parts.len()];
    for (edge, _) in graph.edges.iter().zip(&taken).filter(|(_, taken)| taken.is_some()) {
        (reached[edge.from], reached[edge.to]) = (true, true);
    }
    let current = current.and_then(|node| shown.get(node).copied());
    let groups = (0..graph.parts.len()).rev().filter(|it| graph.parts[*it].kind == Kind::Group);
    let mut bands = vec![groups.map(Item::Group).collect()];
    // Edges share stretches of line, so those that were taken are drawn last.
    for is_taken in [false, true] {
        bands.extend(taken.chunks(BAND).enumerate().map(|(band, taken)| {
            let edges = (band * BAND..).zip(taken).filter(|(_, it)| it.is_some() == is_taken);
            edges.map(|(index, taken)| Item::Edge(index, *taken)).collect()
        }));
    }
    let nodes = graph.nodes().map(|(index, _)| Item::Node {
        index,
        is_reached: reached[index],
        is_current: current == Some(index),
        is_denied: denied.contains(&picture.folding.parts[index]),
    });
    bands.extend(nodes.collect::<Vec<_>>().chunks(BAND).map(<[Item]>::to_vec));
    let band = |items| html! { <Band picture={Same(picture.clone())} {items} /> };
    bands.into_iter().map(band).collect()
}

#[derive(Properties, PartialEq)]
struct BandProps {
    picture: Same<Picture>,
    items: Vec<Item>,
}

#[component]
fn Band(BandProps { picture, items }: &BandProps) -> Html {
    let drawn = items.iter().map(|item| match *item {
        Item::Group(index) => group(picture, index),
        Item::Edge(index, taken) => edge(picture, index, taken),
        Item::Node { index, is_reached, is_current, is_denied } => {
            node(picture, index, is_reached && !is_denied, is_current, is_denied)
        }
    });
    html! { if !items.is_empty() { <svg class="band" viewBox={picture.view_box()}><g>{for drawn}</g></svg> } }
}

fn group(picture: &Picture, index: usize) -> Html {
    let (part, rect) = (&picture.folding.graph.parts[index], picture.layout.parts[index]);
    // A construct that heads a group is its handle already.
    let has_handle = part
        .children
        .first()
        .is_some_and(|it| picture.folding.graph.parts[*it].kind == Kind::Construct);
    let name = words("", (rect.x + 10.0, rect.y + 13.0), &part.label);
    html! {
        <g class="group">
            {shape(rect, 12.0)}{name}
            {(!has_handle).then(|| handle(picture, index, (rect.x + rect.width - 14.0, rect.y + 14.0)))}
        </g>
    }
}

/// The button that folds or unfolds a part.
fn handle(picture: &Picture, index: usize, (x, y): Point) -> Html {
    let Folding { graph, parts, .. } = &picture.folding;
    let (part, is_folded) = (&graph.parts[index], picture.folded.contains(&parts[index]));
    let head = part.children.first().filter(|_| part.kind != Kind::Group);
    let name = &head.map_or(part, |head| &graph.parts[*head]).label;
    let (verb, upright) = if is_folded { ("Unfold", "m-3 -3v6") } else { ("Fold", "") };
    html! {
        <g class="handle" role="button" tabindex="0" aria-label={format!("{verb} {name}")} data-part={parts[index].to_string()}>
            {shape(Rect { x: x - 7.0, y: y - 7.0, width: 14.0, height: 14.0 }, 7.0)}
            {path("", format!("M{} {y}h6{upright}", x - 3.0))}
        </g>
    }
}

fn node(
    picture: &Picture,
    index: usize,
    is_reached: bool,
    is_current: bool,
    is_denied: bool,
) -> Html {
    let Folding { graph, parts, .. } = &picture.folding;
    let (part, rect) = (&graph.parts[index], picture.layout.parts[index]);
    let is_folded = picture.folded.contains(&parts[index]);
    let (class, caption) = match part.kind {
        Kind::Agent => ("agent", Some("agent")),
        Kind::Tool => ("tool", Some("tool")),
        Kind::Memory => ("memory", Some("memory")),
        Kind::Approval => ("approval", Some("host")),
        Kind::Folded => ("folded", Some(if is_folded { "folded" } else { "not shown" })),
        Kind::Function => ("function", None),
        Kind::Construct => ("construct", None),
        Kind::Terminal => ("terminal", None),
        _ => ("junction", None),
    };
    let caption = caption.map(|caption| if is_denied { "denied" } else { caption });
    let is_round = caption.is_none() && part.kind != Kind::Function;
    let is_action = caption.is_some() && part.kind != Kind::Folded;
    let heads =
        |parent: &usize| graph.parts[*parent].children[0] == index && part.kind == Kind::Construct;
    let folds = is_folded.then_some(index).or(part.parent.filter(heads));
    let (x, y) = rect.centre();
    html! {
        <g
            class={classes!("node", class, is_reached.then_some("reached"), is_denied.then_some("denied"))}
            aria-current={is_current.then_some("step")}
            data-span={(!["terminal", "junction"].contains(&class)).then(|| place(part.span))}
            data-action={is_action.then(|| part.label.clone())}
        >
            {shape(rect, if is_round { rect.height / 2.0 } else { 8.0 })}
            {caption.map(|caption| words("caption", (x, y - 9.0), caption))}
            {words("label", (x, y + caption.map_or(0.0, |_| 6.0)), &part.label)}
            {folds.map(|part| handle(picture, part, (rect.x + rect.width + 1.0, y)))}
        </g>
    }
}

fn edge(picture: &Picture, index: usize, taken: Option<Taken>) -> Html {
    let (graph, layout) = (&picture.folding.graph, &picture.layout);
    let (edge, points) = (&graph.edges[index], &layout.edges[index]);
    let &[start, .., end] = &points[..] else { return Html::default() };
    let is_junction = matches!(graph.parts[edge.to].kind, Kind::Merge | Kind::Join);
    // The case and the rule go on either side of the edge's end, or along a lane.
    let (case, rule) = match edge.way {
        Way::Back(_) => ((end.0 - 10.0, end.1 - 8.0), (points[1].0 + 5.0, end.1 + 24.0)),
        Way::Exit(_) => ((points[1].0 - 6.0, end.1 - 8.0), start),
        Way::Branch(branch) => {
            ((end.0 - 7.0, layout.parts[branch].y - 14.0), (end.0 + 8.0, end.1 - 14.0))
        }
        Way::Next => ((start.0 - 7.0, start.1 + 12.0), (end.0 + 8.0, end.1 - 14.0)),
    };
    let times = taken.map_or(0, |taken| taken.times);
    let counted =
        |text: &str, is_shown| if is_shown { format!("{text} ×{times}") } else { text.into() };
    let is_back = matches!(edge.way, Way::Back(_));
    let label =
        taken.filter(|_| !is_junction).map(|it| counted(it.rule.name(), times > 1 && !is_back));
    let just_now = taken.is_some_and(|taken| taken.just_now);
    let head = format!("M{} {}l{}z", end.0, end.1, if is_back { "-6 -3.5v7" } else { "-3.5 -6h7" });
    html! {
        <g key={index} class={classes!("edge", taken.map(|_| "taken"), just_now.then_some("just-now"))}>
            {path("line", rounded(points))}
            {(!is_junction).then(|| path("head", head))}
            {(!edge.label.is_empty()).then(|| words("case", case, &counted(&edge.label, times > 0 && is_back)))}
            {label.map(|label| words("rule", rule, &label))}
        </g>
    }
}

fn shape(Rect { x, y, width, height }: Rect, radius: f32) -> Html {
    let [x, y, width, height, rx] = [x, y, width, height, radius].map(|number| number.to_string());
    html! { <rect {x} {y} {width} {height} {rx} /> }
}

fn words(class: &'static str, (x, y): Point, text: &str) -> Html {
    html! { <text {class} x={x.to_string()} y={y.to_string()}>{text}</text> }
}

fn path(class: &'static str, d: String) -> Html {
    html! { <path {class} {d} /> }
}

/// A path through the points, with its corners rounded.
fn rounded(points: &[Point]) -> String {
    let towards = |(x, y): Point, (to_x, to_y): Point| {
        let step = |distance: f32| (distance / 2.0).clamp(-CORNER, CORNER);
        format!("{} {}", x + step(to_x - x), y + step(to_y - y))
    };
    let mut path = String::new();
    for (index, &(x, y)) in points.iter().enumerate() {
        let _ = match (index.checked_sub(1), points.get(index + 1)) {
            (None, _) => write!(path, "M{x} {y}"),
            (_, None) => write!(path, "L{x} {y}"),
            (Some(before), Some(after)) => {
                let (from, to) = (towards((x, y), points[before]), towards((x, y), *after));
                write!(path, "L{from}Q{x} {y} {to}")
            }
        };
    }
    path
}
