//! Pieces of Redexa source. A config's text enters them only through [`quote`], [`Prompt`] and
//! [`identifier`], so it can never become code.

use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::value::Value;

/// The parts with commas between them.
pub fn commas<T: Display>(parts: impl IntoIterator<Item = T>) -> String {
    joined(parts, ", ")
}

pub fn joined<T: Display>(parts: impl IntoIterator<Item = T>, separator: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

/// A string literal.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' | '{' => escaped.extend(['\\', character]),
            '\n' => escaped.push_str("\\n"),
            _ if character.is_control() => escaped.extend(character.escape_unicode()),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// The nearest name that source accepts, in any script. It is empty if there is none.
pub fn identifier(text: &str) -> String {
    // Joiners and variation selectors, which emoji leave behind, would make a name that nobody can type.
    let is_unseen = |c| matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}');
    let words = text.split(|c: char| !is_xid_continue(c) || is_unseen(c));
    let name = joined(words.filter(|word| !word.is_empty()), "_");
    let name = name.trim_start_matches(|c: char| !is_xid_start(c));
    // A leading `λ` would start a function.
    let shield = name.starts_with('λ').then_some('_');
    shield.into_iter().chain(name.chars()).take(56).collect()
}

/// `subject.name`
pub fn field(subject: &str, name: &str) -> String {
    format!("{subject}.{}", quote(name))
}

/// `{ name: part, … }`, as an expression or a type.
pub fn record<N: AsRef<str>, T: Display>(fields: impl IntoIterator<Item = (N, T)>) -> String {
    let fields = fields.into_iter().map(|(name, part)| format!("{}: {part}", quote(name.as_ref())));
    format!("{{ {} }}", commas(fields))
}

/// A tuple, or its only part.
pub fn tuple<T: Display>(parts: impl IntoIterator<Item = T>) -> String {
    format!("({})", commas(parts))
}

/// An expression for the data.
pub fn literal(value: &Value) -> String {
    match value {
        Value::Str(text) => quote(text),
        Value::List(items) => format!("[{}]", commas(items.iter().map(literal))),
        Value::Record(fields) => record(fields.iter().map(|(name, value)| (name, literal(value)))),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.to_json(),
        _ => "()".into(),
    }
}

/// The type that a JSON Schema describes. Two braces meet only in a string, where they would open a hole.
pub fn json_type(schema: &Value) -> String {
    format!("Json({})", schema.to_json().replace("{{", "\\{\\{"))
}

/// The types that configs speak of.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Str,
    Int,
    Float,
    Bool,
    Any,
    List(Box<Shape>),
    Record(Vec<(String, Shape)>),
}

impl Shape {
    pub fn list(self) -> Shape {
        Shape::List(Box::new(self))
    }

    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Shape)>) -> Shape {
        Shape::Record(fields.into_iter().map(|(name, shape)| (name.to_owned(), shape)).collect())
    }

    /// The value that stands for a step that did not run.
    pub fn blank(&self) -> String {
        match self {
            Shape::Str => "\"\"".into(),
            Shape::Int | Shape::Float => "0".into(),
            Shape::Bool => "false".into(),
            Shape::Any => "()".into(),
            Shape::List(_) => "[]".into(),
            Shape::Record(fields) => {
                record(fields.iter().map(|(name, shape)| (name, shape.blank())))
            }
        }
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Shape::Str => f.write_str("Str"),
            Shape::Int => f.write_str("Int"),
            Shape::Float => f.write_str("Float"),
            Shape::Bool => f.write_str("Bool"),
            Shape::Any => f.write_str("Any"),
            Shape::List(item) => write!(f, "[{item}]"),
            Shape::Record(fields) => {
                f.write_str(&record(fields.iter().map(|(name, shape)| (name, shape))))
            }
        }
    }
}

/// An expression and its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub code: String,
    pub shape: Shape,
}

impl Typed {
    pub fn new(code: impl Into<String>, shape: Shape) -> Typed {
        Typed { code: code.into(), shape }
    }

    pub fn text(code: impl Into<String>) -> Typed {
        Typed::new(code, Shape::Str)
    }

