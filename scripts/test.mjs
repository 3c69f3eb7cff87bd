// npm test -- [lint] [core] [package] [browser] [--debug]
// With no stage named, all of them run.
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findChromium } from "./lib/chromium.mjs";
import { findFirefox } from "./lib/firefox.mjs";
import { root, run, runAside, say, stop } from "./lib/shell.mjs";
import { needNodeModules, needRust, WASM_TARGET } from "./lib/tools.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { debug: { type: "boolean" } },
});

const stages = {
  lint() {
    run("cargo", ["fmt", "--all", "--check"]);
    run("biome", ["ci", "--error-on-warnings"]);
    run("tsc", ["--project", "web"]);
    const everything = [
      "--workspace",
      "--all-targets",
      "--features=redexa-wasm/exports,redexa-wasm/full",
    ];
    run("cargo", ["clippy", "--locked", ...everything, "--", "-D", "warnings"]);
    // Alone, so that no other crate's features switch `std` on in a shared dependency.
    run("cargo", ["check", "-p", "redexa-no-std", "--features=alone", `--target=${WASM_TARGET}`]);
  },
  core() {
    run("cargo", ["test", "-p", "redexa-core", "-p", "redexa-web-core"]);
    run("cargo", ["test", "-p", "redexa-typegen"]);
  },
  async package() {
    await built();
    await nodeTests("tests/package");
  },
  async browser() {
    await built();
    process.env.FIREFOX = findFirefox();
    await nodeTests("tests/browser");
  },
};

async function nodeTests(folder) {
  process.env.CHROMIUM = await findChromium();
  const names = readdirSync(join(root, folder), { recursive: true });
  const files = names
    .filter((name) => name.endsWith(".test.mjs"))
    .map((name) => join(folder, name));
  // Node leaves one core idle by default, which on two cores is half of them.
  const concurrency = `--test-concurrency=${availableParallelism()}`;
  run(process.execPath, ["--test", "--test-reporter=spec", concurrency, ...files.sort()]);
}

const names = positionals.length > 0 ? positionals : Object.keys(stages);
const unknown = names.find((name) => !Object.hasOwn(stages, name));
if (unknown) stop(`no stage \`${unknown}\`; choose from ${Object.keys(stages).join(", ")}`);
needNodeModules();
needRust();

// A release build mostly uses one core, so it goes on while the Rust stages run.
const parts = names.flatMap((name) => ({ package: "package", browser: "site" })[name] ?? []);
const build = ["scripts/build.mjs", ...parts, ...(values.debug ? ["--debug"] : [])];
if (parts.length > 0) say(`Building the ${parts.join(" and the ")} in the background`);
const built = parts.length > 0 && runAside(process.execPath, build);

for (const name of names) {
  say(`Stage: ${name}`);
  const start = Date.now();
  await stages[name]();
  say(`Stage ${name} passed in ${Math.round((Date.now() - start) / 1000)} s`);
}
