//! Tells which framework a file is for, and which files belong together.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::OnceCell;

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use super::code::commas;
use super::node::Node;
use super::writer::Writer;
use super::{adk, autogen, crewai, dify, lambdagent, langchain, yaml};
use crate::diagnostic::Diagnostic;
use crate::source::{File, Sources, Span};
use crate::value::Text;

/// How deep files may include one another.
const MAX_INCLUDES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Lambdagent,
    Crewai,
    Dify,
    Adk,
    Autogen,
    Langchain,
}

impl Format {
    /// The formats with the most telling keys are tried first.
    fn of(root: &Node) -> Option<Format> {
        let formats = [
            (Format::Dify, dify::recognises as fn(&Node) -> bool),
            (Format::Autogen, autogen::recognises),
            (Format::Langchain, langchain::recognises),
            (Format::Adk, adk::recognises),
            (Format::Lambdagent, lambdagent::recognises),
            (Format::Crewai, crewai::recognises),
        ];
        formats.iter().find(|(_, recognises)| recognises(root)).map(|(format, _)| *format)
    }

    pub fn name(self) -> &'static str {
        match self {
            Format::Lambdagent => "lambdagent",
            Format::Crewai => "crewai",
            Format::Dify => "dify",
            Format::Adk => "adk",
            Format::Autogen => "autogen",
            Format::Langchain => "langchain",
        }
    }
}

/// Files that make one program.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// The file to start from.
    pub entry: Text,
    /// The entry and every file that it leads to.
    pub files: Vec<Text>,
}

/// Sorts files into programs. Files that are no agent config belong to none.
pub fn groups(sources: &Sources) -> Vec<Group> {
    let name = |file: usize| sources.files[file].name.clone();
    let group = |files: Vec<usize>| Group {
        entry: name(files[0]),
        files: files.into_iter().map(name).collect(),
    };
    Files::new(sources).groups().into_iter().map(group).collect()
}

/// The names of the files that a config may need, for a host that reads files on demand.
pub fn references(file: File) -> Vec<String> {
    Files::new(&Sources { files: [file].into(), entry: None }).references(0)
}

