// Trunk's build hook: bundles the playground's editor, styles and fonts into the site.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = process.env.TRUNK_STAGING_DIR;
await build({
  entryPoints: { editor: "web/js/editor.ts", site: "static/site.css" },
  bundle: true,
  format: "esm",
  loader: { ".woff2": "file" },
  minify: process.env.TRUNK_PROFILE === "release",
  outdir,
});
for (const font of ["inter", "jetbrains-mono"]) {
  copyFileSync(
    `node_modules/@fontsource-variable/${font}/LICENSE`,
    join(outdir, `${font}-LICENSE.txt`),
  );
}
