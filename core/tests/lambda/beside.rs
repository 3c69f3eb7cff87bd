//! The machine beside call-by-value reduction.

use redexa_core::lambda::{Beside, Notation, Options, Status, Strategy, reduce};

use crate::properties::Named;
use crate::term;

fn beside(text: &str) -> Result<Beside, String> {
    Beside::of(&term(text), Options { max_size: 5000, ..Options::default() }, 300)
}

#[test]
fn each_beta_step_has_its_transitions() {
    let Beside { rounds, halted, derivation } = beside("(λx y. x) (λa. a) true").unwrap();
    let rules = |index: usize| -> Vec<_> {
        rounds[index].states.iter().map(|state| state.last.as_ref().unwrap().rule.name()).collect()
    };
    assert_eq!(rules(0), ["C-Arg", "C-App", "C-Beta"]);
    assert_eq!(rules(1), ["C-Close", "C-App", "C-Beta"]);
    assert_eq!(rules(2), ["C-Var", "C-Halt"]);
    let after_first = &rounds[0].states[2].branches[0];
    assert_eq!(after_first.control, "λy. x");
    assert_eq!(after_first.env, [("x".into(), "(λa. a)".into())]);
    assert_eq!(after_first.frames[0].context, "□ true");
    assert!(halted);
    assert_eq!(derivation.term(rounds[2].index).to_string(), "λa. a");
}

#[test]
fn an_open_term_is_refused_and_a_cycle_ends() {
    assert_eq!(beside("K y").err().unwrap(), "`y` is free, and the machine runs only closed terms");
    let omega = beside("Ω").unwrap();
    assert!(!omega.halted && omega.derivation.repeats().is_some());
}

#[test]
fn the_machine_binds_what_reduction_substitutes() {
    let mut rng = fastrand::Rng::with_seed(6);
    let random = (0..300).map(|_| Named::random(&mut rng, 14, &[]).text());
    let defined = ["two = succ 1\nadd two two K I", "Z (λr b. b (λu. r false) I I) true"];
    let mut halted = 0;
    for text in random.chain(defined.map(String::from)) {
        let beside = beside(&text).unwrap();
        let betas = &beside.rounds[..beside.rounds.len() - usize::from(beside.halted)];
        for round in betas {
            let redex = beside.derivation.steps()[round.index].redex;
            let layout = beside.derivation.term(round.index).layout(Notation::Named, usize::MAX);
            let binder = layout.nodes[redex.position + 1].name.trim_end_matches('\'');
            assert_eq!(round.states.last().unwrap().branches[0].env[0].0, binder, "{text}");
        }
        if beside.halted {
            let reduction = reduce(&term(&text), Strategy::Value.into());
            assert_eq!(
                (reduction.status, reduction.steps),
                (Status::Normal, betas.len()),
                "{text}"
            );
            halted += 1;
        }
    }
    assert!(halted > 200, "only {halted} terms halted");
}
