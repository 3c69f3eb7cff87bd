//! The ETAS policy fixtures: each is written out as a program, and must get the same findings.

use std::collections::BTreeSet;
use std::path::Path;

use redexa_core::behaviour::Verdict;
use redexa_core::diagnostic::Severity;
use redexa_core::{CheckOptions, check};
use serde_json::Value;

use crate::{Fallible, Tally, read};

/// Findings that differ on purpose: the case, the finding that only Redexa makes, and why.
const DIFFERENCES: &[(&str, &str, &str)] = &[(
    "policy_requirement_cycle",
    "CyclicOrdering",
    "a spec whose orderings wait on each other is an error in itself",
)];

pub fn run(data: &Path, tally: &mut Tally) -> Fallible {
    let file: Value = serde_json::from_str(&read(&data.join("cases/policy-cases.json"))?)?;
    for case in list(&file["cases"]).iter().chain(list(&file["reconstructed"])) {
        let name = text(&case["name"]);
        let listed = list(&case["also"]).iter().chain([&case["expected"]]).map(text);
        let mut expected: BTreeSet<_> = listed.filter(|finding| *finding != "accept").collect();
        for (_, finding, reason) in DIFFERENCES.iter().filter(|difference| difference.0 == name) {
            println!("  {name} also gets {finding}: {reason}");
            expected.insert(finding);
        }
        let source = source(case);
        let found = findings(&source);
        let fault = || format!("expected {expected:?}, found {found:?} in\n{source}");
        tally.record(name, if found == expected { Ok(()) } else { Err(fault()) });
    }
    Ok(())
}

/// The errors under their ETAS names. No case depends on data, so a residual clause is a fault.
fn findings(source: &str) -> BTreeSet<&'static str> {
    let checked = check(source.into(), &CheckOptions::default());
    let errors = checked.diagnostics.iter().filter(|finding| finding.severity == Severity::Error);
    let errors = errors.filter_map(|error| match error.code {
        "E203" => Some("CyclicOrdering"),
        "E204" => None,
        code => Some(code),
    });
    let clauses =
        checked.analysis.iter().flat_map(|analysis| &analysis.policies).filter_map(|policy| {
            match policy.verdict {
                Verdict::Proved => None,
                Verdict::Residual => Some("Residual"),
                _ if policy.clause.starts_with("allow") => Some("TraceSpecAllowViolation"),
                _ if policy.clause.starts_with("deny") => Some("TraceSpecDenied"),
                _ if policy.clause.contains(">>") => Some("TraceSpecRequirementNotDominating"),
                _ => Some("TraceSpecAfterRequirementMissing"),
            }
        });
    errors.chain(clauses).collect()
}

/// Each action becomes a tool, `Approval.request` too: in ETAS it is a plain guard, tied to no value.
fn source(case: &Value) -> String {
    let mut items = Vec::new();
    for (action, tags) in case["actions"].as_object().into_iter().flatten() {
        let mut parent = String::new();
        for tag in list(tags).iter().rev().map(name) {
            let effect = format!("effect {tag}{parent}");
            if !items.contains(&effect) {
                items.push(effect);
            }
            parent = format!(" extends {tag}");
        }
        items.push(format!("tool {}: Str -> Unit in {}", identifier(action), name(&tags[0])));
    }
    let body = expression(&case["program"], &case["specs"], &mut items);
    format!("{}\nflow main(x: Str) = {body}\n", items.join("\n"))
}

/// A program node as an expression of type `Unit`. Calls and scopes add flows to `items`.
fn expression(node: &Value, specs: &Value, items: &mut Vec<String>) -> String {
    let mut part = |node| expression(node, specs, items);
    let has = |key| node.get(key).is_some();
    if has("seq") {
        let steps: Vec<_> = list(&node["seq"]).iter().map(part).chain(["()".into()]).collect();
        format!("({})", steps.join("; "))
    } else if has("branch") {
        let branches = list(&node["branch"]).iter().map(part).enumerate();
        let choose = |(_, rest), (index, then)| {
            (0, format!("(if x == \"{index}\" then {then} else {rest})"))
        };
        branches.reduce(choose).unwrap_or_default().1
    } else if has("loop") {
        format!("Loop(\\(u: Unit). {}, \\u. false, {})(())", part(&node["loop"]), node["max"])
    } else if has("perform") {
        format!("{}(x)", name(&node["perform"]))
    } else if has("handle") {
        let body = part(&node["handle"]);
        let arms = list(&node["arms"]).iter().map(|arm| {
            format!("{}(_) => {} {}", name(&arm["action"]), text(&arm["end"]), part(&arm["body"]))
        });
        format!("(handle {body} with {{ {} }})", arms.collect::<Vec<_>>().join(", "))
    } else {
        let body = part(&node["body"]);
        let promise = if has("under") {
            format!("~ {}", spec(&specs[text(&node["under"])]))
        } else if has("row") {
            format!("![{}]", list(&node["row"]).iter().map(name).collect::<Vec<_>>().join(", "))
        } else {
            String::new()
        };
        let flow = format!("flow_{}", items.len());
        items.push(format!("flow {flow}(x: Str) -> Unit {promise} = {body}"));
        format!("{flow}(x)")
    }
}

/// In ETAS the allows of a spec form a union. Here `&` always narrows, so they become one clause.
fn spec(tree: &Value) -> String {
    let (mut allowed, mut clauses) = (Vec::new(), Vec::new());
    let mut pending = vec![tree];
    while let Some(tree) = pending.pop() {
        pending.extend(list(&tree["and"]));
        allowed.extend(tree.get("allow").map(name));
        clauses.extend(tree.get("deny").map(|pattern| format!("deny({})", name(pattern))));
        for (key, left, operator, right) in
            [("before", "guard", ">>", "target"), ("after", "trigger", "followed_by", "obligation")]
        {
            let clause =
                |pair: &Value| format!("{} {operator} {}", name(&pair[left]), name(&pair[right]));
            clauses.extend(tree.get(key).map(clause));
        }
    }
    clauses.extend((!allowed.is_empty()).then(|| format!("allow({})", allowed.join(", "))));
    clauses.join(" & ")
}

/// The prefix keeps a tag such as `Secret` apart from the type of that name.
fn identifier(name: &str) -> String {
    format!("Etas{}", name.replace('.', "_"))
}

fn name(value: &Value) -> String {
    identifier(text(value))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
