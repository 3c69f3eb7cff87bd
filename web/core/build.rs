//! Lists the files in `static/examples` and `static/lessons`, so that they are built in.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    embed("examples", "rdx")?;
    embed("lessons", "md")
}

/// Writes a table of the name and text of a folder's files, in the order of their names.
fn embed(folder: &str, ending: &str) -> Result<(), Box<dyn Error>> {
    let source = Path::new("../../static").join(folder);
    println!("cargo::rerun-if-changed={}", source.display());
    let paths: Result<Vec<_>, _> = fs::read_dir(source)?.map(|it| it.map(|it| it.path())).collect();
    let mut paths = paths?;
    paths.sort();
    let mut table = String::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == ending)) {
        let text = fs::read_to_string(path)?.replace("\r\n", "\n");
        write!(table, "({:?}, {text:?}),", path.file_name().unwrap_or_default())?;
    }
    let target = Path::new(&env::var("OUT_DIR")?).join(format!("{folder}.rs"));
    Ok(fs::write(target, format!("&[{table}]"))?)
}
