//! The effect folds: what escapes, what rows allow, what may be retried and what may overlap.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::arguments::Arguments;
use super::graph::{Behaviour, Behaviours, Kind};
use super::report::{Effects, Level};
use super::resolve::Resolved;
use super::set::Requests;
use crate::diagnostic::{Diagnostic, Severity};
use crate::policy::{Pattern, Truth};
use crate::program::{Action, ActionId, ActionKind, Fork, Program, Term};
use crate::syntax::ast::ToolClass;
use crate::value::Text;

impl Level {
    pub(super) fn of(action: &Action) -> Level {
        match action.kind {
            ActionKind::Model(_) => Level::Llm,
            ActionKind::Tool(_) | ActionKind::Approve => Level::Io,
            ActionKind::Read(_) | ActionKind::Write(_) => Level::State,
            ActionKind::Trust => Level::Pure,
        }
    }
}

pub(super) fn effects(program: &Program, requests: &Requests, notation: String) -> Effects {
    let escaping = || program.escaping.iter().map(|action| &program[*action]);
    let level = escaping().map(Level::of).max().unwrap_or_default();
    let reads_clock = |action: &Action| matches!(action.kind, ActionKind::Read(memory) if program[memory].ttl.is_some());
    Effects {
        notation,
        level,
        tags: distinct(escaping().flat_map(|action| &action.tags).map(|tag| &program[*tag].name)),
        escaping: distinct(escaping().map(|action| &action.name)),
        requested: distinct(requests.requested().iter().map(|action| &program[*action].name)),
        deterministic: level <= Level::State && !escaping().any(reads_clock),
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a Text>) -> Vec<Text> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).cloned().collect()
}

/// Reports each action that escapes a row which does not declare it.
pub(super) fn check_rows(
    program: &Program,
    written: &Behaviours,
    resolved: &Resolved,
    arguments: &Arguments,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for node in &written.nodes {
        let Kind::Row(row) = node.kind else { continue };
        let (patterns, span) = &written.rows[row as usize];
        let body = resolved.node(node.parts[0]);
        for id in resolved.requests(body).escaping() {
            let action = &program[id];
            let naming = || patterns.iter().filter(|pattern| pattern.names(action));
            if naming().any(Pattern::is_plain) {
                continue;
            }
            let is_declared = |site| {
                naming().any(|p| p.range(action, |path| arguments.part(site, path)).0 == Truth::Yes)
            };
            let Some(site) = resolved.sites(body, id).find(|site| !is_declared(*site)) else {
                continue;
            };
            let name = &action.name;
            let (message, hint) = match (naming().next(), action.tags.first()) {
                (Some(pattern), _) => (
                    format!(
                        "this `{name}` is not known to match the declared effect `{}`",
                        pattern.text
                    ),
                    format!(
                        "declare `{name}`, and have `allow({})` check the argument",
                        pattern.text
                    ),
                ),
                (None, tag) => {
                    let tag = tag.map(|tag| format!(" or `{}`", program[*tag].name));
                    (
                        format!("`{name}` is not among the declared effects"),
                        format!("add `{name}`{} to the row, or handle it", tag.unwrap_or_default()),
                    )
                }
            };
            let error = Diagnostic::error("E210", site.span, message).hint(hint);
            diagnostics.push(error.related(*span, "the effects are declared here"));
        }
    }
}

/// Reports each `Guard` whose next attempt could repeat an irreversible action.
pub(super) fn check_retries(
    program: &Program,
    resolved: &Resolved,
    imported: bool,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let (severity, code) =
        if imported { (Severity::Warning, "W211") } else { (Severity::Error, "E211") };
    let is_irreversible = |action: &ActionId| matches!(&program[*action].kind, ActionKind::Tool(tool) if tool.class == ToolClass::Irreversible);
    let mut irreversible = Requests::default();
    let all = (0..program.actions.len() as u32).map(ActionId);
    all.filter(is_irreversible).for_each(|action| irreversible.insert(action, false));
    let mut reported = HashSet::new();
    for (id, node) in resolved.graph.iter() {
        let Kind::Guard(1.., span) = node.kind else { continue };
        let requests = resolved.requests(id);
        let repeated = requests.meets(&irreversible).then(|| requests.escaping());
        let Some(action) = repeated.into_iter().flatten().find(is_irreversible) else { continue };
        if reported.insert(span) {
            let name = &program[action].name;
            let message = format!("this `Guard` could repeat `{name}`, which is irreversible");
            let hint = format!(
                "call `{name}` after the `Guard`, or declare it `idempotent` or `readonly`"
            );
            let mut diagnostic = Diagnostic::new(severity, code, span, message).hint(hint);
            if let Some(site) = resolved.sites(id, action).next() {
                diagnostic = diagnostic.related(site.span, format!("`{name}` is requested here"));
            }
            diagnostics.push(diagnostic);
        }
    }
}

