//! Reads an HTTP response, streamed or not, as its bytes arrive.

use alloc::string::String;
use alloc::vec::Vec;

use super::draft::{Delta, Draft};
use super::failure::{Fault, Head};
use super::sse::{Event, Events};
use super::{Api, Client, Loose, anthropic, openai, read_json, responses};
use crate::model::{ModelReply, ModelRequest, Profile};
use crate::run::Failure;
use crate::value::{MAX_BYTES, Value};

/// Enough of an error page to explain it.
const LONGEST_ERROR: usize = 64 << 10;

/// Turns one response into a reply.
pub struct Reader<'a> {
    client: &'a Client,
    profile: &'a Profile,
    head: Head,
    /// The body so far, until it proves to be a stream of events.
    body: Vec<u8>,
    events: Option<Events>,
    received: usize,
    reading: Reading,
    draft: Draft,
    has_message: bool,
    is_complete: bool,
}

enum Reading {
    OpenAi(openai::Reading),
    Responses(responses::Reading),
    Anthropic(anthropic::Reading),
}

impl Client {
    /// Starts on a response. `header` looks one up, and gives a date in `retry-after` as seconds.
    pub fn reader<'a>(
        &'a self,
        request: &'a ModelRequest,
        status: u16,
        header: &dyn Fn(&str) -> Option<String>,
    ) -> Reader<'a> {
        Reader {
            client: self,
            profile: &request.profile,
            head: Head::new(status, header),
            body: Vec::new(),
            events: None,
            received: 0,
            reading: match self.endpoint.api {
                Api::OpenAi => Reading::OpenAi(Default::default()),
                Api::Responses => Reading::Responses(Default::default()),
                Api::Anthropic => Reading::Anthropic(Default::default()),
            },
            draft: Draft::default(),
            has_message: false,
            is_complete: false,
        }
    }
}

impl Reader<'_> {
    /// Takes more of the body. A streamed reply's pieces go to `on_delta`.
    pub fn push(&mut self, bytes: &[u8], on_delta: &mut dyn FnMut(Delta)) -> Result<(), Failure> {
        self.received += bytes.len();
        if self.received > MAX_BYTES as usize {
            return Err(self.client.malformed("is longer than 64 MiB", ""));
        }
        if self.events.is_some() {
            return self.push_events(bytes, on_delta);
        }
        self.body.extend_from_slice(bytes);
        if !self.head.is_ok() {
            self.is_complete = self.body.len() > LONGEST_ERROR;
        } else if starts_events(&self.body) {
            self.events = Some(Events::default());
            let body = core::mem::take(&mut self.body);
            self.push_events(&body, on_delta)?;
        }
        Ok(())
    }

    /// Whether the rest of the body is of no use. Some servers hold a finished stream open.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The reply, once the body has ended or is complete.
    pub fn finish(mut self, on_delta: &mut dyn FnMut(Delta)) -> Result<ModelReply, Failure> {
        if self.events.is_some() {
            self.finish_events(on_delta)?;
        } else {
            self.read_whole()?;
        }
        let echo = match self.reading {
            Reading::OpenAi(reading) => reading.echo(&self.draft),
            Reading::Responses(reading) => reading.echo(),
            Reading::Anthropic(reading) => reading.echo(),
        };
        Ok(self.draft.into_reply(self.profile, echo))
    }

    /// The failure of a body that could not be read to its end. An error's status is still known.
    pub fn interrupt(self, fault: Fault) -> Failure {
        if self.head.is_ok() { self.client.fail(fault) } else { self.rejection() }
    }

    fn rejection(&self) -> Failure {
        self.reported(&String::from_utf8_lossy(&self.body))
    }

    fn reported(&self, error: &str) -> Failure {
        Failure { partial: self.has_message, ..self.client.rejected(&self.head, error) }
    }

    fn read_whole(&mut self) -> Result<(), Failure> {
        if !self.head.is_ok() {
            return Err(self.rejection());
        }
        let body = core::mem::take(&mut self.body);
        let body = String::from_utf8_lossy(&body);
        let text = body.trim_start_matches('\u{feff}');
        match read_json(text) {
            Ok(json) => self.read(&json, text, &mut |_| {})?,
            Err(error) if error.is_eof() => return Err(self.client.fail(Fault::Cut(""))),
            Err(_) => return Err(self.client.malformed("is not JSON", text)),
        }
        if self.has_message { Ok(()) } else { Err(self.client.malformed("has no message", text)) }
    }

    fn push_events(
        &mut self,
        bytes: &[u8],
        on_delta: &mut dyn FnMut(Delta),
    ) -> Result<(), Failure> {
        for &byte in bytes {
            if let Some(event) = self.events.as_mut().and_then(|events| events.push(byte)) {
                self.read_event(&event, on_delta)?;
            }
        }
        Ok(())
    }

    fn finish_events(&mut self, on_delta: &mut dyn FnMut(Delta)) -> Result<(), Failure> {
        let last = self.events.as_mut().and_then(Events::finish);
        // An unfinished event that does not parse was cut, and the check below decides.
        if let Some(event) = last.filter(|event| read_json(&event.data).is_ok()) {
            self.read_event(&event, on_delta)?;
        }
        // `[DONE]` is not enough: a proxy may send it after the model behind it has failed.
        if self.draft.ended { Ok(()) } else { Err(self.client.fail(Fault::Cut(""))) }
    }

    fn read_event(
        &mut self,
        event: &Event,
        on_delta: &mut dyn FnMut(Delta),
    ) -> Result<(), Failure> {
        let data = event.data.trim();
        if self.is_complete || data == "[DONE]" {
            self.is_complete = true;
            return Ok(());
        }
        match (&*event.name, read_json(data)) {
            ("error", _) => Err(self.reported(data)),
            (_, Ok(json)) => {
                self.is_complete = matches!(
                    json.text("type"),
                    "message_stop" | "response.completed" | "response.incomplete"
                );
                self.read(&json, data, on_delta)
            }
            ("", Err(_)) => Err(self.client.malformed("has an event that is not JSON", data)),
            (_, Err(_)) => Ok(()),
        }
    }

    fn read(
        &mut self,
        json: &Value,
        text: &str,
        on_delta: &mut dyn FnMut(Delta),
    ) -> Result<(), Failure> {
        let has_error = |json: &Value| matches!(json.at("error"), Value::Record(_) | Value::Str(_));
        let failed = |choice: &Value| has_error(choice) || choice.text("finish_reason") == "error";
        if json.text("type") == "response.failed" {
            return Err(self.reported(&json.at("response").to_json()));
        }
        if has_error(json) || json.text("type") == "error" || json.items("choices").any(failed) {
            return Err(self.reported(text));
        }
        self.has_message |= match &mut self.reading {
            Reading::OpenAi(reading) => reading.read(json, &mut self.draft, on_delta),
            Reading::Responses(reading) => reading.read(json, &mut self.draft, on_delta),
            Reading::Anthropic(reading) => reading.read(json, &mut self.draft, on_delta),
        };
        Ok(())
    }
}

/// Whether a body is a stream of events. Servers and proxies label them too loosely to go by type.
fn starts_events(body: &[u8]) -> bool {
    let start = &body[..body.len().min(1024)];
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    ["data:", "event:", "id:", "retry:", ":"]
        .iter()
        .any(|field| start.starts_with(field.as_bytes()))
}
