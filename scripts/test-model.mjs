// npm run test:model -- [--debug] [--no-build]
// Runs programs on a real model, through the package and through the playground.
import { parseArgs } from "node:util";
import { findChromium } from "./lib/chromium.mjs";
import { needLlamaServer, needWeights } from "./lib/model.mjs";
import { buildPackage } from "./lib/package.mjs";
import { run } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";

const { values } = parseArgs({
  options: { debug: { type: "boolean" }, "no-build": { type: "boolean" } },
});

needLlamaServer();
needWeights();
if (!values["no-build"]) {
  await buildPackage(values);
  buildSite(values);
}
process.env.CHROMIUM = await findChromium();
run(process.execPath, ["--test", "--test-reporter=spec", "tests/model/model.test.mjs"]);
