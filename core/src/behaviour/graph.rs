//! The graph of behaviours, and how one is built.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::ops::Index;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet, HashTable};

use crate::policy::Pattern;
use crate::program::{ActionId, ForkId, Region, ScopeId};
use crate::source::Span;
use crate::types::BehaviourId;
use crate::value::TermId;

/// What evaluating a term may do.
pub type Behaviour = BehaviourId;

/// How many nodes rewriting may visit. Passing functions and handlers around can make a behaviour
/// exponentially larger than its program, and such a program is refused.
const MAX_WORK: usize = 500_000;

/// Any behaviour may also fail at any point, so a partial operation is [`Behaviour::PURE`].
impl Behaviour {
    /// No action. It is also the behaviour of `resume`.
    pub const PURE: Behaviour = BehaviourId(0);
    /// `fail(…)`, which never returns.
    pub const FAIL: Behaviour = BehaviourId(1);
    /// `finish`, at the end of an arm.
    pub const FINISH: Behaviour = BehaviourId(2);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where an action is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub span: Span,
    /// The term that names it, whose context may tell its argument.
    pub term: Option<TermId>,
}

/// Stands for one `handle`. An enclosing one has a greater label.
pub(super) type Label = u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Pure,
    Fail,
    Finish,
    Seq,
    Choice,
    /// Its part, from zero to so many times.
    Repeat(Option<u64>),
    Par(ForkId),
    Map(ForkId, u32),
    /// Its parts are the body and the test.
    Guard(u32, Span),
    /// Its parts interleave, and how much of them happens is not written in the program.
    Uncertain,
    /// A use of a top-level value. Its part happens here, unless it happened at an earlier use.
    Once(Span),
    /// The arms from the label onwards belong to handlers outside the scope, which can't see them.
    Scope(ScopeId, Option<Label>),
    Variable(u32),

    // Only before handlers are resolved.
    Action(ActionId, Site),
    /// Its parts are the body, then one for each arm.
    Handle(Box<[Option<ActionId>]>),
    /// An index into the declared rows.
    Row(u32),

    // Only after.
    /// If it is handled, its part is the arm.
    Request {
        action: ActionId,
        site: Site,
        handled: bool,
    },
    /// All the requests of one call of an agent, which an arm replaces together.
    Agent(ActionId, Site),
    /// An arm, at the request that it answers.
    Arm(Label),
    /// Its parts are the body and, if failures are caught, what happens then.
    Catch(Label),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub(super) kind: Kind,
    pub(super) parts: Box<[Behaviour]>,
    /// Whether it holds a variable.
    pub(super) open: bool,
    /// Whether it holds a variable or an action, as the checker built it.
    pub(super) acts: bool,
}

/// The behaviours of one program. Equal ones are shared, and a node's parts come before it, so a
/// fold is a loop.
#[derive(Clone, Debug)]
pub struct Behaviours {
    pub(super) nodes: Vec<Node>,
    pub(super) rows: Vec<(Vec<Pattern>, Span)>,
    /// Each node with its hash, or `None` if the nodes are known to differ.
    shared: Option<HashTable<(u32, Behaviour)>>,
    hasher: DefaultHashBuilder,
    variables: u32,
    work: usize,
}

impl Default for Behaviours {
    fn default() -> Self {
        let mut graph = Behaviours {
            nodes: Vec::new(),
            rows: Vec::new(),
            shared: Some(HashTable::new()),
            hasher: DefaultHashBuilder::default(),
            variables: 0,
            work: 0,
        };
        for kind in [Kind::Pure, Kind::Fail, Kind::Finish] {
            graph.add(kind, []);
        }
        graph
    }
}

impl Index<Behaviour> for Behaviours {
    type Output = Node;

    fn index(&self, behaviour: Behaviour) -> &Node {
        &self.nodes[behaviour.index()]
    }
}

impl Behaviours {
    /// One call of an action; for an agent, with its repairs and the tools that it may call.
    ///
    /// `term` is the `Perform` or `Global` that names the action at `span`. What is known of the
    /// argument, and whether `approve` feeds it, is read from the terms around that one.
    pub fn action(&mut self, action: ActionId, term: TermId, span: Span) -> Behaviour {
        // No other node has this term, so there is none to share.
        self.push(Kind::Action(action, Site { span, term: Some(term) }), Box::default())
    }

