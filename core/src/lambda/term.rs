//! Terms: immutable, shared, and indexed after de Bruijn, with the user's names kept beside.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::hash::{Hash, Hasher};
use core::mem;

/// The name of a binder, a free variable or a definition.
pub type Name = Rc<str>;

/// A λ-term. Cloning is cheap.
///
/// Equality is α-equivalence, and looks through definitions and numerals: `2 == λs z. s (s z)`.
#[derive(Clone)]
pub struct Term(Rc<Node>);

/// What is known of a subterm without walking it. Only `shown` stops at definitions.
struct Node {
    kind: Kind,
    size: u32,
    shown: u32,
    /// How many enclosing binders the term's indices reach.
    loose: u32,
    hash: u32,
    flags: u8,
}

pub(super) enum Kind {
    /// A variable, counted outwards from 0 to its binder.
    Bound(u32),
    /// A variable, counted from the root down to its binder. Only a zipper holds these.
    Level(u32),
    Free(Name),
    Lambda(Name, Term),
    Apply(Term, Term),
    /// A defined name, and the term that it stands for.
    Defined(Name, Term),
    /// A Church numeral that has not been written out.
    Numeral(u32),
    /// An argument under call-by-need, and its value once one of its copies has been reduced.
    Shared(Term, OnceCell<Term>),
}

/// The term is an abstraction.
pub(super) const LAMBDA: u8 = 1;
/// It holds a β-redex.
pub(super) const BETA: u8 = 1 << 1;
/// It holds a β-redex that is under no binder.
pub(super) const WEAK_BETA: u8 = 1 << 2;
/// It has a β-redex at its head, under no binder.
pub(super) const HEAD_BETA: u8 = 1 << 3;
/// It holds some `λx. M x`, though `M` may mention `x`.
pub(super) const ETA: u8 = 1 << 4;
/// It holds a definition or a numeral.
pub(super) const NAMED: u8 = 1 << 5;
/// It holds a [`Kind::Shared`].
pub(super) const SHARED: u8 = 1 << 6;
/// It holds a [`Kind::Level`].
pub(super) const LEVEL: u8 = 1 << 7;

fn mix(left: u32, right: u32) -> u32 {
    (left.rotate_left(13) ^ right.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0x9E37_79B1) ^ 0x5bd1
}

fn hash_bound(index: u32) -> u32 {
    mix(1, index)
}

fn hash_lambda(body: u32) -> u32 {
    mix(body, 2).rotate_left(7)
}

impl Term {
    fn leaf(kind: Kind, loose: u32, hash: u32, flags: u8) -> Term {
        Term(Rc::new(Node { kind, size: 1, shown: 1, loose, hash, flags }))
    }

    pub(super) fn bound(index: u32) -> Term {
        Term::leaf(Kind::Bound(index), index + 1, hash_bound(index), 0)
    }

    pub(super) fn level(level: u32) -> Term {
        Term::leaf(Kind::Level(level), 0, mix(3, level), LEVEL)
    }

    pub(super) fn free(name: Name) -> Term {
        let hash = name.bytes().fold(4, |hash, byte| mix(hash, byte.into()));
        Term::leaf(Kind::Free(name), 0, hash, 0)
    }

    pub(super) fn lambda(name: Name, body: Term) -> Term {
        let inner = &*body.0;
        let eta = matches!(&inner.kind, Kind::Apply(_, x) if matches!(x.kind(), Kind::Bound(0)));
        Term(Rc::new(Node {
            size: inner.size.saturating_add(1),
            shown: inner.shown.saturating_add(1),
            loose: inner.loose.saturating_sub(1),
            hash: hash_lambda(inner.hash),
            flags: inner.flags & !(WEAK_BETA | HEAD_BETA) | LAMBDA | if eta { ETA } else { 0 },
            kind: Kind::Lambda(name, body),
        }))
    }

    pub(super) fn apply(function: Term, argument: Term) -> Term {
        let (left, right) = (&*function.0, &*argument.0);
        let redex = if function.has(LAMBDA) { BETA | WEAK_BETA | HEAD_BETA } else { 0 };
        Term(Rc::new(Node {
            size: left.size.saturating_add(right.size).saturating_add(1),
            shown: left.shown.saturating_add(right.shown).saturating_add(1),
            loose: left.loose.max(right.loose),
            hash: mix(left.hash, right.hash),
            flags: (left.flags | right.flags & !HEAD_BETA) & !LAMBDA | redex,
            kind: Kind::Apply(function, argument),
        }))
    }

    /// `body` must have no loose index.
    pub(super) fn defined(name: Name, body: Term) -> Term {
        let Node { size, hash, flags, .. } = *body.0;
        let kind = Kind::Defined(name, body);
        Term(Rc::new(Node { kind, size, shown: 1, loose: 0, hash, flags: flags | NAMED }))
    }

    pub(super) fn numeral(n: u32) -> Term {
        let body = (0..n).fold(hash_bound(0), |hash, _| mix(hash_bound(1), hash));
        Term(Rc::new(Node {
            kind: Kind::Numeral(n),
            size: n.saturating_mul(2).saturating_add(3),
            shown: 1,
            loose: 0,
            hash: hash_lambda(hash_lambda(body)),
            flags: LAMBDA | NAMED | if n == 1 { ETA } else { 0 },
        }))
    }

