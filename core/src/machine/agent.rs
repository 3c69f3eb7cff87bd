//! An agent's conversation: its prompts, its repairs, and the calls that its model asks for.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use ecow::EcoVec;

use super::account::Spend;
use super::answer::{read_answer, read_arguments};
use super::charge::Reach;
use super::eval::too_large;
use super::gate::declared_part;
use super::thread::{Control, Frame, Request, Thread, ThreadId};
use super::{Error, Machine, Plan, Position, Rule, Stepped};
use crate::model::{
    Message, ModelReply, ModelRequest, Role, Stop, ToolCall, takes_fields, with_labels,
};
use crate::program::{ActionId, ActionKind, Agent, Prompt, Term, Turn};
use crate::types::Type;
use crate::value::{Env, MAX_BYTES, TermId, Text, Value};

/// One application of an agent.
#[derive(Clone, Debug)]
pub(super) struct Conversation {
    pub request: ModelRequest,
    /// The request's size, kept as it grows.
    pub bytes: u64,
    repairs: u32,
    tools: Option<Box<ToolUse>>,
}

/// The rest of the state of an agent with tools.
#[derive(Clone, Debug, Default)]
struct ToolUse {
    input: Value,
    /// The calls of the last turn, and how many of them have their result.
    calls: EcoVec<ToolCall>,
    served: usize,
    /// Whether a person has already been asked about the next call.
    asked: bool,
    turns: u32,
    calls_made: u32,
    answer: Option<Value>,
}

/// The system prompt and, if it is known yet, the user message.
type Prompts = (Option<Text>, Option<Text>);

#[inline]
fn agent_of(plan: &Plan, at: TermId) -> Result<(ActionId, &Agent), Error> {
    if let Term::Perform(action) | Term::Turn(action, _) = plan.program[at]
        && let ActionKind::Model(agent) = &plan.program[action].kind
    {
        return Ok((action, agent));
    }
    Err(Error::stuck("an agent"))
}

impl Machine {
    /// Fills in an agent's prompts, a template at a time, and starts its conversation.
    pub(super) fn open_conversation(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        at: TermId,
        input: Value,
        known: Option<Prompts>,
    ) -> Stepped {
        let (thread, (action, agent)) = (&mut self.threads[id], agent_of(plan, at)?);
        let priced = plan.agent(action).ok_or_else(|| Error::stuck("an agent"))?;
        let shown = || declared_part(&plan.program[action], &input);
        let (system, user) = match (known, &agent.system) {
            (Some(known), _) => known,
            (None, Some(Prompt::Template(template))) => {
                return Ok(thread.fill(at, *template, shown()?, input, None));
            }
            (None, Some(Prompt::Fixed(system))) => (Some(system.clone()), None),
            (None, None) => (None, None),
        };
        let user = match (user, &agent.user) {
            (Some(user), _) => user,
            (None, Some(Prompt::Template(template))) => {
                return Ok(thread.fill(at, *template, shown()?, input, Some(system.into())));
            }
            (None, Some(Prompt::Fixed(user))) => user.clone(),
            (None, None) if matches!(plan.program[action].input, Type::Str) => input.to_text(),
            (None, None) => shown()?.to_text(),
        };
        let (profile, history) = (priced.profile.clone(), thread.context.histories.messages());
        let request = ModelRequest {
            system: with_labels(system, &profile.labels),
            profile,
            history,
            user,
            turns: EcoVec::new(),
        };
        let tools = (!agent.tools.is_empty())
            .then(|| Box::new(ToolUse { input: input.clone(), ..ToolUse::default() }));
        let has_tools = tools.is_some();
        let (bytes, repairs) = (request.bytes(), agent.repairs);
        thread.conversation = Some(Conversation { request, bytes, repairs, tools });
        if !has_tools {
            return self.perform(plan, id, at, action, input);
        }
        thread.control = Control::Return(input);
        Ok(Rule::Turn.at(at))
    }

