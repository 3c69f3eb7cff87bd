// npm run format
import { run } from "./lib/shell.mjs";
import { needNodeModules, needRust } from "./lib/tools.mjs";

needNodeModules();
needRust();
run("cargo", ["fmt", "--all"]);
run("biome", ["check", "--write"]);
