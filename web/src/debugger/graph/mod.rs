//! The transition graph: the program's graph, with the run so far drawn on it.

mod draw;
mod export;

use std::collections::BTreeSet;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use redexa_core::run::Rule;
use redexa_core::view::Graph;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use self::draw::Picture;
use super::parts::{Same, find, reveal};

const ZOOM_STEP: f32 = 1.25;
const ZOOMS: (f32, f32) = (0.02, 3.0);
/// A new graph is shown no smaller than this, where labels are still legible.
const LEGIBLE: f32 = 0.72;
/// The pixels that the views of a step will take from the pane, once a run starts.
const RUN_VIEWS: f32 = 140.0;
/// A press that moves fewer pixels than this is a click.
const CLICK: i32 = 5;

/// How an edge has been taken.
#[derive(Clone, Copy, PartialEq)]
pub struct Taken {
    /// The rule that last took it.
    pub rule: Rule,
    pub times: usize,
    pub just_now: bool,
}

#[derive(Properties, PartialEq)]
pub struct GraphProps {
    pub graph: Same<Graph>,
    /// Whether the program has since been given errors.
    pub is_stale: bool,
    /// The node of the current step.
    pub current: Option<usize>,
    /// One for each edge, or none before a run.
    pub taken: Vec<Option<Taken>>,
    /// The nodes whose every request was refused.
    pub denied: Vec<usize>,
    /// Gets the picture as SVG.
    pub on_export: Callback<String>,
    /// What goes under the picture.
    pub children: Html,
}

#[derive(Clone)]
pub enum Gesture {
    /// By a factor, around a point of the window or else the middle of the pane.
    Zoom(f32, Option<(f64, f64)>),
    Fit,
    FoldAll,
    Export,
    Mouse(MouseEvent),
    Key(KeyboardEvent),
}

/// What is left to do once the picture is on the page.
#[derive(Clone, Copy)]
enum Afterwards {
    Fit,
    /// Scrolls to the current node.
    Reveal,
    /// Gives the focus to the node of this part, which was just folded or unfolded.
    Focus(usize),
    /// Scrolls this fraction of the picture under this point of the window.
    Hold((f64, f64), (f64, f64)),
}

pub struct GraphPane {
    picture: Rc<Picture>,
    zoom: f32,
    /// Whether the user chose the zoom, so that an edit leaves it alone.
    is_zoomed: bool,
    /// How far the pointer has moved since it was pressed on the picture.
    dragged: Option<i32>,
    afterwards: Option<Afterwards>,
    canvas: NodeRef,
    _wheel: Option<EventListener>,
}

impl Component for GraphPane {
    type Message = Gesture;
    type Properties = GraphProps;

    fn create(context: &Context<Self>) -> Self {
        GraphPane {
            picture: Picture::of(&context.props().graph, BTreeSet::new()),
            zoom: 1.0,
            is_zoomed: false,
            dragged: None,
            afterwards: Some(Afterwards::Fit),
            canvas: NodeRef::default(),
            _wheel: None,
        }
    }

