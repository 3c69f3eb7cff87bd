//! Findings as text for a terminal, with the source lines that they point at.

use alloc::format;
use alloc::string::{String, ToString};

use super::{Diagnostic, Locator, Severity};
use crate::source::{Sources, Span};

/// How many characters of a long line are shown before the place, and in all.
const LEAD: usize = 60;
const WIDTH: usize = 140;

/// Writes out findings with a blank line between them. `color` adds ANSI colours.
pub fn render(sources: &Sources, diagnostics: &[Diagnostic], color: bool) -> String {
    let mut page = Page { locator: Locator::new(sources), color, text: String::new() };
    for diagnostic in diagnostics {
        page.diagnostic(diagnostic);
    }
    page.text.pop();
    page.text
}

/// Text that can't move a terminal's cursor, change its colours or reorder a line: control
/// characters, but for line feeds and tabs, are shown as escapes.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) && !matches!(c, '\n' | '\t') {
            safe.extend(c.escape_unicode());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// The same JSON, with escapes for the unprintable characters that JSON leaves as they are.
pub(crate) fn printable_json(json: &str) -> String {
    let escape = |c| if is_unprintable(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    if json.contains(is_unprintable) { json.chars().map(escape).collect() } else { json.into() }
}

/// Whether a character controls the layout of text in place of being part of it, or is one that XML
/// can't hold.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Printable text with no line break.
pub(crate) fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "    ")
}

/// Roughly the cells that a terminal gives to a text: East Asian characters and emoji take two.
fn cells(text: &str) -> usize {
    let width = |c| match c {
        '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' => 0,
        '\u{1100}'..='\u{115f}' | '\u{2e80}'..='\u{a4cf}' | '\u{ac00}'..='\u{d7a3}' => 2,
        '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff60}' | '\u{1f300}'..='\u{3fffd}' => 2,
        _ => 1,
    };
    text.chars().map(width).sum()
}

fn split_chars(text: &str, count: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(count).map_or(text.len(), |(at, _)| at))
}

struct Page<'a> {
    locator: Locator<'a>,
    color: bool,
    text: String,
}

impl Page<'_> {
    fn paint(&self, style: &str, text: &str) -> String {
        if self.color { format!("\x1b[{style}m{text}\x1b[0m") } else { text.into() }
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let (severity, style) = match diagnostic.severity {
            Severity::Error => ("error", "1;31"),
            Severity::Warning => ("warning", "1;33"),
            Severity::Info => ("info", "1;36"),
        };
        let title = self.paint(style, &format!("{severity}[{}]", diagnostic.code));
        self.text += &format!("{title}: {}\n", self.paint("1", &one_line(&diagnostic.message)));
        let spans = diagnostic.related.iter().map(|(span, _)| *span).chain([diagnostic.span]);
        let last_line = spans.map(|span| self.locator.place(span).line).max().unwrap_or(1);
        let gutter = " ".repeat(last_line.to_string().len());
        let mut shown = None;
        self.excerpt(diagnostic.span, &mut shown, &gutter, (style, "^"), "");
        for (span, message) in &diagnostic.related {
            self.excerpt(*span, &mut shown, &gutter, ("36", "-"), message);
        }
        if let Some(hint) = &diagnostic.hint {
            self.text += &format!("{gutter} {} {}\n", self.paint("1;32", "hint:"), one_line(hint));
        }
        self.text.push('\n');
    }

    /// Shows a span's first line and marks the span. `shown` is the file and line last shown.
    fn excerpt(
        &mut self,
        span: Span,
        shown: &mut Option<(u32, u32)>,
        gutter: &str,
        (style, mark): (&str, &str),
        label: &str,
    ) {
        let place = self.locator.place(span);
        let above = *shown;
        if above.is_none_or(|(file, _)| file != span.file) {
            let (corner, file) = (self.paint("2", "┌─"), one_line(&place.file));
            self.text += &format!("{gutter} {corner} {file}:{}:{}\n", place.line, place.column);
        }
        let column = place.column as usize - 1;
        let skipped = if column > WIDTH - 20 { column - LEAD } else { 0 };
        let (_, line) = split_chars(self.locator.line(span.file, place.line), skipped);
        let (line, cut) = split_chars(line, WIDTH);
        let (before, rest) = split_chars(line, column - skipped);
        let marked = match place.end_line == place.line {
            true => split_chars(rest, (place.end_column - place.column) as usize).0,
            false => rest,
        };
        let before = if skipped > 0 { "…" } else { "" }.to_string() + &one_line(before);
        let line = format!("{before}{}{}", one_line(rest), if cut.is_empty() { "" } else { "…" });
        let number = self.paint("2", &format!("{:>1$} │", place.line, gutter.len()));
        let marks = format!("{} {}", mark.repeat(cells(&one_line(marked)).max(1)), one_line(label));
        let (bar, marks) = (self.paint("2", "│"), self.paint(style, marks.trim_end()));
        // A line that was cut can't serve for another place.
        *shown = Some((span.file, if skipped > 0 { 0 } else { place.line }));
        if skipped > 0 || above != *shown {
            self.text += format!("{number} {line}").trim_end();
            self.text.push('\n');
        }
        self.text += &format!("{gutter} {bar} {}{marks}\n", " ".repeat(cells(&before)));
    }
}
