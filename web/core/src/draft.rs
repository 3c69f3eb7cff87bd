//! What a user writes in the playground.

use redexa_core::import;
use redexa_core::lambda::Strategy;
use redexa_core::source::Sources;
use serde::{Deserialize, Serialize};

/// A program, with what it needs to run on the mock. It is stored and shared, so it must never
/// gain a field that names a server or holds a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// The program's files. There is at least one.
    pub sources: Sources,
    /// The argument of `main`, as it was typed.
    #[serde(default)]
    pub input: String,
    /// JSON: for each agent and tool, the mock's replies in turn.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub script: String,
}

impl Default for Draft {
    fn default() -> Self {
        Draft::new("".into(), "")
    }
}

impl Draft {
    /// A draft with no script. Its files lose their byte-order marks and carriage returns, as they
    /// would in the editor.
    pub fn new(mut sources: Sources, input: &str) -> Draft {
        for file in &mut sources.files {
            let text = file.text.trim_start_matches('\u{feff}');
            file.text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        Draft { sources, input: input.into(), script: String::new() }
    }

    /// The draft with the credentials in its configs masked.
    pub fn masked(&self) -> Draft {
        let sources = match import::read(&self.sources) {
            Some(config) => config.sources,
            None => self.sources.clone(),
        };
        Draft { sources, ..self.clone() }
    }
}

/// A λ-term, and how to reduce it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TermDraft {
    /// The definitions and the term.
    pub text: String,
    /// Which redex comes next.
    #[serde(default)]
    pub strategy: Strategy,
    /// Whether η-redexes reduce too.
    #[serde(default)]
    pub eta: bool,
}
