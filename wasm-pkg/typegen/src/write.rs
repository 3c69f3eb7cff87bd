//! One Rust type as a TypeScript declaration.

use syn::visit::Visit;
use syn::{File, GenericArgument, Item, ItemEnum, ItemStruct, PathArguments, Type};

use crate::Result;
use crate::attributes::Attributes;
use crate::shapes::{Shape, named};

/// The declaration of a shape that the file at `path` defines.
pub fn declaration(path: &str, file: &File, shape: &Shape) -> Result<String> {
    for item in &file.items {
        match item {
            Item::Enum(item) if item.ident == shape.rust => return union(item, shape),
            Item::Struct(item) if item.ident == shape.rust => {
                let Attributes { doc, derives_serde, .. } = Attributes::read(&item.attrs)?;
                let item = if derives_serde { item } else { stand_in(file, shape.rust)? };
                return Ok(comment(&doc, "") + &interface(path, item, shape)?);
            }
            _ => {}
        }
    }
    Err("it is not defined here".into())
}

/// The struct that a type's own `impl Serialize` declares, and writes in its place.
fn stand_in<'a>(file: &'a File, name: &str) -> Result<&'a ItemStruct> {
    struct Finder<'a>(Option<&'a ItemStruct>);
    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_item_struct(&mut self, item: &'a ItemStruct) {
            self.0.get_or_insert(item);
        }
    }
    let mut finder = Finder(None);
    for item in &file.items {
        if let Item::Impl(item) = item
            && item.trait_.as_ref().is_some_and(|(_, path, _)| path.is_ident("Serialize"))
            && parts(&item.self_ty).is_ok_and(|(own, _)| own == name)
        {
            finder.visit_item_impl(item);
        }
    }
    Ok(finder.0.ok_or("it derives no `Serialize`, and its own has no struct that does")?)
}

fn union(item: &ItemEnum, shape: &Shape) -> Result<String> {
    let owner = Attributes::read(&item.attrs)?;
    let (mut doc, mut labels) = (owner.doc.clone() + "\n", Vec::new());
    for variant in &item.variants {
        if !variant.fields.is_empty() {
            return Err(format!("`{}` holds data", variant.ident).into());
        }
        let attributes = Attributes::read(&variant.attrs)?;
        let label = attributes.name(&variant.ident, &owner)?;
        doc += &format!("\n- `{label}`: {}", attributes.doc);
        labels.push(format!("{label:?}"));
    }
    Ok(format!("{}export type {} = {};\n", comment(&doc, ""), shape.typescript, labels.join(" | ")))
}

fn interface(path: &str, item: &ItemStruct, shape: &Shape) -> Result<String> {
    let owner = Attributes::read(&item.attrs)?;
    let (mut bases, mut body) = (Vec::new(), String::new());
    for field in &item.fields {
        let attributes = Attributes::read(&field.attrs)?;
        if attributes.is_skipped {
            continue;
        }
        if attributes.is_flattened {
            bases.push(ty(path, &field.ty)?);
            continue;
        }
        let name = attributes.name(field.ident.as_ref().ok_or("a field has no name")?, &owner)?;
        let inner = parts(&field.ty).ok().filter(|(name, _)| name == "Option");
        let inner = inner.and_then(|(_, arguments)| arguments.first().copied());
        let is_optional = match shape.is_read {
            true => owner.has_default || attributes.has_default || inner.is_some(),
            false => attributes.is_sometimes_left_out,
        };
        let typed = match (is_optional, shape.is_read) {
            (false, _) => format!(": {}", ty(path, &field.ty)?),
            (true, false) => format!("?: {}", ty(path, inner.unwrap_or(&field.ty))?),
            (true, true) => format!("?: {} | undefined", ty(path, inner.unwrap_or(&field.ty))?),
        };
        body += &format!("{}  {name}{typed};\n", comment(&attributes.doc, "  "));
    }
    let bases =
        if bases.is_empty() { String::new() } else { format!(" extends {}", bases.join(", ")) };
    Ok(format!("export interface {}{bases} {{\n{body}}}\n", shape.typescript))
}

fn ty(path: &str, rust: &Type) -> Result<String> {
    let list = |item| {
        let item = ty(path, item)?;
        Ok(if item.ends_with("| null") { format!("({item})[]") } else { item + "[]" })
    };
    match rust {
        Type::Reference(reference) => return ty(path, &reference.elem),
        Type::Slice(slice) => return list(&slice.elem),
        Type::Tuple(tuple) => {
            let items = tuple.elems.iter().map(|item| ty(path, item));
            return Ok(format!("[{}]", items.collect::<Result<Vec<_>>>()?.join(", ")));
        }
        _ => {}
    }
    let (name, arguments) = parts(rust)?;
    match (name.as_str(), &arguments[..]) {
        ("Option", [inner]) => Ok(ty(path, inner)? + " | null"),
        ("Vec" | "EcoVec", [item]) => list(item),
        ("Box" | "Arc", [inner]) => ty(path, inner),
        ("BTreeMap", [_, value]) => Ok(format!("Record<string, {}>", ty(path, value)?)),
        _ => Ok(named(path, &name).ok_or(format!("`{name}` is not listed in `shapes.rs`"))?.into()),
    }
}

/// A named type's name, and the types that it is applied to.
fn parts(rust: &Type) -> Result<(String, Vec<&Type>)> {
    let Type::Path(named) = rust else { return Err("a type has no name".into()) };
    let last = named.path.segments.last().ok_or("a path is empty")?;
    let mut types = Vec::new();
    if let PathArguments::AngleBracketed(arguments) = &last.arguments {
        for argument in &arguments.args {
            if let GenericArgument::Type(argument) = argument {
                types.push(argument);
            }
        }
    }
    Ok((last.ident.to_string(), types))
}

fn comment(doc: &str, indent: &str) -> String {
    if !doc.contains('\n') {
        return if doc.is_empty() { String::new() } else { format!("{indent}/** {doc} */\n") };
    }
    let lines = doc.lines().map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n");
    format!("{indent}/**\n{}{indent} */\n", lines.collect::<String>())
}
