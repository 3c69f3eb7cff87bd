// What a host gives a run, and what it gets back.
import type { CallContext, Delta, Json, Model } from "../model.js";
import type * as shapes from "../shapes.js";
import type { Store } from "../stores/store.js";

/** The types of a program. `redexa show --as dts` writes them. */
export interface Signature {
  /** What `main` takes. Several parameters are one array. */
  input: unknown;
  /** What it gives. */
  output: unknown;
  /** The functions that the host supplies. */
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

/** A question for a person. Its `action` is `approve` where the one that waits is not known. */
export type Approval = Pick<shapes.Waiting, "id" | "action" | "value">;

/** The contents of a program's memory regions, by name. */
export type Regions = Record<string, Json>;

/** What carries out a run's calls, and watches it. None of it is recorded. */
export interface Host<Tools = Untyped["tools"]> {
  /** What answers the agents. */
  model?: Model;
  /** A function for each `tool`. */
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
  /** Is told of each event. If it throws, the error is logged and the run goes on. */
  onEvent?: (event: RunEvent) => unknown;
}

/** What steers a run. It is recorded in the journal, and holds for the whole run. */
export type Settings = Omit<shapes.Settings, "model" | "checkProved">;

/** The options of `program.run`. */
export interface RunOptions<Tools = Untyped["tools"]> extends Host<Tools>, Settings {
  /** An earlier outcome's `store`, or a place where the memory regions are kept. */
  store?: Regions | Store;
  /** An empty store, to which the journal is written as the run goes. */
  journal?: Store;
}

/** How a run stopped. */
export type Outcome<Value = Untyped["output"]> = Omit<
  shapes.Outcome,
  "status" | "value" | "error" | "store"
> & {
  /** The memory regions, to be passed to a later run. */
  store: Regions;
  /** The run as JSON Lines, for `resume`, `replay` and `fork`. It is rendered when first read. */
  readonly journal: string;
} & (
    | { status: "done"; value: Value; error?: undefined }
    | { status: "failed"; value?: undefined; error: shapes.RunError }
    | { status: "paused"; value?: undefined; error?: undefined }
  );

/** A piece of a model's reply, as it arrives. */
export interface DeltaEvent extends Delta {
  /** What sets it apart from the other events. */
  type: "delta";
  /** The agent. */
  action: string;
  /** The request's id. */
  id: string;
}

/** What a listener is told. */
export type RunEvent = shapes.ActionEvent | DeltaEvent;
