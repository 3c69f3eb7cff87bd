// npm run build -- [package | site | js] [--debug]
// `js` bundles the package's TypeScript again without building its wasm.
import { parseArgs } from "node:util";
import { buildPackage } from "./lib/package.mjs";
import { stop } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { debug: { type: "boolean" } },
});
const parts = {
  package: () => buildPackage(values),
  site: () => buildSite(values),
  js: () => buildPackage({ ...values, wasm: false }),
};

for (const name of positionals.length > 0 ? positionals : ["package", "site"]) {
  if (!Object.hasOwn(parts, name)) stop(`can't build \`${name}\`; choose package, site or js`);
  await parts[name]();
}
