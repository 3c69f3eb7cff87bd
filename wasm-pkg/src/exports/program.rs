//! Compiled programs.

use std::sync::Arc;

use redexa_core::diagnostic::nearest;
use redexa_core::program::{ActionKind, Agent, Program, Term};
use redexa_core::run::{self, Plan, Run, Settings, Start};
use redexa_core::value::{Text, Value};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::boundary::{compiled, read, refuse_error, write};
use super::crossing::Crossing;
use super::run::RunHandle;
use super::{inbox, journal};

/// A compiled program.
#[wasm_bindgen]
pub struct ProgramHandle {
    pub(super) program: Arc<Program>,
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

    /// Whether the program has a loop, or an agent, whose bound is `infinity`.
    #[wasm_bindgen(js_name = mayBeEndless)]
    pub fn may_be_endless(&self) -> bool {
        let is_endless =
            |bound: &Option<u64>| bound.is_none_or(|bound| bound == u64::from(Agent::UNBOUNDED));
        let mut terms = self.program.terms.iter();
        terms.any(|(term, _)| matches!(term, Term::Loop { bound, .. } if is_endless(bound)))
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

/// What a program may ask of its host.
#[derive(Serialize)]
struct Needs<'a> {
    /// The agents that may reach the host.
    agents: Vec<&'a str>,
    /// The tools that may reach the host.
    tools: Vec<&'a str>,
    /// The secrets.
    secrets: &'a [Text],
    /// The agents and tools that are declared, but never reach the host.
    others: Vec<&'a str>,
}

/// The program's [`Needs`].
pub(super) fn needs(program: &Program) -> String {
    let mut escapes = vec![false; program.actions.len()];
    program.escaping.iter().for_each(|action| escapes[action.0 as usize] = true);
    let (agents, tools, others) = Default::default();
    let mut needs = Needs { agents, tools, secrets: &program.secrets, others };
    for (action, escapes) in program.actions.iter().zip(escapes) {
        let names = match action.kind {
            ActionKind::Model(_) if escapes => &mut needs.agents,
            ActionKind::Tool(_) if escapes => &mut needs.tools,
            ActionKind::Model(_) | ActionKind::Tool(_) => &mut needs.others,
            _ => continue,
        };
        names.push(action.name.as_str());
    }
    write(&needs)
}

/// The candidate that `name` most likely misspells, if any is close.
#[wasm_bindgen(js_name = nearestName)]
pub fn nearest_name(name: &str, candidates: &str) -> Result<Option<String>, String> {
    let candidates: Vec<Text> = read("names", candidates)?;
    Ok(nearest(name, candidates.iter().map(Text::as_str)).map(String::from))
}
