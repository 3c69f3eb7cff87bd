//! Types as they are written.

use core::fmt::{self, Formatter, Write};

use super::{Function, Note, Type};

/// How many nodes are shown before the rest becomes `…`.
const SHOWN: u32 = 200;

impl fmt::Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Printer { f, left: SHOWN }.ty(self)
    }
}

struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    left: u32,
}

impl Printer<'_, '_> {
    fn ty(&mut self, ty: &Type) -> fmt::Result {
        self.left = self.left.saturating_sub(1);
        match ty {
            Type::Never => self.f.write_str("Never"),
            Type::Any => self.f.write_str("Any"),
            Type::Unit => self.f.write_str("Unit"),
            Type::Bool => self.f.write_str("Bool"),
            Type::Int => self.f.write_str("Int"),
            Type::Float => self.f.write_str("Float"),
            Type::Str => self.f.write_str("Str"),
            Type::Secret => self.f.write_str("Secret"),
            Type::Broken => self.f.write_str("?"),
            Type::Label(label) => self.quoted(label),
            Type::List(item) => self.types("[", core::slice::from_ref(item), "", "]"),
            Type::Tuple(items) => self.types("(", items, ", ", ")"),
            Type::Union(members) => self.types("", members, " | ", ""),
            Type::Record(record) if record.fields.is_empty() => self.f.write_str("{}"),
            Type::Record(record) => {
                self.each("{ ", &record.fields, ", ", " }", |printer, field| {
                    printer.name(&field.name)?;
                    printer.f.write_str(if field.optional { "?: " } else { ": " })?;
                    printer.ty(&field.ty)
                })
            }
            Type::Json(json) => self.types("Json(", core::slice::from_ref(&json.shape), "", ")"),
            Type::Parameter(parameter) => self.f.write_str(&parameter.name),
            Type::Function(function) => self.function(function),
            Type::Noted(noted) => {
                let inner = core::slice::from_ref(&noted.ty);
                match &noted.note {
                    Note::Alias(name) => self.f.write_str(name),
                    Note::Trusted => self.types("Trusted<", inner, "", ">"),
                    Note::Clean => self.ty(&noted.ty),
                    Note::Refined(test) => {
                        self.types("{x: ", inner, "", " | ")?;
                        write!(self.f, "{test}}}")
                    }
                }
            }
        }
    }

    fn function(&mut self, function: &Function) -> fmt::Result {
        if !function.generics.is_empty() {
            self.types("<", &function.generics, ", ", "> ")?;
        }
        match &function.params[..] {
            [only] if !matches!(only, Type::Function(_)) => self.ty(only)?,
            params => self.types("(", params, ", ", ")")?,
        }
        self.f.write_str(" -> ")?;
        self.ty(&function.output)?;
        function.row.iter().try_for_each(|(_, row)| write!(self.f, " {row}"))
    }

    fn types(&mut self, open: &str, items: &[Type], between: &str, close: &str) -> fmt::Result {
        self.each(open, items, between, close, Self::ty)
    }

    fn each<T>(
        &mut self,
        open: &str,
        items: &[T],
        between: &str,
        close: &str,
        mut show: impl FnMut(&mut Self, &T) -> fmt::Result,
    ) -> fmt::Result {
        self.f.write_str(open)?;
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.f.write_str(between)?;
            }
            if self.left == 0 {
                self.f.write_char('…')?;
                break;
            }
            show(self, item)?;
        }
        self.f.write_str(close)
    }

    fn name(&mut self, name: &str) -> fmt::Result {
        let plain = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if plain { self.f.write_str(name) } else { self.quoted(name) }
    }

    fn quoted(&mut self, text: &str) -> fmt::Result {
        self.f.write_str(&serde_json::to_string(text).map_err(|_| fmt::Error)?)
    }
}
