//! The parser. Nesting goes on a stack of its own, so any depth parses.
//!
//! ```text
//! file       = definition* term
//! definition = "let"? binding ";"?      -- or ended by a line that is not indented further
//! binding    = name name* "=" term
//! term       = name | numeral | constant | "(" term ")" | term term
//!            | ("λ" | "\") name+ ("." | "->") term | "let" binding (";" binding)* "in" term
//! ```

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::MAX_SIZE;
use super::definitions::Definitions;
use super::lex::{Symbol, Token, lex};
use super::term::{Name, Term};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

type Parsed<T> = Result<T, Diagnostic>;

/// Reads a term, with the prelude and any definitions that come before it.
pub fn parse(text: &str) -> Parsed<Term> {
    Definitions::prelude().read(text)
}

impl Definitions {
    /// Reads a term that may use these definitions, and adds those that come before it.
    pub fn read(&mut self, text: &str) -> Parsed<Term> {
        let tokens = lex(text)?;
        let (bindings, main) = split(&tokens);
        let names = bindings.iter().filter_map(|binding| binding.first());
        self.announce(names.map(|name| name.text));
        let mut parser = Parser {
            definitions: self,
            words: HashMap::with_capacity(tokens.len().min(28)),
            groups: Vec::new(),
            depth: 0,
            numerals: 0,
        };
        for binding in bindings {
            parser.definition(binding)?;
        }
        if main.is_empty() {
            let end = tokens.last().map(|token| token.span).unwrap_or_default();
            return Err(Diagnostic::error("E502", end, "there is no term to reduce")
                .hint("write one after any definitions, such as `(λx. x) y`"));
        }
        parser.term(main)
    }
}

/// Whether the tokens start with `name name* =`, all on one line.
fn starts_binding(tokens: &[Token]) -> bool {
    let [first, rest @ ..] = tokens else { return false };
    let after = rest.iter().find(|token| token.symbol != Symbol::Name || token.indent.is_some());
    matches!(first.symbol, Symbol::Name | Symbol::Number)
        && after.is_some_and(|token| token.symbol == Symbol::Equals)
}

/// Cuts a file into its definitions and its term. A `let` with no `in` is a definition.
fn split<'t, 'a>(tokens: &'t [Token<'a>]) -> (Vec<&'t [Token<'a>]>, &'t [Token<'a>]) {
    let mut lone_lets = Vec::new();
    for token in tokens {
        match token.symbol {
            Symbol::Let => lone_lets.push(token.span),
            Symbol::In => _ = lone_lets.pop(),
            _ => {}
        }
    }
    let lone = |token: &Token| lone_lets.binary_search(&token.span).is_ok();
    let mut bindings = Vec::new();
    let (mut rest, mut margin) = (tokens, 0);
    while let [first, after @ ..] = rest {
        margin = first.indent.unwrap_or(margin);
        let binding = if lone(first) { after } else { rest };
        if first.symbol == Symbol::Semicolon {
            rest = after;
            continue;
        } else if !starts_binding(binding) {
            break;
        }
        let mut open = 0;
        let end = (1..binding.len()).find(|&at| {
            let (previous, token) = (&binding[at - 1], &binding[at]);
            match previous.symbol {
                Symbol::Open | Symbol::Let => open += 1,
                Symbol::Close | Symbol::In => open -= 1,
                _ => {}
            }
            let complete = !matches!(previous.symbol, Symbol::Dot | Symbol::Equals | Symbol::In);
            let new_line = token
                .indent
                .is_some_and(|indent| indent <= margin || starts_binding(&binding[at..]));
            open <= 0 && (token.symbol == Symbol::Semicolon || lone(token) || complete && new_line)
        });
        let (binding, after) = binding.split_at(end.unwrap_or(binding.len()));
        bindings.push(binding);
        rest = after;
    }
    while let [before @ .., Token { symbol: Symbol::Semicolon, .. }] = rest {
        rest = before;
    }
    (bindings, rest)
}

/// What is known of one spelling.
struct Word {
    name: Name,
    /// The depth of the innermost binder with this name.
    binder: Option<u32>,
    /// What it meant where no binder had it, and where that first was.
    outer: Option<(Term, Span)>,
}

/// An application that is still taking arguments.
struct Group<'a> {
    role: Role<'a>,
    start: Span,
    term: Option<Term>,
}

