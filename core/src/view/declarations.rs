//! A program's types as TypeScript declarations.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use crate::diagnostic::{printable, printable_json};
use crate::program::{ActionId, ActionKind, Program};
use crate::types::{Note, Type};
use crate::value::{Text, Value};

/// A type with more nodes than this is declared as `unknown`.
const LARGEST: u32 = 100_000;

/// A `.d.ts` file whose `Signature` types the input, the output and the tools of a program.
pub fn declarations(program: &Program) -> String {
    let mut writer = Writer::default();
    let input = match program.input.as_deref() {
        None | Some([]) => "undefined".into(),
        Some([only]) => writer.ty(only),
        Some(several) => writer.ty(&Type::tuple(several.iter().cloned())),
    };
    let output = writer.ty(&program.output);
    let needed: HashSet<_> = program.escaping.iter().collect();
    let mut tools = String::new();
    for (id, action) in (0..).map(ActionId).zip(&program.actions) {
        let ActionKind::Tool(tool) = &action.kind else { continue };
        if let Some(description) = &tool.description {
            let description =
                printable(description).replace("*/", "*\\/").replace("\n", "\n     * ");
            tools += &format!("    /** {description} */\n");
        }
        let argument = writer.ty(&action.input);
        // The result of a `Unit` tool is discarded.
        let discarded = matches!(action.output.bare(), Type::Unit);
        let result = if discarded { "unknown".into() } else { writer.ty(&action.output) };
        let sign = if needed.contains(&id) { ":" } else { "?:" };
        tools += &format!("    {}{sign} Tool<{argument}, {result}>;\n", key(&action.name));
    }
    let (import, tools) = match tools.is_empty() {
        true => ("", "{ [name: string]: never }".into()),
        false => ("import type { Tool } from \"redexa\";\n", format!("{{\n{tools}  }}")),
    };
    format!(
        "// Written by `redexa show --as dts`. Use it as `compile<Signature>(source)`.\n{import}\n\
         {}export interface Signature {{\n  input: {input};\n  output: {output};\n  tools: {tools};\n}}\n",
        writer.aliases
    )
}

#[derive(Default)]
struct Writer {
    declared: HashSet<Text>,
    aliases: String,
}

impl Writer {
    fn ty(&mut self, ty: &Type) -> String {
        match ty {
            _ if ty.size() > LARGEST => "unknown".into(),
            Type::Never => "never".into(),
            Type::Unit => "null".into(),
            Type::Bool => "boolean".into(),
            Type::Int | Type::Float => "number".into(),
            Type::Str | Type::Secret => "string".into(),
            Type::Label(label) => quoted(label),
            Type::List(item) if matches!(item.shape(), Type::Union(_)) => {
                format!("({})[]", self.ty(item))
            }
            Type::List(item) => self.ty(item) + "[]",
            Type::Tuple(items) => format!("[{}]", self.each(items).join(", ")),
            Type::Union(members) => self.each(members).join(" | "),
            Type::Record(record) if record.fields.is_empty() => {
                "{ [field: string]: unknown }".into()
            }
            Type::Record(record) => {
                let fields = record.fields.iter().map(|field| {
                    let sign = if field.optional { "?:" } else { ":" };
                    format!("{}{sign} {}", key(&field.name), self.ty(&field.ty))
                });
                format!("{{ {} }}", fields.collect::<Vec<_>>().join("; "))
            }
            Type::Json(json) => self.ty(&json.shape),
            Type::Parameter(parameter) => self.ty(&parameter.bound),
            Type::Noted(noted) => match &noted.note {
                Note::Alias(name) if is_free(name) => self.alias(name, &noted.ty),
                _ => self.ty(&noted.ty),
            },
            Type::Any | Type::Function(_) | Type::Broken => "unknown".into(),
        }
    }

    fn each(&mut self, types: &[Type]) -> Vec<String> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    fn alias(&mut self, name: &Text, ty: &Type) -> String {
        if self.declared.insert(name.clone()) {
            let ty = self.ty(ty);
            self.aliases += &format!("export type {name} = {ty};\n\n");
        }
        name.into()
    }
}

/// Whether a type can keep its name. TypeScript's reserved words are all in lower case.
fn is_free(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !matches!(name, "Signature" | "Tool")
}

fn key(name: &str) -> String {
    let plain = name.is_ascii() && crate::syntax::is_name(name);
    if plain { name.into() } else { quoted(name) }
}

fn quoted(text: &str) -> String {
    printable_json(&Value::from(text).to_json())
}
