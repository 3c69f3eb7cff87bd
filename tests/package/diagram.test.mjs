import assert from "node:assert/strict";
import { test } from "node:test";
import { toDot, toMermaid } from "redexa";
import { redexa, scratch } from "./support/process.mjs";

const SOURCE = `tool send: Str -> Unit
spec Once = at_most(1, send)
flow main(text: Str) -> Unit ~ Once = send(text)`;

test("show prints the graph and the monitors, in both languages", async (t) => {
  const folder = scratch(t, { "mail.rdx": SOURCE });
  const show = async (format) =>
    (await redexa(folder, ["show", "mail.rdx", "--as", format])).stdout;
  assert.match(await show("mermaid"), /^flowchart TD\n.*n1\[\["send"\]\].*n0 --> n1/s);
  assert.match(await show("dot"), /^digraph main \{\n.*n1 \[label="send".*n0 -> n1/s);
  assert.equal(await show("monitors"), toMermaid(SOURCE, { monitors: true }));
  assert.match(await show("monitors-dot"), /^digraph.*at_most/s);
});

test("a program with errors has no diagram", () => {
  assert.throws(() => toDot("let main = missing"), /missing/);
});
