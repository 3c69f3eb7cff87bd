//! Which Rust types are written, and under what names.

/// A Rust type that crosses as JSON.
pub struct Shape {
    pub rust: &'static str,
    pub typescript: &'static str,
    /// Whether it is described as Rust reads it, where defaults apply, or else as Rust writes it.
    pub is_read: bool,
}

const fn read(rust: &'static str, typescript: &'static str) -> Shape {
    Shape { rust, typescript, is_read: true }
}

const fn written(rust: &'static str, typescript: &'static str) -> Shape {
    Shape { rust, typescript, is_read: false }
}

const fn same(name: &'static str) -> Shape {
    written(name, name)
}

/// The shapes, by the file that defines them.
pub const SHAPES: &[(&str, &[Shape])] = &[
    ("core/src/source.rs", &[same("Span")]),
    ("core/src/diagnostic/mod.rs", &[same("Severity")]),
    (
        "core/src/diagnostic/locate.rs",
        &[same("Place"), written("Located", "Diagnostic"), same("Related")],
    ),
    ("core/src/cost/mod.rs", &[read("Limits", "Budget")]),
    ("core/src/cost/price.rs", &[read("Price", "Price")]),
    (
        "core/src/behaviour/report.rs",
        &[
            same("Effects"),
            same("Level"),
            written("Bound", "CostBound"),
            written("Stage", "CostShare"),
            same("Policy"),
            same("Verdict"),
        ],
    ),
    ("core/src/check/derivation.rs", &[same("Derivation")]),
    ("core/src/api.rs", &[read("CheckOptions", "CheckOptions"), same("Report")]),
    (
        "core/src/model/mod.rs",
        &[
            same("Profile"),
            same("ModelRequest"),
            same("ToolSpec"),
            same("Role"),
            same("Message"),
            same("ToolCall"),
            read("ModelReply", "ModelReply"),
            same("Stop"),
            same("Usage"),
        ],
    ),
    ("core/src/machine/settings.rs", &[read("Settings", "Settings"), same("Schedule")]),
    ("core/src/machine/account.rs", &[same("Cost")]),
    ("core/src/machine/error.rs", &[written("Error", "RunError")]),
    ("core/src/machine/mod.rs", &[same("BoundHit")]),
    (
        "core/src/machine/exchange.rs",
        &[read("Failure", "Failure"), written("Event", "ActionEvent"), same("EventKind")],
    ),
    (
        "core/src/machine/view.rs",
        &[
            written("State", "MachineState"),
            same("Step"),
            same("Branch"),
            written("FrameView", "Frame"),
        ],
    ),
    (
        "core/src/run/outcome.rs",
        &[same("Outcome"), same("Status"), same("Waiting"), written("Reason", "WaitReason")],
    ),
    ("core/src/run/fork.rs", &[same("Repeat")]),
    ("core/src/wire/endpoint.rs", &[same("Api"), read("Endpoint", "Endpoint")]),
    ("core/src/lambda/strategy.rs", &[same("Strategy")]),
    ("core/src/lambda/reduce.rs", &[written("Status", "ReductionStatus")]),
    ("core/src/lambda/redex.rs", &[written("Rule", "ReductionRule")]),
    ("core/src/lambda/layout.rs", &[written("Part", "RedexPart")]),
    ("core/src/lambda/export.rs", &[same("Format")]),
    (
        "wasm-pkg/src/exports/lambda.rs",
        &[read("Settings", "LambdaOptions"), same("Reduction"), same("TraceLine"), same("Derived")],
    ),
    ("wasm-pkg/src/exports/program.rs", &[same("Needs")]),
];

/// The TypeScript for a type that is named in the file at `path`, and has no parameters.
pub fn named(path: &str, name: &str) -> Option<&'static str> {
    match name {
        "bool" => return Some("boolean"),
        "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" | "f32" | "f64" => {
            return Some("number");
        }
        "Picodollars" | "TermId" | "ActionId" => return Some("number"),
        "str" | "String" | "Text" | "EcoString" | "Position" => return Some("string"),
        // The machine's rules are defined by a macro, and are written as their names.
        "Rule" if path.contains("machine") => return Some("string"),
        "Value" => return Some("Json"),
        _ => {}
    }
    // Of two types with one name, the one that is meant is in the folder of the same subject.
    let words = |path: &'static str| path.split(['/', '.']);
    let kinship = |home| words(home).filter(|word| path.contains(word)).count();
    let candidates = SHAPES.iter().flat_map(|(home, shapes)| {
        shapes.iter().filter(|shape| shape.rust == name).map(move |shape| (kinship(home), shape))
    });
    candidates.max_by_key(|(kinship, _)| *kinship).map(|(_, shape)| shape.typescript)
}
