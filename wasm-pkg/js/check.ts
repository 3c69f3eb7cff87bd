// What is known of a program before it runs.
import { attempt, toJson } from "./boundary.js";
import type { Price } from "./run/types.js";
import { type Diagnostic, type Source, sourcesJson } from "./source.js";
import { checkSources } from "./wasm.js";

/** The options of `check`. */
export interface CheckOptions {
  /** Rejects a clause that is not proved. */
  strict?: boolean;
  /** The model that will answer agents which name none, for its price and its window. */
  model?: string;
  /** Prices by model, which take precedence over the built-in table. */
  prices?: Record<string, Price>;
  /** Adds the typing derivation of each definition. */
  derivations?: boolean;
  /** The codes of warnings and notes to leave out. */
  allow?: string[];
}

/** What a run may do. */
export interface Effects {
  /** The behaviour in the calculus's notation, such as `llm(m) · (io ‖ io)^3`. */
  notation: string;
  level: "pure" | "state" | "io" | "llm";
  /** The tags of the actions that can reach the host. */
  tags: string[];
  /** The actions that can reach the host. */
  escaping: string[];
  /** The actions that may be requested, handled or not. */
  requested: string[];
  /** Whether the input and the store decide the result. */
  deterministic: boolean;
}

/** An upper bound, or `null` where none is known. */
type Most = number | null;

/** The most that a run can cost. */
export interface CostBound {
  calls: Most;
  tokens: Most;
  inputTokens: Most;
  outputTokens: Most;
  usd: Most;
  inputUsd: Most;
  outputUsd: Most;
  seconds: Most;
  /** Each agent's share of the costliest path, largest first. */
  breakdown: { agent: string; model: string | null; calls: Most; tokens: Most; usd: Most }[];
}

/** One clause of a flow's spec. A residual one is checked before each action. */
export interface Policy {
  clause: string;
  verdict: "proved" | "residual" | "violated";
  flow: string;
  /** For a violation, the actions on a shortest path to it. */
  path?: string[];
}

/** One step of a typing derivation. */
export interface Derivation {
  rule: string;
  subject: string;
  judgement: string;
  premises: Derivation[];
}

/** What `check` finds. Errors may leave the type, the effects and the cost unknown. */
export interface Report {
  /** Whether the program has no errors. */
  ok: boolean;
  format: "redexa" | "lambdagent" | "crewai" | "dify" | "adk" | "autogen" | "langchain";
  type: string | null;
  effects: Effects | null;
  cost: CostBound | null;
  policies: Policy[];
  diagnostics: Diagnostic[];
  derivations?: Derivation[];
}

/** Checks a program without running it. A fault in the program is a diagnostic, never a throw. */
export function check(source: Source, options: CheckOptions = {}): Report {
  return JSON.parse(attempt(() => checkSources(sourcesJson(source), toJson(options))));
}
