// npm run test:install -- [--no-git] [--debug] [--no-build]
// Installs the last commit from its git URL, which builds it from nothing, and tries that build on
// each platform. With --no-git, the checkout's own build is tried instead.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { findChromium } from "./lib/chromium.mjs";
import { buildPackage } from "./lib/package.mjs";
import { nodesOnPath, root, run, say, stop, which } from "./lib/shell.mjs";
import { needNodeModules, needRust, toolsDir } from "./lib/tools.mjs";

const flag = { type: "boolean" };
const { values } = parseArgs({ options: { "no-git": flag, debug: flag, "no-build": flag } });

function needNode(major) {
  const prefix = join(toolsDir, `node${major}`);
  process.env.PATH += delimiter + join(prefix, "bin");
  if (existsSync(prefix) || nodesOnPath().has(major)) return;
  if (!which("micromamba")) stop(`this needs Node ${major} or micromamba on PATH`);
  say(`Installing Node ${major} into .tools/ with micromamba`);
  run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", `nodejs=${major}`]);
}

needNodeModules();
needNodeModules(join(root, "tests/install"));
needRust();
[20, 22].forEach(needNode);
if (values["no-git"]) process.env.NO_GIT = "1";
if (values["no-git"] && !values["no-build"]) await buildPackage(values);
process.env.CHROMIUM = await findChromium();
run(process.execPath, ["--test", "--test-reporter=spec", "tests/install/install.test.mjs"]);
