// The package's side of the suites in `../tools.mjs`. Each job checks its result once.
import assert from "node:assert/strict";
import * as redexa from "redexa";
import { inputs } from "../inputs/index.mjs";

const jobs = {
  check: (source, isSound) => () => redexa.check(source).ok === isSound,
  format: (source) => () => redexa.format(source) !== "",
  diagram: (source) => () => redexa.toMermaid(source) !== "",
  validate(source, value) {
    const program = redexa.compile(source);
    return async () => (await program.run(value)).status === "done";
  },
  normalize: (source) => () => redexa.normalize(source) === "a",
  reduce: (source, options) => () => redexa.reduce(source, options).term === "a",
};

export async function tool({ job, input, n }) {
  const { source, value } = inputs[job][input](n);
  const work = jobs[job](source, value);
  assert(await work(), "wrong result");
  return work;
}
