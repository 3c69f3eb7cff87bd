//! λ-terms: printing can be read back, and the fast normaliser agrees with the textbook reducer.
#![no_main]

use redexa_core::lambda::{
    Definitions, Derivation, Format, Notation, Options, Status, Strategy, normalize, parse, reduce,
};

const MAX_SIZE: usize = 2000;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(term) = parse(text) else { return };
    if term.size() > MAX_SIZE {
        return;
    }
    let printed = term.to_string();
    Definitions::default().read(&printed).expect("a printed term can be read");

    let options = Options { fuel: 200, max_size: MAX_SIZE, ..Options::default() };
    let (slow, fast) = (reduce(&term, options), normalize(&term, 2000, 10 * MAX_SIZE));
    if let (Status::Normal, Ok(fast)) = (slow.status, fast) {
        assert_eq!(slow.term, fast.term());
    }

    let strategy = Strategy::ALL[text.len() % Strategy::ALL.len()];
    let options = Options { strategy, eta: text.len().is_multiple_of(2), fuel: 5, ..options };
    reduce(&term, Options { fuel: 200, ..options });
    let mut derivation = Derivation::new(term, options);
    for _ in 0..8 {
        derivation.advance().ok();
    }
    derivation.explain(0);
    let format = [Format::Text, Format::Latex, Format::Svg][text.len() % 3];
    derivation.export(format, Notation::Named);
});
