import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { drive, openDebugger } from "./debugger.mjs";
import { pack, share } from "./links.mjs";
import { audit, openPage, siteUrl } from "./site.mjs";

const stored = async (name) =>
  (await readFile(new URL(`../../web/core/tests/links/${name}`, import.meta.url), "utf8")).trim();

test("a link opens at its step, and never overwrites the user's work", async (t) => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const view = await openDebugger(t, undefined, "", { permissions });
  const { page, editor, press, text, stepTo, cursor, frames, result } = view;
  await stepTo("C-GuardRetry");
  const shared = [await text(), await cursor(), await frames()];
  await press("Share");
  await audit(page);
  await press("Copy link");
  await page.getByRole("dialog").getByText("Copied.").waitFor();
  const link = await page.evaluate("navigator.clipboard.readText()");
  await press("Close");

  await editor.fill("// mine");
  await page.goto(link);
  await page.getByText(`Step ${shared[1]} of`).waitFor();
  assert.deepEqual([await text(), await cursor(), await frames()], shared);
  await press("Run");
  assert.match(await result(), /^Update the app/);

  // An edit makes it an entry of its own, and takes the link out of the address.
  await editor.fill("// theirs, edited");
  await page.waitForURL(`${siteUrl}#`);
  await page.reload();
  await editor.waitFor();
  assert.equal(await text(), "// theirs, edited");
  await page.goto(link);
  await page.getByText(`Step ${shared[1]} of`).waitFor();
  await page.getByLabel("Example").selectOption({ label: "From a link" });
  assert.equal(await text(), "// theirs, edited");
  await press("Delete");
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal(await text(), "// mine");
});

test("a stored link replays its replies, on the program that it shows", async (t) => {
  const link = await stored("v1-program.txt");
  const { page, press, result } = drive(await openPage(t, link));
  await page.getByText("Step 4 of").waitFor();
  assert.equal(await page.getByRole("textbox", { name: "Input" }).inputValue(), "héllo");
  await press("Run");
  assert.equal(await result(), "RECORDED");

  const [plain, replayed] = [await share(page), await share(page, { replies: true })];
  for (const [address, expected] of [
    [plain, "SCRIPTED"],
    [replayed, "RECORDED"],
  ]) {
    await page.goto(address);
    await page.getByText(expected, { exact: true }).first().waitFor();
    assert.equal(await result(), expected);
  }
});

test("a λ-term is shared with its strategy and step, beside the user's own", async (t) => {
  const page = await openPage(t, "#lab");
  const [term, examples] = [page.getByLabel("λ-term"), page.getByLabel("Example")];
  await term.fill("mine");
  await examples.selectOption({ label: "Booleans" });
  await term.fill("(λx. x x) ((λy. y) a)");
  await page.getByLabel("Strategy").selectOption({ label: "call-by-value" });
  await page.getByRole("button", { name: "Step", exact: true }).click();
  const link = await share(page);
  const shows = (text) =>
    page.getByRole("group", { name: "Current term" }).filter({ hasText: text }).waitFor();

  await page.goto(siteUrl + (await stored("v1-term.txt")));
  await shows("(λy. a) b");
  await page.goto(link);
  await shows("(λx. x x) a");
  await examples.selectOption({ label: "Your own term" });
  await page.reload();
  assert.equal(await term.inputValue(), "mine");
});

test("a damaged, oversized or newer link gets a message", async (t) => {
  const link = await stored("v1-program.txt");
  const page = await openPage(t, link.slice(0, -20));
  const says = (text) => page.getByRole("alert").getByText(text).waitFor();
  await says("damaged");
  await audit(page);
  await page.goto(siteUrl + pack({ term: { draft: { text: " ".repeat(5e6) } } }));
  await says("too large");
  await page.goto(`${siteUrl}#v9/abc`);
  await says("newer Redexa");
  await page.getByRole("link", { name: "Go to the playground" }).click();
  await drive(page).editor.waitFor();
});

test("two tabs keep one draft, and a full store is announced", async (t) => {
  const { page, editor, text } = await openDebugger(t, "// first");
  const other = drive(await page.context().newPage());
  await other.page.goto(siteUrl);
  await other.editor.fill("// second");
  await editor.getByText("// second").waitFor();
  await other.page.close();

  await page.evaluate(() => {
    for (let size = 1 << 23, name = 0; size > 0; name++) {
      try {
        localStorage.setItem(name, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  const long = `// ${"more than there is room for ".repeat(3)}`;
  await editor.fill(long);
  await page.getByRole("alert").getByText("not saved").waitFor();
  await page.getByLabel("Example").selectOption({ index: 1 });
  await page.getByLabel("Example").selectOption({ index: 0 });
  assert.equal(await text(), long);
});
