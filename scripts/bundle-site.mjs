// Trunk's last step: makes the site from the page and the wasm in its staging folder.
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { writeFonts } from "./site/fonts.mjs";
import { seal } from "./site/seal.mjs";
import { split } from "./site/split.mjs";

const site = process.env.TRUNK_STAGING_DIR;
const isRelease = process.env.TRUNK_PROFILE === "release";
const bindings = join(site, "playground.js");

/** Bundles wasm-bindgen's module as if it lay in `web/js`, and gives its wasm the placeholders. */
const plugin = {
  name: "bindings",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\/playground\.js$/ }, () => ({
      path: "playground",
      namespace: "wasm",
    }));
    onLoad({ filter: /^playground$/, namespace: "wasm" }, () => ({
      contents:
        `import { placeholders } from "./rest.js";\n${readFileSync(bindings, "utf8")}`.replace(
          '"./playground_bg.js": import0,',
          "$& placeholder: placeholders(() => wasm),",
        ),
      resolveDir: "web/js",
    }));
  },
};

await build({
  entryPoints: { main: "web/js/main.js", site: "static/site.css" },
  bundle: true,
  format: "esm",
  define: { IS_SPLIT: String(isRelease && split(site)) },
  external: ["*.woff2", "*.svg"],
  plugins: [plugin],
  minify: isRelease,
  outdir: site,
});
rmSync(bindings);
copyFileSync("static/icon.svg", join(site, "icon.svg"));
await writeFonts(site);
seal(site);
