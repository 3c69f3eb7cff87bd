// <redexa-demo>, in Chromium, on a page that has only the one script tag.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { launchChromium } from "../../scripts/lib/chromium.mjs";

const PAGE = `<!doctype html><meta charset="utf-8">
<script type="module" src="demo.js"></script>
<redexa-demo id="term">
  twice f x = f (f x)
  twice succ 1
</redexa-demo>
<redexa-demo id="strict" strategy="value">(λx. a) Ω</redexa-demo>
<redexa-demo id="program" program input="It broke" replies='{"classify": ["tech"], "fix": ["<i>Reboot</i>"]}'>
  // Équipe
  agent classify: Str -> "billing" | "tech" { system: "Name the team." }
  agent fix { system: "You fix things." }
  let main = Route(classify, { billing: Id, tech: fix })
</redexa-demo>
<redexa-demo id="wrong" program>let main = nothing</redexa-demo>`;

const script = await readFile(new URL(import.meta.resolve("redexa/demo")));
const server = createServer((request, response) => {
  const [type, body] =
    request.url === "/demo.js" ? ["text/javascript", script] : ["text/html", PAGE];
  const policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'";
  response.writeHead(200, { "content-type": type, "content-security-policy": policy }).end(body);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = await launchChromium();
after(() => browser.close().finally(() => server.close()));
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${server.address().port}/`);

function demo(id) {
  const root = page.locator(`#${id}`);
  const button = (name) => root.getByRole("button", { name });
  return { root, button, text: (part) => root.locator(part).textContent() };
}

test("several terms step on their own, by button and by key", async () => {
  const [term, strict] = [demo("term"), demo("strict")];
  assert.equal(await term.text(".term"), "twice succ 1");
  await term.button("Step").click();
  assert.equal(await term.text(".term-binder"), "λf");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await term.text(".term"), "twice succ 1");
  await term.button("End").click();
  assert.equal(await term.text(".sentence"), "Reached normal form. This is 3.");

  assert.equal(await strict.text(".term"), "(λx. a) Ω");
  await strict.button("End").click();
  assert.match(await strict.text(".sentence"), /a cycle/);
});

test("a program steps with its source, its frames and its λ-term", async () => {
  const { root, button, text } = demo("program");
  await button("Step").click();
  await button("Step").click();
  assert.match(await text(".sentence"), /^C-Lam /);
  assert.deepEqual(await root.locator(".frames b").allTextContents(), ["RouteK", "HaltK"]);
  assert.equal(await text("mark"), "classify");
  assert.equal(await text(".term-argument"), '(classify "It broke")');
  await button("End").click();
  assert.equal(await text(".sentence"), 'The result is "<i>Reboot</i>".');
  assert.equal(await text(".term"), '"<i>Reboot</i>"');
});

test("a mistake is shown in place, and new text is picked up", async () => {
  const { root, button, text } = demo("wrong");
  assert.match(await text("[role=alert]"), /nothing/);
  await root.evaluate((element) => element.replaceChildren("let main = 1 + 2"));
  await button("End").click();
  assert.equal(await text(".sentence"), "The result is 3.");
});
