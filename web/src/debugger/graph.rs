//! The transition graph: the program's graph, with the run so far drawn on it.

use std::fmt::Write;
use std::rc::Rc;

use redexa_core::program::Program;
use redexa_core::source::Span;
use redexa_core::view::{Graph, Kind, Layout, Point, Way};
use web_sys::Element;
use yew::prelude::*;

use super::Same;

const MARGIN: f32 = 16.0;
const CORNER: f32 = 7.0;
const ZOOM_STEP: f32 = 1.25;
/// Fitting the pane stops here, where labels are still legible.
const SMALLEST_FIT: f32 = 0.72;

/// A graph with its layout.
pub struct Drawing {
    pub graph: Graph,
    layout: Layout,
}

impl Drawing {
    pub fn of(program: &Program) -> Rc<Drawing> {
        let graph = Graph::of(program);
        Rc::new(Drawing { layout: graph.layout(), graph })
    }

    fn size(&self) -> (f32, f32) {
        let whole = self.layout.parts.last().copied().unwrap_or_default();
        (whole.width.max(180.0) + 2.0 * MARGIN, whole.height + 2.0 * MARGIN)
    }
}

/// How an edge has been taken.
#[derive(Clone, Copy, PartialEq)]
pub struct Taken {
    /// The rule that last took it.
    pub rule: &'static str,
    pub times: usize,
    pub just_now: bool,
}

#[derive(Properties, PartialEq)]
pub struct GraphProps {
    pub drawing: Same<Drawing>,
    /// Whether the program has since been given errors.
    pub is_stale: bool,
    /// The node of the current step.
    pub current: Option<usize>,
    /// One for each edge, or none before a run.
    pub taken: Vec<Option<Taken>>,
    pub on_point: Callback<Option<Span>>,
    /// What goes under the picture.
    pub children: Html,
}

#[component]
pub fn GraphPane(props: &GraphProps) -> Html {
    let Drawing { graph, layout } = &*props.drawing;
    let (width, height) = props.drawing.size();
    let pane = use_node_ref();
    let zoom = use_state_eq(|| 1.0f32);
    let fit = {
        let (pane, zoom) = (pane.clone(), zoom.clone());
        Callback::from(move |()| {
            if let Some(pane) = pane.cast::<Element>() {
                let across = (pane.client_width() - 2) as f32 / width;
                let down = (pane.client_height() - 6) as f32 / height;
                zoom.set(across.min(down.max(0.85)).clamp(SMALLEST_FIT, 1.1));
            }
        })
    };
    use_effect_with((width, height), {
        let fit = fit.clone();
        move |_| fit.emit(())
    });
    use_effect_with((props.current, *zoom), {
        let pane = pane.clone();
        move |_| super::reveal(&pane, "[aria-current]")
    });
    let scale = |factor: f32| {
        let zoom = zoom.clone();
        move |_| zoom.set((*zoom * factor).clamp(0.2, 3.0))
    };

    let taken = |edge: usize| props.taken.get(edge).copied().flatten();
    let mut reached = vec![false; graph.parts.len()];
    // Edges share stretches of line, so those that were taken are drawn last.
    let mut edges: Vec<_> = (0..graph.edges.len()).collect();
    edges.sort_by_key(|edge| taken(*edge).is_some());
    for (_, edge) in graph.edges.iter().enumerate().filter(|(index, _)| taken(*index).is_some()) {
        (reached[edge.from], reached[edge.to]) = (true, true);
    }
    let groups = graph.parts.iter().zip(&layout.parts).rev();
    let left = (layout.parts.last().map_or(0.0, |whole| whole.width) - width) / 2.0;
    html! {
        <section class="pane graph" aria-label="Transition graph">
            <header>
                <h2>{"Transition graph"}</h2>
                <button class="quiet" aria-label="Zoom out" onclick={scale(1.0 / ZOOM_STEP)}>{"−"}</button>
                <button class="quiet" aria-label="Zoom in" onclick={scale(ZOOM_STEP)}>{"+"}</button>
                <button class="quiet" onclick={fit.reform(|_| ())}>{"Fit"}</button>
            </header>
            <div class={classes!("canvas", props.is_stale.then_some("stale"))} ref={pane} tabindex="0" role="group" aria-label="Nodes and edges">
                <svg
                    viewBox={format!("{left} {} {width} {height}", -MARGIN)}
                    width={(width * *zoom).to_string()}
                    height={(height * *zoom).to_string()}
                >
                    for (group, rect) in groups.filter(|(part, _)| part.kind == Kind::Group) {
                        <g class="group">
                            <rect x={n(rect.x)} y={n(rect.y)} width={n(rect.width)} height={n(rect.height)} rx="12" />
                            <text x={n(rect.x + 10.0)} y={n(rect.y + 13.0)}>{&group.label}</text>
                        </g>
                    }
                    for index in edges {
                        {edge(&props.drawing, index, taken(index))}
                    }
                    for (index, _) in graph.nodes() {
                        {node(props, index, reached[index])}
                    }
                </svg>
            </div>
            {props.children.clone()}
        </section>
    }
}

