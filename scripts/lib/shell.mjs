// What every script needs: the project's folders, and running a program in them.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");
export const targetDir = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");

/** Says what a script is doing. It goes to stderr, since `npm pack` prints its result on stdout. */
export function say(text) {
  console.error(`\n> ${text}`);
}

/** Ends the script with a message. */
export function stop(text) {
  console.error(`error: ${text}`);
  process.exit(1);
}

/** Runs a program from the project's root, and ends the script if it fails. */
export function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (error) stop(`could not start \`${program}\`: ${error.message}`);
  if (status !== 0) stop(`\`${[program, ...args].join(" ")}\` failed`);
}

/**
 * Starts a program in the background. The function that it gives waits for the program, prints
 * its output, and ends the script if it failed.
 */
export function runAside(program, args) {
  // A file, since nothing would drain a pipe while `run` blocks.
  const folder = mkdtempSync(join(tmpdir(), "redexa-"));
  const log = join(folder, "output");
  const output = openSync(log, "a");
  const child = spawn(program, args, { cwd: root, stdio: ["ignore", output, output] });
  process.on("exit", () => {
    child.kill();
    rmSync(folder, { recursive: true });
  });
  const ended = once(child, "exit").then(([status]) => {
    console.error(readFileSync(log, "utf8"));
    if (status !== 0) stop(`\`${args.join(" ")}\` failed`);
  });
  return () => ended;
}

/** The path of a program on PATH, if there is one. */
export function which(program) {
  return allOnPath(program)[0];
}

/** The path of each release of Node that runs this or is on PATH, by its major version. */
export function nodesOnPath() {
  const major = (node) => Number(`${spawnSync(node, ["--version"]).stdout}`.match(/\d+/));
  const nodes = [...allOnPath("node"), process.execPath].map((node) => [major(node), node]);
  return new Map(nodes.filter(([major]) => major >= 20));
}

function allOnPath(program) {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  return paths.filter((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
