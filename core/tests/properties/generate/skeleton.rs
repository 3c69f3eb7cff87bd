//! Programs that are all actions and control, over so few actions that clauses often bite.

use fastrand::Rng;

use super::{Binding, Features, Generated, Generator, Hazards, Ty};

/// A program whose every statement may use `x`, a `Note`.
pub fn skeleton(rng: &mut Rng, features: Features) -> Generated {
    let mut g = Generator::new(rng, features);
    let inner = g.banning(Hazards::GUARD.or(Hazards::IRREVERSIBLE), |g| g.steps(1));
    let promise = g.promises(&inner).2;
    let mut text = format!("flow inner(x: Note) -> Unit{promise} = {inner}\n");
    let (input, ty, hazards) = (Some(Ty::Note), Ty::Unit, Hazards::default());
    g.scope.push(Binding { name: "inner".into(), input, ty, hazards });
    let depth = g.rng.u32(1..4);
    let body = format!("{}; {}", g.steps(depth), g.steps(depth - 1));
    let (spec, limit, promises) = g.promises(&body);
    text += &format!("flow main(x: Note) -> Unit{promises} =\n  {body}\n");
    let (source, input) = (g.declare(&text, "Mail send"), Ty::Note.value(g.rng));
    Generated { source, input, output: Ty::Unit, spec, grant: Vec::new(), limit }
}

impl Generator<'_> {
    /// An expression of type `Unit`. In a form, `@` is another, and `?` is a test.
    fn steps(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.step() };
        let form = self.pick(&[
            "(@; @)",
            "(@; @; @)",
            "(if ? then @ else @)",
            "(if ? then @ else ())",
            r#"(@; if ? then () else fail("no"))"#,
            r"(Loop(\(x: Note). (@; x), \x. ?, 2)(x); ())",
            r"(Pair(\(x: Note). @, \(x: Note). @)(x); ())",
            r"(Map(\(x: Note). @, 2)([x, { ...x, n: 1 }]); ())",
            r"Guard(\(x: Note). @, \_. ?, 1)(x)",
            "(handle (@; @) with { fail(_) => finish @ })",
            r#"(handle (@; @; if ? then () else fail("no")) with { fail(_) => finish (@; @) })"#,
            "(handle (@; @) with { save(x) => (@; if ? then resume 1 else finish ()) })",
            "(handle (@; @) with { measure(_) => (@; resume 1) })",
            "(handle (@; @) with { approve(_) => resume ?, send(_) => resume () })",
        ]);
        let banned = match form {
            _ if !self.features.failures
                && (form.contains("fail") || form.starts_with("Guard")) =>
            {
                return self.steps(depth + 1);
            }
            _ if form.starts_with("Guard") && !self.permits(Hazards::GUARD) => return self.step(),
            _ if form.starts_with("Guard") => Hazards::IRREVERSIBLE,
            _ if form.contains("resume 1") => Hazards::GUARD,
            _ => Hazards::default(),
        };
        let parts = form.chars().map(|c| match c {
            '@' => self.banning(banned, |g| g.steps(depth)),
            '?' => self.pick(&["x.n > 1", "x.n % 2 == 0", "measure(x.to) > 1"]).into(),
            c => c.to_string(),
        });
        parts.collect()
    }

    fn step(&mut self) -> String {
        let step = self.pick(&[
            "(save(x); ())",
            "(save(approve(x)); ())",
            r#"(save({ to: "in/x", n: 1 }); ())"#,
            "(approve(x); ())",
            "(measure(x.to); ())",
            "(judge(x.to); ())",
            r#"prefs.set("a", prefs.get("a", 0) * 2 + measure(x.to))"#,
            r#"prefs.set("a", measure(x.to))"#,
            "send(x)",
            "send(approve(x))",
            "(helper(x.to); ())",
            "inner(x)",
        ]);
        let irreversible = step.contains("send") || step.contains("helper");
        let permitted = self.permits(Hazards { irreversible, ..Hazards::default() });
        if permitted && !(step == "inner(x)" && self.scope.is_empty()) { step } else { "()" }.into()
    }
}
