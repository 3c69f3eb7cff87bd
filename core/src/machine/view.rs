//! The machine's state as text, rendered on demand.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::Serialize;

use super::premises::operands;
use super::thread::{Control, Exit, Frame, Thread};
use super::{Cost, Machine, Rule, Transition};
use crate::diagnostic::is_unprintable;
use crate::program::{ActionId, ActionKind, Program, Term, Turn};
use crate::source::Span;
use crate::types::Type;
use crate::value::{TermId, Text, Value};

/// The most branches, frames per branch and variables that a view shows.
const SHOWN: usize = 200;
/// The most characters of a value or a term that a view shows.
const WIDTH: usize = 120;

/// ⟨C, E, K, σ, c⟩, and the step that led to it.
#[derive(Clone, Debug, Serialize)]
pub struct State {
    /// The number of steps taken.
    pub steps: u64,
    /// The last step.
    pub last: Option<Step>,
    /// The branches, each after its parent. The first is the run itself.
    pub branches: Vec<Branch>,
    /// σ: the memory regions.
    pub store: Value,
    /// c: the cost so far.
    pub cost: Cost,
}

/// A transition, in words.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// Its rule.
    pub rule: Rule,
    /// `τ`, `llm(name)`, `tool(name)`, `mem(name)`, `approve` or `trust`.
    pub label: String,
    /// The place in the source.
    pub span: Span,
    /// What it added to the cost.
    pub cost: Cost,
}

/// One line of control.
#[derive(Clone, Debug, Serialize)]
pub struct Branch {
    /// Its number, by which a transition names it.
    pub id: u32,
    /// The branch that forked it, and its place among that fork's branches.
    pub parent: Option<(u32, u32)>,
    /// C: what it is doing.
    pub control: String,
    /// The term that it is at, if it is at one.
    pub term: Option<TermId>,
    /// Whether it waits for a reply or for its own branches.
    pub waiting: bool,
    /// E: its variables and their values, innermost first.
    pub env: Vec<(String, String)>,
    /// K: its frames, innermost first. A branch that has forked starts with `PairLK` or `PairRK`.
    pub frames: Vec<FrameView>,
    /// The number of outer frames that were left out.
    pub hidden: usize,
}

/// A continuation frame.
#[derive(Clone, Debug, Serialize)]
pub struct FrameView {
    /// Its name, such as `CompK`.
    pub name: &'static str,
    /// The context that it stands for, with `□` for the hole.
    pub context: String,
    /// Its loop count, retries or budget left.
    pub note: Option<String>,
    /// The construct that pushed it.
    pub term: TermId,
    /// That construct's place in the source.
    pub span: Span,
    /// What fills its hole, and what it gives then.
    #[serde(skip)]
    pub(crate) slots: [Slot; 2],
}

/// A value that a frame takes or gives, as far as its type goes.
#[derive(Clone, Debug)]
pub(crate) enum Slot {
    Known(Type),
    /// The value of a term.
    Value(TermId),
    /// The result of applying a term.
    Result(TermId),
}

/// A value as JSON, cut short to fit a line.
pub fn excerpt(value: &Value) -> String {
    match value {
        Value::Unit => "()".into(),
        other => shorten(&beginning(other, &mut { WIDTH + 1 }).to_json()),
    }
}

/// A value whose JSON has the same first `room` characters, so that a large one is never walked.
fn beginning(value: &Value, room: &mut usize) -> Value {
    *room = room.saturating_sub(1);
    let mut part = |part| (*room > 0).then(|| beginning(part, room));
    match value {
        Value::Str(text) => text[..text.floor_char_boundary(4 * WIDTH + 4)].into(),
        Value::List(list) => list.iter().map_while(part).collect(),
        Value::Record(record) => Value::Record(
            record.iter().map_while(|(name, field)| Some((name.clone(), part(field)?))).collect(),
        ),
        other => other.clone(),
    }
}

