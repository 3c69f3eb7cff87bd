//! The programs in the menu. Each keeps its own edits, so opening one never overwrites another.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use redexa_core::handler::Mock;
use redexa_core::run::Reply;
use redexa_core::value::Value;
use serde::{Deserialize, Serialize};

use crate::storage;

/// Each example's file name and text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));
const INDEX: &str = include_str!("../../../static/examples/index.json");
const BLANK: &str = "agent reply { system: \"Be brief.\" }\n\nlet main = reply\n";

/// The examples, and then a page for the user's own program and one for a journal's.
pub static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let mut examples: Vec<Example> = serde_json::from_str(INDEX).unwrap_or_default();
    for (file, title) in [("own", "Your own program"), ("journal", "The last journal's program")] {
        let (file, title) = (file.into(), title.into());
        examples.push(Example { file, title, input: "Hello!".into(), replies: BTreeMap::new() });
    }
    examples
});

/// A program and its input.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    pub input: String,
}

/// One entry of the menu.
#[derive(Deserialize)]
pub struct Example {
    pub file: String,
    pub title: String,
    input: Value,
    /// What the mock answers for each agent and tool, in turn.
    #[serde(default)]
    replies: BTreeMap<String, Vec<Value>>,
}

impl Example {
    /// The one that was open last time.
    pub fn latest() -> &'static Example {
        let file = storage::load(storage::OPEN_PROGRAM);
        EXAMPLES.iter().find(|it| Some(&it.file) == file.as_ref()).unwrap_or(&EXAMPLES[0])
    }

    /// The example as it ships.
    pub fn original(&self) -> Draft {
        let text = FILES.iter().find(|(name, _)| *name == self.file).map_or(BLANK, |file| file.1);
        Draft { text: text.into(), input: self.input.to_text().to_string() }
    }

    /// What the user left here, or else the original.
    pub fn open(&self) -> Draft {
        storage::save(storage::OPEN_PROGRAM, &self.file);
        let kept = storage::load(&self.key()).and_then(|json| serde_json::from_str(&json).ok());
        kept.unwrap_or_else(|| self.original())
    }

    /// Keeps a draft, and says whether the browser took it.
    pub fn save(&self, draft: &Draft) -> bool {
        serde_json::to_string(draft).is_ok_and(|json| storage::save(&self.key(), &json))
    }

    /// The mock for a draft. The script was written for the original, so an edit leaves it out.
    pub fn mock(&self, draft: &Draft, seed: u64) -> Mock {
        let scripts = self.replies.iter().filter(|_| *draft == self.original());
        scripts.fold(Mock::new(seed), |mock, (name, replies)| {
            mock.script(name, replies.iter().map(reply))
        })
    }

    fn key(&self) -> String {
        format!("{}.{}", storage::DRAFTS, self.file)
    }
}

fn reply(value: &Value) -> Reply {
    let json = value.to_json();
    match serde_json::from_str::<redexa_core::model::ModelReply>(&json) {
        Ok(reply) if !reply.tool_calls.is_empty() => reply.into(),
        _ => Reply::Value(value.clone()),
    }
}
