//! Byte spans as lines and columns.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell};

use ecow::EcoString;
use serde::Serialize;

use super::{Diagnostic, Severity};
use crate::source::{Sources, Span};

/// A stretch of a file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    /// The file's name.
    pub file: EcoString,
    /// The line of the first character.
    pub line: u32,
    /// The column of the first character.
    pub column: u32,
    /// The line of the end.
    pub end_line: u32,
    /// The column just after the last character.
    pub end_column: u32,
}

/// A finding as users get it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Located {
    /// A stable code, such as `E012`.
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// Other places that explain it, in reading order.
    pub related: Vec<Related>,
}

/// Another place that explains a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Related {
    /// What happens there.
    pub message: String,
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
}

/// Gives each finding its file, line and column.
pub fn locate(sources: &Sources, diagnostics: &[Diagnostic]) -> Vec<Located> {
    let locator = Locator::new(sources);
    let related = |(span, message): &(Span, String)| Related {
        message: message.clone(),
        place: locator.place(*span),
    };
    let located = diagnostics.iter().map(|diagnostic| Located {
        code: diagnostic.code,
        severity: diagnostic.severity,
        message: diagnostic.message.clone(),
        hint: diagnostic.hint.clone(),
        place: locator.place(diagnostic.span),
        related: diagnostic.related.iter().map(related).collect(),
    });
    located.collect()
}

/// Finds the places of many spans, reading each file once.
pub struct Locator<'a> {
    sources: &'a Sources,
    line_starts: Vec<OnceCell<Vec<usize>>>,
    /// The latest file, offset and column, so that a long line is not counted again and again.
    latest: Cell<(u32, usize, usize)>,
}

impl<'a> Locator<'a> {
    /// A locator for spans in these files.
    pub fn new(sources: &'a Sources) -> Self {
        let line_starts = sources.files.iter().map(|_| OnceCell::new()).collect();
        Locator { sources, line_starts, latest: Cell::new((u32::MAX, 0, 0)) }
    }

    /// Where a span lies. One that lies outside its file is moved to the file's end.
    pub fn place(&self, span: Span) -> Place {
        let file = self.sources.files.get(span.file as usize).map(|file| file.name.clone());
        let (line, column) = self.position(span.file, span.start);
        let (end_line, end_column) = self.position(span.file, span.end.max(span.start));
        Place { file: file.unwrap_or_default(), line, column, end_line, end_column }
    }

    /// The text of a line, without its ending.
    pub(super) fn line(&self, file: u32, line: u32) -> &'a str {
        let (text, starts) = self.lines(file);
        let end = starts.get(line as usize).map_or(text.len(), |end| *end);
        text[starts[line as usize - 1]..end].trim_end_matches(['\n', '\r'])
    }

    fn lines(&self, file: u32) -> (&'a str, &[usize]) {
        let Some(source) = self.sources.files.get(file as usize) else { return ("", &[0]) };
        let text = source.text.as_str();
        let starts = self.line_starts[file as usize].get_or_init(|| {
            let first = text.len() - text.trim_start_matches('\u{feff}').len();
            let bytes = text.as_bytes();
            let ends_line = |at: &usize| match bytes[*at] {
                b'\r' => bytes.get(at + 1) != Some(&b'\n'),
                byte => byte == b'\n',
            };
            [first].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
        });
        (text, starts)
    }

    fn position(&self, file: u32, offset: u32) -> (u32, u32) {
        let (text, starts) = self.lines(file);
        let offset = text.floor_char_boundary(offset as usize).max(starts[0]);
        let line = starts.partition_point(|start| *start <= offset);
        let (from, before) = match self.latest.get() {
            (latest, from, before)
                if latest == file && (starts[line - 1]..=offset).contains(&from) =>
            {
                (from, before)
            }
            _ => (starts[line - 1], 0),
        };
        let before = before + text[from..offset].chars().count();
        self.latest.set((file, offset, before));
        (line as u32, before as u32 + 1)
    }
}
