// Checks a run's options. A misspelt `budget` or `grant` must not pass for an absent one.
import { toJson } from "../boundary.js";
import { misuse } from "../error.js";
import type { Host, RunOptions, Untyped } from "./types.js";

type Kind = "function" | "object" | "string" | "number" | "boolean" | "any";

/** The `typeof` of each option that a function takes. */
export type OptionKinds = ReadonlyMap<string, Kind>;

/** The options of `program.run`, and `more`. */
export function runOptions(more: Record<string, Kind> = {}): OptionKinds {
  const common: Record<keyof RunOptions, Kind> = {
    model: "function",
    tools: "object",
    mockTools: "boolean",
    approve: "function",
    secrets: "object",
    signal: "object",
    onEvent: "function",
    budget: "object",
    grant: "string",
    prices: "object",
    schedule: "string",
    concurrency: "number",
    timeout: "number",
    retries: "number",
    stepLimit: "number",
    store: "object",
    journal: "object",
  };
  return new Map(Object.entries({ ...common, ...more }));
}

/** Refuses an option that is unknown, or of the wrong type. */
export function checkOptions(options: object, kinds: OptionKinds) {
  if (typeof options !== "object" || options === null) throw misuse("the options are an object");
  for (const name in options) {
    const value: unknown = options[name as keyof object];
    const kind = kinds.get(name);
    if (!kind) throw misuse(`no option \`${name}\`; choose from ${[...kinds.keys()].join(", ")}`);
    if (value === undefined || kind === "any") continue;
    if (typeof value !== kind || value === null) {
      throw misuse(`\`${name}\` must be ${kind === "object" ? "an" : "a"} ${kind}`);
    }
  }
}

/** The core's `Settings` as JSON, or nothing if they are all the defaults. */
export function settingsJson(options: RunOptions<object>): string | undefined {
  const { budget, grant, prices, schedule, concurrency, timeout, retries, stepLimit } = options;
  const model = options.model?.modelId;
  const given = budget ?? grant ?? prices ?? schedule ?? concurrency ?? timeout ?? retries;
  if ((given ?? stepLimit ?? model) === undefined) return undefined;

  // JSON would write NaN as `null`, which means no limit.
  for (const [name, value] of Object.entries({ ...budget, timeout })) {
    if (Number.isNaN(value)) throw misuse(`\`${name}\` is not a number`);
  }
  return toJson({
    budget,
    grant,
    prices,
    schedule,
    concurrency,
    timeout,
    retries,
    stepLimit,
    model,
  });
}

/** The host's function for a tool. A method will do, but not one that every object has. */
export function toolNamed({ tools }: Host<object>, name: string) {
  const tool = (tools as Untyped["tools"] | undefined)?.[name];
  const inherited = Object.prototype[name as keyof object];
  return typeof tool === "function" && tool !== inherited ? tool : undefined;
}
