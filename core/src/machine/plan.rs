//! What can be worked out once for a program and its settings, and shared by their runs.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{Error, Settings};
use crate::cost::{self, Limits, Picodollars, Price};
use crate::model::Profile;
use crate::policy::Clause;
use crate::program::{ActionId, ActionKind, Program, Term};
use crate::syntax::ast::ToolClass;
use crate::types::Type;
use crate::value::{TermId, Value};

/// A program with the host's settings. [`run::plan`](crate::run::plan) makes one.
#[derive(Debug)]
pub struct Plan {
    /// The program.
    pub program: Arc<Program>,
    /// The settings. `prices` holds each of the program's models, so that a journal keeps its
    /// prices when the table changes.
    pub settings: Settings,
    pub(super) grant: Vec<Clause>,
    pub(super) approve: Option<ActionId>,
    /// By action.
    agents: Vec<Option<PricedAgent>>,
    /// By global: whether it is a function as it stands.
    functions: Vec<bool>,
}

#[derive(Debug)]
pub(super) struct PricedAgent {
    pub profile: Arc<Profile>,
    pub price: Option<Price>,
    pub max_input_bytes: Option<u32>,
}

impl PricedAgent {
    pub fn money(&self, input: u64, output: u64) -> Option<Picodollars> {
        self.price.map(|price| {
            price.input.saturating_mul(input).saturating_add(price.output.saturating_mul(output))
        })
    }
}

impl Plan {
    pub(crate) fn new(
        program: Arc<Program>,
        mut settings: Settings,
        grant: Vec<Clause>,
    ) -> Result<Plan, Error> {
        if settings.concurrency == 0 || settings.timeout.is_some_and(|seconds| !is_amount(seconds))
        {
            return Err(Error::new(
                "invalid_settings",
                "`concurrency` must be at least 1, and `timeout` at least 0",
            ));
        }
        let actions = || (0..).map(ActionId).zip(&program.actions);
        let agents = actions().map(|(id, action)| {
            let ActionKind::Model(agent) = &action.kind else { return None };
            let model = agent.model.as_ref().or(settings.model.as_ref());
            let price = model.and_then(|model| {
                *settings.prices.entry(model.clone()).or_insert_with(|| cost::price(model))
            });
            Some(PricedAgent {
                profile: Profile::of(&program, id).into(),
                price,
                max_input_bytes: agent.max_input_bytes,
            })
        });
        let agents = agents.collect();
        let approve = actions()
            .find(|(_, action)| matches!(action.kind, ActionKind::Approve))
            .map(|(id, _)| id);
        let mut plan = Plan { program, settings, grant, approve, agents, functions: Vec::new() };
        for global in &plan.program.globals {
            plan.functions.push(plan.is_operand(global.term));
        }
        plan.program.scopes.iter().try_for_each(|scope| plan.know_prices(&scope.escaping))?;
        plan.accept_limits(&plan.settings.budget)?;
        Ok(plan)
    }

    /// Fails with `missing_tool`, naming each tool that the run may need and that the host lacks.
    pub fn missing_tools(&self, has: impl Fn(&str) -> bool) -> Result<(), Error> {
        let tools =
            self.program.escaping.iter().filter(|action| self.tool_class(**action).is_some());
        let missing: Vec<_> =
            tools.map(|tool| self.program[*tool].name.as_str()).filter(|name| !has(name)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            "missing_tool",
            format!("the program calls `{}`, which the host did not supply", missing.join("`, `")),
        ))
    }

    /// The settings of an agent's requests.
    pub fn profile(&self, action: ActionId) -> Option<&Arc<Profile>> {
        self.agent(action).map(|agent| &agent.profile)
    }

    /// Fails if the host's limits can't be kept.
    pub(crate) fn accept_limits(&self, limits: &Limits) -> Result<(), Error> {
        if !limits.usd.into_iter().chain(limits.seconds).all(is_amount) {
            return Err(Error::new(
                "invalid_settings",
                "a budget's `usd` and `seconds` must be at least 0",
            ));
        }
        limits.usd.map_or(Ok(()), |_| self.know_prices(&self.program.escaping))
    }

    /// Fails unless each agent among the actions has a price.
    fn know_prices(&self, actions: &[ActionId]) -> Result<(), Error> {
        let mut agents = actions.iter().filter_map(|action| self.agent(*action));
        let Some(agent) = agents.find(|agent| agent.price.is_none()) else { return Ok(()) };
        let Profile { agent, model, .. } = &*agent.profile;
        let cause = match model.as_ref().or(self.settings.model.as_ref()) {
            Some(model) => format!("the price of `{model}` is unknown; give it in `prices`"),
            None => format!("`{agent}` names no model, so its price is unknown"),
        };
        Err(Error::new("unknown_price", format!("a limit in `usd` can't be kept: {cause}")))
    }

    /// The validated argument of `main`, if it takes one.
    pub(super) fn argument(&self, input: Value) -> Result<Option<Value>, Error> {
        let input = super::eval::within_limits(input)?;
        let conformed = match self.program.input.as_deref() {
            None => return Ok(None),
            Some([]) => Ok([].into_iter().collect()),
            Some([only]) => only.conform(input),
            Some(several) => Type::tuple(several.iter().cloned()).conform(input),
        };
        let refuse = |mismatch| {
            Error::new(
                "invalid_input",
                format!("the input does not have the type that `main` takes: {mismatch}"),
            )
        };
        conformed.map(Some).map_err(refuse)
    }

    /// Whether a term can be applied without being evaluated.
    pub(super) fn is_operand(&self, term: TermId) -> bool {
        match &self.program[term] {
            Term::Global(global) => self.functions.get(global.0 as usize) == Some(&true),
            Term::Var(_) => true,
            term => term.is_function(),
        }
    }

    pub(super) fn agent(&self, action: ActionId) -> Option<&PricedAgent> {
        self.agents[action.0 as usize].as_ref()
    }

    pub(super) fn tool_class(&self, action: ActionId) -> Option<ToolClass> {
        if let ActionKind::Tool(tool) = &self.program[action].kind {
            Some(tool.class)
        } else {
            None
        }
    }
}

fn is_amount(number: f64) -> bool {
    number.is_finite() && number >= 0.0
}
