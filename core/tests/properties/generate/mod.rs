//! A seeded generator of source programs that are well typed by construction.

mod expr;
mod function;
mod skeleton;
pub mod spec;
mod ty;

use fastrand::Rng;
use redexa_core::cost::Limits;
use redexa_core::value::Value;
pub use skeleton::skeleton;
pub use ty::{TAINT, Ty};

/// A name, the type of its argument, and that of its result.
type Signature = (&'static str, Ty, fn() -> Ty);

/// The tools and agents that take and give data, with their types.
pub const ACTIONS: [Signature; 9] = [
    ("search", Ty::Str, || Ty::Str.list()),
    ("measure", Ty::Str, || Ty::Int),
    ("save", Ty::Note, || Ty::Int),
    ("send", Ty::Note, || Ty::Unit),
    ("writer", Ty::Str, || Ty::Str),
    ("judge", Ty::Str, || Ty::Bool),
    ("sorter", Ty::Str, || Ty::Label),
    ("drafter", Ty::Int, || Ty::Note),
    ("helper", Ty::Str, || Ty::Str),
];

/// The result type of a tool or an agent.
pub fn output_of(action: &str) -> Ty {
    let other = if action == "rate" { Ty::Int } else { Ty::Str };
    ACTIONS.iter().find(|row| row.0 == action).map_or(other, |row| row.2())
}

/// Which parts of the language a program may use, beyond those that all do.
#[derive(Clone, Copy, Default)]
pub struct Features {
    /// `fail(…)`, and arms that catch failures.
    pub failures: bool,
    /// Specs and limits on flows.
    pub scopes: bool,
    /// `ttl` and limits in seconds, under which a result depends on how long the host takes.
    pub clock: bool,
    /// One expression that may have the wrong type, or be untrusted where trust is needed.
    pub slip: bool,
}

/// A program. Its `main` takes one argument.
pub struct Generated {
    pub source: String,
    pub input: Value,
    pub output: Ty,
    /// The spec of `main`.
    pub spec: Vec<spec::Clause>,
    /// A spec for the host to grant, over names that the program declares.
    pub grant: Vec<spec::Clause>,
    /// What `main` limits itself to.
    pub limit: Limits,
}

/// The checker refuses a `Guard` that could repeat an irreversible action, and an arm that could
/// answer for a top-level value, so the generator keeps them apart.
#[derive(Clone, Copy, Default)]
struct Hazards {
    irreversible: bool,
    guard: bool,
    top_level: bool,
}

#[derive(Clone)]
struct Binding {
    name: String,
    /// The parameter's type, if it is a function.
    input: Option<Ty>,
    ty: Ty,
    hazards: Hazards,
}

pub struct Generator<'a> {
    rng: &'a mut Rng,
    features: Features,
    scope: Vec<Binding>,
    names: u32,
    used: Hazards,
    banned: Hazards,
    /// Whether only expressions with no action may be made.
    pure: bool,
}

pub fn program(rng: &mut Rng, features: Features) -> Generated {
    let mut g = Generator::new(rng, features);
    let mut text: String = (0..g.rng.u8(..4)).map(|_| g.definition()).collect();
    let (input, output) = (g.ty(), g.ty());
    let (name, body) = g.binding(&input, |g| {
        let depth = g.rng.u32(2..5);
        format!("{};\n  {}", g.statement(2), g.expr(&output, depth))
    });
    let (spec, limit, promises) = g.promises(&body);
    let grant = if features.scopes { spec::clauses(g.rng, &body) } else { Vec::new() };
    text += &format!("flow main({name}: {input}) -> {output}{promises} =\n  {body}\n");
    let source = g.declare(&text, &spec::write(&grant));
    Generated { source, input: input.value(g.rng), output, spec, grant, limit }
}

impl<'a> Generator<'a> {
    pub fn new(rng: &'a mut Rng, features: Features) -> Self {
        let (used, banned) = Default::default();
        Generator { rng, features, scope: Vec::new(), names: 0, used, banned, pure: false }
    }

    pub fn ty(&mut self) -> Ty {
        Ty::any(self.rng)
    }

