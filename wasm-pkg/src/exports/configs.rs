//! Sorting files into programs, and SARIF.

use redexa_core::{import, lint};
use wasm_bindgen::prelude::*;

use super::boundary::{read, write};

/// The programs among `Sources`, each as its entry and its files.
#[wasm_bindgen(js_name = groupFiles)]
pub fn group_files(sources: &str) -> Result<String, String> {
    Ok(write(&import::groups(&read("source", sources)?)))
}

/// The names of the files that a config may need.
#[wasm_bindgen(js_name = referencedFiles)]
pub fn referenced_files(name: &str, text: &str) -> Vec<String> {
    import::references(redexa_core::source::File { name: name.into(), text: text.into() })
}

/// The SARIF log of a list of diagnostics.
#[wasm_bindgen(js_name = sarifLog)]
pub fn sarif_log(diagnostics: &str) -> Result<String, String> {
    Ok(write(&lint::sarif(&read::<Vec<_>>("diagnostic", diagnostics)?)))
}
