// Faults that users of other agent runtimes reported. Each test names its report, and one
// that needs a browser is in `platforms.test.mjs`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { check, compile, memoryStore, openai, resume } from "redexa";
import { completion } from "./support/endpoint.mjs";
import { echo, prompt, recorded, script, stalled, timers } from "./support/host.mjs";

const asksFor = (name) => ({ text: "", toolCalls: [{ name, arguments: { query: "q" } }] });
const SEARCH = "tool search: { query: Str } -> Str readonly";
const THREE_QUESTIONS = `
  tool send: Str -> Str
  let ask = \\(x: Str). send(approve(x))
  flow main(x: Str) = Par(\\(x: Str). approve("a"), \\(x: Str). approve("b"), \\(x: Str). approve("c"))(x)`;

test("a retry does not repeat a tool that took effect (crewAI 5802)", async () => {
  const head = "tool charge: Str -> Str\nagent confirm {}\n";
  const charge = recorded(() => "receipt");
  const program = compile(`${head}let main = charge >> Guard(confirm, \\r. r == "ok", 1)`);
  const { value } = await program.run("order", { model: script("no", "ok"), tools: { charge } });
  assert.deepEqual([value, charge.calls], ["ok", ["order"]]);
  assert.equal(check(`${head}let main = Guard(charge >> confirm, \\r. r == "ok", 1)`).ok, false);
});

test("a crash before a result is recorded reuses the idempotency key (crewAI 5802)", async () => {
  const journal = memoryStore();
  const charge = stalled();
  compile("tool main: Str -> Str idempotent").run("order", { tools: { main: charge }, journal });
  const { idempotencyKey } = await charge.called;
  const main = (_, context) => context.idempotencyKey;
  assert.equal((await resume(await journal.read(), { tools: { main } })).value, idempotencyKey);
});

test("an effect before two questions runs once (langgraph 6208)", async () => {
  const tools = { act: recorded((x) => x) };
  const source =
    'tool act: Str -> Str\nflow main(x: Str) = act(x); (approve("one"), approve("two"))';
  let outcome = await compile(source).run("x", { tools });
  for (const question of ["one", "two"]) {
    const [{ id, value }] = outcome.waiting;
    assert.equal(value, question);
    outcome = await resume(outcome.journal, { tools, answers: { [id]: true } });
  }
  assert.deepEqual([outcome.value, tools.act.calls], [["one", "two"], ["x"]]);
});

test("parallel questions have distinct, stable ids (langgraph 6626)", async () => {
  const tools = { send: (x) => x };
  let outcome = await compile(THREE_QUESTIONS).run("", { tools });
  const asked = outcome.waiting.map(({ id, value }) => [id, value]);
  assert.equal(new Map(asked).size, 3);
  while (asked.length > 0) {
    assert.deepEqual(
      outcome.waiting.map(({ id, value }) => [id, value]),
      asked,
    );
    outcome = await resume(outcome.journal, { tools, answers: { [asked.pop()[0]]: true } });
  }
  assert.deepEqual(outcome.value, ["a", "b", "c"]);
});

test("an answer without an id is refused, and changes nothing (mastra 18961)", async () => {
  const journal = memoryStore();
  const tools = { send: recorded() };
  const { waiting } = await compile(THREE_QUESTIONS).run("", { tools, journal });
  const before = await journal.read();
  for (const answers of [true, [true], { [waiting[0].id]: true, unknown: true }]) {
    await assert.rejects(resume(journal, { tools, answers }), { kind: "usage" });
  }
  assert.deepEqual([await journal.read(), tools.send.calls], [before, []]);
});

test("of two resumers, one wins (mastra 20443)", async () => {
  const journal = memoryStore();
  const tools = { send: recorded((x) => x) };
  const program = compile("tool send: Str -> Str\nflow main(x: Str) = send(approve(x))");
  const { waiting } = await program.run("x", { tools, journal });
  const attempt = () => resume(journal, { tools, answers: { [waiting[0].id]: true } });
  const [first, second] = await Promise.allSettled([attempt(), attempt()]);
  assert.deepEqual(
    [first.value.status, second.reason.kind, tools.send.calls],
    ["done", "conflict", ["x"]],
  );
});

