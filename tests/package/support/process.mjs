// Scratch folders and child processes for the package's tests.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { root } from "../../../scripts/lib/shell.mjs";

export const CLI = join(root, "wasm-pkg/dist/node/cli.js");

/** A folder that holds these files, and is removed when the test `t` ends. */
export function scratch(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "redexa-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** A scratch folder in which `redexa`, and the libraries that it adapts, can be imported. */
export function project(t, files) {
  const folder = scratch(t, files);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/redexa"));
  for (const scope of ["@ai-sdk", "@modelcontextprotocol", "@opentelemetry", "@types", "zod"]) {
    symlinkSync(join(root, "node_modules", scope), join(folder, "node_modules", scope));
  }
  return folder;
}

/** Writes files under a folder, by their relative paths. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Starts a program. `ended` gives its status and output; `said(text)` waits for that output. */
export function start(program, args, options) {
  const child = spawn(program, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
      child.emit("output");
    });
  }
  const ended = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
  async function said(text) {
    while (!(output.stdout + output.stderr).includes(text)) {
      const early = await Promise.race([once(child, "output").then(() => null), ended]);
      if (early) throw new Error(`ended without saying "${text}": ${early.stdout}${early.stderr}`);
    }
  }
  return { child, ended, said };
}

/** Runs a program to its end, with `input` on its stdin. */
export function exec(program, args, { input = "", ...options } = {}) {
  const { child, ended } = start(program, args, options);
  // A program may end without reading its input.
  child.stdin.on("error", () => {}).end(input);
  return ended;
}

/** Runs a program that must succeed, and gives what it printed. */
export async function succeed(program, args, options) {
  const { status, stdout, stderr } = await exec(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** Runs the `redexa` command in a folder, with none of the caller's endpoints or keys. */
export function redexa(cwd, args, { env, ...options } = {}) {
  return exec(process.execPath, [CLI, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    ...options,
  });
}
