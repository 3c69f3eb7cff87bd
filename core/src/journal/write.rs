//! Writing a journal. Entries are kept as values, and become text only when it is asked for.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use serde::Serialize;

use super::{Entry, Header, HeaderLine, Journal, SUM_KEY, VERSION, sum};
use crate::machine::Plan;

#[derive(Clone, Debug, Default)]
pub(crate) struct Recorder {
    entries: Vec<Entry>,
    /// The number of lines taken, the header included, and the sum of the last.
    taken: (usize, u32),
    /// Whether the last line taken still lacks its line break.
    unterminated: bool,
}

impl Recorder {
    /// A recorder whose new lines follow a journal's.
    pub fn continuing(journal: &Journal) -> Self {
        let taken = (journal.entries.len() + 1, journal.sum);
        Recorder { entries: journal.entries.clone(), taken, unterminated: !journal.terminated }
    }

    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    pub fn whole(&self, header: &Header, plan: &Plan) -> String {
        self.render(header, plan, (0, 0)).0
    }

    /// The lines that have not been taken.
    pub fn take(&mut self, header: &Header, plan: &Plan) -> String {
        let (mut text, sum) = self.render(header, plan, self.taken);
        self.taken = (self.entries.len() + 1, sum);
        if !text.is_empty() && core::mem::take(&mut self.unterminated) {
            text.insert(0, '\n');
        }
        text
    }

    fn render(
        &self,
        header: &Header,
        plan: &Plan,
        (skipped, mut sum): (usize, u32),
    ) -> (String, u32) {
        let mut text = String::new();
        if skipped == 0 {
            let Header { run, time, input, store } = header.clone();
            let (program, settings) = (&plan.program.sources, &plan.settings);
            sum = line(
                &mut text,
                sum,
                &HeaderLine { redexa: VERSION, run, time, program, input, store, settings },
            );
        }
        for entry in &self.entries[skipped.saturating_sub(1)..] {
            sum = line(&mut text, sum, entry);
        }
        (text, sum)
    }
}

/// Appends an object as a line, and gives the line's sum.
fn line(text: &mut String, previous: u32, object: &impl Serialize) -> u32 {
    // Neither serialising these types nor writing to a string can fail.
    let json = serde_json::to_string(object).unwrap_or_default();
    let fields = json.strip_suffix('}').unwrap_or(&json);
    let sum = sum(previous, fields);
    writeln!(text, "{fields}{SUM_KEY}{sum:08x}\"}}").ok();
    sum
}
