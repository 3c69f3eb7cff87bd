//! A big-step evaluator over the syntax tree, for the machine to agree with. It shares only the
//! parser and the library with the product, runs branches in order, and knows no specs or limits.

mod actions;

use std::collections::HashMap;
use std::rc::Rc;

use redexa_core::library::Builtin;
use redexa_core::syntax::ast::*;
use redexa_core::value::{Text, Value};

use crate::host::Host;

/// An action, its argument, and whether an arm answered it.
pub type Requested = (Text, Value, bool);

/// The result of `main` or the kind of its error, and the requests on the way.
pub fn evaluate(
    module: &Module,
    input: Value,
    host: Host,
) -> (Result<Value, Text>, Vec<Requested>) {
    let mut it = Evaluator {
        module,
        host,
        calls: 0,
        handlers: Vec::new(),
        handles: 0,
        defined: HashMap::new(),
        prefs: HashMap::new(),
        trace: Vec::new(),
    };
    let result = match it.global("main").and_then(|main| it.apply(&main, vec![Val::Data(input)])) {
        Ok(result) => Ok(result.data()),
        Err(Exit::Error { kind, .. }) => Err(kind),
        Err(_) => panic!("an arm outlived its handler"),
    };
    (result, it.trace)
}

#[derive(Clone)]
enum Val<'a> {
    Data(Value),
    Lambda(&'a [Param], &'a Expr, Env<'a>),
    /// An action, a library function or a construct, with the operands that it has been given.
    Named(&'a str, Rc<[Val<'a>]>),
}

type Env<'a> = Vec<(&'a str, Val<'a>)>;

#[derive(Clone)]
enum Exit<'a> {
    /// An error. One from an arm passes everything inside the `handle` numbered `beyond`.
    Error {
        kind: Text,
        beyond: Option<u32>,
    },
    Resume(Val<'a>),
    /// The `handle` that it ends, which is known once it leaves its arm.
    Finish(Option<u32>, Val<'a>),
}

type Evaluated<'a> = Result<Val<'a>, Exit<'a>>;

struct Evaluator<'a> {
    module: &'a Module,
    host: Host,
    calls: usize,
    handlers: Vec<(u32, &'a [HandlerArm], Env<'a>)>,
    handles: u32,
    defined: HashMap<&'a str, Evaluated<'a>>,
    prefs: HashMap<Text, Value>,
    trace: Vec<Requested>,
}

