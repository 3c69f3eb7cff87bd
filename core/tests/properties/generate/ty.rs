//! The generator's own small types, and their values. They owe nothing to the checker's.

use std::fmt;

use fastrand::Rng;
use redexa_core::value::Value;

/// It is in every string that comes from outside, and in no literal.
pub const TAINT: char = '¤';

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Unit,
    Bool,
    Int,
    Float,
    Str,
    /// `"a" | "b"`
    Label,
    /// `Str | Int`
    Either,
    /// `{ to: Str, n: Int }`
    Note,
    /// `{ to: Str, cc?: Str }`
    Draft,
    List(Box<Ty>),
    Pair(Box<Ty>, Box<Ty>),
}

impl Ty {
    pub fn any(rng: &mut Rng) -> Ty {
        match rng.u8(..18) {
            0 => Ty::Unit,
            1 => Ty::Bool,
            2..5 => Ty::Int,
            5 => Ty::Float,
            6 => Ty::Label,
            7 => Ty::Either,
            8 => Ty::Note,
            9 => Ty::Draft,
            10 | 11 => Ty::any(rng).list(),
            12 | 13 => Ty::any(rng).and(Ty::any(rng)),
            _ => Ty::Str,
        }
    }

    pub fn list(self) -> Ty {
        Ty::List(self.into())
    }

    pub fn and(self, second: Ty) -> Ty {
        Ty::Pair(self.into(), second.into())
    }

    /// A value such as the world might give.
    pub fn value(&self, rng: &mut Rng) -> Value {
        match self {
            Ty::Unit => Value::Unit,
            Ty::Bool => rng.bool().into(),
            Ty::Int => rng.i64(-2..6).into(),
            Ty::Float => Value::Float(f64::from(rng.i8(..)) + 0.5),
            Ty::Str => {
                let start = ["a", "b", "in/x", "out/y", "é\"\n"][rng.usize(..5)];
                format!("{start}{TAINT}").as_str().into()
            }
            Ty::Label => if rng.bool() { "a" } else { "b" }.into(),
            Ty::Either => if rng.bool() { Ty::Str } else { Ty::Int }.value(rng),
            Ty::Note => Value::record([("to", Ty::Str.value(rng)), ("n", Ty::Int.value(rng))]),
            Ty::Draft => {
                let names = &["to", "cc"][..rng.usize(1..=2)];
                Value::record(names.iter().map(|name| (*name, Ty::Str.value(rng))))
            }
            Ty::List(item) => (0..rng.u8(..4)).map(|_| item.value(rng)).collect(),
            Ty::Pair(first, second) => Value::from_iter([first.value(rng), second.value(rng)]),
        }
    }

    pub fn has(&self, value: &Value) -> bool {
        let field = |name, ty: Ty| value.field(name).is_some_and(|field| ty.has(field));
        match (self, value) {
            (Ty::Label, Value::Str(text)) => text == "a" || text == "b",
            (Ty::Note, _) => field("to", Ty::Str) && field("n", Ty::Int),
            (Ty::Draft, _) => {
                field("to", Ty::Str) && (value.field("cc").is_none() || field("cc", Ty::Str))
            }
            (Ty::List(item), Value::List(items)) => items.iter().all(|it| item.has(it)),
            (Ty::Pair(first, second), Value::List(items)) => {
                items.len() == 2 && [first, second].iter().zip(items.iter()).all(|(t, v)| t.has(v))
            }
            (Ty::Unit, Value::Unit)
            | (Ty::Bool, Value::Bool(_))
            | (Ty::Int | Ty::Float | Ty::Either, Value::Int(_))
            | (Ty::Float, Value::Float(_))
            | (Ty::Str | Ty::Either, Value::Str(_)) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Label => f.write_str(r#""a" | "b""#),
            Ty::Either => f.write_str("Str | Int"),
            Ty::List(item) => write!(f, "[{item}]"),
            Ty::Pair(first, second) => write!(f, "({first}, {second})"),
            named => write!(f, "{named:?}"),
        }
    }
}