    /// Each part in order.
    pub fn seq(&mut self, parts: impl IntoIterator<Item = Behaviour>) -> Behaviour {
        self.seq_of(&mut parts.into_iter())
    }

    fn seq_of(&mut self, parts: &mut dyn Iterator<Item = Behaviour>) -> Behaviour {
        let mut acting = parts.filter(|part| *part != Behaviour::PURE);
        // Most sequences have two parts that act or fewer, and need no list.
        let Some(first) = acting.next() else { return Behaviour::PURE };
        let Some(second) = acting.next() else { return first };
        let Some(third) = acting.next() else { return self.add(Kind::Seq, [first, second]) };
        let mut parts = Vec::from([first, second, third]);
        parts.extend(acting);
        self.add(Kind::Seq, parts)
    }

    /// One of the parts.
    pub fn choice(&mut self, parts: impl IntoIterator<Item = Behaviour>) -> Behaviour {
        let mut parts: Vec<_> = parts.into_iter().collect();
        parts.dedup();
        self.add(Kind::Choice, parts)
    }

    /// `Loop(body, until, bound)`, where no bound is `infinity`.
    pub fn repeat(&mut self, body: Behaviour, until: Behaviour, bound: Option<u64>) -> Behaviour {
        if bound == Some(0) {
            return Behaviour::PURE;
        }
        if until == Behaviour::PURE {
            return self.add(Kind::Repeat(bound), [body]);
        }
        // The bound is checked before `until`, so no test follows the last round.
        let round = self.seq([body, until]);
        let rounds = self.add(Kind::Repeat(bound.map(|bound| bound - 1)), [round]);
        let last = self.choice([Behaviour::PURE, body]);
        self.seq([until, rounds, last])
    }

    /// `Pair` or `Par`.
    pub fn par(&mut self, fork: ForkId, branches: &[Behaviour]) -> Behaviour {
        self.add(Kind::Par(fork), branches)
    }

    /// `Map(body, max)`.
    pub fn map(&mut self, fork: ForkId, body: Behaviour, max: u32) -> Behaviour {
        self.add(Kind::Map(fork, max), [body])
    }

    /// `Guard(body, test, retries)`.
    pub fn guard(
        &mut self,
        body: Behaviour,
        test: Behaviour,
        retries: u32,
        span: Span,
    ) -> Behaviour {
        self.add(Kind::Guard(retries, span), [body, test])
    }

    /// `Memory(body, history)`.
    pub fn memory(&mut self, history: &Region, body: Behaviour, span: Span) -> Behaviour {
        let site = Site { span, term: None };
        let read = self.add(Kind::Action(history.read, site), []);
        let write = self.add(Kind::Action(history.write, site), []);
        self.seq([read, body, write])
    }

    /// A use of a top-level value, which is evaluated here unless it was evaluated earlier.
    pub fn once(&mut self, value: Behaviour, span: Span) -> Behaviour {
        if value == Behaviour::PURE { value } else { self.add(Kind::Once(span), [value]) }
    }

    /// `handle body with { arms }`, where an arm for no action is the arm for `fail`.
    pub fn handle(&mut self, body: Behaviour, arms: &[(Option<ActionId>, Behaviour)]) -> Behaviour {
        let actions = arms.iter().map(|arm| arm.0).collect();
        let parts: Vec<_> = [body].into_iter().chain(arms.iter().map(|arm| arm.1)).collect();
        self.add(Kind::Handle(actions), parts)
    }

    /// A flow's body, under its spec and limits.
    pub fn scope(&mut self, scope: ScopeId, body: Behaviour) -> Behaviour {
        self.add(Kind::Scope(scope, None), [body])
    }

    /// `body`, held to the declared effects at `span`. The row is checked even if the result is
    /// never used, and again whenever a variable in `body` is filled in.
    pub fn row(&mut self, patterns: Vec<Pattern>, span: Span, body: Behaviour) -> Behaviour {
        self.rows.push((patterns, span));
        self.add(Kind::Row(self.rows.len() as u32 - 1), [body])
    }

    /// A new variable, for a parameter that is a function.
    pub fn variable(&mut self) -> Behaviour {
        self.variables += 1;
        self.add(Kind::Variable(self.variables), [])
    }

    /// `body` with each of the variables replaced by its behaviour, all at once.
    pub fn substitute(
        &mut self,
        body: Behaviour,
        bindings: &[(Behaviour, Behaviour)],
    ) -> Behaviour {
        let open = self.reachable(body, &|part| self[part].open);
        self.rewrite(body, &open, |graph, old, parts| {
            match bindings.iter().find(|(variable, _)| *variable == old) {
                Some((_, behaviour)) => *behaviour,
                None => graph.add(graph[old].kind.clone(), parts),
            }
        })
    }

