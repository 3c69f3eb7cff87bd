//! What the text of a program tells of each action's argument.

use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::graph::Site;
use crate::program::{ActionId, ActionKind, Pattern, Program, Term, Turn};
use crate::types::Type;
use crate::value::{TermId, Text, Value};

/// Stands for the unknown parts of a value. A secret's value is unknown too.
const HOLE: Value = Value::Secret(Text::new());

#[derive(Clone)]
struct Known {
    value: Value,
    /// The call of `approve` that it is the result of.
    approval: Option<TermId>,
}

const UNKNOWN: Known = Known { value: HOLE, approval: None };

/// The arguments of the actions that are called where they are named.
#[derive(Default)]
pub(super) struct Arguments {
    sites: HashMap<TermId, Known>,
    /// The actions that each approval's result is passed to.
    uses: HashMap<TermId, Vec<ActionId>>,
}

/// A term that waits to be walked, in the first `depth` variables and then `fresh` more.
struct Visit {
    term: TermId,
    depth: usize,
    fresh: usize,
    bound: Known,
    /// The first variable whose approval is still good: since it was bound, no function, handler or
    /// scope has begun, so this term runs at most once for it, and in the same context.
    frame: usize,
}

impl Arguments {
    pub fn new(program: &Program) -> Self {
        let mut walk = Walk { program, globals: Vec::new(), variables: Vec::new(), frame: 0 };
        let mut arguments = Arguments::default();
        let mut seen = vec![false; program.terms.len()];
        for root in program.globals.iter().map(|global| global.term).chain([program.main]) {
            let mut pending =
                vec![Visit { term: root, depth: 0, fresh: 0, bound: UNKNOWN, frame: 0 }];
            while let Some(visit) = pending.pop() {
                if seen
                    .get_mut(visit.term.0 as usize)
                    .is_some_and(|seen| !core::mem::replace(seen, true))
                {
                    walk.variables.truncate(visit.depth);
                    walk.variables.resize(visit.depth + visit.fresh, visit.bound);
                    walk.frame = visit.frame;
                    walk.record(visit.term, &mut arguments);
                    walk.descend(visit.term, &mut pending);
                }
            }
            walk.variables.clear();
            let global = (walk.action(root), walk.known(root).value);
            walk.globals.push(global);
        }
        arguments
    }

    /// The part of a request's argument that the fields lead to, if all of it is known.
    pub fn part(&self, site: Site, path: &[Text]) -> Option<Value> {
        let argument = &self.sites.get(&site.term?)?.value;
        let part = path.iter().try_fold(argument, |value, name| value.field(name))?;
        is_whole(part).then(|| part.clone())
    }

    /// If the argument comes straight from `approve`, all the actions that share that approval.
    pub fn approved(&self, site: Site) -> Option<&[ActionId]> {
        Some(self.uses.get(&self.sites.get(&site.term?)?.approval?)?)
    }
}

/// What is known of an argument once it has lost the fields that its type does not name.
fn surely_sent(ty: &Type, value: Value) -> Value {
    let fields = match &value {
        _ if is_whole(&value) => return ty.conform(value.clone()).unwrap_or(value),
        Value::Record(fields) => fields,
        _ => return value,
    };
    let alternatives = ty.alternatives();
    let records = alternatives.iter().filter_map(|ty| match ty.shape() {
        Type::Record(record) => Some(record),
        _ => None,
    });
    let records: Vec<_> = records.collect();
    let sent = |name: &Text, part: &Value| match records[..] {
        [] => part.clone(),
        [only] => only.field(name).map_or(part.clone(), |it| surely_sent(&it.ty, part.clone())),
        // The unknown parts decide which member of the union is taken.
        _ if matches!(part, Value::Record(_) | Value::List(_) | Value::Unit) => HOLE,
        _ if records.iter().all(|record| record.field(name).is_some()) => part.clone(),
        _ => HOLE,
    };
    Value::Record(fields.iter().map(|(name, part)| (name.clone(), sent(name, part))).collect())
}

fn is_whole(value: &Value) -> bool {
    match value {
        Value::Secret(_) => false,
        Value::List(items) => items.iter().all(is_whole),
        Value::Record(fields) => fields.iter().all(|(_, value)| is_whole(value)),
        _ => true,
    }
}

struct Walk<'a> {
    program: &'a Program,
    /// The action that each definition is, and its value.
    globals: Vec<(Option<ActionId>, Value)>,
    variables: Vec<Known>,
    frame: usize,
}

