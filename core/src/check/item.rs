//! Top-level definitions, and `main`.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::names::{DefinitionKind, TypeDefinition};
use super::{Checker, Spec, Typed, annotation, generic};
use crate::behaviour::Behaviour;
use crate::diagnostic::Diagnostic;
use crate::program::{
    Action, ActionId, ActionKind, Global, GlobalId, MemoryId, Region, Tag, TagId, Term, Tool,
};
use crate::source::Span;
use crate::syntax::ast::{Item, ItemKind, Name, Setting, ToolClass, TypeExpr};
use crate::types::{Field, Note, Type};
use crate::value::{TermId, Text, Value};

/// The most nodes, as a tree, of a type that is sent as a schema or sampled.
const MAX_EXCHANGED: u32 = 100_000;

impl Checker<'_> {
    pub(super) fn item(&mut self, item: &Item) {
        let name = &item.name;
        let first = self.program.terms.len();
        let kind = match &item.kind {
            ItemKind::Type(written) => {
                let ty = self.annotation(written).noted(Note::Alias(name.text.clone()));
                return self.define_type(name, Spec { shapes: [ty].into(), clauses: Vec::new() });
            }
            ItemKind::Spec(written) => {
                let mut spec = self.spec(written);
                if let [only] = &mut spec.shapes[..] {
                    *only = only.noted(Note::Alias(name.text.clone()));
                }
                return self.define_type(name, spec);
            }
            ItemKind::Effect { parent } => return self.effect(name, parent.as_ref()),
            ItemKind::Tool { ty, tags, class } => {
                let action = self.tool(item, ty, tags, *class);
                self.define_action(name, action)
            }
            ItemKind::Agent { ty, settings } => {
                let action = self.agent(item, ty.as_ref(), settings);
                self.define_action(name, action)
            }
            ItemKind::Memory { ty, settings } => {
                DefinitionKind::Memory(self.memory(name, ty.as_ref(), settings))
            }
            ItemKind::Secret => {
                self.program.secrets.push(name.text.clone());
                let handle = self.literal(&Value::Secret(name.text.clone()), name.span);
                self.define_value(name, Typed { known: None, ..handle }, first)
            }
            ItemKind::Handler(arms) => {
                let judgements = self.judgements.len();
                let handler = self.handler(arms, name.span);
                self.judgements.truncate(judgements);
                // Its arms are closed, so each `handle` that names it can share their terms.
                let body = self.add(Term::Const(Value::Unit), name.span);
                let whole =
                    self.add(Term::Handle { body, arms: handler.arms.clone().into() }, name.span);
                self.index(whole, first);
                self.discard_terms(body.0 as usize);
                DefinitionKind::Handler(Rc::new(handler))
            }
            ItemKind::Let { ty, value } => {
                let judgements = self.judgements.len();
                let value = self.bound_value(&name.text, ty.as_ref(), value);
                self.conclude(&Typed { rule: "T-Def", ..value.clone() }, name.span, judgements);
                self.define_value(name, value, first)
            }
            ItemKind::Flow(flow) => {
                let value = self.flow(name, flow, item.span);
                self.define_value(name, value, first)
            }
            ItemKind::Broken if self.values.contains_key(&name.text) => return,
            ItemKind::Broken => DefinitionKind::Broken,
        };
        self.define(name, kind);
    }

    fn global(&mut self, name: &Name, term: TermId) -> GlobalId {
        self.operands.push(self.is_operand(term));
        self.program.globals.push(Global { name: name.text.clone(), term });
        GlobalId(self.program.globals.len() as u32 - 1)
    }

    fn define_value(&mut self, name: &Name, value: Typed, first: usize) -> DefinitionKind {
        self.index(value.term, first);
        DefinitionKind::Value(self.global(name, value.term), value)
    }

    fn define_action(&mut self, name: &Name, action: ActionId) -> DefinitionKind {
        let term = self.program.agent(action);
        if self.mode.mentions || self.mode.derivations {
            let typed = self.action(action, term, name.span);
            self.mention(name.span, &typed.ty, Some(name.span));
            self.conclude(&typed, name.span, self.judgements.len());
        }
        // A `Lam` has no definition, but arms and patterns know it by its name.
        let first = self.actions[&name.text];
        if first != action
            && first > super::primitive::TRUST
            && !self.values.contains_key(&name.text)
        {
            self.duplicate(name, "defined", self.program[first].span);
        }
        DefinitionKind::Action(self.global(name, term), action)
    }

    pub(super) fn declare_action(&mut self, action: Action) -> ActionId {
        let id = ActionId(self.program.actions.len() as u32);
        self.actions.entry(action.name.clone()).or_insert(id);
        self.program.actions.push(action);
        id
    }

    fn define_type(&mut self, name: &Name, spec: Spec) {
        if let Some(first) = self.types.get(&name.text) {
            return self.duplicate(name, "defined", first.span);
        }
        if annotation::built_in(&name.text).is_some() {
            return self.reserved(name);
        }
        self.mention(name.span, spec.shapes.first().unwrap_or(&Type::Unit), Some(name.span));
        self.types.insert(name.text.clone(), TypeDefinition { span: name.span, spec });
    }

    fn effect(&mut self, name: &Name, parent: Option<&Name>) {
        let parent = parent.and_then(|parent| self.tag(parent));
        match self.tags.get(&name.text) {
            Some(&(_, Some(first))) => self.duplicate(name, "defined", first),
            Some(_) => self.reserved(name),
            None => {
                let id = TagId(self.program.tags.len() as u32);
                self.program.tags.push(Tag { name: name.text.clone(), parent });
                self.tags.insert(name.text.clone(), (id, Some(name.span)));
            }
        }
    }

    fn tag(&mut self, name: &Name) -> Option<TagId> {
        let tag = self.tags.get(&name.text).map(|entry| entry.0);
        if tag.is_none() && !matches!(self.definition(&name.text), Some(DefinitionKind::Broken)) {
            let near = self.suggest(&name.text, self.tags.keys().map(Text::as_str));
            let hint = near.unwrap_or_else(|| format!("declare it with `effect {}`", name.text));
            self.unknown("E101", &name.text, name.span, "effect", Some(hint));
        }
        // Else a spec that allows only models or memory would let a tool through.
        if matches!(tag, Some(TagId::LLM | TagId::STATE)) {
            let message = format!("`{}` is not an effect of tools", name.text);
            self.error("E140", name.span, message, "declare one, as in `effect Storage`");
        }
        tag
    }

    /// The input and the result of a tool or an agent.
    pub(super) fn action_type(&mut self, written: &TypeExpr, what: &str) -> (Type, Type) {
        let ty = self.annotation(written);
        let Some(function) = ty.as_function() else {
            if !ty.is_broken() {
                let message = format!("{what} needs a function type, but this is `{ty}`");
                self.error(
                    "E112",
                    written.span,
                    message,
                    format!("give its input too, as in `Str -> {ty}`"),
                );
            }
            return (Type::Broken, Type::Broken);
        };
        if function.row.is_some() {
            let message = format!("{what} is an action itself, so its type declares no effects");
            self.error(
                "E140",
                written.span,
                message,
                "a tool is tagged with `in`, as in `tool send: Str -> Unit in Email`",
            );
        }
        let result = ["the result of ", what].concat();
        let output = self.data(function.output.clone(), written.span, &result);
        self.incoming(&output, written.span, &result);
        self.exchangeable(&ty, written.span);
        (function.params.first().cloned().unwrap_or(Type::Broken), output)
    }

    /// Refuses a type so large, written out, that checking a value against it might never end.
    pub(super) fn exchangeable(&mut self, ty: &Type, span: Span) {
        if ty.size() > MAX_EXCHANGED {
            let message = format!(
                "this type has more than {MAX_EXCHANGED} parts once its names are written out"
            );
            self.error("E119", span, message, "use lists for what repeats");
        }
    }

    fn tool(&mut self, item: &Item, ty: &TypeExpr, tags: &[Name], class: ToolClass) -> ActionId {
        let (input, output) = self.action_type(ty, "a tool");
        self.distinct(tags, "listed");
        let resources: Vec<TagId> = tags.iter().filter_map(|name| self.tag(name)).collect();
        let parent = |tag: &TagId| self.program[*tag].parent;
        let ancestors =
            resources.iter().flat_map(|tag| core::iter::successors(parent(tag), parent));
        let mut seen = hashbrown::HashSet::new();
        let all = resources.iter().copied().chain(ancestors).chain([TagId::IO]);
        let tags = all.filter(|tag| seen.insert(*tag)).collect();
        let kind = ActionKind::Tool(Tool { class, description: item.doc.clone(), resources });
        let (name, span) = (item.name.text.clone(), item.name.span);
        self.declare_action(Action { name, kind, tags, input, output, span })
    }

    fn memory(&mut self, name: &Name, ty: Option<&TypeExpr>, settings: &[Setting]) -> MemoryId {
        let keyed = ty.map(|written| {
            let ty = self.data_type(written, "what a memory holds");
            self.incoming(&ty, written.span, "a memory");
            self.exchangeable(&ty, written.span);
            ty
        });
        let (mut size, mut ttl, findings) = (None, None, self.diagnostics.len());
        for Setting { name, value } in settings {
            match name.text.as_str() {
                "size" => {
                    size = Some(self.count(value, "`size`", 1));
                    if size == Some(1) && keyed.is_none() && !self.failed_since(findings) {
                        let message = "a history of one message keeps nothing";
                        let hint = "an exchange is two messages, and they are dropped together";
                        self.report(Diagnostic::warning("W106", value.span, message).hint(hint));
                    }
                }
                "ttl" => ttl = self.amount(value, "`ttl`", false),
                _ => self.unknown_setting(name, "a memory", &["size", "ttl"]),
            }
        }
        let record = |fields: [(&str, &Type); 2]| {
            Type::record(fields.map(|(name, ty)| Field::required(name, ty.clone())), true)
        };
        let (reader, writer) = match &keyed {
            Some(ty) => (
                ("get", record([("key", &Type::Str), ("default", ty)]), ty.clone()),
                ("set", record([("key", &Type::Str), ("value", ty)]), Type::Unit),
            ),
            None => {
                let role = Type::union(["user", "assistant"].map(|role| Type::Label(role.into())));
                let message = record([("role", &role), ("content", &Type::Str)]);
                (
                    ("read", Type::Unit, Type::list(message)),
                    ("append", record([("input", &Type::Any), ("output", &Type::Any)]), Type::Unit),
                )
            }
        };
        let id = MemoryId(self.program.regions.len() as u32);
        let mut declare = |(method, input, output), kind| {
            let (tags, span) = ([TagId::STATE].into(), name.span);
            let name = format!("{}.{method}", name.text).into();
            self.declare_action(Action { name, kind, tags, input, output, span })
        };
        let (read, write) =
            (declare(reader, ActionKind::Read(id)), declare(writer, ActionKind::Write(id)));
        self.program.regions.push(Region {
            name: name.text.clone(),
            keyed,
            size,
            ttl,
            read,
            write,
        });
        id
    }

    /// Finds `main`, and gives its type and the behaviour of a whole run.
    pub(super) fn entry(&mut self) -> Option<(Type, Behaviour)> {
        let Some(definition) = self.values.get("main").cloned() else {
            if !self.mode.damaged {
                let hint = "add `let main = …` or `flow main(input: Str) = …`";
                self.error("E103", Span::default(), "the program has no `main`", hint);
            }
            return None;
        };
        let span = definition.span;
        let main = match definition.kind {
            DefinitionKind::Value(_, value) => value,
            DefinitionKind::Action(global, action) => {
                self.action(action, self.program[global].term, span)
            }
            DefinitionKind::Broken => return None,
            DefinitionKind::Memory(_) | DefinitionKind::Handler(_) => {
                self.error("E104", span, "`main` cannot be run", "make it a `let` or a `flow`");
                return None;
            }
        };
        self.program.main = main.term;
        let function = main.ty.as_function().map(generic::at_bounds);
        let output = function.as_ref().map_or(&main.ty, |function| &function.output).clone();
        let params = function.as_ref().map(|function| function.params.to_vec());
        let input = Type::tuple(params.iter().flatten().cloned());
        if (input.is_function() || output.is_function()) && !main.ty.is_broken() {
            let message = format!("`main` must take and give data, but it is `{}`", main.ty);
            self.error(
                "E104",
                span,
                message,
                "give it the input itself, and call the function in its body",
            );
        }
        self.incoming(&input, span, "the input of `main`");
        self.exchangeable(&input, span);
        self.unhidden(&output, span, "the result of `main`");
        (self.program.input, self.program.output) = (params, output);
        let does = self
            .behaviours
            .seq([main.does].into_iter().chain(function.as_ref().map(|it| it.behaviour)));
        Some((function.map_or(main.ty, Type::function), does))
    }
}
