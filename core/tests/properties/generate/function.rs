//! Functions of a wanted type, from the constructs.

use super::{ACTIONS, Generator, Hazards, Ty};

impl Generator<'_> {
    /// A function that takes at least `input`. It needs no brackets around it.
    pub fn function(&mut self, input: &Ty, output: &Ty, depth: u32) -> String {
        if self.rng.bool()
            && let Some(name) = self.named(input, output)
        {
            return name;
        }
        let made = depth.checked_sub(1).and_then(|depth| self.construct(input, output, depth));
        made.unwrap_or_else(|| self.lambda(input, output, depth))
    }

    /// A function that a `Guard` may call again.
    pub fn repeatable(&mut self, input: &Ty, output: &Ty, depth: u32) -> String {
        self.banning(Hazards::IRREVERSIBLE, |g| g.function(input, output, depth))
    }

    fn named(&mut self, input: &Ty, output: &Ty) -> Option<String> {
        self.mention(Some(input), output).or_else(|| {
            let fits = |row: &(_, Ty, fn() -> Ty)| row.1 == *input && row.2() == *output;
            let (name, ..) =
                self.rng.choice(ACTIONS.into_iter().filter(fits).collect::<Vec<_>>())?;
            self.permits(Hazards::of(name)).then(|| name.into())
        })
    }

    fn lambda(&mut self, input: &Ty, output: &Ty, depth: u32) -> String {
        let (name, body) = self.binding(input, |g| g.expr(output, depth.max(1)));
        format!("(\\({name}: {input}). {body})")
    }

    fn construct(&mut self, input: &Ty, output: &Ty, depth: u32) -> Option<String> {
        let same = |g: &mut Self| g.function(input, output, depth);
        Some(match (self.rng.u8(..14), input, output) {
            (0..7, Ty::Str, Ty::Pair(a, b)) if **a == Ty::Str && a == b && self.chance(3) => {
                format!("both({})", self.function(a, b, depth))
            }
            (0..7, _, Ty::Pair(a, b)) => {
                format!(
                    "Pair({}, {})",
                    self.function(input, a, depth),
                    self.function(input, b, depth)
                )
            }
            (0..7, Ty::List(a), Ty::List(b)) => {
                format!("Map({}, {})", self.function(a, b, depth), self.rng.u8(2..5))
            }
            (0..3, ..) => {
                let middle = match self.rng.u8(..4) {
                    0 => self.ty().and(self.ty()),
                    1 => Ty::Str,
                    _ => self.ty(),
                };
                let first = self.function(input, &middle, depth);
                format!("({first} >> {})", self.function(&middle, output, depth))
            }
            (3, ..) => {
                format!("(Pair({}, {}) >> Snd)", self.function(input, &Ty::Str, depth), same(self))
            }
            (4, ..) => {
                let branches = [self.function(input, &Ty::Unit, depth), same(self), same(self)];
                format!("(Par({}) >> (\\(_, it, _). it))", branches.join(", "))
            }
            (5, ..) => {
                let (list, each) = (self.lambda(input, &input.clone().list(), 0), same(self));
                format!("({list} >> Map({each}, 4) >> (\\all. at(all, 0)))")
            }
            (6 | 7, ..) => {
                format!(
                    "If({}, {}, {})",
                    self.function(input, &Ty::Bool, depth),
                    same(self),
                    same(self)
                )
            }
            (8, ..) => {
                let (name, label) = self.binding(input, |g| g.typed(&Ty::Label, 1));
                format!(
                    "Route(\\({name}: {input}). {label}, {{ a: {}, b: {} }})",
                    same(self),
                    same(self)
                )
            }
            (9, ..) => {
                let (name, text) = self.binding(input, |g| g.typed(&Ty::Str, 1));
                let classifier = match input {
                    Ty::Str if self.rng.bool() => "writer".into(),
                    _ => format!("\\({name}: {input}). {text}"),
                };
                format!("Route({classifier}, {{ a: {} }}, {})", same(self), same(self))
            }
            (10, ..) if self.permits(Hazards::GUARD) => {
                let body = self.repeatable(input, output, depth);
                let test = self.repeatable(output, &Ty::Bool, depth);
                format!("Guard({body}, {test}, {})", self.rng.u8(..3))
            }
            (11, ..) => {
                let (first, body) = (same(self), self.function(output, output, depth));
                let until = match self.rng.bool() {
                    true => format!("\\_, turn. turn >= {}", self.rng.u8(..4)),
                    false => self.function(output, &Ty::Bool, depth),
                };
                format!("({first} >> Loop({body}, {until}, {}))", self.rng.u8(..4))
            }
            (12, ..) if self.rng.bool() => format!("Memory({}, chat)", same(self)),
            (12, ..) => format!("({} >> Id)", same(self)),
            (13, ..) if self.rng.bool() => {
                let test = self.expr(&Ty::Bool, 1);
                format!(
                    "(if {test} then {} else {})",
                    self.lambda(input, output, depth),
                    self.lambda(input, output, depth)
                )
            }
            _ => return None,
        })
    }
}
