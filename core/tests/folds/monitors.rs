use std::sync::Arc;

use redexa_core::compile;
use redexa_core::policy::{Clause, Gate, Monitor, Request, clauses};
use redexa_core::program::{ActionId, Program};
use redexa_core::value::Value;
use redexa_core::view::Monitors;

const TOOLS: &str = "tool open: Any -> Unit\ntool send: Any -> Unit\n";

struct Watched {
    program: Arc<Program>,
    clauses: Vec<Clause>,
    monitor: Monitor,
}

impl Watched {
    fn by(spec: &str) -> Self {
        let program = compile((*format!("{TOOLS}let main = send")).into()).unwrap();
        let spec = redexa_core::syntax::parse_spec(spec, 0).unwrap();
        let clauses = clauses(&program, &spec, &mut |_| Vec::new(), &mut Vec::new());
        Watched { monitor: Monitor::new(&clauses, false), program, clauses }
    }

    /// Makes a request that succeeds if it is let through.
    fn request(&mut self, name: &str, argument: impl Into<Value>, branch: &[u32]) -> Gate {
        let action = self.program.actions.iter().position(|action| action.name == name).unwrap();
        let (action, argument) = (ActionId(action as u32), &argument.into());
        let request = Request {
            program: &self.program,
            action,
            argument,
            handled: false,
            branch,
            purpose: None,
        };
        let gate = self.monitor.gate(&self.clauses, &request);
        if gate == Gate::Pass {
            self.monitor.advance(&self.clauses, &request);
            self.monitor.succeed(&self.clauses, &request);
        }
        gate
    }
}

/// Whether `allow` lets an argument through, and whether `deny` stops it.
fn judged(constraint: &str, argument: Value) -> (bool, bool) {
    let passes = |form| {
        Watched::by(&format!("{form}(open({constraint}))")).request("open", argument.clone(), &[])
            == Gate::Pass
    };
    (passes("allow"), !passes("deny"))
}

const YES: (bool, bool) = (true, true);
const NO: (bool, bool) = (false, false);
const DOUBT: (bool, bool) = (false, true);

#[test]
fn globs() {
    for (glob, text, expected) in [
        ("a/*", "a/b.md", YES),
        ("a/*", "a/b/c", NO),
        ("a/**", "a/b/c", YES),
        ("a/**", "ab/c", NO),
        ("**/*.env", ".env", YES),
        ("**/key", "a/b/key", YES),
        ("**/key", "monkey", NO),
        ("a/**/z", "a/z", YES),
        ("*@example.com", "ann@example.com", YES),
        ("*@example.com", "ann@example.com.test", NO),
        ("报告/*", "报告/一", YES),
        ("a\\\\*", "a*", YES),
        ("a\\\\*", "ab", NO),
        ("a/**", "a/b..c", YES),
        ("**", "../a", YES),
        ("../a", "../a", YES),
        ("a/**", "a/../b", DOUBT),
        ("a/**", "b/../a/c", DOUBT),
        ("a/*", "a/..", DOUBT),
        ("a/**", "a/..\\b", DOUBT),
        ("a/**", "a/%2e%2E%2fb", DOUBT),
        ("a/**", "a/.\t./b", DOUBT),
        ("a/**", "a/..?q", DOUBT),
        ("a/**", "a/..;/b", DOUBT),
        ("a/**", "a/.. /b", DOUBT),
        ("a/**", "a/%252e%252e/b", DOUBT),
        ("admin/**", "%61dmin/b", DOUBT),
        ("a/**", "a/100%25 b%zz", YES),
        ("*@example.com", "root,ann@example.com", DOUBT),
        ("a/**", "./a/b", DOUBT),
        ("/a/b", "/a//b/", DOUBT),
        ("a/b", "a\\b", DOUBT),
        ("a/*", "a/b\\c", DOUBT),
        ("a/*", "A/b", DOUBT),
        ("https://*.example.com/*", "https://docs.example.com/a?b#c", YES),
        ("https://*.example.com/*", "https://other.test#.example.com/a", DOUBT),
        ("*@example.com", "bob@other.test,ann@example.com", DOUBT),
    ] {
        assert_eq!(judged(&format!("\"{glob}\""), text.into()), expected, "{glob} on {text}");
    }
}

