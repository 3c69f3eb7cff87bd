//! Finding, naming and contracting single redexes.

use alloc::vec::Vec;

use hashbrown::HashSet;
use serde::Serialize;

use super::flat::{Flat, Names};
use super::reduce::Options;
use super::rewrite::Edit;
use super::strategy::{Found, Strategy, Walk};
use super::term::{Kind, Name, Term};
use super::zipper::Zipper;

/// The kinds of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// Renames the binders that a β-step would make capture.
    Alpha,
    /// `(λx. M) N` becomes `M` with `N` for `x`.
    Beta,
    /// `λx. M x` becomes `M`.
    Eta,
    /// A name or numeral becomes what it stands for.
    Unfold,
}

impl Rule {
    /// Its Greek letter.
    pub fn letter(self) -> &'static str {
        match self {
            Rule::Alpha => "α",
            Rule::Beta => "β",
            Rule::Eta => "η",
            Rule::Unfold => "δ",
        }
    }

    /// Whether it counts as a step of reduction. The others only rewrite the notation.
    pub fn reduces(self) -> bool {
        !matches!(self, Rule::Alpha | Rule::Unfold)
    }
}

/// A place where a rule applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Redex {
    /// The rule.
    pub rule: Rule,
    /// The node's position in the term's [`Layout`](super::Layout).
    pub position: usize,
}

impl Term {
    /// Every β-redex and every name, and with `eta` every η-redex, from left to right.
    pub fn redexes(&self, eta: bool) -> Vec<Redex> {
        let (mut redexes, mut position) = (Vec::new(), 0);
        self.walk(|term, _| {
            let rule = match term.kind() {
                Kind::Shared(..) => return,
                Kind::Defined(..) | Kind::Numeral(_) => Some(Rule::Unfold),
                _ if term.beta_parts().is_some() => Some(Rule::Beta),
                _ => (eta && term.eta_function().is_some()).then_some(Rule::Eta),
            };
            redexes.extend(rule.map(|rule| Redex { rule, position }));
            position += 1;
        });
        redexes
    }

    /// The redex that a strategy contracts next, or the name that it has to unfold first.
    pub(crate) fn next_redex(&self, options: Options) -> Option<Redex> {
        let mut walk = Walk::new(self, options.strategy, options.eta);
        let found = walk.next()?;
        let rule = match found {
            Found::Beta(_) => Rule::Beta,
            Found::Eta => Rule::Eta,
            Found::Name => Rule::Unfold,
        };
        Some(Redex { rule, position: walk.zipper.position() })
    }

    /// The term after one step, or `None` if the rule does not apply there or the result would
    /// pass the size limit.
    pub(crate) fn contract(&self, redex: Redex, options: Options) -> Option<Term> {
        let mut zipper = Zipper::at(self, redex.position)?;
        let focus = &zipper.focus;
        zipper.focus = match redex.rule {
            Rule::Alpha => self.rename(&zipper)?.0,
            Rule::Beta => {
                let (_, body, argument) = focus.beta_parts()?;
                let argument = match options.strategy {
                    Strategy::Need => Term::shared(argument.clone()),
                    _ => argument.clone(),
                };
                body.substitute(&argument, options.max_size)?
            }
            Rule::Eta => focus.eta_contractum()?,
            Rule::Unfold if self.size() > options.max_size => return None,
            Rule::Unfold => focus.unfold()?,
        };
        Some(zipper.term()).filter(|term| term.size() <= options.max_size)
    }

    /// The parameter, body and argument of a β-redex.
    pub(super) fn beta_parts(&self) -> Option<(&Name, &Term, &Term)> {
        let Kind::Apply(function, argument) = self.kind() else { return None };
        let Kind::Lambda(name, body) = function.kind() else { return None };
        Some((name, body, argument))
    }

    /// Renames, in the β-redex in focus, each binder that would capture a name of the argument.
    /// Returns the new redex with each old and new name, or `None` if no binder would.
    pub(super) fn rename(&self, zipper: &Zipper) -> Option<(Term, Vec<(Name, Name)>)> {
        let (parameter, body, argument) = zipper.focus.beta_parts()?;
        let context = zipper.context();
        let mut free = HashSet::new();
        argument.walk(|term, depth| match term.kind() {
            Kind::Free(name) | Kind::Defined(name, _) => _ = free.insert(name.clone()),
            Kind::Bound(index) if *index >= depth => {
                free.insert(context[context.len() - 1 - (index - depth) as usize].clone());
            }
            _ => {}
        });
        let mut taken: Option<Names> = None;
        let mut renamed: Vec<(Name, Name)> = Vec::new();
        let body = body.rewrite(|term, depth| match term.kind() {
            _ if term.loose() <= depth => Edit::Keep,
            Kind::Lambda(old, _) if free.contains(old) && term.mentions(depth) => {
                if let Some((_, new)) = renamed.iter().find(|(name, _)| name == old) {
                    return Edit::Rename(new.clone());
                }
                let names = taken.get_or_insert_with(|| Flat::of(self, &[], usize::MAX).names);
                let number = names.fresh(old, &mut 0);
                let new = names.all[number as usize].clone();
                renamed.push((old.clone(), new.clone()));
                Edit::Rename(new)
            }
            _ => Edit::Enter,
        });
        let redex = Term::apply(Term::lambda(parameter.clone(), body), argument.clone());
        (!renamed.is_empty()).then_some((redex, renamed))
    }
}
