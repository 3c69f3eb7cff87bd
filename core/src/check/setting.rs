//! Settings, and the other constants that must be known before a run.

use alloc::format;

use super::{Checker, Demand, listed};
use crate::cost::Limits;
use crate::syntax::ast::{Expr, Name, Setting};
use crate::types::Type;
use crate::value::{Text, Value};

impl Checker<'_> {
    /// The value of an expression that is made of literals, names for them and arithmetic.
    fn constant(&mut self, expr: &Expr, ty: &Type, what: &str) -> Option<Value> {
        let (terms, judgements) = (self.program.terms.len(), self.judgements.len());
        let typed = self.check(expr, &Demand::new(ty, format_args!("{what} must be")));
        self.discard_terms(terms);
        self.judgements.truncate(judgements);
        if typed.known.is_none() && !typed.ty.is_broken() {
            let hint = "write a literal, or a name that `let` gives to one";
            self.error("E118", expr.span, format!("{what} must be a constant"), hint);
        }
        typed.known.filter(|_| !typed.ty.is_broken())
    }

    pub(super) fn text(&mut self, expr: &Expr, what: &str) -> Option<Text> {
        self.constant(expr, &Type::Str, what)?.as_str().map(Text::from)
    }

    /// A whole number within a range. After an error it is the least.
    pub(super) fn whole(&mut self, expr: &Expr, what: &str, least: u64, most: u64) -> u64 {
        let Some(Value::Int(number)) = self.constant(expr, &Type::Int, what) else { return least };
        u64::try_from(number).ok().filter(|it| (least..=most).contains(it)).unwrap_or_else(|| {
            let hint = match number < least as i64 {
                true => format!("the least is {least}"),
                false => format!("the most is {most}"),
            };
            self.error("E124", expr.span, format!("{what} cannot be {number}"), hint);
            least
        })
    }

    pub(super) fn count(&mut self, expr: &Expr, what: &str, least: u32) -> u32 {
        self.whole(expr, what, least.into(), u32::MAX.into()) as u32
    }

    /// A number that is not negative. It may be `zero` only if that is allowed.
    pub(super) fn amount(&mut self, expr: &Expr, what: &str, zero: bool) -> Option<f64> {
        let number = self.constant(expr, &Type::Float, what)?.as_f64()?;
        if number < 0.0 || (number == 0.0 && !zero) {
            let hint = if zero { "the least is 0" } else { "it must be more than 0" };

            self.error(
                "E124",
                expr.span,
                format!("{what} cannot be {}", Value::Float(number).brief().trim_end_matches(".0")),
                hint,
            );
        }
        Some(number)
    }

    /// Reports a setting that is none of the `known` ones.
    pub(super) fn unknown_setting(&mut self, name: &Name, owner: &str, known: &[&str]) {
        let near = self.suggest(&name.text, known.iter().copied());
        let hint = near.unwrap_or_else(|| format!("its settings are {}", listed(known)));
        self.error("E124", name.span, format!("{owner} has no setting `{}`", name.text), hint);
    }

    pub(super) fn limits(&mut self, settings: &[Setting]) -> Limits {
        let mut limits = Limits::default();
        for Setting { name, value } in settings {
            let what = &format!("`{}`", name.text);
            match name.text.as_str() {
                "calls" => limits.calls = Some(self.whole(value, what, 0, i64::MAX as u64)),
                "tokens" => limits.tokens = Some(self.whole(value, what, 0, i64::MAX as u64)),
                "usd" => limits.usd = self.amount(value, what, true),
                "seconds" => limits.seconds = self.amount(value, what, true),
                _ => self.unknown_setting(name, "a limit", &["calls", "tokens", "usd", "seconds"]),
            }
        }
        limits
    }
}
