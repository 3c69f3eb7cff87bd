//! The names of a program's term: its constants, and the definitions that stand above it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::constant::Constant;
use super::plain;
use crate::lambda::term::{Kind, Name, Term};
use crate::lambda::{Definitions, PRELUDE};
use crate::library::Builtin;
use crate::program::Program;

/// The constants that the definitions below, and the δ-rules, refer to by name.
const CONSTANTS: [(&str, Constant); 14] = [
    ("plus", Constant::Library(Builtin::Add)),
    ("minus", Constant::Library(Builtin::Subtract)),
    ("equal", Constant::Library(Builtin::Equal)),
    ("append", Constant::Library(Builtin::Append)),
    ("map", Constant::Library(Builtin::Map)),
    ("field", Constant::Field),
    ("within", Constant::Within),
    ("keep", Constant::Keep),
    ("case", Constant::Case),
    ("fail", Constant::Fail),
    ("raise", Constant::Raise),
    ("attempt", Constant::Attempt),
    ("text", Constant::Text(1)),
    ("concat", Constant::Text(2)),
];

/// The constructs that need more than the prelude. `Z` is the `Y` of call-by-value.
const DEFINITIONS: [(&str, &str); 5] = [
    (
        "loop",
        "λbody until n. Z (λagain i x. if (equal i n) I \
         (λx. if (until x i) I (λx. again (plus i ‹1›) (body x)) x) x) ‹0›",
    ),
    (
        "guard",
        "λf p. Z (λagain k x. (λretry. attempt (λy. if (p y) (K y) retry I) retry (f x)) \
         (λ_. if (equal k ‹0›) (λ_. raise \"guard_failed\") (λ_. again (minus k ‹1›) x) I))",
    ),
    ("memory", "λread write f x. (λ_. (λy. K y (write (pair x y))) (f x)) (read ‹null›)"),
    ("no_route", "λ_. raise \"no_route\""),
    ("no_match", "λ_. raise \"no_match\""),
];

/// Names, each with one meaning.
#[derive(Clone)]
pub struct Scope {
    constants: HashMap<Name, Constant>,
    /// The prelude's terms and those above, and each constant that is shared, by its key.
    shared: HashMap<String, Term>,
    taken: HashSet<Name>,
    /// The last number that was added to each name to keep it apart.
    numbers: HashMap<String, u32>,
    /// Every definition but the prelude's, each after those that it uses.
    definitions: Vec<Term>,
}

impl Scope {
    pub fn new() -> Scope {
        let constants = CONSTANTS.map(|(name, constant)| (Name::from(name), constant));
        let mut scope = Scope {
            shared: constants
                .iter()
                .map(|(it, _)| (it.to_string(), Term::free(it.clone())))
                .collect(),
            constants: constants.into_iter().collect(),
            taken: HashSet::new(),
            numbers: HashMap::new(),
            definitions: Vec::new(),
        };
        let prelude = Definitions::prelude();
        for (name, _) in PRELUDE {
            scope.shared.extend(prelude.get(name).map(|term| (name.to_string(), term)));
        }
        scope.taken.extend(scope.shared.keys().map(|name| Name::from(&**name)));
        for (name, source) in DEFINITIONS {
            let term = Definitions::prelude().read(source).map(|body| scope.define(name, body));
            scope.shared.extend(term.map(|term| (name.into(), term)));
        }
        scope
    }

    /// A term of the prelude's, or one of the constants or definitions above.
    pub fn named(&self, name: &str) -> Term {
        self.shared.get(name).cloned().unwrap_or_else(|| Term::free(name.into()))
    }

    /// What a name means, if it is a constant's.
    pub fn constant(&self, name: &str) -> Option<&Constant> {
        self.constants.get(name)
    }

    /// A new constant, named as nearly like `wanted` as is free.
    pub fn declare(&mut self, wanted: &str, constant: Constant) -> Term {
        let name = self.fresh(wanted);
        self.constants.insert(name.clone(), constant);
        Term::free(name)
    }

    /// The term for `key`, which is made at its first use.
    pub fn share(&mut self, key: String, make: impl FnOnce(&mut Scope) -> Term) -> Term {
        let term = self.shared.get(&key).cloned().unwrap_or_else(|| make(self));
        self.shared.insert(key, term.clone());
        term
    }

    /// A new definition of a closed term.
    pub fn define(&mut self, wanted: &str, body: Term) -> Term {
        let term = Term::defined(self.fresh(wanted), body);
        self.definitions.push(term.clone());
        term
    }

    fn fresh(&mut self, wanted: &str) -> Name {
        let stem = plain(wanted);
        let mut name = Name::from(&*stem);
        while !self.taken.insert(name.clone()) {
            let number = self.numbers.entry_ref(&*stem).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}").into();
        }
        name
    }

    /// A term as a `.lam` file: a key to its constants, the definitions that it needs, and itself.
    pub fn print(&self, term: &Term, program: &Program) -> String {
        let mut used = HashSet::new();
        let mut key = Vec::new();
        let mut note = |term: &Term, used: &mut HashSet<Name>| {
            term.walk(|part, _| {
                if let Kind::Free(name) | Kind::Defined(name, _) = part.kind()
                    && used.insert(name.clone())
                    && let Some(constant) = self.constant(name)
                {
                    key.push(format!("-- {name}: {}\n", constant.describe(program)));
                }
            });
        };
        note(term, &mut used);
        let mut lines = Vec::from([format!("\n{term}\n")]);
        for definition in self.definitions.iter().rev() {
            if let Kind::Defined(name, body) = definition.kind()
                && used.contains(name)
            {
                note(body, &mut used);
                lines.push(format!("{name} = {body}\n"));
            }
        }
        crate::order::sort(&mut key);
        lines.reverse();
        format!("{}\n{}", key.concat(), lines.concat())
            .replace("\n\n\n", "\n\n")
            .trim_start()
            .into()
    }
}
