// npm run test:temporal -- [--debug] [--no-build] [PATTERN]
// The tests run in `.tools/temporal`, beside the SDK and a copy of the built package.
import { cpSync, existsSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { buildPackage } from "./lib/package.mjs";
import { root, run, say, stop, which } from "./lib/shell.mjs";
import { needNodeModules, toolsDir } from "./lib/tools.mjs";

const flag = { type: "boolean" };
const options = { debug: flag, "no-build": flag };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [project, server] = [join(toolsDir, "temporal"), join(toolsDir, "temporal-server")];
const copy = (from, to) => cpSync(join(root, from), join(project, to), { recursive: true });

process.env.PATH += delimiter + join(server, "bin");
if (!which("temporal") && !existsSync(server)) {
  if (!which("micromamba"))
    stop("these tests need `temporal` on PATH, or micromamba to install it");
  say("Installing Temporal's dev server into .tools/ with micromamba");
  run("micromamba", ["create", "-y", "-q", "-p", server, "-c", "conda-forge", "temporalio-cli"]);
}
if (!values["no-build"]) await buildPackage(values);

copy("tests/temporal", ".");
copy("examples/temporal", "example");
needNodeModules(project);
rmSync(join(project, "node_modules/redexa"), { recursive: true, force: true });
for (const part of ["package.json", "wasm-pkg/dist"]) copy(part, join("node_modules/redexa", part));
const only = positionals.map((pattern) => `--test-name-pattern=${pattern}`);
run(process.execPath, ["--test", "--test-reporter=spec", ...only, "temporal.test.mjs"], {
  cwd: project,
});
