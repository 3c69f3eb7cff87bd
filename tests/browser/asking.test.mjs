// The dialogs in which the user answers a run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openDebugger } from "./debugger.mjs";

const SENDS = `tool send: Str -> Unit
flow main(xs: [Str]) = Map(\\x. send(approve(x)), 5)(xs)`;

test("a second click, or a held Enter, does not answer the next approval", async (t) => {
  const { page, button, press, region } = await openDebugger(t, SENDS, '["a", "b", "c", "d"]');
  const asked = async () => {
    await button("Approve").click({ trial: true });
    return page.getByRole("dialog").locator("pre").textContent();
  };
  await press("Run");
  await button("Approve").dblclick();
  assert.equal(await asked(), "b");
  await button("Approve").click({ clickCount: 2, delay: 75 });
  assert.equal(await asked(), "c");
  const holdEnter = async () => {
    await button("Approve").focus();
    for (let count = 0; count < 8; count++) {
      await page.keyboard.down("Enter");
      await page.waitForTimeout(100);
    }
    await page.keyboard.up("Enter");
  };
  await holdEnter();
  assert.equal(await asked(), "d");
  await press("Not now");
  await press("Run");
  assert.equal(await asked(), "d");
  await holdEnter();
  assert(await region("Result").isVisible());
});

test("a reply that is put aside is there again, and the next starts empty", async (t) => {
  const { page, configure, press } = await openDebugger(t, "agent a {}\nlet main = a >> a");
  const reply = page.getByLabel("Your reply");
  await configure("Me");
  await press("Run");
  await reply.fill("Half a thou");
  await page.keyboard.press("Escape");
  await press("Run");
  assert.equal(await reply.inputValue(), "Half a thou");
  await press("Reply");
  await page.getByRole("dialog").locator("pre", { hasText: "Half a thou" }).waitFor();
  assert.equal(await reply.inputValue(), "");
});

test("a rejected call reads so, and its node is not drawn as one that ran", async (t) => {
  const { page, editor, graph, region, press, reached } = await openDebugger(t);
  const denied = () => graph.locator(".denied .label").allTextContents();
  await page.getByLabel("Example").selectOption({ label: "Refund desk" });
  await press("Run");
  await press("Reject");
  await region("Result").waitFor();
  const badges = region("Actions").locator("[data-action=approve] .badge");
  assert.deepEqual(await badges.allTextContents(), ["request", "rejected"]);
  assert.deepEqual(await denied(), ["refund"]);
  await page.getByRole("slider").fill("10");
  assert.deepEqual(await denied(), []);

  await editor.fill(`tool b: Str -> Unit\nspec Inside = allow(b("*@example.com"))
flow main(x: Str) -> Unit ~ Inside = b(x)`);
  await press("Run");
  await region("Result").waitFor();
  assert.deepEqual(await denied(), ["b"]);
  assert(!(await reached()).includes("b"));
});