impl<'a> Evaluator<'a> {
    fn eval(&mut self, expr: &'a Expr, env: &Env<'a>) -> Evaluated<'a> {
        Ok(Val::Data(match &expr.kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Name(name) => {
                let local = env.iter().rfind(|(bound, _)| name == bound);
                return local.map_or_else(|| self.global(name), |(_, value)| Ok(value.clone()));
            }
            ExprKind::Template(pieces) => {
                let mut text = Text::new();
                for piece in pieces {
                    text.push_str(&match piece {
                        Piece::Text(plain) => plain.clone(),
                        Piece::Hole(hole) => self.data(hole, env)?.to_text(),
                    });
                }
                text.into()
            }
            ExprKind::Record(members) => {
                let mut fields = Vec::new();
                for member in members {
                    match member {
                        Member::Field(name, it) => {
                            fields.push((name.text.clone(), self.data(it, env)?))
                        }
                        Member::Spread(it) => {
                            let Value::Record(record) = self.data(it, env)? else {
                                panic!("no record")
                            };
                            fields
                                .extend(record.iter().map(|(name, it)| (name.clone(), it.clone())));
                        }
                    }
                }
                Value::Record(fields.into_iter().collect())
            }
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                items.iter().map(|item| self.data(item, env)).collect::<Result<_, _>>()?
            }
            ExprKind::Field(subject, name) => match self.eval(subject, env)? {
                Val::Data(record) => record.field(&name.text).cloned().unwrap_or_default(),
                _ => {
                    return Ok(named(
                        if name.text == "get" { "prefs.get" } else { "prefs.set" },
                        [],
                    ));
                }
            },
            ExprKind::Call(function, arguments) => return self.call(function, arguments, env),
            ExprKind::Lambda(params, body) => return Ok(Val::Lambda(params, body, env.clone())),
            ExprKind::Compose(stages) => return Ok(named(">>", self.all(stages, env)?)),
            ExprKind::Block(statements, result) => {
                let mut env = env.clone();
                for statement in statements {
                    match statement {
                        Statement::Do(it) => _ = self.eval(it, &env)?,
                        Statement::Let(param, it) => {
                            assert!(bind(&param.pattern, self.eval(it, &env)?, &mut env));
                        }
                    }
                }
                return self.eval(result, &env);
            }
            ExprKind::If(branches, otherwise) => {
                for (test, then) in branches {
                    if self.eval(test, env)?.truth() {
                        return self.eval(then, env);
                    }
                }
                return self.eval(otherwise, env);
            }
            ExprKind::Match(subject, arms) => {
                let (subject, mut env) = (self.eval(subject, env)?, env.clone());
                let arm = arms.iter().find(|(pattern, _)| bind(pattern, subject.clone(), &mut env));
                return self.eval(&arm.unwrap().1, &env);
            }
            ExprKind::Unary(operator, operand) => {
                let operator =
                    if *operator == UnaryOp::Not { Builtin::Not } else { Builtin::Negate };
                library(operator, &[self.data(operand, env)?])?
            }
            ExprKind::Binary(first, rest) => {
                let first = self.data(first, env)?;
                rest.iter()
                    .try_fold(first, |left, (op, right)| self.binary(*op, left, right, env))?
            }
            ExprKind::Handle(body, handler) => return self.handle(body, handler, env),
            ExprKind::Resume(value) => return Err(Exit::Resume(self.eval(value, env)?)),
            ExprKind::Finish(value) => return Err(Exit::Finish(None, self.eval(value, env)?)),
            ExprKind::Broken => panic!("a syntax error"),
        }))
    }

    fn data(&mut self, expr: &'a Expr, env: &Env<'a>) -> Result<Value, Exit<'a>> {
        self.eval(expr, env).map(Val::data)
    }

    fn all(&mut self, exprs: &'a [Expr], env: &Env<'a>) -> Result<Vec<Val<'a>>, Exit<'a>> {
        exprs.iter().map(|expr| self.eval(expr, env)).collect()
    }

    fn item(&self, name: &str) -> Option<&'a ItemKind> {
        self.module.items.iter().find(|item| item.name.text == name).map(|item| &item.kind)
    }

    fn global(&mut self, name: &'a str) -> Evaluated<'a> {
        Ok(match self.item(name) {
            Some(ItemKind::Flow(flow)) => Val::Lambda(&flow.params, &flow.body, Vec::new()),
            Some(ItemKind::Secret) => Val::Data(Value::Secret(name.into())),
            Some(ItemKind::Let { value, .. }) => {
                if !self.defined.contains_key(name) {
                    let value = self.eval(value, &Vec::new());
                    self.defined.insert(name, value);
                }
                self.defined[name].clone()?
            }
            _ => named(name, []),
        })
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: &'a Expr,
        env: &Env<'a>,
    ) -> Result<Value, Exit<'a>> {
        let builtin = match op {
            BinaryOp::And | BinaryOp::Or if left == (op == BinaryOp::Or).into() => return Ok(left),
            BinaryOp::And | BinaryOp::Or => return self.data(right, env),
            // The generator divides only an `Int` by an `Int`, or the result of `to_float`.
            BinaryOp::Divide if matches!(left, Value::Int(_)) => Builtin::Quotient,
            _ => *Builtin::ALL.iter().find(|it| format!("{it:?}") == format!("{op:?}")).unwrap(),
        };
        library(builtin, &[left, self.data(right, env)?])
    }

    fn call(&mut self, function: &'a Expr, arguments: &'a [Expr], env: &Env<'a>) -> Evaluated<'a> {
        let function = self.eval(function, env)?;
        let construct = match &function {
            Val::Named(name, operands) if operands.is_empty() => *name,
            _ => "",
        };
        let mut values = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            // A table of routes becomes a list of operands, each of which holds its label.
            if let ("Route", 1, ExprKind::Record(routes)) = (construct, index, &argument.kind) {
                for route in routes {
                    let Member::Field(label, route) = route else { panic!("a spread route") };
                    values.push(named(
                        "route",
                        [Val::Data(label.text.clone().into()), self.eval(route, env)?],
                    ));
                }
            } else {
                values.push(self.eval(argument, env)?);
            }
        }
        match construct {
            "If" | "Loop" | "Pair" | "Par" | "Map" | "Route" | "Guard" | "Memory" => {
                Ok(named(construct, values))
            }
            _ => self.apply(&function, values),
        }
    }

    fn apply(&mut self, function: &Val<'a>, arguments: Vec<Val<'a>>) -> Evaluated<'a> {
        match function {
            Val::Lambda(params, body, env) => {
                let mut env = env.clone();
                for (param, argument) in params.iter().zip(arguments) {
                    assert!(bind(&param.pattern, argument, &mut env));
                }
                self.eval(body, &env)
            }
            Val::Named(name, operands) if operands.is_empty() => self.primitive(name, arguments),
            Val::Named(name, operands) => {
                self.construct(name, operands, arguments[0].clone().data()).map(Val::Data)
            }
            Val::Data(_) => panic!("data is applied"),
        }
    }

    fn on(&mut self, function: &Val<'a>, argument: &Value) -> Result<Value, Exit<'a>> {
        self.apply(function, vec![Val::Data(argument.clone())]).map(Val::data)
    }

    fn construct(&mut self, name: &str, operands: &[Val<'a>], x: Value) -> Result<Value, Exit<'a>> {
        match (name, operands) {
            (">>", stages) => stages.iter().try_fold(x, |x, stage| self.on(stage, &x)),
            ("Pair" | "Par", branches) => branches.iter().map(|it| self.on(it, &x)).collect(),
            ("If", [test, then, otherwise]) => {
                let branch = if self.on(test, &x)? == true.into() { then } else { otherwise };
                self.on(branch, &x)
            }
            ("Map", [_, most]) if items(&x).len() as i64 > most.count() => {
                Err(error("too_many_items"))
            }
            ("Map", [body, _]) => items(&x).iter().map(|item| self.on(body, item)).collect(),
            ("Loop", [body, until, bound]) => {
                let mut x = x;
                for turn in 0..bound.count() {
                    let state = [x.clone(), turn.into()].map(Val::Data);
                    if self.apply(until, state.into())?.truth() {
                        break;
                    }
                    x = self.on(body, &x)?;
                }
                Ok(x)
            }
            ("Route", [classifier, routes @ ..]) => {
                let reply = self.on(classifier, &x)?.to_text().to_lowercase();
                let label =
                    Value::from(reply.trim_matches(|c: char| c.is_ascii() && !c.is_alphanumeric()));
                let route = routes.iter().find_map(|route| match route {
                    Val::Named("route", it) => (it[0].clone().data() == label).then(|| &it[1]),
                    default => Some(default),
                });
                self.on(route.ok_or_else(|| error("no_route"))?, &x)
            }
            ("Guard", [body, test, retries]) => {
                for _ in 0..=retries.count() {
                    match self.on(body, &x) {
                        Ok(result) if self.on(test, &result)? == true.into() => return Ok(result),
                        Ok(_) => {}
                        Err(Exit::Error { kind, beyond: None })
                            if kind == "guard_failed" || kind == "invalid_output" => {}
                        Err(exit) => return Err(exit),
                    }
                }
                Err(error("guard_failed"))
            }
            ("Memory", [body, _]) => {
                self.perform("chat.read", Value::Unit)?;
                let output = self.on(body, &x)?;
                self.perform(
                    "chat.append",
                    Value::record([("input", x), ("output", output.clone())]),
                )?;
                Ok(output)
            }
            _ => panic!("`{name}` is no construct"),
        }
    }

    fn primitive(&mut self, name: &'a str, arguments: Vec<Val<'a>>) -> Evaluated<'a> {
        let x = arguments[0].clone().data();
        let keyed =
            |field| Value::record([("key", x.clone()), (field, arguments[1].clone().data())]);
        Ok(Val::Data(match name {
            "Id" => x,
            "Fst" => items(&x)[0].clone(),
            "Snd" => items(&x)[1].clone(),
            "fail" => return Err(error("failed")),
            "map" => {
                items(&x).iter().map(|it| self.on(&arguments[1], it)).collect::<Result<_, _>>()?
            }
            "filter" => {
                let mut kept = Vec::new();
                for item in items(&x) {
                    kept.extend((self.on(&arguments[1], &item)? == true.into()).then_some(item));
                }
                kept.into_iter().collect()
            }
            "fold" => {
                let step = |sum, item| self.apply(&arguments[2], vec![sum, Val::Data(item)]);
                return items(&x).into_iter().try_fold(arguments[1].clone(), step);
            }
            "trust" => {
                let reason = arguments[1].clone().data();
                self.perform(name, Value::record([("value", x), ("reason", reason)]))?
            }
            "prefs.get" => self.perform(name, keyed("default"))?,
            "prefs.set" => self.perform(name, keyed("value"))?,
            _ => match Builtin::named(name) {
                Some(it) => library(it, &arguments.into_iter().map(Val::data).collect::<Vec<_>>())?,
                None => self.perform(name, x)?,
            },
        }))
    }
}

impl Val<'_> {
    fn data(self) -> Value {
        if let Val::Data(value) = self { value } else { panic!("a function is used as data") }
    }

    fn truth(self) -> bool {
        self.data() == true.into()
    }

    fn count(&self) -> i64 {
        self.clone().data().as_i64().unwrap()
    }
}

