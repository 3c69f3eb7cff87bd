//! Checks a λ-term's definitions by what they reduce to.

use redexa_core::lambda::{Definitions, Options, Status, reduce};

use super::{Finding, Goal, Lesson, quoted, require};

const FUEL: usize = 20_000;
const MAX_SIZE: usize = 20_000;

pub fn check(lesson: &Lesson, text: &str) -> Result<Vec<Finding>, String> {
    let mut own = Definitions::prelude();
    own.read(text).map_err(|problem| problem.message.to_string())?;
    let options = Options { fuel: FUEL, max_size: MAX_SIZE, ..lesson.strategy.into() };
    let case = |(term, expected): &(String, Option<String>)| {
        let run = |mut definitions: Definitions, text: &str| {
            let term = definitions.read(text).map_err(|problem| problem.message.to_string());
            term.map(|term| reduce(&term, options))
        };
        let reached = run(own.clone(), term)?;
        let ends = reached.status == Status::Normal;
        let gives = |instead: &str| {
            format!("`{term}` gives {}, {instead}.", quoted(&own.fold(&reached.term).to_string()))
        };
        match expected {
            None => require(!ends, || gives("but should never end")),
            Some(_) if !ends => Err(format!("`{term}` does not end.")),
            // The learner's own names can't change what is expected.
            Some(expected) => {
                let wanted = run(Definitions::prelude(), expected)?.term;
                require(reached.term == wanted, || gives(&format!("not `{expected}`")))
            }
        }
    };
    Ok(lesson.goals.iter().map(|goal: &Goal| goal.reduces.iter().try_for_each(case)).collect())
}
