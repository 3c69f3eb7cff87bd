// A model that needs no endpoint.
import { attempt, fromJson, toJson } from "./boundary.js";
import { misuse } from "./error.js";
import type { Json, Model, ModelReply } from "./model.js";
import { checkOptions, optionKinds } from "./options.js";
import { isReply } from "./run/calls.js";
import { mockAnswer } from "./wasm.js";

/** A scripted answer. An error is thrown, and other data that is no reply is given as its JSON. */
export type MockReply = ModelReply | Error | Json;

/** The options of `mock`. */
export interface MockOptions {
  /** Answers by agent, or one list for all agents. A list is used in turn, and its last repeats. */
  replies?: Record<string, MockReply | MockReply[]> | MockReply[];
  /** Varies the answers that are made up. */
  seed?: number;
}

const OPTIONS = optionKinds<MockOptions>({ replies: "object", seed: "number" });

/** A deterministic model. An agent with no scripted reply gets a made-up answer of its type. */
export function mock(options: MockOptions = {}): Model {
  checkOptions(options, OPTIONS);
  const { replies = {}, seed = 0 } = options;
  if (!Number.isSafeInteger(seed) || seed < 0) throw misuse("`seed` must be a whole number");
  const scripted = (script: MockReply | MockReply[]) => ({ replies: [script].flat(), next: 0 });
  const shared = Array.isArray(replies) ? scripted(replies) : undefined;
  const scripts = new Map(Object.entries(replies).map(([agent, list]) => [agent, scripted(list)]));

  const model: Model = (request) => {
    const script = shared ?? scripts.get(request.agent) ?? scripted([]);
    // A new mock that joins a resumed conversation must not ask again for the calls that it holds.
    const turns = request.messages.filter(({ toolCalls }) => toolCalls).length;
    script.next = Math.max(script.next, turns) + 1;
    const reply = script.replies[Math.min(script.next, script.replies.length) - 1];
    if (reply instanceof Error) throw reply;
    if (typeof reply === "string") return reply;
    if (reply === undefined) return fromJson(attempt(() => mockAnswer(toJson(request), seed)));
    // A typed answer may have a field named `text` too.
    const isData = request.schema !== undefined && !isWholeReply(reply);
    return isReply(reply) && !isData ? reply : toJson(reply);
  };
  if (!shared && scripts.size > 0) model.scripted = new Set(scripts.keys());
  return model;
}

function isWholeReply(value: unknown): boolean {
  const parts = ["text", "toolCalls", "usage", "stop", "reasoning", "echo"];
  return isReply(value) && Object.keys(value).every((name) => parts.includes(name));
}
