// What must outlast an action: the run, and the keyboard's place.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openDebugger } from "./debugger.mjs";

test("a run outlasts all that changes nothing, and a visit to another page", async (t) => {
  const { page, editor, region, press, configure, result } = await openDebugger(t);
  const place = () => page.getByText(/^Step \d+ of/).textContent();
  const go = (name) => page.getByRole("link", { name, exact: true }).click();
  await press("Run");
  const [value, end] = [await result(), await place()];
  for (const [name, act] of Object.entries({
    format: () => press("Format"),
    settings: () => configure("Mock"),
    async replies() {
      await press("More");
      await press("Replies and tools");
      await press("Save");
    },
    async pages() {
      await go("λ lab");
      await page.getByLabel("λ-term").waitFor();
      await page.evaluate("location.hash = '#course/guard'");
      await press("Run");
      await go("Playground");
      await page.getByLabel("Example").waitFor();
    },
  })) {
    await act();
    assert.equal(await place(), end, name);
    assert.equal(await result(), value, name);
  }
  await press("Back");
  await press("Run");
  assert.equal(await result(), value);

  const file = { name: "a.jsonl", mimeType: "text/plain", buffer: Buffer.from("no journal") };
  await page.getByLabel("Open journal").setInputFiles(file);
  await region("Result").getByText("invalid_journal").waitFor();
  assert.equal(await place(), end);

  await configure("Mock", { Seed: "7" });
  assert.equal(await place(), "Step 0 of 0");
  await editor.fill("let main = (");
  await press("Format");
  await page.getByRole("dialog").getByText("syntax error").waitFor();
});

test("a run that waits for the user goes on after a visit to another page", async (t) => {
  const { page, press, configure, result } = await openDebugger(t, "agent a {}\nlet main = a");
  await configure("Me");
  await press("Run");
  await press("Not now");
  await page.evaluate("location.hash = '#course/guard'");
  await page.getByRole("button", { name: "Model settings: Mock model" }).waitFor();
  await page.goBack();
  await page.getByRole("button", { name: "Model settings: You are the model" }).waitFor();
  await press("Run");
  await page.getByLabel("Your reply").fill("Back again.");
  await press("Reply");
  assert.equal(await result(), "Back again.");
});

test("the focus stays on the page when its control goes", async (t) => {
  const { page, region, press } = await openDebugger(t, "agent a {}\nlet main = a >> approve");
  const isKept = () =>
    page.waitForFunction(() => document.activeElement.matches(".debugger :not(:disabled)"));
  await press("Run");
  await press("Approve");
  await region("Actions").locator("summary").first().click();
  await press("Edit the reply and fork");
  await press("Fork and run");
  for (const names of [["Approve"], ["Undo fork"], ["Reset"], ["Restore", "Delete"]]) {
    for (const name of names) await press(name);
    await isKept();
  }
});
