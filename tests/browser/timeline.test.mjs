// Moving along a run, and what each view shows of a step.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { DESK, openDebugger } from "./debugger.mjs";

const NESTED = `agent a {}
agent b {}
agent c {}
let twice = Loop(b, \\x. false, 2)
flow main(x: Str) -> Int limit(calls: 9) =
  length((a >> Guard(twice, \\t. length(t) > 0, 1) >> c)(x))
`;

test("the keys alone step over and out, move between actions and change the speed", async (t) => {
  const { page, button, rule, node, frames, cursor } = await openDebugger(t, NESTED);
  const key = async (name) => {
    await page.keyboard.press(name);
    await button("Run").waitFor();
    return [await rule(), await node(), (await frames())[0]];
  };
  await button("Run").focus();
  assert.deepEqual(await key("Shift+ArrowRight"), ["C-Lam", "a", "CompK"]);
  assert.deepEqual(await key("F10"), ["C-Reply", "a", "CompK"]);
  assert.deepEqual(await key("Shift+ArrowDown"), ["C-GuardOK", "Guard ≤ 2", "CompK"]);
  assert.deepEqual(await key("Shift+ArrowLeft"), ["C-Lam", "b", "LoopK"]);
  assert.deepEqual(await key("Shift+F11"), ["C-LoopBound", "Loop ≤ 2", "GuardK"]);
  assert.deepEqual(await key("Shift+ArrowUp"), ["C-GuardOK", "Guard ≤ 2", "CompK"]);

  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Keys" }).getByText("Shift+F11").waitFor();
  await page.keyboard.press("Escape");
  for (const name of ["<", "<", "<", "<", ">", "Control+Shift+Enter"])
    await page.keyboard.press(name);
  assert.equal(await cursor(), 0);
  assert.equal(await page.getByLabel("Speed").inputValue(), "Steady");
});

test("Run at a slow speed takes one step at a time", async (t) => {
  const { page, press, cursor } = await openDebugger(t, NESTED);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await press("More");
  await page.getByLabel("Speed").selectOption("Slow");
  await press("Run");
  assert.equal(await cursor(), 1);
  await page.clock.runFor(1000);
  await page.getByText("Step 2 of 2").waitFor();
});

test("a run stops at a breakpoint on an action or a rule", async (t) => {
  const { page, button, region, press, rule, node } = await openDebugger(t, NESTED);
  const run = async () => {
    await press("Run");
    await button("Run").waitFor();
    return [await rule(), await node()];
  };
  await press("More");
  await press("Breakpoints");
  await press("c");
  await press("C-Loop");
  await press("Done");
  assert(await button("More").evaluate((it) => it === document.activeElement));
  assert.deepEqual(await run(), ["C-Loop", "Loop ≤ 2"]);
  await page.getByRole("group", { name: "Current step" }).getByText("breakpoint").waitFor();
  await page.keyboard.press("Shift+F9");
  assert.deepEqual(await run(), ["C-Lam", "c"]);

  await page.keyboard.press("Control+F9");
  await page.getByRole("slider").fill("0");
  assert.deepEqual(await run(), ["C-Halt", "result"]);
  await region("Result").waitFor();
});

test("frames have types and say what is left, and a rule has this step's values", async (t) => {
  const { page, region, stepTo } = await openDebugger(t, NESTED, "<i>x</i>");
  await stepTo("C-Guard");
  const step = page.getByRole("group", { name: "Current step" });
  assert.deepEqual(await step.locator(".premises code").allTextContents(), [
    "f = twice",
    "p = \\t. length(t) > 0",
    "k = 1",
    'v = "Mock reply of a to \\"<i>x</i>\\""',
  ]);
  assert.match(await step.textContent(), /⟨Guard\(f, p, k\) v, K⟩ →.*The guarded function runs/);
  await stepTo("C-Lam");
  await stepTo("C-Lam");
  const frames = await region("Continuation")
    .locator(".frame")
    .evaluateAll((all) => all.map((it) => [...it.children].map((part) => part.textContent)));
  assert.deepEqual(frames, [
    ["LoopK", "round 2 of 2", "Loop(□, \\x. false)", "Str → Str"],
    [
      "GuardK",
      "1 retry left",
      "Guard(□, \\t. length(t) > 0)",
      "Str → {x: Str | \\t. length(t) > 0}",
    ],
    ["CompK", "□ >> c", "{x: Str | \\t. length(t) > 0} → Str"],
    ["ArgK", "length(□)", "Str → Int"],
    ["ScopeK", "7 calls left", "flow main = □", "Int → Int"],
    ["HaltK", "□", "Int"],
  ]);
});

