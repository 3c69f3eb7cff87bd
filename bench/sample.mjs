// The ways to take one sample. Each gives `{ figure, note }` or `{ error }`.
import { spawnSync } from "node:child_process";
import { builtinModules } from "node:module";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { root, run, targetDir } from "../scripts/lib/shell.mjs";
import { print, terms } from "./terms.mjs";

const here = import.meta.dirname;

export function inProcess(program, args, { timeout }) {
  const child = spawnSync(program, args, {
    encoding: "utf8",
    timeout: timeout * 1e3,
    killSignal: "SIGKILL",
    maxBuffer: 1 << 28,
  });
  if (child.error?.code === "ETIMEDOUT") return { error: `over ${timeout} s` };
  if (child.status !== 0) return { error: `crashed (${child.signal ?? child.status})` };
  return JSON.parse(child.stdout.trim().split("\n").at(-1));
}

/** Runs `worker.mjs`. A contestant that recurses on a term's depth gets a 500 MB stack. */
export function inWorker({ file, deepStack, ...own }, job, settings) {
  const work = JSON.stringify({ ...job, ...own, file, measureMs: settings.measureMs });
  const args = ["--expose-gc", "--max-old-space-size=4096", join(here, "worker.mjs"), work];
  if (!(deepStack && job.size === "2^16")) return inProcess(process.execPath, args, settings);
  const raise = ["-c", 'ulimit -s 600000 && exec "$@"', "sh"];
  return inProcess("sh", [...raise, process.execPath, "--stack-size=500000", ...args], settings);
}

/** Runs the `lambda_calculus` crate, natively. */
export function inRustLambda(_, { size }, settings) {
  const manifest = join(here, "peers/lambda-rust/Cargo.toml");
  run("cargo", [
    "build",
    "-q",
    "--release",
    "--manifest-path",
    manifest,
    "--target-dir",
    targetDir,
  ]);
  const { term, value } = terms[size];
  return inProcess(join(targetDir, "release/lambda-peer"), [print(term), value], settings);
}

/** Runs an agent workload through `redexa-core`, natively. */
export function inRustCore(_, { workload, size }, settings) {
  run("cargo", ["build", "-q", "--release", "-p", "redexa-core", "--example", "overhead"]);
  return inProcess(join(targetDir, "release/examples/overhead"), [workload, size], settings);
}

/** Times `redexa check` on a folder, from the start of its process to the end. */
export function inCli(_, { folder }) {
  const start = performance.now();
  const args = [join(root, "wasm-pkg/dist/node/cli.js"), "check", folder];
  const { status } = spawnSync(process.execPath, args, { stdio: "ignore" });
  // Status 1 means findings, which real configs have.
  return status === 0 || status === 1
    ? { figure: performance.now() - start }
    : { error: `exit ${status}` };
}

/** Bundles four workloads for a browser, in gzipped kB. Redexa's wasm is inlined, so it counts. */
export function inBundle({ file }) {
  const kilobytes = (external) => {
    const [{ contents }] = buildSync({
      stdin: {
        contents: `export { chain, loop, fanout, router } from "${file}"`,
        resolveDir: here,
      },
      bundle: true,
      minify: true,
      format: "esm",
      platform: "browser",
      write: false,
      logLevel: "silent",
      external,
    }).outputFiles;
    return gzipSync(contents, { level: 9 }).length / 1e3;
  };
  try {
    return { figure: kilobytes([]) };
  } catch {
    return { figure: kilobytes(["node:*", ...builtinModules]), note: "needs Node's modules" };
  }
}
