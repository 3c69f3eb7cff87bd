// Takes one measurement in a fresh process, and prints it as a line of JSON.
// Usage: node --expose-gc worker.mjs JOB, where JOB is JSON; see `suites.mjs` for its fields.
import assert from "node:assert/strict";
import net from "node:net";

const {
  file,
  mode,
  workload,
  size,
  replyBytes = 100,
  echo,
  measureMs,
} = JSON.parse(process.argv[2]);
const INPUT = "0";
const PARKED_RUNS = 10_000;

function finish(result) {
  process.stdout.write(`\n${JSON.stringify(result)}\n`, () => process.exit());
}

function fail(error) {
  finish({
    error: String(error?.message ?? error)
      .split("\n")[0]
      .slice(0, 60),
  });
}

// Peers' telemetry is off, and a peer that tries the network all the same fails.
Object.assign(process.env, {
  MASTRA_TELEMETRY_DISABLED: "1",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  DO_NOT_TRACK: "1",
});
globalThis.fetch = net.Socket.prototype.connect = () => {
  throw new Error("tried to use the network");
};

function makeHost() {
  const pad = " ".padEnd(replyBytes - 2, "lorem ipsum ");
  let checks = 0;
  const host = {
    calls: 0,
    async model(text) {
      host.calls++;
      return echo && text !== INPUT ? text : Number.parseInt(text, 10) + 1 + pad;
    },
    accept: () => ++checks % 3 === 0,
  };
  return host;
}

/** A result counts only if its value and its number of model calls match plain JavaScript's. */
async function verify(result, calls) {
  const reference = await import("./peers/plain.mjs");
  const host = makeHost();
  const expected = await reference[workload === "nest" ? "chain" : workload](size, host)(INPUT);
  assert.deepEqual(result.messages ?? result, expected.messages ?? expected, "wrong result");
  assert.equal(calls, host.calls, "wrong number of model calls");
}

/** Repeats `run` for at least `ms`, and gives the milliseconds for each. */
async function repeat(run, ms) {
  const start = performance.now();
  let runs = 0;
  for (let batch = 1; performance.now() - start < ms; batch = Math.ceil(batch * 1.2)) {
    for (let i = 0; i < batch; i++) await run(INPUT);
    runs += batch;
    await new Promise(setImmediate);
  }
  return (performance.now() - start) / runs;
}

async function warmThenTime(run) {
  await repeat(run, measureMs * 1.4);
  return repeat(run, measureMs);
}

async function buildAndRun(build) {
  const host = makeHost();
  const start = performance.now();
  const run = await build(size, host);
  const result = await run(INPUT);
  const end = performance.now();
  await verify(result, host.calls);
  return { run, result, calls: host.calls, start, end };
}

const modes = {
  /** Microseconds for each model call, once warm. */
  async steady(build) {
    const { run, result, calls } = await buildAndRun(build);
    const stored = await result.storedBytes?.();
    const note = stored && `${(stored / 1e6).toPrecision(3)} MB`;
    return { figure: ((await warmThenTime(run)) * 1e3) / calls, note };
  },

  /** Milliseconds for a job that checks its own result as it is built, once warm. */
  async job(build) {
    return { figure: await warmThenTime(await build(size)) };
  },

  /** Milliseconds to build and run once. */
  async once(build) {
    const { start, end } = await buildAndRun(build);
    return { figure: end - start };
  },

  /** Milliseconds to import, build and run once. */
  async cold(build, importedAt) {
    return { figure: (await buildAndRun(build)).end - importedAt };
  },

  /** Bytes for each run parked on its third model call, with its promise and its wasm memory. */
  async suspended(build) {
    const host = makeHost();
    const parked = [];
    let parking = false;
    const model = (text) =>
      parking && text.startsWith("2 ") ? new Promise((go) => parked.push(go)) : host.model(text);
    const run = await build(size, { model });
    const expected = await run(INPUT);
    await verify(expected, host.calls);
    for (let i = 0; i < 100; i++) await run(INPUT);

    const before = bytesInUse();
    parking = true;
    const runs = Array.from({ length: PARKED_RUNS }, () => run(INPUT));
    while (parked.length < PARKED_RUNS) await new Promise(setImmediate);
    const figure = (bytesInUse() - before) / PARKED_RUNS;
    for (const go of parked) go(host.model("2"));
    for (const result of await Promise.all(runs)) assert.equal(result, expected);
    return { figure };
  },
};

function bytesInUse() {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

process.on("uncaughtException", fail);
try {
  const importedAt = performance.now();
  const build = (await import(file))[workload];
  finish(await modes[mode](build, importedAt));
} catch (error) {
  fail(error);
}
