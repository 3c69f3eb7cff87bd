// The package as npm delivers it.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { nodesOnPath, root } from "../../../scripts/lib/shell.mjs";
import { scratch, succeed } from "./process.mjs";
import { EXPECTED, SAMPLE, sampleModule } from "./sample.mjs";

/** The tarball of a built package. It is packed from a copy, since npm would build it again. */
export async function pack(t, from = root) {
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(from, "package.json"), "utf8"));
  const cwd = scratch(t, { "package.json": JSON.stringify(manifest) });
  for (const path of manifest.files) cpSync(join(from, path), join(cwd, path), { recursive: true });
  return join(cwd, (await succeed("npm", ["pack", "--silent"], { cwd })).trim());
}

/** A new project with the package installed, in which each entry point and the command work. */
export async function install(t, specifier) {
  const cwd = scratch(t, { "package.json": '{ "private": true, "type": "module" }' });
  await succeed("npm", ["install", "--no-audit", "--no-fund", specifier], { cwd });

  const nodes = nodesOnPath();
  t.diagnostic(`Node ${[...nodes.keys()].join(" and ")}`);
  for (const entry of ["redexa", "redexa/slim"]) {
    const print = "sample().then(console.log)";
    const programs = {
      module: sampleModule(entry, print),
      commonjs: `const { compile, resume } = require("${entry}");${SAMPLE}\n${print}`,
    };
    for (const node of nodes.values()) {
      for (const [type, input] of Object.entries(programs)) {
        assert.equal(
          await succeed(node, [`--input-type=${type}`], { cwd, input }),
          `${EXPECTED}\n`,
        );
      }
    }
  }
  const command = join(cwd, "node_modules/.bin/redexa");
  const input = "flow main(n: Int) -> Int = n * 2";
  assert.equal(await succeed(command, ["run", "-", "21"], { cwd, input }), "42\n");
  return cwd;
}