    /// Marks an argument as one computation, however many copies are made of it. A term that
    /// call-by-need would not reduce needs no mark.
    pub(super) fn shared(term: Term) -> Term {
        if !term.has(HEAD_BETA) || term.loose() > 0 || matches!(term.kind(), Kind::Shared(..)) {
            return term;
        }
        let Node { size, shown, hash, flags, .. } = *term.0;
        let kind = Kind::Shared(term, OnceCell::new());
        Term(Rc::new(Node { kind, size, shown, loose: 0, hash, flags: flags | SHARED }))
    }

    /// The number of variables, abstractions and applications, with definitions written out.
    pub fn size(&self) -> usize {
        self.0.size as usize
    }

    /// The number of nodes as printed, where a defined name is one.
    pub(super) fn shown(&self) -> usize {
        self.0.shown as usize
    }

    pub(super) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub(super) fn loose(&self) -> u32 {
        self.0.loose
    }

    pub(super) fn fingerprint(&self) -> u32 {
        self.0.hash
    }

    /// Whether any of these flags is set.
    pub(super) fn has(&self, flags: u8) -> bool {
        self.0.flags & flags != 0
    }

    /// The identity of this node, for as long as it lives.
    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    /// What a name, a numeral or a shared argument stands for.
    pub(super) fn unfold(&self) -> Option<Term> {
        match self.kind() {
            Kind::Defined(_, term) | Kind::Shared(term, _) => Some(term.clone()),
            Kind::Numeral(n) => {
                let f = Term::bound(1);
                let body = (0..*n).fold(Term::bound(0), |x, _| Term::apply(f.clone(), x));
                Some(Term::lambda("f".into(), Term::lambda("x".into(), body)))
            }
            _ => None,
        }
    }

    /// Unfolds until the outermost node is a variable, an abstraction or an application.
    pub(super) fn exposed(&self) -> Term {
        let mut term = self.clone();
        while let Some(inner) = term.unfold() {
            term = inner;
        }
        term
    }

    /// Whether `found` holds of some node. It gets the number of binders above the node, and
    /// answers `None` to look inside it. Definitions are not entered.
    pub(super) fn any(&self, mut found: impl FnMut(&Term, u32) -> Option<bool>) -> bool {
        let mut pending = Vec::from([(self, 0)]);
        while let Some((term, depth)) = pending.pop() {
            match (found(term, depth), term.kind()) {
                (Some(true), _) => return true,
                (None, Kind::Lambda(_, body)) => pending.push((body, depth + 1)),
                (None, Kind::Apply(f, x)) => pending.extend([(x, depth), (f, depth)]),
                (None, Kind::Shared(inner, _)) => pending.push((inner, depth)),
                _ => {}
            }
        }
        false
    }

    /// Calls `visit` on each node as printed, from left to right.
    pub(super) fn walk(&self, mut visit: impl FnMut(&Term, u32)) {
        self.any(|term, depth| {
            visit(term, depth);
            None
        });
    }

    /// Whether the variable with this index occurs.
    pub(super) fn mentions(&self, index: u32) -> bool {
        self.any(|term, depth| match term.loose().checked_sub(index + depth + 1) {
            None => Some(false),
            Some(0) => Some(true),
            Some(_) => None,
        })
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        let mut pending = Vec::from([(self.clone(), other.clone())]);
        while let Some((a, b)) = pending.pop() {
            if a.0.hash != b.0.hash || a.0.size != b.0.size {
                return false;
            }
            match (a.kind(), b.kind()) {
                _ if a.address() == b.address() => {}
                (Kind::Bound(i), Kind::Bound(j))
                | (Kind::Level(i), Kind::Level(j))
                | (Kind::Numeral(i), Kind::Numeral(j))
                    if i == j => {}
                (Kind::Free(x), Kind::Free(y)) if x == y => {}
                (Kind::Lambda(_, m), Kind::Lambda(_, n)) => pending.push((m.clone(), n.clone())),
                (Kind::Apply(f, x), Kind::Apply(g, y)) => {
                    pending.extend([(x.clone(), y.clone()), (f.clone(), g.clone())]);
                }
                _ => match (a.unfold(), b.unfold()) {
                    (None, None) => return false,
                    (left, right) => pending.push((left.unwrap_or(a), right.unwrap_or(b))),
                },
            }
        }
        true
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.0.hash);
    }
}

/// The derived drop would recurse as deep as the term.
impl Drop for Node {
    fn drop(&mut self) {
        fn take(node: &mut Node) -> Kind {
            mem::replace(&mut node.kind, Kind::Bound(0))
        }
        fn release(term: Term) -> Option<Kind> {
            let mut node = Rc::into_inner(term.0)?;
            (node.size > 1 || node.flags != 0).then(|| take(&mut node))
        }

        if matches!(self.kind, Kind::Bound(_)) {
            return;
        }
        let mut pending = Vec::new();
        let mut next = Some(take(self));
        while let Some(kind) = next.or_else(|| pending.pop()) {
            let (first, second) = match kind {
                Kind::Lambda(_, term) | Kind::Defined(_, term) => (release(term), None),
                Kind::Apply(function, argument) => (release(function), release(argument)),
                Kind::Shared(term, value) => (release(term), value.into_inner().and_then(release)),
                _ => (None, None),
            };
            next = match (first, second) {
                (Some(first), Some(second)) => {
                    pending.push(second);
                    Some(first)
                }
                (first, second) => first.or(second),
            };
        }
    }
}
