// npm run test:load -- [--debug] [--no-build]
// The tests of memory and of concurrency at full size. `npm test` runs them small.
import { parseArgs } from "node:util";
import { buildPackage } from "./lib/package.mjs";
import { run } from "./lib/shell.mjs";

const { values } = parseArgs({
  options: { debug: { type: "boolean" }, "no-build": { type: "boolean" } },
});

if (!values["no-build"]) await buildPackage(values);
process.env.FULL_LOAD = "1";
run(process.execPath, ["--test", "--test-reporter=spec", "tests/package/load.test.mjs"]);
