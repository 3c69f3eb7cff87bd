//! Translates a guard's validator, a Python expression over the output `x`. It is never run as Python.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::diagnostic::Diagnostic;
use crate::import::code::{Shape, Typed, commas, is_word, joined, quote};
use crate::import::node::Node;
use crate::import::origin::at;
use crate::import::writer::Writer;

/// Longer validators are refused, which also bounds the parser's recursion.
const MAX_TOKENS: usize = 400;
const MAX_DEPTH: u32 = 16;
/// An operand is repeated by chained comparisons and by `and`, so nesting could double the code.
const MAX_CODE: usize = 64 << 10;

/// The error is the piece of the validator that has no translation.
type Parsed<T = Typed> = Result<T, String>;

/// The type that a validator sees an output as.
pub fn subject(output: &str) -> Shape {
    let shapes = [Shape::Str, Shape::Int, Shape::Float, Shape::Bool];
    shapes.into_iter().find(|shape| shape.to_string() == output).unwrap_or(Shape::Any)
}

/// A `Bool` expression over `x`, the [`subject`]; `None` if there is nothing to test.
pub fn translate(w: &mut Writer, validator: &Node, output: &str) -> Option<String> {
    let text = w.text(validator).trim();
    if text.is_empty() || text.eq_ignore_ascii_case("true") {
        return None;
    }
    let subject = subject(output);
    let translated = tokens(text).and_then(|tokens| {
        let mut p = Parser { tokens: &tokens, subject, depth: 0, may_fail: false };
        let test = truthy(&p.expression()?);
        match p.tokens.first() {
            Some(extra) => Err(format!("`{extra}`")),
            // As in lambdagent, an output that makes the test raise an error is invalid.
            None if p.may_fail => Ok(format!("(handle {test} with {{ fail(_) => finish false }})")),
            None => Ok(test),
        }
    });
    let refuse = |what| {
        let error = Diagnostic::error(
            "E406",
            validator.span,
            format!("the validator can't be translated at {what}"),
        );
        w.findings.push(error.hint("use comparisons, `in`, `and`, `or`, `not`, arithmetic, slices, and `len`, `int` or `float` on `x`"));
    };
    translated.map(|test| at(validator.span, test)).map_err(refuse).ok()
}

fn tokens(mut text: &str) -> Parsed<Vec<&str>> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            '\'' | '"' => {
                let mut escaped = false;
                let closes = |c: char| {
                    let closes = c == first && !escaped;
                    escaped = c == '\\' && !escaped;
                    closes
                };
                text[1..].find(closes).ok_or("a string with no end")? + 2
            }
            '0'..='9' => text.find(|c: char| !is_word(c) && c != '.').unwrap_or(text.len()),
            _ if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
            _ if ["==", "!=", "<=", ">=", "//", "**"].iter().any(|pair| text.starts_with(pair)) => {
                2
            }
            _ => first.len_utf8(),
        };
        tokens.push(&text[..length]);
        text = text[length..].trim_start();
    }
    if tokens.len() > MAX_TOKENS {
        Err(format!("more than {MAX_TOKENS} words"))
    } else {
        Ok(tokens)
    }
}

fn truthy(value: &Typed) -> String {
    let code = &value.code;
    match value.shape {
        Shape::Bool => code.clone(),
        Shape::Int | Shape::Float => format!("({code} != 0)"),
        Shape::Str | Shape::List(_) => format!("(length({code}) > 0)"),
        _ => format!(
            "(!contains([\"null\", \"false\", \"0\", \"\\\"\\\"\", \"[]\", \"{{}}\"], to_json({code})))"
        ),
    }
}

fn test(code: String) -> Typed {
    Typed::new(code, Shape::Bool)
}

fn is_number(value: &Typed) -> bool {
    matches!(value.shape, Shape::Int | Shape::Float)
}

/// `if condition then a else b`
fn choose(condition: &str, a: &Typed, b: &Typed) -> Typed {
    let shape = match a.shape == b.shape {
        true => a.shape.clone(),
        false if is_number(a) && is_number(b) => Shape::Float,
        false => Shape::Any,
    };
    Typed::new(format!("(if {condition} then {} else {})", a.code, b.code), shape)
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    subject: Shape,
    depth: u32,
    may_fail: bool,
}

