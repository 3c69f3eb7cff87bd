//! The tests of Elsa, Jhala's proof checker for reductions. A file holds chains of claimed
//! steps, and its folder is its verdict.

use std::path::Path;

use redexa_core::lambda::{Claim, Definitions, Form, Strategy, Term, normalize};

use crate::{Fallible, Tally, files, read};

const VERDICTS: [&str; 4] = ["ok", "invalid", "further", "timeout"];

pub fn run(data: &Path, tally: &mut Tally) -> Fallible {
    for expected in VERDICTS {
        for path in files(&data.join("lambda/elsa").join(expected), ".lc")? {
            let outcome = verdicts(&read(&path)?).and_then(|verdicts| {
                // One chain that never ends is enough to time a file out.
                let agrees = verdicts.contains(&expected)
                    && (expected == "timeout" || verdicts.iter().all(|found| *found == expected));
                if agrees { Ok(()) } else { Err(format!("its chains were judged {verdicts:?}")) }
            });
            tally.record(&path.display().to_string(), outcome);
        }
    }
    Ok(())
}

/// The verdict on each chain of a file.
fn verdicts(file: &str) -> Result<Vec<&'static str>, String> {
    let code = file.lines().filter_map(|line| line.split("--").next());
    let words: Vec<&str> = code.flat_map(str::split_whitespace).collect();
    let mut definitions = String::new();
    let mut verdicts = Vec::new();
    for item in words.chunk_by(|_, word| !matches!(*word, "let" | "eval" | "conf")) {
        let text = item.join(" ");
        if item[0] == "let" {
            definitions += &format!("{text}\n");
        } else {
            let (_, chain) = text.split_once(':').ok_or("a chain has no name")?;
            verdicts.push(judge(chain, &definitions, item[0] == "eval")?);
        }
    }
    Ok(verdicts)
}

fn judge(chain: &str, definitions: &str, to_the_end: bool) -> Result<&'static str, String> {
    let words: Vec<&str> = chain.split_whitespace().collect();
    let mut links = words.chunk_by(|_, word| !word.starts_with(['=', '<']));
    let read = |definitions: &str, words: &[&str]| -> Result<Term, String> {
        let text = format!("{definitions}{}", words.join(" "));
        Definitions::default().read(&text).map_err(|error| error.message)
    };
    let mut last = links.next().ok_or("a chain is empty")?;
    for link in links {
        let (arrow, next) = (link[0], &link[1..]);
        let label = arrow.trim_matches(['=', '<', '>']);
        let (step, form) = label.split_once(':').unwrap_or((label, ""));
        // Elsa's single steps don't see through names, so for them the names stay undefined.
        let (claim, visible) = match step {
            "a" => (Claim::Same, ""),
            "b" => (Claim::Beta, ""),
            "e" => (Claim::Eta, ""),
            "n" => (Claim::Step(Strategy::Normal), ""),
            "p" => (Claim::Step(Strategy::Applicative), ""),
            "d" => (Claim::Same, definitions),
            "*" => (Claim::Steps(None), definitions),
            "n*" => (Claim::Steps(Some(Strategy::Normal)), definitions),
            "p*" => (Claim::Steps(Some(Strategy::Applicative)), definitions),
            "~" => (Claim::Normalizes, definitions),
            _ => return Err(format!("unknown step `{arrow}`")),
        };
        let (from, to) = if arrow.starts_with('<') { (next, last) } else { (last, next) };
        let (from, to) = (read(visible, from)?, read(visible, to)?);
        let form = match form {
            "s" => Some(Form::Strong),
            "w" => Some(Form::Weak),
            "h" => Some(Form::Head),
            _ => None,
        };
        let reached = read(definitions, next)?;
        if claim == Claim::Normalizes && normalize(&from, 1_000_000, 1_000_000).is_err() {
            return Ok("timeout");
        } else if !claim.holds(&from, &to) || form.is_some_and(|form| !reached.is_in(form)) {
            return Ok("invalid");
        }
        last = next;
    }
    Ok(if to_the_end && !read(definitions, last)?.is_in(Form::Strong) { "further" } else { "ok" })
}
