// Builds the npm package into `wasm-pkg/dist/`.
import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { releaseEnv } from "./optimise.mjs";
import { root, run, say, targetDir } from "./shell.mjs";
import { needPackageTools, WASM_TARGET } from "./tools.mjs";

/**
 * The wasm modules: each one's Cargo features, optimisation level and entry points. At level 3 the
 * full module is half as large again, and a process spends longer compiling it than it saves.
 *
 * V8 compiles a whole function when it is first called, so neither LLVM nor wasm-opt may gather
 * large ones into their only caller. It runs `memory.copy` as a call out of wasm, so the full module
 * copies more structs inline.
 */
const VARIANTS = {
  full: {
    features: "exports,full",
    level: "s",
    llvm: ["inline-max-stacksize=64", "max-store-memcpy=10"],
    entries: ["index"],
  },
  slim: { features: "exports", level: "z", llvm: ["inline-max-stacksize=24"], entries: ["slim"] },
};
const WASM_OPT = ["--one-caller-inline-max-function-size=20", "--strip-debug"];

/**
 * The bundles made of each entry point. They differ in how they load the wasm module, and may have
 * entry points of their own.
 */
const TARGETS = [
  { host: "node", format: "esm", also: { full: ["cli", "temporal"] } },
  { host: "node", format: "cjs", also: { full: ["temporal"] } },
  { host: "browser", format: "esm" },
  { host: "browser", format: "iife", folder: "script", only: { full: ["demo"] } },
  { host: "workerd", format: "esm" },
  { host: "sandbox", format: "cjs", only: { slim: ["temporal/workflow"] } },
];

const source = join(root, "wasm-pkg/js");
const generated = join(root, "wasm-pkg/generated");
const dist = join(root, "wasm-pkg/dist");

/**
 * Builds the package. A `debug` build is unoptimised, and its slim entry point has the full module.
 * Without `wasm`, the last build's modules are used again.
 */
export async function buildPackage({ debug = false, wasm = true } = {}) {
  needPackageTools();
  if (wasm) buildModules(debug);

  say("Bundling the package");
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  for (const variant of Object.keys(VARIANTS)) await bundle(variant, debug);
  declareTypes();
  for (const folder of ["script", "types-cjs"]) {
    writeFileSync(join(dist, folder, "package.json"), '{ "type": "commonjs" }\n');
  }
}

function buildModules(debug) {
  for (const [variant, { features, level, llvm }] of Object.entries(VARIANTS)) {
    say(`Building the ${variant} wasm module`);
    if (!debug || variant === "full") {
      const crate = ["-p", "redexa-wasm", "--crate-type=cdylib", `--features=${features}`];
      const flags = [`--target=${WASM_TARGET}`, ...(debug ? [] : ["--release"])];
      run("cargo", ["rustc", ...crate, ...flags], {
        env: debug ? process.env : releaseEnv(level, llvm),
      });
    }
    const built = join(targetDir, WASM_TARGET, debug ? "debug" : "release", "redexa_wasm.wasm");
    // With its names, a debug module is past the 8 MB that Chromium compiles on a page's thread.
    const output = ["--remove-name-section", "--out-dir", generated, "--out-name", variant];
    run("wasm-bindgen", [built, "--target=web", ...output]);
    const module = join(generated, `${variant}_bg.wasm`);
    if (!debug) run("wasm-opt", [`-O${level}`, ...WASM_OPT, module, "-o", module]);
  }
}

/** Compresses a module with Zstandard, which Node 20 lacks. */
async function pack(module, debug) {
  const { compress, init } = await import("@bokuweb/zstd-wasm");
  await init();
  return Buffer.from(compress(module, debug ? 3 : 19));
}

async function bundle(variant, debug) {
  const { build } = await import("esbuild");
  const file = `${variant}.wasm`;
  copyFileSync(join(generated, `${variant}_bg.wasm`), join(dist, file));
  const packed = await pack(readFileSync(join(dist, file)), debug);
  const inlined = { browser: packed.toString("base64"), sandbox: packed.toString("latin1") };

  const styles = await build({
    entryPoints: [join(root, "static/demo.css")],
    bundle: true,
    write: false,
  });

  const bundles = TARGETS.map(({ host, format, folder = host, also, only }) => {
    const usual = [...VARIANTS[variant].entries, ...(also?.[variant] ?? [])];
    const entries = only ? (only[variant] ?? []) : usual;
    const paths = {
      "#bindings": [join(generated, `${variant}.js`)],
      "#module": [join(source, `load/${host}.ts`)],
    };
    return build({
      entryPoints: entries.map((entry) => join(source, `${entry}.ts`)),
      outdir: join(dist, folder),
      outExtension: { ".js": format === "cjs" ? ".cjs" : ".js" },
      bundle: true,
      format,
      // Only for Node does esbuild list a CommonJS module's exports, so that `import` finds them.
      platform: host === "node" || format === "cjs" ? "node" : "browser",
      target: "es2022",
      tsconfigRaw: { compilerOptions: { paths } },
      alias: { "redexa.wasm": `../${file}` },
      external: ["*.wasm", ...optionalPeers()],
      define: {
        DEMO_STYLES: JSON.stringify(styles.outputFiles[0].text),
        WASM_FILE: JSON.stringify(`../${file}`),
        WASM_PACKED: JSON.stringify(inlined[host] ?? ""),
        // Temporal forbids finalisers. Each workflow has its own module, which goes with it.
        ...(host === "sandbox" && { FinalizationRegistry: "undefined" }),
        ...(format === "cjs" && { "import.meta.dirname": "__dirname" }),
      },
      logOverride: { "empty-import-meta": "silent" },
    });
  });
  await Promise.all(bundles);
}

function optionalPeers() {
  const { peerDependencies = {} } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  return Object.keys(peerDependencies);
}

/** Checks the TypeScript, and writes its declarations once for `import` and once for `require`. */
function declareTypes() {
  run("tsc", []);
  cpSync(join(dist, "types"), join(dist, "types-cjs"), { recursive: true });
}
