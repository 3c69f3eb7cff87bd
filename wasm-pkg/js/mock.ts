// A model that needs no endpoint.
import { attempt, fromJson, toJson } from "./boundary.js";
import { misuse } from "./error.js";
import type { Model, ModelReply } from "./model.js";
import { checkOptions } from "./run/options.js";
import { mockAnswer } from "./wasm.js";

/** A scripted answer. An error is thrown. */
export type MockReply = string | ModelReply | Error;

/** The options of `mock`. */
export interface MockOptions {
  /** Answers by agent, or one list for all agents. A list is used in turn, and its last repeats. */
  replies?: Record<string, MockReply | MockReply[]> | MockReply[];
  /** Varies the answers that are made up. */
  seed?: number;
}

const OPTIONS = new Map([
  ["replies", "object"],
  ["seed", "number"],
] as const);

/** A deterministic model. An agent with no scripted reply gets a made-up answer of its type. */
export function mock(options: MockOptions = {}): Model {
  checkOptions(options, OPTIONS);
  const { replies = {}, seed = 0 } = options;
  if (!Number.isSafeInteger(seed) || seed < 0) throw misuse("`seed` must be a whole number");
  const shared = Array.isArray(replies) ? [...replies] : undefined;
  const scripts = new Map(
    Object.entries(replies).map(([agent, script]) => [agent, [script].flat()]),
  );

  return (request) => {
    const script = shared ?? scripts.get(request.agent) ?? [];
    const reply = script.length > 1 ? script.shift() : script[0];
    if (reply instanceof Error) throw reply;
    return reply ?? fromJson<string | ModelReply>(attempt(() => mockAnswer(toJson(request), seed)));
  };
}