test("resuming inside a nested flow does not restart it (langgraphjs 1552)", async () => {
  const model = recorded(echo);
  const source =
    "agent a {}\nagent b {}\nflow inner(x: Str) = b(approve(a(x)))\nflow main(x: Str) = inner(x)";
  const { journal, waiting } = await compile(source).run("x", { model });
  const { value } = await resume(journal, { model, answers: { [waiting[0].id]: true } });
  assert.deepEqual([value, model.calls.length], ["b(a(x))", 2]);
});

test("a limit reaches nested agents, and is named (openai-agents-js 444)", async () => {
  const model = script(asksFor("search"));
  const source = `${SEARCH}\nagent child { tools: [search], max_steps: 1000 }
    flow main(x: Str) limit(calls: 4) = child(x)`;
  const { error } = await compile(source).run("x", { model, tools: { search: () => "" } });
  assert.deepEqual([model.calls.length, error.kind], [4, "limit"]);
  assert.match(error.message, /calls/);
});

test("a model that always asks for a tool stays within the static bound (crewAI 3847)", async () => {
  const model = script(asksFor("search"));
  const source = `${SEARCH}\nagent main { tools: [search], max_steps: 3 }`;
  const { error } = await compile(source).run("x", { model, tools: { search: () => "" } });
  assert.deepEqual([error.kind, model.calls.length, check(source).cost.calls], ["max_steps", 3, 3]);
});

test("a stop word alone is no bound, and a budget ends the run (autogen 108)", async () => {
  const source = 'agent chat {}\nlet main = Loop(chat, \\x. contains(x, "TERMINATE"), infinity)';
  const { cost, diagnostics } = check(source);
  assert.equal(cost.calls, null);
  assert(diagnostics.some(({ severity }) => severity === "warning"));
  const outcome = await compile(source).run("x", { model: script("more"), budget: { calls: 5 } });
  assert.deepEqual(
    [outcome.status, outcome.waiting[0].reason, outcome.cost.calls],
    ["paused", "budget", 5],
  );
});

test("an exhausted bound is told apart from a finish (autogen 706)", async () => {
  const program = compile('agent chat {}\nlet main = Loop(chat, \\x. x == "done", 2)');
  assert.equal((await program.run("x", { model: script("done") })).bounds.length, 0);
  assert.equal((await program.run("x", { model: script("more") })).bounds.length, 1);
});

test("branches of different lengths join once (langgraphjs 1535)", async () => {
  const join = recorded(() => "joined");
  const source =
    "agent a {}\ntool meet: (Str, Str) -> Str\nlet main = Pair(a >> a, a >> a >> a) >> meet";
  await compile(source).run("x", { model: echo, tools: { meet: join } });
  assert.deepEqual(join.calls, [["a(a(x))", "a(a(a(x)))"]]);
});

test("what is stored grows with the steps, not their square (langgraph 7547)", async () => {
  async function bytesWritten(steps) {
    const journal = memoryStore();
    const source = `agent a {}\nlet main = Loop(\\(said: [Str]). append(said, a("go on")), \\said. false, ${steps})`;
    await compile(source).run([], { model: () => "x".repeat(1024), journal });
    return (await journal.read()).length;
  }
  const [short, long] = [await bytesWritten(100), await bytesWritten(200)];
  assert(long > 200 * 1024 && long < 2.2 * short && long < 300_000, `${short} then ${long}`);
});

test("fenced JSON needs no retry, and cut-off JSON is an error (vercel/ai 4710)", async () => {
  const program = compile("agent main: Str -> { code: Str } {}");
  const json = '{"code":"a ``` b"}';
  for (const reply of [json, `\`\`\`json\n${json}\n\`\`\``, `\`\`\`\n${json}\n\`\`\``]) {
    const { value, cost } = await program.run("x", { model: script(reply) });
    assert.deepEqual([value, cost.calls], [{ code: "a ``` b" }, 1]);
  }
  const { error } = await program.run("x", { model: script(json.slice(0, -3)) });
  assert.equal(error.kind, "invalid_output");
});

