// The untyped λ-calculus.
import { attempt } from "./boundary.js";
import { RedexaError } from "./error.js";
import { type Source, sourcesJson } from "./source.js";
import {
  lambdaAlphaEqual,
  lambdaDerive,
  lambdaNormalize,
  lambdaReduce,
  programAsLambda,
} from "./wasm.js";

/** Normal order, applicative order, call-by-name, call-by-value or call-by-need. */
export type Strategy = "normal" | "applicative" | "name" | "value" | "need";

/**
 * Why reduction stopped: the strategy had no step left, the term came back to an earlier form, or
 * it met the limit on steps or on size.
 */
export type ReductionStatus = "normal" | "cycle" | "fuel" | "size";

/** The forms that a derivation is written in. */
export type Format = "text" | "latex" | "svg";

/** How a term is read. */
export interface TermOptions {
  /** With `false`, `true`, `succ`, `Y` and the rest are free variables. */
  prelude?: boolean;
}

/** When to give up. */
export interface ReductionLimits {
  /** The most steps. */
  fuel?: number;
  /** The most nodes that the term may grow to, up to 20,000,000. */
  maxSize?: number;
}

/** The options of `reduce`. By default it has 1,000,000 steps, or 1,000 with `trace`. */
export interface ReduceOptions extends TermOptions, ReductionLimits {
  /** `"normal"` by default. */
  strategy?: Strategy;
  /** Also reduces `λx. M x` to `M`. */
  eta?: boolean;
  /** Keeps every step. */
  trace?: boolean;
  /** Writes the steps with de Bruijn indices. */
  deBruijn?: boolean;
}

/** What a piece of a term is to the redex that is rewritten next. */
export type RedexPart = "context" | "redex" | "binder" | "occurrence" | "argument";

/** A term of a derivation, and the step that leads on from it. The last has no step. */
export interface TraceLine {
  term: string;
  /** The same text, cut into the parts of the redex. */
  spans: [text: string, part: RedexPart][];
  rule: "alpha" | "beta" | "eta" | "unfold" | null;
  /** One sentence, with terms in backticks. */
  explanation: string | null;
}

/** Where reduction got to. */
export interface Reduction {
  /** The last term, with definitions written out. Past the size limit, it is cut short with `…`. */
  term: string;
  /** The term for display: with names and numerals, and cut short if it is huge and unfinished. */
  folded: string;
  /** The β- and η-steps taken. */
  steps: number;
  status: ReductionStatus;
  /** The status in words. */
  reason: string;
  trace?: TraceLine[];
}

/** Reduces a term step by step, and counts the steps. */
export function reduce(text: string, options?: ReduceOptions): Reduction {
  return JSON.parse(call(lambdaReduce, text, options));
}

/**
 * The β-normal form of a term, by the fast path. With `fold`, it is shown with names and numerals.
 * Throws a `RedexaError` of kind `limit` if it reaches none.
 */
export function normalize(
  text: string,
  options?: TermOptions & ReductionLimits & { fold?: boolean },
): string {
  return call(lambdaNormalize, text, options);
}

/** Whether two terms are the same but for bound names. Definitions and numerals are written out. */
export function alphaEqual(a: string, b: string, options?: TermOptions): boolean {
  return call((text, settings) => lambdaAlphaEqual(text, needText(b), settings), a, options);
}

/** Writes a whole derivation as text, LaTeX or SVG. By default it has 1,000 steps. */
export function derive(
  text: string,
  options?: Omit<ReduceOptions, "trace"> & { format?: Format },
): { text: string } & Pick<Reduction, "status" | "reason"> {
  return JSON.parse(call(lambdaDerive, text, options));
}

/** An agent program as a λ-term: the text of a `.lam` file, with a key to its constants. */
export function toLambda(source: Source): string {
  return attempt(() => programAsLambda(sourcesJson(source)));
}

function needText(text: unknown): string {
  if (typeof text === "string") return text;
  throw new RedexaError("usage", `a λ-term must be a string, not ${typeof text}`);
}

function call<T>(
  binding: (text: string, settings?: string) => T,
  text: string,
  options?: object,
): T {
  const limit = (_: string, value: unknown) =>
    value === Infinity ? Number.MAX_SAFE_INTEGER : value;
  return attempt(() => binding(needText(text), options && JSON.stringify(options, limit)));
}
