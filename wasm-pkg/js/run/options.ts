// A run's options.
import { argumentJson } from "../boundary.js";
import { misuse } from "../error.js";
import { type Kind, type OptionKinds, optionKinds } from "../options.js";
import type { Host, RunOptions, Untyped } from "./types.js";

/** The options of `program.run`, and `more`. */
export function runOptions(more: Record<string, Kind> = {}): OptionKinds {
  return optionKinds<RunOptions>({
    model: "function",
    tools: "record",
    mockTools: "boolean",
    approve: "function",
    secrets: "record",
    signal: "object",
    onEvent: "function",
    budget: "record",
    grant: "string",
    prices: "record",
    schedule: "string",
    concurrency: "number",
    timeout: "number",
    retries: "number",
    stepLimit: "number",
    store: "object",
    journal: "object",
    ...more,
  });
}

/** The core's `Settings` as JSON, or nothing if they are all the defaults. */
export function settingsJson(options: RunOptions<object>): string | undefined {
  const { budget, grant, prices, schedule, concurrency, timeout, retries, stepLimit } = options;
  const model = options.model?.modelId;
  const given = budget ?? grant ?? prices ?? schedule ?? concurrency ?? timeout ?? retries;
  if ((given ?? stepLimit ?? model) === undefined) return undefined;

  const limits = Object.entries(budget ?? {}).map(([name, most]) => [name, limit(name, most)]);
  return argumentJson("settings", {
    budget: budget && Object.fromEntries(limits),
    grant,
    prices,
    schedule,
    concurrency,
    timeout: limit("timeout", timeout),
    retries,
    stepLimit,
    model,
  });
}

/** A limit, or nothing for `Infinity`. */
function limit(name: string, most: number | undefined): number | undefined {
  if (Number.isNaN(most)) throw misuse(`\`${name}\` is not a number`);
  return most === Number.POSITIVE_INFINITY ? undefined : most;
}

/** The host's function for a tool. A method will do, but not one that every object has. */
export function toolNamed({ tools }: Host<object>, name: string) {
  const tool = (tools as Untyped["tools"] | undefined)?.[name];
  const inherited = Object.prototype[name as keyof object];
  return typeof tool === "function" && tool !== inherited ? tool : undefined;
}
