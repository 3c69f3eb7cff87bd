// Compiling, checking and running through the package.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import {
  CompileError,
  check,
  compile,
  ModelError,
  memoryStore,
  mock,
  replay,
  resume,
} from "redexa";
import { echo, recorded, script, stalled } from "./support/host.mjs";

const DESK = `
type Ticket = { from: Str, text: Str }
type Reply = { to: Str, body: Str }
effect Email
tool send: Reply -> Unit in Email
agent classify: Str -> "billing" | "tech" { system: "Name the team." }
agent billing { model: "gpt-4o-mini", system: "You answer billing questions.", max_tokens: 400 }
agent tech { system: "You fix things." }
spec Careful = approve >> Email & at_most(1, Email)
let answer = Route(classify, { billing: billing, tech: Guard(tech, \\r. length(r) < 800, 2) })
flow main(ticket: Ticket) -> Unit ~ Careful =
  send(approve({ to: ticket.from, body: answer(ticket.text) }))`;
const TICKET = { from: "ada", text: "I was charged twice" };
const deskHost = (more) => ({
  model: mock({ replies: { classify: "billing", billing: "Refunded." } }),
  tools: { send: recorded() },
  ...more,
});
const chain = compile("agent a {}\nagent b {}\nlet main = a >> b");

test("check reports the type, the effects, the cost and the verdicts", () => {
  const { ok, format, type, effects, cost, policies } = check(DESK);
  assert.deepEqual([ok, format, cost.calls, cost.usd], [true, "redexa", 5, null]);
  assert.match(type, /-> Unit$/);
  assert.deepEqual([effects.tags.includes("Email"), effects.deterministic], [true, false]);
  assert.deepEqual(
    policies.map(({ verdict }) => verdict),
    ["proved", "proved"],
  );
  assert(check(DESK, { model: "gpt-4o-mini" }).cost.usd > 0);
});

test("check gives a fault's place and a hint, and compile throws the same", () => {
  const source = { files: { "desk.rdx": "agent search {}\nlet main = serach" } };
  const { ok, diagnostics } = check(source);
  const { file, line, column, hint } = diagnostics.find(({ severity }) => severity === "error");
  assert.deepEqual([ok, file, line, column], [false, "desk.rdx", 2, 12]);
  assert.match(hint, /`search`/);
  assert.throws(
    () => compile(source),
    (error) => error instanceof CompileError && /desk\.rdx:2:12/.test(error.message),
  );
  for (const text of ["", "\0", "let main = \ud800", "(".repeat(50_000), { files: {} }])
    assert.equal(check(text).ok, false);
});

test("a run routes, asks, and sends what was approved", async () => {
  const host = deskHost({ approve: recorded(() => true) });
  const { status, value, cost } = await compile(DESK).run(TICKET, host);
  const reply = { to: "ada", body: "Refunded." };
  assert.deepEqual([status, value, cost.calls, host.tools.send.calls], ["done", null, 2, [reply]]);
  assert.deepEqual(host.approve.calls, [{ id: "2", action: "send", value: reply }]);
});

test("only true approves", async () => {
  for (const [decision, kind] of [
    [false, "rejected"],
    ["no", "approval_failed"],
    [undefined, undefined],
  ]) {
    const host = deskHost({ approve: () => decision });
    const { status, error } = await compile(DESK).run(TICKET, host);
    assert.deepEqual(
      [status, error?.kind, host.tools.send.calls],
      [kind ? "failed" : "paused", kind, []],
    );
  }
});

test("a grant denies an action, and a resume can't swap it", async () => {
  const host = deskHost({ approve: () => true, grant: "deny(Email)" });
  const { error, journal } = await compile(DESK).run(TICKET, host);
  assert.deepEqual([error.kind, host.tools.send.calls], ["denied", []]);
  assert.equal((await resume(journal, host)).error.kind, "denied");
  await assert.rejects(resume(journal, { ...host, grant: "deny(llm)" }), /grant/);
});

test("what is wrong with the host or the input is refused before any call", async () => {
  const model = recorded(echo);
  const host = deskHost({ model });
  for (const [input, options, message] of [
    [TICKET, { model }, /`send`/],
    [TICKET, { tools: host.tools }, /needs a model/],
    [{ from: "ada" }, host, /text/],
    [TICKET, { ...host, budgets: {} }, /no option `budgets`/],
    [TICKET, { ...host, budget: { call: 1 } }, /`call`/],
    [TICKET, { ...host, budget: { usd: Number.NaN } }, /`usd`/],
    [TICKET, { ...host, budget: { usd: 1 } }, /price/],
    [TICKET, { ...host, grant: "deny(Mail)" }, /Mail/],
    [TICKET, { ...host, journal: {} }, /must be a store/],
    [TICKET, { ...host, model: "gpt-4o" }, /`model` must be a function/],
  ]) {
    await assert.rejects(compile(DESK).run(input, options), { kind: "usage", message });
  }
  await assert.rejects(
    compile("tool toString: Str -> Str\nlet main = toString").run("", { tools: {} }),
  );
  assert.deepEqual(model.calls, []);
});