impl Walk<'_> {
    fn record(&self, term: TermId, arguments: &mut Arguments) {
        let mut note = |site, action: ActionId, mut known: Known| {
            known.value = surely_sent(&self.program[action].input, known.value);
            if let Some(approval) = known.approval {
                arguments.uses.entry(approval).or_default().push(action);
            }
            arguments.sites.insert(site, known);
        };
        match &self.program[term] {
            Term::Call(callee, parts) => {
                if let Some(action) = self.action(*callee) {
                    note(*callee, action, self.packed(parts));
                }
            }
            Term::Compose(stages) => {
                for pair in stages.windows(2).filter(|pair| self.is_approve(pair[0])) {
                    if let Some(action) = self.action(pair[1]) {
                        note(pair[1], action, Known { value: HOLE, approval: Some(pair[0]) });
                    }
                }
            }
            _ => {}
        }
    }

    fn descend(&self, term: TermId, pending: &mut Vec<Visit>) {
        let depth = self.variables.len();
        let mut visit =
            |term, fresh, bound, frame| pending.push(Visit { term, depth, fresh, bound, frame });
        let term = &self.program[term];
        match term {
            Term::Let { pattern, value, body } => {
                let bound =
                    if let Pattern::Bind(_) = pattern { self.known(*value) } else { UNKNOWN };
                visit(*value, 0, UNKNOWN, self.frame);
                visit(*body, pattern.binders(), bound, self.frame);
            }
            Term::Match(subject, arms) => {
                visit(*subject, 0, UNKNOWN, self.frame);
                arms.iter().for_each(|arm| visit(arm.1, arm.0.binders(), UNKNOWN, self.frame));
            }
            Term::Lambda(params, body) => {
                visit(*body, params.iter().map(Pattern::binders).sum(), UNKNOWN, depth)
            }
            Term::Handle { body, arms } => {
                visit(*body, 0, UNKNOWN, depth);
                arms.iter().for_each(|arm| visit(arm.body, arm.pattern.binders(), UNKNOWN, depth));
            }
            Term::Scope(_, body) => visit(*body, 0, UNKNOWN, depth),
            _ => parts(term, |part| visit(part, 0, UNKNOWN, self.frame)),
        }
    }

    /// The action that a function term is.
    fn action(&self, term: TermId) -> Option<ActionId> {
        match &self.program[term] {
            Term::Perform(action) => Some(*action),
            Term::Global(global) => self.globals.get(global.0 as usize)?.0,
            Term::Compose(stages) => match self.program[*stages.first()?] {
                Term::Turn(agent, Turn::Open) => Some(agent),
                _ => None,
            },
            _ => None,
        }
    }

    fn is_approve(&self, term: TermId) -> bool {
        self.action(term).is_some_and(|id| matches!(self.program[id].kind, ActionKind::Approve))
    }

    fn packed(&self, parts: &[TermId]) -> Known {
        match parts {
            [only] => self.known(*only),
            _ => Known {
                value: parts.iter().map(|part| self.known(*part).value).collect(),
                ..UNKNOWN
            },
        }
    }

    /// It recurses only as deep as the source's brackets.
    fn known(&self, term: TermId) -> Known {
        let value = match &self.program[term] {
            Term::Var(index) => {
                let Some(at) = self.variables.len().checked_sub(*index as usize + 1) else {
                    return UNKNOWN;
                };
                let Known { value, approval } = self.variables[at].clone();
                return Known { value, approval: approval.filter(|_| at >= self.frame) };
            }
            Term::Call(callee, parts) if self.is_approve(*callee) => {
                return Known { approval: Some(term), ..self.packed(parts) };
            }
            Term::Const(value) => value.clone(),
            Term::Global(global) => {
                self.globals.get(global.0 as usize).map_or(HOLE, |g| g.1.clone())
            }
            Term::List(items) => items.iter().map(|item| self.known(*item).value).collect(),
            Term::Record(members) => {
                // A spread may replace any field before it, and leaves the whole record unknown.
                let spread = members.iter().rposition(|member| member.0.is_none()).unwrap_or(0);
                let field = |(name, value): &(Option<Text>, TermId)| match name {
                    Some(name) => (name.clone(), self.known(*value).value),
                    None => (Text::new(), HOLE),
                };
                Value::Record(members[spread..].iter().map(field).collect())
            }
            _ => HOLE,
        };
        Known { value: if value.fits() { value } else { HOLE }, approval: None }
    }
}

/// The parts of a term that binds no variable.
fn parts(term: &Term, visit: impl FnMut(TermId)) {
    use Term::*;
    let parts: Vec<TermId> = match term {
        Call(callee, parts) => parts.iter().chain([callee]).copied().collect(),
        Generic(_, parts) | Template(parts) | List(parts) | Compose(parts) | Par(parts, _) => {
            parts.to_vec()
        }
        Record(members) => members.iter().map(|member| member.1).collect(),
        Field(part, _)
        | Fail(part)
        | Resume(part)
        | Finish(part)
        | Memory(part, ..)
        | Map { body: part, .. } => vec![*part],
        Branch { test, then, otherwise } | If { test, then, otherwise } => {
            vec![*test, *then, *otherwise]
        }
        Loop { body, until: test, .. } | Guard { body, test, .. } => vec![*body, *test],
        Route { classifier, routes, default } => {
            routes.iter().map(|route| route.1).chain(*default).chain([*classifier]).collect()
        }
        _ => Vec::new(),
    };
    parts.into_iter().for_each(visit);
}
