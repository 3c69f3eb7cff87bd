// Finding the files that make a program.

import { realpath } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { attempt } from "../boundary.js";
import { misuse } from "../error.js";
import { sourcesJson } from "../source.js";
import { groupFiles, referencedFiles } from "../wasm.js";
import { isFolder, programFiles, readText } from "./files.js";
import { note } from "./terminal.js";

/** A program's files, and the folder that their names are relative to. */
interface Located {
  /** The path of its entry. */
  path: string;
  root: string;
  source: { files: Record<string, string>; entry: string };
}

/** The most skipped files that are named. */
const NAMED = 10;

/** A relative path with `/` between its parts. */
export const between = (from: string, to: string) => relative(from, to).replaceAll(sep, "/");

const isWithin = (folder: string, path: string) =>
  join(resolve(path), sep).startsWith(join(resolve(folder), sep));

/** The programs at a path: a file with those that it needs, all in a folder, or standard input. */
export async function readPrograms(path: string): Promise<Located[]> {
  if (path === "-")
    return [
      { path, root: ".", source: { files: { stdin: await readText(path) }, entry: "stdin" } },
    ];
  const whole = await isFolder(path);
  const folder = whole ? path : dirname(path);
  const root = isWithin(".", folder) ? "." : folder;
  const fence = await realpath(folder);
  const texts = new Map<string, string>();

  /** Reads a file, unless it is missing or, links followed, lies outside the folder. */
  async function load(name: string) {
    if (texts.has(name)) return;
    const real = await realpath(join(root, name)).catch(() => undefined);
    if (real && isWithin(fence, real) && !(await isFolder(real)))
      texts.set(name, await readText(join(root, name)));
  }

  async function complete({
    entry,
    files: known,
  }: {
    entry: string;
    files: string[];
  }): Promise<Located> {
    const files = new Map<string, string>();
    const names = new Set(known);
    for (const name of names) {
      await load(name);
      const text = texts.get(name);
      if (text === undefined) continue;
      files.set(name, text);
      for (const other of referencedFiles(name, text)) names.add(other);
    }
    return { path: join(root, entry), root, source: { files: Object.fromEntries(files), entry } };
  }

  if (!whole) {
    const entry = between(root, path);
    texts.set(entry, await readText(path));
    return [await complete({ entry, files: [entry] })];
  }
  const names = (await programFiles(path)).map((file) => between(root, file));
  for (const name of names) {
    await load(name);
    // A check that passes must not seem to have covered it.
    if (!texts.has(name)) note("skipped:", "yellow", `${name} is a link to no file in the folder`);
  }
  const json =
    texts.size > 0
      ? attempt(() => groupFiles(sourcesJson({ files: Object.fromEntries(texts) })))
      : "[]";
  const programs = [];
  for (const group of JSON.parse(json)) programs.push(await complete(group));
  if (programs.length === 0) throw misuse(`\`${path}\` holds no .rdx file and no agent config`);
  const used = new Set(programs.flatMap(({ source }) => Object.keys(source.files)));
  const others = names.filter((name) => texts.has(name) && !used.has(name));
  if (others.length > 0) note("skipped, as no agent config:", "dim", firstFew(others));
  return programs;
}

function firstFew(names: string[]): string {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : "";
  return names.slice(0, NAMED).join(", ") + more;
}

/** The one program at a path. Among several in a folder, that is its `main.rdx`. */
export async function readSource(path: string): Promise<Located["source"]> {
  const programs = await readPrograms(path);
  const chosen =
    programs.length === 1
      ? programs[0]
      : programs.find((program) => between(path, program.path) === "main.rdx");
  if (chosen) return chosen.source;
  const first = programs.slice(0, 3).map((program) => `\`${program.path}\``);
  throw misuse(
    `\`${path}\` holds ${programs.length} programs; name one, such as ${first.join(", ")}`,
  );
}