#[test]
fn a_glob_does_not_backtrack() {
    assert_eq!(judged(&format!("\"{}b\"", "**a".repeat(30)), (*"a".repeat(2000)).into()), NO);
}

#[test]
fn constraints() {
    for (constraint, argument, expected) in [
        (r#"to: "*@a""#, r#"{ "to": ["x@a", "y@a"] }"#, YES),
        (r#"to: "*@a""#, r#"{ "to": ["x@a", "y@b"] }"#, DOUBT),
        (r#"to: "*@a""#, r#"{ "to": 1 }"#, NO),
        (r#"to: "*@a""#, "{}", NO),
        (r#"to: ["a", "b"]"#, r#"{ "to": "b" }"#, YES),
        ("file.size: 1, dry: true", r#"{ "file": { "size": 1.0 }, "dry": true }"#, YES),
        ("file.size: 1, dry: true", r#"{ "file": { "size": 1 }, "dry": false }"#, NO),
    ] {
        assert_eq!(judged(constraint, Value::from_json(argument).unwrap()), expected, "{argument}");
    }
}

#[test]
fn an_approval_is_of_one_value_and_for_one_request() {
    let mut run = Watched::by("approve >> send");
    run.request("approve", "a", &[]);
    assert_eq!(run.request("send", "b", &[]), Gate::NeedsApproval(0));
    assert_eq!(run.request("send", "a", &[]), Gate::Pass);
    assert_eq!(run.request("send", "a", &[]), Gate::NeedsApproval(0));
}

#[test]
fn nobody_is_asked_about_a_denied_request() {
    assert_eq!(
        Watched::by("approve >> send & at_most(0, send)").request("send", "a", &[]),
        Gate::Deny(1)
    );
}

#[test]
fn a_guard_is_shared_only_after_the_join() {
    let mut run = Watched::by("open >> send");
    run.request("open", "", &[0, 0]);
    assert_eq!(run.request("send", "", &[0, 1]), Gate::Deny(0));
    assert_eq!(run.request("send", "", &[0, 0, 3, 1]), Gate::Pass);
    run.monitor.join(&[]);
    assert_eq!(run.request("send", "", &[1, 1]), Gate::Pass);
}

#[test]
fn each_request_owes_its_own_sequel() {
    let mut run = Watched::by("open followed_by send");
    for name in ["send", "open", "open", "send"] {
        run.request(name, "", &[]);
    }
    assert_eq!(run.monitor.unmet(), [0]);
    run.request("send", "", &[]);
    assert!(run.monitor.unmet().is_empty());
}

#[test]
fn a_proved_clause_has_no_monitor() {
    let program =
        compile((*format!("{TOOLS}flow main(x: Str) ~ deny(open) = send(x)")).into()).unwrap();
    assert!(Monitor::new(&program.scopes[0].clauses, false).is_idle());
    assert!(!Monitor::new(&program.scopes[0].clauses, true).is_idle());
}

#[test]
fn monitors_are_drawn() {
    let program = compile(
        (*format!("{TOOLS}flow main(x: Str) ~ at_most(1, send(\"<a>\")) = send(x)")).into(),
    );
    let monitors = Monitors::of(&program.unwrap());
    let dot = r#"digraph monitors {
  rankdir=LR
  subgraph cluster_0 { label="main: at_most(1, send(\"<a>\"))"
    m0s0 [label="0 seen", shape=oval]
    m0s1 [label="1 seen", shape=oval]
    m0s2 [label="broken", shape=octagon]
    m0s0 -> m0s1 [label="send(\"<a>\")"]
    m0s1 -> m0s2 [label="send(\"<a>\")"]
  }
}
"#;
    assert_eq!(monitors.to_dot(), dot);
    assert!(monitors.to_mermaid().contains("m0s1 -->|\"send#40;#34;#60;a#62;#34;#41;\"| m0s2\n"));
}
