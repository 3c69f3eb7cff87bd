// npm run test:install -- [options of `node --test`]
import { join } from "node:path";
import { buildPackage } from "./lib/package.mjs";
import { root, run } from "./lib/shell.mjs";
import { needNodeModules } from "./lib/tools.mjs";

await buildPackage();
needNodeModules(join(root, "tests/install"));
const options = ["--test", "--test-reporter=spec", ...process.argv.slice(2)];
run(process.execPath, [...options, "tests/install/install.test.mjs"]);