test("pointing at something in one view lights it in the others", async (t) => {
  const { page, editor, graph, region, stepTo } = await openDebugger(t, DESK);
  await page.getByText("λ-term", { exact: true }).click();
  await stepTo("C-Lam");
  const current = page.getByRole("group", { name: "Current term" });
  const lit = async () => ({
    source: (await editor.locator(".pointed").allTextContents()).join("").slice(0, 14),
    nodes: await graph.locator(".node[data-lit] .label").allTextContents(),
    frames: await page.locator(".frame[data-lit] strong").allTextContents(),
    actions: await page.locator(".action[data-lit] code").allTextContents(),
    term: await current.locator("[data-lit]").allTextContents(),
  });
  const [nodes, actions, term] = Array(3).fill(["classify"]);
  const classify = { source: "classify", nodes, frames: [], actions, term };

  await graph.locator(".node", { hasText: "classify" }).hover();
  assert.deepEqual(await lit(), classify);
  await page.getByRole("heading", { name: "Continuation" }).hover();
  assert.deepEqual(await lit(), { source: "", nodes: [], frames: [], actions: [], term: [] });
  await region("Actions").locator("summary").focus();
  assert.deepEqual(await lit(), classify);
  await current.getByText("classify", { exact: true }).hover();
  assert.deepEqual({ ...(await lit()), source: "classify" }, classify);
  await editor.locator(".step").hover();
  assert.deepEqual(await lit(), { ...classify, source: "" });

  await page.locator(".frame", { hasText: "RouteK" }).hover();
  assert.deepEqual((await lit()).nodes.slice(0, 3), ["Route", "classify", "billing"]);
  assert.equal((await lit()).source, "Route(classify");
  await editor.getByText("Route", { exact: true }).hover();
  assert.deepEqual([(await lit()).nodes, (await lit()).frames], [["Route"], ["RouteK"]]);
});

test("the graph folds, follows the run while folded, and counts a loop's rounds", async (t) => {
  const { page, graph, button, press, node } = await openDebugger(t, NESTED);
  const labels = () => graph.locator(".node:not(.junction) .label").allTextContents();
  const whole = await labels();
  await press("Fold twice");
  assert.deepEqual((await labels()).slice(1, 4), ["a", "Guard ≤ 2", "twice"]);
  assert(!(await labels()).includes("b"));
  for (const name of ["a", "twice"]) {
    await page.keyboard.press("Shift+ArrowRight");
    await button("Run").waitFor();
    assert.equal(await node(), name);
  }
  await page.keyboard.press("Enter");
  assert.deepEqual([await labels(), await node()], [whole, "b"]);

  await press("Fold all");
  assert.deepEqual(await labels(), ["input", "a", "Guard ≤ 2", "c", "result"]);
  await press("Unfold all");
  await press("Run");
  await graph.locator(".edge.taken").getByText("again ×2").waitFor();
  assert.equal(await graph.locator(".edge:not(.taken) .case").last().textContent(), "retry");
});

test("the graph zooms around the pointer, and pans", async (t) => {
  const { page, graph, press } = await openDebugger(t, NESTED);
  const target = graph.locator(".node.agent > rect").nth(1);
  const centre = async () => {
    const { x, y, width, height } = await target.boundingBox();
    return { x: x + width / 2, y: y + height / 2, width };
  };
  const fitted = await centre();
  for (let times = 0; times < 4; times++) await press("Zoom in");
  await target.hover({ force: true });
  const before = await centre();
  assert(before.width > 2 * fitted.width);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await page.waitForFunction(
    ([rect, width]) => rect.getBoundingClientRect().width > width + 5,
    [await target.elementHandle(), before.width],
  );
  // The picture is scrolled once it is drawn, which under load is a task later.
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  const zoomed = await centre();
  assert(zoomed.width > before.width && Math.abs(zoomed.y - before.y) < 3);

  await page.mouse.down();
  await page.mouse.move(before.x - 30, before.y - 80, { steps: 2 });
  await page.mouse.up();
  const panned = await centre();
  assert.deepEqual([Math.round(zoomed.x - panned.x), Math.round(zoomed.y - panned.y)], [30, 80]);
  await page.keyboard.press("0");
  const overflow = (it) => [it.scrollWidth - it.clientWidth, it.scrollHeight - it.clientHeight];
  assert.deepEqual(await graph.locator(".canvas").evaluate(overflow), [0, 0]);
});

test("the graph is exported as SVG in which labels are text", async (t) => {
  const label = "</text><script>&amp;é\ufffe";
  const { page, press, result } = await openDebugger(
    t,
    `let main = Route(\\(x: Str). x, { "${label.replace("\uffff", "\\u{ffff}")}": Id }, Id)`,
    label,
  );
  await press("Run");
  await result();
  const [download] = await Promise.all([page.waitForEvent("download"), press("Export as SVG")]);
  assert.equal(download.suggestedFilename(), "graph.svg");
  const reader = await page.context().newPage();
  const read = await reader.evaluate(
    (svg) => {
      const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
      const tags = new Set([...root.querySelectorAll("*")].map((it) => it.tagName));
      return [root.tagName, [...tags].sort(), root.querySelector(".taken .case").textContent];
    },
    await readFile(await download.path(), "utf8"),
  );
  const tags = ["g", "path", "rect", "style", "text"];
  assert.deepEqual(read, ["svg", tags, label.replace("\ufffe", "\ufffd")]);
});
