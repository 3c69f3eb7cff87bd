// node --expose-gc repeat.mjs KIND RUNS
// Makes runs of one kind, and prints the memory in use after a third as many, and after them all.
// Unless a kind waits, the event loop never turns, so no finaliser can help.
import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { redexa, used } from "./measure.mjs";

const { compile, memoryStore, openai, replay, resume } = redexa;
const SOURCE = "agent a {}\ntool t: Str -> Str\nflow main(x: Str) = t(approve(a(x)))";
const program = compile(SOURCE);
const reply = "x".repeat(500);
const host = { model: async () => reply, tools: { t: (text) => text } };
const approving = { ...host, approve: () => true };
const forEver = () => new Promise(() => {});
const { signal } = new AbortController();
const endpoint = openai({
  baseURL: "http://127.0.0.1/v1",
  model: "small",
  fetch: () => Response.json({ choices: [{ message: { content: reply } }] }),
});

async function expect(status, running) {
  const outcome = await running;
  assert.equal(outcome.status, status);
  return outcome;
}

const kinds = {
  done: (n) => expect("done", program.run(`${n}`, { ...approving, budget: { calls: 1 + n } })),
  compiled: (n) => expect("done", compile(`${SOURCE} // ${n}`).run("x", approving)),
  async paused(n) {
    const { journal } = await expect("paused", program.run("x", host));
    if (n % 4 === 0) await expect("done", resume(memoryStore(journal), approving));
    if (n % 4 === 1) await expect("paused", replay(journal));
  },
  async failed() {
    await expect("failed", program.run("x", { ...host, model: () => Promise.reject(reply) }));
    await assert.rejects(program.run("x", {}));
    await assert.rejects(program.run(1, host));
  },
  async cancelled() {
    const run = program.stream("x", { ...host, model: forEver, signal });
    for await (const _ of run) break;
    await expect("paused", run.outcome);
  },
  async stepped() {
    const stepper = program.start(reply, host);
    for (let step = 0; step < 3; step++) await stepper.step();
  },
  async endpoint(n) {
    await expect("done", program.run("x", { ...approving, model: endpoint }));
    // The platform's own streams and signals are freed by finalisers.
    if (n % 100 === 0) await setImmediate();
  },
  // Only the collector can tell a run that nothing will ever answer from one that is waiting.
  async abandoned(n) {
    program.run(reply, { ...host, model: forEver });
    if (n % 250 > 0) return;
    globalThis.gc();
    await setImmediate();
  },
};

const [kind, runs] = [kinds[process.argv[2]], Number(process.argv[3])];
const sizes = [];
let made = 0;
for (const count of [runs / 3, runs]) {
  for (let n = 0; n < count; n++) await kind(made++);
  sizes.push(used());
}
console.log(JSON.stringify(sizes));
