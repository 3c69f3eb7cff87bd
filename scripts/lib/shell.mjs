// What every script needs: the project's folders, and running a program in them.
import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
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

/** The path of a program on PATH, if there is one. */
export function which(program) {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  return paths.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
