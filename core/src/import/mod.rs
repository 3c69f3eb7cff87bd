//! Reads other frameworks' agent configs as Redexa programs.
//!
//! Each importer writes source that is marked with places in the user's files. The ordinary parser
//! reads it, so an imported program is always one that could have been written by hand.

mod adk;
mod autogen;
mod code;
mod credentials;
mod crewai;
mod dify;
mod files;
mod lambdagent;
mod langchain;
mod node;
mod origin;
mod writer;
mod yaml;

use alloc::format;
use alloc::vec::Vec;

pub use files::{Group, groups, references};

use self::credentials::without_credentials;
use self::files::{Files, Format};
use self::writer::Writer;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{Sources, Span};
use crate::syntax::ast::Module;

/// The program that a config describes.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The framework's name, or `unknown` if the file is no config.
    pub format: &'static str,
    /// The program, with spans into the config. It is empty if there is an error.
    pub module: Module,
    /// The config's files, with their credentials masked.
    pub sources: Sources,
    /// What was found while reading.
    pub diagnostics: Vec<Diagnostic>,
}

/// Imports the sources, or gives `None` if their entry is Redexa source.
pub fn read(sources: &Sources) -> Option<Imported> {
    files::is_config(sources).then(|| read_config(sources))
}

// Kept apart so that the playground can load the importers late.
#[inline(never)]
fn read_config(sources: &Sources) -> Imported {
    let files = Files::new(sources);
    let (format, module, diagnostics) = translate(&files);
    let sources = without_credentials(sources, &files, &module);
    Imported { format, module, sources, diagnostics }
}

fn translate(files: &Files) -> (&'static str, Module, Vec<Diagnostic>) {
    let (format, root) = match files.entry() {
        Ok(entry) => entry,
        Err(error) => return ("unknown", Module::default(), [error].into()),
    };
    let mut writer = Writer::default();
    let home = Span { file: root.span.file, start: 0, end: 0 };
    writer.lint("L000", home, format!("read as a config for {}", format.name()));
    match format {
        Format::Lambdagent => lambdagent::import(&mut writer, files, root),
        Format::Crewai => crewai::import(&mut writer, files, root),
        Format::Dify => dify::import(&mut writer, root),
        Format::Adk => adk::import(&mut writer, files, root),
        Format::Autogen => autogen::import(&mut writer, root),
        Format::Langchain => langchain::import(&mut writer, files, root),
    }
    let mut diagnostics = writer.findings;
    diagnostics.extend(files.warnings());
    if diagnostics.iter().any(|finding| finding.severity == Severity::Error) {
        return (format.name(), Module::default(), diagnostics);
    }
    let (module, errors) = origin::parse_marked(&writer.source, home);
    diagnostics.extend(errors);
    (format.name(), module, diagnostics)
}
