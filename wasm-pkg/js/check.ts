// What is known of a program before it runs.
import { argumentJson, attempt, fromJson } from "./boundary.js";
import { checkOptions, optionKinds } from "./options.js";
import type * as shapes from "./shapes.js";
import { type Source, sourcesJson } from "./source.js";
import { checkSources } from "./wasm.js";

/** The options of `check`. */
export type CheckOptions = Omit<shapes.CheckOptions, "mentions">;

/** What `check` finds. Errors may leave the type, the effects and the cost unknown. */
export type Report = shapes.Report;

const OPTIONS = optionKinds<CheckOptions>({
  strict: "boolean",
  model: "string",
  prices: "record",
  derivations: "boolean",
  allow: "object",
});

/** Checks a program without running it. A fault in the program is a diagnostic, never a throw. */
export function check(source: Source, options: CheckOptions = {}): Report {
  checkOptions(options, OPTIONS);
  const json = argumentJson("option", options);
  return fromJson(attempt(() => checkSources(sourcesJson(source), json)));
}
