use redexa_core::view::{Graph, Kind, Rect};

use crate::{arrow, program};

fn graph(source: &str) -> Graph {
    Graph::of(&program(source))
}

#[track_caller]
fn check(source: &str, expected: &str) {
    let graph = graph(source);
    let mut edges: Vec<_> = graph.edges.iter().map(|edge| arrow(&graph, edge)).collect();
    let mut expected: Vec<_> = expected.split(';').map(str::trim).collect();
    edges.sort();
    expected.sort();
    assert_eq!(edges, expected);
}

#[test]
fn each_construct_has_its_edges() {
    check("let main = a >> b", "input -> a; a -> b; b -> result");
    check(
        "let main = If(ok, a, Id)",
        "input -> If; If -> ok; ok -true> a; ok -false> Id; a -> *; Id -> *; * -> result",
    );
    check(
        "let main = Route(a, { x: b }, c)",
        "input -> Route; Route -> a; a -x> b; a -otherwise> c; b -> *; c -> *; * -> result",
    );
    check(
        "let main = Pair(a, b) >> Fst",
        "input -> Pair; Pair -> a; Pair -> b; a -> *; b -> *; * -> Fst; Fst -> result",
    );
    check(
        "let main = Loop(a, ok, 3)",
        "input -> Loop ≤ 3; Loop ≤ 3 -> ok; ok -false> a; a -again> Loop ≤ 3; ok -done> *; * -> result",
    );
    check(
        "let main = Guard(a, ok, 1)",
        "input -> Guard ≤ 2; Guard ≤ 2 -> a; a -> ok; ok -retry> Guard ≤ 2; ok -> result",
    );
}

#[test]
fn expressions_are_drawn_in_the_order_of_evaluation() {
    check(
        "flow main(x: Str) -> Str = let y = b(a(x)) in if ok(y) then c(y) else \"no\"",
        "input -> a; a -> b; b -> if; if -> ok; ok -true> c; ok -false> \"no\"; c -> *; \"no\" -> *; * -> result",
    );
    check("let main = 1 + 2", "input -> 1 + 2; 1 + 2 -> result");
}

#[test]
fn a_function_that_is_passed_in_is_drawn_where_it_is_applied() {
    check(
        "flow twice(f: Str -> Str) = f >> f\nlet main = twice(a) >> twice(b)",
        "input -> a; a -> a; a -> b; b -> b; b -> result",
    );
}

#[test]
fn a_definition_is_drawn_at_each_use() {
    let graph = graph("let both = a >> b\nlet main = both >> both");
    let labels = |kind| graph.parts.iter().filter(move |it| it.kind == kind).map(|it| &it.label);
    assert!(labels(Kind::Agent).eq(["a", "b", "a", "b"]));
    assert!(labels(Kind::Group).eq(["both", "both"]));
}

#[test]
fn definitions_that_double_up_are_folded() {
    let doubles: String = (1..60).map(|n| format!("let f{n} = f{0} >> f{0}\n", n - 1)).collect();
    let graph = graph(&format!("let f0 = a\n{doubles}let main = f59"));
    assert!(graph.parts.len() < 2000);
    assert!(graph.nodes().any(|(_, node)| node.kind == Kind::Folded));
}

#[test]
fn labels_stay_text_in_mermaid_and_dot() {
    let graph = graph(r#"let main = Route(a, { "\"]|<b>\\N&\n`": b })"#);
    assert_eq!(
        graph.to_mermaid(),
        r##"flowchart TD
  n0(["input"])
  n1{{"Route"}}
  n2("a")
  n3("b")
  n5((" "))
  n7(["result"])
  n1 --> n2
  n2 -->|"#34;#93;#124;#60;b#62;#92;N#38; #96;"| n3
  n3 --> n5
  n0 --> n1
  n5 --> n7
"##
    );
    assert!(graph.to_dot().contains(r#"  n2 -> n3 [label="\"]|<b>\\N&amp; `"]"#));
}

#[test]
fn parts_lie_inside_their_parents_and_edges_miss_the_nodes() {
    let graph = graph(
        "let inner = Loop(Guard(Route(a, { x: b, a_long_label: Guard(c, ok, 1) }), ok, 2), If(ok, ok, ok), 3)
         let main = Par(inner, a >> b, inner) >> \\x. to_text(x)",
    );
    let layout = graph.layout();
    let corners = |it: Rect| (it.x, it.y, it.x + it.width, it.y + it.height);
    for (part, rect) in graph.parts.iter().zip(&layout.parts) {
        let (inner, outer) =
            (corners(*rect), corners(part.parent.map_or(*rect, |it| layout.parts[it])));
        let margins = [inner.0 - outer.0, inner.1 - outer.1, outer.2 - inner.2, outer.3 - inner.3];
        assert!(margins.iter().all(|margin| *margin > -0.01), "{part:?}");
    }
    for (index, node) in graph.nodes() {
        let (left, top, right, bottom) = corners(layout.parts[index]);
        for line in layout.edges.iter().flat_map(|points| points.windows(2)) {
            let ((x1, y1), (x2, y2)) = (line[0], line[1]);
            let gaps =
                [left - x1.max(x2), x1.min(x2) - right, top - y1.max(y2), y1.min(y2) - bottom];
            assert!(gaps.iter().any(|gap| *gap > -0.01), "{line:?} crosses {node:?}");
        }
    }
}
