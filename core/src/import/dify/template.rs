//! Jinja templates. Substitution is translated; a template with more goes to the host to render.

use alloc::format;
use alloc::string::String;

use super::App;
use crate::import::code::{Prompt, Shape, Typed, is_word, quote, record};
use crate::import::node::Node;

impl App<'_> {
    pub(super) fn jinja(&mut self, template: &Node, variables: &[(String, Typed)]) -> Prompt {
        // Jinja reads every line ending as `\n`, and drops the last.
        let text = template.text().replace("\r\n", "\n");
        let text = text.strip_suffix('\n').unwrap_or(&text);
        let mut is_simple = !text.contains("{%") && !text.contains("{#");
        let prompt = Prompt::scan(text, |rest| {
            let inside = rest.strip_prefix("{{").filter(|_| is_simple)?;
            let filled = inside
                .split_once("}}")
                .and_then(|(inside, _)| Some((inside.len() + 4, hole(inside, variables)?)));
            is_simple &= filled.is_some();
            filled
        });
        if is_simple {
            return prompt;
        }
        let values = record(variables.iter().map(|(name, value)| (name, &value.code)));
        let arguments = [
            ("template".into(), Typed::text(quote(template.text()))),
            ("variables".into(), Typed::new(values, Shape::Any)),
        ];
        Prompt::of(
            "text",
            self.host("render_jinja", template, &arguments, Shape::Str, "readonly").code,
        )
    }
}

/// `name.field | filter`
fn hole(inside: &str, variables: &[(String, Typed)]) -> Option<Prompt> {
    let (path, filter) = inside.split_once('|').unwrap_or((inside, ""));
    let mut parts = path.trim().split('.');
    let name = parts.next()?;
    let mut value = variables.iter().find(|(known, _)| known == name)?.1.clone();
    for part in parts {
        value =
            part.chars().all(|c| is_word(c) && !c.is_ascii_digit()).then(|| value.field(part))?;
    }
    let code = match filter.trim() {
        "" => value.cast(&Shape::Str),
        known @ ("trim" | "lower" | "upper") => format!("{known}({})", value.cast(&Shape::Str)),
        other => {
            let quoted = other.strip_prefix("join(")?.strip_suffix(')')?;
            let separator = ['"', '\'']
                .iter()
                .find_map(|mark| quoted.strip_prefix(*mark)?.strip_suffix(*mark))?
                .replace("\\n", "\n");
            let is_plain =
                value.shape == Shape::Str.list() && !separator.contains(['\\', '"', '\'']);
            is_plain.then(|| format!("join({}, {})", value.code, quote(&separator)))?
        }
    };
    Some(Prompt::of(name, code))
}
