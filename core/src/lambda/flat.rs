//! Terms as arrays in prefix order: what the printers read, and what `normalize` writes.

use alloc::format;
use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::term::{Kind, Name, Term};

/// One node. Names are indices into [`Names`].
#[derive(Clone, Copy)]
pub(super) enum Item {
    Apply,
    Lambda(u32),
    /// A variable, by the number of binders above its own.
    Bound(u32),
    /// A free variable, a defined name or a numeral.
    Word(u32),
}

/// An [`Item`] in four bytes, since a normal form may have tens of millions.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Packed(pub u32);

impl Item {
    #[inline(always)]
    pub fn pack(self) -> Packed {
        Packed(match self {
            Item::Apply => 0,
            Item::Lambda(name) => name << 2 | 1,
            Item::Bound(level) => level << 2 | 2,
            Item::Word(name) => name << 2 | 3,
        })
    }
}

impl Packed {
    #[inline(always)]
    pub fn unpack(self) -> Item {
        match self.0 & 3 {
            0 => Item::Apply,
            1 => Item::Lambda(self.0 >> 2),
            2 => Item::Bound(self.0 >> 2),
            _ => Item::Word(self.0 >> 2),
        }
    }
}

/// Names, numbered so that equal names have equal numbers.
#[derive(Default)]
pub(super) struct Names {
    pub all: Vec<Name>,
    numbers: HashMap<Name, u32>,
}

impl Names {
    pub fn number(&mut self, name: &Name) -> u32 {
        *self.numbers.entry(name.clone()).or_insert_with(|| {
            self.all.push(name.clone());
            self.all.len() as u32 - 1
        })
    }

    /// Adds a new name like `base`: `y'`, `y''`, then `y3` and so on. `tried` counts attempts.
    pub fn fresh(&mut self, base: &str, tried: &mut u32) -> u32 {
        let stem = base.trim_end_matches('\'');
        loop {
            *tried += 1;
            let name = Name::from(match *tried {
                1 => format!("{stem}'"),
                2 => format!("{stem}''"),
                n => format!("{stem}{n}"),
            });
            if !self.numbers.contains_key(&name) {
                return self.number(&name);
            }
        }
    }
}

/// The new names for binders of one name. They need to differ only where one encloses another.
#[derive(Default)]
struct Spares {
    names: Vec<u32>,
    tried: u32,
    /// Where each enclosing renamed abstraction ends.
    open: Vec<usize>,
}

/// A term in which no binder hides a name that is used below it.
pub(super) struct Flat {
    pub items: Vec<Packed>,
    pub names: Names,
}

impl Flat {
    /// Flattens a subterm that lies under the binders `context`, outermost first. Parts after
    /// the first `limit` nodes become `…`.
    pub fn of(term: &Term, context: &[Name], limit: usize) -> Flat {
        let mut items = Vec::with_capacity(term.shown().min(limit));
        let mut names = Names::default();
        term.any(|part, depth| {
            let mut word = |name: &Name| Item::Word(names.number(name));
            let elided = items.len() >= limit && part.shown() > 1;
            let item = match part.kind() {
                _ if elided => word(&"…".into()),
                Kind::Shared(..) => return None,
                Kind::Apply(..) => Item::Apply,
                Kind::Bound(index) if *index < depth => Item::Bound(depth - 1 - index),
                Kind::Bound(index) => word(&context[context.len() - 1 - (index - depth) as usize]),
                Kind::Level(level) => Item::Bound(*level),
                Kind::Free(name) | Kind::Defined(name, _) => word(name),
                Kind::Numeral(n) => word(&format!("{n}").into()),
                Kind::Lambda(name, _) => Item::Lambda(names.number(name)),
            };
            items.push(item.pack());
            elided.then_some(false)
        });
        Flat::new(items, names)
    }

