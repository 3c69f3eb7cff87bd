//! Seeded random terms, checked against each other and against a reducer on named terms.

use redexa_core::lambda::{
    Answer, Derivation, Notation, Options, Rule, Status, Strategy, Term, judge, reduce,
};

use crate::{normal, term};

/// The textbook's terms and substitution, written as plainly as they can be.
#[derive(Clone)]
pub enum Named {
    Var(String),
    Lam(String, Box<Named>),
    App(Box<Named>, Box<Named>),
}

use Named::{App, Lam, Var};

impl Named {
    /// Few names, so that shadowing and capture are common. `free` names may be unbound.
    pub fn random(rng: &mut fastrand::Rng, size: usize, scope: &[&str]) -> Named {
        let name = ["x", "y", "z"][rng.usize(..3)];
        let lambda = |rng: &mut fastrand::Rng, size| {
            Lam(name.into(), Named::random(rng, size, &[scope, &[name]].concat()).into())
        };
        let split = rng.usize(..size.max(1));
        match rng.u8(..10) {
            _ if size == 0 && !scope.is_empty() => Var(scope[rng.usize(..scope.len())].into()),
            _ if size == 0 => lambda(rng, 0),
            0..3 => lambda(rng, size - 1),
            3..6 => {
                App(lambda(rng, split).into(), Named::random(rng, size - 1 - split, scope).into())
            }
            _ => App(
                Named::random(rng, split, scope).into(),
                Named::random(rng, size - 1 - split, scope).into(),
            ),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Var(x) => x.clone(),
            Lam(x, body) => format!("(λ{x}. {})", body.text()),
            App(f, a) => format!("({} {})", f.text(), a.text()),
        }
    }

    fn substitute(&self, x: &str, value: &Named, fresh: &mut usize) -> Named {
        match self {
            Var(y) if y == x => value.clone(),
            Var(_) => self.clone(),
            App(f, a) => {
                App(f.substitute(x, value, fresh).into(), a.substitute(x, value, fresh).into())
            }
            Lam(y, body) => {
                *fresh += 1;
                let new = format!("v{fresh}");
                let body = body.rename(y, &new);
                Lam(new, body.substitute(x, value, fresh).into())
            }
        }
    }

    fn rename(&self, old: &str, new: &str) -> Named {
        match self {
            Var(y) if y == old => Var(new.into()),
            Lam(y, body) if y != old => Lam(y.clone(), body.rename(old, new).into()),
            App(f, a) => App(f.rename(old, new).into(), a.rename(old, new).into()),
            _ => self.clone(),
        }
    }

    fn step(&self, strategy: Strategy, fresh: &mut usize) -> Option<Named> {
        let strong = matches!(strategy, Strategy::Normal | Strategy::Applicative);
        let strict = matches!(strategy, Strategy::Value | Strategy::Applicative);
        match self {
            Lam(x, body) if strong => Some(Lam(x.clone(), body.step(strategy, fresh)?.into())),
            Var(_) | Lam(..) => None,
            App(f, a) => {
                if strict || !matches!(**f, Lam(..)) {
                    if let Some(f) = f.step(strategy, fresh) {
                        return Some(App(f.into(), a.clone()));
                    } else if let Some(a) = a.step(strategy, fresh).filter(|_| strict || strong) {
                        return Some(App(f.clone(), a.into()));
                    }
                }
                let Lam(x, body) = &**f else { return None };
                Some(body.substitute(x, a, fresh))
            }
        }
    }
}

fn samples(count: u64) -> impl Iterator<Item = (Named, Term)> {
    (0..count).map(|seed| {
        let named =
            Named::random(&mut fastrand::Rng::with_seed(seed), 4 + seed as usize % 14, &["x", "y"]);
        let parsed = term(&named.text());
        (named, parsed)
    })
}

fn limited(strategy: Strategy) -> Options {
    Options { fuel: 40, max_size: 600, ..strategy.into() }
}

#[test]
fn each_strategy_takes_the_textbooks_steps() {
    for (named, start) in samples(400) {
        for strategy in [Strategy::Normal, Strategy::Applicative, Strategy::Name, Strategy::Value] {
            let reduction = reduce(&start, limited(strategy));
            let mut fresh = 0;
            let expected = (0..reduction.steps)
                .fold(named.clone(), |named, _| named.step(strategy, &mut fresh).unwrap());
            assert_eq!(reduction.term, term(&expected.text()), "{start} by {strategy:?}");
            let finished = expected.step(strategy, &mut fresh).is_none();
            assert_eq!(reduction.status == Status::Normal, finished, "{start} by {strategy:?}");
        }
    }
}

#[test]
fn the_stepper_agrees_with_normalize() {
    let mut compared = 0;
    for (_, start) in samples(1500) {
        let by_steps = reduce(&start, limited(Strategy::Normal));
        if by_steps.status != Status::Normal {
            continue;
        }
        assert_eq!(term(&normal(&start).unwrap().text()), by_steps.term, "{start}");
        for strategy in Strategy::ALL {
            let partly = reduce(&start, limited(strategy)).term;
            assert_eq!(normal(&partly).unwrap().term(), by_steps.term, "{start} by {strategy:?}");
        }
        compared += 1;
    }
    assert!(compared > 1000);
}

#[test]
fn need_never_takes_more_steps_than_name() {
    let mut fewer = 0;
    for (_, start) in samples(1500) {
        let name = reduce(&start, limited(Strategy::Name));
        let need = reduce(&start, Options { fuel: 40, ..Strategy::Need.into() });
        if name.status == Status::Normal {
            assert!(need.status == Status::Normal && need.steps <= name.steps, "{start}");
            fewer += usize::from(need.steps < name.steps);
        }
    }
    assert!(fewer > 0);
}

#[test]
fn a_derivation_shows_what_reduce_counts() {
    for (index, (_, start)) in samples(300).enumerate() {
        for strategy in Strategy::ALL {
            let options = Options { eta: index % 2 == 0, ..limited(strategy) };
            let reduction = reduce(&start, options);
            let mut derivation = Derivation::new(start.clone(), options);
            let status = derivation.finish();
            if status == Status::Normal || reduction.status == Status::Normal {
                let steps = derivation.count(usize::MAX);
                assert_eq!(
                    (status, steps),
                    (reduction.status, reduction.steps),
                    "{start} {options:?}"
                );
                assert_eq!(*derivation.last(), reduction.term, "{start} {options:?}");
            }
            for (index, step) in derivation.steps().iter().enumerate().take(6) {
                assert!(derivation.explain(index).is_some());
                let printed = term(&step.term.to_string());
                assert_eq!(printed, step.term);
                if step.redex.rule == Rule::Beta {
                    keeps_names(derivation.term(index), &step.term);
                    let verdict = judge(derivation.term(index), options, Answer::Next(&printed));
                    assert_eq!(verdict.mistake, None, "{start} {options:?}");
                }
            }
        }
    }
}

/// Every new name comes from a visible α-step, never from a β-step.
fn keeps_names(before: &Term, after: &Term) {
    let [before, after] =
        [before, after].map(|term| term.layout(Notation::Named, usize::MAX).nodes);
    let known = |name| before.iter().any(|node| node.name == name);
    assert!(after.into_iter().all(|node| known(node.name)));
}