    /// Puts before the text the declarations that it, or `also`, names.
    pub fn declare(&mut self, text: &str, also: &str) -> String {
        let steps = self.rng.u8(1..4);
        let tools = format!("tools: [search, send], max_steps: {steps}, max_tool_calls: 3,");
        let ttl = if self.features.clock { "ttl: 0.03" } else { "" };
        let declarations = [
            "type Note = { to: Str, n: Int }".into(),
            "type Draft = { to: Str, cc?: Str }".into(),
            "effect Net".into(),
            "effect Mail extends Net".into(),
            "secret password".into(),
            "memory prefs: Int".into(),
            format!("memory chat {{ size: 4, {ttl} }}"),
            "tool search: Str -> [Str] in Net readonly".into(),
            r#"tool measure: Str -> Json({ type: "integer", minimum: -1000000 }) readonly"#.into(),
            r#"tool rate: Json({ type: "integer", maximum: 3 }) -> Int readonly"#.into(),
            "tool login: { user: Str, key: Secret } -> Str readonly".into(),
            "tool execute: Trusted<Str> -> Str readonly".into(),
            "tool save: Note -> Int idempotent".into(),
            "tool send: Note -> Unit in Mail".into(),
            self.agent("writer", r#"system: "Write.","#),
            self.agent("judge: Str -> Bool", ""),
            self.agent(r#"sorter: Str -> "a" | "b""#, ""),
            self.agent("drafter: Int -> Note", r#"user: "Draft {{input}}.","#),
            self.agent("helper", &tools),
            "handler dry { send(_) => resume (), save(note) => resume note.n }".into(),
            "flow keep<T>(x: T) -> T = x".into(),
            "flow twice(f: Str -> Str, x: Str) -> Str = f(f(x))".into(),
            "flow both(f: Str -> Str) = Pair(f, f)".into(),
            // An arm must not swallow the signs of a stuck machine.
            r#"flow unsound(e: { kind: Str, message: Str }) -> Bool =
  e.kind == "stuck" || e.kind == "type" || e.message == "unsound""#
                .into(),
        ];
        declarations.iter().rfold(text.to_owned(), |text, declaration: &String| {
            let name = declaration.split([' ', ':', '<', '(']).nth(1).unwrap();
            let needed = text.contains(name) || also.contains(name);
            if needed { format!("{declaration}\n{text}") } else { text }
        })
    }

    fn agent(&mut self, head: &str, settings: &str) -> String {
        let model = self.pick(&["gpt-4o-mini", "gpt-4o"]);
        let (tokens, repairs) = (self.rng.u32(50..400), self.rng.u8(..3));
        let bytes = if self.rng.bool() { "max_input_bytes: 9000," } else { "" };
        format!(
            "agent {head} {{ {settings} {bytes} model: \"{model}\", max_tokens: {tokens}, \
             repairs: {repairs}, timeout: 5 }}"
        )
    }

    fn definition(&mut self) -> String {
        let (name, input, ty) = (self.name(), self.ty(), self.ty());
        let form = self.rng.u8(..7);
        let (text, hazards) = self.watching(|g| match form {
            0 => format!("let {name}: {ty} = {}\n", g.expr(&ty, 1)),
            1 | 2 => format!("let {name} = {}\n", g.function(&input, &ty, 2)),
            _ => {
                let (parameter, body) = g.binding(&input, |g| g.expr(&ty, 3));
                let (.., promises) = g.promises(&body);
                let row = if g.chance(3) { g.row(&body) } else { String::new() };
                format!("flow {name}({parameter}: {input}) -> {ty}{row}{promises} =\n  {body}\n")
            }
        });
        let acts = !matches!(form, 1 | 2) || text.contains("(if ");
        let hazards = Hazards { top_level: hazards.top_level || form < 3 && acts, ..hazards };
        self.scope.push(Binding { name, input: (form > 0).then_some(input), ty, hazards });
        text
    }

    /// A row that covers a body. It is as narrow as the body's own text shows that it can be.
    fn row(&self, body: &str) -> String {
        let is_open = self.scope.iter().any(|it| body.contains(&it.name));
        let effects = [
            ("llm", "writer judge sorter drafter helper"),
            ("Net", "search send helper"),
            ("io", "measure rate login execute save approve helper"),
            ("state", "prefs chat"),
            ("trust", "trust"),
        ];
        let is_used = |actions: &str| is_open || actions.split(' ').any(|it| body.contains(it));
        let used: Vec<_> = effects.iter().filter(|it| is_used(it.1)).map(|it| it.0).collect();
        format!(" ![{}]", used.join(", "))
    }

    /// A spec and a limit for a flow, and their source.
    fn promises(&mut self, body: &str) -> (Vec<spec::Clause>, Limits, String) {
        if !self.features.scopes {
            return Default::default();
        }
        let clauses = spec::clauses(self.rng, body);
        let mut sometimes = |range| self.chance(5).then(|| self.rng.u64(range));
        let limit = Limits {
            calls: sometimes(1..5),
            tokens: sometimes(300..4000),
            usd: sometimes(10..1000).map(|it| it as f64 / 1e5),
            seconds: sometimes(1..80).filter(|_| self.features.clock).map(|it| it as f64 / 1e3),
        };
        let mut text = spec::annotation(&clauses);
        if limit != Limits::default() {
            let fields = serde_json::to_string(&limit).unwrap().replace(['{', '"', '}'], "");
            text += &format!(" limit({fields})");
        }
        (clauses, limit, text)
    }

    /// Makes something with a new variable in scope, and gives the variable's name with it.
    fn binding(&mut self, ty: &Ty, make: impl FnOnce(&mut Self) -> String) -> (String, String) {
        let name = self.name();
        let hazards = Hazards::default();
        let text =
            self.with(Binding { name: name.clone(), input: None, ty: ty.clone(), hazards }, make);
        (name, text)
    }

    fn with(&mut self, binding: Binding, make: impl FnOnce(&mut Self) -> String) -> String {
        self.scope.push(binding);
        let text = make(self);
        self.scope.pop();
        text
    }

    /// Makes something, and says which hazards it holds.
    fn watching(&mut self, make: impl FnOnce(&mut Self) -> String) -> (String, Hazards) {
        let outer = std::mem::take(&mut self.used);
        let text = make(self);
        let inner = self.used;
        self.used = inner.or(outer);
        (text, inner)
    }

    fn banning(&mut self, hazards: Hazards, make: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.banned;
        self.banned = outer.or(hazards);
        let text = make(self);
        self.banned = outer;
        text
    }

    /// Whether these hazards may be used here. If so, they now are.
    fn permits(&mut self, hazards: Hazards) -> bool {
        let banned = self.banned;
        let permitted =
            !(hazards.irreversible && banned.irreversible || hazards.guard && banned.guard);
        if permitted {
            self.used = self.used.or(hazards);
        }
        permitted
    }

    /// A name in scope, of data or of a function.
    fn mention(&mut self, input: Option<&Ty>, ty: &Ty) -> Option<String> {
        let fits = |it: &&Binding| it.input.as_ref() == input && it.ty == *ty;
        let candidates: Vec<_> = self.scope.iter().filter(fits).cloned().collect();
        let binding = self.rng.choice(candidates)?;
        self.permits(binding.hazards).then_some(binding.name)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn chance(&mut self, one_in: u8) -> bool {
        self.rng.u8(..one_in) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}

impl Features {
    /// All that a well-typed program can use, if its runs are to be compared.
    pub const ALL: Features = Features { failures: true, scopes: true, clock: false, slip: false };
}

impl Hazards {
    const IRREVERSIBLE: Hazards = Hazards { irreversible: true, guard: false, top_level: false };
    const GUARD: Hazards = Hazards { irreversible: false, guard: true, top_level: false };

    fn of(action: &str) -> Hazards {
        Hazards { irreversible: matches!(action, "send" | "helper"), ..Hazards::default() }
    }

    fn or(self, other: Hazards) -> Hazards {
        let irreversible = self.irreversible || other.irreversible;
        Hazards {
            irreversible,
            guard: self.guard || other.guard,
            top_level: self.top_level || other.top_level,
        }
    }
}
