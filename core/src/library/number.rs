//! Arithmetic that fails rather than wrap, and never yields an infinity or a NaN.

use alloc::format;

use super::{Builtin, Fault};
use crate::value::Value;

pub fn binary(operator: Builtin, a: &Value, b: &Value) -> Result<Value, Fault> {
    use Builtin::*;

    let (x, y) = a.as_f64().zip(b.as_f64()).ok_or_else(|| operator.misapplied())?;
    if y == 0.0 && matches!(operator, Quotient | Divide | Remainder) {
        return Err(Fault { kind: "division_by_zero", message: "division by zero".into() });
    }
    let finite = |number: f64| number.is_finite().then_some(Value::Float(number));
    let result = match (operator, a, b) {
        (Add, Value::Int(a), Value::Int(b)) => a.checked_add(*b).map(Value::Int),
        (Subtract, Value::Int(a), Value::Int(b)) => a.checked_sub(*b).map(Value::Int),
        (Multiply, Value::Int(a), Value::Int(b)) => a.checked_mul(*b).map(Value::Int),
        (Quotient, Value::Int(a), Value::Int(b)) => a.checked_div(*b).map(Value::Int),
        // Only the least integer by -1 wraps, and there the remainder is rightly 0.
        (Remainder, Value::Int(a), Value::Int(b)) => Some(Value::Int(a.wrapping_rem(*b))),
        (Add, ..) => finite(x + y),
        (Subtract, ..) => finite(x - y),
        (Multiply, ..) => finite(x * y),
        (Divide, ..) => finite(x / y),
        (Remainder, ..) => finite(x % y),
        _ => return Err(operator.misapplied()),
    };
    result.ok_or_else(|| overflow(&format!("{} {} {}", a.brief(), operator.name(), b.brief())))
}

pub fn unary(operator: Builtin, a: &Value) -> Result<Value, Fault> {
    let result = match (operator, a) {
        (Builtin::Negate, Value::Int(a)) => a.checked_neg().map(Value::Int),
        (Builtin::Abs, Value::Int(a)) => a.checked_abs().map(Value::Int),
        (Builtin::Negate, Value::Float(a)) => Some(Value::Float(-a)),
        (Builtin::Abs, Value::Float(a)) => Some(Value::Float(a.abs())),
        _ => return Err(operator.misapplied()),
    };
    result.ok_or_else(|| overflow(&format!("{}({})", operator.name(), a.brief())))
}

pub fn to_int(value: &Value) -> Result<Value, Fault> {
    let whole = match (read(value)?, value.as_str().map(str::trim)) {
        // Digits that were read as a `Float` may have been rounded.
        (Value::Float(number), Some(text)) if number.abs() >= 1.0 && !text.contains(['e', 'E']) => {
            text.split('.').next().and_then(|digits| digits.parse().ok())
        }
        (Value::Float(number), _) => Value::Float(number - number % 1.0).as_i64(),
        (whole, _) => whole.as_i64(),
    };
    whole.map(Value::Int).ok_or_else(|| overflow(&format!("to_int({})", value.brief())))
}

pub fn to_float(value: &Value) -> Result<Value, Fault> {
    Ok(match read(value)? {
        Value::Int(number) => Value::Float(number as f64),
        number => number,
    })
}

/// The number that a value is or spells. Digits are read as an integer first, so that none is lost.
fn read(value: &Value) -> Result<Value, Fault> {
    let number = match value {
        Value::Int(_) | Value::Float(_) => Some(value.clone()),
        Value::Str(text) => {
            let text = text.as_str().trim();
            text.parse().ok().map(Value::Int).or_else(|| decimal(text).map(Value::Float))
        }
        _ => None,
    };
    number.ok_or_else(|| Fault::invalid(format!("{} is not a number", value.brief())))
}

/// A finite decimal such as `+.5e3`. It is read as JSON, so that the module holds one float parser.
fn decimal(text: &str) -> Option<f64> {
    let sign = if text.starts_with('-') { "-" } else { "" };
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(whole) || !is_digits(fraction) || whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let whole = Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
    serde_json::from_str(&format!("{sign}{whole}.{fraction}0{exponent}")).ok()
}

fn overflow(expression: &str) -> Fault {
    Fault { kind: "overflow", message: format!("`{expression}` overflows") }
}
