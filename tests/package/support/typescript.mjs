// Type-checking a user's code against the built package.
import { join } from "node:path";
import { root } from "../../../scripts/lib/shell.mjs";
import { exec } from "./process.mjs";

/** What a strict `tsc` says about a file in a project folder: nothing, if it is well typed. */
export async function typeErrors(folder, file, ...flags) {
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "esnext"];
  const tsc = join(root, "node_modules/.bin/tsc");
  const { stdout, stderr } = await exec(tsc, [...options, ...flags, file], { cwd: folder });
  return stdout + stderr;
}
