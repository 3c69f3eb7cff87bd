//! Moves a session towards a goal, and carries out the calls that it makes on the way.

use std::collections::HashMap;
use std::ops::Range;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{AbortHandle, Either, abortable, select};
use redexa_core::handler::Mock;
use redexa_core::run::{Call, CallKind, Error, Poll, Position, Reply, Ticket};
use redexa_core::wire::Delta;
use redexa_wasm::fetch::Fetch;
use yew::Callback;
use yew::platform::spawn_local;
use yew::platform::time::sleep;

use super::session::{Session, now};
use super::settings::{Mode, Settings};

/// The page is given back to the browser after this many milliseconds of stepping.
const SLICE: u64 = 20;

/// How far to go.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Step,
    Action,
    /// This step, counted from the start.
    Until(usize),
    End,
}

/// What comes back to a driver, some time after it asked.
pub enum Signal {
    /// A pause between steps is over.
    Wake,
    Reply(Ticket, Reply),
    /// More of a reply has streamed in.
    Delta(Position, String),
}

/// Work in the background, which ends when it is dropped.
struct Task(AbortHandle);

impl Task {
    fn spawn(work: impl Future<Output = ()> + 'static) -> Task {
        let (work, handle) = abortable(work);
        spawn_local(async { work.await.unwrap_or(()) });
        Task(handle)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub struct Driver {
    pub session: Session,
    /// Where it is going, unless it is at rest.
    pub goal: Option<Goal>,
    /// The calls that wait for the user, oldest first.
    pub questions: Vec<Ticket>,
    pub mode: Mode,
    mock: Mock,
    fetch: Option<Fetch>,
    calls: HashMap<Ticket, Task>,
    pause: Option<Task>,
    /// The index of the breakpoint that the last step was on, so that a line stops a run once.
    on_line: Option<usize>,
    signal: Callback<Signal>,
}

impl Driver {
    pub fn new(
        session: Session,
        mock: Mock,
        settings: &Settings,
        signal: Callback<Signal>,
    ) -> Result<Driver, Error> {
        let fetch =
            settings.fetch().map_err(|failure| Error::new(&failure.kind, failure.message))?;
        Ok(Driver {
            session,
            goal: None,
            questions: Vec::new(),
            mode: settings.mode,
            mock,
            fetch,
            calls: HashMap::new(),
            pause: None,
            on_line: None,
            signal,
        })
    }

    /// Sets out for a goal, or comes to rest. Calls in flight go on either way.
    pub fn aim(&mut self, goal: Option<Goal>) {
        (self.goal, self.pause) = (goal, None);
    }

    /// Whether nothing can move until a model or the user answers.
    pub fn is_waiting(&self) -> bool {
        self.goal.is_some() && self.pause.is_none()
    }

    pub fn receive(&mut self, signal: Signal) {
        match signal {
            Signal::Wake => self.pause = None,
            Signal::Reply(ticket, reply) => {
                self.forget(ticket);
                self.session.timeline.run_mut().reply(ticket, reply, now());
            }
            Signal::Delta(id, text) => {
                if let Some(action) = self.session.action(&id) {
                    action.streamed += &text;
                }
            }
        }
    }

    /// Steps until the goal, a breakpoint or a wait, with `pace` between steps if it is not zero.
    pub fn advance(&mut self, breakpoints: &[Range<u32>], pace: Duration) {
        let deadline = now() + SLICE;
        while let (Some(goal), None) = (self.goal, &self.pause) {
            match self.session.step() {
                Ok(step) => {
                    let at = self.session.timeline.machine().program().span(step.site).start;
                    let line = breakpoints.iter().position(|line| line.contains(&at));
                    let breaks = line.is_some() && line != self.on_line;
                    self.on_line = line;
                    let acts = goal == Goal::Action && step.label.is_some();
                    let arrives = goal == Goal::Until(self.session.cursor());
                    if goal == Goal::Step || acts || arrives || breaks || self.session.is_over() {
                        self.goal = None;
                    } else if !pace.is_zero() || now() >= deadline {
                        let signal = self.signal.clone();
                        self.pause = Some(Task::spawn(async move {
                            sleep(pace).await;
                            signal.emit(Signal::Wake);
                        }));
                    }
                }
                Err(Poll::Call(ticket)) => self.start(ticket),
                Err(Poll::Cancel(ticket)) => self.forget(ticket),
                Err(Poll::Flush | Poll::Busy) => {}
                Err(Poll::Wait) => return,
                Err(Poll::Stopped) => self.goal = None,
            }
        }
    }

    fn forget(&mut self, ticket: Ticket) {
        self.calls.remove(&ticket);
        self.questions.retain(|question| *question != ticket);
    }

    fn start(&mut self, ticket: Ticket) {
        let run = self.session.timeline.run();
        let Some(call) = run.call(ticket) else { return };
        match (call.kind, self.fetch.clone()) {
            (CallKind::Approval(_), _) => self.questions.push(ticket),
            (CallKind::Model(_), _) if self.mode == Mode::Person => self.questions.push(ticket),
            (CallKind::Model(request), Some(fetch)) => {
                let (request, id, signal) = (request.clone(), call.id.clone(), self.signal.clone());
                let Call { delay_ms, timeout_ms, .. } = call;
                let task = Task::spawn(async move {
                    let mut on_delta = |delta: Delta| {
                        if let Delta::Text(text) = delta {
                            signal.emit(Signal::Delta(id.clone(), text.to_string()));
                        }
                    };
                    let reply = async {
                        sleep(Duration::from_millis(delay_ms)).await;
                        let reply = fetch.call(&request, &mut on_delta).await;
                        reply.map_or_else(Reply::from, Reply::from)
                    };
                    // A longer delay overflows the browser's timer.
                    let limit = timeout_ms.unwrap_or(u64::MAX).min(i32::MAX as u64);
                    let reply = match select(pin!(reply), pin!(sleep(Duration::from_millis(limit))))
                        .await
                    {
                        Either::Left((reply, _)) => reply,
                        Either::Right(_) => Reply::TimedOut,
                    };
                    signal.emit(Signal::Reply(ticket, reply));
                });
                self.calls.insert(ticket, task);
            }
            _ => {
                let reply = self.mock.reply(run.machine().program(), &call);
                self.receive(Signal::Reply(ticket, reply));
            }
        }
    }
}
