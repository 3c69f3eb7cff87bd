import assert from "node:assert/strict";
import { test } from "node:test";
import { DESK, openDebugger } from "./debugger.mjs";
import { audit } from "./site.mjs";

test("an error is underlined in place, with its cause and a hint", async (t) => {
  const { page, editor, button } = await openDebugger(
    t,
    'agent draft { system: "é 😀" }\nlet main = drafy',
  );
  const problems = page.getByRole("list", { name: "Problems" });
  assert.match(await problems.textContent(), /line 2, column 12.*drafy.*hint: .*draft/);
  assert.equal(await editor.locator(".cm-lintRange-error").textContent(), "drafy");
  assert(await button("Run").isDisabled());

  await problems.getByRole("button").click();
  await page.keyboard.type("draft >>");
  await problems.getByText(/E0\d\d at line 2/).waitFor();
  await page.keyboard.type(" Id");
  await problems.waitFor({ state: "detached" });
  assert(await button("Run").isEnabled());
});

test("the editor highlights, explains, completes and formats", async (t) => {
  const { page, editor, press, text } = await openDebugger(
    t,
    "agent   summarise {}\nlet main = summarise",
  );
  assert.deepEqual(await editor.locator(".keyword").allTextContents(), ["agent", "let"]);
  await editor.locator(".definition").last().hover();
  await page.locator(".hover", { hasText: "Str -> Str" }).waitFor();
  await page.keyboard.type(" >> summ");
  // The list for an earlier letter stays on show, inert, until the next is ready.
  const ready = page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)");
  await ready.locator(".cm-completionMatchedText", { hasText: /^summ$/ }).click();
  assert.match(await text(), />> summarise$/);
  await press("Format");
  assert.match(await text(), /^agent summarise.*let main = summarise >> summarise\n$/s);
});

test("a name leads to its definition", async (t) => {
  const { page, editor, text } = await openDebugger(t, "agent first {}\nlet main = first");
  await editor.press("ControlOrMeta+i");
  await page.locator(".hover", { hasText: "Str -> Str" }).waitFor();
  await editor.press("F12");
  await page.keyboard.insertText("first   ");
  await editor.press("Shift+Alt+F");
  await editor.locator(".cm-line").nth(2).waitFor();
  assert.match(await text(), /^agent first( \{\})?\nlet/);
  await editor.fill("agent first {}\nlet main = first");
  const line = await editor.locator(".cm-line").last().boundingBox();
  await page.keyboard.down("ControlOrMeta");
  await page.mouse.click(line.x + 110, line.y + 10);
  await page.keyboard.up("ControlOrMeta");
  await page.keyboard.type("renamed");
  assert.equal(await text(), "agent renamed {}\nlet main = first");
});

test("a pasted config is drawn, and converts to source", async (t) => {
  const config = "type: simple\nname: greeter\nsystemPrompt: Say hello.\n";
  const { graph, button, press, text } = await openDebugger(t, config);
  await graph.locator(".node.agent", { hasText: "greeter" }).waitFor();
  await press("Convert to source");
  await button("Format").waitFor();
  assert.match(await text(), /agent greeter.*Say hello\./s);
  assert(await button("Run").isEnabled());
});

test("an input of the wrong type is refused by name", async (t) => {
  const { page, press, result } = await openDebugger(t, "flow main(n: Int) -> Int = n + 1", "one");
  await press("Run");
  assert.match(await result(), /JSON for Int/);
  await page.getByRole("textbox", { name: "Input" }).fill("41");
  await press("Run");
  assert.equal(await result(), "42");
});

test("work survives a reload, and opening an example never overwrites it", async (t) => {
  const { page, editor, press, text } = await openDebugger(t, DESK, "my input");
  await page.getByLabel("Example").selectOption({ index: 1 });
  const example = await text();
  await editor.fill("// unfinished (");
  await page.reload();
  await editor.waitFor();
  assert.equal(await text(), "// unfinished (");
  await press("Restore");
  await press("Cancel");
  assert.equal(await text(), "// unfinished (");
  await press("Restore");
  await press("Delete");
  assert.equal(await text(), example);
  await page.getByLabel("Example").selectOption({ index: 0 });
  assert.equal(await text(), DESK);
  assert.equal(await page.getByRole("textbox", { name: "Input" }).inputValue(), "my input");
});

test("markup stays text, and the page's policy blocks inline scripts", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const { page, graph, press, result } = await openDebugger(
    t,
    `let main = Route(\\(x: Str). x, { "${markup}": Id }, Id)`,
    markup,
  );
  await press("Run");
  assert.equal(await result(), markup);
  assert.equal(await graph.locator(".taken .case").textContent(), markup);
  assert.equal(await page.locator("main img").count(), 0);
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  assert.match(
    policy,
    /^default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self';/,
  );
});

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 390],
]) {
  test(`the ${colorScheme} page fits ${width} px, and axe finds no violation`, async (t) => {
    const options = { colorScheme, viewport: { width, height: 844 } };
    const { page, region, press, stepTo } = await openDebugger(t, DESK, "hello", options);
    await stepTo("C-Lam");
    await audit(page);
    await press("Run");
    await region("Result").waitFor();
    await audit(page);
    await page.getByRole("button", { name: "Model settings" }).click();
    await page.getByRole("radio", { name: "Endpoint" }).check();
    await audit(page);
  });
}
