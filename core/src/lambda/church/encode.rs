//! A program's core terms as λ-terms.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::constant::Constant;
use super::data::{abstraction, application, reflect};
use super::plain;
use super::scope::Scope;
use crate::diagnostic::Diagnostic;
use crate::lambda::term::{Name, Term};
use crate::library::Builtin;
use crate::program::{self, ActionId, GlobalId, Pattern, Program, Term as Core, Turn};
use crate::value::{TermId, Value};

/// How deep a definition's terms may nest, since the encoder recurses on them.
const MAX_NESTING: u32 = 120;

type Encoded = Result<Term, Diagnostic>;

/// A program's term, and how it lines up with the machine.
#[derive(Clone)]
pub struct Encoding {
    pub term: Term,
    pub scope: Scope,
    /// The constructs whose application the machine and the λ-term both take a step for.
    pub landmarks: HashSet<TermId>,
    /// The binder of each, by its address: a binder's name is shared by all copies of it.
    binders: HashMap<usize, Name>,
}

impl Encoding {
    pub fn of(program: &Program) -> Result<Encoding, Diagnostic> {
        let encoding = Encoding {
            term: Term::bound(0),
            scope: Scope::new(),
            landmarks: HashSet::new(),
            binders: HashMap::new(),
        };
        let (globals, levels) = (Vec::new(), Vec::new());
        let mut encoder = Encoder { program, encoding, globals, levels, depth: 0, nesting: 0 };
        for id in 0..program.globals.len() {
            let global = encoder.global(GlobalId(id as u32));
            encoder.globals.push(global);
        }
        let term = encoder.term(program.main)?;
        Ok(Encoding { term, ..encoder.encoding })
    }

    /// Whether a β-step with this binder is the application of a landmark.
    pub fn is_landmark(&self, binder: &Name) -> bool {
        self.binders.contains_key(&binder.as_ptr().addr())
    }
}

struct Encoder<'a> {
    program: &'a Program,
    encoding: Encoding,
    /// One that has no term is an error only where it is used.
    globals: Vec<Encoded>,
    /// For each of the program's variables in scope, the number of binders above its own.
    levels: Vec<u32>,
    /// The number of binders above the term being made, the encoding's own included.
    depth: u32,
    nesting: u32,
}

