// Makes a folder of files into one version of the site, which a browser takes whole or not at all.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { root } from "../lib/shell.mjs";

const sha256 = (data, encoding) => createHash("sha256").update(data).digest(encoding);

/**
 * Moves all but `index.html` into a folder that is named by their hash, writes that name for
 * `VERSION` in the page, and adds the service worker.
 */
export function seal(site) {
  const names = readdirSync(site).sort();
  const hashes = names.map((name) => sha256(readFileSync(join(site, name)), "base64"));
  const version = `v-${sha256(hashes.join(), "hex").slice(0, 12)}`;
  const files = {};
  mkdirSync(join(site, version));
  for (const [index, name] of names.entries()) {
    if (name === "index.html") continue;
    renameSync(join(site, name), join(site, version, name));
    files[`${version}/${name}`] = `sha256-${hashes[index]}`;
  }
  const page = join(site, "index.html");
  writeFileSync(page, readFileSync(page, "utf8").replaceAll("VERSION/", `${version}/`));
  buildSync({
    entryPoints: [join(root, "web/js/offline.js")],
    define: { SITE_FILES: JSON.stringify(files), SITE_VERSION: JSON.stringify(version) },
    outdir: site,
  });
}
