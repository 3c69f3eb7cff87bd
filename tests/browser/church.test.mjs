import assert from "node:assert/strict";
import { test } from "node:test";
import { openDebugger } from "./debugger.mjs";

const PIPELINE = `agent classify: Str -> "tech" { system: "Name the team." }
let main = classify >> Pair(Id, \\team. "<b>{{team}}</b>") >> Snd
`;

test("a program's λ-term reduces as the machine steps, forwards and back", async (t) => {
  const { page, region, press, stepTo, result } = await openDebugger(t, PIPELINE, "hi");
  await page.getByText("λ-term", { exact: true }).click();
  const pane = region("λ-term");
  const term = pane.getByRole("group", { name: "Current term" });
  await pane.getByText("-- classify: an oracle").waitFor();

  await stepTo("C-Lam");
  assert.equal(await term.locator(".term-argument").textContent(), '(classify "hi")');
  assert.match(await pane.textContent(), /Call the oracle classify/);
  await stepTo("C-Reply");
  assert.match(await term.textContent(), /\) "tech"\)$/);
  await press("Back");
  await term.getByText('(classify "hi")').waitFor();

  await press("Run");
  assert.match(await result(), /<b>tech<\/b>/);
  assert.equal(await term.textContent(), '"<b>tech</b>"');
  await pane.getByText("The steps that led here").click();
  assert.ok((await pane.getByRole("listitem").count()) > 5);
});

test("a program with a handler says why it has no λ-term", async (t) => {
  const program = 'flow main(x: Str) -> Str = handle fail(x) with { fail(e) => finish "ok" }';
  const { page, region } = await openDebugger(t, program);
  await page.getByText("λ-term", { exact: true }).click();
  await region("λ-term").getByText("handle has no λ-term").waitFor();
});

test("the λ-term of a long run is reduced as far as its limit", async (t) => {
  const program = "let main = Loop(\\(x: Str). x, \\x. false, 3000)";
  const { page, region, press, result } = await openDebugger(t, program);
  await press("Run");
  await result();
  await page.getByText("λ-term", { exact: true }).click();
  await region("λ-term").getByText("too long or too large to show further").waitFor();
});
