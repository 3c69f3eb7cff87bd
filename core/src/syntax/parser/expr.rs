//! Expressions.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Parse, Parser};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, HandlerRef, Member, Statement, UnaryOp};
use crate::syntax::token::{Kind, Precedence};
use crate::value::Value;

impl Parser<'_> {
    /// An expression, with any `let … in` and `;` before its result.
    pub(super) fn expr(&mut self) -> Parse<Expr> {
        self.nested(Self::block)
    }

    fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    fn block(&mut self) -> Parse<Expr> {
        let start = self.here();
        let mut statements = Vec::new();
        loop {
            if self.peek() == Kind::Let {
                statements.push(self.binding()?);
                continue;
            }
            let expr = match statements.is_empty() {
                true => self.operators(Precedence::Open)?,
                false => self.operand(Precedence::Open)?,
            };
            if self.peek() != Kind::Semicolon {
                return Ok(match statements.is_empty() {
                    true => expr,
                    false => self.node(start, ExprKind::Block(statements, Box::new(expr))),
                });
            }
            if statements.is_empty() {
                self.wrap()?;
            }
            self.semicolon()?;
            statements.push(Statement::Do(expr));
        }
    }

    fn semicolon(&mut self) -> Parse<()> {
        let (at, taken) = (self.at, self.taken);
        self.bump();
        let ends = self.peek().closes() || self.peek() == Kind::Comma;
        if !ends && !self.at_next_item() {
            return Ok(());
        }
        (self.at, self.taken) = (at, taken);
        Err(self.fail("E013", "nothing follows this `;`", "`;` goes between steps; remove it"))
    }

    fn binding(&mut self) -> Parse<Statement> {
        if self.at_next_item() {
            return Err(self.expected("an expression"));
        }
        self.bump();
        let binder = self.param()?;
        self.expect_with(Kind::Equals, "`=`", "write `let name = value in …`")?;
        let value = self.expr()?;
        self.expect_with(Kind::In, "`in`", "inside a body, write `let name = value in …`")?;
        Ok(Statement::Let(binder, value))
    }

    fn operand(&mut self, above: Precedence) -> Parse<Expr> {
        self.nested(|parser| parser.operators(above))
    }

    fn infix(&self) -> Option<Precedence> {
        match self.peek() {
            Kind::Compose => Some(Precedence::Compose),
            Kind::Operator(op) => Some(op.precedence()),
            _ => None,
        }
    }

    /// An expression whose infix operators all bind tighter than `above`.
    fn operators(&mut self, above: Precedence) -> Parse<Expr> {
        let start = self.here();
        let mut left = self.postfix()?;
        while let Some(level) = self.infix().filter(|level| *level > above) {
            self.wrap()?;
            let kind = self.chain(left, level)?;
            left = self.node(start, kind);
        }
        Ok(left)
    }

    fn chain(&mut self, first: Expr, level: Precedence) -> Parse<ExprKind> {
        if level == Precedence::Compose {
            let mut stages = Vec::with_capacity(2);
            stages.push(first);
            while self.eat(Kind::Compose) {
                stages.push(self.operand(level)?);
            }
            return Ok(ExprKind::Compose(stages));
        }
        let mut rest = Vec::new();
        while let Kind::Operator(op) = self.peek()
            && op.precedence() == level
        {
            if level == Precedence::Comparison && !rest.is_empty() {
                return Err(self.chained_comparison(op));
            }
            self.bump();
            rest.push((op, self.operand(level)?));
        }
        Ok(ExprKind::Binary(Box::new(first), rest))
    }

    fn postfix(&mut self) -> Parse<Expr> {
        let start = self.here();
        let mut expr = self.primary()?;
        loop {
            let kind = match self.peek() {
                Kind::OpenParen => {
                    self.wrap()?;
                    ExprKind::Call(Box::new(expr), self.list(Self::expr)?)
                }
                Kind::Dot => {
                    self.wrap()?;
                    self.bump();
                    if self.peek() == Kind::Int {
                        let hint = "take a tuple apart with `Fst`, `Snd` or `let (a, b) = …`";
                        return Err(self.expected_with("a field's name", hint));
                    }
                    ExprKind::Field(Box::new(expr), self.key()?)
                }
                Kind::OpenBracket if self.taken == self.here().start => {
                    let hint = "take a list apart with `match list { [first, ...rest] => … }`";
                    return Err(self.fail("E001", "lists can't be indexed", hint));
                }
                _ => return Ok(expr),
            };
            expr = self.node(start, kind);
        }
    }

    fn primary(&mut self) -> Parse<Expr> {
        let start = self.here();
        let kind = match self.peek() {
            Kind::Name if !self.at_item() => Ok(ExprKind::Name(self.take_name().text)),
            Kind::Str | Kind::StrHead => self.string(),
            _ if self.at_scalar() => self.scalar().map(ExprKind::Literal),
            Kind::OpenParen => return self.parenthesized(),
            Kind::OpenBracket => self.list(Self::expr).map(ExprKind::List),
            Kind::OpenBrace => self.record(),
            Kind::Lambda => self.lambda(),
            Kind::Let => return self.expr(),
            Kind::If => self.conditional(),
            Kind::Match | Kind::Handle | Kind::Resume | Kind::Finish if self.is_misused() => {
                Err(self.keyword_as_name())
            }
            Kind::Match => self.matching(),
            Kind::Handle => self.handling(),
            Kind::Resume => self.prefix(Precedence::Open).map(ExprKind::Resume),
            Kind::Finish => self.prefix(Precedence::Open).map(ExprKind::Finish),
            Kind::Bang => self.unary(UnaryOp::Not),
            Kind::MINUS => self.unary(UnaryOp::Negate),
            _ => Err(self.expected("an expression")),
        };
        Ok(self.node(start, kind?))
    }

    /// Whether the keyword that comes next stands where only a name could.
    fn is_misused(&self) -> bool {
        matches!(self.token(1).kind, Kind::Dot | Kind::Compose | Kind::StrMiddle | Kind::StrTail)
    }

    fn prefix(&mut self, above: Precedence) -> Parse<Box<Expr>> {
        self.bump();
        self.operand(above).map(Box::new)
    }

    fn unary(&mut self, op: UnaryOp) -> Parse<ExprKind> {
        Ok(ExprKind::Unary(op, self.prefix(Precedence::Prefix)?))
    }

    fn parenthesized(&mut self) -> Parse<Expr> {
        let start = self.here();
        Ok(match <[Expr; 1]>::try_from(self.list(Self::expr)?) {
            Ok([inner]) => inner,
            Err(items) if items.is_empty() => self.node(start, ExprKind::Literal(Value::Unit)),
            Err(items) => self.node(start, ExprKind::Tuple(items)),
        })
    }

    fn record(&mut self) -> Parse<ExprKind> {
        let members = self.list(|parser| {
            if parser.eat(Kind::Ellipsis) {
                return parser.expr().map(Member::Spread);
            }
            let is_variable = parser.peek() == Kind::Name;
            let name = parser.key()?;
            if is_variable && matches!(parser.peek(), Kind::Comma | Kind::CloseBrace) {
                let value = Expr { kind: ExprKind::Name(name.text.clone()), span: name.span };
                return Ok(Member::Field(name, value));
            }
            let hint = "braces hold a record, `{ name: value }`; group steps with `( )`";
            parser.expect_with(Kind::Colon, "`:`", hint)?;
            Ok(Member::Field(name, parser.expr()?))
        })?;
        self.distinct(members.iter().filter_map(|member| match member {
            Member::Field(name, _) => Some(name),
            Member::Spread(_) => None,
        }));
        Ok(ExprKind::Record(members))
    }

    fn lambda(&mut self) -> Parse<ExprKind> {
        self.bump();
        let mut params = Vec::from([self.param()?]);
        while self.eat(Kind::Comma) {
            params.push(self.param()?);
        }
        self.expect_with(Kind::Dot, "`.`", "a function is written `\\x. body` or `\\x, y. body`")?;
        Ok(ExprKind::Lambda(params, Box::new(self.expr()?)))
    }

    fn conditional(&mut self) -> Parse<ExprKind> {
        let mut branches = Vec::new();
        while self.eat(Kind::If) {
            let condition = self.expr()?;
            let hint = match self.peek() {
                Kind::Equals => "compare with `==`",
                _ => "write `if c then a else b`",
            };
            self.expect_with(Kind::Then, "`then`", hint)?;
            branches.push((condition, self.expr()?));
            self.expect_with(Kind::Else, "`else`", "every `if` has one; `else ()` does nothing")?;
        }
        Ok(ExprKind::If(branches, Box::new(self.operand(Precedence::Open)?)))
    }

    fn matching(&mut self) -> Parse<ExprKind> {
        self.bump();
        let subject = self.expr()?;
        let arms = self.list_in(Kind::OpenBrace, "`{` and the arms of the `match`", |parser| {
            let pattern = parser.typed_pattern()?;
            parser.expect_with(Kind::FatArrow, "`=>`", "an arm is written `pattern => value`")?;
            Ok((pattern, parser.expr()?))
        })?;
        Ok(ExprKind::Match(Box::new(subject), arms))
    }

    fn handling(&mut self) -> Parse<ExprKind> {
        self.bump();
        let body = self.expr()?;
        self.expect_with(Kind::With, "`with`", "write `handle body with { action(x) => … }`")?;
        let handler = match self.peek() {
            Kind::OpenBrace => HandlerRef::Inline(self.handler_arms()?),
            _ => HandlerRef::Named(self.name("a handler's name, or its arms in braces")?),
        };
        Ok(ExprKind::Handle(Box::new(body), handler))
    }
}
