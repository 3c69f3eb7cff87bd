//! Why a call failed: its kind, a message that holds no key, and whether another try could help.

use alloc::format;
use alloc::string::String;

use super::{Client, Loose, read_json};
use crate::run::Failure;
use crate::value::{Text, Value};

/// How many characters of a server's own words a message quotes.
const LONGEST_QUOTE: usize = 400;

/// What can go wrong below HTTP, with the platform's own words for it.
#[derive(Clone, Copy, Debug)]
pub enum Fault<'a> {
    /// No response came.
    Unreachable(&'a str),
    /// No response came to a page of this origin. A browser does not say why.
    Blocked {
        /// The page's origin.
        origin: &'a str,
    },
    /// The response stopped before its end.
    Cut(&'a str),
    /// The server was silent for the whole timeout.
    Stalled,
}

/// What a response says before its body.
pub struct Head {
    status: u16,
    retry_after_ms: Option<u64>,
    should_retry: Option<bool>,
    location: Option<String>,
}

impl Head {
    pub fn new(status: u16, header: &dyn Fn(&str) -> Option<String>) -> Head {
        // JSON's reader is linked in any case, and gives only finite numbers.
        let number = |name| Value::from_json(&header(name)?).ok()?.as_f64().filter(|it| *it >= 0.0);
        let wait = number("retry-after-ms").or(number("retry-after").map(|it| it * 1000.0));
        Head {
            status,
            retry_after_ms: wait.map(|millis| millis as u64),
            should_retry: header("x-should-retry").and_then(|word| word.parse().ok()),
            location: header("location"),
        }
    }

    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

/// A mistake in the host's settings.
pub fn misconfigured(message: impl Into<String>) -> Failure {
    failure("endpoint", false, message)
}

fn failure(kind: &'static str, retryable: bool, message: impl Into<String>) -> Failure {
    Failure { kind: kind.into(), retryable, ..Failure::new(message) }
}

impl Client {
    /// The failure of a call that got no whole response.
    pub fn fail(&self, fault: Fault) -> Failure {
        let address = self.address();
        let (kind, message) = match fault {
            Fault::Unreachable(cause) => {
                let cause = self.quote(cause);
                (
                    "network",
                    format!("could not reach {address}{cause}; check that the server is running"),
                )
            }
            Fault::Blocked { origin } => (
                "network",
                format!(
                    "could not reach {address}; check that the server is running, that it allows \
                     the origin {origin} (CORS), and, if it is on this computer or network, that \
                     the browser lets this page use the local network"
                ),
            ),
            Fault::Cut(cause) => {
                let cause = self.quote(cause);
                ("network", format!("the reply from {address} stopped before its end{cause}"))
            }
            Fault::Stalled => {
                ("timeout", format!("{address} sent nothing for {} seconds", self.timeout()))
            }
        };
        let partial = matches!(fault, Fault::Cut(_) | Fault::Stalled);
        Failure { partial, ..failure(kind, true, self.redact(&message)) }
    }

    /// The failure of a response that is in no format that was expected.
    pub(super) fn malformed(&self, problem: &str, body: &str) -> Failure {
        let (address, body) = (self.address(), self.quote(body));
        let message = format!("the reply from {address} {problem}{body}; check the base URL");
        failure("endpoint", false, self.redact(&message))
    }

    /// The failure that a status or a body reports.
    pub(super) fn rejected(&self, head: &Head, body: &str) -> Failure {
        let address = self.address();
        // A browser hides a redirect behind status 0.
        if matches!(head.status, 0 | 300..400) {
            let target = head.location.as_deref().and_then(|url| url.split('?').next());
            let target = self.quote(target.unwrap_or_default());
            return misconfigured(self.redact(&format!(
                "{address} answered with a redirect{target}; it is not followed, so that the key \
                 goes nowhere else: use the final address as the base URL"
            )));
        }
        let report = Report::read(body);
        let status = if head.is_ok() { report.status() } else { head.status };
        let (kind, retryable, hint) = self.classify(status, &report);
        let what = if head.is_ok() { "with an error".into() } else { format!("{status}") };
        let message = format!("{address} answered {what}{}{hint}", self.quote(&report.message));
        Failure {
            retry_after_ms: head.retry_after_ms,
            ..failure(kind, head.should_retry.unwrap_or(retryable), self.redact(&message))
        }
    }

    /// A failure's kind, whether it may pass, and what to do about it.
    fn classify(&self, status: u16, report: &Report) -> (&'static str, bool, &'static str) {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| report.words.contains(phrase));
        let too_long = ["context_length", "context_size", "context length", "prompt is too long"];
        match status {
            401 if self.endpoint.api_key.is_none() => ("auth", false, "; no API key is set"),
            401 => ("auth", false, "; check the API key"),
            403 => ("auth", false, "; check that the key, and this origin, may use the model"),
            402 => ("quota", false, "; the account needs credit"),
            _ if says(&["insufficient_quota"]) => ("quota", false, "; the account needs credit"),
            404 | 405 => ("endpoint", false, "; check the base URL and the model's name"),
            429 => ("rate_limit", true, ""),
            400..500 if status == 413 || says(&too_long) => {
                ("context_length", false, "; shorten the input, or lower `max_tokens`")
            }
            400 | 422 if says(&["response_format", "output_config"]) => {
                ("bad_request", false, "; if it has no structured output, set `schemaInPrompt`")
            }
            408 | 504 => ("timeout", true, ""),
            409 | 500.. => ("server", true, ""),
            _ => ("bad_request", false, ""),
        }
    }

    /// Outside text as one short, plain line in brackets. Keys go first, so that none is cut in two.
    fn quote(&self, text: &str) -> String {
        let text = self.redact(text);
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let spaced =
            words.filter(|word| !word.is_empty()).flat_map(|word| " ".chars().chain(word.chars()));
        let mut rest = spaced.skip(1);
        let line: String = rest.by_ref().take(LONGEST_QUOTE).collect();
        let more = if rest.next().is_some() { "…" } else { "" };
        if line.is_empty() { line } else { format!(" ({line}{more})") }
    }

    fn redact(&self, text: &str) -> String {
        self.secrets
            .iter()
            .fold(text.into(), |text: String, key| text.replace(&**key, "[redacted]"))
    }
}

/// An error's body, in whichever shape the server has for it.
struct Report {
    message: Text,
    /// Its type, code and message in lower case, to search.
    words: String,
    code: Option<u32>,
}

impl Report {
    fn read(body: &str) -> Report {
        let Ok(json) = read_json(body) else {
            return Report { message: body.into(), words: body.to_ascii_lowercase(), code: None };
        };
        let outer = json.as_list().and_then(|list| list.get(0)).unwrap_or(&json);
        let in_choice = outer.items("choices").find_map(|choice| choice.field("error"));
        let error = outer.field("error").or(in_choice).unwrap_or(outer);
        let places = [error.field("message"), outer.field("message"), outer.field("detail")];
        let message = places.into_iter().flatten().next().unwrap_or(error).to_text();
        let words = format!("{} {} {message}", error.text("type"), error.text("code"));
        Report { message, words: words.to_ascii_lowercase(), code: error.count("code") }
    }

    /// The status that an error inside a 200 stands for.
    fn status(&self) -> u16 {
        let named = [
            ("authentication_error", 401),
            ("permission_error", 403),
            ("not_found_error", 404),
            ("rate_limit", 429),
            ("invalid_request", 400),
            ("context_length", 400),
        ];
        let by_name = named.into_iter().find(|(name, _)| self.words.contains(name));
        let code = self.code.filter(|code| (400..600).contains(code));
        code.map(|code| code as u16).or(by_name.map(|(_, status)| status)).unwrap_or(500)
    }
}
