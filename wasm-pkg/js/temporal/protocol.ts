// What passes between a client, the workflow and its activities.

import { hasBigInt } from "../boundary.js";
import type { Json, ModelRequest } from "../model.js";
import type { Answer } from "../run/resume.js";
import type { Outcome, Regions, Settings } from "../run/types.js";
import type { Budget, Cost, Waiting } from "../shapes.js";
import type { Source } from "../source.js";

/** The argument of the workflow `redexa`. */
export interface Job extends Settings {
  /** The program. */
  source: Source;
  /** Its input. */
  input?: unknown;
  /** The memory regions that it starts with. */
  store?: Regions;
  /** The seconds of silence after which an activity's worker counts as lost: 30 by default. */
  heartbeatTimeout?: number;
}

/** The argument of the update `answer`. */
export interface Answers {
  /** Answers to waiting requests, by id. */
  answers?: Record<string, Answer>;
  /** New limits, for a run that paused at its budget. */
  budget?: Budget;
}

/** The result of the query `status`. */
export interface Status {
  /** Whether the run goes on, or how it stopped. */
  status: "running" | Outcome["status"];
  /** The requests that wait for an answer. */
  waiting: Waiting[];
  /** Absent until the run has started. */
  cost?: Cost;
}

/** The workflow's result: an outcome, less its journal, which a query gives in pages. */
export type Result = Omit<Outcome, "journal">;

/** The core's `Reply` as JSON, with secrets already redacted. */
export type ReplyJson = string;

/** A call of a tool. A string in `argument` that is `secretMark` and a name stands for that secret. */
interface ToolJob {
  name: string;
  argument: Json;
  id: string;
  idempotencyKey: string;
  repeatable: boolean;
  secretMark: string;
}

/** The activities that the workflow calls. */
export interface Activities {
  redexaHost(): Promise<{
    hasModel: boolean;
    modelId?: string;
    tools: string[];
    secrets: string[];
  }>;
  redexaModel(request: ModelRequest): Promise<ReplyJson>;
  redexaTool(job: ToolJob): Promise<ReplyJson>;
}

/** Temporal refuses a payload over 2 MB. This leaves room for its envelope. */
const MAX_PAYLOAD_BYTES = 2_000_000;

/** Why a value can't be a payload, if it can't. */
export function unsendable(what: string, value: unknown): string | undefined {
  if (hasBigInt(value))
    return `${what} holds an integer past 2^53, which Temporal's JSON can't carry`;
  const bytes = new TextEncoder().encode(JSON.stringify(value)).length;
  if (bytes <= MAX_PAYLOAD_BYTES) return undefined;
  return `${what} is ${bytes} bytes, and Temporal's limit on a payload is 2 MB`;
}
