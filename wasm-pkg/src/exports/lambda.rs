//! The untyped λ-calculus. Each function refuses by throwing `{ kind, message }` as JSON text.

use redexa_core::diagnostic::Diagnostic;
use redexa_core::lambda::{
    self, Definitions, Derivation, Format, NormalForm, Notation, Options, Part, Rule, Status,
    Strategy, Term,
};
use redexa_core::source::{File, Sources};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::boundary::{read, reject, write};

/// A derivation keeps every term, so it has tighter limits than plain reduction.
const TRACED: Options =
    Options { strategy: Strategy::Normal, eta: false, fuel: 1000, max_size: 10_000 };

/// The nodes shown of a huge term that is not a result.
const GLIMPSE: usize = 300;

/// The options of every function here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Settings {
    /// Which redex comes next: `normal` by default.
    strategy: Strategy,
    /// Whether `λx. M x` also reduces, to `M`.
    eta: bool,
    /// The most steps.
    fuel: Option<u64>,
    /// The most nodes that the term may grow to, up to 20,000,000.
    max_size: Option<u64>,
    /// With `false`, `true`, `succ`, `Y` and the rest are free variables.
    prelude: Option<bool>,
    /// Whether the normal form is shown with names and numerals.
    fold: bool,
    /// Whether every step is kept.
    trace: bool,
    /// The form of a derivation: `text` by default.
    format: Option<Format>,
    /// Whether steps are written with de Bruijn indices.
    de_bruijn: bool,
}

/// Where reduction got to.
#[derive(Serialize)]
struct Reduction {
    /// The last term, with definitions written out. Past the size limit, it is cut short with `…`.
    term: String,
    /// The term for display: with names and numerals, and cut short if it is huge and unfinished.
    folded: String,
    /// The β- and η-steps taken.
    steps: usize,
    /// Why it stopped.
    status: Status,
    /// The status in words.
    reason: String,
    /// Every step, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Vec<TraceLine>>,
}

/// A term of a derivation, and the step that leads on from it. The last has no step.
#[derive(Serialize)]
struct TraceLine {
    /// The term.
    term: String,
    /// The same text, cut into the parts of the redex.
    spans: Vec<(String, Part)>,
    /// The kind of step.
    rule: Option<Rule>,
    /// One sentence, with terms in backticks.
    explanation: Option<String>,
}

/// A derivation, written out.
#[derive(Serialize)]
struct Derived {
    /// The text, LaTeX or SVG.
    text: String,
    /// Why it stopped.
    status: Status,
    /// The status in words.
    reason: String,
}

/// The refusal for a term that reached no normal form.
#[derive(Serialize)]
struct Unfinished {
    kind: &'static str,
    message: String,
    status: Status,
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

/// Reduces a term, and gives its [`Reduction`].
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
    Ok(write(&Reduction {
        term: term.abridged(nodes),
        folded: if unfinished {
            term.abridged(GLIMPSE)
        } else {
            definitions.fold(&term).to_string()
        },
        steps,
        status,
        reason: status.describe(&options),
        trace,
    }))
}

fn line(derivation: &Derivation, index: usize, settings: &Settings) -> TraceLine {
    let redex = derivation.steps().get(index).map(|step| step.redex);
    let layout = derivation.term(index).layout(settings.notation(), lambda::MAX_SIZE);
    TraceLine {
        term: layout.text(),
        spans: layout.spans(redex),
        rule: redex.map(|redex| redex.rule),
        explanation: derivation.explain(index),
    }
}

/// Writes out a whole derivation, and gives it as [`Derived`].
#[wasm_bindgen(js_name = lambdaDerive)]
pub fn derive(text: &str, settings: Option<String>) -> Result<String, String> {
    let settings = Settings::read(settings)?;
    let options = settings.options(TRACED);
    let mut derivation = Derivation::new(settings.parse(text)?.0, options);
    let status = derivation.finish();
    let text = derivation.export(settings.format.unwrap_or(Format::Text), settings.notation());
    Ok(write(&Derived { text, status, reason: status.describe(&options) }))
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
            Err(write(&Unfinished { kind: "limit", message, status }))
        }
    }
}

/// Whether two terms differ only in bound names and in how definitions are written.
#[wasm_bindgen(js_name = lambdaAlphaEqual)]
pub fn alpha_equal(a: &str, b: &str, settings: Option<String>) -> Result<bool, String> {
    let settings = Settings::read(settings)?;
    Ok(settings.parse(a)?.0 == settings.parse(b)?.0)
}
