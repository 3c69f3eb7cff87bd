// The built package on the hosts that need no other tools. `npm run test:install` has the rest.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/shell.mjs";
import { install, pack } from "./support/packed.mjs";
import { openPage } from "./support/page.mjs";
import { project } from "./support/process.mjs";
import { EXPECTED, sampleModule } from "./support/sample.mjs";

const BUNDLE = "/node_modules/redexa/wasm-pkg/dist/browser/index.js";

test("the packed package works outside the checkout, by import and by require", async (t) => {
  await install(t, await pack(t));
});

test("the browser bundle imports nothing", () => {
  const bundle = readFileSync(join(root, "wasm-pkg/dist/browser/slim.js"), "utf8");
  assert.doesNotMatch(bundle, /^import\b|\brequire\(/m);
});

test("in Chromium", async (t) => {
  const folder = project(t, {
    "index.html": '<script type="module" src="main.js"></script>',
    "main.js": sampleModule(BUNDLE, `window.sample = sample; window.loaded = import("${BUNDLE}");`),
    "worker.js": sampleModule(BUNDLE, "onmessage = async () => postMessage(await sample());"),
  });
  const page = await openPage(t, folder);

  await t.test("a plain module script pauses and resumes", async () => {
    assert.equal(await page.evaluate(() => window.sample()), EXPECTED);
  });

  await t.test("a Worker answers a message sent while it loads", async () => {
    const reply = await page.evaluate(() => {
      const worker = new Worker("worker.js", { type: "module" });
      worker.postMessage("go");
      return new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = reject;
      });
    });
    assert.equal(reply, EXPECTED);
  });

  await t.test(
    "a run in IndexedDB survives a reload in the middle of an irreversible call",
    async () => {
      const whileHeld = await page.evaluate(async () => {
        const { compile, indexedDBStore, resume } = await window.loaded;
        const source =
          "tool charge: Str -> Str\nagent quote {}\nlet main = quote >> charge >> quote";
        await new Promise((charging) => {
          const charge = () => new Promise(charging.bind(null, undefined));
          const journal = indexedDBStore("order");
          compile(source).run("socks", { model: () => "$5", tools: { charge }, journal });
        });
        return resume(indexedDBStore("order"), {}).catch(({ kind }) => kind);
      });
      assert.equal(whileHeld, "conflict");

      await page.reload();
      const seen = await page.evaluate(async () => {
        const { indexedDBStore, resume } = await window.loaded;
        const calls = [];
        const host = {
          model: ({ messages }) => `call ${calls.push(messages.at(-1).content)}`,
          tools: { charge: () => `call ${calls.push("charged again")}` },
        };
        const [{ id, reason }] = (await resume(indexedDBStore("order"), host)).waiting;
        const settled = { [id]: { result: "receipt" } };
        const { value } = await resume(indexedDBStore("order"), { ...host, answers: settled });
        return { reason, value, calls };
      });
      assert.deepEqual(seen, { reason: "in_doubt", value: "call 1", calls: ["receipt"] });
    },
  );
});
