//! Writing a journal. Entries are kept as values, and become text only when it is asked for.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use serde::Serialize;

use super::{Entry, Header, HeaderLine, Journal, MAX_BYTES, SUM_KEY, VERSION, sum};
use crate::machine::{Plan, Reply};

#[derive(Clone, Debug, Default)]
pub(crate) struct Recorder {
    entries: Vec<Entry>,
    /// The number of lines taken, the header included, and the sum of the last.
    taken: (usize, u32),
    /// Whether the last line taken still lacks its line break.
    unterminated: bool,
    /// The most bytes that the entries could take.
    assumed: u32,
    /// The number of lines that have been measured, and their bytes.
    measured: (u32, u32),
}

/// The bytes that replies may fill. The rest is for the failures that follow.
const ROOM: u32 = (MAX_BYTES - (32 << 20)) as u32;

impl Recorder {
    /// A recorder whose new lines follow a journal's.
    pub fn continuing(journal: &Journal) -> Self {
        let taken = (journal.entries.len() + 1, journal.sum);
        Recorder {
            entries: journal.entries.clone(),
            taken,
            unterminated: !journal.terminated,
            assumed: journal.intact as u32,
            measured: (0, 0),
        }
    }

    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    /// Whether the journal could still be read with this reply in it. Nothing is measured until
    /// the worst case says that it might not.
    #[inline]
    pub fn has_room(&mut self, reply: &Reply, header: &Header, plan: &Plan) -> bool {
        // An escaped byte or a long number takes six times what is counted for it.
        let most = 6 * reply.bytes() + 256 + u64::from(self.assumed);
        self.assumed = most.try_into().unwrap_or(u32::MAX);
        self.assumed < ROOM || self.measure(reply, header, plan) < ROOM as usize
    }

    #[cold]
    fn measure(&mut self, reply: &Reply, header: &Header, plan: &Plan) -> usize {
        let (lines, bytes) = self.measured;
        let bytes = bytes as usize + self.render(header, plan, (lines as usize, 0)).0.len();
        self.measured = (self.entries.len() as u32 + 1, bytes as u32);
        bytes + serde_json::to_string(reply).map_or(0, |json| json.len())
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
