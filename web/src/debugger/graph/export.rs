//! The picture as a file of its own.

use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

use super::draw::Picture;

/// The page's own styles use colour functions that drawing programs don't read.
const STYLE: &str = include_str!("../../../../static/graph-export.css");

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = XMLSerializer)]
    type Serializer;

    #[wasm_bindgen(constructor, js_class = XMLSerializer)]
    fn new() -> Serializer;
    #[wasm_bindgen(method, js_class = XMLSerializer, js_name = serializeToString)]
    fn write(this: &Serializer, node: &Node) -> String;
}

/// What is drawn on the canvas, with its folds and the run so far. The browser's serialiser
/// escapes the labels, so they stay text.
pub fn svg(canvas: &Element, picture: &Picture) -> Option<String> {
    let (bands, serializer) = (canvas.query_selector_all(".band > g").ok()?, Serializer::new());
    let bands = (0..bands.length()).filter_map(|index| bands.item(index));
    let drawn = bands.map(|band| serializer.write(&band)).collect::<Vec<_>>().join("\n");
    // XML has no way to write these two, and labels are already free of control characters.
    let drawn = drawn.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let ((width, height), view_box) = (picture.size(), picture.view_box());
    Some(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{view_box}\" width=\"{width}\" \
         height=\"{height}\">\n<style>\n{STYLE}</style>\n{drawn}\n</svg>\n"
    ))
}
