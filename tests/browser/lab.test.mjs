import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { audit, openPage } from "./site.mjs";

const exactly = (text) => new RegExp(`^${text.replace(/[().]/g, "\\$&")}$`);

/** Opens the lab on a term. */
async function openLab(t, source) {
  const page = await openPage(t, "#lab");
  await page.getByLabel("λ-term").fill(source);
  const button = (name) => page.getByRole("button", { name, exact: true });
  const stage = page.getByRole("group", { name: "Current term" });
  return {
    page,
    stage,
    button,
    press: (name) => button(name).click(),
    strategy: (label) => page.getByLabel("Strategy").selectOption({ label }),
    shows: (text) => stage.filter({ hasText: exactly(text) }).waitFor(),
    says: (text) => page.locator(".lab-sentence", { hasText: text }).waitFor(),
  };
}

test("a step is coloured, explained and animated, and can be taken back", async (t) => {
  const { page, stage, press, shows, says } = await openLab(t, "(\\x. f x x) (g a)");
  await says("In the leftmost outermost redex, substitute g a for both uses of x.");
  const parts = (part) => stage.locator(`.term-${part}`).allTextContents();
  assert.deepEqual(await parts("binder"), ["λx."]);
  assert.deepEqual(await parts("occurrence"), ["x", "x"]);
  assert.deepEqual(await parts("argument"), ["(g a)"]);

  await page.emulateMedia({ reducedMotion: "no-preference" });
  await press("Step");
  await shows("f (g a) (g a)");
  await says("Reached normal form after 1 step.");
  const flights = await stage.locator(".term-landed").evaluateAll((copies) =>
    copies.map((copy) => ({
      text: copy.textContent,
      animated: getComputedStyle(copy).animationName !== "none",
      fromTheRight: Number.parseFloat(copy.style.getPropertyValue("--dx")) > 0,
    })),
  );
  assert.deepEqual(flights, Array(2).fill({ text: "(g a)", animated: true, fromTheRight: true }));
  await press("Back");
  await shows("(λx. f x x) (g a)");
});

test("any redex can be picked, by pointer or by key, and a capture is renamed first", async (t) => {
  const { stage, button, press, shows, says } = await openLab(t, "(λx y. x) ((λz. z) y)");
  await button("Contract the redex at λz").hover();
  await stage.locator(".term-binder", { hasText: "λz." }).waitFor();
  await press("Contract the redex at λz");
  await shows("(λx y. x) y");
  await says("Rename y to y'");
  await button("Contract the redex at λx").press("Enter");
  await shows("(λx y'. x) y");
  await press("Step");
  await shows("λy'. y");
});

test("results get their names, and each way of not ending is told apart", async (t) => {
  const { page, press, shows, says, strategy } = await openLab(t, "add 2 3");
  const run = async (source) => {
    await page.getByLabel("λ-term").fill(source);
    await shows(source);
    await press("End");
  };
  await run("add 2 3");
  await says("This is 5.");
  await run("Ω");
  await says("A cycle");
  await run("pow 2 12");
  await says("Its normal form is 4096.");
  await run("(λx. x x x x x x x) (λx. x x x x x x x)");
  await says("too large");
  await strategy("call-by-name");
  await page.getByLabel("λ-term").fill("λx. I f x");
  await says("Reached weak head normal form after 0 steps.");
  await page.getByLabel("η-reduce").check();
  await press("End");
  await shows("f");
});