    /// An expression of the wanted type, which fails the run if the value is not of it.
    pub fn cast(&self, wanted: &Shape) -> String {
        let Typed { code, shape } = self;
        match (shape, wanted) {
            (Shape::Int, Shape::Float) | (_, Shape::Any) => code.clone(),
            _ if shape == wanted => code.clone(),
            (Shape::Any, Shape::Str) => {
                format!("(match {code} {{ () => \"\", value => to_text(value) }})")
            }
            (_, Shape::Str) => format!("to_text({code})"),
            (_, Shape::Float) => format!("to_float({code})"),
            _ => self.narrow(wanted, &format!("fail({})", quote(&format!("expected {wanted}")))),
        }
    }

    /// The value if it has the wanted type, and else `otherwise`.
    pub fn narrow(&self, wanted: &Shape, otherwise: &str) -> String {
        let code = &self.code;
        match (&self.shape, wanted) {
            (_, Shape::Any) => code.clone(),
            (Shape::Any, _) => {
                format!("(match {code} {{ value: {wanted} => value, _ => {otherwise} }})")
            }
            _ => format!(
                "(let found: Any = {code} in {})",
                Typed::new("found", Shape::Any).narrow(wanted, otherwise)
            ),
        }
    }

    /// A field, looked up at run time where the type does not promise it.
    pub fn field(&self, name: &str) -> Typed {
        if let Shape::Record(fields) = &self.shape
            && let Some((_, shape)) = fields.iter().find(|(known, _)| known == name)
        {
            return Typed::new(field(&self.code, name), shape.clone());
        }
        Typed::new(format!("get({}, {}, ())", self.code, quote(name)), Shape::Any)
    }
}

/// Text with holes.
#[derive(Clone, Debug, Default)]
pub struct Prompt(pub Vec<Part>);

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    /// A variable's name in the config, and the `Str` expression that fills it.
    Hole {
        name: String,
        code: String,
    },
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Prompt {
        Prompt::default().text(text)
    }
}

impl Prompt {
    /// Reads `text`, where `hole` is tried at each `{` and gives the bytes that it takes.
    pub fn scan(mut text: &str, mut hole: impl FnMut(&str) -> Option<(usize, Prompt)>) -> Prompt {
        let mut prompt = Prompt::default();
        while let Some(at) = text.find(['{', '}']) {
            let (before, rest) = text.split_at(at);
            let (taken, filling) = hole(rest).unwrap_or_else(|| (1, rest[..1].into()));
            prompt = prompt.text(before).then(filling);
            text = &rest[taken..];
        }
        prompt.text(text)
    }

    /// One hole.
    pub fn of(name: &str, code: impl Into<String>) -> Prompt {
        Prompt([Part::Hole { name: name.into(), code: code.into() }].into())
    }

    pub fn text(mut self, text: &str) -> Prompt {
        match self.0.last_mut() {
            Some(Part::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push(Part::Text(text.into())),
        }
        self
    }

    pub fn then(mut self, next: Prompt) -> Prompt {
        for part in next.0 {
            match part {
                Part::Text(text) => self = self.text(&text),
                hole => self.0.push(hole),
            }
        }
        self
    }

    /// Appends `next` after a blank line, if there is anything to separate.
    pub fn paragraph(self, next: Prompt) -> Prompt {
        let gap = if self.is_empty() || next.is_empty() { "" } else { "\n\n" };
        self.text(gap).then(next)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The name and the expression of each hole.
    pub fn holes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|part| match part {
            Part::Hole { name, code } => Some((name.as_str(), code.as_str())),
            Part::Text(_) => None,
        })
    }

    /// A template, with each hole's expression passed through `fill`.
    pub fn template(&self, fill: impl Fn(&str) -> String) -> String {
        let part = |part: &Part| match part {
            Part::Text(text) => escape(text),
            Part::Hole { code, .. } => format!("{{{{ {} }}}}", fill(code)),
        };
        format!("\"{}\"", joined(self.0.iter().map(part), ""))
    }

    /// An expression for the text.
    pub fn code(&self) -> String {
        match self.0.as_slice() {
            [Part::Hole { code, .. }] => code.clone(),
            _ => self.template(ToOwned::to_owned),
        }
    }
}

/// The name in a leading `{name}`, whose characters all pass `allowed`.
pub fn braced(text: &str, allowed: impl Fn(char) -> bool) -> Option<&str> {
    let rest = text.strip_prefix('{')?;
    let (name, after) = rest.split_at(rest.find(|c| !allowed(c))?);
    (after.starts_with('}') && name.starts_with(|c: char| c.is_alphabetic() || c == '_'))
        .then_some(name)
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
