//! Server-sent events, as the HTML standard defines them.

use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;

/// One event.
#[derive(Default)]
pub struct Event {
    /// Its `event` field, which most servers leave out.
    pub name: String,
    /// Its `data` lines, each with a line end.
    pub data: String,
}

/// Splits bytes into events. Lines are decoded whole, so a read may end inside a character.
#[derive(Default)]
pub struct Events {
    line: Vec<u8>,
    event: Event,
    after_return: bool,
}

impl Events {
    /// Takes the next byte, and gives the event that it ends.
    pub fn push(&mut self, byte: u8) -> Option<Event> {
        let after_return = core::mem::replace(&mut self.after_return, byte == b'\r');
        match byte {
            b'\n' if after_return => None,
            b'\n' | b'\r' => self.end_line(),
            _ => {
                self.line.push(byte);
                None
            }
        }
    }

    /// The last event, if the stream ended without the blank line that should follow it.
    pub fn finish(&mut self) -> Option<Event> {
        self.end_line().or_else(|| self.end_line())
    }

    fn end_line(&mut self) -> Option<Event> {
        if self.line.is_empty() {
            return Some(take(&mut self.event)).filter(|event| !event.data.trim().is_empty());
        }
        let line = String::from_utf8_lossy(&self.line);
        let (field, value) = line.split_once(':').unwrap_or((&line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field.trim_start_matches('\u{feff}') {
            "event" => self.event.name = value.into(),
            "data" => self.event.data.extend([value, "\n"]),
            _ => {}
        }
        self.line.clear();
        None
    }
}
