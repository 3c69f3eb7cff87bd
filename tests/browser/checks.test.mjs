// What is known before the run, and the look of the run's views.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DESK, openDebugger } from "./debugger.mjs";
import { audit } from "./site.mjs";

test("the type has a derivation, and the cost a breakdown that explains repairs", async (t) => {
  const { page, editor, region } = await openDebugger(t, DESK);
  const checks = region("Before the run");
  await checks.locator("summary").first().click();
  const tree = page.getByRole("group", { name: "Derivation" });
  const guard = tree.locator(".judgement", { hasText: "T-Guard" });
  assert.match(
    await tree.locator(".judgement").first().textContent(),
    /^T-Defmain : Str -> Str ! llm/,
  );
  await guard.hover();
  assert.match((await editor.locator(".pointed").allTextContents()).join(""), /^Guard\(tech, /);

  await checks.getByText("5 calls").click();
  await checks.getByRole("table").waitFor();
  const rows = await checks.locator("tbody tr").allTextContents();
  assert.match(rows[0], /^techEach use is 1 call, with up to 4,096 tokens out a call\.3unknown/);
  assert.match(
    rows[1],
    /^classifyEach use is 1 call and 1 repair if a reply lacks its type.*\.2unknown/,
  );
  await checks.getByText("llm", { exact: true }).click();
  await checks.getByText("Its behaviour is").waitFor();

  await editor.fill("let main = 1 + 2");
  await tree.getByText("1 + 2").waitFor();
});

const WATCHED = `tool pay: { amount: Int } -> Unit
tool log: Str -> Unit
spec Careful = log >> pay & at_most(1, pay(amount: 5)) & pay followed_by log
flow main(n: Int) -> Unit ~ Careful =
  log("start"); pay({ amount: n }); pay({ amount: n }); log("one"); log("two")
`;

test("each clause has a verdict and a monitor, whose state follows the slider", async (t) => {
  const { page, editor, button, region, press, result } = await openDebugger(t, WATCHED, "5");
  const checks = region("Before the run");
  const clauses = () =>
    checks
      .locator(".clause")
      .evaluateAll((all) =>
        all.map((it) =>
          [...it.querySelectorAll(".badge")].map((badge) => badge.textContent).join(),
        ),
      );
  assert.deepEqual(await clauses(), ["proved", "residual", "proved"]);
  await checks.getByText("at_most(1").click();
  const monitor = checks.getByRole("img", { name: "The monitor of at_most" });
  await monitor.waitFor();
  assert.deepEqual(await monitor.locator(".state").allTextContents(), [
    "0 seen",
    "1 seen",
    "broken",
  ]);

  const next = () => press("Next action").then(() => button("Run").waitFor());
  await next();
  const start = await page.getByRole("slider").inputValue();
  await next();
  assert.deepEqual(await clauses(), ["proved,armed", "residual,1 seen", "proved,1 owed"]);
  assert.equal(await monitor.locator("[aria-current]").textContent(), "1 seen");
  await press("Run");
  assert.match(await result(), /denied by at_most/);
  assert.deepEqual((await clauses()).slice(1), ["residual,1 seen,refused 1", "proved,broken"]);
  assert.equal(await monitor.locator(".refused").count(), 1);
  await page.getByRole("slider").fill(start);
  assert.deepEqual(await clauses(), ["proved,unarmed", "residual,0 seen", "proved,settled"]);

  await editor.fill(WATCHED.replace('log("start"); ', ""));
  await checks.locator(".clause", { hasText: "violated" }).click();
  await checks.getByText("This path breaks it: pay").waitFor();
  await checks.getByRole("img", { name: "The monitor of log >> pay" }).waitFor();
});

for (const [colorScheme, width] of [
  ["dark", 1440],
  ["light", 390],
]) {
  test(`every view of a run fits ${width} px in ${colorScheme}, with no axe violation`, async (t) => {
    const options = { colorScheme, viewport: { width, height: 900 } };
    const { page, region, press, result } = await openDebugger(t, undefined, "", options);
    await page.getByLabel("Example").selectOption({ label: "Refund desk" });
    await press("Run");
    await page.getByRole("dialog").waitFor();
    await audit(page);
    await press("Approve");
    await result();
    await page.evaluate(() => {
      for (const details of document.querySelectorAll("details")) details.open = true;
    });
    await page.getByRole("group", { name: "Derivation" }).waitFor();
    await press("Fold all");
    await region("Actions").locator("summary").first().hover();
    await audit(page);
    await page.getByRole("button", { name: "Edit the reply and fork" }).first().click();
    await audit(page);
    await press("Cancel");
    await page.evaluate(() => {
      for (const details of document.querySelectorAll("details")) details.open = false;
    });
    for (const names of [
      ["Waterfall"],
      ["Cost", "More"],
      ["Breakpoints"],
      ["Done", "More", "Keys"],
      ["Done", "More", "Replies and tools"],
    ]) {
      for (const name of names) await press(name);
      await audit(page);
    }
  });
}

test("the graph moves only for those who accept motion", async (t) => {
  const { page, graph, stepTo } = await openDebugger(t, DESK);
  await stepTo("C-Lam");
  const animation = () =>
    graph.locator(".just-now .line").evaluate((it) => getComputedStyle(it).animationName);
  assert.equal(await animation(), "none");
  await page.emulateMedia({ reducedMotion: "no-preference" });
  assert.equal(await animation(), "flow");
});

test("no arrow of a derivation is broken, and no row of the state is cut", async (t) => {
  const { page, region, press, result } = await openDebugger(t);
  await press("Run");
  await result();
  const state = region("State").locator(".body");
  assert(await state.evaluate((it) => it.scrollHeight <= it.clientHeight));

  await region("Before the run").locator("summary").first().click();
  const arrows = page.getByRole("group", { name: "Derivation" }).getByText("->", { exact: true });
  await arrows.first().waitFor();
  const wraps = await arrows.evaluateAll((all) => all.map((it) => getComputedStyle(it).whiteSpace));
  assert.deepEqual([...new Set(wraps)], ["nowrap"]);
});