test("the de Bruijn, tree and graph views follow the same derivation", async (t) => {
  const { page, button, press, shows } = await openLab(t, "f ((λx. x) a) ((λy z. y) b)");
  await press("de Bruijn");
  await shows("f ((λ 0) a) ((λ λ 1) b)");
  await press("Tree");
  const tree = page.getByRole("group", { name: "Syntax tree" });
  assert.equal(
    (await tree.locator("text").allTextContents()).join(" "),
    "@ @ f @ λx x a @ λy λz y b",
  );
  await press("Contract the redex at λy");
  await press("Graph");
  const graph = page.getByRole("group", { name: "Reduction graph" });
  assert.equal(await graph.getByRole("button").count(), 4);
  assert.equal(await graph.locator(".lab-arrow").count(), 4);
  assert.equal(await graph.locator("[aria-current] text").textContent(), "f ((λx. x) a) (λz. b)");
  await button("f a ((λy z. y) b)").click();
  await press("Text");
  await shows("f a ((λy z. y) b)");
});

test("two strategies are compared", async (t) => {
  const { page, press } = await openLab(t, "(λx. a) Ω");
  await press("Compare");
  await page.getByLabel("Against").selectOption({ label: "call-by-value" });
  await page.getByRole("region", { name: "normal order" }).getByText("after 1 step").waitFor();
  await page.getByRole("region", { name: "call-by-value" }).getByText("A cycle").waitFor();
});

test("an exercise names each mistake, and accepts the right steps", async (t) => {
  const { page, press, shows, says } = await openLab(t, "(λx y. x y) y (I a)");
  await press("Exercise");
  const answer = async (text, verdict) => {
    await page.getByLabel("Your next step").fill(text);
    await press("Check");
    await says(verdict);
  };
  await answer("(\\y. y y) (I a)", "The variable y was captured");
  await answer("(\\x y. x y) y a", "not the leftmost outermost redex");
  await answer("y (I a)", "two steps at once");
  await answer("(y", "is never closed");
  await press("No step is left");
  await says("Not yet normal");
  for (const step of ["(λz. y z) (I a)", "y (I a)", "y a"]) {
    await answer(step, "Right.");
    await shows(step);
  }
  await press("No step is left");
  await says("Right: normal order has no step left.");
});