pub(super) fn shorten(text: &str) -> String {
    match text.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The start of a piece of source, with the characters that a config wrote as `\u95EE` put back.
pub(crate) fn legible(source: &str) -> String {
    let mut rest = &source[..source.floor_char_boundary(8 * WIDTH)];
    let mut text = String::new();
    while let Some(next) = rest.chars().next() {
        // Outside a string, a backslash starts a function.
        let escape = unescape(rest).filter(|it| text.contains('"') && !is_unprintable(it.0));
        let plain = if rest.starts_with("\\\\") { 2 } else { next.len_utf8() };
        match escape {
            Some((character, _)) => text.push(character),
            None => text += &rest[..plain],
        }
        rest = &rest[escape.map_or(plain, |it| it.1)..];
    }
    text
}

/// The character beyond ASCII whose JSON or YAML escape starts a text, and that escape's length.
fn unescape(text: &str) -> Option<(char, usize)> {
    let code = |from: usize, to: usize| u32::from_str_radix(text.get(from..to)?, 16).ok();
    let (code, length) = match text.get(..2)? {
        "\\x" => (code(2, 4)?, 4),
        "\\U" => (code(2, 10)?, 10),
        "\\u" => match (code(2, 6)?, text.get(6..8), code(8, 12)) {
            (high @ 0xd800..0xdc00, Some("\\u"), Some(low @ 0xdc00..0xe000)) => {
                (0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 12)
            }
            (code, ..) => (code, 6),
        },
        _ => return None,
    };
    Some((char::from_u32(code).filter(|it| !it.is_ascii())?, length))
}

impl Transition {
    /// The transition in words.
    pub fn describe(&self, program: &Program) -> Step {
        let label = self.label.map_or("τ".into(), |action| {
            let name = &program[action].name;
            match program[action].kind {
                ActionKind::Model(_) => format!("llm({name})"),
                ActionKind::Tool(_) => format!("tool({name})"),
                ActionKind::Read(region) | ActionKind::Write(region) => {
                    format!("mem({})", program[region].name)
                }
                ActionKind::Approve | ActionKind::Trust => name.to_string(),
            }
        });
        Step { rule: self.rule, label, span: program.span(self.site), cost: self.cost }
    }
}

impl Machine {
    /// The whole state, as text.
    pub fn state(&self) -> State {
        let mut branches = Vec::new();
        let mut unseen = Vec::from([0]);
        while let Some(id) = unseen.pop().filter(|_| branches.len() < SHOWN) {
            let thread = &self.threads[id as usize];
            branches.push(self.branch(id, thread));
            unseen.extend(thread.fork.iter().flat_map(|fork| fork.running.values().rev()));
        }
        let last = self.last().map(|last| last.describe(self.program()));
        State { steps: self.steps, last, branches, store: self.store(), cost: self.cost }
    }

    /// The value that the first branch is returning, if it is returning one.
    pub fn returning(&self) -> Option<&Value> {
        if let Control::Return(value) = &self.threads[0].control { Some(value) } else { None }
    }

    fn branch(&self, id: u32, thread: &Thread) -> Branch {
        let program = self.program();
        let (control, term) = self.control(thread);
        let fork = thread.fork.iter().map(|fork| {
            let name = if fork.finished == 0 { "PairLK" } else { "PairRK" };
            let slot = |(index, result): (usize, &Option<Value>)| match result {
                Some(value) => self.value(value),
                None if index < fork.started as usize => "□".into(),
                None => "…".into(),
            };
            let slots: Vec<_> = fork.results.iter().enumerate().take(8).map(slot).collect();
            let note = format!("{} of {} done", fork.finished, fork.results.len());
            let branches = operands(&program[fork.term]);
            let running = fork.running.keys().next().and_then(|it| branches.get(*it as usize));
            let hole = Slot::Result(*running.or(branches.last()).unwrap_or(&fork.term));
            let context = format!("({})", slots.join(", "));
            self.frame_view(name, context, Some(note), fork.term, [hole, Slot::Result(fork.term)])
        });
        let output = [(); 2].map(|()| Slot::Known(program.output.clone()));
        let halt =
            (id == 0).then(|| self.frame_view("HaltK", "□".into(), None, program.main, output));
        let own = thread.frames.iter().rev().take(SHOWN).map(|frame| self.frame(frame));
        let variable = |(name, value)| (String::from(&program[name]), self.value(value));
        Branch {
            id,
            parent: thread.parent,
            control,
            term,
            waiting: matches!(thread.control, Control::Waiting | Control::Held | Control::Joining),
            env: thread.env.iter().take(SHOWN).map(variable).collect(),
            frames: fork.chain(own).chain(halt).collect(),
            hidden: thread.frames.len().saturating_sub(SHOWN),
        }
    }

    fn control(&self, thread: &Thread) -> (String, Option<TermId>) {
        let request = |verb: &str| match &thread.request {
            Some(request) => {
                (format!("{verb} {}", self.program()[request.action].name), Some(request.term))
            }
            None => (verb.into(), None),
        };
        match &thread.control {
            Control::Eval(term) => (self.term(*term), Some(*term)),
            Control::Apply(term, value) | Control::Iterate(term, value, _) => {
                (format!("{} {}", self.operand(*term), self.value(value)), Some(*term))
            }
            Control::Return(value) => (self.value(value), None),
            Control::Unwind(exit) => match &**exit {
                Exit::Error(error) | Exit::Escape(_, error) => {
                    (format!("raise {}", error.kind), None)
                }
                Exit::Finish(_, value) => (format!("finish {}", self.value(value)), None),
                Exit::Cancel => ("cancelled".into(), None),
            },
            Control::Request => request("about to request"),
            Control::Held => request("held back from"),
            Control::Waiting => request("waiting for"),
            Control::Replied(_) => request("reply from"),
            Control::Joining => {
                ("waiting for its branches".into(), thread.fork.as_ref().map(|fork| fork.term))
            }
            Control::Ended => match &self.result {
                Some(Ok(value)) => (self.value(value), None),
                Some(Err(error)) => (format!("failed: {}", error.kind), None),
                None => (String::new(), None),
            },
        }
    }

    fn frame(&self, frame: &Frame) -> FrameView {
        let program = self.program();
        let term = frame.term();
        let whole = || self.term(term);
        let round = |index: u64| match program[term] {
            Term::Loop { bound: Some(bound), .. } => {
                Some(format!("round {} of {bound}", index + 1))
            }
            _ => Some(format!("round {}", index + 1)),
        };
        let retries = |left: u32| {
            Some(format!("{left} {} left", if left == 1 { "retry" } else { "retries" }))
        };
        let (name, context, note) = match (frame, &program[term]) {
            (Frame::Comp { next, .. }, Term::Compose(stages)) => {
                let rest: Vec<_> = stages[*next as usize..]
                    .iter()
                    .take(8)
                    .map(|stage| self.operand(*stage))
                    .collect();
                ("CompK", shorten(&format!("□ >> {}", rest.join(" >> "))), None)
            }
            (Frame::Choose { .. }, Term::If { then, otherwise, .. }) => (
                "IfK",
                format!("If(□, {}, {})", self.operand(*then), self.operand(*otherwise)),
                None,
            ),
            (Frame::Choose { .. }, Term::Route { routes, .. }) => {
                let labels: Vec<_> = routes.iter().map(|(label, _)| label.as_str()).collect();
                ("RouteK", format!("Route(□, {{ {} }})", shorten(&labels.join(", "))), None)
            }
            (Frame::Loop { index, .. }, Term::Loop { until, .. }) => {
                ("LoopK", format!("Loop(□, {})", self.term(*until)), round(*index))
            }
            (Frame::Until { index, .. }, Term::Loop { body, .. }) => {
                ("UntilK", format!("Loop({}, □)", self.term(*body)), round(*index))
            }
            (Frame::Guard(attempt), Term::Guard { test, .. }) => {
                ("GuardK", format!("Guard(□, {})", self.term(*test)), retries(attempt.retries))
            }
            (Frame::Test(attempt, result), _) => {
                ("TestK", format!("{} if □", self.value(result)), retries(attempt.retries))
            }
            (
                Frame::Recall { .. } | Frame::Memory { .. } | Frame::Remember { .. },
                Term::Memory(_, region, _),
            ) => ("MemK", format!("Memory(□, {})", program[*region].name), None),
            (Frame::Args { done, .. }, _) => {
                let part = super::eval::part(&program[term], *done as usize);
                ("ArgK", self.with_hole(term, part), None)
            }
            (Frame::Bind { .. }, Term::Let { value, .. }) => {
                ("LetK", self.with_hole(term, Some(*value)), None)
            }
            (Frame::Bind { .. }, Term::Branch { test, .. } | Term::Match(test, _)) => {
                ("CaseK", self.with_hole(term, Some(*test)), None)
            }
            (Frame::Define { .. }, _) => ("DefineK", format!("let {} = □", whole()), None),
            (Frame::Each(each), _) => {
                let note = format!("item {} of {}", each.index + 1, each.items.len());
                ("EachK", format!("{}(…, □, …)", each.builtin.name()), Some(note))
            }
            (Frame::Prompt { .. }, _) => {
                ("PromptK", format!("{} with the prompt □", whole()), None)
            }
            (Frame::Handle { .. }, _) => ("HandleK", "handle □ with …".into(), None),
            (Frame::Arm(_), _) => ("ArmK", format!("{} answered by □", whole()), None),
            (Frame::Scope { scope, .. }, Term::Scope(id, _)) => (
                "ScopeK",
                format!("flow {} = □", program[*id].name),
                self.scopes[*scope].account.left(self.cost.millis),
            ),
            (Frame::Approval { .. }, _) => ("ApproveK", format!("{}(□)", whole()), None),
            (Frame::ToolCall(_), _) => ("ResultK", "tell the model □".into(), None),
            _ => ("MainK", "□ input".into(), None),
        };
        self.frame_view(name, context, note, term, self.slots(frame))
    }

    fn slots(&self, frame: &Frame) -> [Slot; 2] {
        let (program, term) = (self.program(), frame.term());
        let output = |action: ActionId| Slot::Known(program[action].output.clone());
        let hole = match (frame, &program[term]) {
            (Frame::Main(..), _) => {
                return [Slot::Value(term), Slot::Known(program.output.clone())];
            }
            (Frame::Approval { action, .. }, _) => {
                return [Slot::Known(program[*action].input.clone()), output(*action)];
            }
            (Frame::Arm(arm), _) if let Some((_, request)) = &arm.answers => {
                return [output(request.action), output(request.action)];
            }
            (Frame::Comp { next, .. }, Term::Compose(stages)) => {
                Slot::Result(stages[*next as usize - 1])
            }
            (Frame::Choose { .. }, Term::Route { classifier: body, .. })
            | (Frame::Loop { .. }, Term::Loop { body, .. })
            | (Frame::Guard(_), Term::Guard { body, .. })
            | (Frame::Memory { .. }, Term::Memory(body, ..)) => Slot::Result(*body),
            (Frame::Choose { .. } | Frame::Until { .. } | Frame::Test(..), _) => {
                Slot::Known(Type::Bool)
            }
            (Frame::Recall { .. }, Term::Memory(_, region, _)) => output(program[*region].read),
            (Frame::Remember { .. }, _) => Slot::Known(Type::Unit),
            (Frame::Prompt { .. }, _) => Slot::Known(Type::Str),
            (Frame::ToolCall(_), Term::Turn(_, Turn::Call(tool))) => output(*tool),
            (Frame::Each(each), _) => Slot::Result(each.function.term),
            (Frame::Args { done, .. }, whole) => {
                Slot::Value(super::eval::part(whole, *done as usize).unwrap_or(term))
            }
            (
                Frame::Bind { .. } | Frame::Handle { .. },
                Term::Let { value: part, .. }
                | Term::Branch { test: part, .. }
                | Term::Match(part, _)
                | Term::Handle { body: part, .. },
            ) => Slot::Value(*part),
            _ => Slot::Value(term),
        };
        [hole, if program[term].is_function() { Slot::Result(term) } else { Slot::Value(term) }]
    }

    fn frame_view(
        &self,
        name: &'static str,
        context: String,
        note: Option<String>,
        term: TermId,
        slots: [Slot; 2],
    ) -> FrameView {
        FrameView { name, context, note, term, span: self.program().span(term), slots }
    }

    pub(super) fn value(&self, value: &Value) -> String {
        if let Value::Closure(closure) = value {
            self.operand(closure.term)
        } else {
            excerpt(value)
        }
    }

    /// A term, in brackets unless it is one word or one call.
    pub(super) fn operand(&self, term: TermId) -> String {
        match self.program()[term] {
            Term::Lambda(..) | Term::Compose(_) => format!("({})", self.term(term)),
            _ => self.term(term),
        }
    }

    pub(super) fn term(&self, term: TermId) -> String {
        let program = self.program();
        let name: &Text = match &program[term] {
            Term::Global(global) => &program[*global].name,
            Term::Perform(action) | Term::Turn(_, Turn::Call(action)) => &program[*action].name,
            Term::Turn(action, turn) => {
                return format!("{}.{turn:?}", program[*action].name).to_lowercase();
            }
            _ => return self.with_hole(term, None),
        };
        name.to_string()
    }

    /// A term's source on one line, with one of its parts replaced by the hole.
    fn with_hole(&self, term: TermId, hole: Option<TermId>) -> String {
        let (program, whole) = (self.program(), self.program().span(term));
        let line = |span| {
            let text = program.sources.text(span);
            legible(text).split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let Some(hole) = hole.map(|hole| program.span(hole)) else { return shorten(&line(whole)) };
        let (before, after) =
            (Span { end: hole.start, ..whole }, Span { start: hole.end, ..whole });
        let gap = |text: Option<char>| if text.is_some_and(char::is_whitespace) { " " } else { "" };
        let left = gap(program.sources.text(before).chars().next_back());
        let right = gap(program.sources.text(after).chars().next());
        shorten(&format!("{}{left}□{right}{}", shorten(&line(before)), line(after)))
    }
}
