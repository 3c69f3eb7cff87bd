//! The library functions and the operators.

mod number;
mod sequence;
mod table;
mod text;

use alloc::format;
use alloc::string::{String, ToString};
use core::cmp::Ordering;
use core::fmt;

pub use table::Builtin;

use crate::regex::Regex;
use crate::value::{MAX_BYTES, TOO_LARGE, Value};

/// Why a library function has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// `overflow`, `division_by_zero`, `out_of_range`, `invalid_argument` or `too_large`. It is
    /// `type` for arguments that no checked program passes.
    pub kind: &'static str,
    /// What happened.
    pub message: String,
}

impl Fault {
    /// A value would pass the limits on values.
    pub fn too_large() -> Fault {
        Fault { kind: "too_large", message: TOO_LARGE.into() }
    }

    fn invalid(message: String) -> Fault {
        Fault { kind: "invalid_argument", message }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for Fault {}

impl Builtin {
    /// Computes the result. `map`, `filter` and `fold` call functions, so the machine runs them.
    pub fn apply(self, arguments: &[Value]) -> Result<Value, Fault> {
        use Builtin::*;
        use Value::{Bool, List, Record, Str};

        let order = |a: &Value, b: &Value| a.order(b).ok_or_else(|| self.misapplied());
        let result = match (self, arguments) {
            (Add, [Str(a), Str(b)]) => text::concat(a, b)?,
            (Add, [List(a), List(b)]) => sequence::concat(a, b)?,
            (Add | Subtract | Multiply | Quotient | Divide | Remainder, [a, b]) => {
                number::binary(self, a, b)?
            }
            (AddFloats | SubtractFloats | MultiplyFloats, [a, b]) => {
                let operator = self.on_any_numbers();
                number::binary(operator, a, b)
                    .or_else(|_| number::binary(operator, &number::to_float(a)?, b))?
            }
            (Negate | Abs, [a]) => number::unary(self, a)?,
            (Min, [a, b]) => if order(a, b)?.is_le() { a } else { b }.clone(),
            (Max, [a, b]) => if order(a, b)?.is_ge() { a } else { b }.clone(),
            (ToInt, [a]) => number::to_int(a)?,
            (ToFloat, [a]) => number::to_float(a)?,

            (Not, [Bool(a)]) => Bool(!a),
            (Equal, [a, b]) => Bool(a == b),
            (NotEqual, [a, b]) => Bool(a != b),
            (Less, [a, b]) => Bool(order(a, b)? == Ordering::Less),
            (LessOrEqual, [a, b]) => Bool(order(a, b)? != Ordering::Greater),
            (Greater, [a, b]) => Bool(order(a, b)? == Ordering::Greater),
            (GreaterOrEqual, [a, b]) => Bool(order(a, b)? != Ordering::Less),

            (Contains, [Str(text), Str(part)]) => Bool(text.contains(part.as_str())),
            (StartsWith, [Str(text), Str(prefix)]) => Bool(text.starts_with(prefix.as_str())),
            (EndsWith, [Str(text), Str(suffix)]) => Bool(text.ends_with(suffix.as_str())),
            (Matches, [Str(text), Str(pattern)]) => {
                let regex = Regex::new(pattern).map_err(|why| Fault::invalid(why.to_string()))?;
                Bool(regex.is_match(text))
            }
            (Trim, [Str(text)]) => text.as_str().trim().into(),
            (Lower, [Str(text)]) => text::lower(text)?,
            (Upper, [Str(text)]) => text::upper(text)?,
            (Replace, [Str(text), Str(old), Str(new)]) => text::replace(text, old, new)?,
            (Split, [Str(text), Str(separator)]) => text::split(text, separator)?,
            (Join, [List(items), Str(separator)]) => text::join(items, separator)?,
            (ToText, [text @ Str(_)]) => text.clone(),
            (ToText | ToJson, [value]) => text::to_json(value)?,
            (ParseJson, [Str(json)]) => Value::from_json(json.trim_start_matches('\u{feff}'))
                .map_err(|why| Fault::invalid(format!("the text is not JSON: {why}")))?,

            (Contains, [List(items), item]) => Bool(items.iter().any(|other| other == item)),
            (Append, [List(items), item]) => {
                let mut items = items.clone();
                items.push(item.clone());
                List(items)
            }
            (Length, [Record(fields)]) => Value::Int(fields.len() as i64),
            (Get, [value, key, default]) => sequence::get(value, key).unwrap_or(default).clone(),
            (Length | Take | Drop | Slice | At, [subject, positions @ ..]) => {
                sequence::apply(self, subject, positions)?
            }
            _ => return Err(self.misapplied()),
        };
        if result.fits() { Ok(result) } else { Err(Fault::too_large()) }
    }

    fn misapplied(self) -> Fault {
        Fault { kind: "type", message: format!("`{}` cannot take these arguments", self.name()) }
    }
}

/// Refuses a result by its size in bytes, before it is built.
fn make_room(bytes: usize) -> Result<(), Fault> {
    if bytes <= MAX_BYTES as usize { Ok(()) } else { Err(Fault::too_large()) }
}
