//! Subsumption: whether what was found fits what is demanded, and how to say that it does not.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::trust::{SECRET_HINT, Taint, Trail};
use super::{Checker, Demand, Input, Typed, lattice, listed};
use crate::diagnostic::Diagnostic;
use crate::program::{Pattern, Term};
use crate::source::Span;
use crate::types::{Conflict, Function, Subtyping, Type};
use crate::value::{TermId, Text, Value};

/// A value that is offered to a demand.
#[derive(Clone, Copy)]
struct Offer<'a> {
    ty: &'a Type,
    trusted: bool,
    trail: Trail,
    /// The stage that gives it.
    from: Option<&'a (Text, Span)>,
    /// Whether it is the expression at the place of the error, and not that expression's input.
    here: bool,
}

impl Checker<'_> {
    /// Holds an expression to a demand. It keeps its own type if that fits.
    pub(super) fn fit(&mut self, mut found: Typed, demand: &Demand, span: Span) -> Typed {
        let before = self.diagnostics.len();
        let fits = match (found.ty.as_function(), demand.ty.as_function()) {
            (Some(function), Some(wanted)) => {
                let function = self.instantiate(function, &wanted.params, span);
                // A function's results are as trusted as a value would be, unless arguments reach them.
                let trusted = found.taint.is_clean()
                    && (!function.passes || wanted.params.iter().all(Type::is_trusted));
                let output = match trusted && !function.output.is_function() {
                    true => function.output.noted(crate::types::Note::Clean),
                    false => function.output.clone(),
                };
                found.ty = Type::function(Function { output, ..function });
                self.hold_to_rows(&found.ty, demand.ty);
                self.offer_typed(&found, demand, span)
            }
            _ => self.offer_typed(&found, demand, span) && self.fit_constant(&found, demand, span),
        };
        if !fits {
            found.ty = Type::Broken;
        } else if self.diagnostics.len() > before {
            // Its want of trust has been reported, and is not reported again for what holds it.
            (found.ty, found.taint) = (with_behaviour(demand.ty, &found.ty), Taint::CLEAN);
        }
        found
    }

    /// Holds the input of a function at `span` to the demand of its parameter.
    pub(super) fn feed(&mut self, input: &Input, demand: &Demand, span: Span) -> bool {
        let Input { ty, trail, from } = input;
        let offer = Offer { ty, trusted: false, trail: *trail, from: from.as_ref(), here: false };
        self.offer(offer, demand, span)
    }

    fn offer_typed(&mut self, found: &Typed, demand: &Demand, span: Span) -> bool {
        let (trusted, trail) = (found.taint.is_clean(), found.taint.trail);
        self.offer(Offer { ty: &found.ty, trusted, trail, from: None, here: true }, demand, span)
    }

    fn offer(&mut self, offer: Offer, demand: &Demand, span: Span) -> bool {
        if self.subtyping.holds_for(offer.ty, demand.ty, offer.trusted) {
            self.subsume(offer.ty, demand.ty, span);
            return true;
        }
        if !offer.ty.is_broken() && !demand.ty.is_broken() {
            return self.refuse(offer, demand, span);
        }
        false
    }

    /// Reports an offer that does not fit. It stands all the same if only its trust is wanting.
    fn refuse(&mut self, offer: Offer, demand: &Demand, span: Span) -> bool {
        let Demand { ty: expected, by, callee } = demand;
        let subject = match offer.from {
            Some((stage, _)) => format!("`{stage}` gives"),
            None if offer.here => "this is".into(),
            None => "it is given".into(),
        };
        let mut lenient = Subtyping::ignoring_trust();
        if lenient.holds(offer.ty, expected) {
            let path = self.subtyping.conflict(offer.ty, expected, offer.trusted).path;
            let place = if path.is_empty() { path } else { format!(" in {}", part(&path)) };
            let message = format!("{by} `{expected}`, but {subject} untrusted text{place}");
            self.untrusted(span, message, offer.trail, *callee);
            return true;
        }
        let conflict = lenient.conflict(offer.ty, expected, true);
        let detail = detail(&conflict).map_or_else(String::new, |detail| format!(": {detail}"));
        let message = format!("{by} `{expected}`, but {subject} `{}`{detail}", offer.ty);
        let leaks = conflict.found.as_ref().is_some_and(Type::holds_secret)
            && !conflict.expected.as_ref().is_some_and(Type::holds_secret);
        let (code, hint) = match offer.from {
            _ if leaks => ("E302", SECRET_HINT.into()),
            Some(_) => {
                ("E111", self.remedy(&conflict, "put a function between them that converts it"))
            }
            None => {
                ("E110", self.remedy(&conflict, "change the value, or the type that is asked for"))
            }
        };
        let mut diagnostic = Diagnostic::error(code, span, message).hint(hint);
        if let Some((stage, at)) = offer.from {
            diagnostic = diagnostic.related(*at, format!("`{stage}` is here"));
        }
        self.report(diagnostic);
        false
    }

    fn remedy(&self, conflict: &Conflict, otherwise: &str) -> String {
        let name = conflict.path.rsplit('.').next().unwrap_or_default();
        let (found, expected) = match (&conflict.found, &conflict.expected) {
            (None, _) if conflict.uncertain => {
                return format!("declare `{name}?` in its type too, or build a new record");
            }
            (Some(_), _) if conflict.uncertain => {
                return format!("`match` on `{name}`, and give it a value when it is `()`");
            }
            (None, _) => {
                let others = conflict.others.iter().map(Text::as_str);
                return match crate::diagnostic::nearest(name, others) {
                    Some(near) => format!("it has `{near}`; should that be `{name}`?"),
                    None => format!("add the field `{name}`"),
                };
            }
            (Some(_), None) => return format!("leave out the field `{name}`"),
            (Some(found), Some(expected)) => (found, expected),
        };
        let choices = lattice::cases(expected);
        let labels: Vec<&str> = choices.iter().filter_map(label).collect();
        match (found.shape(), expected.shape()) {
            (Type::Function(found), Type::Function(expected)) => match &expected.params[..] {
                _ if !found.output.is_subtype(&expected.output) => {
                    format!("it must give `{}`", expected.output)
                }
                [only] => format!("it must take any `{only}`, as its one argument"),
                _ => otherwise.into(),
            },
            (Type::Function(_), _) => "call it with an argument to get its result".into(),
            (_, Type::Function(_)) => "write a function, such as `\\x. …`".into(),
            (Type::Label(found), _) if !labels.is_empty() => self
                .suggest(found, labels.iter().copied())
                .unwrap_or_else(|| format!("the labels are {}", listed(&labels))),
            (Type::Str, _) if !labels.is_empty() => {
                "give whatever produces it the label type, or `match` on the text".into()
            }
            _ if matches!(expected, Type::Parameter(_)) => {
                format!("the caller chooses `{expected}`, so only a value of that type will do")
            }
            (Type::Any, _) => format!("test its type with `match value {{ x: {expected} => … }}`"),
            (Type::Union(members), _) if members.iter().any(|it| it.is_subtype(expected)) => {
                "use `match` to deal with the other cases".into()
            }
            (Type::Float, Type::Int) => "round it with `to_int(…)`".into(),
            (Type::Str | Type::Label(_), Type::Bool) => {
                "compare it with something, or declare the agent that gives it `-> Bool`".into()
            }
            (_, Type::Bool) => "compare it with something, as in `x != 0`".into(),
            (Type::Label(_), Type::Int | Type::Float) => "write a number, without quotes".into(),
            (Type::Str, Type::Int) => "read it with `to_int(…)`".into(),
            (Type::Str, Type::Float) => "read it with `to_float(…)`".into(),
            (Type::Tuple(_), Type::Str) => {
                "pick one part with `Fst` or `Snd`, or join them with `\\(a, b). …`".into()
            }
            (Type::Record(_), Type::Str) => "pick a field, or write it out with `to_json`".into(),
            (Type::List(_), Type::Str) => "join the items with `join(list, \"\\n\")`".into(),
            (_, Type::Str) => "write it out with `to_text`".into(),
            _ => otherwise.into(),
        }
    }

    /// A constant is held to a schema's constraints now, and not only when the program runs.
    fn fit_constant(&mut self, found: &Typed, demand: &Demand, span: Span) -> bool {
        let Some(value) = found.known.as_ref().filter(|_| demand.ty.holds_schema()) else {
            return true;
        };
        let Err(mismatch) = demand.ty.conform(value.clone()) else { return true };
        let message = format!("{} `{}`, but this breaks its schema", demand.by, demand.ty);
        self.error("E110", span, message, mismatch.to_string());
        false
    }

    /// Holds a function, and any that it returns, to the effects that its written type allows.
    fn hold_to_rows(&mut self, found: &Type, written: &Type) {
        let (Some(found), Some(written)) = (found.as_function(), written.as_function()) else {
            return;
        };
        if let Some((row, _)) = written.row {
            let (patterns, span) = self.rows[row as usize].clone();
            self.behaviours.row(patterns, span, found.behaviour);
        }
        self.hold_to_rows(&found.output, &written.output);
    }

    /// Gives a value that fits a written type that very type. A function keeps its behaviour.
    pub(super) fn ascribe(&mut self, mut value: Typed, written: &Type, span: Span) -> Typed {
        value.ty = with_behaviour(written, &value.ty);
        if written.holds_schema() {
            self.exchangeable(written, span);
            value.term = self.enforce(value.term, written, span);
        }
        value
    }

    /// Checks a schema's constraints when the program runs, since subtyping ignores them.
    pub(super) fn enforce(&mut self, term: TermId, ty: &Type, span: Span) -> TermId {
        let symbol = self.symbol("value", span);
        let value = self.variable(symbol, span);
        if let Some(Function { params, output, .. }) = ty.as_function() {
            let input = self.symbol("input", span);
            let argument = self.variable(input, span);
            let arguments = params.iter().map(|ty| self.enforce(argument, ty, span)).collect();
            let call = self.add(Term::Call(value, arguments), span);
            let result = self.enforce(call, output, span);
            let body = self.add(Term::Lambda(Box::new([Pattern::Bind(input)]), result), span);
            return self.add(Term::Let { pattern: Pattern::Bind(symbol), value: term, body }, span);
        }
        let message = Value::from(format!("the value breaks the schema of `{ty}`").as_str());
        let message = self.add(Term::Const(message), span);
        let arms = [
            (Pattern::Typed(Box::new(Pattern::Bind(symbol)), ty.clone()), value),
            (Pattern::Wildcard, self.add(Term::Fail(message), span)),
        ];
        self.add(Term::Match(term, Box::new(arms)), span)
    }

    /// Refuses a function where only data can be.
    pub(super) fn data(&mut self, ty: Type, span: Span, place: &str) -> Type {
        if !ty.is_function() {
            return ty;
        }
        if !ty.is_broken() {
            let hint = "functions are not data: call it, or pass it to a flow or a construct";
            self.error("E116", span, format!("{place} cannot be a function"), hint);
        }
        Type::Broken
    }
}