test("an abort reaches a call three levels deep (mastra 11063)", async () => {
  const model = stalled();
  const controller = new AbortController();
  const source = `agent a {}\nflow three(x: Str) = a(a(x))\nflow two(x: Str) = a(three(x))\nflow main(x: Str) = a(two(x))`;
  const running = compile(source).run("x", { model, signal: controller.signal });
  const { signal } = await model.called;
  controller.abort();
  const { status, waiting } = await running;
  assert.deepEqual(
    [status, waiting[0].reason, signal.aborted, model.calls.length],
    ["paused", "cancelled", true, 1],
  );
});

test("a tool past its deadline is signalled, and leaves nothing behind (crewAI 4135)", async () => {
  const before = timers();
  let signalled = false;
  const main = (_, { signal }) =>
    new Promise((answer) =>
      signal.addEventListener("abort", () => {
        signalled = true;
        answer("late");
      }),
    );
  const outcome = await compile("tool main: Str -> Str readonly").run("x", {
    tools: { main },
    timeout: 0.01,
  });
  assert.deepEqual([outcome.error.kind, signalled, timers()], ["timeout", true, before]);
  assert.doesNotMatch(outcome.journal, /late/);
});

test("an aborted call is still charged, as an estimate (vercel/ai 309)", async () => {
  const controller = new AbortController();
  function model(request) {
    if (prompt(request) === "x")
      return { text: "one", usage: { inputTokens: 70, outputTokens: 30 } };
    controller.abort();
    return new Promise(() => {});
  }
  const { cost } = await compile("agent a {}\nlet main = a >> a").run("x", {
    model,
    signal: controller.signal,
  });
  assert.deepEqual([cost.calls, cost.tokens > 100, cost.estimated], [2, true, true]);
});

test("no tool runs while a slow guard rejects the input (openai-agents-python 991)", async () => {
  const search = recorded(() => "");
  const source = `${SEARCH}\nagent safe: Str -> Bool {}\nagent worker { tools: [search] }
    flow main(x: Str) = worker(Guard(Id, safe, 0)(x))`;
  const model = async ({ agent }) =>
    agent === "safe" ? new Promise((go) => setImmediate(go, "no")) : asksFor("search");
  const { error } = await compile(source).run("x", { model, tools: { search } });
  assert.deepEqual([error.kind, search.calls], ["guard_failed", []]);
});

test("no window of history parts a tool call from its result (autogen 7955)", async () => {
  for (let size = 1; size <= 6; size++) {
    const model = recorded(({ messages }) =>
      messages.at(-1).role === "tool" ? "answer" : asksFor("search"),
    );
    const source = `${SEARCH}\nmemory chat { size: ${size} }\nagent a { tools: [search] }
      let main = Loop(Memory(a, chat), \\x. false, 4)`;
    await compile(source).run("x", { model, tools: { search: () => "found" } });
    assert.equal(model.calls.length, 8);
    for (const { messages } of model.calls) {
      const calls = messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id }) => id));
      assert.deepEqual(
        messages.flatMap(({ toolCallId }) => toolCallId ?? []),
        calls,
      );
    }
  }
});

test("a retry waits for `Retry-After`, and an abort ends the wait (vercel/ai 7247)", async (t) => {
  const busy = () => Response.json({}, { status: 429, headers: { "retry-after": "3" } });
  async function refused(signal) {
    const fetch = script(busy(), Response.json(completion("ok")));
    const model = recorded(openai({ baseURL: "http://127.0.0.1/v1", model: "small", fetch }));
    const running = compile("agent main {}").run("x", { model, signal });
    for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
    return { calls: model.calls, running };
  }
  const [before, controller] = [timers(), new AbortController()];
  const aborted = await refused(controller.signal);
  controller.abort();
  assert.equal((await aborted.running).status, "paused");
  assert.deepEqual([aborted.calls.length, timers()], [1, before]);

  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { calls, running } = await refused();
  t.mock.timers.tick(2999);
  assert.equal(calls.length, 1);
  t.mock.timers.tick(60_000);
  assert.equal((await running).value, "ok");
});
