// What a host gives a run, and what it gets back.
import type { CallContext, Delta, Json, Model, ModelRequest, Usage } from "../model.js";
import type { Store } from "../stores/store.js";

/** The types of a program. `redexa show --as dts` writes them. */
export interface Signature {
  input: unknown;
  output: unknown;
  tools: object;
}

/** The types of a program that TypeScript knows nothing about. */
export interface Untyped extends Signature {
  // biome-ignore lint/suspicious/noExplicitAny: the program's own checker vouches for the value.
  output: any;
  // biome-ignore lint/suspicious/noExplicitAny: the run validates each argument before the call.
  tools: Record<string, Tool<any, unknown>>;
}

/** The host's function for a `tool`. It fails by throwing. */
export type Tool<Argument, Result> = (
  argument: Argument,
  context: ToolContext,
) => Result | PromiseLike<Result>;

/** What a tool is given beside its argument. */
export interface ToolContext extends CallContext {
  /** The request's position in the run. */
  readonly id: string;
  /** The same each time that this call of this run is sent, and different for every other. */
  readonly idempotencyKey: string;
  /** Whether the tool is `readonly` or `idempotent`, so that this call may be sent again. */
  readonly repeatable: boolean;
}

/** A question for a person. */
export interface Approval {
  id: string;
  /** The action that waits for the answer, or `approve` where that is not known. */
  action: string;
  value: Json;
}

/** The most that a run may spend. */
export interface Budget {
  /** Model calls, repairs included. */
  calls?: number;
  tokens?: number;
  usd?: number;
  /** Pauses are left out. */
  seconds?: number;
}

/** A model's price, in dollars per million tokens, and its context window in tokens. */
export interface Price {
  input: number;
  output: number;
  window?: number;
}

/** The contents of a program's memory regions, by name. */
export type Regions = Record<string, Json>;

/** What carries out a run's calls, and watches it. None of it is recorded. */
export interface Host<Tools = Untyped["tools"]> {
  model?: Model;
  tools?: Tools;
  /** Gives each tool that `tools` lacks a made-up result of its type. */
  mockTools?: boolean;
  /** Asks a person. Without it, or if it gives `undefined`, the run pauses. */
  approve?: (
    approval: Approval,
    context: CallContext,
  ) => boolean | undefined | PromiseLike<boolean | undefined>;
  /** The value of each `secret`. Only tools see them. */
  secrets?: Record<string, string>;
  /** Aborts the calls in flight, and pauses the run. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => unknown;
}

/** What steers a run. It is recorded in the journal, and holds for the whole run. */
export interface Settings {
  /** The run pauses before a call that might overspend it. */
  budget?: Budget;
  /** A spec that the whole run must keep, such as `deny(Email)`. */
  grant?: string;
  /** Prices by model, which take precedence over the built-in table. */
  prices?: Record<string, Price | null>;
  /** By default, independent branches overlap. */
  schedule?: "concurrent" | "sequential";
  /** The most calls in flight: 64 by default. */
  concurrency?: number;
  /** The most seconds for a tool's call, or for that of an agent with no `timeout` of its own. */
  timeout?: number;
  /** How many times a call that failed for a passing reason is sent again: 2 by default. */
  retries?: number;
  /** The most steps of the machine: 10 million by default. */
  stepLimit?: number;
}

/** The options of `program.run`. */
export interface RunOptions<Tools = Untyped["tools"]> extends Host<Tools>, Settings {
  /** An earlier outcome's `store`, or a place where the memory regions are kept. */
  store?: Regions | Store;
  /** An empty store, to which the journal is written as the run goes. */
  journal?: Store;
}

/** What a run has spent. */
export interface Cost {
  calls: number;
  tokens: number;
  inputTokens: number;
  outputTokens: number;
  /** `null` if a model that was called has no known price. */
  usd: number | null;
  seconds: number;
  /** Whether some tokens were estimated, because a model reported none. */
  estimated: boolean;
  /** Whether a model reported more than was reserved for its call. */
  overspent: boolean;
}

/** Why a run failed. */
export interface RunError {
  /** A stable name, such as `guard_failed` or `denied`. */
  kind: string;
  message: string;
}

/** A request that a paused run waits on. */
export interface Waiting extends Approval {
  reason: "approval" | "budget" | "cancelled" | "in_doubt";
  /** What left a call in doubt, unless it is that the journal ends there. */
  cause?: string;
}

/** A range of UTF-8 bytes in one of the program's files, which count from 0. */
export interface Span {
  file: number;
  start: number;
  end: number;
}

/** How a run stopped. */
export type Outcome<Value = Untyped["output"]> = {
  waiting: Waiting[];
  cost: Cost;
  /** The loops that ended at their bound rather than by their test. */
  bounds: { name: string; bound: number; span: Span }[];
  /** The `followed_by` clauses that were unmet when an error left their scope. */
  unmet: string[];
  store: Regions;
  /** The run as JSON Lines, for `resume`, `replay` and `fork`. It is rendered when first read. */
  readonly journal: string;
} & (
  | { status: "done"; value: Value; error?: undefined }
  | { status: "failed"; value?: undefined; error: RunError }
  | { status: "paused"; value?: undefined; error?: undefined }
);

/**
 * Something that happened to an action. A `request` is followed by one of `handled`, `denied` and
 * `commit`, and a `commit` by one of `result`, `failed` and `cancelled`.
 */
export interface ActionEvent {
  type: "request" | "handled" | "denied" | "commit" | "result" | "failed" | "cancelled";
  action: string;
  id: string;
  /** The argument of a `request`, the value of a `result`, or the error of `denied` or `failed`. */
  value?: Json;
  /** What a model is sent, on its `commit`. */
  request?: ModelRequest;
  /** What a model's call used, at its end. */
  usage?: Usage;
  /** Milliseconds since the run began, leaving pauses out. */
  at: number;
}

/** A piece of a model's reply, as it arrives. */
export interface DeltaEvent extends Delta {
  type: "delta";
  action: string;
  id: string;
}

export type RunEvent = ActionEvent | DeltaEvent;
