// `redexa fmt`.
import { chmod, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { CompileError, messageOf, misuse } from "../error.js";
import type { Diagnostic } from "../shapes.js";
import { format } from "../syntax.js";
import { command, EXIT } from "./command.js";
import { programFiles, readText } from "./files.js";
import { printError, printJson, printResult, safe } from "./terminal.js";

const PROGRAM = /\.rdx$/i;

/** `redexa fmt`. */
export const fmt = command({
  summary: "Lay out programs in the standard way, keeping their comments",
  operands: "PATH...",
  details:
    "Each PATH is an .rdx file or a folder of them, and is rewritten. - formats standard input.",
  options: { check: { help: "Write nothing, and fail if a file would change" } },
  examples: ["redexa fmt desk.rdx", "redexa fmt --check ."],
  async run(paths, { check, json }) {
    const changed: string[] = [];
    const diagnostics: Diagnostic[] = [];
    let piped: string | undefined;
    for (const file of (await Promise.all(paths.map(programsAt))).flat()) {
      const text = await readText(file);
      try {
        const formatted = withEndingsOf(text, format({ files: { [file]: text } }));
        if (file === "-" && !check) piped = formatted;
        else if (formatted !== text) {
          if (!check) await replace(file, formatted);
          changed.push(file);
          if (!json) console.error(`${check ? "would change" : "formatted"} ${safe(file)}`);
        }
      } catch (error) {
        if (!(error instanceof CompileError)) throw error;
        diagnostics.push(...error.diagnostics);
        if (!json) printError(error);
      }
    }
    const ok = diagnostics.length === 0 && !(check && changed.length > 0);
    if (json) printJson({ ok, changed, diagnostics, text: piped });
    else if (piped) printResult(piped);
    return ok ? EXIT.fine : EXIT.findings;
  },
});

async function programsAt(path: string): Promise<string[]> {
  // A path that can't be examined is reported when it is read.
  const entry = await stat(path).catch(() => undefined);
  if (path === "-" || !entry) return [path];
  const files = entry.isDirectory() ? await programFiles(path) : [path];
  const programs = files.filter((file) => PROGRAM.test(file));
  if (programs.length > 0) return programs;
  throw misuse(`\`${path}\` ${entry.isDirectory() ? "holds no" : "is not an"} .rdx file`);
}

/** A file keeps the line endings of its first line, so a Windows checkout passes `--check`. */
function withEndingsOf(original: string, text: string): string {
  return /^[^\n]*\r\n/.test(original) ? text.replaceAll("\n", "\r\n") : text;
}

/** Renames a finished copy over the file, so that a failed write loses nothing. */
async function replace(path: string, text: string) {
  const target = await realpath(path);
  const copy = `${target}.${process.pid}.tmp`;
  try {
    await writeFile(copy, text);
    await chmod(copy, (await stat(target)).mode);
    await rename(copy, target);
  } catch (error) {
    await rm(copy, { force: true });
    throw misuse(`could not write \`${path}\`: ${messageOf(error)}`);
  }
}
