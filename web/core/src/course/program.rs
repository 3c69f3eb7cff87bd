//! Checks a program by what the checker finds, and then by its runs.

use redexa_core::behaviour::Verdict;
use redexa_core::diagnostic::Severity;
use redexa_core::{CheckOptions, Checked};

use super::{Finding, Goal, Lesson, listed, quoted, require};

pub fn check(lesson: &Lesson, text: &str) -> Result<Vec<Finding>, String> {
    let Checked { program, ty, analysis, diagnostics, .. } =
        redexa_core::check(text.into(), &CheckOptions::default());
    let (Some(program), Some(ty), Some(analysis)) = (program, ty, analysis) else {
        let error = diagnostics.iter().find(|it| it.severity == Severity::Error);
        return Err(error.map(|error| error.message.to_string()).unwrap_or_default());
    };
    let (ty, cost, mut effects) = (ty.to_string(), analysis.cost, analysis.effects.escaping);
    effects.sort();
    let proved = analysis.policies.iter().filter(|it| it.verdict == Verdict::Proved).count();
    let check = |goal: &Goal| {
        require(goal.r#type.as_ref().is_none_or(|expected| *expected == ty), || {
            format!("Its type is {}.", quoted(&ty))
        })?;
        require(goal.effects.as_ref().is_none_or(|expected| effects == *expected), || {
            format!("What may reach the host is {}.", listed(&effects))
        })?;
        within(cost.calls, goal.most_calls, |calls| format!("{calls} calls"))?;
        within(cost.usd, goal.most_usd, |usd| format!("${usd}"))?;
        require(proved >= goal.proved, || {
            match analysis.policies.iter().find(|it| it.verdict != Verdict::Proved) {
                Some(open) => {
                    format!("{} is left to be checked during the run.", quoted(&open.clause))
                }
                None => format!("Clauses that are proved: {proved}."),
            }
        })?;
        goal.runs.iter().try_for_each(|trial| trial.check(lesson, &program))
    };
    Ok(lesson.goals.iter().map(check).collect())
}

fn within<T: PartialOrd>(bound: Option<T>, most: Option<T>, words: fn(T) -> String) -> Finding {
    match (bound, most) {
        (None, Some(_)) => Err("The checker finds no bound.".into()),
        (Some(bound), Some(most)) if bound > most => Err(format!("The bound is {}.", words(bound))),
        _ => Ok(()),
    }
}
