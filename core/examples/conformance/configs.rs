//! Real agent configs. Each file must be recognised, and each whole config must check, print as
//! source that checks, and run to the end under the mock, alike in both forms.

#[path = "../../tests/import/play.rs"]
mod play;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use redexa_core::diagnostic::{Severity, render};
use redexa_core::handler::Mock;
use redexa_core::import::{groups, read};
use redexa_core::source::{File, Sources};
use redexa_core::{CheckOptions, check};

use crate::{Fallible, Tally};

/// These chats end only when a model says `TERMINATE`, which the mock never does.
const ENDLESS: [&str; 3] =
    ["mcp_gallery.json", "mcp_tool_tester_team.json", "multiagent_team.json"];

pub fn run(data: &Path, tally: &mut Tally) -> Fallible {
    let (mut recognised, mut whole, mut finished) = (0, 0, 0);
    for format in ["adk", "autogen", "crewai", "dify", "langchain"] {
        let mut folder = Sources::default();
        gather(&data.join("configs").join(format), "", &mut folder.files)?;
        let mut grouped = BTreeSet::new();
        for group in groups(&folder) {
            let files = folder
                .files
                .iter()
                .filter(|file| group.files.contains(&file.name))
                .cloned()
                .collect();
            let is_endless = ENDLESS.iter().any(|name| group.entry.ends_with(name));
            let outcome = config(
                &Sources { files, entry: Some(group.entry.clone()) },
                if is_endless { "endless" } else { "done" },
            );
            if is_endless {
                println!(
                    "  never ends under the mock, since it waits for TERMINATE: {}",
                    group.entry
                );
            }
            whole += 1;
            finished += usize::from(outcome.is_ok() && !is_endless);
            tally.record(&group.entry, outcome);
            grouped.extend(group.files);
        }
        for file in &folder.files {
            let found = read(&Sources { files: vec![file.clone()], entry: None })
                .map(|imported| imported.format);
            let is_known = found == Some(format) && grouped.contains(&file.name);
            recognised += usize::from(is_known);
            tally.record(&file.name, is_known.then_some(()).ok_or(format!("read as {found:?}")));
        }
    }
    println!("  {recognised} files recognised; {finished} of {whole} whole configs run to the end");
    Ok(())
}

fn gather(folder: &Path, prefix: &str, files: &mut Vec<File>) -> Fallible {
    for path in crate::files(folder, "")? {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        if path.is_dir() {
            gather(&path, &format!("{name}/"), files)?;
        } else if path.extension().is_some() {
            files.push(File { name: name.into(), text: fs::read_to_string(path)?.into() });
        }
    }
    Ok(())
}

fn config(sources: &Sources, ending: &str) -> Result<(), String> {
    let mut checked = check(sources.clone(), &CheckOptions::default());
    checked.diagnostics.retain(|found| found.severity == Severity::Error);
    let program = checked.program.ok_or_else(|| render(sources, &checked.diagnostics, false))?;
    let printed = play::reprinted(sources)?;
    // A journal holds the masked text, and must resume as the same program.
    if play::reprinted(&program.sources)?.sources != printed.sources {
        return Err("masking its credentials changes the program".into());
    }
    let input = program.input.iter().flatten().next().ok_or("`main` takes no input")?;
    for seed in 0..3 {
        let (input, mock) = (input.sample(seed), Mock::new(seed));
        let run = play::transcript(&program, &input, &mock)?;
        let last = run.lines().last().unwrap_or_default();
        if !last.starts_with(ending) {
            return Err(format!("seed {seed}: {last}"));
        }
        if play::transcript(&printed, &input, &mock)? != run {
            return Err(format!("seed {seed}: the printed source runs differently"));
        }
    }
    Ok(())
}
