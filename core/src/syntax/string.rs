//! The text inside quotes: escapes, and the indentation of triple-quoted strings.

use alloc::string::String;
use core::ops::Range;

const NEWLINE: [char; 2] = ['\n', '\r'];
const BLANK: [char; 2] = [' ', '\t'];

/// The source text between a string's quotes and holes.
pub(super) struct Run<'a> {
    /// Its offset in the file.
    pub start: usize,
    pub text: &'a str,
}

fn strip_newline(text: &str) -> Option<&str> {
    text.strip_prefix("\r\n").or_else(|| text.strip_prefix(NEWLINE))
}

fn margin(line: &str) -> usize {
    line.len() - line.trim_start_matches(BLANK).len()
}

/// The indentation that the lines of a triple-quoted string share. The line of the closing quotes
/// counts, so it can keep some of it.
fn indentation<'a>(runs: impl Iterator<Item = &'a str>) -> usize {
    let lines = runs.flat_map(|run| run.match_indices(NEWLINE).map(|(at, _)| &run[at + 1..]));
    lines.filter(|line| !line[margin(line)..].starts_with(NEWLINE)).map(margin).min().unwrap_or(0)
}

/// The lines of a whole triple-quoted string as written, less their shared indentation.
pub(super) fn dedented_lines(written: &str) -> impl Iterator<Item = &str> {
    let indent = indentation([written].into_iter());
    let lines = written.split("\r\n").flat_map(|lines| lines.split(NEWLINE));
    lines.map(move |line| &line[margin(line).min(indent)..])
}

/// Drops a blank first and last line from a triple-quoted string, and gives its indentation.
pub(super) fn dedent(runs: &mut [Run<'_>]) -> usize {
    let indent = indentation(runs.iter().map(|run| run.text));
    let mut opens_line = false;
    if let Some(first) = runs.first_mut()
        && let Some(rest) = strip_newline(first.text.trim_start_matches(BLANK))
    {
        opens_line = true;
        let rest = &rest[margin(rest).min(indent)..];
        *first = Run { start: first.start + first.text.len() - rest.len(), text: rest };
    }
    let alone = opens_line && runs.len() == 1;
    if let Some(last) = runs.last_mut() {
        let body = last.text.trim_end_matches(BLANK);
        let body = body.strip_suffix("\r\n").or_else(|| body.strip_suffix(NEWLINE));
        last.text = body.unwrap_or(if alone && margin(last.text) == last.text.len() {
            ""
        } else {
            last.text
        });
    }
    indent
}

/// Resolves escapes, and takes `indent` blanks from each new line. It fails with a bad escape's place.
pub(super) fn decode(run: &Run<'_>, indent: usize) -> Result<String, Range<usize>> {
    let mut text = String::with_capacity(run.text.len());
    let mut rest = run.text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'\\' | b'\n' | b'\r')) {
        text.push_str(&rest[..at]);
        let after = &rest[at + 1..];
        rest = if let Some(line) = strip_newline(&rest[at..]) {
            text.push('\n');
            &line[margin(line).min(indent)..]
        } else if let Some(line) = strip_newline(after).or(after.is_empty().then_some("")) {
            // A backslash at the end of a line joins it to the next.
            &line[margin(line).min(indent)..]
        } else if let Some((escaped, rest)) = escape(after) {
            text.push(escaped);
            rest
        } else {
            let start = run.start + run.text.len() - after.len();
            return Err(start - 1..start + after.chars().next().map_or(0, char::len_utf8));
        };
    }
    text.push_str(rest);
    Ok(text)
}

/// What the escape after a backslash stands for, and the text after it. `\b` is left out: in a
/// regular expression it would silently become a backspace.
fn escape(text: &str) -> Option<(char, &str)> {
    let (first, rest) = text.split_at_checked(1)?;
    let escaped = match first {
        "n" => '\n',
        "r" => '\r',
        "t" => '\t',
        "\\" | "\"" | "{" | "}" | "/" | "'" => first.chars().next()?,
        "u" => return unicode_escape(rest),
        _ => return None,
    };
    Some((escaped, rest))
}

fn unicode_escape(text: &str) -> Option<(char, &str)> {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok();
    if let Some(braced) = text.strip_prefix('{') {
        let (digits, rest) = braced.split_once('}')?;
        return Some((char::from_u32(hex(digits)?)?, rest));
    }
    let (digits, rest) = text.split_at_checked(4)?;
    let high = hex(digits)?;
    if let Some(escaped) = char::from_u32(high) {
        return Some((escaped, rest));
    }
    let (digits, rest) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
    Some((char::decode_utf16([high as u16, hex(digits)? as u16]).next()?.ok()?, rest))
}
