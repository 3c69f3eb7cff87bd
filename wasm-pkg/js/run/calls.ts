// The calls that a run has in flight, and what the host's answers to them mean.
import { toJson } from "../boundary.js";
import { messageOf } from "../error.js";
import type { Delta, FailureDetails, ModelContext, ModelReply, ToolCall } from "../model.js";

/** The longest wait that a timer can take. */
const MAX_DELAY = 2 ** 31 - 1;

/** A call that has been handed to the host. */
export class Flight {
  /** Whether the run still wants its reply. */
  open = true;
  #controller: AbortController | undefined;
  #timers: ReturnType<typeof setTimeout>[] | undefined;

  constructor(
    readonly ticket: number,
    /** Its place in the driver's list. */
    public slot: number,
  ) {}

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

/** The core's `Reply` for a call that threw, as JSON. */
export function failed(thrown: unknown): string {
  // By name, since the error may be from another copy of this package.
  const error = thrown as { name?: unknown; details?: FailureDetails } | null | undefined;
  const { retryAfter, ...details } = (error?.name === "ModelError" && error.details) || {};
  const retryAfterMs = retryAfter === undefined ? undefined : Math.ceil(retryAfter * 1000);
  return toJson({ failed: { ...details, retryAfterMs, message: messageOf(thrown) } });
}

/** Whether a value is meant as a model's reply, rather than as data. */
export function isReply(value: unknown): value is ModelReply {
  const parts = ["text", "toolCalls", "stop"];
  return typeof value === "object" && value !== null && parts.some((part) => part in value);
}

/** The core's `Reply` for a model's answer that is not a string, as JSON. */
export function modelReply(reply: unknown): string {
  if (!isReply(reply)) {
    return failed("a model must give a string, or an object with `text` or `toolCalls`");
  }
  const isCall = (call: ToolCall | null) =>
    call?.name !== undefined && call.arguments !== undefined;
  if (Array.isArray(reply.toolCalls) && !reply.toolCalls.every(isCall)) {
    return failed("each of a reply's `toolCalls` must be `{ name, arguments }`");
  }
  try {
    // SDKs write `null` for a part that is absent.
    const present = Object.entries(reply).filter(([, part]) => part !== null);
    return toJson({ model: Object.fromEntries(present) });
  } catch (error) {
    return failed(`the model's reply is not JSON: ${messageOf(error)}`);
  }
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
