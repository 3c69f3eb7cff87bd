//! What the lab shows: derivations, layouts, graphs, exercises and exports.

use redexa_core::lambda::{
    Answer, Claim, Derivation, Form, Format, Graph, Mistake, Notation, Options, Redex, Rule,
    Status, Strategy, judge,
};

use crate::term;

fn derive(source: &str, strategy: Strategy) -> Derivation {
    let mut derivation = Derivation::new(term(source), strategy.into());
    derivation.finish();
    derivation
}

#[test]
fn renaming_and_unfolding_are_visible_steps() {
    let derivation = derive("K y (I z)", Strategy::Normal);
    assert_eq!(
        derivation.export(Format::Text, Notation::Named),
        "   K y (I z)\n=δ (λx y. x) y (I z)\n=α (λx y'. x) y (I z)\n→β (λy'. y) (I z)\n→β y\n"
    );
    let sentences: Vec<_> = (0..4).filter_map(|index| derivation.explain(index)).collect();
    assert_eq!(
        sentences,
        [
            "Unfold `K` to `λx y. x`.",
            "Rename `y` to `y'`, so that the argument's own `y` is not captured.",
            "In the leftmost outermost redex, substitute `y` for `x`.",
            "In the leftmost outermost redex, discard `I z`, since the body never uses `y'`.",
        ]
    );
    assert_eq!(derivation.count(4), 2);
}

#[test]
fn need_reduces_the_copies_of_an_argument_together() {
    let derivation = derive("(λx. x x) ((λy. y) (λz. z))", Strategy::Need);
    assert_eq!(derivation.term(2).to_string(), "(λz. z) (λz. z)");
    let layout = derivation.term(1).layout(Notation::Named, 100);
    assert_eq!(layout.nodes.iter().filter(|node| node.shared == Some(0)).count(), 2);
}

#[test]
fn any_redex_can_be_picked_and_taken_back() {
    let mut derivation = Derivation::new(term("(λx. a) ((λy. y y) (λy. y y))"), Options::default());
    let inner = derivation.last().redexes(false)[1];
    assert_eq!(derivation.pick(inner), Some(()));
    assert_eq!(derivation.pick(Redex { rule: Rule::Beta, position: 1 }), None);
    // The term came back, but not by the strategy's doing.
    assert_eq!(derivation.finish(), Status::Normal);
    derivation.truncate(0);
    assert_eq!((derivation.finish(), derivation.steps().len()), (Status::Normal, 1));
}

#[test]
fn a_layout_locates_the_parts_of_a_substitution() {
    let layout = term("(λx. x (λx. x) x) (f a)").layout(Notation::Named, 100);
    let parts = layout.substitution(0).unwrap();
    assert_eq!((parts.binder, parts.argument, parts.occurrences), (1, 8, vec![4, 7]));
    assert_eq!(parts.landings, [2, 7]);
    assert_eq!(term("f (a b) (c d) (e g)").abridged(4), "f … … …");
}

#[test]
fn paths_part_and_meet_again() {
    let graph = Graph::explore(&term("f (I a) (I b)"), Options::default(), 50);
    let edges: Vec<_> = graph.edges.iter().map(|edge| (edge.from, edge.to)).collect();
    assert_eq!(edges, [(0, 1), (0, 2), (1, 3), (2, 3)]);
    assert_eq!(graph.find(&term("f a b")), Some(3));
    let endless = Graph::explore(&term("Y f"), Options::default(), 5);
    assert!(endless.vertices.len() == 5 && endless.vertices[4].cut);
}

#[test]
fn each_mistake_is_named() {
    let x = || "x".into();
    for (start, answer, mistake) in [
        ("(λx y. x y) y", "λz. y z", None),
        ("(λx y. x y) y", "(λx z. x z) y", None),
        ("succ 1", "λf x. f (1 f x)", None),
        ("(λx y. x y) y", "λy. y y", Some(Mistake::Captured("y".into()))),
        ("λy. (λx y. x) (f y)", "λy y. f y", Some(Mistake::Captured("y".into()))),
        ("(λx. f x) (I a)", "(λx. f x) a", Some(Mistake::WrongRedex)),
        ("(λx y. x) a b", "a", Some(Mistake::SeveralSteps(2))),
        ("f (I a) (I b) (I c)", "f (I a) b c", Some(Mistake::SeveralSteps(2))),
        ("(λx. x x) a", "a x", Some(Mistake::MissedUse(x()))),
        ("(λx. x (λx. x)) a", "a (λx. a)", Some(Mistake::ReplacedShadowed(x()))),
        ("(λx. f x) a", "λx. f a", Some(Mistake::KeptBinder(x()))),
        ("(λx. f x) (a b)", "f a b", Some(Mistake::Parentheses)),
        ("(λx. x) a", "(λx. x) a", Some(Mistake::Unchanged)),
        ("f a", "a", Some(Mistake::AlreadyNormal)),
        ("(λx. x) a", "b", Some(Mistake::Other)),
    ] {
        let verdict = judge(&term(start), Options::default(), Answer::Next(&term(answer)));
        assert_eq!(verdict.mistake, mistake, "{start} to {answer}: {}", verdict.message);
    }
    let stop = |strategy: Strategy| judge(&term("λa. I a"), strategy.into(), Answer::Finished);
    assert_eq!(stop(Strategy::Normal).message, "Not yet normal: `(λx. x) a` is still a redex.");
    assert_eq!(stop(Strategy::Value).mistake, None);
}

#[test]
fn claims_are_checked() {
    let start = term("(λx. f x x) (I a)");
    for (claim, right, wrong) in [
        (Claim::Same, "(λy. f y y) ((λz. z) a)", "f a a"),
        (Claim::Beta, "(λx. f x x) a", "f a a"),
        (Claim::Step(Strategy::Normal), "f (I a) (I a)", "(λx. f x x) a"),
        (Claim::Steps(Some(Strategy::Normal)), "f a (I a)", "f (I a) a"),
        (Claim::Steps(None), "f (I a) a", "f a b"),
        (Claim::Normalizes, "f a a", "f a (I a)"),
    ] {
        assert!(
            claim.holds(&start, &term(right)) && !claim.holds(&start, &term(wrong)),
            "{claim:?}"
        );
    }
    let forms =
        |source| [Form::Strong, Form::Weak, Form::Head].map(|form| term(source).is_in(form));
    assert_eq!(forms("λx. I x"), [false, true, false]);
    assert_eq!(forms("f (I x)"), [false, false, true]);
}

#[test]
fn latex_sets_greek_names_as_mathematics() {
    let latex = derive("α τ2 Σ Ρ ω_ο", Strategy::Normal).export(Format::Latex, Notation::Named);
    let row = r"  & \alpha \;\tau _{2}\;\Sigma \;P \;\text{$\omega$\_$o$}";
    assert_eq!(latex.lines().nth(1), Some(row));
}

#[test]
fn exports_mark_the_redex_and_escape_names() {
    let derivation = derive("f ((λx1 ab. x1) \"<&$\")", Strategy::Normal);
    assert_eq!(
        derivation.export(Format::Latex, Notation::Named),
        r#"\begin{align*}
  & f\;\underline{((\lambda x_{1}\,\mathit{ab}.\,x_{1})\;\text{"<\&\$"})} \\
  \to_\beta\; & f\;(\lambda \mathit{ab}.\,\text{"<\&\$"})
\end{align*}
"#
    );
    let svg = derivation.export(Format::Svg, Notation::Named);
    assert!(svg.contains(">((λx1 ab. x1) \"&lt;&amp;$\")</text>"));
}