impl Encoder<'_> {
    fn global(&mut self, id: GlobalId) -> Encoded {
        let program::Global { name, term } = &self.program[id];
        (self.levels, self.depth, self.nesting) = (Vec::new(), 0, 0);
        let body = self.term(*term)?;
        let scope = &mut self.encoding.scope;
        Ok(match &self.program[*term] {
            _ if body.shown() == 1 => body,
            function if function.is_function() => scope.define(name, body),
            _ => {
                let once = scope.declare("once", Constant::Once(id));
                let save = scope.declare("save", Constant::Save(id));
                scope.define(name, Term::apply(once, abstraction(&["_"], Term::apply(save, body))))
            }
        })
    }

    fn term(&mut self, id: TermId) -> Encoded {
        if self.nesting == MAX_NESTING {
            return Err(self
                .refuse(id, "this nests too deeply to be shown as a λ-term")
                .hint("give some of its parts names of their own"));
        }
        self.nesting += 1;
        let is_function = self.program[id].is_function();
        let term = if is_function { self.function(id) } else { self.expression(id) };
        self.nesting -= 1;
        term
    }

    fn expression(&mut self, id: TermId) -> Encoded {
        match &self.program[id] {
            Core::Const(value) => Ok(reflect(value)),
            Core::Var(index) => {
                Ok(self.variable(self.levels[self.levels.len() - 1 - *index as usize]))
            }
            Core::Global(global) => self.globals[global.0 as usize].clone(),
            Core::Call(function, arguments) => {
                let function = self.term(*function)?;
                let arguments = self.terms(arguments)?;
                Ok(Term::apply(function, self.pack(arguments)))
            }
            Core::Generic(builtin, arguments) => {
                Ok(application(self.library(*builtin), self.terms(arguments)?))
            }
            Core::Template(parts) => {
                let parts = self.terms(parts)?;
                Ok(self.template(parts))
            }
            Core::List(items) => {
                let items = self.terms(items)?;
                Ok(self.tuple(items))
            }
            Core::Record(members) if members.is_empty() => Ok(reflect(&Value::record([]))),
            Core::Record(members) => {
                let (names, values): (_, Vec<_>) = members.iter().cloned().unzip();
                let record = self.encoding.scope.declare("record", Constant::Record(names));
                Ok(application(record, self.terms(&values)?))
            }
            Core::Field(record, name) => {
                let record = self.term(*record)?;
                Ok(self.call("field", [reflect(&name.clone().into()), record]))
            }
            Core::Let { pattern, value, body } => {
                let binder = self.landmark(id, &self.binder(pattern));
                Ok(Term::apply(self.parameters(&[(binder, pattern)], *body)?, self.term(*value)?))
            }
            Core::Branch { test, then, otherwise } => {
                let parts = [self.term(*test)?, self.thunk(*then)?, self.thunk(*otherwise)?];
                Ok(Term::apply(self.call("if", parts), self.named("I")))
            }
            Core::Match(subject, arms) => Ok(Term::apply(
                self.under("v".into(), |it, v| it.arms(v, arms))?,
                self.term(*subject)?,
            )),
            Core::Fail(message) => {
                let message = self.term(*message)?;
                Ok(self.call("fail", [message]))
            }
            Core::Scope(_, body) => self.term(*body),
            _ => Err(self
                .refuse(id, "`handle` has no λ-term")
                .hint("the Church view shows programs that are made of the eleven constructs")),
        }
    }

    fn function(&mut self, id: TermId) -> Encoded {
        match &self.program[id] {
            Core::Perform(action) => Ok(self.oracle(*action)),
            Core::Compose(stages)
                if let Core::Turn(agent, Turn::Open) = self.program[stages[0]] =>
            {
                Ok(self.oracle(agent))
            }
            Core::Id => Ok(self.named("I")),
            Core::Fst => Ok(self.named("fst")),
            Core::Snd => Ok(self.named("snd")),
            Core::Lambda(patterns, body) => self.lambda(id, patterns, *body),
            Core::Loop { body, until, indexed, bound } => self.under("x".into(), |it, x| {
                let body = it.term(*body)?;
                let until = it.until(*until, *indexed)?;
                let bound =
                    bound.map_or(Value::Unit, |n| Value::Int(n.min(i64::MAX as u64) as i64));
                Ok(it.call("loop", [body, until, reflect(&bound), it.variable(x)]))
            }),
            _ => {
                let binder = self.landmark(id, "x");
                self.under(binder, |it, x| it.construct(id, it.variable(x)))
            }
        }
    }

    /// What a construct does with its input `x`.
    fn construct(&mut self, id: TermId, x: Term) -> Encoded {
        let on_input = |function| Term::apply(function, x.clone());
        let count = |count: u32| reflect(&Value::Int(count.into()));
        match &self.program[id] {
            Core::Compose(stages) => Ok(self
                .terms(stages)?
                .into_iter()
                .fold(x, |value, stage| Term::apply(stage, value))),
            Core::If { test, then, otherwise } => {
                let parts =
                    [on_input(self.term(*test)?), self.term(*then)?, self.term(*otherwise)?];
                Ok(on_input(self.call("if", parts)))
            }
            Core::Par(branches, _) => {
                let results = self.terms(branches)?.into_iter().map(on_input).collect();
                Ok(self.tuple(results))
            }
            Core::Map { body, max, .. } => {
                let parts = [self.call("within", [count(*max), x]), self.term(*body)?];
                Ok(self.call("map", parts))
            }
            Core::Route { classifier, routes, default } => {
                let (labels, routes): (Vec<_>, Vec<_>) = routes.iter().cloned().unzip();
                let labels = reflect(&labels.into_iter().map(Value::from).collect());
                let mut parts = Vec::from([labels, on_input(self.term(*classifier)?)]);
                parts.extend(self.terms(&routes)?);
                parts.push(default.map_or(Ok(self.named("no_route")), |it| self.term(it))?);
                Ok(on_input(self.call("case", parts)))
            }
            Core::Guard { body, test, retries } => {
                let parts = [self.term(*body)?, self.term(*test)?, count(*retries), x];
                Ok(self.call("guard", parts))
            }
            Core::Memory(body, region, _) => {
                let program::Region { read, write, .. } = self.program[*region];
                let parts = [self.oracle(read), self.oracle(write), self.term(*body)?, x];
                Ok(self.call("memory", parts))
            }
            _ => Err(self.refuse(id, "this has no λ-term")),
        }
    }

    /// A function of the value and the index.
    fn until(&mut self, test: TermId, indexed: bool) -> Encoded {
        self.under("x".into(), |it, x| {
            it.under("i".into(), |it, i| {
                let (x, i) = (it.variable(x), it.variable(i));
                Ok(Term::apply(it.term(test)?, if indexed { it.call("pair", [x, i]) } else { x }))
            })
        })
    }

    /// Several arguments come as one tuple, which is given the function of them to call.
    fn lambda(&mut self, id: TermId, patterns: &[Pattern], body: TermId) -> Encoded {
        if let [] | [_] = patterns {
            let pattern = patterns.first().unwrap_or(&Pattern::Wildcard);
            let binder = self.landmark(id, &self.binder(pattern));
            return self.parameters(&[(binder, pattern)], body);
        }
        let parameters: Vec<_> = patterns.iter().map(|it| (self.binder(it).into(), it)).collect();
        let binder = self.landmark(id, "args");
        self.under(binder, |it, all| {
            Ok(Term::apply(it.variable(all), it.parameters(&parameters, body)?))
        })
    }

    /// `λa b. body`, with each parameter that has a pattern taken apart before the body.
    fn parameters(&mut self, parameters: &[(Name, &Pattern)], body: TermId) -> Encoded {
        let (depth, variables) = (self.depth, self.levels.len());
        self.depth += parameters.len() as u32;
        let mut tests = Vec::new();
        for (level, (_, pattern)) in (depth..).zip(parameters) {
            match pattern {
                Pattern::Wildcard => {}
                Pattern::Bind(_) => self.levels.push(level),
                _ => tests.push(self.test(pattern, level)),
            }
        }
        let body = self.term(body);
        self.levels.truncate(variables);
        self.depth = depth;
        let body = tests.into_iter().rev().fold(body?, |body, (test, names)| {
            application(test, [abstraction(&names, body), self.named("no_match")])
        });
        Ok(parameters.iter().rev().fold(body, |body, (name, _)| Term::lambda(name.clone(), body)))
    }

    /// The arms of a `match` on the variable at `subject`. Each later arm is under one more thunk.
    fn arms(&mut self, subject: u32, arms: &[(Pattern, TermId)]) -> Encoded {
        let (depth, variables) = (self.depth, self.levels.len());
        let mut tries = Vec::new();
        for (level, (pattern, body)) in (depth..).zip(arms) {
            self.depth = level;
            let (test, names) = self.test(pattern, subject);
            let body = self.term(*body);
            self.levels.truncate(variables);
            tries.push(Term::apply(test, abstraction(&names, body?)));
        }
        self.depth = depth;
        let last = Term::apply(self.named("no_match"), self.named("I"));
        Ok(tries
            .into_iter()
            .rev()
            .fold(last, |rest, arm| Term::apply(arm, abstraction(&["_"], rest))))
    }

    /// `match subject`, and the binders of what follows it, which this goes under.
    fn test(&mut self, pattern: &Pattern, subject: u32) -> (Term, Vec<String>) {
        let constant = self.encoding.scope.declare("match", Constant::Match(pattern.clone()));
        let test = Term::apply(constant, self.variable(subject));
        let mut names = Vec::new();
        let mut unseen = Vec::from([pattern]);
        while let Some(pattern) = unseen.pop() {
            match pattern {
                Pattern::Bind(_) => names.push(self.binder(pattern)),
                Pattern::List(items, rest) => {
                    unseen.extend(items.iter().chain(rest.as_deref()).rev())
                }
                Pattern::Record(fields) => unseen.extend(fields.iter().rev().map(|field| &field.2)),
                Pattern::Typed(inner, _) => unseen.push(inner),
                Pattern::Wildcard | Pattern::Equal(_) => {}
            }
        }
        self.levels.extend((self.depth..).take(names.len()));
        names.extend(names.is_empty().then(|| "_".into()));
        self.depth += names.len() as u32;
        (test, names)
    }

    /// A λ, whose body is given the binder's level.
    fn under(&mut self, binder: Name, body: impl FnOnce(&mut Self, u32) -> Encoded) -> Encoded {
        let level = self.depth;
        self.depth += 1;
        let body = body(self, level);
        self.depth = level;
        Ok(Term::lambda(binder, body?))
    }

    fn thunk(&mut self, body: TermId) -> Encoded {
        self.under("_".into(), |it, _| it.term(body))
    }

    fn terms(&mut self, ids: &[TermId]) -> Result<Vec<Term>, Diagnostic> {
        ids.iter().map(|id| self.term(*id)).collect()
    }

    fn variable(&self, level: u32) -> Term {
        Term::bound(self.depth - 1 - level)
    }

    fn binder(&self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Bind(symbol) => plain(&self.program[*symbol]),
            Pattern::Wildcard => "_".into(),
            _ => "v".into(),
        }
    }

    fn landmark(&mut self, id: TermId, binder: &str) -> Name {
        let binder = Name::from(binder);
        self.encoding.landmarks.insert(id);
        self.encoding.binders.insert(binder.as_ptr().addr(), binder.clone());
        binder
    }

    fn named(&self, name: &str) -> Term {
        self.encoding.scope.named(name)
    }

    fn call(&self, name: &str, arguments: impl IntoIterator<Item = Term>) -> Term {
        application(self.named(name), arguments)
    }

    fn oracle(&mut self, action: ActionId) -> Term {
        let name = &self.program[action].name;
        // A classifier is a copy of its agent, and has the same name.
        let key = format!("oracle {name}");
        self.encoding.scope.share(key, |scope| scope.declare(name, Constant::Oracle(action)))
    }

    fn library(&mut self, builtin: Builtin) -> Term {
        let name = match builtin {
            Builtin::Add => return self.named("plus"),
            Builtin::Subtract => return self.named("minus"),
            Builtin::Equal => return self.named("equal"),
            Builtin::Not | Builtin::Append | Builtin::Map => return self.named(&word(builtin)),
            _ => word(builtin),
        };
        let key = format!("library {name}");
        self.encoding.scope.share(key, |scope| scope.declare(&name, Constant::Library(builtin)))
    }

    fn template(&self, parts: Vec<Term>) -> Term {
        match &parts[..] {
            [only] => self.call("text", [only.clone()]),
            _ => parts
                .into_iter()
                .reduce(|text, part| self.call("concat", [text, part]))
                .unwrap_or(reflect(&"".into())),
        }
    }

    /// A call's arguments as one.
    fn pack(&mut self, mut arguments: Vec<Term>) -> Term {
        if arguments.len() == 1 { arguments.remove(0) } else { self.tuple(arguments) }
    }

    /// A Church tuple, of items that are evaluated first.
    fn tuple(&mut self, items: Vec<Term>) -> Term {
        let size = items.len() as u32;
        let maker = match size {
            0 => reflect(&Value::from_iter([])),
            2 => self.named("pair"),
            _ => self.encoding.scope.share(format!("tuple {size}"), |scope| {
                let names = (1..=size).map(|at| format!("a{at}")).chain(["s".into()]);
                let body = application(Term::bound(0), (1..=size).rev().map(Term::bound));
                scope.define(&format!("tuple{size}"), abstraction(&names.collect::<Vec<_>>(), body))
            }),
        };
        application(maker, items)
    }

    fn refuse(&self, id: TermId, message: &str) -> Diagnostic {
        Diagnostic::error("E510", self.program.span(id), message)
    }
}

/// A library function's name, or a word for an operator: `<=` is `less_or_equal`.
fn word(builtin: Builtin) -> String {
    let mut word = String::new();
    for c in format!("{builtin:?}").chars() {
        word.extend((c.is_ascii_uppercase() && !word.is_empty()).then_some('_'));
        word.push(c.to_ascii_lowercase());
    }
    word
}
