//! Lints: findings about programs that may run, but probably not as their author meant.
//!
//! Rules about the program are in `program`, once for every format. Rules about what only a config
//! shows, such as a misspelt key, are reported by its importer through [`finding`].

mod program;
mod rules;
mod sarif;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;
pub use rules::{RULES, Rule};
pub use sarif::{Reported, sarif};

use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{Sources, Span};
use crate::syntax::ast::Module;

/// A finding of a rule, with the rule's severity and hint.
pub(crate) fn finding(code: &'static str, span: Span, message: impl Into<String>) -> Diagnostic {
    let rule = RULES.iter().find(|rule| rule.code == code);
    let severity = rule.map_or(Severity::Warning, |rule| rule.severity);
    Diagnostic {
        hint: rule.and_then(|rule| rule.hint).map(Into::into),
        ..Diagnostic::new(severity, code, span, message)
    }
}

/// Adds a module's lints to `findings`, and leaves one finding for each cause, in reading order.
///
/// A warning or a note is dropped if its code is in `allowed`, or its file has a comment line such as
/// `# redexa: allow L010, L030`.
pub(crate) fn review(
    sources: &Sources,
    module: &Module,
    is_config: bool,
    allowed: &[String],
    findings: &mut Vec<Diagnostic>,
) {
    findings.extend(program::lints(module, is_config));
    if findings.is_empty() {
        return;
    }
    // These say more about an endless loop than the checker's warning on its `infinity`.
    let endless: HashSet<Span> = findings
        .iter()
        .filter(|found| ["L004a", "L021"].contains(&found.code))
        .map(|found| found.span)
        .collect();
    let silenced: Vec<HashSet<&str>> =
        sources.files.iter().map(|file| silenced(&file.text).collect()).collect();
    let mut seen = HashSet::new();
    findings.retain(|found| {
        let is_silenced = allowed.iter().any(|code| code == found.code)
            || silenced
                .get(found.span.file as usize)
                .is_some_and(|codes| codes.contains(found.code));
        let is_covered = found.code == UNBOUNDED && endless.contains(&found.span)
            || found.code == OVER_LIMIT && is_config && found.span == Span::default();
        (found.severity == Severity::Error || !is_silenced && !is_covered)
            && seen.insert((found.code, found.span, found.message.clone()))
    });
    if let Some(count @ 1..) = findings.len().checked_sub(MAX_FINDINGS) {
        let is_error = |found: &Diagnostic| found.severity == Severity::Error;
        let (errors, others): (Vec<_>, Vec<_>) = findings.drain(..).partition(is_error);
        findings.extend(errors.into_iter().chain(others).take(MAX_FINDINGS));
        let message = format!("{count} more findings are left out");
        findings.push(Diagnostic::new(Severity::Info, "W001", Span::default(), message));
    }
    crate::order::sort_by_key(findings, |found| (found.span.file, found.span.start));
}

/// How many findings are reported. Errors come before the rest.
const MAX_FINDINGS: usize = 1000;

/// The checker's warning about `infinity`.
const UNBOUNDED: &str = "W100";

/// The warning that a run may reach a limit, which says nothing new of a framework's own limit.
const OVER_LIMIT: &str = "W200";

fn silenced(text: &str) -> impl Iterator<Item = &str> {
    let comments = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim_start)
        .filter_map(|line| line.strip_prefix('#').or(line.strip_prefix("//")));
    comments
        .filter_map(|comment| comment.trim_start().strip_prefix("redexa: allow "))
        .flat_map(|codes| codes.split([',', ' ', '\t']))
}
