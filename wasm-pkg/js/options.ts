// Checks a function's options. A misspelt `budget` or `grant` must not pass for an absent one.
import { misuse } from "./error.js";

/** What an option may be: its `typeof`, a `record` that is no list or `Map`, or anything. */
export type Kind = "function" | "object" | "string" | "number" | "boolean" | "record" | "any";

/** The kind of each option that a function takes. */
export type OptionKinds = ReadonlyMap<string, Kind>;

/** A table of options. Given their type, TypeScript sees that it lists them all. */
export function optionKinds<Options>(kinds: Record<keyof Options, Kind>): OptionKinds {
  return new Map(Object.entries(kinds));
}

/** Refuses an option that is unknown, or of the wrong kind. No value is quoted: it may be a key. */
export function checkOptions(options: object, kinds: OptionKinds) {
  if (typeof options !== "object" || options === null)
    throw misuse("expected an object of options");
  for (const name in options) {
    const value: unknown = options[name as keyof object];
    const kind = kinds.get(name);
    if (!kind) throw misuse(`no option \`${name}\`; choose from ${[...kinds.keys()].join(", ")}`);
    if (value === undefined || kind === "any" || (typeof value === kind && value !== null))
      continue;
    if (kind === "record" && isRecord(value)) continue;
    const wanted =
      kind === "record" ? "a plain object" : kind === "object" ? "an object" : `a ${kind}`;
    throw misuse(`\`${name}\` must be ${wanted}`);
  }
}

function isRecord(value: unknown): boolean {
  return typeof value === "object" && value !== null && !(Symbol.iterator in value);
}
