//! `lib.rs` lists the modules in paragraphs, one for each phase.

use crate::texts;

#[test]
fn a_module_imports_only_from_earlier_phases() {
    let root = texts("src/lib.rs");
    let declared = |line: &str| Some(line.split_once("mod ")?.1.strip_suffix(';')?.to_owned());
    let mut earlier = Vec::new();
    for phase in root.split("\n\n") {
        let modules: Vec<_> = phase.lines().filter_map(declared).collect();
        for module in &modules {
            let text = texts(format!("src/{module}")) + &texts(format!("src/{module}.rs"));
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let name = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                // What is not in a module is exported from `api`.
                let used = if root.contains(&format!("mod {name};")) { name } else { "api" };
                let is_allowed = used == module || earlier.iter().any(|it| it == used);
                assert!(
                    is_allowed,
                    "`{module}` imports `{used}`, which is not in an earlier phase"
                );
            }
        }
        earlier.extend(modules);
    }
    assert!(earlier.len() > 20, "only {earlier:?} were found");
}
