//! The programs that the Example menu ships with, and what becomes of files that are opened.

use std::sync::LazyLock;

use redexa_core::import::{self, Group};
use redexa_core::source::Sources;
use redexa_core::value::{Text, Value};
use redexa_web_core::EXAMPLES as FILES;
use redexa_web_core::course::Lesson;
use redexa_web_core::draft::Draft;
use redexa_web_core::input::GREETING;
use redexa_web_core::script;
use serde::Deserialize;

use crate::shelf::{Entry, Shelf};

const INDEX: &str = include_str!("../../../static/examples/index.json");
const BLANK: &str = "agent reply { system: \"Be brief.\" }\n\nlet main = reply\n";

static EXAMPLES: LazyLock<Vec<Example>> =
    LazyLock::new(|| serde_json::from_str(INDEX).unwrap_or_default());

#[derive(Deserialize)]
struct Example {
    file: String,
    title: String,
    input: Value,
    #[serde(default)]
    replies: Value,
}

/// The user's programs, or else a lesson's one.
pub fn shelf(lesson: Option<&Lesson>) -> Shelf<Draft> {
    if let Some(lesson) = lesson {
        let draft = Draft {
            script: script::text(&lesson.replies),
            ..Draft::new(lesson.start.into(), &lesson.input.to_text())
        };
        return Shelf::new("lesson", vec![Entry::new(lesson.id, lesson.title, Some(draft))]);
    }
    let entry = |Example { file, title, input, .. }: &Example| {
        let text = FILES.iter().find(|(name, _)| name == file).map_or(BLANK, |file| file.1);
        Entry::new(file, title, Some(Draft::new(text.into(), &input.to_text())))
    };
    let own = Entry::new("own", "Your own program", Some(Draft::new(BLANK.into(), GREETING)));
    Shelf::new("program", EXAMPLES.iter().map(entry).chain([own]).collect())
}

/// The script in force. An example's was written for its original, so an edit leaves it out.
pub fn script(entry: &Entry<Draft>, draft: &Draft) -> String {
    let example = EXAMPLES.iter().find(|example| example.file == entry.id);
    match example.filter(|_| entry.original.as_ref() == Some(draft)) {
        Some(example) => script::text(&example.replies),
        None => draft.script.clone(),
    }
}

/// The file to start from while one is on show: files that hold several programs are looked at
/// one program at a time.
pub fn entry_for(sources: &Sources, shown: usize) -> Option<Text> {
    let [_, _, ..] = sources.files[..] else { return None };
    let (name, groups) = (&sources.files.get(shown)?.name, import::groups(sources));
    let is_current = |group: &&Group| Some(&group.entry) == sources.entry.as_ref();
    // A file that belongs to no program, such as one just added, leaves the current one on show.
    let best = groups.iter().min_by_key(|group| (!group.files.contains(name), !is_current(group)));
    Some(best.map_or(name, |group| &group.entry).clone())
}

/// The index of the file to show first.
pub fn entry_index(sources: &Sources) -> usize {
    sources.files.iter().position(|file| Some(&file.name) == sources.entry.as_ref()).unwrap_or(0)
}
