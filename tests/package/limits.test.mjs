// Past each limit the refusal is clear, and the wasm instance lives on.
import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { check, compile, reduce } from "redexa";

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");
const doubled = (times, seed = "a") => `Loop(\\(s: Str). s + s, \\s. false, ${times})("${seed}")`;
const errors = (source) => check(source).diagnostics.filter((it) => it.severity === "error");

afterEach(async () => {
  assert.ok(process.resourceUsage().maxRSS < 2 << 20, "the process took over 2 GiB");
  assert.equal((await compile("let main = upper").run("alive")).value, "ALIVE");
});

const GROWING = {
  "a string that doubles": doubled(99),
  "a shared tree that doubles": "Loop(\\(t: Any). [t, t], \\t. false, 99)(0)",
  "many results that each fit": `let big = ${doubled(24)} in
    Map(\\(c: Str). big + c, 9999)(split(${doubled(10)}, ""))`,
};
for (const [name, body] of Object.entries(GROWING)) {
  test(`${name} is too large`, async () => {
    const { error } = await compile(`flow main(x: Str) = ${body}`).run("x");
    assert.equal(error.kind, "too_large");
  });
}

test("a billion nested branches end at the step limit", async () => {
  const program = compile(`agent ask
    flow main(x: Str) = let all = split(${doubled(10)}, "") in
      Map(\\_. Map(\\_. Map(ask, 1024)(all), 1024)(all), 1024)(all)`);
  const { error } = await program.run("x", { model: async () => "ok", stepLimit: 200_000 });
  assert.equal(error.kind, "step_limit");
});

test("JSON that is all brackets is refused as it is read", async () => {
  const source = `flow main(x: Str) = parse_json("[" + ${doubled(21, "[[]],[],")} + "1]")`;
  assert.match((await compile(source).run("x")).error.message, /larger than 64 MiB/);
});

test("a reply past the limit fails its call", async () => {
  const model = async () => "a".repeat(65 << 20);
  assert.equal((await compile("agent main").run("x", { model })).error.kind, "invalid_result");
});

test("a journal never outgrows what can be read back", async () => {
  const program = compile(`tool read: Int -> Str readonly
    let main = Loop(read >> length, \\n. false, 99)`);
  let calls = 0;
  const page = "a".repeat(63 << 20);
  const read = async () => {
    calls += 1;
    return page;
  };
  const { error } = await program.run(0, { tools: { read } });
  assert.match(error.message, /the journal has no room/);
  assert.equal(calls, 5);
});

const aliases = lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
const generics = lines(30, (n) => `flow f${n + 1}<T>(x: T) = f${n}(f${n}(x))`);
const config = (text) => ({ files: { "agent.yaml": `type: simple\nsystemPrompt: Hi.\n${text}` } });
const REFUSED = {
  "a long source": [() => " ".repeat(65 << 20), /longer than 64 MiB/],
  "a source of too many tokens": [() => `let main = [${"1,".repeat(3e6)}]`, /4 million tokens/],
  "deep nesting": [() => `let main = ${"(".repeat(1e5)}`, /more than 100 levels/],
  "a type that squares": [
    () => `flow f0<T>(x: T) = (x, x)\n${generics}\nlet main = 1`,
    /10000 parts/,
  ],
  "a YAML alias bomb": [() => config(`a0: &a0 [x]\n${aliases}`), /aliases expand/],
  "a long config": [() => config(`a: [${"1,".repeat(5e6)}]`), /longer than 8 MiB/],
};
for (const [name, [source, cause]] of Object.entries(REFUSED)) {
  test(`${name} is refused`, () => assert.match(errors(source())[0].message, cause));
}

test("a flood of findings is cut short, and keeps its errors", () => {
  const warnings = lines(2000, (n) => `flow f${n}(x: Str) = "{x}"`);
  const { ok, diagnostics } = check(`${warnings}\nlet main = missing`);
  assert.deepEqual([ok, diagnostics.length], [false, 1001]);
  assert.equal(diagnostics[0].message, "1001 more findings are left out");
  assert.equal(diagnostics.at(-1).code, "E100");
});

test("a λ-term is refused when it is too long, and stopped when it grows", () => {
  assert.throws(() => reduce("x ".repeat(9 << 20)), /longer than 16 MiB/);
  assert.throws(() => reduce("99999999"), /20000000 nodes/);
  assert.equal(reduce("(λx. x x x) (λx. x x x)", { maxSize: 1000 }).status, "size");
});