enum Role<'a> {
    Whole,
    Parentheses,
    /// The right side of a `let` binding.
    Value(&'a str),
    /// A binder's scope. `value` is there for a `let`.
    Body {
        word: &'a str,
        shadowed: Option<u32>,
        value: Option<Term>,
    },
}

struct Parser<'a, 'd> {
    definitions: &'d mut Definitions,
    words: HashMap<&'a str, Word>,
    groups: Vec<Group<'a>>,
    depth: u32,
    /// The sum of the numerals read, which bounds the time spent on them.
    numerals: usize,
}

impl<'a> Parser<'a, '_> {
    fn definition(&mut self, tokens: &[Token<'a>]) -> Parsed<()> {
        let [name, rest @ ..] = tokens else { return Ok(()) };
        self.open(Role::Whole, name.span);
        let rest = self.parameters(name, rest, Symbol::Equals)?;
        let body = self.finish(rest)?;
        if self.definitions.is_own(name.text) {
            let message = format!("`{}` is defined twice", name.text);
            return Err(Diagnostic::error("E504", name.span, message).hint("rename one of them"));
        }
        let word = self.word(name.text);
        if let Some((_, used)) = word.outer {
            let message = format!("`{}` is used before it is defined", name.text);
            return Err(Diagnostic::error("E504", used, message)
                .hint("a definition sees only those above it; for recursion, use `Y`"));
        }
        let name = word.name.clone();
        self.definitions.define(name, body);
        Ok(())
    }

    fn term(&mut self, tokens: &[Token<'a>]) -> Parsed<Term> {
        self.open(Role::Whole, tokens.first().map(|token| token.span).unwrap_or_default());
        self.finish(tokens)
    }

    /// Reads all of `rest`, and closes every open group.
    fn finish(&mut self, mut rest: &[Token<'a>]) -> Parsed<Term> {
        while let [token, after @ ..] = rest {
            let new_binding = token.indent.is_some() && starts_binding(rest);
            rest = match token.symbol {
                Symbol::Name if new_binding => {
                    self.bind_value(token)?;
                    self.binding(token, rest)?
                }
                Symbol::Name | Symbol::Number | Symbol::Constant => {
                    let term = self.atom(token)?;
                    self.push(term);
                    after
                }
                Symbol::Open => {
                    self.open(Role::Parentheses, token.span);
                    after
                }
                Symbol::Close => match self.close()? {
                    (Role::Parentheses, _, term) => {
                        self.push(term);
                        after
                    }
                    (Role::Whole, ..) => return Err(unexpected(token)),
                    (role, start, _) => return Err(unclosed(&role, start)),
                },
                Symbol::Lambda => self.parameters(token, after, Symbol::Dot)?,
                Symbol::Let => self.binding(token, after)?,
                Symbol::In => {
                    self.bind_value(token)?;
                    after
                }
                Symbol::Semicolon if after.first().is_some_and(|t| t.symbol == Symbol::In) => after,
                Symbol::Semicolon => {
                    self.bind_value(token)?;
                    self.binding(token, after)?
                }
                Symbol::Dot | Symbol::Equals => return Err(unexpected(token)),
            };
        }
        match self.close()? {
            (Role::Whole, start, term) if term.size() > MAX_SIZE => Err(too_large(start)),
            (Role::Whole, _, term) => Ok(term),
            (role, start, _) => Err(unclosed(&role, start)),
        }
    }

    /// Reads `name name* =`, which follows `lead`.
    fn binding<'t>(&mut self, lead: &Token, rest: &'t [Token<'a>]) -> Parsed<&'t [Token<'a>]> {
        let [name @ Token { symbol: Symbol::Name, .. }, rest @ ..] = rest else {
            let message = format!("expected a name after `{}`", lead.text);
            return Err(Diagnostic::error("E502", lead.span, message)
                .hint("write `let name = term in body`"));
        };
        self.open(Role::Value(name.text), name.span);
        self.parameters(name, rest, Symbol::Equals)
    }

    /// Reads names up to `end`, opening the scope of each.
    fn parameters<'t>(
        &mut self,
        lead: &Token,
        mut rest: &'t [Token<'a>],
        end: Symbol,
    ) -> Parsed<&'t [Token<'a>]> {
        let mut last = *lead;
        while let [name @ Token { symbol: Symbol::Name, .. }, after @ ..] = rest {
            self.bind(name.text, name.span, None);
            (last, rest) = (*name, after);
        }
        let expected = match rest {
            _ if last.symbol == Symbol::Lambda => "a parameter",
            [token, after @ ..] if token.symbol == end => return Ok(after),
            _ if end == Symbol::Dot => "`.`",
            _ => "`=`",
        };
        let message = format!("expected {expected} after `{}`", last.text);
        Err(Diagnostic::error("E502", last.span, message).hint(match end {
            Symbol::Dot => "write `λx. body`, `\\x y. body` or `\\x y -> body`",
            _ => "write `name = term`",
        }))
    }

    fn atom(&mut self, token: &Token<'a>) -> Parsed<Term> {
        let depth = self.depth;
        let name = match self.word(token.text) {
            Word { binder: Some(binder), .. } => return Ok(Term::bound(depth - 1 - *binder)),
            Word { outer: Some((term, _)), .. } => return Ok(term.clone()),
            word => word.name.clone(),
        };
        let term = match self.definitions.get(token.text) {
            Some(term) => term,
            None if token.symbol == Symbol::Number => {
                let n: u32 = token.text.parse().map_err(|_| too_large(token.span))?;
                self.numerals = self.numerals.saturating_add(n as usize);
                if self.numerals > MAX_SIZE / 2 {
                    return Err(too_large(token.span));
                }
                Term::numeral(n)
            }
            None => Term::free(name),
        };
        self.word(token.text).outer = Some((term.clone(), token.span));
        Ok(term)
    }

    fn word(&mut self, text: &'a str) -> &mut Word {
        let new = || Word { name: text.into(), binder: None, outer: None };
        self.words.entry(text).or_insert_with(new)
    }

    fn open(&mut self, role: Role<'a>, start: Span) {
        self.groups.push(Group { role, start, term: None });
    }

    fn bind(&mut self, word: &'a str, start: Span, value: Option<Term>) {
        let depth = self.depth;
        let shadowed = self.word(word).binder.replace(depth);
        self.depth += 1;
        self.open(Role::Body { word, shadowed, value }, start);
    }

    /// Ends the right side of a `let` binding at `token`, and opens the scope of its name.
    fn bind_value(&mut self, token: &Token) -> Parsed<()> {
        match self.close()? {
            (Role::Value(word), start, value) => self.bind(word, start, Some(value)),
            (Role::Whole, ..) => return Err(unexpected(token)),
            (role, start, _) => return Err(unclosed(&role, start)),
        }
        Ok(())
    }

    /// Adds an argument to the innermost group.
    fn push(&mut self, term: Term) {
        if let Some(group) = self.groups.last_mut() {
            group.term = Some(match group.term.take() {
                Some(function) => Term::apply(function, term),
                None => term,
            });
        }
    }

    /// Closes the scopes that end here, and then the group around them, which it returns.
    fn close(&mut self) -> Parsed<(Role<'a>, Span, Term)> {
        loop {
            let (role, start, term) = match self.groups.pop() {
                Some(Group { role, start, term: Some(term) }) => (role, start, term),
                group => {
                    let start = group.map(|group| group.start).unwrap_or_default();
                    return Err(Diagnostic::error("E502", start, "a term is missing after this")
                        .hint("a body, a definition and a pair of parentheses each hold a term"));
                }
            };
            let Role::Body { word, shadowed, value } = role else { return Ok((role, start, term)) };
            let word = self.word(word);
            word.binder = shadowed;
            let lambda = Term::lambda(word.name.clone(), term);
            self.depth -= 1;
            self.push(value.into_iter().fold(lambda, Term::apply));
        }
    }
}

fn unexpected(token: &Token) -> Diagnostic {
    let message = format!("unexpected `{}`", token.text);
    Diagnostic::error("E502", token.span, message).hint(match token.symbol {
        Symbol::Close => "no `(` is open here",
        Symbol::Dot => "an abstraction starts with `λ` or `\\`",
        Symbol::In => "no `let` is open here",
        _ => "definitions come first, each on its own line, and then one term",
    })
}

fn unclosed(role: &Role, start: Span) -> Diagnostic {
    match role {
        Role::Value(name) => Diagnostic::error("E503", start, format!("`let {name}` has no `in`"))
            .hint("write `let name = term in body`, or move the definition above the term"),
        _ => Diagnostic::error("E503", start, "this `(` is never closed").hint("add a `)`"),
    }
}

fn too_large(span: Span) -> Diagnostic {
    Diagnostic::error("E505", span, format!("written out, this has over {MAX_SIZE} nodes"))
        .hint("the numeral n has 2n + 3 nodes")
}
