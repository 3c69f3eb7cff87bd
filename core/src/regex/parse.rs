//! The syntax of patterns. As in browsers, a brace or bracket that opens nothing is plain text.

use alloc::boxed::Box;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::class::{Class, Member, ends_line, is_space, is_word};
use super::{Assertion, Node, RegexError};

const MAX_NESTING: u32 = 50;
const MAX_LOOKAROUNDS: usize = 32;

type Parsed<T> = Result<T, RegexError>;

pub struct Lookaround {
    pub body: Node,
    pub ahead: bool,
}

pub fn parse(pattern: &str) -> Parsed<(Node, Vec<Lookaround>)> {
    let flagged = pattern.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    let (flags, rest) = flagged
        .filter(|(flags, _)| !flags.is_empty() && flags.chars().all(|flag| "ims".contains(flag)))
        .unwrap_or(("", pattern));
    let mut p = Parser { rest, flags, nesting: 0, lookarounds: Vec::new() };
    let tree = p.choice()?;
    if p.rest.is_empty() { Ok((tree, p.lookarounds)) } else { refuse("has a `)` with no `(`") }
}

struct Parser<'a> {
    rest: &'a str,
    flags: &'a str,
    nesting: u32,
    lookarounds: Vec<Lookaround>,
}

impl<'a> Parser<'a> {
    fn choice(&mut self) -> Parsed<Node> {
        let mut choices = vec![self.sequence()?];
        while self.eat("|") {
            choices.push(self.sequence()?);
        }
        Ok(Node::Choice(choices))
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut parts = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            if self.quantifier()?.is_some() {
                return refuse("has a quantifier with nothing to repeat");
            }
            let atom = self.atom()?;
            parts.push(match self.quantifier()? {
                Some((min, max)) => Node::Repeat { body: Box::new(atom), min, max },
                None => atom,
            });
        }
        Ok(Node::Sequence(parts))
    }

    fn quantifier(&mut self) -> Parsed<Option<(u32, Option<u32>)>> {
        let bounds = match () {
            _ if self.eat("*") => Some((0, None)),
            _ if self.eat("+") => Some((1, None)),
            _ if self.eat("?") => Some((0, Some(1))),
            _ => self.counts(),
        };
        if bounds.is_some_and(|(min, max)| max.is_some_and(|max| max < min)) {
            return refuse("has a `{min,max}` out of order");
        }
        // Laziness changes which match is found, never whether there is one.
        Ok(bounds.inspect(|_| _ = self.eat("?")))
    }

    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let inside = self.rest.strip_prefix('{')?;
        let rest = inside.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
        let counts = &inside[..inside.len() - rest.len()];
        let count = |digits: &str| {
            (!digits.is_empty() && !digits.contains(','))
                .then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let (min, max) = counts.split_once(',').unwrap_or((counts, counts));
        let bounds = (count(min)?, if max.is_empty() { None } else { Some(count(max)?) });
        self.rest = rest.strip_prefix('}')?;
        Some(bounds)
    }

    fn atom(&mut self) -> Parsed<Node> {
        let of_line = self.flags.contains('m');
        let member = match self.next()? {
            '(' => return self.group(),
            '[' => return self.brackets(),
            '^' => return Ok(Node::Assert(Assertion::Start { of_line })),
            '$' => return Ok(Node::Assert(Assertion::End { of_line })),
            '\\' if self.eat("b") => return Ok(Node::Assert(Assertion::Boundary { holds: true })),
            '\\' if self.eat("B") => return Ok(Node::Assert(Assertion::Boundary { holds: false })),
            '\\' => self.escape()?,
            '.' if self.flags.contains('s') => Member::Range(0, char::MAX.into()),
            '.' => Member::Test(ends_line, false),
            c => Member::single(c.into()),
        };
        Ok(self.class(vec![member], false))
    }

    fn group(&mut self) -> Parsed<Node> {
        let opening = ["?=", "?!", "?<=", "?<!"].into_iter().find(|opening| self.eat(opening));
        if opening.is_none() && (self.eat("?<") || self.eat("?P<")) {
            self.until('>')?;
        } else if opening.is_none() && !self.eat("?:") && self.eat("?") {
            return refuse(&format!("has a group `(?{}`, which is not supported", self.next()?));
        }
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return refuse(&format!("nests groups more than {MAX_NESTING} deep"));
        }
        let body = self.choice()?;
        self.nesting -= 1;
        if !self.eat(")") {
            return refuse("has a `(` with no `)`");
        }
        let Some(opening) = opening else { return Ok(body) };
        let index = self.lookarounds.len();
        if index == MAX_LOOKAROUNDS {
            return refuse(&format!("has more than {MAX_LOOKAROUNDS} lookarounds"));
        }
        self.lookarounds.push(Lookaround { body, ahead: !opening.contains('<') });
        Ok(Node::Assert(Assertion::Lookaround { index, holds: opening.ends_with('=') }))
    }

    fn brackets(&mut self) -> Parsed<Node> {
        let negated = self.eat("^");
        let mut members = Vec::new();
        while !self.eat("]") {
            let first = self.member()?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                members.push(first);
                continue;
            }
            match (first, self.member()?) {
                (Member::Range(low, _), Member::Range(high, _)) if low > high => {
                    return refuse("has a range out of order");
                }
                (Member::Range(low, _), Member::Range(high, _)) => {
                    members.push(Member::Range(low, high));
                }
                (first, last) => members.extend([first, Member::single('-'.into()), last]),
            }
        }
        Ok(self.class(members, negated))
    }

    fn member(&mut self) -> Parsed<Member> {
        match self.next().or_else(|_| refuse("has a `[` with no `]`"))? {
            '\\' => self.escape(),
            c => Ok(Member::single(c.into())),
        }
    }

    fn escape(&mut self) -> Parsed<Member> {
        let c = self.next()?;
        let holds = c.is_ascii_lowercase();
        Ok(Member::single(match c {
            'd' | 'D' => return Ok(Member::Test(|c| c.is_ascii_digit(), holds)),
            'w' | 'W' => return Ok(Member::Test(is_word, holds)),
            's' | 'S' => return Ok(Member::Test(is_space, holds)),
            'p' | 'P' if self.eat("{") => {
                let name = self.until('}')?;
                let unknown = || refuse(&format!("has `\\p{{{name}}}`, which is not supported"));
                return Member::property(name, holds).map_or_else(unknown, Ok);
            }
            'b' => 8,
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => 0,
            'c' if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                u32::from(self.next()?) % 32
            }
            'x' => self.hex(2)?,
            'u' => self.code_point()?,
            '1'..='9' | 'k' => {
                return refuse("has a backreference, which needs more than linear time");
            }
            _ if c.is_ascii_alphanumeric() => {
                return refuse(&format!("has an unknown escape `\\{c}`"));
            }
            _ => c.into(),
        }))
    }

    fn code_point(&mut self) -> Parsed<u32> {
        if self.eat("{") {
            return hexadecimal(self.until('}')?);
        }
        let (unit, rest) = (self.hex(4)?, self.rest);
        if (0xD800..0xDC00).contains(&unit)
            && self.eat("\\u")
            && let Ok(low @ 0xDC00..0xE000) = self.hex(4)
        {
            return Ok(0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00));
        }
        self.rest = rest;
        Ok(unit)
    }

    fn hex(&mut self, count: usize) -> Parsed<u32> {
        let (digits, rest) = self.rest.split_at_checked(count).unwrap_or_default();
        self.rest = rest;
        hexadecimal(digits)
    }

    fn class(&self, members: Vec<Member>, negated: bool) -> Node {
        Node::Class(Class { members, negated, ignores_case: self.flags.contains('i') })
    }

    fn until(&mut self, end: char) -> Parsed<&'a str> {
        let Some((text, rest)) = self.rest.split_once(end) else {
            return refuse(&format!("lacks a `{end}`"));
        };
        self.rest = rest;
        Ok(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Parsed<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next.map_or_else(|| refuse("ends too soon"), Ok)
    }
}

fn hexadecimal(digits: &str) -> Parsed<u32> {
    match u32::from_str_radix(digits, 16) {
        Ok(code) if code <= char::MAX.into() && !digits.starts_with('+') => Ok(code),
        _ => refuse("has a malformed `\\x` or `\\u` escape"),
    }
}

fn refuse<T>(reason: &str) -> Parsed<T> {
    Err(RegexError(reason.into()))
}
