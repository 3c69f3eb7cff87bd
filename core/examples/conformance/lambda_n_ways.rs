//! The terms of Weirich's lambda-n-ways: each normal form by both paths, and each stated count
//! of normal-order steps.

use std::path::Path;

use redexa_core::lambda::{Definitions, NormalForm, Options, Status, normalize, reduce};

use crate::{Fallible, Tally, files, read};

pub fn run(data: &Path, tally: &mut Tally) -> Fallible {
    let mut counted = 0;
    for answers in files(&data.join("lambda/lambda-n-ways"), ".nf.lam")? {
        let questions = answers.with_extension("").with_extension("lam");
        let (inputs, outputs) = (entries(&read(&questions)?), entries(&read(&answers)?));
        if inputs.len() != outputs.len() {
            return Err(format!("{} and its answers differ in length", questions.display()).into());
        }
        for (index, (input, output)) in inputs.iter().zip(&outputs).enumerate() {
            let steps = input.steps.or(output.steps);
            counted += usize::from(steps.is_some());
            let case = format!("{} term {}", questions.display(), index + 1);
            tally.record(&case, check(&input.text, &output.text, steps));
        }
    }
    println!("  {counted} of the terms have a stated step count");
    Ok(())
}

#[derive(Default)]
struct Entry {
    text: String,
    steps: Option<usize>,
}

/// Each line is a term, but for a `let`, which runs to the line with its `in`.
fn entries(file: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut entry = Entry::default();
    for line in file.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some(comment) = line.strip_prefix("--") {
            if let Some(("numSubsts" | "num substs", count)) = comment.trim().split_once(':') {
                entry.steps = count.trim().parse().ok();
            }
            continue;
        }
        entry.text = format!("{}{line}\n", entry.text);
        if !entry.text.starts_with("let ") || line.starts_with("in ") {
            entries.push(std::mem::take(&mut entry));
        }
    }
    entries
}

fn check(input: &str, output: &str, steps: Option<usize>) -> Result<(), String> {
    let parse = |text: &str| Definitions::default().read(text).map_err(|error| error.message);
    let (term, expected) = (parse(input)?, parse(output)?);
    let stepped = reduce(&term, Options::default());
    if stepped.status != Status::Normal || parse(&stepped.term.to_string())? != expected {
        return Err(format!(
            "stepping ended as {:?} at {}",
            stepped.status,
            stepped.term.abridged(50)
        ));
    } else if let Some(steps) = steps.filter(|steps| *steps != stepped.steps) {
        return Err(format!("took {} steps, not {steps}", stepped.steps));
    }
    match normalize(&term, NormalForm::LIMITS.fuel, NormalForm::LIMITS.max_size) {
        Ok(normal) if parse(&normal.text())? == expected => Ok(()),
        other => Err(format!("`normalize` gave {other:?}")),
    }
}