fn has_config_name(name: &str) -> bool {
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

/// Whether the entry is a config, by its name or, for text pasted as `main.rdx`, by its content.
pub fn is_config(sources: &Sources) -> bool {
    let is_entry = |file: &&File| sources.entry.as_ref().is_none_or(|entry| *entry == file.name);
    let mut entries = sources.files.iter().filter(is_entry).peekable();
    entries.peek().is_some()
        && entries.all(|file| has_config_name(&file.name) || starts_as_data(&file.text))
}

/// No Redexa source starts with `{`, `---`, `#` or `key:`.
fn starts_as_data(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let after_word = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_-".contains(c));
    (text.starts_with(['{', '#', '%']) || text.starts_with("---") || after_word.starts_with(':'))
        && yaml::parse(text, 0, &mut Vec::new()).is_ok_and(|root| Format::of(&root).is_some())
}

/// Whether a file that does not parse was meant as a config, and is not some other tool's template.
fn resembles_config(text: &str) -> bool {
    let keys = [
        "systemPrompt",
        "backstory",
        "expected_output",
        "instruction",
        "agent_class",
        "_type",
        "llm_config",
        "sourceHandle",
        "model_config",
        "prompt",
    ];
    keys.iter().any(|key| text.contains(&format!("{key}:")) || text.contains(&format!("{key}\":")))
}

struct Document {
    root: Result<Node, Diagnostic>,
    warnings: Vec<Diagnostic>,
}

/// The given files, each parsed when it is first needed.
pub struct Files<'a> {
    sources: &'a Sources,
    documents: Vec<OnceCell<Document>>,
    by_name: HashMap<String, usize>,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let named = |(index, file): (usize, &File)| {
            Some((beside("", file.name.trim_start_matches('/'))?, index))
        };
        Files {
            sources,
            documents: sources.files.iter().map(|_| OnceCell::new()).collect(),
            by_name: sources.files.iter().enumerate().filter_map(named).collect(),
        }
    }

    /// A file's document, or why it has none.
    pub fn root(&self, file: usize) -> Result<&Node, &Diagnostic> {
        let parse = || {
            let mut warnings = Vec::new();
            let root = yaml::parse(&self.sources.files[file].text, file as u32, &mut warnings);
            Document { root, warnings }
        };
        self.documents[file].get_or_init(parse).root.as_ref()
    }

    fn name(&self, file: usize) -> &str {
        self.sources.files[file].name.trim_start_matches('/')
    }

    /// What the YAML reader found in the files that were read.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.documents
            .iter()
            .filter_map(OnceCell::get)
            .flat_map(|document| document.warnings.clone())
    }

    /// The document to start from, and its format.
    pub fn entry(&self) -> Result<(Format, &Node), Diagnostic> {
        let named = |entry: &Text| self.sources.files.iter().position(|file| file.name == *entry);
        let file = match self.sources.entry.as_ref().and_then(named) {
            Some(file) => file,
            None => match self.groups().as_slice() {
                [] => 0,
                [only] => only[0],
                several => {
                    let names =
                        commas(several.iter().map(|group| format!("`{}`", self.name(group[0]))));
                    let message = format!("the files hold several programs: {names}");
                    return Err(Diagnostic::error("E401", Span::default(), message)
                        .hint("name one as the entry"));
                }
            },
        };
        let root = self.root(file).map_err(Clone::clone)?;
        let format = Format::of(root).ok_or_else(|| {
            let message = if root.is_null() { "the file is empty" } else { "the file is no agent config" };
            Diagnostic::error("E401", root.span, message)
                .hint("Redexa reads configs for lambdagent, CrewAI, Dify, Google ADK, AutoGen and LangChain")
        })?;
        Ok((format, root))
    }

    fn references(&self, file: usize) -> Vec<String> {
        let Ok(root) = self.root(file) else { return Vec::new() };
        let mut paths = Vec::new();
        match Format::of(root) {
            Some(Format::Crewai) => return crewai::partner_names(self.name(file), root),
            Some(Format::Lambdagent) => {
                root.walk(&mut |node| paths.extend(lambdagent::includes(node)))
            }
            Some(Format::Adk) => root.walk(&mut |node| paths.extend(adk::includes(node))),
            Some(Format::Langchain) => {
                root.walk(&mut |node| paths.extend(langchain::includes(node)))
            }
            _ => {}
        }
        paths.iter().filter_map(|path| beside(self.name(file), path.text())).collect()
    }

    /// The files that a file refers to.
    fn neighbours(&self, file: usize) -> Vec<usize> {
        self.references(file).iter().filter_map(|name| self.by_name.get(name).copied()).collect()
    }

    /// The other half of a crew: the file with the matching name or, among two files, the other.
    pub fn partner(&self, root: &Node) -> Option<Result<&Node, &Diagnostic>> {
        let file = root.span.file as usize;
        let other = (self.documents.len() == 2).then(|| 1 - file);
        let other = other
            .filter(|other| self.root(*other).is_ok_and(|other| crewai::completes(root, other)));
        self.neighbours(file).first().copied().or(other).map(|partner| self.root(partner))
    }

    /// Each program's files, entry first. Files that nothing refers to are the entries, and then
    /// one file of each remaining cycle.
    fn groups(&self) -> Vec<Vec<usize>> {
        let files = 0..self.documents.len();
        let is_program = |file: &usize| {
            !has_config_name(self.name(*file))
                || self.root(*file).map_or_else(
                    |_| resembles_config(&self.sources.files[*file].text),
                    |root| Format::of(root).is_some(),
                )
        };
        let link = |file| match self.root(file) {
            Ok(root) if Format::of(root) == Some(Format::Crewai) => {
                let span = |partner: Result<&Node, &Diagnostic>| {
                    partner.map_or_else(|error| error.span, |root| root.span)
                };
                self.partner(root).map(|partner| span(partner).file as usize).into_iter().collect()
            }
            _ => self.neighbours(file),
        };
        let links: Vec<Vec<usize>> = files.clone().map(link).collect();
        let included: HashSet<usize> = links.iter().flatten().copied().collect();
        let mut entries: Vec<usize> = files.filter(is_program).collect();
        crate::order::sort_by_key(&mut entries, |file| included.contains(file));
        let (mut groups, mut grouped) = (Vec::new(), HashSet::new());
        for entry in entries {
            if grouped.contains(&entry) {
                continue;
            }
            let (mut group, mut seen, mut next) =
                (Vec::from([entry]), HashSet::<_>::from([entry]), 0);
            while let Some(&file) = group.get(next) {
                group.extend(links[file].iter().filter(|link| seen.insert(**link)));
                next += 1;
            }
            grouped.extend(seen);
            groups.push(group);
        }
        crate::order::sort(&mut groups);
        groups
    }

    /// The document that `path` names, inside the files in `chain`, or `None` after an error.
    pub fn include(&self, writer: &mut Writer, path: &Node, chain: &[u32]) -> Option<&Node> {
        let written = path.text();
        let error =
            |problem: &str| Diagnostic::error("E403", path.span, format!("`{written}` {problem}"));
        let name = beside(self.name(path.span.file as usize), written);
        let found = match name.map(|name| self.by_name.get(&name)) {
            None => {
                Err(error("lies outside the given folder")
                    .hint("give a folder that holds both files"))
            }
            Some(None) => Err(error("is not among the given files")
                .hint("a config can include only files in the given folder")),
            Some(Some(&file)) if chain.contains(&(file as u32)) => Err(error("includes itself")),
            Some(Some(_)) if chain.len() > MAX_INCLUDES => {
                Err(error("is included more than 16 files deep"))
            }
            Some(Some(&file)) => self.root(file).map_err(Clone::clone).and_then(|root| {
                if root.is_map() { Ok(root) } else { Err(error("holds no mapping")) }
            }),
        };
        found.map_err(|error| writer.findings.push(error)).ok()
    }

    /// The text of the file that `path` names, or `None` after an error.
    pub fn include_text(&self, writer: &mut Writer, path: &Node) -> Option<String> {
        let name = beside(self.name(path.span.file as usize), path.text());
        let Some(&file) = name.and_then(|name| self.by_name.get(&name)) else {
            writer.error(
                "E403",
                path.span,
                format!("`{}` is not among the given files", path.text()),
            );
            return None;
        };
        Some(self.sources.files[file].text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }
}

/// The name of `path` as seen from the file `from`, unless it is absolute or climbs out.
pub fn beside(from: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) || path.contains(':') {
        return None;
    }
    let mut parts: Vec<&str> = from.split('/').filter(|part| *part != ".").collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
