//! Measures the milliseconds that one of the crate's tools takes: `tools JOB FILE`.
//!
//! `bench/` writes the file, as JSON: `{ sources, value }`. Each job checks its result once.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use redexa_core::lambda::{self, NormalForm, Options, Status};
use redexa_core::source::Sources;
use redexa_core::value::Value;
use redexa_core::view::Graph;
use redexa_core::{CheckOptions, assist, check, compile, syntax};
use serde::Deserialize;

#[derive(Deserialize)]
struct Input {
    sources: Sources,
    /// What `validate` takes in, whether `check` should pass, or the options of `reduce`.
    value: Value,
}

/// Does the work once, and tells whether its result is right.
type Job<'a> = Box<dyn Fn() -> bool + 'a>;

fn job<'a>(name: &str, Input { sources, value }: &'a Input) -> Result<Job<'a>, Box<dyn Error>> {
    let text = sources.files[0].text.as_str();
    let end = text.len() as u32;
    let program = || compile(sources.clone()).map_err(|found| format!("{found:?}"));
    Ok(match name {
        "parse" => Box::new(move || syntax::parse(text, 0).diagnostics.is_empty()),
        "check" => Box::new(move || {
            *value == check(sources.clone(), &CheckOptions::default()).report().ok.into()
        }),
        "format" => Box::new(move || syntax::format(text).is_ok()),
        "highlight" => Box::new(move || !syntax::tokens(text).is_empty()),
        "hover" => Box::new(move || assist::mention(text, end).is_some()),
        "complete" => Box::new(move || !assist::completions(text, end).is_empty()),
        "diagram" => Box::new(move || {
            compile(sources.clone()).is_ok_and(|it| !Graph::of(&it).to_mermaid().is_empty())
        }),
        "layout" => {
            let program = program()?;
            Box::new(move || !Graph::of(&program).layout().parts.is_empty())
        }
        "validate" => {
            let (program, json) = (program()?, value.to_json());
            let ty = program.input.iter().flatten().next().ok_or("it takes no input")?.clone();
            Box::new(move || Value::from_json(&json).is_ok_and(|value| ty.conform(value).is_ok()))
        }
        "normalize" => Box::new(move || {
            let Options { fuel, max_size, .. } = NormalForm::LIMITS;
            let normalize = |term| lambda::normalize(&term, fuel, max_size).ok();
            lambda::parse(text).ok().and_then(normalize).is_some_and(|it| !it.text().is_empty())
        }),
        "reduce" => {
            let options: Options = serde_json::from_str(&value.to_json())?;
            Box::new(move || {
                let reduction = lambda::parse(text).map(|term| lambda::reduce(&term, options));
                reduction
                    .is_ok_and(|it| it.status == Status::Normal && !it.term.to_string().is_empty())
            })
        }
        _ => return Err("no such job".into()),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, name, file] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: tools JOB FILE".into());
    };
    let input = serde_json::from_str(&std::fs::read_to_string(file)?)?;
    let job = job(name, &input)?;
    assert!(job(), "wrong result");
    let (start, mut runs) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(200) {
        black_box(job());
        runs += 1;
    }
    println!(r#"{{"figure":{}}}"#, start.elapsed().as_secs_f64() * 1e3 / f64::from(runs));
    Ok(())
}
