//! A verdict for each clause, and the diagnostics for those that don't hold.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::graph::{Behaviour, Kind, Label};
use super::paths::{Shift, Witness};
use super::report::{Policy, Verdict};
use super::resolve::copies;
use super::search::{Facts, Mode, Query, Search};
use super::set::Requests;
use crate::diagnostic::Diagnostic;
use crate::order;
use crate::policy::{Clause, Rule, cycles};
use crate::program::{ActionId, ScopeId};
use crate::source::Span;
use crate::value::Text;

/// A scope's body in one context: with some functions passed in, and under some handlers.
#[derive(Clone, Copy)]
struct Instance {
    body: Behaviour,
    horizon: Option<Label>,
}

pub(super) fn policies(
    facts: &Facts,
    strict: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Policy> {
    let program = facts.program;
    let instances = instances(facts);
    let mut policies = Vec::new();
    // Flows that keep the same spec share one search, so nesting them costs nothing more.
    let mut uses: Vec<(&Clause, usize)> = Vec::new();
    let mut specs = HashSet::new();
    for (id, scope) in (0..).map(ScopeId).zip(&program.scopes) {
        for (index, clause) in scope.clauses.iter().enumerate() {
            uses.push((clause, policies.len()));
            let is_built = !instances[id.0 as usize].is_empty();
            policies.push(Policy {
                clause: clause.text.clone(),
                verdict: if is_built { Verdict::Proved } else { Verdict::Residual },
                flow: scope.name.clone(),
                path: Vec::new(),
                place: (id, index),
                rule: clause.rule.clone(),
                span: clause.span,
            });
        }
        let spec: Vec<_> = scope.clauses.iter().map(|clause| clause.span).collect();
        if specs.insert(spec) {
            diagnostics.extend(cycles(program, &scope.clauses));
        }
    }
    let mut judge = Judge {
        facts,
        worst: [Mode::Possible, Mode::Written].map(|mode| Search::new(facts, mode)),
        witnesses: [Mode::Possible, Mode::Written].map(|mode| Search::new(facts, mode)),
        copies: copies(program),
        strict,
    };
    order::sort_by_key(&mut uses, |&(clause, _)| (clause.span, &clause.text));
    for users in uses.chunk_by(|(a, _), (b, _)| a.span == b.span && a.text == b.text) {
        let clause = users[0].0;
        let mut cases = Vec::new();
        for &(_, user) in users {
            cases.extend(instances[policies[user].place.0.0 as usize].iter().map(|it| (user, *it)));
        }
        for (user, (verdict, witness)) in judge.clause(&clause.rule, cases) {
            let policy = &mut policies[user];
            policy.verdict = verdict;
            let steps = witness.map(|witness| steps(facts, &witness)).unwrap_or_default();
            let is_cut = witness.is_some_and(|witness| witness.length > steps.len() as u64);
            if verdict == Verdict::Violated {
                policy.path = steps.iter().map(|step| program[step.0].name.clone()).collect();
                diagnostics.push(violation(facts, clause, &steps, is_cut));
            } else if strict {
                diagnostics.push(residue(facts, clause, &steps));
            }
        }
    }
    policies
}

/// Each scope's instances. One that still waits for a function counts only if it is never given one.
fn instances(facts: &Facts) -> Vec<Vec<Instance>> {
    let graph = &facts.resolved.graph;
    let mut instances = vec![Vec::new(); facts.program.scopes.len()];
    for node in &graph.nodes {
        if let Kind::Scope(scope, horizon) = node.kind {
            instances[scope.0 as usize].push(Instance { body: node.parts[0], horizon });
        }
    }
    for all in &mut instances {
        if all.iter().any(|instance| !graph[instance.body].open) {
            all.retain(|instance| !graph[instance.body].open);
        }
    }
    instances
}

struct Judge<'a> {
    facts: &'a Facts<'a>,
    /// By mode. Witnesses cost far more, so they are sought only for an error.
    worst: [Search<'a, Option<Shift>>; 2],
    witnesses: [Search<'a, Vec<Witness>>; 2],
    copies: HashMap<&'a Text, Vec<ActionId>>,
    strict: bool,
}

impl Judge<'_> {
    /// The findings for those of a clause's users where it is not proved.
    fn clause(
        &mut self,
        rule: &Rule,
        cases: Vec<(usize, Instance)>,
    ) -> Vec<(usize, (Verdict, Option<Witness>))> {
        let Facts { program, resolved, .. } = self.facts;
        let [mut used, mut charged, mut credits, mut handled_guards] = <[Requests; 4]>::default();
        cases.iter().for_each(|case| used.add(resolved.requests(case.1.body)));
        let concerned = match rule.names() {
            Some(names) => {
                let named = names.iter().filter_map(|name| self.copies.get(name)).flatten();
                named.copied().filter(|action| used.has(*action)).collect()
            }
            None => used.requested(),
        };
        for action in concerned {
            let step = rule.may(&program[action]);
            for handled in [false, true] {
                if step.charges {
                    charged.insert(action, handled);
                }
                if step.credits {
                    credits.insert(action, handled);
                }
            }
            if step.credits && matches!(rule, Rule::Before(..) | Rule::Approved(..)) {
                handled_guards.insert(action, true);
            }
        }
        let mut relevant = charged.clone();
        relevant.add(&credits);
        let mut passes = Vec::new();
        for (user, Instance { body, horizon }) in cases {
            let requests = resolved.requests(body);
            if requests.meets(&charged) || resolved.graph[body].open {
                passes.push(((horizon, false), user, body));
                passes.extend(requests.meets(&handled_guards).then_some((
                    (horizon, true),
                    user,
                    body,
                )));
            }
        }
        order::sort(&mut passes);
        let mut findings = Vec::new();
        for group in passes.chunk_by(|a, b| a.0 == b.0) {
            self.worst.iter_mut().for_each(Search::reset);
            self.witnesses.iter_mut().for_each(Search::reset);
            for &((horizon, unhandled_only), user, body) in group {
                let query =
                    Query { rule, relevant: &relevant, credits: &credits, horizon, unhandled_only };
                findings.extend(self.instance(query, body).map(|finding| (user, finding)));
            }
        }
        // Each user keeps its gravest finding, and of those the one with the shortest path.
        order::sort_by_key(&mut findings, |(user, (verdict, witness))| {
            (*user, core::cmp::Reverse(*verdict), witness.map(|witness| witness.length))
        });
        findings.dedup_by_key(|finding| finding.0);
        findings
    }

    fn instance(&mut self, query: Query, body: Behaviour) -> Option<(Verdict, Option<Witness>)> {
        let most = if let Rule::AtMost(most, _) = query.rule { i64::from(*most) } else { 0 };
        let breaks = |shift: &Shift| shift.end() > most;
        self.worst[Mode::Possible as usize].run(query, body).filter(breaks)?;
        let (verdict, mode) =
            match self.worst[Mode::Written as usize].run(query, body).filter(breaks) {
                Some(_) => (Verdict::Violated, Mode::Written),
                None if self.strict => (Verdict::Residual, Mode::Possible),
                None => return Some((Verdict::Residual, None)),
            };
        let paths = self.witnesses[mode as usize].run(query, body);
        Some((verdict, paths.into_iter().find(|path| breaks(&path.shift))))
    }
}

/// An action, where it is named, and whether an arm answers it.
type PathStep = (ActionId, Span, bool);

fn steps(facts: &Facts, witness: &Witness) -> Vec<PathStep> {
    let step = |request: Behaviour| match facts.resolved.graph[request].kind {
        Kind::Request { action, site, handled } => Some((action, site.span, handled)),
        _ => None,
    };
    witness.requests().filter_map(step).collect()
}

/// The last step that the clause holds to account.
fn culprit(facts: &Facts, clause: &Clause, steps: &[PathStep]) -> Option<usize> {
    steps.iter().rposition(|step| clause.rule.may(&facts.program[step.0]).charges)
}

fn violation(facts: &Facts, clause: &Clause, steps: &[PathStep], is_cut: bool) -> Diagnostic {
    let at = culprit(facts, clause, steps);
    let name = |step: &PathStep| {
        format!("`{}`{}", facts.program[step.0].name, if step.2 { " (handled)" } else { "" })
    };
    let subject = at.map_or("a request".into(), |at| name(&steps[at]));
    let (fault, hint): (String, String) = match &clause.rule {
        Rule::Allow(_) => {
            ("is not allowed".into(), "remove the request, or add it to `allow`".into())
        }
        Rule::Deny(_) => {
            ("is denied".into(), "remove the request; a handler does not hide it".into())
        }
        Rule::AtMost(..) => (
            "can be one request too many".into(),
            "each branch, round and retry counts: lower a bound, or raise the count".into(),
        ),
        Rule::Before(guard, _) => (
            format!("can happen before `{}` has succeeded", guard.text),
            format!("put `{}` before it on every path, and not in a parallel branch", guard.text),
        ),
        Rule::Approved(..) => (
            "can happen without an approval of its own".into(),
            "pass its argument through `approve(…)`; an approval is good for one request".into(),
        ),
        Rule::FollowedBy(_, sequel) => (
            format!("can be left without a later `{}`", sequel.text),
            format!("follow each one with its own `{}` on every path that returns", sequel.text),
        ),
    };
    let span = at.map_or(clause.span, |at| steps[at].1);
    let message = format!("{subject} {fault}, which breaks `{}`", clause.text);
    let mut diagnostic = Diagnostic::error("E204", span, message).hint(hint);
    if steps.len() > 1 {
        // A path that ends at the culprit needs no second mark there.
        let shown = steps.len() - usize::from(at == Some(steps.len() - 1));
        for (index, step) in steps[..shown].iter().enumerate() {
            let lead = match index {
                0 if is_cut => "after earlier requests comes",
                0 => "the path starts with",
                _ => "then",
            };
            diagnostic = diagnostic.related(step.1, format!("{lead} {}", name(step)));
        }
    }
    diagnostic.related(clause.span, "the clause is here")
}

fn residue(facts: &Facts, clause: &Clause, steps: &[PathStep]) -> Diagnostic {
    let message = format!("`{}` can only be checked at run time", clause.text);
    let diagnostic = Diagnostic::error("E205", clause.span, message).hint(
        "a strict check needs a proof, so the clause can't rest on data or on a model's choice",
    );
    match culprit(facts, clause, steps).map(|at| steps[at]) {
        Some((action, span, _)) => diagnostic
            .related(span, format!("`{}` might break it here", facts.program[action].name)),
        None => diagnostic,
    }
}
