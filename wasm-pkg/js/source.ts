// What a program is compiled from, and what is found in it.
import { toJson } from "./boundary.js";
import { RedexaError } from "./error.js";

/** The text of one file, or several files by their relative paths. */
export type Source = string | { files: Record<string, string>; entry?: string };

/** A place in a source. Lines and columns count from 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
  endLine: number;
  /** The column just after the last character. */
  endColumn: number;
}

/** One finding. Only errors stop a program from running. */
export interface Diagnostic extends Place {
  code: string;
  severity: "error" | "warning" | "info";
  message: string;
  hint: string | null;
  /** Other places that explain it, in reading order. */
  related: (Place & { message: string })[];
}

/** A source as the JSON of the core's `Sources`, which is how every binding takes one. */
export function sourcesJson(source: Source): string {
  const { files, entry } =
    typeof source === "string" ? { files: { "main.rdx": source } } : (source ?? {});
  const named = Object.entries(files ?? {});
  if (typeof files !== "object" || named.some(([, text]) => typeof text !== "string")) {
    throw new RedexaError("usage", "a source is a string, or `{ files: { name: text }, entry }`");
  }
  return toJson({ files: named.map(([name, text]) => ({ name, text })), entry });
}
