//! The untyped λ-calculus. Each function refuses by throwing `{ kind, message }` as JSON text.

use redexa_core::diagnostic::Diagnostic;
use redexa_core::lambda::{
    self, Definitions, Derivation, Format, NormalForm, Notation, Options, Status, Strategy, Term,
};
use redexa_core::source::{File, Sources};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::boundary::{read, reject};

/// A derivation keeps every term, so it has tighter limits than plain reduction.
const TRACED: Options =
    Options { strategy: Strategy::Normal, eta: false, fuel: 1000, max_size: 10_000 };

/// The nodes shown of a huge term that is not a result.
const GLIMPSE: usize = 300;

/// The options of every function here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Settings {
    strategy: Strategy,
    eta: bool,
    fuel: Option<u64>,
    max_size: Option<u64>,
    prelude: Option<bool>,
    fold: bool,
    trace: bool,
    format: Option<Format>,
    de_bruijn: bool,
}

impl Settings {
    fn read(json: Option<String>) -> Result<Settings, String> {
        json.map_or_else(|| Ok(Settings::default()), |json| read("option", &json))
    }

    fn options(&self, defaults: Options) -> Options {
        let limit = |limit: u64| usize::try_from(limit).unwrap_or(usize::MAX);
        Options {
            strategy: self.strategy,
            eta: self.eta,
            fuel: self.fuel.map_or(defaults.fuel, limit),
            max_size: self.max_size.map_or(defaults.max_size, limit).min(lambda::MAX_SIZE),
        }
    }

    fn parse(&self, text: &str) -> Result<(Term, Definitions), String> {
        let mut definitions = match self.prelude {
            Some(false) => Definitions::default(),
            _ => Definitions::prelude(),
        };
        let term = definitions.read(text).map_err(|problem| syntax_error(problem, text))?;
        Ok((term, definitions))
    }

    fn notation(&self) -> Notation {
        if self.de_bruijn { Notation::DeBruijn } else { Notation::Named }
    }
}

fn syntax_error(problem: Diagnostic, text: &str) -> String {
    let files = [File { name: "term".into(), text: text.into() }].into();
    reject(&Sources { files, entry: None }, &[problem])
}

/// Reduces a term, and gives `{ term, folded, steps, status, reason, trace }`.
#[wasm_bindgen(js_name = lambdaReduce)]
pub fn reduce(text: &str, settings: Option<String>) -> Result<String, String> {
    let settings = Settings::read(settings)?;
    let (start, definitions) = settings.parse(text)?;
    let options = settings.options(if settings.trace { TRACED } else { Options::default() });
    let (term, steps, status, trace) = if settings.trace {
        let mut derivation = Derivation::new(start, options);
        let status = derivation.finish();
        let lines = (0..=derivation.steps().len()).map(|index| line(&derivation, index, &settings));
        (derivation.last().clone(), derivation.count(usize::MAX), status, Some(lines.collect()))
    } else {
        let reduction = lambda::reduce(&start, options);
        (reduction.term, reduction.steps, reduction.status, None)
    };
    // A term that outgrew its limit is of no use whole, and would be tens of megabytes.
    let (term, nodes) = match status {
        Status::Size => (term, GLIMPSE),
        _ => (term.expanded(), lambda::MAX_SIZE),
    };
    let unfinished = status != Status::Normal && term.size() > GLIMPSE * 10;
    let mut result = json!({
        "term": term.abridged(nodes),
        "folded": if unfinished { term.abridged(GLIMPSE) } else { definitions.fold(&term).to_string() },
        "steps": steps,
        "status": status,
        "reason": status.describe(&options),
    });
    if let Some(trace) = trace {
        result["trace"] = Value::Array(trace);
    }
    Ok(result.to_string())
}

/// A term of a derivation, and the step that leads on from it.
fn line(derivation: &Derivation, index: usize, settings: &Settings) -> Value {
    let redex = derivation.steps().get(index).map(|step| step.redex);
    let layout = derivation.term(index).layout(settings.notation(), lambda::MAX_SIZE);
    let spans = layout.spans(redex).into_iter().map(|(text, part)| json!([text, part.name()]));
    json!({
        "term": layout.text(),
        "spans": spans.collect::<Vec<_>>(),
        "rule": redex.map(|redex| redex.rule),
        "explanation": derivation.explain(index),
    })
}

/// Writes out a whole derivation, and gives `{ text, status, reason }`.
#[wasm_bindgen(js_name = lambdaDerive)]
pub fn derive(text: &str, settings: Option<String>) -> Result<String, String> {
    let settings = Settings::read(settings)?;
    let options = settings.options(TRACED);
    let mut derivation = Derivation::new(settings.parse(text)?.0, options);
    let status = derivation.finish();
    let text = derivation.export(settings.format.unwrap_or(Format::Text), settings.notation());
    Ok(json!({ "text": text, "status": status, "reason": status.describe(&options) }).to_string())
}

/// The normal form of a term, as plain text.
#[wasm_bindgen(js_name = lambdaNormalize)]
pub fn normalize(text: &str, settings: Option<String>) -> Result<String, String> {
    let settings = Settings::read(settings)?;
    let options = Options { strategy: Strategy::Normal, ..settings.options(NormalForm::LIMITS) };
    let (term, definitions) = settings.parse(text)?;
    match lambda::normalize(&term, options.fuel, options.max_size) {
        Ok(normal) if settings.fold => Ok(definitions.fold(&normal.term()).to_string()),
        Ok(normal) => Ok(normal.text()),
        Err(status) => {
            let message = format!("no normal form was reached; {}", status.describe(&options));
            Err(json!({ "kind": "limit", "message": message, "status": status }).to_string())
        }
    }
}

/// Whether two terms differ only in bound names and in how definitions are written.
#[wasm_bindgen(js_name = lambdaAlphaEqual)]
pub fn alpha_equal(a: &str, b: &str, settings: Option<String>) -> Result<bool, String> {
    let settings = Settings::read(settings)?;
    Ok(settings.parse(a)?.0 == settings.parse(b)?.0)
}
