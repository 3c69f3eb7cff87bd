//! Behaviours in the calculus's notation: `llm(m) · (io ‖ io)^3`.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::graph::{Behaviour, Behaviours, Kind};
use super::report::Level;
use crate::program::{ActionId, ActionKind, Program};
use crate::value::Text;

/// A shared behaviour can be exponentially long when it is written out.
const MAX_BYTES: usize = 400;

/// How tightly an operator binds. `+` and `‖` are bracketed inside any other operator.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Top,
    Branch,
    Sequence,
    Power,
}

enum Piece {
    Text(Text),
    Node(Behaviour, Binding),
}

impl Behaviours {
    /// A behaviour as the calculus writes it, cut short if it is long.
    pub fn notation(&self, program: &Program, behaviour: Behaviour) -> String {
        let mut text = String::new();
        let mut pending = vec![Piece::Node(behaviour, Binding::Top)];
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(word) => text += &word,
                Piece::Node(..) if text.len() > MAX_BYTES => return text + "…",
                Piece::Node(node, context) => {
                    pending.extend(self.pieces(program, node, context).into_iter().rev());
                }
            }
        }
        text
    }

    fn pieces(&self, program: &Program, id: Behaviour, context: Binding) -> Vec<Piece> {
        let node = &self[id];
        let word = |text: &str| Piece::Text(text.into());
        // Each part takes more than a byte, so no more than these are ever shown.
        let acting = node.parts.iter().copied().filter(|part| self[*part].acts);
        let acting: Vec<_> = acting.take(MAX_BYTES).collect();
        let list = |parts: &[Behaviour], operator, binding, context| {
            if let [only] = parts {
                return vec![Piece::Node(*only, context)];
            }
            let pieces =
                parts.iter().flat_map(|part| [word(operator), Piece::Node(*part, binding)]);
            let bare =
                context == Binding::Top || binding == Binding::Sequence && context < Binding::Power;
            let (open, close) = if bare { ("", "") } else { ("(", ")") };
            [word(open)].into_iter().chain(pieces.skip(1)).chain([word(close)]).collect()
        };
        let power = |count: Option<u64>| {
            let exponent = count.map_or("^∞".into(), |count| format!("^{count}"));
            let (open, close) = if context == Binding::Power { ("(", ")") } else { ("", "") };
            let base = list(&acting, " · ", Binding::Sequence, Binding::Power);
            [word(open)].into_iter().chain(base).chain([word(&exponent), word(close)]).collect()
        };
        match node.kind {
            _ if !node.acts => vec![word("pure")],
            Kind::Variable(_) => vec![word("ε")],
            Kind::Action(action, _) => vec![word(&call(program, action, context))],
            Kind::Par(_) => list(&acting, " ‖ ", Binding::Branch, context),
            Kind::Choice => {
                let idle =
                    node.parts.iter().find(|part| !self[**part].acts && **part != Behaviour::FAIL);
                let parts: Vec<_> = acting.iter().chain(idle).copied().collect();
                list(&parts, " + ", Binding::Branch, context)
            }
            Kind::Repeat(most) => power(most),
            Kind::Map(_, most) => power(Some(most.into())),
            Kind::Guard(retries @ 1.., _) => power(Some(u64::from(retries) + 1)),
            Kind::Handle(_) => {
                let mut pieces = vec![word("handle("), Piece::Node(node.parts[0], Binding::Top)];
                let arms = &acting[usize::from(self[node.parts[0]].acts)..];
                if !arms.is_empty() {
                    pieces.push(word(" with "));
                    pieces.extend(list(arms, " + ", Binding::Branch, Binding::Top));
                }
                pieces.push(word(")"));
                pieces
            }
            _ => list(&acting, " · ", Binding::Sequence, context),
        }
    }
}

/// An agent's repairs are left out, and its turns and tool calls come in any order.
fn call(program: &Program, action: ActionId, context: Binding) -> String {
    let ActionKind::Model(agent) = &program[action].kind else {
        return String::from(match Level::of(&program[action]) {
            Level::Io => "io",
            Level::State => "state",
            _ => "trust",
        });
    };
    let llm = agent.model.as_ref().map_or("llm".into(), |model| format!("llm({model})"));
    if agent.tools.is_empty() {
        return llm;
    }
    let turns = match agent.max_steps {
        crate::program::Agent::UNBOUNDED => format!("({llm} + io)^∞"),
        steps => format!("({llm} + io)^{}", u64::from(steps) + u64::from(agent.max_tool_calls)),
    };
    if context == Binding::Power { format!("({turns})") } else { turns }
}
