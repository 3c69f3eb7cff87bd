//! The prelude, the user's definitions, and folding terms back to their names.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::rewrite::Edit;
use super::term::{Kind, Name, Term};

/// The standard definitions, as names and source. Each uses only those above it.
pub const PRELUDE: &[(&str, &str)] = &[
    ("true", "λt f. t"),
    ("false", "λt f. f"),
    ("if", "λc t e. c t e"),
    ("not", "λb. b false true"),
    ("and", "λa b. a b false"),
    ("or", "λa b. a true b"),
    ("succ", "λn f x. f (n f x)"),
    ("pred", "λn f x. n (λg h. h (g f)) (λu. x) (λu. u)"),
    ("add", "λm n f x. m f (n f x)"),
    ("sub", "λm n. n pred m"),
    ("mul", "λm n f. m (n f)"),
    ("pow", "λb e f x. e b f x"),
    ("iszero", "λn. n (λu. false) true"),
    ("leq", "λm n. iszero (sub m n)"),
    ("eq", "λm n. and (leq m n) (leq n m)"),
    ("pair", "λa b s. s a b"),
    ("fst", "λp. p true"),
    ("snd", "λp. p false"),
    ("nil", "λc n. n"),
    ("cons", "λh t c n. c h (t c n)"),
    ("isnil", "λl. l (λh t. false) true"),
    ("head", "λl. l (λh t. h) nil"),
    ("tail", "λl c n. l (λh t g. g h (t c)) (λu. n) (λh t. t)"),
    ("S", "λx y z. x z (y z)"),
    ("K", "λx y. x"),
    ("I", "λx. x"),
    ("Y", "λf. (λx. f (x x)) (λx. f (x x))"),
    ("Z", "λf. (λx. f (λv. x x v)) (λx. f (λv. x x v))"),
    ("Ω", "(λx. x x) (λx. x x)"),
];

/// The names that a term may use.
#[derive(Clone, Default, PartialEq)]
pub struct Definitions {
    /// The user's, in order. They shadow the prelude.
    own: Vec<Term>,
    by_name: HashMap<Name, Term>,
    /// Every name that the text being read defines, above or below.
    announced: HashSet<Name>,
    /// The part of the prelude in scope. An entry is parsed when it is used.
    prelude: &'static [(&'static str, &'static str)],
}

impl Definitions {
    /// The prelude. [`Definitions::default`] has no names, only numerals.
    pub fn prelude() -> Self {
        Definitions { prelude: PRELUDE, ..Definitions::default() }
    }

    pub(super) fn announce<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        self.announced.extend(names.map(Name::from));
    }

    pub(super) fn define(&mut self, name: Name, body: Term) {
        let term = Term::defined(name.clone(), body);
        self.own.push(term.clone());
        self.by_name.insert(name, term);
    }

    pub(super) fn is_own(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub(super) fn get(&self, name: &str) -> Option<Term> {
        if let Some(term) = self.by_name.get(name) {
            return Some(term.clone());
        }
        let at = self.prelude.iter().position(|(known, _)| *known == name)?;
        let mut above = Definitions {
            prelude: &self.prelude[..at],
            announced: self.announced.clone(),
            ..Definitions::default()
        };
        let body = above.read(self.prelude[at].1).ok()?;
        // Where the user has taken a name, it can't also print for the prelude's term.
        Some(if self.announced.contains(name) { body } else { Term::defined(name.into(), body) })
    }

    /// The term with each part that has a name or is a numeral shown as that.
    pub fn fold(&self, term: &Term) -> Term {
        let index = self.index();
        term.rewrite(|part, _| match part.kind() {
            Kind::Lambda(..) | Kind::Apply(..) if part.loose() == 0 => {
                self.aliases(&index, part).into_iter().next().map_or(Edit::Enter, Edit::Replace)
            }
            Kind::Shared(inner, _) => Edit::Through(inner),
            _ => Edit::Enter,
        })
    }

    /// Every name of the whole term, the likeliest first: `λf x. x` is `0`, `false` and `nil`.
    pub fn names(&self, term: &Term) -> Vec<String> {
        self.aliases(&self.index(), &term.exposed()).iter().map(Term::to_string).collect()
    }

    /// The definitions by the terms that they stand for.
    fn index(&self) -> HashMap<Term, Vec<Term>> {
        let visible = self.prelude.iter().filter(|(name, _)| !self.is_own(name));
        let mut index = HashMap::<Term, Vec<Term>>::new();
        for term in self.own.iter().cloned().chain(visible.filter_map(|(name, _)| self.get(name))) {
            index.entry(term.clone()).or_default().push(term);
        }
        index
    }

    /// One term can have several names. The user's own come first. Binder names survive
    /// reduction, so they tell which of the others was meant.
    fn aliases(&self, index: &HashMap<Term, Vec<Term>>, term: &Term) -> Vec<Term> {
        let numeral = count(term).filter(|n| !self.is_own(&n.to_string())).map(Term::numeral);
        let defined = index.get(term).into_iter().flatten().cloned();
        let mut aliases: Vec<Term> = numeral.into_iter().chain(defined).collect();
        if aliases.len() > 1 {
            crate::order::sort_by_key(&mut aliases, |alias| {
                let own = matches!(alias.kind(), Kind::Defined(name, _) if self.is_own(name));
                (!own, binders(&alias.exposed()) != binders(term))
            });
        }
        aliases
    }
}

/// The names of the leading binders.
fn binders(mut term: &Term) -> Vec<Name> {
    let mut names = Vec::new();
    while let Kind::Lambda(name, body) = term.kind() {
        names.push(name.clone());
        term = body;
    }
    names
}

/// The number that a written-out Church numeral stands for.
fn count(term: &Term) -> Option<u32> {
    let Kind::Lambda(_, inner) = term.kind() else { return None };
    let Kind::Lambda(_, body) = inner.kind() else { return None };
    let (mut body, mut n) = (body, 0);
    loop {
        match body.kind() {
            Kind::Bound(0) => return Some(n),
            Kind::Apply(f, x) if matches!(f.kind(), Kind::Bound(1)) => (body, n) = (x, n + 1),
            _ => return None,
        }
    }
}
