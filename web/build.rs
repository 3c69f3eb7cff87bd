//! Lists the files in `static/examples`, so that the playground has them built in.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = "../static/examples";
    println!("cargo::rerun-if-changed={folder}");
    let mut table = String::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "rdx") {
            let name = path.file_name().unwrap_or_default();
            write!(table, "({name:?}, {:?}),", fs::read_to_string(&path)?)?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), format!("&[{table}]"))?)
}
