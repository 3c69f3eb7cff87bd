// The calls that a run has in flight, and what the host's answers to them mean.
import { toJson } from "../boundary.js";
import { messageOf } from "../error.js";
import type { Delta, FailureDetails, ModelContext, ModelReply, ToolCall } from "../model.js";
import type { ToolTraits } from "./engine.js";
import type { ToolContext } from "./types.js";

/** The longest wait that a timer can take. */
const MAX_DELAY = 2 ** 31 - 1;

/** What a call's answer is taken for. */
export enum Awaited {
  Answer,
  Result,
  /** The result of a `Unit` tool, which is discarded. */
  Nothing,
  Decision,
}

/** A call that has been handed to the host. A run's flights are a linked list, in no order. */
export class Flight {
  /** Whether the run still wants its reply. */
  open = true;
  awaited = Awaited.Answer;
  previous: Flight | undefined;
  #controller: AbortController | undefined;
  #timers: ReturnType<typeof setTimeout>[] | undefined;

  constructor(
    readonly ticket: number,
    public next: Flight | undefined,
  ) {
    if (next) next.previous = this;
  }

  /** Most calls never read their signal, and one costs more than the rest of a call. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  /** Acts after a time, unless the call has ended by then. */
  after(ms: number, act: () => void) {
    this.#timers ??= [];
    this.#timers.push(setTimeout(act, Math.min(ms, MAX_DELAY)));
  }

  close() {
    this.open = false;
    this.#timers?.forEach(clearTimeout);
  }

  abort(reason: unknown) {
    this.close();
    this.#controller ??= new AbortController();
    this.#controller.abort(reason);
  }
}

/** What a model is given beside its request. */
export class FlightContext implements ModelContext {
  readonly #flight: Flight;

  constructor(
    flight: Flight,
    readonly onDelta: ((delta: Delta) => void) | undefined,
  ) {
    this.#flight = flight;
  }

  get signal(): AbortSignal {
    return this.#flight.signal;
  }
}

/** What a tool is given beside its argument, and `approve` beside its question. */
export class ActionContext implements ToolContext {
  readonly id: string;
  readonly repeatable: boolean;
  readonly #flight: Flight;
  readonly #run: { id: string };

  constructor(flight: Flight, run: { id: string }, id: string, tool?: ToolTraits) {
    this.id = id;
    this.repeatable = tool?.repeatable ?? false;
    this.#flight = flight;
    this.#run = run;
    if (tool?.readonly) return;
    // A copy of the context must not lose what keeps an effect from happening twice.
    Object.defineProperty(this, "signal", OWN_SIGNAL);
    Object.defineProperty(this, "idempotencyKey", OWN_KEY);
  }

  get signal(): AbortSignal {
    return this.#flight.signal;
  }

  get idempotencyKey(): string {
    return `${this.#run.id}/${this.id}`;
  }
}

const { signal, idempotencyKey } = Object.getOwnPropertyDescriptors(ActionContext.prototype);
const OWN_SIGNAL = { ...signal, enumerable: true };
const OWN_KEY = { ...idempotencyKey, enumerable: true };

/** The core's `Reply` for a call that threw, as JSON. */
export function failed(thrown: unknown): string {
  let message = "something was thrown that can't be read";
  try {
    message = messageOf(thrown);
    // By name, since the error may be from another copy of this package.
    const error = thrown as { name?: unknown; details?: FailureDetails } | null | undefined;
    const { retryAfter, ...details } = (error?.name === "ModelError" && error.details) || {};
    // A header that is missing or a date gives NaN, which asks for no particular wait.
    const isWait = retryAfter !== undefined && retryAfter >= 0;
    const retryAfterMs = isWait ? Math.min(Math.ceil(retryAfter * 1000), MAX_DELAY) : undefined;
    return toJson({ failed: { ...details, retryAfterMs, message } });
  } catch {
    return toJson({ failed: { message } });
  }
}

/** Whether a value is meant as a model's reply, rather than as data. */
export function isReply(value: unknown): value is ModelReply {
  const parts = ["text", "toolCalls", "stop"];
  return typeof value === "object" && value !== null && parts.some((part) => part in value);
}

/** The core's `Reply` for a model's answer that is not a string, as JSON. */
export function modelReply(reply: unknown): string {
  try {
    return toJson({ model: checkedReply(reply) });
  } catch (error) {
    return failed(`the model's reply can't be read: ${messageOf(error)}`);
  }
}

function checkedReply(reply: unknown): object {
  if (!isReply(reply)) throw new Error("it is no string, and has no `text` or `toolCalls`");
  const { text, toolCalls, usage, stop, reasoning, echo } = reply;
  const misspelt = ["tool_calls", "toolcalls", "toolCall"].find((name) => name in reply);
  if (misspelt && !toolCalls) throw new Error(`its \`${misspelt}\` must be \`toolCalls\``);
  const isCall = (call: ToolCall | null) =>
    call?.name !== undefined && call.arguments !== undefined;
  if (Array.isArray(toolCalls) && !toolCalls.every(isCall)) {
    throw new Error("each of its `toolCalls` must be `{ name, arguments }`");
  }
  // Half a count would pass for a cheap call. With none, the run estimates and says so.
  const isCounted = Number.isFinite(usage?.inputTokens) && Number.isFinite(usage?.outputTokens);
  const parts = { text, toolCalls, usage: isCounted ? usage : null, stop, reasoning, echo };
  // SDKs write `null` for a part that is absent.
  return Object.fromEntries(Object.entries(parts).filter(([, part]) => part !== null));
}

/** The core's `Reply` for a tool's result, as JSON. */
export function toolReply(result: unknown): string {
  try {
    return `{"value":${toJson(result)}}`;
  } catch (error) {
    const message = `its result is not JSON: ${messageOf(error)}`;
    return toJson({ failed: { kind: "invalid_result", message } });
  }
}

/** The core's `Reply` for a decision, as JSON. Only `true` approves. */
export function approvalReply(decision: unknown): string {
  if (typeof decision === "boolean") return toJson({ approved: decision });
  return failed("`approve` must give true, false or undefined");
}
