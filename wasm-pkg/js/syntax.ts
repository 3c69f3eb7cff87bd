// Programs as text.
import { attempt } from "./boundary.js";
import { type Source, sourcesJson } from "./source.js";
import { formatSource, showDeclarations, showSource } from "./wasm.js";

/** Lays out one `.rdx` file in the standard way, or throws a `CompileError` if it does not parse. */
export function format(source: Source): string {
  return attempt(() => formatSource(sourcesJson(source)));
}

/** A program as Redexa source. A config is translated, and an `.rdx` file is formatted. */
export function toSource(source: Source): string {
  return attempt(() => showSource(sourcesJson(source)));
}

/** The text of a `.d.ts` file whose `Signature` types a program's input, output and tools. */
export function toDeclarations(source: Source): string {
  return attempt(() => showDeclarations(sourcesJson(source)));
}
