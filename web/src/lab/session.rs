//! A derivation and a place in it.

use std::rc::Rc;

use redexa_core::lambda::{Derivation, Options, Redex, Status, Step, Term};
use yew::Reducible;

/// The steps that a strategy is allowed at first, and again each time more are asked for.
pub const FUEL: usize = 2000;
/// Every step is kept, so terms are held far smaller here than the reducer allows.
pub const MAX_SIZE: usize = 5000;
/// The steps that an export has at least, if the derivation is that long.
pub const EXPORTED: usize = 1000;
/// How far beyond the cursor steps are worked out, which gives the slider its range.
const LOOKAHEAD: usize = 100;

#[derive(Clone, PartialEq)]
pub struct Session {
    pub derivation: Derivation,
    /// The index of the term on show.
    pub cursor: usize,
    /// Why the derivation ends where it does, once that is known.
    pub ending: Option<Status>,
    /// Whether the cursor has just gone one step on, which is the move that is animated.
    pub stepped: bool,
}

pub enum Move {
    Forward,
    Back,
    Seek(usize),
    End,
    Pick(Redex),
    /// Goes back to the start, writes its definitions out, and picks these redexes in turn.
    Follow(Vec<Redex>),
    Refuel,
    /// Works out the steps of an export, and stays where it is.
    Prepare,
    Restart(Term, Options),
}

impl Session {
    pub fn new(term: Term, options: Options) -> Session {
        let derivation = Derivation::new(term, options);
        let mut session = Session { derivation, cursor: 0, ending: None, stepped: false };
        session.work_out(LOOKAHEAD);
        session
    }

    /// A session whose cursor is as many of the strategy's steps along as there are, up to `step`.
    pub fn at(term: Term, options: Options, step: usize) -> Session {
        let mut session = Session::new(term, options);
        session.work_out(step.saturating_add(LOOKAHEAD));
        Session { cursor: step.min(session.length()), ..session }
    }

    /// The steps before the cursor that come before any picked by hand.
    pub fn unpicked(&self) -> usize {
        self.derivation.steps()[..self.cursor].iter().take_while(|step| !step.picked).count()
    }

    pub fn term(&self) -> &Term {
        self.derivation.term(self.cursor)
    }

    /// The step that leads on from the term on show.
    pub fn next(&self) -> Option<&Step> {
        self.derivation.steps().get(self.cursor)
    }

    pub fn length(&self) -> usize {
        self.derivation.steps().len()
    }

    /// Whether an export would lack steps that have not been worked out.
    pub fn is_short(&self) -> bool {
        self.ending.is_none() && self.derivation.count(usize::MAX) < EXPORTED
    }

    fn work_out(&mut self, length: usize) {
        while self.ending.is_none() && self.length() < length {
            self.ending = self.derivation.advance().err();
        }
    }

    fn pick(&mut self, redex: Redex) {
        self.derivation.truncate(self.cursor);
        self.ending = self.derivation.pick(redex).is_none().then_some(Status::Size);
    }
}

impl Reducible for Session {
    type Action = Move;

    fn reduce(self: Rc<Self>, action: Move) -> Rc<Self> {
        let mut session = Rc::unwrap_or_clone(self);
        let before = session.cursor;
        let cursor = match action {
            Move::Restart(term, options) => return Session::new(term, options).into(),
            Move::Forward => before + 1,
            Move::Back => before.saturating_sub(1),
            Move::Seek(index) => index,
            Move::End => {
                session.work_out(usize::MAX);
                usize::MAX
            }
            Move::Pick(redex) => {
                session.pick(redex);
                before + 1
            }
            Move::Follow(path) if path.is_empty() => 0,
            Move::Follow(path) => {
                let start = session.derivation.term(0).expanded();
                session = Session::new(start, session.derivation.options());
                for redex in path {
                    session.pick(redex);
                    session.cursor = session.length();
                }
                session.cursor
            }
            Move::Prepare => {
                while session.is_short() {
                    session.work_out(session.length() + 1);
                }
                return session.into();
            }
            Move::Refuel => {
                session.derivation.refuel(FUEL);
                session.ending = None;
                session.work_out(usize::MAX);
                usize::MAX
            }
        };
        session.cursor = cursor.min(session.length());
        session.stepped = session.cursor == before + 1;
        session.work_out(session.cursor + LOOKAHEAD);
        session.into()
    }
}
