//! Share links. The fragment is `#v1/`, then JSON, compressed with zlib, in URL-safe Base64.
//!
//! A fragment is never sent to a server. zlib's checksum tells a damaged link from a sound one.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::draft::{Draft, TermDraft};
use crate::key;

/// The version of the format that is written, and the newest that can be read.
const VERSION: &str = "1";
/// The longest fragment, in characters. Firefox takes no address over 1 MiB.
pub const MAX_LENGTH: usize = 1_000_000;
/// The most that a link may hold once it is inflated, in bytes.
pub const MAX_BYTES: usize = 4_000_000;
/// The most files that a link may hold.
pub const MAX_FILES: usize = 200;

/// What a link opens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// A program, in the debugger.
    Program(ProgramLink),
    /// A term, in the λ lab.
    Term(TermLink),
}

/// A program, and a place in its run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramLink {
    /// The program and its input.
    pub draft: Draft,
    /// The seed of the replies that the mock makes up.
    #[serde(default)]
    pub seed: u64,
    /// The number of steps to take.
    #[serde(default)]
    pub step: u32,
    /// The run's journal, if its replies were shared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub journal: Option<String>,
}

/// A λ-term, and a place in its reduction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TermLink {
    /// The term and its strategy.
    pub draft: TermDraft,
    /// The number of steps to take.
    #[serde(default)]
    pub step: u32,
}

/// Why a link can't be made or opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkError {
    /// It was cut short or changed.
    Damaged,
    /// It is past one of the limits.
    TooLarge,
    /// It is in a format that this release does not know.
    Newer,
    /// It would give away an API key.
    HoldsKey,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Damaged => "This link is damaged. It may have been cut short when it was copied.",
            Self::TooLarge => {
                "This link is too large. One can be a million characters long, and hold 4 MB in 200 files."
            }
            Self::Newer => "This link was made by a newer Redexa than this one.",
            Self::HoldsKey => {
                "There is an API key in this text or its replies. Take it out, and share again."
            }
        })
    }
}

impl std::error::Error for LinkError {}

impl Link {
    /// Whether a fragment, with its `#`, is meant as a link of any version.
    pub fn is_link(fragment: &str) -> bool {
        fragment.strip_prefix("#v").is_some_and(|rest| rest.starts_with(char::is_numeric))
    }

    /// The fragment, with its `#`. A config's credentials are masked, and the link is refused if
    /// it still holds the user's `key`, or anything that looks like one.
    pub fn encode(mut self, key: &str) -> Result<String, LinkError> {
        if let Link::Program(program) = &mut self {
            program.draft = program.draft.masked();
        }
        let holds_key = |text: &str| key::holds(text, key) || key::looks_keyed(text);
        if self.texts().into_iter().any(holds_key) {
            return Err(LinkError::HoldsKey);
        }
        let json = serde_json::to_string(&self.within_limits()?).map_err(|_| LinkError::Damaged)?;
        if json.len() > MAX_BYTES {
            return Err(LinkError::TooLarge);
        }
        let data = URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json.as_bytes(), 9));
        Some(format!("#v{VERSION}/{data}"))
            .filter(|fragment| fragment.len() <= MAX_LENGTH)
            .ok_or(LinkError::TooLarge)
    }

    /// Reads a fragment, with its `#`. Fields that it does not know are ignored.
    pub fn decode(fragment: &str) -> Result<Link, LinkError> {
        if fragment.len() > MAX_LENGTH {
            return Err(LinkError::TooLarge);
        }
        let parts = fragment.strip_prefix("#v").and_then(|rest| rest.split_once('/'));
        let data = match parts {
            Some((VERSION, data)) => data,
            Some((other, _)) if other.parse::<u32>().is_ok_and(|version| version > 1) => {
                return Err(LinkError::Newer);
            }
            _ => return Err(LinkError::Damaged),
        };
        // A link that ends a sentence often takes the punctuation with it.
        let data = data.trim_end_matches(['.', ',', ';', ')']);
        let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| LinkError::Damaged)?;
        let json = decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => LinkError::TooLarge,
                _ => LinkError::Damaged,
            }
        })?;
        let json = str::from_utf8(&json).map_err(|_| LinkError::Damaged)?;
        serde_json::from_str::<Link>(json).map_err(|_| LinkError::Damaged)?.within_limits()
    }

    fn within_limits(self) -> Result<Link, LinkError> {
        match &self {
            Link::Program(it) if it.draft.sources.files.is_empty() => Err(LinkError::Damaged),
            Link::Program(it) if it.draft.sources.files.len() > MAX_FILES => {
                Err(LinkError::TooLarge)
            }
            _ => Ok(self),
        }
    }

    fn texts(&self) -> Vec<&str> {
        match self {
            Link::Term(term) => vec![&term.draft.text],
            Link::Program(ProgramLink { draft, journal, .. }) => {
                let files = draft.sources.files.iter().flat_map(|it| [&*it.name, &*it.text]);
                files.chain([&*draft.input, &*draft.script]).chain(journal.as_deref()).collect()
            }
        }
    }
}
