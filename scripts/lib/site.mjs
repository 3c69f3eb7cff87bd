// Builds and serves the playground. `Trunk.toml` says how.
import { releaseEnv } from "./optimise.mjs";
import { run, say } from "./shell.mjs";
import { needSiteTools } from "./tools.mjs";

/** Builds the static site into `dist/`. */
export function buildSite({ debug = false } = {}) {
  needSiteTools();
  say("Building the site");
  trunk("build", debug, []);
}

/** Serves the playground on loopback, and rebuilds it when a file changes. */
export function serveSite({ debug = false, port }) {
  needSiteTools();
  say("Building the playground; Trunk prints its address when it is ready");
  trunk("serve", debug, ["--address=127.0.0.1", ...(port ? [`--port=${port}`] : [])]);
}

function trunk(command, debug, args) {
  // A visitor waits for the download, so the site is optimised for size.
  const env = debug ? { ...process.env } : releaseEnv("z");
  // These names keep their generic arguments, which `scripts/site/split.mjs` goes by.
  if (!debug) env.CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS += " -Csymbol-mangling-version=v0";
  // Trunk reads NO_COLOR as one of its own flags, and refuses the usual value `1`.
  env.NO_COLOR = String(Boolean(process.env.NO_COLOR));
  run("trunk", [command, ...(debug ? [] : ["--release"]), ...args], { env });
}