test("a request is the same with and without a listener, and is the model's to change", async () => {
  const program = compile('agent a { system: "Be brief.", temperature: 0.5 }\nlet main = a >> a');
  const seen = [];
  function model(request) {
    seen.push(structuredClone(request));
    request.messages[0].content = "changed";
    request.maxTokens = 1;
    return "é";
  }
  await program.run("é", { model });
  await program.run("é", { model, onEvent() {} });
  const messages = [
    { role: "system", content: "Be brief." },
    { role: "user", content: "é" },
  ];
  assert.deepEqual(
    seen,
    Array(4).fill({ agent: "a", maxTokens: 4096, temperature: 0.5, messages }),
  );
});

test("branches overlap, and each gets its own reply", async () => {
  const program = compile("agent a {}\nagent b {}\nlet main = Par(a >> b, b >> a, a)");
  const waiting = [];
  const model = (request) => new Promise((go) => waiting.push(() => go(echo(request))));
  const running = program.run("x", { model });
  assert.equal(waiting.length, 3);
  while (waiting.length > 0) {
    waiting.pop()();
    await new Promise(setImmediate);
  }
  const { value, journal } = await running;
  assert.deepEqual(value, ["b(a(x))", "a(b(x))", "a(x)"]);
  assert.deepEqual((await replay(journal)).value, value);
});

test("a journal rendered on demand is the one that a store is given", async (t) => {
  t.mock.method(Date, "now", () => 1000);
  const journal = memoryStore();
  const anonymous = (text) => text.replace(/"(run|sum)":"\w+"/g, "");
  const stored = await compile(DESK).run(TICKET, deskHost({ journal }));
  const rendered = await compile(DESK).run(TICKET, deskHost());
  assert.equal(await journal.read(), stored.journal);
  assert.equal(anonymous(rendered.journal), anonymous(stored.journal));
  assert.equal(JSON.parse(JSON.stringify(rendered)).journal, rendered.journal);
});

test("a bad reply or result is an error that names it, but a Unit tool may return anything", async () => {
  const cycle = {};
  cycle.self = cycle;
  for (const reply of [
    undefined,
    3,
    { content: "hi" },
    { text: 3 },
    { text: "", tool_calls: [] },
    { toolCalls: [{ name: "a", args: {} }] },
  ]) {
    assert.equal((await chain.run("x", { model: () => reply })).error.kind, "model_failed");
  }
  const run = (type, result) =>
    compile(`tool main: Str -> ${type}`).run("x", { tools: { main: () => result } });
  assert.equal((await run("Int readonly", "3")).error.kind, "invalid_result");
  assert.equal((await run("Any readonly", cycle)).error.kind, "invalid_result");
  assert.equal((await run("Int", "3")).waiting[0].reason, "in_doubt");
  assert.equal((await run("Unit", cycle)).status, "done");
});

test("a model's own passing failure is retried, even if its wait is no number", async () => {
  const model = script(new ModelError("busy", { retryable: true, retryAfter: Number.NaN }), "ok");
  assert.deepEqual([(await chain.run("x", { model })).value, model.calls.length], ["ok", 3]);
});

test("a signal stops a run that never waits, and leaves no listener", async () => {
  const forever = compile("agent a {}\nlet main = Loop(a, \\x. false, infinity)");
  const signal = AbortSignal.timeout(1);
  const outcome = await forever.run("x", { model: () => "x", signal, stepLimit: 1e12 });
  assert.deepEqual([outcome.status, getEventListeners(signal, "abort")], ["paused", []]);

  const model = recorded(echo);
  const early = await chain.run("x", { model, signal: AbortSignal.abort() });
  assert.deepEqual([early.status, model.calls], ["paused", []]);
  assert.equal((await resume(early.journal, { model })).value, "b(a(x))");
});

test("a failing branch aborts its sibling's call", async () => {
  const slow = stalled();
  const model = (request, context) =>
    request.agent === "a" ? slow(request, context) : Promise.reject(new Error("no"));
  const { status } = await compile("agent a {}\nagent b {}\nlet main = Pair(a, b)").run("x", {
    model,
  });
  assert.deepEqual([status, (await slow.called).signal.aborted], ["failed", true]);
});

