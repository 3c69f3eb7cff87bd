//! Runs the suites of outside test data: `conformance DIR [SUITE…]`.

mod configs;
mod elsa;
mod json_schema;
mod lambda_n_ways;
mod machine_cases;
mod policy_cases;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

/// An error here means that the data is missing or unreadable, not that a case failed.
type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// Reads its cases from the data folder, and records each in the tally.
type Suite = fn(&Path, &mut Tally) -> Fallible;

const SUITES: &[(&str, Suite)] = &[
    ("lambda-n-ways", lambda_n_ways::run),
    ("elsa", elsa::run),
    ("machine", machine_cases::run),
    ("json-schema", json_schema::run),
    ("configs", configs::run),
    ("policy-cases", policy_cases::run),
];

fn main() -> ExitCode {
    let mut arguments = env::args().skip(1);
    let (data, chosen) = (arguments.next(), arguments.collect::<Vec<_>>());
    let names: Vec<_> = SUITES.iter().map(|(name, _)| *name).collect();
    let Some(data) = data.filter(|_| chosen.iter().all(|name| names.contains(&name.as_str())))
    else {
        eprintln!("usage: conformance DIR [SUITE…], where the suites are {}", names.join(", "));
        return ExitCode::from(2);
    };
    let mut sound = true;
    for (name, suite) in SUITES {
        if !chosen.is_empty() && !chosen.iter().any(|wanted| wanted == name) {
            continue;
        }
        let mut tally = Tally::default();
        if let Err(error) = suite(Path::new(&data), &mut tally) {
            tally.record(name, Err(error.to_string()));
        }
        println!("{name}: {} passed, {} failed", tally.passed, tally.failed);
        sound &= tally.failed == 0 && tally.passed > 0;
    }
    if sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    /// Counts a case, and prints why it failed if it did.
    fn record(&mut self, case: &str, outcome: Result<(), String>) {
        match outcome {
            Ok(()) => self.passed += 1,
            Err(reason) => {
                println!("  FAILED {case}: {reason}");
                self.failed += 1;
            }
        }
    }
}

/// The files in a folder whose names end so, in order. It is an error if there are none.
fn files(folder: &Path, ending: &str) -> Fallible<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Fallible<Vec<_>>>()?;
    paths.retain(|path| path.to_string_lossy().ends_with(ending));
    paths.sort();
    if paths.is_empty() {
        return Err(format!("no `{ending}` files in {}", folder.display()).into());
    }
    Ok(paths)
}

fn read(path: &Path) -> Fallible<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}
