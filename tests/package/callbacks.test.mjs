// A callback may throw anything, or start another run. No other run is harmed.
import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { compile, ModelError, memoryStore, openai } from "redexa";
import { chunk, events } from "./support/endpoint.mjs";
import { echo, prompt } from "./support/host.mjs";

const program = compile(`agent a {}
  tool t: Str -> Str readonly
  flow main(x: Str) = a(t(approve(a(x))))`);
const host = { model: echo, tools: { t: (text) => `t(${text})` }, approve: () => true };
const expected = (input) => `a(t(a(${input})))`;

const cycle = {};
cycle.self = cycle;
const overflow = () => overflow();
const untouchable = new Proxy({}, { get: () => overflow() });
const THROWN = [
  new Error("broken"),
  undefined,
  Symbol("odd"),
  Object.create(null),
  untouchable,
  new ModelError("odd", { usage: cycle, retryAfter: 1n }),
];

/** An endpoint that streams what `echo` would say, and tells `called` of each call. */
function streaming(called = () => {}) {
  function fetch(_, { body }) {
    const text = prompt(JSON.parse(body));
    called(text);
    const pieces = [chunk({ content: "a(" }), chunk({ content: `${text})` }, "stop")];
    return new Response(events(...pieces));
  }
  return openai({ baseURL: "http://127.0.0.1/v1", model: "small", fetch });
}

test("whatever a callback throws, only its own run fails", async (t) => {
  const reported = t.mock.method(console, "error", () => {});
  const throwers = THROWN.flatMap((thrown) => [
    () => Promise.reject(thrown),
    () => {
      throw thrown;
    },
  ]);
  for (const broken of [overflow, ...throwers]) {
    const outcomes = await Promise.all(
      [
        {},
        { model: broken },
        { model: openai({ baseURL: "http://127.0.0.1", model: "m", fetch: broken }), retries: 0 },
        { tools: { t: broken } },
        { approve: broken },
        { model: streaming(), onEvent: broken },
      ].map((options) => program.run("x", { ...host, ...options })),
    );
    const done = expected("x");
    assert.deepEqual(
      outcomes.map(({ value, error }) => value ?? error.kind),
      [done, "model_failed", "network", "tool_failed", "approval_failed", done],
    );
  }
  assert(reported.mock.callCount() > 0);
});

test("a reply that throws as it is read fails its run", async () => {
  const reply = {
    get text() {
      throw new Error("broken");
    },
    get toolCalls() {
      throw new Error("broken");
    },
  };
  for (const model of [() => reply, async () => reply]) {
    assert.match((await program.run("x", { ...host, model })).error.message, /broken/);
  }
});

test("a store that throws stops its own run, and is released", async () => {
  const store = memoryStore();
  const acquire = async () => ({ ...(await store.acquire()), append: overflow });
  const other = program.run("y", host);
  const failing = program.run("x", { ...host, journal: { ...store, acquire } });
  await assert.rejects(failing, ({ cause }) => cause instanceof RangeError);
  assert.equal((await program.run("x", { ...host, journal: store })).value, expected("x"));
  assert.equal((await other).value, expected("y"));
});

test("each callback may start runs, and compile so many programs that its own is dropped", async () => {
  const inner = [];
  function meddle() {
    if (inner.length === 0) for (let n = 0; n < 150; n++) compile(`let main = ${n}`);
    const input = `inner ${inner.length} ${"é".repeat(inner.length * 400)}`;
    const run = program.run(input, { ...host, model: (request) => `a(${prompt(request)})` });
    inner.push(run.then(({ value }) => assert.equal(value, expected(input))));
  }
  const meddling =
    (callback) =>
    (...args) => {
      meddle();
      return callback(...args);
    };
  for (const more of [{ model: meddling(echo) }, { model: streaming(meddle), onEvent: meddle }]) {
    const options = { tools: { t: meddling(host.tools.t) }, approve: meddling(host.approve) };
    assert.equal((await program.run("x", { ...options, ...more })).value, expected("x"));
  }
  await Promise.all(inner);
  assert(inner.length > 20);
});

test("each callback has the async context of its own run", async () => {
  const [tenant, seen] = [new AsyncLocalStorage(), new Set()];
  const run = (name) => {
    const note = () => seen.add(`${name} in ${tenant.getStore()}`);
    const options = { model: streaming(note), tools: { t: () => note() && "" }, onEvent: note };
    return tenant.run(name, () => program.run(name, { ...host, ...options }));
  };
  await Promise.all(["ada", "bob", "cy"].map(run));
  assert.deepEqual([...seen].sort(), ["ada in ada", "bob in bob", "cy in cy"]);
});