fn bind<'a>(pattern: &'a Pattern, value: Val<'a>, env: &mut Env<'a>) -> bool {
    let mut part = |pattern, value| bind(pattern, Val::Data(value), env);
    match &pattern.kind {
        PatternKind::Wildcard => true,
        PatternKind::Bind(name) => {
            env.push((name, value));
            true
        }
        PatternKind::Literal(literal) => *literal == value.data(),
        PatternKind::Tuple(parts) => {
            parts.iter().zip(items(&value.data())).all(|(p, v)| part(p, v))
        }
        PatternKind::List(parts, rest) => {
            let items = items(&value.data());
            (if rest.is_some() { items.len() >= parts.len() } else { items.len() == parts.len() })
                && rest
                    .iter()
                    .all(|rest| part(rest, items[parts.len()..].iter().cloned().collect()))
                && parts.iter().zip(items).all(|(pattern, item)| part(pattern, item))
        }
        PatternKind::Record(fields) => {
            let record = value.data();
            let field = |name: &Name| record.field(&name.text).cloned().unwrap_or_default();
            fields.iter().all(|(name, pattern)| part(pattern, field(name)))
        }
        PatternKind::Typed(inner, ty) => {
            let value = value.data();
            let TypeKind::Named(name) = &ty.kind else { panic!("only names of types are tested") };
            matches!((name.as_str(), &value), ("Str", Value::Str(_)) | ("Int", Value::Int(_)))
                && part(inner, value)
        }
    }
}

fn named<'a>(name: &'a str, operands: impl Into<Rc<[Val<'a>]>>) -> Val<'a> {
    Val::Named(name, operands.into())
}

fn items(list: &Value) -> Vec<Value> {
    list.as_list().unwrap().iter().cloned().collect()
}

fn library<'a>(builtin: Builtin, arguments: &[Value]) -> Result<Value, Exit<'a>> {
    builtin.apply(arguments).map_err(|fault| error(fault.kind))
}

fn error<'a>(kind: &str) -> Exit<'a> {
    Exit::Error { kind: kind.into(), beyond: None }
}
