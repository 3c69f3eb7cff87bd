// npm's lambda-calculus 1: it compiles to closures with `eval`, so it is call-by-value, not normal
// order. Parsing is not timed.
import assert from "node:assert/strict";
import lambda from "lambda-calculus-1";
import { print, spine, terms } from "../terms.mjs";

export function normalize(name) {
  const { term, value } = terms[name];
  const parsed = lambda.fromString(print(term, (x, body) => `${x}.${body}`));
  const run = () => lambda.reduce(parsed);
  assert.equal(spine(run().body.body), value);
  return run;
}
