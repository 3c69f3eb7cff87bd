// Memory over many runs, and many runs at once. `npm run test:load` runs these at full size.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { succeed } from "./support/process.mjs";

const isFull = Boolean(process.env.FULL_LOAD);
const [REPEATS, CONCURRENT, ROUNDS] = isFull ? [100_000, 10_000, 3] : [1500, 150, 3];
const KINDS = "done compiled paused failed cancelled stepped endpoint abandoned".split(" ");
const MB = 2 ** 20;

async function measure(script, ...args) {
  const path = join(import.meta.dirname, "load", script);
  return JSON.parse(await succeed(process.execPath, ["--expose-gc", path, ...args]));
}

/** The heap's margin is for what V8 compiles as it goes. */
function assertFlat(t, [first, ...later], margin) {
  const last = later.at(-1);
  const megabytes = (part) => [first, ...later].map((size) => (size[part] / MB).toFixed(1));
  t.diagnostic(
    `wasm ${megabytes("wasm").join(" → ")} MB, heap ${megabytes("heap").join(" → ")} MB`,
  );
  assert(last.wasm - first.wasm <= margin.wasm, `wasm memory grew by ${last.wasm - first.wasm}`);
  assert(last.heap - first.heap <= margin.heap, `the heap grew by ${last.heap - first.heap}`);
}

for (const kind of KINDS) {
  test(`memory is flat over ${REPEATS} runs: ${kind}`, async (t) => {
    assertFlat(t, await measure("repeat.mjs", kind, REPEATS), { wasm: MB / 8, heap: 2 * MB });
  });
}

test(`${CONCURRENT} runs at once, with one call in ten failing, each end as they should`, async (t) => {
  const { sizes, ...tally } = await measure("concurrent.mjs", CONCURRENT, ROUNDS);
  t.diagnostic(JSON.stringify(tally));
  assert.deepEqual([tally.mostHeld, tally.done + tally.failed], [CONCURRENT, CONCURRENT * ROUNDS]);
  assert(tally.failed > 0 && Math.abs(tally.faults / tally.calls - 0.1) < 0.03);
  // The order of the replies, and so the peak, differs a little from round to round.
  assertFlat(t, sizes, { wasm: sizes[0].wasm / 10, heap: 3 * MB + sizes[0].heap / 10 });
});
