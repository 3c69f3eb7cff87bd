// The package as users get it. Installing from git builds the project from nothing, so these tests
// take minutes, and `npm test` leaves them to `npm run test:install`. They use the last commit.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/lib/shell.mjs";
import { chunk, events, serve, whole } from "../package/support/endpoint.mjs";
import { install, pack } from "../package/support/packed.mjs";
import { openPage } from "../package/support/page.mjs";
import { exec, scratch, start, succeed, writeFiles } from "../package/support/process.mjs";
import { EXPECTED, sampleModule } from "../package/support/sample.mjs";

const tool = (name) => join(import.meta.dirname, "node_modules/.bin", name);
const GIT_URL = pathToFileURL(root).href;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A page and a Worker that each run the sample, from these two modules. */
function site(inPage, inWorker) {
  const main = `
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    const fromWorker = new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
    window.results = Promise.all([sample(), fromWorker]);`;
  return {
    "index.html": '<script type="module" src="main.js"></script>',
    "main.js": sampleModule(inPage, main),
    "worker.js": sampleModule(inWorker, "sample().then((value) => postMessage(value));"),
  };
}

test("the package", async (t) => {
  let built = root;
  await t.test("installs from a git URL", { skip: Boolean(process.env.NO_GIT) }, async () => {
    built = join(await install(t, `git+${GIT_URL}`), "node_modules/redexa");
  });
  const tarball = await pack(t, built);
  const cwd = await install(t, tarball);

  await t.test("passes publint", () => succeed(tool("publint"), ["--strict", tarball]));
  await t.test("passes attw", () => succeed(tool("attw"), [tarball]));

  await t.test("works in a plain module script, and in its Worker", async (t) => {
    const bundle = (name) => `./node_modules/redexa/wasm-pkg/dist/browser/${name}.js`;
    writeFiles(cwd, site(bundle("index"), bundle("slim")));
    const page = await openPage(t, cwd);
    assert.deepEqual(await page.evaluate(() => window.results), [EXPECTED, EXPECTED]);
  });

  await t.test("works in a Vite build, on the page and in a Worker", async (t) => {
    writeFiles(cwd, site("redexa", "redexa/slim"));
    await succeed(tool("vite"), ["build"], { cwd });
    const page = await openPage(t, join(cwd, "dist"));
    assert.deepEqual(await page.evaluate(() => window.results), [EXPECTED, EXPECTED]);
  });

  await t.test("works in workerd, with requests that call an endpoint at once", async (t) => {
    const port = await freePort();
    const { baseURL } = await serve(t, whole(events(chunk({ content: "!" }, "stop"))));
    const edge = `
      import { openai } from "redexa";
      const program = compile("agent main {}");
      const model = openai({ baseURL: "${baseURL}", model: "small" });
      async function fetch() {
        const { value, error } = await program.run("Hi", { model, onEvent() {} });
        return new Response((await sample()) + (value ?? error.message));
      }
      export default { fetch };`;
    writeFiles(cwd, {
      "edge.js": sampleModule("redexa", edge),
      "edge.capnp": `
        using Workerd = import "/workerd/workerd.capnp";
        const config :Workerd.Config = (
          services = [(name = "main", worker = (
            compatibilityDate = "2025-01-01",
            globalOutbound = "model",
            modules = [
              (name = "app/edge.js", esModule = embed "edge.out.js"),
              (name = "full.wasm", wasm = embed "node_modules/redexa/wasm-pkg/dist/full.wasm"),
            ],
          )), (name = "model", external = (address = "${new URL(baseURL).host}", http = ()))],
          sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
        );`,
    });
    // The conditions are the ones that Wrangler bundles with.
    const flags = [
      "--bundle",
      "--format=esm",
      "--conditions=workerd,worker,browser",
      "--external:*.wasm",
    ];
    await succeed(
      join(root, "node_modules/.bin/esbuild"),
      ["edge.js", ...flags, "--outfile=edge.out.js"],
      { cwd },
    );
    const { default: workerd } = (await import("workerd")).default;
    const server = start(workerd, ["serve", "edge.capnp", "--control-fd=1"], { cwd });
    t.after(() => server.child.kill());
    await server.said("listen");
    const ask = async () => (await fetch(`http://127.0.0.1:${port}/`)).text();
    const answers = await Promise.all(Array.from({ length: 20 }, ask));
    assert.deepEqual(answers, Array(20).fill(`${EXPECTED}!`));
  });

  await t.test("has types that a strict project accepts, and that catch a misuse", async () => {
    const compilerOptions = { module: "nodenext", strict: true, noEmit: true, types: [] };
    const use = (status) => `
      import { compile, mock } from "redexa";
      compile("agent main {}").run("hi", { model: mock() }).then((outcome) => outcome.status === "${status}");`;
    writeFiles(cwd, {
      "tsconfig.json": JSON.stringify({ compilerOptions }),
      "good.mts": use("paused"),
      "good.cts": use("paused"),
      "bad.mts": use("finished"),
    });
    const { stdout } = await exec(join(root, "node_modules/.bin/tsc"), [], { cwd });
    assert.match(stdout, /^bad\.mts\(3,\d+\): error TS2367: [^\n]*\n$/);
  });
});

test("a Rust project depends on the core by git URL, and implements its handler", async (t) => {
  const cwd = scratch(t, {
    "Cargo.toml": `
      [package]
      name = "consumer"
      edition = "2024"

      [dependencies]
      pollster = "0.4"
      redexa-core = { git = "${GIT_URL}" }`,
    "src/main.rs": readFileSync(join(import.meta.dirname, "consumer.rs")),
  });
  assert.equal(await succeed("cargo", ["run", "--quiet"], { cwd }), `${EXPECTED}\n`);
});
