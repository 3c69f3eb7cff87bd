// The checker, and what its proofs save at run time.
import assert from "node:assert/strict";
import { check, compile } from "redexa";
import { desks, LINES_PER_DESK, times } from "../inputs/programs.mjs";

function checking(source) {
  const { ok, diagnostics } = check(source);
  assert(ok, diagnostics[0]?.message);
  return () => check(source);
}

export const lines = (n) => checking(desks(n));

export function clauses(n) {
  const last = n / LINES_PER_DESK - 1;
  const counts = times(9, (i) => `at_most(${i + 1}, lookup${i})`);
  const orders = times(9, (i) => `lookup${last} >> lookup${i}`);
  return checking(
    desks(n, ["approve >> send", "at_most(1, send)", ...counts, ...orders].join(" & ")),
  );
}

export function doubling(n) {
  const levels = times(n, (i) => `let level${i + 1} = level${i} >> level${i}`);
  return checking(`agent level0 {}\n${levels.join("\n")}\nlet main = level${n}`);
}

async function running(calls, spec) {
  const source = `tool next: Int -> Int readonly
${spec ? `spec Rules = ${spec}` : ""}
flow main(x: Int) -> Int ${spec ? "~ Rules" : ""} = Loop(next, \\x. false, ${calls})(x)`;
  assert(check(source).policies.every(({ verdict }) => verdict === "proved"));
  const compiled = compile(source);
  const run = () => compiled.run(0, { tools: { next: (x) => x + 1 } });
  assert.equal((await run()).value, calls);
  return run;
}

export const unpoliced = (calls) => running(calls);

export const proved = (calls) =>
  running(calls, times(20, (i) => `at_most(${calls + i}, next)`).join(" & "));