/// What each fork's branches may request, over every context that the fork is used in.
pub(super) fn forks(program: &Program, resolved: &Resolved) -> Vec<Fork> {
    let mut forks = vec![Vec::<Requests>::new(); program.forks.len()];
    let mut sharing = vec![false; forks.len()];
    // By node, whether it names a top-level value that acts.
    let mut defines = Vec::with_capacity(resolved.graph.nodes.len());
    for (id, node) in resolved.graph.iter() {
        let definers = node.parts.iter().filter(|part| defines[part.index()]).count();
        let acts = || !resolved.requests(id).is_empty();
        defines.push(definers > 0 || matches!(node.kind, Kind::Once(_)) && acts());
        if let Kind::Par(fork) | Kind::Map(fork, _) = node.kind {
            sharing[fork.0 as usize] |= definers > usize::from(matches!(node.kind, Kind::Par(_)));
            let branches = &mut forks[fork.0 as usize];
            branches.resize(node.parts.len(), Requests::default());
            for (branch, part) in branches.iter_mut().zip(&node.parts) {
                branch.add(resolved.requests(*part));
            }
        }
    }
    let fork = |(branches, shares_values): (&Vec<_>, bool)| Fork {
        branches: branches.iter().map(Requests::requested).collect(),
        shares_values,
    };
    forks.iter().zip(sharing).map(fork).collect()
}

/// Lists what can reach the host inside each scope that limits money, in a run of `main`.
pub(super) fn list_spenders(program: &mut Program, resolved: &Resolved, main: Behaviour) {
    if program.scopes.iter().all(|scope| scope.limits.usd.is_none()) {
        return;
    }
    for node in resolved.graph.reachable(main, &|_| true) {
        let Kind::Scope(scope, _) = resolved.graph[node].kind else { continue };
        let scope = &mut program.scopes[scope.0 as usize];
        if scope.limits.usd.is_some() {
            scope.escaping.extend(resolved.requests(node).escaping());
        }
    }
}

/// Reports each top-level value that an arm's answer would become part of.
pub(super) fn check_interception(resolved: &Resolved, diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.extend(resolved.intercepted.iter().map(|span| {
        let message = "this value is worked out only once, so it would keep a handler's answer";
        Diagnostic::error("E212", *span, message)
            .hint("make it a `flow`, or bind it with `let … in` outside the `handle`")
    }));
}

/// Notes each fork whose branches can't all overlap.
pub(super) fn note_dependence(program: &Program, diagnostics: &mut Vec<Diagnostic>) {
    for (term, span) in &program.terms {
        let (Fork { branches, shares_values }, is_map) = match term {
            Term::Par(_, fork) => (&program[*fork], false),
            Term::Map { fork, max: 2.., .. } => (&program[*fork], true),
            _ => continue,
        };
        let what = if is_map { "items" } else { "branches" };
        if *shares_values {
            let message =
                format!("these {what} run in order, since they use a top-level value that acts");
            let hint = "bind the value with `let … in` first, and use that name";
            diagnostics.push(Diagnostic::new(Severity::Info, "W212", *span, message).hint(hint));
            continue;
        }
        let contended = match &branches[..] {
            [body] if is_map => program.contended(body, body),
            _ => program.contended_among(branches),
        };
        if let Some(resource) = contended {
            let message =
                format!("{what} that use `{resource}` run in order, since it is written to");
            let hint = "calls overlap when their tools are `readonly`, or touch different effects";
            diagnostics.push(Diagnostic::new(Severity::Info, "W212", *span, message).hint(hint));
        }
    }
}
