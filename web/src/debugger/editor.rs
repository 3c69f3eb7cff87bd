//! The bridge to CodeMirror in `web/js/editor.ts`, which counts UTF-16 units where Rust counts bytes.

use redexa_core::diagnostic::{Diagnostic, Severity};
use redexa_core::run::Error;
use redexa_core::source::{File, Span};
use redexa_core::syntax::{self, TokenClass};
use redexa_core::{Checked, assist};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlInputElement};
use yew::Callback;

use super::Message;
use super::control::Command;
use super::source::Change;

/// The most findings that are underlined.
const UNDERLINED: usize = 1000;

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
    fn diagnose(this: &Editor, diagnostics: JsValue, is_config: bool);
    #[wasm_bindgen(method)]
    fn mark(this: &Editor, marks: JsValue);
    #[wasm_bindgen(method)]
    fn select(this: &Editor, range: JsValue);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);

    /// Hands the files of a picker to the editor's host, as if they had been dropped.
    #[wasm_bindgen(js_name = openPicked)]
    pub fn open_picked(picker: &HtmlInputElement);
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
    /// Underlines the findings in one of the files, which is the one on show.
    pub fn underline(&self, checked: &Checked, file: usize) {
        let offsets = Offsets::of(checked.sources.files.get(file).map_or("", |it| &it.text));
        let diagnostics = checked.diagnostics.iter().filter(|it| it.span.file as usize == file);
        let finding = |Diagnostic { severity, span, message, hint, .. }: &Diagnostic| Mark {
            severity: Some(*severity),
            message: hint
                .as_ref()
                .map_or(message.clone(), |hint| format!("{message}\nhint: {hint}")),
            ..offsets.span(*span)
        };
        let marks: Vec<_> = diagnostics.take(UNDERLINED).map(finding).collect();
        self.diagnose(to_js(&marks), checked.format != "redexa");
    }

    /// Lights the span of the step, and the span that is pointed at in another view, where they
    /// lie in the file on show.
    pub fn light(&self, text: &str, file: usize, step: Option<Span>, pointed: Option<Span>) {
        let offsets = Offsets::of(text);
        let mark = |(class, span): (_, Option<Span>)| {
            Some(Mark { class, ..offsets.span(span.filter(|it| it.file as usize == file)?) })
        };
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
pub struct Host(#[wasm_bindgen(skip)] pub Callback<Message>);

#[wasm_bindgen]
impl Host {
    pub fn edited(&self, text: String) {
        self.0.emit(Change::Text(text).into());
    }

    /// Takes the place that the pointer or the caret has come to.
    pub fn pointed(&self, text: &str, at: Option<u32>) {
        self.0.emit(Command::PointAt(at.map(|at| Offsets::of(text).byte(at))).into());
    }

    pub fn format(&self) {
        self.0.emit(Change::Format.into());
    }

    /// Takes the files that were dropped, pasted or picked.
    pub fn opened(&self, names: Vec<String>, texts: Vec<String>) {
        let file = |(name, text): (String, String)| File { name: name.into(), text: text.into() };
        self.0.emit(Change::Files(names.into_iter().zip(texts).map(file).collect()).into());
    }

    /// Takes the reason why they could not be read.
    pub fn refused(&self, reason: String) {
        self.0.emit(Message::Refuse(Error::new("invalid_file", reason)));
    }

    pub fn breakpoints(&self, text: &str, lines: JsValue) {
        let offsets = Offsets::of(text);
        let lines: Vec<Mark> = serde_wasm_bindgen::from_value(lines).unwrap_or_default();
        let bytes = |line: &Mark| offsets.byte(line.from)..offsets.byte(line.to);
        self.0.emit(Command::Lines(lines.iter().map(bytes).collect()).into());
    }

    /// The start, end and class of each coloured token. A class is an index into `CLASSES` there.
    pub fn tokens(&self, text: &str) -> Vec<u32> {
        use TokenClass::{Comment, Definition, Keyword, Number, String, Type};
        let offsets = Offsets::of(text);
        let marks = syntax::tokens(text).into_iter().filter_map(|(range, class)| {
            let classes = [Comment, Keyword, Definition, Type, Number, String];
            let class = classes.iter().position(|it| *it == class)? as u32;
            Some([offsets.unit(range.start as u32), offsets.unit(range.end as u32), class])
        });
        marks.flatten().collect()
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
}
