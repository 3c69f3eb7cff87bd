import assert from "node:assert/strict";
import { test } from "node:test";
import EXAMPLES from "../../static/examples/index.json" with { type: "json" };
import { DESK, openDebugger } from "./debugger.mjs";

const GUARDED = `agent draft { system: "Write." }
agent polish { system: "Polish." }
let main = Guard(draft, \\text. length(text) > 0, 2) >> polish
`;

test("each step moves the frames, the graph and the source together, both ways", async (t) => {
  const { page, editor, graph, region, press, stepTo, frames, node, reached, rule, cursor } =
    await openDebugger(t, GUARDED);
  await stepTo("C-Comp");
  assert.deepEqual(await frames(), ["CompK", "HaltK"]);
  await stepTo("C-Lam");
  const asked = await cursor();
  assert.deepEqual(await frames(), ["GuardK", "CompK", "HaltK"]);
  assert.match(await region("Continuation").textContent(), /2 retries left.*□ >> polish/);
  assert.equal(await node(), "draft");
  assert.deepEqual((await graph.locator(".edge.taken .rule").allTextContents()).sort(), [
    "C-Guard",
    "C-Lam",
  ]);
  assert.equal(await editor.locator(".step").textContent(), "draft");
  await stepTo("C-Beta");
  assert.match(await region("State").textContent(), /text = ".*1 call/);

  await press("Run");
  await region("Result").getByText("No real model was called").waitFor();
  assert.equal(await node(), "result");
  assert.equal((await reached()).length, 6);
  await press("Back");
  await region("Result").waitFor({ state: "detached" });
  await page.getByRole("slider").fill(String(asked));
  assert.deepEqual([await rule(), await node()], ["C-Lam", "draft"]);
  assert.deepEqual(await frames(), ["GuardK", "CompK", "HaltK"]);
  assert.deepEqual(await reached(), ["input", "Guard ≤ 3", "draft"]);
  assert.deepEqual(await region("Actions").locator(".badge").allTextContents(), [
    "request",
    "commit",
  ]);

  await press("Reset");
  assert.deepEqual([await frames(), await reached(), await cursor()], [[], [], 0]);
});

test("parallel branches make the continuation a tree", async (t) => {
  const { region, press, stepTo, frames, result } = await openDebugger(
    t,
    `agent left {}\nagent right {}\nlet main = Pair(left >> \\_. 1, Guard(right, \\_. true, 0) >> \\_. 2)`,
  );
  await stepTo("C-Lam");
  await stepTo("C-Lam");
  const branch = (name) => region("Continuation").getByRole("group", { name });
  assert.deepEqual(await frames(branch("Branch 1")), ["CompK"]);
  assert.deepEqual(await frames(branch("Branch 2")), ["GuardK", "CompK"]);
  assert.deepEqual((await frames()).slice(3), ["PairLK", "HaltK"]);
  await press("Run");
  assert.equal(await result(), "[1,2]");
});

test("the page opens on the mock, and each example ends as its index says", async (t) => {
  const { page, region, button, press, result } = await openDebugger(t);
  assert.equal(
    await page.getByRole("button", { name: "Model settings" }).innerText(),
    "Mock model",
  );
  const examples = page.getByLabel("Example");
  for (const { title, expect } of EXAMPLES) {
    await examples.selectOption({ label: title });
    if (expect.status === "rejected") {
      await page.getByRole("list", { name: "Problems" }).getByText(expect.code).waitFor();
      assert(await button("Run").isDisabled());
      continue;
    }
    await press("Run");
    for (;;) {
      await region("Result").or(button("Approve")).waitFor();
      if (await region("Result").isVisible()) break;
      await press("Approve");
    }
    const shown = await result();
    assert.deepEqual(
      typeof expect.value === "string" ? shown : JSON.parse(shown),
      expect.value,
      title,
    );
  }
});

test("keys, Next action and a breakpoint move along the run", async (t) => {
  const { page, editor, press, node, rule, cursor, button } = await openDebugger(t, GUARDED);
  await press("Next action");
  await button("Run").waitFor();
  assert.deepEqual([await rule(), await node()], ["C-Lam", "draft"]);
  const at = await cursor();
  await page.keyboard.press("ArrowLeft");
  assert.equal(await cursor(), at - 1);
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
  await button("Run").waitFor();
  assert.equal(await node(), "polish");

  await editor.fill("// é 😀\nagent a {}\nagent b {}\nlet main = a\n  >> b");
  await page.locator(".cm-lineNumbers").getByText("5", { exact: true }).last().click();
  await editor.press("ControlOrMeta+Enter");
  await button("Run").waitFor();
  assert.deepEqual([await node(), await editor.locator(".step").textContent()], ["b", "b"]);
});

test("an approval is a dialog, and its answer decides the run", async (t) => {
  const { page, editor, region, press, result } = await openDebugger(
    t,
    `tool send: Str -> Unit\nspec Careful = approve >> send
flow main(text: Str) -> Str ~ Careful = send(approve(text)); "sent"`,
    "<b>Dear</b> customer",
  );
  assert.match(
    await region("Before the run").textContent(),
    /Str -> Str.*send.*provedapprove >> send/,
  );
  await press("Run");
  assert.equal(await page.getByRole("dialog").locator("pre").textContent(), "<b>Dear</b> customer");
  await page.keyboard.press("Escape");
  await press("Run");
  await press("Reject");
  await region("Result").getByText("rejected", { exact: true }).waitFor();
  assert.deepEqual(await region("Actions").locator("summary code").allTextContents(), ["approve"]);
  await press("Run");
  await press("Approve");
  assert.equal(await result(), "sent");
  assert(await editor.isVisible());
});

test("the user can play the model, and the graph counts the retries", async (t) => {
  const { page, graph, configure, press, result, reached } = await openDebugger(t, DESK);
  await configure("Me");
  await press("Run");
  for (const [agent, reply] of [
    ["classify", "tech"],
    ["tech", "A reply that is far too long."],
    ["tech", "Reboot."],
  ]) {
    await page
      .getByRole("dialog", { name: `Answer as ${agent}` })
      .getByRole("textbox")
      .fill(reply);
    await press("Reply");
  }
  assert.equal(await result(), "Reboot.");
  assert(!(await reached()).includes("billing"));
  assert.equal(
    await graph.locator(".edge.taken", { hasText: "retry" }).textContent(),
    "retry ×1C-GuardRetry",
  );
});

test("a saved journal replays in another browser, and a damaged one is refused", async (t) => {
  const first = await openDebugger(t, "agent poet {}\nlet main = poet");
  await first.configure("Me");
  await first.press("Run");
  await first.page.getByLabel("Your reply").fill("Roses are red.");
  await first.press("Reply");
  await first.result();
  const saving = [first.page.waitForEvent("download"), first.press("Save journal")];
  const [download] = await Promise.all(saving);

  const { page, region, text, reached } = await openDebugger(t);
  const picker = page.getByLabel("Open journal");
  const buffer = Buffer.from("not a journal\n");
  await picker.setInputFiles({ name: "run.jsonl", mimeType: "text/plain", buffer });
  await region("Result").getByRole("alert").filter({ hasText: "journal" }).waitFor();
  await picker.setInputFiles(await download.path());
  await region("Result").getByText("Roses are red.").waitFor();
  assert.equal(await text(), await first.text());
  assert.deepEqual(await reached(), ["input", "poet", "result"]);
});

test("an endless run can be paused", async (t) => {
  const { button, press, cursor } = await openDebugger(
    t,
    "let main = Loop(\\(x: Str). x, \\x. false, infinity)",
  );
  await press("Run");
  await press("Pause");
  await button("Run").waitFor();
  const at = await cursor();
  await press("Back");
  assert.equal(await cursor(), at - 1);
});
