// npm run conformance -- DIR
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { run, say, stop } from "./lib/shell.mjs";
import { needRust } from "./lib/tools.mjs";

const [folder, ...suites] = process.argv.slice(2);
if (!folder) stop("name the folder of conformance data: npm run conformance -- DIR");
const data = resolve(process.env.INIT_CWD ?? ".", folder);
if (!existsSync(data)) stop(`there is no conformance data at ${data}`);

needRust();
say("Running the conformance suites");
run("cargo", ["run", "-p", "redexa-core", "--example", "conformance", "--", data, ...suites]);
