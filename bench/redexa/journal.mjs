// Reading a long journal back.
import assert from "node:assert/strict";
import { compile, replay, resume } from "redexa";

const model = async ({ messages }) =>
  `${Number.parseInt(messages.at(-1).content, 10) + 1}`.padEnd(100);

/** A run that has made `entries` model calls and waits for an approval. */
function pausedRun(entries) {
  const source = `agent step {}\nflow main(x: Str) = approve(Loop(step, \\reply. false, ${entries})(x))`;
  return compile(source).run("0", { model });
}

export async function resumeEntries(entries) {
  const { journal, waiting } = await pausedRun(entries);
  const run = () => resume(journal, { model, answers: { [waiting[0].id]: true } });
  assert.equal(Number((await run()).value), entries);
  return run;
}

export async function replayEntries(entries) {
  const { journal } = await pausedRun(entries);
  assert.equal((await replay(journal)).cost.calls, entries);
  return () => replay(journal);
}
