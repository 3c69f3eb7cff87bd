//! The bridge to CodeMirror in `web/js/editor.ts`, which counts UTF-16 units where Rust counts bytes.

use std::ops::Range;

use redexa_core::assist;
use redexa_core::diagnostic::{Diagnostic, Severity};
use redexa_core::source::Span;
use redexa_core::syntax::{self, TokenClass};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::Callback;

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    pub type Editor;

    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, host: Host) -> Editor;
    #[wasm_bindgen(method)]
    pub fn open(this: &Editor, text: &str);
    #[wasm_bindgen(method)]
    pub fn replace(this: &Editor, text: &str);
    #[wasm_bindgen(method)]
    fn diagnose(this: &Editor, diagnostics: JsValue);
    #[wasm_bindgen(method)]
    fn mark(this: &Editor, marks: JsValue);
    #[wasm_bindgen(method)]
    fn select(this: &Editor, range: JsValue);
}

/// A range of the editor's document, with whatever is said of it.
#[derive(Default, Serialize, Deserialize)]
struct Mark {
    from: u32,
    to: u32,
    #[serde(skip_deserializing)]
    class: &'static str,
    #[serde(skip_deserializing)]
    severity: Option<Severity>,
    #[serde(skip_deserializing)]
    message: String,
}

impl Editor {
    /// Underlines the findings.
    pub fn underline(&self, text: &str, diagnostics: &[Diagnostic]) {
        let offsets = Offsets::of(text);
        let finding = |Diagnostic { severity, span, message, hint, .. }: &Diagnostic| Mark {
            severity: Some(*severity),
            message: hint
                .as_ref()
                .map_or(message.clone(), |hint| format!("{message}\nhint: {hint}")),
            ..offsets.span(*span)
        };
        self.diagnose(to_js(&diagnostics.iter().map(finding).collect::<Vec<_>>()));
    }

    /// Lights the span of the step, and the span that is pointed at in another view.
    pub fn light(&self, text: &str, step: Option<Span>, pointed: Option<Span>) {
        let offsets = Offsets::of(text);
        let mark = |(class, span): (_, Option<Span>)| Some(Mark { class, ..offsets.span(span?) });
        let marks = [("step", step), ("pointed", pointed)].into_iter().filter_map(mark);
        self.mark(to_js(&marks.collect::<Vec<_>>()));
    }

    /// Selects a span, and takes the focus.
    pub fn go_to(&self, text: &str, span: Span) {
        self.select(to_js(&Offsets::of(text).span(span)));
    }
}

/// What the editor asks of the page, and tells it.
#[wasm_bindgen]
pub struct Host {
    #[wasm_bindgen(skip)]
    pub on_edit: Callback<String>,
    #[wasm_bindgen(skip)]
    pub on_breakpoints: Callback<Vec<Range<u32>>>,
}

#[wasm_bindgen]
impl Host {
    pub fn edited(&self, text: String) {
        self.on_edit.emit(text);
    }

    pub fn breakpoints(&self, text: &str, lines: JsValue) {
        let offsets = Offsets::of(text);
        let lines: Vec<Mark> = serde_wasm_bindgen::from_value(lines).unwrap_or_default();
        let bytes = |line: &Mark| offsets.byte(line.from)..offsets.byte(line.to);
        self.on_breakpoints.emit(lines.iter().map(bytes).collect());
    }

    pub fn tokens(&self, text: &str) -> JsValue {
        let offsets = Offsets::of(text);
        let marks = syntax::tokens(text).into_iter().filter_map(|(range, class)| {
            let class = match class {
                TokenClass::Comment => "comment",
                TokenClass::Keyword => "keyword",
                TokenClass::Definition => "definition",
                TokenClass::Type => "type",
                TokenClass::Number => "number",
                TokenClass::String => "string",
                _ => return None,
            };
            Some(Mark { class, ..offsets.range(range) })
        });
        to_js(&marks.collect::<Vec<_>>())
    }

    pub fn hover(&self, text: &str, at: u32) -> JsValue {
        let offsets = Offsets::of(text);
        let mention = assist::mention(text, offsets.byte(at));
        to_js(&mention.map(|it| Mark { message: it.ty.to_string(), ..offsets.span(it.span) }))
    }

    pub fn complete(&self, text: &str, at: u32) -> JsValue {
        to_js(&assist::completions(text, Offsets::of(text).byte(at)))
    }

    pub fn definition(&self, text: &str, at: u32) -> JsValue {
        let offsets = Offsets::of(text);
        let mention = assist::mention(text, offsets.byte(at));
        to_js(&mention.and_then(|it| it.definition).map(|span| offsets.span(span)))
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_throw()
}

/// The end of each character that is not ASCII, in bytes and in UTF-16 units.
struct Offsets(Vec<(u32, u32)>);

impl Offsets {
    fn of(text: &str) -> Offsets {
        let mut excess = 0;
        let ends = text.char_indices().filter(|(_, c)| !c.is_ascii()).map(|(start, c)| {
            let end = start + c.len_utf8();
            excess += c.len_utf8() - c.len_utf16();
            (end as u32, (end - excess) as u32)
        });
        Offsets([(0, 0)].into_iter().chain(ends).collect())
    }

    fn unit(&self, byte: u32) -> u32 {
        let (bytes, units) = self.0[self.0.partition_point(|end| end.0 <= byte) - 1];
        units + (byte - bytes)
    }

    fn byte(&self, unit: u32) -> u32 {
        let (bytes, units) = self.0[self.0.partition_point(|end| end.1 <= unit) - 1];
        bytes + (unit - units)
    }

    fn span(&self, span: Span) -> Mark {
        Mark { from: self.unit(span.start), to: self.unit(span.end), ..Mark::default() }
    }

    fn range(&self, range: Range<usize>) -> Mark {
        self.span(Span { file: 0, start: range.start as u32, end: range.end as u32 })
    }
}
