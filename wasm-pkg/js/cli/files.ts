// Reading what a command line names.
import { constants } from "node:buffer";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { fromJson } from "../boundary.js";
import { messageOf, misuse } from "../error.js";
import type { Price } from "../shapes.js";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission was denied",
};

/** The files of a folder that can be part of a program. */
const PROGRAM_FILE = /\.(rdx|ya?ml|json)$/i;

/** Where npm and pip put packages, whose templates are not the user's programs. */
const INSTALLED = ["node_modules", "site-packages"];

async function reading<T>(path: string, pending: Promise<T>): Promise<T> {
  try {
    return await pending;
  } catch (error) {
    const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw misuse(`could not read \`${path}\`: ${reason}`);
  }
}

/** Refuses a path at which there is nothing. */
export async function expectFile(path: string) {
  await reading(path, stat(path));
}

/** The text of a file, or of standard input for `-`. It is UTF-8, or UTF-16 with its mark. */
export async function readText(path: string): Promise<string> {
  const bytes = await reading(path, path === "-" ? buffer(process.stdin) : readFile(path));
  const mark = bytes.toString("hex", 0, 2);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[mark] ?? "utf-8";
  const name = path === "-" ? "standard input" : `\`${path}\``;
  if (bytes.length > constants.MAX_STRING_LENGTH) throw misuse(`${name} is too large to read`);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const line = lineOf("\ufffd", new TextDecoder(encoding).decode(bytes));
    throw misuse(`line ${line} of ${name} is not UTF-8 text; save it with that encoding`);
  }
  if (!text.includes("\0")) return text;
  const remedy = "remove it or, if the text is UTF-16, save it as UTF-8";
  throw misuse(`line ${lineOf("\0", text)} of ${name} has a NUL character; ${remedy}`);
}

function lineOf(character: string, text: string): number {
  return text.slice(0, text.indexOf(character)).split("\n").length;
}

/** Whether a path names a folder. */
export async function isFolder(path: string) {
  return (await reading(path, stat(path))).isDirectory();
}

/** The paths of the program files under a folder, leaving out hidden and installed ones. */
export async function programFiles(folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const entry of await reading(folder, readdir(folder, { withFileTypes: true }))) {
    if (entry.name.startsWith(".") || INSTALLED.includes(entry.name)) continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) found.push(...(await programFiles(path)));
    else if (PROGRAM_FILE.test(entry.name)) found.push(path);
  }
  return found.sort();
}

/** The value of JSON text that `name` supplied. */
export function readJson(name: string, text: string): unknown {
  try {
    return fromJson(text);
  } catch (error) {
    throw misuse(`${name} is not JSON: ${messageOf(error)}`);
  }
}

/** The option that names a file of prices. */
export const PRICES_OPTION = {
  value: "FILE",
  help: "JSON that maps models to { input, output } dollars per million",
} as const;

/** The prices in a file, if one is named. The core checks their shape. */
export async function readPrices(path: string | undefined) {
  if (path === undefined) return undefined;
  return readJson(`\`${path}\``, await readText(path)) as Record<string, Price>;
}
