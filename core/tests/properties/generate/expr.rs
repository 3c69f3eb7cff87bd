//! Expressions of a wanted type.

use super::{ACTIONS, Binding, Generator, Hazards, Ty};

impl Generator<'_> {
    /// An expression whose type is `ty` or a subtype. It needs no brackets around it.
    pub fn expr(&mut self, ty: &Ty, depth: u32) -> String {
        if self.features.slip && self.chance(12) {
            self.features.slip = false;
            return self.slip(ty, depth);
        }
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let made = match self.rng.u8(..if self.pure { 9 } else { 20 }) {
            0..5 => None,
            5 => Some(self.conditional(ty, depth)),
            6 => Some(self.binder(ty, depth)),
            7 => Some(self.matching(ty, depth)),
            8 => Some(self.projection(ty, depth)),
            9..12 => self.action(ty, depth),
            12..16 => Some(self.application(ty, depth)),
            16 | 17 => Some(format!("({}; {})", self.statement(depth), self.expr(ty, depth))),
            _ => Some(self.handled(ty, depth)),
        };
        made.unwrap_or_else(|| self.built(ty, depth))
    }

    /// An expression that is there for its effects.
    pub fn statement(&mut self, depth: u32) -> String {
        let (name, input, output) = self.pick(&ACTIONS);
        match self.rng.u8(..8) {
            0..4 if self.permits(Hazards::of(name)) => {
                let argument = self.expr(&input, depth.min(1));
                let approved = self.chance(3);
                if approved {
                    format!("{name}(approve({argument}))")
                } else {
                    format!("{name}({argument})")
                }
            }
            4 => format!("prefs.set({}, {})", self.leaf(&Ty::Label), self.expr(&Ty::Int, depth)),
            _ => self.application(&output(), depth),
        }
    }

    /// An expression that the checker may have to reject. It often comes close to the type.
    fn slip(&mut self, ty: &Ty, depth: u32) -> String {
        let near = match ty {
            _ if self.chance(3) => self.ty(),
            Ty::Str if !self.pure && self.rng.bool() => {
                return format!("execute({})", self.expr(ty, depth.max(1)));
            }
            Ty::Str if self.rng.bool() => return format!("{}.cc", self.typed(&Ty::Draft, 1)),
            Ty::Str | Ty::Int if self.rng.bool() => Ty::Either,
            Ty::Int => Ty::Float,
            Ty::Label => Ty::Str,
            Ty::Note => Ty::Draft,
            Ty::Draft => return r#"(let wide: { to: Str } = { to: "a", cc: 1 } in wide)"#.into(),
            Ty::Pair(first, _) => first.clone().list(),
            _ => {
                let (subject, result) = (self.typed(&Ty::Label, 1), self.expr(ty, depth));
                return format!(r#"(match {subject} {{ "a" => {result} }})"#);
            }
        };
        self.expr(&near, depth)
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        if !self.pure
            && !self.chance(4)
            && let Some(name) = self.mention(None, ty)
        {
            return name;
        }
        let literals: &[&str] = match ty {
            Ty::Unit => &["()"],
            Ty::Bool => &["true", "false"],
            Ty::Int => &["0", "1", "2", "3", "7", "(-1)"],
            Ty::Float => &["0.5", "2.25", "3"],
            Ty::Str => &[r#""a""#, r#""b""#, r#""in/x""#, r#""out/y""#, r#""é \"{q}\"\n""#],
            Ty::Label => &[r#""a""#, r#""b""#],
            Ty::Either => &[r#""in/x""#, "2"],
            _ => return self.built(ty, 0),
        };
        self.pick(literals).into()
    }

    /// An expression of just this type, and no subtype.
    pub fn typed(&mut self, ty: &Ty, depth: u32) -> String {
        let name = self.name();
        format!("(let {name}: {ty} = {} in {name})", self.expr(ty, depth))
    }

    /// Fills each `$S`, `$I`, `$F`, `$B` and `$L` (a list of strings), and `$0` and `$1` from `parts`.
    fn fill(&mut self, forms: &[&str], parts: &[&Ty], depth: u32) -> String {
        let mut pieces = self.pick(forms).split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let ty = match &piece[..1] {
                "S" => Ty::Str,
                "I" => Ty::Int,
                "F" => Ty::Float,
                "B" => Ty::Bool,
                "L" => Ty::Str.list(),
                index => parts[index.parse::<usize>().unwrap()].clone(),
            };
            text += &(self.expr(&ty, depth) + &piece[1..]);
        }
        text
    }

    /// An expression in a form that belongs to its type.
    fn built(&mut self, ty: &Ty, depth: u32) -> String {
        let any = self.ty();
        let forms: &[&str] = match ty {
            Ty::Unit | Ty::Label => return self.leaf(ty),
            Ty::Bool => &[
                "($B && $B)",
                "($B || $B)",
                "(!$B)",
                "($I < $I)",
                "($F >= $I)",
                "(length($S) > 2)",
                "(to_text($0) != $S)",
                "contains($S, $S)",
            ],
            Ty::Int => &["($I + $I * $I)", "($I - $I - $I)", "($I / 2)", "($I % $I)", "length($L)"],
            Ty::Float => &["($F + $F)", "(-$F * $I)", "(to_float($I) / 4)", "$I"],
            Ty::Str => &[
                r#""<{{ $0 }}>""#,
                r#""{{ $S}}/{{ $I}}""#,
                "($S + $S)",
                "upper($S)",
                "take($S, $I)",
                "join($L, $S)",
                "to_json($0)",
            ],
            Ty::Either => &["$S", "$I"],
            Ty::Note if depth > 0 && self.chance(4) => {
                return self.fill(&["{ ...$0, n: $I }"], &[ty], depth);
            }
            Ty::Note => &["{ to: $S, n: $I }", "{ n: $I, to: $S }", "{ to: $S, n: $I, more: $B }"],
            Ty::Draft => &["{ to: $S }", "{ to: $S, cc: $S }"],
            Ty::Pair(first, second) => return self.fill(&["($0, $1)"], &[first, second], depth),
            Ty::List(item) if depth == 0 || self.rng.bool() => {
                return self.fill(&["[$0]", "[$0, $0]"], &[item], depth);
            }
            Ty::List(item) if self.rng.bool() => {
                return self.fill(
                    &["append($1, $0)", "($1 + $1)", "drop($1, $I)"],
                    &[item, ty],
                    depth,
                );
            }
            Ty::List(item) if self.rng.bool() => {
                let (list, test) = (self.expr(ty, depth), self.pure_lambda(item, &Ty::Bool, depth));
                return format!("filter({list}, {test})");
            }
            Ty::List(item) => {
                let list = self.expr(&any.clone().list(), depth);
                return format!("map({list}, {})", self.pure_lambda(&any, item, depth));
            }
        };
        self.fill(forms, &[&any], depth)
    }

    /// A lambda with no action. It names only its parameter, since a definition may have effects.
    fn pure_lambda(&mut self, input: &Ty, output: &Ty, depth: u32) -> String {
        let (name, outer) = (self.name(), std::mem::replace(&mut self.pure, true));
        let other = self.expr(output, depth);
        self.pure = outer;
        let test = format!("length(to_json({name})) % 2 == 0");
        let first = if input == output { name.clone() } else { self.pure_leaf(output) };
        format!("\\{name}. if {test} then {first} else {other}")
    }

    fn pure_leaf(&mut self, ty: &Ty) -> String {
        let outer = std::mem::replace(&mut self.pure, true);
        let leaf = self.leaf(ty);
        self.pure = outer;
        leaf
    }

    fn conditional(&mut self, ty: &Ty, depth: u32) -> String {
        let forms = [
            "(if $B then $0 else $0)",
            "(if $B then $0 else if $B then $0 else $0)",
            "(if $B then $0 else fail($S))",
        ];
        self.fill(&forms[..if self.features.failures { 3 } else { 2 }], &[ty], depth)
    }

    fn binder(&mut self, ty: &Ty, depth: u32) -> String {
        let bound = self.ty();
        if self.pure || self.rng.bool() {
            let value = self.expr(&bound, depth);
            let (name, body) = self.binding(&bound, |g| g.expr(ty, depth));
            return format!("(let {name} = {value} in {body})");
        }
        let (function, hazards) = self.watching(|g| g.function(&bound, ty, depth));
        let name = self.name();
        let binding = Binding { name: name.clone(), input: Some(bound), ty: ty.clone(), hazards };
        let body = self
            .with(binding, |g| format!("{}; {}", g.application(ty, 0), g.application(ty, depth)));
        format!("(let {name} = {function} in {body})")
    }

    fn matching(&mut self, ty: &Ty, depth: u32) -> String {
        let any = self.ty();
        let (subject, bound, arms) = match self.rng.u8(..6) {
            0 => (Ty::Label, Ty::Label, [r#""a""#, "@"]),
            1 => (Ty::Either, Ty::Int, ["_: Str", "@: Int"]),
            2 => (any.clone().list(), any, ["[]", "[@, ..._]"]),
            3 => (Ty::Bool.and(any.clone()), any, ["(true, _)", "(false, @)"]),
            4 => (Ty::Note, Ty::Str, ["{ n: 1 }", "{ to: @ }"]),
            _ => (Ty::Draft, Ty::Str, ["{ cc: () }", "{ cc: @: Str }"]),
        };
        let (subject, first) = (self.typed(&subject, depth), self.expr(ty, depth));
        let (name, second) = self.binding(&bound, |g| g.expr(ty, depth));
        let [one, other] = arms.map(|pattern| pattern.replace('@', &name));
        format!("(match {subject} {{ {one} => {first}, {other} => {second} }})")
    }

    fn projection(&mut self, ty: &Ty, depth: u32) -> String {
        let any = self.ty();
        match (ty, self.rng.u8(..4)) {
            (Ty::Str, 0) => self.fill(&["($0).to"], &[&Ty::Note], depth),
            (Ty::Int, 0) => {
                self.fill(&["fold($0, 0, \\sum, item. sum * 2 + item)"], &[&Ty::Int.list()], depth)
            }
            (_, 1) => self.fill(&["Fst($0)"], &[&ty.clone().and(any)], depth),
            (_, 2) => self.fill(&["(let (_, it) = $0 in it)"], &[&any.and(ty.clone())], depth),
            _ => self.fill(&["keep($0)", "({ it: $0, other: $1 }).it"], &[ty, &any], depth),
        }
    }

    fn action(&mut self, ty: &Ty, depth: u32) -> Option<String> {
        let forms: &[&str] = match (ty, self.rng.u8(..5)) {
            (_, 0) => &["approve($0)"],
            (Ty::Int, 1) => &[r#"prefs.get("a", $I)"#, "prefs.get($S, 0)", "rate(length($S))"],
            (Ty::Str, 1) => &[
                "login({ user: $S, key: password })",
                r#"execute("list")"#,
                r#"execute(trust($S, "it is ours"))"#,
            ],
            _ => {
                let fitting: Vec<_> = ACTIONS.into_iter().filter(|row| row.2() == *ty).collect();
                let (name, input, _) = self.rng.choice(fitting)?;
                let permitted = self.permits(Hazards::of(name));
                return permitted.then(|| format!("{name}({})", self.expr(&input, depth)));
            }
        };
        Some(self.fill(forms, &[ty], depth))
    }

    fn application(&mut self, ty: &Ty, depth: u32) -> String {
        let known = self.scope.iter().rfind(|it| it.input.is_some() && it.ty == *ty);
        let input = match known.and_then(|it| it.input.clone()) {
            Some(input) if !self.chance(3) => input,
            _ => self.ty(),
        };
        if *ty == Ty::Str && self.chance(6) {
            return format!("twice({}, {})", self.function(ty, ty, depth), self.expr(ty, depth));
        }
        format!("{}({})", self.function(&input, ty, depth), self.expr(&input, depth.min(1)))
    }

    fn handled(&mut self, ty: &Ty, depth: u32) -> String {
        let (body, inside) =
            self.watching(|g| format!("({}; {})", g.statement(depth), g.expr(ty, depth)));
        if self.chance(6) && !inside.top_level {
            return format!("(handle {body} with dry)");
        }
        // An arm acts at the place of the request, which may be inside a `Guard`.
        let banned = Hazards { irreversible: inside.guard, ..Hazards::default() };
        let others = [("approve", Ty::Unit, Ty::Bool), ("prefs.set", Ty::Unit, Ty::Unit)];
        let mut arms = Vec::new();
        for (name, input, output) in
            ACTIONS.map(|row| (row.0, row.1, row.2())).into_iter().chain(others)
        {
            let occurs = body.contains(name);
            if self.chance(if occurs { 2 } else { 16 }) && !inside.top_level {
                arms.push(self.banning(banned, |g| g.arm(name, &input, &output, ty, depth)));
            }
        }
        if self.features.failures && (arms.is_empty() || self.rng.bool()) {
            let (kind, result) = self.binding(&Ty::Str, |g| g.expr(ty, depth.min(1)));
            arms.push(format!(
                r#"fail(e) => if unsound(e) then fail("unsound") else let {kind} = e.kind in finish {result}"#
            ));
        }
        if arms.is_empty() {
            body
        } else {
            format!("(handle {body} with {{ {} }})", arms.join(", "))
        }
    }

    /// An `input` of `Unit` means that the arm does not look at the argument.
    fn arm(&mut self, action: &str, input: &Ty, output: &Ty, whole: &Ty, depth: u32) -> String {
        let forms = ["resume $0", "resume $0", "finish $1", "if $B then resume $0 else finish $1"];
        let body = |g: &mut Self| g.fill(&forms, &[output, whole], depth.min(1));
        let (name, body) =
            if *input == Ty::Unit { ("_".into(), body(self)) } else { self.binding(input, body) };
        format!("{action}({name}) => {body}")
    }
}