test("a budget pauses a run, and what was spent stays spent", async () => {
  const model = recorded(echo);
  const paused = await chain.run("x", { model, budget: { calls: 1 } });
  assert.deepEqual(
    paused.waiting.map(({ reason, action }) => [reason, action]),
    [["budget", "b"]],
  );
  assert.equal((await resume(paused.journal, { model })).status, "paused");
  const { value, cost } = await resume(paused.journal, { model, budget: { calls: 2 } });
  assert.deepEqual([value, cost.calls, model.calls.length], ["b(a(x))", 2, 2]);
});

test("calls are priced by the host's model and prices", async () => {
  const reply = () => ({ text: "", usage: { inputTokens: 10, outputTokens: 5 } });
  const model = Object.assign(reply, { modelId: "local" });
  const { cost } = await chain.run("x", {
    model,
    prices: { local: { input: 1000, output: 2000 } },
  });
  assert.deepEqual([cost.tokens, cost.usd, cost.estimated], [30, 0.04, false]);
  const half = () => ({ text: "", usage: { inputTokens: 10, completionTokens: 5 } });
  assert((await chain.run("x", { model: half })).cost.estimated);
});

test("a secret reaches its tool, and nothing else", async () => {
  const program = compile(`secret token
    tool fetch: { key: Secret } -> Str readonly
    agent a {}
    flow main(x: Str) = a(fetch({ key: token }))`);
  const [model, events, secrets] = [recorded(echo), [], { token: "hunter2" }];
  const tools = { fetch: recorded(({ key }) => `used ${key}`) };
  const outcome = await program.run("", {
    model,
    tools,
    secrets,
    onEvent: (event) => events.push(event),
  });
  assert.deepEqual(
    [tools.fetch.calls, outcome.value],
    [[{ key: "hunter2" }], "a(used [secret token])"],
  );
  assert.doesNotMatch(JSON.stringify([outcome, events, model.calls]), /hunter2/);
  await assert.rejects(program.run("", { model, tools }), { code: "missing_secret" });
});

test("a secret is redacted from a URL, however that was encoded", async () => {
  const program = compile("secret key\ntool get: Secret -> Str readonly\nlet main = get(key)");
  const key = "a/b+c= é%2";
  const get = () => {
    const forms = [
      encodeURIComponent(key).toLowerCase(),
      encodeURI(key),
      new URLSearchParams({ key }),
    ];
    throw new Error(forms.join(" "));
  };
  const { error } = await program.run(null, { tools: { get }, secrets: { key } });
  assert.match(error.message, /\[secret key\] \[secret key\] key=\[secret key\]$/);
});

test("a stream gives events and deltas, and leaving it cancels the run", async () => {
  function model(_, { onDelta }) {
    for (const text of ["h", "i"]) onDelta({ text });
    return "hi";
  }
  const whole = compile("agent main {}").stream("x", { model });
  const seen = [];
  for await (const { type, text } of whole) seen.push(text ?? type);
  assert.deepEqual(
    [seen, (await whole.outcome).value],
    [["request", "commit", "h", "i", "result"], "hi"],
  );

  const left = chain.stream("x", { model: stalled() });
  for await (const _ of left) break;
  assert.equal((await left.outcome).waiting[0].reason, "cancelled");
});

test("the mock answers by script, and else by type and seed", async () => {
  const program = compile("agent main: Str -> { score: Int, tags: [Str] } {}");
  const run = async (options) => (await program.run("x", { model: mock(options) })).value;
  assert.equal(typeof (await run()).score, "number");
  assert.deepEqual(await run({ seed: 1 }), await run({ seed: 1 }));
  const data = { score: 1, tags: ["a"] };
  assert.deepEqual(await run({ replies: { main: data } }), data);
  assert.notDeepEqual(await run({ seed: 1 }), await run({ seed: 2 }));
  assert.deepEqual(await run({ replies: ["no", '{"score":1,"tags":[]}'] }), { score: 1, tags: [] });
});

test("a new mock goes on from the turns that a resumed agent has had", async () => {
  const program = compile(`
    tool refund: Int -> Unit
    agent clerk { tools: [refund] }
    flow main(ask: Str) ~ approve >> refund = clerk(ask)`);
  const refunds = [];
  const host = () => ({
    model: mock({
      replies: [{ toolCalls: [{ name: "refund", arguments: { input: 5 } }] }, "Done."],
    }),
    tools: { refund: (amount) => refunds.push(amount) },
  });
  const { journal, waiting } = await program.run("Please", host());
  const { value } = await resume(journal, { ...host(), answers: { [waiting[0].id]: true } });
  assert.deepEqual([value, refunds], ["Done.", [5]]);
});

