//! Programs: whatever parses can be formatted, and whatever checks can be run and replayed.
#![no_main]

use redexa_core::{assist, compile, lambda, syntax};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let seed = text.len() as u64;
    syntax::tokens(text);
    if seed % 8 == 1 {
        let middle = text.len() as u32 / 2;
        assist::mention(text, middle);
        assist::completions(text, middle);
    }
    let program = redexa_fuzz::exercise(text.into(), seed);
    if let Some(source) = program.as_ref().and_then(|program| lambda::church_source(program).ok()) {
        lambda::parse(&source).expect("a program's λ-term can be read");
    }

    let Ok(formatted) = syntax::format(text) else { return };
    assert_eq!(syntax::format(&formatted).as_ref(), Ok(&formatted), "formatting is not stable");
    let [before, after] = [text, &formatted].map(|text| syntax::parse(text, 0).module);
    assert_eq!(syntax::print(&before), syntax::print(&after), "formatting changed the program");
    if program.is_some() {
        compile(formatted.as_str().into()).expect("the formatted program checks");
    }
});
