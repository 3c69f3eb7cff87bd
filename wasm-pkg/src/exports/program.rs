//! Compiled programs.

use std::sync::Arc;

use redexa_core::program::{ActionKind, Program};
use redexa_core::run::{self, Plan, Run, Settings, Start};
use redexa_core::types::Type;
use redexa_core::value::Value;
use wasm_bindgen::prelude::*;

use super::boundary::{compiled, read, refuse, refuse_error};
use super::crossing::Crossing;
use super::run::RunHandle;
use super::{inbox, journal};

/// A compiled program.
#[wasm_bindgen]
pub struct ProgramHandle {
    program: Arc<Program>,
    /// The last run's settings as JSON, and their plan. A host seldom changes them.
    plan: Option<(Option<String>, Arc<Plan>)>,
}

#[wasm_bindgen]
impl ProgramHandle {
    /// Compiles `Sources`.
    #[wasm_bindgen(constructor)]
    pub fn new(sources: &str) -> Result<ProgramHandle, String> {
        Ok(ProgramHandle { program: compiled(sources)?, plan: None })
    }

    /// What the program may ask of its host.
    pub fn needs(&self) -> String {
        needs(&self.program)
    }

    /// The type of the input, as text, if the program takes any.
    #[wasm_bindgen(js_name = inputType)]
    pub fn input_type(&self) -> Option<String> {
        Some(self.input()?.to_string())
    }

    /// A made-up input.
    #[wasm_bindgen(js_name = sampleInput)]
    pub fn sample_input(&self) -> String {
        self.input().map(|input| input.sample(0)).unwrap_or_default().to_json()
    }

    /// The input that a command line's text stands for: itself where that fits, and else its JSON.
    #[wasm_bindgen(js_name = readInput)]
    pub fn read_input(&self, text: &str) -> Result<String, String> {
        let input = self.input().unwrap_or(Type::Unit);
        let value = match Value::from_json(text) {
            Ok(data) if data.as_str().is_none() && input.admits(&data) => data,
            _ if input.admits(&text.into()) => text.into(),
            Ok(data) => data,
            Err(error) => {
                let message =
                    format!("the program takes {input}, but the input is not JSON: {error}");
                return Err(refuse("usage", message));
            }
        };
        Ok(value.to_json())
    }

    fn input(&self) -> Option<Type> {
        match self.program.input.as_deref()? {
            [] | [Type::Unit] => None,
            [only] => Some(only.clone()),
            several => Some(Type::tuple(several.iter().cloned())),
        }
    }

    /// Starts a run on the `length` bytes in the inbox. Without an id, it keeps no journal.
    pub fn start(
        &mut self,
        settings: Option<String>,
        is_text: bool,
        length: i32,
        store: Option<String>,
        id: Option<String>,
        now: f64,
    ) -> Result<RunHandle, String> {
        let plan = match &self.plan {
            Some((known, plan)) if *known == settings => plan.clone(),
            _ => {
                let plan = run::plan(self.program.clone(), read_settings(settings.as_deref())?);
                self.plan.insert((settings, plan.map_err(refuse_error)?)).1.clone()
            }
        };
        let mut crossing = Crossing::default();
        let start = Start {
            input: match is_text {
                true => crossing.receive_input(length).into(),
                false => inbox::read(length, |json| read("input", json))?,
            },
            store: store.map_or(Ok(Value::Unit), |json| read("store", &json))?,
            unrecorded: id.is_none(),
            id: id.unwrap_or_default().into(),
            now: now as u64,
        };
        let mut handle = RunHandle::new(Run::start(plan, start).map_err(refuse_error)?, None);
        handle.crossing = crossing;
        Ok(handle)
    }

    /// Replays a journal with this program in place of the recorded one.
    pub fn replay(&self, text: &str) -> Result<RunHandle, String> {
        journal::replay_edited(text, self.program.clone())
    }
}

/// Reads the host's settings, which it leaves out when they are all the defaults.
pub(super) fn read_settings(json: Option<&str>) -> Result<Settings, String> {
    json.map_or_else(|| Ok(Settings::default()), |json| read("option", json))
}

/// The agents, tools and secrets that may reach the host, as `Needs` in `js/run/engine.ts`.
pub(super) fn needs(program: &Program) -> String {
    let names = |wanted: fn(&ActionKind) -> bool| {
        let actions = program.escaping.iter().map(|action| &program[*action]);
        actions
            .filter(|action| wanted(&action.kind))
            .map(|action| Value::Str(action.name.clone()))
            .collect()
    };
    Value::record([
        ("agents", names(|kind| matches!(kind, ActionKind::Model(_)))),
        ("tools", names(|kind| matches!(kind, ActionKind::Tool(_)))),
        ("secrets", program.secrets.iter().cloned().map(Value::Str).collect()),
    ])
    .to_json()
}
