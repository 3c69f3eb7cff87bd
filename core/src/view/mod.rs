//! A program as a picture: its graph, a layout of it, and the way that a run takes through it.
//!
//! The graph is derived from the terms that the machine runs, so the two can't disagree.

mod build;
mod declarations;
mod fold;
mod graph;
mod known;
mod label;
mod layout;
mod monitor;
mod text;
mod trail;
mod typing;

pub use declarations::declarations;
pub use fold::Folding;
pub use graph::{Edge, Graph, Kind, Part, Way};
pub use layout::{Layout, Point, Rect};
pub use monitor::{Automaton, Monitors};
pub use trail::Trail;
pub use typing::Typing;
