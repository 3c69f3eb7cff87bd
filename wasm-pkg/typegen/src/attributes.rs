//! What an item's attributes say of its JSON.

use heck::{ToLowerCamelCase, ToSnakeCase};
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta};

use crate::Result;

/// The attributes of a type, a field or a variant.
#[derive(Default)]
pub struct Attributes {
    /// The first paragraph of its comment. The rest is for readers of the Rust.
    pub doc: String,
    pub derives_serde: bool,
    rename: Option<String>,
    rename_all: Option<String>,
    pub has_default: bool,
    pub is_skipped: bool,
    pub is_sometimes_left_out: bool,
    pub is_flattened: bool,
}

impl Attributes {
    /// Fails on a serde attribute that it does not know, since that could change the JSON.
    pub fn read(attributes: &[Attribute]) -> Result<Attributes> {
        let mut found = Attributes::default();
        let lines = attributes.iter().filter_map(doc_line).take_while(|line| !line.is_empty());
        let doc = lines.collect::<Vec<_>>().join(" ");
        found.doc = doc.replace("[`", "`").replace("`]", "`").replace("`None`", "`null`");
        for attribute in attributes {
            if attribute.path().is_ident("derive") {
                let derived = attribute.meta.require_list()?.tokens.to_string();
                found.derives_serde |= derived.to_lowercase().contains("serialize");
            } else if attribute.path().is_ident("serde") {
                attribute.parse_nested_meta(|meta| {
                    let value = meta.value().and_then(|value| value.parse::<LitStr>());
                    let value = value.ok().map(|text| text.value());
                    match meta.path.require_ident()?.to_string().as_str() {
                        "rename" => found.rename = value,
                        "rename_all" => found.rename_all = value,
                        "default" => found.has_default = true,
                        "skip" => found.is_skipped = true,
                        "skip_serializing_if" => found.is_sometimes_left_out = true,
                        "flatten" => found.is_flattened = true,
                        "deny_unknown_fields" => {}
                        // These keep a field's shape: one scales a number, and one copies text.
                        "with" if value.as_deref() == Some("per_million") => {}
                        "deserialize_with" if value.is_some_and(|it| it.ends_with("long_text")) => {
                        }
                        other => return Err(meta.error(format!("`{other}` is not understood"))),
                    }
                    Ok(())
                })?;
            }
        }
        Ok(found)
    }

    /// The name in JSON of a field or a variant of the type with the attributes `owner`.
    pub fn name(&self, name: &Ident, owner: &Attributes) -> Result<String> {
        let name = name.to_string();
        Ok(match (&self.rename, owner.rename_all.as_deref()) {
            (Some(renamed), _) => renamed.clone(),
            (None, None) => name,
            (None, Some("camelCase")) => name.to_lower_camel_case(),
            (None, Some("snake_case")) => name.to_snake_case(),
            (None, Some("lowercase")) => name.to_lowercase(),
            (None, Some(case)) => return Err(format!("`{case}` is not understood").into()),
        })
    }
}

fn doc_line(attribute: &Attribute) -> Option<String> {
    let Meta::NameValue(pair) = &attribute.meta else { return None };
    let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value else { return None };
    pair.path.is_ident("doc").then(|| line.value().trim().into())
}
