//! A derivation as text, LaTeX or SVG, with each redex marked.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Deserialize;

use super::derivation::Derivation;
use super::layout::{Layout, Shape};
use super::print::Notation;
use super::redex::{Redex, Rule};
use crate::diagnostic::{is_unprintable, printable};

/// The forms that a derivation is exported in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// One term a line.
    Text,
    /// An `align*` environment, which needs only the `amsmath` package.
    Latex,
    /// A picture that stands alone.
    Svg,
}

/// A line of a page holds far fewer nodes than this; the rest become `…`.
const NODES: usize = 5000;

/// A term, the rule that led to it, and the redex that is rewritten next.
struct Line {
    rule: Option<Rule>,
    layout: Layout,
    redex: Option<Redex>,
}

impl Line {
    /// The pieces before, in and after the redex.
    fn parts(&self) -> [&[(String, usize)]; 3] {
        let pieces = &self.layout.pieces[..];
        let inside = |(_, node): &(String, usize)| {
            self.redex.is_some_and(|redex| self.layout.within(redex.position, *node))
        };
        let start = pieces.iter().position(inside).unwrap_or(0);
        let end = pieces.iter().rposition(inside).map_or(0, |last| last + 1);
        [&pieces[..start], &pieces[start..end], &pieces[end..]]
    }

    /// The relation to the line before, three characters wide.
    fn arrow(&self) -> String {
        match self.rule {
            None => "   ".into(),
            Some(rule) => format!("{}{} ", if rule.reduces() { '→' } else { '=' }, rule.letter()),
        }
    }
}

fn joined(pieces: &[(String, usize)]) -> String {
    pieces.iter().map(|(text, _)| text.as_str()).collect()
}

impl Derivation {
    /// Writes out every step taken.
    pub fn export(&self, format: Format, notation: Notation) -> String {
        let steps = self.steps();
        let lines = (0..=steps.len()).map(|index| Line {
            rule: steps[..index].last().map(|step| step.redex.rule),
            layout: self.term(index).layout(notation, NODES),
            redex: steps.get(index).map(|step| step.redex),
        });
        match format {
            Format::Text => lines.map(|line| line.arrow() + &line.layout.text() + "\n").collect(),
            Format::Latex => {
                let rows: Vec<String> = lines.map(|line| latex_row(&line)).collect();
                format!("\\begin{{align*}}\n{}\n\\end{{align*}}\n", rows.join(" \\\\\n"))
            }
            Format::Svg => svg(lines),
        }
    }
}

fn latex_row(line: &Line) -> String {
    let relation = match line.rule {
        None => "",
        Some(Rule::Alpha) => "=_\\alpha\\; ",
        Some(Rule::Beta) => "\\to_\\beta\\; ",
        Some(Rule::Eta) => "\\to_\\eta\\; ",
        Some(Rule::Unfold) => "=_\\delta\\; ",
    };
    let [before, redex, after] = line.parts().map(|pieces| -> String {
        pieces.iter().map(|(text, node)| latex_piece(text, &line.layout, *node)).collect()
    });
    let redex = if redex.is_empty() { redex } else { format!("\\underline{{{redex}}}") };
    format!("  {relation}& {before}{redex}{after}")
}

fn latex_piece(text: &str, layout: &Layout, node: usize) -> String {
    match (text, layout.nodes[node].shape) {
        ("(" | ")", _) => text.into(),
        (" ", Shape::Lambda) => "\\,".into(),
        (" ", _) => "\\;".into(),
        (_, Shape::Lambda) => {
            let lambda = if text.starts_with('λ') { "\\lambda " } else { "" };
            let name = text.trim_start_matches('λ').trim_end_matches('.');
            let dot = if text.ends_with('.') { "." } else { "" };
            format!("{lambda}{}{dot}", latex_name(name, "mathit"))
        }
        (_, Shape::Defined(_)) => latex_name(text, "mathsf"),
        _ => latex_name(text, "mathit"),
    }
}

fn latex_name(name: &str, font: &str) -> String {
    let stem = name.trim_end_matches('\'');
    let primes = &name[stem.len()..];
    let letter = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    let symbol = match letter {
        "" => return name.into(),
        _ if let Some(symbol) = letter.parse().ok().and_then(latex_symbol) => symbol + " ",
        _ if letter.len() == 1 && letter != "_" && font == "mathit" => letter.into(),
        _ if letter.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            format!("\\{font}{{{letter}}}")
        }
        _ => format!("\\text{{{}}}", letter.chars().map(latex_char).collect::<String>()),
    };
    match &stem[letter.len()..] {
        "" => format!("{symbol}{primes}"),
        digits => format!("{symbol}_{{{digits}}}{primes}"),
    }
}

fn latex_char(c: char) -> String {
    match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '^' | '~' => format!("\\{c}{{}}"),
        '\\' => "\\textbackslash{}".into(),
        _ if let Some(symbol) = latex_symbol(c) => format!("${symbol}$"),
        _ if is_unprintable(c) => format!("U+{:04X}", c as u32),
        _ => c.into(),
    }
}

/// A character that pdfLaTeX sets only as mathematics.
fn latex_symbol(c: char) -> Option<String> {
    // In Unicode's order, which has a gap among the capitals.
    const CAPITALS: &str =
        "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega";
    const SMALL: &str = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu \
        xi o pi rho varsigma sigma tau upsilon varphi chi psi omega";
    let after = |first: char| c as usize - first as usize;
    let name = match c {
        'Α'..='Ω' => CAPITALS.split(' ').nth(after('Α'))?,
        'α'..='ω' => SMALL.split(' ').nth(after('α'))?,
        '₀'..='₉' => return Some(format!("{{}}_{}", after('₀'))),
        '…' => "ldots",
        '⌜' => "lceil",
        '⌝' => "rceil",
        _ => return None,
    };
    Some(if name.len() == 1 { name.into() } else { format!("\\{name}") })
}

fn svg(lines: impl Iterator<Item = Line>) -> String {
    // A monospaced letter is 0.6 em wide. `textLength` holds other fonts to that.
    const LETTER: usize = 12;
    const LINE: usize = 34;
    let width = |text: &str| text.chars().count() * LETTER;
    let (mut body, mut right, mut top) = (String::new(), 0, LETTER);
    for line in lines {
        let [before, redex, after] = line.parts().map(joined);
        let mut left = LETTER;
        let arrow = line.arrow();
        let spans =
            [(&arrow, "#6b7280"), (&before, "#111827"), (&redex, "#9a3412"), (&after, "#111827")];
        for (index, (text, colour)) in spans.into_iter().enumerate() {
            let length = width(text);
            if index == 2 && length > 0 {
                body += &format!(
                    r##"<rect x="{left}" y="{top}" width="{length}" height="28" rx="5" fill="#ffedd5"/>"##
                );
            }
            if !text.trim().is_empty() {
                let text =
                    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                let y = top + 21;
                body += &format!(
                    r#"<text x="{left}" y="{y}" textLength="{length}" fill="{colour}">{text}</text>"#
                );
            }
            left += length;
        }
        body.push('\n');
        (right, top) = (right.max(left + LETTER), top + LINE);
    }
    let height = top + LETTER / 2;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{right}\" height=\"{height}\" \
         viewBox=\"0 0 {right} {height}\" font-family=\"monospace\" font-size=\"20\" \
         xml:space=\"preserve\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}
