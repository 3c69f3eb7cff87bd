//! What the adapters in `js/adapters/` and `js/temporal/` need from the core.

use redexa_core::diagnostic::printable;
use redexa_core::library::Builtin;
use redexa_core::run::{Reply, Secrets};
use redexa_core::source::Span;
use redexa_core::syntax::ast::{Item, ItemKind, Module, Name, ToolClass, TypeExpr, TypeKind};
use redexa_core::syntax::{is_name, print};
use redexa_core::types::Type;
use redexa_core::value::{Text, Value};
use redexa_core::wire;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::boundary::{read, refuse, write};

/// The object schema in which a provider is asked for an answer of this schema.
#[wasm_bindgen(js_name = wrapSchema)]
pub fn wrap_schema(schema: &str) -> Result<String, String> {
    Ok(wire::wrap_schema(&read("schema", schema)?).to_json())
}

/// Words that ask for such an object, where a provider can't be given its schema.
#[wasm_bindgen(js_name = schemaInstruction)]
pub fn schema_instruction(wrapped: &str) -> Result<String, String> {
    Ok(wire::schema_instruction(&read("schema", wrapped)?))
}

/// The name that providers accept for the tool at a position in an agent's list.
#[wasm_bindgen(js_name = outerToolName)]
pub fn outer_tool_name(name: &str, position: usize) -> String {
    wire::outer_tool_name(name, || position)
}

/// The answer in a reply to a wrapped schema.
#[wasm_bindgen(js_name = unwrapAnswer)]
pub fn unwrap_answer(schema: &str, reply: &str) -> Result<String, String> {
    let is_wrapped = wire::is_wrapped_schema(&read("schema", schema)?);
    Ok(is_wrapped.then(|| wire::unwrap_answer(reply)).flatten().map_or(reply.into(), String::from))
}

/// A `Reply` without the values of these secrets.
#[wasm_bindgen(js_name = redactReply)]
pub fn redact_reply(secrets: &str, reply: &str) -> Result<String, String> {
    // The reader's own message would quote the value.
    let secrets: Vec<(Text, Text)> = read("secrets", secrets)
        .map_err(|_| refuse("usage", "each secret's value must be a string"))?;
    let reply: Reply =
        read("reply", reply).map_err(|_| refuse("usage", "the reply can't be read"))?;
    Ok(write(&Secrets::from_iter(secrets).redact(reply)))
}

/// The name by which a program knows an outside tool.
#[wasm_bindgen(js_name = toolName)]
pub fn tool_name(outside: &str) -> String {
    let name = outside.replace(|c: char| !is_name(&format!("_{c}")), "_");
    let declares = |name: &str| {
        redexa_core::compile(format!("tool {name}: Str -> Str\nlet main = {name}").as_str().into())
    };
    // These may be declared, but would hide what a program or a grant means by them.
    let hides = Builtin::named(&name).is_some() || ["llm", "io", "state", "main"].contains(&&*name);
    if is_name(&name) && !hides && declares(&name).is_ok() { name } else { format!("tool_{name}") }
}

#[derive(Deserialize)]
struct OutsideTool {
    name: Text,
    description: Option<Text>,
    input: Value,
    output: Option<Value>,
    readonly: bool,
    idempotent: bool,
}

/// `tool` declarations, from tools that are described by JSON Schemas.
#[wasm_bindgen(js_name = declareTools)]
pub fn declare_tools(tools: &str) -> Result<String, String> {
    let items = read::<Vec<OutsideTool>>("tools", tools)?.into_iter().map(declare).collect();
    Ok(print(&Module { items }))
}

fn declare(tool: OutsideTool) -> Item {
    let span = Span::default();
    let ty = |kind| Box::new(TypeExpr { kind, span });
    let mut doc: Vec<_> =
        tool.description.iter().flat_map(|text| text.lines()).map(printable).collect();
    // The server still checks what Redexa's schemas can't express.
    let mut checked =
        |schema: Value, part: &str, instead: TypeKind| match Type::from_schema(&schema) {
            Ok(_) => TypeKind::Json(schema),
            Err(refusal) => {
                let note = format!("Only the server checks its {part}: {refusal}");
                doc.extend(note.lines().map(printable));
                instead
            }
        };
    let input =
        checked(tool.input, "argument", TypeKind::Json(Value::record([("type", "object".into())])));
    let output = tool.output.map_or(TypeKind::Named("Str".into()), |schema| {
        checked(schema, "result", TypeKind::Named("Any".into()))
    });
    let class = match (tool.readonly, tool.idempotent) {
        (true, _) => ToolClass::Readonly,
        (_, true) => ToolClass::Idempotent,
        _ => ToolClass::Irreversible,
    };
    let ty = *ty(TypeKind::Function { input: ty(input), output: ty(output), effects: None });
    let doc = (!doc.is_empty()).then(|| doc.join("\n").into());
    Item {
        name: Name { text: tool.name, span },
        doc,
        kind: ItemKind::Tool { ty, tags: Vec::new(), class },
        span,
    }
}