    /// One move of an agent with tools.
    pub(super) fn turn(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        at: TermId,
        action: ActionId,
        turn: Turn,
        input: Value,
    ) -> Stepped {
        if turn == Turn::Open {
            return self.open_conversation(plan, id, at, input, None);
        }
        let (thread, (_, agent)) = (&mut self.threads[id], agent_of(plan, at)?);
        let tools = thread.tool_use()?;
        let next = tools.calls.get(tools.served);
        let names = || agent.tools.iter().map(|tool| &plan.program[*tool].name);
        let value = match (turn, next) {
            (Turn::Answered, _) => tools.answer.is_some().into(),
            (Turn::Served, _) => next.is_none().into(),
            (Turn::Ask, _) => {
                let input = tools.input.clone();
                return self.perform(plan, id, at, action, input);
            }
            // A route is matched loosely, but a tool is called only by its exact name.
            (Turn::Choose, Some(call)) => {
                names().find(|name| **name == call.name).cloned().unwrap_or_default().into()
            }
            (Turn::Call(tool), Some(call)) => {
                match read_arguments(&plan.program[tool].input, &call.arguments) {
                    Ok(argument) => {
                        thread.frames.push(Frame::ToolCall(at));
                        return self.perform(plan, id, at, tool, argument);
                    }
                    Err(problem) => {
                        thread.tell_model(Err(Error::new("invalid_argument", problem)))?
                    }
                }
            }
            (Turn::Refuse, Some(call)) => {
                let names: Vec<_> = names().map(Text::as_str).collect();
                let message = format!(
                    "there is no tool named `{}`; the tools are {}",
                    call.name,
                    names.join(", ")
                );
                thread.tell_model(Err(Error::new("unknown_tool", message)))?
            }
            (Turn::Close, _) => {
                let answer = tools.answer.take();
                thread.conversation = None;
                let name = &plan.program[action].name;
                let message = || {
                    format!("`{name}` gave no answer within its `max_steps` of {}", agent.max_steps)
                };
                answer.ok_or_else(|| Error::new("max_steps", message()))?
            }
            _ => return Err(Error::stuck("a tool call")),
        };
        thread.control = Control::Return(value);
        Ok(Rule::Turn.at(at))
    }

    /// Asks a person about a call that a model chose, and makes the call if they agree.
    pub(super) fn ask_approval(&mut self, plan: &Plan, id: ThreadId, for_host: bool) -> Stepped {
        let approve = plan.approve.ok_or_else(|| Error::stuck("the action `approve`"))?;
        let thread = &mut self.threads[id];
        let call = thread.take_pending()?;
        thread.frames.push(Frame::Approval { term: call.term, action: call.action });
        // The call was never requested, so the approval takes its position.
        thread.next.index = call.id.index;
        self.prepare(id, call.term, approve, call.argument);
        self.threads[id].request.iter_mut().for_each(|request| request.for_host = for_host);
        self.request(plan, id)
    }

    /// Takes in a model's reply: an answer, calls of tools, or something to repair.
    pub(super) fn hear(
        &mut self,
        plan: &Plan,
        id: ThreadId,
        reply: &mut ModelReply,
    ) -> Result<(), Error> {
        let bytes =
            reply.text.len() as u64 + reply.tool_calls.iter().map(ToolCall::bytes).sum::<u64>();
        let usage = self.charge(plan, id, Reach::Reached(reply.usage), bytes);
        let thread = &mut self.threads[id];
        let Request { term, id: Position { index, .. }, .. } = *thread.pending()?;
        let (action, agent) = agent_of(plan, term)?;
        let name = &plan.program[action].name;
        let talk = thread.conversation.as_mut().ok_or_else(|| Error::stuck("a conversation"))?;
        talk.take_terminate(reply);
        let result = match (reply.stop, &talk.tools) {
            (Some(Stop::Truncated), _) => {
                let message = format!(
                    "the reply of `{name}` was cut off; its `max_tokens` is {}",
                    agent.max_tokens
                );
                Err(Error::new("truncated", message))
            }
            (Some(Stop::Refused), _) => Err(Error::new(
                "refused",
                format!("the model of `{name}` declined: {}", reply.text),
            )),
            (None, Some(_)) if !reply.tool_calls.is_empty() => {
                talk.plan_calls(name, agent, index, core::mem::take(reply))
            }
            (None, _) => match read_answer(&talk.request.profile, reply) {
                Ok(answer) => Ok(thread.answer(answer)),
                Err(problem) => {
                    let error = Error::new(
                        "invalid_output",
                        format!("the reply of `{name}` does not have its type: {problem}"),
                    );
                    if talk.ask_repair(agent, reply, &problem) {
                        // The failure is reported, and the repair is a request of its own.
                        self.conclude(plan, id, Err(error), usage).ok();
                        let Request { argument, .. } = self.threads[id].take_pending()?;
                        self.prepare(id, term, action, argument);
                        return Ok(());
                    }
                    Err(error)
                }
            },
        };
        self.conclude(plan, id, result, usage)
    }
}