fn with_behaviour(written: &Type, found: &Type) -> Type {
    match (written.as_function(), found.as_function()) {
        (Some(written), Some(found)) => Type::function(Function {
            output: with_behaviour(&written.output, &found.output),
            behaviour: found.behaviour,
            passes: found.passes,
            ..written.clone()
        }),
        _ => written.clone(),
    }
}

/// The text of a label type.
pub(super) fn label(ty: &Type) -> Option<&str> {
    if let Type::Label(label) = ty.shape() { Some(label) } else { None }
}

/// "field `a.b`", or "item `[0]`".
fn part(path: &str) -> String {
    match path.strip_prefix('.') {
        Some(field) => format!("field `{field}`"),
        None if path == "[]" => "an item".into(),
        None => format!("item `{path}`"),
    }
}

fn detail(conflict: &Conflict) -> Option<String> {
    let part = part(&conflict.path);
    Some(match (&conflict.found, &conflict.expected) {
        _ if conflict.path.is_empty() => return None,
        (None, _) if conflict.uncertain => format!("it may have a {part} of another type"),
        (Some(_), _) if conflict.uncertain => format!("{part} may be absent"),
        (None, _) => format!("{part} is missing"),
        (Some(_), None) => format!("{part} is not expected"),
        (Some(found), Some(expected)) => format!("{part} is `{found}`, not `{expected}`"),
    })
}
