// The built package on the hosts that need no other tools. `npm run test:install` has the rest.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/shell.mjs";
import { completion, KEY, serve, whole } from "./support/endpoint.mjs";
import { install, pack } from "./support/packed.mjs";
import { openPage } from "./support/page.mjs";
import { project } from "./support/process.mjs";
import { EXPECTED, sampleModule } from "./support/sample.mjs";

const BUNDLE = "/node_modules/redexa/wasm-pkg/dist/browser/index.js";

test("the packed package works outside the checkout, by import and by require", async (t) => {
  await install(t, await pack(t));
});

test("the browser bundle imports nothing (langgraphjs 879)", () => {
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

test("in a public page, a refusal by CORS or of local-network access says what to do", async (t) => {
  const main = `
    import { compile, openai } from "${BUNDLE}";
    window.ask = async (options) => {
      const host = { model: openai(options), retries: 0 };
      const { value, error } = await compile("agent main {}").run("Hi", host);
      return value ?? error;
    };`;
  const folder = project(t, {
    "index.html": '<script type="module" src="main.js"></script>',
    "main.js": main,
  });
  const page = await openPage(t, folder, { isPublic: true });
  const { origin } = new URL(page.url());
  const cors = {
    "access-control-allow-origin": origin,
    "access-control-allow-headers": "authorization, content-type",
  };
  const open = await serve(t, whole(completion("Hello"), 200, cors));
  const closed = await serve(t, whole(completion("Hello")));
  const ask = ({ options }) => page.evaluate((given) => window.ask(given), options);
  async function assertRefused(server, advice) {
    const { kind, message } = await ask(server);
    assert.deepEqual([kind, server.seen, message.includes(KEY)], ["network", [], false]);
    assert(message.includes(advice) && message.includes(server.baseURL), message);
  }

  await page.context().grantPermissions([]);
  await assertRefused(open, "lets this page use the local network");
  await page.context().grantPermissions(["local-network-access"]);
  assert.equal(await ask(open), "Hello");
  await assertRefused(closed, `allows the origin ${origin} (CORS)`);
});
