//! The way in: from sources to a checked program, and what was found on the way.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::behaviour::{self, Analysis, Bound, Effects, Policy};
use crate::check::{self, Derivation, Mention, Mode};
use crate::cost::Price;
use crate::diagnostic::{self, Diagnostic, Located, has_errors};
use crate::program::Program;
use crate::source::{Sources, Span};
use crate::syntax::ast::Module;
use crate::syntax::{self, Parsed};
use crate::types::Type;
use crate::value::Text;

/// The `format` of a program that is written in the language itself.
const NATIVE: &str = "redexa";

/// What to check for, and what to find out besides.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckOptions {
    /// Whether a clause that needs a check at run time is an error.
    pub strict: bool,
    /// The model of the agents that name none, for the cost bound.
    pub model: Option<Text>,
    /// Prices by model, which override the table's.
    pub prices: BTreeMap<Text, Price>,
    /// Whether to give the typing derivation of each definition.
    pub derivations: bool,
    /// Whether to fill in [`Checked::mentions`].
    pub mentions: bool,
    /// The codes of warnings and notes to leave out.
    pub allow: Vec<String>,
}

/// All that checking found.
#[derive(Clone, Debug)]
pub struct Checked {
    /// What was checked, with a config's credentials masked.
    pub sources: Sources,
    /// `redexa`, or the framework whose config was imported.
    pub format: &'static str,
    /// The findings, in the order of the sources.
    pub diagnostics: Vec<Diagnostic>,
    /// The program, unless a finding is an error.
    pub program: Option<Arc<Program>>,
    /// The type of `main`, if it has one.
    pub ty: Option<Type>,
    /// Effects, cost and verdicts, if the program's names and types are right.
    pub analysis: Option<Analysis>,
    /// Each expression, binder and type name with its type, inner ones first.
    pub mentions: Vec<Mention>,
    /// A derivation for each tool, agent, `let` and `flow`.
    pub derivations: Vec<Derivation>,
}

/// The findings as JSON shows them.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Whether the program can be run.
    pub ok: bool,
    /// `redexa`, or the framework whose config was imported.
    pub format: &'static str,
    /// The type of `main`.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// What a run may do.
    pub effects: Option<Effects>,
    /// The most that a run may cost.
    pub cost: Option<Bound>,
    /// A verdict for each clause.
    pub policies: Vec<Policy>,
    /// The findings.
    pub diagnostics: Vec<Located>,
    /// The derivations, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub derivations: Vec<Derivation>,
}

impl Checked {
    /// The findings as JSON shows them.
    pub fn report(&self) -> Report {
        let analysis = self.analysis.as_ref();
        Report {
            ok: self.program.is_some(),
            format: self.format,
            ty: self.ty.as_ref().map(Type::to_string),
            effects: analysis.map(|analysis| analysis.effects.clone()),
            cost: analysis.map(|analysis| analysis.cost.clone()),
            policies: analysis.map(|analysis| analysis.policies.clone()).unwrap_or_default(),
            diagnostics: diagnostic::locate(&self.sources, &self.diagnostics),
            derivations: self.derivations.clone(),
        }
    }
}

/// Checks a program, and gives it ready to run.
///
/// # Errors
///
/// All the findings, if any is an error.
pub fn compile(sources: Sources) -> Result<Arc<Program>, Vec<Diagnostic>> {
    let Checked { program, diagnostics, .. } = prepare(sources);
    program.ok_or(diagnostics)
}

/// As [`check`], but quicker for a sound program, whose analysis and warnings are left incomplete.
pub fn prepare(sources: Sources) -> Checked {
    examine(sources, &CheckOptions::default(), true)
}

/// Checks a program. Whatever is wrong with it is among the findings.
pub fn check(sources: Sources, options: &CheckOptions) -> Checked {
    examine(sources, options, false)
}

/// If the program `only_runs`, a sound one gets no lints, cost bound or account of its effects.
fn examine(sources: Sources, options: &CheckOptions, only_runs: bool) -> Checked {
    #[cfg(feature = "import")]
    if let Some(config) = crate::import::read(&sources) {
        let crate::import::Imported { sources, module, format, diagnostics } = config;
        return examine_module(sources, &module, format, diagnostics, options, only_runs);
    }
    let Parsed { module, diagnostics } = match entry(&sources) {
        Ok(file) => syntax::parse(&sources.files[file].text, file as u32),
        Err(diagnostic) => Parsed { module: Module::default(), diagnostics: [*diagnostic].into() },
    };
    examine_module(sources, &module, NATIVE, diagnostics, options, only_runs)
}

/// The index of the file to start from.
fn entry(sources: &Sources) -> Result<usize, alloc::boxed::Box<Diagnostic>> {
    let name = sources.entry.as_deref().unwrap_or("main.rdx");
    let named = sources.files.iter().position(|file| file.name == name);
    let only = (sources.entry.is_none() && sources.files.len() == 1).then_some(0);
    named.or(only).ok_or_else(|| {
        let missing =
            Diagnostic::error("E103", Span::default(), format!("there is no file `{name}`"));
        missing.hint("name the file to start from with `entry`").into()
    })
}

fn examine_module(
    sources: Sources,
    module: &Module,
    format: &'static str,
    mut diagnostics: Vec<Diagnostic>,
    options: &CheckOptions,
    only_runs: bool,
) -> Checked {
    let imported = format != NATIVE;
    let CheckOptions { strict, derivations, mentions, .. } = *options;
    let mode = Mode { imported, damaged: has_errors(&diagnostics), derivations, mentions };
    let mut elaborated = check::elaborate(sources.clone(), module, mode);
    diagnostics.append(&mut elaborated.diagnostics);

    let main = elaborated.main.filter(|(ty, _)| !ty.is_broken());
    let mut analysis = main.as_ref().filter(|_| !has_errors(&diagnostics)).map(|(_, run)| {
        let (model, prices) = (options.model.clone(), options.prices.clone());
        let options = behaviour::Options { strict, imported, only_runs, model, prices };
        behaviour::analyse(&mut elaborated.program, &elaborated.behaviours, *run, &options)
    });
    diagnostics.extend(analysis.iter_mut().flat_map(|analysis| analysis.diagnostics.drain(..)));
    if !only_runs || analysis.is_none() || has_errors(&diagnostics) {
        crate::lint::review(&sources, module, imported, &options.allow, &mut diagnostics);
    }
    let runs = analysis.is_some() && !has_errors(&diagnostics);
    Checked {
        sources,
        format,
        program: runs.then(|| Arc::new(elaborated.program)),
        ty: main.map(|(ty, _)| ty),
        analysis,
        diagnostics,
        mentions: elaborated.mentions,
        derivations: elaborated.derivations,
    }
}
