//! Programs as text: formatted, translated from a config, or as TypeScript declarations.

use redexa_core::diagnostic::Severity;
use redexa_core::source::Sources;
use redexa_core::{import, syntax, view};
use wasm_bindgen::prelude::*;

use super::boundary::{compiled, read, refuse, reject};

/// Lays out the one `.rdx` file of a source.
#[wasm_bindgen(js_name = formatSource)]
pub fn format_source(sources: &str) -> Result<String, String> {
    format(&read("source", sources)?)
}

fn format(sources: &Sources) -> Result<String, String> {
    let [file] = &sources.files[..] else {
        return Err(refuse("usage", "there are several files; name one `.rdx` file"));
    };
    syntax::format(&file.text).map_err(|problems| reject(sources, &problems))
}

/// The source that a config stands for, or an `.rdx` file laid out.
#[wasm_bindgen(js_name = showSource)]
pub fn show_source(sources: &str) -> Result<String, String> {
    let sources = read("source", sources)?;
    let Some(mut imported) = import::read(&sources) else { return format(&sources) };
    imported.diagnostics.retain(|finding| finding.severity == Severity::Error);
    // A config with a mistake in it is still worth seeing, if a program could be made of it.
    if imported.module.items.is_empty() {
        return Err(reject(&imported.sources, &imported.diagnostics));
    }
    Ok(syntax::print(&imported.module))
}

/// A program's types as a `.d.ts` file.
#[wasm_bindgen(js_name = showDeclarations)]
pub fn show_declarations(sources: &str) -> Result<String, String> {
    Ok(view::declarations(&*compiled(sources)?))
}