impl<'a> Parser<'a> {
    fn take(&mut self, wanted: &[&str]) -> Option<&'a str> {
        let token = self.tokens.first().filter(|token| wanted.contains(token))?;
        self.tokens = &self.tokens[1..];
        Some(token)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.take(&[wanted]).is_some()
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.eat(wanted) {
            Ok(())
        } else {
            Err(self.tokens.first().map_or("its end".into(), |token| format!("`{token}`")))
        }
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        self.depth += 1;
        let value =
            if self.depth > MAX_DEPTH { Err("brackets nested so deep".into()) } else { rule(self) };
        self.depth -= 1;
        value.and_then(|value| {
            if value.code.len() > MAX_CODE {
                Err("an expression so large".into())
            } else {
                Ok(value)
            }
        })
    }

    fn expression(&mut self) -> Parsed {
        self.nested(|p| {
            let value =
                p.connected("or", " || ", |p| p.connected("and", " && ", Self::negation))?;
            if !p.eat("if") {
                return Ok(value);
            }
            let condition = truthy(&p.expression()?);
            p.expect("else")?;
            Ok(choose(&condition, &value, &p.expression()?))
        })
    }

    /// Python gives one of the operands, which is the same as this wherever only truth matters.
    fn connected(
        &mut self,
        word: &str,
        operator: &str,
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut operands = Vec::from([operand(self)?]);
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        let is_value =
            self.depth > 1 && operands.iter().all(|operand| operand.shape != Shape::Bool);
        match operands.as_slice() {
            [only] => Ok(only.clone()),
            [a, b] if is_value && word == "or" => Ok(choose(&truthy(a), a, b)),
            [a, b] if is_value => Ok(choose(&truthy(a), b, a)),
            _ => Ok(test(format!("({})", joined(operands.iter().map(truthy), operator)))),
        }
    }

    fn negation(&mut self) -> Parsed {
        if self.eat("not") {
            return Ok(test(format!("(!{})", truthy(&self.nested(Self::negation)?))));
        }
        let mut left = self.sum()?;
        let mut tests = Vec::new();
        while let Some(mut operator) =
            self.take(&["==", "!=", "<", "<=", ">", ">=", "in", "not", "is"])
        {
            match operator {
                "not" => self.expect("in")?,
                "is" => operator = if self.eat("not") { "!=" } else { "==" },
                _ => {}
            }
            let right = self.sum()?;
            tests.push(self.compare(&left, operator, &right)?);
            left = right;
        }
        Ok(if tests.is_empty() { left } else { test(format!("({})", joined(tests, " && "))) })
    }

    fn compare(&mut self, left: &Typed, operator: &str, right: &Typed) -> Parsed<String> {
        let (a, b) = (&left.code, &right.code);
        let alike = left.shape == right.shape || is_number(left) && is_number(right);
        let negation = if operator == "not" { "!" } else { "" };
        Ok(match (operator, &right.shape) {
            ("in" | "not", Shape::Str) if alike => format!("{negation}contains({b}, {a})"),
            ("in" | "not", Shape::List(_)) => format!("{negation}contains({b}, {a})"),
            ("in" | "not", Shape::Any) if left.shape == Shape::Str => {
                let found = format!(
                    "value: Str => contains(value, {a}), value: [Any] => contains(value, {a}), value => get(value, {a}, ()) != ()"
                );
                format!("{negation}(match {b} {{ {found} }})")
            }
            ("in" | "not", _) => return Err("`in`, whose operands don't fit".into()),
            ("==" | "!=", _) if alike => format!("{a} {operator} {b}"),
            ("==" | "!=", _) => format!("to_json({a}) {operator} to_json({b})"),
            (_, Shape::Str) if alike => format!("{a} {operator} {b}"),
            _ => format!(
                "{} {operator} {}",
                self.number(left, operator)?.code,
                self.number(right, operator)?.code
            ),
        })
    }

    fn number(&mut self, value: &Typed, operator: &str) -> Parsed {
        match value.shape {
            Shape::Int | Shape::Float => Ok(value.clone()),
            Shape::Bool => Ok(Typed::new(format!("(if {} then 1 else 0)", value.code), Shape::Int)),
            Shape::Any => Ok(Typed::new(self.fallible(value.cast(&Shape::Float)), Shape::Float)),
            _ => Err(format!("`{operator}`, which needs numbers")),
        }
    }

    fn fallible(&mut self, code: String) -> String {
        self.may_fail = true;
        code
    }

    fn sum(&mut self) -> Parsed {
        self.arithmetic(&["+", "-"], |p| p.arithmetic(&["*", "/", "//", "%"], Self::signed))
    }

    fn arithmetic(&mut self, operators: &[&str], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.take(operators) {
            let right = operand(self)?;
            if operator == "+" && left.shape == Shape::Str && right.shape == Shape::Str {
                left = Typed::text(format!("({} + {})", left.code, right.code));
                continue;
            }
            let (a, b) = (self.number(&left, operator)?, self.number(&right, operator)?);
            let whole = a.shape == Shape::Int && b.shape == Shape::Int;
            let (a, b) = (a.code, b.code);
            // Python's remainder has the sign of the divisor, and `//` rounds down.
            let code = match operator {
                "/" => format!("(to_float({a}) / {b})"),
                "%" => format!("(({a} % {b} + {b}) % {b})"),
                "//" => format!("(let value = {a} in (value - (value % {b} + {b}) % {b}) / {b})"),
                _ => format!("({a} {operator} {b})"),
            };
            left = Typed::new(
                self.fallible(code),
                if whole && operator != "/" { Shape::Int } else { Shape::Float },
            );
        }
        Ok(left)
    }

    fn signed(&mut self) -> Parsed {
        let Some(sign) = self.take(&["-", "+"]) else { return self.indexed() };
        let operand = self.nested(Self::signed)?;
        let Typed { code, shape } = self.number(&operand, sign)?;
        Ok(Typed::new(if sign == "-" { format!("(-{code})") } else { code }, shape))
    }

    fn indexed(&mut self) -> Parsed {
        let mut value = self.atom()?;
        while self.eat("[") {
            let from = if self.tokens.first() == Some(&":") {
                Typed::new("0", Shape::Int)
            } else {
                self.expression()?
            };
            let code = &value.code;
            value = if self.eat(":") {
                let open = self.tokens.first() == Some(&"]");
                let to = if open {
                    Typed::new(i32::MAX.to_string(), Shape::Int)
                } else {
                    self.expression()?
                };
                if from.shape != Shape::Int
                    || to.shape != Shape::Int
                    || !matches!(value.shape, Shape::Str | Shape::List(_))
                {
                    return Err("a slice whose operands don't fit".into());
                }
                Typed::new(format!("slice({code}, {}, {})", from.code, to.code), value.shape)
            } else {
                let (found, shape) = match value.shape {
                    Shape::Str if from.shape == Shape::Int => {
                        (format!("at({code}, {})", from.code), Shape::Str)
                    }
                    Shape::List(item) if from.shape == Shape::Int => {
                        (format!("at({code}, {})", from.code), *item)
                    }
                    Shape::Any => (
                        format!(
                            "(match get({code}, {}, ()) {{ () => fail(\"no such item\"), value => value }})",
                            from.code
                        ),
                        Shape::Any,
                    ),
                    _ => return Err("an index whose operands don't fit".into()),
                };
                Typed::new(self.fallible(found), shape)
            };
            self.expect("]")?;
        }
        Ok(value)
    }

    /// Expressions up to `close`, and whether there was a comma.
    fn sequence(&mut self, close: &str) -> Parsed<(Vec<Typed>, bool)> {
        let (mut items, mut comma) = (Vec::new(), false);
        while !self.eat(close) {
            items.push(self.expression()?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
            comma = true;
        }
        Ok((items, comma))
    }

    fn atom(&mut self) -> Parsed {
        let (&token, rest) = self.tokens.split_first().ok_or("its end")?;
        self.tokens = rest;
        Ok(match token {
            "x" => Typed::new("x", self.subject.clone()),
            "True" | "False" => test(token.to_lowercase()),
            "None" => Typed::new("()", Shape::Any),
            "(" | "[" | "{" => {
                let (mut items, comma) = self.sequence(match token {
                    "(" => ")",
                    "[" => "]",
                    _ => "}",
                })?;
                if token == "("
                    && !comma
                    && let Some(only) = items.pop()
                {
                    return Ok(only);
                }
                let shared = items
                    .first()
                    .map(|first| &first.shape)
                    .filter(|shape| items.iter().all(|item| item.shape == **shape));
                Typed::new(
                    format!("[{}]", commas(items.iter().map(|item| &item.code))),
                    shared.cloned().unwrap_or(Shape::Any).list(),
                )
            }
            "isinstance" => return self.instance(),
            _ if token.starts_with(['\'', '"']) => {
                Typed::text(quote(&unescape(&token[1..token.len() - 1])?))
            }
            _ if token.starts_with(|c: char| c.is_ascii_digit()) => {
                match (token.parse::<i64>(), token.parse::<f64>()) {
                    (Ok(whole), _) => Typed::new(whole.to_string(), Shape::Int),
                    (_, Ok(number)) if number.is_finite() => {
                        Typed::new(format!("{number:?}"), Shape::Float)
                    }
                    _ => return Err(format!("`{token}`")),
                }
            }
            _ if self.eat("(") => {
                let (arguments, _) = self.sequence(")")?;
                return self.function(token, &arguments);
            }
            _ => return Err(format!("`{token}`")),
        })
    }

    fn instance(&mut self) -> Parsed {
        self.expect("(")?;
        let value = self.expression()?;
        self.expect(",")?;
        let shape = match self.take(&["str", "int", "float", "bool"]) {
            Some("str") => Shape::Str,
            Some("int") => Shape::Int,
            Some("float") => Shape::Float,
            Some(_) => Shape::Bool,
            None => return Err("`isinstance`, which takes `str`, `int`, `float` or `bool`".into()),
        };
        self.expect(")")?;
        Ok(test(match value.shape {
            Shape::Any => format!("(match {} {{ _: {shape} => true, _ => false }})", value.code),
            known => (known == shape).to_string(),
        }))
    }

    fn function(&mut self, name: &str, arguments: &[Typed]) -> Parsed {
        Ok(match (name, arguments) {
            ("len", [Typed { code, shape: Shape::Str | Shape::List(_) }]) => {
                Typed::new(format!("length({code})"), Shape::Int)
            }
            ("len", [Typed { code, shape: Shape::Any }]) => {
                let arms = "value: Str => length(value), value: [Any] => length(value), _ => fail(\"no length\")";
                Typed::new(self.fallible(format!("(match {code} {{ {arms} }})")), Shape::Int)
            }
            ("str", [value]) => Typed::text(value.cast(&Shape::Str)),
            ("bool", [value]) => test(truthy(value)),
            ("float", [value]) => {
                Typed::new(self.fallible(value.cast(&Shape::Float)), Shape::Float)
            }
            ("int", [value]) => {
                // Text must hold a whole number, while a number is cut down to one.
                let fraction = if value.shape == Shape::Str {
                    "if value % 1 == 0 then value else fail(\"not whole\")"
                } else {
                    "value - value % 1"
                };
                Typed::new(
                    self.fallible(format!(
                        "(let value = {} in {fraction})",
                        value.cast(&Shape::Float)
                    )),
                    Shape::Float,
                )
            }
            ("abs", [value]) => {
                let Typed { code, shape } = self.number(value, name)?;
                Typed::new(
                    format!("(let value = {code} in if value < 0 then -value else value)"),
                    shape,
                )
            }
            ("min" | "max", [a, b]) => {
                let (a, b) = (self.number(a, name)?, self.number(b, name)?);
                choose(
                    &format!("{} {} {}", a.code, if name == "min" { "<=" } else { ">=" }, b.code),
                    &a,
                    &b,
                )
            }
            ("all" | "any" | "sum", [Typed { code, shape: Shape::List(shape) }]) => {
                let item = Typed::new("item", (**shape).clone());
                let passed = format!("length(filter({code}, \\item. {}))", truthy(&item));
                match name {
                    "all" => test(format!("({passed} == length({code}))")),
                    "any" => test(format!("({passed} > 0)")),
                    _ => Typed::new(
                        format!(
                            "fold({code}, 0.0, \\value, item. value + {})",
                            self.number(&item, name)?.code
                        ),
                        Shape::Float,
                    ),
                }
            }
            _ => return Err(format!("this call of `{name}`")),
        })
    }
}

fn unescape(text: &str) -> Parsed<String> {
    let (mut plain, mut characters) = (String::new(), text.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => plain.push(character),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(kept @ ('\\' | '\'' | '"')) => plain.push(kept),
            Some(other) => return Err(format!("the escape `\\{other}`")),
        }
    }
    Ok(plain)
}
