// A run that would fill the wasm's memory, and the page after a trap.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openDebugger } from "./debugger.mjs";
import { audit } from "./site.mjs";

test("a run of long prompts keeps only the latest, and goes on to its end", async (t) => {
  const { page, editor, region, press, result } = await openDebugger(
    t,
    `agent a {}
let large = Loop(\\(s: Str). s + s, \\_. false, 20)
flow main(x: Str) = Loop(\\(s: Str). (a(s); s + x), \\_. false, 300)(large(x)); "done"`,
    "x",
  );
  await page.addInitScript(() => {
    const instantiate = WebAssembly.instantiateStreaming;
    WebAssembly.instantiateStreaming = async (...args) => {
      const made = await instantiate(...args);
      globalThis.memory = made.instance.exports.memory;
      return made;
    };
  });
  await page.reload();
  await editor.waitFor();
  await press("Run");
  await region("Result").waitFor({ timeout: 120_000 });
  assert.equal(await result(), "done");
  const megabytes = await page.evaluate("memory.buffer.byteLength >> 20");
  assert(megabytes < 200, `${megabytes} MB`);

  await region("Actions").locator("summary").last().click();
  await region("Actions")
    .getByText(/… and [\d,]+ bytes more/)
    .waitFor();
  await page.getByRole("slider").fill("400");
  await region("Actions").locator("summary").first().click();
  await region("Actions").getByText("Its long texts were dropped").waitFor();
});

for (const [place, act] of Object.entries({
  "a run": ({ press }) => press("Run"),
  "an edit": ({ editor }) => editor.press("x"),
})) {
  test(`a trap in ${place} is announced, and the text can still be copied`, async (t) => {
    const view = await openDebugger(t, "let main = 1");
    const { page, editor, text } = view;
    page.removeAllListeners("pageerror");
    await page.evaluate(() => {
      const trap = () => {
        throw new WebAssembly.RuntimeError("unreachable");
      };
      Date.now = new Proxy(Date.now, {
        apply: (now) => (/wasm-function/.test(new Error().stack) ? trap() : now()),
      });
      Object.defineProperty(Document.prototype, "createTextNode", {
        value: new Proxy(document.createTextNode, {
          apply: (...call) =>
            /wasm-function/.test(new Error().stack) ? trap() : Reflect.apply(...call),
        }),
      });
    });
    await act(view);
    await page
      .getByRole("alert")
      .getByText(/no longer saved.*Copy.*reload/)
      .waitFor();
    await editor.press("ControlOrMeta+a");
    assert.match(await text(), /let main = 1/);
    assert.match(await page.evaluate("String(getSelection())"), /let main = 1/);
    await audit(page);
  });
}
