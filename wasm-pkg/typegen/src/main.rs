//! Writes `js/shapes.ts`: the TypeScript type of each Rust type that crosses to JavaScript as JSON.
//!
//! It reads the Rust source, with its serde attributes and its comments. Generators that work by
//! derive need `std` and a trait on every field's type, which a `no_std` core can't give them.

mod attributes;
mod shapes;
mod write;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use shapes::SHAPES;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OUTPUT: &str = "wasm-pkg/js/shapes.ts";

const HEADER: &str = "\
// Written by `cargo run -p redexa-typegen` from the Rust types. Edit those, and run it again.

/** Any JSON value. An integer that a `number` can't hold exactly is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };
";

fn main() -> Result<()> {
    Ok(fs::write(in_project(OUTPUT), generate()?)?)
}

fn in_project(path: &str) -> PathBuf {
    // Cargo sets this as it runs the program, so it is right even if the checkout has moved.
    let folder = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    Path::new(&folder).join("../..").join(path)
}

fn generate() -> Result<String> {
    let mut text = String::from(HEADER);
    for (path, shapes) in SHAPES {
        let source = fs::read_to_string(in_project(path));
        let file = syn::parse_file(&source.map_err(|error| format!("{path}: {error}"))?)?;
        for shape in *shapes {
            let declaration = write::declaration(path, &file, shape);
            text += "\n";
            text += &declaration.map_err(|error| format!("{path}, `{}`: {error}", shape.rust))?;
        }
    }
    Ok(text)
}

#[test]
fn the_committed_types_are_current() -> Result<()> {
    let is_current = fs::read_to_string(in_project(OUTPUT))? == generate()?;
    assert!(is_current, "{OUTPUT} is out of date; run `cargo run -p redexa-typegen`");
    Ok(())
}
