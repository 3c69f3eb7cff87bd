//! From specs as they are written to clauses over a program's actions.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::{Clause, Pattern, Rule};
use crate::diagnostic::{Diagnostic, nearest};
use crate::program::spec::{Constraint, Glob, Subject, Test};
use crate::program::{Action, MemoryId, Program, TagId};
use crate::syntax::ast::{
    ActionPattern, Expr, ExprKind, Setting, SpecExpr, SpecKind, TypeExpr, UnaryOp,
};
use crate::types::Type;
use crate::value::{Text, Value};

/// The clauses of a trace spec, each once, without those that have errors. `named` gives the
/// clauses of a spec that this one refers to.
pub fn clauses(
    program: &Program,
    spec: &SpecExpr,
    named: &mut dyn FnMut(&TypeExpr) -> Vec<Clause>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Clause> {
    let mut found: Vec<Clause> = Vec::new();
    let mut texts = hashbrown::HashSet::new();
    let mut add =
        |clause: Clause| found.extend(texts.insert(clause.text.clone()).then_some(clause));
    let mut pending = vec![spec];
    while let Some(spec) = pending.pop() {
        let mut resolve = |written| pattern(program, written).map_err(|e| diagnostics.push(e)).ok();
        let rule = match &spec.kind {
            SpecKind::All(parts) => {
                pending.extend(parts.iter().rev());
                continue;
            }
            SpecKind::Shape(name) => {
                named(name).into_iter().for_each(&mut add);
                continue;
            }
            SpecKind::Allow(all) => all.iter().map(resolve).collect::<Option<_>>().map(Rule::Allow),
            SpecKind::Deny(all) => all.iter().map(resolve).collect::<Option<_>>().map(Rule::Deny),
            SpecKind::AtMost(most, counted) => resolve(counted).map(|p| Rule::AtMost(*most, p)),
            SpecKind::Before(guard, target) => {
                let rule = if guard.name.text == "approve" { Rule::Approved } else { Rule::Before };
                resolve(guard).zip(resolve(target)).map(|(guard, target)| rule(guard, target))
            }
            SpecKind::FollowedBy(first, sequel) => {
                resolve(first).zip(resolve(sequel)).map(|(a, b)| Rule::FollowedBy(a, b))
            }
        };
        if let Some(rule) = rule {
            add(Clause { text: show(&rule), span: spec.span, rule, proved: false });
        }
    }
    found
}

fn show(rule: &Rule) -> Text {
    let list = |all: &[Pattern]| all.iter().map(|p| &*p.text).collect::<Vec<_>>().join(", ");
    Text::from(match rule {
        Rule::Allow(all) => format!("allow({})", list(all)),
        Rule::Deny(all) => format!("deny({})", list(all)),
        Rule::Before(a, b) | Rule::Approved(a, b) => format!("{} >> {}", a.text, b.text),
        Rule::FollowedBy(a, b) => format!("{} followed_by {}", a.text, b.text),
        Rule::AtMost(most, counted) => format!("at_most({most}, {})", counted.text),
    })
}

/// The patterns of an effect row, without those that have errors.
pub fn patterns(
    program: &Program,
    written: &[ActionPattern],
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Pattern> {
    let resolve = |written| pattern(program, written).map_err(|e| diagnostics.push(e)).ok();
    written.iter().filter_map(resolve).collect()
}

fn pattern(program: &Program, written: &ActionPattern) -> Result<Pattern, Diagnostic> {
    let subject = subject(program, written)?;
    let text = written.name.text.clone();
    let mut pattern = Pattern { text, subject, constraints: Vec::new() };
    if written.constraints.is_empty() {
        return Ok(pattern);
    }
    let actions: Vec<_> = program.actions.iter().filter(|action| pattern.names(action)).collect();
    let mut shown = Vec::new();
    for Setting { name, value } in &written.constraints {
        let literal = literal(value)?;
        let path = name.text.split('.').filter(|field| !field.is_empty()).map(Text::from).collect();
        let values = literal.as_list().map_or(vec![&literal], |list| list.iter().collect());
        let test = |value: &&Value| match value {
            Value::Str(text) => Test::Glob(Glob::new(text)),
            other => Test::Equal((*other).clone()),
        };
        let constraint = Constraint { path, tests: values.iter().map(test).collect() };
        // A constraint that can never match would quietly switch its clause off.
        let fits =
            |action: &&Action| values.iter().all(|v| holds(&action.input, &constraint.path, v));
        let label = if name.text.is_empty() { String::new() } else { format!("{}: ", name.text) };
        shown.push(format!("{label}{}", literal.to_json()));
        if let (Some(action), false) = (actions.first(), actions.iter().any(fits)) {
            let message =
                format!("`{}` can never match `{}`", shown[shown.len() - 1], pattern.text);
            let hint = format!("`{}` takes `{}`", action.name, action.input);
            return Err(Diagnostic::error("E202", written.span, message).hint(hint));
        }
        pattern.constraints.push(constraint);
    }
    pattern.text = format!("{}({})", pattern.text, shown.join(", ")).into();
    Ok(pattern)
}

fn subject(program: &Program, written: &ActionPattern) -> Result<Subject, Diagnostic> {
    let name = &written.name.text;
    let tags = program.tags.iter().map(|tag| &tag.name);
    let regions = program.regions.iter().map(|region| &region.name);
    let actions = program.actions.iter().map(|action| &action.name);
    if let Some(index) = tags.clone().position(|tag| tag == name) {
        let tag = TagId(index as u32);
        if !tag.is_built_in() && regions.chain(actions).any(|other| other == name) {
            let message = format!("`{name}` names both an effect and an action");
            return Err(
                Diagnostic::error("E200", written.name.span, message).hint("rename the effect")
            );
        }
        return Ok(Subject::Tag(tag));
    }
    if let Some(index) = regions.clone().position(|region| region == name) {
        return Ok(Subject::Memory(MemoryId(index as u32)));
    }
    if actions.clone().any(|action| action == name) {
        return Ok(Subject::Action(name.clone()));
    }
    let hint = match nearest(name, tags.chain(regions).chain(actions).map(Text::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "a pattern names a tool, agent, memory or effect that is defined above it".into(),
    };
    let message = format!("no action or effect named `{name}`");
    Err(Diagnostic::error("E200", written.name.span, message).hint(hint))
}

/// A literal, or a list of literals, any of which may match.
fn literal(expr: &Expr) -> Result<Value, Diagnostic> {
    let scalar = |expr: &Expr| match &expr.kind {
        ExprKind::Literal(value) => Some(value.clone()),
        ExprKind::Unary(UnaryOp::Negate, number) => match number.kind {
            ExprKind::Literal(Value::Int(number)) => number.checked_neg().map(Value::Int),
            ExprKind::Literal(Value::Float(number)) => Some(Value::Float(-number)),
            _ => None,
        },
        _ => None,
    };
    let value = match &expr.kind {
        ExprKind::List(items) if !items.is_empty() => items.iter().map(scalar).collect(),
        _ => scalar(expr),
    };
    value.ok_or_else(|| {
        Diagnostic::error("E201", expr.span, "a constraint must be a literal, or a list of them")
            .hint("write a glob such as `\"reports/**\"`, a number, `true` or `false`")
    })
}

/// Whether the part of a type at `path` can be, or can list, a value of the literal's kind.
fn holds(ty: &Type, path: &[Text], literal: &Value) -> bool {
    match (ty.shape(), path) {
        (Type::Any | Type::Broken, _) => true,
        (Type::Union(members), _) => members.iter().any(|member| holds(member, path, literal)),
        (Type::Record(record), [name, rest @ ..]) => record.field(name).is_some_and(|field| {
            field.optional && *literal == Value::Unit || holds(&field.ty, rest, literal)
        }),
        (_, [_, ..]) => false,
        (Type::List(item), []) => holds(item, path, literal),
        (Type::Tuple(items), []) => items.iter().any(|item| holds(item, path, literal)),
        (Type::Label(label), []) => literal.as_str().is_some_and(|g| Glob::new(g).matches(label)),
        (ty, []) => ty.admits(literal),
    }
}

/// An error if some orderings wait on each other, so that none of their actions could ever happen.
pub fn cycles(program: &Program, clauses: &[Clause]) -> Option<Diagnostic> {
    // Each is a clause, whether it looks ahead, what it binds and what that needs.
    let orderings = clauses.iter().filter_map(|clause| match &clause.rule {
        Rule::Before(guard, target) | Rule::Approved(guard, target) => {
            Some((clause, false, target, guard))
        }
        Rule::FollowedBy(first, sequel) => Some((clause, true, first, sequel)),
        _ => None,
    });
    let orderings: Vec<_> = orderings.collect();
    let waits_on = |&(_, ahead, _, needed): &(_, bool, _, &Pattern)| -> Vec<usize> {
        let actions: Vec<_> =
            program.actions.iter().filter(|action| needed.names(action)).collect();
        let binds = |&index: &usize| {
            let (_, direction, bound, _) = orderings[index];
            direction == ahead
                && (bound.is_plain() || bound.constraints == needed.constraints)
                && !actions.is_empty()
                && actions.iter().all(|action| bound.names(action))
        };
        (0..orderings.len()).filter(binds).collect()
    };
    let mut edges: Vec<_> = orderings.iter().map(waits_on).collect();
    // Peel off the orderings that wait on nothing. Each one left then leads into a cycle.
    let mut free: Vec<_> = (0..edges.len()).filter(|&index| edges[index].is_empty()).collect();
    while let Some(gone) = free.pop() {
        for (index, targets) in edges.iter_mut().enumerate().filter(|(_, t)| !t.is_empty()) {
            targets.retain(|target| *target != gone);
            free.extend(targets.is_empty().then_some(index));
        }
    }
    let mut walk = vec![edges.iter().position(|targets| !targets.is_empty())?];
    let start = loop {
        let next = edges[walk[walk.len() - 1]][0];
        match walk.iter().position(|index| *index == next) {
            Some(start) => break start,
            None => walk.push(next),
        }
    };
    let cycle: Vec<_> = walk[start..].iter().map(|index| orderings[*index].0).collect();
    let texts: Vec<_> = cycle.iter().map(|clause| format!("`{}`", clause.text)).collect();
    let (message, hint) = match &texts[..] {
        [one] => {
            (format!("{one} waits on itself"), "narrow it, so that one side leaves out the other")
        }
        _ => (format!("{} wait on each other", texts.join(" and ")), "drop one of these clauses"),
    };
    Some(Diagnostic::error("E203", cycle[0].span, format!("cyclic ordering: {message}")).hint(hint))
}

/// Refuses a grant that an effect or a memory which is named like a tool could satisfy. The host may
/// have meant the tool, and the program chooses what those cover.
pub(crate) fn impostor(program: &Program, clause: &Clause) -> Option<Diagnostic> {
    let (patterns, is_ordering) = match &clause.rule {
        Rule::Allow(patterns) => (&patterns[..], false),
        Rule::Before(needed, _) | Rule::FollowedBy(_, needed) => {
            (core::slice::from_ref(needed), true)
        }
        _ => return None,
    };
    let message = patterns.iter().find_map(|pattern| match pattern.subject {
        Subject::Tag(tag) if !tag.is_built_in() => {
            let name =
                Some(&program[tag].name).filter(|name| !name.starts_with(char::is_uppercase))?;
            Some(format!(
                "`{name}` is an effect here, which counts only if it starts with a capital"
            ))
        }
        Subject::Memory(region) if is_ordering => {
            let name = &program[region].name;
            Some(format!("`{name}` is a memory here; an ordering must name one of its actions"))
        }
        _ => None,
    })?;
    Some(Diagnostic::error("E200", clause.span, message))
}