    fn changed(&mut self, context: &Context<Self>, old: &GraphProps) -> bool {
        let GraphProps { graph, current, .. } = context.props();
        if *graph != old.graph {
            // An edit that keeps the graph's shape keeps its folds.
            let mut pairs = graph.parts.iter().zip(&old.graph.parts);
            let is_alike = graph.parts.len() == old.graph.parts.len()
                && pairs.all(|(new, old)| new.kind == old.kind && new.children == old.children);
            let folded = if is_alike { self.picture.folded.clone() } else { BTreeSet::new() };
            self.picture = Picture::of(graph, folded);
            self.is_zoomed &= is_alike;
            self.afterwards = Some(Afterwards::Fit);
        } else if *current != old.current {
            self.afterwards = Some(Afterwards::Reveal);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, gesture: Gesture) -> bool {
        let Some(canvas) = self.canvas.cast::<Element>() else { return false };
        let graph = &context.props().graph;
        match gesture {
            Gesture::Zoom(factor, point) => self.zoom_by(&canvas, factor, point),
            Gesture::Fit => {
                (self.zoom, self.is_zoomed) =
                    (self.fitting(&canvas, 0.0, 0.0).clamp(ZOOMS.0, 1.1), true);
            }
            Gesture::FoldAll => {
                // The outermost construct stays open, or nothing would be left to see.
                let whole = graph.parts.last().filter(|whole| whole.children.len() == 3);
                let outermost = whole.map(|whole| whole.children[1]);
                let inner = |part: &usize| graph.can_fold(*part) && Some(*part) != outermost;
                let all = (0..graph.parts.len()).filter(inner);
                let folded =
                    if self.picture.folded.is_empty() { all.collect() } else { BTreeSet::new() };
                self.picture = Picture::of(graph, folded);
                (self.is_zoomed, self.afterwards) = (false, Some(Afterwards::Fit));
            }
            Gesture::Export => {
                export::svg(&canvas, &self.picture)
                    .into_iter()
                    .for_each(|it| context.props().on_export.emit(it));
                return false;
            }
            Gesture::Mouse(event) => match (event.type_().as_str(), &mut self.dragged) {
                ("mousedown", dragged) => {
                    // A press on the canvas itself may be on a scroll bar.
                    let is_on_bar = event.offset_x() >= canvas.client_width()
                        || event.offset_y() >= canvas.client_height();
                    let is_on_canvas = event.target_dyn_into::<Element>() == Some(canvas);
                    *dragged = (event.button() == 0 && !(is_on_canvas && is_on_bar)).then_some(0);
                    return false;
                }
                ("mousemove", Some(dragged)) if event.buttons() == 1 => {
                    let (x, y) = (event.movement_x(), event.movement_y());
                    *dragged += x.abs() + y.abs();
                    canvas.scroll_by_with_x_and_y((-x).into(), (-y).into());
                    return false;
                }
                ("click", dragged) if dragged.is_none_or(|it| it < CLICK) => {
                    return self.toggle(graph, &event);
                }
                (_, dragged) => {
                    *dragged = None;
                    return false;
                }
            },
            Gesture::Key(event) => match event.key().as_str() {
                _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return false,
                "+" | "=" => self.zoom_by(&canvas, ZOOM_STEP, None),
                "-" => self.zoom_by(&canvas, 1.0 / ZOOM_STEP, None),
                "0" => return Component::update(self, context, Gesture::Fit),
                "Enter" | " " => return self.toggle(graph, &event),
                _ => return false,
            },
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, send) = (context.props(), context.link().callback(|it: Gesture| it));
        let can_fold = (0..props.graph.parts.len()).filter(|it| props.graph.can_fold(*it)).nth(1);
        let fold = if self.picture.folded.is_empty() { "Fold" } else { "Unfold" };
        let buttons = [
            ("−", "Zoom out", Gesture::Zoom(1.0 / ZOOM_STEP, None)),
            ("+", "Zoom in", Gesture::Zoom(ZOOM_STEP, None)),
            ("Fit", "Fit", Gesture::Fit),
            (fold, if fold == "Fold" { "Fold all" } else { "Unfold all" }, Gesture::FoldAll),
            ("SVG", "Export as SVG", Gesture::Export),
        ];
        let buttons = buttons.into_iter().map(|(label, name, gesture)| {
            let hidden = label == "Fold" && can_fold.is_none();
            let onclick = send.reform(move |_| gesture.clone());
            html! { <button class="quiet" aria-label={name} title={name} {hidden} {onclick}>{label}</button> }
        });
        let (mouse, (width, height)) = (send.reform(Gesture::Mouse), self.picture.size());
        let onkeydown = send.reform(|event: KeyboardEvent| {
            // Space on a node would scroll the picture as well.
            if event.key() == " " && part_under(&event).is_some() {
                event.prevent_default();
            }
            Gesture::Key(event)
        });
        html! {
            <section class="pane graph" aria-label="Transition graph">
                <header><h2>{"Transition graph"}</h2>{for buttons}</header>
                <div
                    class={classes!("canvas", props.is_stale.then_some("stale"))}
                    ref={&self.canvas}
                    tabindex="0"
                    role="group"
                    aria-label="Nodes and edges"
                    onmousedown={&mouse}
                    onmousemove={&mouse}
                    onclick={&mouse}
                    {onkeydown}
                >
                    <div class="picture">
                        <svg width={(width * self.zoom).to_string()} height={(height * self.zoom).to_string()} />
                        {draw::bands(&self.picture, props.current, &props.taken, &props.denied)}
                    </div>
                </div>
                {props.children.clone()}
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let Some(canvas) = self.canvas.cast::<Element>() else { return };
        if is_first {
            self._wheel = Some(zoom_on_wheel(&canvas, context.link().callback(|it: Gesture| it)));
        }
        match self.afterwards.take() {
            Some(Afterwards::Fit) if !self.is_zoomed => {
                let room = if context.props().current.is_none() { RUN_VIEWS } else { 0.0 };
                self.zoom = self.fitting(&canvas, room, 0.85).clamp(LEGIBLE, 1.1);
                // Nothing else changes, so the picture is not drawn again for this.
                if let Some(svg) = find(&self.canvas, "svg") {
                    let (width, height) = self.picture.size();
                    let _ = svg.set_attribute("width", &(width * self.zoom).to_string());
                    let _ = svg.set_attribute("height", &(height * self.zoom).to_string());
                }
                canvas.set_scroll_left((canvas.scroll_width() - canvas.client_width()) / 2);
                reveal(Some(canvas), "[aria-current]");
            }
            Some(Afterwards::Reveal) => reveal(Some(canvas), "[aria-current]"),
            Some(Afterwards::Focus(part)) => {
                let node = find(&self.canvas, &format!("[data-part='{part}']"));
                // SVG elements have the same `focus` as HTML ones.
                node.and_then(|node| node.unchecked_into::<web_sys::HtmlElement>().focus().ok());
            }
            Some(Afterwards::Hold((across, down), (x, y))) => {
                let Some(picture) = canvas.first_element_child() else { return };
                let rect = picture.get_bounding_client_rect();
                let (now_x, now_y) =
                    (rect.x() + across * rect.width(), rect.y() + down * rect.height());
                canvas.scroll_by_with_x_and_y(now_x - x, now_y - y);
            }
            _ => {}
        }
    }
}

impl GraphPane {
    /// The zoom at which the picture fits across, and down too with `room` to spare, unless that is
    /// under `floor`.
    fn fitting(&self, canvas: &Element, room: f32, floor: f32) -> f32 {
        let ((width, height), rect) = (self.picture.size(), canvas.get_bounding_client_rect());
        ((rect.width() as f32 - 2.0) / width)
            .min(((rect.height() as f32 - 6.0 - room) / height).max(floor))
    }

    fn zoom_by(&mut self, canvas: &Element, factor: f32, point: Option<(f64, f64)>) {
        (self.zoom, self.is_zoomed) = ((self.zoom * factor).clamp(ZOOMS.0, ZOOMS.1), true);
        let pane = canvas.get_bounding_client_rect();
        let (x, y) =
            point.unwrap_or((pane.x() + pane.width() / 2.0, pane.y() + pane.height() / 2.0));
        self.afterwards = canvas.first_element_child().map(|picture| {
            let rect = picture.get_bounding_client_rect();
            Afterwards::Hold(
                ((x - rect.x()) / rect.width(), (y - rect.y()) / rect.height()),
                (x, y),
            )
        });
    }

    /// Folds or unfolds the part whose handle an event is on, and says whether there is one.
    fn toggle(&mut self, graph: &Graph, event: &Event) -> bool {
        let Some(part) = part_under(event) else { return false };
        let mut folded = self.picture.folded.clone();
        if !folded.remove(&part) {
            folded.insert(part);
        }
        (self.picture, self.afterwards) =
            (Picture::of(graph, folded), Some(Afterwards::Focus(part)));
        true
    }
}

fn part_under(event: &Event) -> Option<usize> {
    let handle = event.target_dyn_into::<Element>()?.closest("[data-part]").ok()??;
    handle.get_attribute("data-part")?.parse().ok()
}

/// Ctrl with the wheel, which is also what a pinch on a touchpad sends, zooms the picture and not
/// the page. Yew's own wheel listeners are passive, and so can't prevent that.
fn zoom_on_wheel(canvas: &Element, send: Callback<Gesture>) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(canvas, "wheel", options, move |event| {
        let event: &WheelEvent = event.unchecked_ref();
        if event.ctrl_key() || event.meta_key() {
            event.prevent_default();
            let factor = 1.0 - (event.delta_y() as f32 / 100.0).clamp(-0.25, 0.2);
            send.emit(Gesture::Zoom(
                factor,
                Some((event.client_x().into(), event.client_y().into())),
            ));
        }
    })
}