test("memory regions outlive a run, as data or in a store", async () => {
  const program = compile("memory chat { size: 10 }\nagent a {}\nlet main = Memory(a, chat)");
  const model = ({ messages }) => `${messages.length}`;
  const { store } = await program.run("x", { model });
  assert.equal((await program.run("y", { model, store })).value, "3");
  assert.equal((await program.run("y", { model })).value, "1");

  const kept = memoryStore();
  const other = compile(
    'memory seen: Int\nflow main(x: Int) = seen.set("n", seen.get("n", 0) + x); seen.get("n", 0)',
  );
  for (const round of [1, 2]) {
    assert.equal((await program.run("x", { model, store: kept })).value, `${2 * round - 1}`);
    assert.equal((await other.run(5, { store: kept })).value, 5 * round);
  }
  const notes = memoryStore("my notes");
  await assert.rejects(other.run(5, { store: notes }), { kind: "store" });
  assert.equal(await notes.read(), "my notes");
});

test("an agent inside nested histories sees each once, as it last stood", async () => {
  const program = compile(`memory chat { size: 10 }\nmemory notes { size: 10 }\nagent a {}
    let main = Memory(Memory(Memory(a, chat) >> Memory(a, chat) >> a, notes), chat)`);
  const seen = [];
  const model = ({ messages }) => `r${seen.push(messages.map(({ content }) => content).join(" "))}`;
  const said = (content) => [{ role: "user", content }];
  await program.run("x", { model, store: { chat: said("c"), notes: said("n") } });
  assert.deepEqual(seen, ["n c x", "n c x r1 r1", "c n r2"]);
});

test("a resumed run does not write over what another run has stored since", async () => {
  const program = compile(
    'memory seen: Int\nflow main(x: Int) = seen.set("n", x); seen.set("n", approve(x + 1))',
  );
  const store = memoryStore();
  const first = await program.run(10, { store });
  const second = await program.run(20, { store });
  const go = ({ journal }) => resume(journal, { store, approve: () => true });
  await assert.rejects(go(first), { kind: "conflict" });
  assert.equal((await go(second)).status, "done");
  assert.match(await store.read(), /\b21\b/);
});

test("a run reads its input when it is called, even if a store must open first", async () => {
  const [program, input] = [compile("flow main(x: { n: Int }) = x.n"), {}];
  const runs = ["journal", "store"].map((option, n) =>
    program.run(Object.assign(input, { n }), { [option]: memoryStore() }),
  );
  input.n = 9;
  assert.deepEqual(
    (await Promise.all(runs)).map(({ value }) => value),
    [0, 1],
  );
});

test("whatever a host's own store throws is an error of the kind `store`", async () => {
  const cause = new Error("the disk is full");
  const broken = () => Promise.reject(cause);
  const working = { read: async () => "", acquire: async () => ({ append: broken, release() {} }) };
  for (const journal of [working, { ...working, read: broken }, { ...working, acquire: broken }]) {
    await assert.rejects(compile("let main = 1").run(undefined, { journal }), {
      kind: "store",
      cause,
    });
  }
});

test("an error reports the proved `followed_by` that it leaves unmet", async () => {
  const source = `tool lock: Str -> Unit\ntool unlock: Str -> Unit\ntool work: Str -> Unit
    flow main(x: Str) ~ lock followed_by unlock = lock(x); work(x); unlock(x)`;
  assert.equal(check(source).policies[0].verdict, "proved");
  const tools = { lock() {}, unlock() {}, work: () => Promise.reject(new Error("no")) };
  assert.deepEqual((await compile(source).run("a", { tools })).unmet, ["lock followed_by unlock"]);
});

test("a top-level value that fails or is cancelled never repeats an irreversible call", async () => {
  for (const [value, first] of [
    ['send("a") + fail("no")', "v"],
    ['send("a")', 'Fst(Pair(\\_. v, \\x. look(x) + fail("no"))(x))'],
  ]) {
    const program = compile(`tool send: Str -> Str\ntool look: Str -> Str readonly\nlet v = ${value}
      handler caught { fail(_) => finish "!" }
      flow main(x: Str) = (handle ${first} with caught) + (handle v with caught)`);
    const sent = [];
    const send = (text) => new Promise((done) => setTimeout(done, sent.push(text), text));
    const outcome = await program.run("x", { tools: { send, look: (text) => text } });
    assert.deepEqual([outcome.value, sent], ["!!", ["a"]]);
  }
});
