import assert from "node:assert/strict";
import { test } from "node:test";
import { alphaEqual, derive, normalize, RedexaError, reduce, toLambda } from "redexa";

test("reduce counts steps, and folds its result back to a name", () => {
  assert.deepEqual(reduce("add 2 1"), {
    term: "λf x. f (f (f x))",
    folded: "3",
    steps: 6,
    status: "normal",
    reason: "normal form",
  });
  assert.equal(reduce("yes = \\a b -> a\nnot (not yes)").folded, "yes");
  assert.equal(reduce("K a b", { prelude: false }).term, "K a b");
  assert.equal(reduce("λx. f x", { eta: true }).term, "f");
});

test("each strategy goes by its name", () => {
  const steps = (strategy) => reduce("(λx. x x) (I (λa. I a))", { strategy }).steps;
  assert.deepEqual(["normal", "applicative", "name", "value", "need"].map(steps), [6, 4, 5, 4, 4]);
});

test("each way of not ending has its status", () => {
  const growing = "(λx. x x x) (λx. x x x)";
  assert.equal(reduce("(λx. x x) (λx. x x)", { fuel: Infinity }).status, "cycle");
  assert.equal(reduce(growing, { fuel: 5 }).status, "fuel");
  assert.equal(reduce(growing, { maxSize: 50 }).status, "size");
  assert.throws(() => normalize("Ω"), { kind: "limit", status: "cycle" });
  assert.throws(() => normalize(growing, { fuel: 5 }), { kind: "limit", status: "fuel" });
});

test("a trace shows the renaming that avoids a capture", () => {
  const { trace, steps } = reduce("(λx y. x) y", { trace: true });
  assert.deepEqual(
    trace.map(({ term, rule }) => [term, rule]),
    [
      ["(λx y. x) y", "alpha"],
      ["(λx y'. x) y", "beta"],
      ["λy'. y", null],
    ],
  );
  assert.equal(steps, 1);
  assert.deepEqual(trace[1].spans.at(-1), ["y", "argument"]);
  assert.equal(derive("(λx y. x) a", { deBruijn: true }).text, "   (λ λ 1) a\n→β λ a\n");
});

test("normalize gives a term that alphaEqual can check", () => {
  const factorial = "Y (λr n. iszero n 1 (mul n (r (pred n)))) 5";
  assert(alphaEqual(normalize(factorial), "120"));
  assert.equal(normalize(factorial, { fold: true }), "120");
  assert(alphaEqual("\\x y -> x", "λa.λb.a"));
  assert(!alphaEqual("λx. y", "λy. y"));
});

test("Church 5,000,000 normalises on the default stack", () => {
  const text = normalize("mul 1000 5000");
  assert.equal(text.length - text.indexOf(")"), 4_999_999);
});

test("bad input is refused with its cause", () => {
  assert.throws(
    () => reduce("f\n  (λx. x"),
    (error) => {
      assert(error instanceof RedexaError);
      assert.equal(error.kind, "compile");
      assert.match(error.message, /this `\(` is never closed/);
      assert.deepEqual([error.diagnostics[0].line, error.diagnostics[0].column], [2, 3]);
      return true;
    },
  );
  assert.throws(() => reduce("a", { strategy: "lazy" }), { kind: "usage", message: /`need`/ });
  assert.throws(() => reduce("a", { fuel: -1 }), { kind: "usage" });
  assert.throws(() => reduce("a", { feul: 1 }), { kind: "usage", message: /`feul`/ });
  assert.throws(() => alphaEqual("a", 1), { kind: "usage", message: /must be a string/ });
});

test("a program's λ-term is a file that the reducer reads", () => {
  const text = toLambda('agent a { system: "A." }\nlet main = \\(x: Str). (Pair(Id, a) >> Fst)(x)');
  assert.match(text, /^-- a: an oracle/);
  assert.equal(normalize(text), "λx. x");
  const handled = 'flow main(x: Str) -> Str = handle fail(x) with { fail(e) => finish "ok" }';
  assert.throws(() => toLambda(handled), { kind: "compile", message: /E510/ });
});