impl Conversation {
    fn add(&mut self, message: Message) {
        self.bytes += message.bytes();
        self.request.turns.push(message);
    }

    /// Reads a call of `terminate`, unless that is a real tool, as a plain answer. Beside other
    /// calls it is left to be refused, since the answer may count on calls that were never made.
    fn take_terminate(&self, reply: &mut ModelReply) {
        let ([call], profile) = (&*reply.tool_calls, &self.request.profile) else { return };
        if call.name != "terminate" || profile.tools.iter().any(|tool| tool.name == call.name) {
            return;
        }
        let arguments = call.arguments.as_str().and_then(|json| Value::from_json(json).ok());
        reply.text = match arguments.as_ref().unwrap_or(&call.arguments) {
            whole @ Value::Record(_)
                if takes_fields(&profile.output) && profile.output.admits(whole) =>
            {
                whole.to_text()
            }
            Value::Record(fields) if fields.len() == 1 => {
                fields.iter().map(|(_, answer)| answer.to_text()).collect()
            }
            Value::Record(fields) if fields.is_empty() => reply.text.clone(),
            Value::Unit => reply.text.clone(),
            answer => answer.to_text(),
        };
        reply.tool_calls.clear();
    }

    /// Adds a turn that asks for tools.
    fn plan_calls(
        &mut self,
        name: &str,
        agent: &Agent,
        position: u32,
        mut reply: ModelReply,
    ) -> Result<Value, Error> {
        let tools = self.tools.as_mut().ok_or_else(|| Error::stuck("an agent with tools"))?;
        tools.turns += 1;
        // No turn is left to read the results of the last one's calls, so they are not made.
        if tools.turns >= agent.max_steps {
            return Ok(reply.text.into());
        }
        tools.calls_made = tools.calls_made.saturating_add(reply.tool_calls.len() as u32);
        if tools.calls_made > agent.max_tool_calls {
            let message = format!(
                "`{name}` asked for more calls than its `max_tool_calls` of {}",
                agent.max_tool_calls
            );
            return Err(Error::new("max_tool_calls", message));
        }
        for (index, call) in reply
            .tool_calls
            .make_mut()
            .iter_mut()
            .enumerate()
            .filter(|(_, call)| call.id.is_empty())
        {
            call.id = ecow::eco_format!("call_{position}_{index}");
        }
        (tools.calls, tools.served) = (reply.tool_calls.clone(), 0);
        let said = Message::new(Role::Assistant, reply.text.clone());
        self.add(Message { tool_calls: reply.tool_calls, echo: reply.echo, ..said });
        Ok(reply.text.into())
    }

