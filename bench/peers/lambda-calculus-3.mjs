// npm's lambda-calculus 3: normal order over higher-order syntax. Parsing is not timed.
import assert from "node:assert/strict";
import { buildSync } from "esbuild";
import { print, spine, terms } from "../terms.mjs";

export async function normalize(name) {
  // It ships as TypeScript.
  const [{ text }] = buildSync({
    entryPoints: ["lambda-calculus/src/lam.ts"],
    absWorkingDir: import.meta.dirname,
    bundle: true,
    format: "esm",
    write: false,
  }).outputFiles;
  const { parse, snf, Var } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
  const { term, value } = terms[name];
  const book = parse(
    `@main = ${print(
      term,
      (x, b) => `λ${x}.${b}`,
      (f, x) => `(${f})(${x})`,
    )}`,
  );
  // `snf` is lazy under binders, so both are opened.
  const run = () => snf(book, book.main, { beta: 0 }).body(Var("f")).body(Var("x"));
  assert.equal(spine(run()), value);
  return run;
}
