//! Other frameworks' configs. An input is files, each after a line of `--- ` and its name.
#![no_main]

use redexa_core::source::{File, Sources};
use redexa_core::{import, syntax};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sections = text.split("--- ").filter_map(|section| section.split_once('\n'));
    let files = sections.map(|(name, text)| File { name: name.into(), text: text.into() });
    let sources = Sources { files: files.collect(), entry: None };
    import::groups(&sources);
    if let Some(imported) = import::read(&sources) {
        // An importer writes source, so a syntax error is its own fault, unless it is for a limit.
        let mut findings = imported.diagnostics.iter();
        let own = findings.find(|it| it.code.starts_with("E0") && !it.message.contains("nest"));
        assert_eq!(own, None);
        let source = syntax::print(&imported.module);
        assert_eq!(syntax::parse(&source, 0).diagnostics, [], "{source}");
    }
    redexa_fuzz::exercise(sources, text.len() as u64);
});
