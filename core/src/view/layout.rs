//! Places a graph from top to bottom. Its nesting fixes the layout, so no edges cross.

use alloc::vec;
use alloc::vec::Vec;

use super::{Edge, Graph, Kind, Part, Way};

/// The advance of one character of a label, in a monospaced font of 12 units.
const CHARACTER: f32 = 7.2;
/// The length of an edge, which leaves room for a line of text beside it.
const GAP: f32 = 26.0;
/// The room above a fan, for its edges to spread and be labelled.
const SPREAD: f32 = 22.0;
/// The room on each side of a loop, for the edges that pass its body.
const LANE: f32 = 22.0;
const PADDING: f32 = 12.0;

/// A position.
pub type Point = (f32, f32);

/// A box, by its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    /// Its middle.
    pub fn centre(&self) -> Point {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }
}

/// Where everything in a [`Graph`] goes.
#[derive(Clone, Debug)]
pub struct Layout {
    /// A box for each part. The last holds them all, and starts at the origin.
    pub parts: Vec<Rect>,
    /// For each edge, the corners of its line.
    pub edges: Vec<Vec<Point>>,
}

impl Graph {
    /// Lays the graph out.
    pub fn layout(&self) -> Layout {
        // Each part is measured around its children, which are placed relative to it.
        let mut boxes = vec![Rect::default(); self.parts.len()];
        for (index, part) in self.parts.iter().enumerate() {
            let (width, height) = match part.kind {
                _ if part.children.is_empty() => node_size(part),
                Kind::Fan => self.arrange_across(part, &mut boxes),
                _ => arrange_down(part, &mut boxes),
            };
            boxes[index] = Rect { width, height, ..Rect::default() };
        }
        for (index, part) in self.parts.iter().enumerate().rev() {
            if let Some(Rect { x, y, .. }) = part.parent.map(|parent| boxes[parent]) {
                boxes[index].x += x;
                boxes[index].y += y;
            }
        }
        Layout { edges: self.edges.iter().map(|edge| route(edge, &boxes)).collect(), parts: boxes }
    }

    fn arrange_across(&self, fan: &Part, boxes: &mut [Rect]) -> (f32, f32) {
        let (mut width, mut height) = (0.0, 0.0f32);
        for &child in &fan.children {
            // A case is written to the left of its edge, and a rule to the right.
            let labels = 2.0 * text_width(&self.parts[child].case).max(48.0);
            let column = boxes[child].width.max(labels) + 2.0 * PADDING;
            boxes[child].x = width + (column - boxes[child].width) / 2.0;
            boxes[child].y = SPREAD;
            width += column;
            height = height.max(boxes[child].height + SPREAD);
        }
        (width, height)
    }
}

fn text_width(text: &str) -> f32 {
    // Scripts from Hangul on are mostly twice as wide, and the symbols between them are not.
    let is_wide = |c| matches!(c, '\u{1100}'..='\u{11ff}' | '\u{2e80}'..);
    text.chars().map(|c| if is_wide(c) { 2.0 * CHARACTER } else { CHARACTER }).sum()
}

fn node_size(node: &Part) -> (f32, f32) {
    let text = text_width(&node.label);
    match node.kind {
        Kind::Merge | Kind::Join => (8.0, 8.0),
        Kind::Terminal | Kind::Construct => (text + 26.0, 24.0),
        Kind::Function => (text + 20.0, 28.0),
        _ => (text.max(48.0) + 28.0, 40.0),
    }
}

fn arrange_down(part: &Part, boxes: &mut [Rect]) -> (f32, f32) {
    let widest = part.children.iter().map(|child| boxes[*child].width).fold(0.0, f32::max);
    let (width, top, bottom) = match part.kind {
        // The label sits to the left of the edge that comes in.
        Kind::Group => {
            (widest.max(2.0 * text_width(&part.label)).max(150.0) + 2.0 * PADDING, GAP, PADDING)
        }
        Kind::Loop | Kind::Retry => (widest.max(150.0) + 2.0 * LANE, 0.0, 0.0),
        _ => (widest, 0.0, 0.0),
    };
    let mut y = top;
    for &child in &part.children {
        boxes[child].x = (width - boxes[child].width) / 2.0;
        boxes[child].y = y;
        y += boxes[child].height + GAP;
    }
    (width, y - GAP + bottom)
}

fn route(edge: &Edge, boxes: &[Rect]) -> Vec<Point> {
    let (from, to) = (boxes[edge.from], boxes[edge.to]);
    let ((from_x, from_y), (to_x, to_y)) = (from.centre(), to.centre());
    let down = |bend| {
        let (start, end) = ((from_x, from.y + from.height), (to_x, to.y));
        let is_straight = (from_x - to_x).abs() < 0.5;
        if is_straight { vec![start, end] } else { vec![start, (from_x, bend), (to_x, bend), end] }
    };
    match edge.way {
        Way::Next => down(to.y - GAP / 2.0),
        Way::Branch(branch) => down(boxes[branch].y - SPREAD - GAP / 2.0),
        Way::Back(part) => {
            let lane = boxes[part].x + LANE / 3.0;
            vec![(from.x, from_y), (lane, from_y), (lane, to_y), (to.x, to_y)]
        }
        Way::Exit(part) => {
            let lane = boxes[part].x + boxes[part].width - LANE / 3.0;
            let (start, end) = (from.x + from.width, to.x + to.width);
            vec![(start, from_y), (lane, from_y), (lane, to_y), (end, to_y)]
        }
    }
}
