//! Reading a journal.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::Deserialize;

use super::{Header, HeaderLine, Journal, MAX_BYTES, SUM_KEY, VERSION, sum};
use crate::machine::{Error, Settings};
use crate::source::Sources;

impl Journal {
    /// Reads a journal. A torn last line is dropped; any other damage is `invalid_journal`, with its line.
    pub fn parse(text: &str) -> Result<Journal, Error> {
        let refuse = |problem: String| Error::new("invalid_journal", problem);
        if text.len() > MAX_BYTES {
            return Err(refuse(format!("the journal is larger than {} MiB", MAX_BYTES >> 20)));
        }
        let mut lines = text.split_inclusive('\n');
        let first = lines.next().ok_or_else(|| refuse("the journal is empty".into()))?;
        let mut journal = header(first).map_err(|problem| refuse(format!("line 1 {problem}")))?;
        let mut object = String::new();
        for (line, number) in lines.zip(2u64..) {
            let terminated = line.ends_with('\n');
            let entry = (!line.trim().is_empty()).then(|| {
                let (fields, sum) = verify(line, journal.sum)?;
                object.clear();
                object.extend([fields, "}"]);
                Ok::<_, String>((
                    serde_json::from_str(&object).map_err(|error| error.to_string())?,
                    sum,
                ))
            });
            match entry.transpose() {
                Ok(Some((entry, sum))) => {
                    journal.entries.push(entry);
                    journal.sum = sum;
                }
                Ok(None) => {}
                // A write that was cut short leaves the start of a line, never a whole object.
                Err(_)
                    if !terminated
                        && serde_json::from_str::<serde::de::IgnoredAny>(line).is_err() =>
                {
                    break;
                }
                Err(problem) => return Err(refuse(format!("line {number} is damaged: {problem}"))),
            }
            (journal.intact, journal.terminated) = (journal.intact + line.len(), terminated);
        }
        Ok(journal)
    }
}

fn header(line: &str) -> Result<Journal, String> {
    #[derive(Deserialize)]
    struct Version {
        redexa: u64,
    }
    let json = line.trim_start_matches('\u{feff}');
    let Version { redexa } = serde_json::from_str(json)
        .map_err(|error| format!("is not the header of a Redexa journal: {error}"))?;
    if redexa > VERSION.into() {
        return Err(format!(
            "gives the format version {redexa}, and this release reads up to {VERSION}; use a newer Redexa"
        ));
    }
    let (_, sum) = verify(json, 0).map_err(|problem| format!("is damaged: {problem}"))?;
    let HeaderLine::<Sources, Settings> { run, time, program, input, store, settings, .. } =
        serde_json::from_str(json).map_err(|error| format!("is damaged: {error}"))?;
    let (intact, terminated) = (line.len(), line.ends_with('\n'));
    Ok(Journal {
        sources: program,
        settings,
        header: Header { run, time, input, store },
        entries: Vec::new(),
        intact,
        terminated,
        sum,
    })
}

/// A line up to its sum, and the sum, if that is right.
fn verify(line: &str, previous: u32) -> Result<(&str, u32), String> {
    let parts = line.trim().strip_suffix("\"}").and_then(|line| line.rsplit_once(SUM_KEY));
    let (fields, written) = parts.ok_or("it does not end with a `sum`")?;
    let sum = sum(previous, fields);
    if u32::from_str_radix(written, 16) != Ok(sum) {
        return Err("its `sum` is wrong, so it was changed, or a line before it is missing".into());
    }
    Ok((fields, sum))
}
