//! The term of an agent.

use alloc::boxed::Box;

use super::{ActionId, ActionKind, Program, Term, Turn};
use crate::value::TermId;

impl Program {
    /// Adds the function term of a `Model` action. An agent with tools becomes
    ///
    /// ```text
    /// open >> Loop(ask >> Loop(Route(choose, tools, refuse), served), answered, turns) >> close
    /// ```
    ///
    /// It requests the model 1 to `max_steps + repairs` times, where a `Str` agent needs no repairs,
    /// and its tools up to `max_tool_calls` times in all, one at a time, after any turn but the last.
    pub fn agent(&mut self, action: ActionId) -> TermId {
        let span = self[action].span;
        let agent = match &self[action].kind {
            ActionKind::Model(agent) if !agent.tools.is_empty() => agent.clone(),
            _ => return self.add(Term::Perform(action), span),
        };
        let mut turn = |turn| self.add(Term::Turn(action, turn), span);
        let [open, answered, ask, served, choose, refuse, close] = [
            Turn::Open,
            Turn::Answered,
            Turn::Ask,
            Turn::Served,
            Turn::Choose,
            Turn::Refuse,
            Turn::Close,
        ]
        .map(&mut turn);
        let route = |tool: &ActionId| {
            (self[*tool].name.clone(), self.add(Term::Turn(action, Turn::Call(*tool)), span))
        };
        let routes = agent.tools.iter().map(route).collect();
        let body =
            self.add(Term::Route { classifier: choose, routes, default: Some(refuse) }, span);
        let bound = Some(agent.max_tool_calls.into());
        let serve = self.add(Term::Loop { body, until: served, indexed: false, bound }, span);
        let body = self.add(Term::Compose(Box::new([ask, serve])), span);
        let bound = Some(agent.max_steps.into());
        let turns = self.add(Term::Loop { body, until: answered, indexed: false, bound }, span);
        self.add(Term::Compose(Box::new([open, turns, close])), span)
    }
}
