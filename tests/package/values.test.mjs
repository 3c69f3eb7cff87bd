// Values keep their meaning wherever they cross: large integers, odd numbers and odd keys.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { anthropic, check, compile, fork, memoryStore, mock, openai, resume } from "redexa";
import { completion, serve, whole } from "./support/endpoint.mjs";
import { recorded, script } from "./support/host.mjs";
import { redexa, scratch } from "./support/process.mjs";

/** The first integer that a number rounds. */
const ODD = 2n ** 53n + 1n;
const HUGE = "123456789012345678901234567890";
const passing = (type) => compile(`tool pass: ${type} -> ${type} readonly\nlet main = pass`);
const tools = { pass: (value) => value };

test("data comes back as it went in", async () => {
  const odd = JSON.parse('{ "__proto__": [1.5, null, "\\\\ud800 😀", ",12345678901234567890"] }');
  const numbers = [-(2n ** 63n), 2n ** 63n - 1n, 2 ** 53 - 1, 2 ** 60, -1e19, 1e300, 1 / 3];
  for (const value of [odd, ODD, numbers, ""]) {
    assert.deepEqual((await passing("Any").run(value, { tools })).value, value);
  }
  const { value } = await passing("Any").run(
    ["\ud800", "\udfff1", new Map([["a", new Set([1])]])],
    { tools },
  );
  assert.deepEqual(value, ["\ufffd", "\ufffd1", { a: [1] }]);
});

test("a large integer is exact in replies, approvals, events, stores, journals and forks", async () => {
  const program = compile(`
    memory last: Int
    agent pick: Str -> Int {}
    tool pass: Int -> Int
    flow main(x: Str) = let n = pass(approve(pick(x))) in last.set("n", n); n + 2`);
  const [events, store] = [[], memoryStore()];
  const host = { model: mock({ replies: [ODD] }), tools, onEvent: (event) => events.push(event) };
  const { waiting, journal } = await program.run("x", host);
  const outcome = await resume(journal, { ...host, store, answers: { [waiting[0].id]: true } });
  assert.deepEqual(
    [waiting[0].value, outcome.value, outcome.store.last[0].value],
    [ODD, ODD + 2n, ODD],
  );
  assert.equal(events.findLast(({ action }) => action === "pass").value, ODD);
  assert.match(await store.read(), new RegExp(`:${ODD}\\b`));
  const forked = await fork(journal, { ...host, at: "0", reply: `${ODD + 2n}` });
  assert.equal(forked.waiting[0].value, ODD + 2n);
});

test("a number that may have been rounded is no Int", async () => {
  const exact = /expected an integer within 64 bits, with no point or exponent/;
  await assert.rejects(passing("Int").run(2 ** 60, { tools }), exact);
  const { error } = await passing("Int").run(1, { tools: { pass: () => 2 ** 53 } });
  assert.match(error.message, exact);
  assert.equal((await passing("Float").run(2 ** 60, { tools })).value, 2 ** 60);

  const model = script(`${ODD}.0`, `${ODD}`);
  assert.equal((await compile("agent main: Str -> Int {}").run("x", { model })).value, ODD);
  assert.match(model.calls[1].messages.at(-1).content, exact);
});

test("an integer past 64 bits, or a number that JSON lacks, is refused and not altered", async () => {
  for (const value of [BigInt(HUGE), 2n ** 63n, -(2n ** 63n) - 1n, [Number.NaN], { a: 1 / 0 }]) {
    await assert.rejects(passing("Any").run(value, { tools }), { kind: "usage" });
    const { error } = await passing("Any").run(1, { tools: { pass: () => value } });
    assert.equal(error.kind, "invalid_result");
  }
  const program = compile("agent main: Str -> { id: Any } {}");
  const ask = (reply) => program.run("x", { model: () => reply });
  for (const digits of [HUGE, `-${HUGE}`, "-9223372036854775809"]) {
    assert.match((await ask(`{"id": ${digits}}`)).error.message, /too large/);
  }
  const kept = `{"id": ["\\"${HUGE}", 0.${HUGE}, ${HUGE}e0]}`;
  assert.deepEqual((await ask(kept)).value, JSON.parse(kept));
});

test("an endpoint's integers are exact, and its own huge ones do no harm", async (t) => {
  const program = compile("tool pass: Int -> Int readonly\nagent main { tools: [pass] }");
  const use = `{"type":"tool_use","id":"a","name":"pass","input":{"input":${ODD}}}`;
  const { options, seen } = await serve(
    t,
    whole(`{"type":"message","content":[${use}],"stop_reason":"tool_use"}`),
    whole({ type: "message", content: [{ type: "text", text: "ok" }], stop_reason: "end_turn" }),
    whole(JSON.stringify(completion("ok")).replace("{", '{"seed":18446744073709551615,')),
  );
  const pass = recorded(tools.pass);
  await program.run("x", { model: anthropic(options), tools: { pass } });
  assert.deepEqual(pass.calls, [ODD]);
  assert.equal(seen[1].body.messages.at(-1).content[0].content, `${ODD}`);
  assert.equal((await program.run("x", { model: openai(options), tools })).value, "ok");
});

