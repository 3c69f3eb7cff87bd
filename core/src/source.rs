//! Source files, and places in them.

use alloc::vec::Vec;

use ecow::EcoString;
use serde::{Deserialize, Serialize};

/// A range of bytes in one of a program's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Span {
    /// The file's index among the program's files.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both, or `self` when they lie in different files.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// One named text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// A relative path with `/` between its parts.
    pub name: EcoString,
    /// The whole content.
    pub text: EcoString,
}

/// Everything that a program is compiled from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    /// The files, which spans refer to by index.
    pub files: Vec<File>,
    /// The name of the file to start from, where the files leave a choice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<EcoString>,
}

impl Sources {
    /// The text under a span; empty if the span does not lie in these files.
    pub fn text(&self, span: Span) -> &str {
        let file = self.files.get(span.file as usize);
        file.and_then(|file| file.text.get(span.start as usize..span.end as usize)).unwrap_or("")
    }
}

/// A lone text is the file `main.rdx`.
impl From<&str> for Sources {
    fn from(text: &str) -> Self {
        Sources { files: [File { name: "main.rdx".into(), text: text.into() }].into(), entry: None }
    }
}
