//! Moves a session towards a goal, and carries out the calls that it makes on the way.

use std::cell::RefCell;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::{AbortHandle, Either, abortable, select};
use redexa_core::handler::Mock;
use redexa_core::machine::Return;
use redexa_core::run::{CallKind, Error, Poll, Position, Reply, Ticket, Transition};
use redexa_core::wire::Delta;
use redexa_wasm::fetch::Fetch;
use yew::Callback;
use yew::platform::spawn_local;
use yew::platform::time::sleep;

use super::breakpoints::Breakpoints;
use super::control::Command;
use super::http;
use super::replies::{Route, Wiring};
use super::session::{Ending, Session, now};
use super::settings::{Mode, Settings};

/// The page is given back to the browser after this many milliseconds of stepping.
const SLICE: u64 = 14;

/// How far to go.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Step,
    /// To the value of the work in hand.
    Over,
    /// To the value of the innermost frame.
    Out,
    Action,
    /// To this step, at once and past any breakpoint.
    Until(usize),
    End,
}

/// What comes back to a driver, some time after it asked.
#[derive(Clone)]
pub enum Signal {
    /// A pause between steps is over.
    Wake,
    Reply(Ticket, Reply),
    /// More of a reply has streamed in.
    Delta(Position, String),
}

type Work<T> = Pin<Box<dyn Future<Output = T>>>;

/// Work in the background, which ends when it is dropped.
struct Task(AbortHandle);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub struct Driver {
    pub id: u32,
    pub session: Session,
    /// Where it is going, unless it is at rest.
    pub goal: Option<Goal>,
    /// The calls that wait for the user, oldest first, each with the reply as typed so far.
    pub questions: Vec<(Ticket, Rc<RefCell<String>>)>,
    pub mode: Mode,
    /// Whether it may make its calls without first showing what they may cost.
    pub is_cleared: bool,
    /// The step at which a breakpoint last stopped it.
    pub broke_at: Option<usize>,
    /// Whether the mock has answered for a model, and for a tool.
    pub mocked: (bool, bool),
    pub wiring: Wiring,
    mock: Mock,
    fetch: Option<Fetch>,
    calls: Vec<(Ticket, Task)>,
    pause: Option<Task>,
    /// Where a step over or out ends.
    returns: Option<Return>,
    /// The line breakpoint that the last step was on, so that a line stops a run once.
    on_line: Option<usize>,
    pub send: Callback<Command>,
}

impl Driver {
    pub fn new(
        id: u32,
        session: Session,
        mock: Mock,
        settings: &Settings,
        wiring: Wiring,
        send: Callback<Command>,
    ) -> Result<Driver, Error> {
        let fetch =
            settings.fetch().map_err(|failure| Error::new(&failure.kind, failure.message))?;
        Ok(Driver {
            id,
            is_cleared: session.journal == Some(Ending::Stop),
            session,
            goal: None,
            questions: Vec::new(),
            mode: settings.mode,
            broke_at: None,
            mocked: (false, false),
            wiring,
            mock,
            fetch,
            calls: Vec::new(),
            pause: None,
            returns: None,
            on_line: None,
            send,
        })
    }

    /// Sets out for a goal, or comes to rest. Calls in flight go on either way.
    pub fn aim(&mut self, goal: Option<Goal>) {
        // Before the first step, the work in hand is the whole program.
        let skips = matches!(goal, Some(Goal::Over | Goal::Out));
        let goal = if skips && self.session.cursor() == 0 { Some(Goal::Step) } else { goal };
        let machine = self.session.timeline.machine();
        self.returns = skips.then(|| machine.next_return(goal == Some(Goal::Out)));
        (self.goal, self.pause) = (goal, None);
    }

    /// Whether nothing can move until a model, a tool or the user answers.
    pub fn is_waiting(&self) -> bool {
        self.goal.is_some() && self.pause.is_none()
    }

    /// Whether a model or a tool has yet to answer.
    pub fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn receive(&mut self, signal: Signal) {
        match signal {
            Signal::Wake => self.pause = None,
            Signal::Reply(ticket, reply) => {
                self.forget(ticket);
                self.session.timeline.run_mut().reply(ticket, reply, now());
            }
            Signal::Delta(id, text) => {
                if let Some(action) = self.session.actions.open_action(&id) {
                    action.streamed += &text;
                }
            }
        }
    }

