// What a program is compiled from.
import { toJson } from "./boundary.js";
import { misuse } from "./error.js";
import { checkOptions, optionKinds } from "./options.js";

/** The text of one file, or several files by their relative paths. */
export type Source = string | { files: Record<string, string>; entry?: string };

const PARTS = optionKinds<Exclude<Source, string>>({ files: "record", entry: "string" });

/** A source as the JSON of the core's `Sources`, which is how every binding takes one. */
export function sourcesJson(source: Source): string {
  const given: Source = typeof source === "string" ? { files: { "main.rdx": source } } : source;
  const named = Object.entries(given?.files ?? {});
  if (typeof given?.files !== "object" || named.some(([, text]) => typeof text !== "string")) {
    throw misuse("a source is a string, or `{ files: { name: text }, entry }`");
  }
  checkOptions(given, PARTS);
  const { entry } = given;
  return toJson({ files: named.map(([name, text]) => ({ name, text })), entry });
}