test("a bound past 2^53 is exact", () => {
  const loop = (body) => `Loop(${body}, \\x. false, 999999)`;
  const { cost } = check(`agent a {}\nlet main = ${loop(loop(loop("a")))}`);
  assert.equal(cost.calls, 999_999n ** 3n);
});

test("the command keeps large integers in its input, output, JSON and store", async (t) => {
  const cwd = scratch(t, {
    "sum.rdx": 'memory m: Int\nflow main(n: Int) = m.set("n", m.get("n", 0) + n); m.get("n", 0)',
    "any.rdx": "flow main(x: [Any]) = x",
  });
  const run = (...args) => redexa(cwd, ["run", ...args]);
  assert.equal((await run("sum.rdx", `${ODD}`, "--store", "s.json")).stdout, `${ODD}\n`);
  const { stdout } = await run("sum.rdx", "2", "--store", "s.json", "--json");
  assert.match(stdout, new RegExp(`"value": ${ODD + 2n},`));
  assert.match(readFileSync(join(cwd, "s.json"), "utf8"), new RegExp(`${ODD + 2n}`));
  assert.match((await run("any.rdx", `[${HUGE}]`)).stderr, /too large/);
});

test("`__proto__` is a name like any other", async () => {
  const own = (value) => Object.fromEntries([["__proto__", value]]);
  const record = "{ __proto__: { polluted: Bool } }";
  const data = own({ polluted: true });

  const agent = compile(`agent __proto__: ${record} -> ${record} {}\nlet main = __proto__`);
  const model = recorded(mock({ replies: own(data) }));
  assert.deepEqual((await agent.run(data, { model })).value, data);
  assert.deepEqual(Object.keys(model.calls[0].schema.properties), ["__proto__"]);
  assert(Object.hasOwn((await agent.run(data, { model: mock() })).value, "__proto__"));

  const tool = compile(`tool __proto__: ${record} -> ${record}\nlet main = __proto__`);
  assert.deepEqual((await tool.run(data, { tools: own(tools.pass) })).value, data);
  await assert.rejects(tool.run(data, { tools: {} }), { code: "missing_tool" });

  const secret = compile("secret __proto__\ntool t: Secret -> Int\nlet main = t(__proto__)");
  const measuring = { tools: { t: (text) => text.length } };
  assert.equal((await secret.run(null, { ...measuring, secrets: own("abcd") })).value, 4);
  await assert.rejects(secret.run(null, { ...measuring, secrets: {} }), { kind: "usage" });

  const counter = compile({
    files: own(`memory __proto__: Int
      flow main(key: Str) = __proto__.set(key, __proto__.get(key, 0) + 1); __proto__.get(key, 0)`),
  });
  const store = memoryStore();
  await counter.run("__proto__", { store });
  const outcome = await counter.run("__proto__", { store });
  assert.deepEqual([outcome.value, Object.keys(outcome.store)], [2, ["__proto__"]]);
  assert.equal((await counter.run("__proto__", { store: outcome.store })).value, 3);
  await assert.rejects(resume(outcome.journal, { answers: own(true) }), /__proto__/);
  assert.equal({}.polluted, undefined);
});

test("a large whole `Float` is a number, where a number holds it exactly", async () => {
  const program = compile("agent main: Str -> Float");
  assert.equal((await program.run("x", { model: () => "10000000000000000" })).value, 1e16);
});

test("a result that JSON would empty is refused", async () => {
  const program = compile("tool look: Str -> Any readonly\nlet main = look");
  for (const [result, cause] of [
    [[Promise.resolve(1)], /await/],
    [new Map([[{}, 1]]), /keys are objects/],
  ]) {
    const { error } = await program.run("x", { tools: { look: () => result } });
    assert.match(error.message, cause);
  }
});

test("a fork takes data as a typed agent's answer", async () => {
  const { journal } = await compile("agent main: Str -> { n: Int }").run("x", { model: mock() });
  const { value } = await fork(journal, { model: assert.fail, at: "0", reply: { n: 5 } });
  assert.deepEqual(value, { n: 5 });
});

test("a secret is redacted from the answer to a call in doubt", async () => {
  const program = compile("secret key\ntool pay: Secret -> Str\nflow main(x: Str) = pay(key)");
  const host = { secrets: { key: "HUNTER22" }, tools: { pay: () => 1 } };
  const { journal } = await program.run("x", host);
  for (const answer of [{ result: "got HUNTER22" }, { error: "bad HUNTER22" }]) {
    const settled = await resume(journal, { ...host, answers: { 0: answer } });
    assert.match(settled.journal, /\[secret key\]/);
    assert.doesNotMatch(settled.journal, /HUNTER22/);
  }
});
