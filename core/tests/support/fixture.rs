//! Files of named cases, each a source and the exact output that it must give:
//!
//! ```text
//! === name
//! source
//! ---
//! output
//! ```
//!
//! Run the tests with `UPDATE_FIXTURES=1` to write the outputs in, and then review the diff.

use std::path::Path;

/// Checks each case of a file under `core/tests` against what `run` makes of its source.
pub fn check_fixtures(path: &str, run: impl Fn(&str) -> String) {
    let path = Path::new("tests").join(path);
    let text = std::fs::read_to_string(&path).unwrap();
    let update = std::env::var_os("UPDATE_FIXTURES").is_some();
    let mut cases = Vec::new();
    for case in text.strip_prefix("=== ").unwrap().split("\n=== ") {
        let (name, rest) = case.split_once('\n').unwrap();
        let (source, expected) = rest.split_once("---\n").unwrap_or((rest, ""));
        let output = run(source);
        assert!(update || output.trim_end() == expected.trim_end(), "`{name}` gave\n{output}");
        cases.push(format!("=== {name}\n{source}---\n{output}"));
    }
    if update {
        std::fs::write(path, cases.join("\n")).unwrap();
    }
}