fn node(props: &GraphProps, index: usize, reached: bool) -> Html {
    let (part, rect) = (&props.drawing.graph.parts[index], props.drawing.layout.parts[index]);
    let (class, caption) = match part.kind {
        Kind::Agent => ("agent", Some("agent")),
        Kind::Tool => ("tool", Some("tool")),
        Kind::Memory => ("memory", Some("memory")),
        Kind::Approval => ("approval", Some("host")),
        Kind::Folded => ("folded", Some("not shown")),
        Kind::Function => ("function", None),
        Kind::Construct => ("construct", None),
        Kind::Terminal => ("terminal", None),
        _ => ("junction", None),
    };
    let is_round = caption.is_none() && part.kind != Kind::Function;
    let ((x, y), span) = (rect.centre(), part.span);
    html! {
        <g
            class={classes!("node", class, reached.then_some("reached"))}
            aria-current={(props.current == Some(index)).then_some("step")}
            onmouseenter={props.on_point.reform(move |_| Some(span))}
            onmouseleave={props.on_point.reform(|_| None)}
        >
            <rect
                x={n(rect.x)}
                y={n(rect.y)}
                width={n(rect.width)}
                height={n(rect.height)}
                rx={n(if is_round { rect.height / 2.0 } else { 8.0 })}
            />
            if let Some(caption) = caption {
                <text class="caption" x={n(x)} y={n(y - 9.0)}>{caption}</text>
            }
            <text class="label" x={n(x)} y={n(y + caption.map_or(0.0, |_| 6.0))}>{&part.label}</text>
        </g>
    }
}

fn edge(drawing: &Drawing, index: usize, taken: Option<Taken>) -> Html {
    let (edge, points) = (&drawing.graph.edges[index], &drawing.layout.edges[index]);
    let &[start, .., end] = &points[..] else { return Html::default() };
    let is_junction = matches!(drawing.graph.parts[edge.to].kind, Kind::Merge | Kind::Join);
    // The case and the rule go on either side of the edge's end, or along a lane.
    let (case, rule) = match edge.way {
        Way::Back(_) => ((end.0 - 10.0, end.1 - 8.0), (points[1].0 + 5.0, end.1 + 24.0)),
        Way::Exit(_) => ((points[1].0 - 6.0, end.1 - 8.0), start),
        Way::Branch(branch) => {
            ((end.0 - 7.0, drawing.layout.parts[branch].y - 14.0), (end.0 + 8.0, end.1 - 14.0))
        }
        Way::Next => ((start.0 - 7.0, start.1 + 12.0), (end.0 + 8.0, end.1 - 14.0)),
    };
    let times = taken.map_or(0, |taken| taken.times);
    let counted =
        |text: &str, is_shown| if is_shown { format!("{text} ×{times}") } else { text.into() };
    let is_back = matches!(edge.way, Way::Back(_));
    let label = taken.filter(|_| !is_junction).map(|it| counted(it.rule, times > 1 && !is_back));
    let just_now = taken.is_some_and(|taken| taken.just_now);
    let (x, y) = end;
    let head = match edge.way {
        Way::Back(_) => format!("M{x} {y}l-6 -3.5v7z"),
        _ => format!("M{x} {y}l-3.5 -6h7z"),
    };
    html! {
        <g class={classes!("edge", taken.map(|_| "taken"), just_now.then_some("just-now"))}>
            <path class="line" d={rounded(points)} />
            if !is_junction {
                <path class="head" d={head} />
            }
            if !edge.label.is_empty() {
                <text class="case" x={n(case.0)} y={n(case.1)}>{counted(&edge.label, times > 0 && is_back)}</text>
            }
            if let Some(label) = label {
                <text class="rule" x={n(rule.0)} y={n(rule.1)}>{label}</text>
            }
        </g>
    }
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

fn n(number: f32) -> String {
    number.to_string()
}