    /// Steps until the goal, a breakpoint or a wait, with `pace` between steps if it is not zero.
    pub fn advance(&mut self, breakpoints: &Breakpoints, pace: Duration) {
        let deadline = now() + SLICE;
        while let (Some(goal), None) = (self.goal, &self.pause) {
            match self.session.step() {
                Ok(step) => {
                    let hurries = matches!(goal, Goal::Until(_)) || self.session.is_catching_up();
                    let breaks = self.breaks(breakpoints, &step) && !hurries;
                    self.broke_at = breaks.then(|| self.session.cursor());
                    let is_paced = goal == Goal::End && !hurries && !pace.is_zero();
                    if breaks || self.has_reached(goal, &step) || self.session.is_over() {
                        self.goal = None;
                    } else if is_paced || now() >= deadline {
                        let pace = if is_paced { pace } else { Duration::ZERO };
                        self.pause = Some(self.spawn(Box::pin(async move {
                            sleep(pace).await;
                            Signal::Wake
                        })));
                    }
                }
                Err(Poll::Call(ticket)) => self.start(ticket),
                Err(Poll::Cancel(ticket)) => self.forget(ticket),
                Err(Poll::Flush | Poll::Busy) => {}
                Err(Poll::Wait) => return,
                Err(Poll::Stopped) if self.session.take_over() => {
                    // A script goes on from where the shared start left it.
                    let answered =
                        self.session.actions.iter().filter(|it| it.has_reply(usize::MAX));
                    answered.for_each(|action| self.mock.skip(action.name()));
                }
                Err(Poll::Stopped) => self.goal = None,
            }
        }
    }

    fn has_reached(&self, goal: Goal, step: &Transition) -> bool {
        let machine = self.session.timeline.machine();
        match goal {
            Goal::Step => true,
            Goal::Over | Goal::Out => self.returns.is_some_and(|to| machine.has_returned(to)),
            Goal::Action => step.label.is_some(),
            Goal::Until(step) => self.session.cursor() >= step,
            Goal::End => false,
        }
    }

    fn breaks(&mut self, breakpoints: &Breakpoints, step: &Transition) -> bool {
        let program = self.session.timeline.machine().program();
        let line = breakpoints.line(program.span(step.site));
        let enters_line = std::mem::replace(&mut self.on_line, line) != line && line.is_some();
        enters_line || breakpoints.stops(program, step)
    }

    fn forget(&mut self, ticket: Ticket) {
        self.calls.retain(|(call, _)| *call != ticket);
        self.questions.retain(|(question, _)| *question != ticket);
    }

    /// Sends the signal that some work ends in.
    fn spawn(&self, work: Work<Signal>) -> Task {
        let ((work, handle), id, send) = (abortable(work), self.id, self.send.clone());
        spawn_local(async move {
            if let Ok(signal) = work.await {
                send.emit(Command::Signal(id, signal));
            }
        });
        Task(handle)
    }

    fn start(&mut self, ticket: Ticket) {
        let run = self.session.timeline.run();
        let Some(call) = run.call(ticket) else { return };
        let program = run.machine().program();
        let work: Work<Reply> = match (call.kind, self.fetch.clone(), self.wiring.route(call.name))
        {
            (CallKind::Approval(_), ..) | (CallKind::Tool(_), _, Route::Hand) => {
                return self.questions.push((ticket, Rc::default()));
            }
            (CallKind::Model(_), ..) if self.mode == Mode::Person => {
                return self.questions.push((ticket, Rc::default()));
            }
            (CallKind::Model(request), Some(fetch), _) => {
                let (request, id) = (request.clone(), call.id.clone());
                let (driver, send) = (self.id, self.send.clone());
                let mut on_delta = move |delta: Delta| {
                    if let Delta::Text(text) = delta {
                        send.emit(Command::Signal(
                            driver,
                            Signal::Delta(id.clone(), text.to_string()),
                        ));
                    }
                };
                Box::pin(async move {
                    fetch.call(&request, &mut on_delta).await.map_or_else(Reply::from, Reply::from)
                })
            }
            (CallKind::Tool(_), _, Route::Http(address)) => {
                let (key, output) =
                    (run.idempotency_key(&call), program[call.action].output.clone());
                Box::pin(http::call(address.clone(), key, call.argument.to_json(), output))
            }
            _ => {
                let is_model = matches!(call.kind, CallKind::Model(_));
                self.mocked = (self.mocked.0 || is_model, self.mocked.1 || !is_model);
                let reply = self.mock.reply(program, &call);
                return self.receive(Signal::Reply(ticket, reply));
            }
        };
        // A longer delay overflows the browser's timer.
        let limit = Duration::from_millis(call.timeout_ms.unwrap_or(u64::MAX).min(i32::MAX as u64));
        let delay = Duration::from_millis(call.delay_ms);
        let task = self.spawn(Box::pin(async move {
            let reply = async {
                sleep(delay).await;
                work.await
            };
            match select(pin!(reply), pin!(sleep(limit))).await {
                Either::Left((reply, _)) => Signal::Reply(ticket, reply),
                Either::Right(_) => Signal::Reply(ticket, Reply::TimedOut),
            }
        }));
        self.calls.push((ticket, task));
    }
}
