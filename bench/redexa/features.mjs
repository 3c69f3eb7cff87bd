// Runs that use one feature each, at a size `n`. Each builder checks its result once.
import assert from "node:assert/strict";
import { compile, fork, memoryStore } from "redexa";

const times = (n, part) => Array.from({ length: n }, (_, index) => part(index));
const SENTENCE = "The parcel left the depot on Tuesday, and “Zoë” signed for it. ";
const reply = async ({ messages }) => `${messages.at(-1).content.length} ${SENTENCE}`;
const turns = (n, body = "step") => `agent step {}\nlet main = Loop(${body}, \\x. false, ${n})`;

/** A job that runs a program, once `expect` has accepted its outcome. */
async function job(source, input, options, expect) {
  const program = compile(source);
  const run = () => program.run(input, typeof options === "function" ? options() : options);
  const outcome = await run();
  assert.equal(outcome.status, "done", outcome.error?.message);
  expect(outcome);
  return run;
}

const makes = (calls) => (outcome) => assert.equal(outcome.cost.calls, calls);

/** An agent calls a tool `n` times. Each request holds the whole conversation so far. */
export function toolUse(n) {
  const source = `
    /// Looks a word up.
    tool search: { query: Str, limit: Int } -> [Str] readonly
    agent main { tools: [search], max_steps: ${n + 1} }`;
  const call = { name: "search", arguments: { query: "parcel", limit: 3 } };
  const model = async ({ messages }) => (messages.length > 2 * n ? "ok" : { toolCalls: [call] });
  const tools = { search: async () => [SENTENCE, SENTENCE] };
  return job(source, "Where is it?", { model, tools }, makes(n + 1));
}

/** A reply of `n` records is read and validated. */
export function structured(n) {
  const source = `agent main: Str -> [{ id: Int, kind: "a" | "b", note: Str, tags: [Str] }] {}`;
  const text = JSON.stringify(times(n, (id) => ({ id, kind: "b", note: SENTENCE, tags: ["x"] })));
  return job(source, "List them", { model: async () => text }, ({ value }) => {
    assert.equal(value.length, n);
  });
}

/** `n` model calls, with a listener. */
export function events(n) {
  let seen = 0;
  return job(turns(n), "Hi", { model: reply, onEvent: () => seen++ }, () => {
    assert.equal(seen, 3 * n);
  });
}

/** One reply arrives in `n` pieces, which are read from `program.stream`. */
export async function streaming(n) {
  const program = compile("agent main {}");
  const model = async (_, { onDelta }) => {
    for (let piece = 0; piece < n; piece++) await onDelta({ text: "word " });
    return "word ".repeat(n);
  };
  const run = async () => {
    let pieces = 0;
    for await (const { type } of program.stream("Hi", { model })) pieces += type === "delta";
    return pieces;
  };
  assert.equal(await run(), n);
  return run;
}

/** `n` model calls, each journalled as it ends. */
export function recorded(n) {
  return job(turns(n), "Hi", () => ({ model: reply, journal: memoryStore() }), makes(n));
}

/** `n` model calls, and then the journal is asked for. */
export async function rendered(n) {
  const run = await job(turns(n), "Hi", { model: reply }, ({ journal }) => {
    assert.equal(journal.trim().split("\n").length, n + 1);
  });
  return async () => (await run()).journal;
}

/** A run of `n` calls is forked half way. */
export async function forked(n) {
  const { journal } = await compile(turns(n)).run("Hi", { model: reply });
  const run = () => fork(journal, { at: `${n / 2}`, reply: "Instead", model: reply });
  assert.equal((await run()).cost.calls, n);
  return run;
}

/** A stepper over `n` calls seeks to a hundred places. */
export async function seeks(n) {
  const stepper = compile(turns(n)).start("Hi", { model: reply });
  while (await stepper.step());
  const { steps } = stepper.state;
  return () => {
    for (let place = 0; place < 100; place++) stepper.seek((place * 7919) % steps);
  };
}

/** `n` exchanges through a history of twenty messages. */
export function remembered(n) {
  const source = `memory chat { size: 20 }\n${turns(n, "Memory(step, chat)")}`;
  return job(source, "Hi", { model: reply }, makes(n));
}

/** `Map` over `n` items, each a model call and a tool call. */
export function mapped(n) {
  const source = `agent step {}\ntool size: Str -> Int readonly\nlet main = Map(step >> size, ${n})`;
  const options = { model: reply, tools: { size: async (text) => text.length } };
  return job(source, times(n, String), options, makes(n));
}

/** `n` approved writes, under clauses that are checked as the run goes. */
export function policed(n) {
  const source = `
    tool write: { path: Str, text: Str } -> Unit
    spec Safe = allow(approve, write(path: "reports/**")) & approve >> write
    flow main(paths: [Str]) -> [Unit] ~ Safe =
      Map(\\path. write(approve({ path: path, text: "Hello" })), ${n})(paths)`;
  const paths = times(n, (index) => `reports/${index}.txt`);
  const options = { approve: () => true, tools: { write() {} } };
  return job(source, paths, options, ({ value }) => assert.equal(value.length, n));
}

/** `map`, `filter` and `fold` over `n` records. */
export function computed(n) {
  const source = `
    flow main(items: [{ price: Int, name: Str }]) -> Int =
      let kept = filter(items, \\item. contains(lower(item.name), "zoë")) in
      fold(map(kept, \\item. item.price * 2), 0, \\sum, price. sum + price)`;
  const items = times(n, () => ({ price: 3, name: SENTENCE }));
  return job(source, items, {}, ({ value }) => assert.equal(value, 6 * n));
}