    /// Adds a bad reply and its correction, if a repair is left and fits.
    fn ask_repair(&mut self, agent: &Agent, reply: &ModelReply, problem: &str) -> bool {
        // Plain text has no schema to be held to, and its cost bound counts no repairs.
        let schema = self.request.profile.schema.as_ref().map(Value::to_json);
        let Some((repairs, schema)) = self.repairs.checked_sub(1).zip(schema) else { return false };
        self.repairs = repairs;
        let correction = format!(
            "That reply can't be used: {problem}. Reply again with only JSON that fits this schema: {schema}"
        );
        self.add(Message::new(Role::Assistant, reply.text.clone()));
        self.add(Message::new(Role::User, correction.into()));
        agent.max_input_bytes.is_none_or(|most| self.bytes <= most.into())
    }
}

impl Thread {
    fn fill(
        &mut self,
        at: TermId,
        template: TermId,
        shown: Value,
        input: Value,
        system: Option<Box<Option<Text>>>,
    ) -> super::Moved {
        self.frames.push(Frame::Prompt { term: at, input, system });
        (self.control, self.env) = (Control::Apply(template, shown), Env::default());
        Rule::Prompt.at(at)
    }

    fn tool_use(&mut self) -> Result<&mut ToolUse, Error> {
        let tools = self.conversation.as_mut().and_then(|talk| talk.tools.as_deref_mut());
        tools.ok_or_else(|| Error::stuck("an agent with tools"))
    }

    /// Makes a value the agent's answer, and gives it back.
    pub(super) fn answer(&mut self, answer: Value) -> Value {
        match self.conversation.as_mut().and_then(|talk| talk.tools.as_mut()) {
            Some(tools) => tools.answer = Some(answer.clone()),
            None => self.conversation = None,
        }
        answer
    }

    /// Makes this the result of the model's next call, and gives its text.
    pub(super) fn tell_model(&mut self, result: Result<Value, Error>) -> Result<Value, Error> {
        let tools = self.tool_use()?;
        let tool_call_id = tools.calls.get(tools.served).map(|call| call.id.clone());
        (tools.served, tools.asked) = (tools.served + 1, false);
        let is_error = result.is_err();
        let content = match result {
            Ok(Value::Unit) => "done".into(),
            Ok(value) => value.to_text(),
            Err(error) => ecow::eco_format!("error ({}): {}", error.kind, error.message),
        };
        let message =
            Message { tool_call_id, is_error, ..Message::new(Role::Tool, content.clone()) };
        self.conversation.iter_mut().for_each(|talk| talk.add(message.clone()));
        Ok(content.into())
    }

    /// Whether the term is a call that a model chose, about which nobody has been asked.
    pub(super) fn may_ask_approval(&self, plan: &Plan, at: TermId) -> bool {
        let tools = self.conversation.as_ref().and_then(|talk| talk.tools.as_ref());
        matches!(plan.program[at], Term::Turn(_, Turn::Call(_)))
            && matches!(self.frames.last(), Some(Frame::ToolCall(_)))
            && tools.is_some_and(|tools| !tools.asked)
    }

    pub(super) fn mark_approved(&mut self) {
        self.tool_use().into_iter().for_each(|tools| tools.asked = true);
    }

    /// The most that the next model call can cost.
    pub(super) fn worst_case(&self, plan: &Plan, action: ActionId) -> Result<Spend, Error> {
        let (talk, agent) = self
            .conversation
            .as_ref()
            .zip(plan.agent(action))
            .ok_or_else(|| Error::stuck("a conversation"))?;
        let bytes = talk.bytes;
        if let Some(most) = agent.max_input_bytes.filter(|most| bytes > u64::from(*most)) {
            let message = format!(
                "the request of `{}` is {bytes} bytes, and its `max_input_bytes` is {most}",
                agent.profile.agent
            );
            return Err(Error::new("input_too_large", message));
        }
        if bytes > MAX_BYTES.into() {
            return Err(too_large());
        }
        let window = agent.price.and_then(|price| price.window).map_or(u64::MAX, u64::from);
        let (input, output) =
            ((bytes + agent.profile.overhead).min(window), agent.profile.max_tokens.into());
        Ok([1, input + output, agent.money(input, output).unwrap_or(0)])
    }
}
