//! The conditions of `if-else` nodes and of loops.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::App;
use crate::import::code::{Shape, Typed, commas, joined, quote};
use crate::import::node::Node;
use crate::import::origin::at;

impl App<'_> {
    /// The expression that names the first case that holds, and all the exits.
    pub(super) fn branch(&mut self, data: &Node) -> (String, Vec<String>) {
        let cases = if data["cases"].is_set() {
            data["cases"].items()
        } else {
            core::slice::from_ref(data)
        };
        let (mut code, mut exits) = (String::new(), Vec::new());
        for case in cases {
            let exit = case["case_id"].text_or("true");
            code += &format!(
                "if {} then {} else ",
                self.conditions(&case["conditions"], &case["logical_operator"]),
                quote(exit)
            );
            exits.push(exit.into());
        }
        exits.push("false".into());
        (format!("(let value: Str = {code}\"false\" in value)"), exits)
    }

    /// Whether all or any of the conditions hold. It is false when there are none.
    pub(super) fn conditions(&mut self, conditions: &Node, operator: &Node) -> String {
        let test = |condition: &Node| {
            let subject = self.select(&condition["variable_selector"]);
            at(condition.span, self.condition(&subject, condition))
        };
        connect(conditions.items().iter().map(test).collect(), operator)
    }

    fn condition(&mut self, subject: &Typed, condition: &Node) -> String {
        let (written, value, code) =
            (&condition["comparison_operator"], &condition["value"], &subject.code);
        let (negated, operator) = match written.text() {
            "≠" | "!=" => (true, "="),
            "is not" => (true, "is"),
            other => other.strip_prefix("not ").map_or((false, other), |positive| (true, positive)),
        };
        let text = subject.cast(&Shape::Str);
        let given = if value.is_list() {
            format!("[{}]", commas(value.items().iter().map(|item| quote(item.text()))))
        } else {
            self.prompt(value).code()
        };
        let number = value
            .number()
            .map_or_else(|| format!("to_float({given})"), |number| format!("{number:?}"));
        let is_list = matches!(subject.shape, Shape::List(_));
        let test = match operator {
            "contains" | "all of"
                if condition["sub_variable_condition"]["conditions"].is_set() && is_list =>
            {
                let inner = &condition["sub_variable_condition"];
                let test = |part: &Node| {
                    let key = Typed::new("item", Shape::Any).field(part["key"].text());
                    let matching =
                        format!("length(filter({code}, \\item. {}))", self.condition(&key, part));
                    let needs_all = part["comparison_operator"].text().contains("not");
                    if needs_all {
                        format!("{matching} == length({code})")
                    } else {
                        format!("{matching} > 0")
                    }
                };
                // As in Dify, only the inner conditions say whether anything is negated.
                return connect(
                    inner["conditions"].items().iter().map(test).collect(),
                    &inner["logical_operator"],
                );
            }
            "contains" if is_list => {
                format!("contains(map({code}, \\item. to_text(item)), {given})")
            }
            "contains" => format!("contains({text}, {given})"),
            "start with" => format!("starts_with({text}, {given})"),
            "end with" => format!("ends_with({text}, {given})"),
            "is" | "=" if subject.shape == Shape::Bool => format!("{code} == {}", value.is_set()),
            "is" => format!("{text} == {given}"),
            "in" => format!("contains({given}, {text})"),
            "all of" if is_list && value.is_list() => format!(
                "length(filter({given}, \\x. !contains(map({code}, \\item. to_text(item)), x))) == 0"
            ),
            "empty" if is_list || subject.shape == Shape::Str => format!("length({code}) == 0"),
            "empty" => format!("contains([\"\", \"0\", \"false\", \"[]\", \"{{}}\"], {text})"),
            "null" => format!("to_json({code}) == \"null\""),
            "exists" => format!("to_json({code}) != \"null\""),
            "=" | ">" | "<" | "≥" | "≤" | ">=" | "<=" => {
                let sign = match operator {
                    "=" => "==",
                    "≥" => ">=",
                    "≤" => "<=",
                    other => other,
                };
                let unset = if subject.shape == Shape::Any {
                    format!("{code} != () && ")
                } else {
                    String::new()
                };
                format!("{unset}{} {sign} {number}", subject.cast(&Shape::Float))
            }
            _ => {
                self.w.unsupported(
                    written.or(condition).span,
                    format_args!("the comparison `{}`", written.text()),
                );
                "false".into()
            }
        };
        format!("{}({test})", if negated { "!" } else { "" })
    }
}

fn connect(tests: Vec<String>, operator: &Node) -> String {
    if tests.is_empty() {
        return "false".into();
    }
    format!("({})", joined(tests, if operator.text() == "or" { " || " } else { " && " }))
}
