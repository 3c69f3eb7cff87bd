//! Findings in SARIF 2.1.0, the format that code-scanning services read.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Deserialize;

use super::RULES;
use crate::value::Value;

/// A finding in the JSON shape that `check` gives, so that a host can gather those of many programs.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reported {
    code: String,
    severity: String,
    message: String,
    hint: Option<String>,
    file: String,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

/// A SARIF log with one run.
pub fn sarif(findings: &[Reported]) -> Value {
    let codes: BTreeSet<&str> = findings.iter().map(|found| found.code.as_str()).collect();
    let rule = |code: &str| {
        let summary = RULES
            .iter()
            .find(|rule| rule.code == code)
            .map(|rule| ("shortDescription", text(rule.summary)));
        Value::record([("id", code.into())].into_iter().chain(summary))
    };
    let driver = Value::record([
        ("name", "redexa".into()),
        ("version", env!("CARGO_PKG_VERSION").into()),
        ("rules", codes.into_iter().map(rule).collect()),
    ]);
    let run = Value::record([
        ("tool", Value::record([("driver", driver)])),
        ("columnKind", "unicodeCodePoints".into()),
        ("results", findings.iter().map(result).collect()),
    ]);
    Value::record([
        ("$schema", "https://json.schemastore.org/sarif-2.1.0.json".into()),
        ("version", "2.1.0".into()),
        ("runs", [run].into_iter().collect()),
    ])
}

fn result(found: &Reported) -> Value {
    let region = [
        ("startLine", found.line),
        ("startColumn", found.column),
        ("endLine", found.end_line),
        ("endColumn", found.end_column),
    ];
    let place = Value::record([
        ("artifactLocation", Value::record([("uri", uri(&found.file).as_str().into())])),
        ("region", Value::record(region.map(|(name, number)| (name, i64::from(number).into())))),
    ]);
    let lines: Vec<&str> =
        [Some(found.message.as_str()), found.hint.as_deref()].into_iter().flatten().collect();
    // In a message, braces mark placeholders and square brackets mark links.
    let message = lines
        .join("\nhint: ")
        .replace('{', "{{")
        .replace('}', "}}")
        .replace('[', "\\[")
        .replace(']', "\\]");
    Value::record([
        ("ruleId", found.code.as_str().into()),
        ("level", if found.severity == "info" { "note" } else { &found.severity }.into()),
        ("message", text(&message)),
        ("locations", [Value::record([("physicalLocation", place)])].into_iter().collect()),
    ])
}

fn text(text: &str) -> Value {
    Value::record([("text", text.into())])
}

/// A path as a URI reference.
fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}
