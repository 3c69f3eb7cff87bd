import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { openDebugger } from "./debugger.mjs";
import { audit } from "./site.mjs";

const AGENTS = "writer:\n  role: Writer\n  goal: Write well\n  backstory: You write.\n";
const TASKS = "draft:\n  description: Write é\n  expected_output: A note\n  agent: writer\n";
const GREETER =
  "type: simple\nname: greeter\nsystemPrompt: Hi.\nmodel:\n  api_key: hunter2hunter2\n";

const pick = (page, files) =>
  page.getByLabel("Open files").setInputFiles(
    Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(content),
    })),
  );

test("a dropped folder shows each program's term, graph and lints, and converts", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "redexa-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries({
    "crew/config/agents.yaml": AGENTS,
    "crew/config/tasks.yaml": TASKS,
    "crew/greeter.yml": GREETER,
    "crew/.hidden/secrets.json": "{}",
    "crew/main.py": "",
  })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const { page, editor, graph, region, press, text } = await openDebugger(t, "// mine");
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [join(folder, "crew")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await browser.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
  }
  const tabs = page.getByRole("group", { name: "Files" }).locator("[aria-pressed]");
  await graph.locator(".node.agent", { hasText: "draft" }).waitFor();
  assert.deepEqual(await tabs.allTextContents(), [
    "crew/config/agents.yaml",
    "crew/config/tasks.yaml",
    "crew/greeter.yml",
  ]);
  await page.getByRole("list", { name: "Problems" }).getByText("config for crewai").waitFor();
  await page.getByText("λ-term", { exact: true }).click();
  await region("λ-term").getByText("-- draft: an oracle").waitFor();
  await audit(page);

  await press("crew/greeter.yml");
  await graph.locator(".node.agent", { hasText: "greeter" }).waitFor();
  assert(!JSON.stringify(await page.context().storageState()).includes("hunter2"));
  await press("crew/config/tasks.yaml");
  await press("Convert to source");
  await editor.getByText("You write.").waitFor();

  await page.reload();
  await page.getByLabel("Example").selectOption({ label: "crew/config/agents.yaml and 2 more" });
  await press("crew/config/tasks.yaml");
  assert.equal(await text(), TASKS);
  await page.getByLabel("Example").selectOption({ index: 0 });
  assert.equal(await text(), "// mine");
});

test("a problem leads to its place in another file, however that was saved", async (t) => {
  const { page, editor, press, button } = await openDebugger(t);
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  await pick(page, {
    "agents.yaml": windows(AGENTS),
    "tasks.yaml": Buffer.from(windows(TASKS.replace("writer", "wirter")), "utf16le"),
  });
  await press("agents.yaml");
  await page.getByRole("list", { name: "Problems" }).getByText("wirter").first().click();
  await editor.locator(".cm-lintRange", { hasText: /^wirter$/ }).waitFor();
  await page.keyboard.insertText("writer");
  await button("Run").and(page.locator(":enabled")).waitFor();
});

test("configs are pasted as files, or as text one file at a time", async (t) => {
  const { page, editor, graph, press, result } = await openDebugger(t, AGENTS);
  await press("Add a file");
  await page.keyboard.type("tasks.yaml\n");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await editor.fill(TASKS);
  await graph.locator(".node.agent", { hasText: "draft" }).waitFor();

  await editor.evaluate((target, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([text], "greeter.yml"));
    target.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, composed: true }),
    );
  }, GREETER);
  await graph.locator(".node.agent", { hasText: "greeter" }).waitFor();

  await pick(page, { "latin.yaml": Buffer.from("name: café", "latin1") });
  assert.match(await result(), /latin.yaml is not text in UTF-8/);
  await pick(page, { "huge.yaml": "#".repeat(4_000_001) });
  await page.getByText("at most 4 MB").waitFor();
});

test("a program opens with an input of its type, and a wrong one is shown an example", async (t) => {
  const { page, editor, region, press, result } = await openDebugger(t);
  const input = page.getByRole("textbox", { name: "Input" });
  await pick(page, { "a.rdx": "flow main(t: { query: Str }) = 1" });
  await editor.getByText("query").waitFor();
  await press("Run");
  assert.equal(await result(), "1");
  await editor.fill("flow main(n: Int, t: [Bool]) = 2");
  await press("Run");
  assert.equal(await result(), "2");

  const sample = await input.inputValue();
  for (const wrong of ["Hi", "[1]"]) {
    await input.fill(wrong);
    await press("Run");
    await region("Result").getByText(`such as ${sample}`).waitFor();
  }
  await editor.fill("flow main(n: Int) = 3");
  assert.equal(await input.inputValue(), "[1]");
});