    /// Renames just those binders that would capture a variable if printed as they are.
    pub fn new(items: Vec<Packed>, names: Names) -> Flat {
        let mut flat = Flat { items, names };
        let mut captors = flat.captors();
        crate::order::sort(&mut captors);
        let mut spares: HashMap<u32, Spares> = HashMap::new();
        for (start, end) in captors {
            let Item::Lambda(name) = flat.items[start].unpack() else { continue };
            let Spares { names, tried, open } = spares.entry(name).or_default();
            while open.pop_if(|end| *end < start).is_some() {}
            if names.len() == open.len() {
                let base = flat.name(name).clone();
                names.push(flat.names.fresh(&base, tried));
            }
            flat.items[start] = Item::Lambda(names[open.len()]).pack();
            open.push(end);
        }
        flat
    }

    /// The first and last position of each abstraction whose binder captures.
    fn captors(&self) -> Vec<(usize, usize)> {
        struct Binder {
            name: usize,
            position: usize,
            /// The value of `closing` outside it.
            closing: usize,
        }
        let mut scope: Vec<Binder> = Vec::new();
        // For each name, the levels of the open binders that still have it, each plus one.
        let mut holders: Vec<Vec<u32>> = vec![Vec::new(); self.names.all.len()];
        let mut captors = Vec::new();
        // The subterms yet to end, and how many there will be when the innermost scope does.
        let (mut outstanding, mut closing) = (1, usize::MAX);
        let mut items = self.items.iter().enumerate();
        while let Some((position, item)) = items.next() {
            let (name, own) = match item.unpack() {
                Item::Apply => {
                    // In a run of `f (f (f`, the last stands for them all.
                    if let times @ 2.. = self.run(position) {
                        items.nth(times * 2 - 3);
                    }
                    outstanding += 1;
                    continue;
                }
                Item::Lambda(name) => {
                    scope.push(Binder { name: name as usize, position, closing });
                    holders[name as usize].push(scope.len() as u32);
                    closing = outstanding - 1;
                    continue;
                }
                Item::Bound(level) => (scope[level as usize].name, level + 1),
                Item::Word(name) => (name as usize, 0),
            };
            while holders[name].pop_if(|holder| *holder > own).is_some() {}
            outstanding -= 1;
            while outstanding == closing
                && let Some(binder) = scope.pop()
            {
                let own = scope.len() as u32 + 1;
                if holders[binder.name].pop_if(|holder| *holder == own).is_none() {
                    captors.push((binder.position, position));
                }
                closing = binder.closing;
            }
        }
        captors
    }

    /// How many times the application at `position` and its function, a lone name, are repeated.
    pub fn run(&self, position: usize) -> usize {
        let (pairs, _) = self.items[position..].as_chunks::<2>();
        let leaf = |pair: &&[Packed; 2]| matches!(pair[1].unpack(), Item::Bound(_) | Item::Word(_));
        let first = pairs.first().filter(leaf);
        first.map_or(0, |first| pairs.iter().take_while(|pair| *pair == first).count())
    }

    pub fn name(&self, number: u32) -> &Name {
        &self.names.all[number as usize]
    }

    /// Builds the tree, with each word as a free variable.
    pub fn term(&self) -> Term {
        enum Hole {
            Function,
            Argument(Term),
            Body(u32),
        }
        let mut holes = Vec::new();
        let mut variables: Vec<Term> = Vec::new();
        let mut whole = Term::bound(0);
        for item in &self.items {
            let mut term = match item.unpack() {
                Item::Apply => {
                    holes.push(Hole::Function);
                    continue;
                }
                Item::Lambda(name) => {
                    holes.push(Hole::Body(name));
                    variables.push(Term::bound(variables.len() as u32));
                    continue;
                }
                Item::Bound(level) => variables[variables.len() - 1 - level as usize].clone(),
                Item::Word(name) => Term::free(self.name(name).clone()),
            };
            loop {
                match holes.pop() {
                    Some(Hole::Argument(function)) => term = Term::apply(function, term),
                    Some(Hole::Body(name)) => {
                        variables.pop();
                        term = Term::lambda(self.name(name).clone(), term);
                    }
                    Some(Hole::Function) => break holes.push(Hole::Argument(term)),
                    None => break whole = term,
                }
            }
        }
        whole
    }
}