test("a derivation is exported as text, LaTeX and SVG", async (t) => {
  const { page, press } = await openLab(t, "(λx. x) a");
  await press("Export");
  const download = async (format) => {
    await press(format);
    const link = page.getByRole("button", { name: `Download ${format}` });
    const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
    return readFile(await file.path(), "utf8");
  };
  assert.match(await download("LaTeX"), /\\underline\{\(\\lambda x\.\\,x\)\\;a\}/);
  const drawn = await page.evaluate(
    (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement.textContent,
    await download("SVG"),
  );
  assert.equal(drawn.trim(), "(λx. x) a\n→β a");
  assert.equal(
    await page
      .getByLabel("Exported derivation")
      .inputValue()
      .then((s) => s.slice(0, 4)),
    "<svg",
  );
});

test("presentation mode has large type and arrow keys", async (t) => {
  const { page, stage, button, press, shows } = await openLab(t, "(λx y. x) a b");
  const size = () => stage.evaluate((term) => Number.parseFloat(getComputedStyle(term).fontSize));
  const before = await size();
  await press("Present");
  await button("Stop presenting").waitFor();
  assert((await size()) > before * 1.5);
  for (const [key, term] of [
    ["ArrowRight", "(λy. a) b"],
    ["PageDown", "a"],
    ["ArrowLeft", "(λy. a) b"],
  ]) {
    await page.keyboard.press(key);
    await shows(term);
  }
  await page.keyboard.press("Escape");
  await button("Present").waitFor();
});

test("an error is shown in place, and an example leaves the user's term alone", async (t) => {
  const { page, shows } = await openLab(t, "mine");
  await shows("mine");
  await page.getByLabel("λ-term").fill("mine (");
  await page.getByRole("alert").getByText("a term is missing").waitFor();
  await shows("mine");
  const examples = page.getByLabel("Example");
  for (let index = (await examples.locator("option").count()) - 1; index > 0; index--) {
    await examples.selectOption({ index });
    await page.getByRole("alert").waitFor({ state: "detached" });
  }
  await examples.selectOption({ index: 0 });
  await page.getByRole("alert").waitFor();
  assert.equal(await page.getByLabel("λ-term").inputValue(), "mine (");
});

test("the machine runs beside call-by-value reduction, for a closed term", async (t) => {
  const { page, press, says } = await openLab(t, "(λx y. x) (λa. a) true");
  await press("Machine");
  await says("Both have reached a value. β-steps: 2. Transitions: 8.");
  const rounds = await page
    .locator(".lab-machine tbody")
    .evaluateAll((bodies) =>
      bodies.map((body) =>
        [...body.querySelectorAll("th, tr:last-child td")].map((cell) => cell.textContent),
      ),
    );
  assert.deepEqual(rounds[0], [
    "(λx y. x) (λa. a) true",
    "C-Beta",
    "λy. x",
    "x ↦ (λa. a)",
    "□ true□",
  ]);
  assert.deepEqual(rounds[2].slice(0, 2), ["λa. a", "C-Halt"]);

  await page.getByLabel("λ-term").fill("Ω");
  await says("neither ends");
  await page.getByLabel("λ-term").fill("K y");
  await page.getByText("y is free, and the machine runs only closed terms").waitFor();
});

test("each example keeps its own edits, and Restore asks first", async (t) => {
  const { page, press, shows } = await openLab(t, "mine");
  const examples = page.getByLabel("Example");
  await examples.selectOption({ label: "Booleans" });
  await page.getByLabel("λ-term").fill("edited");
  await page.reload();
  await press("Restore");
  await press("Cancel");
  await shows("edited");
  await press("Restore");
  await press("Delete");
  await shows("and true (not true)");
  await examples.selectOption({ index: 0 });
  await shows("mine");
});

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 390],
]) {
  test(`each view of the ${colorScheme} lab fits ${width} px, with no axe violation`, async (t) => {
    const page = await openPage(t, "#lab", { colorScheme, viewport: { width, height: 844 } });
    await page.getByLabel("Example").selectOption({ label: "Arguments first" });
    await page.getByText("Syntax and prelude").click();
    for (const name of ["Step", "Tree", "Graph", "Compare", "Machine", "Exercise", "Export"]) {
      await page.getByRole("button", { name, exact: true }).click();
      await audit(page);
    }
  });
}

test("a long term fits the stage, the graph shows it, and its export is whole", async (t) => {
  const { page, stage, press } = await openLab(t, "x");
  const isInside = async (inner, outer) => {
    const [a, b] = [await inner.boundingBox(), await outer.boundingBox()];
    const fits = (at, size) => a[at] >= b[at] && a[at] + a[size] <= b[at] + b[size];
    return fits("x", "width") && fits("y", "height");
  };
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.getByLabel("Example").selectOption({ label: "Factorial by Y" });
  await press("Present");
  for (let step = 0; step < 30; step++) {
    await page.keyboard.press("ArrowRight");
    assert(await isInside(stage, page.locator(".lab-stage")), `step ${step}`);
  }
  await page.keyboard.press("Home");
  await page.mouse.move(640, 300);
  for (let step = 0; step < 14; step++) await page.keyboard.press("ArrowRight");
  await page.waitForTimeout(200);
  assert.deepEqual(await stage.locator(".term-argument").allTextContents(), ["true"]);
  await page.keyboard.press("Home");
  await press("Stop presenting");

  await page.setViewportSize({ width: 390, height: 800 });
  await press("Graph");
  const graph = page.getByRole("group", { name: "Reduction graph" });
  for (let step = 0; step < 4; step++) {
    assert(await isInside(graph.locator("[aria-current]"), graph), `step ${step}`);
    await press("Step");
  }

  await page.getByLabel("λ-term").fill("1100 I a");
  await press("Export");
  await page.getByText("The first 1000 steps").waitFor();
  const text = await page.getByLabel("Exported derivation").inputValue();
  assert.equal(text.match(/^→β/gm).length, 1000);
});
