//! Definitions.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::{Parse, Parser, Reported};
use crate::diagnostic::nearest;
use crate::syntax::ast::{
    Expr, ExprKind, Flow, HandlerArm, Item, ItemKind, Module, Name, Setting, SpecExpr, ToolClass,
};
use crate::syntax::token::{ITEM_WORDS, Kind, is_newline};
use crate::value::Text;

impl Parser<'_> {
    pub(super) fn module(&mut self) -> Module {
        let mut items = Vec::new();
        while self.peek() != Kind::End {
            if self.at_item_word() {
                items.extend(self.item());
                continue;
            }
            self.not_an_item(false);
            // The name after a misspelt keyword was meant to be defined.
            let defines = self.peek() == Kind::Name && self.starts_line();
            if defines && self.token(1).kind != Kind::Equals {
                self.bump();
            }
            if defines && self.peek() == Kind::Name && !self.at_item() {
                let name = self.take_name();
                items.push(Item { span: name.span, name, doc: None, kind: ItemKind::Broken });
            }
            self.skip_to_item();
        }
        Module { items }
    }

    fn at_item_word(&self) -> bool {
        ITEM_WORDS.contains(&self.word(0))
    }

    fn not_an_item(&mut self, after_body: bool) -> Reported {
        let word = self.word(0);
        let hint = match (self.peek(), nearest(word, ITEM_WORDS)) {
            (Kind::In, _) => "a top-level `let` takes no `in`; start with `let main = …`".into(),
            (Kind::Semicolon | Kind::Comma, _) => "definitions need nothing between them".into(),
            (kind, _) if kind.closes() => "nothing is open here; remove it".into(),
            (Kind::Equals, _) => "compare with `==`".into(),
            (Kind::FatArrow | Kind::Arrow, _) => "a function is written `\\x. body`".into(),
            (Kind::Name, _) if matches!(word, "fn" | "def" | "function" | "func") => {
                "a function is written `flow name(x: Str) = …`".into()
            }
            (Kind::Name, Some(keyword)) if self.starts_line() => {
                format!("did you mean `{keyword}`?")
            }
            _ if !self.starts_line() => "join stages with `>>`, and call with `f(x)`".into(),
            _ if after_body => "put `;` between the steps of a body".into(),
            _ => "a definition starts with a word such as `agent`, `tool`, `let` or `flow`".into(),
        };
        let what = if after_body { "an operator or the next definition" } else { "a definition" };
        self.expected_with(what, &hint)
    }

    fn item(&mut self) -> Option<Item> {
        let doc = self.doc();
        let keyword = self.word(0);
        let start = self.bump();
        let Ok(name) = self.name("a name") else {
            self.skip_to_item();
            return None;
        };
        let errors = self.errors;
        let kind = self.item_kind(keyword);
        if kind.is_err() {
            self.skip_to_item();
        }
        let kind = match kind {
            Ok(kind @ (ItemKind::Let { .. } | ItemKind::Flow(_))) => kind,
            Ok(kind) if self.errors == errors => kind,
            _ => ItemKind::Broken,
        };
        Some(Item { name, doc, kind, span: self.since(start) })
    }

    /// The `///` lines directly above the next token.
    fn doc(&self) -> Option<Text> {
        let mut below = self.here().start as usize;
        let above = self.comments.partition_point(|comment| comment.end <= below);
        let mut lines = Vec::new();
        for comment in self.comments[..above].iter().rev() {
            if comment.start < self.taken as usize {
                break;
            }
            let gap = self.text[comment.end..below].trim_end_matches([' ', '\t']);
            let before = &self.text[self.taken as usize..comment.start];
            let own_line = self.at == 0 || before.bytes().rev().any(is_newline);
            let line = self.text[comment.clone()].strip_prefix("///");
            let adjacent = own_line && matches!(gap, "\n" | "\r\n" | "\r");
            let Some(line) = line.filter(|line| adjacent && !line.starts_with('/')) else { break };
            lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end());
            below = comment.start;
        }
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join("\n").into())
    }

    fn item_kind(&mut self, keyword: &str) -> Parse<ItemKind> {
        let errors = self.errors;
        Ok(match keyword {
            "type" => {
                self.expect_with(Kind::Equals, "`=`", "write `type Name = { field: Str }`")?;
                ItemKind::Type(self.ty()?)
            }
            "effect" => {
                let parent = self.eat_word("extends").then(|| self.name("an effect's name"));
                ItemKind::Effect { parent: parent.transpose()? }
            }
            "tool" => self.tool()?,
            "agent" | "memory" => {
                let ty = self.after(Kind::Colon, Self::ty)?;
                let settings = match self.peek() {
                    Kind::OpenBrace => self.settings()?,
                    Kind::Equals | Kind::OpenParen => {
                        let hint = format!("write `{keyword} name {{ setting: value }}`");
                        return Err(self.expected_with("`{`", &hint));
                    }
                    _ => Vec::new(),
                };
                match keyword {
                    "agent" => ItemKind::Agent { ty, settings },
                    _ => ItemKind::Memory { ty, settings },
                }
            }
            "secret" if self.peek() == Kind::Equals => {
                let hint = "write `secret name`; the host supplies the value";
                return Err(self.fail("E001", "a secret has no value in the program", hint));
            }
            "secret" => ItemKind::Secret,
            "spec" => {
                self.expect_with(Kind::Equals, "`=`", "write `spec Name = deny(send)`")?;
                ItemKind::Spec(self.spec()?)
            }
            "handler" => ItemKind::Handler(self.handler_arms()?),
            "flow" => ItemKind::Flow(Box::new(self.flow()?)),
            _ => {
                let ty = self.after(Kind::Colon, Self::ty)?;
                let hint = match self.peek() {
                    Kind::OpenParen => "a definition with parameters starts with `flow`",
                    _ => "write `let name = value`",
                };
                self.expect_with(Kind::Equals, "`=`", hint)?;
                ItemKind::Let { ty, value: self.body(errors)? }
            }
        })
    }

    /// The body of a `let` or a `flow`. If it alone is broken, the signature is still of use.
    fn body(&mut self, errors_before_signature: usize) -> Parse<Expr> {
        let (start, errors) = (self.here(), self.errors);
        let body = self.expr();
        if body.is_ok() && !self.at_item() && !self.at_item_word() {
            // What follows is most likely the rest of this body, short of an operator.
            if !(self.starts_line()
                && self.peek() == Kind::Name
                && self.token(1).kind == Kind::Name)
            {
                self.not_an_item(true);
                self.skip_to_item();
            }
        }
        match body {
            _ if errors != errors_before_signature => Err(Reported),
            Ok(body) if self.errors == errors => Ok(body),
            _ => {
                self.skip_to_item();
                Ok(Expr { kind: ExprKind::Broken, span: self.since(start) })
            }
        }
    }

    fn tool(&mut self) -> Parse<ItemKind> {
        self.expect_with(Kind::Colon, "`:`", "write `tool name: Input -> Output`")?;
        let ty = self.ty()?;
        let mut class = self.tool_class();
        let mut tags = Vec::new();
        if self.eat(Kind::In) {
            tags.push(self.name("an effect's name")?);
            while self.eat(Kind::Comma) {
                tags.push(self.name("an effect's name")?);
            }
        }
        class = class.or_else(|| self.tool_class());
        if self.peek() == Kind::Name && !self.starts_line() && !self.at_item_word() {
            let hint = "a tool takes one of the two, or neither if a call must not be repeated";
            return Err(self.expected_with("`readonly` or `idempotent`", hint));
        }
        Ok(ItemKind::Tool { ty, tags, class: class.unwrap_or_default() })
    }

    fn tool_class(&mut self) -> Option<ToolClass> {
        let readonly = self.eat_word("readonly").then_some(ToolClass::Readonly);
        readonly.or_else(|| self.eat_word("idempotent").then_some(ToolClass::Idempotent))
    }

    fn flow(&mut self) -> Parse<Flow> {
        let errors = self.errors;
        let generics = self.after(Kind::LESS, Self::generics)?.unwrap_or_default();
        let params = self.list_in(Kind::OpenParen, "`(` and the parameters", Self::param)?;
        let output = self.after(Kind::Arrow, Self::ty)?;
        let effects = self.effect_row()?;
        let spec = self.after(Kind::Tilde, Self::spec)?;
        let limited = self.token(1).kind == Kind::OpenParen && self.eat_word("limit");
        let limit = if limited { self.settings()? } else { Vec::new() };
        let hint = match self.peek() {
            Kind::OpenBrace => "the body follows `=`, with no braces",
            Kind::Colon => "the result's type follows `->`",
            _ => "the order is `flow f(x: T) -> U ![effects] ~ Spec limit(…) = body`",
        };
        self.expect_with(Kind::Equals, "`=`", hint)?;
        Ok(Flow { generics, params, output, effects, spec, limit, body: self.body(errors)? })
    }

    fn generics(&mut self) -> Parse<Vec<(Name, Option<SpecExpr>)>> {
        let mut generics = Vec::new();
        loop {
            generics.push((self.name("a type parameter")?, self.after(Kind::Tilde, Self::spec)?));
            if !self.eat(Kind::Comma) || self.peek() == Kind::GREATER {
                return self.close_angle().map(|()| generics);
            }
        }
    }

    fn settings(&mut self) -> Parse<Vec<Setting>> {
        let settings = self.list(|parser| {
            let name = parser.key()?;
            parser.expect_with(Kind::Colon, "`:`", "a setting is written `name: value`")?;
            Ok(Setting { name, value: parser.expr()? })
        })?;
        self.distinct(settings.iter().map(|setting| &setting.name));
        Ok(settings)
    }

    pub(super) fn handler_arms(&mut self) -> Parse<Vec<HandlerArm>> {
        const FORM: &str = "an arm is written `action(x) => resume value`";
        self.list_in(Kind::OpenBrace, "`{` and the handler's arms", |parser| {
            let action = parser.action_name()?;
            if parser.peek() != Kind::OpenParen {
                return Err(parser.expected_with("`(`", FORM));
            }
            let params = parser.list(Self::typed_pattern)?;
            parser.expect_with(Kind::FatArrow, "`=>`", FORM)?;
            Ok(HandlerArm { action, params, body: parser.expr()? })
        })
    }
}
