//! What the host is told of the calls that are committed or held.

use alloc::vec::Vec;

use xxhash_rust::xxh64::xxh64;

use super::apply::resolve;
use super::gate::THREAD_BITS;
use super::thread::{Control, Frame, Progress, Request, Thread, ThreadId};
use super::{Call, CallKind, Machine, Position, Ticket};
use crate::model::Role;
use crate::program::{ActionId, ActionKind, Term};
use crate::syntax::ast::ToolClass;
use crate::value::{Text, Value};

impl Ticket {
    fn thread(self) -> ThreadId {
        (self.0 % (1 << THREAD_BITS)) as usize
    }
}

impl Machine {
    /// The thread whose request has this ticket.
    #[inline]
    pub(super) fn holder(&self, ticket: Ticket) -> Option<(ThreadId, &Thread)> {
        let id = ticket.thread();
        let thread = self.threads.get(id)?;
        (thread.request.as_ref()?.ticket == ticket).then_some((id, thread))
    }

    #[inline]
    fn committed(&self, ticket: Ticket) -> Option<(&Thread, &Request)> {
        let (_, thread) =
            self.holder(ticket).filter(|(_, thread)| matches!(thread.control, Control::Waiting))?;
        Some((thread, thread.request.as_ref()?))
    }

    /// The tickets of the committed calls, oldest first.
    pub(crate) fn tickets(&self) -> Vec<Ticket> {
        let requests = self.threads.iter().filter_map(|(_, thread)| thread.request.as_ref());
        let mut tickets: Vec<_> = requests
            .map(|request| request.ticket)
            .filter(|ticket| self.committed(*ticket).is_some())
            .collect();
        crate::order::sort_by_key(&mut tickets, |ticket| ticket.0);
        tickets
    }

    /// The id, action and argument of each request that is held back.
    pub(crate) fn held(&self) -> impl Iterator<Item = (&Position, &Text, &Value)> {
        let held =
            self.threads.iter().filter(|(_, thread)| matches!(thread.control, Control::Held));
        held.filter_map(|(_, thread)| thread.request.as_ref())
            .map(|request| (&request.id, &self.program()[request.action].name, &request.argument))
    }

    pub(crate) fn call(&self, ticket: Ticket) -> Option<Call<'_>> {
        let (thread, request) = self.committed(ticket)?;
        let action = &self.program()[request.action];
        let kind = match &action.kind {
            ActionKind::Model(_) => CallKind::Model(&thread.conversation.as_ref()?.request),
            ActionKind::Tool(tool) => CallKind::Tool(tool.class),
            _ => CallKind::Approval(
                self.awaiting_approval(thread).map(|action| &self.program()[action].name),
            ),
        };
        Some(Call {
            id: &request.id,
            action: request.action,
            name: &action.name,
            argument: &request.argument,
            kind,
            timeout_ms: request.deadline.map(|deadline| deadline.saturating_sub(self.cost.millis)),
            delay_ms: request.delay_ms,
        })
    }

    /// The action that an approved value goes straight to.
    pub(super) fn awaiting_approval(&self, thread: &Thread) -> Option<ActionId> {
        let program = self.program();
        let frame = thread.frames.last()?;
        let (operand, env) = match (frame, &program[frame.term()]) {
            (Frame::Approval { action, .. }, _) => return Some(*action),
            (Frame::Args { env, .. }, Term::Call(function, parts)) if parts.len() == 1 => {
                (*function, env)
            }
            (Frame::Comp { env, next, .. }, Term::Compose(stages)) => (stages[*next as usize], env),
            _ => return None,
        };
        match program[resolve(&self.plan, operand, &mut env.clone())] {
            Term::Perform(action) => Some(action),
            _ => None,
        }
    }

    pub(crate) fn progress(&self, ticket: Ticket) -> Option<Progress> {
        self.committed(ticket).map(|(_, request)| request.progress)
    }

    /// Why a call is in doubt, unless it is that the journal ends there.
    pub(crate) fn doubt(&self, ticket: Ticket) -> Option<Text> {
        Some(self.committed(ticket)?.1.doubt.as_ref()?.message.as_str().into())
    }

    pub(crate) fn set_progress(&mut self, ticket: Ticket, progress: Progress) {
        if let Some((_, known)) = self.progress_mut(ticket) {
            *known = progress;
        }
    }

    /// Whether a committed call can change the world, and how far it has come.
    #[inline]
    pub(crate) fn progress_mut(&mut self, ticket: Ticket) -> Option<(bool, &mut Progress)> {
        let thread = self.threads.get_mut(ticket.thread())?;
        let is_waiting = matches!(thread.control, Control::Waiting);
        let request = thread.request.as_mut().filter(|it| is_waiting && it.ticket == ticket)?;
        let class = self.plan.tool_class(request.action);
        Some((class.is_some_and(|class| class != ToolClass::Readonly), &mut request.progress))
    }

    pub(crate) fn tool_class(&self, ticket: Ticket) -> Option<ToolClass> {
        self.plan.tool_class(self.committed(ticket)?.1.action)
    }

    /// The hash by which a journal knows a call. It leaves out the machine's own wording of repairs
    /// and errors, so that rewording them strands no journal.
    pub(crate) fn hash(&self, call: &Call<'_>) -> u64 {
        let mix = |hash, text: &Text| xxh64(text.as_bytes(), hash);
        let named = mix(0, call.name);
        let CallKind::Model(request) = call.kind else {
            return xxh64(call.argument.to_json().as_bytes(), named);
        };
        let results = request.turns.iter().filter(|turn| turn.role == Role::Tool && !turn.is_error);
        let messages = request.history.iter().chain(results).map(|message| &message.content);
        let tools = request.profile.tools.iter().map(|tool| &tool.name);
        let settings = request.profile.model.iter().chain(tools).chain(&request.system);
        settings.chain([&request.user]).chain(messages).fold(named, mix)
    }
}