    /// The first action that is written in a behaviour, handled or not.
    pub fn first_action(&self, behaviour: Behaviour) -> Option<(ActionId, Span)> {
        let mut seen = HashSet::new();
        let mut pending = alloc::vec![behaviour];
        while let Some(id) = pending.pop() {
            match self[id].kind {
                Kind::Action(action, site) => return Some((action, site.span)),
                _ if self[id].acts && seen.insert(id) => {
                    pending.extend(self[id].parts.iter().rev())
                }
                _ => {}
            }
        }
        None
    }

    /// An empty graph that looks for no equal nodes, for the copy of one that is shared already.
    pub(super) fn unshared() -> Self {
        Behaviours { shared: None, ..Behaviours::default() }
    }

    pub(super) fn add(&mut self, kind: Kind, parts: impl AsRef<[Behaviour]>) -> Behaviour {
        self.intern(kind, parts.as_ref())
    }

    fn intern(&mut self, kind: Kind, parts: &[Behaviour]) -> Behaviour {
        match (&kind, parts) {
            (Kind::Seq | Kind::Choice, [only]) => return *only,
            (Kind::Choice, []) => return Behaviour::FAIL,
            (Kind::Repeat(Some(0)), _) => return Behaviour::PURE,
            (Kind::Seq | Kind::Repeat(_) | Kind::Uncertain | Kind::Guard(..), parts)
                if parts.iter().all(|part| *part == Behaviour::PURE) =>
            {
                return Behaviour::PURE;
            }
            _ => {}
        }
        if let Some(shared) = &mut self.shared {
            let hash = self.hasher.hash_one((&kind, parts)) as u32;
            let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
            let is_equal = |(_, id): &(u32, Behaviour)| {
                let node = &self.nodes[id.index()];
                *node.parts == *parts && node.kind == kind
            };
            match shared.entry(spread(hash), is_equal, |entry| spread(entry.0)) {
                Entry::Occupied(equal) => return equal.get().1,
                Entry::Vacant(place) => place.insert((hash, BehaviourId(self.nodes.len() as u32))),
            };
        }
        self.push(kind, parts.into())
    }

    fn push(&mut self, kind: Kind, parts: Box<[Behaviour]>) -> Behaviour {
        let mut open = matches!(kind, Kind::Variable(_));
        let mut acts = open || matches!(kind, Kind::Action(..));
        for part in &parts {
            open |= self[*part].open;
            acts |= self[*part].acts;
        }
        self.nodes.push(Node { kind, parts, open, acts });
        BehaviourId(self.nodes.len() as u32 - 1)
    }

    /// The nodes that can be reached from `root` through nodes that are `wanted`, parts first.
    pub(super) fn reachable(
        &self,
        root: Behaviour,
        wanted: &dyn Fn(Behaviour) -> bool,
    ) -> Vec<Behaviour> {
        let mut found = Vec::new();
        if self.is_exhausted() || !wanted(root) {
            return found;
        }
        found.push(root);
        let mut seen = HashSet::new();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            found
                .extend(self[node].parts.iter().filter(|&&part| wanted(part) && seen.insert(part)));
            next += 1;
        }
        crate::order::sort(&mut found);
        found
    }

    /// Rebuilds `root`, asking `build` for each of `nodes` given its rebuilt parts.
    pub(super) fn rewrite(
        &mut self,
        root: Behaviour,
        nodes: &[Behaviour],
        mut build: impl FnMut(&mut Self, Behaviour, Vec<Behaviour>) -> Behaviour,
    ) -> Behaviour {
        self.work += nodes.len();
        let mut rebuilt = HashMap::with_capacity(nodes.len());
        for &old in nodes {
            let parts = self[old].parts.iter().map(|part| *rebuilt.get(part).unwrap_or(part));
            let parts = parts.collect();
            rebuilt.insert(old, build(self, old, parts));
        }
        *rebuilt.get(&root).unwrap_or(&root)
    }

    /// Whether rewriting has given up, so that no fold can be trusted.
    pub(super) fn is_exhausted(&self) -> bool {
        self.work > MAX_WORK
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Behaviour, &Node)> {
        (0..).map(BehaviourId).zip(&self.nodes)
    }
}
