// Replay, fork and the stepper.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, fork, memoryStore, replay, resume } from "redexa";
import { echo, recorded } from "./support/host.mjs";

const HEAD = "tool charge: Str -> Str\nagent a {}\nagent b {}\n";
const ORDER = `${HEAD}let main = a >> charge >> b`;
const host = () => ({ model: recorded(echo), tools: { charge: recorded((x) => `paid ${x}`) } });

test("a replay gives the same events and outcome, with no host", async () => {
  const [live, again] = [[], []];
  const outcome = await compile(ORDER).run("x", {
    ...host(),
    onEvent: (event) => live.push(event),
  });
  const replayed = await replay(outcome.journal, { onEvent: (event) => again.push(event) });
  assert.deepEqual([replayed, again], [outcome, live]);
});

test("an edited program replays until it first acts differently", async () => {
  const { journal, value } = await compile(ORDER).run("x", host());
  const edit = (main) => replay(journal, { program: compile(`${HEAD}let main = ${main}`) });
  assert.equal((await edit("(a >> Id) >> (charge >> b)")).value, value);
  for (const [main, message] of [
    ["a >> (\\x. upper(x)) >> charge >> b", /`charge`.*A\(X\)/],
    ["a >> charge >> b >> (\\x. upper(x))", /gives "B\(PAID/],
    ["a >> charge >> b >> a", /asks for `a`/],
  ]) {
    const { error } = await edit(main);
    assert.equal(error.kind, "diverged");
    assert.match(error.message, message);
  }
});

test("a fork takes another reply, and asks before it repeats an irreversible call", async () => {
  const { journal } = await compile(ORDER).run("x", host());
  const options = { ...host(), at: "0", reply: "y" };
  const repeats = [{ id: "1", action: "charge", value: "a(x)" }];
  await assert.rejects(fork(journal, options), { kind: "usage", repeats });
  assert.deepEqual(options.tools.charge.calls, []);

  const store = memoryStore();
  const forked = await fork(journal, { ...options, confirm: () => true, journal: store });
  assert.deepEqual([forked.value, options.model.calls.length], ["b(paid y)", 1]);
  assert.equal((await replay(store)).value, forked.value);
  assert.equal((await fork(journal, { ...host(), at: "1", reply: "free" })).value, "b(free)");
  await assert.rejects(fork(journal, { ...host(), at: "9" }), { kind: "usage" });
});

test("a journal that was text can go on in a store", async () => {
  const paused = await compile(ORDER).run("x", { ...host(), budget: { calls: 1 } });
  const journal = memoryStore();
  const { value } = await resume(paused.journal, { ...host(), budget: { calls: 2 }, journal });
  assert.deepEqual([value, (await replay(journal)).value], ["b(paid a(x))", value]);
});

test("a stepper goes back and seeks without calling again", async () => {
  const options = host();
  const stepper = compile(ORDER).start("x", options);
  const [states, steps] = [[stepper.state], []];
  for (let step = await stepper.step(); step; step = await stepper.step()) {
    steps.push(step);
    states.push(stepper.state);
  }
  assert.equal(stepper.outcome.value, "b(paid a(x))");
  assert(
    steps.some(({ rule }) => rule === "C-Comp") &&
      steps.some(({ label }) => label === "tool(charge)"),
  );
  assert(states.some(({ branches }) => branches[0].frames[0]?.name === "CompK"));

  for (const state of states.toReversed()) {
    assert.deepEqual(stepper.state, state);
    stepper.back();
  }
  stepper.seek(3);
  assert.deepEqual(await Promise.all([stepper.step(), stepper.step()]), steps.slice(3, 5));
  assert.deepEqual([options.model.calls.length, options.tools.charge.calls.length], [2, 1]);
  assert.equal((await replay(stepper.journal)).value, stepper.outcome.value);
});

test("a path in place of a journal, or an empty store, is named as the cause", async () => {
  await assert.rejects(resume("run.jsonl"), { kind: "journal", message: /fileStore\(path\)/ });
  await assert.rejects(resume(memoryStore()), { kind: "journal", message: /does not exist/ });
});

test("a stepper that is dropped from wasm memory after each move goes on as if it never was", async (t) => {
  t.mock.method(Date, "now", () => 1000);
  const idle = compile("let main = 1");
  const program = compile(`secret key
    agent a {}
    tool t: (Str, Secret) -> Str
    flow main(x: Str) = t((Snd(Pair(a, a >> a)(x)), key))`);
  async function observe(between) {
    const [seen, model] = [[], recorded(echo)];
    const host = { model, tools: { t: (pair) => pair.join() }, secrets: { key: "hunter2" } };
    const stepper = program.start("x", { ...host, onEvent: (event) => seen.push(event) });
    for (let moves = 1; !stepper.outcome; moves++) {
      seen.push(await stepper.step());
      between();
      if (moves % 5 === 0) stepper.back();
      seen.push(stepper.state);
    }
    return [seen, model.calls, stepper.outcome.value, (await replay(stepper.journal)).value];
  }
  const crowded = await observe(() => Array.from({ length: 130 }, () => idle.start()));
  assert.deepEqual(crowded, await observe(() => {}));
  assert.equal(crowded[3], "a(a(x)),[secret key]");
});

test("a resume takes the prices that the run began with, beside the table's", async () => {
  const program = compile(`
    agent own { model: "local" }
    agent listed { model: "gpt-4o-mini" }
    flow main(x: Str) = listed(approve(own(x)))`);
  const options = { model: echo, prices: { local: { input: 1, output: 2 } } };
  const { journal } = await program.run("x", options);
  assert.equal((await resume(journal, { ...options, approve: () => true })).status, "done");
  const dearer = { model: echo, prices: { local: { input: 1, output: 3 } } };
  await assert.rejects(resume(journal, dearer), /keeps the `prices`/);
});
